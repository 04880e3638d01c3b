/* HPSOM's epoch: the codebook is broadcast, each engine sums its shard, a rank adds its engines'
 * sums on the host, and MPI reduces them to the first rank, whose engine divides. */
#include "impl/mpi/methods.h"

#include "impl/core/support.h"

static bool run_epoch(som_team *team, const som_step *step, som_error *error) {
  double lap = som_lap_start(step);
  bool ok = som_team_share_codebook(team, !team->codebook_is_new, error);
  som_lap(step, SOM_PHASE_COMMUNICATION, &lap);
  ok = ok && som_team_step_engines(team, team->engine->accumulate, step, error);

  lap = som_lap_start(step);
  som_sums total = {0}, part = {0};
  for (int engine = 0; ok && engine < team->working_engines; engine++) {
    ok = team->engine->export_sums(team->engines[engine], engine ? &part : &total, error);
    if (ok && engine)
      MPI_Reduce_local(part.values, total.values, (int)total.length, som_mpi_type(total), MPI_SUM);
  }
  if (!ok)
    return false;
  MPI_Reduce(team->rank ? total.values : MPI_IN_PLACE, team->rank ? NULL : total.values,
             (int)total.length, som_mpi_type(total), MPI_SUM, 0, team->working);
  team->facts->reduce_bytes = som_sums_bytes(total);
  team->facts->broadcast_bytes = team->nodes * team->problem.dims * (int64_t)sizeof(float);
  som_lap(step, SOM_PHASE_COMMUNICATION, &lap);
  return true;
}

static bool apply(som_team *team, const som_step *step, som_error *error) {
  if (!team->engine->apply(team->engines[0], step, error))
    return false;
  double lap = som_lap_start(step);
  bool ok = team->engine->read_codebook(team->engines[0], team->codebook, error);
  som_lap(step, SOM_PHASE_COMMUNICATION, &lap);
  return ok;
}

const som_team_method som_host_method = {.epoch = run_epoch, .apply = apply};
