/* The share of rows given a wrong node: its count, the ways that a worker gives its nodes, and what
 * reports say of it. */
#include "harness/tests/support.h"

#include "harness/verify/wrong_nodes.h"

#define SHOWN "tables: {show: wrong_nodes, down: series}\n"
#define PROBLEM "dataset: {name: uniform, rows: 200}\nsom: {map: 3x3, epochs: 2}\nrepeats: 1\n"

static finished run_with(const char *words, const char *keys) {
  write_file("e.yaml", keep(g_strdup_printf(
                           PROBLEM "%s\nvariants:\n- serial\n"
                                   "- {name: external, label: mine, command: python3 -B '%s' %s}\n",
                           keys, in_checkout("harness/tests/mocks/assigning_worker.py"), words)));
  return sombench("run e.yaml --out out");
}

static json_t *last_of(const char *name) {
  json_t *found = NULL;
  each_item (line, cells_in("out"))
    found = text_is(line, "variant", name) ? line : found;
  assert_non_null(found);
  return found;
}

static int64_t counted(const char *name, const char *key) {
  return integer_at(member(last_of(name), "wrong_nodes"), key);
}

static void a_tie_is_right_and_the_least_excess_is_wrong(void **state) {
  (void)state;
  som_config config = {.grid = {.width = 3, .height = 1}};
  som_data data = {.rows = 4, .dims = 1, .values = (const float[]){0, 0, 0, 0}};
  const float codebook[] = {1, -1, nextafterf(1, 2)};
  wrong_node_count count = {0};
  assert_true(
      count_wrong_nodes(&config, &data, codebook, (const int32_t[]){0, 1, 2, 1}, &count, NULL));
  assert_int_equal(count.rows, 4);
  assert_int_equal(count.wrong, 1);
}

static void planted_wrong_nodes_show_in_tables_targets_and_csv(void **state) {
  (void)state;
  finished result = run_with("wrong=3", SHOWN
                             "claims: {text: exact, series: serial, of: wrong_nodes, at_most: 0}");
  assert_exit(result, 0);
  assert_int_equal(counted("external", "rows"), 200);
  assert_int_equal(counted("external", "wrong"), 3);
  assert_int_equal(counted("serial", "rows"), 200);
  assert_int_equal(counted("serial", "wrong"), 0);
  assert_contains(read_file("out/report.csv"), "wrong nodes\",1.5,");
  assert_contains(read_file("out/report.csv"), "wrong nodes\",0,");
  assert_contains(read_file("out/report.md"), "| met |");
  assert_contains(read_file("out/report.md"), "are of every row");
  assert_lacks(read_file("out/report.csv"), "sampled rows");
  assert_string_equal(shell("grep -c '\"assign\"' jobs"), "1");
}

/* So far from the origin, the step check must let any node pass. The fault moves one row a step. */
static void a_wrong_node_in_a_probe_shows(void **state) {
  (void)state;
  g_autoptr(GString) rows = g_string_new("");
  for (int row = 0; row < 200; row++)
    g_string_append_printf(rows, "%.2f\n", 10000 + row / 100.0);
  write_file("far.csv", rows->str);
  write_file("worker", keep(g_strdup_printf("sed -u 's/\"external\"/\"serial\"/' | '%s'\n",
                                            in_build("tests/faulty/worker-cpu"))));
  write_file("e.yaml", "dataset: {file: far.csv, scale: none}\nsom: {map: 3x3, epochs: 5}\n"
                       "repeats: 1\nvariants: {name: external, command: sh worker}\n" SHOWN);
  assert_exit(sombench("SOMBENCH_FAULT=wrong-bmu run e.yaml --out out"), 0);
  assert_int_equal(counted("external", "rows"), 200);
  assert_int_equal(counted("external", "wrong"), 1);
}

