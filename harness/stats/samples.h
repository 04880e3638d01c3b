/* Stored arrays of seconds. */
#ifndef HARNESS_STATS_SAMPLES_H
#define HARNESS_STATS_SAMPLES_H

#include "harness/base/json.h"
#include "harness/stats/estimate.h"

static inline double *samples_values(const json_t *samples) {
  double *values = g_new0(double, json_array_size(samples) + 1);
  each_item (sample, samples)
    values[sample_index] = json_number_value(sample);
  return values;
}

static inline estimate samples_median(const json_t *samples) {
  g_autofree double *values = samples_values(samples);
  return estimate_median(values, json_array_size(samples));
}

#endif
