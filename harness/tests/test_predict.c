#include "harness/tests/support.h"

#include "harness/data/somoclu.h"
#include "harness/train/lines.h"
#include "harness/train/saved.h"
#include "harness/verify/quality.h"
#include "impl/core/npy.h"

#include <glib/gstdio.h>
#include <unistd.h>

/* Two nodes, at the means of the first two rows and of the last two. */
static void train_old(const char *more) {
  write_file("old.csv", "a,b\n0,100\n2,110\n10,200\n12,210\n");
  assert_exit(sombench("train old.csv --map 2x1 --radius 0.01 --init pca --out m %s", more), 0);
}

static const char *predicted(const char *arguments) {
  assert_exit(sombench("predict %s --out rows.csv", arguments), 0);
  return read_file("rows.csv");
}

static double field_at(const char *text, int line, int column) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1), fields = g_strsplit(lines[line], ",", -1);
  return g_ascii_strtod(fields[column], NULL);
}

static json_t *summary_of(const char *arguments) {
  finished result = sombench("train %s --json", arguments);
  assert_exit(result, 0);
  return keep_json(json_loads(result.out, 0, NULL));
}

static void new_rows_get_the_saved_scaling_and_columns(void **state) {
  (void)state;
  train_old("--scale zscore");
  write_file("new.csv", "a,b\n0,100\nNA,1\n2,110\n");
  write_file("swapped.csv", "id,b,a\n7,100,0\n8,1,\n9,110,2\n");
  const char *rows = predicted("m new.csv");
  assert_true(g_str_has_prefix(rows, "row,node,x,y,distance\n0,1,1,0,"));
  assert_contains(rows, "\n2,1,1,0,");
  assert_near(field_at(rows, 1, 4), sqrt(1.0 / 26 + 25.0 / 2525), 1e-6);
  assert_string_equal(predicted("m.wts swapped.csv"), rows);
  assert_string_equal(predicted("m.json new.csv --variant cpu-fast"), rows);
  shell("\"$2\" predict m - --out piped.csv <swapped.csv && cmp piped.csv rows.csv");
  assert_string_equal(sombench("predict m new.csv --out -").out, rows);
  assert_string_equal(shell("\"$2\" predict m new.csv --out - 2>err >/dev/full || echo $?"), "1");

  const char *gentle = "--algorithm online --rate 0.001 --radius 0.01 --epochs 1";
  assert_exit(sombench("train new.csv --init m.wts --scale zscore %s --out a", gentle), 0);
  assert_exit(sombench("train swapped.csv --init m %s --out b", gentle), 0);
  assert_string_equal(read_file("a.bm"), "%1 2\n%2\n0 0 1\n2 0 1\n");
  assert_string_equal(read_file("b.wts"), read_file("a.wts"));
  assert_contains(read_file("b.json"), "\"origin\": [6.0, 155.0]");
  finished result = sombench("train new.csv --init m --scale minmax --out c");
  assert_exit(result, 2);
  assert_contains(result.err, "m.wts was trained with --scale zscore");
}

static void a_start_brings_its_grid_and_metric(void **state) {
  (void)state;
  const char *keys = "--scale minmax --map 5x4 --grid hex --toroid --metric manhattan";
  assert_exit(sombench("train iris %s --radius 2 --epochs 4 --out whole", keys), 0);
  assert_exit(sombench("train iris %s --radius 2 --epochs 2 --out half", keys), 0);
  assert_exit(sombench("train iris --init half --radius 2 --epochs 2 --out half"), 0);
  assert_string_equal(read_file("half.wts"), read_file("whole.wts"));
}

static void gaps_in_new_rows_follow_the_map(void **state) {
  (void)state;
  write_file("new.csv", "a,b\n,205\n");
  train_old("--missing mean");
  assert_string_equal(predicted("m new.csv"), "row,node,x,y,distance\n0,1,1,0,5\n");
  train_old("--missing ignore");
  assert_string_equal(predicted("m new.csv"), "row,node,x,y,distance\n0,1,1,0,0\n");
  assert_string_equal(predicted("m new.csv --variant cpu-fast"),
                      "row,node,x,y,distance\n0,1,1,0,0\n");
  train_old("");
  assert_exit(sombench("predict m new.csv --out none.csv"), 2);
}

