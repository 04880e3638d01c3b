/* From one entry of a group's `tables` or `figures` to its table. */
#ifndef HARNESS_REPORT_VIEW_H
#define HARNESS_REPORT_VIEW_H

#include "harness/report/page.h"

/* The columns that `view` asks for: published first, then each machine's. An array of `column`. */
GArray *view_columns(const json_t *group, const json_t *view, const json_t *machines);

/* Without rows and columns that hold no figure; NULL if that leaves none. */
table *view_table(const char *id, const json_t *group, const json_t *view, const json_t *machines);

/* The group's own tables or figures, or the usual ones; then those that compare machines. `key`
 * says which. */
json_t *group_views(const json_t *group, const char *key, const json_t *machines);

#endif
