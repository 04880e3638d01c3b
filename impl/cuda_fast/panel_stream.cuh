/* Products of blocks of rows and panels, through a ring in shared memory. A few fetching threads
 * all work out which pairs meet, and each has the copy engine fill its own stages, since one alone
 * would not keep up on short rows. Two warpgroups of 64 rows follow them. Each goes at its own
 * pace, so that one can judge its scores while the other's product runs. */
#ifndef SOM_CUDA_FAST_PANEL_STREAM_CUH
#define SOM_CUDA_FAST_PANEL_STREAM_CUH

#include "impl/cuda_fast/groups.cuh"
#include "impl/cuda_fast/warpgroup.cuh"

constexpr int MOST_STAGES = 8, MOST_DEPTH = 4;

/* A wide panel's sums need the registers that only a whole third warpgroup can hand over. A narrow
 * one's leave room for a second block, which hides the waits of the first. */
__host__ __device__ constexpr int fetching_warps(int panel_nodes) {
  return panel_nodes == WIDE_PANEL ? WARPGROUP / WARP : 2;
}

__host__ __device__ constexpr int stream_threads(int panel_nodes) {
  return (SCREEN_WARPS + fetching_warps(panel_nodes)) * WARP;
}

__host__ __device__ constexpr int resident_blocks(int panel_nodes) {
  return panel_nodes == WIDE_PANEL ? 1 : 2;
}

/* A pair's last stage has these, before its steps of the rows and of the nodes. */
template <int NODES> struct alignas(128) stage_head {
  panel_facts<NODES> facts;
  float2 row_sizes[BLOCK_ROWS]; /* these two come with a block's first panel */
  unsigned limits[BLOCK_ROWS];
  int block, panel; /* in its first stage too. A negative block ends the stream */
};

template <int NODES> __host__ __device__ constexpr int stage_bytes(int depth) {
  return (int)sizeof(stage_head<NODES>) + depth * 2 * (BLOCK_ROWS + NODES) * (int)sizeof(uint4);
}

/* The sum of a lane's member of a group, for the upper or the lower of its two rows. */
template <int COUNT> __device__ float &sum_of(float (&sums)[COUNT], int row, int member) {
  return sums[member / 2 * 4 + row * 2 + member % 2];
}

/* The place of that row within its block. */
__device__ inline int place_in_block(int row) {
  return (int)threadIdx.x / WARP * 16 + row * 8 + lane_index() / QUAD;
}

struct alignas(128) stream_signals {
  uint4 ones[8];
  uint64_t filled[MOST_STAGES], emptied[MOST_STAGES];
};

