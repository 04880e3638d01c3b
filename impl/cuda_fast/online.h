/* The hooks of cuda-fast's online training. Its engine is not the batch one, but also starts with a
 * som_cuda. */
#ifndef SOM_CUDA_FAST_ONLINE_H
#define SOM_CUDA_FAST_ONLINE_H

#include "impl/cuda/device.h"

static inline bool fast_is_online(const void *engine) {
  return ((const som_cuda *)engine)->problem.config.algorithm == SOM_ONLINE;
}

bool fast_online_create(void **engine, const som_problem *problem, som_facts *facts,
                        som_error *error);
void fast_online_destroy(void *engine);
bool fast_online_upload(void *engine, const som_data *data, som_error *error);
void fast_online_release(void *engine);
bool fast_online_prepare(void *engine, som_error *error);
bool fast_online_step(void *engine, const som_step *step, som_error *error);
/* Starts the steps that are queued. Once they end, `codebook` and `bmus` of the som_cuda are those
 * of the last. */
bool fast_online_flush(void *engine, som_error *error);

#endif
