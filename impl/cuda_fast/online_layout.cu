/* Brings rows and nodes into the forms that the online kernel reads. Sparse rows, empty rows and
 * the scaling of rows by cosine all end here. */
#include "impl/cuda_fast/online_view.h"
#include "impl/cuda_fast/unit.cuh"

namespace {

constexpr int BLOCKS_A_MULTIPROCESSOR = 8;

__global__ void survey_rows(online_view view) {
  float largest = 0;
  bool has_gaps = false;
#pragma unroll 8
  for (int64_t entry = thread_index(); entry < view.entries; entry += gridDim.x * THREADS) {
    float value = view.values[entry];
    largest = fmaxf(largest, fabsf(value));
    has_gaps |= isnan(value);
  }
  largest = warp_most(largest);
  if (lane_index() == 0)
    atomicMax(&view.survey->largest, __float_as_uint(largest));
  if (has_gaps)
    view.survey->has_gaps = 1;
}

/* A block to each stimulus. A record's padding, like a node's, is never written, and so stays 0. */
__global__ void gather_rows(online_view view) {
  int thread = (int)threadIdx.x;
  if (blockIdx.x < (unsigned)view.stimuli)
    for (int slot = thread; slot < 2 * ONLINE_MOST_BLOCKS; slot += THREADS)
      view.board[blockIdx.x * 2 * ONLINE_MOST_BLOCKS + slot] = 0;

  online_stimulus stimulus = view.queue[blockIdx.x];
  float4 *record = view.records + (int64_t)blockIdx.x * view.plan.record_chunks;
  float *dense = reinterpret_cast<float *>(record + 1);
  int64_t start = stimulus.row * view.dims, count = view.dims;
  if (view.row_starts) {
    start = view.row_starts[stimulus.row] - view.first_entry;
    count = view.row_starts[stimulus.row + 1] - view.row_starts[stimulus.row];
    for (int column = thread; column < view.dims; column += THREADS)
      dense[column] = 0;
    __syncthreads();
  }
  const float *values = view.values + start;
  double squared = view.cosine ? squared_length<THREADS>(values, count) : 1;
  double factor = squared > 0 ? 1 / sqrt(squared) : 0;
  bool has_value = count < view.dims;
#pragma unroll 4
  for (int64_t entry = thread; entry < count; entry += THREADS) {
    float value = values[entry];
    dense[view.row_starts ? view.entry_columns[start + entry] : entry] =
        view.cosine ? (float)(value * factor) : value;
    has_value |= !isnan(value);
  }
  if (!__syncthreads_or(has_value) || squared == 0)
    stimulus.pull.reach = -1;
  if (thread == 0)
    *reinterpret_cast<online_pull *>(record) = stimulus.pull;
}

__global__ void scale_first_nodes(online_view view) {
  int64_t node = thread_index() / WARP;
  bool real = node < view.nodes;
  scale_node<WARP>(view.codebook + (real ? node : 0) * view.dims, real ? view.dims : 0);
}

/* A thread to each weight. */
__global__ void repack(online_view view, bool packs) {
  const online_plan &plan = view.plan;
  int64_t index = thread_index();
  if (index >= (int64_t)view.nodes * view.dims)
    return;
  int node = (int)(index / view.dims), column = (int)(index % view.dims);
  int teams = plan.threads / plan.team, chunk = column / ONLINE_CHUNK_COLUMNS;
  int block = node / teams % plan.blocks, round = node / teams / plan.blocks;
  int64_t thread = ((int64_t)block * plan.rounds + round) * plan.threads +
                   node % teams * plan.team + chunk % plan.team;
  float4 *home =
      view.weights + (thread / WARP * plan.chunks + chunk / plan.team) * WARP + thread % WARP;
  float *packed = reinterpret_cast<float *>(home) + column % ONLINE_CHUNK_COLUMNS;
  if (packs)
    *packed = view.codebook[index];
  else
    view.codebook[index] = *packed;
}

} // namespace

void online_survey_rows(const online_view *view, int multiprocessors, cudaStream_t stream) {
  int64_t blocks = std::min<int64_t>(parts(view->entries + 1, THREADS),
                                     multiprocessors * BLOCKS_A_MULTIPROCESSOR);
  survey_rows<<<(unsigned)blocks, THREADS, 0, stream>>>(*view);
}

void online_gather_rows(const online_view *view, int steps, cudaStream_t stream) {
  gather_rows<<<steps * view->stimuli, THREADS, 0, stream>>>(*view);
}

void online_pack(const online_view *view, cudaStream_t stream) {
  if (view->cosine)
    scale_first_nodes<<<blocks_for((int64_t)view->nodes * WARP), THREADS, 0, stream>>>(*view);
  repack<<<blocks_for((int64_t)view->nodes * view->dims), THREADS, 0, stream>>>(*view, true);
}

void online_unpack(const online_view *view, cudaStream_t stream) {
  repack<<<blocks_for((int64_t)view->nodes * view->dims), THREADS, 0, stream>>>(*view, false);
}
