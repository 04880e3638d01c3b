#include "impl/cuda/device.h"

#include "impl/core/data.h"
#include "impl/core/grid.h"
#include "impl/core/support.h"
#include "impl/cuda/census.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MEGABYTE = 1000000 };
/* For the pages that allocations are rounded up to, and for kernels that are not yet loaded. */
enum { RESERVED_BYTES = 384 << 20 };

/* What to do, if `status` says that this card or its driver cannot run this build. Otherwise NULL.
 */
static const char *remedy_for(cudaError_t status) {
  switch (status) {
  case cudaErrorNoKernelImageForDevice:
    return "build on this machine, or name its GPU in CUDA_ARCH";
  case cudaErrorInsufficientDriver:
  case cudaErrorCallRequiresNewerDriver:
  case cudaErrorUnsupportedPtxVersion:
    return "update the driver, or build with an older nvcc";
  case cudaErrorJitCompilerNotFound:
  case cudaErrorJitCompilationDisabled:
    return "build with an nvcc that has this GPU's architecture";
  case cudaErrorSystemDriverMismatch:
  case cudaErrorCompatNotSupportedOnDevice:
    return "use the libcuda that came with the kernel's driver";
  case cudaErrorCooperativeLaunchTooLarge:
    return "give it the whole card, or the option `online_kernel: block`";
  case cudaErrorDevicesUnavailable:
    return "see its compute mode and its other users in nvidia-smi";
  default:
    return NULL;
  }
}

bool som_cuda_check(cudaError_t status, const char *action, som_error *error) {
  if (status == cudaSuccess)
    return true;
  const char *remedy = remedy_for(status);
  if (!remedy)
    return som_fail(error, "CUDA, %s: %s", action, cudaGetErrorString(status));
  /* Otherwise the worker's next job would find it among its own launches' errors. */
  cudaGetLastError();
  return som_unsupported(error, "CUDA, %s: %s; %s", action, cudaGetErrorString(status), remedy);
}

int som_cuda_device_count(void) {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

bool som_cuda_select(const som_cuda *cuda, som_error *error) {
  return som_cuda_check(cudaSetDevice(cuda->problem.device), "selecting the device", error);
}

bool som_cuda_can_run(const som_cuda *cuda, const void *kernel, som_error *error) {
  struct cudaFuncAttributes attributes;
  cudaError_t status = cudaFuncGetAttributes(&attributes, kernel);
  char action[sizeof cuda->facts->device + 64];
  snprintf(action, sizeof action, "loading the kernels on %s (sm_%d)", cuda->facts->device,
           cuda->architecture);
  /* Runtimes differ in which of the two they give for a kernel without an image. */
  return som_cuda_check(status == cudaErrorInvalidDeviceFunction ? cudaErrorNoKernelImageForDevice
                                                                 : status,
                        action, error);
}

static bool find_device(int device, som_error *error) {
  int count = 0, driver = 0;
  cudaError_t status = cudaGetDeviceCount(&count);
  cudaDriverGetVersion(&driver);
  if (status == cudaErrorInsufficientDriver && driver > 0)
    return som_unsupported(
        error, "the driver runs CUDA up to %d.%d, and this build has CUDA %d.%d; %s", driver / 1000,
        driver % 1000 / 10, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10, remedy_for(status));
  if (status != cudaSuccess)
    return som_unsupported(error, "no CUDA GPU (%s)",
                           status == cudaErrorInsufficientDriver ? "no driver"
                                                                 : cudaGetErrorString(status));
  return device < count ||
         som_unsupported(error, "no CUDA GPU %d: this machine has %d", device, count);
}

static bool describe(som_cuda *cuda, som_error *error) {
  som_facts *facts = cuda->facts;
  int device = cuda->problem.device;
  struct cudaDeviceProp properties;
  int runtime = 0;
  if (!som_cuda_check(cudaGetDeviceProperties(&properties, device), "naming the device", error))
    return false;
  cuda->architecture = 10 * properties.major + properties.minor;
  cuda->multiprocessors = properties.multiProcessorCount;
  cudaRuntimeGetVersion(&runtime);
  cudaDeviceGetPCIBusId(facts->bus, sizeof facts->bus, device);
  snprintf(facts->device, sizeof facts->device, "%.120s", properties.name);
  snprintf(facts->library, sizeof facts->library, "CUDA %d.%d", runtime / 1000,
           runtime % 1000 / 10);
  return true;
}

bool som_cuda_create_stream(const som_cuda *cuda, cudaStream_t *stream, som_error *error) {
  return cuda->partition ? som_partition_stream(cuda->partition, stream, error)
                         : som_cuda_check(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking),
                                          "creating a stream", error);
}

