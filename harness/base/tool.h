#ifndef HARNESS_BASE_TOOL_H
#define HARNESS_BASE_TOOL_H

#include "harness/base/base.h"

/* Runs a program from PATH to its end, with no shell. `output`, if given, gets its standard
 * output, trimmed. A failure's message ends with what it wrote to standard error. */
bool tool_run(const char *const *arguments, const char *folder, char **output, GError **error);

#endif
