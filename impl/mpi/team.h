/* Ranks that train one map. The first rank is the worker that the harness talks to: each of its
 * hooks sends a command, and then every rank does its share of it. Any batch variant is the
 * engine on a rank. A method supplies the epoch. */
#ifndef SOM_MPI_TEAM_H
#define SOM_MPI_TEAM_H

#include "impl/core/support.h"
#include "impl/mpi/agree.h"
#include "impl/mpi/mapped.h"
#include "impl/mpi/options.h"

#include <mpi.h>

typedef struct som_team som_team;

typedef struct {
  /* Every engine applies the sums, so the codebook travels once a run, and not once an epoch. */
  bool engines_keep_codebook;
  /* There is one engine, and it runs as it would without a team. */
  bool alone;
  /* A survey waits for its device, so a thread for each engine keeps all the devices busy. */
  bool prepares_at_once;
  /* The ranks' streams wait for each other, so one whose device fails leaves the others stuck. */
  bool joins_streams;
  /* Optional, on every rank. `close` follows `open` if that set `state`. */
  bool (*open)(som_team *team, som_error *error);
  void (*close)(som_team *team);
  /* On every rank that has rows. `prepare` is optional, and follows the engines' own. */
  bool (*prepare)(som_team *team, som_error *error);
  bool (*epoch)(som_team *team, const som_step *step, som_error *error);
  /* Optional, on the first rank alone: ends the epoch, with the new weights in `codebook`. */
  bool (*apply)(som_team *team, const som_step *step, som_error *error);
} som_team_method;

/* Picks the method by the team's options, size and kind of engine. NULL on an error. */
typedef const som_team_method *som_team_chooser(const som_team *team, som_error *error);

struct som_team {
  const som_team_method *method;
  som_lookup *find;
  void *state; /* the method's */
  som_problem problem;
  som_facts *facts;
  int rank, ranks, gpus; /* gpus: engines on each rank */
  bool on_one_host;
  int64_t nodes;
  float *codebook;
  bool codebook_is_new; /* set from outside, so the first rank's engine has not seen it */

  /* Rows are dealt to engines in order, so those without any come last, and so do such ranks. */
  MPI_Comm working; /* the ranks that have rows; MPI_COMM_NULL on the others */
  const som_variant *engine;
  void *engines[SOM_MOST_GPUS_A_RANK];
  int devices[SOM_MOST_GPUS_A_RANK];
  som_facts engine_facts[SOM_MOST_GPUS_A_RANK];
  som_data shards[SOM_MOST_GPUS_A_RANK];
  som_survey *surveys[SOM_MOST_GPUS_A_RANK];
  int working_engines;
  /* The shards point into what the rank mapped, or else, past the first rank, what was scattered.
   */
  som_mapped_rows mapped;
  void *received_values, *received_columns, *received_starts;
};

/* Collective over all ranks. Those that can fail give every rank the same answer. */
bool som_team_create(som_team *team, som_team_chooser *choose, som_error *error);
void som_team_destroy(som_team *team);
/* These three take what the first rank was given, and NULL on the others. */
bool som_team_map_shards(som_team *team, const som_files *files, bool keeps_sparse,
                         som_error *error);
bool som_team_upload(som_team *team, const som_data *data, som_error *error);
bool som_team_write_codebook(som_team *team, const float *codebook, som_error *error);
bool som_team_prepare(som_team *team, som_error *error);
bool som_team_wait(som_team *team, som_error *error);
void som_team_release(som_team *team);
bool som_team_search(som_team *team, som_error *error);
bool som_team_gather_bmus(som_team *team, int32_t *bmus, som_error *error);

/* As som_ranks_agree, after waiting for the engines. It aborts if the others may never come. */
static inline bool som_team_agree_after_wait(const som_team *team, bool ok, som_error *error) {
  if (!ok && team->method->joins_streams && team->ranks > 1)
    som_ranks_abort(error);
  return som_ranks_agree(ok, error);
}

/* The start of an epoch, on the working ranks: the first rank's codebook goes to every engine. */
bool som_team_share_codebook(som_team *team, bool first_has_it, som_error *error);

/* The GPUs work at once. Only the first engine takes phase times, and goes last because it then
 * waits for its device. */
bool som_team_step_engines(som_team *team, bool (*hook)(void *, const som_step *, som_error *),
                           const som_step *step, som_error *error);

/* Gives each engine its device, creates it, and records what the ranks had to share. */
bool som_team_place(som_team *team, som_error *error);
/* The first row of an engine, counted over all ranks; one past the last engine gives the total. */
static inline int64_t som_team_first_row(const som_team *team, int64_t engine) {
  int64_t engines = (int64_t)team->ranks * team->gpus, rows = team->problem.rows;
  return engine * (rows / engines) + som_min(engine, rows % engines);
}

static inline MPI_Datatype som_mpi_type(som_sums sums) {
  return sums.type == SOM_FLOAT32 ? MPI_FLOAT : MPI_DOUBLE;
}

#endif
