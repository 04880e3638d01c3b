/* From experiment files to the cells that they ask for, and the outline that a report follows. */
#ifndef HARNESS_EXPERIMENT_PLAN_H
#define HARNESS_EXPERIMENT_PLAN_H

#include "harness/config/document.h"
#include "harness/experiment/variants.h"

/* In rising order of work: a cell that two groups share follows the higher. */
typedef enum { OVER_BUDGET_SKIP, OVER_BUDGET_EXTRAPOLATE, OVER_BUDGET_MEASURE } over_budget;

typedef struct {
  char *key; /* a digest of the variant and the parameters */
  char *title;
  const variant *variant;
  json_t *params, *reference;
  int batch; /* cells of one batch are compared, so their repeats are interleaved */
  int repeats;
  double budget;  /* INFINITY for none */
  double timeout; /* 0 to derive it from the estimate */
  over_budget policy;
  bool keep_map, lacks_real_file;
} planned_cell;

typedef struct {
  json_t *experiments; /* outlines, as run.json stores them */
  GPtrArray *cells;    /* in order of batch */
  GHashTable *by_key;
  int batches;
} plan;

plan *plan_new(void);
void plan_free(plan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(plan, plan_free)

/* Checks both profiles of the file, and adds the one asked for. */
bool plan_add_file(plan *self, const char *path, bool quick, GError **error);

/* Adds a group's cells, and returns its outline. `keys` are its group keys, merged and with
 * defaults, and `settings` its flat dataset, som and build keys. */
json_t *plan_add_group(plan *self, const document *source, const char *title, json_t *keys,
                       json_t *settings, GError **error);

static inline bool claim_is_target(const json_t *claim) {
  return member(claim, "at_least") || member(claim, "at_most");
}

/* Checks that every label, point and group that the outline's tables and claims name exists. */
bool check_names(const document *source, const json_t *outline, GError **error);
/* The same for one table of one of its groups. */
bool check_view_names(const document *source, const json_t *group, const json_t *view,
                      GError **error);

#endif
