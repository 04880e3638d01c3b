/* Delimited text: which of its first lines are titles, which is the header, and where rows start.
 */
#include "harness/data/doubts.h"
#include "harness/data/field.h"
#include "harness/data/sample.h"
#include "harness/data/table.h"

static bool is_word(const char *text) {
  return field_read(text, 0).kind == FIELD_WORD;
}

static guint filled(const record *row) {
  guint count = 0;
  for (guint index = 0; index < row->count; index++)
    count += *row->fields[index] != '\0';
  return count;
}

/* The first row with a number that cannot be a line such as `Rows:,12` above the header. */
static guint first_sure_row(const sample *start) {
  guint fallback = start->rows->len;
  for (guint index = 0; index < start->rows->len; index++) {
    const record *row = sample_row(start, index);
    if (row->comment || !sample_has_number(start, row))
      continue;
    if (!is_word(row->fields[0]) ||
        (row->count == start->width && filled(row) >= MIN(start->width, 3)))
      return index;
    fallback = MIN(fallback, index);
  }
  return fallback;
}

/* R writes no name above its row names. */
static bool lacks_first_name(const sample *start, const record *row, const record *sure) {
  return start->separator != ',' && row->count > 1 && row->count + 1 == start->width &&
         *sure->fields[sure->count - 1];
}

static bool spans_table(const sample *start, const record *row, const record *sure) {
  return row->count == start->width || lacks_first_name(start, row, sure) ||
         (row->count == start->width + 1 && !*row->fields[start->width]) ||
         (row->count + 1 == start->width && !*sure->fields[sure->count - 1]);
}

/* A word, or `true` or `95%` above a number of another kind. */
static bool could_name(const char *text, const char *below) {
  field name = field_read(text, 0), number = field_read(below, 0);
  return number.kind <= FIELD_INFINITE &&
         (name.kind == FIELD_WORD || (name.unit && name.unit != number.unit));
}

/* New rows for a saved map have a header if it holds most of the map's names, even numeric ones. */
static bool has_saved_names(const input *from, const record *row) {
  const json_t *names = member(member(from->keys, "follow"), "names");
  g_autoptr(GHashTable) fields = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint index = 0; names && index < row->count; index++)
    g_hash_table_add(fields, row->fields[index]);
  size_t found = 0;
  each_item (name, names)
    found += g_hash_table_contains(fields, text_in(name));
  return 2 * found > json_array_size(names);
}

/* A pandas frame without names is written under `,0,1,2`. A short one needs its index to show. */
static bool is_pandas_default(const sample *start, guint index) {
  const record *row = sample_row(start, index);
  if (*row->fields[0] || index + 1 == start->rows->len)
    return false;
  for (guint column = 1; column < row->count; column++) {
    g_autofree char *name = g_strdup_printf("%u", column - 1);
    if (strcmp(row->fields[column], name) != 0)
      return false;
  }
  const char *below = sample_row(start, index + 1)->fields[0];
  return row->count > 3 || strcmp(below, "0") == 0 || is_word(below);
}

/* What marks a header: words where the rows have numbers. */
static guint words_over_numbers(const sample *start, const record *row, const record *sure) {
  guint count = 0, shift = lacks_first_name(start, row, sure);
  for (guint index = 0; index < row->count && index + shift < sure->count; index++)
    count += could_name(row->fields[index], sure->fields[index + shift]);
  return count;
}

/* Of several rows of words, such as groups, names and units, the fullest has the names. Sets
 * `below` to the row after the last of them. */
static const record *find_header(const input *from, const sample *start, guint *below) {
  guint end = first_sure_row(start);
  const record *sure = sample_row(start, end), *header = NULL;
  bool stated = text_is(from->keys, "header", "true");
  for (guint index = 0; index <= end && !text_is(from->keys, "header", "false"); index++) {
    const record *row = sample_row(start, index);
    if (row->comment || !spans_table(start, row, sure))
      continue;
    bool fuller = !header || filled(row) > filled(header);
    if (!sample_has_number(start, row) && words_over_numbers(start, row, sure) > (fuller ? 0 : 1)) {
      header = fuller ? row : header;
      *below = index + 1;
    } else if ((stated || has_saved_names(from, row) || is_pandas_default(start, index)) &&
               !header && 2 * filled(row) >= row->count) {
      *below = index + 1;
      return row;
    }
  }
  return header;
}

/* With no header, only a line that cannot be a damaged row is a title. */
static guint count_titles(const sample *start) {
  for (guint index = 0;; index++) {
    const record *row = sample_row(start, index);
    bool prose = start->separator == BLANKS && row->count != start->width;
    if (!row->comment &&
        (sample_has_number(start, row) || !is_word(row->fields[0]) || (filled(row) > 1 && !prose)))
      return index;
  }
}

static GStrv names_from(const record *header, guint width, int shift) {
  GStrv names = g_new0(char *, width + 1);
  for (int64_t index = 0; index < width; index++) {
    bool named = index >= shift && index - shift < header->count;
    const char *name = named ? header->fields[index - shift] : "";
    names[index] = g_strdup(header->comment && g_str_has_prefix(name, "# ") ? name + 2 : name);
  }
  return names;
}

