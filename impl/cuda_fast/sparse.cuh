/* What the two searches of sparse rows share. The codebook is transposed, so each stored entry
 * costs one coalesced read of its column's weights. The BMU has the least |m|^2 - 2 x.m, summed in
 * float32 in the entries' order. A warp takes a row, and then moves it between the sums. */
#ifndef SOM_CUDA_FAST_SPARSE_CUH
#define SOM_CUDA_FAST_SPARSE_CUH

#include "impl/cuda_fast/common.cuh"

constexpr int SEARCH_THREADS = 128, LANE_NODES = 4, WARP_NODES = LANE_NODES * WARP;
/* Four lanes score a tile, so a warp takes QUADS of them at once. */
constexpr int SPARSE_TILE = QUAD * LANE_NODES, QUADS = WARP / QUAD;

/* Where a tile stands among the tiles' extremes. Tiles are dealt to a warp's quads in turn, so that
 * neighbours, which tend to survive together, are scored together. */
__device__ inline int tile_place(int tile) {
  int within = tile % WARP_NODES;
  return tile - within + within % QUADS * SPARSE_TILE + within / QUADS;
}

struct sparse_row {
  int64_t index, start, end;
  int last_bmu; /* or -1 */
};

/* False if this warp has no row, or one that the metric leaves out. */
__device__ inline bool find_row(const fast_view &view, bool has_sums, sparse_row &row) {
  int64_t index = thread_index() / WARP;
  if (index >= view.rows || (view.places && view.places[index] < 0))
    return false;
  row = {index, view.row_starts[index] - view.first_entry,
         view.row_starts[index + 1] - view.first_entry, has_sums ? view.bmus[index] : -1};
  return true;
}

/* The row's four scores in this lane. An entry's weights are on line `line_of(column, value)` of
 * `weights`. The last entry is repeated with a value of zero, so that TOGETHER loads are in flight
 * at once. */
template <int TOGETHER, typename Line>
__device__ void score_four(const fast_view &view, const sparse_row &row, const float *biases,
                           const float *weights, int pitch, Line line_of,
                           float (&scores)[LANE_NODES]) {
  float4 bias = *reinterpret_cast<const float4 *>(biases), sums = make_float4(0, 0, 0, 0);
  for (int64_t start = row.start; start < row.end; start += WARP) {
    int count = (int)min(row.end - start, (int64_t)WARP);
    int64_t own = start + min(lane_index(), count - 1);
    float own_value = view.values[own];
    unsigned own_line = line_of((unsigned)view.entry_columns[own], own_value);
    own_value *= lane_index() < count ? view.scale : 0;
    for (int first = 0; first < count; first += TOGETHER) {
      float4 loaded[TOGETHER];
      float values[TOGETHER];
#pragma unroll
      for (int index = 0; index < TOGETHER; index++) {
        uint64_t line = __shfl_sync(ALL_LANES, own_line, first + index);
        values[index] = __shfl_sync(ALL_LANES, own_value, first + index);
        loaded[index] = *reinterpret_cast<const float4 *>(weights + line * (unsigned)pitch);
      }
      keep_loads_above();
#pragma unroll
      for (int index = 0; index < TOGETHER; index++)
        sums = make_float4(fmaf(values[index], loaded[index].x, sums.x),
                           fmaf(values[index], loaded[index].y, sums.y),
                           fmaf(values[index], loaded[index].z, sums.z),
                           fmaf(values[index], loaded[index].w, sums.w));
    }
  }
  scores[0] = fmaf(-2, sums.x, bias.x), scores[1] = fmaf(-2, sums.y, bias.y);
  scores[2] = fmaf(-2, sums.z, bias.z), scores[3] = fmaf(-2, sums.w, bias.w);
}

/* The scores that decide, of four slots from `slot`. */
template <int TOGETHER>
__device__ void score_slots(const fast_view &view, const fast_transposed &transposed,
                            const sparse_row &row, int slot, float (&scores)[LANE_NODES]) {
  score_four<TOGETHER>(
      view, row, transposed.biases + slot, transposed.weights + slot, transposed.pitch,
      [](unsigned column, float) { return column; }, scores);
}

__device__ inline void move_row(const fast_view &view, const sparse_row &row, int bmu) {
  if (bmu == row.last_bmu)
    return;
  for (int64_t entry = row.start + lane_index(); entry < row.end; entry += WARP) {
    int column = view.entry_columns[entry];
    move_value(view.sums, view.dims + 1, row.last_bmu, bmu, column,
               som_fast_quantize(view.values[entry], view.rounders[column]));
  }
  if (lane_index() == 0) {
    move_value(view.sums, view.dims + 1, row.last_bmu, bmu, view.dims, 1);
    view.bmus[row.index] = bmu;
  }
}

inline shape warp_for_each_row(const fast_view &view) {
  return {(unsigned)parts(view.rows, SEARCH_THREADS / WARP), SEARCH_THREADS};
}

void fast_search_sparse_tiles(cuda_fast *self);

#endif
