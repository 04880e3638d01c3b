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

static const char *reply_with(const char *shards) {
  if (!g_file_test(in_build("worker-mpi"), G_FILE_TEST_EXISTS))
    skip();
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

int main(void) {
  const struct CMUnitTest tests[] = {scratch_test(a_rank_that_lacks_the_file_says_so),
                                     scratch_test(a_rank_that_sees_another_file_says_so)};
  return cmocka_run_group_tests_name("shards", tests, NULL, NULL) != 0;
}
