/* A batch epoch through a rows x nodes matrix, which holds first distances and then the
 * neighbourhood weights H. Rows go through it in chunks, so it need not fit the card whole.
 * A method supplies the two heavy stages: filling it with distances, and multiplying by H. */
#ifndef SOM_CUDA_MATRIX_H
#define SOM_CUDA_MATRIX_H

#include "impl/cuda/adder.h"
#include "impl/cuda/device.h"

typedef struct som_matrix som_matrix;

/* `rows` are real. H is zero from there to the end of the last block. */
typedef struct {
  int64_t first, rows, blocks;
} som_chunk;

typedef struct {
  int64_t widest_slice; /* 0 to keep the columns whole */
  /* Once an epoch, before the chunks. */
  void (*stage_codebook)(som_matrix *self);
  bool (*distances)(som_matrix *self, som_chunk chunk, som_error *error);
  /* Each block's numerators and denominators, into `numerators` and `denominators`. */
  bool (*block_sums)(som_matrix *self, som_chunk chunk, som_error *error);
} som_matrix_method;

struct som_matrix {
  som_cuda cuda;
  const som_matrix_method *method;
  /* A float32 sum runs over one block of rows at most; blocks are then added in float64. */
  int64_t block_rows, chunk_blocks;
  int64_t stride; /* floats from one row of the matrix to the next */
  /* A method may split the columns into equal slices, each with a matrix of its own; a distance is
   * then the sum over them. The last slice may run past a row's end, where `transposed` is zero. */
  int64_t slices, slice_dims;
  float *matrix;
  float *transposed;             /* the codebook as dims x stride */
  float *row_norms, *node_norms; /* added to the matrix's entries when set */
  float *numerators;             /* blocks x nodes x pitch */
  float *denominators;           /* blocks x stride */
  float *sums, *host_sums;       /* nodes x dims numerators, then nodes denominators */
  bool zero_copy, exported;
};

/* Floats from one slice's matrix to the next's. */
static inline int64_t som_matrix_slice_words(const som_matrix *self) {
  return self->chunk_blocks * self->block_rows * self->stride;
}

/* After som_cuda_open. */
bool som_matrix_open(som_matrix *self, const som_matrix_method *method, som_error *error);
void som_matrix_close(som_matrix *self);

bool som_matrix_upload(void *engine, const som_data *data, som_error *error);
bool som_matrix_search(void *engine, const som_step *step, som_error *error);
bool som_matrix_accumulate(void *engine, const som_step *step, som_error *error);
bool som_matrix_export_sums(void *engine, som_sums *sums, som_error *error);
bool som_matrix_lend_sums(void *engine, som_device_sums *sums, som_error *error);
bool som_matrix_apply(void *engine, const som_step *step, som_error *error);

#define SOM_MATRIX_HOOKS                                                                           \
  .search = som_matrix_search, .accumulate = som_matrix_accumulate,                                \
  .export_sums = som_matrix_export_sums, .lend_sums = som_matrix_lend_sums,                        \
  .adder = &som_cuda_adder, .apply = som_matrix_apply

/* Kernel launches. */
void som_launch_transpose(const som_matrix *self);
void som_launch_argmin(const som_matrix *self, som_chunk chunk);
void som_launch_weights(const som_matrix *self, som_chunk chunk, som_neighbourhood around);
void som_launch_add_blocks(const som_matrix *self, som_chunk chunk);
void som_launch_divide(const som_matrix *self);

#endif
