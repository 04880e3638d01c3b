/* What legends and notes call the things that a figure or a table shows. */
#include "harness/tests/folders.h"

#include "harness/report/script.h"

static const char *drawn(const char *folder, const char *flags) {
  if (!keep(g_find_program_in_path("gnuplot")))
    skip();
  assert_exit(sombench("excerpt '%s' %s --out f.svg", folder, flags), 0);
  return read_file("f.svg");
}

static void unchanged(json_t *line) {
  (void)line;
}

static void gnuplot_reads_any_quotes_back(void **state) {
  (void)state;
  if (!keep(g_find_program_in_path("gnuplot")))
    skip();
  static const char *const texts[] = {"'",   "''",    "a''b", "'a'",
                                      "''a", "\"'\"", "\\'",  "'`true`' @a # ;"};
  for (size_t index = 0; index < G_N_ELEMENTS(texts); index++) {
    g_autoptr(GString) script = g_string_new("set print '-'\nprint ");
    script_quote(script, texts[index]);
    g_string_append_c(script, '\n');
    write_file("s.gp", script->str);
    assert_string_equal(shell("gnuplot s.gp"), texts[index]);
  }
  make_folder_of("out", "dataset: iris\nvariants: [{name: serial, label: \"f''\"}, cublas]\n",
                 unchanged);
  assert_contains(drawn("out", ""), "f''");
}

static void in_doubt(json_t *line) {
  if (text_is(line, "variant", "serial"))
    json_object_set(line, "imprecise", json_true());
  else if (text_is(line, "variant", "cublas"))
    json_object_set_new(line, "clocks", json_pack("[{s:[s]}]", "throttle", "power"));
  json_object_set_new(
      line, "phases",
      json_pack("{s:[f]}", "bmu", text_is(line, "variant", "cuda-naive") ? 2.0 : 0.5));
}

static void a_legend_names_every_doubt(void **state) {
  (void)state;
  make_folder_of(
      "out", "dataset: iris\nsweep: {rows: [50, 100]}\nvariants: [serial, cublas, cuda-naive]\n",
      in_doubt);
  const char *svg = drawn("out", "--show bmu");
  assert_contains(svg, "serial (imprecise)");
  assert_contains(svg, "cublas (throttled)");
  assert_contains(svg, "cuda-naive (slowed by profiling)");
}

static void a_line_over_workers_is_named_for_its_program(void **state) {
  (void)state;
  finished result = sombench("excerpt '%s' --experiment hpsom --group partitions-by-rows --show "
                             "speedup --down workers --at rows=30320 --out t.md",
                             in_checkout("results/h100"));
  assert_exit(result, 0);
  assert_contains(read_file("t.md"), "| devices | published: HPSOM | extrapolated: mpi |");
  make_folder_of(
      "out",
      "dataset: iris\nvariants:\n- {name: mpi, engine: serial, label: 1 rank, ranks: 1}\n"
      "- {name: mpi, engine: serial, label: 2 ranks, ranks: 2}\n"
      "- {name: mpi, engine: cpu-fast, label: 1 core, ranks: 1}\n"
      "- {name: mpi, engine: cpu-fast, label: 2 cores, ranks: 2}\n"
      "published:\n- {label: 1 GPU, seconds: {all: 2}}\n- {label: 2 GPUs, workers: 2, single: 1 "
      "GPU, seconds: {all: 1}}\n",
      unchanged);
  assert_exit(sombench("excerpt out --down workers --out t.md"), 0);
  assert_contains(read_file("t.md"),
                  "| published: the paper | measured: mpi | measured: mpi, from 1 core |");
}

static void with_memory(json_t *line) {
  json_object_set_new(line, "peak_bytes",
                      json_pack("{s:i,s:i}", "host", 1000000, "device", 2000000));
}

static void a_table_gives_its_unit_if_its_title_does_not(void **state) {
  (void)state;
  make_folder_of("out",
                 "dataset: iris\nsweep: {rows: [50, 100]}\nvariants: cublas\ntables:\n"
                 "- {title: Memory by number of rows, show: device_memory}\n- {title: Milliseconds "
                 "an epoch, show: epoch_seconds}\n"
                 "- {title: Problems, show: epoch_seconds}\n",
                 with_memory);
  assert_exit(sombench("PATH=/nowhere report out"), 0);
  assert_contains(read_file("out/tables/e-table-1.md"), "Figures are in MB.");
  assert_lacks(read_file("out/tables/e-table-2.md"), "Figures are in");
  assert_contains(read_file("out/tables/e-table-3.md"), "Figures are in ms.");
}

int main(void) {
  const struct CMUnitTest tests[] = {scratch_test(gnuplot_reads_any_quotes_back),
                                     scratch_test(a_legend_names_every_doubt),
                                     scratch_test(a_line_over_workers_is_named_for_its_program),
                                     scratch_test(a_table_gives_its_unit_if_its_title_does_not)};
  return cmocka_run_group_tests_name("captions", tests, NULL, NULL) != 0;
}
