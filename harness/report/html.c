#include "harness/report/writers.h"

#include "harness/report/format.h"
#include "harness/report/verdict.h"
#include "impl/core/embed.h"

SOM_EMBED(report_css, "harness/report/report.css");

enum { WIDE_COLUMNS = 12, SENTENCE_BYTES = 60 };

static void append_element(GString *out, const char *tag, const char *attributes,
                           const char *text) {
  g_autofree char *escaped = g_markup_escape_text(text, -1);
  g_string_append_printf(out, "<%s%s>%s</%s>", tag, attributes, escaped, tag);
}

static void append_head(GString *out, const table *shown) {
  guint count = shown->columns->len;
  g_string_append(out, "<thead><tr>");
  for (guint index = 0, span; table_has_bands(shown) && index < count; index += span) {
    const char *band = table_column_at(shown, index)->band;
    span = table_band_span(shown, index, count);
    g_autofree char *attributes =
        g_strdup_printf(" colspan=\"%u\"%s", span, *band ? " class=\"band\"" : "");
    append_element(out, "th", attributes, band);
  }
  g_string_append(out, table_has_bands(shown) ? "</tr>\n<tr>" : "");
  for (guint index = 0; index < count; index++) {
    const table_column *heading = table_column_at(shown, index);
    append_element(out, "th", heading->numeric ? " class=\"number\"" : "", heading->heading);
  }
  g_string_append(out, "</tr></thead>\n");
}

static const char *verdict_class(const char *name) {
  g_autofree char *word = g_strdelimit(g_strndup(name, strcspn(name, ",")), " ", '-');
  return intern(word);
}

static void append_cell(GString *out, const table_cell *cell, bool numeric, const char *label) {
  bool coloured = g_str_equal(cell->text, "failed");
  for (claim_verdict known = 0; known < VERDICT_COUNT; known++)
    coloured = coloured || g_str_equal(cell->text, claim_verdict_name(known));
  g_autofree char *text = g_markup_escape_text(cell->text, -1);
  const char *style = !coloured
                          ? (numeric ? "number" : NULL)
                          : interned("%s%s", verdict_class(cell->text), numeric ? " number" : "");
  g_autofree char *named = g_markup_printf_escaped(" data-label=\"%s\"", label);
  g_string_append_printf(out, "<td%s%s>%s", style ? interned(" class=\"%s\"", style) : "",
                         *label ? named : "", text);
  if (*cell->marks) {
    g_autofree char *words = format_mark_words(cell->figure.marks);
    append_element(out, "sup", interned(" title=\"%s\"", words), cell->marks);
  }
  if (*cell->error) {
    g_string_append_c(out, ' ');
    append_element(out, "small", "", cell->error);
  }
  g_string_append(out, "</td>");
}

static bool holds_sentences(const table *shown) {
  for (guint row = 0; row < table_rows(shown); row++)
    for (guint index = 0; index < shown->columns->len; index++)
      if (strlen(table_cell_at(shown, row, index)->text) > SENTENCE_BYTES)
        return true;
  return false;
}

static bool starts_ranking(const table *shown, guint row) {
  return row == 0 ||
         !g_str_equal(table_cell_at(shown, row - 1, 0)->text, table_cell_at(shown, row, 0)->text);
}

/* On a narrow screen a table of sentences becomes a list, each cell after its column's heading. */
static void append_table(GString *out, const table *shown) {
  bool prose = holds_sentences(shown) && !table_has_bands(shown);
  g_string_append_printf(out, "<div class=\"scroll\"><table%s>\n",
                         shown->columns->len > WIDE_COLUMNS ? " class=\"wide\""
                         : prose                            ? " class=\"prose\""
                                                            : "");
  append_head(out, shown);
  g_string_append(out, "<tbody>\n");
  for (guint row = 0; row < table_rows(shown); row++) {
    g_string_append(out, !shown->ranked                        ? "<tr>"
                         : table_cell_at(shown, row, 0)->leads ? "<tr class=\"leads\">"
                         : starts_ranking(shown, row)          ? "<tr class=\"unranked\">"
                                                               : "<tr class=\"follows\">");
    for (guint index = 0; index < shown->columns->len; index++) {
      const table_column *above = table_column_at(shown, index);
      append_cell(out, table_cell_at(shown, row, index), above->numeric,
                  prose ? above->heading : "");
    }
    g_string_append(out, "</tr>\n");
  }
  g_string_append(out, "</tbody></table></div>");
}

