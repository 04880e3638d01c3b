/* Long rows are searched by their shadows (axes.h). A second engine holds the shadows of the rows
 * and nodes, and screens and prunes them as it would any short rows. Only the nodes whose shadow is
 * within a row's best distance are then compared with the row itself. */
#ifndef SOM_CPU_FAST_SHADOWS_H
#define SOM_CPU_FAST_SHADOWS_H

#include "impl/cpu_fast/engine.h"

/* Leaves `shadows.engine` NULL where the problem's shape cannot gain. */
bool shadows_prepare(cpu_fast *self, som_error *error);
/* Whether this epoch should search the shadows, which are then up to date. */
bool shadows_are_worthwhile(cpu_fast *self); /* together */

#endif
