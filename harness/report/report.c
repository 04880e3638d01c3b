#include "harness/report/report.h"

#include "harness/report/compose.h"
#include "harness/report/writers.h"

#include <glib/gstdio.h>
#include <stdio.h>

/* With the line that says where the report is, a summary takes 60. */
enum { SUMMARY_LINES = 59 };

static bool save_tables(const GArray *page, const char *out, GError **error) {
  static const struct {
    void (*write)(GString *, const table *);
    const char *suffix;
  } formats[] = {
      {write_csv_table, ".csv"}, {write_latex_table, ".tex"}, {write_markdown_table, ".md"}};
  g_autofree char *folder = g_build_filename(out, "tables", NULL);
  g_autoptr(GString) text = g_string_new("");
  bool ok = make_folder(folder, error);
  for (guint index = 0; index < page->len; index++) {
    const block *item = page_block(page, index);
    for (size_t format = 0;
         ok && item->table && item->kind == BLOCK_TABLE && format < G_N_ELEMENTS(formats);
         format++) {
      formats[format].write(text, item->table);
      ok = save_text(text, folder, item->table->id, formats[format].suffix, error);
    }
  }
  return ok;
}

static bool save_pages(const GArray *page, const char *out, GError **error) {
  static const struct {
    void (*write)(GString *, const GArray *);
    const char *suffix;
  } formats[] = {{write_markdown, ".md"}, {write_latex, ".tex"}, {write_csv_figures, ".csv"}};
  g_autoptr(GString) text = g_string_new("");
  write_html(text, page, out);
  bool ok = save_text(text, out, "report", ".html", error);
  for (size_t format = 0; ok && format < G_N_ELEMENTS(formats); format++) {
    formats[format].write(text, page);
    ok = save_text(text, out, "report", formats[format].suffix, error);
  }
  return ok;
}

bool report_folders(char **folders, const char *out, const json_t *flags, GError **error) {
  g_autoptr(results) all = results_read(folders, error);
  g_auto(card_options) cards = {0};
  if (!all || !card_options_read(flags, all, &cards, error) || !make_folder(out, error))
    return false;
  g_autoptr(GArray) page = compose_page(all, &cards, out);
  bool summary = flag_at(flags, "summary");
  g_autoptr(GString) text = g_string_new("");
  if (!summary)
    write_terminal(text, page);
  /* The first screen opens the report; after several papers it has long scrolled away. */
  if (summary || all->experiments.count > 1)
    write_terminal_summary(text, page, SUMMARY_LINES);
  /* The files come first, since whatever reads the output may stop early. */
  bool saved = save_tables(page, out, error) && save_pages(page, out, error);
  fputs(text->str, stdout);
  fflush(stdout);
  if (!saved)
    return false;
  notice("report: %s/report.html (also .md, .tex and .csv, with tables/ and figures/)", out);
  return true;
}

/* Those that the old report.tex names. Any other file in these folders may be the user's. */
static void remove_parts(const char *folder, const char *old_page) {
  static const char *const suffixes[] = {".csv", ".md", ".tex", ".svg", ".pdf", ".gp"};
  g_autoptr(GRegex) named =
      g_regex_new("\\\\(?:input|includegraphics)\\{((?:tables|figures)/[-a-z0-9]+)(?:\\.pdf)?\\}",
                  G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(named, old_page, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *stem = g_match_info_fetch(match, 1);
    for (size_t index = 0; index < G_N_ELEMENTS(suffixes); index++) {
      g_autofree char *path = g_strconcat(folder, "/", stem, suffixes[index], NULL);
      g_remove(path);
    }
  }
}

bool report_afresh(char *folder, GError **error) {
  g_autofree char *path = g_build_filename(folder, "report.tex", NULL), *old_page = NULL;
  if (!g_file_get_contents(path, &old_page, NULL, NULL))
    return true;
  g_autoptr(results) all = results_read((char *[]){folder, NULL}, error);
  g_auto(card_options) cards = {0};
  if (!all || !card_options_read(NULL, all, &cards, error))
    return false;
  remove_parts(folder, old_page);
  g_autoptr(GArray) page = compose_page(all, &cards, folder);
  return save_tables(page, folder, error) && save_pages(page, folder, error);
}
