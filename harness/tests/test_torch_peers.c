/* The adapters of the PyTorch packages, as far as they go without a GPU. */
#include "harness/tests/support.h"

/* A setting is its seconds of preparation, and those of a step. Its first run also compiles. */
static const char *fastest_of(const char *settings, int epochs) {
  write_file("try.py",
             keep(g_strdup_printf("import tuning\nseen = []\n"
                                  "def attempt(setting, epochs):\n"
                                  "    if setting is None:\n        raise MemoryError\n"
                                  "    compiling = 0 if setting in seen else 1e6 / setting[1]\n"
                                  "    seen.append(setting)\n"
                                  "    return {'prepare': setting[0], "
                                  "'steps': compiling + epochs * setting[1]}\n"
                                  "tuning.LEAST_TRYING = 0\n"
                                  "print(tuning.fastest([%s], attempt, %d), len(seen))\n",
                                  settings, epochs)));
  return shell("PYTHONPATH=\"$1/peers\" python3 -B try.py");
}

static void the_setting_that_is_fastest_over_the_whole_run_is_chosen(void **state) {
  (void)state;
  assert_string_equal(fastest_of("(0, 2), (10, 1)", 5), "(0, 2) 4");
  assert_string_equal(fastest_of("(0, 2), (10, 1)", 20), "(10, 1) 4");
  assert_string_equal(fastest_of("None, (9, 9)", 5), "(9, 9) 2");
  assert_string_equal(fastest_of("(1, 1)", 5), "(1, 1) 0");
}

/* 20 columns are padded to 32. From the same start, k-means ends on the same QE in float32. */
static void the_flash_packages_make_lloyds_iterations_and_give_their_nodes(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: {name: uniform, rows: 1500, dims: 20}\n"
                       "som: {map: 5x4, epochs: 3}\nrepeats: 1\ntables: {show: wrong_nodes}\n"
                       "variants: [serial, sklearn-lloyd,\n"
                       "  {name: flashlib, processor: cpu, precision: [float32, bfloat16]},\n"
                       "  {name: flash-kmeans, processor: cpu, precision: float32}]\n");
  assert_exit(sombench("run e.yaml --out out"), 0);
  double lloyd = NAN;
  each_item (line, cells_in("out"))
    lloyd = text_is(line, "variant", "sklearn-lloyd") ? number_or(line, "qe", NAN) : lloyd;
  int trained = 0;
  each_item (line, cells_in("out")) {
    if (!g_str_has_prefix(text_at(line, "variant"), "flash") || text_is(line, "status", "skipped"))
      continue;
    trained++;
    bool rounds = text_is(member(line, "params"), "precision", "bfloat16");
    assert_null(member(line, "suspect"));
    assert_near(number_or(line, "qe", NAN), lloyd, rounds ? 0.02 : 1e-5);
    assert_int_equal(integer_at(member(line, "wrong_nodes"), "rows"), 1500);
    assert_int_equal(integer_at(member(line, "wrong_nodes"), "wrong") > 1, rounds);
    assert_contains(text_at(member(line, "facts"), "kernel"), "32 columns");
  }
  if (!trained)
    skip();
}

static void without_their_packages_or_a_card_they_are_skipped(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: iris\nrepeats: 1\nvariants: [serial, flashlib, flash-kmeans]\n");
  finished result = sombench("SOMBENCH_PYTHON=python3 CUDA_VISIBLE_DEVICES= run e.yaml --out out");
  assert_exit(result, 0);
  assert_contains(result.err, "0 failed, 2 skipped");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(the_setting_that_is_fastest_over_the_whole_run_is_chosen),
      scratch_test(the_flash_packages_make_lloyds_iterations_and_give_their_nodes),
      scratch_test(without_their_packages_or_a_card_they_are_skipped)};
  return cmocka_run_group_tests_name("PyTorch peers", tests, NULL, NULL) != 0;
}
