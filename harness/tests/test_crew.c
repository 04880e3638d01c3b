/* The threads that fill the ring of an upload. Nothing here needs a card. */
#include "harness/tests/support.h"

#include "impl/cuda/crew.h"

#include <stdatomic.h>

typedef struct {
  int expected;
  atomic_int arrived, left, newcomers;
} meeting;

/* No thread leaves before all have come, so none can stand in for another. */
static void meet(void *argument) {
  static _Thread_local bool has_met;
  meeting *self = argument;
  self->newcomers += !has_met;
  has_met = true;
  self->arrived++;
  while (self->arrived < self->expected)
    g_thread_yield();
  g_usleep(200);
  self->left++;
}

/* Returns how many of the threads had never met before. */
static int hold_meeting(som_crew **crew, int threads, int expected) {
  meeting held = {.expected = expected};
  assert_int_equal(som_crew_offer(crew, threads, meet, &held), expected);
  while (held.arrived < expected)
    g_thread_yield();
  som_crew_withdraw(*crew);
  assert_int_equal(held.arrived, expected);
  assert_int_equal(held.left, expected);
  return held.newcomers;
}

static void a_task_gets_the_threads_that_it_asks_for_and_they_are_kept(void **state) {
  (void)state;
  som_crew *crew = NULL;
  assert_int_equal(hold_meeting(&crew, 3, 3), 3);
  assert_int_equal(hold_meeting(&crew, 2, 2), 0);
  assert_int_equal(hold_meeting(&crew, 5, 5), 2);
  assert_int_equal(hold_meeting(&crew, 100, SOM_CREW_MOST_THREADS), SOM_CREW_MOST_THREADS - 5);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int round = 0; round < 50; round++) {
    int threads = g_rand_int_range(random, 1, SOM_CREW_MOST_THREADS + 1);
    assert_int_equal(hold_meeting(&crew, threads, threads), 0);
  }
  som_crew_close(crew);
}

static void count_call(void *argument) {
  ++*(atomic_int *)argument;
}

static void a_withdrawn_task_is_never_started(void **state) {
  (void)state;
  enum { ROUNDS = 200 };
  atomic_int calls[ROUNDS] = {0};
  int when_withdrawn[ROUNDS];
  som_crew *crew = NULL;
  for (int round = 0; round < ROUNDS; round++) {
    som_crew_offer(&crew, SOM_CREW_MOST_THREADS, count_call, &calls[round]);
    som_crew_withdraw(crew);
    when_withdrawn[round] = calls[round];
    g_usleep(100);
  }
  som_crew_close(crew);
  for (int round = 0; round < ROUNDS; round++)
    assert_int_equal(calls[round], when_withdrawn[round]);
}

static void asking_for_no_threads_makes_no_crew(void **state) {
  (void)state;
  som_crew *crew = NULL;
  assert_int_equal(som_crew_offer(&crew, 0, count_call, NULL), 0);
  assert_null(crew);
  som_crew_close(crew);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_task_gets_the_threads_that_it_asks_for_and_they_are_kept),
      cmocka_unit_test(a_withdrawn_task_is_never_started),
      cmocka_unit_test(asking_for_no_threads_makes_no_crew)};
  return cmocka_run_group_tests_name("crew", tests, NULL, NULL) != 0;
}
