extern "C" {
#include "impl/cublas/norms.h"
}

#include "impl/cuda/launch.cuh"

/* WARPS warps to a vector: one for short vectors, a block for long ones, which are few when they
 * are the codebook's. Summed in double, so that the product is the distance's only real error. */
template <int WARPS>
static __global__ void norms_of(const float *vectors, int64_t count, int64_t dims, int64_t pitch,
                                float *norms) {
  __shared__ double warp_sums[WARPS];
  constexpr int TEAM = WARPS * WARP;
  int64_t vector = thread_index() / TEAM;
  if (vector >= count)
    return;
  double sum = 0;
  for (int64_t column = threadIdx.x % TEAM; column < dims; column += TEAM) {
    double value = vectors[vector * pitch + column];
    sum += value * value;
  }
  sum = warp_sum(sum);
  if (WARPS > 1) {
    if (threadIdx.x % WARP == 0)
      warp_sums[threadIdx.x / WARP] = sum;
    __syncthreads();
    sum = warp_sum(threadIdx.x < WARPS ? warp_sums[threadIdx.x] : 0.0);
  }
  if (threadIdx.x % TEAM == 0)
    norms[vector] = (float)sum;
}

static __global__ void fill_ones(float *ones, int64_t count) {
  if (thread_index() < count)
    ones[thread_index()] = 1;
}

void som_launch_norms(const som_cuda *cuda, const float *vectors, int64_t count, int64_t pitch,
                      float *norms) {
  int64_t dims = cuda->problem.dims;
  if (dims > THREADS)
    norms_of<THREADS / WARP>
        <<<(unsigned)count, THREADS, 0, cuda->stream>>>(vectors, count, dims, pitch, norms);
  else
    norms_of<1><<<blocks_for(count * WARP), THREADS, 0, cuda->stream>>>(vectors, count, dims, pitch,
                                                                        norms);
}

void som_launch_ones(const som_cuda *cuda, float *ones, int64_t count) {
  fill_ones<<<blocks_for(count), THREADS, 0, cuda->stream>>>(ones, count);
}
