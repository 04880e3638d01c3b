/* What every CUDA engine shares: a device, a stream, the data and codebook on the card, and phase
 * timing. An engine starts with a som_cuda, so the hooks here serve it unchanged. */
#ifndef SOM_CUDA_DEVICE_H
#define SOM_CUDA_DEVICE_H

#include "impl/cuda/partition.h"
#include "impl/cuda/staging.h"
#include "impl/som.h"

#include <cuda_runtime_api.h>

enum { SOM_CUDA_MOST_BUFFERS = 48, SOM_CUDA_MOST_MARKS = 16 };

typedef struct {
  som_problem problem;
  som_facts *facts;
  int64_t nodes, pitch;     /* pitch: floats from one node's weights to the next's */
  int architecture;         /* the card's, as in sm_90 */
  int multiprocessors;      /* those that its kernels run on */
  som_partition *partition; /* NULL on a whole card */
  cudaStream_t stream;
  float *rows, *codebook;
  int32_t *bmus;

  void *pinned;
  som_staging staging; /* lasts for one run, like the buffers */
  void *buffers[SOM_CUDA_MOST_BUFFERS];
  int buffer_count;
  cudaEvent_t marks[SOM_CUDA_MOST_MARKS];
  som_phase marked_phases[SOM_CUDA_MOST_MARKS];
  int mark_count;
} som_cuda;

/* An error that comes of the card or its driver, and not of the code, is "unsupported". */
bool som_cuda_check(cudaError_t status, const char *action, som_error *error);
int som_cuda_device_count(void);

bool som_cuda_open(som_cuda *cuda, const som_problem *problem, som_facts *facts, som_error *error);
/* Also loads `kernel`, before it takes a partition: device-side launches change their sizes. */
bool som_cuda_open_for(som_cuda *cuda, const som_problem *problem, som_facts *facts,
                       const void *kernel, som_error *error);
void som_cuda_close(som_cuda *cuda);
/* Whether the build has code of `kernel` that the card can run. som_cuda_open asks this of the
 * probe kernel; an engine that is compiled for other architectures asks it of one of its own. */
bool som_cuda_can_run(const som_cuda *cuda, const void *kernel, som_error *error);
const void *som_cuda_probe_kernel(void);
/* A further stream on the engine's multiprocessors. The caller destroys it before som_cuda_close.
 */
bool som_cuda_create_stream(const som_cuda *cuda, cudaStream_t *stream, som_error *error);
/* For ordering, and not for timing. */
bool som_cuda_create_event(cudaEvent_t *event, som_error *error);
/* One thread may drive several cards, so every hook selects its own first. */
bool som_cuda_select(const som_cuda *cuda, som_error *error);

/* How many more bytes the engine can count on. The option `device_memory` caps all that it holds.
 */
int64_t som_cuda_room(const som_cuda *cuda);
bool som_cuda_has_room(const som_cuda *cuda, int64_t bytes);
/* Always false: says that `what` needs so many bytes, and why it cannot have them. */
bool som_cuda_lacks_room(const som_cuda *cuda, const char *what, int64_t bytes, som_error *error);
/* Zeroed device memory that lasts until som_cuda_release. `pointer` is the address of a pointer. */
bool som_cuda_allocate(som_cuda *cuda, void *pointer, int64_t bytes, som_error *error);
/* In the engine's stream, in any direction. A large upload takes several threads. */
cudaError_t som_cuda_copy(som_cuda *cuda, void *to, const void *from, int64_t bytes);
/* Into arrays on the card, which start at the rows' first entry. Dense rows use only `values`. */
bool som_cuda_copy_rows(som_cuda *cuda, const float *values, const int32_t *columns,
                        const int64_t *row_starts, const som_data *rows, som_error *error);
/* Allocates rows and BMUs for `capacity` rows and the codebook, and copies `data` in. */
bool som_cuda_upload(som_cuda *cuda, const som_data *data, int64_t capacity, som_error *error);

/* Phase timing by events, and nothing at all in a timed run. A mark credits `phase` with the
 * stream's work since the last mark; som_cuda_finish adds the marks up and checks the launches. */
void som_cuda_start(som_cuda *cuda, const som_step *step);
void som_cuda_mark(som_cuda *cuda, const som_step *step, som_phase phase);
bool som_cuda_finish(som_cuda *cuda, const som_step *step, som_error *error);

bool som_cuda_pin(void *engine, void *memory, int64_t bytes, som_error *error);
bool som_cuda_wait(void *engine, som_error *error);
void som_cuda_release(void *engine);
bool som_cuda_write_codebook(void *engine, const float *codebook, som_error *error);
bool som_cuda_read_codebook(void *engine, float *codebook, som_error *error);
bool som_cuda_read_bmus(void *engine, int32_t *bmus, int64_t count, som_error *error);

#define SOM_CUDA_HOOKS                                                                             \
  .device_count = som_cuda_device_count, .pin = som_cuda_pin, .wait = som_cuda_wait,               \
  .release = som_cuda_release, .write_codebook = som_cuda_write_codebook,                          \
  .read_codebook = som_cuda_read_codebook, .read_bmus = som_cuda_read_bmus

#endif
