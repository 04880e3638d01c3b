/* Long rows are searched by their shadows (axes.h). A second engine holds the shadows of the rows
 * and nodes, and screens and prunes them as it would any short rows. Only the nodes whose shadow is
 * within a row's best distance are then compared with the row itself.
 *
 * This file chooses between the shadows and the rows, for each epoch. Work is counted for one row,
 * in products of a value with a tile's line. */
#include "impl/core/support.h"
#include "impl/cpu_fast/axes.h"

enum { LEAST_COLUMNS = 96, COLUMNS_AN_AXIS = 10, WIDEST = 128, LEAST_NODES_AN_AXIS = 2 };
enum { FEWEST_TRIED_ROWS = 4, MOST_TRIED_ROWS = 32, RESTING_EPOCHS = 3 };
/* The rows' own pruning is taken to leave half the tiles, and at most this many, until it has been
 * tried. */
enum { FEW_TILES = 16 };
enum { WORK_OF_KEEPING_RIVALS = 160 };
#define MOST_USEFUL_SHARE 0.8

/* In products of a point with a node, a point's shadow costs two for each axis, and finding the
 * axes about 250 times their number squared. Each must be a small share of what it might save. */
static bool may_gain(const cpu_fast *self, double axes) {
  double rows = (double)self->data.rows, nodes = (double)self->nodes;
  double whole_run =
      (double)self->windows.all.rows * nodes * (double)som_max(self->problem.config.epochs, 1);
  double between_casts = cpu_has_windows(self) ? rows * nodes : whole_run;
  double pruned_epoch = rows * FEW_TILES * TILE;
  return self->dims >= LEAST_COLUMNS && nodes >= LEAST_NODES_AN_AXIS * axes &&
         250 * axes * axes < whole_run / 10 && 2 * axes * rows < between_casts / 8 &&
         2 * axes * nodes < pruned_epoch / 2;
}

int64_t shadows_count_axes(const cpu_fast *self) {
  if (self->skips_gaps || self->search == SOM_SEARCH_FULL)
    return 0;
  int64_t count = som_min(som_round_up(self->dims / COLUMNS_AN_AXIS + 1, TILE), WIDEST) - 1;
  count = som_option_integer(&self->problem, "axes", may_gain(self, (double)count) ? count : 0);
  return som_min(count, self->dims);
}

/* Leaves `shadows.engine` NULL where the problem's shape cannot gain. */
bool shadows_prepare(cpu_fast *self, som_error *error) {
  shadow_search *shadows = &self->shadows;
  *shadows = (shadow_search){.forced = som_option_text(&self->problem, "axes", NULL) != NULL};
  int64_t axes = shadows_count_axes(self), dims = axes + 1, rows = self->data.rows;
  if (axes == 0)
    return true;
  if (!axes_find(self, axes, error) ||
      !cpu_take(self, &shadows->rows, rows * dims, sizeof(float), error) ||
      !cpu_take(self, &shadows->tried, MOST_TRIED_ROWS * dims, sizeof(float), error) ||
      !cpu_take(self, &shadows->engine, 1, sizeof(cpu_fast), error))
    return false;
  cpu_fast *own = shadows->engine;
  *own = (cpu_fast){.whole = self,
                    .problem = self->problem,
                    .kernels = self->kernels,
                    .search = self->search,
                    .threads = self->threads,
                    .nodes = self->nodes,
                    .dims = dims,
                    .data = {.rows = rows, .dims = dims, .values = shadows->rows},
                    .empty_rows = self->empty_rows,
                    .row_distance = self->kernels->distance,
                    .scales = {.scale = 1},
                    .bmus = self->bmus};
  return cpu_take(own, &own->codebook, own->nodes * dims, sizeof(float), error) &&
         cpu_take(own, &own->means, dims, sizeof(float), error) && cpu_prepare_search(own, error);
}

void shadows_follow_rows(cpu_fast *self) {
  cpu_fast *own = self->shadows.engine;
  if (!own)
    return;
  own->data.rows = self->data.rows;
  own->empty_rows = self->empty_rows;
  own->bmus = self->bmus;
  self->shadows.has_rows = false;
}

