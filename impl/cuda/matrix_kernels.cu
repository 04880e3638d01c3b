extern "C" {
#include "impl/cuda/matrix.h"
}

#include "impl/cuda/launch.cuh"

#include "impl/core/grid.h"

/* Through a shared tile, so that both the read and the write are coalesced. */
static __global__ void transpose(const float *codebook, int64_t nodes, int64_t dims, int64_t pitch,
                                 float *transposed, int64_t stride) {
  __shared__ float tile[WARP][WARP + 1];
  int64_t tiles_across = (dims + WARP - 1) / WARP;
  int64_t first_node = blockIdx.x / tiles_across * WARP;
  int64_t first_column = blockIdx.x % tiles_across * WARP;
  unsigned lane = threadIdx.x % WARP;
  for (unsigned line = threadIdx.x / WARP; line < WARP; line += THREADS / WARP)
    if (first_node + line < nodes && first_column + lane < dims)
      tile[line][lane] = codebook[(first_node + line) * pitch + first_column + lane];
  __syncthreads();
  for (unsigned line = threadIdx.x / WARP; line < WARP; line += THREADS / WARP)
    if (first_column + line < dims && first_node + lane < nodes)
      transposed[(first_column + line) * stride + first_node + lane] = tile[lane][line];
}

/* A warp to a row, so that its reads are coalesced. */
static __global__ void argmin(const float *matrix, int64_t rows, int32_t nodes, int64_t stride,
                              int64_t slices, int64_t slice_words, const float *row_norms,
                              const float *node_norms, int32_t *bmus) {
  int64_t row = thread_index() / WARP;
  if (row >= rows)
    return;
  som_key least = NO_KEY;
  for (int32_t node = (int32_t)(threadIdx.x % WARP); node < nodes; node += WARP) {
    float distance = 0;
    for (int64_t slice = 0; slice < slices; slice++)
      distance += matrix[slice * slice_words + row * stride + node];
    if (node_norms)
      distance = distance + node_norms[node] + row_norms[row];
    least = min(least, make_key(distance, node));
  }
  least = warp_least(least);
  if (threadIdx.x % WARP == 0)
    bmus[row] = key_node(least);
}

/* H, a warp to a row. Padding rows get zeros, so that every block can be the same length. */
static __global__ void weights(float *matrix, int64_t rows, int64_t padded_rows, int64_t stride,
                               const int32_t *bmus, som_neighbourhood around) {
  int64_t row = thread_index() / WARP;
  if (row >= padded_rows)
    return;
  for (int32_t node = (int32_t)(threadIdx.x % WARP); node < som_grid_nodes(around.grid);
       node += WARP)
    matrix[row * stride + node] = row < rows ? som_weight(around, bmus[row], node) : 0.0F;
}

static __global__ void add_blocks(const float *numerators, const float *denominators,
                                  int64_t blocks, int64_t nodes, int64_t dims, int64_t pitch,
                                  int64_t stride, bool first_chunk, float *sums) {
  int64_t index = thread_index();
  if (index >= nodes * (dims + 1))
    return;
  bool numerator = index < nodes * dims;
  const float *terms = numerator ? numerators + index / dims * pitch + index % dims
                                 : denominators + (index - nodes * dims);
  int64_t step = numerator ? nodes * pitch : stride;
  double sum = first_chunk ? 0.0 : sums[index];
  for (int64_t block = 0; block < blocks; block++)
    sum += terms[block * step];
  sums[index] = (float)sum;
}

static __global__ void divide(const float *sums, int64_t nodes, int64_t dims, int64_t pitch,
                              float *codebook) {
  int64_t index = thread_index();
  if (index >= nodes * dims)
    return;
  float denominator = sums[nodes * dims + index / dims];
  if (denominator >= (float)SOM_LEAST_DENOMINATOR)
    codebook[index / dims * pitch + index % dims] = sums[index] / denominator;
}

void som_launch_transpose(const som_matrix *self) {
  const som_cuda *cuda = &self->cuda;
  int64_t tiles = (cuda->nodes + WARP - 1) / WARP * ((cuda->problem.dims + WARP - 1) / WARP);
  transpose<<<(unsigned)tiles, THREADS, 0, cuda->stream>>>(
      cuda->codebook, cuda->nodes, cuda->problem.dims, cuda->pitch, self->transposed, self->stride);
}

void som_launch_argmin(const som_matrix *self, som_chunk chunk) {
  const som_cuda *cuda = &self->cuda;
  argmin<<<blocks_for(chunk.rows * WARP), THREADS, 0, cuda->stream>>>(
      self->matrix, chunk.rows, (int32_t)cuda->nodes, self->stride, self->slices,
      som_matrix_slice_words(self), self->row_norms ? self->row_norms + chunk.first : nullptr,
      self->node_norms, cuda->bmus + chunk.first);
}

void som_launch_weights(const som_matrix *self, som_chunk chunk, som_neighbourhood around) {
  int64_t padded_rows = chunk.blocks * self->block_rows;
  weights<<<blocks_for(padded_rows * WARP), THREADS, 0, self->cuda.stream>>>(
      self->matrix, chunk.rows, padded_rows, self->stride, self->cuda.bmus + chunk.first, around);
}

void som_launch_add_blocks(const som_matrix *self, som_chunk chunk) {
  const som_cuda *cuda = &self->cuda;
  add_blocks<<<blocks_for(cuda->nodes * (cuda->problem.dims + 1)), THREADS, 0, cuda->stream>>>(
      self->numerators, self->denominators, chunk.blocks, cuda->nodes, cuda->problem.dims,
      cuda->pitch, self->stride, chunk.first == 0, self->sums);
}

void som_launch_divide(const som_matrix *self) {
  const som_cuda *cuda = &self->cuda;
  divide<<<blocks_for(cuda->nodes * cuda->problem.dims), THREADS, 0, cuda->stream>>>(
      self->sums, cuda->nodes, cuda->problem.dims, cuda->pitch, cuda->codebook);
}
