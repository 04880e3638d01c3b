/* The gate on a user's repository. Times are scripted, so no verdict depends on this machine. */
#include "harness/tests/repository.h"

#include <signal.h>
#include <sys/wait.h>

static finished gate(const char *flags) {
  return sombench("gate " MY_EXPERIMENT " --out out %s", flags);
}

static const char *summary(void) {
  return read_file("out/summary.md");
}

static void a_planted_slowdown_is_caught_and_nothing_is_touched(void **state) {
  (void)state;
  make_repository();
  write_file("mine/times", "6000 4400\n");
  assert_exit(gate("--base HEAD"), 0);
  assert_contains(summary(), "+4.0% (+4.0 to +4.0) | 20 | same |");

  write_file("mine/times", "5900 5100\n");
  write_file("mine/bench/built", "left by the user's own build");
  shell("touch -d '1 hour ago' mine/bench/som && mkdir tmp");
  const char *before = repository_state();
  assert_exit(sombench("TMPDIR=tmp gate " MY_EXPERIMENT " --out out --base HEAD"), 1);
  assert_contains(summary(), "+10.0% (+10.0 to +10.0) | 20 | slower | the update phase grew most");
  assert_contains(read_file("out/junit.xml"), "failures=\"1\"");
  assert_string_equal(repository_state(), before);
  assert_string_equal(shell("ls -A tmp"), "");
  assert_string_equal(text_at(last_cell_in("out/head"), "commit"),
                      shell("echo $(git -C mine rev-parse --short=12 HEAD)-dirty"));
  finished again = sombench("compare out/base out/head");
  assert_exit(again, 1);
  assert_contains(again.out, "threshold is 5%");

  shell("sed -i s/5x5/4x4/ " MY_EXPERIMENT);
  finished replanned = gate("--base HEAD");
  assert_exit(replanned, 1);
  assert_lacks(replanned.err, "leave out");
}

static void an_installation_gates_with_no_checkout(void **state) {
  (void)state;
  make_repository();
  shell("echo '- serial' >>" MY_EXPERIMENT
        " && mkdir -p opt/bin opt/libexec/sombench && cp \"$2\" opt/bin");
  write_file("mine/times", "60000 40000\n");
  const char *command = "opt/bin/sombench gate " MY_EXPERIMENT " --out out --base main";
  assert_contains(shell("%s; echo exit $?", command), "exit 1");
  assert_contains(summary(), "+900.0% (+900.0 to +900.0) | 20 | slower |");
  assert_contains(summary(), "| skipped | its code is not in this repository |");
  assert_contains(shell("%s --variant serial 2>&1; echo exit $?", command),
                  "add an `external` variant\nexit 2");
}

/* Either would otherwise lead both sides to the same program. */
static void absolute_paths_and_submodules_follow_the_side(void **state) {
  (void)state;
  make_repository();
  shell("git init -q kernel && cd kernel && echo 6000 4000 >times && git add . && " GIT
        "commit -qm a && "
        "cd ../mine && git -c protocol.file.allow=always submodule -q add ../kernel && "
        "echo 'bench export-ignore' >.gitattributes && ln -s mine ../link && "
        "sed -i \"s,sh build.sh,cp $(dirname \"$PWD\")/link/kernel/times built,; "
        "s,[.]/som,$PWD/bench/som,\" bench/e.yaml && "
        "sed -i '1a cd \"$(dirname \"$0\")\"' bench/som");
  commit_all("Use a submodule");
  write_file("mine/kernel/times", "3000 2000\n");
  assert_exit(sombench("gate link/bench/e.yaml --out out --base HEAD"), 0);
  assert_contains(summary(), "-50.0% (-50.0 to -50.0) | 20 | faster |");

  write_file("mine/kernel/new times", "1500 1000\n");
  shell("ln -sf 'new times' mine/kernel/times");
  assert_exit(sombench("gate link/bench/e.yaml --out out --base HEAD"), 0);
  assert_contains(summary(), "-75.0% (-75.0 to -75.0) | 20 | faster |");
}

static void the_usual_folders_stay_out_of_the_next_commit(void **state) {
  (void)state;
  make_repository();
  commit_all("Nothing");
  assert_string_equal(shell("cd mine && \"$2\" gate bench/e.yaml --base HEAD >&2 && "
                            "\"$2\" history bench/e.yaml --range HEAD~.. >&2 && "
                            "git status --porcelain && ls results/local"),
                      "gate\nhistory");
}

static void a_base_that_has_moved_on_is_pointed_out(void **state) {
  (void)state;
  make_repository();
  commit_times("3000 2000", "Speed it up");
  assert_exit(gate("--base HEAD~"), 0);
  assert_lacks(summary(), "ancestors");
  shell("git -C mine checkout -qb mine HEAD~");
  assert_exit(gate("--base main --budget 0"), 1);
  assert_contains(summary(), "The base is not among the head's ancestors");
}

