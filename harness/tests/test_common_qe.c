/* The time to a common QE, and the verified runs that the columns of a point share. */
#include "harness/tests/support.h"

#define PROBLEM "dataset: {name: blobs, rows: 400, dims: 4}\nrepeats: 2\n"
#define SHOWN "leaderboard: {show: [qe_seconds, qe_epochs]}\n"
#define MINE "{name: external, label: mine, command: sh mine.sh}"

/* The CPU worker, with its jobs logged and then edited by a sed script. */
static void write_worker(const char *edit) {
  write_file("mine.sh",
             keep(g_strdup_printf("tee -a jobs | sed -u 's/\"external\"/\"serial\"/; %s' | '%s'\n",
                                  edit, in_build("worker-cpu"))));
}

static const json_t *line_of(const char *folder, const char *name, const char *key,
                             const char *value) {
  const json_t *found = NULL;
  each_item (line, cells_in(folder))
    if (text_is(line, "variant", name) && (!key || text_is(member(line, "params"), key, value)))
      found = line;
  assert_non_null(found);
  return found;
}

static double qe_after(int64_t epochs, const char *map) {
  write_file("short.yaml",
             keep(g_strdup_printf(PROBLEM "som: {map: %s, epochs: %" PRId64 "}\n", map, epochs)));
  assert_exit(sombench("run short.yaml --out short"), 0);
  return number_or(last_cell_in("short"), "qe", NAN);
}

static void the_shortest_schedule_that_reaches_each_points_qe_is_timed(void **state) {
  (void)state;
  write_file("e.yaml", PROBLEM "som: {epochs: 40}\nsweep: {map: [8x8, 12x12]}\n"
                               "variants: [serial, cpu-fast]\n" SHOWN);
  assert_exit(sombench("run e.yaml --out out"), 0);
  static const char *const maps[] = {"8x8", "12x12"};
  static const int64_t lengths[] = {2, 3, 4, 6, 8, 12, 16, 24, 32, 40};
  for (size_t map = 0; map < G_N_ELEMENTS(maps); map++) {
    const json_t *fast = line_of("out", "cpu-fast", "map", maps[map]);
    const json_t *found = member(line_of("out", "serial", "map", maps[map]), "common_qe");
    double goal = number_or(found, "qe", NAN);
    assert_near(goal, 1.05 * number_or(fast, "qe", NAN), 1e-4);
    assert_near(number_or(member(fast, "common_qe"), "qe", NAN), goal, 0);
    size_t first = 0;
    while (first + 1 < G_N_ELEMENTS(lengths) && qe_after(lengths[first], maps[map]) > goal)
      first++;
    assert_true(first > 0);
    assert_int_equal(integer_at(found, "epochs"), lengths[first]);
    assert_int_equal(json_array_size(member(found, "samples")), 2);
  }
}

static void it_is_measured_only_where_it_is_named(void **state) {
  (void)state;
  write_file("e.yaml", PROBLEM "som: {map: 4x4}\n");
  assert_exit(sombench("run e.yaml --out out"), 0);
  assert_lacks(read_file("out/cells.jsonl"), "common_qe");
  write_file("e.yaml", PROBLEM "som: {map: 4x4}\n" SHOWN);
  assert_contains(sombench("run e.yaml --out out").err, "(0 from an earlier run)");
  assert_contains(read_file("out/cells.jsonl"), "common_qe");
  assert_contains(sombench("run e.yaml --out out").err, "(1 from an earlier run)");
  shell("sed -i 's/\"samples\":\\[[^]]*\\]}/\"samples\":[-1]}/' out/cells.jsonl");
  assert_contains(sombench("report out").err, "common_qe.samples: -1 seconds is no time");
}

static void a_code_that_falls_short_gets_no_time(void **state) {
  (void)state;
  write_worker(
      "s/\"probe\":\\[[0-9,]*\\]/\"probe\":[]/; s/\"radius\":\\[[^]]*\\]/\"radius\":[4,3]/");
  write_file("e.yaml", PROBLEM "som: {map: 8x8, epochs: 5}\nvariants: [" MINE "]\n" SHOWN);
  assert_exit(sombench("run e.yaml --out out"), 0);
  assert_contains(read_file("out/report.md"),
                  "is unavailable for mine: it does not reach the common QE.");
  write_file("e.yaml", PROBLEM "som: {map: 4x4, algorithm: online}\n" SHOWN);
  assert_exit(sombench("run e.yaml --out online"), 0);
  assert_contains(read_file("online/report.md"), "only batch SOMs");
}

static void an_extrapolated_cell_keeps_to_its_budget(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: {name: blobs, rows: 4000, dims: 16}\nrepeats: 2\n"
                       "som: {map: 20x20, epochs: 20}\n" SHOWN);
  assert_exit(sombench("run e.yaml --out out --cell-budget 0.001"), 0);
  assert_true(flag_at(last_cell_in("out"), "extrapolated"));
  assert_contains(read_file("out/report.md"), "its budget ran out");
}

/* The wrapper logs the jobs of the built-in workers. */
static void the_columns_of_a_point_share_one_verified_run(void **state) {
  (void)state;
  write_worker("s/\"probe\":\\[[0-9,]*\\]/\"probe\":[]/");
  write_file("wrapper.sh", "tee -a built-in-jobs | \"$@\"\n");
  static const char *const others[] = {"", "cpu-fast, "};
  for (size_t index = 0; index < G_N_ELEMENTS(others); index++) {
    write_file("e.yaml", keep(g_strdup_printf(PROBLEM "som: {map: 3x3}\nvariants: [%s" MINE
                                                      ", {name: external, command: sh mine.sh "
                                                      "again}]\n" SHOWN,
                                              others[index])));
    shell("rm -rf built-in-jobs out");
    assert_exit(sombench("'SOMBENCH_WRAPPER=sh wrapper.sh' run e.yaml --out out"), 0);
    assert_lacks(read_file("out/cells.jsonl"), "suspect");
    assert_string_equal(shell("grep '\"probe\":\\[0' built-in-jobs | grep -c -e -fast"), "1");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(the_shortest_schedule_that_reaches_each_points_qe_is_timed),
      scratch_test(it_is_measured_only_where_it_is_named),
      scratch_test(a_code_that_falls_short_gets_no_time),
      scratch_test(an_extrapolated_cell_keeps_to_its_budget),
      scratch_test(the_columns_of_a_point_share_one_verified_run)};
  return cmocka_run_group_tests_name("common QE", tests, NULL, NULL) != 0;
}
