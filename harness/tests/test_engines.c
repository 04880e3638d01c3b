/* What cpu-fast does with the machine: its threads, and its memory. */
#include "harness/tests/support.h"

static json_t *only_cell(const char *environment, const char *experiment) {
  write_file("e.yaml", experiment);
  remove_folder("out");
  assert_exit(sombench("%s run e.yaml --out out", environment), 0);
  return json_array_get(cells_in("out"), 0);
}

static const char *device_with(const char *environment, const char *options) {
  const char *experiment =
      keep(g_strdup_printf("dataset: iris\nrepeats: 1\nvariants: {name: cpu-fast%s}\n", options));
  return text_at(member(only_cell(environment, experiment), "provenance"), "device");
}

static void threads_follow_the_option_the_environment_and_the_affinity(void **state) {
  (void)state;
  assert_contains(device_with("OMP_NUM_THREADS=3", ""), "3 CPU threads");
  assert_contains(device_with("OMP_NUM_THREADS=3", ", threads: 2, kernel_set: portable"),
                  "2 CPU threads (portable)");
  write_one_core();
  assert_contains(device_with("--unset=OMP_NUM_THREADS SOMBENCH_WRAPPER=./one-core", ""),
                  "1 CPU thread ");
}

static void sparse_rows_are_expanded_only_on_request(void **state) {
  (void)state;
  const char *start =
      "dataset: {name: tweets, rows: 3000}\nsom: {map: 2x2, epochs: 2}\nrepeats: 1\n";
  json_t *sparse = only_cell("", keep(g_strconcat(start, "variants: cpu-fast\n", NULL)));
  json_t *dense =
      only_cell("", keep(g_strconcat(start, "variants: {name: cpu-fast, form: dense}\n", NULL)));
  assert_string_equal(text_at(member(sparse, "data"), "form"), "sparse");
  assert_string_equal(text_at(member(dense, "data"), "form"), "dense");
  if (!member(member(dense, "peak_bytes"), "host"))
    skip();
  int64_t expanded = (int64_t)3000 * 11260 * 4;
  assert_in_range(integer_at(member(sparse, "peak_bytes"), "host"), 1, expanded / 2);
  assert_in_range(integer_at(member(dense, "peak_bytes"), "host"), expanded, 2 * expanded);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(threads_follow_the_option_the_environment_and_the_affinity),
      scratch_test(sparse_rows_are_expanded_only_on_request),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