static void an_unnamed_column_never_stands_in_for_another(void **state) {
  (void)state;
  write_file("old.csv", "7,0,100\n8,2,110\n9,10,200\n5,12,210\n");
  assert_exit(sombench("train old.csv --exclude 1 --missing ignore --map 2x1 --radius 0.01 "
                       "--init pca --out m"),
              0);
  static const char *const placed[] = {"500,,205\n", "500,11,\n", ",205\n", "x,y,,205\n",
                                       "11,205,,\n"};
  for (size_t index = 0; index < G_N_ELEMENTS(placed); index++) {
    write_file("new.csv", placed[index]);
    assert_string_equal(predicted("m new.csv"), "row,node,x,y,distance\n0,1,1,0,0\n");
  }
  static const char *const said[][2] = {{"500,oops,205\n", "column 2: \"oops\" is not a finite"},
                                        {"x,500,,205\n", "gives 3 columns of numbers"},
                                        {"x,500,oops,205\n", "column 3 holds \"oops\""}};
  for (size_t index = 0; index < G_N_ELEMENTS(said); index++) {
    write_file("new.csv", said[index][0]);
    assert_contains(sombench("predict m new.csv --out -").err, said[index][1]);
  }
}

static void a_constant_column_stays_so_when_it_is_filled(void **state) {
  (void)state;
  write_file("d.csv", "a,b\n,1\n0.1,2\n0.1,3\n0.1,5\n");
  write_file("d.svm", "1:nan 2:1\n1:0.1 2:2\n1:0.1\n1:0.1 2:4\n");
  for (int sparse = 0; sparse < 2; sparse++) {
    assert_exit(
        sombench("train d.%s --missing mean --scale minmax --out m", sparse ? "svm" : "csv"), 0);
    assert_contains(read_file("m.json"), "\"unit\": [1.0, 4.0]");
  }
}

static void distances_are_in_the_maps_metric(void **state) {
  (void)state;
  write_file("d.csv", "a,b\n0,0\n3,4\n");
  assert_exit(sombench("train d.csv --map 2x1 --radius 0.01 --metric manhattan --out m"), 0);
  assert_string_equal(read_file("m.umx"), "%1 2\n7 7\n");
  write_file("new.csv", "a,b\n4,6\n");
  assert_near(field_at(predicted("m new.csv"), 1, 4), 3, 0);

  write_file("d.csv", "a,b\n5,0\n0,0\n3,4\n");
  json_t *summary = summary_of("d.csv --map 2x1 --radius 0.01 --metric cosine --out m");
  assert_near(number_or(summary, "qe", NAN), 0, 1e-7);
  assert_false(flag_at(summary, "te_sampled"));
  assert_near(g_ascii_strtod(read_file("m.umx") + 5, NULL), 0.4, 1e-7);
  assert_true(g_regex_match_simple("^%1 2\n%2\n0 0 .\n2 0 .\n$", read_file("m.bm"), 0, 0));
  write_file("new.csv", "a,b\n0,0\n0,9\n");
  for (int engine = 0; engine < 2; engine++) {
    const char *rows = predicted(engine ? "m new.csv --variant cpu-fast" : "m new.csv");
    assert_near(field_at(rows, 1, 0), 1, 0);
    assert_near(field_at(rows, 1, 4), 0.2, 1e-7);
  }
}

static void kept_text_stays_text(void **state) {
  (void)state;
  train_old("");
  write_file("new.csv", "x,a,b,=note\n007,1,105,=1+1\n-2.50,11,205,\"say \"\"a,\nb\"\"\"\n");
  assert_string_equal(predicted("m new.csv --keep x,=note,a"),
                      "row,node,x,y,distance,input_x,\"'=note\",a\n"
                      "0,0,0,0,0,007,\"'=1+1\",1\n"
                      "1,1,1,0,0,-2.50,\"say \"\"a,\nb\"\"\",11\n");
}

static void an_arrays_identifiers_keep_their_digits(void **state) {
  (void)state;
  write_file("m.wts", "%1 1\n%1\n0\n");
  const int64_t rows[] = {3, (1LL << 60) + 1, 4, -(1LL << 60) - 2};
  assert_true(som_npy_write("d.npy", SOM_NPY_INT64, 2, 2, rows, &(som_error){0}));
  assert_contains(predicted("m d.npy --columns 1 --keep 2"),
                  "0,0,0,0,3,1152921504606846977\n1,0,0,0,4,-1152921504606846978\n");
}