template <int NODES> struct panel_stream {
  using products = float[NODES / 2];

  const fast_groups &groups;
  stream_signals &signals;
  int warp;
  int stage = 0, parity = 0, last_block = -1;

  __device__ stage_head<NODES> &head() const {
    return *reinterpret_cast<stage_head<NODES> *>(dynamic_shared<char>() +
                                                  stage * stage_bytes<NODES>(groups.depth));
  }

  __device__ uint4 *stage_rows() const {
    return reinterpret_cast<uint4 *>(&head() + 1);
  }

  __device__ uint4 *stage_nodes() const {
    return stage_rows() + groups.depth * 2 * BLOCK_ROWS;
  }

  __device__ void advance() {
    if (++stage == groups.stages)
      stage = 0, parity ^= 1;
  }

  __device__ bool fetches_stage() const {
    return stage % fetching_warps(NODES) == warp - SCREEN_WARPS;
  }

  __device__ void claim(int block, int panel) const {
    wait_for_phase(signals.emptied + stage, parity ^ 1);
    head().block = block, head().panel = panel;
  }

  __device__ void fetch(int block, int panel, bool limited) {
    constexpr int ROW_BYTES = 2 * BLOCK_ROWS * sizeof(uint4),
                  NODE_BYTES = 2 * NODES * sizeof(uint4);
    for (int step = 0; step < groups.steps; step += groups.depth, advance()) {
      if (!fetches_stage())
        continue;
      claim(block, panel);
      int count = min(groups.depth, groups.steps - step);
      bool last = step + count == groups.steps, fresh = last && block != last_block;
      int fact_bytes = last ? (int)sizeof head().facts : 0,
          size_bytes = fresh ? (int)sizeof head().row_sizes : 0,
          limit_bytes = fresh && limited ? (int)sizeof head().limits : 0;
      uint64_t *barrier = signals.filled + stage;
      arrive_expecting(barrier,
                       count * (ROW_BYTES + NODE_BYTES) + fact_bytes + size_bytes + limit_bytes);
      copy_in_bulk(stage_rows(),
                   groups.rows + ((int64_t)block * groups.steps + step) * 2 * BLOCK_ROWS,
                   count * ROW_BYTES, barrier);
      copy_in_bulk(stage_nodes(), groups.nodes + ((int64_t)panel * groups.steps + step) * 2 * NODES,
                   count * NODE_BYTES, barrier);
      if (fact_bytes)
        copy_in_bulk(&head().facts, facts_of<NODES>(groups, panel), fact_bytes, barrier);
      if (size_bytes)
        copy_in_bulk(head().row_sizes, groups.row_sizes + (int64_t)block * BLOCK_ROWS, size_bytes,
                     barrier);
      if (limit_bytes)
        copy_in_bulk(head().limits, groups.limits + (int64_t)block * BLOCK_ROWS, limit_bytes,
                     barrier);
    }
    last_block = block;
  }

  __device__ void end() const {
    if (!fetches_stage())
      return;
    claim(-1, 0);
    arrive(signals.filled + stage);
  }

  /* Every lane that has read the stage arrives itself, so that racecheck can follow the order. */
  __device__ void release(int used) const {
    arrive(signals.emptied + used);
  }

  /* Each count of steps has its own straight code, which the tensor cores can run without a gap. */
  template <bool FIRST, bool LAST, int MOST = MOST_DEPTH>
  __device__ void start_steps(products &sums, int count) const {
    if constexpr (MOST > 1)
      if (count < MOST)
        return start_steps<FIRST, LAST, MOST - 1>(sums, count);
    uint64_t rows = operand_at(stage_rows() + warp / (WARPGROUP / WARP) * 64, BLOCK_ROWS),
             nodes = operand_at(stage_nodes(), NODES);
    begin_products();
    start_product<!FIRST>(sums, rows, nodes);
#pragma unroll
    for (int step = 1; step < MOST; step++)
      start_product<true>(sums, rows += 2 * BLOCK_ROWS, nodes += 2 * NODES);
    if (LAST)
      start_adding(sums, signals.ones, head().facts.biases);
    commit_products();
  }

  /* Returns the stage that was left. */
  __device__ int await_next() {
    int left = stage;
    advance();
    wait_for_phase(signals.filled + stage, parity);
    return left;
  }

  /* Leaves the stream at the pair's last stage, with its products still running. */
  __device__ void multiply(products &sums) {
    if (groups.steps == groups.depth)
      return start_steps<true, true>(sums, groups.depth);
    start_steps<true, false>(sums, groups.depth);
    int steps = groups.steps - groups.depth;
    for (; steps > groups.depth; steps -= groups.depth) {
      int left = await_next();
      start_steps<false, false>(sums, groups.depth);
      wait_for_earlier_products();
      release(left);
    }
    int left = await_next();
    start_steps<false, true>(sums, steps);
    wait_for_earlier_products();
    release(left);
  }

  /* A judge takes what it needs from a pair's last stage, which is then free before it starts. */
  template <typename Judge> __device__ void follow(Judge &judge) {
    for (wait_for_phase(signals.filled, 0);; await_next()) {
      int block = __shfl_sync(ALL_LANES, head().block, 0);
      bool fresh = block != last_block;
      if (fresh && last_block >= 0)
        judge.finish_block(last_block);
      if (block < 0)
        return;
      products sums;
      multiply(sums);
      if (fresh)
        judge.start_block(head());
      int panel = head().panel;
      auto facts = judge.read_facts(head().facts);
      wait_for_products(sums);
      release(stage);
      judge.judge_panel(block, panel, facts, sums);
      last_block = block;
    }
  }
};

/* The whole of a kernel. `plan(stream)` fetches the pairs, and `work(stream)` follows them. */
template <int NODES, typename Plan, typename Work>
__device__ void run_stream(const fast_groups &groups, Plan plan, Work work) {
  __shared__ stream_signals signals;
  if (threadIdx.x == 0) {
    constexpr unsigned TWO_ONES = 0x3f803f80;
    for (uint4 &item : signals.ones)
      item = make_uint4(TWO_ONES, TWO_ONES, TWO_ONES, TWO_ONES);
    for (int stage = 0; stage < MOST_STAGES; stage++) {
      open_barrier(signals.filled + stage, 1);
      open_barrier(signals.emptied + stage, SCREEN_WARPS * WARP);
    }
    publish_stores();
  }
  __syncthreads();
  follow_previous_kernel();
  panel_stream<NODES> stream = {groups, signals,
                                __shfl_sync(ALL_LANES, (int)threadIdx.x / WARP, 0)};
  if (stream.warp >= SCREEN_WARPS) {
    if constexpr (NODES == WIDE_PANEL)
      give_up_registers<40>();
    if (lane_index() == 0) {
      plan(stream);
      stream.end();
    }
  } else {
    if constexpr (NODES == WIDE_PANEL)
      take_registers<232>();
    work(stream);
  }
}

inline int stage_bytes(const fast_groups &groups) {
  return with_panel_nodes(groups, [&](auto nodes) { return stage_bytes<nodes()>(groups.depth); });
}

inline shape stream_shape(const fast_groups &groups) {
  return {(unsigned)groups.blocks, stream_threads(groups.panel_nodes),
          (size_t)groups.stages * stage_bytes(groups)};
}

/* Engines of one process share a kernel's allowance, so each asks for all that there is. */
template <typename Kernel>
bool allow_stream(const cuda_fast *self, Kernel kernel, som_error *error) {
  return som_cuda_check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                             self->shared_bytes - (1 << 10)),
                        "asking for shared memory", error);
}

#endif
