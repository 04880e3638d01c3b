#include "impl/cuda/partition.h"

#include "impl/core/support.h"

#include <stdlib.h>

/* The first CUDA with every call and flag that is used here. */
#define GREEN_VERSION 12050
#define GREEN_NEEDS "`partition` needs the green contexts of CUDA 12.5 or later"

#if CUDART_VERSION >= GREEN_VERSION

#include <cudaTypedefs.h>

/* Green contexts are the driver's. Its functions are found at run time, so that a worker starts on
 * a machine without libcuda. */
struct som_partition {
  PFN_cuGetErrorString_v6000 cuGetErrorString;
  PFN_cuDeviceGet_v2000 cuDeviceGet;
  PFN_cuDeviceGetDevResource_v12040 cuDeviceGetDevResource;
  PFN_cuDevSmResourceSplitByCount_v12040 cuDevSmResourceSplitByCount;
  PFN_cuDevResourceGenerateDesc_v12040 cuDevResourceGenerateDesc;
  PFN_cuGreenCtxCreate_v12040 cuGreenCtxCreate;
  PFN_cuGreenCtxStreamCreate_v12050 cuGreenCtxStreamCreate;
  PFN_cuGreenCtxDestroy_v12040 cuGreenCtxDestroy;

  CUdevice card;
  unsigned part_count;
  CUdevResource part;
  CUgreenCtx context;
};

static bool find_function(const char *name, void **function, som_error *error) {
  if (cudaGetDriverEntryPointByVersion(name, function, GREEN_VERSION, cudaEnableDefault, NULL) ==
          cudaSuccess &&
      *function)
    return true;
  /* Otherwise the worker's next job would find it among its own launches' errors. */
  cudaGetLastError();
  return som_unsupported(error, GREEN_NEEDS ", and the driver has no %s; update the driver", name);
}

static bool find_functions(som_partition *self, som_error *error) {
#define FIND(name) find_function(#name, (void **)&self->name, error)
  return FIND(cuGreenCtxCreate) && FIND(cuGreenCtxStreamCreate) && FIND(cuGreenCtxDestroy) &&
         FIND(cuDeviceGetDevResource) && FIND(cuDevSmResourceSplitByCount) &&
         FIND(cuDevResourceGenerateDesc) && FIND(cuDeviceGet) && FIND(cuGetErrorString);
#undef FIND
}

static bool check(const som_partition *self, CUresult status, const char *action,
                  som_error *error) {
  if (status == CUDA_SUCCESS)
    return true;
  const char *reason = NULL;
  if (self->cuGetErrorString(status, &reason) != CUDA_SUCCESS)
    reason = "unknown error";
  if (status == CUDA_ERROR_NOT_SUPPORTED || status == CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION)
    return som_unsupported(error, "CUDA, %s: %s; choose another `partition`, or leave it out",
                           action, reason);
  return som_fail(error, "CUDA, %s: %s", action, reason);
}

/* By default Hopper's parts are multiples of 8, to keep room for large clusters of blocks. No
 * engine launches those in a part, and without that room the parts are multiples of 2. */
static bool choose_part(som_partition *self, unsigned size, unsigned index, som_error *error) {
  CUdevResource whole = {0};
  if (!check(self, self->cuDeviceGetDevResource(self->card, &whole, CU_DEV_RESOURCE_TYPE_SM),
             "counting multiprocessors", error))
    return false;
  unsigned total = whole.sm.smCount, count = total / size;
  if (count == 0)
    return som_unsupported(error, "the GPU has %u multiprocessors, not %u; lower `partition`",
                           total, size);
  CUdevResource *parts = som_allocate(count, sizeof *parts, error);
  bool ok = parts && check(self,
                           self->cuDevSmResourceSplitByCount(
                               parts, &count, &whole, NULL,
                               CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING, size),
                           "dividing the GPU", error);
  if (ok && index >= count)
    ok = som_unsupported(error,
                         "the GPU's %u multiprocessors make %u partitions of %u, and the job needs "
                         "more; lower `partition`, `gpus_per_rank` or `ranks`",
                         total, count, size);
  else if (ok)
    self->part = parts[index];
  self->part_count = count;
  free(parts);
  return ok;
}

bool som_partition_open(som_partition **partition, int device, int size, int index,
                        som_error *error) {
  som_partition *self = *partition = som_allocate(1, sizeof *self, error);
  CUdevResourceDesc description = NULL;
  return self && find_functions(self, error) &&
         check(self, self->cuDeviceGet(&self->card, device), "finding the device", error) &&
         choose_part(self, (unsigned)size, (unsigned)index, error) &&
         check(self, self->cuDevResourceGenerateDesc(&description, &self->part, 1),
               "describing a partition", error) &&
         check(self,
               self->cuGreenCtxCreate(&self->context, description, self->card,
                                      CU_GREEN_CTX_DEFAULT_STREAM),
               "creating a green context", error);
}

void som_partition_close(som_partition *self) {
  if (self && self->context)
    self->cuGreenCtxDestroy(self->context);
  free(self);
}

som_card_layout som_partition_layout(const som_partition *self) {
  return (som_card_layout){(int)self->part_count, (int)self->part.sm.smCount};
}

bool som_partition_stream(const som_partition *self, cudaStream_t *stream, som_error *error) {
  return check(self, self->cuGreenCtxStreamCreate(stream, self->context, CU_STREAM_NON_BLOCKING, 0),
               "creating a stream in a partition", error);
}

#else /* No partition opens, so the other functions meet none. */

static bool refuse(som_error *error) {
  return som_unsupported(error, GREEN_NEEDS ", and this build has CUDA %d.%d; use a newer nvcc",
                         CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}

bool som_partition_open(som_partition **partition, int device, int size, int index,
                        som_error *error) {
  (void)partition, (void)device, (void)size, (void)index;
  return refuse(error);
}

void som_partition_close(som_partition *self) {
  (void)self;
}

som_card_layout som_partition_layout(const som_partition *self) {
  (void)self;
  return (som_card_layout){0};
}

bool som_partition_stream(const som_partition *self, cudaStream_t *stream, som_error *error) {
  (void)self, (void)stream;
  return refuse(error);
}

#endif
