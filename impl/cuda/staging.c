/* The card can fetch only from pinned memory, and the driver copies ordinary memory there with one
 * thread, at a fraction of the bus's rate. Here several threads do it, each into two buffers in
 * turn. The buffers and the threads last for one copy, so all of their cost is the copy's. */
#include "impl/cuda/staging.h"

#include "impl/core/support.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum { CHUNK_BYTES = 512 << 10, BUFFERS = 2, MOST_THREADS = 8 };
/* A thread must copy this much to repay its start and the pinning of its buffers. */
enum { LEAST_BYTES_A_THREAD = 16 << 20 };

typedef struct {
  int device;
  cudaStream_t stream;
  char *to;
  const char *from;
  int64_t bytes;
  _Atomic int64_t taken;
} transfer;

typedef struct {
  transfer *whole;
  char *buffers;
  pthread_t thread;
  cudaError_t status;
} copier;

/* `sent` follows the buffer's last use, and afterwards this one. */
static cudaError_t send_chunk(const transfer *whole, int64_t start, char *buffer,
                              cudaEvent_t sent) {
  size_t bytes = (size_t)som_min(CHUNK_BYTES, whole->bytes - start);
  cudaError_t status = cudaEventSynchronize(sent);
  if (status != cudaSuccess)
    return status;
  memcpy(buffer, whole->from + start, bytes);
  status = cudaMemcpyAsync(whole->to + start, buffer, bytes, cudaMemcpyHostToDevice, whole->stream);
  return status == cudaSuccess ? cudaEventRecord(sent, whole->stream) : status;
}

static void *send_chunks(void *argument) {
  copier *self = argument;
  transfer *whole = self->whole;
  cudaEvent_t sent[BUFFERS] = {0};
  cudaError_t status = cudaSetDevice(whole->device);
  for (int buffer = 0; buffer < BUFFERS && status == cudaSuccess; buffer++)
    status = cudaEventCreateWithFlags(&sent[buffer], cudaEventDisableTiming);
  for (int buffer = 0; status == cudaSuccess; buffer = (buffer + 1) % BUFFERS) {
    int64_t start = atomic_fetch_add(&whole->taken, CHUNK_BYTES);
    if (start >= whole->bytes)
      break;
    status = send_chunk(whole, start, self->buffers + buffer * CHUNK_BYTES, sent[buffer]);
  }
  for (int buffer = 0; buffer < BUFFERS && sent[buffer]; buffer++)
    cudaEventDestroy(sent[buffer]);
  self->status = status;
  return NULL;
}

/* The caller is the first thread, and also does the share of any that cannot start. */
static cudaError_t send_all(transfer *whole, char *buffers, int threads) {
  copier team[MOST_THREADS];
  for (int index = 0; index < MOST_THREADS; index++)
    team[index] = (copier){.whole = whole};
  for (int index = 0; index < threads; index++)
    team[index].buffers = buffers + index * BUFFERS * CHUNK_BYTES;
  int started = 1;
  while (started < threads &&
         pthread_create(&team[started].thread, NULL, send_chunks, &team[started]) == 0)
    started++;
  send_chunks(team);
  cudaError_t status = team->status;
  for (int index = 1; index < started; index++) {
    pthread_join(team[index].thread, NULL);
    status = status == cudaSuccess ? team[index].status : status;
  }
  cudaError_t drained = cudaStreamSynchronize(whole->stream);
  return status == cudaSuccess ? drained : status;
}

static bool lies_in(const void *pointer, enum cudaMemoryType type) {
  struct cudaPointerAttributes attributes;
  return cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess && attributes.type == type;
}

static int count_cores(const som_problem *problem) {
  cpu_set_t cores;
  if (problem->cores > 0)
    return problem->cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/* One means the driver's own way. */
static int count_threads(const som_problem *problem, const void *to, const void *from,
                         int64_t bytes) {
  int64_t repaid = som_min(bytes / LEAST_BYTES_A_THREAD, MOST_THREADS);
  return repaid > 1 && lies_in(from, cudaMemoryTypeUnregistered) &&
                 lies_in(to, cudaMemoryTypeDevice)
             ? (int)som_min(repaid, count_cores(problem))
             : 1;
}

cudaError_t som_cuda_copy(const som_problem *problem, cudaStream_t stream, void *to,
                          const void *from, int64_t bytes) {
  int threads = count_threads(problem, to, from, bytes);
  if (threads > 1) {
    void *buffers = NULL;
    if (cudaHostAlloc(&buffers, (size_t)threads * BUFFERS * CHUNK_BYTES, cudaHostAllocDefault) ==
        cudaSuccess) {
      transfer whole = {problem->device, stream, to, from, bytes, 0};
      cudaError_t status = send_all(&whole, buffers, threads);
      cudaFreeHost(buffers);
      return status;
    }
    cudaGetLastError(); /* a lack of pinned memory only makes the copy slower */
  }
  return cudaMemcpyAsync(to, from, (size_t)bytes, cudaMemcpyDefault, stream);
}
