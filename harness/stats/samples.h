#ifndef HARNESS_STATS_SAMPLES_H
#define HARNESS_STATS_SAMPLES_H

#include "harness/base/json.h"
#include "harness/stats/estimate.h"

/* The median of a stored array of seconds. */
static inline estimate samples_median(const json_t *samples) {
  g_autofree double *values = g_new0(double, json_array_size(samples) + 1);
  each_item (sample, samples)
    values[sample_index] = json_number_value(sample);
  return estimate_median(values, json_array_size(samples));
}

#endif
