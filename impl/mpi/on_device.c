/* An epoch in which a rank's sums are added on its devices, and all-reduced between the ranks by
 * MPI or by NCCL. Every engine gets the same bytes and applies them itself, so no codebook is sent,
 * and engines whose sums are rounded do not drift apart. */
#include "impl/mpi/methods.h"

#include "impl/core/support.h"
#include "impl/mpi/nccl.h"

#include <stdio.h>
#include <string.h>

/* MPI requires that all ranks get identical results. */
static bool reduce_by_mpi(void *context, som_sums own, void *total, void *stream,
                          som_error *error) {
  (void)stream, (void)error;
  const som_team *team = context;
  MPI_Allreduce(own.values == total ? MPI_IN_PLACE : own.values, total, (int)own.length,
                som_mpi_type(own), MPI_SUM, team->working);
  return true;
}

static bool reduce_by_nccl(void *context, som_sums own, void *total, void *stream,
                           som_error *error) {
  (void)context;
  return som_nccl_all_reduce(own, total, stream, error);
}

/* A rank without rows gets an adder too, which selects the device that NCCL knows it by. */
static bool create_adder(som_team *team, som_reducer ranks, som_error *error) {
  return team->engine->adder->create(&team->state, team->devices,
                                     (int)som_max(team->working_engines, 1), ranks, error);
}

static bool open_with_mpi(som_team *team, som_error *error) {
  return create_adder(team, (som_reducer){team->ranks > 1 ? reduce_by_mpi : NULL, team, true},
                      error);
}

/* NCCL joins all the ranks, so a job with too few rows for them all is left to MPI. */
static bool open_with_nccl(som_team *team, som_error *error) {
  bool all_work = team->problem.rows > (int64_t)(team->ranks - 1) * team->gpus;
  bool ok = all_work ? create_adder(team, (som_reducer){.reduce = reduce_by_nccl}, error)
                     : open_with_mpi(team, error);
  som_nccl_place place = {team->devices[0], team->facts->shared_gpu && team->ranks > 1,
                          team->on_one_host};
  if (!som_ranks_agree(ok, error) || !som_nccl_connect(place, error))
    return false;
  char *library = team->facts->library;
  size_t used = strlen(library);
  snprintf(library + used, sizeof team->facts->library - used, "; NCCL %s", som_nccl_version());
  return true;
}

static void close_adder(som_team *team) {
  team->engine->adder->destroy(team->state);
}

static bool borrow_sums(som_team *team, som_device_sums *parts, som_error *error) {
  bool ok = true;
  for (int engine = 0; ok && engine < team->working_engines; engine++)
    ok = team->engine->lend_sums(team->engines[engine], &parts[engine], error);
  return ok;
}

/* Buffers are taken here, where a card that has no room for them can still skip the cell. */
static bool prepare(som_team *team, som_error *error) {
  som_device_sums parts[SOM_MOST_GPUS_A_RANK] = {0};
  if (!borrow_sums(team, parts, error))
    return false;
  team->facts->reduce_bytes = som_sums_bytes(parts->own);
  return team->engine->adder->prepare(team->state, parts, error);
}

/* A run that takes phases waits for the first engine's totals; a timed one only queues work. */
static bool run_epoch(som_team *team, const som_step *step, som_error *error) {
  const som_variant *engine = team->engine;
  if (!som_team_step_engines(team, engine->accumulate, step, error))
    return false;
  double lap = som_lap_start(step);
  som_device_sums parts[SOM_MOST_GPUS_A_RANK] = {0};
  if (!borrow_sums(team, parts, error) || !engine->adder->add(team->state, parts, error) ||
      (step->phases && !engine->wait(team->engines[0], error)))
    return false;
  som_lap(step, SOM_PHASE_COMMUNICATION, &lap);
  return som_team_step_engines(team, engine->apply, step, error);
}

const som_team_method som_device_method = {.engines_keep_codebook = true,
                                           .prepares_at_once = true,
                                           .open = open_with_mpi,
                                           .close = close_adder,
                                           .prepare = prepare,
                                           .epoch = run_epoch};

const som_team_method som_nccl_method = {.engines_keep_codebook = true,
                                         .prepares_at_once = true,
                                         .joins_streams = true,
                                         .open = open_with_nccl,
                                         .close = close_adder,
                                         .prepare = prepare,
                                         .epoch = run_epoch};
