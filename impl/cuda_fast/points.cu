/* The BMUs of rows of one or two columns. There a deciding distance costs little more than a score,
 * and nodes lie so close that scores leave many near-ties, above all by cosine, which puts every
 * node on one circle. So nothing is screened: four lanes take a row, and measure it against every
 * node of the tiles whose ball reaches one of the warp's rows. */
#include "impl/cuda_fast/sorting.cuh"
#include "impl/cuda_fast/tiles.cuh"
#include "impl/cuda_fast/unit.cuh"

namespace {

constexpr int POINT_THREADS = 128, WARP_ROWS = WARP / QUAD;
/* Covers the squares that underflow. */
constexpr float LEAST_REACH = 0x1p-60F;

__device__ float2 load_point(const float *values, int dims) {
  return make_float2(values[0], dims > 1 ? values[1] : 0);
}

/* The bytes of short_distance, to which a column of zeros adds nothing. */
template <bool GAPS> __device__ float distance_of(float2 a, float2 b, float scale) {
  float4 apart = without_gaps<GAPS>(make_float4((a.x - b.x) * scale, (a.y - b.y) * scale, 0, 0));
  return fmaf(apart.y, apart.y, apart.x * apart.x);
}

__device__ float warp_middle(float value) {
  return warp_most(value) / 2 - warp_most(-value) / 2;
}

/* The bytes of scale_node. */
__device__ float2 to_unit_length(float2 point, int dims) {
  unit_scaling scaling((double)point.x * point.x + (double)point.y * point.y, dims);
  return scaling.is_needed() ? make_float2(scaling.of(point.x), dims > 1 ? scaling.of(point.y) : 0)
                             : point;
}

/* A warp to a tile. Slots past the last node repeat it. With `scales`, it first brings the nodes to
 * unit length, which spares a launch. */
__global__ void __launch_bounds__(POINT_THREADS)
    pack_points(fast_view view, fast_tiles tiles, bool scales) {
  follow_previous_kernel();
  int64_t slot = thread_index(), tile = slot / TILE;
  if (tile >= tiles.tiles)
    return;
  int64_t node = tiles.sorting.slot_nodes[min(slot, (int64_t)view.nodes - 1)];
  float2 point = load_point(view.codebook + node * view.dims, view.dims);
  if (scales)
    point = to_unit_length(point, view.dims);
  float2 centre = make_float2(warp_middle(point.x), warp_middle(point.y));
  float radius = sqrtf(warp_most(distance_of<false>(point, centre, view.scale)));
  tiles.points[slot] = point;
  for (int column = 0; scales && slot < view.nodes && column < view.dims; column++)
    view.codebook[node * view.dims + column] = column ? point.y : point.x;
  if (lane_index() == 0) {
    tiles.points[(int64_t)tiles.tiles * TILE + tile] = centre;
    tiles.radii[tile] = radius + LEAST_REACH;
  }
}

/* `best` is that of this lane's nodes, and `least` the row's least distance so far. */
template <bool GAPS> struct point_search {
  const fast_view &view;
  const fast_tiles &tiles;
  float2 row;
  float least = INFINITY;
  som_key best = NO_KEY;
  int best_slot = 0;

  __device__ float distance_to(const float2 *point) const {
    return distance_of<GAPS>(row, *point, view.scale);
  }

  __device__ void scan(int tile) {
    int first = tile * TILE + lane_index() % QUAD;
    float distances[LANE_NODES];
#pragma unroll
    for (int index = 0; index < LANE_NODES; index++) {
      distances[index] = distance_to(tiles.points + first + index * QUAD);
      least = fminf(least, distances[index]);
    }
    least = quad_least(least);
    unsigned equals = 0;
#pragma unroll
    for (int index = 0; index < LANE_NODES; index++)
      equals |= distances[index] == least ? 1U << index : 0;
    for (; equals; equals &= equals - 1) {
      int slot = min(first + (__ffs((int)equals) - 1) * QUAD, view.nodes - 1);
      if (som_key key = make_key(least, tiles.sorting.slot_nodes[slot]); key < best)
        best = key, best_slot = slot;
    }
  }

  /* A bit for each of the 32 tiles from `first` on whose ball reaches one of the warp's rows. A
   * difference that overflows rules nothing out. */
  __device__ unsigned reached(int first) const {
    const float2 *centres = tiles.points + (int64_t)tiles.tiles * TILE;
    unsigned bits = 0;
    float reach = sqrtf(least);
#pragma unroll
    for (int index = 0; index < WARP; index += QUAD) {
      int tile = min(first + index + lane_index() % QUAD, tiles.tiles - 1);
      float most = (reach + tiles.radii[tile]) * BALL_MARGIN;
      float distance = distance_to(centres + tile);
      bits |= distance <= most * most || isinf(distance) ? 1U << (tile - first) : 0;
    }
    return warp_or(bits);
  }
};

template <bool GAPS>
__global__ void __launch_bounds__(POINT_THREADS)
    search_points(const __grid_constant__ fast_view view, const __grid_constant__ fast_tiles tiles,
                  bool sorted) {
  follow_previous_kernel();
  if (thread_index() / WARP * WARP_ROWS >= view.rows)
    return;
  int position = (int)min(thread_index() / QUAD, (int64_t)view.rows - 1);
  int2 last = sorted ? tiles.sorting.placed[position] : make_int2(position, 0);
  point_search<GAPS> own = {view, tiles,
                            load_point(view.values + (int64_t)last.x * view.dims, view.dims)};
  int home = __shfl_sync(ALL_LANES, last.y / TILE, WARP / 2);
  own.scan(home);
  for (int first = 0; first < tiles.tiles; first += WARP)
    for (unsigned wanted = own.reached(first); wanted; wanted &= wanted - 1)
      if (int tile = first + __ffs((int)wanted) - 1; tile != home)
        own.scan(tile);
  som_key best = quad_least(own.best);
  int slot = quad_least(own.best == best ? own.best_slot : view.nodes);
  bool real = lane_index() % QUAD == 0 && thread_index() / QUAD < view.rows;
  rank_row(tiles.sorting, position, last.x, slot, real);
  if (real)
    view.bmus[last.x] = key_node(best);
}

} // namespace

void fast_pack_points(cuda_fast *self, bool scales) {
  launch(self, pack_points, {(unsigned)parts(self->view.nodes, POINT_THREADS), POINT_THREADS},
         self->view, self->tiles, scales);
}

void fast_search_points(cuda_fast *self) {
  const fast_view &view = self->view;
  if (!fast_packs_when_scaling(self))
    fast_pack_points(self, false);
  launch(self, view.skips_gaps ? search_points<true> : search_points<false>,
         {(unsigned)parts(view.rows, POINT_THREADS / QUAD), POINT_THREADS}, view, self->tiles,
         self->searched);
}
