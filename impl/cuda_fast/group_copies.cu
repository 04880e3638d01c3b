/* The float16 copies of the rows and of the groups, each with its measured rounding. */
#include "impl/cuda_fast/groups.cuh"

namespace {

constexpr int COPYING_BLOCKS = 4;
/* Covers the squares that underflow when a rounding error is measured. */
constexpr float LEAST_LOSS = 0x1p-50F;

__device__ uint4 join(uint2 first, uint2 second) {
  return make_uint4(first.x, first.y, second.x, second.y);
}

/* A vector's squared length, and the squared length of what its rounding lost. */
struct measures {
  float4 lengths = {0, 0, 0, 0}, losses = {0, 0, 0, 0};

  __device__ uint2 round(float4 values) {
    add_squares(lengths, values);
    uint2 rounded = peel(values);
    add_squares(losses, values);
    return rounded;
  }
};

/* Four lanes to a row, so that a warp writes eight rows' items side by side. */
template <bool GAPS>
__global__ void __launch_bounds__(THREADS, COPYING_BLOCKS)
    copy_rows(const __grid_constant__ fast_view view, const __grid_constant__ fast_groups groups,
              bool sorted) {
  follow_previous_kernel();
  if (sorted && !prunes_now(groups))
    return;
  int eights = (GAPS ? 1 : 2) * groups.steps;
  for (int64_t first = thread_index() / WARP * 8; first < view.rows;
       first += gridDim.x * (THREADS / QUAD)) {
    int64_t position = min(first + lane_index() / QUAD, (int64_t)view.rows - 1);
    int row = sorted ? groups.sorting.placed[position].x : (int)position;
    const float *from = view.values + (int64_t)row * view.dims;
    uint4 *to =
        groups.rows + position / BLOCK_ROWS * 2 * groups.steps * BLOCK_ROWS + position % BLOCK_ROWS;
    measures own;
    with_alignment(view.dims, [&](auto aligned) {
#pragma unroll 2
      for (int eight = lane_index() % QUAD; eight < eights; eight += QUAD) {
        float4 low = load_centred(aligned, view, from, 8 * eight),
               high = load_centred(aligned, view, from, 8 * eight + 4);
        to[(int64_t)eight * BLOCK_ROWS] =
            join(own.round(without_gaps<GAPS>(low)), own.round(without_gaps<GAPS>(high)));
        if (GAPS) {
          low = gap_marks(low), high = gap_marks(high);
          to[(int64_t)(eights + eight) * BLOCK_ROWS] = join(peel(low), peel(high));
        }
      }
    });
    float length = quad_sum(total(own.lengths)), loss = sqrtf(quad_sum(total(own.losses)));
    if (lane_index() % QUAD > 0)
      continue;
    groups.row_sizes[position] = make_float2(length, loss + LEAST_LOSS);
    if (!sorted) /* the last chunk's padding may have left one here */
      groups.limits[position] = 0;
    if (groups.prunes)
      groups.order[position] = row;
  }
}

/* What a team finds as it copies an anchor or an offset. */
struct node_facts {
  float bias, size, length, error;
};

__device__ float magnitudes(float4 values) {
  return (fabsf(values.x) + fabsf(values.y)) + (fabsf(values.z) + fabsf(values.w));
}

template <bool GAPS> struct node_copier {
  measures own;
  float4 biases = {0, 0, 0, 0};
  float term_sizes = 0, term_losses = 0;

  /* An anchor is an offset from a `base` of zero. A column with no value has a base that is a gap.
   */
  __device__ void add(float4 offset, float4 base, uint2 &rounded, uint2 &rounded_terms) {
    auto known = [](float value, float base) { return GAPS && isnan(base) ? 0 : value; };
    offset = without_gaps<GAPS>(make_float4(known(offset.x, base.x), known(offset.y, base.y),
                                            known(offset.z, base.z), known(offset.w, base.w)));
    base = without_gaps<GAPS>(base);
    float4 terms =
        make_float4(offset.x * fmaf(2, base.x, offset.x), offset.y * fmaf(2, base.y, offset.y),
                    offset.z * fmaf(2, base.z, offset.z), offset.w * fmaf(2, base.w, offset.w));
    biases =
        make_float4(biases.x + terms.x, biases.y + terms.y, biases.z + terms.z, biases.w + terms.w);
    rounded = own.round(offset);
    if (!GAPS)
      return;
    term_sizes += magnitudes(terms);
    terms = make_float4(terms.x * SQUARE_SCALE, terms.y * SQUARE_SCALE, terms.z * SQUARE_SCALE,
                        terms.w * SQUARE_SCALE);
    rounded_terms = peel(terms);
    term_losses += magnitudes(terms);
  }

  template <int TEAM> __device__ node_facts finish(int steps) const {
    float bias = team_sum<TEAM>(total(biases)), squared = team_sum<TEAM>(total(own.lengths));
    float loss = sqrtf(team_sum<TEAM>(total(own.losses))) + LEAST_LOSS;
    float length = sqrtf(squared) + loss, error = TENSOR_STEP_ERROR * fabsf(bias);
    if (GAPS) {
      float lost = term_losses / SQUARE_SCALE, summing = (float)(steps + 1) * TENSOR_STEP_ERROR;
      error += team_sum<TEAM>(lost + summing * (term_sizes + lost));
    }
    if (squared < LARGEST_LENGTH && fabsf(bias) < LARGEST_LENGTH && error < LARGEST_LENGTH)
      return {bias, fmaxf(length, loss / NODE_ROUNDING), length, 1.01F * error};
    return {0, BOUNDLESS, INFINITY, 0};
  }
};

/* A bfloat16 is the upper half of a float, so three of them hold one exactly. */
__device__ uint4 bias_item(float bias) {
  unsigned terms[3];
  float rest = -bias / 4;
  for (unsigned &term : terms) {
    term = __float_as_uint(rest) & 0xffff0000U;
    rest = isinf(rest) ? 0 : rest - __uint_as_float(term);
  }
  return make_uint4(terms[0] | terms[1] >> 16, terms[2], 0, 0);
}

/* Numbers that are not negative order as their bits do. */
__device__ void raise_to(float &figure, float value) {
  atomicMax(reinterpret_cast<unsigned *>(&figure), __float_as_uint(value));
}

/* A slot's place among the nodes, and its anchor's among the anchors. */
template <int NODES> struct slot_place {
  static constexpr int MEMBERS = NODES / QUAD;
  int member, group, panel, place, ball_panel, ball_lane, ball_place;

  __device__ slot_place(const fast_groups &groups, int slot)
      : member(slot % MEMBERS), group(slot / MEMBERS), panel(slot / NODES),
        place(panel_place(group % QUAD, member)), ball_panel(groups.panels + group / NODES),
        ball_lane(group % NODES / MEMBERS), ball_place(panel_place(ball_lane, group % MEMBERS)) {}
};

template <int NODES>
__device__ void note_facts(const fast_groups &groups, slot_place<NODES> at, node_facts found) {
  panel_facts<NODES> &facts = *facts_of<NODES>(groups, at.panel);
  group_facts &own = facts.groups[at.group % QUAD];
  facts.biases[at.place] = bias_item(found.bias);
  if (at.member == 0) {
    own.anchor_size = found.size, own.anchor_error = found.error;
  } else {
    raise_to(own.offset_size, found.size);
    raise_to(own.offset_error, found.error);
  }
  if (!groups.prunes)
    return;
  panel_facts<NODES> &balls = *facts_of<NODES>(groups, at.ball_panel);
  if (at.member > 0 || isinf(found.length))
    raise_to(balls.radii[at.panel % at.MEMBERS], found.length);
  if (at.member > 0)
    return;
  balls.biases[at.ball_place] = bias_item(found.bias);
  raise_to(balls.groups[at.ball_lane].anchor_size, found.size);
  raise_to(balls.groups[at.ball_lane].anchor_error, found.error);
}

/* A team to a node. */
template <int NODES, int TEAM, bool GAPS>
__global__ void __launch_bounds__(THREADS)
    copy_nodes(const __grid_constant__ fast_view view, const __grid_constant__ fast_groups groups) {
  follow_previous_kernel();
  bool real = thread_index() / TEAM < view.nodes;
  int slot = real ? (int)(thread_index() / TEAM) : 0, eights = (GAPS ? 1 : 2) * groups.steps;
  slot_place<NODES> at(groups, slot);
  const int32_t *nodes = groups.sorting.slot_nodes;
  const float *anchor = view.codebook + (int64_t)nodes[slot - at.member] * view.dims,
              *node = view.codebook + (int64_t)nodes[slot] * view.dims;
  auto store = [&](int eight, uint4 item) {
    groups.nodes[((int64_t)at.panel * 2 * groups.steps + eight) * NODES + at.place] = item;
    if (at.member == 0 && groups.prunes)
      groups.nodes[((int64_t)at.ball_panel * 2 * groups.steps + eight) * NODES + at.ball_place] =
          item;
  };
  node_copier<GAPS> copier;
  with_alignment(view.dims, [&](auto aligned) {
    for (int eight = lane_index() % TEAM; real && eight < eights; eight += TEAM) {
      uint2 rounded[2], terms[2];
#pragma unroll
      for (int half = 0; half < 2; half++) {
        int column = 8 * eight + 4 * half;
        float4 centred = load_centred(aligned, view, anchor, column),
               offset = load_difference(aligned, node, anchor, column, view.dims, view.scale);
        copier.add(at.member ? offset : centred, at.member ? centred : make_float4(0, 0, 0, 0),
                   rounded[half], terms[half]);
      }
      store(eight, join(rounded[0], rounded[1]));
      if (GAPS)
        store(eights + eight, join(terms[0], terms[1]));
    }
  });
  node_facts found = copier.template finish<TEAM>(groups.steps);
  if (real && lane_index() % TEAM == 0)
    note_facts(groups, at, found);
}

/* A block to a panel. A place that no node takes scores infinity. */
template <int NODES> __global__ void clear_facts(fast_groups groups) {
  follow_previous_kernel();
  facts_of<NODES>(groups, (int)blockIdx.x)->biases[threadIdx.x] = bias_item(INFINITY);
}

template <int NODES, int TEAM> void start_copying(cuda_fast *self) {
  const fast_groups &groups = self->groups;
  if (!self->searched)
    launch(self, clear_facts<NODES>, {(unsigned)all_panels(groups), NODES}, groups);
  launch(self,
         self->view.skips_gaps ? copy_nodes<NODES, TEAM, true> : copy_nodes<NODES, TEAM, false>,
         {blocks_for((int64_t)self->view.nodes * TEAM), THREADS}, self->view, groups);
}

} // namespace

void fast_copy_group_rows(cuda_fast *self, bool sorted) {
  int64_t blocks = std::min(parts(self->view.rows, THREADS / QUAD),
                            (int64_t)self->cuda.multiprocessors * COPYING_BLOCKS * 4);
  launch(self, self->view.skips_gaps ? copy_rows<true> : copy_rows<false>,
         {(unsigned)blocks, THREADS}, self->view, self->groups, sorted);
}

void fast_copy_groups(cuda_fast *self) {
  bool is_short = self->view.dims <= FAST_SHORT_COLUMNS;
  with_panel_nodes(self->groups, [&](auto nodes) {
    (is_short ? start_copying<nodes(), QUAD> : start_copying<nodes(), WARP>)(self);
  });
}