bool som_cuda_create_event(cudaEvent_t *event, som_error *error) {
  return som_cuda_check(cudaEventCreateWithFlags(event, cudaEventDisableTiming),
                        "creating an event", error);
}

/* Moves the engine's stream to one part of the card, and counts where its kernels really run. */
static bool enter_part(som_cuda *cuda, int size, int index, som_error *error) {
  if (cuda->stream)
    cudaStreamDestroy(cuda->stream);
  som_partition_close(cuda->partition);
  cuda->stream = NULL;
  cuda->partition = NULL;
  int met = 0;
  if (!som_partition_open(&cuda->partition, cuda->problem.device, size, index, error) ||
      !som_cuda_create_stream(cuda, &cuda->stream, error) ||
      !som_cuda_check(som_count_multiprocessors(cuda->stream, cuda->multiprocessors, &met),
                      "counting a partition's multiprocessors", error))
    return false;
  cuda->facts->partition = (int)som_max(met, som_partition_layout(cuda->partition).multiprocessors);
  return true;
}

static bool overflows_part(const som_cuda *cuda) {
  return cuda->facts->partition > som_partition_layout(cuda->partition).multiprocessors;
}

/* Once a process has loaded device-side launches, Hopper adds the same two multiprocessors to every
 * partition. The part that holds those two keeps its size, so this looks for it. */
static bool enter_exact_part(som_cuda *cuda, int size, som_error *error) {
  static _Thread_local int last_found; /* tried first, as each try costs a context */
  int parts = som_partition_layout(cuda->partition).parts;
  for (int tries = 0; tries < parts; tries++) {
    int index = (last_found + parts - tries) % parts;
    if (!enter_part(cuda, size, index, error))
      return false;
    if (!overflows_part(cuda)) {
      last_found = index;
      return true;
    }
  }
  return enter_part(cuda, size, 0, error);
}

/* A host's engines take its cards in turn, so each round of them takes the cards' next parts.
 * Teams of engines load no device-side launches, so only a lone engine can change its part. */
static bool open_stream(som_cuda *cuda, som_error *error) {
  int size = (int)som_option_integer(&cuda->problem, "partition", 0);
  if (!size)
    return som_cuda_create_stream(cuda, &cuda->stream, error);
  int index = cuda->problem.place / (int)som_max(som_cuda_device_count(), 1);
  if (!enter_part(cuda, size, index, error) ||
      (index == 0 && overflows_part(cuda) && !enter_exact_part(cuda, size, error)))
    return false;
  cuda->multiprocessors = cuda->facts->partition;
  return true;
}

bool som_cuda_open(som_cuda *cuda, const som_problem *problem, som_facts *facts, som_error *error) {
  return som_cuda_open_for(cuda, problem, facts, NULL, error);
}

bool som_cuda_open_for(som_cuda *cuda, const som_problem *problem, som_facts *facts,
                       const void *kernel, som_error *error) {
  cuda->problem = *problem;
  cuda->facts = facts;
  cuda->nodes = som_grid_nodes(problem->config.grid);
  cuda->pitch = problem->dims;
  bool ok = find_device(problem->device, error) && som_cuda_select(cuda, error) &&
            describe(cuda, error) && som_cuda_can_run(cuda, som_cuda_probe_kernel(), error) &&
            (!kernel || som_cuda_can_run(cuda, kernel, error)) && open_stream(cuda, error);
  for (int mark = 0; ok && mark < SOM_CUDA_MOST_MARKS; mark++)
    ok = som_cuda_check(cudaEventCreate(&cuda->marks[mark]), "creating an event", error);
  return ok;
}

static void close_stream(som_cuda *cuda) {
  som_cuda_release(cuda);
  if (cuda->pinned)
    cudaHostUnregister(cuda->pinned);
  for (int mark = 0; mark < SOM_CUDA_MOST_MARKS && cuda->marks[mark]; mark++)
    cudaEventDestroy(cuda->marks[mark]);
  cudaStreamDestroy(cuda->stream);
}

