/* How online training spreads a codebook over a card. It needs no toolchain.
 *
 * A team of threads shares a node, and each thread has some `chunks` of four columns. A block has
 * several teams. If the card has fewer teams than the map has nodes, a step takes several rounds.
 * The team depends on the map and the columns alone, and it fixes the order of a distance's sum. So
 * every plan for one problem gives the same bytes. */
#ifndef SOM_CUDA_FAST_ONLINE_PLAN_H
#define SOM_CUDA_FAST_ONLINE_PLAN_H

#include "impl/som.h"

enum {
  ONLINE_WARP = 32,
  ONLINE_MOST_THREADS = 1024,
  ONLINE_MOST_BLOCKS = 192,
  ONLINE_MOST_CLUSTER_BLOCKS = 16,
  /* In shared memory, for two steps. One more keeps the stimuli's keys in different banks. */
  ONLINE_KEYS_A_STIMULUS = 2 * (ONLINE_WARP + ONLINE_MOST_CLUSTER_BLOCKS + 1),
  ONLINE_MOST_CHUNKS = 8, /* that a thread holds in registers */
  ONLINE_WINDOWS = 3,
  ONLINE_CHUNK_COLUMNS = 4,
  ONLINE_CHUNK_BYTES = 16,
  ONLINE_STATIC_SHARED_BYTES = 1024 /* or less */
};

/* A block has 65536 registers, so one whose threads hold many chunks has fewer threads. */
#define ONLINE_THREADS_FOR(chunks) ((chunks) > 5 ? 768 : ONLINE_MOST_THREADS)

typedef enum {
  ONLINE_AUTO,
  ONLINE_BLOCK,
  ONLINE_CLUSTER,
  ONLINE_GRID,
  ONLINE_SHARED,
  ONLINE_GLOBAL,
  ONLINE_GENERAL
} online_kernel;
#define ONLINE_KERNEL_NAMES "auto|block|cluster|grid|shared|global|general"

typedef enum { ONLINE_ONE_BLOCK, ONLINE_ONE_CLUSTER, ONLINE_WHOLE_GRID } online_span;

typedef struct {
  int64_t nodes, dims, stimuli;
  bool needs_general; /* for cosine, gaps, or squares beyond float32 */
  online_kernel forced;
  int multiprocessors, shared_bytes; /* the latter for one block */
  int cluster_blocks;                /* the most in a cluster; 1 if there are none */
} online_needs;

typedef struct {
  int32_t team, team_bits, chunks; /* the team is that power of two */
  online_span span;
  int32_t blocks, threads, rounds;
  bool general;          /* the kernel that works on the weights where they lie */
  bool in_registers;     /* the weights stay there from step to step */
  int32_t shared_rounds; /* otherwise so many rounds' stay in shared memory */
  int32_t window_steps;  /* so many steps' rows come into shared memory at once; or 0 */
  int32_t record_chunks; /* of a queued row: its pull, and then its padded columns */
  int32_t step_chunks;
  int32_t shared_bytes;
} online_plan;

online_plan online_choose_plan(const online_needs *needs);

#endif
