/* The measurement of one cell, in stages, so that the runner can interleave several. Each stage
 * adds to the cell's line. */
#ifndef HARNESS_RUN_TRIAL_H
#define HARNESS_RUN_TRIAL_H

#include "harness/results/run_file.h"
#include "harness/run/budget.h"
#include "harness/verify/quality.h"

typedef struct {
  const planned_cell *cell;
  const dataset *data;
  pool *workers;
  const char *scratch;
  const GPtrArray *neighbours; /* the trials beside it, or NULL */
  GHashTable *verified_maps;   /* that the run has made so far (verified.h), or NULL */
  bool wants_wrong_nodes;

  cell_record line;
  training *training; /* NULL until it starts */
  run_sizes sizes;
  matrix *checked_codebook; /* of the warm-up run */
  quality checked_quality;  /* measured when first needed: `rows` is 0 until then */
  double rough_checked_qe;  /* on fewer rows; likewise */
  /* The least, over its timed runs, of the harness's time for a job over the worker's for its
   * steps. */
  double least_clock_ratio;
} trial;

/* `given` has the first seven members. It asks the worker to describe itself, and makes the line
 * whatever the `result` of that. */
trial *trial_new(trial given, const host_record *host, outcome *result, GError **error);
void trial_free(trial *self);

/* Takes a worker. The first time, it also writes the inputs. */
outcome trial_start(trial *self, GError **error);
/* Sizes the runs, then makes and checks the warm-up run. */
outcome trial_warm_up(trial *self, GError **error);
/* One timed run; and for a cold cell, another in a new process. */
outcome trial_repeat(trial *self, GError **error);
/* The phase times. */
outcome trial_profile(trial *self, GError **error);
/* Its energy, from runs that are not timed. */
outcome trial_meter(trial *self, GError **error);

/* Of any codebook, on the rows that its runs take; and of the one that its warm-up ended on. */
quality trial_quality_of(const trial *self, const matrix *codebook);
quality trial_checked_quality(trial *self);

#endif
