/* The BMUs of short dense rows. A warp keeps its rows in registers as two float16 terms each, and
 * scores a tile by three tensor-core products, which are good to about six digits. No score is
 * stored: one comparison for each eight shows that most cannot win, and the rare near-tie is
 * decided on the spot in float32. Rows come sorted by their last BMU, so a warp's rows want the
 * same few tiles. It looks at those BMUs' tiles first, and then only at tiles whose ball reaches a
 * row. */
#include "impl/cuda_fast/sorting.cuh"
#include "impl/cuda_fast/tiles.cuh"

namespace {

constexpr int SEARCH_THREADS = 128, LEAST_TILES_TO_PRUNE = 8;

/* One lane's view of one row. `upper` is at least the winner's score, and is the same in the row's
 * four lanes. `slot` is the best of this lane's nodes so far, whose score is at least `lower`. */
struct contest {
  int row, slot;
  float size, squared, upper, lower;
  float distance; /* the slot's, or negative until it is needed */
};

/* The warp has BANDS x 16 rows, and each lane a quarter of the columns of 2 x BANDS of them. */
template <int STEPS, int BANDS, bool GAPS> struct warp_search {
  static constexpr int ROWS = 2 * BANDS, MARK_STEPS = std::max(GAPS * STEPS, 1);
  using scores = float[ROWS][LANE_NODES];

  const fast_view &view;
  const fast_tiles &tiles;
  uint4 high[BANDS][STEPS], low[BANDS][STEPS], marks[BANDS][MARK_STEPS];
  contest contests[ROWS];

  __device__ static void put(uint4 &fragment, bool lower_row, uint2 pairs) {
    (lower_row ? fragment.y : fragment.x) = pairs.x;
    (lower_row ? fragment.w : fragment.z) = pairs.y;
  }

  /* `lane_row` is the row at the warp's position number `lane`. */
  template <typename Aligned> __device__ void load(Aligned aligned, int lane_row) {
    int rows[ROWS];
    float4 loaded[ROWS][STEPS];
#pragma unroll
    for (int index = 0; index < ROWS; index++)
      rows[index] = __shfl_sync(ALL_LANES, lane_row, index * 8 + lane_index() / 4);
#pragma unroll
    for (int step = 0; step < STEPS; step++)
#pragma unroll
      for (int index = 0; index < ROWS; index++)
        loaded[index][step] =
            load_centred(aligned, view, view.values + (int64_t)rows[index] * view.dims,
                         step * STEP_COLUMNS + lane_index() % 4 * 4);
#pragma unroll
    for (int index = 0; index < ROWS; index++) {
      float4 sums = make_float4(0, 0, 0, 0);
#pragma unroll
      for (int step = 0; step < STEPS; step++) {
        if constexpr (GAPS) {
          float4 marked = gap_marks(loaded[index][step]);
          put(marks[index / 2][step], index % 2, peel(marked));
        }
        float4 values = without_gaps<GAPS>(loaded[index][step]);
        add_squares(sums, values);
        put(high[index / 2][step], index % 2, peel(values));
        put(low[index / 2][step], index % 2, peel(values));
      }
      float squared = quad_sum(total(sums));
      contests[index] = {rows[index], -1,       sqrtf(squared) + errors_for(STEPS, GAPS).floor,
                         squared,     INFINITY, INFINITY,
                         -1};
    }
  }

  __device__ static void load_eight(float (&to)[LANE_NODES], const float *tile) {
    const auto *own = reinterpret_cast<const float4 *>(tile + lane_index() % 4 * LANE_NODES);
    float4 first = own[0], second = own[1];
    to[0] = first.x, to[1] = first.y, to[2] = first.z, to[3] = first.w;
    to[4] = second.x, to[5] = second.y, to[6] = second.z, to[7] = second.w;
  }

  /* The small products go first, while the sum is too small for their truncation to count. */
  __device__ void score(int tile, scores &out) const {
    float biases[LANE_NODES];
    load_eight(biases, tiles.biases + (int64_t)tile * TILE);
    int64_t first = fragment_index(tile, 0, 0, STEPS);
    const uint4 *fragments = tiles.fragments + first;
#pragma unroll
    for (int eight = 0; eight < EIGHTS; eight++) {
      uint4 nodes[STEPS], squares[STEPS];
#pragma unroll
      for (int step = 0; step < STEPS; step++) {
        nodes[step] = fragments[(eight * STEPS + step) * WARP];
        squares[step] = GAPS ? tiles.squares[first + (eight * STEPS + step) * WARP] : nodes[step];
      }
#pragma unroll
      for (int row = 0; row < ROWS; row += 2) {
        float sums[4] = {};
#pragma unroll
        for (int step = 0; step < STEPS; step++) {
          multiply(sums, low[row / 2][step], make_uint2(nodes[step].x, nodes[step].y));
          multiply(sums, high[row / 2][step], make_uint2(nodes[step].z, nodes[step].w));
          if constexpr (GAPS)
            multiply(sums, marks[row / 2][step], make_uint2(squares[step].z, squares[step].w));
        }
#pragma unroll
        for (int step = 0; step < STEPS; step++) {
          multiply(sums, high[row / 2][step], make_uint2(nodes[step].x, nodes[step].y));
          if constexpr (GAPS)
            multiply(sums, marks[row / 2][step], make_uint2(squares[step].x, squares[step].y));
        }
#pragma unroll
        for (int index = 0; index < 4; index++)
          out[row + index / 2][2 * eight + index % 2] =
              fmaf(-2, sums[index], biases[2 * eight + index % 2]);
      }
    }
  }

  __device__ som_key exact_key(const contest &own, int slot, float distance) const {
    int node = tiles.sorting.slot_nodes[slot];
    if (distance < 0)
      with_alignment(view.dims, [&](auto aligned) {
        distance =
            short_distance<GAPS>(aligned, view.values + (int64_t)own.row * view.dims,
                                 view.codebook + (int64_t)node * view.dims, view.dims, view.scale);
      });
    return (som_key)__float_as_uint(distance) << 32 | (unsigned)node;
  }

  __device__ void challenge(contest &own, int slot) const {
    if (own.slot < 0) {
      own.slot = slot, own.distance = -1;
      return;
    }
    som_key holder = exact_key(own, own.slot, own.distance), rival = exact_key(own, slot, -1);
    own.slot = rival < holder ? slot : own.slot;
    own.distance = __uint_as_float((unsigned)(min(rival, holder) >> 32));
  }

  __device__ void scan(int tile) {
    constexpr tile_errors errors = errors_for(STEPS, GAPS);
    float tile_size = tiles.sizes[tile];
    scores found;
    score(tile, found);
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
      contest &own = contests[row];
      float least = found[row][0], span = own.size + tile_size;
#pragma unroll
      for (int index = 1; index < LANE_NODES; index++)
        least = fminf(least, found[row][index]);
      float error =
          (errors.product + errors.rounding) * span * span - errors.product * own.size * own.size;
      if (GAPS)
        error += errors.squares;
      if (!__any_sync(ALL_LANES, least - error <= own.upper))
        continue;
      own.upper = fminf(own.upper, quad_least(least) + error);
      unsigned rivals = 0;
#pragma unroll
      for (int index = 0; index < LANE_NODES; index++)
        rivals |= found[row][index] - error <= own.upper ? 1U << index : 0;
      if (own.lower > own.upper)
        own.slot = -1, own.lower = INFINITY;
      own.lower = rivals ? fminf(own.lower, least - error) : own.lower;
      for (; rivals; rivals &= rivals - 1)
        challenge(own, tile * TILE + scored_node(__ffs((int)rivals) - 1));
    }
  }

