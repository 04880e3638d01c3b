/* Sibero et al.'s online SOM. `dp` has each search launched from the device; `hyperq` gives each
 * stimulus its own stream. With neither, only the bounding box sets it apart from cuda-naive.
 * `launches: pieces` searches by the paper's many small launches; `update: map` drops the box. */
#include "impl/core/support.h"
#include "impl/dp_hyperq/kernels.h"
#include "impl/dp_hyperq/pieces.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  som_cuda cuda;
  som_online online;
  bool dynamic, concurrent, in_pieces, whole_map;
  /* The first of each is the engine's own stream, and the event that the others wait for. */
  cudaStream_t streams[SOM_MAX_STIMULI];
  cudaEvent_t events[SOM_MAX_STIMULI];
} dp_hyperq;

static bool create(void **engine, const som_problem *problem, som_facts *facts, som_error *error) {
  dp_hyperq *self = *engine = som_allocate(1, sizeof *self, error);
  if (!self || !som_cuda_open_for(&self->cuda, problem, facts, som_dp_probe_kernel(), error))
    return false;
  self->in_pieces = strcmp(som_option_choice(problem, "launches"), "pieces") == 0;
  self->whole_map = strcmp(som_option_choice(problem, "update"), "map") == 0;
  self->dynamic = som_option_flag(problem, "dp");
  self->concurrent = som_option_flag(problem, "hyperq");
  if (self->dynamic && facts->partition)
    return som_unsupported(error, "kernels that a kernel launches leave a partition, and run on "
                                  "the whole GPU; set `dp: false`, or leave `partition` out");
  self->streams[0] = self->cuda.stream;
  bool ok = true;
  for (int64_t index = 0; ok && self->concurrent && index < problem->config.stimuli; index++)
    ok = som_cuda_create_event(&self->events[index], error) &&
         (index == 0 || som_cuda_create_stream(&self->cuda, &self->streams[index], error));
  return ok;
}

static void destroy(void *engine) {
  dp_hyperq *self = engine;
  for (int index = 0; index < SOM_MAX_STIMULI && self->events[index]; index++) {
    cudaEventDestroy(self->events[index]);
    if (index > 0 && self->streams[index])
      cudaStreamDestroy(self->streams[index]);
  }
  som_cuda_close(&self->cuda);
  free(self);
}

static bool upload(void *engine, const som_data *data, som_error *error) {
  dp_hyperq *self = engine;
  return som_online_upload(&self->cuda, &self->online, data, error);
}

/* The other streams start after what the first has queued so far. */
static void fork_streams(const dp_hyperq *self, int64_t streams) {
  if (streams > 1)
    cudaEventRecord(self->events[0], self->streams[0]);
  for (int64_t index = 1; index < streams; index++)
    cudaStreamWaitEvent(self->streams[index], self->events[0], 0);
}

static void join_streams(const dp_hyperq *self, int64_t streams) {
  for (int64_t index = 1; index < streams; index++) {
    cudaEventRecord(self->events[index], self->streams[index]);
    cudaStreamWaitEvent(self->streams[0], self->events[index], 0);
  }
}

static void search_by_grids(const dp_hyperq *self, const som_step *step, int64_t streams) {
  for (int64_t stimulus = 0; stimulus < step->count; stimulus++)
    som_dp_launch_search(&self->cuda, &self->online, step, stimulus, self->dynamic,
                         self->streams[stimulus % streams]);
}

/* The stimuli take turns. If one's launches were all queued first, the other streams would idle. */
static void search_by_pieces(const dp_hyperq *self, const som_step *step, int64_t streams) {
  int64_t count = som_dp_piece_count(&self->cuda);
  int64_t turn = self->dynamic ? som_dp_pieces_per_parent(streams) : 1;
  for (int64_t first = 0; first < count; first += turn)
    for (int64_t stimulus = 0; stimulus < step->count; stimulus++)
      som_dp_launch_pieces(&self->cuda, &self->online, step, stimulus,
                           (som_dp_pieces){first, som_min(first + turn, count)}, self->dynamic,
                           self->streams[stimulus % streams]);
}

static void update_boxes(const dp_hyperq *self, const som_step *step, int64_t streams) {
  fork_streams(self, streams);
  for (int64_t stimulus = 0; stimulus < step->count; stimulus++)
    som_dp_launch_update(&self->cuda, &self->online, step, stimulus,
                         self->streams[stimulus % streams]);
  join_streams(self, streams);
}

static void update_whole_map(const dp_hyperq *self, const som_step *step) {
  for (int64_t stimulus = 0; stimulus < step->count; stimulus++)
    som_dp_launch_map_update(&self->cuda, &self->online, step, stimulus, self->streams[0]);
}

static bool step_online(void *engine, const som_step *step, som_error *error) {
  dp_hyperq *self = engine;
  som_cuda *cuda = &self->cuda;
  int64_t streams = self->concurrent ? step->count : 1;
  som_cuda_start(cuda, step);
  fork_streams(self, streams);
  if (self->in_pieces)
    search_by_pieces(self, step, streams);
  else
    search_by_grids(self, step, streams);
  join_streams(self, streams);
  som_cuda_mark(cuda, step, SOM_PHASE_BMU);

  if (self->whole_map)
    update_whole_map(self, step);
  else
    update_boxes(self, step, streams);
  som_cuda_mark(cuda, step, SOM_PHASE_UPDATE);
  return som_cuda_finish(cuda, step, error);
}

const som_variant som_dp_hyperq = {
    .create = create, .destroy = destroy, .upload = upload, SOM_CUDA_HOOKS, .step = step_online};
