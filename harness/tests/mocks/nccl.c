/* An NCCL for the streams of streams.h, which sends through MPI. Like the real one, it refuses two
 * ranks on one device of a host. It refuses all ranks if there is a file named `refusing`, and
 * its links break once there is one named `broken`. */
#include "harness/tests/mocks/streams.h"

#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SUCCESS = 0, INVALID_USAGE = 5, REMOTE_ERROR = 6, SUM = 0, FLOAT64 = 8, MOST_RANKS = 16 };

typedef struct {
  char text[128];
} unique_id;

typedef struct {
  MPI_Comm ranks;
  int device;
} communicator;

int ncclGetVersion(int *version) {
  *version = 23107;
  return SUCCESS;
}

const char *ncclGetErrorString(int status) {
  return status == REMOTE_ERROR ? "remote process exited" : "invalid usage";
}

const char *ncclGetLastError(communicator *self) {
  (void)self;
  return "";
}

int ncclGetUniqueId(unique_id *id) {
  *id = (unique_id){"the first rank's"};
  return SUCCESS;
}

int ncclCommInitRank(communicator **self, int ranks, unique_id id, int rank) {
  assert(ranks <= MOST_RANKS && strcmp(id.text, "the first rank's") == 0);
  const char *host = getenv("NCCL_HOSTID"), *interface = getenv("NCCL_SOCKET_IFNAME");
  char places[MOST_RANKS][128];
  snprintf(places[rank], sizeof *places, "connect %s on %s to device %d", host ? host : "the host",
           interface ? interface : "any interface", mock_selected_device());
  mock_note(places[rank]);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, places, sizeof *places, MPI_BYTE, MPI_COMM_WORLD);
  for (int other = 0; other < ranks; other++)
    if (other != rank && strcmp(places[other], places[rank]) == 0)
      return INVALID_USAGE;
  if (access("refusing", F_OK) == 0)
    return INVALID_USAGE;
  *self = malloc(sizeof **self);
  assert(*self);
  (*self)->device = mock_selected_device();
  MPI_Comm_dup(MPI_COMM_WORLD, &(*self)->ranks);
  return SUCCESS;
}

int ncclCommGetAsyncError(communicator *self, int *status) {
  (void)self;
  *status = access("broken", F_OK) == 0 ? REMOTE_ERROR : SUCCESS;
  return SUCCESS;
}

int ncclCommDestroy(communicator *self) {
  mock_note("disconnect");
  MPI_Comm_free(&self->ranks);
  free(self);
  return SUCCESS;
}

/* What the host sees of the result, and when, must follow from the stream alone. */
typedef struct {
  void *total, *result;
  size_t bytes;
} delivery;

static void deliver(const void *argument) {
  const delivery *self = argument;
  memcpy(self->total, self->result, self->bytes);
  free(self->result);
}

int ncclAllReduce(const void *own, void *total, size_t count, int type, int operation,
                  communicator *self, void *stream) {
  assert(type == FLOAT64 && operation == SUM && self->device == mock_selected_device());
  mock_note("all-reduce");
  mock_finish(stream);
  delivery queued = {total, malloc(count * sizeof(double)), count * sizeof(double)};
  MPI_Allreduce(own, queued.result, (int)count, MPI_DOUBLE, MPI_SUM, self->ranks);
  mock_queue(stream, deliver, &queued, sizeof queued);
  return SUCCESS;
}
