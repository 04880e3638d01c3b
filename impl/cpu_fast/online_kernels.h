/* What the kernel of online training works on. */
#ifndef SOM_CPU_FAST_ONLINE_KERNELS_H
#define SOM_CPU_FAST_ONLINE_KERNELS_H

#include "impl/cpu_fast/lines.h"
#include "impl/som.h"

/* After a tile's line for each column come its nodes' places on the grid, as core/grid.h counts
 * them. */
enum { LINE_HALVES, LINE_GRID_ROWS, PLACE_LINES };

/* The codebook, sixteen nodes in a row to a tile. Lanes past the last node repeat it. */
typedef struct {
  tile_line *tiles;
  int64_t pitch, dims, nodes;
  bool magnitudes, cosine;
  bool careful; /* rows may have gaps, and differences are multiplied by `scale` */
  float scale;
} online_map;

/* A row that moves the nodes around its BMU. */
typedef struct {
  const float *row;
  int32_t bmu;
  double rate;
  const som_neighbourhood *around;
} pulling;

/* A row that looks for its BMU: each lane's least distance so far, and the first tile with it. */
typedef struct {
  tile_line distances;
  int32_t tiles[TILE];
  const float *row;
} seeking;

typedef struct {
  float distance;
  int32_t node;
} nearest_node;

#endif
