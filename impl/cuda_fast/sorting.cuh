/* What the counting sorts share. sorted_sums.cu finishes that of the rows. */
#ifndef SOM_CUDA_FAST_SORTING_CUH
#define SOM_CUDA_FAST_SORTING_CUH

#include "impl/cuda_fast/common.cuh"

/* The sum of the counts of a block's threads, up to and with this one. */
__device__ inline int sum_through(int count) {
  __shared__ int warp_totals[WARP];
  int warp = (int)threadIdx.x / WARP;
  for (int lanes = 1; lanes < WARP; lanes *= 2) {
    int before = __shfl_up_sync(ALL_LANES, count, lanes);
    count += lane_index() >= lanes ? before : 0;
  }
  if (lane_index() == WARP - 1)
    warp_totals[warp] = count;
  __syncthreads();
  return count + warp_sum(lane_index() < warp ? warp_totals[lane_index()] : 0);
}

/* A whole warp calls this. One lane counts all of its rows that chose the same slot. */
__device__ inline void rank_row(const fast_sorting &sorting, int position, int row, int slot,
                                bool real) {
  unsigned same = __match_any_sync(ALL_LANES, real ? slot : -1);
  int earlier = __popc(same & ((1U << lane_index()) - 1));
  int rank = real && earlier == 0 ? atomicAdd(sorting.counts + slot, __popc(same)) : 0;
  rank = __shfl_sync(ALL_LANES, rank, __ffs((int)same) - 1) + earlier;
  if (real)
    sorting.found[position] = make_int4(row, slot, rank, 0);
}

#endif
