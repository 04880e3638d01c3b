#ifndef SOM_CUDA_NAIVE_ONLINE_H
#define SOM_CUDA_NAIVE_ONLINE_H

#include "impl/cuda/online.h"

bool som_naive_step(som_cuda *cuda, const som_online *online, const som_step *step,
                    som_error *error);

#endif
