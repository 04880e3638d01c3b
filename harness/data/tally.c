#include "harness/data/tally.h"

#include "harness/data/columns.h"
#include "harness/data/selection.h"

/* A column is text if it has more than this many words to a number; otherwise they are strays. */
enum { WORDS_A_NUMBER = 4, MOST_LISTED = 12 };

void tally_note(tally *self, const char *text, const field *cell, size_t line) {
  self->words += cell->kind == FIELD_WORD;
  self->with_unit += cell->unit != 0;
  self->unit = self->unit ? self->unit : cell->unit;
  bool fits = cell->kind == FIELD_NUMBER && (!cell->unit || cell->unit == self->unit);
  size_t *first = fits                          ? &self->notation_lines[cell->notation]
                  : cell->kind == FIELD_MISSING ? &self->missing_line
                                                : &self->stray_line;
  if (*first)
    return;
  *first = line;
  if (first == &self->stray_line)
    self->stray = field_quote(text);
  else if (cell->notation == NOTATION_THOUSANDS)
    self->thousands = field_quote(text);
  else if (cell->notation >= NOTATION_COMMA && !self->comma)
    self->comma = field_quote(text);
}

void tally_clear(tally *self) {
  g_free(self->stray);
  g_free(self->comma);
  g_free(self->thousands);
}

static void report_text_columns(const input *from, const table_layout *layout, const tally *tallies,
                                const bool *usable) {
  g_autofree bool *excluded = excluded_columns(from, layout->names, layout->width, NULL);
  g_autoptr(GString) listed = g_string_new("");
  guint left_out = 0;
  for (guint position = 0; excluded && position < layout->width; position++) {
    const tally *column = &tallies[position];
    if (excluded[position] || (layout->set_aside && layout->set_aside[position]))
      continue;
    if (!usable[position] && ++left_out <= MOST_LISTED) {
      g_autofree char *title = column_title(layout->names, position);
      append_item(listed, "; ", title);
      g_string_append_printf(listed, " holds %s",
                             column->stray     ? column->stray
                             : column->numbers ? "numbers in a doubtful form"
                                               : "nothing");
    }
  }
  if (left_out)
    notice("%s: left out %u text column%s of %u: %s%s", from->path, left_out,
           left_out > 1 ? "s" : "", layout->width, listed->str,
           left_out > MOST_LISTED ? "; and so on" : "");
}

static void report_units(const input *from, const table_layout *layout, const tally *tallies,
                         const GArray *positions) {
  g_autoptr(GString) listed = g_string_new("");
  guint count = 0;
  for (guint index = 0; index < positions->len; index++) {
    guint position = g_array_index(positions, guint, index);
    if (!tallies[position].unit || ++count > MOST_LISTED)
      continue;
    g_autofree char *title = column_title(layout->names, position);
    append_item(listed, "; ", title);
    if (tallies[position].unit == UNIT_TRUTH)
      g_string_append(listed, " with true as 1 and false as 0");
    else
      g_string_append_unichar(g_string_append(listed, " without its "), tallies[position].unit);
  }
  if (count)
    notice("%s: read %s%s", from->path, listed->str, count > MOST_LISTED ? "; and so on" : "");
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
                           const cell_place *first, bool first_batch, GError **error) {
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
  if (!first_batch)
    return true;
  if (comma.line)
    notice("%s: read with decimal commas", from->path);
  else if (point.line && !first[NOTATION_POINT].line && layout->separator == ';')
    notice("%s: read as a decimal point; if it marks thousands, set `decimal: comma`", where);
  return true;
}

static const char *way_around_column(const input *from) {
  return member(from->keys, "follow") ? "pick the map's columns with `columns`"
                                      : "leave the column out with `exclude`";
}

