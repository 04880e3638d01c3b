/* Which of a file's columns are used, and which are kept as text: the keys `columns`, `exclude`,
 * `label`, `keep` and `follow`. `names` may be NULL throughout, and positions (guint) count from 0.
 */
#ifndef HARNESS_DATA_SELECTION_H
#define HARNESS_DATA_SELECTION_H

#include "harness/data/input.h"

/* Of each column, whether `exclude` or `label` names it. */
bool *excluded_columns(const input *from, char **names, int64_t count, GError **error);

/* Whether a saved map's columns can be found, by their names or in a file as wide as its own. In
 * the latter they are marked `usable` whatever they hold, so that no other takes their place. */
bool mark_saved_columns(const input *from, char **names, int64_t count, bool *usable);

/* Those that `columns` picks, or else that match a saved map's, or else the `usable` ones (all, if
 * that is NULL). Notes them in the input's `reading`. */
GArray *select_columns(input *from, char **names, int64_t count, const bool *usable,
                       GError **error);
/* Takes `source` over, and returns those of its columns. */
matrix *keep_selected(input *from, matrix *source, GError **error);

/* The list that `keep` or `label` gives, or NULL. */
json_t *columns_to_keep(const json_t *keys);
/* What libsvm's and SOM_PAK's labels are called, which are no column. */
#define OWN_LABELS "label"
/* Whether that list is just those. */
bool keeps_own_labels(const json_t *keys);
/* The list's positions; none if there is no such list. */
GArray *kept_columns(const input *from, char **names, int64_t count, GError **error);

#endif
