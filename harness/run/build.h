/* Finds workers, and in a checkout builds them. */
#ifndef HARNESS_RUN_BUILD_H
#define HARNESS_RUN_BUILD_H

#include "harness/run/process.h"

/* The source tree that this program lies in, or NULL. Borrowed. */
const char *checkout_root(void);

/* Sets `path` to an up-to-date worker, built with the build keys in `params`. It is skipped where
 * its toolchain is missing, and failed where it does not compile. */
outcome build_worker(const char *worker, const json_t *params, const char **path, GError **error);

#endif
