/* What the harness knows of each variant without starting it. */
#ifndef HARNESS_EXPERIMENT_VARIANTS_H
#define HARNESS_EXPERIMENT_VARIANTS_H

#include "harness/config/option.h"

typedef struct {
  const char *name;
  const char *worker; /* build/worker-<this>; empty for an external variant */
  const char *about;
  const option *options;
  bool batch, online;
  bool by_products; /* finds distances by matrix products, which have their own error bound */
  bool centred;     /* on dense input, that bound is taken about the data's mean */
  bool adaptive;    /* an epoch's work depends on those before it, so only whole runs are timed */
  bool scales_rows; /* its time is proportional to the rows, so a few of them predict the rest */
} variant;

extern const variant variants[]; /* ends with an entry that has no name */

const variant *variant_find(const char *name, GError **error);
const option *variant_options(const char *name, GError **error);

/* Whether it is someone else's program; and whether it is one that has an adapter in peers/. */
bool variant_is_external(const variant *self);
bool variant_is_peer(const variant *self);
/* The words of the `command` among these parameters. */
GStrv external_words(const json_t *params, GError **error);

/* The variant that finds the BMUs: itself, or the `engine` of its parameters. */
const variant *variant_engine(const variant *self, const json_t *params);
/* Before the defaults are filled in: names `serial` where the default engine lacks the metric. */
void variant_choose_engine(const variant *self, json_t *params);
/* Ranks times GPUs to a rank; 0 for a variant that has no ranks. */
int64_t worker_count(const json_t *params);

#endif
