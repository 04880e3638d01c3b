/* The cells that experiment files ask for, and the outlines that a report follows. */
#ifndef HARNESS_EXPERIMENT_PLAN_H
#define HARNESS_EXPERIMENT_PLAN_H

#include "harness/experiment/variants.h"
#include "harness/results/outline.h"

/* In rising order of work: a cell that two groups share follows the higher. */
typedef enum { OVER_BUDGET_SKIP, OVER_BUDGET_EXTRAPOLATE, OVER_BUDGET_MEASURE } over_budget;

typedef struct {
  const char *key; /* a digest of the variant and the parameters */
  const char *title;
  text_list labels; /* of the columns that show it */
  const variant *variant;
  json_t *params;
  reference_outline reference;
  int batch; /* cells of one batch are compared, so their repeats are interleaved */
  int repeats;
  int energy_windows; /* at most */
  double budget;      /* INFINITY for none */
  double timeout;     /* 0 to derive it from the estimate */
  over_budget policy;
  bool whole_epochs; /* its time is never extrapolated from fewer rows */
  bool cold;         /* it is also timed in new processes */
  bool keep_map, lacks_real_file;
} planned_cell;

typedef struct {
  outline_list experiments;
  GPtrArray *cells; /* in order of batch */
  GHashTable *by_key;
  int batches;
} plan;

plan *plan_new(void);
void plan_free(plan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(plan, plan_free)

#endif
