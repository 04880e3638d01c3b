/* When a stored cell is measured again, which line a report shows, and under which card. */
#include "harness/base/list.h"
#include "harness/tests/support.h"

#define ONE_CELL "dataset: iris\nrepeats: 2\n"

static bool is_reused(const char *before, const char *flags) {
  finished result = sombench("%s run e.yaml --out out %s", before, flags);
  assert_exit(result, 0);
  return !strstr(result.err, "(0 from an earlier run)");
}

static const char *with_cards(const char *variables) {
  return keep(g_strdup_printf("--unset=CUDA_VISIBLE_DEVICES LD_LIBRARY_PATH=%s %s",
                              in_build("tests/cards"), variables));
}

static const char *provenance_of_last(const char *key) {
  return text_at(member(last_cell_in("out"), "provenance"), key);
}

static void run_on_data(const char *rows, const char *before) {
  write_file("rows.csv", rows);
  sombench("%s run e.yaml --out out", before);
}

static void data_that_comes_back_has_its_own_figures(void **state) {
  (void)state;
  const char *first = "1,2\n3,4\n5,7\n9,9\n", *second = "10,20\n30,40\n50,70\n0,0\n";
  write_file("e.yaml", "dataset: {file: rows.csv}\nsom: {map: 2x1}\nrepeats: 2\n");
  run_on_data(first, "");
  const char *figures = read_file("out/report.csv");
  shell("cp -r out first");
  run_on_data(second, "");
  assert_string_not_equal(read_file("out/report.csv"), figures);
  run_on_data(first, "");
  assert_string_equal(read_file("out/report.csv"), figures);
  assert_lacks(sombench("compare first out").out, "missing");
  /* Nor does a cell that cannot run show the figures of other data. */
  run_on_data(second, "");
  run_on_data(first, "SOMBENCH_WORKERS=nowhere");
  assert_string_equal(read_file("out/report.csv"), figures);
  run_on_data("7,7\n8,8\n", "SOMBENCH_WORKERS=nowhere");
  assert_lacks(read_file("out/report.csv"), "QE");
}

static void other_conditions_are_measured_again(void **state) {
  (void)state;
  write_file("e.yaml", ONE_CELL);
  static const char *const conditions[] = {"SOMBENCH_WRAPPER=nice", "OMP_NUM_THREADS=3",
                                           "OPENBLAS_NUM_THREADS=1", "CUDA_LAUNCH_BLOCKING=1"};
  for (size_t index = 0; index < G_N_ELEMENTS(conditions); index++) {
    assert_false(is_reused(conditions[index], ""));
    assert_true(is_reused(conditions[index], ""));
    assert_false(is_reused("", ""));
  }
  assert_true(is_reused("EDITOR=ed", "--launcher 'srun -n {ranks}'"));
  assert_false(is_reused("", "--force"));
  assert_false(is_reused(with_cards("MOCK_DRIVER=1.0"), ""));
  assert_true(is_reused(with_cards("MOCK_DRIVER=1.0"), ""));
  assert_false(is_reused(with_cards("MOCK_DRIVER=2.0"), ""));
}

static void fewer_cores_are_measured_again(void **state) {
  (void)state;
  write_file("e.yaml", ONE_CELL);
  write_one_core();
  assert_false(is_reused("", ""));
  if (number_or(member(last_cell_in("out"), "provenance"), "cores", 0) <= 1)
    skip();
  assert_contains(shell("./one-core \"$2\" run e.yaml --out out 2>&1"), "(0 from an earlier run)");
  assert_false(is_reused("", ""));
}

static void another_launcher_is_measured_again(void **state) {
  (void)state;
  if (!g_file_test(in_build("worker-mpi"), G_FILE_TEST_EXISTS))
    skip();
  write_file("e.yaml", ONE_CELL "variants: {name: mpi, ranks: 1}\n");
  assert_false(is_reused("", "--launcher 'mpirun --allow-run-as-root -np {ranks}'"));
  assert_false(is_reused("", ""));
  assert_true(is_reused("", ""));
}

