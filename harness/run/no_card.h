/* Making gigabytes of data takes minutes, and a cell that has no card to run on has no use for
 * them. */
#ifndef HARNESS_RUN_NO_CARD_H
#define HARNESS_RUN_NO_CARD_H

#include "harness/data/dataset.h"
#include "harness/run/runner.h"

/* Whether the cell will be skipped for that. If so, `unmade` describes its data, with no matrix and
 * no checksum. */
bool needs_no_data(run_order order, const planned_cell *cell, dataset *unmade);

#endif