static void append_image(GString *out, const table *caption, const char *folder) {
  g_autofree char *path = g_strdup_printf("%s/figures/%s.svg", folder, caption->id), *svg = NULL;
  size_t length = 0;
  g_file_get_contents(path, &svg, &length, NULL);
  g_autofree char *encoded = g_base64_encode((guchar *)svg, length);
  g_autofree char *title = g_markup_escape_text(caption->title, -1);
  g_string_append_printf(out, "<img alt=\"%s\" src=\"data:image/svg+xml;base64,%s\">", title,
                         encoded);
}

static void append_figure(GString *out, const block *item, const char *folder) {
  g_string_append_printf(out, "<figure id=\"%s\">", item->table->id);
  append_element(out, "figcaption", "", item->table->title);
  if (item->kind == BLOCK_TABLE)
    append_table(out, item->table);
  else
    append_image(out, item->table, folder);
  g_autofree char *notes = paragraph_of(item->table->notes);
  g_autofree char *legend = paragraph_of(item->table->legend);
  append_element(out, "p", " class=\"notes\"", notes);
  if (*legend) {
    g_string_append(out, "<details class=\"notes\"><summary>How to read this</summary>");
    append_element(out, "p", "", legend);
    g_string_append(out, "</details>");
  }
  g_string_append(out, "</figure>");
}

static void append_link(GString *out, const char *anchor, const char *text) {
  append_element(out, "a", interned(" href=\"#%s\"", anchor), text);
}

/* A line for each section, with its parts after it. */
static void append_contents(GString *out, const GArray *page, guint first) {
  g_string_append(out, "<nav><h2>Contents</h2><dl>");
  for (guint index = first; index < page->len; index++) {
    const block *item = page_block(page, index);
    if (!item->anchor)
      continue;
    g_string_append(out, item->level == 2 ? "\n<dt>" : " <dd>");
    append_link(out, item->anchor, item->text);
    g_string_append(out, item->level == 2 ? "</dt>" : "</dd>");
  }
  g_string_append(out, "</dl></nav>");
}

static void append_text(GString *out, const block *item) {
  static const char *const tags[] = {"p", "h1", "h2", "h3"};
  const char *tag = item->kind == BLOCK_ITEM ? "li" : tags[item->level];
  g_string_append_printf(out, "<%s%s%s>", tag,
                         item->anchor ? interned(" id=\"%s\"", item->anchor) : "",
                         item->role == ROLE_CITATION ? " class=\"notes\"" : "");
  size_t stressed = item->verdict ? strlen(item->verdict) : 0;
  if (stressed)
    append_element(out, "b", interned(" class=\"%s\"", verdict_class(item->verdict)),
                   interned("%.*s", (int)stressed, item->text));
  g_autofree char *rest = g_markup_escape_text(item->text + stressed, -1);
  if (item->link && item->level)
    append_link(out, item->link, item->text);
  else
    g_string_append(out, rest);
  if (item->link && !item->level)
    append_link(g_string_append_c(out, ' '), item->link, "Detail");
  g_string_append_printf(out, "</%s>", tag);
}

static void append_block(GString *out, const GArray *page, guint index, const char *folder) {
  const block *item = page_block(page, index);
  bool listed = item->kind == BLOCK_ITEM;
  g_string_append(out, listed && !page_is_item(page, index - 1) ? "<ul>" : "");
  if (item->table)
    append_figure(out, item, folder);
  else if (item->kind == BLOCK_CONTENTS)
    append_contents(out, page, index);
  else
    append_text(out, item);
  g_string_append(out, listed && !page_is_item(page, index + 1) ? "</ul>\n" : "\n");
}

/* A paper's lines, with its figure beside them. Returns the index of its last block. */
static guint append_paper(GString *out, const GArray *page, guint index, const char *folder) {
  g_string_append(out, "<section class=\"paper\"><div>");
  do
    append_block(out, page, index++, folder);
  while (index < page->len && page_block(page, index)->role > ROLE_PAPER);
  g_string_append(out, "</div>");
  if (index < page->len && page_block(page, index)->kind == BLOCK_FIGURE)
    append_block(out, page, index++, folder);
  g_string_append(out, "</section>\n");
  return index - 1;
}

void write_html(GString *out, const GArray *page, const char *folder) {
  g_string_append(out,
                  "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
  append_element(out, "title", "", page_block(page, 0)->text);
  g_string_append_printf(out, "\n<style>\n%s</style>\n", report_css);
  for (guint index = 0; index < page->len; index++)
    if (page_block(page, index)->role == ROLE_PAPER)
      index = append_paper(out, page, index, folder);
    else
      append_block(out, page, index, folder);
  g_string_append(out, "</html>\n");
}
