/* The screen by AMX, whose one instruction multiplies 16 nodes with 16 rows over 32 bfloat16
 * columns. A bfloat16 has 8 bits, which would leave many of a smooth map's nodes in doubt. So a
 * node m is taken as its tile's centre c, which is a bfloat16 point, plus a short offset r:
 *
 *     score = |m|^2 - 2 x.c - 2 x.r
 *
 * The centres are few, and meet both a row's high half and its low half, which gives 16 bits. They
 * are also the centres of the balls that prune. The offsets meet the high half alone, and that
 * error shrinks with the tile's radius, just as the differences between its nodes do.
 *
 * Here a lane is a row, so the least score of a tile needs no step across the lanes. */
#ifndef SOM_CPU_FAST_AMX_KERNELS_H
#define SOM_CPU_FAST_AMX_KERNELS_H

#include "impl/cpu_fast/lines.h"

#include <stdbool.h>
#include <stdint.h>

/* A step is one instruction's columns. A band is two groups of rows, which are screened as one. */
enum { STEP_COLUMNS = 2 * TILE, GROUPS = 2, BAND_ROWS = GROUPS * TILE, ROWS_FETCHED = 4 };

/* A step of 16 points. A word has column j in its lower half and column j + 16 in its upper half.
 * Nodes are words[node][j], and rows are words[j][row]. */
typedef struct {
  _Alignas(64) uint32_t words[TILE][TILE];
} pair_square;

typedef struct {
  tile_line lines[TILE];
} score_square;

typedef struct {
  tile_line biases; /* the nodes' squared lengths */
  float radius, ball_bias;
  float by_residue, by_length, fixed; /* the terms of a score's error */
} amx_tile;

/* The codebook, and how points are centred and scaled. Offsets and centres are kept times -2. */
typedef struct {
  int64_t dims, steps, tile_count;
  const float *means;
  float scale, rounding; /* the latter is the deciding distance's */
  pair_square *offsets;  /* for each tile, its steps */
  pair_square *centres;  /* likewise for each 16 tiles, of which there is an even number */
  amx_tile *tiles;
} amx_map;

typedef struct {
  tile_line squared, length; /* at least those of the centred row */
  tile_line residue;         /* at least the length of what its high half leaves out */
  tile_line limit, reach;    /* as in a block */
  pair_square *highs;
  tile_line *bases; /* for each tile, -2 x.c */
} amx_group;

/* A band's products with the offsets of one tile or two. */
typedef struct {
  score_square sums[2][GROUPS];
  amx_group *band;
  int32_t tiles[2];
  int count;
} amx_product;

/* A group's scores with a tile that may hold a BMU. `shift` brings them to their lower ends. */
typedef struct {
  score_square scores;
  tile_line least, shift;
  const amx_group *group;
  int32_t tile;
} amx_kept;

typedef struct {
  /* Whether this process may use the unit. Asking changes how Linux delivers its signals. */
  bool (*acquire)(void);
  /* They bracket a thread's use of `pack_band` and `multiply`. */
  void (*begin)(void), (*end)(void);
  /* Lanes from `count` on repeat a node, and never compete. False if a square might overflow. */
  bool (*pack_tile)(const amx_map *map, int64_t tile, const float *const nodes[TILE], int count);
  /* Fills all of a band but its limits. The rows after it are only fetched. `room` has GROUPS
   * squares for each step. */
  void (*pack_band)(const amx_map *map, const float *const rows[BAND_ROWS + ROWS_FETCHED],
                    amx_group *band, pair_square *room);
  /* A bit for each of `count` tiles whose ball reaches a row of the band. Adds to `*pairs` how many
   * rows each one reaches. */
  unsigned (*reached)(const amx_map *map, const amx_group *band, int64_t first, int count,
                      int64_t *pairs);
  void (*multiply)(const amx_map *map, amx_product *product);
  /* Lowers the band's limits, and returns how many entries it added to `kept`. */
  int (*admit)(const amx_map *map, const amx_product *product, amx_kept *kept);
  /* Lists TILE x node + row for each score within its row's limit, and returns their number. */
  int (*list_rivals)(const amx_kept *kept, uint8_t rivals[TILE * TILE]);
} amx_kernels;

/* NULL unless this build and this CPU have AMX. */
const amx_kernels *amx_of_this_cpu(void);

#endif
