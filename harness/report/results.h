/* Result folders, merged. Cells are sorted by the host model that ran them, so shards fall
 * together, and no speedup can be taken across machines by accident. */
#ifndef HARNESS_REPORT_RESULTS_H
#define HARNESS_REPORT_RESULTS_H

#include "harness/base/json.h"

typedef struct {
  json_t *experiments; /* outlines */
  json_t *machines;    /* [{name, cpu, gpu, ceilings, cells: {key: line}}] */
} results;

results *results_read(char **folders, GError **error);
void results_free(results *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(results, results_free)

#endif
