/* A counting sort of the rows by where they begin in the map, so that rows in turn want the same
 * nodes. */
#include "impl/core/support.h"
#include "impl/cpu_fast/tree.h"

#include <omp.h>

static int64_t count_keys(const cpu_fast *self, const sorted_rows *sorted) {
  return som_round_up(((self->nodes - 1) >> sorted->shift) + 1, TILE); /* no line is shared */
}

bool sorting_prepare(cpu_fast *self, sorted_rows *sorted, int shift, som_error *error) {
  sorted->shift = shift;
  return cpu_take(self, &sorted->order, self->data.rows, sizeof(int32_t), error) &&
         cpu_take(self, &sorted->starts, self->threads * count_keys(self, sorted), sizeof(int32_t),
                  error);
}

/* Both loops give a thread the same rows. */
void sort_rows(const cpu_fast *self, const sorted_rows *sorted) {
  int64_t keys = count_keys(self, sorted);
  int32_t *starts = sorted->starts, *own = starts + omp_get_thread_num() * keys;
  int shift = sorted->shift;
  memset(own, 0, (size_t)keys * sizeof *own);
#pragma omp for schedule(static)
  for (int64_t row = 0; row < self->data.rows; row++)
    own[tree_home_slot(self, row) >> shift]++;
#pragma omp single
  for (int64_t key = 0, position = 0, threads = omp_get_num_threads(); key < keys; key++)
    for (int64_t thread = 0; thread < threads; thread++) {
      int32_t count = starts[thread * keys + key];
      starts[thread * keys + key] = (int32_t)position;
      position += count;
    }
#pragma omp for schedule(static)
  for (int64_t row = 0; row < self->data.rows; row++)
    sorted->order[own[tree_home_slot(self, row) >> shift]++] = (int32_t)row;
}