static void cast_all(const cpu_fast *self, const float *points, int64_t count, float *shadows) {
#pragma omp for schedule(static)
  for (int64_t first = 0; first < count; first += SHADOWS_TOGETHER)
    axes_cast(self, points + first * self->dims, som_min(SHADOWS_TOGETHER, count - first),
              shadows + first * (self->axes.count + 1));
}

/* How many nodes a row would be compared with, if it began with the one of the nearest shadow. */
static int64_t count_survivors(const cpu_fast *self, int64_t row, float *shadow) {
  const cpu_fast *own = self->shadows.engine;
  const float *values = self->data.values + row * self->dims;
  axes_cast(self, values, 1, shadow);
  nearest_node first = {INFINITY, 0};
  for (int32_t node = 0; node < self->nodes; node++) {
    float apart = own->row_distance(shadow, own->codebook + node * own->dims, own->dims, 1, NULL);
    first = apart < first.distance ? (nearest_node){apart, node} : first;
  }
  float best = self->row_distance(values, self->codebook + first.node * self->dims, self->dims,
                                  self->scales.scale, NULL);
  int64_t count = 0;
  for (int64_t node = 0; node < self->nodes; node++)
    count +=
        own->row_distance(shadow, own->codebook + node * own->dims, own->dims, 1, NULL) <= best;
  return count;
}

/* Shadows are taken to prune as many tiles as the rows themselves last did. */
static bool is_less_work(const cpu_fast *self, double survivors) {
  double dims = (double)self->dims, width = (double)self->shadows.engine->dims;
  double all = (double)self->tree.counts[0],
         untried = self->searched ? fmin(all / 2 + 1, FEW_TILES) : all;
  double tiles = self->last_screened > 0 ? self->last_screened : untried;
  double casting = 2 * dims * width / TILE * (double)self->nodes / (double)self->data.rows;
  double work = casting + tiles * (width + TILE) + WORK_OF_KEEPING_RIVALS +
                survivors * (3 * dims / TILE + 3 * TILE);
  return work < MOST_USEFUL_SHARE * tiles * (dims + TILE);
}

/* So few that the trial costs each row of the data about one tile. */
static void try_rows(cpu_fast *self) {
  shadow_search *shadows = &self->shadows;
  int64_t tried = self->data.rows * self->dims / (self->nodes * 8 * TILE);
  tried = som_min(som_max(tried, FEWEST_TRIED_ROWS), MOST_TRIED_ROWS);
#pragma omp for schedule(static)
  for (int64_t index = 0; index < tried; index++) {
    int64_t row = self->data.rows * (2 * index + 1) / (2 * tried);
    int64_t count =
        cpu_row_is_empty(self, row)
            ? 0
            : count_survivors(self, row, shadows->tried + index * shadows->engine->dims);
#pragma omp atomic
    shadows->survivors += count;
  }
#pragma omp single
  {
    shadows->chosen = is_less_work(self, (double)shadows->survivors / (double)tried);
    shadows->survivors = 0;
  }
}

/* Whether this epoch should search the shadows, which are then up to date. */
static bool shadows_are_worthwhile(cpu_fast *self) { /* together */
  shadow_search *shadows = &self->shadows;
  if (!shadows->engine)
    return false;
  bool rests = shadows->resting > 0, has_rows = shadows->has_rows;
  if (!rests)
    cast_all(self, self->codebook, self->nodes, shadows->engine->codebook);
  if (!rests && !shadows->forced)
    try_rows(self);
  bool chosen = !rests && (shadows->forced || shadows->chosen);
  if (chosen && !has_rows)
    cast_all(self, self->data.values, self->data.rows, shadows->rows);
#pragma omp barrier
#pragma omp single
  {
    shadows->has_rows |= chosen;
    if (rests)
      shadows->resting--;
    else if (!chosen && self->searched)
      shadows->resting = RESTING_EPOCHS;
    shadows->engine->searched = self->searched;
  }
  return chosen;
}

void shadows_search(cpu_fast *self) {
  cpu_search_own_rows(shadows_are_worthwhile(self) ? self->shadows.engine : self);
}
