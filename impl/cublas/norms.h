#ifndef SOM_CUBLAS_NORMS_H
#define SOM_CUBLAS_NORMS_H

#include "impl/cuda/device.h"

/* The squared length of each of `count` vectors that lie `pitch` floats apart. */
void som_launch_norms(const som_cuda *cuda, const float *vectors, int64_t count, int64_t pitch,
                      float *norms);
void som_launch_ones(const som_cuda *cuda, float *ones, int64_t count);

#endif
