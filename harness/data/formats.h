/* What the readers of each format share. They leave NaN for a missing value. */
#ifndef HARNESS_DATA_FORMATS_H
#define HARNESS_DATA_FORMATS_H

#include "harness/data/matrix.h"

typedef struct {
  const char *path;
  const json_t *keys;
  const char *text; /* UTF-8 with no mark of byte order, and no NUL but at its end */
  size_t length;
  char *first_missing; /* the place of the first missing value in the columns used */
} input;

typedef matrix *format_reader(input *from, GError **error);
format_reader read_delimited, read_lrn, read_sompak, read_libsvm, read_triplets;
/* From the bytes in `text`; if that is NULL, from the file. */
format_reader read_npy;

bool looks_like_lrn(const input *from);
bool looks_like_sompak(const input *from);
bool looks_like_libsvm(const input *from);

/* Applies the `missing` key. */
bool settle_missing(const input *from, matrix *data, GError **error);

#endif
