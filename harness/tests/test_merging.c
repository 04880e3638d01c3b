/* What a report makes of provenance: marks, and several folders from one machine. */
#include "harness/tests/folders.h"

#define PAIR "dataset: iris\nvariants: [serial, cpu-fast]\n"

/* JSON, merged into the provenance of serial's line and of the other's. */
static const char *of_serial, *of_other;
static double other_seconds;

static void plant(json_t *line) {
  bool serial = text_is(line, "variant", "serial");
  set_seconds(line, serial ? 10 : other_seconds);
  json_object_update(member(line, "provenance"),
                     keep_json(json_loads(serial ? of_serial : of_other, 0, NULL)));
}

static void make(const char *folder, const char *experiment, const char *serial, const char *other,
                 double seconds) {
  of_serial = serial;
  of_other = other;
  other_seconds = seconds;
  make_folder_of(folder, experiment, plant);
}

static const char *report_of(const char *folders) {
  assert_exit(sombench("PATH=/nowhere report %s --out out", folders), 0);
  return read_file("out/report.md");
}

static void a_ratio_of_unlike_cells_is_marked(void **state) {
  (void)state;
  static const char *const cases[][3] = {
      {"{\"flags\": \"-O2\"}", "{\"flags\": \"-O0\"}", "flags"},
      {"{\"compiler\": \"gcc 12\"}", "{\"compiler\": \"gcc 13; nvcc 13\"}", "compiler"},
      {"{\"wrapper\": \"valgrind\"}", "{}", "wrapper"},
      {"{\"cores\": 1}", "{\"cores\": 2}", "usable cores"},
      {"{\"environment\": \"OMP_NUM_THREADS=1\"}", "{\"environment\": \"\"}", "environment"},
      {"{\"launcher\": \"srun\"}", "{\"launcher\": \"mpirun\"}", "launcher"},
      {"{\"libraries\": \"cuBLAS 12.1\"}", "{\"libraries\": \"CUDA 13; cuBLAS 13.1\"}",
       "libraries"},
      {"{\"device\": \"G\", \"driver\": \"1\"}", "{\"device\": \"G\", \"driver\": \"2\"}",
       "driver"},
      {"{\"flags\": \"-O2\", \"libraries\": \"CUDA 13\"}",
       "{\"flags\": \"-O2; -O3\", \"libraries\": \"CUDA 13; Open MPI v4\", \"launcher\": \"srun\"}",
       NULL}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    make("a", PAIR, cases[index][0], cases[index][1], 2);
    const char *report = report_of("a"), *what = cases[index][2];
    assert_contains(report, "| cpu-fast (measured) | 2.00 ±0.3% |");
    assert_contains(report, what ? "| 5.00 ±0.3% c |" : "| 5.00 ±0.3% |");
    if (what)
      assert_contains(report, keep(g_strdup_printf("What differs: %s.", what)));
  }
  /* Flags that the experiment asks for are what it measures. */
  make("a", "dataset: iris\nvariants: [serial, {name: cpu-fast, build: {cflags: -O0}}]\n",
       cases[0][0], cases[0][1], 2);
  assert_contains(report_of("a"), "| 5.00 ±0.3% |");
  make("a",
       "dataset: iris\nvariants: [serial, {name: cpu-fast, build: {cflags: -O2}}]\n"
       "claims: [{text: c, ratio: [serial, cpu-fast cflags=-O2]},\n"
       "  {text: t, ratio: [serial, cpu-fast cflags=-O2], at_least: 2}]\n",
       cases[0][1], cases[0][0], 2);
  assert_contains(report_of("a"), "dense); conditions differ |");
  assert_contains(report_of("a"), "| 5.00 ±0.3% c | met, but conditions differ |");
  make("b", PAIR, "{}", "{}", 2);
  make("c", PAIR, "{}", "{\"wrapper\": \"valgrind\"}", 2);
  assert_exit(sombench("compare b c --out out"), 0);
  assert_contains(read_file("out/summary.md"), "conditions differ: wrapper");
}

static const char *sources_of(const char *name) {
  return shell("sed -n 's/^%s //p' '%s'", name, in_build("sources.txt"));
}

