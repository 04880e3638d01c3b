/* The machine that a run is on. NVML is loaded only if it is there, and is only ever read. */
#ifndef HARNESS_RUN_HOST_H
#define HARNESS_RUN_HOST_H

#include "harness/base/json.h"

/* {cpu, cores, system, gpu, driver, commit}; the last three where there are any. */
json_t *host_describe(int device);

/* {sm_mhz, memory_mhz, throttle} of the GPU that a worker's `facts` name, or NULL. */
json_t *host_clocks(const json_t *facts);

/* {bytes_a_second, flops_a_second} as measured now on a CUDA GPU, or NULL. */
json_t *host_ceilings(int device);

#endif
