/* A file on its way to a matrix: a window on its bytes, and what has been learnt about it. */
#ifndef HARNESS_DATA_INPUT_H
#define HARNESS_DATA_INPUT_H

#include "harness/data/matrix.h"

typedef struct open_file open_file;

/* What a reader leaves behind if it stopped after a batch. `next` returns NULL at the end. */
typedef struct {
  void *reader;
  matrix *(*next)(void *reader, GError **error);
  GDestroyNotify free;
} further_batches;

typedef struct {
  const char *path;
  const json_t *keys;
  const char *text; /* the window, which a NUL follows */
  size_t length;
  open_file *rest;    /* NULL if the window is all there is */
  char *converted;    /* the text in UTF-8, if the file has another encoding */
  int64_t batch_rows; /* 0 to read all rows at once */
  further_batches further;
  json_t *reading;     /* what was found out, for a saved map to record */
  char *first_missing; /* the place of the first missing value in the columns used */
  int64_t dropped, filled;
} input;

/* `-` is standard input. The window starts empty. The path and keys are borrowed. */
input *input_open(const char *path, const json_t *keys, GError **error);
/* The window is the whole of `bytes`, which are borrowed too. */
input *input_of_bytes(const char *path, const GString *bytes, const json_t *keys);
void input_free(input *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(input, input_free)

/* Both drop the window's first `used` bytes, and read on until it has so many bytes or whole lines,
 * or the file ends. Blank lines and comments do not count. */
bool input_bytes(input *self, size_t used, size_t wanted, GError **error);
bool input_lines(input *self, size_t used, size_t wanted, GError **error);

/* Puts other text in place of the whole file. It is borrowed. */
void input_show(input *self, const char *text, size_t length);

/* The whole file, if it is one on a disk, is not gzipped, and can be mapped; otherwise NULL. The
 * window is still at its start. */
mapping *input_map(const input *self);
/* Counts the file as read up to here, through its mapping. */
void input_pass(input *self, size_t bytes);

/* The share of the file that has been read; NaN for a pipe. */
double input_progress(const input *self);

/* How many rows of this width to read at once. */
int64_t input_batch(const input *self, int64_t width);

#endif
