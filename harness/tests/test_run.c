/* The runner: lines, budgets, resuming, and workers that misbehave. */
#include "harness/tests/support.h"

#include <signal.h>
#include <sys/wait.h>

#define THREE_POINTS "dataset: iris\nsweep: {rows: [30, 60, 90]}\nrepeats: 2\n"

static const char *faulty(const char *fault) {
  return keep(g_strdup_printf("SOMBENCH_WORKERS=%s SOMBENCH_FAULT=%s SOMBENCH_FAULT_ROWS=60",
                              in_build("tests/faulty"), fault));
}

static const char *statuses(const char *folder) {
  GString *text = g_string_new("");
  each_item (cell, cells_in(folder))
    append_item(text, " ", text_at(cell, "status"));
  return keep(g_string_free(text, FALSE));
}

static void a_line_has_its_samples_and_provenance(void **state) {
  (void)state;
  write_file("e.yaml", THREE_POINTS);
  finished result = sombench("run e.yaml --out out");
  assert_exit(result, 0);
  assert_contains(result.err, "s left");
  assert_contains(result.err, "out/report.html");
  assert_contains(result.out, "iris (real, dense)");
  json_t *cell = json_array_get(cells_in("out"), 2);
  assert_int_equal(integer_at(member(cell, "params"), "rows"), 90);
  assert_int_equal(json_array_size(member(cell, "train_samples")), 2);
  assert_true(number_in(member(cell, "samples"), 1) > number_in(member(cell, "train_samples"), 1));
  assert_true(number_in(member(member(cell, "phases"), "bmu"), 0) > 0);
  assert_int_equal(strlen(text_at(member(cell, "provenance"), "sources")), 16);
  finished trained = sombench("train iris --rows 90 --variant serial --out map --json");
  assert_near(number_or(cell, "qe", NAN),
              number_or(keep_json(json_loads(trained.out, 0, NULL)), "qe", NAN), 1e-12);
  assert_int_equal(integer_at(keep_json(json_load_file("out/run.json", 0, NULL)), "format"), 1);
  assert_false(g_file_test("out/.sombench-scratch", G_FILE_TEST_EXISTS));
}

static void a_run_repeats_only_what_no_longer_holds(void **state) {
  (void)state;
  write_file("rows.csv", "1,2\n3,4\n5,7\n");
  write_file("e.yaml", "dataset: {file: rows.csv}\nrepeats: 2\n");
  assert_exit(sombench("run e.yaml --out out"), 0);
  assert_int_equal(rename("out", "moved"), 0);
  assert_contains(sombench("run e.yaml --out moved").err, "1 from an earlier run");
  assert_string_equal(statuses("moved"), "ok");
  write_file("rows.csv", "1,2\n3,4\n5,8\n");
  assert_contains(sombench("run e.yaml --out moved").err, "0 from an earlier run");
  write_file("e.yaml", "dataset: {file: rows.csv}\nrepeats: 3\n");
  assert_contains(sombench("run e.yaml --out moved").err, "0 from an earlier run");
  assert_contains(sombench("%s run e.yaml --out moved", faulty("other-sources")).err,
                  "0 from an earlier run");
  assert_string_equal(statuses("moved"), "ok ok ok ok");
}

static void a_cell_over_budget_is_extrapolated_until_it_may_be_measured(void **state) {
  (void)state;
  write_file("e.yaml",
             "dataset: {name: digits, rows: 600}\nsom: {epochs: 6, map: 4x4}\nrepeats: 1\n");
  finished result = sombench("run e.yaml --out out --cell-budget 0.001");
  assert_contains(result.out, "e: extrapolated");
  json_t *cell = json_array_get(cells_in("out"), 0), *from = member(cell, "extrapolated_from");
  assert_true(flag_at(cell, "extrapolated") && json_is_null(member(cell, "qe")) &&
              json_is_null(member(cell, "te")));
  assert_int_equal(integer_at(from, "rows"), 128);
  assert_int_equal(integer_at(from, "steps"), 3);
  assert_contains(sombench("run e.yaml --out out --cell-budget 0.001").err,
                  "1 from an earlier run");
  assert_lacks(sombench("run e.yaml --out out --cell-budget none").out, "extrapolated");
  assert_true(number_or(json_array_get(cells_in("out"), 1), "qe", 0) > 0);
}

static void whole_epochs_are_never_scaled_up_from_fewer_rows(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: {name: digits, rows: 600}\nrepeats: 1\nbudget: 0.001\n");
  assert_exit(sombench("run e.yaml --out out"), 0);
  assert_int_equal(integer_at(member(last_cell_in("out"), "extrapolated_from"), "rows"), 128);
  shell("echo 'variants: {name: serial, whole_epochs: true}' >>e.yaml");
  assert_exit(sombench("run e.yaml --out out"), 0);
  assert_int_equal(integer_at(member(last_cell_in("out"), "extrapolated_from"), "rows"), 600);
  assert_int_equal(integer_at(member(last_cell_in("out"), "extrapolated_from"), "steps"), 1);
}

