#include "harness/data/matrix.h"

#include "harness/base/memory.h"
#include "impl/core/data.h"
#include "impl/core/support.h"

enum { MOST_BYTES_A_FAULT = 1 << 22 };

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

matrix *matrix_new_sparse(int64_t rows, int64_t dims, int64_t entries, GError **error) {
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

/* A file's batches are freed in turn, so those that are done with leave the resident set. Reading
 * one also brings back the pages just before it. To go from the file's start for each batch would
 * take time by the square of its length. */
void matrix_drop_values(matrix *self) {
  const char *start = (const char *)self->values;
  if (self->file)
    release_pages(start - MIN(start - self->file->bytes, MOST_BYTES_A_FAULT),
                  self->values + self->data.rows * self->data.dims);
  else
    g_free(self->values);
  g_clear_pointer(&self->file, mapping_unref);
  self->data.values = self->values = NULL;
}

void matrix_free(matrix *self) {
  matrix_drop_values(self);
  g_free(self->row_starts);
  g_free(self->columns);
  g_strfreev(self->names);
  g_free(self->input_rows);
  g_free(self->precise);
  g_free(self->means);
  g_strfreev(self->kept_names);
  g_clear_pointer(&self->texts, g_ptr_array_unref);
  json_decref(self->reading);
  g_free(self);
}

static bool add_precise(matrix *self, int64_t entries, GError **error) {
  if (!memory_fits((double)entries * (sizeof(float) + sizeof(double)), error,
                   "%" PRId64 " numbers to be scaled", entries))
    return false;
  self->precise = g_new0(double, entries + 1);
  return true;
}

bool matrix_add_precise(matrix *self, GError **error) {
  return add_precise(self, self->data.rows * self->data.dims, error);
}

bool matrix_resize(matrix *self, int64_t rows, GError **error) {
  int64_t dims = self->data.dims;
  double row_bytes = (double)dims * (self->precise ? 12 : 4) + (self->input_rows ? 8 : 0);
  if (!matrix_within_limits(rows, dims, error) ||
      (rows > self->data.rows && !memory_fits((double)rows * row_bytes, error,
                                              "%" PRId64 " x %" PRId64 " numbers", rows, dims)))
    return false;
  self->data.rows = rows;
  self->data.values = self->values = g_renew(float, self->values, rows *dims + 1);
  if (self->precise)
    self->precise = g_renew(double, self->precise, rows *dims + 1);
  if (self->input_rows)
    self->input_rows = g_renew(int64_t, self->input_rows, rows + 1);
  return true;
}

void matrix_number_rows(matrix *self, int64_t first) {
  if (self->input_rows)
    return;
  self->input_rows = g_new(int64_t, self->data.rows + 1);
  for (int64_t row = 0; row < self->data.rows; row++)
    self->input_rows[row] = first + row;
}

void matrix_keep_texts(matrix *self, GStrv names) {
  self->kept_names = names;
  self->texts = names ? g_ptr_array_new_with_free_func(g_free) : NULL;
}

void matrix_row(const matrix *self, int64_t index, double *values) {
  som_row row = som_data_row(&self->data, index);
  if (row.columns)
    memset(values, 0, self->data.dims * sizeof *values);
  for (int64_t entry = 0, start = row.values - self->values; entry < row.count; entry++)
    values[som_row_column(row, entry)] = matrix_get(self, start + entry);
}

/* The zeros that sparse data does not store count towards a mean. Three times 0.1, over 3, is not
 * quite 0.1. Filled in, that would give a constant column a range, which scaling stretches to 1. */
double *matrix_means(const matrix *self) {
  int64_t rows = self->data.rows, dims = self->data.dims;
  double *means = g_new0(double, dims);
  g_autofree int64_t *gaps = g_new0(int64_t, dims), *like_first = g_new0(int64_t, dims);
  g_autofree double *firsts = g_new0(double, dims);
  for (int64_t index = 0; index < rows; index++) {
    som_row row = som_data_row(&self->data, index);
    for (int64_t entry = 0, start = row.values - self->values; entry < row.count; entry++) {
      double value = matrix_get(self, start + entry);
      int64_t column = som_row_column(row, entry);
      gaps[column] += isnan(value) != 0;
      means[column] += isnan(value) ? 0 : value;
      firsts[column] = like_first[column] ? firsts[column] : value;
      like_first[column] += value == firsts[column];
    }
  }
  for (int64_t column = 0; column < dims; column++) {
    int64_t count = rows - gaps[column];
    means[column] = like_first[column] == count ? firsts[column] : means[column] / (double)count;
  }
  return means;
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

matrix *matrix_from_triplets(GArray *triplets, int64_t rows, int64_t dims, bool precise,
                             GError **error) {
  g_autoptr(matrix) self = matrix_new_sparse(rows, dims, triplets->len, error);
  if (!self || (precise && !add_precise(self, triplets->len, error)))
    return NULL;
  g_array_sort(triplets, compare_places);
  int64_t entries = 0;
  for (guint index = 0; index < triplets->len; index++) {
    const triplet *item = &g_array_index(triplets, triplet, index);
    if (index == 0 || compare_places(item - 1, item) != 0) {
      self->columns[entries++] = item->column;
      self->row_starts[item->row + 1]++;
    }
    matrix_set(self, entries - 1,
               matrix_get(self, entries - 1) + (precise ? item->value : (float)item->value));
    if (isinf(self->values[entries - 1])) {
      fail(error, "the values at %d,%d add up to more than a float32 holds", item->row,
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

matrix *matrix_columns(const matrix *source, const GArray *positions, GError **error) {
  g_autoptr(matrix) self = matrix_new(source->data.rows, positions->len, error);
  if (!self || (source->precise && !matrix_add_precise(self, error)))
    return NULL;
  g_autofree double *whole = g_new(double, source->data.dims);
  for (int64_t row = 0; row < source->data.rows; row++) {
    matrix_row(source, row, whole);
    for (guint column = 0; column < positions->len; column++)
      matrix_set(self, row * positions->len + column,
                 whole[g_array_index(positions, guint, column)]);
  }
  return g_steal_pointer(&self);
}

/* A hash of the hashes of pieces, so that gigabytes are hashed on every core. */
static void add_bytes(GChecksum *checksum, const void *bytes, int64_t length) {
  const int64_t piece = 1 << 24, pieces = som_divide_up(length, piece);
  g_auto(GStrv) digests = g_new0(char *, pieces + 1);
#pragma omp parallel for schedule(dynamic) if (pieces > 1)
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
