#ifndef HARNESS_REPORT_STALENESS_H
#define HARNESS_REPORT_STALENESS_H

#include "harness/base/base.h"

/* Prints how many stale cells each folder's experiments show of each variant, and the command that
 * measures them again; or, for a `summary`, a line for each folder. */
bool list_stale_cells(char **folders, bool summary, bool *any, GError **error);

#endif
