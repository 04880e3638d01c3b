/* One float16 tensor-core product of the long rows with a panel of nodes. A block streams its rows
 * through a ring of asynchronous copies that never drains, so the pass runs near the speed of
 * memory. Each score has an error bound from the measured rounding of its row and node, and only a
 * row's leader leaves the chip, unless the bounds leave it in doubt. */
#include "impl/cuda_fast/halves.cuh"
#include "impl/cuda_fast/ring.cuh"

namespace {

/* A warp has BANDS x 16 rows, and a lane a quarter of the scores of ROWS of them. */
constexpr int BANDS = 2, ROWS = 2 * BANDS, BLOCK_ROWS = SCREENED_ROWS;
constexpr int SCREEN_THREADS = BLOCK_ROWS / (16 * BANDS) * WARP, EIGHTS = PANEL / 8;
constexpr int STAGE_ITEMS = (ROW_PANELS + 1) * PANEL_ITEMS,
              STAGE_BYTES = STAGE_ITEMS * sizeof(uint4);

constexpr int OTHER_SHARED_BYTES = 2 << 10;

using products = float[EIGHTS][BANDS][4];

/* With the panel's first USED x 8 nodes. */
template <bool CHAINED, int USED = EIGHTS>
__device__ void multiply_stage(const uint4 *stage, products &sums) {
  int lane = lane_index(), first_row = (int)threadIdx.x / WARP * 8 * ROWS;
  uint4 rows[BANDS][2];
#pragma unroll
  for (int band = 0; band < BANDS; band++)
#pragma unroll
    for (int half = 0; half < 2; half++)
      rows[band][half] = load_fragments(
          stage + panel_item(first_row + 16 * band + lane % 16, 2 * half + lane / 16));
  const uint4 *nodes = stage + ROW_PANELS * PANEL_ITEMS + panel_item(lane % 8, lane / 8);
#pragma unroll
  for (int eight = 0; eight < USED; eight++) {
    uint4 node = load_fragments(nodes + eight * WARP);
#pragma unroll
    for (int band = 0; band < BANDS; band++) {
      float part[4] = {};
      multiply(CHAINED ? sums[eight][band] : part, rows[band][0], make_uint2(node.x, node.y));
      multiply(CHAINED ? sums[eight][band] : part, rows[band][1], make_uint2(node.z, node.w));
#pragma unroll
      for (int index = 0; !CHAINED && index < 4; index++)
        sums[eight][band][index] += part[index];
    }
  }
}

__device__ float &score_of(products &sums, int row, int bit) {
  return sums[bit / 2][row / 2][row % 2 * 2 + bit % 2];
}

/* Turns the products into the least that each score can be, and finds the most that each row's
 * best can. `sizes` are the rows'. */
__device__ void bound_scores(const fast_view &view, int steps, const float2 *node_sizes,
                             const float2 (&sizes)[ROWS], products &sums, float (&uppers)[ROWS]) {
  const score_error error(view, steps, steps);
  float slopes[ROWS];
#pragma unroll
  for (int row = 0; row < ROWS; row++)
    slopes[row] = error.slope(sizes[row]), uppers[row] = INFINITY;
#pragma unroll
  for (int bit = 0; bit < 2 * EIGHTS; bit++) {
    float2 node = node_sizes[candidate_node(lane_index() % 4, bit)];
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
      float &score = score_of(sums, row, bit);
      float2 range = error.range(score, slopes[row], node);
      score = range.x, uppers[row] = fminf(uppers[row], range.y);
    }
  }
#pragma unroll
  for (int row = 0; row < ROWS; row++)
    uppers[row] = quad_least(uppers[row]) + error.margin(sizes[row]);
}

/* `earlier` are the row's bounds from the panels before. Returns whether it is in doubt. */
__device__ bool judge_row(const fast_view &view, const fast_halves &halves, int panel,
                          int64_t index, products &sums, int row, float upper, float2 earlier) {
  upper = fminf(upper, earlier.y);
  unsigned bits = 0;
#pragma unroll
  for (int bit = 0; bit < 2 * EIGHTS; bit++)
    if (score_of(sums, row, bit) <= upper)
      bits |= 1U << bit;
  bool stands = panel > 0 && earlier.x <= upper, real = index < view.rows;
  int count = quad_sum(__popc(bits)), quarter = lane_index() % 4;
  int node = quad_sum(bits ? candidate_node(quarter, __ffs((int)bits) - 1) : 0);
  bool doubt = real && count + stands > 1;
  if (view.nodes > PANEL) {
    float lower = stands ? earlier.x : INFINITY;
#pragma unroll
    for (int bit = 0; bit < 2 * EIGHTS; bit++)
      lower = fminf(lower, score_of(sums, row, bit));
    halves.bounds[index] = make_float2(quad_least(lower), upper);
  }
  if (doubt)
    reinterpret_cast<unsigned *>(halves.candidates + index)[quarter] = bits;
  if (real && !stands && quarter == 0)
    view.bmus[index] = doubt ? -1 : min(panel * PANEL + node, view.nodes - 1);
  return doubt;
}

