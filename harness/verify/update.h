/* What the two halves of the step check share, and its second half. */
#ifndef HARNESS_VERIFY_UPDATE_H
#define HARNESS_VERIFY_UPDATE_H

#include "harness/verify/step.h"

/* Operations that each half of a check may take before it samples. */
#define CHECK_WORK 2e8

typedef struct {
  const step_rules *rules;
  const step_probe *probe;
  oracle_step step;
  int64_t nodes, dims;
} check;

/* The row of the data at this position among the step's. */
static inline int64_t row_at(const check *self, int64_t position) {
  som_order order = self->rules->order;
  return self->rules->config->algorithm == SOM_ONLINE
             ? order.rows[(self->step.position + position) % order.length]
             : position;
}

/* Whether the codebook after the step follows from the one before and the BMUs. */
bool check_update(const check *self, step_findings *findings, GError **error);

#endif
