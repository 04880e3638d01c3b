/* The pruning of the groups. An anchor is a node, so one product with the anchors gives each row an
 * upper bound u on the distance to its BMU. That BMU can be in a panel only if |x - c| <= u + r,
 * where c is the panel's nearest anchor and r its longest offset. Rows are sorted by an earlier
 * BMU, so a block's rows want much the same panels. */
#include "impl/cuda_fast/panel_stream.cuh"

namespace {

/* A lane has the four anchors of each of these panels of nodes. */
constexpr int LANE_PANELS = WIDE_PANEL / QUAD / QUAD;
using ball_stream = panel_stream<WIDE_PANEL>;

struct lane_facts {
  group_facts anchors;
  float radii[LANE_PANELS];
};

struct ball_judge {
  const fast_view &view;
  const fast_groups &groups;
  row_errors errors[2] = {};
  float squares[2] = {}, limits[2] = {};

  __device__ void start_block(const stage_head<WIDE_PANEL> &head) {
#pragma unroll
    for (int row = 0; row < 2; row++) {
      float2 sizes = head.row_sizes[place_in_block(row)];
      errors[row] = row_errors(sizes, groups.steps);
      squares[row] = sizes.x, limits[row] = INFINITY;
    }
  }

  __device__ static lane_facts read_facts(const panel_facts<WIDE_PANEL> &facts) {
    lane_facts own = {facts.groups[lane_index() % QUAD], {}};
#pragma unroll
    for (int index = 0; index < LANE_PANELS; index++)
      own.radii[index] = facts.radii[lane_index() % QUAD * LANE_PANELS + index];
    return own;
  }

  /* A bit for each of the lane's panels that the row may have its BMU in. */
  __device__ unsigned reached(int row, const lane_facts &facts, ball_stream::products &sums) {
    float nearest[LANE_PANELS], best = -INFINITY;
#pragma unroll
    for (int index = 0; index < LANE_PANELS; index++) {
      auto sum = [&](int group) { return sum_of(sums, row, index * QUAD + group); };
      nearest[index] = fmaxf(fmaxf(sum(0), sum(1)), fmaxf(sum(2), sum(3)));
      best = fmaxf(best, nearest[index]);
    }
    float rounding = float_rounding(view.dims), margin = 1.0001F + 8 * rounding;
    float size = errors[row].size, span = size + facts.anchors.anchor_size;
    float error = errors[row].slope * facts.anchors.anchor_size + facts.anchors.anchor_error +
                  rounding * span * span;
    /* A row's squared length is a sum of dims / 16 terms. */
    float of_square = ((float)view.dims / 16 + 8) * 0x1p-23F * size * size;
    limits[row] = fminf(limits[row], quad_least(error - 2 * best));
    float most = sqrtf(fmaxf(limits[row] + squares[row] + of_square, 0)) * margin;
    float base = error + of_square - squares[row];
    unsigned bits = 0;
#pragma unroll
    for (int index = 0; index < LANE_PANELS; index++) {
      float reach = fmaf(facts.radii[index], margin, most);
      if (fmaf(reach, reach, fmaf(2, nearest[index], base)) >= 0)
        bits |= 1U << index;
    }
    return bits;
  }

  __device__ void judge_panel(int block, int panel, const lane_facts &facts,
                              ball_stream::products &sums) {
    int quarter = lane_index() % QUAD;
    unsigned bits = 0;
#pragma unroll
    for (int row = 0; row < 2; row++) {
      unsigned own = reached(row, facts, sums);
      bits |= block * BLOCK_ROWS + place_in_block(row) < view.rows ? own : 0;
    }
    bits <<= quarter % 2 * 16;
    unsigned low = warp_or(quarter < 2 ? bits : 0), high = warp_or(quarter < 2 ? 0 : bits);
    if (lane_index() < 2)
      atomicOr(groups.wanted + (int64_t)block * wanted_words(groups) + 2 * (panel - groups.panels) +
                   lane_index(),
               lane_index() ? high : low);
  }

  __device__ void finish_block(int block) const {
#pragma unroll
    for (int row = 0; row < 2; row++)
      if (lane_index() % QUAD == 0)
        groups.limits[block * BLOCK_ROWS + place_in_block(row)] = limit_bits(limits[row]);
  }
};

/* A block starts among the balls near its last BMUs, where u falls soonest. */
__device__ void plan_balls(const fast_view &view, ball_stream &stream) {
  const fast_groups &groups = stream.groups;
  int count = ball_panels(groups);
  for (int block = (int)blockIdx.x; block * BLOCK_ROWS < view.rows; block += (int)gridDim.x) {
    int home = count > 1
                   ? groups.sorting.placed[block * BLOCK_ROWS].y / (WIDE_PANEL * QUAD * LANE_PANELS)
                   : 0;
    for (int turn = 0; turn < count; turn++)
      stream.fetch(block, groups.panels + (home + turn) % count, false);
  }
}

__global__ void __launch_bounds__(stream_threads(WIDE_PANEL), 1)
    test_balls(const __grid_constant__ fast_view view, const __grid_constant__ fast_groups groups) {
  if constexpr (HAS_WARPGROUPS)
    run_stream<WIDE_PANEL>(
        groups,
        [&](ball_stream &stream) {
          if (prunes_now(groups))
            plan_balls(view, stream);
        },
        [&](ball_stream &stream) {
          ball_judge judge = {view, groups};
          stream.follow(judge);
        });
}

} // namespace

bool fast_prepare_group_balls(const cuda_fast *self, som_error *error) {
  return allow_stream(self, test_balls, error);
}

void fast_test_group_balls(cuda_fast *self) {
  launch(self, test_balls, stream_shape(self->groups), self->view, self->groups);
}
