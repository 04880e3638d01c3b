/* CPU engines behind the streams of streams.h, in place of the CUDA ones. cpu-fast stands in for
 * cuda-fast, with exact sums and totals of their own. serial stands in for cuda-naive, with rounded
 * sums that the totals replace.
 *
 * A host's fourth engine says that it streams its rows.
 * MOCK_FAULT_IN names the hook, `wait` or `read_bmus`, that finds a fault on device 1 after an
 * epoch. */
#include "harness/tests/mocks/streams.h"
#include "impl/core/grid.h"
#include "impl/core/support.h"
#include "impl/cuda/adder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern const som_variant som_cpu_fast, som_serial;

typedef struct {
  const som_variant *hooks;
  void *inner;
  som_facts inner_facts;
  som_device_sums sums;
  som_sums exported;
  bool lent;
} engine;

typedef struct {
  engine *self;
  som_step step;
} queued_step;

static bool create_as(const som_variant *hooks, void **created, const som_problem *problem,
                      som_facts *facts, som_error *error) {
  engine *self = *created = som_allocate(1, sizeof *self, error);
  if (!self)
    return false;
  self->hooks = hooks;
  self->sums.device = problem->device;
  self->sums.own =
      (som_sums){SOM_FLOAT64, som_grid_nodes(problem->config.grid) * (problem->dims + 1), NULL};
  size_t bytes = (size_t)som_sums_bytes(self->sums.own);
  cudaSetDevice(problem->device);
  cudaStreamCreateWithFlags((cudaStream_t *)&self->sums.stream, cudaStreamNonBlocking);
  cudaMalloc(&self->sums.own.values, bytes);
  self->sums.total = self->sums.own.values;
  if (hooks->survey)
    cudaMalloc(&self->sums.total, bytes);
  *facts = (som_facts){.device = "Mock card", .library = "mock CUDA"};
  snprintf(facts->bus, sizeof facts->bus, "bus %d", problem->device);
  snprintf(facts->memory, sizeof facts->memory, "%s", problem->place == 3 ? "streamed" : "");
  som_problem inner = *problem;
  return som_option_set(&inner, "kernel_set", "auto", error) &&
         som_option_set(&inner, "threads", "1", error) &&
         hooks->create(&self->inner, &inner, &self->inner_facts, error);
}

static bool create_fast(void **self, const som_problem *problem, som_facts *facts,
                        som_error *error) {
  return create_as(&som_cpu_fast, self, problem, facts, error);
}

static bool create_naive(void **self, const som_problem *problem, som_facts *facts,
                         som_error *error) {
  return create_as(&som_serial, self, problem, facts, error);
}

static void destroy(void *created) {
  engine *self = created;
  self->hooks->destroy(self->inner);
  if (self->sums.total != self->sums.own.values)
    cudaFree(self->sums.total);
  cudaFree(self->sums.own.values);
  cudaStreamDestroy(self->sums.stream);
  free(self);
}

static bool wait_for_stream(void *created, som_error *error) {
  (void)error;
  const engine *self = created;
  cudaSetDevice(self->sums.device);
  return cudaStreamSynchronize(self->sums.stream) == cudaSuccess;
}

/* On the other devices, NCCL's kernel would then never end. */
static bool survives(const engine *self, const char *hook, som_error *error) {
  const char *faulty = getenv("MOCK_FAULT_IN");
  if (!faulty || strcmp(faulty, hook) != 0 || !self->exported.values)
    return true;
  while (self->sums.device != 1)
    pause();
  return som_fail(error, "an illegal memory access");
}

static bool wait_for_device(void *self, som_error *error) {
  return wait_for_stream(self, error) && survives(self, "wait", error);
}

/* A hook that waits, and then is the CPU engine's. */
#define WAITING(hook, ...)                                                                         \
  (wait_for_stream(self, error) &&                                                                 \
   ((engine *)self)->hooks->hook(((engine *)self)->inner, __VA_ARGS__))

static bool upload(void *self, const som_data *data, som_error *error) {
  ((engine *)self)->lent = false;
  return WAITING(upload, data, error);
}

static bool survey(void *self, som_survey **found, som_error *error) {
  mock_note("survey");
  return WAITING(survey, found, error);
}

static bool prepare(void *self, som_error *error) {
  return !((engine *)self)->hooks->prepare || WAITING(prepare, error);
}

static void release(void *created) {
  const engine *self = created;
  if (self->hooks->release)
    self->hooks->release(self->inner);
}

static bool write_codebook(void *self, const float *codebook, som_error *error) {
  return WAITING(write_codebook, codebook, error);
}

static bool read_codebook(void *self, float *codebook, som_error *error) {
  return WAITING(read_codebook, codebook, error);
}

static bool read_bmus(void *self, int32_t *bmus, int64_t count, som_error *error) {
  return WAITING(read_bmus, bmus, count, error) && survives(self, "read_bmus", error);
}

static bool search(void *self, const som_step *step, som_error *error) {
  return WAITING(search, step, error);
}

static bool export_sums(void *self, som_sums *sums, som_error *error) {
  mock_note("export");
  return WAITING(export_sums, sums, error);
}

static bool lend_sums(void *created, som_device_sums *sums, som_error *error) {
  (void)error;
  engine *self = created;
  mock_note("lend");
  self->lent = true;
  *sums = self->sums;
  return true;
}

static void run_accumulate(const void *argument) {
  const queued_step *queued = argument;
  engine *self = queued->self;
  som_error error;
  if (!self->hooks->accumulate(self->inner, &queued->step, &error) ||
      (self->lent && !self->hooks->export_sums(self->inner, &self->exported, &error)))
    abort();
  if (self->lent)
    memcpy(self->sums.own.values, self->exported.values, (size_t)som_sums_bytes(self->sums.own));
}

static void run_apply(const void *argument) {
  const queued_step *queued = argument;
  const engine *self = queued->self;
  if (self->lent)
    memcpy(self->exported.values, self->sums.total, (size_t)som_sums_bytes(self->sums.own));
  if (!self->hooks->apply(self->inner, &queued->step, &(som_error){0}))
    abort();
}

static bool queue_step(engine *self, void (*run)(const void *), const som_step *step,
                       som_error *error) {
  cudaSetDevice(self->sums.device);
  mock_queue(self->sums.stream, run, &(queued_step){self, *step}, sizeof(queued_step));
  return !step->phases || wait_for_stream(self, error);
}

static bool accumulate(void *self, const som_step *step, som_error *error) {
  return queue_step(self, run_accumulate, step, error);
}

static bool apply(void *self, const som_step *step, som_error *error) {
  return queue_step(self, run_apply, step, error);
}

static bool step_online(void *self, const som_step *step, som_error *error) {
  return WAITING(step, step, error);
}

#define HOOKS                                                                                      \
  .device_count = mock_device_count, .destroy = destroy, .upload = upload, .prepare = prepare,     \
  .wait = wait_for_device, .release = release, .write_codebook = write_codebook,                   \
  .read_codebook = read_codebook, .read_bmus = read_bmus, .search = search,                        \
  .accumulate = accumulate, .export_sums = export_sums, .lend_sums = lend_sums,                    \
  .adder = &som_cuda_adder, .apply = apply, .step = step_online
#define MOCK(name) __wrap_##name

const som_variant MOCK(som_cuda_fast) = {.create = create_fast, .survey = survey, HOOKS};
const som_variant MOCK(som_cuda_naive) = {.create = create_naive, HOOKS};
