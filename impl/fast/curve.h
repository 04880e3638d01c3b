/* Nodes that lie together on the grid of a trained map also lie together among the data. So a run
 * of nodes along a Hilbert curve, of any length, fits in a small ball. */
#ifndef SOM_FAST_CURVE_H
#define SOM_FAST_CURVE_H

#include "impl/som.h"

/* Writes every node once, in the curve's order. */
void som_fast_curve(som_grid grid, int32_t *nodes);

#endif
