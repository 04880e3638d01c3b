/* Some quantities cost so much that a cell has them only if a table, a figure, a claim or a
 * leaderboard takes them from it. `key` is the cell's. */
#ifndef HARNESS_RUN_NAMED_H
#define HARNESS_RUN_NAMED_H

#include "harness/results/outline.h"

bool energy_is_named(outline_list experiments, const char *key);
bool wrong_nodes_are_named(outline_list experiments, const char *key);
bool common_qe_is_named(outline_list experiments, const char *key);
bool floor_is_named(outline_list experiments, const char *key);

#endif
