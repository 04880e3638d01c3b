/* Data that is used where it lies, or held once: what is shared, what it costs, and what happens
 * when its file changes (docs/limits.md). */
#include "harness/tests/support.h"

#include "harness/data/in_file.h"
#include "harness/data/read.h"
#include "impl/core/npy.h"
#include "impl/core/random.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHANGED "d.npy: the file changed while it was in use"

static void export_rows(int rows, int dims) {
  assert_exit(sombench("datasets export blobs --rows %d --dims %d d.npy", rows, dims), 0);
}

/* ./wrap runs a worker for each job. It adds the job to `jobs`, and first runs `action` if the job
 * trains. */
static void write_wrapper(const char *action) {
  write_file("wrap", keep(g_strdup_printf("#!/bin/sh\nwhile read -r job; do echo \"$job\" >>jobs\n"
                                          "case $job in *'\"train\"'*) %s;; esac\n"
                                          "echo \"$job\" | \"$@\"; done\n",
                                          action)));
}

static bool worker_was_given_own_file(void) {
  const char *jobs = shell("cat jobs; rm jobs");
  assert_contains(jobs, "\"values\":");
  assert_true(!strstr(jobs, "/d.npy\"") != !strstr(jobs, "/values.npy\""));
  return strstr(jobs, "/d.npy\"");
}

static void assert_same_maps(const char *one, const char *other) {
  shell("cmp %s.wts %s.wts && cmp %s.bm %s.bm", one, other, one, other);
}

static void the_worker_gets_the_file_itself_unless_its_rows_must_change(void **state) {
  (void)state;
  export_rows(500, 6);
  shell("gzip -k d.npy");
  write_wrapper(":");
  static const struct {
    const char *flags;
    bool in_place;
  } cases[] = {{"", true},
               {"--rows 200", true},
               {"--columns 1-6 --metric cosine", true},
               {"--dims 4", false},
               {"--exclude 2", false},
               {"--label 6", false},
               {"--scale zscore", false},
               {"--gaps 0.1 --missing ignore", false}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    assert_exit(sombench("SOMBENCH_WRAPPER=./wrap train d.npy --out m %s", cases[index].flags), 0);
    assert_int_equal(worker_was_given_own_file(), cases[index].in_place);
    assert_exit(sombench("train d.npy.gz --out copied %s", cases[index].flags), 0);
    assert_same_maps("m", "copied");
  }
  assert_exit(sombench("train d.npy --out m"), 0);
  assert_exit(sombench("SOMBENCH_WRAPPER=./wrap predict m d.npy --variant serial --out a.csv"), 0);
  assert_true(worker_was_given_own_file());
  shell("\"$2\" predict m - --out - <d.npy | cmp - a.csv && gzip -dc d.npy.gz | cmp - d.npy");
}

static void another_program_cannot_harm_the_file(void **state) {
  (void)state;
  export_rows(500, 6);
  shell("cp d.npy before.npy");
  write_file("own", keep(g_strdup_printf(
                        "#!/bin/sh\ntee -a jobs | sed -u s/external/serial/ | '%s'\n"
                        "grep -o '\"values\": *\"[^\"]*' jobs | cut -d'\"' -f4 | xargs rm -f\n",
                        in_build("worker-cpu"))));
  write_file("e.yaml", "dataset: {file: d.npy}\nrepeats: 0\n"
                       "variants: {name: external, command: ./own}\n");
  assert_exit(sombench("run e.yaml --out out"), 0);
  shell("cmp d.npy before.npy");
  assert_lacks(read_file("jobs"), "short_bmus");
  assert_false(worker_was_given_own_file());
}

static void write_rows(const char *path, int64_t rows, int64_t place, float odd) {
  g_autofree float *values = g_new(float, 3 * rows);
  for (int64_t index = 0; index < 3 * rows; index++)
    values[index] = index == place ? odd : (float)(index % 17);
  assert_true(som_npy_write(path, SOM_NPY_FLOAT32, rows, 3, values, &(som_error){0}));
}

