#include "harness/tests/support.h"

/* Rows 0, 2 and 10, and a 2x1 map that starts at 1 and 9. With h = exp(-1) between the nodes, they
 * go to (2 + 10h) / (2 + h) and (10 + 2h) / (1 + 2h). */
static void one_epoch_by_hand(void **state) {
  (void)state;
  write_file("d.csv", "0\n2\n10\n");
  write_file("start.wts", "%1 2\n%1\n1\n9\n");
  finished result = sombench("train d.csv --init start.wts --epochs 1 --radius 1 --out m --json");
  assert_exit(result, 0);
  double h = exp(-1), first = (2 + 10 * h) / (2 + h), second = (10 + 2 * h) / (1 + 2 * h);
  g_auto(GStrv) lines = g_strsplit(read_file("m.wts"), "\n", -1);
  assert_string_equal(lines[0], "%1 2");
  assert_string_equal(lines[1], "%1");
  assert_near(g_ascii_strtod(lines[2], NULL), first, 1e-6);
  assert_near(g_ascii_strtod(lines[3], NULL), second, 1e-6);
  assert_string_equal(read_file("m.bm"), "%1 2\n%3\n0 0 0\n1 0 0\n2 0 1\n");
  assert_near(g_ascii_strtod(read_file("m.umx") + 5, NULL), second - first, 1e-6);
  json_t *summary = keep_json(json_loads(result.out, 0, NULL));
  assert_int_equal(integer_at(summary, "rows"), 3);
  assert_near(number_or(summary, "qe", NAN), (2 * first - 2 + 10 - second) / 3, 1e-6);
  assert_true(number_or(summary, "seconds", 0) > 0);
}

static void a_saved_codebook_reads_back_exactly(void **state) {
  (void)state;
  const char *flags = "--scale zscore --map 5x4 --grid hex --toroid --radius 2";
  assert_exit(sombench("train iris %s --epochs 4 --out whole", flags), 0);
  assert_exit(sombench("train iris %s --epochs 2 --out half", flags), 0);
  assert_exit(sombench("train iris %s --epochs 2 --init half.wts --out half", flags), 0);
  assert_string_equal(read_file("half.wts"), read_file("whole.wts"));
  assert_true(g_str_has_prefix(read_file("half.wts"), "%4 5\n%4\n"));
}

static void npy_and_the_catalogue_train_the_same_map(void **state) {
  (void)state;
  assert_exit(sombench("datasets export iris 'blüte.npy'"), 0);
  assert_exit(sombench("LC_ALL=C train 'blüte.npy' --algorithm online --out 'é'"), 0);
  assert_exit(sombench("train iris --algorithm online --out named"), 0);
  assert_exit(sombench("train iris --algorithm online --seed 2 --out other"), 0);
  assert_string_equal(read_file("é.wts"), read_file("named.wts"));
  assert_string_not_equal(read_file("other.wts"), read_file("named.wts"));
}

static void bad_input_leaves_an_earlier_map_alone(void **state) {
  (void)state;
  write_file("m.wts", "earlier");
  write_file("short.wts", "%1 2\n%4\n1 2 3 4\n1 2 3\n");
  write_file("narrow.wts", "%1 1\n%1\n1\n");
  static const char *const cases[][2] = {{"none.csv", "none.csv: No such file"},
                                         {"iris --map 3", "takes WxH"},
                                         {"iris --init short.wts", "short.wts:4:"},
                                         {"iris --init narrow.wts", "this run needs 1x1 of 4"},
                                         {"iris --set ranks=2", "unknown key \"ranks\""},
                                         {"iris --epochs 2 --steps 2", "both given"},
                                         {"iris --columns petal", "no column \"petal\""},
                                         {"uniform --rows 2e9 --dims 1e6", "this machine has"},
                                         {"iris --out no/such/m", "cannot write in no/such"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    finished result = sombench("train --out m %s", cases[index][0]);
    assert_exit(result, 2);
    assert_contains(result.err, cases[index][1]);
  }
  assert_string_equal(read_file("m.wts"), "earlier");
}

int main(void) {
  const struct CMUnitTest tests[] = {scratch_test(one_epoch_by_hand),
                                     scratch_test(a_saved_codebook_reads_back_exactly),
                                     scratch_test(npy_and_the_catalogue_train_the_same_map),
                                     scratch_test(bad_input_leaves_an_earlier_map_alone)};
  return cmocka_run_group_tests_name("train", tests, NULL, NULL) != 0;
}
