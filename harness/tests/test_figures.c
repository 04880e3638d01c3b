/* What figures show and how they are laid out, read from their scripts. */
#include "harness/tests/folders.h"

#include "harness/report/chart.h"
#include "harness/report/cut.h"
#include "harness/report/usual_views.h"
#include "harness/report/view.h"

#define RANKS "dataset: iris\nvariants: {name: mpi, engine: serial, ranks: [1, 2, 4]}\n"

static const char *script_of(const char *experiment, void (*edit)(json_t *line), int number) {
  make_folder_of("out", experiment, edit);
  finished result = sombench("report out");
  assert_exit(result, 0);
  assert_lacks(result.err, "failed");
  return read_file(keep(g_strdup_printf("out/figures/e-figure-%d.gp", number)));
}

/* A number of the data's line whose comment ends with `name`, after the text `from`. */
static double plotted(const char *script, const char *from, const char *name, int field) {
  assert_contains(script, from);
  const char *pattern = keep(g_strdup_printf("^(?:\\S+ ){%d}(\\S+) [^#\n]*#.* %s *$", field, name));
  g_auto(GStrv) parts = g_regex_split_simple(pattern, strstr(script, from), G_REGEX_MULTILINE, 0);
  if (g_strv_length(parts) < 3)
    fail_test("no line for %s in:\n%s", name, strstr(script, from));
  return g_ascii_strtod(parts[1], NULL);
}
enum { VALUE = 2, COLOUR = 5, LOOK = 6 };

/* 12, 8 and 6 seconds on 1, 2 and 4 ranks. */
static void amdahl(json_t *line) {
  set_seconds(line, 4 + 8 / fmax((double)integer_at(member(line, "params"), "ranks"), 1));
  json_object_update_new(member(line, "facts"),
                         json_pack("{s:i,s:i}", "reduce_bytes", 30, "broadcast_bytes", 20));
}

static void ranks_get_speedup_and_efficiency_with_the_ideal(void **state) {
  (void)state;
  const char *speedup = script_of(RANKS, amdahl, 2);
  assert_near(plotted(speedup, "$data", "2", VALUE), 1.5, 1e-4);
  assert_near(plotted(speedup, "$data", "4", VALUE), 2, 1e-4);
  assert_contains(speedup, "set label 'ranks'");
  assert_contains(speedup, "The black line is the ideal.");
  const char *efficiency = read_file("out/figures/e-figure-3.gp");
  assert_near(plotted(efficiency, "$data", "4", VALUE), 0.5, 1e-4);
  assert_contains(efficiency, "nohead front linecolor rgb '#222222'");
}

static void a_projection_is_one_line_from_its_single_worker(void **state) {
  (void)state;
  const char *script = script_of("dataset: iris\nnetwork: {latency: 0.01, bandwidth: 1000}\n"
                                 "variants: {name: mpi, ranks: [1, 2, 4], project: true}\n",
                                 amdahl, 2);
  assert_near(plotted(script, "# projected: mpi", "1", LOOK), LOOK_PROJECTED, 0);
  assert_near(plotted(script, "# measured: mpi", "1", LOOK), LOOK_MEASURED, 0);
}

static void a_series_has_one_colour_whether_published_or_measured(void **state) {
  (void)state;
  const char *script = script_of(RANKS "figures: {plot: bars, down: series}\npublished:\n"
                                       "- {label: P1, seconds: {all: 9}}\n"
                                       "- {label: P2, seconds: {all: 5}, workers: 2, single: P1}\n"
                                       "- {label: P4, seconds: {all: 3}, workers: 4, single: P1}\n",
                                 amdahl, 1);
  double ours = plotted(script, "$data", "ranks=4", COLOUR);
  assert_near(plotted(script, "$data", "P4 \\(published\\)", COLOUR), ours, 0);
  assert_true(plotted(script, "$data", "P2 \\(published\\)", COLOUR) != ours);
  assert_near(plotted(script, "$data", "P1 \\(published\\)", COLOUR),
              plotted(script, "$data", "ranks=1", COLOUR), 0);
}

/* HPSOM's published columns are projected in one group, and measured on partitions in another. */
static void a_projection_does_not_take_the_colour_from_a_measured_series(void **state) {
  (void)state;
  g_autoptr(results) all =
      results_read((char *[]){(char *)in_checkout("results/h100"), NULL}, NULL);
  int compared = 0;
  each (experiment, all->experiments)
    each (group, experiment->groups) {
      const series_outline *ours = list_find(group->series, label, intern("8 devices"));
      const series_outline *paper = list_find(group->published, label, intern("HPSOM 8 GPUs"));
      compared += ours && paper;
      assert_true(!ours || !paper || ours->colour == paper->colour);
    }
  assert_true(compared > 0);
}

static const char *cut_figure(const char *flags) {
  assert_exit(sombench("excerpt out --down workers %s --out f.svg", flags), 0);
  return read_file("f.svg");
}

