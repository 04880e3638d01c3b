/* The measurement of one cell, in stages, so that the runner can interleave several. Each stage
 * adds to the cell's line. */
#ifndef HARNESS_RUN_TRIAL_H
#define HARNESS_RUN_TRIAL_H

#include "harness/run/budget.h"
#include "harness/verify/quality.h"

typedef struct {
  const planned_cell *cell;
  const dataset *data;
  const GPtrArray *peers; /* the trials beside it, or NULL */
  json_t *line;
  training *subject;
  run_sizes sizes;
  matrix *checked_codebook; /* of the warm-up run */
  quality checked_quality;  /* measured when first needed: `rows` is 0 until then */
  double checked_glance;    /* its QE on fewer rows; likewise */
} trial;

/* Sizes the runs, then makes and checks the warm-up run. */
outcome trial_warm_up(trial *self, GError **error);
/* One timed run. */
outcome trial_repeat(trial *self, GError **error);
/* The phase times. */
outcome trial_profile(trial *self, GError **error);

void trial_free(trial *self);

#endif
