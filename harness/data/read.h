/* Readers of data files. `columns` is a list of names and 1-based positions, or NULL for all. */
#ifndef HARNESS_DATA_READ_H
#define HARNESS_DATA_READ_H

#include "harness/data/matrix.h"

/* A file's bytes, unpacked if it is gzipped. */
GString *read_bytes(const char *path, GError **error);

/* Numbers separated by commas, semicolons or tabs, under an optional header. With `skip_text`, a
 * column whose first value is no number is left out before `columns` picks; without, it is an
 * error. `path` only names the text in errors. */
matrix *read_csv(const char *path, const char *text, size_t length, const json_t *columns,
                 bool skip_text, GError **error);

matrix *read_npy(const char *path, const json_t *columns, GError **error);

/* The 0-based positions (guint) that `columns` picks among `count` columns. `names` may be NULL. */
GArray *pick_columns(const json_t *columns, const GPtrArray *names, int64_t count, GError **error);
/* Replaces `*source` by the columns picked, if any are. */
bool keep_columns(matrix **source, const json_t *columns, const GPtrArray *names, GError **error);

#endif
