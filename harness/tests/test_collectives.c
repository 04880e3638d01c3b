/* How the `mpi` variant's sums travel, on the mock GPUs and the mock NCCL of mocks/streams.h. */
#include "harness/tests/support.h"

static const char *on_mocks(const char *machine) {
  if (!g_file_test(in_build("tests/mocks/worker-mpi"), G_FILE_TEST_EXISTS))
    skip();
  write_file("calls", "");
  return keep(g_strdup_printf("--unset=NCCL_SOCKET_IFNAME SOMBENCH_WORKERS=%s SOMBENCH_NCCL=%s %s",
                              in_build("tests/mocks"), in_build("tests/mocks/nccl.so"), machine));
}

static const char *as_flags(const char *options) {
  g_auto(GStrv) words = g_strsplit(options, " ", -1);
  return keep(g_strjoinv(" --set ", words));
}

/* The codebook's text. `train` checks steps of its run against the oracle. */
static const char *train(const char *machine, const char *options, int rows, int epochs) {
  assert_exit(sombench("%s train blobs --rows %d --dims 7 --map 9x5 --epochs %d --variant mpi "
                       "--set %s --out map",
                       on_mocks(machine), rows, epochs, as_flags(options)),
              0);
  return read_file("map.wts");
}

static int calls_of(const char *call) {
  g_auto(GStrv) lines = g_strsplit(read_file("calls"), "\n", -1);
  int count = 0;
  for (char **line = lines; *line; line++)
    count += g_str_equal(*line, call);
  return count;
}

/* Machines and options. The 360 sums make a short last slice for 4 engines, and none for 2 of 8. */
static const char *const teams[][2] = {
    {"MOCK_GPUS=1", "ranks=1 gpus_per_rank=8 collective=device"},
    {"MOCK_GPUS=4", "ranks=1 gpus_per_rank=4 collective=device"},
    {"MOCK_GPUS=4 MOCK_PEERS=2", "ranks=1 gpus_per_rank=4 collective=device"},
    {"MOCK_GPUS=3 MOCK_PEERS=1", "ranks=1 gpus_per_rank=3 collective=device"},
    {"MOCK_GPUS=2", "ranks=2 collective=device"},
    {"MOCK_GPUS=6 MOCK_PEERS=2", "ranks=2 gpus_per_rank=3 collective=device"},
    {"MOCK_GPUS=1", "ranks=1 collective=nccl"},
    {"MOCK_GPUS=1", "ranks=4 collective=nccl"},
    {"MOCK_GPUS=6 MOCK_PEERS=2", "ranks=2 gpus_per_rank=3 collective=nccl"}};

static void exact_sums_give_one_codebook_however_they_travel(void **state) {
  (void)state;
  const char *expected = train("", "engine=cpu-fast ranks=1", 500, 12);
  for (size_t team = 0; team < G_N_ELEMENTS(teams); team++)
    assert_string_equal(train(teams[team][0],
                              keep(g_strconcat("engine=cuda-fast ", teams[team][1], NULL)), 500,
                              12),
                        expected);
}

/* A probe waits for every stream, and so would hide a missing event. Most of 40 epochs have none.
 */
static void totals_may_replace_the_engines_own_sums(void **state) {
  (void)state;
  for (size_t team = 0; team < G_N_ELEMENTS(teams); team++) {
    const char *options = keep(g_strconcat("engine=cuda-naive ", teams[team][1], NULL));
    const char *on_host = keep(g_strconcat(options, " collective=host", NULL));
    assert_string_equal(train(teams[team][0], options, 500, 40),
                        train(teams[team][0], on_host, 500, 40));
  }
}

static void ranks_without_rows_stay_out_of_the_sums(void **state) {
  (void)state;
  const char *expected = train("", "engine=cpu-fast ranks=1", 3, 3);
  assert_string_equal(train("", "engine=cuda-fast ranks=4 collective=nccl", 3, 3), expected);
  assert_string_equal(train("", "engine=cuda-fast ranks=2 gpus_per_rank=2 collective=nccl", 3, 3),
                      expected);
  assert_true(calls_of("all-reduce") > 0);
}

static void an_epoch_on_the_devices_neither_waits_nor_copies_to_the_host(void **state) {
  (void)state;
  const char *const options[] = {"engine=cuda-fast ranks=1 gpus_per_rank=8",
                                 "engine=cuda-fast ranks=2 gpus_per_rank=2 collective=nccl"};
  for (size_t index = 0; index < G_N_ELEMENTS(options); index++) {
    train("", options[index], 200, 20);
    int waits = calls_of("wait"), loans = calls_of("lend");
    train("", options[index], 200, 40);
    assert_true(calls_of("lend") > loans);
    assert_int_equal(calls_of("wait"), waits);
    assert_int_equal(calls_of("export") + calls_of("copy to the host"), 0);
  }
}

