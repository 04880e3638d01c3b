/* The codebook as the search of short rows reads it: tiles of 32 nodes along the grid's curve, each
 * weight split into two float16 terms and laid out as tensor-core fragments. Each tile has a ball
 * around its nodes, and the balls' centres form tiles of their own. */
#ifndef SOM_CUDA_FAST_TILES_CUH
#define SOM_CUDA_FAST_TILES_CUH

#include "impl/cuda_fast/common.cuh"

/* A tile is EIGHTS fragments of eight nodes for each step of 16 columns. */
constexpr int TILE = 32, EIGHTS = TILE / 8, LANE_NODES = 2 * EIGHTS;
/* Covers the roundings in a ball's radius and in the test itself. */
constexpr float BALL_MARGIN = 1.0001F;
constexpr int POINT_COLUMNS = 2;

/* With X and M the lengths of a centred row and node, a score |m|^2 - 2 x.m stands for the deciding
 * distance less |x|^2 within product (2XM + M^2) + rounding (X + M)^2. Both lengths are taken
 * `floor` too long, which covers what float16 loses to underflow. With gaps there are twice as many
 * products, and the underflow of the nodes' squares adds `squares`. */
struct tile_errors {
  float product, rounding, floor, squares;
};

__host__ __device__ constexpr tile_errors errors_for(int steps, bool gaps) {
  return {(float)((gaps ? 2 : 1) * (steps + 1)) * TENSOR_STEP_ERROR,
          (float)(4 * steps + 8) * 0x1p-23F, (float)(steps + 1) / 32,
          gaps ? (float)(steps * STEP_COLUMNS) * SQUARE_UNDERFLOW : 0};
}

/* What keeps a squared length, less this share, under the distance that it is part of. */
__host__ __device__ constexpr float ball_slack(tile_errors errors) {
  return 1 - 4 * (errors.product + errors.rounding);
}

__device__ inline int64_t fragment_index(int64_t tile, int eight, int step, int steps) {
  return ((tile * EIGHTS + eight) * steps + step) * WARP + lane_index();
}

/* Where a node's numbers are kept within its tile, so that each lane's eight lie together. */
__device__ inline int lane_order(int node) {
  return node % 8 / 2 * LANE_NODES + node / 8 * 2 + node % 2;
}

/* The node of a tile that this lane's score number `index` belongs to. */
__device__ inline int scored_node(int index) {
  return index / 2 * 8 + lane_index() % 4 * 2 + index % 2;
}

void fast_search_tiles(cuda_fast *self);
/* For rows of at most POINT_COLUMNS. It needs no fragments. */
void fast_search_points(cuda_fast *self);
void fast_pack_points(cuda_fast *self, bool scales);

inline bool fast_packs_when_scaling(const cuda_fast *self) {
  return self->view.cosine && self->searched && self->tiles.points && self->view.rows > 0;
}

#endif
