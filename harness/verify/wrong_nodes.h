/* How many rows a search gave a wrong node, in float64 (docs/method.md#wrong-nodes). */
#ifndef HARNESS_VERIFY_WRONG_NODES_H
#define HARNESS_VERIFY_WRONG_NODES_H

#include "harness/results/cell.h"

/* `bmus` has a node of `codebook` for each row. Unlike the step check, this allows nothing for
 * rounding, and fails only a number that is no node. Large data is judged on a sample of rows that
 * depends on the sizes alone. */
bool count_wrong_nodes(const som_config *config, const som_data *data, const float *codebook,
                       const int32_t *bmus, wrong_node_count *count, GError **error);

#endif