static void only_a_lone_fast_engine_is_left_to_itself(void **state) {
  (void)state;
  train("", "engine=cuda-fast ranks=1", 200, 3);
  assert_true(calls_of("wait") > 0);
  assert_int_equal(calls_of("survey") + calls_of("export") + calls_of("lend"), 0);
  const char *const staged[] = {"engine=cuda-fast ranks=1 collective=host",
                                "engine=cuda-naive ranks=1",
                                "engine=cuda-naive ranks=2 gpus_per_rank=2"};
  for (size_t index = 0; index < G_N_ELEMENTS(staged); index++) {
    train("", staged[index], 200, 3);
    assert_true(calls_of("export") >= 3);
    assert_int_equal(calls_of("lend"), 0);
  }
}

static json_t *run_cells(const char *machine, const char *variants) {
  write_file("e.yaml", keep(g_strdup_printf("dataset: iris\nsom: {epochs: 2}\nrepeats: 1\n"
                                            "network: {latency: 1e-6, bandwidth: 1e9}\n"
                                            "variants: %s\n",
                                            variants)));
  assert_exit(sombench("%s run e.yaml --out out --force", on_mocks(machine)), 0);
  return cells_in("out");
}

#define TWO_BY_NCCL "{name: mpi, engine: cuda-fast, ranks: 2, collective: nccl}"

static void ranks_on_one_gpu_pass_for_hosts_and_are_marked(void **state) {
  (void)state;
  run_cells("MOCK_GPUS=1", TWO_BY_NCCL);
  assert_true(flag_at(member(last_cell_in("out"), "facts"), "shared_gpu"));
  assert_int_equal(calls_of("connect sombench-rank-0 on lo to device 0"), 1);
  assert_int_equal(calls_of("connect sombench-rank-1 on lo to device 0"), 1);
  assert_int_equal(calls_of("disconnect"), 2);

  run_cells("MOCK_GPUS=2", TWO_BY_NCCL);
  const json_t *facts = member(last_cell_in("out"), "facts");
  assert_false(flag_at(facts, "shared_gpu"));
  assert_int_equal(calls_of("connect the host on any interface to device 1"), 1);
  assert_contains(text_at(facts, "library"), "; NCCL 2.31.7");
  assert_int_equal(integer_at(facts, "reduce_bytes"), 100 * 5 * 8);
  assert_int_equal(integer_at(facts, "broadcast_bytes"), 0);
}

