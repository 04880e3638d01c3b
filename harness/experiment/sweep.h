/* The rows and columns of a group: points from its sweep, series from its variants. */
#ifndef HARNESS_EXPERIMENT_SWEEP_H
#define HARNESS_EXPERIMENT_SWEEP_H

#include "harness/config/document.h"

enum { MOST_CELLS = 100000 };

/* [{name, at: {axis: text}, settings}]. Points that differ only in `seed` share a name, and so a
 * row of the tables. No sweep gives one point, named `all`. */
json_t *sweep_points(const document *source, json_t *sweep, GError **error);
/* What the points' names are made of, for the head of a table. */
char *sweep_heading(json_t *sweep);

/* [{label, variant, options, entry}], with a series for each combination of an entry's options. */
json_t *sweep_series(const document *source, json_t *entries, GError **error);

/* Whether `point` has one of the listed values on every axis of `selector`, which may be NULL. */
bool point_matches(const json_t *point, json_t *selector);

#endif
