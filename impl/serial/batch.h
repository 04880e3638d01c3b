/* The batch update in plain loops. Sums are a row of dims + 1 doubles for each node: the
 * numerators, then the denominator. */
#ifndef SOM_SERIAL_BATCH_H
#define SOM_SERIAL_BATCH_H

#include "impl/som.h"

/* Overwrites `sums` with those of the dense `data`. */
void som_batch_sum(const som_data *data, const int32_t *bmus, som_neighbourhood around,
                   double *sums);

/* One node's weights from its sums. */
void som_batch_divide(const double *sums, int64_t dims, float *weights);

#endif
