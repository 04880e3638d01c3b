#include "harness/report/report.h"

#include "harness/base/temporary.h"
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

/* As a plain `sombench report` would compose it. Its figures are drawn in `out`. */
static GArray *plain_page(const results *all, const char *out, GError **error) {
  g_auto(card_options) cards = {0};
  return card_options_read(NULL, all, &cards, error) ? compose_page(all, &cards, out) : NULL;
}

static void add_names(text_list *names, const char *folder, const char *inner) {
  g_autofree char *path = g_build_filename(folder, inner, NULL);
  g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));)
    list_add(names, interned("%s/%s", inner, name));
}

bool has_report(const char *folder) {
  return g_file_test(interned("%s/report.html", folder), G_FILE_TEST_EXISTS);
}

/* They are written once more elsewhere, since the user may have added to the folder, or edited the
 * pages that name them. */
bool list_report_parts(char *folder, text_list *parts, GError **error) {
  g_autoptr(results) all = results_read((char *[]){folder, NULL}, error);
  g_autoptr(temporary_folder) scratch = all ? temporary_folder_new(g_get_tmp_dir(), error) : NULL;
  g_autoptr(GArray) page = scratch ? plain_page(all, scratch->path, error) : NULL;
  if (!page || !save_tables(page, scratch->path, error))
    return false;
  add_names(parts, scratch->path, "tables");
  add_names(parts, scratch->path, "figures");
  return true;
}

bool report_afresh(char *folder, text_list old_parts, GError **error) {
  g_autoptr(results) all = results_read((char *[]){folder, NULL}, error);
  if (!all)
    return false;
  each (part, old_parts)
    g_unlink(interned("%s/%s", folder, *part));
  g_autoptr(GArray) page = plain_page(all, folder, error);
  return page && save_tables(page, folder, error) && save_pages(page, folder, error);
}
