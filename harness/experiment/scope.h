/* Part of a plan, by the names of its groups and points. */
#ifndef HARNESS_EXPERIMENT_SCOPE_H
#define HARNESS_EXPERIMENT_SCOPE_H

#include "harness/experiment/plan.h"

/* An object with the key of each cell that the `group` and `point` patterns of `flags` leave. A
 * point goes by its name or, if it has no label, by its value on any axis. */
json_t *keys_in_scope(const plan *planned, const json_t *flags, GError **error);

#endif
