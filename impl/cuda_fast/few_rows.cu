/* A block of the screen takes its rows through all their columns and one panel of nodes, so few
 * long rows would leave most of the card idle. Here all the panels share a launch, and the columns
 * are cut into stretches until each multiprocessor has a block. The products then go through
 * memory, and a second kernel adds the stretches up and judges each row. */
#include "impl/cuda_fast/halves.cuh"

namespace {

/* A shorter stretch costs more in its products than it saves. */
constexpr int LEAST_STRETCH_STEPS = 8;
/* The blocks of one launch, for each multiprocessor. Their products should stay in the cache. */
constexpr int WAVES = 2;
/* Storing and judging the products costs about this many steps, and one more for each so many
 * blocks of rows. */
constexpr int JUDGING_STEPS = 8, ROW_BLOCKS_A_STEP = 4;
/* The products and the candidates may take this much, or as much as the codebook. */
constexpr int64_t ALLOWED_BYTES = 1 << 28;
constexpr int WORDS = PANEL / WARP, MOST_PANELS_FOR_A_WARP = 4;

template <int TEAM> __device__ float team_least(float value) {
  __shared__ float of_warps[THREADS / WARP];
  value = -warp_most(-value);
  if (TEAM == WARP)
    return value;
  if (lane_index() == 0)
    of_warps[threadIdx.x / WARP] = value;
  __syncthreads();
  return -warp_most(-of_warps[lane_index() % (THREADS / WARP)]);
}

/* Puts the least that each score can be in place of the first stretch's product, and finds the most
 * that the row's best can. */
template <int TEAM>
__device__ float bound_row(const fast_view &view, const fast_halves &halves, const row_batch &batch,
                           int64_t row) {
  const score_error error(view, halves.steps, batch.stretch_steps);
  float2 size = halves.row_sizes[batch.first_row + row];
  float slope = error.slope(size), upper = INFINITY;
  for (int first = (int)threadIdx.x % TEAM * 4; first < batch.pitch; first += 4 * TEAM) {
    float products[4] = {};
#pragma unroll 8
    for (int stretch = 0; stretch < batch.stretches; stretch++) {
      float4 part = *reinterpret_cast<const float4 *>(batch.products_of(stretch, row) + first);
      products[0] += part.x, products[1] += part.y, products[2] += part.z, products[3] += part.w;
    }
    float lowers[4];
#pragma unroll
    for (int index = 0; index < 4; index++) {
      float2 range = error.range(products[index], slope, halves.node_sizes[first + index]);
      lowers[index] = range.x;
      upper = first + index < view.nodes ? fminf(upper, range.y) : upper;
    }
    *reinterpret_cast<float4 *>(batch.products_of(0, row) + first) =
        make_float4(lowers[0], lowers[1], lowers[2], lowers[3]);
  }
  __syncwarp();
  return team_least<TEAM>(upper) + error.margin(size);
}

/* A team takes a row, and its warps take the panels in turn. */
template <int TEAM>
__global__ void __launch_bounds__(THREADS, 4)
    judge(fast_view view, fast_halves halves, row_batch batch) {
  follow_previous_kernel();
  int64_t row = thread_index() / TEAM;
  if (row >= batch.rows)
    return;
  float upper = bound_row<TEAM>(view, halves, batch, row);
  const float *lowers = batch.products_of(0, row);
  int panels = (int)parts(view.nodes, PANEL);
  unsigned count = 0, only = 0;
  for (int panel = (int)threadIdx.x % TEAM / WARP; panel < panels; panel += TEAM / WARP) {
    unsigned bits[WORDS];
#pragma unroll
    for (int word = 0; word < WORDS; word++) {
      int node = panel * PANEL + candidate_node(word, lane_index());
      bool passes = lowers[min(node, view.nodes - 1)] <= upper && node < view.nodes;
      count += passes, only += passes ? node : 0;
      bits[word] = __ballot_sync(ALL_LANES, passes);
    }
    if (lane_index() == 0)
      halves.candidates[(batch.first_row + row) * panels + panel] =
          make_uint4(bits[0], bits[1], bits[2], bits[3]);
  }
  count = team_sum<TEAM>(count), only = team_sum<TEAM>(only);
  if (threadIdx.x % TEAM > 0)
    return;
  view.bmus[batch.first_row + row] = count > 1 ? -1 : (int32_t)only;
  if (count > 1)
    halves.doubts[atomicAdd(halves.doubt_counts, 1)] = (int32_t)(batch.first_row + row);
}

int64_t splits_for(const cuda_fast *self, int64_t blocks) {
  return std::max<int64_t>(std::min(self->cuda.multiprocessors / blocks,
                                    parts(self->view.dims, PANEL_COLUMNS) / LEAST_STRETCH_STEPS),
                           1);
}

int pitch_for(const fast_view &view) {
  return (int)parts(view.nodes, 8) * 8;
}

} // namespace

bool fast_has_few_rows(const cuda_fast *self) {
  const fast_view &view = self->view;
  int64_t row_blocks = parts(view.rows, SCREENED_ROWS), steps = parts(view.dims, PANEL_COLUMNS);
  if (self->search != SOM_SEARCH_AUTO || row_blocks == 0 ||
      2 * row_blocks > self->cuda.multiprocessors)
    return false;
  int64_t buffers = view.nodes * (SCREENED_ROWS * (int64_t)sizeof(float) + view.rows / 8);
  if (buffers > std::max(ALLOWED_BYTES, (int64_t)view.nodes * view.dims * (int64_t)sizeof(float)))
    return false;
  bool panels_repay = view.nodes > PANEL && 3 * row_blocks <= self->cuda.multiprocessors;
  int64_t saved_steps = steps - parts(steps, splits_for(self, row_blocks));
  return panels_repay || saved_steps > JUDGING_STEPS + row_blocks / ROW_BLOCKS_A_STEP;
}

void fast_lay_out_spread(cuda_fast *self, fast_memory *memory) {
  const fast_view &view = self->view;
  fast_spread &spread = self->spread = {};
  if (!fast_has_few_rows(self))
    return;
  int64_t panels = parts(view.nodes, PANEL), multiprocessors = self->cuda.multiprocessors;
  int64_t row_blocks =
      std::clamp<int64_t>(WAVES * multiprocessors / panels, 1, parts(view.rows, SCREENED_ROWS));
  spread.batch_rows = (int32_t)std::min<int64_t>(row_blocks * SCREENED_ROWS, view.rows);
  spread.splits = (int32_t)splits_for(self, row_blocks * panels);
  take(memory, spread.products, (int64_t)spread.splits * spread.batch_rows * pitch_for(view));
}

void fast_screen_spread(cuda_fast *self) {
  const fast_view &view = self->view;
  bool by_warps = view.nodes <= MOST_PANELS_FOR_A_WARP * PANEL;
  int steps = stretch_steps(self), stretches = (int)parts(self->halves.steps, steps);
  for (int first_row = 0; first_row < view.rows; first_row += self->spread.batch_rows) {
    int rows = std::min(self->spread.batch_rows, view.rows - first_row);
    row_batch batch = {first_row, rows, stretches, steps, pitch_for(view), self->spread.products};
    fast_multiply_stretches(self, batch);
    launch(self, by_warps ? judge<WARP> : judge<THREADS>,
           {blocks_for((int64_t)rows * (by_warps ? WARP : THREADS)), THREADS}, view, self->halves,
           batch);
  }
}
