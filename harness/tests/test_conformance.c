/* The conformance suite's own choice of cases. */
#include "harness/tests/support.h"

#include "harness/base/list.h"

static const char *run_part(const char *part) {
  return shell("SOMBENCH_PART='%s' '%s' serial 2>&1 || echo exit $?", part,
               in_build("tests/conformance"));
}

static void the_parts_add_up_to_the_whole(void **state) {
  (void)state;
  write_file("whole", run_part("1/1"));
  write_file("parts", keep(g_strconcat(run_part("1/3"), run_part("2/3"), run_part("3/3"), NULL)));
  assert_lacks(read_file("parts"), "exit");
  assert_string_equal(shell("grep '^case ' parts | sort"), shell("grep '^case ' whole | sort"));
  int64_t cases = g_ascii_strtoll(shell("grep -c '^case ' whole"), NULL, 10);
  assert_contains(read_file("parts"), interned("only part 2/3 of its %" PRId64 " cases", cases));
  const char *unasked = run_part("");
  assert_contains(unasked, interned("\n%" PRId64 " cases passed", cases));
  assert_lacks(unasked, "only part");
}

static void an_empty_part_does_not_pass(void **state) {
  (void)state;
  const char *said = run_part("9999/9999");
  assert_contains(said, "part 9999/9999 has no case that serial accepts");
  assert_contains(said, "exit 1");
}

static void a_part_that_does_not_exist_is_refused(void **state) {
  (void)state;
  const char *const wrong[] = {"0/3", "4/3", "1/0", "3", "1/2/3", "a/b", NULL};
  for (const char *const *part = wrong; *part; part++)
    assert_contains(run_part(*part), keep(g_strdup_printf("such as 3/8, not %s\nexit 2", *part)));
}

int main(void) {
  const struct CMUnitTest tests[] = {scratch_test(the_parts_add_up_to_the_whole),
                                     scratch_test(an_empty_part_does_not_pass),
                                     scratch_test(a_part_that_does_not_exist_is_refused)};
  return cmocka_run_group_tests_name("parts of the conformance suite", tests, NULL, NULL) != 0;
}
