#include "harness/tests/support.h"

#include "harness/data/somoclu.h"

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

static void best_nodes_keep_row_numbers_and_agree_with_the_codebook(void **state) {
  (void)state;
  g_autoptr(GString) text = g_string_new("Title\n\nx,y\n");
  for (int row = 0; row < 60; row++)
    g_string_append_printf(text, row % 7 == 3 ? "%d,NA\n" : "%d,%d\n\n", row * 37 % 23,
                           row * 11 % 17);
  write_file("d.csv", text->str);
  assert_exit(sombench("train d.csv --map 4x3 --epochs 1 --init pca --out m"), 0);
  som_grid grid = {0};
  g_autoptr(matrix) codebook = wts_read("m.wts", &grid, NULL);
  g_autoptr(GString) expected = g_string_new("%3 4\n%51\n");
  for (int row = 0; row < 60; row++) {
    int best = 0;
    double least = INFINITY;
    for (int node = 0; node < 12; node++) {
      double distance = hypot(row * 37 % 23 - (double)codebook->values[2 * node],
                              row * 11 % 17 - (double)codebook->values[2 * node + 1]);
      best = distance < least ? node : best;
      least = fmin(least, distance);
    }
    if (row % 7 != 3)
      g_string_append_printf(expected, "%d %d %d\n", row, best / 4, best % 4);
  }
  assert_string_equal(read_file("m.bm"), expected->str);
}

static void a_row_of_separators_keeps_its_number(void **state) {
  (void)state;
  write_file("d.csv", "a,b\n1,2\n,\n4,5\n2,9\n");
  assert_contains(sombench("train d.csv --map 1x1 --out m").err, "1 row");
  assert_string_equal(read_file("m.bm"), "%1 1\n%3\n0 0 0\n2 0 0\n3 0 0\n");
}

/* The rows are held back until the command has said that it waits for them. */
static void a_slow_stage_shows_progress(void **state) {
  (void)state;
  shell(": >err; for try in $(seq 600); do grep -q 'so far' err && echo 1,2 && break; sleep 0.1; "
        "done | \"$2\" train - --out m 2>err");
  assert_contains(read_file("err"), "reading standard input; ");
  write_file("e.yaml", "dataset: {file: \"-\"}\nsom: {map: 2x1}\nvariants: [serial]\nrepeats: 2\n");
  shell(": >err; for try in $(seq 600); do grep -q 'so far' err && echo 1,2 && break; sleep 0.1; "
        "done | \"$2\" run e.yaml --out folder 2>err");
  assert_contains(read_file("err"), "reading standard input; ");
}

static int occurrences(const char *text, const char *part) {
  int count = 0;
  for (; (text = strstr(text, part)); text++)
    count++;
  return count;
}

static const char *picture(const char *path) {
  const char *text = read_file(path);
  g_autoptr(GMarkupParseContext) xml =
      g_markup_parse_context_new(&(GMarkupParser){0}, 0, NULL, NULL);
  assert_true(g_markup_parse_context_parse(xml, text, -1, NULL) &&
              g_markup_parse_context_end_parse(xml, NULL));
  return text;
}

static void pictures_have_a_cell_for_each_node(void **state) {
  (void)state;
  write_file("d.csv", "<b>&x,\"y\x01\xff\"\n0,1\n0,1\n0,1\n9,5\n");
  assert_exit(sombench("train d.csv --map 4x3 --grid hex --out hex"), 0);
  assert_exit(sombench("train d.csv --map 4x3 --out rect"), 0);
  assert_int_equal(occurrences(picture("hex.umatrix.svg"), "l1 1v2l-1 1-1-1v-2z"), 12);
  assert_int_equal(occurrences(picture("hex.planes.svg"), "l1 1v2l-1 1-1-1v-2z"), 24);
  assert_int_equal(occurrences(picture("rect.hits.svg"), "h1v1h-1z"), 12);
  assert_contains(picture("hex.hits.svg"), "fill='black'>3</text>");
  assert_contains(picture("hex.planes.svg"), ">&lt;b&gt;&amp;x</text>");
  assert_exit(sombench("train blobs --rows 20 --dims 70 --map 2x2 --out wide"), 0);
  assert_contains(picture("wide.planes.svg"), "the 64 of 70 that vary most");
}

static void planes_are_in_the_datas_units_and_labels_are_the_commonest(void **state) {
  (void)state;
  write_file("d.csv", "x,kind\n100,<a>\n100,b\n100,<a>\n300,c\n300,\n300,\n");
  assert_exit(sombench("train d.csv --scale zscore --map 2x1 --radius 0.01 --init pca --label kind "
                       "--out m"),
              0);
  assert_contains(picture("m.planes.svg"), ">100</text>");
  assert_contains(picture("m.planes.svg"), ">300</text>");
  assert_int_equal(occurrences(picture("m.labels.svg"), ">&lt;a&gt;</text>"), 2);
  assert_int_equal(occurrences(picture("m.labels.svg"), ">c</text>"), 2);
  assert_lacks(picture("m.labels.svg"), ">b</text>");
  write_file("d.csv", "x,kind\n1,0\n2,1\n");
  assert_contains(sombench("train d.csv --label kind --out m").out, "2 x 1");
  assert_exit(sombench("train d.csv --out m"), 0);
  assert_false(g_file_test("m.labels.svg", G_FILE_TEST_EXISTS));
}

