/* The copy that fills the ring of an upload. Nothing here needs a card. */
#include "harness/tests/support.h"

#include "impl/cuda/uncached.h"

#include <stdalign.h>

enum { LINE = 64, MOST_BYTES = 3 * 4096, UNTOUCHED = 0x55 };

static void every_length_is_copied_from_any_offset_and_no_further(void **state) {
  (void)state;
  static char from[MOST_BYTES + LINE], untouched[LINE];
  static alignas(LINE) char to[MOST_BYTES + LINE];
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (size_t index = 0; index < sizeof from; index++)
    from[index] = (char)g_rand_int(random);
  memset(untouched, UNTOUCHED, sizeof untouched);
  for (size_t bytes = 0; bytes <= MOST_BYTES; bytes++) {
    const char *start = from + g_rand_int_range(random, 0, LINE);
    memset(to, UNTOUCHED, sizeof to);
    som_copy_uncached(to, start, bytes);
    assert_int_equal(memcmp(to, start, bytes), 0);
    assert_int_equal(memcmp(to + bytes, untouched, LINE), 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_length_is_copied_from_any_offset_and_no_further)};
  return cmocka_run_group_tests_name("uncached", tests, NULL, NULL) != 0;
}
