/* Runs planned cells and stores their lines. */
#ifndef HARNESS_RUN_RUNNER_H
#define HARNESS_RUN_RUNNER_H

#include "harness/experiment/plan.h"
#include "harness/run/pool.h"
#include "harness/run/store.h"

typedef struct {
  int ok, reused, failed, skipped; /* `reused` are among `ok`; `failed` include timeouts */
  json_t *skipped_variants;        /* a reason by variant */
} run_tally;

/* `cells` are in order of batch. False only if results cannot be stored; a cell's own trouble
 * goes into its line. The caller owns `tally->skipped_variants` either way. */
bool run_cells(const GPtrArray *cells, pool *workers, store *results, const json_t *host,
               run_tally *tally, GError **error);

#endif
