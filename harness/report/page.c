#include "harness/report/page.h"

#include "harness/report/format.h"

/* One line, with no control character that a terminal, a table or a script could act on. */
static char *plain(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GString *line = g_string_new("");
  for (const char *cursor = valid; *cursor; cursor = g_utf8_next_char(cursor))
    g_string_append_unichar(
        line, g_unichar_iscntrl(g_utf8_get_char(cursor)) ? ' ' : g_utf8_get_char(cursor));
  return g_strstrip(g_string_free(line, FALSE));
}

static void clear_column(gpointer pointer) {
  table_column *self = pointer;
  g_free(self->band);
  g_free(self->heading);
}

static void clear_cell(gpointer pointer) {
  table_cell *self = pointer;
  g_free(self->text);
  g_free(self->error);
  g_free(self->marks);
}

table *table_new(const char *id, const char *title) {
  table *self = g_new(table, 1);
  *self = (table){.id = g_strcanon(g_ascii_strdown(id, -1), G_CSET_a_2_z G_CSET_DIGITS, '-'),
                  .title = plain(title),
                  .columns = g_array_new(FALSE, FALSE, sizeof(table_column)),
                  .cells = g_array_new(FALSE, FALSE, sizeof(table_cell)),
                  .notes = g_ptr_array_new_with_free_func(g_free),
                  .legend = g_ptr_array_new_with_free_func(g_free)};
  g_array_set_clear_func(self->columns, clear_column);
  g_array_set_clear_func(self->cells, clear_cell);
  return self;
}

void table_free(table *self) {
  g_free(self->id);
  g_free(self->title);
  g_array_unref(self->columns);
  g_array_unref(self->cells);
  g_ptr_array_unref(self->notes);
  g_ptr_array_unref(self->legend);
  list_clear(&self->gaps);
  g_free(self);
}

void table_add_column(table *self, const char *band, const char *heading, bool numeric) {
  table_column added = {plain(band), plain(heading), numeric, 0};
  g_array_append_val(self->columns, added);
}

void table_add_text(table *self, const char *text) {
  table_cell added = {plain(text), g_strdup(""), g_strdup(""), NULL, figure_absent(""), false};
  g_array_append_val(self->cells, added);
}

void table_add_figure(table *self, figure value, const quantity *what) {
  table_cell added = {format_value(value, what),
                      format_error(value, what),
                      format_marks(value.absent ? 0 : value.marks),
                      what,
                      value,
                      false};
  g_array_append_val(self->cells, added);
}

void table_mark_leader(table *self) {
  g_array_index(self->cells, table_cell, self->cells->len - 1).leads = true;
}

static void add_sentence(GPtrArray *sentences, const char *text) {
  g_autofree char *line = plain(text);
  if (*line && !g_ptr_array_find_with_equal_func(sentences, line, g_str_equal, NULL))
    g_ptr_array_add(sentences, g_steal_pointer(&line));
}

void table_add_note(table *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *raw = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  add_sentence(self->notes, raw);
}

void table_add_legend(table *self, const char *text) {
  add_sentence(self->legend, text);
}

void table_drop_legend(table *self) {
  g_ptr_array_set_size(self->legend, 0);
}

/* How its figure was taken, or why it is unavailable; or an empty string. */
static const char *cell_note(const table_cell *cell) {
  const figure *shown = &cell->figure;
  if (!shown->cell)
    return "";
  if (cell->quantity->remark)
    return cell->quantity->remark(shown->cell);
  if (shown->absent && *shown->absent)
    return interned("\"%s\" is unavailable: %s.", cell->quantity->heading, shown->absent);
  return shown->note ? shown->note : "";
}

static void explain_gaps(table *self) {
  g_auto(grouped_texts) names = {0};
  each (gap, self->gaps)
    add_once(texts_to_extend(&names, interned("%s\n%s", gap->start, gap->reason)), gap->name);
  each (alike, names) {
    g_auto(GStrv) parts = g_strsplit(alike->name, "\n", 2);
    table_add_note(self, "%s %s: %s%s", parts[0], joined(alike->texts, ", "), parts[1],
                   g_str_has_suffix(parts[1], ".") ? "" : ".");
  }
}

