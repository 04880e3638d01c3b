/* Missing values, which the readers leave as NaN. */
#include "harness/data/formats.h"

#include "harness/base/memory.h"
#include "impl/core/data.h"

static bool has_gap(som_row row) {
  for (int64_t entry = 0; entry < row.count; entry++)
    if (isnan(row.values[entry]))
      return true;
  return false;
}

/* In place: a row only ever moves towards the front. */
static bool drop_rows(const input *from, matrix *data, GError **error) {
  int64_t rows = data->data.rows, kept = 0, entries = 0;
  if (!memory_fits((double)rows * sizeof(int64_t), error, "%s: its row numbers", from->path))
    return false;
  data->input_rows = g_new(int64_t, rows);
  for (int64_t index = 0; index < rows; index++) {
    som_row row = som_data_row(&data->data, index);
    if (has_gap(row))
      continue;
    memmove(data->values + entries, row.values, row.count * sizeof *row.values);
    if (row.columns) {
      memmove(data->columns + entries, row.columns, row.count * sizeof *row.columns);
      data->row_starts[kept] = entries;
    }
    entries += row.count;
    data->input_rows[kept++] = index;
  }
  if (data->row_starts)
    data->row_starts[kept] = entries;
  data->data.rows = kept;
  if (kept == 0)
    return fail(error, "%s: a value is missing, as in every row; set `missing: mean`, or `columns`",
                from->first_missing);
  if (kept < rows)
    notice("%s: dropped %" PRId64 " of %" PRId64 " rows for missing values; the first is at %s",
           from->path, rows - kept, rows, from->first_missing);
  return true;
}

/* The zeros that sparse data does not store count towards a mean. */
static bool fill_with_means(const input *from, matrix *data, GError **error) {
  int64_t rows = data->data.rows, dims = data->data.dims, filled = 0;
  int64_t entries = data->row_starts ? data->row_starts[rows] : rows * dims;
  g_autofree double *sums = g_new0(double, dims);
  g_autofree int64_t *gaps = g_new0(int64_t, dims);
  for (int64_t entry = 0; entry < entries; entry++) {
    int64_t column = data->columns ? data->columns[entry] : entry % dims;
    gaps[column] += isnan(data->values[entry]) != 0;
    sums[column] += isnan(data->values[entry]) ? 0 : data->values[entry];
  }
  for (int64_t entry = 0; entry < entries; entry++) {
    int64_t column = data->columns ? data->columns[entry] : entry % dims;
    if (!isnan(data->values[entry]))
      continue;
    if (gaps[column] == rows)
      return fail(error, "%s: column %" PRId64 " of those used has no value to take a mean of",
                  from->path, column + 1);
    data->values[entry] = (float)(sums[column] / (double)(rows - gaps[column]));
    filled++;
  }
  notice("%s: filled %" PRId64 " missing value%s with the column's mean; the first is at %s",
         from->path, filled, filled == 1 ? "" : "s", from->first_missing);
  return true;
}

bool settle_missing(const input *from, matrix *data, GError **error) {
  bool gaps = false;
  for (int64_t row = 0; from->first_missing && !gaps && row < data->data.rows; row++)
    gaps = has_gap(som_data_row(&data->data, row));
  if (!gaps)
    return true;
  if (text_is(from->keys, "missing", "error"))
    return fail(error, "%s: a value is missing; fill it in, or set `missing` to drop or mean",
                from->first_missing);
  return (text_is(from->keys, "missing", "mean") ? fill_with_means : drop_rows)(from, data, error);
}
