#include "impl/mpi/agree.h"

#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_POLLS = 1000, POLL_MICROSECONDS = 10000 };

bool som_ranks_agree(bool ok, som_error *error) {
  int rank = 0, failing = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int own = ok ? INT_MAX : rank;
  MPI_Allreduce(&own, &failing, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (failing != INT_MAX)
    MPI_Bcast(error, sizeof *error, MPI_BYTE, failing, MPI_COMM_WORLD);
  return ok && failing == INT_MAX;
}

void som_ranks_abort(const som_error *error) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  fprintf(stderr, "rank %d: %s\n", rank, error->message);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  abort();
}

bool som_ranks_agree_or_abort(bool ok, som_error *error) {
  MPI_Request request;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int polls = 0, arrived = 0; !arrived; polls += !ok) {
    if (polls == MOST_POLLS)
      som_ranks_abort(error);
    MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
    usleep(POLL_MICROSECONDS);
  }
  return som_ranks_agree(ok, error);
}
