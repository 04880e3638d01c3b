/* Pruning by balls. Each row first meets the tile of its last BMU, which bounds its best distance,
 * and then goes down the tree only into balls that come that near. Rows are sorted by that tile, so
 * a block's rows want the same tiles, and each tile meets them in one product. */
#include "impl/core/support.h"
#include "impl/cpu_fast/block.h"

/* With fewer rows or tiles, ordering the first codebook costs more than it saves. */
enum { LEAST_ROWS_TO_BISECT = 4096, LEAST_TILES_TO_BISECT = 128 };
enum { TURNS_A_THREAD = 16 };

bool balls_prepare(cpu_fast *self, som_error *error) {
  bool bisects =
      self->search == SOM_SEARCH_PRUNED ||
      (self->data.rows >= LEAST_ROWS_TO_BISECT && self->tree.counts[0] >= LEAST_TILES_TO_BISECT);
  return (is_on_circle(self) ? circle_prepare(self, error)
                             : !bisects || bisect_prepare(self, error)) &&
         sorting_prepare(self, &self->balls.sorted, __builtin_ctz(TILE), error);
}

static void scan_homes(block *rows) {
  row_list run = {0};
  for (int row = 0; row < rows->count; row++) {
    run.rows[run.count++] = (uint8_t)row;
    if (row + 1 == rows->count || rows->leaders[row + 1].home != rows->leaders[row].home) {
      block_scan(rows, rows->leaders[row].home, &run);
      run.count = 0;
    }
  }
}

/* NOLINTNEXTLINE(misc-no-recursion): the tree has at most MOST_LEVELS */
static void descend(block *rows, int level, int64_t tile, const row_list *list) {
  block_screen(rows, level, tile, list);
  uint16_t reached[MOST_BLOCK_ROWS];
  unsigned wanted = 0;
  for (int index = 0; index < list->count; index++) {
    uint64_t home = (uint64_t)(rows->leaders[list->rows[index]].home - tile * TILE);
    reached[index] = rows->bits[index] & ~(level == 1 && home < TILE ? 1U << home : 0);
    wanted |= reached[index];
  }
  for (wanted &= tree_members(rows->engine, level, tile); wanted; wanted &= wanted - 1) {
    int lane = __builtin_ctz(wanted), count = 0;
    row_list below;
    for (int index = 0, listed = list->count; index < listed; index++) {
      below.rows[count] = list->rows[index];
      count += reached[index] >> lane & 1;
    }
    below.count = count;
    if (level == 1)
      block_scan(rows, tile * TILE + lane, &below);
    else
      descend(rows, level - 1, tile * TILE + lane, &below);
  }
}

/* Threads that move rows as they go do best in different parts of the map. */
static int64_t blocks_a_turn(const cpu_fast *self) {
  int64_t blocks = self->data.rows / self->block_rows;
  return self->whole ? som_max(blocks / (TURNS_A_THREAD * self->threads), 1) : 1;
}

void balls_search(cpu_fast *self) {
  tree_fill_balls(self);
  sort_rows(self, &self->balls.sorted);
  block rows;
#pragma omp for schedule(dynamic, blocks_a_turn(self))
  for (int64_t first = 0; first < self->data.rows; first += self->block_rows) {
    block_load(&rows, self, first, self->balls.sorted.order);
    scan_homes(&rows);
    row_list all = block_all_rows(&rows);
    descend(&rows, self->tree.levels - 1, 0, &all);
    block_finish(&rows);
  }
}