/* In a ranking, a note on each workload's sample would bury the others. */
static void explain_figures(table *self) {
  int64_t fewest_judged = INT64_MAX;
  for (guint index = 0; index < self->cells->len; index++) {
    const table_cell *cell = &g_array_index(self->cells, table_cell, index);
    if (!cell->quantity || (self->ranked && cell->figure.absent))
      continue;
    if (!self->ranked || !cell->quantity->of_search)
      table_add_note(self, "%s", cell_note(cell));
    else if (cell->figure.marks & MARK_SAMPLED)
      fewest_judged = MIN(fewest_judged, cell->figure.cell->wrong_nodes.rows);
  }
  if (fewest_judged < INT64_MAX)
    table_add_note(self, "Wrong nodes with the mark r are of %" PRId64 " rows or more.",
                   fewest_judged);
}

void table_explain(table *self) {
  explain_figures(self);
  unsigned marks = 0;
  bool intervals = false, spreads = false;
  g_auto(text_list) datasets = {0}, conditions = {0};
  for (guint index = 0; index < self->cells->len; index++) {
    const table_cell *cell = &g_array_index(self->cells, table_cell, index);
    if (!cell->quantity || cell->figure.absent)
      continue;
    table_add_legend(self, cell->quantity->meaning);
    marks |= cell->figure.marks;
    spreads |= !isnan(cell->figure.spread);
    intervals |= isnan(cell->figure.spread) && *cell->error;
    g_autofree char *data = format_data(cell->figure.data);
    if (*data)
      add_once(&datasets, data);
    g_auto(GStrv) differing =
        g_strsplit(cell->figure.marks & MARK_CONDITIONS ? cell->figure.conditions : "", ", ", -1);
    for (char **name = differing; *name; name++)
      add_once(&conditions, *name);
  }
  if (datasets.count)
    table_add_note(self, "Data here: %s.", joined(datasets, ", "));
  if (intervals)
    table_add_legend(self, "Times are medians; beside each figure is its 95% interval.");
  if (spreads)
    table_add_legend(self, "QE and TE with ± are the mean and sd over seeds.");
  g_autofree char *legend = format_legend(marks);
  table_add_legend(self, legend);
  if (conditions.count)
    table_add_note(self, "What differs: %s.", joined(conditions, ", "));
  explain_gaps(self);
}

guint table_band_span(const table *self, guint first, guint end) {
  guint span = 1;
  while (first + span < end &&
         strcmp(table_column_at(self, first + span)->band, table_column_at(self, first)->band) == 0)
    span++;
  return span;
}

bool table_has_bands(const table *self) {
  return table_band_span(self, 0, self->columns->len) < self->columns->len;
}

char *paragraph_of(const GPtrArray *sentences) {
  GString *text = g_string_new("");
  for (guint index = 0; index < sentences->len; index++)
    append_item(text, " ", sentences->pdata[index]);
  return g_string_free(text, FALSE);
}

char *table_notes(const table *self) {
  g_autofree char *notes = paragraph_of(self->notes), *legend = paragraph_of(self->legend);
  return g_strstrip(g_strconcat(notes, " ", legend, NULL));
}

static void clear_block(gpointer pointer) {
  block *self = pointer;
  g_free(self->text);
  g_clear_pointer(&self->table, table_free);
}

GArray *page_new(void) {
  GArray *page = g_array_new(FALSE, FALSE, sizeof(block));
  g_array_set_clear_func(page, clear_block);
  return page;
}

block *page_add_text(GArray *page, block_kind kind, int level, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *raw = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  block added = {.kind = kind, .level = level, .text = plain(raw)};
  g_array_append_val(page, added);
  return &g_array_index(page, block, page->len - 1);
}

block *page_add_table(GArray *page, block_kind kind, table *added) {
  block holder = {.kind = kind, .table = added};
  g_array_append_val(page, holder);
  return &g_array_index(page, block, page->len - 1);
}
