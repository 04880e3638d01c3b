/* One thread's share of a node in online training: how it moves, and how far it is from a row. Both
 * kinds take the columns in the same order, and so give the same bytes. */
#ifndef SOM_CUDA_FAST_ONLINE_NODE_CUH
#define SOM_CUDA_FAST_ONLINE_NODE_CUH

#include "impl/core/metric.h"
#include "impl/cuda_fast/common.cuh"
#include "impl/cuda_fast/online_view.h"

/* Sums over a team, in a fixed order. If a team has several warps, the whole block must call. */
class team_adder {
public:
  template <typename Number> __device__ Number sum(Number value, int team) {
    __shared__ Number warp_sums[2][WARP];
    value = sum_of_lanes(value, team);
    if (team <= WARP)
      return value;
    int warp = (int)threadIdx.x / WARP, warps = team / WARP;
    half = !half;
    if (lane_index() == 0)
      warp_sums[half][warp] = value;
    __syncthreads();
    return sum_of_lanes(warp_sums[half][(warp & -warps) + (lane_index() & (warps - 1))], warps);
  }

private:
  template <typename Number> static __device__ Number sum_of_lanes(Number value, int count) {
#pragma unroll
    for (int lanes = 1; lanes < WARP; lanes *= 2) {
      if (lanes >= count)
        break;
      value += __shfl_xor_sync(ALL_LANES, value, lanes);
    }
    return value;
  }

  bool half = false; /* sums alternate, so that one barrier each is enough */
};

template <typename Work> __device__ float4 each_column(float4 a, float4 b, Work work) {
  return make_float4(work(a.x, b.x), work(a.y, b.y), work(a.z, b.z), work(a.w, b.w));
}

__device__ inline float moved_weight(float weight, float value, float pull) {
  return fmaf(pull, value - weight, weight);
}

__device__ inline float4 add_terms(float4 sums, float4 differences, bool magnitudes) {
  return each_column(sums, differences, [=](float sum, float difference) {
    return magnitudes ? sum + fabsf(difference) : fmaf(difference, difference, sum);
  });
}

__device__ inline float total_of(float4 sums) {
  return (sums.x + sums.y) + (sums.z + sums.w);
}

/* In registers, from `load` to `store`. In memory a thread's chunks are a warp apart; in a row they
 * are a team apart. */
template <int CHUNKS> class held_node {
public:
  static constexpr int MOST_THREADS = ONLINE_THREADS_FOR(CHUNKS);

  __device__ void load(const float4 *home) {
#pragma unroll
    for (int chunk = 0; chunk < CHUNKS; chunk++)
      weights[chunk] = home[chunk * WARP];
  }

  __device__ void store(float4 *home) const {
#pragma unroll
    for (int chunk = 0; chunk < CHUNKS; chunk++)
      home[chunk * WARP] = weights[chunk];
  }

  __device__ void move(const online_view &view, const float4 *row, float pull, team_adder &) {
    if (!(pull > 0))
      return;
#pragma unroll
    for (int chunk = 0; chunk < CHUNKS; chunk++, row += view.plan.team)
      weights[chunk] = each_column(weights[chunk], *row, [=](float weight, float value) {
        return moved_weight(weight, value, pull);
      });
  }

  __device__ float measure(const online_view &view, const float4 *row) const {
    return view.magnitudes ? add_up<true>(row, view.plan.team) : add_up<false>(row, view.plan.team);
  }

private:
  template <bool MAGNITUDES> __device__ float add_up(const float4 *row, int team) const {
    float4 sums = {};
#pragma unroll
    for (int chunk = 0; chunk < CHUNKS; chunk++, row += team)
      sums = add_terms(sums,
                       each_column(*row, weights[chunk],
                                   [](float value, float weight) { return value - weight; }),
                       MAGNITUDES);
    return total_of(sums);
  }

  float4 weights[CHUNKS];
};

/* In memory. It takes any number of columns, cosine, gaps, and values of any magnitude. */
class general_node {
public:
  static constexpr int MOST_THREADS = ONLINE_MOST_THREADS;

  __device__ void load(float4 *home) {
    weights = home;
  }
  __device__ void store(float4 *) const {}

  __device__ void move(const online_view &view, const float4 *row, float pull, team_adder &adder) {
    double squared = 0;
    if (pull > 0) {
#pragma unroll 2
      for (int chunk = 0; chunk < view.plan.chunks; chunk++, row += view.plan.team) {
        float4 moved = each_column(weights[chunk * WARP], *row, [=](float weight, float value) {
          return isnan(value) ? weight : moved_weight(weight, value, pull);
        });
        weights[chunk * WARP] = moved;
        if (view.cosine)
          squared += ((double)moved.x * moved.x + (double)moved.y * moved.y) +
                     ((double)moved.z * moved.z + (double)moved.w * moved.w);
      }
    }
    if (!view.cosine)
      return;
    squared = adder.sum(squared, view.plan.team);
    if (pull > 0 && fabs(squared - 1) > SOM_UNIT_TOLERANCE)
      scale_to_unit(view, squared);
  }

  /* By cosine, a gap is a 0 to the search. */
  __device__ float measure(const online_view &view, const float4 *row) const {
    float4 sums = {};
#pragma unroll 2
    for (int chunk = 0; chunk < view.plan.chunks; chunk++, row += view.plan.team) {
      float4 differences = each_column(*row, weights[chunk * WARP], [&](float value, float weight) {
        return isnan(value) ? (view.cosine ? weight : 0) : (value - weight) * view.scale;
      });
      sums = add_terms(sums, differences, view.magnitudes);
    }
    return total_of(sums);
  }

private:
  /* As som_unit_node. */
  __device__ void scale_to_unit(const online_view &view, double squared) {
    double factor = rsqrt(squared > 0 ? squared : (double)view.dims);
    int column = ((int)threadIdx.x & (view.plan.team - 1)) * ONLINE_CHUNK_COLUMNS;
    auto scaled = [&](float weight, int offset) {
      return (float)(factor * (squared > 0 ? weight : (float)(column + offset < view.dims)));
    };
#pragma unroll 1
    for (int chunk = 0; chunk < view.plan.chunks; chunk++) {
      float4 old = weights[chunk * WARP];
      weights[chunk * WARP] =
          make_float4(scaled(old.x, 0), scaled(old.y, 1), scaled(old.z, 2), scaled(old.w, 3));
      column += view.plan.team * ONLINE_CHUNK_COLUMNS;
    }
  }

  float4 *weights = nullptr;
};

#endif
