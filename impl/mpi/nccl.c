#include "impl/mpi/nccl.h"

#include "impl/core/support.h"
#include "impl/mpi/agree.h"

#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* What is used of libnccl.so.2's interface. A machine may have the library without its header. */
enum { NCCL_SUCCESS = 0, NCCL_IN_PROGRESS = 7, NCCL_SUM = 0, NCCL_FLOAT32 = 7, NCCL_FLOAT64 = 8 };
typedef struct {
  char bytes[128];
} unique_id;

static struct {
  int (*ncclGetVersion)(int *version);
  const char *(*ncclGetErrorString)(int status);
  const char *(*ncclGetLastError)(void *communicator);
  int (*ncclGetUniqueId)(unique_id *id);
  int (*ncclCommInitRank)(void **communicator, int ranks, unique_id id, int rank);
  int (*ncclCommGetAsyncError)(void *communicator, int *status);
  int (*ncclCommDestroy)(void *communicator);
  int (*ncclAllReduce)(const void *own, void *total, size_t count, int type, int operation,
                       void *communicator, void *stream);
  char version[24]; /* empty until the functions are found */
} library;

static struct {
  void *communicator;
  int rank, device;
  pthread_t watcher;
  atomic_bool watched;
} connection;

enum { WATCH_MICROSECONDS = 100000 };

static bool check(int status, const char *action, som_error *error) {
  if (status == NCCL_SUCCESS)
    return true;
  const char *detail = library.ncclGetLastError(NULL);
  return som_fail(error, "NCCL, %s: %s%s%s", action, library.ncclGetErrorString(status),
                  *detail ? ": " : "", detail);
}

static bool find_function(void *handle, const char *name, void **function, som_error *error) {
  *function = dlsym(handle, name);
  return *function ||
         som_unsupported(
             error, "`collective: nccl` needs NCCL 2.13 or later, and this one has no %s", name);
}

static bool load_library(som_error *error) {
  if (*library.version)
    return true;
  const char *named = getenv("SOMBENCH_NCCL");
  void *handle = dlopen(named && *named ? named : "libnccl.so.2", RTLD_NOW | RTLD_LOCAL);
  if (!handle)
    return som_unsupported(error,
                           "`collective: nccl` needs NCCL (%s); install it, or set SOMBENCH_NCCL "
                           "to the path of libnccl.so.2",
                           dlerror());
  int version = 0;
#define FIND(name) find_function(handle, #name, (void **)&library.name, error)
  bool ok = FIND(ncclGetVersion) && FIND(ncclGetErrorString) && FIND(ncclGetLastError) &&
            FIND(ncclGetUniqueId) && FIND(ncclCommInitRank) && FIND(ncclCommGetAsyncError) &&
            FIND(ncclCommDestroy) && FIND(ncclAllReduce) &&
            check(library.ncclGetVersion(&version), "reading the version", error);
#undef FIND
  if (ok)
    snprintf(library.version, sizeof library.version, "%d.%d.%d", version / 10000,
             version / 100 % 100, version % 100);
  return ok;
}

/* NCCL refuses two ranks of one host on one GPU. With a host name each, they talk through sockets.
 * It reads the name once, so a process cannot go back, and sockets must not be timed as if they
 * were the links between several GPUs. */
static bool name_hosts(som_nccl_place place, som_error *error) {
  static bool named, named_apart;
  if (named)
    return named_apart == place.shares_gpus ||
           som_unsupported(error, "NCCL cannot change between ranks that share GPUs and ranks that "
                                  "do not; measure this cell in a run of its own");
  named = true;
  named_apart = place.shares_gpus;
  if (!place.shares_gpus)
    return true;
  char name[32];
  snprintf(name, sizeof name, "sombench-rank-%d", connection.rank);
  setenv("NCCL_HOSTID", name, true);
  if (place.on_one_host)
    setenv("NCCL_SOCKET_IFNAME", "lo", false);
  return true;
}

/* When a link breaks or a peer dies, NCCL's kernel waits for ever, and with it the thread that
 * launches. So another thread ends the process, and the launcher then ends the other ranks. */
static void *watch(void *unused) {
  (void)unused;
  while (connection.watched) {
    int status = NCCL_SUCCESS;
    som_error error = {0};
    library.ncclCommGetAsyncError(connection.communicator, &status);
    if (status != NCCL_IN_PROGRESS && !check(status, "adding the sums", &error)) {
      fprintf(stderr, "rank %d: %s\n", connection.rank, error.message);
      _exit(EXIT_FAILURE);
    }
    usleep(WATCH_MICROSECONDS);
  }
  return NULL;
}

static bool join_ranks(int device, som_error *error) {
  unique_id id = {0};
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (!som_ranks_agree(
          connection.rank > 0 || check(library.ncclGetUniqueId(&id), "starting", error), error))
    return false;
  MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
  void *communicator = NULL;
  int status = library.ncclCommInitRank(&communicator, ranks, id, connection.rank);
  if (!som_ranks_agree_or_abort(check(status, "connecting the ranks", error), error))
    return false;
  connection.communicator = communicator;
  connection.device = device;
  connection.watched = true;
  if (pthread_create(&connection.watcher, NULL, watch, NULL) == 0)
    return true;
  som_fail(error, "cannot start the thread that watches NCCL");
  som_ranks_abort(error);
}

bool som_nccl_connect(som_nccl_place place, som_error *error) {
  MPI_Comm_rank(MPI_COMM_WORLD, &connection.rank);
  if (!som_ranks_agree(name_hosts(place, error) && load_library(error), error))
    return false;
  int connected = connection.communicator && connection.device == place.device;
  MPI_Allreduce(MPI_IN_PLACE, &connected, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
  if (connected)
    return true;
  som_nccl_disconnect();
  return join_ranks(place.device, error);
}

/* No rank closes its end while another still watches, and would take that for a failure. */
void som_nccl_disconnect(void) {
  if (!connection.communicator)
    return;
  connection.watched = false;
  pthread_join(connection.watcher, NULL);
  MPI_Barrier(MPI_COMM_WORLD);
  library.ncclCommDestroy(connection.communicator);
  connection.communicator = NULL;
}

const char *som_nccl_version(void) {
  return library.version;
}

bool som_nccl_all_reduce(som_sums own, void *total, void *stream, som_error *error) {
  return check(library.ncclAllReduce(own.values, total, (size_t)own.length,
                                     own.type == SOM_FLOAT32 ? NCCL_FLOAT32 : NCCL_FLOAT64,
                                     NCCL_SUM, connection.communicator, stream),
               "adding the sums", error);
}
