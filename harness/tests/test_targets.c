/* Targets, and shares of a card's ceilings. */
#include "harness/tests/folders.h"

static const char *report_of_out(void) {
  assert_exit(sombench("report out"), 0);
  return read_file("out/report.md");
}

/* serial takes a second for each row, and cpu-fast 10 in all. */
static void by_rows(json_t *line) {
  bool serial = text_is(line, "variant", "serial");
  set_seconds(line, serial ? number_or(member(line, "params"), "rows", 0) : 10);
}

static void a_target_is_judged_at_each_point(void **state) {
  (void)state;
  make_folder_of(
      "out",
      "dataset: iris\nsweep: {rows: [15, 20, 150]}\nvariants: [serial, cpu-fast]\nclaims:\n"
      "- {text: twice, ratio: [serial, cpu-fast], at_least: 2}\n"
      "- {text: short, series: serial, of: epoch_seconds, at_most: 1.8, machine: A}\n"
      "- {text: growth, series: serial, at: {rows: 150}, over: {rows: 15}, at_most: 9}\n"
      "- {text: elsewhere, series: serial, at_most: 1, machine: H100}\n",
      by_rows);
  const char *report = report_of_out();
  assert_contains(report, "| twice | 15 | at least 2 | 1.50 ±0.3% | missed |");
  assert_contains(report, "| twice | 20 | at least 2 | 2.00 ±0.3% | met, within its interval |");
  assert_contains(report, "| twice | 150 | at least 2 | 15.0 ±0.3% | met | iris (real, dense) |");
  assert_contains(report, "| short | 15 | at most 1800 ms | 1500 ±0.3% | met |");
  assert_contains(report, "| short | 20 | at most 1800 ms | 2000 ±0.3% | missed |");
  assert_contains(report, "| growth | 150 | at most 9 | 10.0 ±0.3% | missed |");
  assert_lacks(report, "elsewhere");
  assert_lacks(report, "**Claims**");
}

static void without_gpus(json_t *line) {
  json_object_update_new(member(line, "facts"),
                         json_pack("{s:i,s:i}", "reduce_bytes", 30, "broadcast_bytes", 20));
  if (integer_at(member(line, "params"), "ranks") > 1) {
    set_text(line, "status", "skipped");
    set_text(line, "reason", "too few");
  }
}

static void a_projection_meets_no_target(void **state) {
  (void)state;
  make_folder_of(
      "out",
      "dataset: iris\nnetwork: {latency: 1e-6, bandwidth: 1e9}\n"
      "variants: [serial, {name: mpi, label: two, engine: serial, ranks: 2, project: true}]\n"
      "claims: {text: scales, ratio: [serial, two], at_least: 0.1}\n",
      without_gpus);
  const char *report = report_of_out();
  assert_contains(report, " p | no verdict: a projection |");
  assert_contains(report, "Targets: 1 without a verdict.");
}

static void on_another_cpu(json_t *line) {
  set_text(member(line, "provenance"), "cpu", "B");
}

static void a_group_that_no_machine_ran_is_listed_once(void **state) {
  (void)state;
  const char *experiment = "dataset: iris\ngroups:\n- {name: done, variants: serial}\n"
                           "- {name: later, variants: [cublas, cuda-fast]}\nclaims:\n"
                           "- {text: short, group: later, series: cublas, at_most: 1}\n"
                           "- {text: faster, group: later, ratio: [cublas, cuda-fast]}\n";
  make_folder_of("a", experiment, by_rows);
  make_folder_of("b", experiment, on_another_cpu);
  shell("sed -i -E '/\"(cublas|cuda-fast)\"/d' a/cells.jsonl b/cells.jsonl");
  assert_exit(sombench("report a b --out out"), 0);
  assert_string_equal(shell("grep -c '^| short |' out/report.md"), "1");
  assert_string_equal(shell("grep -c '| faster |' out/report.md"), "1");
  assert_string_equal(shell("grep 'cuda-fast: not run yet' out/report.md"),
                      "- cublas, cuda-fast: not run yet");
  assert_contains(read_file("out/report.md"), "Claims: 1 not run. Targets: 1 without a verdict.");
}

static void on_a_card(json_t *line) {
  set_text(member(line, "provenance"), "gpu", "G");
  set_text(member(line, "facts"), "device", "G");
  json_object_set_new(member(line, "data"), "entries", json_integer(50));
  if (text_is(member(line, "params"), "form", "auto"))
    set_text(member(line, "data"), "form", "sparse");
}

static void shares_count_the_form_that_was_given(void **state) {
  (void)state;
  make_folder_of("out",
                 "dataset: {name: tweets, rows: 30, dims: 20}\nsom: {map: 2x2, epochs: 10}\n"
                 "variants: [cublas, cuda-fast]\n"
                 "tables: {show: [read_share, search_share, arithmetic_share], down: series}\n",
                 on_a_card);
  json_t *run = keep_json(json_load_file("out/run.json", 0, NULL));
  json_object_set_new(
      run, "ceilings",
      json_pack("[{s:s,s:f,s:f}]", "gpu", "G", "bytes_a_second", 1e5, "flops_a_second", 1e5));
  assert_int_equal(json_dump_file(run, "out/run.json", 0), 0);
  const char *report = report_of_out();
  /* 10 epochs in a second: 4 (600 + 80) bytes, and 2 or 4 times 600 x 4 operations. */
  assert_contains(report, "| cublas (measured) | 27.2 ±0.3% | 48.0 ±0.3% | 96.0 ±0.3% |");
  /* 4 (2 x 50 + 80) bytes and 2 x 50 x 4 operations; the papers' count is not its own. */
  assert_contains(report, "| cuda-fast (measured) | 7.20 ±0.3% | 4.00 ±0.3% | – |");
  assert_contains(report, "Only these had the sparse form: cuda-fast.");
}

int main(void) {
  const struct CMUnitTest tests[] = {scratch_test(a_target_is_judged_at_each_point),
                                     scratch_test(a_projection_meets_no_target),
                                     scratch_test(a_group_that_no_machine_ran_is_listed_once),
                                     scratch_test(shares_count_the_form_that_was_given)};
  return cmocka_run_group_tests_name("targets", tests, NULL, NULL) != 0;
}
