/* One way to walk a row, whether the data is dense or sparse. */
#ifndef SOM_CORE_DATA_H
#define SOM_CORE_DATA_H

#include "impl/som.h"

#include <string.h>

/* The stored entries of a row. `columns` is NULL when every column is stored. */
typedef struct {
  int64_t count;
  const float *values;
  const int32_t *columns;
} som_row;

static inline som_row som_data_row(const som_data *data, int64_t row) {
  if (!data->row_starts)
    return (som_row){data->dims, data->values + row * data->dims, NULL};
  int64_t start = data->row_starts[row];
  return (som_row){data->row_starts[row + 1] - start, data->values + start, data->columns + start};
}

/* Some rows, in place. Sparse ones then do not start at entry 0. */
static inline som_data som_data_slice(const som_data *data, int64_t first, int64_t rows) {
  som_data slice = *data;
  slice.rows = rows;
  if (data->row_starts)
    slice.row_starts += first;
  else
    slice.values += first * data->dims;
  return slice;
}

/* How many values are stored. */
static inline int64_t som_data_entries(const som_data *data) {
  return data->row_starts ? data->row_starts[data->rows] - data->row_starts[0]
                          : data->rows * data->dims;
}

/* The most values that one row stores. */
static inline int64_t som_data_longest_row(const som_data *data) {
  int64_t longest = data->row_starts ? 0 : data->dims;
  for (int64_t row = 0; data->row_starts && row < data->rows; row++)
    if (som_data_row(data, row).count > longest)
      longest = som_data_row(data, row).count;
  return longest;
}

static inline int64_t som_row_column(som_row row, int64_t entry) {
  return row.columns ? row.columns[entry] : entry;
}

/* Writes all `dims` values of a row. */
static inline void som_data_expand(const som_data *data, int64_t index, float *dense) {
  som_row row = som_data_row(data, index);
  if (row.columns)
    memset(dense, 0, (size_t)data->dims * sizeof *dense);
  for (int64_t entry = 0; entry < row.count; entry++)
    dense[som_row_column(row, entry)] = row.values[entry];
}

#endif