static void workers_may_be_cut_to_some_or_one(void **state) {
  (void)state;
  if (!keep(g_find_program_in_path("gnuplot")))
    skip();
  make_folder_of("out", RANKS, amdahl);
  assert_contains(cut_figure("--show speedup --rows 4"), ">2.00<");
  const char *by_first =
      sombench("excerpt out --down workers --series 'mpi engine=serial ranks=1'").out;
  assert_string_equal(by_first, sombench("excerpt out --down workers").out);
  assert_contains(by_first, "6.00");
  assert_lacks(sombench("excerpt out --down workers --series 'mpi engine=serial ranks=1,mpi "
                        "engine=serial ranks=2'")
                   .out,
               "6.00");
}

static void the_ideal_line_stays_within_its_axes(void **state) {
  (void)state;
  make_folder_of("out", RANKS, amdahl);
  g_autoptr(results) all = results_read((char *[]){"out", NULL}, NULL);
  const group_outline *group = all->experiments.items->groups.items;
  g_auto(view_list) views = group_figures(group, all->machines);
  g_autoptr(table) whole = view_table("f", group, &views.items[1], all->machines);
  g_autoptr(table) cut =
      table_cut(whole, (text_list){(const char *[]){"2", "4"}, 2}, (text_list){0}, NULL);
  g_auto(chart) drawn = chart_of(cut, 30);
  assert_true(chart_lay_out_lines(&drawn));
  g_auto(GStrv) parts = g_regex_split_simple("from (\\S+), .*#222222", drawn.script->str, 0, 0);
  assert_int_equal(g_strv_length(parts), 3);
  assert_true(g_ascii_strtod(parts[1], NULL) > 4); /* right of the y axis */
}

static void with_phases(json_t *line) {
  amdahl(line);
  json_object_set_new(
      line, "phases",
      json_pack("{s:[f,f,f],s:[f,f,f]}", "bmu", 3.0, 3.0, 3.0, "update", 1.0, 1.0, 1.0));
}

static void a_stack_adds_only_the_parts_of_one_run(void **state) {
  (void)state;
  const char *script = script_of(
      RANKS "figures:\n- {show: [bmu, update], down: workers, plot: stack}\n"
            "- {show: [bmu, search], plot: stack}\n- {show: [seconds, bmu], plot: stack}\n"
            "- {show: speedup, down: workers, plot: stack}\n- {show: bmu, plot: stack}\n",
      with_phases, 1);
  assert_contains(script, "set label 'ranks'");
  assert_string_equal(shell("grep -c \"set label '4.00'\" out/figures/e-figure-1.gp"), "3");
  assert_lacks(read_file("out/figures/e-figure-2.gp"), "set label '6.00'");
  assert_lacks(read_file("out/figures/e-figure-3.gp"), "set label '15.0'");
  assert_contains(read_file("out/figures/e-figure-4.gp"), "set label '1.50'");
  assert_contains(read_file("out/figures/e-figure-5.gp"), "set label 'seconds'");
  assert_contains(sombench("report out").err, "has bars in place of a stack");
}

static void on_another_host(json_t *line) {
  amdahl(line);
  set_text(member(line, "provenance"), "cpu", "B");
}

static void the_figure_of_gains_keeps_its_file(void **state) {
  (void)state;
  make_folder_of("a", RANKS, amdahl);
  make_folder_of("b", RANKS, on_another_host);
  assert_contains(sombench("excerpt a b --list").out, "--view figure-2  # Gain of");
}

static void only_ordered_points_are_joined(void **state) {
  (void)state;
  assert_contains(script_of("dataset: iris\nsweep: {rows: [50, 150]}\n", amdahl, 1), "with lines");
  const char *cases = script_of("dataset: iris\nsweep: {grid: [rect, hex]}\n", amdahl, 1);
  assert_lacks(cases, "with lines");
  assert_contains(cases, "with boxxyerror");
}

static void many_series_become_panels(void **state) {
  (void)state;
  const char *script = script_of("dataset: iris\nsweep: {rows: [50, 150]}\n"
                                 "variants: {name: mpi, ranks: [1, 2, 3, 4, 5, 6, 7, 8]}\n",
                                 amdahl, 1);
  assert_contains(script, "set label '2 of 2'");
}

static void long_runs_are_extrapolated(json_t *line) {
  bool long_run = integer_at(member(line, "params"), "rows") == 150;
  json_object_set(line, "extrapolated", json_boolean(long_run));
}

static void no_heading_says_measured_over_extrapolated_values(void **state) {
  (void)state;
  const char *script = script_of("dataset: iris\nsweep: {rows: [50, 150]}\nvariants: serial\n",
                                 long_runs_are_extrapolated, 1);
  assert_contains(script, "set label 'partly extrapolated: serial'");
  assert_contains(read_file("out/report.md"), "| rows | partly extrapolated: serial |");
  assert_contains(sombench("excerpt out --at rows=50").out, "measured");
  assert_lacks(sombench("excerpt out --at rows=150").out, "measured");
}

