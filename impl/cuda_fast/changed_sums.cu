/* Dense rows: only a row whose BMU changed is read again, to leave one node's sums and join
 * another's. A block sorts the changes among its rows by node, so that a thread adds many in a
 * register for each atomic addition. */
#include "impl/cuda_fast/common.cuh"

namespace {

constexpr int ROWS_A_THREAD = 8, MOST_BLOCK_ROWS = ROWS_A_THREAD * THREADS, COLUMNS = 4,
              TOGETHER = 4;
constexpr int MOST_SPAN = THREADS / COLUMNS;
constexpr int64_t BLOCKS_TO_FILL = 4; /* on each multiprocessor */

struct changes {
  int count;
  int starts[THREADS];                /* nodes share these buckets */
  int nodes[2 * MOST_BLOCK_ROWS];     /* complemented where the row leaves */
  uint16_t rows[2 * MOST_BLOCK_ROWS]; /* within the block */
};

__device__ void collect(changes &list, const int32_t *bmus, const int32_t *last_bmus, int rows) {
  int thread = (int)threadIdx.x, to[ROWS_A_THREAD], from[ROWS_A_THREAD];
  list.starts[thread] = 0;
  if (thread == 0)
    list.count = 0;
#pragma unroll
  for (int index = 0; index < ROWS_A_THREAD; index++) {
    int row = min(index * THREADS + thread, rows - 1);
    to[index] = bmus[row], from[index] = last_bmus ? last_bmus[row] : -1;
  }
  auto for_each_change = [&](auto work) {
    __syncthreads();
#pragma unroll
    for (int index = 0; index < ROWS_A_THREAD; index++) {
      int row = index * THREADS + thread;
      if (row < rows && to[index] != from[index])
        work(row, to[index], to[index]);
      if (row < rows && to[index] != from[index] && from[index] >= 0)
        work(row, from[index], ~from[index]);
    }
    __syncthreads();
  };
  for_each_change([&](int, int node, int) { atomicAdd(&list.starts[node % THREADS], 1); });
  if (list.starts[thread])
    list.starts[thread] = atomicAdd(&list.count, list.starts[thread]);
  for_each_change([&](int row, int node, int marked) {
    int place = atomicAdd(&list.starts[node % THREADS], 1);
    list.nodes[place] = marked, list.rows[place] = (uint16_t)row;
  });
}

/* One thread's share of a node's sums: columns that lie `span` apart. */
struct column_sums {
  int first, span;
  int node = 0;
  double sums[COLUMNS] = {};

  __device__ void add_to(const fast_view &view) {
#pragma unroll
    for (int index = 0; index < COLUMNS; index++) {
      if (int column = first + index * span; column < view.width && sums[index] != 0)
        atomicAdd(view.sums + (int64_t)node * view.width + column, sums[index]);
      sums[index] = 0;
    }
  }
};

/* A block takes COLUMNS x `span` columns of the sums, of `block_rows` rows. Where the span is
 * narrow, several teams of threads share out the changes. */
__global__ void __launch_bounds__(THREADS, 4)
    add_changes(fast_view view, const int32_t *last_bmus, int span, int block_rows) {
  follow_previous_kernel();
  __shared__ changes list;
  int column_blocks = (int)parts(view.width, (int64_t)COLUMNS * span);
  int64_t first_row = (int64_t)(blockIdx.x / column_blocks) * block_rows;
  collect(list, view.bmus + first_row, last_bmus ? last_bmus + first_row : nullptr,
          (int)min(view.rows - first_row, (int64_t)block_rows));
  int teams = THREADS / span, share = (list.count + teams - 1) / teams;
  int start = (int)threadIdx.x / span * share, end = min(start + share, list.count);
  column_sums own = {(int)(blockIdx.x % column_blocks * COLUMNS * span + threadIdx.x % span), span};
  const float *values = view.values + first_row * view.dims;
  int sources[COLUMNS];
  double rounders[COLUMNS];
#pragma unroll
  for (int index = 0; index < COLUMNS; index++) {
    sources[index] = source_column(view, min(own.first + index * span, view.width - 1));
    rounders[index] = own.first + index * span < view.dims ? view.rounders[sources[index]] : 0;
  }
  for (int first = start; first < end; first += TOGETHER) {
    float loaded[TOGETHER][COLUMNS];
#pragma unroll
    for (int change = 0; change < TOGETHER; change++) {
      const float *row = values + (int64_t)list.rows[min(first + change, end - 1)] * view.dims;
#pragma unroll
      for (int index = 0; index < COLUMNS; index++)
        loaded[change][index] = row[sources[index]];
    }
    keep_loads_above();
#pragma unroll
    for (int change = 0; change < TOGETHER; change++) {
      int marked = list.nodes[min(first + change, end - 1)];
      if (max(marked, ~marked) != own.node)
        own.add_to(view), own.node = max(marked, ~marked);
      double sign = first + change >= end ? 0 : marked < 0 ? -1 : 1;
#pragma unroll
      for (int index = 0; index < COLUMNS; index++) {
        float value = loaded[change][index];
        value = __float_as_uint(value) == gap_bits(view) ? 0
                : own.first + index * span < view.dims   ? value
                                                         : 1;
        own.sums[index] = fma(sign, som_fast_quantize(value, rounders[index]), own.sums[index]);
      }
    }
  }
  own.add_to(view);
}

} // namespace

void fast_sum_changes(cuda_fast *self, const int32_t *last_bmus) {
  const fast_view &view = self->view;
  int64_t threads = parts(view.width, COLUMNS);
  int span = (int)parts(threads, parts(threads, MOST_SPAN)), block_rows = MOST_BLOCK_ROWS;
  auto blocks = [&] { return parts(view.rows, block_rows) * parts(threads, span); };
  while (block_rows > THREADS && blocks() < BLOCKS_TO_FILL * self->cuda.multiprocessors)
    block_rows /= 2;
  launch(self, add_changes, {(unsigned)blocks(), THREADS}, view,
         self->searched ? last_bmus : nullptr, span, block_rows);
}
