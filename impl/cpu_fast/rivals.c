/* A block of shadows (shadows.c) keeps the scores of the tiles that may hold a row's BMU. Only at
 * the end is the row itself read, once, to compare it with those nodes and to move it in the sums.
 *
 * Let shadows have coordinates y and n, and rests of lengths a and b. The rests may point the same
 * way or opposite ways, so the points' squared distance lies between
 *
 *     |y - n|^2 + (a - b)^2, which is that of the shadows,    and that plus 4 a b.
 *
 * The least upper end so far sets the row's limit, until a true distance sets a lower one. */
#include "impl/core/support.h"
#include "impl/cpu_fast/block.h"

#include <omp.h>

enum { MOST_KEPT = 24, ROWS_AHEAD = 2, LINES_A_NODE = 12, MOST_PREFETCHED = 1024 };

struct kept_tiles {
  int count;
  int32_t favourite; /* the node with the least upper end, or negative once it has been compared */
  int32_t tiles[MOST_KEPT];
  tile_line scores[MOST_KEPT];
};

/* What is left to fetch of a later row. It is asked for in pieces, between comparisons. */
typedef struct {
  const float *values;
  int64_t next, end;
} fetching;

bool rivals_prepare(cpu_fast *self, som_error *error) {
  return cpu_take(self, &self->kept, self->threads * self->block_rows, sizeof(kept_tiles), error);
}

void rivals_begin(block *self) {
  self->kept = self->engine->kept + omp_get_thread_num() * self->engine->block_rows;
  for (int row = 0; row < self->count; row++)
    self->kept[row].count = 0, self->kept[row].favourite = -1;
}

/* Some node is within sqrt(`squared`) of the row, give or take its sum's rounding and the errors of
 * two shadows. A node that is to beat it has to be as near, and so has its shadow, with the same
 * allowances. A shadow's error is a share of its length: |x| for the row, and at most |x| plus the
 * distance for such a node. */
static bool lower_limit(block *self, int row, float squared) {
  const cpu_fast *engine = self->engine, *whole = engine->whole;
  float *values = block_values(self, row), error = whole->axes.error;
  float length = self->leaders[row].squared;
  float reach = sqrtf(squared) * (1 + whole->tree.rounding + engine->tree.rounding + 2 * error) +
                4 * error * values[engine->dims + LINE_ERROR];
  float widened = reach * reach + block_floor(self, row);
  if (!(widened - length < values[-1]))
    return false;
  values[-1] = widened - length;
  values[engine->dims + LINE_EXTENT] = sqrtf(widened);
  return true;
}

/* GCC drops a call that only prefetches, unless it is inlined first. */
static inline __attribute__((always_inline)) void fetch(fetching *later, int64_t lines) {
  for (; lines > 0 && later->next < later->end; lines--, later->next += TILE)
    __builtin_prefetch(later->values + later->next, 0, 2);
}

static void compare(block *self, int row, int32_t node, fetching *later) {
  row_leader *own = &self->leaders[row];
  fetch(later, LINES_A_NODE);
  float distance = cpu_distance(self->engine->whole, own->row, node);
  if (own->node < 0 || distance < own->distance ||
      (distance == own->distance && node < own->node)) {
    own->node = node, own->distance = distance;
    lower_limit(self, row, distance);
  }
}

static unsigned rivals_in(const block *self, int row, int index) {
  const kept_tiles *kept = &self->kept[row];
  return self->engine->kernels->within(&kept->scores[index], block_values(self, row)[-1]) &
         tree_members(self->engine, 0, kept->tiles[index]);
}

static void settle(block *self, int row, fetching *later) {
  kept_tiles *kept = &self->kept[row];
  const float *limit = block_values(self, row) - 1;
  if (kept->favourite >= 0)
    compare(self, row, kept->favourite, later);
  for (int index = 0; index < kept->count; index++) {
    const int32_t *nodes = self->engine->tree.slot_nodes + kept->tiles[index] * (int64_t)TILE;
    for (unsigned lanes = rivals_in(self, row, index); lanes; lanes &= lanes - 1) {
      int lane = __builtin_ctz(lanes);
      if (nodes[lane] != kept->favourite && !(kept->scores[index].lanes[lane] > *limit))
        compare(self, row, nodes[lane], later);
    }
  }
  kept->count = 0, kept->favourite = -1;
}

void rivals_admit(block *self, int64_t tile, int row, const tile_line *scores) {
  const cpu_fast *engine = self->engine;
  kept_tiles *kept = &self->kept[row];
  if (kept->count == MOST_KEPT)
    settle(self, row, &(fetching){0});
  kept->tiles[kept->count] = (int32_t)tile;
  kept->scores[kept->count++] = *scores;
  const float *values = block_values(self, row);
  const tile_line *extra = tree_tile(engine, 0, tile) + engine->dims;
  float slack = engine->tree.slack;
  nearest_node upper = engine->kernels->least_upper(
      scores, extra + LINE_EXTENT, 4 * slack * values[engine->dims + LINE_ERROR], 2 * slack,
      extra - 1, -2 * values[engine->dims - 1]);
  float squared = upper.distance + self->leaders[row].squared + block_floor(self, row);
  if (upper.distance < values[-1] && lower_limit(self, row, fmaxf(squared, 0)))
    kept->favourite = engine->tree.slot_nodes[tile * TILE + upper.node];
}

/* A lone rival wins without a comparison. */
static bool settle_alone(block *self, int row) {
  kept_tiles *kept = &self->kept[row];
  int count = self->leaders[row].node >= 0 || kept->favourite < 0 ? 2 : 0;
  for (int index = 0; count < 2 && index < kept->count; index++) {
    unsigned lanes = rivals_in(self, row, index);
    count += (lanes != 0) + ((lanes & (lanes - 1)) != 0);
  }
  if (count == 1)
    self->leaders[row].node = kept->favourite, kept->count = 0, kept->favourite = -1;
  return count == 1;
}

void rivals_settle(block *self) {
  cpu_fast *whole = self->engine->whole;
  row_list read = {0};
  for (int row = 0; row < self->count; row++) {
    const row_leader *own = &self->leaders[row];
    read.rows[read.count] = (uint8_t)row;
    read.count += !settle_alone(self, row) || own->node != whole->bmus[own->row];
  }
  for (int index = -ROWS_AHEAD; index < read.count; index++) {
    fetching later = {0};
    if (index + ROWS_AHEAD < read.count)
      later = (fetching){whole->data.values +
                             self->leaders[read.rows[index + ROWS_AHEAD]].row * whole->dims,
                         0, som_min(whole->dims + TILE - 1, MOST_PREFETCHED)};
    if (index >= 0)
      settle(self, read.rows[index], &later);
    fetch(&later, INT64_MAX);
    if (index >= 0 && self->is_sorted)
      cpu_try_to_move(whole, self->leaders[read.rows[index]].row,
                      self->leaders[read.rows[index]].node);
  }
}
