/* Readies the card's copy of the rows for cosine or for missing values, in place. An empty row is
 * equally far from every node, which no bound can prune. So the last dense rows move into the empty
 * ones' places, and no other kernel meets one. Exact sums do not depend on the rows' order. */
#include "impl/cuda_fast/unit.cuh"

extern "C" {
#include "impl/core/support.h"
}

namespace {

template <int TEAM> __global__ void inspect(fast_view view, fast_empties empties) {
  follow_previous_kernel();
  int64_t row = thread_index() / TEAM, start = 0, count = 0;
  if (row < view.rows) {
    start = view.row_starts ? view.row_starts[row] - view.first_entry : row * view.dims;
    count = view.row_starts ? view.row_starts[row + 1] - view.row_starts[row] : view.dims;
  }
  float *values = view.values + start;
  double squared = view.cosine ? squared_length<TEAM>(values, count) : 0;
  double factor = squared > 0 ? 1 / sqrt(squared) : 0;
  int gaps = 0;
#pragma unroll 4
  for (int64_t index = threadIdx.x % TEAM; index < count; index += TEAM) {
    float value = values[index], scaled = (float)(value * factor);
    if (isnan(value))
      values[index] = __uint_as_float(gap_bits(view)), gaps++;
    else if (view.cosine)
      values[index] = scaled == 0 ? 0 : scaled;
  }
  gaps = team_sum<TEAM>(gaps);
  if (row >= view.rows || threadIdx.x % TEAM > 0)
    return;
  bool empty = view.cosine ? squared == 0 : gaps == view.dims;
  empties.places[row] = empty ? -1 : (int32_t)row;
  if (empty)
    atomicAdd(&empties.tally->empty_rows, 1);
  else if (gaps > 0)
    empties.tally->has_gaps = 1;
}

/* In these two, `view.rows` is already the number that are not empty. */
__global__ void list_holes(fast_view view, fast_empties empties) {
  follow_previous_kernel();
  if (thread_index() < view.rows && empties.places[thread_index()] < 0)
    empties.list[atomicAdd(&empties.tally->holes, 1)] = (int32_t)thread_index();
}

__global__ void fill_holes(fast_view view, fast_empties empties) {
  follow_previous_kernel();
  int64_t row = view.rows + thread_index() / WARP;
  int hole = -1;
  if (lane_index() == 0 && row < empties.given_rows && empties.places[row] >= 0)
    hole = empties.places[row] = empties.list[atomicAdd(&empties.tally->holes, -1) - 1];
  hole = __shfl_sync(ALL_LANES, hole, 0);
  for (int column = lane_index(); hole >= 0 && column < view.dims; column += WARP)
    view.values[(int64_t)hole * view.dims + column] = view.values[row * view.dims + column];
}

__global__ void list_bmus(fast_view view, fast_empties empties) {
  follow_previous_kernel();
  if (thread_index() >= empties.given_rows)
    return;
  int place = empties.places[thread_index()];
  empties.list[thread_index()] = place < 0 ? 0 : view.bmus[place];
}

void inspect_rows(cuda_fast *self) {
  const fast_view &view = self->view;
  cudaMemsetAsync(self->empties.tally, 0, sizeof(fast_tally), self->cuda.stream);
  /* A sparse row gets a warp, however many columns there are. */
  with_team(view.row_starts ? FAST_SHORT_COLUMNS + 1 : view.dims, [&](auto team) {
    launch(self, inspect<team()>, {blocks_for((int64_t)view.rows * team()), THREADS}, view,
           self->empties);
  });
}

void take_out_empty_rows(cuda_fast *self, int count) {
  fast_view &view = self->view;
  if (count == 0)
    return;
  view.places = self->empties.places;
  if (view.row_starts)
    return;
  view.rows -= count;
  launch(self, list_holes, {blocks_for(view.rows + 1), THREADS}, view, self->empties);
  launch(self, fill_holes, {blocks_for((int64_t)count * WARP), THREADS}, view, self->empties);
}

} // namespace

void fast_lay_out_empties(cuda_fast *self, fast_memory *memory) {
  fast_empties &empties = self->empties;
  empties = {self->view.rows, nullptr, nullptr, nullptr};
  if (!self->view.cosine && !self->cuda.problem.config.ignore_missing)
    return;
  take(memory, empties.places, empties.given_rows);
  take(memory, empties.list, empties.given_rows);
  take(memory, empties.tally, 1);
}

bool fast_ready_rows(cuda_fast *self, fast_tally *found, som_error *error) {
  *found = {};
  if (!self->empties.places)
    return true;
  inspect_rows(self);
  if (!fast_copy(self, found, self->empties.tally, sizeof *found, error) ||
      !som_cuda_wait(self, error))
    return false;
  if (found->has_gaps && self->view.row_starts)
    return som_unsupported(error, "cuda-fast takes missing values only in dense data; give it the "
                                  "option `form: dense`");
  take_out_empty_rows(self, found->empty_rows);
  return true;
}

void fast_ready_rows_again(cuda_fast *self, int32_t empty_rows) {
  if (!self->empties.places)
    return;
  inspect_rows(self);
  take_out_empty_rows(self, empty_rows);
}

bool fast_list_bmus(cuda_fast *self, som_error *error) {
  if (!self->view.places)
    return true;
  launch(self, list_bmus, {blocks_for(self->empties.given_rows), THREADS}, self->view,
         self->empties);
  self->cuda.bmus = self->empties.list;
  return som_cuda_check(cudaGetLastError(), "launching a kernel", error);
}
