#ifndef HARNESS_REPORT_REPORT_H
#define HARNESS_REPORT_REPORT_H

#include "harness/config/option.h"

/* Reads `folders`, writes the report's files into `out`, and prints it, or its summary alone.
 * `flags` may have `summary`, and those of `card_flags`. */
bool report_folders(char **folders, const char *out, const json_t *flags, GError **error);

/* If the folder has a report, writes it again, without the tables and figures that it has lost. */
bool report_afresh(char *folder, GError **error);

#endif
