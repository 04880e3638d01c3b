#include "impl/cpu_fast/block.h"

#include "impl/core/support.h"

#include <omp.h>

enum { BLOCK_BYTES = 192 << 10, BLOCKS_A_THREAD = 4, ROWS_AHEAD = 6, MOST_PREFETCHED = 256 };

/* A row's number of gaps, their columns, and room to pad them a whole line at a time. */
static int64_t gap_pitch_of(const cpu_fast *self) {
  return self->dims + 1 + TILE;
}

bool block_prepare(cpu_fast *self, som_error *error) {
  int64_t rows = som_min(BLOCK_BYTES / (block_pitch(self) * (int64_t)sizeof(float)),
                         self->data.rows / (BLOCKS_A_THREAD * self->threads));
  self->block_rows = (int)som_min(som_round_up(som_max(rows, 1), BLOCK_MULTIPLE), MOST_BLOCK_ROWS);
  return cpu_take(self, &self->block_values,
                  self->threads * self->block_rows * block_pitch(self) + TILE, sizeof(float),
                  error) &&
         (!self->whole || rivals_prepare(self, error)) &&
         (!self->skips_gaps ||
          cpu_take(self, &self->block_gaps, self->threads * self->block_rows * gap_pitch_of(self),
                   sizeof(int32_t), error));
}

/* Every node ties for an empty row. So it gets node 0, and a limit that no other can meet. */
static void settle_empty_row(block *self, int row) {
  float *values = block_values(self, row);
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

void block_load(block *self, cpu_fast *engine, int64_t first, const int32_t *order) {
  int64_t dims = engine->dims;
  self->engine = engine;
  self->count = (int)som_min(engine->block_rows, engine->data.rows - first);
  self->values =
      engine->block_values + omp_get_thread_num() * engine->block_rows * block_pitch(engine) + TILE;
  self->screened = 0;
  self->is_sorted = order != NULL;
  for (int index = 0; index < self->count; index++) {
    int64_t ahead = som_min(first + index + ROWS_AHEAD, engine->data.rows - 1);
    ahead = order ? order[ahead] : ahead;
    __builtin_prefetch(engine->bmus + ahead);
    for (int64_t column = 0; column < som_min(dims + TILE - 1, MOST_PREFETCHED); column += TILE)
      __builtin_prefetch(engine->data.values + ahead * dims + column);

    int32_t row = order ? order[first + index] : (int32_t)(first + index);
    float *values = block_values(self, index);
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
    rivals_begin(self);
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
      self->values, block_pitch(engine), list->rows, list->count, self->scores, self->bits,
      self->gaps, gap_pitch_of(engine)});
  self->screened += list->count;
}

static void challenge(const cpu_fast *engine, row_leader *own, int32_t node, float score) {
  if (own->node < 0) {
    own->node = node, own->lower = score, own->distance = -1;
    return;
  }
  if (own->distance < 0)
    own->distance = cpu_distance(engine, own->row, own->node);
  float distance = cpu_distance(engine, own->row, node);
  if (distance < own->distance || (distance == own->distance && node < own->node))
    own->node = node, own->lower = score, own->distance = distance;
}

static void admit(block *self, int64_t tile, int row, const tile_line *scores) {
  const cpu_fast *engine = self->engine;
  const node_tree *tree = &engine->tree;
  row_leader *own = &self->leaders[row];
  float *values = block_values(self, row), *limit = values - 1;
  unsigned rivals =
      engine->kernels->tighten(scores, tree_tile(engine, 0, tile) + engine->dims + LINE_EXTENT,
                               4 * tree->slack * values[engine->dims + LINE_ERROR], 2 * tree->slack,
                               block_floor(self, row), limit);
  float reach = *limit + own->squared;
  values[engine->dims + LINE_EXTENT] = reach > 0 ? sqrtf(reach) : 0;
  own->node = own->lower > *limit ? -1 : own->node;
  for (rivals &= tree_members(engine, 0, tile); rivals; rivals &= rivals - 1) {
    int lane = __builtin_ctz(rivals);
    challenge(engine, own, tree->slot_nodes[tile * TILE + lane], scores->lanes[lane]);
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
      rivals_admit(self, tile, list->rows[index], &self->scores[index]);
    else
      admit(self, tile, list->rows[index], &self->scores[index]);
  }
}

float block_reach(const block *self, int row) {
  return block_values(self, row)[self->engine->dims + LINE_EXTENT];
}

void block_finish(block *self) {
  if (self->engine->whole)
    rivals_settle(self);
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
