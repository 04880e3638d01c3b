/* Rows are sorted by their last BMU, so the rows of a band want much the same tiles. A band meets
 * their home tiles, and then each tile whose ball reaches any of them. The nodes that are left at
 * the end are compared with the row itself, which is still in the cache, as it is for the sums. */
#include "impl/cpu_fast/amx_search.h"

#include "impl/core/support.h"
#include "impl/cpu_fast/tree.h"

#include <omp.h>

enum { MOST_BANDS = 8, BLOCK_BYTES = 128 << 10, BLOCKS_A_THREAD = 4, MOST_KEYS = 4096 };
enum { TILES_TOGETHER = 8, MOST_KEPT = 192 };

typedef struct {
  int32_t row, node; /* the node is negative until one is found */
  float distance;    /* the node's, or negative until it is needed */
} leader;

/* The tiles that a band has yet to multiply. They go in twos. */
typedef struct {
  int32_t tiles[2];
  int count;
} waiting_tiles;

/* One thread's block of rows. */
struct amx_desk {
  _Alignas(64) int64_t next_block; /* of this thread's share. Others take from it too */
  _Alignas(64) cpu_fast *engine;
  int rows, bands, kept_count;
  amx_counts counts;
  pair_square *room;
  uint8_t *met; /* for each band, a bit for each of its home tiles */
  waiting_tiles waiting[MOST_BANDS];
  leader leaders[MOST_BANDS * BAND_ROWS];
  amx_group groups[MOST_BANDS * GROUPS];
  amx_product products[2];
  int latest;
  amx_kept kept[MOST_KEPT];
};

static int64_t padded_tiles(const amx_map *map) {
  return som_round_up(map->tile_count, 2 * TILE);
}

static bool prepare_desks(cpu_fast *self, som_error *error) {
  amx_search *amx = &self->amx;
  int64_t steps = amx->map.steps, tiles = padded_tiles(&amx->map);
  int64_t band_lines = GROUPS * (steps * TILE + tiles);
  int64_t bands = som_min(BLOCK_BYTES / (band_lines * (int64_t)sizeof(tile_line)),
                          self->data.rows / (BLOCKS_A_THREAD * BAND_ROWS * self->threads));
  amx->bands = (int)som_min(som_max(bands, 1), MOST_BANDS);
  int64_t met_lines = som_divide_up(amx->bands * tiles / TILES_TOGETHER, sizeof(tile_line));
  int64_t desk_lines = amx->bands * band_lines + GROUPS * steps * TILE + met_lines;
  tile_line *lines = NULL;
  if (!cpu_take(self, &amx->desks, self->threads, sizeof(amx_desk), error) ||
      !cpu_take(self, &lines, self->threads * desk_lines, sizeof(tile_line), error))
    return false;
  for (amx_desk *desk = amx->desks; desk < amx->desks + self->threads; desk++) {
    desk->engine = self;
    for (int group = 0; group < amx->bands * GROUPS; group++, lines += band_lines / GROUPS) {
      desk->groups[group].highs = (pair_square *)lines;
      desk->groups[group].bases = lines + steps * TILE;
    }
    desk->room = (pair_square *)lines;
    desk->met = (uint8_t *)(lines + GROUPS * steps * TILE);
    lines += GROUPS * steps * TILE + met_lines;
  }
  return true;
}

bool amx_prepare(cpu_fast *self, som_error *error) {
  amx_map *map = &self->amx.map;
  *map = (amx_map){.dims = self->dims,
                   .steps = som_divide_up(self->dims, STEP_COLUMNS),
                   .tile_count = self->tree.counts[0],
                   .means = self->means,
                   .scale = self->scales.scale,
                   .rounding = self->tree.rounding};
  int shift = 0;
  while (self->nodes >> shift > MOST_KEYS)
    shift++;
  return cpu_take(self, &map->offsets, map->tile_count * map->steps, sizeof(pair_square), error) &&
         cpu_take(self, &map->centres, padded_tiles(map) / TILE * map->steps, sizeof(pair_square),
                  error) &&
         cpu_take(self, &map->tiles, map->tile_count, sizeof(amx_tile), error) &&
         sorting_prepare(self, &self->amx.sorted, shift, error) && prepare_desks(self, error);
}

