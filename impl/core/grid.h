/* Grid geometry in integers, so that "within the radius" is the same on every device. */
#ifndef SOM_CORE_GRID_H
#define SOM_CORE_GRID_H

#include "impl/som.h"

#include <math.h>

#ifdef __CUDACC__
#define SOM_INLINE static inline __host__ __device__
#else
#define SOM_INLINE static inline
#endif

/* Past this exponent a float is subnormal: slow to compute, and far too small to count. */
#define SOM_UNDERFLOW 87.0F

SOM_INLINE int64_t som_grid_nodes(som_grid grid) {
  return (int64_t)grid.width * grid.height;
}

SOM_INLINE int64_t som_grid_offset(int32_t from, int32_t to, int32_t period, bool wraps) {
  int32_t offset = from > to ? from - to : to - from;
  return wraps && period - offset < offset ? period - offset : offset;
}

/* Four times the squared distance between two nodes: an integer on both grids, because columns
 * are counted in halves and hex rows lie sqrt(3)/2 apart. */
SOM_INLINE int64_t som_grid_quarters(som_grid grid, int32_t a, int32_t b) {
  int32_t row_a = a / grid.width, row_b = b / grid.width;
  int32_t halves_a = 2 * (a - row_a * grid.width) + (grid.hex ? row_a & 1 : 0);
  int32_t halves_b = 2 * (b - row_b * grid.width) + (grid.hex ? row_b & 1 : 0);
  int64_t across = som_grid_offset(halves_a, halves_b, 2 * grid.width, grid.toroid);
  int64_t down = som_grid_offset(row_a, row_b, grid.height, grid.toroid);
  return across * across + (grid.hex ? 3 : 4) * down * down;
}

SOM_INLINE float som_weight(som_neighbourhood around, int32_t bmu, int32_t node) {
  int64_t quarters = som_grid_quarters(around.grid, bmu, node);
  float exponent = (float)quarters * (float)around.falloff;
  return quarters > around.reach || exponent > SOM_UNDERFLOW ? 0.0F : expf(-exponent);
}

#endif
