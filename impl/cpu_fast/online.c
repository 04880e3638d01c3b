/* Each thread owns a run of tiles. Once a step the threads meet, to compare their nearest nodes. A
 * node's arithmetic does not depend on who does it, so any number of threads gives the same bytes.
 */
#include "impl/cpu_fast/online.h"

#include "impl/core/support.h"
#include "impl/core/unit.h"

#include <omp.h>

/* Work is counted in lines of tiles, and weighing a tile costs as much as this many. */
enum { LINES_TO_WEIGH = 8, LEAST_LINES_A_THREAD = 2048, QUEUED_LINES = 1 << 24 };
enum { SHORTEST_QUEUE = 16, LONGEST_QUEUE = 256, STEPS_AHEAD = 4, MOST_PREFETCHED = 256 };
/* Several stimuli all meet this many lines before any goes on, while they are in the cache. */
enum { CACHED_LINES = 384, CACHED_TILES_MULTIPLE = 4 };

/* What one thread has found in one step. */
struct online_report {
  _Alignas(64) nearest_node nearest[SOM_MAX_STIMULI];
};

/* One thread's part. A step's rows are still needed in the next, so room alternates by step. */
typedef struct {
  cpu_fast *engine;
  int thread, threads;
  int64_t first, end;
  int pull_count, seek_count;
  pulling pulls[SOM_MAX_STIMULI];
  seeking seeks[SOM_MAX_STIMULI];
  const float *pullers[SOM_MAX_STIMULI];
  int stimuli[SOM_MAX_STIMULI]; /* of each seeking, since empty rows have none */
} member;

static float magnitude_of(const cpu_fast *self, int64_t column) {
  return fmaxf(self->survey.extents[column], self->survey.extents[self->dims + column]);
}

/* Weights decay through the subnormal numbers towards a 0 in the data. Those may be taken as 0
 * unless a column has nothing much larger. */
static bool may_flush(const cpu_fast *self) {
  for (int64_t column = 0; column < self->dims; column++) {
    float magnitude = magnitude_of(self, column);
    if (magnitude > 0 && magnitude < 0x1p-70F)
      return false;
    for (int64_t node = 0; magnitude == 0 && node < self->nodes; node++)
      if (self->codebook[node * self->dims + column] != 0)
        return false;
  }
  return true;
}

static void fill_tile(cpu_fast *self, int64_t tile) {
  som_grid grid = self->problem.config.grid;
  tile_line *lines = self->online.map.tiles + tile * self->online.map.pitch;
  for (int lane = 0; lane < TILE; lane++) {
    int64_t node = som_min(tile * TILE + lane, self->nodes - 1), row = node / grid.width;
    for (int64_t column = 0; column < self->dims; column++)
      lines[column].lanes[lane] = self->codebook[node * self->dims + column];
    lines[self->dims + LINE_HALVES].lanes[lane] =
        (float)(2 * (node % grid.width) + (grid.hex & row));
    lines[self->dims + LINE_GRID_ROWS].lanes[lane] = (float)row;
  }
}

static bool copies_rows(const cpu_fast *self) {
  return self->data.row_starts || (self->has_gaps && self->cosine);
}

bool online_prepare(cpu_fast *self, som_error *error) {
  online_training *online = &self->online;
  int64_t tiles = som_divide_up(self->nodes, TILE), stimuli = self->problem.config.stimuli;
  int64_t lines = tiles * (self->dims + LINES_TO_WEIGH) * stimuli;
  int64_t useful = som_option_text(&self->problem, "threads", NULL)
                       ? tiles
                       : som_min(tiles, som_max(lines / LEAST_LINES_A_THREAD, 1));
  float scale = self->scales.scale;
  /* An odd pitch keeps a group's tiles out of each other's sets in the cache. */
  *online = (online_training){
      .map = {.pitch = (self->dims + PLACE_LINES) | 1,
              .dims = self->dims,
              .nodes = self->nodes,
              .magnitudes = som_metric_adds_magnitudes(self->problem.config.metric),
              .cosine = self->cosine,
              .careful = self->has_gaps || scale > 0x1p23F || scale < 0x1p-23F,
              .scale = scale},
      .threads = (int)som_min(self->most_threads, useful),
      .room = (int)som_min(som_max(QUEUED_LINES / lines, SHORTEST_QUEUE), LONGEST_QUEUE)};
  int64_t copies = copies_rows(self) ? 2 * online->threads * stimuli : 0;
  if (!cpu_take(self, &online->map.tiles, tiles * online->map.pitch, sizeof(tile_line), error) ||
      !cpu_take(self, &online->queue, online->room, sizeof(som_step), error) ||
      !cpu_take(self, &online->reports, 2 * online->threads, sizeof(online_report), error) ||
      !cpu_take(self, &online->copies, copies * self->dims, sizeof(float), error))
    return false;
  self->flushes = may_flush(self);
#pragma omp parallel for num_threads(online->threads) schedule(static)
  for (int64_t tile = 0; tile < tiles; tile++)
    fill_tile(self, tile);
  return true;
}

void online_read_codebook(cpu_fast *self, float *codebook) {
  online_finish(self);
  const online_map *map = &self->online.map;
#pragma omp parallel for num_threads(self->online.threads) schedule(static)
  for (int64_t node = 0; node < self->nodes; node++)
    for (int64_t column = 0; column < self->dims; column++)
      codebook[node * self->dims + column] =
          map->tiles[node / TILE * map->pitch + column].lanes[node % TILE];
}

