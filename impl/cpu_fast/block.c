#include "impl/cpu_fast/block.h"

#include "impl/core/support.h"

#include <omp.h>

enum { BLOCK_BYTES = 192 << 10, BLOCKS_A_THREAD = 4, ROWS_AHEAD = 6, MOST_PREFETCHED = 256 };
enum { WHOLE_ROWS_AHEAD = 2, MOST_PREFETCHED_OF_WHOLE = 1024 };
/* More than a product can lose to underflow. */
#define LEAST_ERROR 0x1p-90F

/* A row's limit, its values, its length and its reach. An odd number of cache lines keeps the rows
 * out of each other's sets. */
static int64_t pitch_of(const cpu_fast *self) {
  return (som_divide_up(self->dims + 3, TILE) | 1) * TILE;
}

static float *values_of(const block *self, int row) {
  return self->values + row * pitch_of(self->engine);
}

/* A row's number of gaps, their columns, and room to pad them a whole line at a time. */
static int64_t gap_pitch_of(const cpu_fast *self) {
  return self->dims + 1 + TILE;
}

bool block_prepare(cpu_fast *self, som_error *error) {
  int64_t rows = som_min(BLOCK_BYTES / (pitch_of(self) * (int64_t)sizeof(float)),
                         self->data.rows / (BLOCKS_A_THREAD * self->threads));
  self->block_rows = (int)som_min(som_round_up(som_max(rows, 1), BLOCK_MULTIPLE), MOST_BLOCK_ROWS);
  return cpu_take(self, &self->block_values,
                  self->threads * self->block_rows * pitch_of(self) + TILE, sizeof(float), error) &&
         (!self->skips_gaps ||
          cpu_take(self, &self->block_gaps, self->threads * self->block_rows * gap_pitch_of(self),
                   sizeof(int32_t), error));
}

/* Every node ties for an empty row. So it gets node 0, and a limit that no other can meet. */
static void settle_empty_row(block *self, int row) {
  float *values = values_of(self, row);
  values[-1] = -INFINITY;
  values[self->engine->dims + LINE_EXTENT] = 0;
  row_leader *own = &self->leaders[row];
  own->node = 0, own->lower = -INFINITY, own->distance = 0;
}

static void list_gaps(block *self) {
  const cpu_fast *engine = self->engine;
  int64_t dims = engine->dims, pitch = gap_pitch_of(engine), most = 0;
  self->gaps = engine->block_gaps + omp_get_thread_num() * engine->block_rows * pitch;
  for (int row = 0; row < self->count; row++) {
    int32_t *gaps = self->gaps + row * pitch;
    *gaps = engine->kernels->list_gaps(engine->data.values + self->leaders[row].row * dims, dims,
                                       gaps + 1);
    if (*gaps == dims) {
      settle_empty_row(self, row);
      *gaps = 0;
    }
    most = som_max(most, *gaps);
  }
  for (int32_t *gaps = self->gaps; gaps < self->gaps + self->count * pitch; gaps += pitch)
    for (int64_t padded = *gaps; padded <= most; padded += TILE)
      for (int lane = 0; lane < TILE; lane++)
        gaps[1 + padded + lane] = (int32_t)(dims + EXTRA_LINES);
}

static float distance_to(const cpu_fast *engine, int64_t row, int64_t node) {
  return engine->row_distance(engine->data.values + row * engine->dims,
                              engine->codebook + node * engine->dims, engine->dims,
                              engine->scales.scale, NULL);
}

/* In the engine of the shadows: compares the row itself with a node, and lowers its limit.
 *
 * A node can beat a float32 sum D only if it is within sqrt(D) of the row, give or take the sum's
 * rounding. Its length is then at most |x| + sqrt(D). The two shadows are no further apart than
 * that, except for their own errors, which are a share of those two lengths. */
static void compare_whole(block *self, int row, int32_t node) {
  const cpu_fast *engine = self->engine, *whole = engine->whole;
  row_leader *own = &self->leaders[row];
  float distance = distance_to(whole, own->row, node);
  if (own->node >= 0 &&
      !(distance < own->distance || (distance == own->distance && node < own->node)))
    return;
  own->node = node, own->distance = distance;
  float *values = values_of(self, row), error = whole->axes.error;
  float reach = sqrtf(distance) * (1 + whole->tree.rounding + engine->tree.rounding + error) +
                2 * error * values[engine->dims + LINE_ERROR];
  float squared = reach * reach + 2 * engine->tree.rounding * own->squared + LEAST_ERROR;
  values[-1] = squared - own->squared;
  values[engine->dims + LINE_EXTENT] = sqrtf(squared);
}

static void prefetch_row(const cpu_fast *engine, int64_t row, int64_t most) {
  for (int64_t column = 0; column < som_min(engine->dims + TILE - 1, most); column += TILE)
    __builtin_prefetch(engine->data.values + row * engine->dims + column);
}

/* A row's last BMU gives it a close limit at once. */
static void compare_last_bmus(block *self) {
  const cpu_fast *whole = self->engine->whole;
  for (int row = 0; row < self->count; row++) {
    prefetch_row(whole, self->leaders[som_min(row + WHOLE_ROWS_AHEAD, self->count - 1)].row,
                 MOST_PREFETCHED_OF_WHOLE);
    int32_t bmu = whole->bmus[self->leaders[row].row];
    if (bmu >= 0 && self->leaders[row].node < 0)
      compare_whole(self, row, bmu);
  }
}