static void odd_values_of_a_mapped_file_are_found_and_the_file_is_left_alone(void **state) {
  (void)state;
  enum { ROWS = 200000 };
  write_rows("d.npy", ROWS, 3 * 150000 + 1, -INFINITY);
  write_rows("gap.npy", ROWS, 3 * ROWS - 1, NAN);
  shell("cp gap.npy before.npy");
  assert_exit(sombench("train uniform --rows 9 --dims 3 --map 2x1 --out m"), 0);
  const char *place = "d.npy: row 150001, column 2: -inf is not a finite float32";
  assert_contains(sombench("train d.npy --out other").err, place);
  assert_contains(sombench("predict m d.npy --out rows.csv").err, place);
  assert_contains(sombench("predict m gap.npy --out rows.csv").out, "199999 rows placed");
  static const struct {
    const char *missing;
    int64_t rows;
    bool in_place;
  } cases[] = {{"drop", ROWS - 1, false}, {"mean", ROWS, false}, {"ignore", ROWS, true}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    g_autoptr(matrix) read =
        read_data("gap.npy", keep_json(json_pack("{ss}", "missing", cases[index].missing)), NULL);
    assert_int_equal(read->data.rows, cases[index].rows);
    assert_int_equal(matrix_is_in_users_file(read), cases[index].in_place);
    assert_int_equal(isnan(read->values[3 * read->data.rows - 1]) != 0, cases[index].in_place);
  }
  shell("cmp gap.npy before.npy");
}

static void a_file_that_changes_in_use_gives_an_error_and_no_result(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: {file: d.npy}\nrepeats: 1\nsweep: {seed: [1, 2]}\n");
  static const char *const cases[][2] = {
      {"printf 1 | dd of=d.npy bs=1 seek=4000 conv=notrunc", CHANGED},
      {"truncate -s 1000 d.npy", CHANGED},
      {"cp d.npy new.npy; mv new.npy d.npy", "d.npy: the file was moved or replaced"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    write_wrapper(cases[index][0]);
    for (int runs = 0; runs < 2; runs++) {
      export_rows(2000, 6);
      shell("touch -d yesterday d.npy");
      finished result =
          sombench("SOMBENCH_WRAPPER=./wrap %s --out m", runs ? "run e.yaml" : "train d.npy");
      assert_exit(result, 1);
      assert_contains(result.err, cases[index][1]);
    }
    assert_false(g_file_test("m.wts", G_FILE_TEST_EXISTS));
    assert_int_equal(json_array_size(cells_in("m")), 0);
  }
}

static void a_worker_that_changes_the_shared_rows_fails_its_cell(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: {name: uniform, rows: 50000, dims: 8}\nrepeats: 1\n"
                       "som: {map: 2x2, epochs: 1}\n");
  write_wrapper(
      "sleep 0.05; printf 1 | dd of=$(find out -name values.npy) bs=1 seek=4000 conv=notrunc");
  assert_exit(sombench("SOMBENCH_WRAPPER=./wrap run e.yaml --out out"), 1);
  assert_contains(text_at(last_cell_in("out"), "reason"), "a worker may only read it");
}

static void reading_past_the_end_of_a_shortened_file_says_so(void **state) {
  (void)state;
  export_rows(20000, 6);
  pid_t child = fork();
  if (child == 0) {
    matrix *read = read_data("d.npy", NULL, NULL);
    if (freopen("said", "w", stderr) && truncate("d.npy", 1000) == 0)
      (void)((volatile float *)read->values)[100000];
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  assert_true(WIFEXITED(status) && WEXITSTATUS(status) == 1);
  assert_contains(read_file("said"), "d.npy: the file was cut short while it was in use");
}

static void rows_that_move_to_a_file_are_not_lost_on_a_full_disk(void **state) {
  (void)state;
  enum { VALUES = 3000000 };
  g_autoptr(matrix) rows = matrix_new(VALUES / 3, 3, NULL);
  for (int index = 0; index < VALUES; index++)
    rows->values[index] = (float)index;
  const char *checksum = keep(matrix_checksum(&rows->data));
  struct rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000000, usual.rlim_max});
  g_autoptr(GError) error = NULL;
  bool moved = matrix_move_to_file(rows, "v.npy", &error);
  setrlimit(RLIMIT_FSIZE, &usual);
  assert_false(moved || g_file_test("v.npy", G_FILE_TEST_EXISTS));
  assert_contains(error->message, "v.npy: File too large");
  assert_string_equal(keep(matrix_checksum(&rows->data)), checksum);
  for (int move = 0; move < 2; move++) {
    assert_true(matrix_move_to_file(rows, move ? "w.npy" : "v.npy", NULL));
    assert_true(g_str_has_suffix(rows->file->path, move ? "/w.npy" : "/v.npy"));
    assert_string_equal(keep(matrix_checksum(&rows->data)), checksum);
  }
}

