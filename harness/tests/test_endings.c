/* Commands that are cut short, or are given awkward places. */
#include "harness/tests/support.h"

#include <poll.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/wait.h>

static bool none_match(const char *pattern) {
  return !*shell("ls -d %s 2>/dev/null || true", pattern);
}

static int stop(GPid pid, int signal_number) {
  kill(pid, signal_number);
  int status = 0;
  waitpid(pid, &status, 0);
  return status;
}

static bool worker_is_held(void) {
  return g_file_test("held", G_FILE_TEST_EXISTS);
}

static bool a_draft_is_open(void) {
  return !none_match("m.wts.*") && !none_match("m.bm.*");
}

static bool nothing_is_left(void) {
  return !is_running("sleep") && no_live_workers() && none_match("tmp/* m.*.??????");
}

static void ctrl_c_after_the_last_epoch_keeps_the_old_map(void **state) {
  (void)state;
  assert_true(make_folder("tmp", NULL));
  write_file("m.wts", "earlier");
  GPid pid = start_sombench("TMPDIR=tmp train iris --map 500x500 --epochs 1 --out m");
  await(a_draft_is_open);
  int status = stop(pid, SIGINT);
  assert_true(WIFEXITED(status));
  assert_int_equal(WEXITSTATUS(status), 130);
  assert_string_equal(read_file("m.wts"), "earlier");
  assert_string_equal(shell("ls m.*; ls tmp"), "m.wts");
  await(nothing_is_left);
}

/* Kills `train` the moment that it has made the `count`th file or folder in `folder`. */
static void kill_at_creation(const char *folder, int count) {
  int watch = inotify_init1(IN_CLOEXEC);
  assert_true(inotify_add_watch(watch, folder, IN_CREATE) >= 0);
  GPid pid = start_sombench("TMPDIR=tmp train iris --map 5x5 --epochs 1 --out m");
  struct pollfd ready = {watch, POLLIN, 0};
  char event[sizeof(struct inotify_event) + 32]; /* room for one, and never for two */
  for (; count > 0; count--)
    assert_true(poll(&ready, 1, 60000) == 1 && read(watch, event, sizeof event) > 0);
  stop(pid, SIGKILL);
  close(watch);
}

static void kill_9_as_a_file_appears_leaves_none(void **state) {
  (void)state;
  assert_true(make_folder("tmp", NULL));
  kill_at_creation("tmp", 1);
  await(nothing_is_left);
  for (int count = 1; count <= 10; count++) {
    kill_at_creation(".", count);
    await(nothing_is_left);
  }
}

static void kill_9_leaves_no_child_and_no_folder(void **state) {
  (void)state;
  assert_true(make_folder("tmp", NULL));
  write_file("hold.sh", "#!/bin/sh\nsleep 600 &\ntouch held\nwait\n");
  write_file("e.yaml", "dataset: iris\nvariants: {name: external, command: ./hold.sh}\n");
  static const char *const commands[] = {
      "TMPDIR=tmp run e.yaml --out out",
      "TMPDIR=tmp SOMBENCH_WRAPPER=./hold.sh train iris --out m"};
  for (size_t index = 0; index < G_N_ELEMENTS(commands); index++) {
    remove("held");
    GPid pid = start_sombench(commands[index]);
    await(worker_is_held);
    assert_false(nothing_is_left());
    stop(pid, SIGKILL);
    await(nothing_is_left);
  }
}

static const char *segments; /* the folder that the launcher was given */

static bool ranks_share_memory(void) {
  g_autoptr(GArray) pids = live_workers();
  for (guint index = 0; index < pids->len; index++) {
    segments = shell("grep -ao '/dev/shm/sombench-work-......' /proc/%d/cmdline || true",
                     g_array_index(pids, GPid, index));
    if (*segments)
      return !none_match(keep(g_strconcat(segments, "/*segment*", NULL)));
  }
  return false;
}

static bool segments_are_gone(void) {
  return no_live_workers() && !g_file_test(segments, G_FILE_TEST_EXISTS) &&
         !*shell("find tmp -type f");
}