static void a_cell_from_other_code_is_stale(void **state) {
  (void)state;
  const char *current = keep(g_strdup_printf("{\"sources\": \"%s\"}", sources_of("serial")));
  make("a", PAIR, current, "{\"sources\": \"older\"}", 2);
  const char *report = report_of("a");
  assert_contains(report,
                  "| serial (measured) | 10.0 ±0.3% |\n| cpu-fast (measured) | 2.00 ±0.3% x |");
  assert_contains(report, "| 5.00 ±0.3% x |");
  assert_contains(read_file("out/report.csv"), "\"stale\"");
  finished listed = sombench("report --stale a");
  assert_exit(listed, 1);
  assert_string_equal(
      listed.out,
      "a: e: cpu-fast: 1 stale\n  on A, run: sombench run FILE --out a\n"
      "On another model of GPU or CPU, first run: sombench compact --drop EXPERIMENT DIR\n");
  assert_string_equal(sombench("report --stale --summary a").out, "a: stale cells: e 1\n");
  make("a", PAIR, current, "{\"method\": \"older\"}", 2);
  assert_contains(report_of("a"), "| 5.00 ±0.3% xc |");
  make("a", "dataset: iris\nvariants: {name: mpi, engine: serial}\n", "{}",
       keep(g_strdup_printf("{\"sources\": \"%s+older\"}", sources_of("mpi"))), 2);
  assert_exit(sombench("report --stale a"), 1);
  make("a", "dataset: iris\n", current, "{}", 2);
  assert_exit(sombench("report --stale a"), 0);
}

static void two_commits_get_a_column_each(void **state) {
  (void)state;
  make("a", PAIR, "{}", "{\"compiler\": \"one\"}", 2);
  make("b", PAIR, "{}", "{\"compiler\": \"two\"}", 4);
  const char *report = report_of("a b");
  assert_contains(report, "| cpu-fast (measured on A, a) | 2.00 ±0.3% |");
  assert_contains(report, "| cpu-fast (measured on A, b) | 4.00 ±0.3% |");
  assert_contains(report, "| cpu-fast (measured on A, b) | 0.500 ±0.3% c |");
}

static void shards_stay_with_their_own_run(void **state) {
  (void)state;
  const char *swept = PAIR "sweep: {rows: [50, 150]}\n", *wrapped = "{\"wrapper\": \"nice\"}";
  make("a", swept, "{}", "{}", 2);
  make("b", swept, wrapped, wrapped, 4);
  shell(
      "for run in a b; do cp -r $run ${run}1; cp -r $run ${run}2; sed -i 3,4d ${run}1/cells.jsonl; "
      "sed -i 1,2d ${run}2/cells.jsonl; done");
  const char *report = report_of("a1 b2 b1 a2");
  assert_contains(report, "measured on A, b2 + b1: cpu-fast");
  assert_contains(report, "| 50 | 10.0 ±0.3% | 2.00 ±0.3% | 10.0 ±0.3% | 4.00 ±0.3% |\n"
                          "| 150 | 10.0 ±0.3% | 2.00 ±0.3% | 10.0 ±0.3% | 4.00 ±0.3% |");
}

static void a_command_in_two_checkouts_is_one_cell(void **state) {
  (void)state;
  shell("mkdir one two");
  const char *experiment =
      "dataset: iris\nvariants: {name: external, label: mine, command: x, folder: ";
  make("a", keep(g_strconcat(experiment, "one}", NULL)), "{}", "{\"sources\": \"1\"}", 2);
  make("b", keep(g_strconcat(experiment, "two}", NULL)), "{}", "{\"sources\": \"2\"}", 4);
  assert_contains(report_of("a b"), "| mine (measured on A, b) | 4.00 ±0.3% |");
  make("b", keep(g_strconcat(experiment, "two, threads: 2}", NULL)), "{}", "{}", 4);
  assert_contains(report_of("a b"), "b ran another version of e. 1 of its cells are not");
}

static void equal_provenance_is_pooled_with_its_drift(void **state) {
  (void)state;
  make("a", PAIR, "{}", "{}", 2);
  make("b", PAIR, "{}", "{}", 2.1);
  /* The two medians give an error of ln(1.05) / 2, and about one degree of freedom: t is 12.7. */
  assert_contains(report_of("a b"), "| cpu-fast (measured) | 2.05 ×/÷1.4 m |");
  assert_contains(report_of("a a"), "| cpu-fast (measured) | 2.00 ±0.3% |");
}

int main(void) {
  const struct CMUnitTest tests[] = {scratch_test(a_ratio_of_unlike_cells_is_marked),
                                     scratch_test(a_cell_from_other_code_is_stale),
                                     scratch_test(two_commits_get_a_column_each),
                                     scratch_test(shards_stay_with_their_own_run),
                                     scratch_test(a_command_in_two_checkouts_is_one_cell),
                                     scratch_test(equal_provenance_is_pooled_with_its_drift)};
  return cmocka_run_group_tests_name("merging", tests, NULL, NULL) != 0;
}
