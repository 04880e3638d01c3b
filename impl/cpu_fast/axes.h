/* Principal axes of the rows, and a point's shadow on them: its coordinates along the axes,
 * followed by the length of what they leave out. No two shadows are further apart than their points
 * are. */
#ifndef SOM_CPU_FAST_AXES_H
#define SOM_CPU_FAST_AXES_H

#include "impl/cpu_fast/engine.h"

/* Points are best handed over in multiples of this. */
enum { SHADOWS_TOGETHER = 30 };

/* Finds `count` axes from a sample of the rows. Poor axes cost time, and change no result. */
bool axes_find(cpu_fast *self, int64_t count, som_error *error);
/* Writes the shadows of some points, centred and scaled. Threads may call it at once. */
void axes_cast(const cpu_fast *self, const float *points, int64_t count, float *shadows);

#endif
