extern "C" {
#include "impl/cuda_naive/online.h"
}

#include "impl/cuda/search.cuh"

#include "impl/core/grid.h"

/* A thread to each weight of the whole map, near the BMU or not. */
static __global__ void update(som_search search, som_neighbourhood around, float rate,
                              float *codebook, int32_t *bmu) {
  int64_t index = thread_index();
  if (index >= search.nodes * search.dims)
    return;
  int32_t best = key_node(*search.least);
  if (index == 0)
    *bmu = best;
  float pull = rate * som_weight(around, best, (int32_t)(index / search.dims));
  if (pull > 0)
    codebook[index] += pull * (search.row[index % search.dims] - codebook[index]);
}

bool som_naive_step(som_cuda *cuda, const som_online *online, const som_step *step,
                    som_error *error) {
  som_cuda_start(cuda, step);
  for (int64_t stimulus = 0; stimulus < step->count; stimulus++)
    launch_search(search_for(cuda, online, step, stimulus), cuda->stream);
  som_cuda_mark(cuda, step, SOM_PHASE_BMU);
  for (int64_t stimulus = 0; stimulus < step->count; stimulus++)
    update<<<blocks_for(cuda->nodes * cuda->problem.dims), THREADS, 0, cuda->stream>>>(
        search_for(cuda, online, step, stimulus), step->neighbourhood, (float)step->rate,
        cuda->codebook, cuda->bmus + stimulus);
  som_cuda_mark(cuda, step, SOM_PHASE_UPDATE);
  return som_cuda_finish(cuda, step, error);
}
