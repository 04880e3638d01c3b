/* MPI jobs as processes. Their arithmetic is the conformance suite's business. */
#include "harness/tests/support.h"

#include "impl/core/support.h"

#include <signal.h>
#include <sys/wait.h>

#define ENDLESS(options)                                                                           \
  "dataset: iris\nsom: {epochs: 1e9}\nvariants: {name: mpi, ranks: 3" options "}\n"                \
  "over_budget: measure\n"
#define BY_NCCL ", engine: cuda-naive, collective: nccl"

static void need_mpi(void) {
  if (!g_file_test(in_build("worker-mpi"), G_FILE_TEST_EXISTS))
    skip();
}

static const char *process_file(GPid pid, const char *name) {
  char *text = NULL;
  return g_file_get_contents(keep(g_strdup_printf("/proc/%d/%s", pid, name)), &text, NULL, NULL)
             ? keep(text)
             : "";
}

static GArray *live_ranks(void) {
  GArray *pids = live_workers();
  for (guint index = pids->len; index-- > 0;)
    if (!g_str_has_prefix(process_file(g_array_index(pids, GPid, index), "comm"), "worker-mpi"))
      g_array_remove_index(pids, index);
  return pids;
}

/* The harness writes a training's inputs only once its ranks have answered. */
static bool ranks_have_work(void) {
  return g_file_test("out/.sombench-scratch/training-1/inputs/codebook.npy", G_FILE_TEST_EXISTS);
}

static void assert_cell_fails(GPid harness) {
  await(no_live_workers);
  int status = 0;
  waitpid(harness, &status, 0);
  assert_int_equal(WEXITSTATUS(status), 1);
  assert_string_equal(text_at(json_array_get(cells_in("out"), 0), "status"), "failed");
}

static void kill_last_rank(void) {
  g_autoptr(GArray) ranks = live_ranks();
  assert_int_equal(ranks->len, 3);
  kill(g_array_index(ranks, GPid, 2), SIGKILL);
}

static void a_killed_rank_fails_its_cell(void **state) {
  (void)state;
  need_mpi();
  write_file("e.yaml", ENDLESS(""));
  GPid harness = start_sombench("run e.yaml --out out");
  await(ranks_have_work);
  kill_last_rank();
  assert_cell_fails(harness);
}

static bool ranks_reduce(void) {
  return strstr(read_file("calls"), "all-reduce") != NULL;
}

static GPid start_on_mock_nccl(void) {
  if (!g_file_test(in_build("tests/mocks/worker-mpi"), G_FILE_TEST_EXISTS))
    skip();
  write_file("e.yaml", ENDLESS(BY_NCCL));
  write_file("calls", "");
  GPid harness = start_sombench(
      keep(g_strdup_printf("SOMBENCH_WORKERS=%s SOMBENCH_NCCL=%s run e.yaml --out out",
                           in_build("tests/mocks"), in_build("tests/mocks/nccl.so"))));
  await(ranks_reduce);
  return harness;
}

static void a_rank_killed_inside_mock_nccl_fails_its_cell(void **state) {
  (void)state;
  GPid harness = start_on_mock_nccl();
  kill_last_rank();
  assert_cell_fails(harness);
}

static void a_broken_link_of_mock_nccl_fails_its_cell(void **state) {
  (void)state;
  GPid harness = start_on_mock_nccl();
  write_file("broken", "");
  assert_cell_fails(harness);
  assert_contains(text_at(last_cell_in("out"), "reason"), "NCCL, adding the sums: remote process");
}

/* For ci/gpu-check. The pause lets the ranks get from their first message into their epochs. */
static void a_rank_killed_on_a_gpu_under_nccl_fails_its_cell(void **state) {
  (void)state;
  if (!g_getenv("SOMBENCH_REQUIRE"))
    skip();
  write_file("e.yaml", ENDLESS(BY_NCCL));
  GPid harness = start_sombench("run e.yaml --out out");
  await(ranks_have_work);
  g_usleep(3L * G_USEC_PER_SEC);
  kill_last_rank();
  double killed = som_clock();
  assert_cell_fails(harness);
  print_message("the cell failed %.1f s after the kill\n", som_clock() - killed);
}

static void ranks_die_with_a_killed_harness(void **state) {
  (void)state;
  need_mpi();
  write_file("e.yaml", ENDLESS(""));
  GPid harness = start_sombench("run e.yaml --out out");
  await(ranks_have_work);
  assert_false(no_live_workers());
  kill(harness, SIGKILL);
  waitpid(harness, NULL, 0);
  await(no_live_workers);
}

