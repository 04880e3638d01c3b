/* Quantization and topographic error, in float64. */
#ifndef HARNESS_VERIFY_QUALITY_H
#define HARNESS_VERIFY_QUALITY_H

#include "harness/base/json.h"

typedef struct {
  double qe, te;
  int64_t rows; /* that were measured */
} quality;

/* With `bmus`, measures every row and stores its node. Without, large data is measured on a
 * sample of rows that depends on the sizes alone. */
quality quality_measure(const som_config *config, const som_data *data, const float *codebook,
                        int32_t *bmus);

/* The same on a tenth of that sample, for comparing two codebooks. */
quality quality_glance(const som_config *config, const som_data *data, const float *codebook);

/* How far `qe` or `te` may lie from its mean over seeds. */
double quality_band(const char *metric, double mean, double deviation);

/* `reference` has `qe` or `te` or both, each as [mean, sd], or is NULL. */
bool quality_check(quality found, const json_t *reference, GError **error);

#endif
