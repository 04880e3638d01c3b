/* The batch SOM as fast as a GPU allows (docs/cuda-fast.md). This file holds the hooks.
 * Online training has an engine of its own. */
#include "impl/core/names.h"
#include "impl/core/support.h"
#include "impl/cuda/adder.h"
#include "impl/cuda_fast/engine.h"
#include "impl/cuda_fast/online.h"
#include "impl/cuda_fast/streaming.h"

#include <stdlib.h>
#include <string.h>

static bool suits_card(const som_cuda *cuda, som_error *error) {
  if (cuda->architecture < FAST_OLDEST_ARCHITECTURE)
    return som_unsupported(error,
                           "cuda-fast needs the tensor cores of Turing (sm_%d) or later, and %s is "
                           "sm_%d; cublas and cuda-naive run on it",
                           FAST_OLDEST_ARCHITECTURE, cuda->facts->device, cuda->architecture);
  return som_cuda_can_run(cuda, fast_probe_kernel(), error);
}

static bool create(void **engine, const som_problem *problem, som_facts *facts, som_error *error) {
  if (problem->config.algorithm == SOM_ONLINE)
    return fast_online_create(engine, problem, facts, error) && suits_card(*engine, error);
  cuda_fast *self = *engine = som_allocate(1, sizeof *self, error);
  if (!self || !som_fast_open(problem, &self->search, error) ||
      !som_cuda_open(&self->cuda, problem, facts, error) || !suits_card(&self->cuda, error))
    return false;
  self->grouping = som_name_position(FAST_GROUPING_NAMES, som_option_choice(problem, "groups"));
  self->overlaps = som_option_flag(problem, "overlap") && fast_can_overlap();
  self->survey.extents = som_allocate(2 * problem->dims, sizeof(float), error);
  return self->survey.extents &&
         som_cuda_check(cudaDeviceGetAttribute(&self->shared_bytes,
                                               cudaDevAttrMaxSharedMemoryPerBlockOptin,
                                               problem->device),
                        "measuring shared memory", error);
}

static void destroy(void *engine) {
  if (fast_is_online(engine)) {
    fast_online_destroy(engine);
    return;
  }
  cuda_fast *self = engine;
  som_cuda_close(&self->cuda);
  if (self->host_sums)
    cudaFreeHost(self->host_sums);
  free(self->survey.extents);
  free(self);
}

static bool upload(void *engine, const som_data *data, som_error *error) {
  if (fast_is_online(engine))
    return fast_online_upload(engine, data, error);
  cuda_fast *self = engine;
  self->data = *data;
  self->searched = self->surveyed = self->exported = self->deferred = false;
  self->shared_sums = NULL;
  bool ok = som_cuda_select(&self->cuda, error) && fast_upload_rows(self, error);
  fast_note_streaming(self->cuda.facts, self->streams);
  return ok;
}

/* A run that was cancelled leaves epochs in the queue. */
static void release(void *engine) {
  if (fast_is_online(engine)) {
    fast_online_release(engine);
    return;
  }
  cuda_fast *self = engine;
  self->queue.count = 0;
  som_cuda_release(engine);
  fast_close_stream(self);
}

/* Only a caller that shares the map between engines asks, and it needs each epoch's sums. */
static bool survey(void *engine, som_survey **found, som_error *error) {
  cuda_fast *self = engine;
  *found = &self->survey;
  self->surveyed = true;
  return som_cuda_select(&self->cuda, error) && fast_survey(self, error);
}

static bool choose_scales(cuda_fast *self, som_fast_scales *scales, som_error *error) {
  int64_t dims = self->view.dims;
  for (int64_t index = 0; index < 2 * dims; index++)
    if (self->survey.extents[index] == -INFINITY)
      self->survey.extents[index] = 0;
  if (!som_fast_choose_scales(&self->survey, dims, scales, error))
    return false;
  for (int64_t column = dims + 1; column < self->view.width; column++)
    scales->columns[column] = scales->columns[dims];
  return true;
}

/* Streamed rows are copied as each chunk comes. */
static bool prepare_method(cuda_fast *self, som_error *error) {
  if (!self->streams && self->view.rows == 0)
    return true;
  if (!self->method->prepare(self, error))
    return false;
  if (!self->streams && self->method->copy_rows)
    self->method->copy_rows(self);
  return true;
}

static bool prepare(void *engine, som_error *error) {
  if (fast_is_online(engine))
    return fast_online_prepare(engine, error);
  cuda_fast *self = engine;
  fast_view *view = &self->view;
  const som_config *config = &self->cuda.problem.config;
  int64_t dims = view->dims;
  som_fast_scales scales = {som_allocate(dims, sizeof *scales.rounders, error),
                            som_allocate(view->width, sizeof *scales.columns, error), 1};
  bool ok = scales.rounders && scales.columns && som_cuda_select(&self->cuda, error) &&
            (self->surveyed || fast_survey(self, error)) && choose_scales(self, &scales, error) &&
            fast_copy(self, view->rounders, scales.rounders,
                      dims * (int64_t)sizeof *scales.rounders, error) &&
            fast_copy(self, view->columns, scales.columns,
                      view->width * (int64_t)sizeof *scales.columns, error);
  view->scale = scales.scale;
  free(scales.rounders);
  free(scales.columns);
  self->resident = !self->surveyed && !self->streams && self->search == SOM_SEARCH_AUTO &&
                   config->kernel == SOM_GAUSSIAN && !config->cutoff && fast_fits_one_block(view);
  return ok && prepare_method(self, error);
}

