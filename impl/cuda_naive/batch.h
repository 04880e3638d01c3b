#ifndef SOM_CUDA_NAIVE_BATCH_H
#define SOM_CUDA_NAIVE_BATCH_H

#include "impl/cuda/matrix.h"

bool som_naive_distances(som_matrix *self, som_chunk chunk, som_error *error);
bool som_naive_block_sums(som_matrix *self, som_chunk chunk, som_error *error);

#endif
