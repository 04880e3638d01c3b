#include "harness/tests/folders.h"

#include "harness/results/results.h"

#define PAIR "dataset: iris\nvariants: [serial, cublas]\n"
#define CLAIM "claims: {text: faster, published: 9, ratio: [serial, cublas]}\n"

static bool is(const json_t *line, const char *name) {
  return text_is(line, "variant", name);
}

static const char *report_of(const char *experiment, void (*edit)(json_t *line)) {
  make_folder_of("out", experiment, edit);
  assert_exit(sombench("report out"), 0);
  return read_file("out/report.md");
}

static void ten_times(json_t *line) {
  set_seconds(line, is(line, "serial") ? 10 : 1);
  json_object_set(line, "extrapolated", json_boolean(is(line, "serial")));
}

static void speedups_carry_their_marks_into_verdicts(void **state) {
  (void)state;
  const char *report = report_of(PAIR CLAIM "published: [{label: CPU, seconds: {all: 90.5}}, "
                                            "{label: P100, seconds: {all: 10}, versus: CPU}]\n",
                                 ten_times);
  assert_contains(report,
                  "| 9 | 10 ±0.3% e | reproduced | extrapolated seconds; iris (real, dense) |");
  assert_true(strstr(report, "reproduced") < strstr(report, "**Seconds**"));
  assert_contains(report, "| CPU (published) | 90.5 |");
  assert_contains(report, "| P100 (published) | 9.05 |\n| cublas (extrapolated) | 10 ±0.3% e |");
  assert_contains(read_file("out/report.csv"), "\"speedup\",10,9.97");
  assert_contains(read_file("out/tables/e-table-2.csv"),
                  "\"cublas (extrapolated)\",10,\"extrapolated\"");
}

static void phases_of_two_seconds(json_t *line) {
  json_object_set_new(line, "phases", json_pack("{s:[f],s:[f]}", "bmu", 1.5, "update", 0.5));
}

static void doubtful_figures_say_so(void **state) {
  (void)state;
  const char *report = report_of(
      PAIR "claims: {text: t, published: 1.2, ratio: [serial, cublas]}\n", phases_of_two_seconds);
  assert_contains(report, "| 1.00 ±0.3% | not reproduced | measured seconds; iris (real, dense) |");
  assert_contains(report, "| serial (measured) | 1.50 w | 0.500 w |");
}

static void cublas_fails(json_t *line) {
  if (is(line, "cublas"))
    json_object_update_new(line,
                           json_pack("{s:s,s:s}", "status", "failed", "reason", "wrong update"));
}

static void cublas_elsewhere(json_t *line) {
  if (is(line, "cublas"))
    set_text(member(line, "provenance"), "gpu", "G");
}

static void cublas_on_other_data(json_t *line) {
  if (is(line, "cublas"))
    set_text(member(line, "data"), "checksum", "other");
}

static void no_speedup_from_a_failed_cell_another_host_or_other_data(void **state) {
  (void)state;
  const char *failed = report_of(PAIR CLAIM, cublas_fails);
  assert_contains(failed, "| failed | not run | a cell failed: wrong update |");
  assert_contains(failed, "speedup |\n|---|--:|\n| cublas (measured) | failed |");
  const char *apart = report_of(PAIR CLAIM, cublas_elsewhere);
  assert_contains(apart, "cublas (measured on G)");
  assert_lacks(apart, "**Speedup**");
  assert_contains(report_of(PAIR CLAIM, cublas_on_other_data), "trained on different data");
}

static void unchanged(json_t *line) {
  (void)line;
}

static void quality_claims_need_real_data_and_an_unfitted_protocol(void **state) {
  (void)state;
  const char *claims = "claims:\n- {text: a, published: 1.05, of: qe, series: serial}\n"
                       "- {text: b, published: 0.151, of: te, series: serial}\n";
  const char *real = report_of(keep(g_strconcat(claims, "dataset: iris", NULL)), unchanged);
  assert_contains(real, "| 1.05 | 1.000 | reproduced |");
  assert_contains(real, "| 0.151 | 0.100 | not reproduced |");
  assert_contains(report_of(keep(g_strconcat(claims, "dataset: circles", NULL)), unchanged),
                  "| 1.000 | no verdict |");
  assert_contains(
      report_of(keep(g_strconcat(claims, "dataset: iris\nfitted: true", NULL)), unchanged),
      "| 1.000 | no verdict |");
}

/* 15 s alone; 5 s on four ranks; and 3.8 s for one rank on a quarter of the rows. */
static void four_ranks(json_t *line) {
  const json_t *params = member(line, "params");
  set_seconds(line, integer_at(params, "ranks") == 4 ? 5 : (double)integer_at(params, "rows") / 10);
  json_object_update_new(member(line, "facts"),
                         json_pack("{s:i,s:i}", "reduce_bytes", 30, "broadcast_bytes", 20));
}

