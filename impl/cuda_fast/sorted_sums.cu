/* Dense rows: a counting sort by BMU, which also serves the next pruning, and then the sums.
 * Rows of one node lie together, so a thread adds many in a register for each atomic addition. */
#include "impl/cuda_fast/sorting.cuh"

namespace {

constexpr int SCAN_THREADS = 1024, TOGETHER = 16, MOST_BATCHES = 8, THREADS_TO_FILL = 1 << 19;

/* Each block's slots stay in order. Blocks take their room in any order, which the sums ignore. */
__global__ void find_starts(fast_sorting sorting, int slots) {
  follow_previous_kernel();
  __shared__ int base;
  int64_t slot = thread_index();
  bool real = slot < slots;
  int count = real ? sorting.counts[slot] : 0, through = sum_through(count);
  if (threadIdx.x == SCAN_THREADS - 1)
    base = atomicAdd(sorting.cursor, through);
  __syncthreads();
  if (real) {
    sorting.starts[slot] = base + through - count;
    sorting.counts[slot] = 0;
  }
}

__global__ void place_and_clear(fast_view view, fast_sorting sorting) {
  follow_previous_kernel();
  int64_t index = thread_index();
  if (index < view.rows) {
    int4 found = sorting.found[index];
    sorting.placed[sorting.starts[found.y] + found.z] = make_int2(found.x, found.y);
  }
  if (!view.adds_to_sums && index < (int64_t)view.nodes * view.width)
    view.sums[index] = 0;
  if (index == 0)
    *sorting.cursor = 0;
}

/* A thread takes one column of the sums, of `run` rows. */
__global__ void __launch_bounds__(THREADS, 3)
    add_runs(fast_view view, fast_sorting sorting, int run) {
  follow_previous_kernel();
  int width = view.width, column = (int)(thread_index() % width);
  int64_t start = thread_index() / width * run;
  if (start >= view.rows)
    return;
  int end = (int)min(start + run, (int64_t)view.rows), slot = sorting.placed[start].y;
  const float *values = view.values + source_column(view, column);
  double rounder = view.rounders[min(column, view.dims - 1)], sum = 0;
  auto add = [&] {
    atomicAdd(view.sums + (int64_t)sorting.slot_nodes[slot] * width + column, sum);
  };
  for (int first = (int)start; first < end; first += TOGETHER) {
    int2 placed[TOGETHER];
    float loaded[TOGETHER];
#pragma unroll
    for (int index = 0; index < TOGETHER; index++)
      placed[index] = sorting.placed[min(first + index, end - 1)];
#pragma unroll
    for (int index = 0; index < TOGETHER; index++)
      loaded[index] = values[(int64_t)placed[index].x * view.dims];
    keep_loads_above();
#pragma unroll
    for (int index = 0; index < TOGETHER; index++) {
      if (placed[index].y != slot)
        add(), sum = 0, slot = placed[index].y;
      double value = summand(view, column, loaded[index], rounder);
      sum += first + index < end ? value : 0;
    }
  }
  add();
}

} // namespace

void fast_lay_out_sorting(const fast_view *view, fast_sorting *sorting, fast_memory *memory) {
  take(memory, sorting->found, view->rows);
  take(memory, sorting->placed, view->rows);
  take(memory, sorting->counts, view->nodes);
  take(memory, sorting->starts, view->nodes);
  take(memory, sorting->cursor, 1);
}

void fast_sum_sorted(cuda_fast *self, const fast_sorting *sorting) {
  const fast_view &view = self->view;
  int64_t width = view.width;
  launch(self, find_starts, {(unsigned)parts(view.nodes, SCAN_THREADS), SCAN_THREADS}, *sorting,
         view.nodes);
  int64_t cleared = view.adds_to_sums ? 0 : view.nodes * width;
  launch(self, place_and_clear, {blocks_for(std::max((int64_t)view.rows, cleared)), THREADS}, view,
         *sorting);
  int run = TOGETHER * (int)std::min(parts(view.rows * width, (int64_t)TOGETHER * THREADS_TO_FILL),
                                     (int64_t)MOST_BATCHES);
  launch(self, add_runs, {blocks_for(parts(view.rows, run) * width), THREADS}, view, *sorting, run);
}
