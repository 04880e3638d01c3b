/* Large copies to the card from ordinary memory. */
#ifndef SOM_CUDA_STAGING_H
#define SOM_CUDA_STAGING_H

#include "impl/som.h"

#include <cuda_runtime_api.h>

/* Does what cudaMemcpyAsync does, in any direction: ordinary memory may be changed again once it
 * returns. The problem's device must be selected. */
cudaError_t som_cuda_copy(const som_problem *problem, cudaStream_t stream, void *to,
                          const void *from, int64_t bytes);

#endif
