/* NCCL between all the ranks. The library is loaded when a job first asks for it, so the worker
 * builds and starts without it. Connecting takes long, so the ranks stay connected between jobs. */
#ifndef SOM_MPI_NCCL_H
#define SOM_MPI_NCCL_H

#include "impl/som.h"

typedef struct {
  int device;       /* this rank's, which the caller has selected */
  bool shares_gpus; /* these two are the same on every rank */
  bool on_one_host;
} som_nccl_place;

/* Collective, and gives every rank the same answer. Unsupported where a rank has no NCCL. */
bool som_nccl_connect(som_nccl_place place, som_error *error);
/* Collective. It does nothing unless the ranks are connected. */
void som_nccl_disconnect(void);

/* These two need a connection. The first gives a text such as 2.28.9. */
const char *som_nccl_version(void);
/* Queues the sum over the ranks in `stream`. Both buffers are on this rank's device. */
bool som_nccl_all_reduce(som_sums own, void *total, void *stream, som_error *error);

#endif
