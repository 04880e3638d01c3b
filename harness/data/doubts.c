#include "harness/data/doubts.h"

#include "harness/data/columns.h"
#include "harness/data/field.h"

/* Fewer rows show these patterns by chance. */
enum {
  FEWEST_FOR_TOTALS = 4,
  FEWEST_FOR_DATES = 4,
  FEWEST_FOR_INDEX = 8,
  FEWEST_FOR_IDENTIFIERS = 50
};
#define TOTAL_TOLERANCE 1e-4
#define ROUNDING_TOLERANCE 0.01

/* The numbers of a row, taken as a series. */
typedef struct {
  guint count;
  bool monotone, even, whole; /* even: its steps are alike to 1% */
  double least, greatest;
} series;

static series series_of(const record *row, guint first_column) {
  series self = {0, true, true, true, INFINITY, -INFINITY};
  double last = NAN, step = NAN;
  for (guint index = first_column; index < row->count; index++) {
    field cell = field_read(row->fields[index], 0);
    if (cell.kind != FIELD_NUMBER)
      continue;
    step = ++self.count == 2 ? cell.value - last : step;
    self.monotone &= self.count < 2 || (cell.value - last) * step > 0;
    self.even &= self.count < 2 || fabs(cell.value - last - step) < 0.01 * fabs(step);
    self.whole &= cell.value == floor(cell.value);
    self.least = fmin(self.least, cell.value);
    self.greatest = fmax(self.greatest, cell.value);
    last = cell.value;
  }
  return self;
}

typedef enum { HEADER_UNLIKELY, HEADER_POSSIBLE, HEADER_LIKELY } header_odds;

/* A series above rows that are of quite another size, or that are no such series themselves. */
static header_odds odds_of_header(const sample *start, guint first_row) {
  const record *row = sample_row(start, first_row);
  guint first_column = !field_is_numeric(row->fields[0]), others = 0, even = 0;
  series first = series_of(row, first_column);
  double least = INFINITY, greatest = -INFINITY;
  for (guint index = first_row + 1; index < start->rows->len; index++) {
    series other = series_of(sample_row(start, index), first_column);
    if (sample_row(start, index)->comment || other.count == 0)
      continue;
    others++;
    even += other.even;
    least = fmin(least, other.least);
    greatest = fmax(greatest, other.greatest);
  }
  bool apart = fmax(first.least - greatest, least - first.greatest) > 3 * (greatest - least);
  bool cornered = !*row->fields[0] && first.whole;
  if (!first.monotone || first.count < 3 || others < 2)
    return HEADER_UNLIKELY;
  if ((apart && (first.even || first.count >= 5)) ||
      (first.even && !even && (first.count >= 8 || cornered)))
    return HEADER_LIKELY;
  return apart ? HEADER_POSSIBLE : HEADER_UNLIKELY;
}

/* Two numbers make no series, but pandas calls two columns 0 and 1. Fractions below give it away.
 */
static bool names_a_pandas_pair(const sample *start, guint first_row) {
  const record *row = sample_row(start, first_row);
  return row->count == 2 && strcmp(row->fields[0], "0") == 0 && strcmp(row->fields[1], "1") == 0 &&
         first_row + 1 < start->rows->len && !series_of(sample_row(start, first_row + 1), 0).whole;
}

bool doubt_first_row(const input *from, const sample *start, guint first_row, GError **error) {
  const record *row = sample_row(start, first_row);
  header_odds odds = odds_of_header(start, first_row);
  if (odds == HEADER_LIKELY)
    return fail(
        error,
        "%s:%zu: these numbers run on like the names of columns, unlike the rows below. Set "
        "`header` to true if they are names, or to false",
        from->path, row->place.line);
  series first = series_of(row, 0);
  bool counts =
      first.even && first.whole && first.count >= (first.count < row->count ? 2 : 3) &&
      (first.count > 3 || field_read(row->fields[row->count - 1], 0).value == first.greatest ||
       field_read(row->fields[0], 0).value == first.least);
  if (counts || odds == HEADER_POSSIBLE || names_a_pandas_pair(start, first_row))
    notice("%s:%zu: read as a row, though it counts like a header; if it is one, set `header: "
           "true`",
           from->path, row->place.line);
  return true;
}

bool doubt_rounding(const input *from, rounding column, char **names, guint position) {
  double range = column.greatest - column.least;
  if (flag_at(from->keys, "precise") || member(from->keys, "follow") || range == 0 ||
      column.worst_error <= ROUNDING_TOLERANCE * range)
    return false;
  g_autofree char *title = column_title(names, position);
  notice("%s: %s spans only %.3g, and float32 rounds its values by up to %.3g; set `scale`, which "
         "applies before the rounding",
         from->path, title, range, column.worst_error);
  return true;
}