static bool flush(void *engine, som_error *error) {
  if (fast_is_online(engine))
    return fast_online_flush(engine, error);
  cuda_fast *self = engine;
  if (!som_cuda_select(&self->cuda, error))
    return false;
  fast_run_queue(self);
  return som_cuda_check(cudaGetLastError(), "launching a kernel", error);
}

/* A method keeps the sums up to date as it finds the BMUs, in part within the same kernels. */
static bool search(void *engine, const som_step *step, som_error *error) {
  cuda_fast *self = engine;
  if (!flush(self, error))
    return false;
  if (self->streams)
    return fast_stream_search(self, error);
  som_cuda_start(&self->cuda, step);
  fast_search_view(self, step);
  self->searched = true;
  return som_cuda_finish(&self->cuda, step, error);
}

/* Phases cannot be told apart inside one launch, so a run that takes them uses the kernels. */
static bool accumulate(void *engine, const som_step *step, som_error *error) {
  cuda_fast *self = engine;
  if (self->streams)
    return som_cuda_select(&self->cuda, error) && fast_stream_accumulate(self, step, error);
  self->deferred = self->resident && !step->phases;
  return self->deferred || search(self, step, error);
}

/* Unless it streams, the engine's own sums carry over to the next epoch, so the totals get a buffer
 * of their own. */
static bool take_shared_sums(cuda_fast *self, som_error *error) {
  if (self->streams)
    self->shared_sums = self->view.sums;
  return self->shared_sums ||
         som_cuda_allocate(&self->cuda, &self->shared_sums,
                           fast_sums_length(self) * (int64_t)sizeof(double), error);
}

static bool lend_sums(void *engine, som_device_sums *sums, som_error *error) {
  cuda_fast *self = engine;
  if (!som_cuda_select(&self->cuda, error) || !take_shared_sums(self, error))
    return false;
  *sums = (som_device_sums){{SOM_FLOAT64, fast_sums_length(self), self->view.sums},
                            self->shared_sums,
                            self->cuda.stream,
                            self->cuda.problem.device};
  return true;
}

static bool export_sums(void *engine, som_sums *sums, som_error *error) {
  cuda_fast *self = engine;
  int64_t bytes = fast_sums_length(self) * (int64_t)sizeof(double);
  self->exported = true;
  bool ok =
      som_cuda_select(&self->cuda, error) &&
      (self->host_sums ||
       som_cuda_check(cudaHostAlloc((void **)&self->host_sums, (size_t)bytes, cudaHostAllocDefault),
                      "allocating pinned memory", error)) &&
      fast_copy(self, self->host_sums, self->view.sums, bytes, error) && som_cuda_wait(self, error);
  *sums = (som_sums){SOM_FLOAT64, fast_sums_length(self), self->host_sums};
  return ok;
}

static bool apply(void *engine, const som_step *step, som_error *error) {
  cuda_fast *self = engine;
  if (self->deferred) {
    self->queue.falloffs[self->queue.count++] = (float)step->neighbourhood.falloff;
    return self->queue.count < FAST_MOST_QUEUED || flush(self, error);
  }
  int64_t bytes = fast_sums_length(self) * (int64_t)sizeof(double);
  if (!som_cuda_select(&self->cuda, error))
    return false;
  som_cuda_start(&self->cuda, step);
  if (self->exported && !(take_shared_sums(self, error) &&
                          fast_copy(self, self->shared_sums, self->host_sums, bytes, error)))
    return false;
  fast_smooth(self, self->shared_sums ? self->shared_sums : self->view.sums, step->neighbourhood);
  fast_scale_nodes(self);
  som_cuda_mark(&self->cuda, step, SOM_PHASE_UPDATE);
  return som_cuda_finish(&self->cuda, step, error);
}

static bool wait_for_card(void *engine, som_error *error) {
  return flush(engine, error) && som_cuda_wait(engine, error);
}

static bool write_codebook(void *engine, const float *codebook, som_error *error) {
  if (!som_cuda_write_codebook(engine, codebook, error))
    return false;
  if (!fast_is_online(engine))
    fast_scale_nodes(engine);
  return true;
}

static bool read_codebook(void *engine, float *codebook, som_error *error) {
  return flush(engine, error) && som_cuda_read_codebook(engine, codebook, error);
}

static bool read_bmus(void *engine, int32_t *bmus, int64_t count, som_error *error) {
  if (!flush(engine, error))
    return false;
  if (!fast_is_online(engine) && ((const cuda_fast *)engine)->streams)
    return fast_stream_read_bmus(engine, bmus, error);
  return (fast_is_online(engine) || fast_list_bmus(engine, error)) &&
         som_cuda_read_bmus(engine, bmus, count, error);
}

const som_variant som_cuda_fast = {.device_count = som_cuda_device_count,
                                   .create = create,
                                   .destroy = destroy,
                                   .upload = upload,
                                   .survey = survey,
                                   .prepare = prepare,
                                   .wait = wait_for_card,
                                   .release = release,
                                   .write_codebook = write_codebook,
                                   .read_codebook = read_codebook,
                                   .pin = som_cuda_pin,
                                   .read_bmus = read_bmus,
                                   .search = search,
                                   .accumulate = accumulate,
                                   .export_sums = export_sums,
                                   .lend_sums = lend_sums,
                                   .adder = &som_cuda_adder,
                                   .apply = apply,
                                   .step = fast_online_step};
