/* The screen of the groups. A lane has all of one group's scores for two rows, and so finds the
 * group's contenders without a shuffle. It holds those of one group in registers, and lists them as
 * a doubt only if the row turns out to have others. */
#include "impl/cuda_fast/group_deciding.cuh"
#include "impl/cuda_fast/panel_stream.cuh"

namespace {

/* One lane's view of one row. `limit` is the same in the row's four lanes. */
struct screened_row {
  row_errors errors;
  float limit;
  unsigned long long members;
  int group;
  float lower;
  bool listed; /* this lane has listed a doubt, or another block may */

  __device__ bool stands() const {
    return members && lower <= limit;
  }
};

template <int NODES> struct screen_judge {
  static constexpr int MEMBERS = NODES / QUAD;
  using products = typename panel_stream<NODES>::products;

  const fast_view &view;
  const fast_groups &groups;
  bool pruned;
  int doubt_count = 0;
  screened_row rows[2] = {};

  __device__ int64_t list_number() const {
    return (int64_t)blockIdx.x * SCREEN_WARPS + threadIdx.x / WARP;
  }

  __device__ void start_block(const stage_head<NODES> &head) {
#pragma unroll
    for (int row = 0; row < 2; row++)
      rows[row] = {row_errors(head.row_sizes[place_in_block(row)], groups.steps),
                   pruned ? limit_from(head.limits[place_in_block(row)]) : INFINITY,
                   0,
                   0,
                   0,
                   groups.splits > 1};
  }

  /* What the warp's list has no room for is decided here. */
  __device__ void list_doubts(int block, bool of_first_row, bool of_second_row) {
    if (!__any_sync(ALL_LANES, of_first_row || of_second_row))
      return;
#pragma unroll 1
    for (int row = 0; row < 2; row++) {
      fast_doubt doubt = {row ? rows[1].members : rows[0].members,
                          block * BLOCK_ROWS + place_in_block(row),
                          row ? rows[1].group : rows[0].group, row ? rows[1].lower : rows[0].lower};
      bool has_one = (row ? of_second_row : of_first_row) && doubt.position < view.rows;
      unsigned lanes = __ballot_sync(ALL_LANES, has_one);
      int place = doubt_count + __popc(lanes & ((1U << lane_index()) - 1));
      bool fits = place < groups.list_length;
      if (has_one && fits)
        groups.doubts[list_number() * groups.list_length + place] = doubt;
      doubt_count = min(doubt_count + __popc(lanes), groups.list_length);
      if (__any_sync(ALL_LANES, has_one && !fits))
        decide_leanly(view, groups, doubt, has_one && !fits);
    }
  }

  /* A bit for each member whose offset's sum is at least `least`. Each step shifts in a sign. */
  __device__ static unsigned long long members_from(products &sums, int row, float least) {
    unsigned below[4] = {};
#pragma unroll
    for (int member = MEMBERS - 1; member >= 0; member--)
      below[member / 16] = __funnelshift_l(
          __float_as_uint((member ? sum_of(sums, row, member) : 0) - least), below[member / 16], 1);
    unsigned low = ~(below[1] << 16 | below[0]), high = ~(below[3] << 16 | below[2]);
    return MEMBERS > 32 ? (unsigned long long)high << 32 | low : low;
  }

  /* The anchor's own offset has a sum of 0. */
  __device__ static float best_offset(products &sums, int row) {
    int bits[2] = {};
#pragma unroll
    for (int member = 0; member < MEMBERS; member += 2)
      bits[member / 2 % 2] =
          greatest_bits(bits[member / 2 % 2], member ? sum_of(sums, row, member) : 0,
                        sum_of(sums, row, member + 1));
    return __uint_as_float((unsigned)max(bits[0], bits[1]));
  }

  __device__ static group_facts read_facts(const panel_facts<NODES> &facts) {
    return facts.groups[lane_index() % QUAD];
  }

  __device__ void judge_panel(int block, int panel, group_facts facts, products &sums) {
    float bests[2], fines[2], lowers[2], uppers[2];
#pragma unroll
    for (int row = 0; row < 2; row++) {
      row_errors errors = rows[row].errors;
      float span = errors.size + facts.anchor_size + facts.offset_size;
      fines[row] = errors.slope * facts.offset_size + facts.offset_error +
                   float_rounding(view.dims) * span * span;
      float error = errors.slope * facts.anchor_size + facts.anchor_error + fines[row];
      bests[row] = best_offset(sums, row);
      float score = -2 * (sum_of(sums, row, 0) + bests[row]);
      lowers[row] = score - error, uppers[row] = score + error;
    }
    if (!__any_sync(ALL_LANES, lowers[0] <= rows[0].limit || lowers[1] <= rows[1].limit))
      return;
    unsigned long long members[2] = {};
#pragma unroll
    for (int row = 0; row < 2; row++)
      rows[row].limit = fminf(rows[row].limit, quad_least(uppers[row]));
#pragma unroll
    for (int row = 0; row < 2; row++)
      if (lowers[row] <= rows[row].limit)
        members[row] = members_from(sums, row, bests[row] - fines[row]);
    bool displaced[] = {members[0] && rows[0].stands(), members[1] && rows[1].stands()};
    list_doubts(block, displaced[0], displaced[1]);
#pragma unroll
    for (int row = 0; row < 2; row++) {
      screened_row &own = rows[row];
      own.listed |= displaced[row];
      if (members[row])
        own.members = members[row], own.group = panel * QUAD + lane_index() % QUAD,
        own.lower = lowers[row];
    }
  }

  __device__ void finish_block(int block) {
    bool doubts[2];
#pragma unroll
    for (int row = 0; row < 2; row++) {
      const screened_row &own = rows[row];
      int position = block * BLOCK_ROWS + place_in_block(row);
      bool in_doubt = quad_sum(own.listed ? 2 : own.stands() ? __popcll(own.members) : 0) > 1;
      if (in_doubt && lane_index() % QUAD == 0)
        atomicMax(groups.limits + position, limit_bits(own.limit));
      if (!in_doubt && own.stands())
        groups.leaders[position] = own.group * MEMBERS + __ffsll((long long)own.members) - 1;
      doubts[row] = in_doubt && own.stands();
    }
    list_doubts(block, doubts[0], doubts[1]);
  }
};

/* The blocks that share a block of rows take every `splits`th panel each. */
template <int NODES>
__device__ void plan_screen(const fast_view &view, panel_stream<NODES> &stream) {
  const fast_groups &groups = stream.groups;
  bool pruned = prunes_now(groups);
  unsigned own_panels = 0, products = 0;
  for (int panel = (int)blockIdx.x % groups.splits; panel < WARP; panel += groups.splits)
    own_panels |= 1U << panel;
  for (int block = (int)blockIdx.x / groups.splits; block * BLOCK_ROWS < view.rows;
       block += (int)gridDim.x / groups.splits)
    for (int first = 0; first < groups.panels; first += WARP) {
      unsigned bits = pruned ? groups.wanted[(int64_t)block * wanted_words(groups) + first / WARP]
                             : ALL_LANES >> max(0, first + WARP - groups.panels);
      for (bits &= own_panels; bits; bits &= bits - 1, products++)
        stream.fetch(block, first + __ffs((int)bits) - 1, pruned);
    }
  if (pruned && stream.warp == SCREEN_WARPS)
    atomicAdd(&groups.survival->products, (unsigned long long)products);
}

/* Its bound on threads tells the host whether it is the empty one. */
template <int NODES>
__global__ void __launch_bounds__(HAS_WARPGROUPS ? stream_threads(NODES) : WARP,
                                  resident_blocks(NODES))
    screen_groups(const __grid_constant__ fast_view view,
                  const __grid_constant__ fast_groups groups) {
  if constexpr (HAS_WARPGROUPS)
    run_stream<NODES>(
        groups, [&](panel_stream<NODES> &stream) { plan_screen(view, stream); },
        [&](panel_stream<NODES> &stream) {
          screen_judge<NODES> judge = {view, groups, prunes_now(groups)};
          stream.follow(judge);
          if (lane_index() == 0)
            groups.doubt_counts[judge.list_number()] = judge.doubt_count;
        });
}

auto kernel_for(const fast_groups &groups) {
  return groups.panel_nodes == WIDE_PANEL ? screen_groups<WIDE_PANEL> : screen_groups<NARROW_PANEL>;
}

} // namespace

bool fast_has_group_screen(void) {
  cudaFuncAttributes attributes = {};
  return cudaFuncGetAttributes(&attributes, screen_groups<WIDE_PANEL>) == cudaSuccess &&
         attributes.maxThreadsPerBlock > WARP;
}

bool fast_prepare_group_screen(const cuda_fast *self, som_error *error) {
  return allow_stream(self, kernel_for(self->groups), error);
}

void fast_screen_groups(cuda_fast *self) {
  launch(self, kernel_for(self->groups), stream_shape(self->groups), self->view, self->groups);
}
