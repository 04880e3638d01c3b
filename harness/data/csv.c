#include "harness/data/read.h"

#include <csv.h>

typedef struct {
  const char *path;
  const json_t *columns;
  bool skip_text;
  size_t line;
  GPtrArray *fields, *header;
  guint width;
  GArray *positions, *values;
  GError *error;
} csv_reader;

static bool is_number(const char *field) {
  double number = 0;
  return parse_number(field, &number);
}

/* A first row that has a number, or a word for a missing one, is data. */
static bool is_header(const GPtrArray *fields) {
  bool named = false;
  for (guint index = 0; index < fields->len; index++) {
    const char *field = fields->pdata[index];
    if (is_number(field) || g_regex_match_simple("^[-+]?(na|nan|inf)$", field, G_REGEX_CASELESS, 0))
      return false;
    named = named || *field;
  }
  return named;
}

/* From the first row of data. */
static bool choose_positions(csv_reader *self) {
  g_autoptr(GArray) usable = g_array_new(FALSE, FALSE, sizeof(guint));
  g_autoptr(GPtrArray) names = self->header ? g_ptr_array_new() : NULL;
  for (guint position = 0; position < self->width; position++) {
    if (self->skip_text && !is_number(self->fields->pdata[position]))
      continue;
    g_array_append_val(usable, position);
    if (names)
      g_ptr_array_add(names, self->header->pdata[position]);
  }
  self->positions = pick_columns(self->columns, names, usable->len, &self->error);
  for (guint index = 0; self->positions && index < self->positions->len; index++) {
    guint *position = &g_array_index(self->positions, guint, index);
    *position = g_array_index(usable, guint, *position);
  }
  g_prefix_error(&self->error, "%s: ", self->path);
  return self->positions != NULL;
}

static bool take_row(csv_reader *self) {
  if (self->width == 0) {
    self->width = self->fields->len;
    if (is_header(self->fields)) {
      self->header = g_ptr_array_ref(self->fields);
      return true;
    }
  }
  if (self->fields->len != self->width)
    return fail(&self->error, "%s:%zu: this row has %u columns, and the first has %u", self->path,
                self->line, self->fields->len, self->width);
  if (!self->positions && !choose_positions(self))
    return false;
  for (guint index = 0; index < self->positions->len; index++) {
    guint position = g_array_index(self->positions, guint, index);
    const char *field = self->fields->pdata[position];
    double number = 0;
    if (!parse_number(field, &number) || !isfinite((float)number))
      return fail(&self->error,
                  "%s:%zu: column %u: \"%.40s\" is not a finite number; correct it, or pick the "
                  "numeric columns with `columns`",
                  self->path, self->line, position + 1, field);
    float value = (float)number;
    g_array_append_val(self->values, value);
  }
  return true;
}

static void on_field(void *field, size_t length, void *reader) {
  csv_reader *self = reader;
  g_ptr_array_add(self->fields, g_strndup(length ? field : "", length));
}

static void on_row(int terminator, void *reader) {
  (void)terminator;
  csv_reader *self = reader;
  if (!self->error)
    take_row(self);
  g_ptr_array_unref(self->fields);
  self->fields = g_ptr_array_new_with_free_func(g_free);
}

/* A tab or a semicolon on the first line outranks a comma, which may be a decimal one. */
static unsigned char find_delimiter(const char *text) {
  bool quoted = false;
  for (text += strspn(text, "\r\n"); *text && (quoted || !strchr("\r\n", *text)); text++) {
    quoted ^= *text == '"';
    if (!quoted && (*text == '\t' || *text == ';'))
      return *text;
  }
  return ',';
}

static int is_space(unsigned char byte) {
  return byte == ' ';
}

/* A line at a time, so that an error knows its line. */
static void parse(csv_reader *self, const char *text) {
  struct csv_parser parser;
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  csv_set_delim(&parser, find_delimiter(text));
  csv_set_space_func(&parser, is_space);
  bool well_formed = true;
  while (*text && well_formed && !self->error) {
    size_t length = strcspn(text, "\r\n");
    length += text[length] == '\r';
    length += text[length] == '\n';
    self->line++;
    well_formed = csv_parse(&parser, text, length, on_field, on_row, self) == length;
    text += length;
  }
  if ((!well_formed || csv_fini(&parser, on_field, on_row, self) != 0) && !self->error)
    fail(&self->error, "%s:%zu: a quote is misplaced or never closed", self->path, self->line);
  csv_free(&parser);
}

matrix *read_csv(const char *path, const char *text, size_t length, const json_t *columns,
                 bool skip_text, GError **error) {
  if (strlen(text) != length) {
    fail(error, "%s: not UTF-8 text (it has NUL bytes); save it as CSV in UTF-8, or as .npy", path);
    return NULL;
  }
  g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(float));
  csv_reader self = {.path = path,
                     .columns = columns,
                     .skip_text = skip_text,
                     .fields = g_ptr_array_new_with_free_func(g_free),
                     .values = values};
  parse(&self, text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0));
  if (!self.error && values->len == 0)
    fail(&self.error, "%s:%zu: the file has no rows of numbers", path, MAX(self.line, 1));
  matrix *result = NULL;
  if (self.error)
    g_propagate_error(error, self.error);
  else
    result = matrix_new(values->len / self.positions->len, self.positions->len, error);
  if (result)
    memcpy(result->values, values->data, values->len * sizeof(float));
  g_ptr_array_unref(self.fields);
  g_clear_pointer(&self.header, g_ptr_array_unref);
  g_clear_pointer(&self.positions, g_array_unref);
  return result;
}
