/* Launch geometry and warp reductions for the kernels. */
#ifndef SOM_CUDA_LAUNCH_CUH
#define SOM_CUDA_LAUNCH_CUH

#include <stdint.h>

constexpr int THREADS = 256, WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffffU;

/* A distance's bits above its node. Such keys order by distance, and then by lowest node. */
using som_key = unsigned long long;
constexpr som_key NO_KEY = ~0ULL;

__host__ __device__ inline unsigned blocks_for(int64_t threads) {
  return (unsigned)((threads + THREADS - 1) / THREADS);
}

__device__ inline int64_t thread_index() {
  return (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

/* Negative distances, which rounding gives a matrix product, are flipped so they order too. */
__device__ inline som_key make_key(float distance, int32_t node) {
  unsigned bits = __float_as_uint(distance);
  bits ^= bits >> 31 ? 0xffffffffU : 0x80000000U;
  return (som_key)bits << 32 | (unsigned)node;
}

__device__ inline int32_t key_node(som_key key) {
  return (int32_t)(key & 0xffffffffU);
}

__device__ inline som_key warp_least(som_key key) {
  for (int lanes = WARP / 2; lanes > 0; lanes /= 2)
    key = min(key, __shfl_xor_sync(ALL_LANES, key, lanes));
  return key;
}

template <typename Number> __device__ Number warp_sum(Number value) {
  for (int lanes = WARP / 2; lanes > 0; lanes /= 2)
    value += __shfl_xor_sync(ALL_LANES, value, lanes);
  return value;
}

#endif