/* The rows take 102 MB. The limit counts no file that is only read, and each thread's stack. */
static void cpu_fast_trains_and_predicts_on_a_file_larger_than_its_memory(void **state) {
  (void)state;
#ifdef __SANITIZE_ADDRESS__
  skip(); /* its shadow memory counts towards the limit */
#endif
  const char *limited = "ulimit -s 2048; ulimit -d 60000; export OMP_NUM_THREADS=2";
  export_rows(400000, 64);
  for (int cosine = 0; cosine < 2; cosine++) {
    const char *flags =
        keep(g_strconcat("d.npy --variant cpu-fast --map 12x12 --epochs 2 --metric ",
                         cosine ? "cosine" : "euclidean", NULL));
    assert_exit(sombench("train %s --out free", flags), 0);
    shell("%s; \"$2\" train %s --out m", limited, flags);
    assert_same_maps("m", "free");
  }
  assert_contains(shell("%s; \"$2\" predict m d.npy --out rows.csv", limited),
                  "400000 rows placed");
  const char *refusal =
      shell("%s; \"$2\" train d.npy --scale zscore --out m 2>&1; echo $?", limited);
  assert_contains(refusal, "400000 x 64 numbers would take 0.102 GB of memory");
  assert_contains(refusal, "is used without a copy: save the data so");
  assert_true(g_str_has_suffix(refusal, "\n2"));
}

static void a_cell_says_that_it_ran_in_windows_and_counts_only_its_own_rows(void **state) {
  (void)state;
  export_rows(400000, 32);
  write_file("e.yaml", "dataset: {file: d.npy}\nsom: {map: 2x2, epochs: 1}\nrepeats: 1\n"
                       "variants: cpu-fast\nsweep: {rows: [1000, 400000]}\n");
  assert_exit(sombench("SOMBENCH_MEMORY=2e7 run e.yaml --out out"), 0);
  json_t *few = json_array_get(cells_in("out"), 0), *all = last_cell_in("out");
  assert_lacks(text_at(member(few, "facts"), "device"), "windows");
  assert_contains(text_at(member(all, "facts"), "device"), "in windows of");
  assert_true(integer_at(member(all, "peak_bytes"), "host") >
              integer_at(member(few, "peak_bytes"), "host") + 45000000);
}

static void no_other_cell_is_timed_on_rows_that_the_memory_cannot_hold(void **state) {
  (void)state;
  export_rows(100000, 64);
  write_file("e.yaml", "dataset: {file: d.npy}\nsom: {map: 2x2, epochs: 1}\nrepeats: 1\n"
                       "groups:\n- {name: a, variants: serial, over_budget: skip}\n"
                       "- {name: b, variants: cpu-fast, som: {algorithm: online}}\n");
  assert_contains(sombench("SOMBENCH_MEMORY=2e7 run e.yaml --out out").err, "2 skipped");
  assert_contains(text_at(json_array_get(cells_in("out"), 0), "reason"), "take 0.0268 GB");
  assert_exit(sombench("SOMBENCH_MEMORY=2e7 train d.npy --variant serial --map 2x2 --out m"), 0);
}

