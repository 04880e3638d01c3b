/* Seeded random tables: however one is saved it reads back exactly, and damage is found where it
 * is. */
#include "harness/tests/support.h"

#include "harness/data/read.h"
#include "impl/core/data.h"

#include <fcntl.h>
#include <unistd.h>

enum { SEEDS = 400, MOST_WIDTH = 6, MOST_HEIGHT = 30 };

typedef struct {
  GRand *random;
  int rows, dims;
  float values[MOST_HEIGHT][MOST_WIDTH];
  /* How it was saved: each row's line, and the position of the first numeric column. */
  int lines[MOST_HEIGHT], first_column;
} table;

static int below(table *self, int bound) {
  return g_rand_int_range(self->random, 0, bound);
}

#define one_of(self, ...)                                                                          \
  ((const char *const[]){                                                                          \
      __VA_ARGS__})[below(self, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))]

static table random_table(int seed) {
  table self = {.random = g_rand_new_with_seed(seed)};
  self.rows = 3 + below(&self, MOST_HEIGHT - 2);
  self.dims = 2 + below(&self, MOST_WIDTH - 1);
  for (int row = 0; row < self.rows; row++)
    for (int column = 0; column < self.dims; column++)
      self.values[row][column] =
          below(&self, 3)
              ? (float)(g_rand_double_range(self.random, -1, 1) * pow(10, below(&self, 13) - 6))
              : 0;
  /* So that sparse forms have the whole shape, and a decimal comma is beyond doubt. */
  self.values[0][0] = self.values[self.rows - 1][self.dims - 1] = 0.5F;
  return self;
}

/* With `damage`, if given, in place of the value at `place`. */
static GString *as_csv(table *self, const char *damage, int place) {
  const char *separator = one_of(self, ",", ", ", ";", "\t", " ", "   "),
             *end = one_of(self, "\n", "\r\n", "\r");
  bool comma = below(self, 3) == 0, header = below(self, 2), label = below(self, 2);
  const char *quote = below(self, 4) == 0 || (comma && *separator == ',') ? "\"" : "";
  GString *text = g_string_new(one_of(self, "", "\xef\xbb\xbf"));
  int line = 1;
  if (below(self, 2)) {
    g_string_append_printf(text, "%s%s%s", header ? "Measurements" : "# notes, \"1\"; 2", end, end);
    line += 2;
  }
  for (int row = -header; row < self->rows; row++, line++) {
    if (row > 0 && below(self, 8) == 0 && line++)
      g_string_append_printf(text, "%s%s", one_of(self, " ", "# a remark"), end);
    if (label)
      g_string_append_printf(text, "%s%s", one_of(self, "name", "\"a, b; c\"", "\"\"\"é\"\"\""),
                             separator);
    for (int column = 0; column < self->dims; column++) {
      g_autofree char *cell = row < 0 ? g_strdup_printf("x%d", column)
                              : damage && place == row * self->dims + column
                                  ? g_strdup(damage)
                                  : g_strdup_printf("%.9g", self->values[row][column]);
      g_string_append_printf(text, "%s%s%s%s", column ? separator : "", quote,
                             g_strdelimit(cell, ".", comma ? ',' : '.'), quote);
    }
    g_string_append(text, row + 1 < self->rows || below(self, 2) ? end : "");
    self->lines[MAX(row, 0)] = line;
  }
  self->first_column = 1 + label;
  return text;
}

static GString *as_format(table *self, const char *format) {
  GString *text = g_string_new("");
  bool libsvm = *format == 'l' && format[1] == 'i', triplets = *format == 't';
  int base = below(self, 2);
  if (strcmp(format, "lrn") == 0)
    g_string_printf(text, "%% %d\n%% %d\n%% 9%.*s\n", self->rows, self->dims + base, 2 * self->dims,
                    " 1 1 1 1 1 1");
  else if (strcmp(format, "sompak") == 0)
    g_string_printf(text, "%d\n", self->dims);
  for (int row = 0; row < self->rows; row++) {
    if (*format == 'l')
      g_string_append_printf(text, "%d", row);
    for (int column = 0; column < self->dims; column++) {
      float value = self->values[row][column];
      if (triplets && value != 0)
        g_string_append_printf(text, "%d,%d,%.9g\n", row, column, value);
      else if (libsvm && value != 0)
        g_string_append_printf(text, " %d:%.9g", column + base, value);
      else if (!triplets && !libsvm)
        g_string_append_printf(text, " %.9g", value);
    }
    g_string_append_c(text, '\n');
  }
  return text;
}

