#include "harness/tests/mocks/streams.h"

#include "impl/core/support.h"
#include "impl/cuda/adder.h"

#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOCK(name) __wrap_##name

enum { MOST_DEVICES = 16, MOST_BUFFERS = 256, ON_HOST = -1 };

typedef struct work {
  struct work *next;
  void (*run)(const void *argument);
  max_align_t argument[];
} work;

struct CUstream_st {
  int device;
  int64_t queued, done;
  work *first, *last;
};

struct CUevent_st {
  int device;
  cudaStream_t stream;
  int64_t queued;
};

static _Thread_local int selected;
static bool peer_enabled[MOST_DEVICES][MOST_DEVICES];
static struct buffer {
  char *start;
  size_t bytes;
  int device;
} buffers[MOST_BUFFERS];

static int setting(const char *name, int usual) {
  const char *text = getenv(name);
  return text ? (int)strtol(text, NULL, 10) : usual;
}

int mock_device_count(void) {
  return setting("MOCK_GPUS", 1);
}

int mock_selected_device(void) {
  return selected;
}

void mock_note(const char *call) {
  int file = open("calls", O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0)
    return;
  dprintf(file, "%s\n", call);
  close(file);
}

void mock_queue(void *stream, void (*run)(const void *), const void *argument, size_t bytes) {
  cudaStream_t self = stream;
  work *added = calloc(1, sizeof *added + bytes);
  assert(added);
  added->run = run;
  memcpy(added->argument, argument, bytes);
  *(self->first ? &self->last->next : &self->first) = added;
  self->last = added;
  self->queued++;
}

static void run_until(cudaStream_t self, int64_t queued) {
  while (self->done < queued) {
    work *next = self->first;
    self->first = next->next;
    next->run(next->argument);
    self->done++;
    free(next);
  }
}

void mock_finish(void *stream) {
  run_until(stream, ((cudaStream_t)stream)->queued);
}

/* The buffer that holds all these bytes. */
static const struct buffer *buffer_of(const void *pointer, size_t bytes) {
  const char *start = pointer;
  for (const struct buffer *own = buffers; own < buffers + MOST_BUFFERS; own++)
    if (own->start && own->start <= start && start + bytes <= own->start + own->bytes)
      return own;
  abort();
}

static cudaError_t allocate(void **memory, size_t bytes, int device) {
  struct buffer *own = buffers;
  while (own->start)
    own++;
  assert(own < buffers + MOST_BUFFERS - 1);
  *own = (struct buffer){malloc(bytes), bytes, device};
  assert(own->start);
  *memory = memset(own->start, 0xff, bytes);
  return cudaSuccess;
}

cudaError_t MOCK(cudaMalloc)(void **memory, size_t bytes) {
  return bytes == (size_t)setting("MOCK_REFUSED_BYTES", 0) ? cudaErrorMemoryAllocation
                                                           : allocate(memory, bytes, selected);
}

cudaError_t MOCK(cudaHostAlloc)(void **memory, size_t bytes, unsigned flags) {
  (void)flags;
  return allocate(memory, bytes, ON_HOST);
}

cudaError_t MOCK(cudaFree)(void *memory) {
  buffers[buffer_of(memory, 1) - buffers].start = NULL;
  free(memory);
  return cudaSuccess;
}

cudaError_t MOCK(cudaFreeHost)(void *memory) {
  return MOCK(cudaFree)(memory);
}

cudaError_t MOCK(cudaGetLastError)(void) {
  return cudaSuccess;
}

cudaError_t MOCK(cudaSetDevice)(int device) {
  assert(device >= 0 && device < mock_device_count());
  selected = device;
  return cudaSuccess;
}

cudaError_t MOCK(cudaDeviceCanAccessPeer)(int *possible, int device, int peer) {
  int run = setting("MOCK_PEERS", MOST_DEVICES);
  *possible = device != peer && device / run == peer / run;
  return cudaSuccess;
}

