/* Wittek and Darányi's batch SOM on MR-MPI. The map stage makes each node's partial sums, and the
 * reduce stage adds and divides them. The paper can be read in two ways: the engine, CPU or GPU,
 * finds only the BMUs and the host makes the sums (section 5.3), or it does both (section 4). */
#include "impl/core/support.h"
#include "impl/mapreduce/bridge.h"
#include "impl/mapreduce/sums.h"
#include "impl/mpi/commands.h"
#include "impl/serial/batch.h"

#include <stdlib.h>
#include <string.h>

enum { PAIR_OVERHEAD_BYTES = 128, LARGEST_PAGE_MEGABYTES = 1000 };

/* A mapped value is the sender's rank, then a node's dims + 1 sums. */
typedef struct {
  som_mapreduce_job *job;
  bool engine_sums;
  som_sums_layout layout;
  int32_t *bmus; /* these two are empty if the engine makes the sums */
  double *sums;
  double *value;
  float *weights;
} state;

static int64_t value_length(const som_team *team) {
  return team->problem.dims + 2;
}

static bool open_job(som_team *team, som_error *error) {
  if (!team->working_engines)
    return true;
  if (team->gpus != 1)
    return som_unsupported(error, "mapreduce has one engine to a rank");
  int64_t dims = team->problem.dims, value_bytes = value_length(team) * (int64_t)sizeof(double);
  int64_t megabytes =
      som_divide_up(2 * (team->nodes + team->ranks) * (value_bytes + PAIR_OVERHEAD_BYTES), 1 << 20);
  if (megabytes > LARGEST_PAGE_MEGABYTES)
    return som_unsupported(error,
                           "the codebook is too large for MR-MPI's pages; use the mpi variant");
  bool engine_sums = strcmp(som_option_text(&team->problem, "sums", "host"), "engine") == 0;
  som_sums_layout layout = SOM_SUMS_NODE_BY_NODE;
  if (engine_sums &&
      !som_sums_layout_of(som_option_choice(&team->problem, "engine"), &layout, error))
    return false;
  state *self = team->state = som_allocate(1, sizeof *self, error);
  if (!self)
    return false;
  self->engine_sums = engine_sums;
  self->layout = layout;
  self->job = som_mapreduce_open(team->working, (int)megabytes);
  self->bmus = som_allocate(engine_sums ? 0 : team->shards->rows, sizeof *self->bmus, error);
  self->sums = som_allocate(engine_sums ? 0 : team->nodes * (dims + 1), sizeof *self->sums, error);
  self->value = som_allocate(value_length(team), sizeof *self->value, error);
  self->weights = som_allocate(dims, sizeof *self->weights, error);
  return self->bmus && self->sums && self->value && self->weights;
}

static void close_job(som_team *team) {
  state *self = team->state;
  som_mapreduce_close(self->job);
  free(self->bmus);
  free(self->sums);
  free(self->value);
  free(self->weights);
  free(self);
}

typedef struct {
  som_team *team;
  const som_step *step;
  som_error *error;
  bool ok;
  double lap;
} epoch;

static bool sum_on_host(epoch *current, som_sums *sums) {
  const som_team *team = current->team;
  state *self = team->state;
  if (!team->engine->search(team->engines[0], current->step, current->error))
    return false;
  current->lap = som_lap_start(current->step);
  if (!team->engine->read_bmus(team->engines[0], self->bmus, team->shards->rows, current->error))
    return false;
  som_lap(current->step, SOM_PHASE_COMMUNICATION, &current->lap);
  som_batch_sum(team->shards, self->bmus, current->step->neighbourhood, self->sums);
  som_lap(current->step, SOM_PHASE_UPDATE, &current->lap);
  *sums = (som_sums){SOM_FLOAT64, team->nodes * (team->problem.dims + 1), self->sums};
  return true;
}

static bool sum_on_engine(epoch *current, som_sums *sums) {
  const som_team *team = current->team;
  if (!team->engine->accumulate(team->engines[0], current->step, current->error))
    return false;
  current->lap = som_lap_start(current->step);
  return team->engine->export_sums(team->engines[0], sums, current->error);
}

static void map(void *context, som_pairs *output) {
  epoch *current = context;
  const som_team *team = current->team;
  state *self = team->state;
  som_lap(current->step, SOM_PHASE_COMMUNICATION, &current->lap);
  som_sums sums = {0};
  current->ok = (self->engine_sums ? sum_on_engine : sum_on_host)(current, &sums);

  int64_t dims = team->problem.dims;
  self->value[0] = team->rank;
  for (int32_t node = 0; current->ok && node < team->nodes; node++) {
    som_sums_of_node(&sums, self->layout, dims, node, self->value + 1);
    if (self->value[1 + dims] > 0)
      som_mapreduce_emit(output, node, self->value, (int)(value_length(team) * sizeof(double)));
  }
}

/* Values arrive in any order. Adding them by rank gives the same bytes in every run. */
static void reduce(void *context, int32_t node, const char *values, int count, som_pairs *output) {
  const som_team *team = ((epoch *)context)->team;
  state *self = team->state;
  int64_t length = value_length(team), dims = team->problem.dims;
  memset(self->value, 0, (size_t)length * sizeof *self->value);
  for (int rank = 0; rank < team->ranks; rank++)
    for (int64_t index = 0; index < count; index++) {
      const double *value = (const double *)values + index * length;
      for (int64_t column = 1; value[0] == rank && column < length; column++)
        self->value[column] += value[column];
    }
  memcpy(self->weights, team->codebook + node * dims, (size_t)dims * sizeof(float));
  som_batch_divide(self->value + 1, dims, self->weights);
  som_mapreduce_emit(output, node, self->weights, (int)(dims * sizeof(float)));
}

static void collect(void *context, int32_t node, const char *value) {
  som_team *team = ((epoch *)context)->team;
  memcpy(team->codebook + node * team->problem.dims, value,
         (size_t)team->problem.dims * sizeof(float));
}

static bool run_epoch(som_team *team, const som_step *step, som_error *error) {
  epoch current = {team, step, error, true, som_lap_start(step)};
  if (!som_team_share_codebook(team, false, error))
    return false;
  som_mapreduce_run(((state *)team->state)->job,
                    &(som_mapreduce_stages){&current, map, reduce, collect});
  som_lap(step, SOM_PHASE_COMMUNICATION, &current.lap);
  return current.ok;
}

static const som_team_method *choose(const som_team *team, som_error *error) {
  (void)team, (void)error;
  static const som_team_method method = {.open = open_job, .close = close_job, .epoch = run_epoch};
  return &method;
}

static bool create(void **engine, const som_problem *problem, som_facts *facts, som_error *error) {
  return som_ranks_create("mapreduce", choose, engine, problem, facts, error);
}

const som_variant som_mapreduce = {.create = create, SOM_RANKS_HOOKS};
