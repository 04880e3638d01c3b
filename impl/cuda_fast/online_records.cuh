/* How the online kernel reads the queued steps, and how hard a row pulls on a node. */
#ifndef SOM_CUDA_FAST_ONLINE_RECORDS_CUH
#define SOM_CUDA_FAST_ONLINE_RECORDS_CUH

#include "impl/cuda_fast/common.cuh"
#include "impl/cuda_fast/online_view.h"

#include <cuda_pipeline_primitives.h>

/* A node's place, as core/grid.h counts it. */
struct place {
  unsigned halves, row;
};

__device__ inline place place_of(const online_grid &grid, unsigned node) {
  auto row = (unsigned)((uint64_t)node * grid.reciprocal >> grid.shift);
  return {2 * (node - row * grid.width) + (row & grid.hex), row};
}

__device__ inline unsigned offset_between(unsigned from, unsigned to, unsigned period) {
  auto offset = (unsigned)abs((int)(from - to));
  return min(offset, period - offset);
}

/* The rate times som_weight. */
__device__ inline float pull_on(const online_grid &grid, place node, place bmu, online_pull pull) {
  unsigned across = offset_between(node.halves, bmu.halves, grid.across_period);
  unsigned down = offset_between(node.row, bmu.row, grid.down_period);
  auto quarters = (int64_t)((uint64_t)across * across + (uint64_t)down * (down * grid.down_factor));
  float exponent = (float)quarters * pull.falloff, pulled = pull.rate * __expf(-exponent);
  return quarters > pull.reach || exponent > SOM_UNDERFLOW ? 0 : pulled;
}

__device__ inline online_pull pull_of(const float4 *record) {
  float4 bits = *record;
  return {bits.x, bits.y,
          (int64_t)((uint64_t)__float_as_uint(bits.w) << 32 | __float_as_uint(bits.z))};
}

/* The steps' records, one step after another. If they fit, they come into shared memory a window at
 * a time. Of three windows, one has the last turn's records, one this turn's, and one is filling.
 * The block must meet between `await_next` and `advance`. */
template <bool ALWAYS_FIT> class record_reader {
public:
  __device__ record_reader(const online_view &view, float4 *windows, int steps)
      : view(view), windows(windows), steps(steps) {
    if (!fit())
      return;
    fetch(0, 0);
    __pipeline_wait_prior(0);
    __syncthreads();
    enter_window(0);
  }

  __device__ float4 *end_of_windows() const {
    return windows + ONLINE_WINDOWS * window_chunks();
  }
  __device__ const float4 *current() const {
    return (fit() ? windows : view.records) + offset;
  }

  __device__ void await_next() const {
    if (left == 1)
      __pipeline_wait_prior(0);
  }

  __device__ void advance(int step) {
    offset += view.plan.step_chunks;
    if (--left == 0)
      enter_window(step);
  }

private:
  __device__ bool fit() const {
    return ALWAYS_FIT || view.plan.window_steps > 0;
  }
  __device__ int window_chunks() const {
    return view.plan.window_steps * view.plan.step_chunks;
  }
  __device__ int wrapped(int at) const {
    return at == ONLINE_WINDOWS * window_chunks() ? 0 : at;
  }

  __device__ void enter_window(int step) {
    offset = wrapped(offset);
    left = view.plan.window_steps;
    fetch(step + left, wrapped(offset + window_chunks()));
  }

  __device__ void fetch(int step, int to) const {
    int from = step * view.plan.step_chunks;
    int count = min(view.plan.window_steps, steps - step) * view.plan.step_chunks;
#pragma unroll 1
    for (int chunk = (int)threadIdx.x; chunk < count; chunk += view.plan.threads)
      __pipeline_memcpy_async(windows + to + chunk, view.records + from + chunk, sizeof(float4));
    __pipeline_commit();
  }

  const online_view &view;
  float4 *windows;
  int steps, offset = 0, left = 0; /* `left` counts down the window's steps */
};

#endif
