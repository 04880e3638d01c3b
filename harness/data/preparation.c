#include "harness/data/preparation.h"

#include "harness/data/in_file.h"
#include "impl/core/data.h"

void preparation_clear(preparation *self) {
  g_strfreev(self->names);
  g_free(self->offsets);
  g_free(self->divisors);
  g_free(self->fills);
  json_decref(self->reading);
  *self = (preparation){0};
}

typedef struct {
  double count, sum, squares, least, greatest;
} column_summary;

/* The deviation is the population's, in two passes so that a large offset costs no digits. */
static column_summary *summarise(const matrix *source, int64_t rows, int64_t dims, bool deviation) {
  column_summary *columns = g_new0(column_summary, dims);
  g_autofree double *values = g_new(double, source->data.dims);
  for (int64_t row = 0; row < rows; row++) {
    matrix_row(source, row, values);
    for (int64_t index = 0; index < dims; index++) {
      column_summary *column = &columns[index];
      if (isnan(values[index]))
        continue;
      column->least = column->count ? MIN(column->least, values[index]) : values[index];
      column->greatest = column->count ? MAX(column->greatest, values[index]) : values[index];
      column->sum += values[index];
      column->count++;
    }
  }
  for (int64_t row = 0; deviation && row < rows; row++) {
    matrix_row(source, row, values);
    for (int64_t index = 0; index < dims; index++) {
      double difference = values[index] - columns[index].sum / columns[index].count;
      columns[index].squares += isnan(difference) ? 0 : difference * difference;
    }
  }
  return columns;
}

void preparation_fit(preparation *self, const matrix *source, int64_t rows, const char *method) {
  bool zscore = strcmp(method, "zscore") == 0, symmetric = strcmp(method, "symmetric") == 0;
  g_autofree column_summary *columns = summarise(source, rows, self->dims, zscore);
  self->offsets = g_new(double, self->dims);
  self->divisors = g_new(double, self->dims);
  for (int64_t index = 0; index < self->dims; index++) {
    column_summary column = columns[index];
    double range = column.greatest - column.least;
    double divisor = zscore ? sqrt(column.squares / column.count) : range / (symmetric ? 2 : 1);
    double offset = zscore ? column.sum / column.count : column.least + (symmetric ? divisor : 0);
    bool varies = range > 0 && divisor > 0;
    self->offsets[index] = varies ? offset : column.least;
    self->divisors[index] = varies ? divisor : 1;
  }
}

static bool has_missing(const som_data *sparse, int64_t rows) {
  for (int64_t entry = 0; entry < sparse->row_starts[rows]; entry++)
    if (isnan(sparse->values[entry]))
      return true;
  return false;
}

static bool scale_rows(const preparation *self, const matrix *source, matrix *scaled,
                       GError **error) {
  int64_t dims = self->dims;
  g_autofree double *values = g_new(double, source->data.dims);
  for (int64_t row = 0; row < scaled->data.rows; row++) {
    matrix_row(source, row, values);
    for (int64_t column = 0; column < dims; column++) {
      float value = (float)((values[column] - self->offsets[column]) / self->divisors[column]);
      scaled->values[row * dims + column] = value;
      if (isinf(value))
        return fail(error, "row %" PRId64 ": %g is too large for a float32 once it is scaled",
                    (source->input_rows ? source->input_rows[row] : row) + 1, values[column]);
    }
  }
  return true;
}

matrix *preparation_apply(const preparation *self, const matrix *source, int64_t rows,
                          bool writable, GError **error) {
  if (matrix_is_in_users_file(source) && !writable && !self->offsets &&
      self->dims == source->data.dims)
    return matrix_in_file(source->file, som_data_slice(&source->data, 0, rows));
  bool dense = source->row_starts && !self->offsets && has_missing(&source->data, rows);
  g_autoptr(matrix) copy = self->offsets
                               ? matrix_new(rows, self->dims, error)
                               : matrix_corner(&source->data, rows, self->dims, dense, error);
  if (!copy && source->file)
    advise_against_copy(error);
  return copy && (!self->offsets || scale_rows(self, source, copy, error)) &&
                 matrix_is_intact(source, error)
             ? g_steal_pointer(&copy)
             : NULL;
}

json_t *numbers_json(const double *numbers, int64_t count) {
  json_t *list = numbers ? json_array() : NULL;
  for (int64_t index = 0; list && index < count; index++)
    json_array_append_new(list, number_json(numbers[index]));
  return list;
}

static double *numbers_from(const json_t *list) {
  double *numbers = g_new(double, json_array_size(list));
  each_item (number, list)
    numbers[number_index] = json_is_number(number) ? json_number_value(number) : NAN;
  return numbers;
}

void preparation_follow(json_t *settings, const preparation *saved) {
  json_t *follow = json_pack("{s:I,s:o*,s:o*,s:o*,s:O*}", "dims", (json_int_t)saved->dims,
                             "offsets", numbers_json(saved->offsets, saved->dims), "divisors",
                             numbers_json(saved->divisors, saved->dims), "fills",
                             numbers_json(saved->fills, saved->dims), "reading", saved->reading);
  for (int64_t index = 0; saved->names && index < saved->dims; index++)
    json_array_append_new(array_at(follow, "names"), json_string(saved->names[index]));
  json_object_set_new(settings, "follow", follow);
}

bool preparation_followed(const json_t *settings, preparation *saved) {
  const json_t *follow = member(settings, "follow"), *names = member(follow, "names");
  *saved = (preparation){.dims = integer_at(follow, "dims"),
                         .names = names ? g_new0(char *, json_array_size(names) + 1) : NULL,
                         .offsets = numbers_from(member(follow, "offsets")),
                         .divisors = numbers_from(member(follow, "divisors")),
                         .fills = numbers_from(member(follow, "fills")),
                         .reading = json_incref(member(follow, "reading"))};
  each_item (name, names)
    saved->names[name_index] = g_strdup(text_in(name));
  return follow != NULL;
}
