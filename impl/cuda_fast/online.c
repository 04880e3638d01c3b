/* A launch costs more than an online step, so the host only queues steps, and one kernel takes
 * thousands of them. The host fills one queue while the card works through the other. */
#include "impl/cuda_fast/online.h"

#include "impl/core/metric.h"
#include "impl/core/names.h"
#include "impl/core/support.h"
#include "impl/cuda_fast/online_rows.h"
#include "impl/cuda_fast/streaming.h"
#include "impl/fast/columns.h"

#include <stdlib.h>
#include <string.h>

/* A queue's records should stay in the L2 cache, and its kernel should not hold the card for long.
 * The first queue is short, as the card waits for it. */
enum { MOST_QUEUED_ROWS = 4096, MOST_QUEUED_BYTES = 16 << 20, FIRST_QUEUE_STEPS = 128 };
#define MOST_QUEUED_WEIGHTS (INT64_C(1) << 33)
/* Where the data's greatest magnitude is between these powers of two, float32 holds the squares. */
enum { LEAST_PLAIN_EXPONENT = -20, MOST_PLAIN_EXPONENT = 40, MOST_EXPONENT = 127 };

/* So that offsets on the grid and among the records fit 32 bits. */
enum { MOST_NODES = 1 << 30, MOST_STEP_VALUES = 1 << 30 };

typedef struct {
  som_cuda cuda;
  online_needs needs;
  online_view view;
  online_rows rows;
  online_stimulus *queues; /* two, in pinned memory */
  cudaEvent_t copied[2];
  int filling, queued, room, most_room; /* which queue; and the rest in steps */
  bool moved;                           /* the weights are newer than the codebook */
} online_engine;

/* The multiprocessors that one launch can be sure to have at once. */
static bool count_cooperating(const som_cuda *cuda, int *count, som_error *error) {
  int cooperates = 0;
  bool ok = som_cuda_check(
      cudaDeviceGetAttribute(&cooperates, cudaDevAttrCooperativeLaunch, cuda->problem.device),
      "asking about cooperative launches", error);
  *count = !cooperates       ? 1
           : cuda->partition ? som_partition_layout(cuda->partition).multiprocessors
                             : cuda->multiprocessors;
  return ok;
}

bool fast_online_create(void **engine, const som_problem *problem, som_facts *facts,
                        som_error *error) {
  online_engine *self = *engine = som_allocate(1, sizeof *self, error);
  if (!self || !som_cuda_open(&self->cuda, problem, facts, error) ||
      !som_fast_open(problem, &(som_fast_search){0}, error))
    return false;
  if (self->cuda.nodes > MOST_NODES || problem->config.stimuli * problem->dims > MOST_STEP_VALUES)
    return som_unsupported(error, "cuda-fast trains online on at most 2^30 nodes, and with at most "
                                  "2^30 values in a step's rows");
  int multiprocessors = 0;
  if (!count_cooperating(&self->cuda, &multiprocessors, error))
    return false;
  self->needs =
      (online_needs){.nodes = self->cuda.nodes,
                     .dims = problem->dims,
                     .stimuli = problem->config.stimuli,
                     .forced = som_name_position(ONLINE_KERNEL_NAMES,
                                                 som_option_text(problem, "online_kernel", "auto")),
                     .multiprocessors = multiprocessors};
  size_t bytes = sizeof *self->queues * 2 * MOST_QUEUED_ROWS;
  bool ok = som_cuda_check(cudaDeviceGetAttribute(&self->needs.shared_bytes,
                                                  cudaDevAttrMaxSharedMemoryPerBlockOptin,
                                                  problem->device),
                           "measuring shared memory", error) &&
            som_cuda_check(cudaHostAlloc((void **)&self->queues, bytes, cudaHostAllocDefault),
                           "allocating pinned memory", error);
  /* A partition's multiprocessors need not be neighbours, as a cluster's must. */
  self->needs.cluster_blocks =
      ok && !self->cuda.partition ? online_cluster_blocks(self->needs.shared_bytes) : 1;
  for (int queue = 0; ok && queue < 2; queue++)
    ok = som_cuda_create_event(&self->copied[queue], error);
  return ok;
}

void fast_online_destroy(void *engine) {
  online_engine *self = engine;
  for (int queue = 0; queue < 2 && self->copied[queue]; queue++)
    cudaEventDestroy(self->copied[queue]);
  som_cuda_close(&self->cuda);
  if (self->queues)
    cudaFreeHost(self->queues);
  free(self);
}