static void another_method_start_or_library_is_measured_again(void **state) {
  (void)state;
  write_file("e.yaml", ONE_CELL);
  assert_false(is_reused("", ""));
  static const char *const keys[] = {"method", "start", "libraries", "sources"};
  for (size_t index = 0; index < G_N_ELEMENTS(keys); index++) {
    assert_true(*provenance_of_last(keys[index]));
    shell("sed -i 's/\"%s\":\"/&older/' out/cells.jsonl", keys[index]);
    assert_false(is_reused("", ""));
  }
}

static void each_card_keeps_its_own_results(void **state) {
  (void)state;
  write_file("e.yaml", ONE_CELL);
  static const char *const cases[][2] = {{"CUDA_VISIBLE_DEVICES=0", "Small"},
                                         {"CUDA_VISIBLE_DEVICES=1,0", "Large"},
                                         {"CUDA_VISIBLE_DEVICES=MIG-l", "Large MIG 1g.5gb"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    assert_false(is_reused(with_cards(cases[index][0]), ""));
    assert_string_equal(provenance_of_last("gpu"), cases[index][1]);
  }
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    assert_true(is_reused(with_cards(cases[index][0]), ""));
    assert_contains(read_file("out/report.md"),
                    keep(g_strdup_printf("serial (measured on %s)", cases[index][1])));
  }
  assert_false(is_reused(with_cards("MOCK_CUDA=1"), "--force"));
  assert_string_equal(provenance_of_last("gpu"), "Large");
}

static void a_cell_is_filed_under_the_card_on_its_bus(void **state) {
  (void)state;
  write_file("e.yaml", ONE_CELL);
  static const char *const names[] = {"Large", "Large MIG 2g.10gb"};
  for (size_t index = 0; index < G_N_ELEMENTS(names); index++) {
    write_file("fake/worker-cpu",
               keep(g_strdup_printf("#!/bin/sh\n'%s' | sed -u 's/\"facts\":{/&\"bus\":"
                                    "\"0000:02:00.0\",\"device\":\"%s\"/'\n",
                                    in_build("worker-cpu"), names[index])));
    assert_false(is_reused(with_cards("SOMBENCH_WORKERS=fake"), ""));
    assert_string_equal(provenance_of_last("gpu"), names[index]);
    assert_int_equal(integer_at(json_array_get(member(last_cell_in("out"), "clocks"), 0), "sm_mhz"),
                     1001);
  }
}

static void compact_drops_only_what_no_report_shows(void **state) {
  (void)state;
  write_file("e.yaml", ONE_CELL "sweep: {rows: [50, 150]}\n");
  is_reused(with_cards(""), "");
  is_reused("", "");
  shell("printf '{\"key\":\"torn' >>out/cells.jsonl");
  is_reused("", "--force --point 50");
  const char *figures = shell("sort out/report.csv"), *kept = shell("sed '3d;5d' out/cells.jsonl");
  finished result = sombench("compact out");
  assert_exit(result, 0);
  assert_contains(result.err, "kept 4 lines, and dropped 2");
  assert_string_equal(shell("cat out/cells.jsonl"), kept);
  assert_lacks(sombench("report out").err, "passed over");
  assert_string_equal(shell("sort out/report.csv"), figures);
  assert_true(is_reused("", ""));
  /* What someone may yet repair is not torn. */
  shell("sed -i '1s/\"status\":/\"status\"/; 2s/\"status\"/\"statsu\"/' out/cells.jsonl");
  is_reused("", "--force");
  const char *damaged = shell("head -n 2 out/cells.jsonl");
  assert_contains(sombench("compact out").err, "dropped 2");
  assert_contains(read_file("out/cells.jsonl"), damaged);
  assert_exit(sombench("compact nowhere"), 2);
  assert_false(g_file_test("nowhere", G_FILE_TEST_EXISTS));
  assert_contains(shell("flock out/cells.jsonl \"$2\" compact out 2>&1 || true"), "another run");
}