  /* A bit for each of a group's 32 tiles whose ball comes as near to a row as its best so far. */
  __device__ unsigned reached(int group) const {
    float radii[LANE_NODES];
    load_eight(radii, tiles.radii + group * TILE);
    scores found;
    score(tiles.tiles + group, found);
    unsigned bits = 0;
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
      const contest &own = contests[row];
      float best = sqrtf(fmaxf(own.upper + own.squared, 0));
      float part = own.squared - (1 - ball_slack(errors_for(STEPS, GAPS))) * own.size * own.size;
#pragma unroll
      for (int index = 0; index < LANE_NODES; index++) {
        float reach = (best + radii[index]) * BALL_MARGIN;
        bits |= found[row][index] + part <= reach * reach ? 1U << (index / 2 * 8 + index % 2) : 0;
      }
    }
    return warp_or(bits << lane_index() % 4 * 2);
  }

  /* `home` is the tile of the lane's row's last BMU, or negative to scan every tile. */
  __device__ void run(int home) {
    unsigned homes = __ballot_sync(ALL_LANES, home >= 0), wanted = 0;
    for (int group = -1;;) {
      int tile = __shfl_sync(ALL_LANES, home, __ffs((int)homes) - 1);
      if (homes) {
        homes &= ~__ballot_sync(ALL_LANES, home == tile);
      } else {
        while (!wanted && (++group) * TILE < tiles.tiles) {
          wanted = ALL_LANES >> max(0, (group + 1) * TILE - tiles.tiles);
          if (home >= 0)
            wanted &= reached(group) & ~warp_or(home / TILE == group ? 1U << home % TILE : 0);
        }
        if (!wanted)
          return;
        tile = group * TILE + __ffs((int)wanted) - 1;
        wanted &= wanted - 1;
      }
      scan(tile);
    }
  }

  /* The winning slot of the row at the warp's position number `lane`. */
  __device__ int finish() const {
    int lane_slot = 0;
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
      const contest &own = contests[row];
      bool stands = own.slot >= 0 && own.lower <= own.upper;
      int standing = quad_sum(stands ? 1 : 0);
      som_key key = !stands ? NO_KEY : standing > 1 ? exact_key(own, own.slot, own.distance) : 0;
      bool wins = quad_least(key) == key && stands;
      int slot = __shfl_sync(ALL_LANES, quad_sum(wins ? own.slot : 0), lane_index() % 8 * 4);
      lane_slot = lane_index() / 8 == row ? slot : lane_slot;
    }
    return lane_slot;
  }
};