/* `pointer` is the address of a pointer. */
static bool take(online_engine *self, void *pointer, int64_t count, int64_t size,
                 som_error *error) {
  return som_cuda_allocate(&self->cuda, pointer, som_max(count, 1) * size, error);
}

static bool copy(online_engine *self, const void *to, const void *from, int64_t count, int64_t size,
                 som_error *error) {
  return som_cuda_check(som_cuda_copy(&self->cuda, (void *)to, from, count * size), "copying",
                        error);
}

/* The sizes do not depend on whether the kernel is the general one, which is not yet known. */
static bool lay_out(online_engine *self, som_error *error) {
  online_view *view = &self->view;
  online_plan plan = online_choose_plan(&self->needs);
  int64_t chunks = (int64_t)plan.blocks * plan.rounds * plan.threads * plan.chunks;
  int64_t stimuli = view->stimuli, weights = self->needs.nodes * view->dims;
  int64_t rows = som_min(som_min(MOST_QUEUED_ROWS, MOST_QUEUED_WEIGHTS / weights),
                         MOST_QUEUED_BYTES / ONLINE_CHUNK_BYTES / plan.record_chunks);
  self->most_room = (int)som_max(rows / stimuli, 1);
  self->room = (int)som_min(self->most_room, FIRST_QUEUE_STEPS);
  rows = self->most_room * stimuli;
  return take(self, &view->survey, 1, sizeof *view->survey, error) &&
         take(self, &view->queue, rows, sizeof *view->queue, error) &&
         take(self, &view->records, rows * plan.record_chunks, ONLINE_CHUNK_BYTES, error) &&
         take(self, &view->codebook, weights, sizeof *view->codebook, error) &&
         take(self, &view->weights, chunks, ONLINE_CHUNK_BYTES, error) &&
         take(self, &view->board, 2 * stimuli * ONLINE_MOST_BLOCKS, sizeof *view->board, error) &&
         take(self, &view->bmus, stimuli, sizeof *view->bmus, error);
}

/* With 2^bits at least the width, the reciprocal is 2^(31 + bits) / width, rounded up. Below 2^31
 * nodes that adds less than 1 / width to a quotient, and so never reaches the next row. */
static online_grid grid_for_kernel(som_grid grid) {
  uint32_t bits = 0;
  while (INT64_C(1) << bits < grid.width)
    bits++;
  return (online_grid){.width = grid.width,
                       .reciprocal = (uint32_t)som_divide_up(INT64_C(1) << (31 + bits), grid.width),
                       .shift = 31 + bits,
                       .hex = grid.hex,
                       .down_factor = grid.hex ? 3 : 4,
                       .across_period = grid.toroid ? 2 * (uint32_t)grid.width : UINT32_MAX,
                       .down_period = grid.toroid ? (uint32_t)grid.height : UINT32_MAX};
}

bool fast_online_upload(void *engine, const som_data *data, som_error *error) {
  online_engine *self = engine;
  const som_config *config = &self->cuda.problem.config;
  self->view = (online_view){.grid = grid_for_kernel(config->grid),
                             .dims = (int32_t)data->dims,
                             .nodes = (int32_t)self->cuda.nodes,
                             .stimuli = (int32_t)config->stimuli,
                             .magnitudes = som_metric_adds_magnitudes(config->metric),
                             .cosine = config->metric == SOM_COSINE,
                             .scale = 1};
  bool ok = som_cuda_select(&self->cuda, error) && lay_out(self, error) &&
            online_upload_rows(&self->rows, &self->cuda, &self->view, data,
                               self->most_room * config->stimuli, error);
  fast_note_streaming(self->cuda.facts, self->rows.streams);
  self->cuda.codebook = self->view.codebook;
  self->cuda.bmus = self->view.bmus;
  return ok;
}

/* A run that was cancelled leaves steps in the queue. */
void fast_online_release(void *engine) {
  online_engine *self = engine;
  self->queued = 0;
  self->moved = false;
  som_cuda_release(engine);
  online_release_rows(&self->rows);
}

