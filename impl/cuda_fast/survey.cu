/* One pass over the rows for each column's extents and centre. */
#include "impl/cuda_fast/common.cuh"

namespace {

constexpr int LEAST_ROWS_A_THREAD = 16, BLOCKS_A_MULTIPROCESSOR = 8;

/* Orders as the float does, and is above 0. */
__device__ unsigned extent_key(float value) {
  return (unsigned)(make_key(value, 0) >> 32);
}

/* A block takes `width` columns of several rows at a time, so that narrow data still coalesces. */
__global__ void survey_dense(fast_view view, int width, unsigned *keys, double *totals) {
  follow_previous_kernel();
  __shared__ float mosts[THREADS], leasts[THREADS];
  __shared__ double sums[THREADS], squares[THREADS];
  __shared__ int counts[THREADS];
  int thread = (int)threadIdx.x, together = THREADS / width;
  int64_t column = (int64_t)blockIdx.x * width + thread % width;
  float most = -INFINITY, least = INFINITY;
  double sum = 0, square = 0;
  int count = 0;
  if (thread < together * width && column < view.dims) {
#pragma unroll 8
    for (int64_t row = blockIdx.y * together + thread / width; row < view.rows;
         row += gridDim.y * together) {
      float value = view.values[row * view.dims + column];
      double known = zero_if_gap(value);
      most = fmaxf(most, value), least = fminf(least, value);
      sum += known, square += known * known, count += !isnan(value);
    }
  }
  mosts[thread] = most, leasts[thread] = least, sums[thread] = sum, squares[thread] = square;
  counts[thread] = count;
  __syncthreads();
  if (thread >= width || column >= view.dims)
    return;
  for (int other = thread + width; other < THREADS; other += width)
    most = fmaxf(most, mosts[other]), least = fminf(least, leasts[other]), sum += sums[other],
    square += squares[other], count += counts[other];
  atomicMax(keys + column, extent_key(most));
  atomicMax(keys + view.dims + column, extent_key(-least));
  atomicAdd(totals + column, sum);
  atomicAdd(totals + view.dims + column, square);
  atomicAdd(totals + 2 * (int64_t)view.dims + column, (double)count);
}

__global__ void survey_sparse(fast_view view, unsigned *keys) {
  follow_previous_kernel();
  if (thread_index() >= view.entries)
    return;
  float value = view.values[thread_index()];
  atomicMax(keys + (value < 0 ? view.dims : 0) + view.entry_columns[thread_index()],
            extent_key(fabsf(value)));
}

/* A round number within an eighth of a deviation of the mean. It centres as well as the mean does,
 * and leaves counts, pixels and the like exact in float16. */
__device__ float round_centre(double mean, double mean_square) {
  double variance = mean_square - mean * mean;
  double step = variance > 0 ? exp2(floor(log2(variance) / 2) - 2) : 0;
  return (float)(step > 0 ? rint(mean / step) * step : mean);
}

/* Turns the keys back into floats. A sparse column's extents take in 0. Where gaps are skipped, a
 * column with no value gets a gap for its centre, so that its weights do not widen any bound. */
__global__ void finish_survey(fast_view view, unsigned *keys, const double *totals) {
  follow_previous_kernel();
  int64_t index = thread_index();
  if (index >= 2 * (int64_t)view.dims)
    return;
  unsigned key = keys[index];
  keys[index] = key >> 31 ? key ^ 0x80000000U : key ? ~key : 0;
  if (index >= view.dims)
    return;
  double count = totals[2 * (int64_t)view.dims + index];
  view.centre[index] = count > 0
                           ? round_centre(totals[index] / count, totals[view.dims + index] / count)
                       : view.skips_gaps ? NAN
                                         : 0;
}

/* Adds the view's rows to the keys and the totals. */
void survey_view(cuda_fast *self) {
  const fast_view &view = self->view;
  if (view.row_starts)
    return launch(self, survey_sparse, {blocks_for(view.entries + 1), THREADS}, view,
                  self->extent_keys);
  int across = (int)parts(view.dims, THREADS), width = (int)parts(view.dims, across);
  int64_t down = std::min(parts(std::max(view.rows, 1), THREADS / width * LEAST_ROWS_A_THREAD),
                          parts(self->cuda.multiprocessors * BLOCKS_A_MULTIPROCESSOR, across));
  launch(self, survey_dense, {dim3(across, down), THREADS}, view, width, self->extent_keys,
         self->totals);
}

} // namespace

const void *fast_probe_kernel(void) {
  return reinterpret_cast<const void *>(finish_survey);
}

bool fast_can_overlap(void) {
  cudaFuncAttributes attributes = {};
  return cudaFuncGetAttributes(&attributes, finish_survey) == cudaSuccess &&
         attributes.ptxVersion >= 90;
}

bool fast_survey(cuda_fast *self, som_error *error) {
  fast_view &view = self->view;
  bool has_gaps = false;
  for (int64_t index = 0; index < (self->streams ? self->stream.count : 1); index++) {
    fast_tally found = {};
    if ((self->streams && !fast_enter_chunk(self, index, error)) ||
        !fast_ready_rows(self, &found, error))
      return false;
    has_gaps |= found.has_gaps != 0;
    if (self->streams)
      self->stream.chunks[index].empty_rows = found.empty_rows;
    survey_view(self);
  }
  fast_expect_gaps(&view, view.has_gaps && has_gaps);
  int64_t extents = 2 * (int64_t)view.dims;
  launch(self, finish_survey, {blocks_for(extents), THREADS}, view, self->extent_keys,
         self->totals);
  self->survey.rows = self->data.rows;
  return fast_copy(self, self->survey.extents, self->extent_keys, extents * (int64_t)sizeof(float),
                   error) &&
         som_cuda_wait(self, error);
}
