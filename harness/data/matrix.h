/* A matrix that owns its arrays, or whose values lie in a file. */
#ifndef HARNESS_DATA_MATRIX_H
#define HARNESS_DATA_MATRIX_H

#include "harness/base/json.h"
#include "harness/data/mapping.h"

enum { MOST_ROWS = INT32_MAX, MOST_COLUMNS = 1 << 24 };

typedef struct {
  som_data data;
  float *values; /* the same arrays as in `data`, for filling */
  int64_t *row_starts;
  int32_t *columns;
  mapping *file; /* or NULL; see in_file.h */
  /* Of data from a file; each may be NULL. */
  GStrv names;
  int64_t *input_rows; /* each row's place among the file's rows, if any were dropped */
  double *precise;     /* `values` before they were rounded to float32 */
  double *means;       /* of each column, if they were filled in for missing values */
  GStrv kept_names;    /* of the columns that are kept as text */
  GPtrArray *texts;    /* those columns' fields, row after row */
  json_t *reading;     /* how the file was read */
} matrix;

bool matrix_within_limits(int64_t rows, int64_t dims, GError **error);
/* Also refuses a size that the memory available cannot hold. */
bool matrix_fits(int64_t rows, int64_t dims, GError **error);
/* Zeroed. */
matrix *matrix_new(int64_t rows, int64_t dims, GError **error);
matrix *matrix_new_sparse(int64_t rows, int64_t dims, int64_t entries, GError **error);
void matrix_free(matrix *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(matrix, matrix_free)

/* Frees `values`, or lets go of their file. All else stays. */
void matrix_drop_values(matrix *self);

/* Gives `precise` room, zeroed. */
bool matrix_add_precise(matrix *self, GError **error);
/* For dense data. New rows hold nothing yet. */
bool matrix_resize(matrix *self, int64_t rows, GError **error);
/* Gives it `input_rows` that count from `first`, unless it has some. */
void matrix_number_rows(matrix *self, int64_t first);

static inline void matrix_set(matrix *self, int64_t entry, double value) {
  self->values[entry] = (float)value;
  if (self->precise)
    self->precise[entry] = value;
}

static inline double matrix_get(const matrix *self, int64_t entry) {
  return self->precise ? self->precise[entry] : self->values[entry];
}

/* Writes all `dims` values of a row, as precise as they are known. */
void matrix_row(const matrix *self, int64_t index, double *values);
/* Of the values that each column has; NaN for one that has none. */
double *matrix_means(const matrix *self);

/* Takes the names over, and starts `texts` unless they are NULL. */
void matrix_keep_texts(matrix *self, GStrv names);

static inline int64_t matrix_kept(const matrix *self) {
  return self->texts && self->data.rows ? self->texts->len / self->data.rows : 0;
}

static inline const char *matrix_text(const matrix *self, int64_t row, int64_t kept) {
  return self->texts->pdata[row * matrix_kept(self) + kept];
}

typedef struct {
  int32_t row, column;
  double value;
} triplet;

/* Appends to an array of them, if there is memory for that. */
bool triplets_add(GArray *triplets, triplet entry, GError **error);
/* Sorts `triplets`, and sums those that name the same place. */
matrix *matrix_from_triplets(GArray *triplets, int64_t rows, int64_t dims, bool precise,
                             GError **error);

/* A copy of the first rows and columns, in the same form unless `dense` asks otherwise. */
matrix *matrix_corner(const som_data *source, int64_t rows, int64_t dims, bool dense,
                      GError **error);
/* A dense copy of the columns at these 0-based positions. */
matrix *matrix_columns(const matrix *source, const GArray *positions, GError **error);

/* 16 hex digits over the shape, the form and the values. */
char *matrix_checksum(const som_data *data);

#endif