static void a_cell_that_cannot_run_is_skipped_before_its_data_is_made(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: {name: blobs, rows: 2000000000, dims: 100000}\nsom: {map: 2x2}\n"
                       "variants: [cpu-fast, cuda-fast]\n");
  shell("mkdir workers; cp '%s' workers", in_build("worker-cpu"));
  for (int run = 0; run < 2; run++)
    assert_contains(
        sombench("SOMBENCH_MEMORY=1e8 SOMBENCH_WORKERS=workers run e.yaml --out out").err,
        "2 skipped");
  json_t *cells = cells_in("out");
  assert_int_equal(json_array_size(cells), 2);
  assert_contains(text_at(json_array_get(cells, 0), "reason"), "would take 8e+05 GB of memory");
  assert_contains(text_at(json_array_get(cells, 1), "reason"), "cuda");
}

static void such_a_skip_hides_no_result(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: {name: uniform, rows: 400000, dims: 64}\nrepeats: 1\n"
                       "som: {map: 1x1, epochs: 1}\nvariants: cpu-fast\n");
  assert_exit(sombench("run e.yaml --out out"), 0);
  assert_contains(sombench("SOMBENCH_MEMORY=5e7 run e.yaml --out out").err, "1 skipped");
  assert_int_equal(json_array_size(cells_in("out")), 1);
}

static void a_short_draw_is_the_start_of_the_shuffle(void **state) {
  (void)state;
  enum { MOST = 3000 };
  static int64_t shuffled[MOST], picked[MOST];
  for (int64_t count = 1; count < MOST; count += 1 + count / 9)
    for (int64_t drawn = 0; drawn <= count; drawn += 1 + drawn / 3) {
      som_random_draw(&(som_random){count}, shuffled, count, drawn);
      g_autofree int64_t *room = g_new(int64_t, som_random_room(count, drawn) + 1);
      som_random_pick(&(som_random){count}, room, count, drawn);
      assert_memory_equal(room, shuffled, drawn * sizeof *room);
    }
  som_random_pick(&(som_random){1}, picked, INT64_C(1) << 40, 100);
  assert_true(picked[0] > INT32_MAX && picked[0] < INT64_C(1) << 40);
}

static void short_bmus_hide_no_number_that_is_too_long(void **state) {
  (void)state;
  static const int32_t lasts[] = {65535, 65536, -1};
  for (size_t index = 0; index < G_N_ELEMENTS(lasts); index++) {
    som_npy file;
    som_error error;
    assert_true(som_npy_write_short("b.npy", 2, (int32_t[]){7, lasts[index]}, &error));
    assert_true(som_npy_open_as(&file, "b.npy", index ? SOM_NPY_INT32 : SOM_NPY_UINT16, 2, &error));
    assert_int_equal(index ? ((const int32_t *)file.values)[1] : ((const uint16_t *)file.values)[1],
                     lasts[index]);
    som_npy_close(&file);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(
          reading_past_the_end_of_a_shortened_file_says_so), /* forks, so before any thread */
      scratch_test(the_worker_gets_the_file_itself_unless_its_rows_must_change),
      scratch_test(another_program_cannot_harm_the_file),
      scratch_test(odd_values_of_a_mapped_file_are_found_and_the_file_is_left_alone),
      scratch_test(a_file_that_changes_in_use_gives_an_error_and_no_result),
      scratch_test(a_worker_that_changes_the_shared_rows_fails_its_cell),
      scratch_test(rows_that_move_to_a_file_are_not_lost_on_a_full_disk),
      scratch_test(cpu_fast_trains_and_predicts_on_a_file_larger_than_its_memory),
      scratch_test(a_cell_says_that_it_ran_in_windows_and_counts_only_its_own_rows),
      scratch_test(a_cell_that_cannot_run_is_skipped_before_its_data_is_made),
      scratch_test(no_other_cell_is_timed_on_rows_that_the_memory_cannot_hold),
      scratch_test(such_a_skip_hides_no_result),
      scratch_test(a_short_draw_is_the_start_of_the_shuffle),
      scratch_test(short_bmus_hide_no_number_that_is_too_long)};
  return cmocka_run_group_tests_name("mapped", tests, NULL, NULL) != 0;
}