template <int STEPS, int BANDS, bool GAPS>
__global__ void __launch_bounds__(SEARCH_THREADS, (STEPS * BANDS > 4 ? 3 : 4) - GAPS)
    search(const __grid_constant__ fast_view view, const __grid_constant__ fast_tiles tiles,
           bool sorted, bool prunes) {
  follow_previous_kernel();
  constexpr int WARP_ROWS = 16 * BANDS;
  int64_t first = thread_index() / WARP * WARP_ROWS;
  if (first >= view.rows)
    return;
  int position = (int)min(first + lane_index() % WARP_ROWS, (int64_t)view.rows - 1);
  int2 last = sorted ? tiles.sorting.placed[position] : make_int2(position, 0);
  warp_search<STEPS, BANDS, GAPS> warp = {view, tiles, {}, {}, {}, {}};
  with_alignment(view.dims, [&](auto aligned) { warp.load(aligned, last.x); });
  warp.run(prunes ? last.y / TILE : -1);
  int slot = warp.finish();
  bool real = lane_index() < WARP_ROWS && first + lane_index() < view.rows;
  rank_row(tiles.sorting, position, last.x, slot, real);
  if (real)
    view.bmus[last.x] = tiles.sorting.slot_nodes[slot];
}

template <int STEPS, int BANDS> void start(cuda_fast *self) {
  bool prunes = self->searched && self->search != SOM_SEARCH_FULL &&
                (self->search == SOM_SEARCH_PRUNED || self->tiles.tiles >= LEAST_TILES_TO_PRUNE);
  launch(self, self->view.skips_gaps ? search<STEPS, BANDS, true> : search<STEPS, BANDS, false>,
         {(unsigned)parts(self->view.rows, SEARCH_THREADS / WARP * 16 * BANDS), SEARCH_THREADS},
         self->view, self->tiles, self->searched, prunes);
}

} // namespace

void fast_search_tiles(cuda_fast *self) {
  static void (*const by_steps[])(cuda_fast *) = {start<1, 2>, start<2, 2>, start<3, 2>,
                                                  start<4, 2>, nullptr,     start<6, 1>,
                                                  nullptr,     start<8, 1>};
  by_steps[self->tiles.steps - 1](self);
}
