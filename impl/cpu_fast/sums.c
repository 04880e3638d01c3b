/* Keeps the sums by BMU up to date: only a row whose BMU changed is read again. After the search
 * each node belongs to one thread, and during it a thread claims the nodes that it changes. So no
 * thread waits for a lock.
 *
 * Few nodes cannot be shared out evenly, and their sums would pass from cache to cache. So where
 * the sums are small, each thread gathers its changes in a copy, and those are added up at the end.
 */
#include "impl/core/support.h"
#include "impl/cpu_fast/engine.h"

#include <omp.h>

enum { BATCH = 1024, CHANGES_AHEAD = 4, MOST_PREFETCHED = 128 };
/* A copy is about as large as a core's cache at most, and all of them a quarter of the data. */
enum { MOST_COPIED_BYTES = 4 << 20, LEAST_ROWS_A_COPIED_NODE = 8 };

typedef struct {
  int32_t row, node, sign;
} change;

/* Whole cache lines, so that no two threads share one. */
static int64_t own_nodes(const cpu_fast *self) {
  return som_round_up(self->nodes, sizeof(tile_line));
}

static int64_t own_length(const cpu_fast *self) {
  return som_round_up(self->nodes * (self->dims + 1), sizeof(tile_line) / sizeof(double));
}

bool cpu_prepare_moves(cpu_fast *self, som_error *error) {
  int64_t length = self->dims + 1, all_nodes = self->threads * own_nodes(self);
  bool copies = !self->data.row_starts && !self->has_gaps &&
                self->nodes * length * (int64_t)sizeof(double) <= MOST_COPIED_BYTES &&
                self->data.rows >= LEAST_ROWS_A_COPIED_NODE * self->threads * self->nodes;
  self->own = (own_changes){0};
  return copies ? cpu_take(self, &self->own.sums, self->threads * own_length(self), sizeof(double),
                           error) &&
                      cpu_take(self, &self->own.changed, all_nodes, sizeof(bool), error)
                : cpu_take(self, &self->claims, self->nodes, sizeof(bool), error);
}

/* For a dense row without gaps. */
static void move_within(const cpu_fast *self, double *sums, mover moved) {
  double *gains = sums + moved.to * (self->dims + 1);
  double *loses = moved.from < 0 ? NULL : sums + moved.from * (self->dims + 1);
  self->kernels->move_row(self->data.values + moved.row * self->dims, self->dims,
                          self->scales.rounders, gains, loses);
  gains[self->dims]++;
  if (loses)
    loses[self->dims]--;
}

static void move_in_own_copy(cpu_fast *self, mover moved) {
  int64_t first = omp_get_thread_num() * own_nodes(self);
  move_within(self, self->own.sums + omp_get_thread_num() * own_length(self), moved);
  self->own.changed[first + moved.to] = true;
  if (moved.from >= 0)
    self->own.changed[first + moved.from] = true;
  self->bmus[moved.row] = moved.to;
}

static void add_up_copies(cpu_fast *self) {
  int64_t length = self->dims + 1;
#pragma omp for schedule(static)
  for (int64_t node = 0; node < self->nodes; node++)
    for (int thread = 0; thread < self->threads; thread++) {
      if (!self->own.changed[thread * own_nodes(self) + node])
        continue;
      double *sums = self->sums + node * length,
             *changes = self->own.sums + thread * own_length(self) + node * length;
#pragma omp simd
      for (int64_t index = 0; index < length; index++)
        sums[index] += changes[index], changes[index] = 0;
    }
  memset(self->own.changed + omp_get_thread_num() * own_nodes(self), 0, (size_t)self->nodes);
}

void cpu_note_movers(cpu_fast *self, const mover *movers, int count) {
  if (self->own.sums && self->keeps_sums) {
    for (int index = 0; index < count; index++)
      move_in_own_copy(self, movers[index]);
    return;
  }
  int64_t first = count ? __atomic_fetch_add(&self->mover_count, count, __ATOMIC_RELAXED) : 0;
  for (int index = 0; index < count; index++) {
    self->movers[first + index] = movers[index];
    self->bmus[movers[index].row] = movers[index].to;
  }
}

/* Scattered, because the busy nodes of a map lie together. */
static int owner_of(int32_t node, int threads) {
  return (int)((uint64_t)((uint32_t)node * 0x9e3779b9U) * (uint64_t)threads >> 32);
}

static void apply_change(cpu_fast *self, change own) {
  double *sums = self->sums + own.node * (self->dims + 1);
  som_row row = som_data_row(&self->data, own.row);
  if (self->has_gaps)
    self->kernels->add_present(row.values, som_data_row(&self->given, own.row).values, row.count,
                               self->scales.rounders, own.sign, sums, sums + self->to_counts);
  else
    self->kernels->add_row(row, self->scales.rounders, own.sign, sums);
  sums[self->dims] += own.sign;
}

static bool claim(cpu_fast *self, int32_t node) {
  return !__atomic_test_and_set(&self->claims[node], __ATOMIC_ACQUIRE);
}

static void move_row(cpu_fast *self, int32_t row, int32_t from, int32_t to) {
  if (!self->has_gaps) {
    move_within(self, self->sums, (mover){row, from, to});
    return;
  }
  apply_change(self, (change){row, to, 1});
  if (from >= 0)
    apply_change(self, (change){row, from, -1});
}

void cpu_try_to_move(cpu_fast *self, int32_t row, int32_t to) {
  int32_t from = self->bmus[row];
  if (!self->keeps_sums || to < 0 || to == from)
    return;
  if (self->own.sums) {
    move_in_own_copy(self, (mover){row, from, to});
    return;
  }
  if (!claim(self, to))
    return;
  if (from < 0 || claim(self, from)) {
    move_row(self, row, from, to);
    self->bmus[row] = to;
    if (from >= 0)
      __atomic_clear(&self->claims[from], __ATOMIC_RELEASE);
  }
  __atomic_clear(&self->claims[to], __ATOMIC_RELEASE);
}

static void apply_changes(cpu_fast *self, const change *changes, int count) {
  for (int index = 0; index < count; index++) {
    som_row ahead =
        som_data_row(&self->data, changes[som_min(index + CHANGES_AHEAD, count - 1)].row);
    for (int64_t entry = 0; entry < som_min(ahead.count + TILE - 1, MOST_PREFETCHED); entry += TILE)
      __builtin_prefetch(ahead.values + entry);
    apply_change(self, changes[index]);
  }
}

void cpu_move_rows(cpu_fast *self) {
  if (self->own.sums) {
    add_up_copies(self);
    return;
  }
  int thread = omp_get_thread_num(), threads = omp_get_num_threads();
  change changes[2 * BATCH];
  for (int64_t first = 0; first < self->mover_count; first += BATCH) {
    int count = 0;
    for (int64_t index = first; index < som_min(first + BATCH, self->mover_count); index++) {
      mover moved = self->movers[index];
      changes[count] = (change){moved.row, moved.to, 1};
      count += owner_of(moved.to, threads) == thread;
      changes[count] = (change){moved.row, moved.from, -1};
      count += (moved.from >= 0) & (owner_of(moved.from, threads) == thread);
    }
    apply_changes(self, changes, count);
  }
#pragma omp barrier
}
