#include "harness/data/matrix.h"

#include "harness/base/memory.h"
#include "impl/core/data.h"
#include "impl/core/support.h"
#include "impl/init/init.h"

bool matrix_within_limits(int64_t rows, int64_t dims, GError **error) {
  return (rows <= MOST_ROWS && dims <= MOST_COLUMNS) ||
         fail(error, "%" PRId64 " x %" PRId64 " is past the limit of %d rows and %d columns", rows,
              dims, MOST_ROWS, MOST_COLUMNS);
}

bool matrix_fits(int64_t rows, int64_t dims, GError **error) {
  return matrix_within_limits(rows, dims, error) &&
         memory_fits((double)rows * (double)dims * sizeof(float), error,
                     "%" PRId64 " x %" PRId64 " numbers", rows, dims);
}

matrix *matrix_new(int64_t rows, int64_t dims, GError **error) {
  if (!matrix_fits(rows, dims, error))
    return NULL;
  som_error cause;
  float *values = som_allocate(rows * dims, sizeof *values, &cause);
  if (!values) {
    fail_from(error, &cause);
    return NULL;
  }
  matrix *self = g_new(matrix, 1);
  *self = (matrix){.data = {.rows = rows, .dims = dims, .values = values}, .values = values};
  return self;
}

static matrix *matrix_new_sparse(int64_t rows, int64_t dims, int64_t entries, GError **error) {
  double bytes =
      (double)rows * sizeof(int64_t) + (double)entries * (sizeof(float) + sizeof(int32_t));
  if (!matrix_within_limits(rows, dims, error) ||
      !memory_fits(bytes, error, "%" PRId64 " sparse rows with %" PRId64 " values", rows, entries))
    return NULL;
  matrix *self = g_new0(matrix, 1);
  self->values = g_new0(float, entries + 1);
  self->columns = g_new0(int32_t, entries + 1);
  self->row_starts = g_new0(int64_t, rows + 1);
  self->data = (som_data){rows, dims, self->values, self->row_starts, self->columns};
  return self;
}

void matrix_free(matrix *self) {
  g_free(self->values);
  g_free(self->row_starts);
  g_free(self->columns);
  g_strfreev(self->names);
  g_free(self->input_rows);
  g_free(self);
}

static int compare_places(gconstpointer first, gconstpointer second) {
  const triplet *a = first, *b = second;
  return a->row != b->row ? (a->row > b->row) - (a->row < b->row) : a->column - b->column;
}

/* An array doubles as it grows, and sorting takes as much again. */
bool triplets_add(GArray *triplets, triplet entry, GError **error) {
  guint count = triplets->len;
  if (count >= MOST_ROWS)
    return fail(error, "sparse data may store at most %d values", MOST_ROWS);
  if ((count & (count - 1)) == 0 &&
      !memory_fits(3.0 * count * sizeof entry, error, "more than %u sparse values", count))
    return false;
  g_array_append_val(triplets, entry);
  return true;
}

matrix *matrix_from_triplets(GArray *triplets, int64_t rows, int64_t dims, GError **error) {
  g_autoptr(matrix) self = matrix_new_sparse(rows, dims, triplets->len, error);
  if (!self)
    return NULL;
  g_array_sort(triplets, compare_places);
  int64_t entries = 0;
  for (guint index = 0; index < triplets->len; index++) {
    const triplet *item = &g_array_index(triplets, triplet, index);
    if (index == 0 || compare_places(item - 1, item) != 0) {
      self->columns[entries++] = item->column;
      self->row_starts[item->row + 1]++;
    }
    self->values[entries - 1] += item->value;
    if (isinf(self->values[entries - 1])) {
      fail(error, "the values at %" PRId64 ",%d add up to more than a float32 holds", item->row,
           item->column);
      return NULL;
    }
  }
  for (int64_t row = 0; row < rows; row++)
    self->row_starts[row + 1] += self->row_starts[row];
  return g_steal_pointer(&self);
}

