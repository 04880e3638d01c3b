/* A YAML file, checked against option tables and turned into JSON that remembers its lines. */
#ifndef HARNESS_CONFIG_DOCUMENT_H
#define HARNESS_CONFIG_DOCUMENT_H

#include "harness/config/option.h"

typedef struct {
  char *path;
  json_t *root;
  GHashTable *lines; /* by value; true, false and null are shared and have none */
} document;

document *document_read(const char *path, const option *schema, GError **error);
/* `text` ends with a NUL. */
document *document_parse(const char *path, const char *text, size_t length, const option *schema,
                         GError **error);
void document_free(document *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(document, document_free)

/* The line of a value of this document, or 0. */
size_t document_line(const document *self, const json_t *value);
/* Sets `error` to "path:line: message" and returns false. */
bool document_fail(const document *self, const json_t *where, GError **error, const char *format,
                   ...) G_GNUC_PRINTF(4, 5);

#endif