/* Stands before the worker: refuses the jobs that match `pattern`, and reports progress.
 */
static const char *wrapper_without(const char *pattern) {
  write_file("wrap", keep(g_strdup_printf(
                         "#!/bin/sh\nwhile read -r job; do case $job in\n"
                         "%s) echo '{\"status\": \"unsupported\", \"reason\": \"no room\"}' ;;\n"
                         "*'\"progress\":true'*) echo '{\"progress\": {\"done\": 3, \"of\": 10}}'\n"
                         "  echo \"$job\" | \"$@\" ;;\n"
                         "*) echo \"$job\" | \"$@\" ;;\nesac; done\n",
                         pattern)));
  return "SOMBENCH_WRAPPER=./wrap";
}

static void the_fastest_variant_that_can_run_is_used(void **state) {
  (void)state;
  json_t *all = keep_json(json_loads(sombench("variants --json").out, 0, NULL));
  const char *fastest = flag_at(find_item(all, "name", "cuda-fast"), "available")  ? "cuda-fast"
                        : flag_at(find_item(all, "name", "cpu-fast"), "available") ? "cpu-fast"
                                                                                   : "serial";
  assert_contains(sombench("train iris --out m").out, fastest);
  assert_contains(sombench("train iris --out m --algorithm online").out,
                  strcmp(fastest, "serial") == 0 ? "serial" : "cpu-fast");
  assert_lacks(sombench("train iris --out m --metric manhattan").out, "fast");
  finished result = sombench("%s train iris --out m", wrapper_without("*-fast*"));
  assert_exit(result, 0);
  assert_contains(result.out, "serial");
  assert_contains(result.err, "epoch 3 of 10; about");
  result = sombench("%s train iris --out m --variant cpu-fast", wrapper_without("*-fast*"));
  assert_exit(result, 2);
  assert_contains(result.err, "cpu-fast: no room");
}

static void a_failed_write_replaces_no_file(void **state) {
  (void)state;
  assert_exit(sombench("train iris --map 2x2 --out m"), 0);
  const char *weights = read_file("m.wts"), *nodes = read_file("m.bm");
  /* Room for the worker's files and the new codebook, but not for the component planes. */
  finished result =
      sombench_with_file_limit(9000, "train iris --map 10x10 --variant serial --out m");
  assert_exit(result, 1);
  assert_contains(result.err, "no file was replaced: m.");
  assert_string_equal(read_file("m.wts"), weights);
  assert_string_equal(read_file("m.bm"), nodes);
  g_autoptr(GDir) folder = g_dir_open(".", 0, NULL);
  int files = 0;
  while (g_dir_read_name(folder))
    files++;
  assert_int_equal(files, 7);
}

static void bad_input_leaves_an_earlier_map_alone(void **state) {
  (void)state;
  write_file("m.wts", "earlier");
  write_file("short.wts", "%1 2\n%4\n1 2 3 4\n1 2 3\n");
  write_file("taken.bm/file", "");
  write_file("narrow.wts", "%1 1\n%1\n1\n");
  static const char *const cases[][2] = {{"none.csv", "none.csv: No such file"},
                                         {"iris --map 3", "takes WxH"},
                                         {"iris --init short.wts", "short.wts:4:"},
                                         {"iris --init narrow.wts", "this run needs 1x1 of 4"},
                                         {"iris --set ranks=2", "unknown key \"ranks\""},
                                         {"iris --epochs 2 --steps 2", "both given"},
                                         {"iris --columns petal", "no column \"petal\""},
                                         {"uniform --rows 2e9 --dims 1e6", "this machine has"},
                                         {"iris --out taken", "taken.bm is there"},
                                         {"iris --out taken.bm/", "as in taken.bm/map"},
                                         {"m.wts", "m.wts is the data itself"},
                                         {"iris --out no/such/m", "cannot write in no/such"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    finished result = sombench("train --out m %s", cases[index][0]);
    assert_exit(result, 2);
    assert_contains(result.err, cases[index][1]);
    assert_lacks(result.err, "training a");
  }
  assert_string_equal(read_file("m.wts"), "earlier");
}

/* Rows of zeros draw weights so small that their squares underflow in float32. */
static void rows_with_no_values_train(void **state) {
  (void)state;
  write_file("few.svm", "0\n0\n0\n0 1:1\n0\n");
  assert_exit(sombench("train few.svm --map 30x30 --out m"), 0);
  assert_exit(sombench("train few.svm --map 30x30 --out m --variant serial"), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(one_epoch_by_hand),
      scratch_test(a_saved_codebook_reads_back_exactly),
      scratch_test(npy_and_the_catalogue_train_the_same_map),
      scratch_test(best_nodes_keep_row_numbers_and_agree_with_the_codebook),
      scratch_test(a_row_of_separators_keeps_its_number),
      scratch_test(a_slow_stage_shows_progress),
      scratch_test(pictures_have_a_cell_for_each_node),
      scratch_test(planes_are_in_the_datas_units_and_labels_are_the_commonest),
      scratch_test(the_fastest_variant_that_can_run_is_used),
      scratch_test(rows_with_no_values_train),
      scratch_test(a_failed_write_replaces_no_file),
      scratch_test(bad_input_leaves_an_earlier_map_alone)};
  return cmocka_run_group_tests_name("train", tests, NULL, NULL) != 0;
}
