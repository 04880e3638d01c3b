/* From a YAML file to libyaml's tree, within the limits of docs/limits.md. */
#ifndef HARNESS_CONFIG_LOADER_H
#define HARNESS_CONFIG_LOADER_H

#include "harness/base/base.h"

#include <yaml.h>

/* Reads no further than the limit on its size. */
GString *loader_read(const char *path, GError **error);
/* `text` must hold exactly one document, and end with a NUL. On success `yaml` has a root. */
bool loader_parse(const char *path, const char *text, size_t length, yaml_document_t *yaml,
                  GError **error);

#endif