/* NumPy writes its header as a comment. This is one with a field for each column, or NULL. */
static const record *comment_above(const sample *start, guint index) {
  const record *above = index ? sample_row(start, index - 1) : NULL;
  if (!above || !above->comment)
    return NULL;
  bool lone_mark = start->separator == BLANKS && !above->fields[0][1];
  return above->count == start->width + lone_mark ? above : NULL;
}

static GStrv names_from_comment(const sample *start, guint first_row) {
  const record *above = comment_above(start, first_row);
  return above && !record_has_number(above)
             ? names_from(above, start->width, (int)start->width - (int)above->count)
             : NULL;
}

static void report_passed_over(const input *from, const sample *start, const record *header,
                               guint first_row) {
  g_autoptr(GString) lines = g_string_new("");
  for (guint index = 0; index < first_row; index++) {
    const record *row = sample_row(start, index);
    g_autofree char *line = record_line(from, row), *quoted = field_quote(line);
    if (row != header && !row->comment)
      g_string_append_printf(lines, "%s line %zu, %s", lines->len ? ";" : "", row->place.line,
                             quoted);
  }
  if (lines->len)
    notice("%s: passed over, above the rows:%s", from->path, lines->str);
}

/* `x` above `1,5` is one column with a decimal comma, or a title above two. */
static bool could_be_one_column(const input *from, const sample *start, guint first_row) {
  const record *above = first_row ? sample_row(start, first_row - 1) : NULL;
  bool could = start->separator == ',' && !member(from->keys, "decimal") && above &&
               !above->comment && above->count == 1;
  for (guint index = first_row; could && index < start->rows->len; index++) {
    g_autofree char *line = record_line(from, sample_row(start, index));
    could = field_is_numeric(line);
  }
  return could && start->width == 2;
}

/* pandas and R write their index first, under no name. pandas reads that back as `Unnamed: 0`. */
static bool starts_with_index(char **names, const record *first) {
  return names[1] && *names[1] && (!*names[0] || strcmp(names[0], "Unnamed: 0") == 0) &&
         field_is_numeric(first->fields[0]);
}

static void set_row_names_aside(const input *from, table_layout *layout, const char *reason) {
  layout->set_aside = g_new0(bool, layout->width);
  layout->set_aside[0] = true;
  if (!member(from->keys, "columns") && !member(from->keys, "follow"))
    notice("%s: %s, so column 1 is taken for row names; `columns` can pick it", from->path, reason);
}

static bool find_layout(const input *from, const sample *start, table_layout *layout,
                        GError **error) {
  if (start->width == 0 && start->stopped)
    return fail(error, "%s", start->stopped->message);
  if (start->width == 0)
    return fail(error, "%s:1: column 1: %s", from->path,
                start->rows->len ? "the file has no rows of numbers"
                                 : "the file is empty: it has no rows");
  guint first_row = 0;
  const record *header = find_header(from, start, &first_row);
  first_row = header ? first_row : count_titles(start);
  if (first_row == start->rows->len)
    return fail(error, "%s:%zu: the file has no rows below its header", from->path,
                header->place.line);
  *layout = (table_layout){.separator = start->separator,
                           .start = sample_row(start, first_row)->place,
                           .width = start->width};
  if (!header && could_be_one_column(from, start, first_row))
    return fail(error,
                "%s:%zu: one column with decimal commas, or two under a title? Set `decimal` to "
                "comma or point",
                from->path, layout->start.line);
  report_passed_over(from, start, header, first_row);
  if (header && text_is(from->keys, "header", "true") && record_has_number(header) &&
      comment_above(start, first_row - 1))
    notice("%s:%zu: taken for the header; if the names are in the comment above it, leave `header` "
           "out, or this row is lost",
           from->path, header->place.line);
  const record *first = sample_row(start, first_row),
               *sure = sample_row(start, first_sure_row(start));
  if (first->above.count && (header || first_row == 0))
    layout->start = first->above.first;
  bool row_names = header && lacks_first_name(start, header, sure);
  layout->names =
      header ? names_from(header, start->width, row_names) : names_from_comment(start, first_row);
  if (row_names)
    set_row_names_aside(from, layout, "the header is one name short");
  else if (header && starts_with_index(layout->names, sure == header ? first : sure))
    set_row_names_aside(from, layout, "the header starts with no name");
  return layout->names || member(from->keys, "header") ||
         doubt_first_row(from, start, first_row, error);
}

matrix *read_delimited(input *from, GError **error) {
  g_autoptr(sample) start = sample_take(from);
  g_auto(table_layout) layout = {0};
  matrix *data = find_layout(from, start, &layout, error) ? read_table(from, &layout, error) : NULL;
  set_text(from->reading, "separator", (char[]){start->separator, '\0'});
  if (data && !member(from->keys, "follow"))
    doubt_table(from, data);
  return data;
}