/* Lane 4g + q answers for the warp's row 8q + g. */
__device__ void list_doubts(const fast_halves &halves, int panel, int64_t first_row, bool doubt) {
  unsigned doubts = __ballot_sync(ALL_LANES, doubt);
  if (!doubts)
    return;
  int start = lane_index() == 0 ? atomicAdd(halves.doubt_counts + panel, __popc(doubts)) : 0;
  start = __shfl_sync(ALL_LANES, start, 0) + __popc(doubts & ((1U << lane_index()) - 1));
  if (doubt)
    halves.doubts[start] = (int)first_row + lane_index() % 4 * 8;
}

/* Copies the steps of this block's rows, and of the nodes, into the ring in the order of their use.
 */
struct fetcher {
  const uint4 *rows, *nodes;
  int steps, node_items;
  int blocks_left, step = 0;

  __device__ void fetch(ring &stages) {
    uint4 *to = dynamic_shared<uint4>() + stages.stage_to_fill() * STAGE_ITEMS;
    if (blocks_left > 0) {
#pragma unroll
      for (int part = 0; part < ROW_PANELS; part++)
        stages.copy<SCREEN_THREADS>(to + part * PANEL_ITEMS,
                                    rows + (int64_t)(part * steps + step) * PANEL_ITEMS,
                                    PANEL_ITEMS);
      stages.copy<SCREEN_THREADS>(to + ROW_PANELS * PANEL_ITEMS,
                                  nodes + (int64_t)step * PANEL_ITEMS, node_items);
    }
    stages.commit();
    if (++step == steps)
      step = 0, blocks_left -= (int)gridDim.x,
      rows += (int64_t)gridDim.x * ROW_PANELS * steps * PANEL_ITEMS;
  }
};

template <bool CHAINED>
__global__ void __launch_bounds__(SCREEN_THREADS, 1)
    screen(const __grid_constant__ fast_view view, const __grid_constant__ fast_halves halves,
           int panel, int stage_count) {
  auto *items = dynamic_shared<uint4>();
  __shared__ float2 node_sizes[PANEL];
  int node_items = 4 * min(PANEL, view.nodes - panel * PANEL);
  for (int stage = 0; stage < stage_count; stage++)
    for (int item = node_items + (int)threadIdx.x; item < PANEL_ITEMS; item += SCREEN_THREADS)
      items[stage * STAGE_ITEMS + ROW_PANELS * PANEL_ITEMS + item] = make_uint4(0, 0, 0, 0);
  ring stages = {stage_count};
  stages.open();
  follow_previous_kernel();
  int64_t row_blocks = parts(view.rows, BLOCK_ROWS),
          panel_items = (int64_t)halves.steps * PANEL_ITEMS;
  fetcher ahead = {halves.rows + blockIdx.x * ROW_PANELS * panel_items,
                   halves.nodes + panel * panel_items, halves.steps, node_items,
                   (int)(row_blocks - blockIdx.x)};
  for (int stage = 1; stage < stage_count; stage++)
    ahead.fetch(stages);
  if (threadIdx.x < PANEL)
    node_sizes[threadIdx.x] = halves.node_sizes[panel * PANEL + threadIdx.x];
  for (int64_t row_block = blockIdx.x; row_block < row_blocks; row_block += gridDim.x) {
    int64_t first_row = row_block * BLOCK_ROWS + threadIdx.x / WARP * 8 * ROWS + lane_index() / 4;
    float2 sizes[ROWS], earlier[ROWS];
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
      sizes[row] = halves.row_sizes[first_row + 8 * row];
      earlier[row] =
          panel > 0 ? halves.bounds[first_row + 8 * row] : make_float2(INFINITY, INFINITY);
    }
    products sums = {};
    for (int step = 0; step < halves.steps; step++) {
      int stage = stages.take();
      ahead.fetch(stages);
      multiply_stage<CHAINED>(items + stage * STAGE_ITEMS, sums);
    }
    float uppers[ROWS];
    bound_scores(view, halves.steps, node_sizes, sizes, sums, uppers);
    bool doubt = false;
#pragma unroll
    for (int row = 0; row < ROWS; row++)
      doubt |= judge_row(view, halves, panel, first_row + 8 * row, sums, row, uppers[row],
                         earlier[row]) &&
               lane_index() % 4 == row;
    list_doubts(halves, panel, first_row, doubt);
  }
}

