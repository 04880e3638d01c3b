/* Large copies to the card from ordinary memory. */
#ifndef SOM_CUDA_STAGING_H
#define SOM_CUDA_STAGING_H

#include "impl/cuda/crew.h"
#include "impl/som.h"

#include <cuda_runtime_api.h>

enum { SOM_STAGING_SLOTS = 4 };

/* A ring of pinned memory, and the threads that fill it. It starts as zeros, and the first large
 * copy makes both. */
typedef struct {
  char *ring;
  int64_t slot_bytes;
  cudaEvent_t sent[SOM_STAGING_SLOTS];
  som_crew *fillers;
} som_staging;

/* Does what cudaMemcpyAsync does, in any direction: ordinary memory may be changed again once it
 * returns. `cores` is as in som_problem. */
cudaError_t som_staging_copy(som_staging *staging, int cores, cudaStream_t stream, void *to,
                             const void *from, int64_t bytes);
/* So many bytes will come in copies that might each be too small to repay a ring. */
void som_staging_expect(som_staging *staging, int64_t bytes);
void som_staging_release(som_staging *staging);

#endif
