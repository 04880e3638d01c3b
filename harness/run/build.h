/* Finds workers, and in a checkout builds them. */
#ifndef HARNESS_RUN_BUILD_H
#define HARNESS_RUN_BUILD_H

#include "harness/base/places.h"
#include "harness/run/process.h"

/* Sets `path` to an up-to-date worker, built from `tree` (NULL for the checkout) with the build
 * keys in `params`. It is skipped where its toolchain is missing, and failed where it does not
 * compile. */
outcome build_worker(const char *tree, const char *worker, const json_t *params, const char **path,
                     GError **error);

#endif