/* For few rows. A block multiplies its rows with one panel over stretch blockIdx.y of the
 * columns, and stores the products. Those past the last node are of whatever the ring held. */
template <bool CHAINED, int USED>
__global__ void __launch_bounds__(SCREEN_THREADS, 1)
    multiply_stretch(const __grid_constant__ fast_view view,
                     const __grid_constant__ fast_halves halves, row_batch batch, int stage_count) {
  ring stages = {stage_count};
  stages.open();
  follow_previous_kernel();
  int64_t panel = blockIdx.x / batch.blocks(), block_row = blockIdx.x % batch.blocks() * BLOCK_ROWS;
  int first_step = (int)blockIdx.y * batch.stretch_steps,
      steps = min(batch.stretch_steps, halves.steps - first_step),
      nodes = (int)min((int64_t)PANEL, view.nodes - panel * PANEL);
  int64_t panel_items = (int64_t)halves.steps * PANEL_ITEMS;
  fetcher ahead = {halves.rows + (batch.first_row + block_row) / PANEL * panel_items,
                   halves.nodes + panel * panel_items,
                   halves.steps,
                   4 * nodes,
                   1,
                   first_step};
  auto fetch = [&] {
    if (ahead.step == first_step + steps)
      ahead.blocks_left = 0;
    ahead.fetch(stages);
  };
  for (int stage = 1; stage < stage_count; stage++)
    fetch();
  products sums = {};
  for (int step = 0; step < steps; step++) {
    int stage = stages.take();
    fetch();
    multiply_stage<CHAINED, USED>(dynamic_shared<uint4>() + stage * STAGE_ITEMS, sums);
  }
#pragma unroll
  for (int row = 0; row < ROWS; row++) {
    int64_t own = block_row + threadIdx.x / WARP * 8 * ROWS + 8 * row + lane_index() / 4;
    float *to = batch.products_of((int)blockIdx.y, own) + panel * PANEL + lane_index() % 4 * 2;
#pragma unroll
    for (int eight = 0; eight < USED; eight++)
      if (own < batch.rows && 8 * eight < nodes)
        *reinterpret_cast<float2 *>(to + 8 * eight) =
            make_float2(score_of(sums, row, 2 * eight), score_of(sums, row, 2 * eight + 1));
  }
}

int stages_for(const cuda_fast *self) {
  int room = (self->shared_bytes - OTHER_SHARED_BYTES) / STAGE_BYTES;
  return room >= 8 ? 8 : room >= 4 ? 4 : 2;
}

auto kernel_for(const cuda_fast *self) {
  return self->halves.steps <= MOST_CHAINED_STEPS ? screen<true> : screen<false>;
}

auto stretch_kernel_for(const cuda_fast *self) {
  constexpr int FEW_EIGHTS = EIGHTS / 4;
  bool chained = stretch_steps(self) <= MOST_CHAINED_STEPS;
  if (self->view.nodes <= 8 * FEW_EIGHTS)
    return chained ? multiply_stretch<true, FEW_EIGHTS> : multiply_stretch<false, FEW_EIGHTS>;
  return chained ? multiply_stretch<true, EIGHTS> : multiply_stretch<false, EIGHTS>;
}

} // namespace

bool fast_prepare_screen(const cuda_fast *self, som_error *error) {
  auto allow_ring = [&](auto kernel) {
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                stages_for(self) * STAGE_BYTES);
  };
  return som_cuda_check(self->spread.products ? allow_ring(stretch_kernel_for(self))
                                              : allow_ring(kernel_for(self)),
                        "asking for shared memory", error);
}

void fast_multiply_stretches(cuda_fast *self, const row_batch &batch) {
  int stages = stages_for(self);
  launch(self, stretch_kernel_for(self),
         {dim3(batch.blocks() * parts(self->view.nodes, PANEL), batch.stretches), SCREEN_THREADS,
          (size_t)stages * STAGE_BYTES},
         self->view, self->halves, batch, stages);
}

void fast_screen(cuda_fast *self, int panel) {
  int64_t blocks =
      std::min(parts(self->view.rows, BLOCK_ROWS), (int64_t)self->cuda.multiprocessors);
  int stages = stages_for(self);
  launch(self, kernel_for(self), {(unsigned)blocks, SCREEN_THREADS, (size_t)stages * STAGE_BYTES},
         self->view, self->halves, panel, stages);
}
