/* Ranks that map their own rows. Their arithmetic is the conformance suite's business. */
#include "harness/tests/support.h"

#include "impl/core/npy.h"

#include <glib/gstdio.h>
#include <utime.h>

enum { ROWS = 3000, DIMS = 4 };

/* Both ranks find their data at values.npy, each in a folder of its own. */
static void write_values(const char *folder, int64_t rows, float value, time_t changed) {
  static float values[ROWS * DIMS];
  for (int index = 0; index < ROWS * DIMS; index++)
    values[index] = value;
  const char *path = keep(g_build_filename(folder, "values.npy", NULL));
  g_mkdir(folder, 0700);
  assert_true(som_npy_write(path, SOM_NPY_FLOAT32, rows, DIMS, values, &(som_error){0}));
  assert_int_equal(utime(path, &(struct utimbuf){changed, changed}), 0);
}

static void need_mpi(void) {
  if (!g_file_test(in_build("worker-mpi"), G_FILE_TEST_EXISTS))
    skip();
}

static const char *reply_with(const char *shards) {
  need_mpi();
  write_file("job",
             keep(g_strdup_printf(
                 "{\"protocol\":1,\"request\":\"train\",\"variant\":\"mpi\",\"map\":[2,2],"
                 "\"options\":{\"shards\":\"%s\"},\"som\":{\"algorithm\":\"batch\","
                 "\"grid\":\"rect\",\"toroid\":false,\"kernel\":\"gaussian\",\"width\":1,"
                 "\"cutoff\":false,\"metric\":\"euclidean\",\"decay\":\"linear\","
                 "\"radius\":[1,1],\"epochs\":1},\"codebook\":\"values.npy\",\"output\":\".\","
                 "\"data\":{\"rows\":%d,\"dims\":%d,\"values\":\"values.npy\"}}\n",
                 shards, ROWS, DIMS)));
  return shell("mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader "
               "-np 2 sh -c 'cd rank-$OMPI_COMM_WORLD_RANK && exec \"$0\"' %s <job",
               in_build("worker-mpi"));
}

static void a_rank_that_lacks_the_file_says_so(void **state) {
  (void)state;
  write_values("rank-0", ROWS, 1, 1000);
  g_mkdir("rank-1", 0700);
  assert_contains(reply_with("mapped"), "rank 1 cannot map its shard: values.npy: No such file");
  assert_contains(reply_with("scatter"), "\"status\":\"ok\"");
}

static void a_rank_that_sees_another_file_says_so(void **state) {
  (void)state;
  const char *complaint = "rank 1 cannot map its shard: values.npy differs from the first rank's";
  write_values("rank-0", ROWS, 1, 1000);
  write_values("rank-1", ROWS, 1, 1000);
  assert_contains(reply_with("mapped"), "\"status\":\"ok\"");
  write_values("rank-1", ROWS, 2, 1000);
  assert_contains(reply_with("mapped"), complaint);
  write_values("rank-1", ROWS, 1, 2000);
  assert_contains(reply_with("mapped"), complaint);
  write_values("rank-1", ROWS - 1, 1, 1000);
  assert_contains(reply_with("mapped"), complaint);
}

static void a_file_with_too_few_rows_is_refused(void **state) {
  (void)state;
  write_values("rank-0", ROWS - 1, 1, 1000);
  write_values("rank-1", ROWS - 1, 1, 1000);
  assert_contains(reply_with("mapped"), "values.npy: expected 12000 values");
}

/* As another program may write it. The header's length includes the 10 bytes before its text. */
static void write_users_file(int header_bytes) {
  FILE *file = fopen("d.npy", "wbe");
  assert_non_null(file);
  int length = header_bytes - 10;
  fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, length % 256, length / 256, length - 1,
          "{'descr': '<f4', 'fortran_order': False, 'shape': (3000, 4), }");
  for (int index = 0; index < ROWS * DIMS; index++)
    fwrite(&(float){(float)(index * index % 1009)}, sizeof(float), 1, file);
  assert_int_equal(fclose(file), 0);
}

static const char *map_of(const char *arguments, int rows) {
  assert_exit(sombench("%s d.npy --rows %d --map 3x3 --epochs 3 --out map", arguments, rows), 0);
  return read_file("map.wts");
}

static void ranks_map_the_leading_rows_of_a_users_file_after_any_header(void **state) {
  (void)state;
  need_mpi();
  write_file("spy", "#!/bin/sh\ntee -a jobs | \"$@\"\n");
  shell("chmod +x spy");
  const int cases[][2] = {{80, ROWS}, {4096, 1025}, {1000, 2}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    write_users_file(cases[index][0]);
    write_file("jobs", "");
    assert_string_equal(
        map_of("SOMBENCH_WRAPPER=./spy train --variant mpi --set ranks=3 --set shards=mapped",
               cases[index][1]),
        map_of("train --variant cpu-fast", cases[index][1]));
    assert_contains(read_file("jobs"), "/d.npy\"");
  }
}

/* 300 x 100000 is 120 MB once dense, and the first of 4 ranks has a quarter of it. */
static void the_first_rank_expands_only_its_own_sparse_rows(void **state) {
  (void)state;
  need_mpi();
  shell("yes '1 100000:1' | head -n 300 >wide.svm");
  write_file("e.yaml",
             "dataset: {file: wide.svm}\nsom: {map: 1x1, epochs: 1}\nrepeats: 1\nvariants: "
             "{name: mpi, engine: cpu-fast, form: dense, ranks: 4, shards: [scatter, mapped]}\n");
  assert_exit(sombench("run e.yaml --out out"), 0);
  int64_t peaks[2] = {0};
  each_item (cell, cells_in("out"))
    peaks[text_is(member(cell, "params"), "shards", "mapped")] =
        integer_at(member(cell, "peak_bytes"), "host");
  assert_in_range(peaks[0] - peaks[1], 70000000, 110000000);
}

static void only_a_scatter_counts_as_a_copy_of_the_rows(void **state) {
  (void)state;
  need_mpi();
  assert_exit(sombench("datasets export uniform d.npy --rows 100000 --dims 100"), 0);
  const char *train =
      "SOMBENCH_MEMORY=3e7 train d.npy --map 1x1 --epochs 1 --variant mpi --out map";
  assert_contains(sombench("%s --set ranks=2", train).err, "would take");
  assert_exit(sombench("%s --set ranks=1", train), 0);
  assert_exit(sombench("%s --set ranks=2 --set shards=mapped", train), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(a_rank_that_lacks_the_file_says_so),
      scratch_test(a_rank_that_sees_another_file_says_so),
      scratch_test(a_file_with_too_few_rows_is_refused),
      scratch_test(ranks_map_the_leading_rows_of_a_users_file_after_any_header),
      scratch_test(the_first_rank_expands_only_its_own_sparse_rows),
      scratch_test(only_a_scatter_counts_as_a_copy_of_the_rows)};
  return cmocka_run_group_tests_name("shards", tests, NULL, NULL) != 0;
}
