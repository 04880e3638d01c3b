/* Adds the sums of one process's engines on their devices, which may be partitions of one card. */
#ifndef SOM_CUDA_ADDER_H
#define SOM_CUDA_ADDER_H

#include "impl/som.h"

#include <cuda_runtime_api.h>

enum { SOM_ADDER_MOST_PARTS = 16 };

extern const som_adder som_cuda_adder;

/* Arrays of one length and type. Each total gets the sum of the terms, and may be one of them. */
typedef struct {
  int term_count, total_count;
  const void *terms[SOM_ADDER_MOST_PARTS];
  void *totals[SOM_ADDER_MOST_PARTS];
} som_addition;

/* `shape` gives the length, which is positive, and the type. */
void som_launch_addition(const som_addition *arrays, som_sums shape, cudaStream_t stream);

#endif
