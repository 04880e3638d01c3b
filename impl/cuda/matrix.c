#include "impl/cuda/matrix.h"

#include "impl/core/support.h"

enum { LONGEST_BLOCK = 2048, ALIGNMENT = 8, MOST_BLOCKS = 32768 };
/* A larger workspace gains nothing, and would crowd out ranks that share the card. */
#define LARGEST_WORKSPACE ((int64_t)2 << 30)

static int64_t sums_length(const som_matrix *self) {
  return self->cuda.nodes * (self->cuda.problem.dims + 1);
}

bool som_matrix_open(som_matrix *self, const som_matrix_method *method, som_error *error) {
  self->method = method;
  self->stride = som_round_up(self->cuda.nodes, 4);
  int64_t dims = self->cuda.problem.dims;
  self->slices = method->widest_slice ? som_divide_up(dims, method->widest_slice) : 1;
  self->slice_dims =
      self->slices > 1 ? som_round_up(som_divide_up(dims, self->slices), ALIGNMENT) : dims;
  self->zero_copy = som_option_flag(&self->cuda.problem, "zero_copy");
  return som_cuda_check(cudaHostAlloc((void **)&self->host_sums,
                                      (size_t)sums_length(self) * sizeof(float),
                                      cudaHostAllocMapped),
                        "pinning host memory", error);
}

void som_matrix_close(som_matrix *self) {
  som_cuda_close(&self->cuda);
  if (self->host_sums)
    cudaFreeHost(self->host_sums);
}

/* Chooses equal blocks, and as many of them to a chunk as fit. */
static bool plan_chunks(som_matrix *self, int64_t rows, som_error *error) {
  const som_cuda *cuda = &self->cuda;
  size_t available = 0, total = 0;
  if (!som_cuda_select(cuda, error) ||
      !som_cuda_check(cudaMemGetInfo(&available, &total), "reading the free memory", error))
    return false;
  int64_t word = sizeof(float), spare = (int64_t)available - rows * cuda->problem.dims * word;
  int64_t words = som_min(spare / 2, LARGEST_WORKSPACE) / word;
  int64_t asked = som_option_integer(&cuda->problem, "chunk_rows", 0);
  int64_t most_rows = asked ? asked : som_max(words / (self->slices * self->stride), 1);

  int64_t blocks = som_divide_up(rows, som_min(most_rows, LONGEST_BLOCK));
  self->block_rows = som_round_up(som_divide_up(rows, blocks), ALIGNMENT);
  int64_t block_words = self->slices * self->block_rows * self->stride + cuda->nodes * cuda->pitch;
  int64_t fitting = som_min(words / block_words, most_rows / self->block_rows);
  blocks = som_min(som_divide_up(rows, self->block_rows), MOST_BLOCKS);
  self->chunk_blocks = som_max(som_min(fitting, blocks), 1);
  return true;
}

bool som_matrix_upload(void *engine, const som_data *data, som_error *error) {
  som_matrix *self = engine;
  som_cuda *cuda = &self->cuda;
  if (!plan_chunks(self, data->rows, error))
    return false;
  int64_t word = sizeof(float), blocks = self->chunk_blocks;
  /* One row more, for the last slice of the last row to run into. */
  return som_cuda_upload(cuda, data, som_round_up(data->rows, self->block_rows) + 1, error) &&
         som_cuda_allocate(cuda, &self->matrix, self->slices * som_matrix_slice_words(self) * word,
                           error) &&
         som_cuda_allocate(cuda, &self->transposed,
                           self->slices * self->slice_dims * self->stride * word, error) &&
         som_cuda_allocate(cuda, &self->numerators, blocks * cuda->nodes * cuda->pitch * word,
                           error) &&
         som_cuda_allocate(cuda, &self->denominators, blocks * self->stride * word, error) &&
         (self->zero_copy
              ? som_cuda_check(cudaHostGetDevicePointer((void **)&self->sums, self->host_sums, 0),
                               "mapping host memory", error)
              : som_cuda_allocate(cuda, &self->sums, sums_length(self) * word, error));
}

static bool run_chunks(som_matrix *self, const som_step *step, bool with_sums, som_error *error) {
  som_cuda *cuda = &self->cuda;
  if (!som_cuda_select(cuda, error))
    return false;
  som_cuda_start(cuda, step);
  self->method->stage_codebook(self);
  int64_t chunk_rows = self->chunk_blocks * self->block_rows;
  for (int64_t first = 0; first < cuda->problem.rows; first += chunk_rows) {
    int64_t rows = som_min(chunk_rows, cuda->problem.rows - first);
    som_chunk chunk = {first, rows, som_divide_up(rows, self->block_rows)};
    if (!self->method->distances(self, chunk, error))
      return false;
    som_launch_argmin(self, chunk);
    som_cuda_mark(cuda, step, SOM_PHASE_BMU);
    if (!with_sums)
      continue;
    som_launch_weights(self, chunk, step->neighbourhood);
    if (!self->method->block_sums(self, chunk, error))
      return false;
    som_launch_add_blocks(self, chunk);
    som_cuda_mark(cuda, step, SOM_PHASE_UPDATE);
  }
  self->exported = false;
  return som_cuda_finish(cuda, step, error);
}

bool som_matrix_search(void *engine, const som_step *step, som_error *error) {
  return run_chunks(engine, step, false, error);
}

bool som_matrix_accumulate(void *engine, const som_step *step, som_error *error) {
  return run_chunks(engine, step, true, error);
}

static bool copy_sums(som_matrix *self, float *to, const float *from, som_error *error) {
  return self->zero_copy ||
         som_cuda_check(cudaMemcpyAsync(to, from, (size_t)sums_length(self) * sizeof(float),
                                        cudaMemcpyDefault, self->cuda.stream),
                        "copying the sums", error);
}

bool som_matrix_export_sums(void *engine, som_sums *sums, som_error *error) {
  som_matrix *self = engine;
  *sums = (som_sums){SOM_FLOAT32, sums_length(self), self->host_sums};
  self->exported = true;
  return som_cuda_select(&self->cuda, error) &&
         copy_sums(self, self->host_sums, self->sums, error) && som_cuda_wait(self, error);
}

/* Every epoch makes its sums anew, so the totals can replace them. */
bool som_matrix_lend_sums(void *engine, som_device_sums *sums, som_error *error) {
  (void)error;
  const som_matrix *self = engine;
  *sums = (som_device_sums){{SOM_FLOAT32, sums_length(self), self->sums},
                            self->sums,
                            self->cuda.stream,
                            self->cuda.problem.device};
  return true;
}

bool som_matrix_apply(void *engine, const som_step *step, som_error *error) {
  som_matrix *self = engine;
  if (!som_cuda_select(&self->cuda, error))
    return false;
  som_cuda_start(&self->cuda, step);
  if (self->exported) {
    if (!copy_sums(self, self->sums, self->host_sums, error))
      return false;
    som_cuda_mark(&self->cuda, step, SOM_PHASE_COMMUNICATION);
  }
  som_launch_divide(self);
  som_cuda_mark(&self->cuda, step, SOM_PHASE_UPDATE);
  return som_cuda_finish(&self->cuda, step, error);
}
