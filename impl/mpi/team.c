#include "impl/mpi/team.h"

#include "impl/core/grid.h"
#include "impl/core/support.h"
#include "impl/mpi/at_once.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_options(som_team *team, som_error *error) {
  const som_problem *problem = &team->problem;
  team->engine = team->find(som_option_choice(problem, "engine"), error);
  if (!team->engine)
    return false;
  team->gpus = (int)som_option_integer(problem, "gpus_per_rank", 1);
  team->nodes = som_grid_nodes(problem->config.grid);
  int64_t asked = som_option_integer(problem, "ranks", team->ranks);
  if (asked != team->ranks)
    return som_fail(error, "%d ranks were started, not %d; check the launcher", team->ranks,
                    (int)asked);
  if (team->gpus < 1 || team->gpus > SOM_MOST_GPUS_A_RANK)
    return som_fail(error, "a rank drives 1 to %d devices", SOM_MOST_GPUS_A_RANK);
  return true;
}

static bool counts_fit(const som_team *team, som_error *error) {
  const som_problem *problem = &team->problem;
  if (!team->method->alone && team->nodes * (problem->dims + 1) > INT_MAX)
    return som_unsupported(error, "MPI counts weights in 31 bits, and this map has more");
  if (team->ranks == 1)
    return true;
  if (som_team_first_row(team, team->gpus) > INT_MAX)
    return som_unsupported(error, "MPI counts a rank's rows in 31 bits; use more ranks");
  return problem->maps_shards || problem->rows <= INT_MAX ||
         som_unsupported(error, "MPI scatters rows by 31-bit counts, and this job has more; the "
                                "mpi variant takes it with `shards: mapped`");
}

/* The codebook crosses to and from the GPUs in every epoch, several times faster from pinned pages.
 */
static bool allocate_codebook(som_team *team, som_error *error) {
  if (team->method->alone)
    return true;
  int64_t page = sysconf(_SC_PAGESIZE);
  int64_t bytes = som_round_up(team->nodes * team->problem.dims * (int64_t)sizeof(float), page);
  team->codebook = aligned_alloc((size_t)page, (size_t)bytes);
  if (!team->codebook)
    return som_fail(error, "out of host memory for the codebook");
  return !team->engine->pin || team->engine->pin(team->engines[0], team->codebook, bytes, error);
}

bool som_team_create(som_team *team, som_team_chooser *choose, som_error *error) {
  MPI_Comm_rank(MPI_COMM_WORLD, &team->rank);
  MPI_Comm_size(MPI_COMM_WORLD, &team->ranks);
  team->working = MPI_COMM_NULL;
  team->method = read_options(team, error) ? choose(team, error) : NULL;
  if (!som_ranks_agree(team->method && counts_fit(team, error), error) || !team->method)
    return false;
  for (int engine = 0; engine < team->gpus; engine++) {
    int64_t index = (int64_t)team->rank * team->gpus + engine;
    int64_t rows = som_team_first_row(team, index + 1) - som_team_first_row(team, index);
    team->shards[engine] = (som_data){.rows = rows, .dims = team->problem.dims};
    team->working_engines += rows > 0;
  }
  MPI_Comm_split(MPI_COMM_WORLD, team->working_engines ? 0 : MPI_UNDEFINED, team->rank,
                 &team->working);
  return som_team_place(team, error) && som_ranks_agree(allocate_codebook(team, error), error) &&
         som_ranks_agree(!team->method->open || team->method->open(team, error), error);
}

void som_team_destroy(som_team *team) {
  if (team->state)
    team->method->close(team);
  for (int engine = 0; engine < SOM_MOST_GPUS_A_RANK && team->engines[engine]; engine++)
    team->engine->destroy(team->engines[engine]);
  if (team->working != MPI_COMM_NULL)
    MPI_Comm_free(&team->working);
  som_mapped_rows_close(&team->mapped);
  free(team->codebook);
}

static bool survey_engine(void *context, int engine, som_error *error) {
  som_team *team = context;
  return team->engine->survey(team->engines[engine], &team->surveys[engine], error);
}

static bool prepare_engine(void *context, int engine, som_error *error) {
  const som_team *team = context;
  return !team->engine->prepare || team->engine->prepare(team->engines[engine], error);
}

static bool on_every_engine(som_team *team, som_task *task, som_error *error) {
  bool at_once = team->method->prepares_at_once;
  return som_ranks_agree(som_for_engines(team->working_engines, at_once, task, team, error), error);
}