/* By cosine the rows have unit length, and the kernel is the general one in any case. */
static bool survey(online_engine *self, som_error *error) {
  online_view *view = &self->view;
  online_survey found = {0};
  if (!view->cosine && !online_survey_all_rows(&self->rows, &self->cuda, view, &found, error))
    return false;
  float largest = 0;
  int exponent = 0;
  memcpy(&largest, &found.largest, sizeof largest);
  frexpf(largest, &exponent);
  if (exponent > MOST_EXPONENT)
    return som_unsupported(error,
                           "differences of values as large as %g may be beyond float32; "
                           "give the data a `scale`",
                           largest);
  if (exponent > MOST_PLAIN_EXPONENT)
    view->scale = ldexpf(1, MOST_PLAIN_EXPONENT - exponent);
  else if (exponent < LEAST_PLAIN_EXPONENT)
    view->scale = ldexpf(1, (int)som_min(-exponent, MOST_EXPONENT));
  self->needs.needs_general = view->cosine || found.has_gaps || view->scale != 1;
  return true;
}

bool fast_online_prepare(void *engine, som_error *error) {
  online_engine *self = engine;
  online_view *view = &self->view;
  if (!som_cuda_select(&self->cuda, error) || !survey(self, error))
    return false;
  view->plan = online_choose_plan(&self->needs);
  online_pack(view, self->cuda.stream);
  return som_cuda_check(cudaGetLastError(), "launching a kernel", error) &&
         som_cuda_check(online_raise_limits(&view->plan, self->needs.shared_bytes),
                        "asking for shared memory", error);
}

static online_stimulus *open_queue(const online_engine *self) {
  return self->queues + (ptrdiff_t)self->filling * MOST_QUEUED_ROWS;
}

/* Sends the queue to the card, and waits until the other one may be written. */
static bool send_queue(online_engine *self, som_error *error) {
  const online_view *view = &self->view;
  if (!online_send_rows(&self->rows, &self->cuda, view, error) ||
      !copy(self, view->queue, open_queue(self), (int64_t)self->queued * view->stimuli,
            sizeof *view->queue, error) ||
      !som_cuda_check(cudaEventRecord(self->copied[self->filling], self->cuda.stream),
                      "recording an event", error))
    return false;
  online_gather_rows(view, self->queued, self->cuda.stream);
  self->filling = !self->filling;
  self->queued = 0;
  self->room = (int)som_min(4 * (int64_t)self->room, self->most_room);
  self->moved = true;
  return som_cuda_check(cudaGetLastError(), "launching a kernel", error) &&
         som_cuda_check(cudaEventSynchronize(self->copied[self->filling]), "running the kernels",
                        error);
}

static bool take_turns(online_engine *self, online_turns turns, som_error *error) {
  return som_cuda_check(online_take_turns(&self->view, turns, self->cuda.stream),
                        "launching a kernel", error);
}

static bool run_queue(online_engine *self, som_error *error) {
  online_turns all = {self->queued, true, true};
  return all.steps == 0 || (som_cuda_select(&self->cuda, error) && send_queue(self, error) &&
                            take_turns(self, all, error));
}

/* Phases can be told apart only if a step's two turns have a launch each. */
static bool run_in_phases(online_engine *self, const som_step *step, som_error *error) {
  if (!som_cuda_select(&self->cuda, error) || !send_queue(self, error))
    return false;
  som_cuda_start(&self->cuda, step);
  bool ok = take_turns(self, (online_turns){.steps = 1, .searches = true}, error);
  som_cuda_mark(&self->cuda, step, SOM_PHASE_BMU);
  ok = ok && take_turns(self, (online_turns){.steps = 1, .moves = true}, error);
  som_cuda_mark(&self->cuda, step, SOM_PHASE_UPDATE);
  return ok && som_cuda_finish(&self->cuda, step, error);
}

bool fast_online_step(void *engine, const som_step *step, som_error *error) {
  online_engine *self = engine;
  online_pull pull = {(float)step->rate, (float)step->neighbourhood.falloff,
                      step->neighbourhood.reach};
  online_stimulus *next = open_queue(self) + (ptrdiff_t)self->queued++ * self->view.stimuli;
  for (int stimulus = 0; stimulus < self->view.stimuli; stimulus++)
    next[stimulus] =
        stimulus < step->count
            ? (online_stimulus){pull, online_queue_row(&self->rows, step->rows[stimulus])}
            : (online_stimulus){.pull.reach = -1};
  if (step->phases)
    return run_in_phases(self, step, error);
  return self->queued < self->room || run_queue(self, error);
}

bool fast_online_flush(void *engine, som_error *error) {
  online_engine *self = engine;
  if (!som_cuda_select(&self->cuda, error) || !run_queue(self, error))
    return false;
  if (self->moved)
    online_unpack(&self->view, self->cuda.stream);
  self->moved = false;
  return som_cuda_check(cudaGetLastError(), "launching a kernel", error);
}
