#include "harness/verify/quality.h"

#include "harness/verify/oracle.h"

#include <math.h>

#define QUALITY_WORK 4e9
enum { LEAST_ROWS = 1000, ROWS_TOGETHER = 1 << 16 };

static quality measure(const som_config *config, const som_data *data, const float *codebook,
                       double work, int32_t *bmus) {
  g_auto(oracle_space) space = oracle_space_new(config, data, codebook);
  g_autoptr(GArray) rows = oracle_sample(data->rows, oracle_row_cost(&space), work, LEAST_ROWS, 0);
  g_autofree oracle_match *matches = g_new(oracle_match, MIN(rows->len, ROWS_TOGETHER));
  quality found = {.rows = rows->len};
  double counted = 0;
  for (int64_t first = 0; first < found.rows; first += ROWS_TOGETHER) {
    int64_t count = MIN(found.rows - first, ROWS_TOGETHER);
    oracle_search(&space, &g_array_index(rows, int64_t, first), count, matches);

    /* Summed by one thread, so that the digits do not depend on the number of cores. */
    for (int64_t index = 0; index < count; index++) {
      oracle_match match = matches[index];
      counted += !match.empty;
      found.qe += oracle_sum_as_distance(config->metric, match.distance);
      found.te += match.second >= 0 && !oracle_adjacent(config->grid, match.best, match.second);
      if (bmus)
        bmus[first + index] = (int32_t)match.best;
    }
  }
  found.qe /= fmax(counted, 1);
  found.te /= fmax(counted, 1);
  return found;
}

quality quality_measure(const som_config *config, const som_data *data, const float *codebook,
                        int32_t *bmus) {
  return measure(config, data, codebook, bmus ? INFINITY : QUALITY_WORK, bmus);
}

quality quality_on_fewer_rows(const som_config *config, const som_data *data,
                              const float *codebook) {
  return measure(config, data, codebook, QUALITY_WORK / 10, NULL);
}
