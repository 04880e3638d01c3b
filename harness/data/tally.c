#include "harness/data/tally.h"

#include "harness/data/columns.h"

/* A column is text if it has more than this many words to a number; otherwise they are strays. */
enum { WORDS_A_NUMBER = 4, MOST_LISTED = 12 };

void tally_add(tally *self, const char *text, field cell, size_t line) {
  self->numbers += cell.kind <= FIELD_INFINITE;
  self->words += cell.kind == FIELD_WORD;
  size_t *first = cell.kind == FIELD_NUMBER    ? &self->notation_lines[cell.notation]
                  : cell.kind == FIELD_MISSING ? &self->missing_line
                                               : &self->stray_line;
  if (*first)
    return;
  *first = line;
  if (first == &self->stray_line)
    self->stray = field_quote(text);
  else if (cell.notation == NOTATION_THOUSANDS)
    self->thousands = field_quote(text);
  else if (cell.notation >= NOTATION_COMMA && !self->comma)
    self->comma = field_quote(text);
}

void tally_clear(tally *self) {
  g_free(self->stray);
  g_free(self->comma);
  g_free(self->thousands);
}

static GArray *numeric_columns(const input *from, const table_layout *layout,
                               const tally *tallies) {
  GArray *positions = g_array_new(FALSE, FALSE, sizeof(guint));
  g_autoptr(GString) listed = g_string_new("");
  guint left_out = 0;
  for (guint position = 0; position < layout->width; position++) {
    const tally *column = &tallies[position];
    if (layout->set_aside && layout->set_aside[position])
      continue;
    if (column->numbers && column->words <= WORDS_A_NUMBER * column->numbers) {
      g_array_append_val(positions, position);
    } else if (++left_out <= MOST_LISTED) {
      g_autofree char *title = column_title(layout->names, position);
      append_item(listed, "; ", title);
      g_string_append_printf(listed, " holds %s", column->stray ? column->stray : "nothing");
    }
  }
  if (left_out)
    notice("%s: left out %u text column%s of %u: %s%s", from->path, left_out,
           left_out > 1 ? "s" : "", layout->width, listed->str,
           left_out > MOST_LISTED ? "; and so on" : "");
  return positions;
}

typedef struct {
  size_t line; /* 0 for nowhere */
  guint position;
} cell_place;

static void keep_earlier(cell_place *first, size_t line, guint position) {
  if (line && (!first->line || line < first->line))
    *first = (cell_place){line, position};
}

static char *place_text(const input *from, const table_layout *layout, cell_place place) {
  g_autofree char *title = column_title(layout->names, place.position);
  return g_strdup_printf("%s:%zu: %s", from->path, place.line, title);
}

/* Without the `decimal` key, the numbers themselves must leave no doubt about their marks. */
static bool check_notation(const input *from, const table_layout *layout, const tally *tallies,
                           const cell_place *first, GError **error) {
  cell_place point = first[NOTATION_POINT], comma = first[NOTATION_COMMA];
  cell_place grouped = first[NOTATION_THOUSANDS];
  keep_earlier(&point, first[NOTATION_DOUBTFUL_POINT].line,
               first[NOTATION_DOUBTFUL_POINT].position);
  keep_earlier(&comma, first[NOTATION_DOUBTFUL_COMMA].line,
               first[NOTATION_DOUBTFUL_COMMA].position);
  g_autofree char *where = place_text(from, layout,
                                      grouped.line ? grouped
                                      : comma.line ? comma
                                                   : point);
  const char *advice = "set `decimal` to point or comma, and the other is read as thousands";
  if (grouped.line)
    return fail(error, "%s: %s has marks of thousands; %s", where,
                tallies[grouped.position].thousands, advice);
  if (comma.line && point.line)
    return fail(error, "%s: %s has a comma, and line %zu, column %u has a point; %s", where,
                tallies[comma.position].comma, point.line, point.position + 1, advice);
  if (comma.line && !first[NOTATION_COMMA].line)
    return fail(error, "%s: the comma in %s could mark decimals or thousands; %s", where,
                tallies[comma.position].comma, advice);
  if (comma.line)
    notice("%s: read with decimal commas", from->path);
  else if (point.line && !first[NOTATION_POINT].line && layout->separator == ';')
    notice("%s: read as a decimal point; if it marks thousands, set `decimal: comma`", where);
  return true;
}

static bool check_columns(input *from, const table_layout *layout, const tally *tallies,
                          const GArray *positions, GError **error) {
  cell_place stray = {0}, missing = {0}, notations[NOTATION_COUNT] = {0};
  for (guint index = 0; index < positions->len; index++) {
    guint position = g_array_index(positions, guint, index);
    keep_earlier(&stray, tallies[position].stray_line, position);
    keep_earlier(&missing, tallies[position].missing_line, position);
    for (int kind = 0; kind < NOTATION_COUNT; kind++)
      keep_earlier(&notations[kind], tallies[position].notation_lines[kind], position);
  }
  if (stray.line) {
    g_autofree char *where = place_text(from, layout, stray);
    return fail(error, "%s: %s is not a finite number; correct it, or %s", where,
                tallies[stray.position].stray,
                stray.line == layout->start.line && !layout->names
                    ? "set `header: true` if this line names the columns"
                    : "pick the other columns with `columns`");
  }
  from->first_missing = missing.line ? place_text(from, layout, missing) : NULL;
  return member(from->keys, "decimal") || check_notation(from, layout, tallies, notations, error);
}

GArray *choose_columns(input *from, const table_layout *layout, const tally *tallies,
                       GError **error) {
  const json_t *columns = member(from->keys, "columns");
  g_autoptr(GArray) positions = columns ? pick_columns(columns, layout->names, layout->width, error)
                                        : numeric_columns(from, layout, tallies);
  if (!positions)
    g_prefix_error(error, "%s: ", from->path);
  else if (positions->len == 0)
    fail(error, "%s:%zu: no column holds numbers", from->path, layout->start.line);
  else if (check_columns(from, layout, tallies, positions, error))
    return g_steal_pointer(&positions);
  return NULL;
}