void som_cuda_close(som_cuda *cuda) {
  if (cuda->stream)
    close_stream(cuda);
  som_partition_close(cuda->partition);
}

static int64_t most_bytes(const som_cuda *cuda) {
  int64_t megabytes = som_option_integer(&cuda->problem, "device_memory", 0);
  return megabytes ? megabytes * MEGABYTE : INT64_MAX;
}

static int64_t held_bytes(const som_cuda *cuda) {
  return cuda->buffer_count ? cuda->facts->device_bytes : 0;
}

int64_t som_cuda_room(const som_cuda *cuda) {
  size_t free_bytes = 0, all_bytes = 0;
  cudaMemGetInfo(&free_bytes, &all_bytes);
  return som_min(most_bytes(cuda) - held_bytes(cuda), (int64_t)free_bytes - RESERVED_BYTES);
}

/* A small job's upload is too short to spend a question to the driver on. */
bool som_cuda_has_room(const som_cuda *cuda, int64_t bytes) {
  return bytes <=
         (bytes < RESERVED_BYTES ? most_bytes(cuda) - held_bytes(cuda) : som_cuda_room(cuda));
}

bool som_cuda_lacks_room(const som_cuda *cuda, const char *what, int64_t bytes, som_error *error) {
  return som_unsupported(error, "%s needs at least %" PRId64 " MB of the GPU; %s", what,
                         som_divide_up(bytes, MEGABYTE),
                         bytes > most_bytes(cuda)
                             ? "raise `device_memory`"
                             : "it has no room for that. See its other users in nvidia-smi, and "
                               "docs/cuda-fast.md on data larger than the card");
}

bool som_cuda_allocate(som_cuda *cuda, void *pointer, int64_t bytes, som_error *error) {
  void *memory = NULL;
  if (cuda->buffer_count == SOM_CUDA_MOST_BUFFERS)
    return som_fail(error, "CUDA: an engine may hold %d buffers", SOM_CUDA_MOST_BUFFERS);
  int64_t total = bytes + held_bytes(cuda);
  cudaError_t status =
      total > most_bytes(cuda) ? cudaErrorMemoryAllocation : cudaMalloc(&memory, (size_t)bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return som_cuda_lacks_room(cuda, "this job", total, error);
  }
  if (!som_cuda_check(status, "allocating", error))
    return false;
  cuda->facts->device_bytes = total;
  cuda->buffers[cuda->buffer_count++] = memory;
  memcpy(pointer, &memory, sizeof memory);
  return som_cuda_check(cudaMemsetAsync(memory, 0, (size_t)bytes, cuda->stream), "clearing", error);
}

cudaError_t som_cuda_copy(som_cuda *cuda, void *to, const void *from, int64_t bytes) {
  return som_staging_copy(&cuda->staging, cuda->problem.cores, cuda->stream, to, from, bytes);
}

bool som_cuda_copy_rows(som_cuda *cuda, const float *values, const int32_t *columns,
                        const int64_t *row_starts, const som_data *rows, som_error *error) {
  int64_t first = rows->row_starts ? *rows->row_starts : 0;
  int64_t bytes = som_data_entries(rows) * (int64_t)sizeof(float);
  cudaError_t status = som_cuda_copy(cuda, (void *)values, rows->values + first, bytes);
  if (status == cudaSuccess && rows->row_starts)
    status = som_cuda_copy(cuda, (void *)columns, rows->columns + first, bytes);
  if (status == cudaSuccess && rows->row_starts)
    status = som_cuda_copy(cuda, (void *)row_starts, rows->row_starts,
                           (rows->rows + 1) * (int64_t)sizeof(int64_t));
  return som_cuda_check(status, "copying", error);
}

bool som_cuda_upload(som_cuda *cuda, const som_data *data, int64_t capacity, som_error *error) {
  int64_t word = sizeof(float);
  return som_cuda_select(cuda, error) &&
         som_cuda_allocate(cuda, &cuda->rows, capacity * data->dims * word, error) &&
         som_cuda_allocate(cuda, &cuda->bmus, som_max(capacity, SOM_MAX_STIMULI) * word, error) &&
         som_cuda_allocate(cuda, &cuda->codebook, cuda->nodes * cuda->pitch * word, error) &&
         som_cuda_check(cudaMemcpyAsync(cuda->rows, data->values,
                                        (size_t)(data->rows * data->dims * word),
                                        cudaMemcpyHostToDevice, cuda->stream),
                        "uploading the data", error);
}