static matrix *parse_quietly(const GString *text, const json_t *keys, GError **error) {
  int usual = dup(STDERR_FILENO), nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  dup2(nowhere, STDERR_FILENO);
  matrix *data = parse_data("f", text, keys, error);
  dup2(usual, STDERR_FILENO);
  close(usual);
  close(nowhere);
  return data;
}

/* `dropped` is a row that must be absent, or -1. */
static void assert_reads_back(const table *self, const GString *text, const json_t *keys,
                              int dropped) {
  g_autoptr(GError) error = NULL;
  g_autoptr(matrix) data = parse_quietly(text, keys, &error);
  if (!data || data->data.rows != self->rows - (dropped >= 0) || data->data.dims != self->dims)
    fail_test("%s, from:\n%s", error ? error->message : "the wrong shape", text->str);
  for (int64_t index = 0; index < data->data.rows; index++) {
    float row[MOST_WIDTH];
    int64_t source = index + (dropped >= 0 && index >= dropped);
    som_data_expand(&data->data, index, row);
    assert_memory_equal(row, self->values[source], self->dims * sizeof(float));
    assert_int_equal(data->input_rows ? data->input_rows[index] : index, source);
  }
}

static void every_saving_reads_back_exactly(void **state) {
  (void)state;
  static const char *const formats[] = {"lrn", "sompak", "libsvm", "triplets"};
  json_t *triplets = keep_json(json_pack("{s:s}", "format", "triplets"));
  for (int seed = 0; seed < SEEDS; seed++) {
    table self = random_table(seed);
    const char *format = formats[seed % G_N_ELEMENTS(formats)];
    g_autoptr(GString) csv = as_csv(&self, NULL, 0), other = as_format(&self, format);
    assert_reads_back(&self, csv, NULL, -1);
    assert_reads_back(&self, other, *format == 't' ? triplets : NULL, -1);
    g_rand_free(self.random);
  }
}

static void a_gap_drops_its_row_and_a_stray_is_located(void **state) {
  (void)state;
  for (int seed = 0; seed < SEEDS; seed++) {
    table self = random_table(seed);
    int place = below(&self, self.rows * self.dims), row = place / self.dims;
    g_autoptr(GString) gap = as_csv(&self, one_of(&self, "NA", "nan", "?"), place);
    assert_reads_back(&self, gap, NULL, row);
    g_autoptr(GString) stray = as_csv(&self, one_of(&self, "oops", "inf", "1e99", "12kg"), place);
    g_autoptr(GError) error = NULL;
    g_autoptr(matrix) data = parse_quietly(stray, NULL, &error);
    const char *where = keep(
        g_strdup_printf("f:%d: column %d", self.lines[row], self.first_column + place % self.dims));
    if (data || !g_str_has_prefix(error->message, where))
      fail_test("%s, not %s, from:\n%s", data ? "no error" : error->message, where, stray->str);
    g_rand_free(self.random);
  }
}

static void noise_gives_an_error_or_finite_numbers(void **state) {
  (void)state;
  for (int seed = 0; seed < 5 * SEEDS; seed++) {
    table self = random_table(seed);
    g_autoptr(GString) text = seed % 2 ? as_csv(&self, NULL, 0)
                                       : as_format(&self, one_of(&self, "lrn", "sompak", "libsvm"));
    for (int edits = 1 + below(&self, 4); edits > 0; edits--)
      text->str[below(&self, (int)text->len)] =
          *one_of(&self, ",", ";", " ", "\"", "\n", "#", "%", ":", "x", "9", "\xff");
    g_autoptr(GError) error = NULL;
    g_autoptr(matrix) data = parse_quietly(text, NULL, &error);
    assert_true(data ? !error && data->data.rows > 0 : g_str_has_prefix(error->message, "f:"));
    for (int64_t index = 0; data && index < data->data.rows; index++) {
      som_row row = som_data_row(&data->data, index);
      for (int64_t entry = 0; entry < row.count; entry++)
        assert_true(isfinite(row.values[entry]) && som_row_column(row, entry) < data->data.dims);
    }
    g_rand_free(self.random);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {scratch_test(every_saving_reads_back_exactly),
                                     scratch_test(a_gap_drops_its_row_and_a_stray_is_located),
                                     scratch_test(noise_gives_an_error_or_finite_numbers)};
  return cmocka_run_group_tests_name("properties", tests, NULL, NULL) != 0;
}
