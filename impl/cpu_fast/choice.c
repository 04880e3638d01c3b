/* Chooses between AMX and the float32 searches of dense rows: by the shape for the run, and between
 * epochs by what AMX last counted. Work is counted for one row, in float32 products of a value with
 * a tile's line. */
#include "impl/core/support.h"
#include "impl/cpu_fast/amx_search.h"
#include "impl/cpu_fast/tree.h"

enum { LEAST_COLUMNS = 32, LEAST_TILES = 3, LEAST_ROWS = 1024, FIRST_REST = 3 };
/* AMX tests every ball, so on a large enough map the tree of balls beats it. */
enum { MOST_TILES_A_COLUMN = 48 };
/* The estimates are rough, and float32 has to set itself up, so it must promise this much less. */
#define MOST_USEFUL_SHARE 0.5

static bool suits_amx(const cpu_fast *self) {
  if (self->skips_gaps || self->search == SOM_SEARCH_FULL || is_on_circle(self) ||
      self->dims > AMX_MOST_COLUMNS || som_option_text(&self->problem, "axes", NULL))
    return false;
  int64_t tiles = self->tree.counts[0];
  return self->amx.forced || (self->dims >= LEAST_COLUMNS && self->data.rows >= LEAST_ROWS &&
                              tiles >= LEAST_TILES && tiles <= MOST_TILES_A_COLUMN * self->dims);
}

bool cpu_prepare_dense(cpu_fast *self, som_error *error) {
  amx_search *amx = &self->amx;
  *amx = (amx_search){.kernels = amx->kernels, .forced = amx->forced};
  self->shadows = (shadow_search){0};
  if (!cpu_prepare_search(self, error))
    return false;
  bool wanted = amx->kernels && suits_amx(self);
  if (wanted && !amx->kernels->acquire())
    amx->kernels = NULL;
  return (wanted && amx->kernels ? amx_prepare : shadows_prepare)(self, error);
}

static double work_of_comparing(const cpu_fast *self) {
  return 3.0 * (double)self->dims / TILE + 3 * TILE;
}

/* The weights are times on an Emerald Rapids Xeon. */
static double work_by_amx(const cpu_fast *self) {
  const amx_search *amx = &self->amx;
  double steps = (double)amx->map.steps, rows = (double)self->data.rows;
  return (double)amx->map.tile_count * (0.4 * steps + 0.5) +
         (double)amx->counts.scanned / rows * (4.5 * steps + 10) +
         (double)amx->counts.compared / rows * work_of_comparing(self);
}

/* In float32 a row meets only the tiles that reach it, and not those of its whole band. Shadows are
 * taken to leave a node of each, unless their own trial has failed. */
static double work_by_float32(const cpu_fast *self, double tiles) {
  double by_rows = tiles * (double)(self->dims + TILE);
  int64_t axes = self->shadows.engine && !self->shadows.chosen ? 0 : shadows_count_axes(self);
  return axes ? fmin(by_rows, tiles * ((double)(axes + TILE) + work_of_comparing(self))) : by_rows;
}

bool cpu_plan_dense(cpu_fast *self, som_error *error) {
  amx_search *amx = &self->amx;
  if (!amx->counts.are_telling || amx->forced)
    return true;
  amx->counts.are_telling = false;
  /* Each level of the tree adds some tiles of balls. */
  double tiles =
      1.25 * (double)amx->counts.reached / (double)self->data.rows + 2 * self->tree.levels;
  if (work_by_float32(self, tiles) > MOST_USEFUL_SHARE * work_by_amx(self))
    return true;
  amx->resting = amx->last_rest = som_max(FIRST_REST, 2 * amx->last_rest);
  self->last_screened = tiles;
  return self->shadows.engine || shadows_prepare(self, error);
}

void cpu_search_dense(cpu_fast *self) {
  amx_search *amx = &self->amx;
  if (amx->desks && amx->resting == 0 && amx_search_rows(self))
    return;
  shadows_search(self);
#pragma omp single nowait
  amx->resting -= amx->resting > 0;
}