/* GCC drops a call that only prefetches, unless it is inlined first. */
static inline __attribute__((always_inline)) void prefetch_rows(const cpu_fast *self,
                                                                const som_step *step) {
  for (int64_t stimulus = 0; stimulus < step->count; stimulus++) {
    som_row row = som_data_row(&self->data, step->rows[stimulus]);
    for (int64_t entry = 0; entry < som_min(row.count + TILE - 1, MOST_PREFETCHED); entry += TILE)
      __builtin_prefetch(row.values + som_min(entry, row.count));
  }
}

/* By cosine, a gap is a 0 to the search, and still a gap to the move. */
static void load_rows(member *own, const som_step *step, int turn) {
  const cpu_fast *self = own->engine;
  int64_t dims = self->dims, first_copy = (2 * own->thread + turn) * self->problem.config.stimuli;
  own->seek_count = 0;
  for (int stimulus = 0; stimulus < step->count; stimulus++) {
    int64_t row = step->rows[stimulus];
    if ((self->cosine || self->has_gaps) &&
        som_row_is_empty(&self->problem.config, &self->given, row))
      continue;
    const float *sought = som_data_row(&self->data, row).values, *puller = sought;
    if (copies_rows(self)) {
      float *copy = self->online.copies + (first_copy + stimulus) * dims;
      som_data_expand(&self->data, row, copy);
      for (int64_t column = 0; self->has_gaps && column < dims; column++)
        copy[column] = isnan(self->given.values[row * dims + column]) ? NAN : copy[column];
      puller = copy;
      sought = self->data.row_starts ? copy : sought;
    }
    own->stimuli[own->seek_count] = stimulus;
    own->pullers[own->seek_count] = puller;
    seeking *seek = &own->seeks[own->seek_count++];
    seek->row = sought;
    for (int lane = 0; lane < TILE; lane++)
      seek->distances.lanes[lane] = INFINITY, seek->tiles[lane] = 0;
  }
}

/* Makes the last step's moves in order, and then measures this step's rows. */
static void sweep_tiles(member *own) {
  const online_map *map = &own->engine->online.map;
  int passes = own->pull_count + own->seek_count - (own->pull_count && own->seek_count);
  int64_t together =
      passes > 1 ? som_round_up(som_divide_up(CACHED_LINES, map->pitch), CACHED_TILES_MULTIPLE)
                 : own->end - own->first;
  for (int64_t first = own->first; first < own->end; first += together)
    for (int pass = 0; pass < passes; pass++) {
      int seek = pass - (passes - own->seek_count);
      own->engine->kernels->sweep(map, first, som_min(first + together, own->end),
                                  pass < own->pull_count ? &own->pulls[pass] : NULL,
                                  seek >= 0 ? &own->seeks[seek] : NULL);
    }
  own->pull_count = 0;
}

/* Ties go to the first thread, which has the lowest nodes. */
static void agree_on_bmus(member *own, const som_step *step, int turn) {
  online_report *reports = own->engine->online.reports + turn * own->threads;
  for (int seek = 0; seek < own->seek_count; seek++)
    reports[own->thread].nearest[seek] = own->engine->kernels->nearest(&own->seeks[seek]);
  if (own->threads > 1) {
#pragma omp barrier
  }
  for (int seek = 0; seek < own->seek_count; seek++) {
    nearest_node best = reports[0].nearest[seek];
    for (int thread = 1; thread < own->threads; thread++)
      if (reports[thread].nearest[seek].distance < best.distance)
        best = reports[thread].nearest[seek];
    own->pulls[seek] = (pulling){own->pullers[seek], best.node, step->rate, &step->neighbourhood};
  }
  own->pull_count = own->seek_count;
}

static void take_part(cpu_fast *self) {
  online_training *online = &self->online;
  int64_t tiles = som_divide_up(self->nodes, TILE);
  member own = {.engine = self, .thread = omp_get_thread_num(), .threads = omp_get_num_threads()};
  own.first = tiles * own.thread / own.threads, own.end = tiles * (own.thread + 1) / own.threads;
  const som_step *last = &online->queue[online->queued - 1];
  double lap = som_lap_start(last);
  for (int index = 0; index < online->queued; index++) {
    if (index + STEPS_AHEAD < online->queued)
      prefetch_rows(self, &online->queue[index + STEPS_AHEAD]);
    load_rows(&own, &online->queue[index], index % 2);
    sweep_tiles(&own);
    agree_on_bmus(&own, &online->queue[index], index % 2);
  }
  if (own.thread == 0) {
    memset(online->bmus, 0, sizeof online->bmus);
    for (int seek = 0; seek < own.seek_count; seek++)
      online->bmus[own.stimuli[seek]] = own.pulls[seek].bmu;
    som_lap(last, SOM_PHASE_BMU, &lap);
  }
  own.seek_count = 0;
  sweep_tiles(&own);
  if (own.thread == 0)
    som_lap(last, SOM_PHASE_UPDATE, &lap);
}

void online_finish(cpu_fast *self) {
  if (!self->online.queued)
    return;
#pragma omp parallel num_threads(self->online.threads)
  {
    bool earlier = cpu_flush_subnormals(self->flushes);
    take_part(self);
    cpu_flush_subnormals(earlier);
  }
  self->online.queued = 0;
}

/* Phases can be told apart only in a step that runs alone. */
void online_step(cpu_fast *self, const som_step *step) {
  online_training *online = &self->online;
  online->queue[online->queued++] = *step;
  if (online->queued == online->room || step->phases)
    online_finish(self);
}