static void four_ranks_on_one_gpu(json_t *line) {
  four_ranks(line);
  json_object_set(member(line, "facts"), "shared_gpu",
                  json_boolean(integer_at(member(line, "params"), "ranks") == 4));
}

static void efficiency_and_projection_follow_their_formulas(void **state) {
  (void)state;
  const char *experiment =
      "dataset: iris\nnetwork: {latency: 0.01, bandwidth: 1000}\n"
      "variants: [serial, {name: mpi, engine: serial, label: four, ranks: 4, project: true}]\n"
      "tables: {show: [seconds, efficiency, projection_error], down: series}\n"
      "claims: {text: t, published: 0.45, ratio: [serial, four], per: 4}\n";
  const char *report = report_of(experiment, four_ranks);
  assert_contains(report, "| four (measured) | 5.00 ±0.3% | 0.75 ±0.3% | – |");
  /* 3.8 + 3 (0.01 + 38 x 16 / 1000) + 10 x 2 (0.02 + 50 / 1000) */
  assert_contains(report, "| four (projected) | 7.05 ±0.2% p | 0.53 ±0.3% p | 1.41 ±0.3% p |");
  const char *shared = report_of(experiment, four_ranks_on_one_gpu);
  assert_contains(shared, "| four (measured) | 5.00 ±0.3% s | – | – |");
  assert_contains(shared, "| 0.532 ±0.3% p | no verdict | projected seconds");
}

static void ranks_that_map_their_shards_are_projected_without_the_scatter(void **state) {
  (void)state;
  const char *report = report_of("dataset: iris\nnetwork: {latency: 0.01, bandwidth: 1000}\n"
                                 "variants: {name: mpi, engine: serial, label: four, ranks: 4, "
                                 "shards: mapped, project: true}\n"
                                 "tables: {show: seconds, down: series}\n",
                                 four_ranks);
  /* 3.8 + 10 x 2 (0.02 + 50 / 1000) */
  assert_contains(report, "| four (projected) | 5.20 ");
}

static void a_papers_own_gpus_are_projected_from_its_time_on_one(void **state) {
  (void)state;
  const char *report = report_of(
      "dataset: iris\nnetwork: {latency: 0.01, bandwidth: 1000}\n"
      "variants: [serial, {name: mpi, engine: serial, label: four, ranks: 4, project: true}]\n"
      "published: [{label: P1, seconds: {all: 100}},\n"
      "  {label: P4, seconds: {all: 50}, workers: 4, single: P1, project_as: four}]\n"
      "tables: {show: [seconds, efficiency, projection_error], down: series}\n",
      four_ranks);
  assert_contains(report, "| P4 (published) | 50 | 0.50 | – |");
  /* 100 / 4, and the 3.254 s of messages that `four` has. */
  assert_contains(report, "| P4 (projected) | 28.3 p | 0.88 p | 0.565 p |");
  /* With 30 rows for each of the four: all of the 100, and 3 (0.01 + 0.48) + 1.4 of messages. */
  const char *weak = shell("sed 's/iris/{name: iris, rows: 30}/; $a scaling: weak' e.yaml");
  assert_contains(report_of(weak, four_ranks), "| P4 (projected) | 103 p | 0.97 p |");
  shell("sed -i 's/workers: 4/workers: 2/' e.yaml");
  finished refused = sombench("run e.yaml --dry-run");
  assert_exit(refused, 2);
  assert_contains(refused.err, "as many GPUs or ranks as `workers`");
}

static void weak_efficiency_is_not_divided_by_the_ranks(void **state) {
  (void)state;
  const char *report = report_of("dataset: {name: blobs, rows: 40}\nscaling: weak\nvariants: "
                                 "{name: mpi, ranks: [1, 4]}\n",
                                 four_ranks);
  assert_contains(report, "| mpi ranks=4 (measured) | 0.80 ±0.3% |");
  assert_lacks(report, "**Speedup**");
}

static void four_ranks_extrapolated(json_t *line) {
  four_ranks(line);
  json_object_set(line, "extrapolated", json_true());
}

static void one_extrapolated_rank_is_not_called_measured(void **state) {
  (void)state;
  const char *report = report_of("dataset: iris\nvariants: {name: mpi, ranks: [1, 4]}\n"
                                 "tables: {show: efficiency, down: series}\n",
                                 four_ranks_extrapolated);
  assert_contains(report, "| mpi ranks=1 (extrapolated) | 1.00 e |");
  assert_lacks(report, "(measured)");
  assert_lacks(read_file("out/report.csv"), "\"measured\"");
  report = report_of("dataset: iris\nvariants: {name: mpi, ranks: [1, 2, 4]}\n"
                     "tables: {show: [speedup, efficiency], down: workers}\n",
                     four_ranks_extrapolated);
  assert_contains(report, "| 1 | 1.0 e | 1.00 e |");
  assert_lacks(read_file("out/report.csv"), "\"measured\"");
}

