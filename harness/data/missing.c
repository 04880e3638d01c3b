/* Missing values, which the readers leave as NaN. */
#include "harness/data/formats.h"

#include "harness/base/memory.h"
#include "harness/data/in_file.h"
#include "impl/core/data.h"

static int64_t gaps_in(som_row row) {
  int64_t gaps = 0;
  for (int64_t entry = 0; entry < row.count; entry++)
    gaps += isnan(row.values[entry]) != 0;
  return gaps;
}

static void move_row(matrix *data, int64_t index, int64_t place, int64_t entries) {
  som_row row = som_data_row(&data->data, index);
  memmove(data->values + entries, row.values, row.count * sizeof *row.values);
  if (data->precise)
    memmove(data->precise + entries, data->precise + (row.values - data->values),
            row.count * sizeof(double));
  if (row.columns) {
    memmove(data->columns + entries, row.columns, row.count * sizeof *row.columns);
    data->row_starts[place] = entries;
  }
  data->input_rows[place] = data->input_rows[index];
  for (int64_t kept = 0, count = matrix_kept(data); kept < count; kept++) {
    gpointer *texts = data->texts->pdata, dropped = texts[place * count + kept];
    texts[place * count + kept] = texts[index * count + kept];
    texts[index * count + kept] = dropped;
  }
}

/* Drops the rows with so many gaps, in place: a row only ever moves towards the front. */
static bool drop_rows(input *from, matrix *data, int64_t gaps, GError **error) {
  int64_t rows = data->data.rows, kept = 0, entries = 0;
  if (!memory_fits((double)rows * sizeof(int64_t), error, "%s: its row numbers", from->path))
    return false;
  matrix_number_rows(data, 0);
  for (int64_t index = 0; index < rows; index++) {
    som_row row = som_data_row(&data->data, index);
    if (gaps_in(row) >= gaps)
      continue;
    move_row(data, index, kept++, entries);
    entries += row.count;
  }
  if (data->row_starts)
    data->row_starts[kept] = entries;
  if (data->texts)
    g_ptr_array_set_size(data->texts, (gint)(kept * matrix_kept(data)));
  data->data.rows = kept;
  from->dropped += rows - kept;
  return true;
}

static bool fill_with_means(input *from, matrix *data, GError **error) {
  int64_t rows = data->data.rows, dims = data->data.dims;
  int64_t entries = data->row_starts ? data->row_starts[rows] : rows * dims;
  const json_t *saved = member(member(from->keys, "follow"), "fills");
  data->means = matrix_means(data);
  for (int64_t column = 0; saved && column < dims; column++)
    data->means[column] = number_in(saved, column);
  for (int64_t entry = 0; entry < entries; entry++) {
    int64_t column = data->columns ? data->columns[entry] : entry % dims;
    if (!isnan(data->values[entry]))
      continue;
    if (isnan(data->means[column]))
      return fail(error, "%s: column %" PRId64 " of those used has no value to take a mean of",
                  from->path, column + 1);
    matrix_set(data, entry, data->means[column]);
    from->filled++;
  }
  return true;
}

bool settle_missing(input *from, matrix *data, GError **error) {
  /* So many gaps in a row call for action. */
  int64_t gaps = text_is(from->keys, "missing", "ignore") ? data->data.dims : 1;
  bool found = false;
  for (int64_t row = 0; from->first_missing && !found && row < data->data.rows; row++)
    found = gaps_in(som_data_row(&data->data, row)) >= gaps;
  if (!found)
    return true;
  if (text_is(from->keys, "missing", "error"))
    return fail(error,
                "%s: a value is missing; fill it in, or set `missing` to drop, mean or ignore",
                from->first_missing);
  if (!matrix_leave_file(data, error)) {
    g_prefix_error(error, "%s: a value is missing, so the data is copied: ", from->first_missing);
    return false;
  }
  return text_is(from->keys, "missing", "mean") ? fill_with_means(from, data, error)
                                                : drop_rows(from, data, gaps, error);
}

bool report_missing(const input *from, int64_t kept, GError **error) {
  bool ignored = text_is(from->keys, "missing", "ignore");
  if (kept == 0 && ignored)
    return fail(error, "%s: no row has a value in the columns used", from->path);
  if (kept == 0)
    return fail(
        error, "%s: a value is missing, as in every row; set `missing` to %s", from->first_missing,
        member(from->keys, "follow") ? "ignore"
                                     : "mean or ignore, or leave the column out with `exclude`");
  if (from->dropped && ignored)
    notice("%s: dropped %" PRId64 " of %" PRId64 " rows, which have no value at all", from->path,
           from->dropped, from->dropped + kept);
  else if (from->dropped)
    notice("%s: dropped %" PRId64 " of %" PRId64 " rows for missing values; the first is at %s",
           from->path, from->dropped, from->dropped + kept, from->first_missing);
  if (from->filled)
    notice("%s: filled %" PRId64 " missing value%s with the column's mean; the first is at %s",
           from->path, from->filled, from->filled == 1 ? "" : "s", from->first_missing);
  return true;
}