static void all_are_extrapolated(json_t *line) {
  json_object_set(line, "extrapolated", json_true());
}

static void a_key_is_as_pale_as_its_bars(void **state) {
  (void)state;
  const char *experiment =
      "dataset: iris\nsweep: {rows: [50, 150]}\nvariants: serial\nfigures: {plot: bars}\n";
  assert_contains(script_of(experiment, all_are_extrapolated, 1), " 1 5\nEND\n");
  assert_contains(script_of(experiment, long_runs_are_extrapolated, 1), " 1 1\nEND\n");
}

static void a_label_cannot_end_the_data(void **state) {
  (void)state;
  const char *script = script_of("dataset: iris\nsweep: {rows: [50, 150]}\n"
                                 "variants: {name: serial, label: \"a\\nEND\\nb\"}\n",
                                 amdahl, 1);
  assert_contains(script, "# measured: a END b\n");
}

typedef struct {
  const char *text;
  double left, right, y;
} label_box;

static void assert_labels_apart(const chart *drawn) {
  g_autoptr(GRegex) pattern =
      g_regex_new("^set label '(.+)' at (\\S+), (\\S+) (\\w+)", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  LIST_OF(label_box) boxes = {0};
  for (g_regex_match(pattern, drawn->script->str, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_auto(GStrv) found = g_match_info_fetch_all(match);
    g_autoptr(GString) shown = g_string_new(found[1]);
    g_string_replace(shown, "'.\"'\".'", "'", 0); /* as a script spells a quote */
    double width = text_width(shown->str), x = g_ascii_strtod(found[2], NULL);
    x -= *found[4] == 'l' ? 0 : *found[4] == 'c' ? width / 2 : width;
    label_box own = {intern(found[1]), x, x + width, g_ascii_strtod(found[3], NULL)};
    if (own.left < -0.4 || own.right > drawn->wide + 0.4)
      fail_test("\"%s\" leaves \"%s\"", own.text, drawn->numbers->title);
    each (other, boxes)
      if (fabs(other->y - own.y) < 1 && other->left < own.right && own.left < other->right)
        fail_test("\"%s\" overprints \"%s\" in \"%s\"", own.text, other->text,
                  drawn->numbers->title);
    list_add(&boxes, own);
  }
  assert_true(boxes.count > 2);
  assert_true(drawn->wide <= drawn->widest + 1e-6);
  list_clear(&boxes);
}

/* Returns how many it laid out. */
static int check_figures_of(const group_outline *group, machine_list all) {
  g_auto(machine_list) machines = machines_in(group, all);
  g_auto(view_list) views = group_figures(group, machines);
  int count = 0;
  each (view, views) {
    g_autoptr(table) numbers =
        view->plot == PLOT_NODES ? NULL : view_table("f", group, view, machines);
    static const int widths[] = {30, 40, 63};
    for (size_t width = 0; numbers && width < G_N_ELEMENTS(widths); width++) {
      g_auto(chart) drawn = chart_of(numbers, widths[width]);
      if (drawn.data.count == 0)
        continue;
      if (view->plot != PLOT_LINES || !chart_lay_out_lines(&drawn))
        chart_lay_out_bars(&drawn, view->plot == PLOT_STACK);
      assert_labels_apart(&drawn);
      count++;
    }
  }
  return count;
}

static void no_labels_overprint_in_the_stored_results(void **state) {
  (void)state;
  char *folders[] = {(char *)in_checkout("results/h200"), (char *)in_checkout("results/h100"),
                     NULL};
  for (char **first = folders; *first; first++) {
    g_autoptr(results) all = results_read(first, NULL);
    int count = 0;
    each (experiment, all->experiments)
      each (group, experiment->groups)
        count += check_figures_of(group, all->machines);
    assert_true(count > 40);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(ranks_get_speedup_and_efficiency_with_the_ideal),
      scratch_test(a_projection_is_one_line_from_its_single_worker),
      scratch_test(a_series_has_one_colour_whether_published_or_measured),
      scratch_test(a_projection_does_not_take_the_colour_from_a_measured_series),
      scratch_test(workers_may_be_cut_to_some_or_one),
      scratch_test(the_ideal_line_stays_within_its_axes),
      scratch_test(a_stack_adds_only_the_parts_of_one_run),
      scratch_test(the_figure_of_gains_keeps_its_file),
      scratch_test(a_key_is_as_pale_as_its_bars),
      scratch_test(only_ordered_points_are_joined),
      scratch_test(many_series_become_panels),
      scratch_test(no_heading_says_measured_over_extrapolated_values),
      scratch_test(a_label_cannot_end_the_data),
      scratch_test(no_labels_overprint_in_the_stored_results)};
  return cmocka_run_group_tests_name("figures", tests, NULL, NULL) != 0;
}
