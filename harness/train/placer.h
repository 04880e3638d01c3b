/* Finds each row's node on a finished map. A small job is searched here, in float64. A large one
 * goes to the fastest engine. Either way the oracle checks a sample of the rows. */
#ifndef HARNESS_TRAIN_PLACER_H
#define HARNESS_TRAIN_PLACER_H

#include "harness/data/dataset.h"
#include "harness/run/pool.h"

typedef struct {
  const json_t *settings; /* `map`, `dims`, and any other som keys and `missing` */
  const som_data *codebook;
  pool *workers;
  const char *scratch;       /* which may already hold the data, from its training */
  const variant *required;   /* the engine for a job of any size, or NULL */
  const json_t *assignments; /* of OPTION=VALUE, or NULL; they too call for an engine */
  bool no_gpu, no_engine;
  bool keeps_distances; /* of each row, beside their sum */
} placer_order;

typedef struct placer placer;

/* What the order points to outlasts the placer. */
placer *placer_new(placer_order order, GError **error);
void placer_free(placer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(placer, placer_free)

/* For an empty row, which is equally far from all. */
enum { NO_NODE = -1 };

typedef struct {
  int64_t rows, empty;
  int32_t *nodes;
  double *distances, distance_sum; /* in float64; the first may be NULL */
  /* The rows whose second node is known too, and those of them whose two are not adjacent. */
  int64_t te_rows, apart;
} placement;

void placement_clear(placement *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(placement, placement_clear)

/* Skipped only if no engine that was asked for can take the job. With `metered`, the work is
 * counted towards the meter's stage. */
outcome placer_place(placer *self, const dataset *data, bool metered, placement *placed,
                     GError **error);
void notice_empty_rows(int64_t count);
/* Where an engine placed the rows, finds the second nodes of a sample that their sizes decide. */
bool placer_sample_te(const placer *self, const som_data *data, placement *placed, GError **error);

/* For each node, the mean distance from its weights to those of the nodes adjacent to it. */
double *placer_u_matrix(const placer *self);

#endif