void som_cuda_release(void *engine) {
  som_cuda *cuda = engine;
  cudaSetDevice(cuda->problem.device);
  while (cuda->buffer_count > 0)
    cudaFree(cuda->buffers[--cuda->buffer_count]);
  som_staging_release(&cuda->staging);
}

void som_cuda_start(som_cuda *cuda, const som_step *step) {
  if (!step->phases)
    return;
  cudaEventRecord(cuda->marks[0], cuda->stream);
  cuda->mark_count = 1;
}

static void add_marks(som_cuda *cuda, const som_step *step) {
  cudaEventSynchronize(cuda->marks[cuda->mark_count - 1]);
  for (int mark = 1; mark < cuda->mark_count; mark++) {
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, cuda->marks[mark - 1], cuda->marks[mark]);
    step->phases[cuda->marked_phases[mark]] += 1e-3 * milliseconds;
  }
}

void som_cuda_mark(som_cuda *cuda, const som_step *step, som_phase phase) {
  if (!step->phases)
    return;
  cuda->marked_phases[cuda->mark_count] = phase;
  cudaEventRecord(cuda->marks[cuda->mark_count++], cuda->stream);
  if (cuda->mark_count == SOM_CUDA_MOST_MARKS) {
    add_marks(cuda, step);
    som_cuda_start(cuda, step);
  }
}

bool som_cuda_finish(som_cuda *cuda, const som_step *step, som_error *error) {
  if (step->phases)
    add_marks(cuda, step);
  return som_cuda_check(cudaGetLastError(), "launching a kernel", error);
}

bool som_cuda_pin(void *engine, void *memory, int64_t bytes, som_error *error) {
  som_cuda *cuda = engine;
  bool ok = som_cuda_select(cuda, error) &&
            som_cuda_check(cudaHostRegister(memory, (size_t)bytes, cudaHostRegisterPortable),
                           "pinning host memory", error);
  cuda->pinned = ok ? memory : NULL;
  return ok;
}

bool som_cuda_wait(void *engine, som_error *error) {
  som_cuda *cuda = engine;
  return som_cuda_select(cuda, error) &&
         som_cuda_check(cudaStreamSynchronize(cuda->stream), "running the kernels", error);
}

static bool copy_codebook(som_cuda *cuda, float *to, int64_t to_pitch, const float *from,
                          int64_t from_pitch, som_error *error) {
  size_t word = sizeof(float), width = (size_t)cuda->problem.dims * word;
  size_t nodes = (size_t)cuda->nodes;
  if (!som_cuda_select(cuda, error))
    return false;
  /* A pitched copy of many short rows is far slower than a flat one. */
  cudaError_t status =
      to_pitch == from_pitch
          ? som_cuda_copy(cuda, to, from, (int64_t)(width * nodes))
          : cudaMemcpy2DAsync(to, (size_t)to_pitch * word, from, (size_t)from_pitch * word, width,
                              nodes, cudaMemcpyDefault, cuda->stream);
  return som_cuda_check(status, "copying the codebook", error);
}

bool som_cuda_write_codebook(void *engine, const float *codebook, som_error *error) {
  som_cuda *cuda = engine;
  return copy_codebook(cuda, cuda->codebook, cuda->pitch, codebook, cuda->problem.dims, error);
}

bool som_cuda_read_codebook(void *engine, float *codebook, som_error *error) {
  som_cuda *cuda = engine;
  return copy_codebook(cuda, codebook, cuda->problem.dims, cuda->codebook, cuda->pitch, error) &&
         som_cuda_wait(cuda, error);
}

bool som_cuda_read_bmus(void *engine, int32_t *bmus, int64_t count, som_error *error) {
  som_cuda *cuda = engine;
  return som_cuda_select(cuda, error) &&
         som_cuda_check(cudaMemcpyAsync(bmus, cuda->bmus, (size_t)count * sizeof *bmus,
                                        cudaMemcpyDeviceToHost, cuda->stream),
                        "reading the BMUs", error) &&
         som_cuda_wait(cuda, error);
}
