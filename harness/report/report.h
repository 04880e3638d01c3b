#ifndef HARNESS_REPORT_REPORT_H
#define HARNESS_REPORT_REPORT_H

#include "harness/base/list.h"
#include "harness/config/option.h"

/* Reads `folders`, writes the report's files into `out`, and prints it, or its summary alone.
 * `flags` may have `summary`, and those of `card_flags`. */
bool report_folders(char **folders, const char *out, const json_t *flags, GError **error);

bool has_report(const char *folder);
/* Adds the files that a report of the folder has in tables/ and figures/, relative to it. */
bool list_report_parts(char *folder, text_list *parts, GError **error);
/* Removes those files, and writes the folder's report again. */
bool report_afresh(char *folder, text_list old_parts, GError **error);

#endif
