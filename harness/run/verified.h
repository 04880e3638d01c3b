/* The map that a built-in variant makes of a cell's problem, with its steps checked. Other
 * programs' maps are set against it. */
#ifndef HARNESS_RUN_VERIFIED_H
#define HARNESS_RUN_VERIFIED_H

#include "harness/run/trial.h"

typedef struct {
  quality quality;
  double moved; /* the distance from its first codebook to its last */
} verified_map;

/* For a trial's `verified_maps`, so that the columns of a point make each such run only once. */
GHashTable *verified_maps_new(void);

/* On the rows and steps of `part`, from `seed`. */
outcome verified_map_for(const trial *self, run_request part, int64_t seed, verified_map *found,
                         GError **error);
/* Whether the trial's checked map is, but for rounding, that of a verified run with its own seed.
 * Codebooks are not remembered, so this makes the run again. */
outcome verified_map_matches(const trial *self, bool *matches, GError **error);
/* Keeps the trial's own warm-up, if that was such a run. */
void verified_map_offer(trial *self);

double codebook_distance(const matrix *one, const matrix *other);

#endif
