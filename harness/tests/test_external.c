/* External variants. The program under test is the CPU worker, behind a script. */
#include "harness/tests/support.h"

#include "harness/base/tool.h"

#define AS_SERIAL "s/\"external\"/\"serial\"/"
#define NO_PROBES "; s/\"probe\":\\[[0-9,]*\\]/\"probe\":[]/"

/* `jobs` and `replies` are sed scripts. */
static void write_worker(const char *worker, const char *jobs, const char *replies) {
  assert_true(make_folder("mine", NULL));
  write_file("mine/my som.sh",
             keep(g_strdup_printf("printf '%%s\\n' \"$@\" >arguments\n"
                                  "sed -u '" AS_SERIAL "%s' | '%s' | sed -u '%s'\n",
                                  jobs, in_build(worker), replies)));
}

static finished run_mine(const char *environment, const char *keys) {
  write_file("mine/e.yaml",
             keep(g_strconcat("dataset: iris\nrepeats: 2\n", keys,
                              "\nvariants:\n- serial\n- {name: external, label: mine, "
                              "command: [sh, my som.sh, '$HOME; x', \"it's\"]}\n",
                              NULL)));
  return sombench("%s run mine/e.yaml --out out", environment);
}

static json_t *last_of(const char *name) {
  json_t *found = NULL;
  each_item (line, cells_in("out"))
    found = text_is(line, "variant", name) ? line : found;
  assert_non_null(found);
  return found;
}

static void a_command_starts_beside_its_file_and_is_checked(void **state) {
  (void)state;
  write_worker("worker-cpu", "", "");
  finished result = run_mine("", "");
  assert_exit(result, 0);
  assert_string_equal(read_file("mine/arguments"), "$HOME; x\nit's\n");
  assert_int_equal(integer_at(member(last_of("external"), "checks"), "rows"), 600);
  assert_int_equal(json_array_size(member(last_of("external"), "samples")), 2);
  assert_lacks(result.out, "unverified");
}

static void a_wrong_command_fails_its_check(void **state) {
  (void)state;
  write_worker("tests/faulty/worker-cpu", "", "");
  assert_exit(run_mine("SOMBENCH_FAULT=skipped-update", ""), 1);
  assert_contains(text_at(last_of("external"), "reason"), "wrong update");
}

static void one_without_probes_is_marked_everywhere(void **state) {
  (void)state;
  write_worker("worker-cpu", NO_PROBES, "");
  finished result = run_mine("", "claims: {text: t, ratio: [serial, mine]}");
  assert_exit(result, 0);
  assert_true(flag_at(last_of("external"), "unverified"));
  assert_null(member(last_of("external"), "checks"));
  assert_near(number_or(last_of("external"), "qe", 0), number_or(last_of("serial"), "qe", 1), 0);
  assert_contains(result.err, "measured, unverified");
  static const char *const files[] = {"report.html", "report.csv", "tables/claims.md",
                                      "tables/e-table-2.md", "figures/e-figure-1.gp"};
  for (size_t index = 0; index < G_N_ELEMENTS(files); index++)
    assert_contains(read_file(keep(g_build_filename("out", files[index], NULL))), "unverified");
  assert_contains(sombench("compare out out").out, "unverified");
}

static void an_edited_script_is_measured_again(void **state) {
  (void)state;
  write_worker("worker-cpu", "", "");
  assert_exit(run_mine("", ""), 0);
  assert_contains(run_mine("", "").err, "2 from an earlier run");
  write_worker("worker-cpu", "", "s/x/x/");
  assert_contains(run_mine("", "").err, "1 from an earlier run");
}

static void only_one_that_samples_steps_is_extrapolated(void **state) {
  (void)state;
  const char *slow = "som: {epochs: 300}\nbudget: 0.001";
  write_worker("worker-cpu", "", "");
  assert_exit(run_mine("", slow), 0);
  assert_false(flag_at(last_of("external"), "extrapolated"));
  write_worker("worker-cpu", "", "s/^{/{\"sample_steps\":true,\"least_rows\":140,/");
  assert_exit(run_mine("", slow), 0);
  assert_int_equal(integer_at(member(last_of("external"), "extrapolated_from"), "rows"), 140);
}

static void what_a_worker_says_of_its_run_is_kept_or_refused(void **state) {
  (void)state;
  write_worker("worker-cpu", "", "/seconds/s/}$/,\"peak_bytes\":{\"device\":5000000}}/");
  finished result = run_mine("", "tables: {show: device_memory}");
  assert_exit(result, 0);
  assert_contains(result.out, "5.00");
  write_worker("worker-cpu", "", "/seconds/s/}$/,\"form\":\"sparse\"}/");
  assert_exit(run_mine("", ""), 1);
  assert_contains(text_at(last_of("external"), "reason"), "dense was asked for");
}

static void bad_commands_name_their_cause(void **state) {
  (void)state;
  static const struct {
    const char *keys, *message;
    int status;
  } cases[] = {{"label: x", "e.yaml:2: the variant \"external\" needs a \"command\"", 2},
               {"command: \"a 'b\"", "e.yaml:2: \"command\" cannot be split", 2},
               {"command: a, folder: nowhere", "e.yaml:2: there is no folder", 2},
               {"command: ./absent", "absent", 1},
               {"command: a, prepare: 'echo no compiler; false'", "does not build with `echo", 1},
               {"command: a, prepare: [sh, -c, 'echo a$0; false', b]", "failed: ab", 1},
               {"command: a, sources: lib.so", "\"lib.so\" of `sources` names no file", 1},
               {"command: 'true'", "exited with status 0", 1}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    write_file("e.yaml", keep(g_strdup_printf("dataset: iris\nvariants: {name: external, %s}\n",
                                              cases[index].keys)));
    finished result = sombench("run e.yaml --out out");
    assert_exit(result, cases[index].status);
    assert_contains(result.err, cases[index].message);
  }
}