cudaError_t MOCK(cudaDeviceEnablePeerAccess)(int peer, unsigned flags) {
  int possible = 0;
  MOCK(cudaDeviceCanAccessPeer)(&possible, selected, peer);
  assert(possible && flags == 0 && !peer_enabled[selected][peer]);
  peer_enabled[selected][peer] = true;
  return cudaSuccess;
}

cudaError_t MOCK(cudaStreamCreateWithFlags)(cudaStream_t *stream, unsigned flags) {
  (void)flags;
  *stream = calloc(1, sizeof **stream);
  assert(*stream);
  (*stream)->device = selected;
  return cudaSuccess;
}

cudaError_t MOCK(cudaStreamSynchronize)(cudaStream_t stream) {
  mock_note("wait");
  mock_finish(stream);
  return cudaSuccess;
}

cudaError_t MOCK(cudaStreamDestroy)(cudaStream_t stream) {
  assert(!stream->first);
  free(stream);
  return cudaSuccess;
}

cudaError_t MOCK(cudaEventCreateWithFlags)(cudaEvent_t *event, unsigned flags) {
  (void)flags;
  *event = calloc(1, sizeof **event);
  assert(*event);
  (*event)->device = selected;
  return cudaSuccess;
}

cudaError_t MOCK(cudaEventDestroy)(cudaEvent_t event) {
  free(event);
  return cudaSuccess;
}

cudaError_t MOCK(cudaEventRecord)(cudaEvent_t event, cudaStream_t stream) {
  assert(event->device == stream->device);
  *event = (struct CUevent_st){event->device, stream, stream->queued};
  return cudaSuccess;
}

static void run_wait(const void *argument) {
  const struct CUevent_st *event = argument;
  run_until(event->stream, event->queued);
}

cudaError_t MOCK(cudaStreamWaitEvent)(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  assert(event->stream && flags == 0);
  mock_queue(stream, run_wait, event, sizeof *event);
  return cudaSuccess;
}

typedef struct {
  void *to;
  const void *from;
  size_t bytes;
} copy;

static void run_copy(const void *argument) {
  const copy *self = argument;
  assert(buffer_of(self->to, self->bytes) != buffer_of(self->from, self->bytes));
  memcpy(self->to, self->from, self->bytes);
}

cudaError_t MOCK(cudaMemcpyAsync)(void *to, const void *from, size_t bytes,
                                  enum cudaMemcpyKind kind, cudaStream_t stream) {
  assert(kind == cudaMemcpyDefault);
  mock_note(buffer_of(to, bytes)->device == ON_HOST ? "copy to the host" : "copy");
  mock_queue(stream, run_copy, &(copy){to, from, bytes}, sizeof(copy));
  return cudaSuccess;
}

typedef struct {
  som_addition arrays;
  int64_t length;
} addition;

static void run_addition(const void *argument) {
  const addition *self = argument;
  for (int64_t index = 0; index < self->length; index++) {
    double sum = 0;
    for (int term = 0; term < self->arrays.term_count; term++)
      sum += ((const double *)self->arrays.terms[term])[index];
    for (int total = 0; total < self->arrays.total_count; total++)
      ((double *)self->arrays.totals[total])[index] = sum;
  }
}

static bool is_in_sight(const void *array, som_sums shape) {
  int device = buffer_of(array, (size_t)som_sums_bytes(shape))->device;
  return device == selected || peer_enabled[selected][device];
}

void MOCK(som_launch_addition)(const som_addition *arrays, som_sums shape, cudaStream_t stream) {
  assert(stream->device == selected && shape.length > 0 && shape.type == SOM_FLOAT64);
  for (int term = 0; term < arrays->term_count; term++)
    assert(is_in_sight(arrays->terms[term], shape));
  for (int total = 0; total < arrays->total_count; total++)
    assert(is_in_sight(arrays->totals[total], shape));
  mock_queue(stream, run_addition, &(addition){*arrays, shape.length}, sizeof(addition));
}
