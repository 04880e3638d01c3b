/* A comparison for the terminal and for CI systems. */
#include "harness/compare/comparison.h"

#include "harness/report/format.h"
#include "harness/report/writers.h"
#include "harness/stats/samples.h"

#include <stdio.h>

static const cell_finding *finding_at(const comparison *self, guint index) {
  return &g_array_index(self->findings, cell_finding, index);
}

static char *change_text(const cell_finding *finding) {
  if (!is_timed(finding->base) || !is_timed(finding->head))
    return g_strdup("");
  change found = finding->change;
  if (isinf(found.high))
    return g_strdup_printf("%+.1f%%", 100 * (found.ratio - 1));
  return g_strdup_printf("%+.1f%% (%+.1f to %+.1f)", 100 * (found.ratio - 1), 100 * (found.low - 1),
                         100 * (found.high - 1));
}

static void add_time(table *shown, const json_t *line) {
  figure time = {.estimate = estimate_given(samples_median(member(line, "samples")).value),
                 .spread = NAN,
                 .marks = figure_marks(line, true),
                 .kind = COLUMN_MEASURED,
                 .data = member(line, "data")};
  table_add_figure(shown, is_timed(line) ? time : figure_absent(""), "seconds");
}

static table *findings_table(const comparison *self) {
  static const char *const outcomes[] = {[EXIT_FINE] = "No regression",
                                         [EXIT_FAILED] = "Failed",
                                         [EXIT_INCONCLUSIVE] = "Inconclusive"};
  table *shown = table_new("comparison", self->findings->len ? outcomes[comparison_exit_code(self)]
                                                             : "Failed: no cell ran");
  static const char *const headings[] = {"cell", "base s",  "head s", "change",
                                         "runs", "verdict", "detail"};
  for (size_t index = 0; index < G_N_ELEMENTS(headings); index++)
    table_add_column(shown, "", headings[index], index >= 1 && index <= 4);
  for (guint index = 0; index < self->findings->len; index++) {
    const cell_finding *finding = finding_at(self, index);
    g_autofree char *changed = change_text(finding);
    g_autofree char *runs =
        g_strdup_printf("%zu", json_array_size(member(finding->head, "samples")));
    table_add_text(shown, finding->name);
    add_time(shown, finding->base);
    add_time(shown, finding->head);
    table_add_text(shown, changed);
    table_add_text(shown, runs);
    table_add_text(shown, finding->verdict);
    table_add_text(shown, finding->detail);
  }
  table_add_note(shown,
                 "Times are measured medians; the changes' intervals allow for %zu cells at once.",
                 self->family);
  if (self->any_paired)
    table_add_note(shown, "Interleaved runs: the threshold is %g%%.",
                   100 * threshold_for(true, self->threshold));
  if (self->any_apart)
    table_add_note(
        shown,
        "Runs made apart drift by more than their samples show, so the threshold is %g%%. To find "
        "smaller changes, use `sombench gate`, which interleaves them.",
        100 * threshold_for(false, self->threshold));
  table_explain(shown);
  return shown;
}

/* From the table's cells, whose text has no control characters, which XML forbids. */
static void write_junit(GString *out, const comparison *self, const table *shown) {
  enum { NAME, CHANGE = 3, DETAIL = 6 };
  g_autoptr(GString) cases = g_string_new("");
  int failures = 0, skipped = 0;
  for (guint row = 0; row < self->findings->len; row++) {
    const cell_finding *finding = finding_at(self, row);
    bool doubtful = strcmp(finding->verdict, "inconclusive") == 0;
    failures += finding->fails;
    skipped += doubtful;
    g_autofree char *name = g_markup_escape_text(table_cell_at(shown, row, NAME)->text, -1);
    g_autofree char *message = g_markup_printf_escaped("%s %s %s", finding->verdict,
                                                       table_cell_at(shown, row, CHANGE)->text,
                                                       table_cell_at(shown, row, DETAIL)->text);
    g_string_append_printf(cases, "  <testcase classname=\"sombench\" name=\"%s\" time=\"%.6f\">",
                           name, fmax(samples_median(member(finding->head, "samples")).value, 0));
    if (finding->fails || doubtful)
      g_string_append_printf(cases, "<%s message=\"%s\"/>", doubtful ? "skipped" : "failure",
                             g_strstrip(message));
    g_string_append(cases, "</testcase>\n");
  }
  g_string_append_printf(
      out,
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"sombench\" tests=\"%u\" "
      "failures=\"%d\" skipped=\"%d\">\n%s</testsuite>\n",
      self->findings->len, failures, skipped, cases->str);
}

/* What github-action-benchmark reads as customSmallerIsBetter. */
static void write_benchmarks(GString *out, const comparison *self) {
  g_autoptr(json_t) all = json_array();
  for (guint index = 0; index < self->findings->len; index++) {
    const cell_finding *finding = finding_at(self, index);
    if (!is_timed(finding->head) || strcmp(finding->verdict, "worse quality") == 0)
      continue;
    g_autofree char *data = format_data(member(finding->head, "data"));
    json_array_append_new(
        all,
        json_pack("{s:s,s:s,s:f,s:o}", "name", finding->name, "unit", "s", "value",
                  samples_median(member(finding->head, "samples")).value, "extra",
                  json_sprintf("%s; %s",
                               flag_at(finding->head, "extrapolated") ? "extrapolated" : "measured",
                               data)));
  }
  char *text = json_dumps(all, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
  g_string_append_printf(out, "%s\n", text);
  free(text);
}

bool comparison_publish(const comparison *self, const char *folder, GError **error) {
  g_autoptr(table) shown = findings_table(self);
  g_autoptr(GString) text = g_string_new(""), junit = g_string_new(""),
                     benchmarks = g_string_new("");
  write_terminal_table(text, shown);
  fputs(text->str, stdout);
  fflush(stdout);
  if (!folder)
    return true;
  g_string_printf(text, "### sombench: %s\n\n", shown->title);
  write_markdown_table(text, shown);
  write_junit(junit, self, shown);
  write_benchmarks(benchmarks, self);
  bool ok = make_folder(folder, error) && save_text(text, folder, "summary", ".md", error) &&
            save_text(junit, folder, "junit", ".xml", error) &&
            save_text(benchmarks, folder, "benchmark", ".json", error);
  if (ok)
    notice("wrote summary.md, junit.xml and benchmark.json in %s", folder);
  return ok;
}
