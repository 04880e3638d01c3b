#include "impl/serial/batch.h"

#include "impl/core/grid.h"

#include <string.h>

void som_batch_sum(const som_data *data, const int32_t *bmus, som_neighbourhood around,
                   double *sums) {
  int64_t nodes = som_grid_nodes(around.grid), dims = data->dims;
  memset(sums, 0, (size_t)(nodes * (dims + 1)) * sizeof *sums);
  for (int64_t row = 0; row < data->rows; row++) {
    const float *values = data->values + row * dims;
    for (int32_t node = 0; node < nodes; node++) {
      double weight = som_weight(around, bmus[row], node);
      if (weight == 0)
        continue;
      double *sum = sums + node * (dims + 1);
      for (int64_t column = 0; column < dims; column++)
        sum[column] += weight * values[column];
      sum[dims] += weight;
    }
  }
}

void som_batch_divide(const double *sums, int64_t dims, float *weights) {
  if (sums[dims] < SOM_LEAST_DENOMINATOR)
    return;
  for (int64_t column = 0; column < dims; column++)
    weights[column] = (float)(sums[column] / sums[dims]);
}