static void each_side_is_built_as_its_own_experiment_says(void **state) {
  (void)state;
  make_repository();
  shell("sed -i 's/sh build.sh/echo 9000 4000 >built/; s/rows: 60/rows: 50/' " MY_EXPERIMENT);
  assert_exit(gate("--base HEAD"), 1);
  assert_contains(summary(), "+30.0% (+30.0 to +30.0) | 20 | slower | the bmu phase");
  assert_contains(summary(), "the experiment changed: prepare from sh build.sh to echo 9000");
  assert_int_equal(integer_at(member(last_cell_in("out/base"), "data"), "rows"), 50);

  shell("sed -i 's/label: mine/label: other/' " MY_EXPERIMENT);
  assert_exit(gate("--base HEAD"), 0);
  assert_contains(summary(), "ran with the working tree's settings, and those are not judged");
}

static void a_program_may_move_and_another_may_arrive(void **state) {
  (void)state;
  make_repository();
  shell("cd mine && mkdir old && git mv bench/som bench/build.sh old && "
        "sed -i 's,som},som\\, folder: ../old},' bench/e.yaml");
  const char *base = commit_all("Use a folder");
  shell("cd mine && cp -R old new && sed -i 's,/old,/new,' bench/e.yaml && cp new/som new/two && "
        "sed -n 's/label: mine/label: two/; s,[.]/som,./two,p' bench/e.yaml >>bench/e.yaml");
  assert_exit(gate("--base HEAD"), 0);
  assert_contains(summary(), "| 20 | same | the experiment changed: folder from");
  assert_contains(summary(), "| new | the experiment of");
  assert_contains(summary(), keep(g_strdup_printf("The base is %.12s, and the head", base)));
  assert_exit(sombench("compare out/base out/head"), 0);

  shell("cd mine && git mv bench/e.yaml bench/f.yaml");
  assert_exit(sombench("gate mine/bench/f.yaml --out out --base HEAD"), 2);
  assert_contains(summary(), "Where a commit has no mine/bench/f.yaml");
}

/* In a linked working tree, git gives a hook GIT_DIR as well as GIT_INDEX_FILE. */
static void a_hook_can_gate_a_commit(void **state) {
  (void)state;
  make_repository();
  write_file(
      "mine/.git/hooks/pre-commit",
      keep(g_strdup_printf("#!/bin/sh\nexec '%s' gate bench/e.yaml --base HEAD --out ../out\n",
                           in_build("sombench"))));
  assert_contains(
      shell("git -C mine worktree add -q ../linked && cd linked && "
            "echo 6000 5000 >times && echo '! env | grep ^GIT_INDEX' >>bench/build.sh; " GIT
            "commit -qam Slow 2>&1; echo exit $?"),
      "exit 1");
  assert_contains(summary(), "+10.0% (+10.0 to +10.0) | 20 | slower |");
}

static void a_program_that_both_sides_share_is_pointed_out(void **state) {
  (void)state;
  make_repository();
  shell("cp mine/bench/som installed && ln -s \"$PWD/installed\" mine/bench/link");
  commit_all("Link to an installed program");
  static const char *const commands[] = {"sh -c \"exec ./som\"", "$PWD/installed", "./link"};
  for (size_t index = 0; index < G_N_ELEMENTS(commands); index++) {
    shell("sed -i 's,command: .*,command: %s},; s,[$]PWD,'\"$PWD,\" " MY_EXPERIMENT,
          commands[index]);
    assert_exit(gate("--base HEAD"), 0);
    assert_int_equal(strstr(summary(), "both sides ran the same one") != NULL, index > 0);
  }
}

/* The head's first six processes, those of its check and of the first look, are slow. */
static void unlucky_processes_are_no_regression(void **state) {
  (void)state;
  make_repository();
  write_file("mine/times",
             keep(g_strdup_printf("6000 4000 %s/starts 6\n", keep(g_get_current_dir()))));
  finished result = gate("--base HEAD");
  assert_exit(result, 0);
  assert_contains(result.err, "20 pairs in fresh processes");
  assert_contains(summary(), "+0.0% (+0.0 to +0.0) | 20 | same |");
  assert_true(strlen(read_file("starts")) >= 6 + 20);
}

static void assert_base_failed(const char *reason) {
  finished result = gate("--base HEAD");
  assert_exit(result, 2);
  assert_contains(result.out, "Error: the base failed");
  assert_contains(result.err, "choose a --base that builds and passes its checks");
  assert_contains(summary(), "### sombench: Error: the base failed");
  assert_contains(summary(), "| base failed | ");
  assert_contains(summary(), reason);
  assert_contains(read_file("out/junit.xml"), "<error message=\"base failed");
}

static void a_base_that_fails_is_an_error_everywhere(void **state) {
  (void)state;
  make_repository();
  commit_times(BROKEN, "Break the build");
  assert_exit(gate("--base HEAD"), 1);
  assert_contains(summary(), "syntax error; the base failed too");
  write_file("mine/times", "6000 4000\n");
  assert_base_failed("it does not build");
  assert_exit(sombench("compare out/base out/head"), 2);

  shell("sed -i 's,^exec,SOMBENCH_FAULT=skipped-update exec,; s,/worker-cpu,/tests/faulty&,' "
        "mine/bench/som");
  commit_all("Skip an update");
  shell("git -C mine checkout -q HEAD~2 bench/som");
  assert_base_failed("wrong update");
}

