#include "harness/report/cut.h"

/* Each row or column, with the names that it goes by. */
typedef grouped_texts named_lines;

static bool choose_named(named_lines lines, const char *name, bool *chosen) {
  bool found = false;
  each (line, lines)
    if (has_text(line->texts, name))
      found = chosen[line - lines.items] = true;
  return found;
}

/* A flag for each line, or NULL. */
static bool *choose(named_lines lines, text_list wanted, const char *kind, GError **error) {
  g_autofree bool *chosen = g_new0(bool, lines.count + 1);
  memset(chosen, !wanted.count, lines.count);
  each (name, wanted) {
    if (choose_named(lines, *name, chosen))
      continue;
    g_auto(GStrv) pieces = g_strsplit(**name ? *name : ",", ",", -1);
    for (char **piece = pieces; *piece; piece++) {
      if (choose_named(lines, g_strstrip(*piece), chosen))
        continue;
      g_auto(text_list) known = {0};
      each (line, lines)
        each (text, line->texts)
          if (*text != line->name)
            add_once(&known, *text);
      g_autofree char *advice = suggest_among(*piece, known);
      fail(error, "the table has no %s \"%s\"%s", kind, *piece, advice);
      return NULL;
    }
  }
  return g_steal_pointer(&chosen);
}

/* A line's `name` is one that advice leaves out. */
static named_lines names_of_columns(const table *whole) {
  named_lines lines = {0};
  for (guint index = 0; index < whole->columns->len; index++) {
    const table_column *own = table_column_at(whole, index);
    named_texts line = {.name = interned("%s: %s", own->band, own->heading)};
    const char *names[] = {own->heading, own->band, line.name};
    for (size_t name = 0; name < G_N_ELEMENTS(names); name++)
      if (*names[name])
        add_once(&line.texts, names[name]);
    list_add(&lines, line);
  }
  return lines;
}

static named_lines names_of_rows(const table *whole) {
  named_lines lines = {0};
  for (guint row = 0; row < table_rows(whole); row++) {
    named_texts line = {0};
    add_once(&line.texts, table_cell_at(whole, row, 0)->text);
    list_add(&lines, line);
  }
  return lines;
}

/* A gap goes only with a row or a column that is cut away. */
static bool keeps_gap(const table *whole, const bool *rows, const bool *columns,
                      const table_gap *gap) {
  for (guint row = 0; rows && row < table_rows(whole); row++)
    if (!rows[row] && g_str_equal(table_cell_at(whole, row, 0)->text, gap->row))
      return false;
  for (guint index = 0; columns && index < whole->columns->len; index++)
    if (!columns[index] && g_strcmp0(table_column_at(whole, index)->heading, gap->heading) == 0)
      return false;
  return true;
}

/* Without notes. NULL keeps all rows, or all columns. */
static table *cells_of(const table *whole, const bool *rows, const bool *columns) {
  table *result = table_new(whole->id, whole->title);
  result->ranked = whole->ranked;
  each (gap, whole->gaps)
    if (keeps_gap(whole, rows, columns, gap))
      list_add(&result->gaps, *gap);
  for (guint index = 0; index < whole->columns->len; index++) {
    const table_column *own = table_column_at(whole, index);
    if (!columns || columns[index])
      table_add_column(result, own->band, own->heading, own->numeric);
  }
  for (guint row = 0; row < table_rows(whole); row++)
    for (guint index = 0; index < whole->columns->len; index++) {
      const table_cell *cell = table_cell_at(whole, row, index);
      if ((rows && !rows[row]) || (columns && !columns[index]))
        continue;
      if (cell->quantity)
        table_add_figure(result, cell->figure, cell->quantity);
      else
        table_add_text(result, cell->text);
      if (cell->leads)
        table_mark_leader(result);
    }
  return result;
}

/* The sentences that do not follow from the table's figures alone. */
static void keep_own(GPtrArray *kept, const GPtrArray *all, GPtrArray *implied) {
  for (guint index = 0; index < all->len; index++)
    if (!g_ptr_array_find_with_equal_func(implied, all->pdata[index], g_str_equal, NULL))
      g_ptr_array_add(kept, g_strdup(all->pdata[index]));
}

static bool kept_rows_differ(const table *whole, const bool *rows, guint index) {
  g_auto(text_list) texts = {0};
  for (guint row = 0; row < table_rows(whole); row++)
    if (rows[row] && *table_cell_at(whole, row, index)->text)
      add_once(&texts, table_cell_at(whole, row, index)->text);
  return texts.count > 1;
}

table *table_cut(const table *whole, text_list rows, text_list columns, GError **error) {
  g_auto(grouped_texts) row_names = names_of_rows(whole), column_names = names_of_columns(whole);
  g_autofree bool *kept_rows = choose(row_names, rows, "row", error);
  g_autofree bool *kept_columns = kept_rows ? choose(column_names, columns, "column", error) : NULL;
  if (!kept_columns)
    return NULL;
  kept_columns[0] |= !kept_columns[1] || table_column_at(whole, 1)->numeric;
  /* Without it, a claim would stand twice with two verdicts and nothing to tell them apart. */
  for (guint index = 0; index < whole->columns->len; index++) {
    const table_column *own = table_column_at(whole, index);
    kept_columns[index] |= !own->numeric && g_str_equal(own->heading, "machine") &&
                           kept_rows_differ(whole, kept_rows, index);
  }

  g_autoptr(table) explained = cells_of(whole, NULL, NULL);
  table_explain(explained);
  table *result = cells_of(whole, kept_rows, kept_columns);
  keep_own(result->notes, whole->notes, explained->notes);
  keep_own(result->legend, whole->legend, explained->legend);
  table_explain(result);
  return result;
}