static float at(const som_data *data, int64_t row, int64_t column) {
  return data->values[row * data->dims + column];
}

static bool holds_counts(const som_data *data, int64_t column) {
  for (int64_t row = 0; row < data->rows; row++)
    if (!(at(data, row, column) >= 0) || at(data, row, column) != floorf(at(data, row, column)))
      return false;
  return true;
}

/* Whole numbers that rise by one, or that hardly ever repeat among the first rows. */
static bool starts_with_identifiers(const som_data *data) {
  if (data->dims < 2 || data->rows < FEWEST_FOR_INDEX || !holds_counts(data, 0))
    return false;
  int64_t rows = MIN(data->rows, 1000), repeats = 0, steps = 0;
  for (int64_t row = 1; row < rows; row++) {
    int64_t earlier = 0;
    while (earlier < row && at(data, earlier, 0) != at(data, row, 0))
      earlier++;
    repeats += earlier < row;
    steps += at(data, row, 0) == at(data, row - 1, 0) + 1;
  }
  return steps == rows - 1 || (rows >= FEWEST_FOR_IDENTIFIERS && 20 * repeats < rows);
}

static bool ends_with_totals(const som_data *data) {
  g_autofree double *sums = g_new0(double, data->dims);
  for (int64_t row = 0; row + 1 < data->rows; row++)
    for (int64_t column = 0; column < data->dims; column++)
      sums[column] += isnan(at(data, row, column)) ? 0 : at(data, row, column);
  int64_t matching = 0, filled = 0;
  for (int64_t column = 0; column < data->dims; column++) {
    float last = at(data, data->rows - 1, column);
    filled += !isnan(last);
    matching += fabs(last - sums[column]) < TOTAL_TOLERANCE * fabs(sums[column]);
  }
  /* In a short table, one column of two often adds up by chance. */
  return matching && data->rows >= FEWEST_FOR_TOTALS &&
         (data->rows < FEWEST_FOR_INDEX ? 2 * matching > filled : 2 * matching >= filled);
}

/* Spreadsheets count days from 1900. These are the years 1990 to 2049. */
static bool holds_dates(const som_data *data, int64_t column) {
  enum { FIRST_DAY = 32874, LAST_DAY = 54788 };
  for (int64_t row = 0; row < data->rows; row++)
    if (at(data, row, column) < FIRST_DAY || at(data, row, column) > LAST_DAY)
      return false;
  return data->rows >= FEWEST_FOR_DATES && holds_counts(data, column);
}

/* Where many columns are in that range, they are measurements. */
static void doubt_dates(const input *from, const matrix *data) {
  int64_t count = 0, first = 0;
  for (int64_t column = 0; column < data->data.dims; column++)
    if (holds_dates(&data->data, column) && count++ == 0)
      first = column;
  if (count == 0 || 2 * count > data->data.dims)
    return;
  g_autofree char *name = data->names && *data->names[first] ? field_quote(data->names[first])
                                                             : column_title(NULL, (guint)first);
  notice("%s: %s could be dates, saved as numbers, and is trained on; `exclude` can leave it out",
         from->path, name);
}

void doubt_table(const input *from, const matrix *data) {
  const som_data *table = &data->data;
  if (ends_with_totals(table))
    notice("%s: the last row is the sum of the others; if it holds totals, delete it or set `rows`",
           from->path);
  if (member(from->keys, "columns"))
    return;
  doubt_dates(from, data);
  if (starts_with_identifiers(table)) {
    g_autofree char *name =
        field_quote(data->names && *data->names[0] ? data->names[0] : "column 1");
    notice("%s: %s looks like an identifier, and is trained on; `exclude` can leave it out",
           from->path, name);
  } else if (!member(from->keys, "format") && table->dims == 3 && table->rows >= FEWEST_FOR_INDEX &&
             holds_counts(table, 0) && holds_counts(table, 1)) {
    notice("%s: read as 3 columns; if its lines are row,column,value, set `format: triplets`",
           from->path);
  }
}

void doubt_triplets(const char *name, const GArray *triplets) {
  bool has_zero = triplets->len == 0;
  for (guint index = 0; index < triplets->len; index++) {
    triplet entry = g_array_index(triplets, triplet, index);
    has_zero = has_zero || entry.row == 0 || entry.column == 0;
  }
  if (!has_zero)
    notice("%s: triplets count from 0, so the first row and column are all zeros", name);
}
