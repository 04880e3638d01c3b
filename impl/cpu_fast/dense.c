/* Chooses how dense rows are searched. Balls need a map so large that its tiles are small; a
 * smaller map has so few tiles that each long row can remember its distance to every one. Shadows
 * always take balls, which sort the rows, so that rows in turn are compared with the same nodes.
 * So do windows, whose rows can remember nothing. */
#include "impl/core/support.h"
#include "impl/cpu_fast/block.h"

/* A row may keep this many distances, or a quarter of its own size if that is more. */
enum { FEW_TILES = 8, MOST_REMEMBERED_TILES = 64, RESTING_EPOCHS = 3 };
/* A shorter row's product with a tile costs less than keeping its distance to that tile. */
enum { LEAST_COLUMNS_TO_REMEMBER = 33 };
/* Above this share of a full search's products, the balls cost more than they save. */
#define MOST_USEFUL_SHARE 0.8

bool cpu_prepare_search(cpu_fast *self, som_error *error) {
  self->last_screened = 0;
  self->balls = (ball_pruning){0};
  self->drift = (drift_pruning){0};
  if (!tree_prepare(self, error) || !block_prepare(self, error))
    return false;
  if (self->search == SOM_SEARCH_FULL || self->tree.counts[0] == 1)
    return true;
  int64_t remembered = som_min(som_max(FEW_TILES, self->dims / 4), MOST_REMEMBERED_TILES);
  bool repays = self->dims >= LEAST_COLUMNS_TO_REMEMBER || self->search == SOM_SEARCH_PRUNED;
  bool remembers = repays && self->tree.counts[0] <= remembered && !is_on_circle(self) &&
                   !self->whole && !cpu_has_windows(self);
  return (remembers ? drift_prepare : balls_prepare)(self, error);
}

static void search_fully(cpu_fast *self) {
  block rows;
#pragma omp for schedule(dynamic)
  for (int64_t first = 0; first < self->data.rows; first += self->block_rows) {
    block_load(&rows, self, first, NULL);
    row_list all = block_all_rows(&rows);
    for (int64_t tile = 0; tile < self->tree.counts[0]; tile++)
      block_scan(&rows, tile, &all);
    block_finish(&rows);
  }
}

void cpu_search_own_rows(cpu_fast *self) {
  ball_pruning *balls = &self->balls;
  bool first = !self->searched, bisects = balls->cuts && first;
  bool has_homes = self->searched || balls->homes;
  bool by_balls = bisects || (balls->sorted.order && has_homes && balls->resting == 0);
  if (bisects)
    bisect(self);
  else if (by_balls && balls->homes)
    circle_arrange(self);
  tree_fill_nodes(self);
  (self->drift.gaps ? drift_search : by_balls ? balls_search : search_fully)(self);
#pragma omp single nowait
  {
    double screened = (double)self->screened / (double)self->data.rows;
    double share = by_balls ? screened / (double)self->tree.counts[0] : 0;
    self->last_screened = first ? 0 : screened;
    if (bisects)
      tree_follow_curve(self);
    else if (share > MOST_USEFUL_SHARE && self->search == SOM_SEARCH_AUTO)
      balls->resting = RESTING_EPOCHS;
    else if (balls->resting > 0)
      balls->resting--;
    self->screened = 0;
  }
}
