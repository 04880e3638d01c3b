#include "harness/verify/wrong_nodes.h"

#include "harness/verify/oracle.h"

/* Five times what QE may take, since the shares that matter are as small as 1 in 10000. */
#define COUNT_WORK 2e10
enum { LEAST_ROWS = 1000, ROWS_TOGETHER = 1 << 16 };

bool count_wrong_nodes(const som_config *config, const som_data *data, const float *codebook,
                       const int32_t *bmus, wrong_node_count *count, GError **error) {
  g_auto(oracle_space) space = oracle_space_new(config, data, codebook);
  for (int64_t row = 0; row < data->rows; row++)
    if (bmus[row] < 0 || bmus[row] >= space.nodes)
      return fail(error, "the BMU of row %" PRId64 " is %d, which is not a node", row, bmus[row]);

  g_autoptr(GArray) rows =
      oracle_sample(data->rows, oracle_row_cost(&space), COUNT_WORK, LEAST_ROWS, 0);
  int64_t wrong = 0;
  g_autofree oracle_match *matches = g_new(oracle_match, MIN(rows->len, ROWS_TOGETHER));
  for (int64_t first = 0; first < rows->len; first += ROWS_TOGETHER) {
    const int64_t *some = &g_array_index(rows, int64_t, first);
    int64_t together = MIN(rows->len - first, ROWS_TOGETHER);
    oracle_search(&space, some, together, matches);
    /* Both by one function, so that equal nodes are at exactly equal distances. */
#pragma omp parallel for reduction(+ : wrong)
    for (int64_t index = 0; index < together; index++)
      wrong += oracle_distance(&space, some[index], bmus[some[index]]) >
               oracle_distance(&space, some[index], matches[index].best);
  }
  *count = (wrong_node_count){rows->len, wrong, ""};
  return true;
}
