/* Thousands of online steps in one launch. Every weight belongs to one thread throughout, so it
 * stays in a register, or else in shared memory, and only what fits in neither is read from the
 * card's memory. One step's moves and the next step's distances share a visit to the node, so that
 * is read and written once a step, however many stimuli there are. */
#include "impl/cuda_fast/online_exchange.cuh"
#include "impl/cuda_fast/online_node.cuh"

namespace {

/* A node's place, as core/grid.h counts it. */
struct place {
  int halves, row;
};

__device__ place place_of(som_grid grid, int node) {
  int row = (int)((unsigned)node / (unsigned)grid.width);
  return {2 * (node - row * grid.width) + (grid.hex ? row & 1 : 0), row};
}

/* The rate times som_weight. */
__device__ float pull_on(som_grid grid, place node, place bmu, online_pull pull) {
  auto across = (unsigned)som_grid_offset(node.halves, bmu.halves, 2 * grid.width, grid.toroid);
  auto down = (unsigned)som_grid_offset(node.row, bmu.row, grid.height, grid.toroid);
  auto quarters = (int64_t)((uint64_t)across * across + (uint64_t)down * down * (grid.hex ? 3 : 4));
  float exponent = (float)quarters * pull.falloff;
  return quarters > pull.reach || exponent > SOM_UNDERFLOW ? 0 : pull.rate * expf(-exponent);
}

__device__ online_pull pull_of(const float4 *record) {
  float4 bits = *record;
  return {bits.x, bits.y,
          (int64_t)((uint64_t)__float_as_uint(bits.w) << 32 | __float_as_uint(bits.z))};
}

/* The queued steps' records, one step after another. They come into shared memory a window at a
 * time. There are two windows, since a step's records are still needed in the next turn. */
class record_reader {
public:
  __device__ const float4 *next(const online_view &view, float4 *windows, int step, int steps) {
    int length = view.stimuli * view.plan.record_chunks, window = view.plan.window_steps * length;
    const float4 *records = view.records + (int64_t)step * length;
    if (window == 0)
      return records;
    offset = step == 0 || offset + length == 2 * window ? 0 : offset + length;
    if (offset == 0 || offset == window) {
      int count = min(view.plan.window_steps, steps - step) * length;
#pragma unroll 2
      for (int chunk = (int)threadIdx.x; chunk < count; chunk += (int)blockDim.x)
        windows[offset + chunk] = records[chunk];
      __syncthreads();
    }
    return windows + offset;
  }

private:
  int offset = 0;
};

/* One thread's nodes, one to a round. */
template <typename Node, bool IN_REGISTERS> class own_nodes {
public:
  __device__ own_nodes(const online_view &view, float4 *shared) : view(view), shared(shared) {
    if (IN_REGISTERS) {
      node.load(in_global(0));
      spot = place_of(view.grid, node_of(0));
    }
    for (int round = 0; !IN_REGISTERS && round < view.plan.shared_rounds; round++)
      copy(in_shared(round), in_global(round));
  }

  __device__ void put_back() {
    if (IN_REGISTERS)
      node.store(in_global(0));
    for (int round = 0; !IN_REGISTERS && round < view.plan.shared_rounds; round++)
      copy(in_global(round), in_shared(round));
  }

  /* Moves by the `pulling` records, whose BMUs lane s has for stimulus s, and measures the
   * `seeking` ones. Either may be null. Lane s gets the warp's best key for stimulus s. Odd turns
   * go backwards, and so start with what the last one left in the cache. */
  __device__ som_key take_turn(int turn, const float4 *pulling, int bmu, const float4 *seeking) {
    place bmu_spot = place_of(view.grid, bmu);
    som_key best = NO_KEY;
    int rounds = IN_REGISTERS ? 1 : view.plan.rounds;
#pragma unroll 1
    for (int done = 0; done < rounds; done++) {
      int round = turn & 1 ? rounds - 1 - done : done;
      float4 *home = round < view.plan.shared_rounds ? in_shared(round) : in_global(round);
      if (!IN_REGISTERS) {
        node.load(home);
        spot = place_of(view.grid, node_of(round));
      }
      if (pulling && move(pulling, bmu_spot) && !IN_REGISTERS)
        node.store(home);
      if (seeking)
        best = min(best, measure(seeking, node_of(round)));
    }
    return best;
  }

private:
  __device__ int node_of(int round) const {
    int shift = __ffs(view.plan.team) - 1;
    return (round * (int)gridDim.x + (int)blockIdx.x) * (view.plan.threads >> shift) +
           ((int)threadIdx.x >> shift);
  }

  __device__ int within_round() const {
    return ((int)threadIdx.x - lane_index()) * view.plan.chunks + lane_index();
  }

  __device__ float4 *in_shared(int round) const {
    return shared + (round * view.plan.threads * view.plan.chunks + within_round());
  }

  __device__ float4 *in_global(int round) const {
    int64_t rounds_before = (int)blockIdx.x * view.plan.rounds + round;
    return view.weights + rounds_before * (view.plan.threads * view.plan.chunks) + within_round();
  }

  __device__ void copy(float4 *to, const float4 *from) const {
    for (int chunk = 0; chunk < view.plan.chunks; chunk++)
      to[chunk * WARP] = from[chunk * WARP];
  }

  __device__ const float4 *own_columns(const float4 *record) const {
    return record + 1 + ((int)threadIdx.x & (view.plan.team - 1));
  }

  /* Returns whether the node has moved. */
  __device__ bool move(const float4 *record, place bmus) {
    bool moved = false;
#pragma unroll 1
    for (int stimulus = 0; stimulus < view.stimuli; stimulus++, record += view.plan.record_chunks) {
      place bmu = {__shfl_sync(ALL_LANES, bmus.halves, stimulus),
                   __shfl_sync(ALL_LANES, bmus.row, stimulus)};
      float pull = pull_on(view.grid, spot, bmu, pull_of(record));
      node.move(view, own_columns(record), pull, adder);
      moved |= pull > 0;
    }
    return moved;
  }

  /* Teams past the last node work like the others, but cannot win. */
  __device__ som_key measure(const float4 *record, int number) {
    som_key own = NO_KEY;
#pragma unroll 1
    for (int stimulus = 0; stimulus < view.stimuli; stimulus++, record += view.plan.record_chunks) {
      float distance = adder.sum(node.measure(view, own_columns(record)), view.plan.team);
      som_key key = least_key(number < view.nodes ? __float_as_uint(distance) : ~0U, number);
      own = lane_index() == stimulus ? key : own;
    }
    return own;
  }

  const online_view &view;
  float4 *shared;
  Node node;
  place spot = {};
  team_adder adder;
};

template <typename Node, bool IN_REGISTERS>
__global__ void __launch_bounds__(ONLINE_MOST_THREADS, 1)
    take_turns(const __grid_constant__ online_view view, online_turns turns) {
  som_key *keys = dynamic_shared<som_key>();
  auto *windows = reinterpret_cast<float4 *>(keys + view.stimuli * ONLINE_KEYS_A_STIMULUS);
  key_exchange exchange(view, keys);
  own_nodes<Node, IN_REGISTERS> nodes(view, windows + 2 * view.plan.window_steps * view.stimuli *
                                                          view.plan.record_chunks);
  record_reader reader;
  bool reports = blockIdx.x == 0 && (int)threadIdx.x < view.stimuli;
  /* A launch that starts with moves follows one that found their BMUs. */
  const float4 *pulling = turns.first > 0 ? view.records : nullptr;
  int bmu = pulling && lane_index() < view.stimuli ? view.bmus[lane_index()] : 0;
#pragma unroll 1
  for (int turn = turns.first; turn <= turns.last; turn++) {
    const float4 *seeking =
        turn < turns.steps ? reader.next(view, windows, turn, turns.steps) : nullptr;
    som_key best = nodes.take_turn(turn, pulling, bmu, seeking);
    if (!seeking)
      break;
    bmu = exchange.agree(turn, best);
    if (turn == turns.steps - 1 && reports)
      view.bmus[threadIdx.x] =
          pull_of(seeking + threadIdx.x * view.plan.record_chunks).reach < 0 ? 0 : bmu;
    pulling = seeking;
  }
  nodes.put_back();
  exchange.close();
}

using turn_kernel = void (*)(online_view, online_turns);

template <int CHUNKS = ONLINE_MOST_CHUNKS> turn_kernel kernel_for(const online_plan &plan) {
  if constexpr (CHUNKS == 0)
    return take_turns<general_node, false>;
  else if (plan.general || plan.chunks != CHUNKS)
    return kernel_for<CHUNKS - 1>(plan);
  else
    return plan.in_registers ? take_turns<held_node<CHUNKS>, true>
                             : take_turns<held_node<CHUNKS>, false>;
}

cudaError_t raise_limits(turn_kernel kernel, int shared_bytes, bool clusters) {
  cudaFuncAttributes attributes = {};
  cudaError_t status = cudaFuncGetAttributes(&attributes, kernel);
  if (status == cudaSuccess && clusters)
    status = cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
  return status != cudaSuccess
             ? status
             : cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    shared_bytes - (int)attributes.sharedSizeBytes);
}

} // namespace

