/* Refuses work that would not fit, before the kernel's killer finds that out. */
#ifndef HARNESS_BASE_MEMORY_H
#define HARNESS_BASE_MEMORY_H

#include "harness/base/base.h"

/* Whether this many more bytes are available now. The rest names what needs them. */
bool memory_fits(double bytes, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Whether the disk of `folder` has room for them, or does not say. */
bool disk_fits(double bytes, const char *folder, const char *what, GError **error);

#endif
