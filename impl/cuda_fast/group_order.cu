/* The groups of a first codebook, whose neighbours on the grid may be nothing alike. The nodes are
 * sorted along a direction in which they spread, then each half along its own, and so on down to
 * the groups. A poor order costs time, and never changes the result. */
#include "impl/cuda_fast/groups.cuh"
#include "impl/cuda_fast/sorting.cuh"

#include <utility>

namespace {

constexpr int MEMBERS = WIDE_PANEL / QUAD, PART_THREADS = 1024, SAMPLES = PART_THREADS / WARP;

/* The slots are cut into parts of `length`, the last of which may be short. */
struct halving {
  int32_t *nodes, *sorted;
  float *keys;
  int2 *ends; /* of each part's direction */
  int64_t length;
};

/* (node - from).(to - from) */
template <int TEAM> __device__ float along(const fast_view &view, int node, int2 ends) {
  const float *own = view.codebook + (int64_t)node * view.dims,
              *from = view.codebook + (int64_t)ends.x * view.dims,
              *to = view.codebook + (int64_t)ends.y * view.dims;
  float sum = 0;
#pragma unroll 4
  for (int column = lane_index() % TEAM; column < view.dims; column += TEAM)
    sum += (own[column] - from[column]) * view.scale * ((to[column] - from[column]) * view.scale);
  return team_sum<TEAM>(sum);
}

/* A block to a part, and a warp to a sample. The ends are the sample furthest from the first, and
 * the one furthest from that. */
__global__ void __launch_bounds__(PART_THREADS) find_ends(fast_view view, halving level) {
  follow_previous_kernel();
  __shared__ som_key furthest[2][SAMPLES];
  int64_t first = blockIdx.x * level.length, count = min(level.length, view.nodes - first);
  int warp = (int)threadIdx.x / WARP, sample = level.nodes[first + count * warp / SAMPLES];
  int2 ends = make_int2(0, level.nodes[first]);
  for (auto &keys : furthest) {
    som_key key = make_key(-along<WARP>(view, sample, make_int2(ends.y, sample)), sample);
    if (lane_index() == 0)
      keys[warp] = key;
    __syncthreads();
    ends = make_int2(ends.y, key_node(warp_least(keys[lane_index()])));
  }
  if (threadIdx.x == 0)
    level.ends[blockIdx.x] = ends;
}

template <int TEAM> __global__ void find_keys(fast_view view, halving level) {
  follow_previous_kernel();
  int64_t slot = min(thread_index() / TEAM, (int64_t)view.nodes - 1);
  float key = along<TEAM>(view, level.nodes[slot], level.ends[slot / level.length]);
  if (thread_index() == slot * TEAM)
    level.keys[slot] = key;
}

/* A block to a part: a counting sort, with a bin to each thread. */
__global__ void __launch_bounds__(PART_THREADS) sort_parts(fast_view view, halving level) {
  follow_previous_kernel();
  __shared__ int starts[PART_THREADS];
  __shared__ float2 extents[SAMPLES];
  int64_t first = blockIdx.x * level.length;
  int count = (int)min(level.length, view.nodes - first), thread = (int)threadIdx.x;
  auto for_each_key = [&](auto work) {
#pragma unroll 4
    for (int index = thread; index < count; index += PART_THREADS)
      work(index, level.keys[first + index]);
  };
  float most = -INFINITY, least = INFINITY;
  for_each_key([&](int, float key) { most = fmaxf(most, key), least = fminf(least, key); });
  float2 extent = make_float2(warp_most(most), warp_most(-least));
  if (lane_index() == 0)
    extents[thread / WARP] = extent;
  starts[thread] = 0;
  __syncthreads();
  most = warp_most(extents[lane_index()].x), least = -warp_most(extents[lane_index()].y);
  float per_key = PART_THREADS / (most - least);
  auto bin = [&](float key) {
    return starts + (int)fminf(fmaxf((key - least) * per_key, 0), PART_THREADS - 1);
  };
  for_each_key([&](int, float key) { atomicAdd(bin(key), 1); });
  __syncthreads();
  int own = starts[thread];
  starts[thread] = sum_through(own) - own;
  __syncthreads();
  for_each_key([&](int index, float key) {
    level.sorted[first + atomicAdd(bin(key), 1)] = level.nodes[first + index];
  });
}

/* A group's middle node becomes its anchor. */
__global__ void place_sorted(fast_view view, const int32_t *sorted, fast_slots slots) {
  follow_previous_kernel();
  if (thread_index() >= view.nodes)
    return;
  int slot = (int)thread_index(), member = slot % MEMBERS, first = slot - member;
  int middle = min(MEMBERS, view.nodes - first) / 2;
  int node = sorted[first + (member == 0 ? middle : member == middle ? 0 : member)];
  slots.slot_nodes[slot] = node;
  slots.node_slots[node] = slot;
}

} // namespace

void fast_lay_out_likeness(const fast_view &view, fast_groups &groups, fast_memory *memory) {
  take(memory, groups.likeness, 2 * parts(view.nodes, MEMBERS) + 5 * (int64_t)view.nodes);
}

fast_slots fast_place_by_likeness(cuda_fast *self) {
  const fast_view &view = self->view;
  int64_t nodes = view.nodes;
  int32_t *room = self->groups.likeness + 2 * parts(nodes, MEMBERS), *spare = room + nodes;
  halving level = {self->groups.by_curve.slot_nodes, room, reinterpret_cast<float *>(spare + nodes),
                   reinterpret_cast<int2 *>(self->groups.likeness), MEMBERS};
  while (level.length < nodes)
    level.length *= 2;
  bool is_short = view.dims <= FAST_SHORT_COLUMNS;
  for (; level.length > MEMBERS; level.length /= 2) {
    shape by_part = {(unsigned)parts(nodes, level.length), PART_THREADS};
    launch(self, find_ends, by_part, view, level);
    launch(self, is_short ? find_keys<QUAD> : find_keys<WARP>,
           {blocks_for(nodes * (is_short ? QUAD : WARP)), THREADS}, view, level);
    launch(self, sort_parts, by_part, view, level);
    level.nodes = level.sorted;
    std::swap(level.sorted, spare);
  }
  fast_slots slots = {room + 3 * nodes, room + 4 * nodes};
  launch(self, place_sorted, {blocks_for(nodes), THREADS}, view, level.nodes, slots);
  return slots;
}
