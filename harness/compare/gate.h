/* Runs the same cells on two builds, in pairs whose order is a coin's toss. */
#ifndef HARNESS_COMPARE_GATE_H
#define HARNESS_COMPARE_GATE_H

#include "harness/experiment/plan.h"
#include "harness/run/pool.h"

typedef struct {
  pool *workers;
  json_t *host;
  json_t *lines; /* filled in: by key */
} gate_side;

typedef struct {
  gate_side base, head;
  double threshold; /* or NaN */
  double budget;    /* seconds after which doubtful cells get no more pairs */
  const char *scratch;
} gate;

/* False if it was interrupted, or data could not be loaded. */
bool gate_run(const gate *self, const GPtrArray *cells, GError **error);

/* The sources at `ref`, unpacked once under the build folder; the repository is only read.
 * Sets `commit`. */
char *export_revision(const char *ref, char **commit, GError **error);

#endif
