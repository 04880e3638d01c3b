/* What a run says about its cells on standard error. */
#ifndef HARNESS_RUN_PROGRESS_H
#define HARNESS_RUN_PROGRESS_H

#include "harness/experiment/plan.h"

typedef struct {
  guint total, done;
  guint measured; /* of those done, the ones that took time */
  double start;
} progress;

/* `waiting` cells are still expected to take time. */
void progress_report(const progress *self, const planned_cell *cell, const json_t *line,
                     guint waiting);

#endif