int online_cluster_blocks(int shared_bytes) {
  turn_kernel kernel = take_turns<general_node, false>;
  cudaLaunchConfig_t config = {dim3(ONLINE_MOST_CLUSTER_BLOCKS),
                               dim3(ONLINE_MOST_THREADS),
                               (size_t)shared_bytes - ONLINE_STATIC_SHARED_BYTES,
                               nullptr,
                               nullptr,
                               0};
  cudaFuncAttributes attributes = {};
  int blocks = 1;
  bool ok = cudaFuncGetAttributes(&attributes, kernel) == cudaSuccess &&
            attributes.ptxVersion >= 90 &&
            raise_limits(kernel, shared_bytes, true) == cudaSuccess &&
            cudaOccupancyMaxPotentialClusterSize(&blocks, kernel, &config) == cudaSuccess;
  cudaGetLastError();
  return ok ? std::clamp<int>(blocks, 1, ONLINE_MOST_CLUSTER_BLOCKS) : 1;
}

cudaError_t online_raise_limits(const online_plan *plan, int shared_bytes) {
  return raise_limits(kernel_for(*plan), shared_bytes, plan->span == ONLINE_ONE_CLUSTER);
}

cudaError_t online_take_turns(const online_view *view, online_turns turns, cudaStream_t stream) {
  const online_plan &plan = view->plan;
  cudaLaunchAttribute together = {};
  if (plan.span == ONLINE_ONE_CLUSTER) {
    together.id = cudaLaunchAttributeClusterDimension;
    together.val.clusterDim = {(unsigned)plan.blocks, 1, 1};
  } else {
    together.id = cudaLaunchAttributeCooperative;
    together.val.cooperative = 1;
  }
  cudaLaunchConfig_t config = {
      dim3(plan.blocks), dim3(plan.threads),       (size_t)plan.shared_bytes, stream,
      &together,         plan.blocks > 1 ? 1U : 0U};
  return cudaLaunchKernelEx(&config, kernel_for(plan), *view, turns);
}
