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
/* The machines that have any of a group's cells, or all of them if none has. */
json_t *machines_in(const json_t *group, const json_t *machines);
/* Whether a table of these machines has to say which is which. */
bool machines_need_names(const json_t *machines);
/* Likewise for a table that has rows for each group of an experiment. */
bool groups_need_names(const json_t *experiment, const json_t *machines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(results, results_free)

#endif
