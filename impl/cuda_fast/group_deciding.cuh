/* The float32 distances that decide a doubt, summed in the order of the other dense methods. */
#ifndef SOM_CUDA_FAST_GROUP_DECIDING_CUH
#define SOM_CUDA_FAST_GROUP_DECIDING_CUH

#include "impl/cuda_fast/groups.cuh"

/* A row, and the nodes that it is measured against at once. Of those, `count` are real. */
template <int NODES> struct contenders {
  const float *row, *nodes[NODES];
  int count;
};

/* Calls `add(node, load, difference)` for LOADS fours of columns, which lie `stride` apart from
 * `first` on. All the loads are in flight together. */
template <int LOADS, bool GAPS, int NODES, typename Aligned, typename Add>
__device__ void add_columns(Aligned aligned, const fast_view &view, const contenders<NODES> &own,
                            int first, int stride, Add add) {
  float4 values[LOADS] = {}, weights[LOADS][NODES] = {};
#pragma unroll
  for (int load = 0; load < LOADS; load++)
    if (int column = first + load * stride; column < view.dims) {
      values[load] = load_four(aligned, own.row, column, view.dims);
#pragma unroll
      for (int node = 0; node < NODES; node++)
        if (node == 0 || node < own.count)
          weights[load][node] = load_four(aligned, own.nodes[node], column, view.dims);
    }
  keep_loads_above();
#pragma unroll
  for (int load = 0; load < LOADS; load++)
#pragma unroll
    for (int node = 0; node < NODES; node++)
      add(node, load,
          without_gaps<GAPS>(difference(aligned, values[load], weights[load][node],
                                        first + load * stride, view.dims, view.scale)));
}

/* The lanes that take a long row, unless it is long enough for a warp. */
constexpr int SMALL_TEAM = 8;

/* A team of four lanes has the four sums of short_distance. On long rows the order is a warp's, or
 * a block's: a small team's lanes each stand for four of a warp's, and a warp takes the parts of a
 * block's warps in turn. */
template <int TEAM, int LOADS, bool GAPS, int NODES, typename Aligned>
__device__ void measure(Aligned aligned, const fast_view &view, const contenders<NODES> &own,
                        float (&distances)[NODES]) {
  int start = own.count > 0 ? 4 * (lane_index() % TEAM) : view.dims;
  if constexpr (TEAM == QUAD) {
    for (int first = start; first < view.dims; first += LOADS * 4 * QUAD)
      add_columns<LOADS, GAPS>(
          aligned, view, own, first, 4 * QUAD,
          [&](int node, int, float4 apart) { chain_squares(distances[node], apart); });
    for (float &distance : distances)
      for (int lanes = TEAM / 2; lanes > 0; lanes /= 2)
        distance += __shfl_xor_sync(ALL_LANES, distance, lanes);
  } else if constexpr (TEAM == SMALL_TEAM) {
    static_assert(NODES == 1 && LOADS == WARP / TEAM);
    float4 sums[LOADS] = {};
    for (int first = start; first < view.dims; first += 4 * WARP)
      add_columns<LOADS, GAPS>(
          aligned, view, own, first, 4 * TEAM,
          [&](int, int load, float4 apart) { add_squares(sums[load], apart); });
    distances[0] = (total(sums[0]) + total(sums[2])) + (total(sums[1]) + total(sums[3]));
    for (int lanes = TEAM / 2; lanes > 0; lanes /= 2)
      distances[0] += __shfl_xor_sync(ALL_LANES, distances[0], lanes);
  } else {
    int warps = view.dims < LEAST_COLUMNS_FOR_A_BLOCK ? 1 : THREADS / WARP,
        stride = 4 * WARP * warps;
    for (int warp = 0; warp < warps; warp++) {
      float4 sums[NODES] = {};
      for (int first = start + 4 * WARP * warp; first < view.dims; first += LOADS * stride)
        add_columns<LOADS, GAPS>(
            aligned, view, own, first, stride,
            [&](int node, int, float4 apart) { add_squares(sums[node], apart); });
#pragma unroll
      for (int node = 0; node < NODES; node++) {
        float sum = warp_sum(total(sums[node]));
        distances[node] = lane_index() == warp || warps == 1 ? sum : distances[node];
      }
    }
    for (float &distance : distances)
      distance = warps == 1 ? distance : warp_sum(distance);
  }
}

/* Decides the doubts of the lanes that have one. Each team works through its own lanes' members,
 * NODES at a time. */
template <int TEAM, int NODES, int LOADS, bool GAPS, typename Aligned>
__device__ void decide(Aligned aligned, const fast_view &view, const fast_groups &groups,
                       fast_doubt own, bool has_one) {
  int own_row = has_one ? row_at(groups, own.position) : 0, waiting[NODES];
  unsigned team = ALL_LANES >> (WARP - TEAM) << (lane_index() / TEAM * TEAM);
  const int32_t *members = groups.sorting.slot_nodes + own.group * (groups.panel_nodes / QUAD);
  unsigned long long left = has_one ? own.members : 0;
  auto take_members = [&] {
    for (int &node : waiting)
      node = left ? members[__ffsll((long long)left) - 1] : -1, left &= left - 1;
  };
  take_members();
  som_key best = NO_KEY;
  while (unsigned lanes = __ballot_sync(ALL_LANES, waiting[0] >= 0)) {
    int lane = __ffs((int)(lanes & team)) - 1, nodes[NODES];
    contenders<NODES> next = {
        view.values + (int64_t)__shfl_sync(ALL_LANES, own_row, lane) * view.dims, {}, 0};
#pragma unroll
    for (int index = 0; index < NODES; index++) {
      nodes[index] = __shfl_sync(ALL_LANES, waiting[index], lane);
      next.nodes[index] = view.codebook + (int64_t)max(nodes[index], 0) * view.dims;
      next.count += lane >= 0 && nodes[index] >= 0;
    }
    if (lane == lane_index())
      take_members();
    float distances[NODES] = {};
    measure<TEAM, LOADS, GAPS>(aligned, view, next, distances);
#pragma unroll
    for (int index = 0; index < NODES; index++)
      if (lane == lane_index() && index < next.count)
        best = min(best, make_key(distances[index], nodes[index]));
  }
  if (has_one)
    atomicMax(groups.best_keys + own.position, ~best);
}

/* The same for any rows, with little code and few registers. */
__device__ inline void decide_leanly(const fast_view &view, const fast_groups &groups,
                                     fast_doubt own, bool has_one) {
  if (view.dims <= FAST_SHORT_COLUMNS)
    decide<QUAD, 1, 2, true>(std::false_type(), view, groups, own, has_one);
  else
    decide<WARP, 1, 2, true>(std::false_type(), view, groups, own, has_one);
}

#endif