static void ranks_are_stopped_at_a_timeout(void **state) {
  (void)state;
  need_mpi();
  write_file("e.yaml", ENDLESS("") "timeout: 1\n");
  assert_exit(sombench("run e.yaml --out out"), 1);
  assert_string_equal(text_at(json_array_get(cells_in("out"), 0), "status"), "timeout");
  await(no_live_workers);
}

/* Each rank's peak memory in MB, as last seen before it exits. */
static void measure_peaks(int rows, const char *shards, int64_t *peaks) {
  write_file("measure",
             "#!/bin/sh\nexec 3<&0\n\"$@\" <&3 &\n"
             "while peak=$(grep VmHWM /proc/$!/status); do last=$peak; sleep 0.02; done\n"
             "echo \"$last\" >peak-$OMPI_COMM_WORLD_RANK\nwait $!\n");
  assert_exit(sombench("SOMBENCH_WRAPPER=./measure train uniform --rows %d --dims 1024 --map 1x1 "
                       "--epochs 2 --variant mpi --set ranks=4 --set shards=%s --out map",
                       rows, shards),
              0);
  for (int rank = 0; rank < 4; rank++) {
    const char *line = read_file(keep(g_strdup_printf("peak-%d", rank)));
    peaks[rank] = g_ascii_strtoll(line + strlen("VmHWM:"), NULL, 10) / 1024;
  }
}

static void only_a_rank_that_scatters_holds_more_than_its_shard(void **state) {
  (void)state;
  need_mpi();
  int64_t idle[4], loaded[4];
  measure_peaks(4, "scatter", idle);
  for (int mapped = 0; mapped < 2; mapped++) {
    /* 512 MB. The idle peak includes memory that libraries use only while they load. */
    measure_peaks(131072, mapped ? "mapped" : "scatter", loaded);
    if (!mapped)
      assert_in_range(loaded[0] - idle[0], 384, 540);
    for (int rank = mapped ? 0 : 1; rank < 4; rank++)
      assert_in_range(loaded[rank] - idle[rank], 16, 150);
  }
}

static void the_launcher_is_the_users_and_its_count_is_checked(void **state) {
  (void)state;
  need_mpi();
  write_file("launch", "#!/bin/sh\necho \"$1\" >asked\nshift\n"
                       "exec mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl "
                       "self,vader -np 2 \"$@\"\n");
  assert_exit(
      sombench("train iris --variant mpi --set ranks=2 --launcher './launch n={ranks}' --out map"),
      0);
  assert_string_equal(read_file("asked"), "n=2\n");
  finished wrong = sombench(
      "'SOMBENCH_LAUNCHER=./launch {ranks}' train iris --variant mpi --set ranks=3 --out map");
  assert_exit(wrong, 1);
  assert_contains(wrong.err, "2 ranks were started, not 3");
}

static void more_ranks_than_cores_are_marked(void **state) {
  (void)state;
  need_mpi();
  write_one_core();
  write_file("e.yaml", "dataset: iris\nsom: {epochs: 2}\nrepeats: 1\nvariants: {name: mpi, engine: "
                       "serial, ranks: [1, 2]}\n");
  finished result = sombench("SOMBENCH_WRAPPER=./one-core run e.yaml --out out");
  assert_contains(result.out, "o: more ranks or threads than cores");
  assert_contains(result.out, "Parallel efficiency");
  each_item (cell, cells_in("out")) {
    assert_int_equal(flag_at(member(cell, "facts"), "oversubscribed"),
                     integer_at(member(cell, "params"), "ranks") == 2);
    assert_int_equal(integer_at(member(cell, "facts"), "reduce_bytes"), 100 * 5 * 8);
  }
}

/* An argument is a pattern for the tests to run. */
int main(int count, char **arguments) {
  if (count > 1)
    cmocka_set_test_filter(arguments[1]);
  const struct CMUnitTest tests[] = {
      scratch_test(a_killed_rank_fails_its_cell),
      scratch_test(a_rank_killed_inside_mock_nccl_fails_its_cell),
      scratch_test(a_broken_link_of_mock_nccl_fails_its_cell),
      scratch_test(a_rank_killed_on_a_gpu_under_nccl_fails_its_cell),
      scratch_test(ranks_die_with_a_killed_harness),
      scratch_test(ranks_are_stopped_at_a_timeout),
      scratch_test(only_a_rank_that_scatters_holds_more_than_its_shard),
      scratch_test(the_launcher_is_the_users_and_its_count_is_checked),
      scratch_test(more_ranks_than_cores_are_marked)};
  return cmocka_run_group_tests_name("ranks", tests, NULL, NULL) != 0;
}
