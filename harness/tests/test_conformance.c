/* The conformance suite's own choice of cases. */
#include "harness/tests/support.h"

static int64_t cases_passed(const char *part) {
  const char *count = shell("SOMBENCH_PART='%s' '%s' serial 2>&1 | sed -n 's/ cases passed.*//p'",
                            part, in_build("tests/conformance"));
  return g_ascii_strtoll(count, NULL, 10);
}

static void the_parts_add_up_to_the_whole(void **state) {
  (void)state;
  int64_t whole = cases_passed(""), first = cases_passed("1/3"), last = cases_passed("3/3");
  assert_in_range(last, 1, first);
  assert_in_range(first, last, last + 1);
  assert_int_equal(first + cases_passed("2/3") + last, whole);
}

static void a_part_that_does_not_exist_is_refused(void **state) {
  (void)state;
  const char *const wrong[] = {"0/3", "4/3", "1/0", "3", "1/2/3", "a/b", NULL};
  for (const char *const *part = wrong; *part; part++)
    assert_contains(shell("SOMBENCH_PART=%s '%s' serial 2>&1 || echo exit $?", *part,
                          in_build("tests/conformance")),
                    keep(g_strdup_printf("such as 3/8, not %s\nexit 2", *part)));
}

int main(void) {
  const struct CMUnitTest tests[] = {scratch_test(the_parts_add_up_to_the_whole),
                                     scratch_test(a_part_that_does_not_exist_is_refused)};
  return cmocka_run_group_tests_name("parts of the conformance suite", tests, NULL, NULL) != 0;
}