static void pack_nodes(cpu_fast *self) {
#pragma omp for schedule(static)
  for (int64_t tile = 0; tile < self->tree.counts[0]; tile++) {
    const float *nodes[TILE];
    for (int lane = 0; lane < TILE; lane++)
      nodes[lane] = self->codebook + self->tree.slot_nodes[tile * TILE + lane] * self->dims;
    if (!self->amx.kernels->pack_tile(&self->amx.map, tile, nodes,
                                      (int)som_min(self->nodes - tile * TILE, TILE)))
      __atomic_store_n(&self->amx.overflows, true, __ATOMIC_RELAXED);
  }
}

static void challenge(amx_desk *desk, leader *own, int32_t node) {
  if (own->node < 0) {
    own->node = node;
    return;
  }
  desk->counts.compared += 1 + (own->distance < 0);
  if (own->distance < 0)
    own->distance = cpu_distance(desk->engine, own->row, own->node);
  float distance = cpu_distance(desk->engine, own->row, node);
  if (distance < own->distance || (distance == own->distance && node < own->node))
    own->node = node, own->distance = distance;
}

static void settle(amx_desk *desk) {
  const cpu_fast *self = desk->engine;
  for (const amx_kept *kept = desk->kept; kept < desk->kept + desk->kept_count; kept++) {
    uint8_t rivals[TILE * TILE];
    leader *leaders = desk->leaders + (kept->group - desk->groups) * TILE;
    const int32_t *nodes = self->tree.slot_nodes + kept->tile * (int64_t)TILE;
    for (int index = 0, count = self->amx.kernels->list_rivals(kept, rivals); index < count;
         index++)
      challenge(desk, &leaders[rivals[index] % TILE], nodes[rivals[index] / TILE]);
  }
  desk->kept_count = 0;
}

static void admit(amx_desk *desk, amx_product *product) {
  const amx_search *amx = &desk->engine->amx;
  if (desk->kept_count > MOST_KEPT - 2 * GROUPS)
    settle(desk);
  desk->kept_count += amx->kernels->admit(&amx->map, product, desk->kept + desk->kept_count);
  product->count = 0;
}

/* The last product is looked at while the unit works on this one. */
static void scan_waiting(amx_desk *desk, int band) {
  const amx_search *amx = &desk->engine->amx;
  waiting_tiles *waiting = &desk->waiting[band];
  if (waiting->count == 0)
    return;
  amx_product *product = &desk->products[desk->latest ^= 1];
  product->band = desk->groups + band * GROUPS, product->count = waiting->count;
  memcpy(product->tiles, waiting->tiles, sizeof product->tiles);
  amx->kernels->multiply(&amx->map, product);
  admit(desk, &desk->products[!desk->latest]);
  desk->counts.scanned += 2 * BAND_ROWS;
  waiting->count = 0;
}

static void queue_tile(amx_desk *desk, int band, int64_t tile) {
  waiting_tiles *waiting = &desk->waiting[band];
  waiting->tiles[waiting->count++] = (int32_t)tile;
  if (waiting->count == 2)
    scan_waiting(desk, band);
}

static uint8_t *met_by(const amx_desk *desk, int band) {
  return desk->met + band * padded_tiles(&desk->engine->amx.map) / TILES_TOGETHER;
}

static void meet_once(amx_desk *desk, int band, int64_t tile) {
  uint8_t *met = met_by(desk, band) + tile / TILES_TOGETHER, bit = 1 << tile % TILES_TOGETHER;
  if (!(*met & bit))
    queue_tile(desk, band, tile);
  *met |= bit;
}

/* An empty row has node 0, and a limit that no node can meet. So has a lane past the last row. */
static void load_band(amx_desk *desk, int band, int64_t first) {
  const cpu_fast *self = desk->engine;
  const amx_search *amx = &self->amx;
  amx_group *groups = desk->groups + band * GROUPS;
  leader *leaders = desk->leaders + band * BAND_ROWS;
  const float *rows[BAND_ROWS + ROWS_FETCHED];
  for (int index = 0; index < BAND_ROWS + ROWS_FETCHED; index++) {
    int64_t position = som_min(first + index, self->data.rows - 1);
    int32_t row = amx->sorted.order[position];
    rows[index] = self->data.values + row * self->dims;
    if (index >= BAND_ROWS)
      continue;
    __builtin_prefetch(self->bmus + row);
    bool idle = position < first + index || cpu_row_is_empty(self, row);
    leaders[index] = (leader){row, idle ? 0 : -1, -1};
    groups[index / TILE].limit.lanes[index % TILE] = idle ? -INFINITY : INFINITY;
  }
  amx->kernels->pack_band(&amx->map, rows, groups, desk->room);
}

