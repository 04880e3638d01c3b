/* What the kernels of online training work on, and how the host starts them. */
#ifndef SOM_CUDA_FAST_ONLINE_VIEW_H
#define SOM_CUDA_FAST_ONLINE_VIEW_H

#include <cuda_runtime_api.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "impl/cuda_fast/online_plan.h"

/* How a row moves the nodes, as in som_neighbourhood. It fills one chunk. A negative reach marks a
 * row that is empty, or that pads a short step. */
typedef struct {
  float rate, falloff;
  int64_t reach;
} online_pull;

typedef struct {
  online_pull pull;
  int64_t row;
} online_stimulus;

/* The bits of the greatest magnitude in the data, and whether a value is missing. */
typedef struct {
  unsigned largest, has_gaps;
} online_survey;

/* A som_grid, made ready for the kernel. A node's row is its number times `reciprocal`, shifted
 * down by `shift`. Without a toroid, the periods are too long to matter. */
typedef struct {
  uint32_t width, reciprocal, shift;
  uint32_t hex, down_factor;
  uint32_t across_period, down_period;
} online_grid;

/* All pointers are to the card. */
typedef struct {
  online_plan plan;
  online_grid grid;
  int32_t dims, nodes, stimuli;
  bool magnitudes, cosine;
  float scale; /* of differences, in the general kernel */

  const float *values;
  const int64_t *row_starts; /* NULL for dense data; otherwise they start at `first_entry` */
  const int32_t *entry_columns;
  int64_t first_entry, entries;
  online_survey *survey;

  online_stimulus *queue;
  float4 *records; /* for each queued stimulus, its pull and its dense, padded row */
  float *codebook;
  float4 *weights;           /* the codebook by block, round, warp, chunk and lane */
  unsigned long long *board; /* each block's best key, by parity of the step and by stimulus */
  int32_t *bmus;
} online_view;

/* Turn t makes the moves of step t - 1, and then finds the BMUs of step t. A launch of one step may
 * leave out its search or its moves, for another launch to do. */
typedef struct {
  int32_t steps;
  bool searches, moves;
} online_turns;

void online_survey_rows(const online_view *view, int multiprocessors, cudaStream_t stream);
/* Makes the records of the first `steps` in the queue, and clears the board. */
void online_gather_rows(const online_view *view, int steps, cudaStream_t stream);
/* Between `codebook` and `weights`. By cosine, packing scales the nodes first. */
void online_pack(const online_view *view, cudaStream_t stream);
void online_unpack(const online_view *view, cudaStream_t stream);

/* In these two, `shared_bytes` is the most that the card gives a block. The first returns the most
 * blocks that a cluster can have, or 1 if the card or the build has no clusters. */
int online_cluster_blocks(int shared_bytes);
cudaError_t online_raise_limits(const online_plan *plan, int shared_bytes);
cudaError_t online_take_turns(const online_view *view, online_turns turns, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
