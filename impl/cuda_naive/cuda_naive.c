/* The plain CUDA baseline: a kernel for each stage, one stream, no library. */
#include "impl/core/support.h"
#include "impl/cuda_naive/batch.h"

#include <stdlib.h>

static void stage_codebook(som_matrix *self) {
  som_launch_transpose(self);
}

static bool create(void **engine, const som_problem *problem, som_facts *facts, som_error *error) {
  static const som_matrix_method method = {stage_codebook, som_naive_distances,
                                           som_naive_block_sums};
  som_matrix *self = *engine = som_allocate(1, sizeof *self, error);
  return self && som_cuda_open(&self->cuda, problem, facts, error) &&
         som_matrix_open(self, &method, error);
}

static void destroy(void *engine) {
  som_matrix_close(engine);
  free(engine);
}

const som_variant som_cuda_naive = {.name = "cuda-naive",
                                    .manhattan = true,
                                    .device_count = som_cuda_device_count,
                                    .create = create,
                                    .destroy = destroy,
                                    .upload = som_matrix_upload,
                                    .wait = som_cuda_wait,
                                    .release = som_cuda_release,
                                    .write_codebook = som_cuda_write_codebook,
                                    .read_codebook = som_cuda_read_codebook,
                                    .read_bmus = som_cuda_read_bmus,
                                    .accumulate = som_matrix_accumulate,
                                    .export_sums = som_matrix_export_sums,
                                    .apply = som_matrix_apply,
                                    .search = som_matrix_search};
