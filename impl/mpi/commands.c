#include "impl/mpi/commands.h"

#include "impl/core/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { IDLE_MICROSECONDS = 10000 };

typedef struct {
  enum { CREATE, DESTROY, UPLOAD, PREPARE, WAIT, RELEASE, GATHER_BMUS, EPOCH, LEAVE } action;
  int method;
  som_neighbourhood neighbourhood;
} command;

static const som_team_method *const *known_methods;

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

/* The others are inside a collective call and cannot be told, so a failure ends them all. */
static void run_epoch(som_team *team, const som_step *step) {
  som_error error = {0};
  if (team->working_engines && !team->method->accumulate(team, step, &error)) {
    fprintf(stderr, "rank %d: %s\n", team->rank, error.message);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  }
}

static bool create_team(som_team *team, som_error *error) {
  MPI_Bcast(&team->problem, sizeof team->problem, MPI_BYTE, 0, MPI_COMM_WORLD);
  return som_team_create(team, error);
}

/* Errors reach the first rank through the calls themselves, so none is looked at here. */
static void obey(som_team *team, const command *message) {
  som_error error = {0};
  switch (message->action) {
  case CREATE:
    *team = (som_team){.method = known_methods[message->method], .facts = &team->own_facts};
    create_team(team, &error);
    break;
  case DESTROY:
    som_team_destroy(team);
    break;
  case UPLOAD:
    som_team_upload(team, NULL, &error);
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

static bool is_first_rank(void) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank == 0;
}

bool som_ranks_enter(const som_team_method *const *methods) {
  known_methods = methods;
  MPI_Init(NULL, NULL);
  if (is_first_rank())
    return true;
  som_team team = {0};
  for (command message = {.action = RELEASE}; message.action != LEAVE;) {
    exchange(&message,
             message.action == RELEASE || message.action == CREATE || message.action == DESTROY);
    obey(&team, &message);
  }
  return false;
}

void som_ranks_leave(void) {
  if (is_first_rank())
    announce((command){.action = LEAVE});
  MPI_Finalize();
}

bool som_ranks_create(const som_team_method *method, void **engine, const som_problem *problem,
                      som_facts *facts, som_error *error) {
  som_team *team = *engine = som_allocate(1, sizeof *team, error);
  if (!team)
    return false;
  *team = (som_team){.method = method, .problem = *problem, .facts = facts};
  int index = 0;
  while (known_methods[index] != method)
    index++;
  announce((command){.action = CREATE, .method = index});
  return create_team(team, error);
}

void som_ranks_destroy(void *engine) {
  announce((command){.action = DESTROY});
  som_team_destroy(engine);
  free(engine);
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
  (void)error;
  som_team *team = engine;
  memcpy(team->codebook, codebook, (size_t)(team->nodes * team->problem.dims) * sizeof *codebook);
  team->codebook_is_new = true;
  return true;
}

bool som_ranks_read_codebook(void *engine, float *codebook, som_error *error) {
  (void)error;
  const som_team *team = engine;
  memcpy(codebook, team->codebook, (size_t)(team->nodes * team->problem.dims) * sizeof *codebook);
  return true;
}

bool som_ranks_read_bmus(void *engine, int32_t *bmus, int64_t count, som_error *error) {
  (void)count;
  announce((command){.action = GATHER_BMUS});
  return som_team_gather_bmus(engine, bmus, error);
}

bool som_ranks_accumulate(void *engine, const som_step *step, som_error *error) {
  (void)error;
  som_team *team = engine;
  announce((command){.action = EPOCH, .neighbourhood = step->neighbourhood});
  run_epoch(team, step);
  team->codebook_is_new = false;
  return true;
}

bool som_ranks_apply(void *engine, const som_step *step, som_error *error) {
  som_team *team = engine;
  return !team->method->apply || team->method->apply(team, step, error);
}