static void the_phases_of_whole_epochs_come_from_fewer_rows(void **state) {
  (void)state;
  write_file("spy", "#!/bin/sh\ntee -a jobs | \"$@\"\n");
  write_file("e.yaml", "dataset: {name: digits, rows: 600}\nrepeats: 1\nbudget: 0.001\n"
                       "variants: {name: serial, whole_epochs: true}\n");
  assert_exit(sombench("SOMBENCH_WRAPPER=./spy run e.yaml --out out"), 0);
  const char *profiled = shell("grep '\"phases\":true' jobs");
  assert_contains(profiled, "\"rows\":128");
  assert_lacks(profiled, "\"rows\":600");
}

/* The wrapper logs each start, and says that the contexts took 100 s. */
static void a_cold_run_has_a_new_process_and_includes_its_contexts(void **state) {
  (void)state;
  write_file("fake/worker-cpu",
             keep(g_strdup_printf("#!/bin/sh\necho >>starts\n'%s' | sed -u "
                                  "'s/\"open_seconds\":[^,}]*/\"open_seconds\":100/'\n",
                                  in_build("worker-cpu"))));
  write_file("e.yaml", "dataset: iris\nrepeats: 3\n");
  assert_exit(sombench("SOMBENCH_WORKERS=fake run e.yaml --out out"), 0);
  assert_null(member(last_cell_in("out"), "cold_samples"));
  size_t warm_starts = strlen(read_file("starts"));

  write_file("e.yaml", "dataset: iris\nrepeats: 3\nbudget: 0.001\n"
                       "groups: [{name: plain}, {name: cold, cold: true, over_budget: skip}]\n");
  assert_exit(sombench("SOMBENCH_WORKERS=fake run e.yaml --out out"), 0);
  assert_int_equal(strlen(read_file("starts")), 2 * warm_starts + 3);
  const json_t *cell = last_cell_in("out");
  assert_false(flag_at(cell, "extrapolated"));
  assert_int_equal(json_array_size(member(cell, "cold_samples")), 3);
  each_item (seconds, member(cell, "cold_samples"))
    assert_true(json_number_value(seconds) > 100);
  each_item (seconds, member(cell, "samples"))
    assert_true(json_number_value(seconds) < 100);
}

static void a_skip_is_stored_once_for_each_build(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: digits\nbudget: 0.001\nover_budget: skip\n");
  assert_exit(sombench("run e.yaml --out out"), 1);
  assert_exit(sombench("run e.yaml --out out"), 1);
  assert_string_equal(statuses("out"), "skipped");
  assert_exit(sombench("%s run e.yaml --out out", faulty("other-sources")), 1);
  assert_string_equal(statuses("out"), "skipped skipped");
}

static void no_repeats_give_quality_and_no_time(void **state) {
  (void)state;
  write_file("e.yaml",
             "dataset: digits\nrepeats: 0\nbudget: 0.001\ntables: {show: [seconds, qe]}\n");
  finished result = sombench("run e.yaml --out out");
  assert_exit(result, 0);
  assert_contains(result.err, "not timed");
  assert_lacks(result.out, "nan");
  json_t *cell = json_array_get(cells_in("out"), 0);
  assert_true(number_or(cell, "qe", 0) > 0 && member(cell, "checks"));
  assert_int_equal(json_array_size(member(cell, "samples")), 0);
  assert_contains(sombench("run e.yaml --out out").err, "1 from an earlier run");
  write_file("e.yaml", "dataset: digits\nrepeats: 1\n");
  assert_contains(sombench("run e.yaml --out out").err, "0 from an earlier run");
}

/* The real worker, behind a filter that puts fixed times in its replies. */
static void extrapolation_scales_the_steps_and_not_the_upload(void **state) {
  (void)state;
  write_file(
      "fake/worker-cpu",
      keep(g_strdup_printf(
          "#!/bin/sh\n%s | while read -r line; do sleep 0.01; printf '%%s\\n' \"$line\" | sed "
          "'s/\"seconds\":{[^}]*}/\"seconds\":{\"upload\":1e-4,\"steps\":1e-3}/'; done\n",
          in_build("worker-cpu"))));
  write_file("e.yaml", "dataset: {name: blobs, rows: 1280, dims: 2}\nsom: {epochs: 30, map: "
                       "2x2}\nrepeats: 1\nbudget: 0.001\n");
  assert_exit(sombench("SOMBENCH_WORKERS=fake run e.yaml --out out"), 0);
  json_t *cell = json_array_get(cells_in("out"), 0), *from = member(cell, "extrapolated_from");
  double factor =
      1280.0 / (double)integer_at(from, "rows") * 30 / (double)integer_at(from, "steps");
  assert_true(factor > 10);
  assert_near(number_in(member(cell, "samples"), 0), 1e-4 + 1e-3 * factor, 1e-8);
}

