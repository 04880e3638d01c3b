/* The card can fetch only from pinned memory, and the driver copies ordinary memory there with one
 * thread, at a fraction of the bus's rate. Here several threads fill a ring, a piece at a time, and
 * the caller sends each slot once it is full. Pinning a byte costs several times as much as sending
 * it, so the ring is a small share of the copy. */
#include "impl/cuda/staging.h"

#include "impl/core/allowance.h"
#include "impl/core/support.h"
#include "impl/cuda/uncached.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { PIECE_BYTES = 32 << 10 };
enum { LEAST_SLOT_BYTES = 512 << 10, MOST_SLOT_BYTES = 1 << 20, LEAST_CHUNKS = 64 };
/* What a copy must have to repay starting or waking a thread, and the pinning of the ring. */
enum { LEAST_BYTES_A_THREAD = 2 << 20, LEAST_BYTES_TO_PIN = 24 << 20 };

/* A chunk is a slot's worth of the bytes. */
typedef struct {
  char *ring;
  const char *from;
  int64_t bytes, slot_bytes;
  _Atomic int64_t taken_bytes, sent_chunks, filled_bytes[SOM_STAGING_SLOTS];
  atomic_bool ended;
} transfer;

static void fill_ring(void *argument) {
  transfer *self = argument;
  for (;;) {
    int64_t start = atomic_fetch_add(&self->taken_bytes, PIECE_BYTES),
            chunk = start / self->slot_bytes;
    if (start >= self->bytes)
      return;
    while (chunk >= self->sent_chunks + SOM_STAGING_SLOTS) {
      if (self->ended)
        return;
      sched_yield();
    }
    int64_t slot = chunk % SOM_STAGING_SLOTS, bytes = som_min(PIECE_BYTES, self->bytes - start);
    som_copy_uncached(self->ring + slot * self->slot_bytes + start % self->slot_bytes,
                      self->from + start, (size_t)bytes);
    self->filled_bytes[slot] += bytes;
  }
}

/* A chunk is queued before the one ahead of it is waited for, so that the bus does not idle. */
static cudaError_t send_ring(transfer *self, const cudaEvent_t *sent, cudaStream_t stream,
                             char *to) {
  cudaError_t status = cudaSuccess;
  for (int64_t chunk = 0; status == cudaSuccess && chunk * self->slot_bytes < self->bytes;
       chunk++) {
    int64_t slot = chunk % SOM_STAGING_SLOTS, start = chunk * self->slot_bytes;
    int64_t bytes = som_min(self->slot_bytes, self->bytes - start);
    while (self->filled_bytes[slot] < bytes)
      sched_yield();
    self->filled_bytes[slot] = 0;
    status = cudaMemcpyAsync(to + start, self->ring + slot * self->slot_bytes, (size_t)bytes,
                             cudaMemcpyHostToDevice, stream);
    if (status == cudaSuccess)
      status = cudaEventRecord(sent[slot], stream);
    if (status == cudaSuccess && chunk > 0)
      status = cudaEventSynchronize(sent[(chunk - 1) % SOM_STAGING_SLOTS]);
    if (status == cudaSuccess)
      self->sent_chunks = chunk;
  }
  self->ended = true;
  return status == cudaSuccess ? cudaStreamSynchronize(stream) : status;
}

static bool lies_in(const void *pointer, enum cudaMemoryType type) {
  struct cudaPointerAttributes attributes;
  return cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess && attributes.type == type;
}

static double granted_cores;

static void read_quota(void) {
  granted_cores = som_granted_cores();
}

/* Reading the quota takes as long as a small copy, so it is done once. */
static int usable_cores(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_quota);
  cpu_set_t cores;
  int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  return (int)fmin(count, granted_cores);
}

static void release_ring(som_staging *staging) {
  for (int slot = 0; slot < SOM_STAGING_SLOTS && staging->sent[slot]; slot++)
    cudaEventDestroy(staging->sent[slot]);
  if (staging->ring)
    cudaFreeHost(staging->ring);
  *staging = (som_staging){.fillers = staging->fillers};
}

/* Keeps a ring that suits a copy of `bytes`, or makes one. Failing only makes the copy slower. */
static bool ready_ring(som_staging *staging, int64_t bytes) {
  int64_t slot_bytes = LEAST_SLOT_BYTES;
  while (slot_bytes < MOST_SLOT_BYTES && 2 * slot_bytes * LEAST_CHUNKS <= bytes)
    slot_bytes *= 2;
  if (staging->slot_bytes >= slot_bytes)
    return true;
  release_ring(staging);
  staging->slot_bytes = slot_bytes;
  bool ok = cudaHostAlloc((void **)&staging->ring, (size_t)(SOM_STAGING_SLOTS * slot_bytes),
                          cudaHostAllocDefault) == cudaSuccess;
  for (int slot = 0; ok && slot < SOM_STAGING_SLOTS; slot++)
    ok = cudaEventCreateWithFlags(&staging->sent[slot], cudaEventDisableTiming) == cudaSuccess;
  if (!ok) {
    release_ring(staging);
    cudaGetLastError();
  }
  return ok;
}

/* Beside the caller, which needs a core of its own. A single one would be no faster than the
 * driver. */
static int count_fillers(const som_staging *staging, int cores, const void *to, const void *from,
                         int64_t bytes) {
  int64_t repaid = som_min(bytes / LEAST_BYTES_A_THREAD, SOM_CREW_MOST_THREADS);
  if (repaid < 2 || (!staging->ring && bytes < LEAST_BYTES_TO_PIN) ||
      !lies_in(from, cudaMemoryTypeUnregistered) || !lies_in(to, cudaMemoryTypeDevice))
    return 0;
  int fillers = (int)som_min(repaid, (cores > 0 ? cores : usable_cores()) - 1);
  return fillers < 2 ? 0 : fillers;
}

cudaError_t som_staging_copy(som_staging *staging, int cores, cudaStream_t stream, void *to,
                             const void *from, int64_t bytes) {
  int wanted = count_fillers(staging, cores, to, from, bytes);
  if (wanted > 0 && !ready_ring(staging, bytes))
    wanted = 0;
  transfer whole = {
      .ring = staging->ring, .from = from, .bytes = bytes, .slot_bytes = staging->slot_bytes};
  if (som_crew_offer(&staging->fillers, wanted, fill_ring, &whole) == 0)
    return cudaMemcpyAsync(to, from, (size_t)bytes, cudaMemcpyDefault, stream);
  cudaError_t status = send_ring(&whole, staging->sent, stream, to);
  som_crew_withdraw(staging->fillers);
  return status;
}

void som_staging_expect(som_staging *staging, int64_t bytes) {
  if (bytes >= LEAST_BYTES_TO_PIN)
    ready_ring(staging, bytes);
}

void som_staging_release(som_staging *staging) {
  som_crew_close(staging->fillers);
  staging->fillers = NULL;
  release_ring(staging);
}