/* Beside 12%, a 0.08 could be 8% or 0.08%. Beside true and false, only 0 and 1 make sense. */
static bool check_unit(const input *from, const table_layout *layout, const tally *column,
                       guint position, GError **error) {
  cell_place odd = {0};
  if (column->unit == '%' || column->unit == UNIT_TRUTH)
    keep_earlier(&odd, column->unitless_line, position);
  if (column->unit == '%')
    keep_earlier(&odd, column->one_line, position);
  g_autofree char *where = odd.line ? place_text(from, layout, odd) : NULL;
  return !where ||
         fail(
             error, "%s: a plain number, in a column that also has %s; write them all alike, or %s",
             where, column->unit == '%' ? "percentages" : "true or false", way_around_column(from));
}

static bool check(input *from, const table_layout *layout, const tally *tallies,
                  const GArray *positions, bool first_batch, GError **error) {
  cell_place stray = {0}, missing = {0}, notations[NOTATION_COUNT] = {0};
  for (guint index = 0; index < positions->len; index++) {
    guint position = g_array_index(positions, guint, index);
    if (!check_unit(from, layout, &tallies[position], position, error))
      return false;
    keep_earlier(&stray, tallies[position].stray_line, position);
    keep_earlier(&missing, tallies[position].missing_line, position);
    for (int kind = 0; kind < NOTATION_COUNT; kind++)
      keep_earlier(&notations[kind], tallies[position].notation_lines[kind], position);
  }
  if (stray.line) {
    g_autofree char *where = place_text(from, layout, stray);
    return fail(error, "%s: %s is not a finite number%s; correct it, or %s", where,
                tallies[stray.position].stray,
                tallies[stray.position].unit ? " in the column's unit" : "",
                stray.line == layout->start.line && !layout->names
                    ? "set `header: true` if this line names the columns"
                    : way_around_column(from));
  }
  if (missing.line && !from->first_missing)
    from->first_missing = place_text(from, layout, missing);
  return member(from->keys, "decimal") ||
         check_notation(from, layout, tallies, notations, first_batch, error);
}

/* A column of true, false and maybe, or of prices in two currencies, is text. It is one of numbers
 * with strays only if it has enough that are plain. */
static bool is_numeric(const input *from, const table_layout *layout, const tally *tallies,
                       guint position) {
  const tally *column = &tallies[position];
  int64_t plain = column->numbers - column->with_unit;
  if (plain && column->words + column->with_unit <= WORDS_A_NUMBER * plain)
    return true;
  if (!column->with_unit)
    return false;
  g_autoptr(GArray) alone = g_array_new(FALSE, FALSE, sizeof(guint));
  input trial = {from->path, from->keys, .first_missing = ""};
  return check(&trial, layout, tallies, g_array_append_val(alone, position), false, NULL);
}

GArray *choose_columns(input *from, const table_layout *layout, const tally *tallies,
                       GError **error) {
  bool follows = member(from->keys, "follow");
  g_autofree bool *usable = g_new(bool, layout->width);
  /* A few new rows may all lack a value. But the last empty columns are trailing separators. */
  bool trailing = true;
  for (guint position = layout->width; position--;) {
    bool empty = !tallies[position].numbers && !tallies[position].words;
    trailing &= empty;
    usable[position] =
        (follows && empty && !trailing) || is_numeric(from, layout, tallies, position);
  }
  bool found = mark_saved_columns(from, layout->names, layout->width, usable);
  for (guint position = 0; layout->set_aside && position < layout->width; position++)
    usable[position] &= !layout->set_aside[position];
  if (!found && !member(from->keys, "columns"))
    report_text_columns(from, layout, tallies, usable);
  g_autoptr(GArray) positions = select_columns(from, layout->names, layout->width, usable, error);
  if (!positions || !check(from, layout, tallies, positions, true, error))
    return NULL;
  report_units(from, layout, tallies, positions);
  for (guint index = 0; index < positions->len; index++) {
    guint position = g_array_index(positions, guint, index);
    if (doubt_rounding(from, tallies[position].rounded, layout->names, position))
      break;
  }
  return g_steal_pointer(&positions);
}

bool check_columns(input *from, const table_layout *layout, const tally *tallies,
                   const GArray *positions, GError **error) {
  return check(from, layout, tallies, positions, false, error);
}
