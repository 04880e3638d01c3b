/* Online training. Steps are queued, so that their rows can be fetched early, and so that each
 * step's move can share a pass over the codebook with the next one's search. */
#ifndef SOM_CPU_FAST_ONLINE_H
#define SOM_CPU_FAST_ONLINE_H

#include "impl/cpu_fast/engine.h"

/* Lays the codebook out in tiles, which then are the codebook until the run ends. */
bool online_prepare(cpu_fast *self, som_error *error);
void online_step(cpu_fast *self, const som_step *step);
/* Carries out the queued steps. */
void online_finish(cpu_fast *self);
void online_read_codebook(cpu_fast *self, float *codebook);

#endif
