/* Short dense rows: lays out the tiles, and fills them from the codebook in each epoch. */
#include "impl/cuda_fast/tiles.cuh"

extern "C" {
#include "impl/core/support.h"
#include "impl/fast/curve.h"
}

namespace {

constexpr int PACK_THREADS = 64;

__device__ uint4 split(float4 values) {
  uint2 high = peel(values), low = peel(values);
  return make_uint4(high.x, high.y, low.x, low.y);
}

template <bool GAPS> __device__ void store(const fast_tiles &tiles, int64_t index, float4 weights) {
  tiles.fragments[index] = split(weights);
  if (GAPS)
    tiles.squares[index] = split(scaled_squares(weights));
}

/* Over the eight lanes that hold the same columns. */
__device__ float column_sum(float value) {
  for (int lanes = 4; lanes < WARP; lanes *= 2)
    value += __shfl_xor_sync(ALL_LANES, value, lanes);
  return value;
}

__device__ float squares(float4 values) {
  float4 sums = make_float4(0, 0, 0, 0);
  add_squares(sums, values);
  return total(sums);
}

/* A warp to a tile. A tile with a node beyond float16, as a first codebook may have, gets an
 * infinite size: nothing is then ruled out in it. */
template <bool GAPS>
__global__ void __launch_bounds__(PACK_THREADS, 1) pack(fast_view view, fast_tiles tiles) {
  follow_previous_kernel();
  int tile = (int)(thread_index() / WARP), group = lane_index() / 4, quarter = lane_index() % 4;
  if (tile >= tiles.tiles)
    return;
  int members = min(TILE, view.nodes - tile * TILE), ball = tiles.tiles * TILE + tile;
  const float *nodes[EIGHTS];
#pragma unroll
  for (int eight = 0; eight < EIGHTS; eight++)
    nodes[eight] = view.codebook +
                   (int64_t)tiles.sorting.slot_nodes[tile * TILE + eight * 8 + group] * view.dims;
  float lengths[EIGHTS] = {}, spreads[EIGHTS] = {}, centre_length = 0;
  for (int step = 0; step < tiles.steps; step++) {
    float4 weights[EIGHTS], centre = make_float4(0, 0, 0, 0);
#pragma unroll
    for (int eight = 0; eight < EIGHTS; eight++) {
      float4 own = weights[eight] = without_gaps<GAPS>(load_centred(
          std::false_type(), view, nodes[eight],
          eight * 8 + group < members ? step * STEP_COLUMNS + quarter * 4 : view.dims));
      centre = make_float4(centre.x + own.x, centre.y + own.y, centre.z + own.z, centre.w + own.w);
    }
    float share = 1.0F / (float)members;
    centre = make_float4(column_sum(centre.x) * share, column_sum(centre.y) * share,
                         column_sum(centre.z) * share, column_sum(centre.w) * share);
    centre_length += squares(centre);
    if (group == tile % 8)
      store<GAPS>(tiles, fragment_index(ball / TILE, ball % TILE / 8, step, tiles.steps), centre);
#pragma unroll
    for (int eight = 0; eight < EIGHTS; eight++) {
      store<GAPS>(tiles, fragment_index(tile, eight, step, tiles.steps), weights[eight]);
      lengths[eight] += squares(weights[eight]);
      spreads[eight] += squares(difference(std::true_type(), weights[eight], centre, 0, 4, 1));
    }
  }
  float size = 0, radius = 0;
#pragma unroll
  for (int eight = 0; eight < EIGHTS; eight++) {
    float length = quad_sum(lengths[eight]), spread = quad_sum(spreads[eight]);
    bool member = eight * 8 + group < members;
    if (member)
      size = fmaxf(size, length), radius = fmaxf(radius, spread);
    if (quarter == 0)
      tiles.biases[tile * TILE + lane_order(eight * 8 + group)] =
          member ? fminf(length, 0x1p100F) : INFINITY;
  }
  size = sqrtf(warp_most(size)), radius = sqrtf(warp_most(radius));
  centre_length = quad_sum(centre_length);
  if (lane_index() > 0)
    return;
  tile_errors errors = errors_for(tiles.steps, GAPS);
  float floor = errors.floor, slack = ball_slack(errors);
  bool fits = size < LARGEST_HALF;
  int place = tile / TILE * TILE + lane_order(tile % TILE);
  tiles.sizes[tile] = fits ? size + floor : INFINITY;
  tiles.radii[place] = fits ? radius : INFINITY;
  tiles.biases[tiles.tiles * TILE + place] =
      fits ? centre_length * slack - 2 * floor * floor * (1 - slack) - errors.squares : 0;
}

bool takes_points(const cuda_fast *self) {
  return self->view.dims <= POINT_COLUMNS && self->search != SOM_SEARCH_FULL;
}

void lay_out(cuda_fast *self, fast_memory *memory) {
  fast_tiles &tiles = self->tiles = {};
  tiles.steps = (int32_t)parts(self->view.dims, STEP_COLUMNS);
  tiles.steps += tiles.steps > 4 ? tiles.steps % 2 : 0; /* the search comes in six widths */
  tiles.tiles = (int32_t)parts(self->view.nodes, TILE);
  int64_t ball_tiles = parts(tiles.tiles, TILE), slots = (int64_t)tiles.tiles * TILE;
  take(memory, tiles.sorting.slot_nodes, slots);
  fast_lay_out_sorting(&self->view, &tiles.sorting, memory);
  take(memory, tiles.radii, ball_tiles * TILE);
  if (takes_points(self))
    return take(memory, tiles.points, slots + tiles.tiles);
  int64_t fragments = (tiles.tiles + ball_tiles) * EIGHTS * tiles.steps * WARP;
  take(memory, tiles.fragments, fragments);
  if (self->view.skips_gaps)
    take(memory, tiles.squares, fragments);
  take(memory, tiles.biases, (tiles.tiles + ball_tiles) * TILE);
  take(memory, tiles.sizes, tiles.tiles);
}

bool prepare(cuda_fast *self, som_error *error) {
  auto *order = static_cast<int32_t *>(som_allocate(self->view.nodes, sizeof(int32_t), error));
  if (!order)
    return false;
  som_fast_curve(self->view.grid, order);
  bool ok = fast_copy(self, self->tiles.sorting.slot_nodes, order,
                      self->view.nodes * (int64_t)sizeof *order, error);
  free(order);
  return ok;
}

void accumulate(cuda_fast *self, const som_step *step) {
  if (self->tiles.points) {
    fast_search_points(self);
  } else {
    launch(self, self->view.skips_gaps ? pack<true> : pack<false>,
           {(unsigned)parts((int64_t)self->tiles.tiles * WARP, PACK_THREADS), PACK_THREADS},
           self->view, self->tiles);
    fast_search_tiles(self);
  }
  som_cuda_mark(&self->cuda, step, SOM_PHASE_BMU);
  fast_sum_sorted(self, &self->tiles.sorting);
}

} // namespace

const fast_method fast_short_method = {lay_out, prepare, nullptr, accumulate};