matrix *matrix_corner(const som_data *source, int64_t rows, int64_t dims, bool dense,
                      GError **error) {
  bool sparse = source->row_starts && !dense;
  matrix *self = sparse ? matrix_new_sparse(rows, dims, source->row_starts[rows], error)
                        : matrix_new(rows, dims, error);
  int64_t entries = 0;
  for (int64_t index = 0; self && index < rows; index++) {
    som_row row = som_data_row(source, index);
    if (!source->row_starts) {
      memcpy(self->values + index * dims, row.values, MIN(dims, row.count) * sizeof(float));
      continue;
    }
    for (int64_t entry = 0; entry < row.count && som_row_column(row, entry) < dims; entry++) {
      if (sparse)
        self->columns[entries] = (int32_t)som_row_column(row, entry);
      self->values[sparse ? entries++ : index * dims + som_row_column(row, entry)] =
          row.values[entry];
    }
    if (sparse)
      self->row_starts[index + 1] = entries;
  }
  return self;
}

matrix *matrix_columns(const som_data *source, const GArray *positions, GError **error) {
  matrix *self = matrix_new(source->rows, positions->len, error);
  g_autofree float *whole = g_new(float, source->dims);
  for (int64_t row = 0; self && row < source->rows; row++) {
    som_data_expand(source, row, whole);
    for (guint column = 0; column < positions->len; column++)
      self->values[row * positions->len + column] = whole[g_array_index(positions, guint, column)];
  }
  return self;
}

/* The population standard deviation, in two passes so that a large offset costs no digits. */
static void mean_and_deviation(const som_data *data, double *mean, double *deviation) {
  for (int64_t row = 0; row < data->rows; row++)
    for (int64_t column = 0; column < data->dims; column++)
      mean[column] += data->values[row * data->dims + column];
  for (int64_t column = 0; column < data->dims; column++)
    mean[column] /= (double)data->rows;
  for (int64_t row = 0; row < data->rows; row++)
    for (int64_t column = 0; column < data->dims; column++) {
      double difference = data->values[row * data->dims + column] - mean[column];
      deviation[column] += difference * difference;
    }
  for (int64_t column = 0; column < data->dims; column++)
    deviation[column] = sqrt(deviation[column] / (double)data->rows);
}

void matrix_scale(matrix *self, const char *method) {
  int64_t dims = self->data.dims;
  g_autofree float *least = g_new(float, dims), *greatest = g_new(float, dims);
  g_autofree double *origin = g_new0(double, dims), *unit = g_new0(double, dims);
  som_data_bounds(&self->data, least, greatest);
  bool zscore = strcmp(method, "zscore") == 0, symmetric = strcmp(method, "symmetric") == 0;
  if (zscore)
    mean_and_deviation(&self->data, origin, unit);
  for (int64_t column = 0; !zscore && column < dims; column++) {
    unit[column] = ((double)greatest[column] - least[column]) / (symmetric ? 2 : 1);
    origin[column] = least[column] + (symmetric ? unit[column] : 0);
  }
#pragma omp parallel for
  for (int64_t row = 0; row < self->data.rows; row++)
    for (int64_t column = 0; column < dims; column++) {
      float *value = self->values + row * dims + column;
      *value =
          least[column] == greatest[column] ? 0 : (float)((*value - origin[column]) / unit[column]);
    }
}

/* A hash of the hashes of pieces, so that gigabytes are hashed on every core. */
static void add_bytes(GChecksum *checksum, const void *bytes, int64_t length) {
  const int64_t piece = 1 << 24, pieces = som_divide_up(length, piece);
  g_auto(GStrv) digests = g_new0(char *, pieces + 1);
#pragma omp parallel for if (pieces > 1)
  for (int64_t index = 0; index < pieces; index++)
    digests[index] =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes + index * piece,
                                    som_min(piece, length - index * piece));
  for (int64_t index = 0; index < pieces; index++)
    g_checksum_update(checksum, (const guchar *)digests[index], -1);
}

char *matrix_checksum(const som_data *data) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  int64_t shape[] = {data->rows, data->dims};
  int64_t entries = data->row_starts ? data->row_starts[data->rows] : data->rows * data->dims;
  add_bytes(checksum, shape, sizeof shape);
  add_bytes(checksum, data->values, entries * (int64_t)sizeof(float));
  if (data->row_starts) {
    add_bytes(checksum, data->row_starts, (data->rows + 1) * (int64_t)sizeof(int64_t));
    add_bytes(checksum, data->columns, entries * (int64_t)sizeof(int32_t));
  }
  return g_strndup(g_checksum_get_string(checksum), 16);
}