static finished run_entry(const char *keys) {
  write_file(
      "mine/e.yaml",
      keep(g_strdup_printf("dataset: iris\nrepeats: 1\nvariants: {name: external, %s}\n", keys)));
  return sombench("run mine/e.yaml --out out");
}

static void options_reach_the_program_and_lists_give_columns(void **state) {
  (void)state;
  write_worker("worker-cpu", "; s/\"options\":{[^}]*}/\"options\":{}/", "");
  write_file("mine/logged.sh", "tee -a jobs | sh 'my som.sh'\n");
  finished result =
      run_entry("label: mine, command: sh logged.sh, "
                "options: {tile: [16, 32], rows: 0.5, fused: true, name: '7', way: a b}");
  assert_exit(result, 0);
  assert_int_equal(json_array_size(cells_in("out")), 2);
  assert_contains(result.out, "mine tile=32");
  assert_lacks(result.out, "fused");
  assert_contains(read_file("mine/jobs"),
                  "\"tile\":16,\"rows\":0.5,\"fused\":true,\"name\":\"7\",\"way\":\"a b\"}");
  assert_contains(read_file("mine/jobs"), "\"tile\":32,");
  assert_int_equal(integer_at(member(last_of("external"), "data"), "rows"), 150);
  result = run_entry("label: m, command: sh logged.sh, options: [{a: 1, b: 2}, {a: 2, b: 4}]");
  assert_contains(result.out, "m a=2 b=4");
  assert_lacks(result.out, "a=1 b=4");
  assert_contains(run_entry("command: a, options: {tile: {a: 1}}").err,
                  "e.yaml:3: \"options\" takes a number");
}

static void a_rebuilt_library_is_measured_again(void **state) {
  (void)state;
  write_worker("worker-cpu", "", "");
  write_file("mine/source", "1");
  const char *keys = "label: mine, command: [sh, my som.sh], sources: ['*.so', my som.sh], "
                     "prepare: 'cp source lib.so && echo >>builds'";
  assert_exit(run_entry(keys), 0);
  assert_string_equal(read_file("mine/builds"), "\n");
  assert_contains(run_entry(keys).err, "1 from an earlier run");
  write_file("mine/source", "2");
  assert_exit(run_entry(keys), 0);
  assert_int_equal(json_array_size(cells_in("out")), 2);
}

static void a_missing_peer_is_skipped(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: iris\nrepeats: 1\nvariants: [serial, somoclu]\n");
  assert_exit(sombench("SOMBENCH_PYTHON=./absent run e.yaml --out out"), 0);
  assert_string_equal(text_at(last_of("somoclu"), "status"), "skipped");
  assert_contains(text_at(last_of("somoclu"), "reason"), "make peers");
}

static void the_example_passes_the_step_check(void **state) {
  (void)state;
  if (!tool_run((const char *const[]){"python3", "-c", "import numpy", NULL}, ".", NULL, NULL))
    skip();
  assert_exit(
      sombench("run '%s' --variant external --out out", in_checkout("experiments/external.yaml")),
      0);
  assert_true(integer_at(member(last_of("external"), "checks"), "rows") > 0);
}

/* Only the same schedule, on the same map the same way up, ends on the same QE and TE. */
static void installed_peers_train_our_map(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: {name: uniform, rows: 900}\nsom: {map: 9x5, epochs: 4, radius: "
                       "[4, 1.5], width: 0.8}\n"
                       "repeats: 1\nvariants: [serial, fastersom, xpysom, somoclu]\n"
                       "tables: {show: wrong_nodes}\n");
  assert_exit(sombench("run e.yaml --out out"), 0);
  int trained = 0;
  each_item (line, cells_in("out")) {
    if (!flag_at(line, "unverified"))
      continue;
    trained++;
    assert_near(number_or(line, "qe", 0), number_or(last_of("serial"), "qe", 1), 1e-4);
    assert_near(number_or(line, "te", 0), number_or(last_of("serial"), "te", 1), 0.003);
    const json_t *count = member(line, "wrong_nodes");
    assert_int_equal(integer_at(count, "rows"), text_is(line, "variant", "fastersom") ? 900 : 0);
    assert_in_range(integer_at(count, "wrong"), 0, 9);
  }
  if (!trained)
    skip();
}

int main(void) {
  const struct CMUnitTest tests[] = {scratch_test(a_command_starts_beside_its_file_and_is_checked),
                                     scratch_test(a_wrong_command_fails_its_check),
                                     scratch_test(one_without_probes_is_marked_everywhere),
                                     scratch_test(an_edited_script_is_measured_again),
                                     scratch_test(only_one_that_samples_steps_is_extrapolated),
                                     scratch_test(what_a_worker_says_of_its_run_is_kept_or_refused),
                                     scratch_test(bad_commands_name_their_cause),
                                     scratch_test(options_reach_the_program_and_lists_give_columns),
                                     scratch_test(a_rebuilt_library_is_measured_again),
                                     scratch_test(a_missing_peer_is_skipped),
                                     scratch_test(the_example_passes_the_step_check),
                                     scratch_test(installed_peers_train_our_map)};
  return cmocka_run_group_tests_name("external", tests, NULL, NULL) != 0;
}