static void meet_homes(amx_desk *desk, int band) {
  const cpu_fast *self = desk->engine;
  int64_t home = 0, tiles = self->tree.counts[0];
  memset(met_by(desk, band), 0, (size_t)som_divide_up(tiles, TILES_TOGETHER));
  for (int row = band * BAND_ROWS; row < som_min((band + 1) * BAND_ROWS, desk->rows); row++)
    meet_once(desk, band, home = tree_home(self, desk->leaders[row].row));
  if (desk->waiting[band].count)
    meet_once(desk, band, som_min(home ^ 1, tiles - 1));
  scan_waiting(desk, band);
}

/* A few tiles meet every band in turn, so that a large codebook is read once for the block. */
static void meet_the_rest(amx_desk *desk) {
  const amx_search *amx = &desk->engine->amx;
  for (int64_t first = 0; first < amx->map.tile_count; first += TILES_TOGETHER)
    for (int band = 0; band < desk->bands; band++) {
      unsigned tiles = amx->kernels->reached(
          &amx->map, desk->groups + band * GROUPS, first,
          (int)som_min(amx->map.tile_count - first, TILES_TOGETHER), &desk->counts.reached);
      for (tiles &= ~met_by(desk, band)[first / TILES_TOGETHER]; tiles; tiles &= tiles - 1)
        queue_tile(desk, band, first + __builtin_ctz(tiles));
    }
  for (int band = 0; band < desk->bands; band++)
    scan_waiting(desk, band);
}

static void record_bmus(amx_desk *desk) {
  cpu_fast *self = desk->engine;
  mover movers[MOST_BANDS * BAND_ROWS];
  int count = 0;
  for (const leader *own = desk->leaders; own < desk->leaders + desk->rows; own++) {
    if (self->searched || self->balls.cuts) /* the rows are sorted */
      cpu_try_to_move(self, own->row, own->node);
    movers[count] = (mover){own->row, self->bmus[own->row], own->node < 0 ? 0 : own->node};
    count += movers[count].from != movers[count].to;
  }
  cpu_note_movers(self, movers, count);
}

static void search_block(amx_desk *desk, int64_t block) {
  const cpu_fast *self = desk->engine;
  int64_t most = (int64_t)self->amx.bands * BAND_ROWS, first = block * most;
  desk->rows = (int)som_min(most, self->data.rows - first);
  desk->bands = (int)som_divide_up(desk->rows, BAND_ROWS);
  for (int band = 0; band < desk->bands; band++) {
    load_band(desk, band, first + (int64_t)band * BAND_ROWS);
    meet_homes(desk, band);
  }
  admit(desk, &desk->products[desk->latest]);
  meet_the_rest(desk);
  admit(desk, &desk->products[desk->latest]);
  settle(desk);
  record_bmus(desk);
}

/* Each thread begins in its own part of the map, whose nodes and sums stay in its cache. */
static void search_blocks(cpu_fast *self, amx_desk *desk) {
  int64_t blocks = som_divide_up(self->data.rows, (int64_t)self->amx.bands * BAND_ROWS);
  int threads = omp_get_num_threads();
  for (int turn = 0; turn < threads; turn++) {
    int owner = (omp_get_thread_num() + turn) % threads;
    int64_t block = blocks * owner / threads, end = blocks * (owner + 1) / threads;
    int64_t *taken = &self->amx.desks[owner].next_block;
    for (int64_t next; (next = block + __atomic_fetch_add(taken, 1, __ATOMIC_RELAXED)) < end;)
      search_block(desk, next);
  }
}

bool amx_search_rows(cpu_fast *self) {
  amx_search *amx = &self->amx;
  amx_desk *desk = &amx->desks[omp_get_thread_num()];
  desk->next_block = 0, desk->counts = (amx_counts){0};
#pragma omp single
  amx->counts = (amx_counts){0}, amx->overflows = false;
  bool bisects = !self->searched && self->balls.cuts;
  if (bisects)
    bisect(self);
  pack_nodes(self);
  bool fits = !amx->overflows;
  if (fits) {
    sort_rows(self, &amx->sorted);
    amx->kernels->begin();
    search_blocks(self, desk);
    amx->kernels->end();
#pragma omp critical(amx_counts)
    {
      amx->counts.reached += desk->counts.reached;
      amx->counts.scanned += desk->counts.scanned;
      amx->counts.compared += desk->counts.compared;
      amx->counts.are_telling = self->searched;
    }
#pragma omp barrier
  }
  if (bisects && fits) {
#pragma omp single nowait
    tree_follow_curve(self);
  }
  return fits;
}