static void a_curve_projected_from_a_paper_starts_at_a_published_figure(void **state) {
  (void)state;
  report_of("dataset: iris\nnetwork: {latency: 0.01, bandwidth: 1000}\n"
            "variants: {name: mpi, engine: serial, label: four, ranks: 4, project: true}\n"
            "published: [{label: P1, seconds: {all: 100}},\n"
            "  {label: P4, seconds: {all: 50}, workers: 4, single: P1, project_as: four}]\n"
            "tables: {show: [seconds, speedup], down: workers, series: [P1, P4]}\n",
            four_ranks);
  const char *projected = shell("grep 'projected: P' out/report.csv");
  assert_contains(projected, "\"seconds\",100,,,,\"published\"");
  assert_contains(projected, "\"speedup\",1,,,,\"published\"");
  assert_contains(projected, ",\"projected\"");
  assert_lacks(projected, "\"measured\"");
}

#define AWKWARD "=<b>&|_%\\\\x'`touch ran`\\\"@m\\n"

static void users_text_stays_text(void **state) {
  (void)state;
  const char *report = report_of(
      "name: \"../" AWKWARD "\"\ndataset: iris\nvariants: {name: serial, label: \"" AWKWARD "\"}\n",
      unchanged);
  assert_contains(report, "=&lt;b&gt;&amp;\\|\\_%\\\\x'\\`touch ran\\`\"@m  (measured) |");
  const char *html = read_file("out/report.html");
  assert_lacks(html, "<b>");
  assert_lacks(html, "http");
  assert_contains(read_file("out/report.tex"),
                  "\\textless{}b\\textgreater{}\\&\\textbar{}\\_\\%\\textbackslash{}x");
  assert_contains(read_file("out/report.csv"), ",\"'=<b>");
  assert_false(g_file_test("out/figures/ran", G_FILE_TEST_EXISTS));
  if (keep(g_find_program_in_path("gnuplot")))
    assert_contains(html, "data:image/svg+xml;base64,PD94");
}

static void tables_come_out_without_gnuplot(void **state) {
  (void)state;
  make_folder_of("out", PAIR, ten_times);
  finished result = sombench("PATH=/nowhere report out");
  assert_exit(result, 0);
  assert_contains(result.err, "gnuplot is not installed");
  assert_contains(result.out, "10 ±0.3% e");
  assert_lacks(read_file("out/report.html"), "<img");
  assert_contains(read_file("out/figures/e-figure-1.gp"), "$data << END");
}

static void a_newer_format_is_refused(void **state) {
  (void)state;
  write_file("out/run.json", "{\"format\": 2}");
  write_file("e.yaml", PAIR);
  assert_contains(sombench("report out").err, "from a newer sombench");
  assert_exit(sombench("run e.yaml --out out"), 2);
  assert_string_equal(read_file("out/run.json"), "{\"format\": 2}");
}

/* These folders are in format 1, which is released. Every later version must draw them whole. */
static void the_committed_results_open(void **state) {
  (void)state;
  static const char *const folders[] = {"results/h100", "results/h200", "results/two-cores",
                                        "results/h100-fast", "results/h200-fast"};
  for (size_t index = 0; index < G_N_ELEMENTS(folders); index++) {
    const char *folder = in_checkout(folders[index]);
    g_autoptr(results) all = results_read((char *[]){(char *)folder, NULL}, NULL);
    assert_non_null(all);
    each_item (line, cells_in(folder)) {
      bool found = false;
      each (host, all->machines)
        found = found || machine_cell(host, text_at(line, "key"));
      assert_true(found);
    }
  }
  finished result = sombench("report '%s' --out out", in_checkout("results/h100"));
  assert_exit(result, 0);
  assert_contains(result.out, "# sombench on NVIDIA H100 80GB HBM3\n");
  assert_contains(result.out, "Table 3: seconds");
  assert_lacks(result.out, "not run yet");
  assert_lacks(result.err, "failed");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(speedups_carry_their_marks_into_verdicts),
      scratch_test(doubtful_figures_say_so),
      scratch_test(no_speedup_from_a_failed_cell_another_host_or_other_data),
      scratch_test(quality_claims_need_real_data_and_an_unfitted_protocol),
      scratch_test(efficiency_and_projection_follow_their_formulas),
      scratch_test(ranks_that_map_their_shards_are_projected_without_the_scatter),
      scratch_test(a_papers_own_gpus_are_projected_from_its_time_on_one),
      scratch_test(weak_efficiency_is_not_divided_by_the_ranks),
      scratch_test(one_extrapolated_rank_is_not_called_measured),
      scratch_test(a_curve_projected_from_a_paper_starts_at_a_published_figure),
      scratch_test(users_text_stays_text),
      scratch_test(tables_come_out_without_gnuplot),
      scratch_test(a_newer_format_is_refused),
      scratch_test(the_committed_results_open)};
  return cmocka_run_group_tests_name("report", tests, NULL, NULL) != 0;
}
