/* Thousands of online steps in one launch. Every weight belongs to one thread throughout, so it
 * stays in a register, or else in shared memory, and only what fits in neither is read from the
 * card's memory. One step's moves and the next step's distances share a visit to the node, so that
 * is read and written once a step, however many stimuli there are. */
#include "impl/cuda_fast/online_exchange.cuh"
#include "impl/cuda_fast/online_node.cuh"
#include "impl/cuda_fast/online_records.cuh"

namespace {

/* One thread's nodes, one to a round. Weights stay in registers only with one round and one
 * stimulus, and that form is compiled without their loops: on a small map a step is one chain of
 * instructions, each waiting for the last. Further stimuli share a node's load and store. */
template <typename Node, bool IN_REGISTERS> class own_nodes {
public:
  __device__ own_nodes(const online_view &view, float4 *shared) : view(view), shared(shared) {
    if (IN_REGISTERS)
      visit(0, in_global(0));
    for (int round = 0; !IN_REGISTERS && round < view.plan.shared_rounds; round++)
      copy(in_shared(round), in_global(round));
  }

  __device__ void put_back() {
    if (IN_REGISTERS)
      node.store(in_global(0));
    for (int round = 0; !IN_REGISTERS && round < view.plan.shared_rounds; round++)
      copy(in_global(round), in_shared(round));
  }

  /* Moves by the `pulling` records, and measures the `seeking` ones. Lane s has the BMU of stimulus
   * s, and gets the warp's best key for it. Odd turns go backwards, and so start with what the last
   * one left in the cache. */
  template <bool MOVES, bool MEASURES>
  __device__ som_key take_turn(int turn, const float4 *pulling, int bmu, const float4 *seeking) {
    place bmus = place_of(view.grid, bmu);
    if (IN_REGISTERS) {
      if (MOVES)
        move(pulling, bmus);
      return MEASURES ? measure(seeking) : NO_KEY;
    }
    som_key best = NO_KEY;
#pragma unroll 1
    for (int done = 0; done < view.plan.rounds; done++) {
      int round = turn & 1 ? view.plan.rounds - 1 - done : done;
      float4 *home = round < view.plan.shared_rounds ? in_shared(round) : in_global(round);
      visit(round, home);
      if (MOVES && move_by_all(pulling, bmus))
        node.store(home);
      if (MEASURES)
        best = min(best, measure_all(seeking));
    }
    return best;
  }

private:
  __device__ void visit(int round, float4 *home) {
    int shift = view.plan.team_bits;
    node.load(home);
    number = (round * (int)gridDim.x + (int)blockIdx.x) * (view.plan.threads >> shift) +
             ((int)threadIdx.x >> shift);
    spot = place_of(view.grid, number);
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
#pragma unroll 1
    for (int chunk = 0; chunk < view.plan.chunks; chunk++)
      to[chunk * WARP] = from[chunk * WARP];
  }

  __device__ const float4 *own_columns(const float4 *record) const {
    return record + 1 + ((int)threadIdx.x & (view.plan.team - 1));
  }

  /* These two return whether the node has moved. */
  __device__ bool move(const float4 *record, place bmu) {
    float pull = pull_on(view.grid, spot, bmu, pull_of(record));
    node.move(view, own_columns(record), pull, adder);
    return pull > 0;
  }

  __device__ bool move_by_all(const float4 *record, place bmus) {
    bool moved = false;
#pragma unroll 1
    for (int stimulus = 0; stimulus < view.stimuli; stimulus++, record += view.plan.record_chunks)
      moved |= move(record, {__shfl_sync(ALL_LANES, bmus.halves, stimulus),
                             __shfl_sync(ALL_LANES, bmus.row, stimulus)});
    return moved;
  }

  /* Teams past the last node work like the others, but cannot win. */
  __device__ som_key measure(const float4 *record) {
    float distance = adder.sum(node.measure(view, own_columns(record)), view.plan.team);
    return least_key(number < view.nodes ? __float_as_uint(distance) : ~0U, number);
  }

  __device__ som_key measure_all(const float4 *record) {
    som_key own = NO_KEY;
#pragma unroll 1
    for (int stimulus = 0; stimulus < view.stimuli; stimulus++, record += view.plan.record_chunks) {
      som_key key = measure(record);
      own = lane_index() == stimulus ? key : own;
    }
    return own;
  }

  const online_view &view;
  float4 *shared;
  Node node;
  int number = 0;
  place spot = {};
  team_adder adder;
};

template <typename Node, bool IN_REGISTERS>
__global__ void __launch_bounds__(Node::MOST_THREADS, 1)
    take_turns(const __grid_constant__ online_view view, online_turns turns) {
  int stimuli = IN_REGISTERS ? 1 : view.stimuli;
  som_key *keys = dynamic_shared<som_key>();
  auto *windows = reinterpret_cast<float4 *>(keys + stimuli * ONLINE_KEYS_A_STIMULUS);
  key_exchange<IN_REGISTERS> exchange(view, keys);
  record_reader<IN_REGISTERS> records(view, windows, turns.steps);
  own_nodes<Node, IN_REGISTERS> nodes(view, records.end_of_windows());

  const float4 *pulling = records.current();
  int bmu = 0;
  if (turns.searches) {
    som_key best = nodes.template take_turn<false, true>(0, nullptr, 0, pulling);
#pragma unroll 1
    for (int turn = 1;; turn++) {
      records.await_next();
      bmu = exchange.agree(turn - 1, best);
      if (turn == turns.steps)
        break;
      records.advance(turn);
      best = nodes.template take_turn<true, true>(turn, pulling, bmu, records.current());
      pulling = records.current();
    }
    if (blockIdx.x == 0 && (int)threadIdx.x < stimuli)
      view.bmus[threadIdx.x] =
          pull_of(pulling + threadIdx.x * view.plan.record_chunks).reach < 0 ? 0 : bmu;
  } else {
    bmu = view.bmus[min(lane_index(), stimuli - 1)];
  }
  if (turns.moves) {
    nodes.template take_turn<true, false>(turns.steps, pulling, bmu, nullptr);
    nodes.put_back();
  }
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
                               dim3(general_node::MOST_THREADS),
                               (size_t)shared_bytes - ONLINE_STATIC_SHARED_BYTES,
                               nullptr,
                               nullptr,
                               0};
  cudaFuncAttributes attributes = {};
  int blocks = 1;
  bool ok = HAS_MAILBOXES && cudaFuncGetAttributes(&attributes, kernel) == cudaSuccess &&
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
