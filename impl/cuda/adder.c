/* Each engine adds one slice of all the engines' sums, in its own stream, and writes it to their
 * totals. Events order the streams, so the host only queues work. They meet through one stream, the
 * hub, which takes two waits an engine where meeting in pairs would take one for each pair:
 *
 *   one rank:       meet, add slices to every total, meet
 *   several ranks:  meet, add slices to the first total, reduce it in the hub, copy it to the rest
 *
 * A slice is read and written by one engine alone, so a total may be its engine's own sums. */
#include "impl/cuda/adder.h"

#include "impl/core/support.h"
#include "impl/cuda/device.h"

#include <stdlib.h>

enum { SLICE_ALIGNMENT = 64 }; /* in items, so that a warp's accesses stay whole lines */
enum { MOST_PEERS = 64 };

typedef struct {
  int device;
  cudaEvent_t reached;
  /* Whether its kernels can use each engine's memory. The other slices are copied to `inbox`. */
  bool sees[SOM_ADDER_MOST_PARTS];
  char *inbox;
} member;

typedef struct {
  int count;
  member members[SOM_ADDER_MOST_PARTS];
  som_reducer ranks;
  /* For a reducer on the device, which sizes its kernels for a whole card and not a partition. */
  cudaStream_t own_hub;
  cudaEvent_t released;
  int64_t bytes; /* of the sums for which the inboxes and `staged` were taken */
  void *staged;  /* pinned, for a reducer on the host */
} adder;

static bool select_device(const adder *self, int part, som_error *error) {
  return som_cuda_check(cudaSetDevice(self->members[part].device), "selecting the device", error);
}

/* From the selected device. Where this fails, copies still reach the peer. Access lasts as long as
 * the process, and asking for it twice is an error that compute-sanitizer would report. */
static bool open_peer(int device, int peer) {
  static bool opened[MOST_PEERS][MOST_PEERS];
  if (peer == device || som_max(device, peer) >= MOST_PEERS)
    return peer == device;
  int possible = 0;
  if (!opened[device][peer] && cudaDeviceCanAccessPeer(&possible, device, peer) == cudaSuccess &&
      possible) {
    cudaError_t status = cudaDeviceEnablePeerAccess(peer, 0);
    opened[device][peer] = status == cudaSuccess || status == cudaErrorPeerAccessAlreadyEnabled;
  }
  cudaGetLastError();
  return opened[device][peer];
}

static bool create(void **created, const int *devices, int count, som_reducer ranks,
                   som_error *error) {
  if (count > SOM_ADDER_MOST_PARTS)
    return som_fail(error, "CUDA: at most %d engines can add their sums", SOM_ADDER_MOST_PARTS);
  adder *self = *created = som_allocate(1, sizeof *self, error);
  if (!self)
    return false;
  *self = (adder){.count = count, .ranks = ranks};
  for (int part = 0; part < count; part++) {
    member *own = &self->members[part];
    own->device = devices[part];
    if (!select_device(self, part, error) || !som_cuda_create_event(&own->reached, error))
      return false;
    for (int other = 0; other < count; other++)
      own->sees[other] = open_peer(own->device, devices[other]);
  }
  return select_device(self, 0, error) && som_cuda_create_event(&self->released, error) &&
         (!ranks.reduce || ranks.on_host ||
          som_cuda_check(cudaStreamCreateWithFlags(&self->own_hub, cudaStreamNonBlocking),
                         "creating a stream", error));
}

static void free_buffers(adder *self) {
  for (member *own = self->members; own < self->members + self->count; own++) {
    if (own->inbox)
      cudaFree(own->inbox);
    own->inbox = NULL;
  }
  if (self->staged)
    cudaFreeHost(self->staged);
  self->staged = NULL;
  self->bytes = 0;
}

static void destroy(void *created) {
  adder *self = created;
  free_buffers(self);
  for (int part = 0; part < self->count && self->members[part].reached; part++)
    cudaEventDestroy(self->members[part].reached);
  if (self->released)
    cudaEventDestroy(self->released);
  if (self->own_hub)
    cudaStreamDestroy(self->own_hub);
  free(self);
}

/* The length and type of a whole slice. The last ones may be shorter, or empty. */
static som_sums whole_slice(const adder *self, som_sums sums) {
  sums.length = som_round_up(som_divide_up(sums.length, self->count), SLICE_ALIGNMENT);
  return sums;
}

static bool take_inbox(adder *self, int part, som_sums sums, som_error *error) {
  member *own = &self->members[part];
  int64_t bytes = 0;
  for (int other = 0; other < self->count; other++)
    bytes += own->sees[other] ? 0 : som_sums_bytes(whole_slice(self, sums));
  if (bytes == 0)
    return true;
  if (!select_device(self, part, error))
    return false;
  cudaError_t status = cudaMalloc((void **)&own->inbox, (size_t)bytes);
  if (status != cudaErrorMemoryAllocation)
    return som_cuda_check(status, "allocating room for other GPUs' sums", error);
  cudaGetLastError(); /* or the next launch would find it among its own errors */
  return som_unsupported(error, "GPU %d has no room for other GPUs' sums; use `collective: host`",
                         own->device);
}

static bool prepare(void *created, const som_device_sums *parts, som_error *error) {
  adder *self = created;
  int64_t bytes = som_sums_bytes(parts->own);
  for (int part = 1; part < self->count; part++)
    if (som_sums_bytes(parts[part].own) != bytes)
      return som_fail(error, "the engines' sums differ in length, so they cannot be added");
  if (self->bytes == bytes)
    return true;
  free_buffers(self);
  bool ok = !self->ranks.reduce || !self->ranks.on_host ||
            som_cuda_check(cudaHostAlloc(&self->staged, (size_t)bytes, cudaHostAllocPortable),
                           "pinning host memory", error);
  for (int part = 0; ok && part < self->count; part++)
    ok = take_inbox(self, part, parts->own, error);
  self->bytes = ok ? bytes : 0;
  return ok;
}

