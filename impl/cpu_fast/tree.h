/* A tile of the tree has a line for each column, holding -2 x the centred weights, and three more.
 * A block's row has its length and its best distance so far after its columns, so that one product
 * gives each node's score less its error bound, and each ball's test. */
#ifndef SOM_CPU_FAST_TREE_H
#define SOM_CPU_FAST_TREE_H

#include "impl/cpu_fast/engine.h"

/* Counted from the last column. EXTENT has the nodes' lengths, or -2 x the balls' radii. Where
 * rows have gaps, a line of zeros follows these. */
enum { LINE_ERROR, LINE_EXTENT, LINE_BIAS, EXTRA_LINES };

static inline tile_line *tree_tile(const cpu_fast *self, int level, int64_t tile) {
  return self->tree.tiles[level] + tile * self->tree.lines;
}

/* The lanes of a tile that hold a node or a ball. */
static inline unsigned tree_members(const cpu_fast *self, int level, int64_t tile) {
  int64_t members = (level ? self->tree.counts[level - 1] : self->nodes) - tile * TILE;
  return (1U << (members < TILE ? members : TILE)) - 1;
}

/* A slot of the tile that a row meets first: its last BMU's, if it has one. */
static inline int32_t tree_home_slot(const cpu_fast *self, int64_t row) {
  if (self->balls.homes)
    return self->balls.homes[row] * TILE;
  int32_t bmu = self->bmus[row];
  return bmu < 0 ? ~bmu * TILE : self->tree.node_slots[bmu];
}

static inline int32_t tree_home(const cpu_fast *self, int64_t row) {
  return tree_home_slot(self, row) / TILE;
}

bool sorting_prepare(cpu_fast *self, sorted_rows *sorted, int shift, som_error *error);
void sort_rows(const cpu_fast *self, const sorted_rows *sorted); /* together */

bool tree_prepare(cpu_fast *self, som_error *error);
/* Puts the nodes in their slots along the curve; or completes an order that was made elsewhere. */
void tree_follow_curve(cpu_fast *self);
void tree_index_slots(cpu_fast *self);
void tree_fill_nodes(cpu_fast *self); /* together */
void tree_fill_balls(cpu_fast *self); /* together */

bool bisect_prepare(cpu_fast *self, som_error *error);
void bisect(cpu_fast *self); /* together */

static inline bool is_on_circle(const cpu_fast *self) {
  return self->cosine && self->dims == 2;
}
bool circle_prepare(cpu_fast *self, som_error *error);
void circle_arrange(cpu_fast *self); /* together */

#endif
