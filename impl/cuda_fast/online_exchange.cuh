/* How the threads of the online kernel agree on a step's BMUs. Each block finds its best key, and
 * then reads those of all the others. A block can be one step ahead of another, but not two, so
 * steps take two of each buffer in turn.
 *
 * In a cluster, a block writes its key into every block's shared memory. In a larger grid it posts
 * the key on a board in the card's memory, and reads the board until every key there is of this
 * step. That is one write and one read, where a grid's barrier takes several trips to the L2 cache.
 * A key is one word, and is all that passes between blocks, so no fence is needed. A spare bit of
 * it tells this step's key from that of two steps ago. */
#ifndef SOM_CUDA_FAST_ONLINE_EXCHANGE_CUH
#define SOM_CUDA_FAST_ONLINE_EXCHANGE_CUH

#include "impl/cuda_fast/common.cuh"
#include "impl/cuda_fast/online_view.h"

constexpr unsigned STEP_BIT = 1U << 31;
/* A cluster or a cooperative launch runs all its blocks at once. Should a key still never come, the
 * kernel fails, and does not hang the card. */
constexpr int MOST_POLLS = 1 << 25;

/* The warp's least key. Distances are not negative, so their bits order as they do. */
__device__ inline som_key least_key(unsigned distance, unsigned node) {
#if __CUDA_ARCH__ >= 800
  unsigned least = __reduce_min_sync(ALL_LANES, distance);
  return (som_key)least << 32 | __reduce_min_sync(ALL_LANES, distance == least ? node : ~0U);
#else
  return warp_least((som_key)distance << 32 | node);
#endif
}

__device__ inline som_key least_key(som_key key) {
  return least_key((unsigned)(key >> 32), (unsigned)key);
}

/* Relaxed atomics among the card's threads. */
__device__ inline void post(som_key *slot, som_key key) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(slot), "l"(key) : "memory");
}

__device__ inline som_key read_posted(const som_key *slot) {
  som_key key = 0;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(key) : "l"(slot) : "memory");
  return key;
}

__device__ inline som_key least_on_board(const som_key *board, unsigned step_bit) {
  board += lane_index();
#pragma unroll 1
  for (int polls = 0; polls < MOST_POLLS; polls++) {
    som_key keys[ONLINE_MOST_BLOCKS / WARP], least = NO_KEY;
    unsigned stale = 0;
#pragma unroll
    for (int index = 0; index < ONLINE_MOST_BLOCKS / WARP; index++) {
      bool posts = index * WARP + lane_index() < (int)gridDim.x;
      keys[index] = posts ? read_posted(board + index * WARP) : NO_KEY << 32 | step_bit;
    }
#pragma unroll
    for (som_key key : keys)
      least = min(least, key), stale |= (unsigned)key ^ step_bit;
    if (!__any_sync(ALL_LANES, stale & STEP_BIT))
      return least_key(least);
  }
  __trap();
  return 0;
}

#define HAS_MAILBOXES (CUDART_VERSION >= 12010) /* st.async came with that toolkit */

/* A barrier in each block of a cluster, which counts the bytes that are sent to that block. Plans
 * have clusters only from Hopper on. */
struct mailbox {
#if __CUDA_ARCH__ >= 900 && HAS_MAILBOXES
  static __device__ unsigned address(const void *shared) {
    return (unsigned)__cvta_generic_to_shared(shared);
  }

  static __device__ unsigned address_in(int block, const void *shared) {
    unsigned remote = 0;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remote) : "r"(address(shared)), "r"(block));
    return remote;
  }

  static __device__ void meet_cluster() {
    asm volatile("barrier.cluster.arrive;\n barrier.cluster.wait;" ::: "memory");
  }

  __device__ void open() {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(address(this)) : "memory");
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  }

  __device__ void expect(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address(this)),
                 "r"(bytes)
                 : "memory");
  }

  __device__ void send(int block, som_key *slot, som_key key) {
    asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.b64 [%0], %1, [%2];" ::"r"(
                     address_in(block, slot)),
                 "l"(key), "r"(address_in(block, this))
                 : "memory");
  }

  __device__ void wait(unsigned parity) {
    unsigned full = 0;
    for (int polls = 0; !full; polls++) {
      if (polls == MOST_POLLS)
        __trap();
      asm volatile("{ .reg .pred p;\n"
                   "mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 p, [%1], %2;\n"
                   "selp.u32 %0, 1, 0, p; }"
                   : "=r"(full)
                   : "r"(address(this)), "r"(parity)
                   : "memory");
    }
  }