/* Gives every engine the survey of all the rows in place of its shard's. */
static bool share_survey(som_team *team, som_error *error) {
  som_survey **surveys = team->surveys;
  int engines = team->working_engines, length = (int)(2 * team->problem.dims);
  if (!on_every_engine(team, survey_engine, error))
    return false;
  if (engines <= 0)
    return true;
  for (int engine = 1; engine < engines; engine++)
    MPI_Reduce_local(surveys[engine]->extents, surveys[0]->extents, length, MPI_FLOAT, MPI_MAX);
  MPI_Allreduce(MPI_IN_PLACE, surveys[0]->extents, length, MPI_FLOAT, MPI_MAX, team->working);
  for (int engine = 0; engine < engines; engine++) {
    surveys[engine]->rows = team->problem.rows;
    memmove(surveys[engine]->extents, surveys[0]->extents, (size_t)length * sizeof(float));
  }
  return true;
}

bool som_team_prepare(som_team *team, som_error *error) {
  const som_team_method *method = team->method;
  return (method->alone || !team->engine->survey || share_survey(team, error)) &&
         on_every_engine(team, prepare_engine, error) &&
         (!method->prepare ||
          som_ranks_agree(!team->working_engines || method->prepare(team, error), error));
}

bool som_team_wait(som_team *team, som_error *error) {
  bool ok = true;
  for (int engine = 0; ok && team->engine->wait && engine < team->working_engines; engine++)
    ok = team->engine->wait(team->engines[engine], error);
  return som_team_agree_after_wait(team, ok, error);
}

/* Of engines that share a card, the first is the last to run out of room and stream its rows. Each
 * says nothing or the same word, so an `or` of the bytes gives that word. */
static void record_memory(som_team *team) {
  char *memory = team->facts->memory;
  int bytes = sizeof team->facts->memory;
  memset(memory, 0, (size_t)bytes);
  for (int engine = 0; engine < team->working_engines && !*memory; engine++)
    snprintf(memory, (size_t)bytes, "%s", team->engine_facts[engine].memory);
  MPI_Allreduce(MPI_IN_PLACE, memory, bytes, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
}

void som_team_release(som_team *team) {
  /* After a cancelled run, one engine's stream may still be using another's sums. */
  if (team->method->engines_keep_codebook && !team->method->alone)
    som_team_wait(team, &(som_error){0});
  for (int engine = 0; team->engine->release && engine < team->working_engines; engine++)
    team->engine->release(team->engines[engine]);
  team->facts->device_bytes = team->engine_facts->device_bytes;
  record_memory(team);
  free(team->received_values);
  free(team->received_columns);
  free(team->received_starts);
  team->received_values = team->received_columns = team->received_starts = NULL;
}

bool som_team_search(som_team *team, som_error *error) {
  bool ok = !team->working_engines || team->method->engines_keep_codebook ||
            som_team_share_codebook(team, false, error);
  for (int engine = 0; ok && engine < team->working_engines; engine++)
    ok = team->engine->search(team->engines[engine], &(som_step){0}, error);
  return som_ranks_agree(ok, error);
}

bool som_team_share_codebook(som_team *team, bool first_has_it, som_error *error) {
  int weights = (int)(team->nodes * team->problem.dims);
  MPI_Bcast(team->codebook, weights, MPI_FLOAT, 0, team->working);
  bool ok = true;
  for (int engine = team->rank == 0 && first_has_it; ok && engine < team->working_engines; engine++)
    ok = team->engine->write_codebook(team->engines[engine], team->codebook, error);
  return ok;
}

bool som_team_write_codebook(som_team *team, const float *codebook, som_error *error) {
  if (team->method->alone)
    return team->engine->write_codebook(team->engines[0], codebook, error);
  if (codebook)
    memcpy(team->codebook, codebook, (size_t)(team->nodes * team->problem.dims) * sizeof *codebook);
  team->codebook_is_new = true;
  return !team->method->engines_keep_codebook ||
         som_ranks_agree(!team->working_engines || som_team_share_codebook(team, false, error),
                         error);
}

bool som_team_step_engines(som_team *team, bool (*hook)(void *, const som_step *, som_error *),
                           const som_step *step, som_error *error) {
  const som_step unprofiled = {.neighbourhood = step->neighbourhood};
  bool ok = true;
  for (int engine = team->working_engines - 1; ok && engine >= 0; engine--)
    ok = hook(team->engines[engine], engine ? &unprofiled : step, error);
  return ok;
}