static void a_dropped_experiment_leaves_the_cells_that_another_has(void **state) {
  (void)state;
  write_file("e.yaml", ONE_CELL "name: stays\nsweep: {rows: [50, 100]}\n");
  write_file("f.yaml", ONE_CELL "name: goes\nsweep: {rows: [100, 150]}\n");
  assert_exit(sombench("run e.yaml f.yaml --out out"), 0);
  const char *before = shell("cat out/run.json out/cells.jsonl");
  finished refused = sombench("compact --drop goes,typo out");
  assert_exit(refused, 2);
  assert_contains(refused.err, "no experiment \"typo\"");
  assert_string_equal(shell("cat out/run.json out/cells.jsonl"), before);

  const char *kept = shell("head -n 2 out/cells.jsonl");
  assert_contains(sombench("compact --drop goes out").err, "kept 2 lines, and dropped 1");
  assert_string_equal(shell("cat out/cells.jsonl"), kept);
  assert_lacks(read_file("out/run.json"), "goes");
  assert_contains(sombench("run e.yaml --out out").err, "2 from an earlier run");
}

static void a_dropped_experiment_leaves_the_report(void **state) {
  (void)state;
  write_file("e.yaml", ONE_CELL "name: stays\nsweep: {rows: [50, 100]}\n");
  write_file("f.yaml", ONE_CELL "name: goes\nsweep: {rows: [100, 150]}\n");
  assert_exit(sombench("run e.yaml --out out"), 0);
  write_file("out/tables/mine.csv", "");
  const char *files = shell("find out | sort");
  assert_exit(sombench("run f.yaml --out out"), 0);
  assert_contains(shell("ls out/tables"), "goes");
  assert_exit(sombench("compact --drop goes out"), 0);
  assert_string_equal(shell("find out | sort"), files);
  assert_lacks(shell("cat out/report.* out/run.json"), "goes ");
  assert_exit(sombench("compact --drop stays out"), 0);
  assert_string_equal(shell("ls out/tables"), "mine.csv");
}

static void dropping_removes_no_file_of_the_user(void **state) {
  (void)state;
  write_file("e.yaml", ONE_CELL "name: goes\nsweep: {rows: [50, 100]}\n");
  assert_exit(sombench("run e.yaml --out out"), 0);
  shell("cd out && touch tables/mine.tex tables/goes-table-1.pdf figures/goes-figure-1.csv && "
        "printf '%%s\\n' '\\input{tables/mine}' >>report.tex");
  assert_exit(sombench("compact --drop goes out"), 0);
  assert_string_equal(shell("cd out && echo figures/* tables/*"),
                      "figures/goes-figure-1.csv tables/goes-table-1.pdf tables/mine.tex");
}

static void a_run_that_measures_stores_and_shows_its_wall_time(void **state) {
  (void)state;
  write_file("e.yaml", ONE_CELL "sweep: {rows: [50, 100, 150]}\n");
  assert_contains(sombench("run e.yaml --out out --point 50").err, "0 skipped, in ");
  assert_exit(sombench("run e.yaml --out out"), 0);
  assert_exit(sombench("run e.yaml --out out"), 0);
  json_t *times = member(keep_json(json_load_file("out/run.json", 0, NULL)), "wall_times");
  assert_int_equal(json_array_size(times), 2);
  json_t *last = json_array_get(times, 1);
  assert_true(number_or(last, "seconds", 0) >=
              number_in(member(last_cell_in("out"), "samples"), 0));
  assert_contains(read_file("out/report.md"), "to measure 1 and reuse 0 of 3 cells\n");
  assert_contains(read_file("out/report.md"),
                  interned("e (full), ending %s: %.1f s, to measure 2 and reuse 1 of 3 cells\n",
                           text_at(last, "time"), number_or(last, "seconds", 0)));
}

static void the_command_for_stale_cells_measures_just_those(void **state) {
  (void)state;
  write_file("e.yaml", ONE_CELL "groups:\n- {name: a b, sweep: {rows: [50, 100]}}\n"
                                "- {name: c, sweep: {rows: [150]}}\n");
  assert_exit(sombench("run e.yaml --group 'a b' --profile quick --out out"), 0);
  shell("sed -i '1s/\"method\":\"/&older/' out/cells.jsonl");
  finished listed = sombench("report --stale out");
  assert_exit(listed, 1);
  assert_contains(listed.out, "run: sombench run FILE --profile quick --group 'a b' --out out\n");
  const char *flags = strstr(listed.out, "--profile");
  assert_contains(sombench("run e.yaml %.*s", (int)strcspn(flags, "\n"), flags).err,
                  "2 cells ok (1 from an earlier run)");
  assert_exit(sombench("report --stale out"), 0);
}

