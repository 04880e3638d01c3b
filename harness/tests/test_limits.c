/* What is too large for the program, for the memory or for the disk (docs/limits.md). */
#include "harness/tests/support.h"

static const char *repeated(const char *start, const char *part, int times) {
  GString *text = g_string_new(start);
  for (int index = 0; index < times; index++) {
    g_autoptr(GString) numbered = g_string_new(part);
    g_autofree char *number = g_strdup_printf("%d", index);
    g_string_replace(numbered, "@", number, 0);
    g_string_append(text, numbered->str);
  }
  return keep(g_string_free(text, FALSE));
}

static void assert_refused(finished result, const char *reason) {
  assert_exit(result, 2);
  assert_contains(result.err, reason);
}

static void yaml_past_a_limit_or_badly_pasted_is_refused(void **state) {
  (void)state;
  const char *long_note = repeated("title: &long ", "word ", 20000);
  const char *const cases[][2] = {
      {repeated("notes: ", "[", 500000), "e.yaml:1: nested more than 64 deep"},
      {repeated("notes:\n", "- &a@ x\n", 2000), "e.yaml:1002: more than 1000 anchors"},
      {repeated("", "# a comment\n", 100000), "larger than the 1048576 bytes"},
      {repeated(repeated(long_note, "\nnotes:", 1), "\n- *long", 1000), "the file expands to more"},
      {"title: \"a\\0b\"\n", "e.yaml:1: a value holds a NUL"},
      {"som:\n\tmap: 2x2\n", "indent with spaces"},
      {"name:\u00a0e\ndataset: iris\n", "no-break space"},
      {"som: {map:\u00a02x2}\n", "no-break space"},
      {"```yaml\ndataset: iris\n```\n", "Markdown fence"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    write_file("e.yaml", cases[index][0]);
    assert_refused(sombench("run e.yaml --dry-run"), cases[index][1]);
  }
  assert_refused(sombench("run /dev/zero"), "larger than");
}

static void what_the_memory_cannot_hold_is_refused(void **state) {
  (void)state;
  write_file("tall", "2000000000,0,1\n");
  write_file("wide.svm", repeated("", "1 100000:@\n", 300));
  write_file("big.wts", "%4000 4000\n%1000\n1\n");
  static const char *const cases[][2] = {
      {"/dev/zero", "/dev/zero: reading on would take"},
      {"tall --format triplets", "2000000001 sparse rows"},
      {"tweets --rows 1e9", "1000000000 sparse rows"},
      {"wide.svm --map 2x2 --variant serial", "which this variant makes dense"},
      {"wide.svm --map 2x2 --scale zscore", "300 x 100000 numbers would take 0.12 GB"},
      {"iris --map 1000x1000", "a 1000x1000 map of 150 x 4 numbers would take"},
      {"iris --map 5000x5000", "at most 16777216 nodes"},
      {"iris --init big.wts", "too short for them"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
    assert_refused(sombench("SOMBENCH_MEMORY=3e7 train --out m %s", cases[index][0]),
                   cases[index][1]);
}

static void a_run_skips_the_cells_that_the_memory_cannot_hold(void **state) {
  (void)state;
  write_file("wide.svm", repeated("", "1 20000:@\n", 2000));
  write_file("e.yaml", "dataset: {file: wide.svm}\nsom: {map: 2x2, epochs: 3}\nrepeats: 1\n"
                       "budget: 0.01\nvariants: [serial, cpu-fast, {name: cpu-fast, label: dense, "
                       "form: dense}]\n");
  finished result = sombench("SOMBENCH_MEMORY=3e7 run e.yaml --out out");
  assert_exit(result, 0);
  assert_contains(result.err, "which this variant makes dense, would take 0.163 GB");
  assert_contains(result.err, "2 cells ok (0 from an earlier run), 0 failed, 1 skipped");
  assert_contains(sombench("SOMBENCH_MEMORY=3e7 run e.yaml --out all --cell-budget none").err,
                  "1 cells ok (0 from an earlier run), 0 failed, 2 skipped");
}

static void a_full_disk_loses_no_finished_cell(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: {name: iris, rows: 9}\nsom: {map: 2x2}\nrepeats: 1\n"
                       "sweep: {seed: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]}\n");
  finished stopped = sombench_with_file_limit(5000, "run e.yaml --out out");
  assert_exit(stopped, 1);
  size_t saved = json_array_size(cells_in("out"));
  assert_in_range(saved, 1, 10);
  const char *advice = "add this line to the file:", *line = strstr(stopped.err, advice);
  assert_non_null(line);
  write_file("out/cells.jsonl",
             keep(g_strconcat(read_file("out/cells.jsonl"), line + strlen(advice), NULL)));
  finished resumed = sombench("run e.yaml --out out");
  assert_exit(resumed, 0);
  assert_contains(resumed.err,
                  keep(g_strdup_printf("12 cells ok (%zu from an earlier run)", saved + 1)));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(yaml_past_a_limit_or_badly_pasted_is_refused),
      scratch_test(what_the_memory_cannot_hold_is_refused),
      scratch_test(a_run_skips_the_cells_that_the_memory_cannot_hold),
      scratch_test(a_full_disk_loses_no_finished_cell)};
  return cmocka_run_group_tests_name("limits", tests, NULL, NULL) != 0;
}