/* A probe takes a codebook of its own, which here is 20 MB. */
static void a_timed_run_does_not_inherit_the_probes_memory(void **state) {
  (void)state;
  write_file("spy/worker-cpu",
             keep(g_strdup_printf("#!/bin/sh\n'%s' | tee replies\n", in_build("worker-cpu"))));
  write_file(
      "e.yaml",
      "dataset: {name: blobs, rows: 2, dims: 2000}\nsom: {map: 50x50, epochs: 1}\nrepeats: 1\n");
  assert_exit(
      sombench("SOMBENCH_WORKERS=spy ASAN_OPTIONS=quarantine_size_mb=0 run e.yaml --out out"), 0);
  const char *most = shell("grep -o '\"host\":[0-9]*' replies | cut -d: -f2 | sort -n | tail -n 1");
  if (!*most)
    skip(); /* this kernel cannot forget a peak */
  assert_true(number_or(member(last_cell_in("out"), "peak_bytes"), "host", NAN) <
              g_ascii_strtod(most, NULL) - 1e7);
}

static void a_bad_worker_fails_its_own_cell_only(void **state) {
  (void)state;
  write_file("e.yaml", THREE_POINTS "timeout: 3\n");
  static const char *const cases[][3] = {{"crash", "ok failed ok", "the worker died"},
                                         {"error", "ok failed ok", "caught fire"},
                                         {"hang", "ok timeout ok", "no answer in 3 s"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    finished result = sombench("%s run e.yaml --out %s", faulty(cases[index][0]), cases[index][0]);
    assert_exit(result, 1);
    assert_string_equal(statuses(cases[index][0]), cases[index][1]);
    assert_contains(result.out, cases[index][2]);
    assert_true(no_live_workers());
  }
  assert_exit(sombench("%s run e.yaml --out crash", faulty("none")), 0);
  assert_string_equal(statuses("crash"), "ok failed ok ok");
}

static bool one_cell_is_stored(void) {
  return json_array_size(cells_in("out")) == 1;
}

static void stop_and_resume(int signal_number) {
  write_file("e.yaml", THREE_POINTS);
  GPid pid = start_sombench(keep(g_strconcat(faulty("hang"), " run e.yaml --out out", NULL)));
  await(one_cell_is_stored);
  assert_false(no_live_workers());
  finished rival = sombench("run e.yaml --out out");
  kill(pid, signal_number);
  int status = 0;
  waitpid(pid, &status, 0);
  assert_exit(rival, 2);
  assert_contains(rival.err, "another run is writing here");
  assert_true(signal_number == SIGKILL ? WIFSIGNALED(status) : WEXITSTATUS(status) == 130);
  await(no_live_workers);

  write_file("out/cells.jsonl",
             keep(g_strconcat(read_file("out/cells.jsonl"), "{\"key\":\"torn", NULL)));
  finished resumed = sombench("%s run e.yaml --out out", faulty("none"));
  assert_contains(resumed.err, "3 cells ok (1 from an earlier run)");
  assert_contains(resumed.err, "cells.jsonl:2: passed over");
  assert_string_equal(statuses("out"), "ok ok ok");
}

static void ctrl_c_loses_no_finished_cell(void **state) {
  (void)state;
  stop_and_resume(SIGINT);
}

static void kill_9_loses_no_finished_cell(void **state) {
  (void)state;
  stop_and_resume(SIGKILL);
}

static void max_time_stops_and_reports(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: iris\nsweep: {rows: [60, 90]}\n");
  finished result = sombench("%s run e.yaml --out out --max-time 1", faulty("hang"));
  assert_exit(result, 1);
  assert_contains(result.err, "the same command runs the rest");
  assert_contains(result.out, "not run yet");
  assert_true(no_live_workers());
}

static void a_missing_variant_is_skipped_unless_required(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: iris\nvariants: [serial, cublas]\nrepeats: 1\n");
  assert_exit(sombench("%s run e.yaml --out out", faulty("none")), 0);
  assert_exit(sombench("%s run e.yaml --out out --require cublas", faulty("none")), 1);
  assert_exit(sombench("%s run e.yaml --out out --variant cublas", faulty("none")), 1);
  assert_string_equal(statuses("out"), "skipped ok");
  /* Nor does a skip hide what an earlier run measured. */
  assert_exit(sombench("SOMBENCH_WORKERS=nowhere run e.yaml --out out"), 1);
  assert_string_equal(statuses("out"), "skipped ok");
  json_t *listed =
      keep_json(json_loads(sombench("%s variants --json", faulty("none")).out, 0, NULL));
  assert_true(flag_at(find_item(listed, "name", "serial"), "available"));
  assert_false(flag_at(find_item(listed, "name", "cublas"), "available"));
  assert_contains(text_at(find_item(listed, "name", "cublas"), "reason"), "not built");
}

static void opencl_takes_the_finest_memory_of_the_platform_named(void **state) {
  (void)state;
  if (!g_file_test(in_build("worker-opencl"), G_FILE_TEST_EXISTS))
    skip();
  write_file("e.yaml", "dataset: iris\nsom: {algorithm: online, steps: 9}\nrepeats: 1\n"
                       "variants: {name: opencl-svm, platform: [nowhere, pocl]}\n");
  assert_exit(sombench("run e.yaml --out out"), 0);
  assert_string_equal(statuses("out"), "skipped ok");
  assert_contains(text_at(json_array_get(cells_in("out"), 0), "reason"),
                  "a platform named nowhere");
  json_t *cell = json_array_get(cells_in("out"), 1);
  assert_string_equal(text_at(member(cell, "facts"), "memory"), "fine");
  assert_true(number_in(member(member(cell, "phases"), "distance"), 0) > 0);
}

static void require_real_refuses_a_stand_in(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: {name: tax, rows: 9}\nrepeats: 1\n");
  assert_exit(sombench("run e.yaml --out out --require-real"), 2);
  assert_contains(sombench("run e.yaml --out out").out, "tax (stand-in, dense)");
}

static void shards_cover_the_cells_once_and_merge(void **state) {
  (void)state;
  write_file("e.yaml", THREE_POINTS);
  assert_exit(sombench("run e.yaml --out a --shard 1/2"), 0);
  assert_contains(sombench("run e.yaml --out b --shard 2/2").out, "not run yet");
  assert_string_equal(statuses("a"), "ok ok");
  assert_string_equal(statuses("b"), "ok");
  finished merged = sombench("report a b --out both");
  assert_exit(merged, 0);
  assert_lacks(merged.out, "not run yet");
  assert_contains(read_file("both/report.md"), "| 60 |");
}

static void build_flags_reach_the_worker(void **state) {
  (void)state;
  write_file(
      "e.yaml",
      "dataset: iris\nrepeats: 1\nvariants: {name: serial, build: {cflags: -O0 -DFOR_A_TEST}}\n");
  assert_exit(sombench("--unset=SOMBENCH_WORKERS run e.yaml --out out"), 0);
  assert_contains(text_at(member(json_array_get(cells_in("out"), 0), "provenance"), "flags"),
                  "-O0 -DFOR_A_TEST");
  write_file("e.yaml", "dataset: iris\nbuild: {cflags: -fno-such-flag}\n");
  finished broken = sombench("--unset=SOMBENCH_WORKERS run e.yaml --out out");
  assert_exit(broken, 1);
  assert_contains(broken.err, "no-such-flag");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(a_line_has_its_samples_and_provenance),
      scratch_test(a_run_repeats_only_what_no_longer_holds),
      scratch_test(a_cell_over_budget_is_extrapolated_until_it_may_be_measured),
      scratch_test(whole_epochs_are_never_scaled_up_from_fewer_rows),
      scratch_test(the_phases_of_whole_epochs_come_from_fewer_rows),
      scratch_test(a_cold_run_has_a_new_process_and_includes_its_contexts),
      scratch_test(a_skip_is_stored_once_for_each_build),
      scratch_test(no_repeats_give_quality_and_no_time),
      scratch_test(extrapolation_scales_the_steps_and_not_the_upload),
      scratch_test(a_timed_run_does_not_inherit_the_probes_memory),
      scratch_test(a_bad_worker_fails_its_own_cell_only),
      scratch_test(ctrl_c_loses_no_finished_cell),
      scratch_test(kill_9_loses_no_finished_cell),
      scratch_test(max_time_stops_and_reports),
      scratch_test(a_missing_variant_is_skipped_unless_required),
      scratch_test(opencl_takes_the_finest_memory_of_the_platform_named),
      scratch_test(require_real_refuses_a_stand_in),
      scratch_test(shards_cover_the_cells_once_and_merge),
      scratch_test(build_flags_reach_the_worker)};
  return cmocka_run_group_tests_name("run", tests, NULL, NULL) != 0;
}