static void a_cell_that_cannot_have_nccl_is_skipped(void **state) {
  (void)state;
  const char *const cases[][3] = {
      {"SOMBENCH_NCCL=./none.so", TWO_BY_NCCL, "needs NCCL (./none.so: cannot open"},
      {"SOMBENCH_NCCL=libm.so.6", TWO_BY_NCCL, "this one has no ncclGetVersion"},
      {"", "{name: mpi, engine: serial, collective: nccl}", "serial keeps its sums on the host"},
      {"", "{name: mpi, engine: cuda-naive, zero_copy: true, collective: nccl}",
       "`zero_copy` keeps its sums on the host"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    run_cells(cases[index][0],
              keep(g_strdup_printf("[{name: mpi, label: plain}, %s]", cases[index][1])));
    int skipped = 0;
    each_item (cell, cells_in("out"))
      skipped += text_is(cell, "status", "skipped") &&
                 strstr(text_at(cell, "reason"), cases[index][2]) != NULL;
    assert_int_equal(skipped, 1);
  }
}

static void ranks_that_nccl_refuses_give_its_reason(void **state) {
  (void)state;
  write_file("refusing", "");
  finished result = sombench("%s train iris --variant mpi --set engine=cuda-fast --set "
                             "collective=nccl --out map",
                             on_mocks(""));
  assert_exit(result, 1);
  assert_contains(result.err, "mpi: NCCL, connecting the ranks: invalid usage");
}

/* Alone and by default, the engine would send nothing, and there would be nothing to project. */
static void a_projection_measures_the_messages_of_its_collective(void **state) {
  (void)state;
  int shards = 0;
  each_item (cell,
             run_cells("MOCK_GPUS=2",
                       "[{name: mpi, label: a, engine: cuda-fast, project: true}, {name: mpi, "
                       "label: b, engine: cuda-fast, collective: nccl, project: true}]")) {
    const json_t *params = member(cell, "params"), *facts = member(cell, "facts");
    if (integer_at(params, "ranks") > 1)
      continue;
    shards++;
    assert_int_equal(integer_at(facts, "reduce_bytes"), 100 * 5 * 8);
    assert_int_equal(integer_at(facts, "broadcast_bytes"),
                     text_is(params, "collective", "nccl") ? 0 : 100 * 4 * 4);
  }
  assert_int_equal(shards, 2);
}

static void a_fault_on_one_device_ends_the_ranks_that_wait_for_it(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: iris\nsom: {epochs: 2}\ntimeout: 20\nvariants: " TWO_BY_NCCL "\n");
  const char *const machines[] = {"MOCK_GPUS=2 MOCK_FAULT_IN=wait",
                                  "MOCK_GPUS=2 MOCK_FAULT_IN=read_bmus"};
  for (size_t index = 0; index < G_N_ELEMENTS(machines); index++) {
    assert_exit(sombench("%s run e.yaml --out out --force", on_mocks(machines[index])), 1);
    assert_contains(text_at(last_cell_in("out"), "reason"), "rank 1: an illegal memory access");
  }
}

static void a_rank_is_quoted_even_after_the_launchers_note(void **state) {
  (void)state;
  const char *rule = keep(g_strnfill(74, '-'));
  write_file("said",
             keep(g_strdup_printf(
                 "%s\nMPI_ABORT was invoked on rank 1 in communicator MPI_COMM_WORLD\n"
                 "with errorcode 1.\n\nNOTE: invoking MPI_ABORT causes Open MPI to kill all "
                 "MPI processes.\nYou may or may not see output from other processes, "
                 "depending on\nexactly when Open MPI kills them.\n%s\nrank 1: a cause\n",
                 rule, rule)));
  write_file("worker", "#!/bin/sh\ncat said >&2\nexit 1\n");
  shell("chmod +x worker");
  write_file("e.yaml", "dataset: iris\nvariants: {name: external, command: ./worker}\n");
  assert_exit(sombench("run e.yaml --out out"), 1);
  assert_contains(text_at(last_cell_in("out"), "reason"), "with errorcode 1. rank 1: a cause");
}

static void a_cell_says_if_any_engine_streamed_its_rows(void **state) {
  (void)state;
  json_t *cells =
      run_cells("MOCK_GPUS=4", "{name: mpi, engine: cuda-fast, ranks: 2, gpus_per_rank: [1, 2]}");
  assert_int_equal(json_array_size(cells), 2);
  each_item (cell, cells)
    assert_int_equal(text_is(member(cell, "facts"), "memory", "streamed"),
                     integer_at(member(cell, "params"), "gpus_per_rank") == 2);
}

/* Each of two engines has a slice of 256 of the 500 sums. */
static void a_gpu_without_room_for_the_others_slices_skips_the_cell(void **state) {
  (void)state;
  int skipped = 0;
  each_item (cell, run_cells("MOCK_GPUS=2 MOCK_PEERS=1 MOCK_REFUSED_BYTES=2048",
                             "{name: mpi, engine: cuda-fast, ranks: 1, gpus_per_rank: [1, 2]}"))
    skipped += text_is(cell, "status", "skipped") &&
               strstr(text_at(cell, "reason"), "no room for other GPUs' sums") != NULL;
  assert_int_equal(skipped, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(exact_sums_give_one_codebook_however_they_travel),
      scratch_test(totals_may_replace_the_engines_own_sums),
      scratch_test(ranks_without_rows_stay_out_of_the_sums),
      scratch_test(an_epoch_on_the_devices_neither_waits_nor_copies_to_the_host),
      scratch_test(only_a_lone_fast_engine_is_left_to_itself),
      scratch_test(ranks_on_one_gpu_pass_for_hosts_and_are_marked),
      scratch_test(a_cell_that_cannot_have_nccl_is_skipped),
      scratch_test(ranks_that_nccl_refuses_give_its_reason),
      scratch_test(a_projection_measures_the_messages_of_its_collective),
      scratch_test(a_fault_on_one_device_ends_the_ranks_that_wait_for_it),
      scratch_test(a_rank_is_quoted_even_after_the_launchers_note),
      scratch_test(a_cell_says_if_any_engine_streamed_its_rows),
      scratch_test(a_gpu_without_room_for_the_others_slices_skips_the_cell)};
  return cmocka_run_group_tests_name("collectives", tests, NULL, NULL) != 0;
}