static void bad_input_loses_nothing(void **state) {
  (void)state;
  train_old("--scale zscore");
  assert_exit(sombench("train old.csv --map 2x1 --out other"), 0);
  assert_exit(sombench("train old.csv --map 3x1 --out large"), 0);
  shell("cp m.wts mixed.wts; cp other.json mixed.json; cp m.wts sized.wts; cp large.json "
        "sized.json; cp m.wts bare.wts; cp m.wts cut.wts; head -c 40 m.json >cut.json");
  write_file("lacks.csv", "a,c\n1,2\n");
  write_file("late.csv", "a,b\n1,2\n3,4\n5,6,7\n");
  write_file("word.csv", "a,b\nx,2\n");
  write_file("gap.csv", "a,b\n,2\n");
  write_file("zeros.csv", "a,b\n0,0\n");
  write_file("rows.csv", "earlier");
  assert_int_equal(symlink("old.csv", "link.csv"), 0);
  const char *before = shell("cksum *");
  static const char *const cases[][2] = {
      {"predict m lacks.csv", "\"b\""},
      {"train lacks.csv --init m", "\"b\""},
      {"train old.csv --init m --exclude b", "the map needs column 2 (\"b\")"},
      {"predict m old.csv --keep c", "\"c\""},
      {"predict m late.csv", "late.csv:4"},
      {"predict m word.csv", "correct it, or pick the map's columns"},
      {"predict m gap.csv", "set `missing` to ignore\n"},
      {"predict mixed old.csv", "mixed.json: it is from another map than mixed.wts"},
      {"train old.csv --init mixed.wts", "mixed.json: it is from another map than mixed.wts"},
      {"predict sized old.csv", "it describes 3x1 nodes"},
      {"predict cut old.csv", "the map's description is damaged"},
      {"predict absent old.csv", "absent.wts: No such file"},
      {"predict m old.csv --metric manhattan", "the map's metric is euclidean"},
      {"predict m old.csv --out link.csv", "link.csv is the data itself"},
      {"predict m old.csv --out ./m.wts", "is a file of the map"},
      {"predict bare old.csv --out bare.json", "is a file of the map"},
      {"train zeros.csv --metric cosine", "every row has only zeros"},
      {"predict m", "usage"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    finished result = sombench("%s %s", cases[index][0],
                               strstr(cases[index][0], "--out") ? "" : "--out rows.csv");
    assert_exit(result, 2);
    assert_contains(result.err, cases[index][1]);
  }
  assert_exit(sombench_with_file_limit(30, "predict m old.csv --out rows.csv"), 1);
  assert_string_equal(shell("cksum *"), before);
}

/* Each value of the description in turn is made one of the wrong kind, or left out. */
static void a_damaged_description_is_refused(void **state) {
  (void)state;
  train_old("--scale zscore --missing mean");
  json_t *whole = keep_json(json_load_file("m.json", 0, NULL));
  json_t *wrong = keep_json(json_loads("[7, \"x\", [], [0], [1, 2, 3], [\"a\", 0]]", 0, NULL));
  each_member (key, value, whole)
    each_item (other, wrong) {
      g_autoptr(json_t) changed = json_copy(whole);
      json_object_set(changed, key, other);
      json_dump_file(changed, "m.json", 0);
      g_autoptr(GError) error = NULL;
      if (saved_map_open("m", &error))
        fail_test("\"%s\" may be item %zu", key, other_index);
      assert_contains(error->message, "m.json: ");
    }
}

static void another_json_file_is_neither_read_nor_replaced(void **state) {
  (void)state;
  static const char *const foreign[] = {"{\"format\": 1, \"mine\": {\"codebook_crc32\": 1}}",
                                        "{\"a\": 1}\n{\"a\": 2}\n", "notes", ""};
  train_old("--scale zscore");
  const char *rows = predicted("m old.csv");
  for (size_t index = 0; index < G_N_ELEMENTS(foreign); index++) {
    g_remove("m.description.json");
    write_file("m.json", foreign[index]);
    finished result = sombench("train old.csv --init m.wts --out next");
    assert_exit(result, 0);
    assert_contains(result.err, "m.wts has no description in m.json");
    train_old("--scale zscore");
    assert_string_equal(read_file("m.json"), foreign[index]);
    assert_string_equal(predicted("m old.csv"), rows);
  }
  assert_string_equal(predicted("m.description.json old.csv"), rows);
  assert_exit(sombench("predict m old.csv --out m.description.json"), 2);
  write_file("m.description.json", "mine too");
  assert_exit(sombench("train iris --out m"), 2);
  assert_string_equal(read_file("m.description.json"), "mine too");

  write_file("cut.json", "{\n  \"format\": 1,\n  \"map\": [2");
  write_file("cut.labels.svg", "<svg>Labels: mine</svg>");
  assert_exit(sombench("train iris --out cut"), 0);
  assert_contains(read_file("cut.json"), "codebook_crc32");
  assert_string_equal(read_file("cut.labels.svg"), "<svg>Labels: mine</svg>");
}

static void the_summary_may_be_sent_to_the_descriptions_name(void **state) {
  (void)state;
  train_old("--scale zscore");
  const char *rows = predicted("m old.csv");
  static const char *const ways[] = {">m.json", "| tee m.json"};
  for (size_t index = 0; index < G_N_ELEMENTS(ways); index++) {
    shell("rm -f m.description.json; : >m.json; \"$2\" train old.csv --map 2x1 --radius 0.01 "
          "--init pca --scale zscore --out m --json %s",
          ways[index]);
    json_t *summary = keep_json(json_load_file("m.json", 0, NULL));
    assert_string_equal(text_at(summary, "map"), "2x1");
    assert_near(number_or(summary, "qe", NAN), sqrt(1.0 / 26 + 25.0 / 2525), 1e-6);
    assert_string_equal(predicted("m old.csv"), rows);
  }
  /* The description that is left under the spare name is not taken for the next map's. */
  g_remove("m.json");
  train_old("");
  assert_near(field_at(predicted("m old.csv"), 1, 4), sqrt(26), 1e-6);
}

static void many_rows_keep_their_numbers(void **state) {
  (void)state;
  write_file("m.wts", "%2 1\n%1\n0\n10\n");
  g_autoptr(GString) data = g_string_new(""), rows = g_string_new("row,node,x,y,distance\n");
  for (int row = 0; row < 140000; row++) {
    int value = row % 7, node = value > 5;
    g_string_append_printf(data, "%d\n", value);
    g_string_append_printf(rows, "%d,%d,0,%d,%d\n", row, node, node, node ? 10 - value : value);
  }
  write_file("d.csv", data->str);
  assert_true(strcmp(predicted("m d.csv --variant cpu-fast"), rows->str) == 0);
  assert_string_equal(
      shell("{ \"$2\" predict m d.csv --out - 2>err; echo $? >code; } | head -1; cat code"),
      "row,node,x,y,distance\n0");
}

/* The rows take 9.6 MB, and a batch of them 4.2. */
static void rows_need_not_fit_in_memory(void **state) {
  (void)state;
  assert_exit(sombench("datasets export uniform --rows 300000 --dims 8 d.npy"), 0);
  assert_exit(sombench("train uniform --rows 10 --dims 8 --map 2x1 --out m"), 0);
  assert_contains(sombench("SOMBENCH_MEMORY=6e6 train d.npy --scale zscore --out other").err,
                  "GB of memory");
  assert_contains(sombench("SOMBENCH_MEMORY=6e6 predict m d.npy --out rows.csv").out,
                  "300000 rows placed");
}

static void an_engine_that_misplaces_rows_is_caught(void **state) {
  (void)state;
  train_old("");
  write_file("wrap", "#!/bin/sh\nwhile read -r job; do reply=$(echo \"$job\" | \"$@\")\n"
                     "for file in $(find scratch -name bmus.npy); do\n"
                     "  truncate -s 128 \"$file\"; truncate -s 144 \"$file\"; done\n"
                     "echo \"$reply\"; done\n");
  g_mkdir("scratch", 0700);
  finished result = sombench("TMPDIR=%s/scratch SOMBENCH_WRAPPER=./wrap predict m old.csv "
                             "--variant serial --out rows.csv",
                             keep(g_get_current_dir()));
  assert_exit(result, 1);
  assert_contains(result.err, "wrong BMU");
  assert_false(g_file_test("rows.csv", G_FILE_TEST_EXISTS));
}

static void an_engine_gets_the_options_that_are_set(void **state) {
  (void)state;
  train_old("");
  const char *rows = predicted("m old.csv");
  write_file("wrap", "#!/bin/sh\ntee -a jobs | \"$@\"\n");
  for (int named = 0; named < 2; named++) {
    finished result = sombench("SOMBENCH_WRAPPER=./wrap predict m old.csv --out - %s "
                               "--set threads=3 --set window=2",
                               named ? "--variant cpu-fast" : "");
    assert_exit(result, 0);
    assert_string_equal(result.out, rows);
    const char *job = shell("grep '\"predict\"' jobs | tr -d ' '; rm jobs");
    assert_contains(job, "\"threads\":3");
    assert_contains(job, "\"window\":2");
  }
  static const char *const refused[][2] = {
      {"--variant serial --set threads=3", "--set for serial: "},
      {"--variant cpu-fast --set threads=many", "--set for cpu-fast: "},
      {"--set thread=3", "--set for cpu-fast: "},
      {"--set threads", "--set takes OPTION=VALUE"}};
  for (size_t index = 0; index < G_N_ELEMENTS(refused); index++) {
    finished result = sombench("predict m old.csv --out none.csv %s", refused[index][0]);
    assert_exit(result, 2);
    assert_contains(result.err, refused[index][1]);
    assert_false(g_file_test("none.csv", G_FILE_TEST_EXISTS));
  }
}

static void rows_of_quite_another_range_get_their_nodes(void **state) {
  (void)state;
  write_file("m.wts", "%1 3\n%1\n9\n5\n1\n");
  static const char *const files[] = {"0\n1e-30\n", "0\n1e37\n", "0\n0\n", "0\n1e9\n"};
  for (size_t index = 0; index < G_N_ELEMENTS(files); index++) {
    write_file("d.csv", files[index]);
    assert_contains(predicted("m d.csv --variant cpu-fast"), "distance\n0,2,2,0,1\n");
  }
}

static void a_start_leaves_the_reading_to_the_command_line(void **state) {
  (void)state;
  write_file("comma.csv", "a;b;c;d\n1,5;2;7;1\n3;4,5;0;2\n");
  write_file("point.csv", "a;b;c;d\n1.500;2;7;1\n3;4.500;0;2\n");
  const char *keys = "--columns 1-3 --dims 2 --map 2x1 --radius 0.01";
  assert_exit(sombench("train comma.csv --decimal comma %s --out m", keys), 0);
  assert_exit(sombench("train point.csv --init m.wts %s --out next", keys), 0);
  assert_string_equal(read_file("next.wts"), read_file("m.wts"));
}

static void qe_and_te_are_the_oracles(void **state) {
  (void)state;
  assert_exit(sombench("datasets export digits d.npy"), 0);
  json_t *summary = summary_of("d.npy --map 7x6 --grid hex --epochs 3 --out m");
  som_config config = {.grid.hex = true};
  g_autoptr(matrix) codebook = wts_read("m.wts", &config.grid, NULL);
  som_npy file;
  assert_true(som_npy_open_as(&file, "d.npy", SOM_NPY_FLOAT32, 1, &(som_error){0}));
  som_data data = {.rows = file.rows, .dims = file.columns, .values = file.values};
  quality expected = quality_measure(&config, &data, codebook->values, NULL);
  som_npy_close(&file);
  assert_true(expected.te > 0);
  assert_near(number_or(summary, "qe", NAN), expected.qe, 1e-9);
  assert_near(number_or(summary, "te", NAN), expected.te, 1e-12);
  assert_int_equal(integer_at(summary, "te_rows"), data.rows);
  assert_false(flag_at(summary, "te_sampled"));
}

static void a_large_job_goes_to_an_engine_and_samples_te(void **state) {
  (void)state;
  const char *job = "uniform --rows 140000 --dims 2 --map 160x160 --epochs 1 --radius 1";
  json_t *quick = summary_of(keep(g_strconcat(job, " --out m", NULL)));
  json_t *exact = summary_of(keep(g_strconcat(job, " --exact --out exact", NULL)));
  assert_true(flag_at(quick, "te_sampled"));
  assert_int_equal(integer_at(quick, "te_rows"), 100000);
  assert_int_equal(integer_at(exact, "te_rows"), 140000);
  /* Six standard errors of the sample, at most. */
  assert_near(number_or(quick, "te", NAN), number_or(exact, "te", NAN), 0.005);
  assert_near(number_or(quick, "qe", NAN) / number_or(exact, "qe", NAN), 1, 1e-6);
}

/* An engine scales its distances to the far row, and so finds all the others' to be 0. */
static void a_far_row_with_its_own_node_misplaces_no_other(void **state) {
  (void)state;
  enum { ROWS = 120000, NODES = 1300, DIMS = 128 };
  g_autofree float *rows = g_new0(float, (size_t)ROWS *DIMS);
  g_autoptr(GString) line = g_string_new("%1 1300\n%128\n0 1e37 ");
  for (int index = 2; index < NODES * DIMS; index++)
    g_string_append_printf(line, "%d%c", index % DIMS ? 0 : index / DIMS,
                           (index + 1) % DIMS ? ' ' : '\n');
  write_file("line.wts", line->str);
  for (int64_t row = 0; row < ROWS; row++)
    rows[row * DIMS] = (float)(row % NODES);
  rows[1] = 1e37F;
  assert_true(som_npy_write("far.npy", SOM_NPY_FLOAT32, ROWS, DIMS, rows, &(som_error){0}));
  assert_contains(predicted("line far.npy"), "\n7,7,7,0,0\n");
}

static void nine_digits_are_printfs(void **state) {
  (void)state;
  static const double edges[] = {0,    -0.0,        1,           1e9,   999999999.5, 1e-4, 1e-5,
                                 1e38, 1234567.125, 0.999999999, 1e300, 0x1p-149,    100,  1e8};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(GString) text = g_string_new("");
  for (size_t index = 0; index < 200000; index++) {
    union {
      guint32 bits;
      float value;
    } drawn = {g_rand_int(random)};
    double number = index < G_N_ELEMENTS(edges) ? edges[index]
                    : index % 2                 ? drawn.value
                                                : drawn.bits / pow(10, index % 17);
    char expected[32];
    snprintf(expected, sizeof expected, "%.9g ", number);
    append_nine_digits(g_string_truncate(text, 0), number, ' ');
    assert_string_equal(text->str, expected);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {scratch_test(new_rows_get_the_saved_scaling_and_columns),
                                     scratch_test(a_start_brings_its_grid_and_metric),
                                     scratch_test(gaps_in_new_rows_follow_the_map),
                                     scratch_test(an_unnamed_column_never_stands_in_for_another),
                                     scratch_test(a_constant_column_stays_so_when_it_is_filled),
                                     scratch_test(distances_are_in_the_maps_metric),
                                     scratch_test(kept_text_stays_text),
                                     scratch_test(an_arrays_identifiers_keep_their_digits),
                                     scratch_test(bad_input_loses_nothing),
                                     scratch_test(a_damaged_description_is_refused),
                                     scratch_test(another_json_file_is_neither_read_nor_replaced),
                                     scratch_test(the_summary_may_be_sent_to_the_descriptions_name),
                                     scratch_test(many_rows_keep_their_numbers),
                                     scratch_test(an_engine_that_misplaces_rows_is_caught),
                                     scratch_test(an_engine_gets_the_options_that_are_set),
                                     scratch_test(rows_of_quite_another_range_get_their_nodes),
                                     scratch_test(a_start_leaves_the_reading_to_the_command_line),
                                     scratch_test(a_far_row_with_its_own_node_misplaces_no_other),
                                     scratch_test(qe_and_te_are_the_oracles),
                                     scratch_test(a_large_job_goes_to_an_engine_and_samples_te),
                                     scratch_test(rows_need_not_fit_in_memory),
                                     scratch_test(nine_digits_are_printfs)};
  return cmocka_run_group_tests_name("predict", tests, NULL, NULL) != 0;
}
