/* What turned a file's rows into training data, so that new rows can be treated alike. */
#ifndef HARNESS_DATA_PREPARATION_H
#define HARNESS_DATA_PREPARATION_H

#include "harness/data/matrix.h"

/* It owns its members. Each but `dims` may be NULL, and each array has `dims` items. */
typedef struct {
  int64_t dims;
  GStrv names; /* UTF-8, and NULL if the file has none */
  /* A value x becomes (float)((x - offset) / divisor), all in double. */
  double *offsets, *divisors;
  double *fills;   /* with `missing: mean`, what a missing x is taken to be */
  json_t *reading; /* how the file was read */
} preparation;

void preparation_clear(preparation *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(preparation, preparation_clear)

/* Sets the offsets and divisors for minmax, symmetric or zscore, from the first `rows` rows and
 * `self->dims` columns. Missing values are skipped. */
void preparation_fit(preparation *self, const matrix *source, int64_t rows, const char *method);
/* The first `rows` rows and `self->dims` columns. Scaling makes them dense. They are a copy, unless
 * they lie in the user's file just as they are wanted and need not be `writable`. */
matrix *preparation_apply(const preparation *self, const matrix *source, int64_t rows,
                          bool writable, GError **error);

/* A list, or NULL for NULL. */
json_t *numbers_json(const double *numbers, int64_t count);

/* Makes the dataset keys in `settings` read their data as new rows for `saved`: with its columns,
 * scaling and fills. */
void preparation_follow(json_t *settings, const preparation *saved);
/* The preparation that `settings` follow. False if there is none. */
bool preparation_followed(const json_t *settings, preparation *saved);

#endif