static void a_program_that_git_ignores_is_explained(void **state) {
  (void)state;
  make_repository();
  shell("cp mine/times mine/bench/built && sed -i 's/prepare: sh build.sh, //' " MY_EXPERIMENT);
  commit_all("Build by hand");
  assert_exit(gate("--base HEAD"), 1);
  assert_contains(summary(), "without the files that git ignores");
}

static void the_budget_bounds_the_runs_for_phases(void **state) {
  (void)state;
  make_repository();
  write_file("mine/times", "6000 5000\n");
  assert_exit(gate("--base HEAD --budget 0"), 1);
  assert_contains(summary(), "| slower | the update phase grew most");
  assert_int_equal(json_array_size(member(member(last_cell_in("out/head"), "phases"), "bmu")), 4);
}

static bool is_building(void) {
  return g_file_test("building", G_FILE_TEST_EXISTS);
}

static void no_earlier_verdict_outlives_an_error(void **state) {
  (void)state;
  make_repository();
  static const char *const cases[][2] = {
      {"gate " MY_EXPERIMENT " --out out --base nowhere", "is no commit of"},
      {"gate " MY_EXPERIMENT " --base '' --out out", "takes text"},
      {"gate " MY_EXPERIMENT " --out out", "base is missing"},
      {"gate absent.yaml --out=out --base HEAD", "absent.yaml"},
      {"gate outside.yaml --out out --base HEAD", "the repository that holds its"},
      {"gate two.yaml --out out --base HEAD", "are in two repositories"},
      {"compare a b --out out", "not a result folder"}};
  write_file("outside.yaml", "dataset: iris\nvariants: {name: external, command: a}\n");
  write_file("two.yaml",
             "dataset: iris\nvariants: {name: external, command: a, folder: [mine, two]}\n");
  shell("git init -q two");
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    write_file("out/summary.md", "### sombench: No regression\n");
    write_file("out/junit.xml", "<testsuite/>");
    assert_exit(sombench("%s", cases[index][0]), 2);
    assert_contains(summary(), "### sombench: Error\n");
    assert_contains(summary(), cases[index][1]);
    assert_contains(read_file("out/junit.xml"), "errors=\"1\"");
    assert_string_equal(read_file("out/benchmark.json"), "[]\n");
  }

  write_file("out/summary.md", "### sombench: No regression\n");
  shell("echo \"touch $PWD/building; while [ -e $PWD/building ]; do sleep 0.05; done\" "
        ">mine/bench/build.sh");
  GPid killed = start_sombench("gate " MY_EXPERIMENT " --out out --base HEAD");
  await(is_building);
  kill(killed, SIGKILL);
  waitpid(killed, NULL, 0);
  assert_contains(summary(), "The gate did not finish.");
}

static void skipped_cells_are_listed_and_can_be_required(void **state) {
  (void)state;
  make_repository();
  write_file("mine/bench/gpu.sh", "while read -r job; do echo '{\"status\": \"unsupported\", "
                                  "\"reason\": \"no card\"}'; done\n");
  shell("echo '- {name: external, label: gpu, command: sh gpu.sh}' >>" MY_EXPERIMENT);
  commit_all("Add a GPU");
  assert_exit(gate("--base HEAD"), 0);
  assert_contains(summary(), "| e gpu | – | – |  | 0 | skipped | no card |");
  assert_contains(read_file("out/junit.xml"), "<skipped message=\"skipped  no card\"/>");
  assert_exit(gate("--base HEAD --variant gpu --require gpu"), 1);
  assert_contains(summary(), "| failed | gpu is required, and was skipped: no card |");
  assert_exit(gate("--base HEAD --variant gpu"), 1);
  assert_contains(summary(), "Failed: no cell ran");
  assert_contains(read_file("out/junit.xml"), "failures=\"1\"");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(a_planted_slowdown_is_caught_and_nothing_is_touched),
      scratch_test(an_installation_gates_with_no_checkout),
      scratch_test(absolute_paths_and_submodules_follow_the_side),
      scratch_test(the_usual_folders_stay_out_of_the_next_commit),
      scratch_test(a_base_that_has_moved_on_is_pointed_out),
      scratch_test(each_side_is_built_as_its_own_experiment_says),
      scratch_test(a_program_may_move_and_another_may_arrive),
      scratch_test(a_hook_can_gate_a_commit),
      scratch_test(a_program_that_both_sides_share_is_pointed_out),
      scratch_test(unlucky_processes_are_no_regression),
      scratch_test(a_base_that_fails_is_an_error_everywhere),
      scratch_test(a_program_that_git_ignores_is_explained),
      scratch_test(the_budget_bounds_the_runs_for_phases),
      scratch_test(no_earlier_verdict_outlives_an_error),
      scratch_test(skipped_cells_are_listed_and_can_be_required)};
  return cmocka_run_group_tests_name("gate", tests, NULL, NULL) != 0;
}
