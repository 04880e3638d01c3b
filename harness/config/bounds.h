/* The limits on a YAML file, checked before libyaml builds its tree: that takes time in the square
 * of the depth, and of the number of anchors. */
#ifndef HARNESS_CONFIG_BOUNDS_H
#define HARNESS_CONFIG_BOUNDS_H

#include "harness/base/base.h"

/* Reads no further than the limit on its size. */
GString *yaml_read_bounded(const char *path, GError **error);
/* Bad syntax passes here, for the loader to describe. */
bool yaml_within_bounds(const char *path, const char *text, size_t length, GError **error);

#endif
