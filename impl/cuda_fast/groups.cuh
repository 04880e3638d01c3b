/* Many dense rows on Hopper: one float16 product at the full rate of its tensor cores.
 *
 * Neighbours on a smooth map are nearly equal, so float16 cannot tell their scores apart. A group
 * is 64 or 32 nodes that are alike: a run along the grid's curve, or in a first search one that
 * group_order.cu finds. Its first, the anchor c, is stored as it is, and each other node m as its
 * offset d = m - c. A score |m|^2 - 2 x.m is then
 *
 *   (|c|^2 - 2 x.c) + (d.(2c + d) - 2 x.d)
 *
 * Only the first part has an error in proportion to |c|, the coarse one, and it is the same for the
 * whole group. The second part's, the fine one, is in proportion to |d|. With |c| = 5 and |d| =
 * 0.4, the nodes of a group are told apart 12 times as finely as whole nodes would be.
 *
 * A panel is four groups, which is one for each lane of those that share a row's products. Rows and
 * nodes are stored as the tensor cores read them: eight columns of all of a block's rows or a
 * panel's nodes, then the next eight. If gaps are skipped, as many columns again hold a row's marks
 * and the terms of a node's bias, which is its |c|^2 or d.(2c + d). */
#ifndef SOM_CUDA_FAST_GROUPS_CUH
#define SOM_CUDA_FAST_GROUPS_CUH

#include "impl/cuda_fast/common.cuh"

constexpr int BLOCK_ROWS = 128, WIDE_PANEL = 256, NARROW_PANEL = 128;
/* The warps of a block that take products. Each has a list of doubts. */
constexpr int SCREEN_WARPS = BLOCK_ROWS / 16;

/* The rows are sorted at least in every fourth search, counted from the third. */
constexpr int SORTING_PERIOD = 4, FIRST_PERIOD = 2;

/* An error is what a score can lose by its bias, for any row. The offsets' figures are the group's
 * largest. In a panel of anchors, the anchors' figures are the largest of a lane's. */
struct alignas(16) group_facts {
  float anchor_size, offset_size, anchor_error, offset_error;
};

/* A last product, with a matrix of ones, takes half of its bias from each sum. So a sum ends as
 * minus half a score. An item of `biases` is three bfloat16 terms, and is read twice. */
template <int NODES> struct panel_facts {
  uint4 biases[NODES];
  group_facts groups[QUAD];
  float radii[NODES / QUAD]; /* of anchors only: for each panel of nodes, its longest offset */
};

template <int NODES> __device__ panel_facts<NODES> *facts_of(const fast_groups &groups, int panel) {
  return static_cast<panel_facts<NODES> *>(groups.panel_facts) + panel;
}

/* The nodes of one group that may be a row's BMU, and the least that any of them can score. */
struct fast_doubt {
  unsigned long long members;
  int position, group;
  float lower;
};

/* Pruning rests while it saves too little. `products` counts the pairs of a block of rows and a
 * panel that the last screen met. */
struct fast_survival {
  unsigned long long products;
  int rests;
};

/* The searches after this one until the next that sorts the rows on any map. */
__host__ __device__ inline int searches_before_sorting(const fast_groups &groups) {
  return SORTING_PERIOD - 1 - (groups.searches + SORTING_PERIOD - FIRST_PERIOD) % SORTING_PERIOD;
}

/* What float32 can lose in a deciding distance and a score together, as a share of the squared sum
 * of the row's, the anchor's and the offset's sizes. Each is a sum of dims / 4 terms on short rows
 * and dims / 128 on long ones, with fewer than 20 further roundings of 2^-24. */
__host__ __device__ inline float float_rounding(int dims) {
  return (float)((dims <= FAST_SHORT_COLUMNS ? dims / 4 : dims / 128) + 20) * 0x1p-23F;
}

/* A row's length, and what a score can lose in the product for each unit of a node's size. */
struct row_errors {
  float size, slope;

  row_errors() = default;
  __device__ row_errors(float2 sizes, int steps)
      : size(sqrtf(sizes.x) + sizes.y),
        slope(2.02F * (sizes.y + (NODE_ROUNDING + (float)(steps + 1) * TENSOR_STEP_ERROR) * size)) {
  }
};

/* A limit is at least its row's best score. As bits, a lower limit is greater, and 0 is none. */
__device__ inline unsigned limit_bits(float limit) {
  return ~(unsigned)(make_key(limit, 0) >> 32);
}

__device__ inline float limit_from(unsigned bits) {
  return bits == 0 ? INFINITY : __uint_as_float(bits >> 31 ? bits : ~bits ^ 0x80000000U);
}

/* Where the tensor cores want a member of one of a panel's groups. */
__device__ inline int panel_place(int group, int member) {
  return member / 2 * 8 + group * 2 + member % 2;
}

__host__ __device__ inline int ball_panels(const fast_groups &groups) {
  return (int)parts(groups.panels, WIDE_PANEL / QUAD);
}

__host__ __device__ inline int all_panels(const fast_groups &groups) {
  return groups.panels + (groups.prunes ? ball_panels(groups) : 0);
}

/* Calls `work` with the nodes in a panel, as a type. */
template <typename Work> auto with_panel_nodes(const fast_groups &groups, Work work) {
  if (groups.panel_nodes == WIDE_PANEL)
    return work(std::integral_constant<int, WIDE_PANEL>());
  return work(std::integral_constant<int, NARROW_PANEL>());
}

__host__ __device__ inline int wanted_words(const fast_groups &groups) {
  return 2 * ball_panels(groups);
}

__device__ inline bool prunes_now(const fast_groups &groups) {
  return groups.prunes && groups.searches > 0 && groups.survival->rests == 0;
}

__device__ inline int row_at(const fast_groups &groups, int64_t position) {
  return groups.prunes ? groups.order[position] : (int)position;
}

void fast_lay_out_likeness(const fast_view &view, fast_groups &groups, fast_memory *memory);
fast_slots fast_place_by_likeness(cuda_fast *self);

/* With `sorted`, the rows take the order of their last BMUs, unless pruning rests. */
void fast_copy_group_rows(cuda_fast *self, bool sorted);
void fast_copy_groups(cuda_fast *self);

/* Whether the build has the screen for this card. */
bool fast_has_group_screen(void);
bool fast_prepare_group_screen(const cuda_fast *self, som_error *error);
bool fast_prepare_group_balls(const cuda_fast *self, som_error *error);
/* Marks the panels that each block of rows must meet, and gives each row a first limit. */
void fast_test_group_balls(cuda_fast *self);
/* Gives each row a leader, or lists its doubts. */
void fast_screen_groups(cuda_fast *self);
/* Decides the doubts, writes the BMUs, and clears what the next search adds to. */
void fast_settle_groups(cuda_fast *self);

#endif
