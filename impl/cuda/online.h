/* The buffers of an online step. Each stimulus has its own, so that searches can run at once. */
#ifndef SOM_CUDA_ONLINE_H
#define SOM_CUDA_ONLINE_H

#include "impl/cuda/device.h"

typedef struct {
  float *terms;              /* stimuli x nodes x dims: each column's part of a distance */
  float *distances;          /* stimuli x nodes */
  unsigned long long *least; /* for each stimulus, the key of its best node */
} som_online;

bool som_online_upload(som_cuda *cuda, som_online *online, const som_data *data, som_error *error);

#endif
