#include "impl/mpi/commands.h"

#include "impl/core/support.h"
#include "impl/mpi/nccl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { IDLE_MICROSECONDS = 10000 };

typedef struct {
  enum {
    CREATE,
    DESTROY,
    MAP_SHARDS,
    UPLOAD,
    WRITE_CODEBOOK,
    PREPARE,
    WAIT,
    RELEASE,
    SEARCH,
    GATHER_BMUS,
    EPOCH,
    LEAVE
  } action;
  char variant[32];
  som_neighbourhood neighbourhood;
} command;

static som_lookup *find_variant;

/* MPI waits by spinning. Between runs that would steal the cores of the variant being timed, so
 * ranks sleep then; a run starts with `wait`, which wakes them before the clock starts. */
static void exchange(command *message, bool asleep) {
  MPI_Request request;
  MPI_Ibcast(message, sizeof *message, MPI_BYTE, 0, MPI_COMM_WORLD, &request);
  int arrived = 0;
  while (asleep && !arrived) {
    for (int attempt = 0; attempt < 16 && !arrived; attempt++)
      MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
    if (!arrived)
      usleep(IDLE_MICROSECONDS);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void announce(command message) {
  exchange(&message, false);
}

static int own_rank(void) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

static void run_epoch(som_team *team, const som_step *step) {
  som_error error = {0};
  if (team->working_engines && !team->method->epoch(team, step, &error))
    som_ranks_abort(&error);
}

/* Errors reach the first rank through the calls themselves, so none is looked at here. */
static void obey(void **engine, const command *message) {
  static som_facts facts;
  som_team *team = *engine;
  som_error error = {0};
  if (!team && message->action != CREATE)
    return;
  switch (message->action) {
  case CREATE: {
    const som_variant *variant = find_variant(message->variant, &error);
    if (variant)
      variant->create(engine, &(som_problem){0}, &facts, &error);
    if (!*engine)
      som_ranks_abort(&error);
    break;
  }
  case DESTROY:
    som_team_destroy(team);
    free(team);
    *engine = NULL;
    break;
  case MAP_SHARDS:
    som_team_map_shards(team, NULL, false, &error);
    break;
  case UPLOAD:
    som_team_upload(team, NULL, &error);
    break;
  case WRITE_CODEBOOK:
    som_team_write_codebook(team, NULL, &error);
    break;
  case PREPARE:
    som_team_prepare(team, &error);
    break;
  case WAIT:
    som_team_wait(team, &error);
    break;
  case RELEASE:
    som_team_release(team);
    break;
  case SEARCH:
    som_team_search(team, &error);
    break;
  case GATHER_BMUS:
    som_team_gather_bmus(team, NULL, &error);
    break;
  case EPOCH:
    run_epoch(team, &(som_step){.neighbourhood = message->neighbourhood});
    break;
  case LEAVE:
    break;
  }
}

bool som_ranks_enter(som_lookup *find) {
  find_variant = find;
  /* No other thread calls MPI. Asking for MPI_THREAD_FUNNELED would say so, but Open MPI then takes
   * longer over every message, which would slow the papers' columns. */
  MPI_Init(NULL, NULL);
  if (own_rank() == 0)
    return true;
  void *team = NULL;
  /* They start awake, since a cold run's clock is running when the first command comes. */
  for (command message = {.action = WAIT}; message.action != LEAVE;) {
    exchange(&message, message.action == RELEASE || message.action == CREATE ||
                           message.action == DESTROY || message.action == MAP_SHARDS);
    obey(&team, &message);
  }
  return false;
}

void som_ranks_leave(void) {
  if (own_rank() == 0)
    announce((command){.action = LEAVE});
  som_nccl_disconnect();
  MPI_Finalize();
}

bool som_ranks_create(const char *variant, som_team_chooser *choose, void **engine,
                      const som_problem *problem, som_facts *facts, som_error *error) {
  som_team *team = *engine = som_allocate(1, sizeof *team, error);
  if (!team)
    return false;
  *team = (som_team){.find = find_variant, .problem = *problem, .facts = facts};
  if (own_rank() == 0) {
    command message = {.action = CREATE};
    snprintf(message.variant, sizeof message.variant, "%s", variant);
    announce(message);
  }
  MPI_Bcast(&team->problem, sizeof team->problem, MPI_BYTE, 0, MPI_COMM_WORLD);
  return som_team_create(team, choose, error);
}

void som_ranks_destroy(void *engine) {
  announce((command){.action = DESTROY});
  som_team_destroy(engine);
  free(engine);
}

bool som_ranks_locate(void *engine, const som_files *files, bool keeps_sparse, som_error *error) {
  announce((command){.action = MAP_SHARDS});
  return som_team_map_shards(engine, files, keeps_sparse, error);
}

bool som_ranks_upload(void *engine, const som_data *data, som_error *error) {
  announce((command){.action = UPLOAD});
  return som_team_upload(engine, data, error);
}

bool som_ranks_prepare(void *engine, som_error *error) {
  announce((command){.action = PREPARE});
  return som_team_prepare(engine, error);
}

bool som_ranks_wait(void *engine, som_error *error) {
  announce((command){.action = WAIT});
  return som_team_wait(engine, error);
}

void som_ranks_release(void *engine) {
  announce((command){.action = RELEASE});
  som_team_release(engine);
}

bool som_ranks_write_codebook(void *engine, const float *codebook, som_error *error) {
  som_team *team = engine;
  if (team->method->engines_keep_codebook)
    announce((command){.action = WRITE_CODEBOOK});
  return som_team_write_codebook(team, codebook, error);
}

bool som_ranks_read_codebook(void *engine, float *codebook, som_error *error) {
  const som_team *team = engine;
  if (team->method->engines_keep_codebook)
    return team->engine->read_codebook(team->engines[0], codebook, error);
  memcpy(codebook, team->codebook, (size_t)(team->nodes * team->problem.dims) * sizeof *codebook);
  return true;
}

bool som_ranks_read_bmus(void *engine, int32_t *bmus, int64_t count, som_error *error) {
  (void)count;
  announce((command){.action = GATHER_BMUS});
  return som_team_gather_bmus(engine, bmus, error);
}

bool som_ranks_search(void *engine, const som_step *step, som_error *error) {
  (void)step;
  announce((command){.action = SEARCH});
  return som_team_search(engine, error);
}

bool som_ranks_accumulate(void *engine, const som_step *step, som_error *error) {
  som_team *team = engine;
  bool ok = true;
  if (team->ranks == 1) {
    ok = team->method->epoch(team, step, error);
  } else {
    announce((command){.action = EPOCH, .neighbourhood = step->neighbourhood});
    run_epoch(team, step);
  }
  team->codebook_is_new = false;
  return ok;
}

bool som_ranks_apply(void *engine, const som_step *step, som_error *error) {
  som_team *team = engine;
  return !team->method->apply || team->method->apply(team, step, error);
}
