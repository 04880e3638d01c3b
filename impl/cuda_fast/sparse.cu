/* Sparse rows: the transposed codebook, and the search that scores every node. On a large map the
 * nodes stand in the order of a Hilbert curve, and sparse_tiles.cu prunes runs of them. */
#include "impl/cuda_fast/sparse.cuh"

extern "C" {
#include "impl/core/support.h"
#include "impl/fast/curve.h"
}

namespace {

/* On a smaller map, the bounds and the tiles that survive cost as much as all the nodes. */
constexpr int LEAST_NODES_TO_PRUNE = 8 * WARP_NODES;
constexpr int TOGETHER = 8;

/* Slots past the last node repeat one. */
template <bool TILED>
__device__ int64_t node_in(const fast_view &view, const fast_transposed &transposed, int slot) {
  return TILED ? transposed.slot_nodes[slot] : min(slot, view.nodes - 1);
}

__device__ void measure_node(const fast_view &view, int64_t node, float *bias) {
  const float *weights = view.codebook + node * view.dims;
  float4 sums = make_float4(0, 0, 0, 0);
  /* A sparse survey leaves the centre at zero. */
  with_alignment(view.dims, [&](auto aligned) {
#pragma unroll 4
    for (int column = 4 * (int)threadIdx.x; column < view.dims; column += 4 * THREADS)
      add_squares(sums, load_centred(aligned, view, weights, column));
  });
  float sum = block_sum(total(sums));
  if (threadIdx.x == 0)
    *bias = sum;
}

/* `weights` are a column's in the tile's slots, `stride` apart. */
__device__ void store_extremes(const fast_view &view, const fast_transposed &transposed, int tile,
                               int64_t column, const float *weights, int stride) {
  float most = -INFINITY, least = INFINITY;
#pragma unroll
  for (int index = 0; index < SPARSE_TILE; index++)
    most = fmaxf(most, weights[index * stride]), least = fminf(least, weights[index * stride]);
  float *extremes = transposed.extremes + 2 * column * transposed.tile_pitch + tile_place(tile);
  extremes[0] = most * view.scale;
  extremes[transposed.tile_pitch] = least * view.scale;
}

/* The first `measured` blocks take a slot's squared length each; the others transpose a square
 * each. */
template <bool TILED>
__global__ void __launch_bounds__(THREADS, 4)
    pack(fast_view view, fast_transposed transposed, int measured) {
  follow_previous_kernel();
  __shared__ float square[WARP][WARP + 1];
  if ((int)blockIdx.x < measured)
    return measure_node(view, node_in<TILED>(view, transposed, (int)blockIdx.x),
                        transposed.biases + blockIdx.x);
  unsigned index = blockIdx.x - measured, across = transposed.pitch / WARP;
  int first_slot = (int)(index % across) * WARP, warp = (int)threadIdx.x / WARP;
  int64_t first_column = index / across * WARP, column = first_column + lane_index();
#pragma unroll
  for (int first = 0; first < WARP; first += THREADS / WARP)
    square[first + warp][lane_index()] =
        view.codebook[node_in<TILED>(view, transposed, first_slot + first + warp) * view.dims +
                      min(column, (int64_t)view.dims - 1)];
  __syncthreads();
  for (int line = warp; line < WARP; line += THREADS / WARP)
    if (first_column + line < view.dims && first_slot + lane_index() < measured)
      transposed.weights[(first_column + line) * transposed.pitch + first_slot + lane_index()] =
          square[lane_index()][line] * view.scale;
  if (TILED && warp < WARP / SPARSE_TILE && column < view.dims)
    store_extremes(view, transposed, first_slot / SPARSE_TILE + warp, column,
                   &square[warp * SPARSE_TILE][lane_index()], WARP + 1);
}

__global__ void __launch_bounds__(SEARCH_THREADS, 6)
    search(fast_view view, fast_transposed transposed, bool has_sums) {
  follow_previous_kernel();
  sparse_row row;
  if (!find_row(view, has_sums, row))
    return;
  int best_node = 0;
  float best = INFINITY;
  for (int first = 0; first < view.nodes; first += WARP_NODES) {
    /* Lanes past the last node repeat the last four. */
    int node = min(first + LANE_NODES * lane_index(), (view.nodes - 1) / LANE_NODES * LANE_NODES);
    float scores[LANE_NODES];
    score_slots<TOGETHER>(view, transposed, row, node, scores);
#pragma unroll
    for (int index = 0; index < LANE_NODES; index++)
      if (node + index < view.nodes && scores[index] < best)
        best = scores[index], best_node = node + index;
  }
  move_row(view, row, key_node(warp_least(make_key(best, best_node))));
}

bool prunes(const cuda_fast *self) {
  return self->search == SOM_SEARCH_AUTO ? self->view.nodes >= LEAST_NODES_TO_PRUNE
                                         : self->search == SOM_SEARCH_PRUNED;
}

void lay_out(cuda_fast *self, fast_memory *memory) {
  const fast_view &view = self->view;
  fast_transposed &transposed = self->transposed;
  transposed.pitch = (int32_t)parts(view.nodes, WARP) * WARP;
  take(memory, transposed.weights, (int64_t)transposed.pitch * view.dims);
  take(memory, transposed.biases, transposed.pitch);
  if (!prunes(self))
    return;
  transposed.tiles = (int32_t)parts(view.nodes, SPARSE_TILE);
  transposed.tile_pitch = (int32_t)parts(transposed.tiles, WARP_NODES) * WARP_NODES;
  take(memory, transposed.slot_nodes, transposed.pitch);
  take(memory, transposed.node_tiles, view.nodes);
  take(memory, transposed.extremes, 2 * (int64_t)transposed.tile_pitch * view.dims);
  take(memory, transposed.least_biases, transposed.tile_pitch);
  take(memory, transposed.lowest_nodes, transposed.tile_pitch);
}

bool prepare(cuda_fast *self, som_error *error) {
  if (!prunes(self))
    return true;
  int64_t nodes = self->view.nodes, slots = self->transposed.pitch, word = sizeof(int32_t);
  auto *slot_nodes = static_cast<int32_t *>(som_allocate(slots + nodes, word, error));
  if (!slot_nodes)
    return false;
  int32_t *node_tiles = slot_nodes + slots;
  som_fast_curve(self->view.grid, slot_nodes);
  std::fill(slot_nodes + nodes, slot_nodes + slots, slot_nodes[nodes - 1]);
  for (int32_t slot = 0; slot < nodes; slot++)
    node_tiles[slot_nodes[slot]] = slot / SPARSE_TILE;
  bool ok = fast_copy(self, self->transposed.slot_nodes, slot_nodes, slots * word, error) &&
            fast_copy(self, self->transposed.node_tiles, node_tiles, nodes * word, error);
  free(slot_nodes);
  return ok;
}

void accumulate(cuda_fast *self, const som_step *step) {
  const fast_view &view = self->view;
  int measured = prunes(self) ? self->transposed.pitch : view.nodes;
  launch(self, prunes(self) ? pack<true> : pack<false>,
         {(unsigned)(measured + parts(view.nodes, WARP) * parts(view.dims, WARP)), THREADS}, view,
         self->transposed, measured);
  if (prunes(self))
    fast_search_sparse_tiles(self);
  else
    launch(self, search, warp_for_each_row(view), view, self->transposed, self->searched);
  som_cuda_mark(&self->cuda, step, SOM_PHASE_BMU);
}

} // namespace

const fast_method fast_sparse_method = {lay_out, prepare, nullptr, accumulate};
