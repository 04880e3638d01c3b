/* A matrix in memory that owns its arrays. */
#ifndef HARNESS_DATA_MATRIX_H
#define HARNESS_DATA_MATRIX_H

#include "harness/base/json.h"

enum { MOST_ROWS = INT32_MAX, MOST_COLUMNS = 1 << 24 };

typedef struct {
  som_data data;
  float *values; /* the same arrays as in `data`, for filling */
  int64_t *row_starts;
  int32_t *columns;
  /* Of data from a file; each may be NULL. */
  GStrv names;
  int64_t *input_rows; /* each row's place among the file's rows, if any were dropped */
} matrix;

bool matrix_within_limits(int64_t rows, int64_t dims, GError **error);
/* Also refuses a size that the memory available cannot hold. */
bool matrix_fits(int64_t rows, int64_t dims, GError **error);
/* Zeroed. */
matrix *matrix_new(int64_t rows, int64_t dims, GError **error);
void matrix_free(matrix *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(matrix, matrix_free)

typedef struct {
  int64_t row;
  int32_t column;
  float value;
} triplet;

/* Appends to an array of them, if there is memory for that. */
bool triplets_add(GArray *triplets, triplet entry, GError **error);
/* Sorts `triplets`, and sums those that name the same place. */
matrix *matrix_from_triplets(GArray *triplets, int64_t rows, int64_t dims, GError **error);

/* A copy of the first rows and columns, in the same form unless `dense` asks otherwise. */
matrix *matrix_corner(const som_data *source, int64_t rows, int64_t dims, bool dense,
                      GError **error);
/* A dense copy of the columns at these 0-based positions. */
matrix *matrix_columns(const som_data *source, const GArray *positions, GError **error);

/* minmax, symmetric or zscore, in place on dense data. A constant column becomes 0. */
void matrix_scale(matrix *self, const char *method);

/* 16 hex digits over the shape, the form and the values. */
char *matrix_checksum(const som_data *data);

#endif
