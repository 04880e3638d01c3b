/* The pruned search of sparse rows. A tile has a stand-in that no node of it can beat: its least
 * |m|^2, and in each column its greatest weight, or its least where the row's value is negative.
 * The stand-in is scored by the same operations as a node. Rounding never reverses an order, so its
 * float32 score is at most each of the tile's, with no margin for error. A row scores all the
 * stand-ins, and then only the tiles whose stand-in beats its best node so far. */
#include "impl/cuda_fast/sparse.cuh"

namespace {

/* A warp holds the bounds of a group of tiles in registers. */
constexpr int LANE_TILES = 2 * LANE_NODES, GROUP = LANE_TILES * WARP, QUAD_TILES = GROUP / QUADS;
/* The likeliest tiles go first. If many more remain, they go in order, which suits the memory. */
constexpr int RANKED_ROUNDS = 6;
/* A row's rounds wait for each other, so many warps hide more than many loads in each would. */
constexpr int TOGETHER = 4, SEARCH_BLOCKS = 8;
constexpr unsigned NO_RANK = ~0U;

__global__ void bound_biases(fast_transposed transposed) {
  follow_previous_kernel();
  if (thread_index() >= transposed.tiles)
    return;
  int tile = (int)thread_index(), lowest = INT32_MAX;
  float least = INFINITY;
#pragma unroll
  for (int index = 0; index < SPARSE_TILE; index++) {
    least = fminf(least, transposed.biases[tile * SPARSE_TILE + index]);
    lowest = min(lowest, transposed.slot_nodes[tile * SPARSE_TILE + index]);
  }
  transposed.least_biases[tile_place(tile)] = least;
  transposed.lowest_nodes[tile_place(tile)] = lowest;
}

/* A lane's `index`th tile is its quad's `turn_of(index)`th. */
__device__ int turn_of(int index) {
  return index / LANE_NODES * SPARSE_TILE + lane_index() % QUAD * LANE_NODES + index % LANE_NODES;
}

__device__ int tile_at(int first_tile, int turn) {
  return first_tile + turn * QUADS + lane_index() / QUAD;
}

/* The least key that a node of each tile can have. A bound that is NaN rules nothing out. */
__device__ void bound_tiles(const fast_view &view, const fast_transposed &transposed,
                            const sparse_row &row, int first_tile, som_key (&bounds)[LANE_TILES]) {
#pragma unroll
  for (int first = 0; first < LANE_TILES; first += LANE_NODES) {
    int place = first_tile + first * WARP + LANE_NODES * lane_index();
    float scores[LANE_NODES] = {};
    int4 lowest = {};
    if (first_tile + first * WARP < transposed.tiles) {
      score_four<TOGETHER>(
          view, row, transposed.least_biases + place, transposed.extremes + place,
          transposed.tile_pitch,
          [](unsigned column, float value) { return 2 * column + (value < 0); }, scores);
      lowest = *reinterpret_cast<const int4 *>(transposed.lowest_nodes + place);
    }
    const int nodes[] = {lowest.x, lowest.y, lowest.z, lowest.w};
#pragma unroll
    for (int index = 0; index < LANE_NODES; index++)
      bounds[first + index] = tile_at(first_tile, turn_of(first + index)) < transposed.tiles
                                  ? make_key(fmaxf(scores[index], -INFINITY), nodes[index])
                                  : NO_KEY;
  }
}

/* Takes out one of this quad's tiles that may beat `best`, and gives its turn, or else -1. */
__device__ int take_turn(som_key (&bounds)[LANE_TILES], som_key best, bool ranked) {
  unsigned rank = NO_RANK, kept_bits = ranked ? ~(QUAD_TILES - 1U) : 0;
#pragma unroll
  for (int index = 0; index < LANE_TILES; index++)
    if (bounds[index] < best)
      rank = min(rank, ((unsigned)(bounds[index] >> 32) & kept_bits) | (unsigned)turn_of(index));
  rank = quad_least(rank);
  int turn = rank == NO_RANK ? -1 : (int)(rank % QUAD_TILES);
#pragma unroll
  for (int index = 0; index < LANE_TILES; index++)
    bounds[index] = turn_of(index) == turn ? NO_KEY : bounds[index];
  return turn;
}

/* The least key in the tiles that the quads name. */
__device__ som_key best_in(const fast_view &view, const fast_transposed &transposed,
                           const sparse_row &row, int tile) {
  int slot = tile * SPARSE_TILE + lane_index() % QUAD * LANE_NODES;
  float scores[LANE_NODES];
  score_slots<TOGETHER>(view, transposed, row, slot, scores);
  int4 nodes = *reinterpret_cast<const int4 *>(transposed.slot_nodes + slot);
  auto key = [&](int index, int node) { return make_key(fminf(scores[index], INFINITY), node); };
  return warp_least(
      min(min(key(0, nodes.x), key(1, nodes.y)), min(key(2, nodes.z), key(3, nodes.w))));
}

__global__ void __launch_bounds__(SEARCH_THREADS, SEARCH_BLOCKS)
    search_tiles(fast_view view, fast_transposed transposed, bool has_sums) {
  follow_previous_kernel();
  sparse_row row;
  if (!find_row(view, has_sums, row))
    return;
  int groups = (int)parts(transposed.tiles, GROUP);
  int group = groups > 1 && has_sums ? transposed.node_tiles[row.last_bmu] / GROUP : 0;
  som_key best = make_key(INFINITY, 0);
  for (int left = groups; left > 0; left--, group = group + 1 < groups ? group + 1 : 0) {
    som_key bounds[LANE_TILES];
    bound_tiles(view, transposed, row, group * GROUP, bounds);
    for (int round = 0;; round++) {
      int turn = take_turn(bounds, best, round < RANKED_ROUNDS);
      unsigned busy = __ballot_sync(ALL_LANES, turn >= 0);
      if (!busy)
        break;
      /* An idle quad repeats another's tile, which reads nothing more. */
      int tile = __shfl_sync(ALL_LANES, tile_at(group * GROUP, turn),
                             turn >= 0 ? lane_index() : __ffs((int)busy) - 1);
      best = min(best, best_in(view, transposed, row, tile));
    }
  }
  move_row(view, row, key_node(best));
}

} // namespace

void fast_search_sparse_tiles(cuda_fast *self) {
  launch(self, bound_biases, {blocks_for(self->transposed.tiles), THREADS}, self->transposed);
  launch(self, search_tiles, warp_for_each_row(self->view), self->view, self->transposed,
         self->searched);
}
