#include "impl/init/source.h"

#include "impl/core/support.h"
#include "impl/core/unit.h"

#include <stdlib.h>

static som_row kept_row(const som_source *self, int64_t index) {
  return som_data_row(self->data, self->kept ? self->kept[index] : index);
}

/* A column with no value at all has the mean 0. */
static bool find_means(som_source *self, som_error *error) {
  int64_t dims = self->data->dims;
  double *sums = self->means = som_allocate(2 * dims, sizeof *sums, error);
  float *unit = som_allocate(dims, sizeof *unit, error);
  bool ok = sums && unit;
  for (int64_t index = 0; ok && index < self->rows; index++) {
    som_row row = kept_row(self, index);
    const float *values =
        self->cosine && som_unit_row(row.values, row.count, unit) ? unit : row.values;
    for (int64_t entry = 0; entry < row.count; entry++) {
      bool gap = isnan(row.values[entry]);
      sums[som_row_column(row, entry) + (gap ? dims : 0)] += gap ? 1 : values[entry];
    }
  }
  for (int64_t column = 0; ok && column < dims; column++)
    sums[column] /= fmax((double)self->rows - sums[dims + column], 1);
  free(unit);
  return ok;
}

bool som_source_open(som_source *self, const som_config *config, const som_data *data,
                     som_error *error) {
  *self = (som_source){.data = data, .cosine = config->metric == SOM_COSINE, .rows = data->rows};
  if (!self->cosine && !config->ignore_missing)
    return true;
  for (int64_t row = 0; row < data->rows; row++)
    self->rows -= som_row_is_empty(config, data, row);
  if (self->rows < data->rows && !(self->kept = som_allocate(self->rows, sizeof(int64_t), error)))
    return false;
  for (int64_t row = 0, place = 0; self->kept && place < self->rows && row < data->rows; row++)
    if (!som_row_is_empty(config, data, row))
      self->kept[place++] = row;
  if (self->rows == 0)
    return som_fail(error, self->cosine ? "every row is all zeros, so none has a direction for the "
                                          "cosine metric; use other columns, or another metric"
                                        : "every value is missing; use other columns");
  return !config->ignore_missing || find_means(self, error);
}

void som_source_close(som_source *self) {
  free(self->kept);
  free(self->means);
  free(self->values);
  free(self->row_starts);
  free(self->columns);
}

static bool takes_rows_as_they_are(const som_source *self) {
  return !self->cosine && !self->means;
}

static void write_stored(const som_source *self, som_row row, float *out) {
  if (self->cosine)
    som_unit_row(row.values, row.count, out);
  else
    memcpy(out, row.values, (size_t)row.count * sizeof *out);
  for (int64_t entry = 0; self->means && entry < row.count; entry++)
    if (isnan(row.values[entry]))
      out[entry] = (float)self->means[som_row_column(row, entry)];
}

void som_source_expand(const som_source *self, int64_t index, float *dense) {
  int64_t dims = self->data->dims;
  som_data_expand(self->data, self->kept ? self->kept[index] : index, dense);
  if (takes_rows_as_they_are(self))
    return;
  if (self->cosine)
    som_unit_row(dense, dims, dense);
  som_row row = kept_row(self, index);
  for (int64_t entry = 0; self->means && entry < row.count; entry++)
    if (isnan(row.values[entry]))
      dense[som_row_column(row, entry)] = (float)self->means[som_row_column(row, entry)];
}

bool som_source_whole(som_source *self, som_data *whole, som_error *error) {
  const som_data *data = self->data;
  *whole = *data;
  if (takes_rows_as_they_are(self))
    return true;
  int64_t entries = som_data_entries(data), start = 0;
  self->values = som_allocate(entries, sizeof *self->values, error);
  if (data->row_starts) {
    self->row_starts = som_allocate(self->rows + 1, sizeof *self->row_starts, error);
    self->columns = som_allocate(entries, sizeof *self->columns, error);
  }
  if (!self->values || (data->row_starts && !(self->row_starts && self->columns)))
    return false;
  for (int64_t index = 0; index < self->rows; index++) {
    som_row row = kept_row(self, index);
    write_stored(self, row, self->values + start);
    if (data->row_starts) {
      memcpy(self->columns + start, row.columns, (size_t)row.count * sizeof *row.columns);
      self->row_starts[index + 1] = start + row.count;
    }
    start += row.count;
  }
  *whole = (som_data){self->rows, data->dims, self->values, self->row_starts, self->columns};
  return true;
}