static cudaStream_t hub_of(const adder *self, const som_device_sums *parts) {
  return self->own_hub ? self->own_hub : parts->stream;
}

static bool ordered(cudaError_t status, som_error *error) {
  return som_cuda_check(status, "ordering the engines' streams", error);
}

/* `waiting` waits for all that is now in the engines' streams. A wait is for what its event held at
 * the call, so the event can be recorded again at once. */
static bool follow_engines(const adder *self, const som_device_sums *parts, cudaStream_t waiting,
                           som_error *error) {
  bool ok = true;
  for (int part = 0; ok && part < self->count; part++)
    ok = parts[part].stream == waiting ||
         (select_device(self, part, error) &&
          ordered(cudaEventRecord(self->members[part].reached, parts[part].stream), error) &&
          ordered(cudaStreamWaitEvent(waiting, self->members[part].reached, 0), error));
  return ok;
}

/* The engines' streams wait for all that is now in the hub. */
static bool follow_hub(const adder *self, const som_device_sums *parts, som_error *error) {
  cudaStream_t hub = hub_of(self, parts);
  bool ok = select_device(self, 0, error) && ordered(cudaEventRecord(self->released, hub), error);
  for (int part = 0; ok && part < self->count; part++)
    ok = parts[part].stream == hub ||
         ordered(cudaStreamWaitEvent(parts[part].stream, self->released, 0), error);
  return ok;
}

static bool meet(const adder *self, const som_device_sums *parts, som_error *error) {
  return follow_engines(self, parts, hub_of(self, parts), error) && follow_hub(self, parts, error);
}

static bool copy(void *to, const void *from, som_sums shape, cudaStream_t stream,
                 som_error *error) {
  return som_cuda_check(
      cudaMemcpyAsync(to, from, (size_t)som_sums_bytes(shape), cudaMemcpyDefault, stream),
      "copying the sums", error);
}

/* Into the totals of the first `receivers` engines. Those that the engine cannot see get a copy
 * from its own. */
static bool add_slice(const adder *self, const som_device_sums *parts, int part, int receivers,
                      som_error *error) {
  const member *own = &self->members[part];
  cudaStream_t stream = parts[part].stream;
  som_sums slice = whole_slice(self, parts->own);
  int64_t room = som_sums_bytes(slice), offset = part * room;
  slice.length = som_min(slice.length, parts->own.length - part * slice.length);
  if (slice.length <= 0)
    return true;
  som_addition arrays = {.term_count = self->count};
  char *inbox = own->inbox;
  bool ok = select_device(self, part, error);
  for (int other = 0; ok && other < self->count; other++) {
    arrays.terms[other] = (const char *)parts[other].own.values + offset;
    if (!own->sees[other]) {
      ok = copy(inbox, arrays.terms[other], slice, stream, error);
      arrays.terms[other] = inbox;
      inbox += room;
    } else if (other < receivers || (other == part && own->inbox)) {
      arrays.totals[arrays.total_count++] = (char *)parts[other].total + offset;
    }
  }
  if (!ok)
    return false;
  som_launch_addition(&arrays, slice, stream);
  ok = som_cuda_check(cudaGetLastError(), "launching the kernel that adds the sums", error);
  for (int other = 0; ok && other < receivers; other++)
    ok = own->sees[other] || copy((char *)parts[other].total + offset,
                                  (char *)parts[part].total + offset, slice, stream, error);
  return ok;
}

static bool add_slices(const adder *self, const som_device_sums *parts, int receivers,
                       som_error *error) {
  bool ok = meet(self, parts, error);
  for (int part = 0; ok && part < self->count; part++)
    ok = add_slice(self, parts, part, receivers, error);
  return ok;
}

/* From `sums` on the first device, to the first engine's total. */
static bool reduce_in_hub(const adder *self, const som_device_sums *parts, som_sums sums,
                          som_error *error) {
  const som_reducer *ranks = &self->ranks;
  cudaStream_t hub = hub_of(self, parts);
  if (!follow_engines(self, parts, hub, error) || !select_device(self, 0, error))
    return false;
  if (!ranks->on_host)
    return ranks->reduce(ranks->context, sums, parts->total, hub, error);
  som_sums staged = {sums.type, sums.length, self->staged};
  return copy(self->staged, sums.values, sums, hub, error) &&
         som_cuda_check(cudaStreamSynchronize(hub), "running the kernels", error) &&
         ranks->reduce(ranks->context, staged, self->staged, NULL, error) &&
         copy(parts->total, self->staged, sums, hub, error);
}

/* The first engine then waits for the copies, since its next epoch may overwrite their source. */
static bool hand_out_total(const adder *self, const som_device_sums *parts, som_error *error) {
  bool ok = follow_hub(self, parts, error);
  for (int part = 1; ok && part < self->count; part++)
    ok = select_device(self, part, error) &&
         copy(parts[part].total, parts->total, parts->own, parts[part].stream, error);
  return ok && follow_engines(self, parts, parts->stream, error);
}

static bool add(void *created, const som_device_sums *parts, som_error *error) {
  const adder *self = created;
  if (!self->ranks.reduce)
    return add_slices(self, parts, self->count, error) && meet(self, parts, error);
  som_sums sums = parts->own;
  if (self->count > 1) {
    if (!add_slices(self, parts, 1, error))
      return false;
    sums.values = parts->total;
  }
  return reduce_in_hub(self, parts, sums, error) && hand_out_total(self, parts, error);
}

const som_adder som_cuda_adder = {create, destroy, prepare, add};