static void the_notice_of_stale_cells_fails_only_if_it_is_broken(void **state) {
  (void)state;
  write_file("e.yaml", ONE_CELL);
  assert_exit(sombench("run e.yaml --out results/kept"), 0);
  const char *make = "MAKEFLAGS= make -s -f \"$1/mk/docs.mk\" BUILD=\"${2%/*}\"";
  assert_string_equal(shell("%s stale", make), "no stored cell is stale");
  shell("sed -i 's/\"method\":\"/&older/' results/kept/cells.jsonl; ! %s stale", make);
  assert_contains(shell("%s stale-notice", make), "results/kept: stale cells: e 1\nnotice: ");
  shell("echo { >results/kept/run.json; ! %s stale-notice", make);
}

static void claims_change_without_measuring_unless_that_hides_a_cell(void **state) {
  (void)state;
  write_file("e.yaml", ONE_CELL "sweep: {rows: [50, 100]}\n");
  assert_exit(sombench("run e.yaml --out out --report-only"), 2);
  assert_false(g_file_test("out", G_FILE_TEST_EXISTS));
  is_reused(with_cards(""), "");
  const char *cells = read_file("out/cells.jsonl"), *host = shell("grep '\"gpu\"' out/run.json");
  shell("echo 'claims: {text: Later, series: serial, at: {rows: 100}, over: {rows: 50}}' >>e.yaml");
  finished result = sombench("run e.yaml --out out --report-only");
  assert_exit(result, 0);
  assert_contains(result.out, "Later");
  assert_string_equal(read_file("out/cells.jsonl"), cells);
  assert_string_equal(shell("grep '\"gpu\"' out/run.json"), host);

  const char *run = read_file("out/run.json");
  write_file("e.yaml", ONE_CELL "sweep: {rows: [50, 150]}\n");
  assert_contains(sombench("run e.yaml --out out --report-only").err, "no longer has");
  assert_string_equal(read_file("out/run.json"), run);
}

static void a_run_says_when_it_takes_measured_cells_out_of_the_report(void **state) {
  (void)state;
  write_file("e.yaml", "som: {map: 2x1}\nrepeats: 2\n"
                       "groups: [{name: a, dataset: tweets}, {name: b, dataset: iris}]\n");
  write_file("data/tw_ny/train.csv", "1,2,5\n0,0,1\n");
  write_file("data/tw_ny/validation.csv", "1,2,2\n");
  write_file("data/tw_ny/test.csv", "2,1,3\n");
  assert_exit(sombench("run e.yaml --out out"), 0);
  const char *figures = read_file("out/report.csv"), *other = "run e.yaml --group b --out out";
  assert_lacks(sombench("%s", other).err, "leave out");
  shell("mv data away");
  assert_contains(sombench("%s", other).err, "out: reports will leave out 1 of its measured cells");
  assert_string_not_equal(read_file("out/report.csv"), figures);
  shell("mv away data");
  assert_lacks(sombench("%s", other).err, "leave out");
  assert_string_equal(read_file("out/report.csv"), figures);
  shell("sed -i s/2x1/1x2/ e.yaml");
  assert_contains(sombench("%s", other).err, "leave out 2 of");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(data_that_comes_back_has_its_own_figures),
      scratch_test(other_conditions_are_measured_again),
      scratch_test(fewer_cores_are_measured_again),
      scratch_test(another_launcher_is_measured_again),
      scratch_test(another_method_start_or_library_is_measured_again),
      scratch_test(each_card_keeps_its_own_results),
      scratch_test(a_cell_is_filed_under_the_card_on_its_bus),
      scratch_test(compact_drops_only_what_no_report_shows),
      scratch_test(a_dropped_experiment_leaves_the_cells_that_another_has),
      scratch_test(a_dropped_experiment_leaves_the_report),
      scratch_test(dropping_removes_no_file_of_the_user),
      scratch_test(a_run_that_measures_stores_and_shows_its_wall_time),
      scratch_test(the_command_for_stale_cells_measures_just_those),
      scratch_test(the_notice_of_stale_cells_fails_only_if_it_is_broken),
      scratch_test(claims_change_without_measuring_unless_that_hides_a_cell),
      scratch_test(a_run_says_when_it_takes_measured_cells_out_of_the_report)};
  return cmocka_run_group_tests_name("provenance", tests, NULL, NULL) != 0;
}
