/* The dense rows that one thread is searching for, and the best node of each so far.
 *
 * A row's BMU is the node with the least float32 sum of squared differences, taken in a fixed
 * order; ties go to the lowest node. Products and pruning only rule nodes out, by bounds that allow
 * for every rounding. So the BMU does not depend on which rows a thread or a rank holds.
 *
 * For a row with gaps, every distance runs over the columns that it has. Leaving columns out brings
 * no two points further apart, so a ball's radius and a node's drift still bound what they did. */
#ifndef SOM_CPU_FAST_BLOCK_H
#define SOM_CPU_FAST_BLOCK_H

#include "impl/core/support.h"
#include "impl/cpu_fast/tree.h"

/* Every kernel set's number of rows divides a block's. */
enum { BLOCK_MULTIPLE = 30, MOST_BLOCK_ROWS = 240, OUTPUT_ROOM = MOST_BLOCK_ROWS + 16 };

typedef struct {
  int32_t row, home; /* the tile to try first: that of its last BMU */
  int32_t node;      /* negative until one is found */
  float squared;     /* the centred row's length */
  float lower;       /* at most the node's score */
  float distance;    /* the node's, or negative until it is needed */
} row_leader;

typedef struct {
  int count;
  uint8_t rows[MOST_BLOCK_ROWS + 1];
} row_list;

typedef struct {
  cpu_fast *engine;
  int count;
  float *values;
  int32_t *gaps;    /* as a screening has them, or NULL */
  kept_tiles *kept; /* for each row, if they are shadows */
  bool is_sorted;   /* by the tile of the last BMU */
  int64_t screened; /* rows x tiles */
  row_leader leaders[MOST_BLOCK_ROWS];
  tile_line scores[OUTPUT_ROOM]; /* of the last scan, in its list's order */
  uint16_t bits[OUTPUT_ROOM];
} block;

/* A row's limit, its values, its length and its reach. An odd number of cache lines keeps the rows
 * out of each other's sets. */
static inline int64_t block_pitch(const cpu_fast *self) {
  return (som_divide_up(self->dims + 3, TILE) | 1) * TILE;
}

static inline float *block_values(const block *self, int row) {
  return self->values + row * block_pitch(self->engine);
}

/* The part of a score's error that does not depend on the node. Its last term is more than a
 * product can lose to underflow. */
static inline float block_floor(const block *self, int row) {
  return 2 * self->engine->tree.rounding * self->leaders[row].squared + 0x1p-90F;
}

bool block_prepare(cpu_fast *self, som_error *error);
/* Takes the rows from position `first` on, in `order` or, without one, in the data's. */
void block_load(block *self, cpu_fast *engine, int64_t first, const int32_t *order);
row_list block_all_rows(const block *self);
/* Leaves the scores and the bits of the listed rows with one tile of the tree. */
void block_screen(block *self, int level, int64_t tile, const row_list *list);
/* Lets a tile's nodes compete for the listed rows. */
void block_scan(block *self, int64_t tile, const row_list *list);
/* At least the row's distance to its BMU. */
float block_reach(const block *self, int row);
void block_finish(block *self);

/* What a block of shadows does in place of settling rivals as they come. */
bool rivals_prepare(cpu_fast *self, som_error *error);
void rivals_begin(block *self);
void rivals_admit(block *self, int64_t tile, int row, const tile_line *scores);
void rivals_settle(block *self);

/* The two ways to prune. Each `search` goes over all rows, together. */
bool balls_prepare(cpu_fast *self, som_error *error);
void balls_search(cpu_fast *self);
bool drift_prepare(cpu_fast *self, som_error *error);
void drift_search(cpu_fast *self);

#endif
