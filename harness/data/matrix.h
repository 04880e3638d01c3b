/* A matrix in memory that owns its arrays. */
#ifndef HARNESS_DATA_MATRIX_H
#define HARNESS_DATA_MATRIX_H

#include "harness/base/json.h"

typedef struct {
  som_data data;
  float *values; /* the same arrays as in `data`, for filling */
  int64_t *row_starts;
  int32_t *columns;
} matrix;

/* Refuses a size that this machine's memory cannot hold. */
bool matrix_fits(int64_t rows, int64_t dims, GError **error);
/* Zeroed. */
matrix *matrix_new(int64_t rows, int64_t dims, GError **error);
matrix *matrix_new_sparse(int64_t rows, int64_t dims, int64_t entries);
void matrix_free(matrix *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(matrix, matrix_free)

typedef struct {
  int64_t row;
  int32_t column;
  float value;
} triplet;

/* Sorts `triplets`, and sums those that name the same place. */
matrix *matrix_from_triplets(GArray *triplets, int64_t rows, int64_t dims);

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