static void a_code_that_cannot_say_gets_a_dash(void **state) {
  (void)state;
  assert_exit(run_with("silent", "tables: {show: [qe, wrong_nodes], down: series}"), 0);
  assert_lacks(read_file("jobs"), "\"assign\"");
  assert_contains(shell("grep '^| mine' out/report.md"), "| – |");
  assert_contains(text_at(member(last_of("external"), "wrong_nodes"), "unavailable"),
                  "does not say");
  write_file("e.yaml", "dataset: iris\nsom: {algorithm: online, epochs: 1}\nrepeats: 1\n"
                       "variants: serial\nclaims: {text: t, series: serial, of: wrong_nodes, "
                       "at_most: 0}\n");
  assert_contains(sombench("run e.yaml --out online").out, "only in batch");
  assert_contains(sombench("run e.yaml --out online").err, "1 from an earlier run");
}

static void they_are_counted_only_where_they_are_named(void **state) {
  (void)state;
  assert_exit(run_with("", ""), 0);
  assert_lacks(read_file("jobs"), "\"assign\"");
  assert_lacks(read_file("out/cells.jsonl"), "wrong_nodes\"");
  assert_exit(run_with("", SHOWN), 0);
  assert_int_equal(counted("serial", "rows"), 200);
  assert_int_equal(counted("external", "rows"), 200);
  assert_int_equal(counted("external", "wrong"), 0);
}

static void a_sample_is_marked_and_an_impossible_count_refused(void **state) {
  (void)state;
  assert_exit(run_with("wrong=3", SHOWN), 0);
  shell("sed -i 's/\"wrong_nodes\":{\"rows\":200/\"wrong_nodes\":{\"rows\":50/' out/cells.jsonl");
  assert_exit(sombench("report out"), 0);
  assert_contains(read_file("out/report.csv"), "wrong nodes\",6,");
  assert_contains(read_file("out/report.csv"), "sampled rows");
  assert_contains(read_file("out/report.md"), "50 of 200");
  shell("sed -i 's/\"wrong\":3/\"wrong\":51/' out/cells.jsonl");
  finished result = sombench("report out");
  assert_exit(result, 2);
  assert_contains(result.err, "51 of 50 rows");
}

static void a_broken_promise_fails_the_cell(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"node=9", "is 9, which is not a node"}, {"node=-1", "is -1"}, {"forgets", "bmus.npy"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    assert_exit(run_with(cases[index][0], SHOWN), 1);
    assert_contains(text_at(last_of("external"), "reason"), cases[index][1]);
  }
}

/* Enough columns and nodes for pruning, and enough epochs for k-means to settle and want to stop.
 */
static void installed_k_means_peers_give_their_nodes(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: {name: uniform, rows: 1200, dims: 128}\n"
                       "som: {map: 17x16, epochs: 30}\nrepeats: 1\n" SHOWN
                       "variants: [serial, sklearn-lloyd, {name: faiss, search: [full, pruned]}, "
                       "{name: superkmeans, quantizer: [f32, rabitq]}]\n");
  assert_exit(sombench("run e.yaml --out out"), 0);
  int trained = 0;
  each_item (line, cells_in("out")) {
    if (!flag_at(line, "unverified"))
      continue;
    trained++;
    const json_t *params = member(line, "params"), *count = member(line, "wrong_nodes");
    bool silent = text_is(line, "variant", "faiss") && text_is(params, "search", "pruned");
    assert_int_equal(integer_at(count, "rows"), silent ? 0 : 1200);
    assert_int_equal(integer_at(count, "wrong") > 12, text_is(params, "quantizer", "rabitq"));
  }
  if (!trained)
    skip();
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(a_tie_is_right_and_the_least_excess_is_wrong),
      scratch_test(planted_wrong_nodes_show_in_tables_targets_and_csv),
      scratch_test(a_wrong_node_in_a_probe_shows),
      scratch_test(a_code_that_cannot_say_gets_a_dash),
      scratch_test(they_are_counted_only_where_they_are_named),
      scratch_test(a_sample_is_marked_and_an_impossible_count_refused),
      scratch_test(a_broken_promise_fails_the_cell),
      scratch_test(installed_k_means_peers_give_their_nodes)};
  return cmocka_run_group_tests_name("wrong nodes", tests, NULL, NULL) != 0;
}