static void stopped_ranks_leave_no_shared_memory(void **state) {
  (void)state;
  if (!g_file_test(in_build("worker-mpi"), G_FILE_TEST_EXISTS))
    skip();
  assert_true(make_folder("tmp", NULL));
  for (int gently = 0; gently < 2; gently++) {
    GPid pid = start_sombench(shell(
        "echo TMPDIR=$PWD/tmp train digits --epochs 1e6 --variant mpi --set ranks=2 --out m"));
    await(ranks_share_memory);
    stop(pid, gently ? SIGINT : SIGKILL);
    await(segments_are_gone);
  }
}

/* As after a scheduler has killed the guards too. */
static void the_next_run_removes_an_abandoned_folder(void **state) {
  (void)state;
  write_file("tmp/sombench-work-gone/in-use", "");
  write_file("tmp/sombench-work-live/in-use", "");
  write_file("tmp/sombench-work-notes/mine.txt", "");
  shell("TMPDIR=tmp flock tmp/sombench-work-live/in-use \"$2\" train iris --out m");
  assert_string_equal(shell("ls tmp"), "sombench-work-live\nsombench-work-notes");
}

static void a_reader_that_stops_early_costs_no_file(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: iris\nrepeats: 2\n");
  shell("\"$2\" run e.yaml --out out 2>&1 | true; \"$2\" report out --out r | true; "
        "\"$2\" compare out out --out c | true");
  assert_contains(read_file("out/report.md"), "serial");
  assert_contains(read_file("r/report.md"), "serial");
  assert_contains(read_file("c/summary.md"), "serial");
}

static void a_folder_that_is_not_utf8_is_named_as_the_cause(void **state) {
  (void)state;
  write_file("caf\xe9/e.yaml", "dataset: iris\nrepeats: 1\n");
  write_file("caf\xe9/own.yaml", "dataset: iris\nvariants: {name: external, command: x}\n");
  write_file("caf\xe9/file.yaml", "dataset: {file: rows.csv}\n");
  assert_exit(sombench("run caf\xe9/e.yaml --out out"), 0);
  static const char *const commands[] = {"run caf\xe9/e.yaml --out caf\xe9/out",
                                         "run caf\xe9/own.yaml --out out",
                                         "run caf\xe9/file.yaml --out out"};
  for (size_t index = 0; index < G_N_ELEMENTS(commands); index++) {
    finished result = sombench("%s", commands[index]);
    assert_exit(result, 2);
    assert_contains(result.err, "is not valid UTF-8");
  }
  assert_contains(shell("TMPDIR=$(echo caf*) \"$2\" train iris --out m 2>&1 || true"),
                  "set TMPDIR");
  assert_contains(shell("cd caf* && \"$2\" run e.yaml 2>&1 || true"), "is not valid UTF-8");
}

static void an_empty_shard_says_so_and_is_no_failure(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: iris\nrepeats: 1\n");
  finished result = sombench("run e.yaml --shard 2/2 --out b");
  assert_exit(result, 0);
  assert_contains(result.err, "shard 2/2 has no cells");
  assert_exit(sombench("run e.yaml --shard 1/2 --out a"), 0);
  assert_lacks(sombench("report a b --out both").out, "not run yet");
}

int main(void) {
  const struct CMUnitTest tests[] = {scratch_test(ctrl_c_after_the_last_epoch_keeps_the_old_map),
                                     scratch_test(kill_9_as_a_file_appears_leaves_none),
                                     scratch_test(kill_9_leaves_no_child_and_no_folder),
                                     scratch_test(stopped_ranks_leave_no_shared_memory),
                                     scratch_test(the_next_run_removes_an_abandoned_folder),
                                     scratch_test(a_reader_that_stops_early_costs_no_file),
                                     scratch_test(a_folder_that_is_not_utf8_is_named_as_the_cause),
                                     scratch_test(an_empty_shard_says_so_and_is_no_failure)};
  return cmocka_run_group_tests_name("endings", tests, NULL, NULL) != 0;
}