void block_load(block *self, cpu_fast *engine, int64_t first, const int32_t *order) {
  int64_t dims = engine->dims;
  self->engine = engine;
  self->count = (int)som_min(engine->block_rows, engine->data.rows - first);
  self->values =
      engine->block_values + omp_get_thread_num() * engine->block_rows * pitch_of(engine) + TILE;
  self->screened = 0;
  for (int index = 0; index < self->count; index++) {
    int64_t ahead = som_min(first + index + ROWS_AHEAD, engine->data.rows - 1);
    ahead = order ? order[ahead] : ahead;
    __builtin_prefetch(engine->bmus + ahead);
    prefetch_row(engine, ahead, MOST_PREFETCHED);

    int32_t row = order ? order[first + index] : (int32_t)(first + index);
    float *values = values_of(self, index);
    float squared = engine->row_distance(engine->data.values + row * dims, engine->means, dims,
                                         engine->scales.scale, values);
    values[-1] = INFINITY;
    values[dims + LINE_ERROR] = sqrtf(squared);
    values[dims + LINE_EXTENT] = INFINITY;
    self->leaders[index] = (row_leader){row, tree_home(engine, row), -1, squared, INFINITY, -1};
  }
  for (int index = 0; engine->empty_rows && index < self->count; index++)
    if (engine->empty_rows[self->leaders[index].row])
      settle_empty_row(self, index);
  self->gaps = NULL;
  if (engine->skips_gaps)
    list_gaps(self);
  if (engine->whole)
    compare_last_bmus(self);
}

row_list block_all_rows(const block *self) {
  row_list list = {.count = self->count};
  for (int row = 0; row < self->count; row++)
    list.rows[row] = (uint8_t)row;
  return list;
}

void block_screen(block *self, int level, int64_t tile, const row_list *list) {
  const cpu_fast *engine = self->engine;
  const tile_line *lines = tree_tile(engine, level, tile);
  (self->gaps ? engine->kernels->screen_present : engine->kernels->screen)(&(screening){
      lines, lines + engine->dims + LINE_BIAS, engine->dims + (level ? LINE_BIAS : LINE_EXTENT),
      self->values, pitch_of(engine), list->rows, list->count, self->scores, self->bits, self->gaps,
      gap_pitch_of(engine)});
  self->screened += list->count;
}

static void challenge(const cpu_fast *engine, row_leader *own, int32_t node, float score) {
  if (own->node < 0) {
    own->node = node, own->lower = score, own->distance = -1;
    return;
  }
  if (own->distance < 0)
    own->distance = distance_to(engine, own->row, own->node);
  float distance = distance_to(engine, own->row, node);
  if (distance < own->distance || (distance == own->distance && node < own->node))
    own->node = node, own->lower = score, own->distance = distance;
}

static void admit(block *self, int64_t tile, int row, const tile_line *scores) {
  const cpu_fast *engine = self->engine;
  const node_tree *tree = &engine->tree;
  row_leader *own = &self->leaders[row];
  float *values = values_of(self, row), *limit = values - 1;
  unsigned rivals =
      engine->kernels->tighten(scores, tree_tile(engine, 0, tile) + engine->dims + LINE_EXTENT,
                               4 * tree->slack * values[engine->dims + LINE_ERROR], 2 * tree->slack,
                               2 * tree->rounding * own->squared + LEAST_ERROR, limit);
  float reach = *limit + own->squared;
  values[engine->dims + LINE_EXTENT] = reach > 0 ? sqrtf(reach) : 0;
  own->node = own->lower > *limit ? -1 : own->node;
  for (rivals &= tree_members(engine, 0, tile); rivals; rivals &= rivals - 1) {
    int lane = __builtin_ctz(rivals);
    challenge(engine, own, tree->slot_nodes[tile * TILE + lane], scores->lanes[lane]);
  }
}

/* The nearest shadow goes first, since it is the likeliest to rule out the others. */
static void admit_shadows(block *self, int64_t tile, int row, const tile_line *scores,
                          unsigned rivals) {
  const cpu_fast *engine = self->engine;
  const float *limit = values_of(self, row) - 1;
  int32_t last = engine->bmus[self->leaders[row].row];
  rivals &= tree_members(engine, 0, tile);
  int lane = engine->kernels->least_lane(scores);
  for (; rivals; lane = __builtin_ctz(rivals | 1U << TILE)) {
    int32_t node = engine->tree.slot_nodes[tile * TILE + lane];
    if (node != last && !(scores->lanes[lane] > *limit))
      compare_whole(self, row, node);
    rivals &= ~(1U << lane);
  }
}

void block_scan(block *self, int64_t tile, const row_list *list) {
  block_screen(self, 0, tile, list);
  row_list hits;
  int count = 0;
  for (int index = 0; index < list->count; index++) {
    hits.rows[count] = (uint8_t)index;
    count += self->bits[index] != 0;
  }
  for (int hit = 0; hit < count; hit++) {
    int index = hits.rows[hit];
    if (self->engine->whole)
      admit_shadows(self, tile, list->rows[index], &self->scores[index], self->bits[index]);
    else
      admit(self, tile, list->rows[index], &self->scores[index]);
  }
}

float block_reach(const block *self, int row) {
  return values_of(self, row)[self->engine->dims + LINE_EXTENT];
}

void block_finish(block *self) {
  mover movers[MOST_BLOCK_ROWS];
  int count = 0;
  for (const row_leader *own = self->leaders; own < self->leaders + self->count; own++) {
    movers[count] = (mover){own->row, self->engine->bmus[own->row], own->node < 0 ? 0 : own->node};
    count += movers[count].from != movers[count].to;
  }
  cpu_note_movers(self->engine->whole ? self->engine->whole : self->engine, movers, count);
#pragma omp atomic
  self->engine->screened += self->screened;
}
