/* Which device each engine gets, and whether ranks had to share GPUs or cores. */
#include "impl/mpi/team.h"

#include "impl/core/allowance.h"
#include "impl/core/support.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A host's engines take its GPUs in turn. One that has no rows is still created, so that the facts
 * are the same for every problem. */
static bool create_engines(som_team *team, int rank_on_host, int cores, som_error *error) {
  int devices = team->engine->device_count ? team->engine->device_count() : 0;
  for (int engine = 0; engine < team->gpus; engine++) {
    som_problem shard = team->problem;
    shard.place = rank_on_host * team->gpus + engine;
    shard.cores = cores;
    shard.rows = som_max(team->shards[engine].rows, 1);
    if (devices > 0 && shard.device < devices)
      shard.device = (shard.device + shard.place) % devices;
    team->devices[engine] = shard.device;
    if (!team->engine->create(&team->engines[engine], &shard, &team->engine_facts[engine], error))
      return false;
  }
  return true;
}

/* By bus address: a scheduler may show each rank its own GPU as number 0. One process's
 * partitions of a card run at once, but a card runs different processes in turns, whichever
 * multiprocessors they have. */
static bool host_shares_gpu(const som_team *team, MPI_Comm host, int rank_on_host,
                            int ranks_on_host) {
  enum { BUS = sizeof team->engine_facts->bus };
  char own[SOM_MOST_GPUS_A_RANK][BUS] = {""}, other[SOM_MOST_GPUS_A_RANK][BUS] = {""};
  for (int engine = 0; engine < team->gpus; engine++)
    memcpy(own[engine], team->engine_facts[engine].bus, BUS);
  bool shared = false, partitioned = team->engine_facts->partition > 0;
  for (int rank = 0; rank < ranks_on_host; rank++) {
    memcpy(other, own, (size_t)team->gpus * BUS);
    MPI_Bcast(other, team->gpus * BUS, MPI_CHAR, rank, host);
    for (int mine = 0; mine < team->gpus; mine++)
      for (int theirs = 0; theirs < team->gpus; theirs++) {
        bool apart = rank == rank_on_host && (mine == theirs || partitioned);
        shared |= !apart && *own[mine] && strcmp(own[mine], other[theirs]) == 0;
      }
  }
  return shared;
}

/* Those that any of the host's ranks may run on. */
static int host_cores(MPI_Comm host) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(0, sizeof cores, &cores);
  MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, host);
  return CPU_COUNT(&cores);
}

static void record_facts(som_team *team, const int *crowded) {
  *team->facts = team->engine_facts[0];
  team->facts->shared_gpu = crowded[0];
  team->facts->oversubscribed = crowded[1];
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_library_version(version, &length);
  size_t used = strlen(team->facts->library);
  snprintf(team->facts->library + used, sizeof team->facts->library - used, "%s%.*s",
           used ? "; " : "", (int)som_min((int64_t)strcspn(version, ",\n"), 40), version);
}

bool som_team_place(som_team *team, som_error *error) {
  MPI_Comm host;
  int rank_on_host = 0, ranks_on_host = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &rank_on_host);
  MPI_Comm_size(host, &ranks_on_host);
  team->on_one_host = ranks_on_host == team->ranks;
  int cores = host_cores(host);
  int share = (int)fmax(fmin(cores, som_granted_cores()) / ranks_on_host, 1);
  bool ok = som_ranks_agree(create_engines(team, rank_on_host, share, error), error);
  int crowded[] = {host_shares_gpu(team, host, rank_on_host, ranks_on_host),
                   ranks_on_host > cores || team->engine_facts->oversubscribed};
  MPI_Comm_free(&host);
  MPI_Allreduce(MPI_IN_PLACE, crowded, 2, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
  record_facts(team, crowded);
  if (!ok || !crowded[0] || som_option_flag(&team->problem, "share"))
    return ok;
  if (team->facts->partition)
    return som_unsupported(error,
                           "ranks take turns on a GPU, even on partitions of it; use `ranks: 1` "
                           "and `gpus_per_rank: %d`",
                           team->ranks * team->gpus);
  return som_unsupported(error, "needs %d GPUs, and there are fewer", team->ranks * team->gpus);
}
