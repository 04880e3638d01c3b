/* One variant on one problem: its input files, its worker, and the runs made with them. */
#ifndef HARNESS_RUN_TRAINING_H
#define HARNESS_RUN_TRAINING_H

#include "harness/data/dataset.h"
#include "harness/run/pool.h"
#include "harness/run/start.h"
#include "harness/verify/step.h"

typedef struct {
  const dataset *data;
  som_config config;
  int64_t length; /* of the schedule */
  process *worker;
  json_t *job;
  char *folder;
  training_start start;
  const variant *engine;
  abilities can;
  uint64_t seed;
  bool counts_wrong_nodes; /* in its runs that have probes; only for batch training */
} training;

/* What a checked run probes: the first step, two in a row in the middle, and the last. */
enum { CHECKED_STEPS = 4 };

/* How much of the problem a run does: the first `rows`, and `steps` spread over the schedule. */
typedef struct {
  int64_t rows, steps;
  double timeout;
  bool phases;
  int probes; /* steps to check: none, or at least CHECKED_STEPS */
} run_request;

typedef struct {
  const char *name;
  double seconds;
} named_seconds;

typedef struct {
  double upload, prepare, steps, download;
  double open;   /* the making of the contexts, in whichever job that was */
  double waited; /* for the whole job, by the harness's own clock */
  LIST_OF(named_seconds) phases;
  worker_facts facts;
  peak_memory peak_bytes;
  bool sparse; /* the form in which the variant was handed the data */
  matrix *codebook;
  step_findings findings;
  wrong_node_count wrong_nodes; /* it has no rows if the worker gave no nodes to judge */
  integer_list probed;          /* the steps that were checked */
  bool unverified;              /* an external variant was asked for probes, and wrote none */
} run_result;

static inline double run_result_seconds(const run_result *result) {
  return result->upload + result->prepare + result->steps + result->download;
}

void run_result_clear(run_result *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(run_result, run_result_clear)

/* Where in `scratch` the trainings on this data share its files. */
char *training_data_folder(const dataset *data, const char *scratch);

/* Writes the inputs into `scratch`. Dense rows move there (matrix_move_to_file), unless the worker
 * can take the user's own file. */
training *training_new(const pool *workers, process *worker, const variant *chosen,
                       const json_t *params, const dataset *data, const char *scratch,
                       GError **error);
/* Likewise from `start`, which it takes over. */
training *training_from(const pool *workers, process *worker, const variant *chosen,
                        const json_t *params, const dataset *data, training_start start,
                        const char *scratch, GError **error);
void training_free(training *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(training, training_free)

/* Fails a run whose codebook is not finite, or one of whose probed steps is wrong. */
outcome training_run(const training *self, run_request request, run_result *result, GError **error);
/* As training_run, on the shortest schedule that has `request.steps`, in place of its own. A worker
 * that cannot sample steps runs all of that schedule. */
outcome training_run_rescheduled(const training *self, run_request request, run_result *result,
                                 GError **error);
/* Has a batch variant find each row's BMU in the first codebook, and says how it found them. They
 * are not checked. */
outcome training_search(const training *self, double timeout, int32_t *bmus,
                        som_distances *distances, GError **error);
/* As training_search, and fails it if a BMU is wrong. */
outcome training_predict(const training *self, double timeout, GError **error);

#endif