#else
  static __device__ void meet_cluster() {}
  __device__ void open() {}
  __device__ void expect(unsigned) {}
  __device__ void send(int, som_key *, som_key) {}
  __device__ void wait(unsigned) {}
#endif
  uint64_t state;
};

/* Lane s of each warp brings the warp's best key for stimulus s, and gets that stimulus's BMU. With
 * ONE stimulus, every lane does. */
template <bool ONE> class key_exchange {
public:
  /* `keys` is shared memory, as ONLINE_KEYS_A_STIMULUS counts it. */
  __device__ key_exchange(const online_view &view, som_key *keys) : view(view), keys(keys) {
    if (view.plan.span != ONLINE_ONE_CLUSTER)
      return;
    if (threadIdx.x < 2)
      mailboxes()[threadIdx.x].open();
    mailbox::meet_cluster();
  }

  /* No block of a cluster may end while a key is on its way. */
  __device__ void close() const {
    if (view.plan.span == ONLINE_ONE_CLUSTER)
      mailbox::meet_cluster();
  }

  __device__ int agree(int turn, som_key best) const {
    if (lane_index() < stimuli())
      of_warps(turn, lane_index())[warp()] = best;
    __syncthreads();
    return view.plan.span == ONLINE_ONE_BLOCK     ? best_nodes(of_warps(turn, 0), warps())
           : view.plan.span == ONLINE_ONE_CLUSTER ? across_cluster(turn)
                                                  : across_grid(turn);
  }

private:
  __device__ int stimuli() const {
    return ONE ? 1 : view.stimuli;
  }
  static __device__ int warp() {
    return (int)(threadIdx.x / WARP);
  }
  static __device__ int warps() {
    return (int)(blockDim.x / WARP);
  }

  static __device__ mailbox *mailboxes() {
    __shared__ mailbox pair[2];
    return pair;
  }

  /* The warps' keys, and after them those of the cluster's blocks. */
  __device__ som_key *of_warps(int turn, int stimulus) const {
    return keys + stimulus * ONLINE_KEYS_A_STIMULUS + (turn & 1) * (ONLINE_KEYS_A_STIMULUS / 2);
  }

  static __device__ som_key least_of(const som_key *some, int count) {
    return least_key(lane_index() < count ? some[lane_index()] : NO_KEY);
  }

  __device__ int best_nodes(const som_key *some, int count) const {
    int bmu = 0;
#pragma unroll 1
    for (int stimulus = 0; stimulus < stimuli(); stimulus++, some += ONLINE_KEYS_A_STIMULUS) {
      int node = key_node(least_of(some, count));
      bmu = ONE || lane_index() == stimulus ? node : bmu;
    }
    return bmu;
  }

  __device__ int across_cluster(int turn) const {
    mailbox &box = mailboxes()[turn & 1];
#pragma unroll 1
    for (int stimulus = warp(); stimulus < stimuli(); stimulus += warps()) {
      som_key *own = of_warps(turn, stimulus), key = least_of(own, warps());
      if (lane_index() < (int)gridDim.x)
        box.send(lane_index(), own + WARP + blockIdx.x, key);
    }
    if (threadIdx.x == 0)
      box.expect(gridDim.x * stimuli() * sizeof(som_key));
    box.wait(turn >> 1 & 1);
    return best_nodes(of_warps(turn, 0) + WARP, (int)gridDim.x);
  }

  __device__ int across_grid(int turn) const {
    __shared__ int bmus[SOM_MAX_STIMULI];
    som_key *board = view.board + (turn & 1) * stimuli() * ONLINE_MOST_BLOCKS;
    unsigned step_bit = turn & 2 ? 0 : STEP_BIT; /* the board starts with zeros */
#pragma unroll 1
    for (int stimulus = warp(); stimulus < stimuli(); stimulus += warps()) {
      som_key key = least_of(of_warps(turn, stimulus), warps());
      if (lane_index() == 0)
        post(board + stimulus * ONLINE_MOST_BLOCKS + blockIdx.x,
             (key & ~(som_key)STEP_BIT) | step_bit);
    }
#pragma unroll 1
    for (int stimulus = warp(); stimulus < stimuli(); stimulus += warps()) {
      som_key key = least_on_board(board + stimulus * ONLINE_MOST_BLOCKS, step_bit);
      if (lane_index() == 0)
        bmus[stimulus] = (int)((unsigned)key & ~STEP_BIT);
    }
    __syncthreads();
    return bmus[min(lane_index(), stimuli() - 1)];
  }

  const online_view &view;
  som_key *keys;
};

#endif
