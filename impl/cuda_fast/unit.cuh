/* Lengths for the cosine metric, by the rules of impl/core/unit.h. A team of threads shares a
 * vector. Its size depends only on the columns, so every kernel gives a node the same bytes. */
#ifndef SOM_CUDA_FAST_UNIT_CUH
#define SOM_CUDA_FAST_UNIT_CUH

#include "impl/core/metric.h"
#include "impl/cuda_fast/common.cuh"

/* Calls `work` with the team's size, as a type. */
template <typename Work> void with_team(int columns, Work work) {
  if (columns <= FAST_SHORT_COLUMNS)
    work(std::integral_constant<int, QUAD>());
  else if (columns < LEAST_COLUMNS_FOR_A_BLOCK)
    work(std::integral_constant<int, WARP>());
  else
    work(std::integral_constant<int, THREADS>());
}

/* Leaves gaps out. The square of a float is exact in a double. */
template <int TEAM> __device__ double squared_length(const float *values, int64_t count) {
  double sum = 0;
#pragma unroll 4
  for (int64_t index = threadIdx.x % TEAM; index < count; index += TEAM) {
    double value = zero_if_gap(values[index]);
    sum += value * value;
  }
  return team_sum<TEAM>(sum);
}

/* How a node of this squared length is scaled. One of zeros gets equal weights. */
struct unit_scaling {
  double squared, factor;

  __device__ unit_scaling(double length_squared, int dims)
      : squared(length_squared), factor(1 / sqrt(squared > 0 ? squared : (double)dims)) {}

  __device__ bool is_needed() const {
    return fabs(squared - 1) > SOM_UNIT_TOLERANCE;
  }

  __device__ float of(float weight) const {
    return (float)(squared > 0 ? weight * factor : factor);
  }
};

/* A team that has no node passes 0 for `dims`. */
template <int TEAM> __device__ void scale_node(float *weights, int dims) {
  unit_scaling scaling(squared_length<TEAM>(weights, dims), dims);
  if (!scaling.is_needed())
    return;
#pragma unroll 4
  for (int column = (int)threadIdx.x % TEAM; column < dims; column += TEAM)
    weights[column] = scaling.of(weights[column]);
}

#endif
