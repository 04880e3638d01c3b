/* Long dense rows: the float16 copies, and the float32 distances of the rows that the screen leaves
 * in doubt. A team takes each row: a warp, or a whole block if rows are long enough to fill one. */
#include "impl/cuda_fast/halves.cuh"

#include <utility>

namespace {

constexpr int RIVALS = 4, DECIDING_BLOCKS = 3;

/* A row's sizes are its squared length and either its rounding error or, for a node, what it counts
 * for in the screen's bound. A node that only fills its panel can never win. */
template <int TEAM, bool GAPS>
__global__ void __launch_bounds__(THREADS, 4)
    copy_to_halves(fast_view view, fast_halves halves, bool nodes) {
  follow_previous_kernel();
  int64_t row = thread_index() / TEAM;
  int member = (int)threadIdx.x % TEAM;
  float2 *sizes = nodes ? halves.node_sizes : halves.row_sizes;
  if (nodes && member == 0 && row % PANEL == 0)
    halves.doubt_counts[row / PANEL] = 0;
  if (row >= (nodes ? view.nodes : view.rows)) {
    if (nodes && member == 0)
      sizes[row] = make_float2(INFINITY, 0);
    return;
  }
  const float *from = (nodes ? view.codebook : view.values) + row * view.dims;
  auto *to = reinterpret_cast<uint2 *>((nodes ? halves.nodes : halves.rows) +
                                       row / PANEL * halves.steps * PANEL_ITEMS);
  float4 lengths = make_float4(0, 0, 0, 0), losses = lengths;
  int fours = (GAPS ? 4 : 8) * halves.steps;
  auto store = [&](int four, uint2 rounded) {
    to[((int64_t)(four / 8) * PANEL_ITEMS + panel_item((int)(row % PANEL), four % 8 / 2)) * 2 +
       four % 2] = rounded;
  };
  with_alignment(view.dims, [&](auto aligned) {
    for (int first = member; first < fours; first += 2 * TEAM) {
      float4 loaded[] = {load_centred(aligned, view, from, 4 * first),
                         load_centred(aligned, view, from, 4 * (first + TEAM))};
#pragma unroll
      for (int index = 0; index < 2; index++) {
        int four = first + index * TEAM;
        float4 values = without_gaps<GAPS>(loaded[index]);
        if (GAPS && four < fours) {
          float4 second = nodes ? scaled_squares(values) : gap_marks(loaded[index]);
          store(fours + four, peel(second));
        }
        add_squares(lengths, values);
        uint2 rounded = peel(values);
        add_squares(losses, values);
        if (four < fours)
          store(four, rounded);
      }
    }
  });
  float length = team_sum<TEAM>(total(lengths)), loss = sqrtf(team_sum<TEAM>(total(losses)));
  if (member == 0)
    sizes[row] =
        !(length < LARGEST_LENGTH)
            ? make_float2(0, BOUNDLESS)
            : make_float2(length, nodes ? fmaxf(sqrtf(length) + loss, loss / NODE_ROUNDING) : loss);
}

/* The distances that decide, for long rows. The row is read once for COUNT nodes. */
template <int TEAM, int COUNT, bool GAPS>
__device__ som_key best_of(const fast_view &view, int64_t row, const int (&nodes)[RIVALS]) {
  float4 sums[COUNT] = {};
  with_alignment(view.dims, [&](auto aligned) {
    constexpr int STEPS = decltype(aligned)::value ? 2 : 1;
    for (int first = 4 * ((int)threadIdx.x % TEAM); first < view.dims; first += STEPS * 4 * TEAM) {
      float4 values[STEPS], weights[STEPS][COUNT];
#pragma unroll
      for (int step = 0; step < STEPS; step++) {
        values[step] =
            load_four(aligned, view.values + row * view.dims, first + step * 4 * TEAM, view.dims);
#pragma unroll
        for (int index = 0; index < COUNT; index++)
          weights[step][index] =
              load_four(aligned, view.codebook + (int64_t)nodes[index] * view.dims,
                        first + step * 4 * TEAM, view.dims);
      }
      keep_loads_above();
#pragma unroll
      for (int step = 0; step < STEPS; step++)
#pragma unroll
        for (int index = 0; index < COUNT; index++)
          add_squares(sums[index], without_gaps<GAPS>(
                                       difference(aligned, values[step], weights[step][index],
                                                  first + step * 4 * TEAM, view.dims, view.scale)));
    }
  });
  som_key best = NO_KEY;
#pragma unroll
  for (int index = 0; index < COUNT; index++)
    best = min(best, make_key(team_sum<TEAM>(total(sums[index])), nodes[index]));
  return best;
}

/* Takes one node out of a row's candidates, or gives -1. */
__device__ int next_candidate(uint4 &bits, int panel, int nodes) {
  int word = bits.x ? 0 : bits.y ? 1 : bits.z ? 2 : 3;
  unsigned own = bits.x   ? bits.x
                 : bits.y ? bits.y
                 : bits.z ? bits.z
                          : bits.w,
           rest = own & (own - 1);
  bits = make_uint4(word == 0 ? rest : 0, word == 1 ? rest : bits.y, word == 2 ? rest : bits.z,
                    word == 3 ? rest : bits.w);
  return own ? min(panel * PANEL + candidate_node(word, __ffs((int)own) - 1), nodes - 1) : -1;
}

/* Each row in doubt has candidates in the `panels` panels that the screen has just met. */
template <int TEAM, bool GAPS>
__global__ void __launch_bounds__(THREADS, DECIDING_BLOCKS)
    decide(const __grid_constant__ fast_view view, const __grid_constant__ fast_halves halves,
           int first_panel, int panels) {
  follow_previous_kernel();
  int count = halves.doubt_counts[first_panel];
  for (int64_t doubt = thread_index() / TEAM; doubt < count;
       doubt += gridDim.x * (THREADS / TEAM)) {
    int row = halves.doubts[doubt], panel = 0;
    uint4 bits = halves.candidates[(int64_t)row * panels];
    auto next = [&] {
      while (!(bits.x | bits.y | bits.z | bits.w) && panel + 1 < panels)
        bits = halves.candidates[(int64_t)row * panels + ++panel];
      return next_candidate(bits, first_panel + panel, view.nodes);
    };
    som_key best = NO_KEY;
    int first = view.bmus[row];
    for (first = first < 0 ? next() : first; first >= 0; first = next()) {
      int nodes[RIVALS] = {first}, found = 1;
#pragma unroll
      for (int index = 1; index < RIVALS; index++) {
        int node = next();
        nodes[index] = node < 0 ? first : node;
        found += node >= 0;
      }
      best = min(best, found > 2 ? best_of<TEAM, RIVALS, GAPS>(view, row, nodes)
                                 : best_of<TEAM, 2, GAPS>(view, row, nodes));
    }
    if (threadIdx.x % TEAM == 0)
      view.bmus[row] = key_node(best);
  }
}

int32_t steps_for(const fast_view &view) {
  return (int32_t)parts(view.dims, PANEL_COLUMNS) * (view.skips_gaps ? 2 : 1);
}

void lay_out(cuda_fast *self, fast_memory *memory) {
  fast_halves &halves = self->halves;
  halves.steps = steps_for(self->view);
  int64_t rows = parts(self->view.rows, ROW_PANELS * PANEL) * ROW_PANELS * PANEL,
          panels = parts(self->view.nodes, PANEL);
  take(memory, halves.rows, rows * 4 * halves.steps);
  take(memory, halves.nodes, panels * PANEL_ITEMS * halves.steps);
  take(memory, halves.row_sizes, rows);
  take(memory, halves.node_sizes, panels * PANEL);
  take(memory, halves.bounds, rows);
  take(memory, halves.doubt_counts, panels);
  take(memory, halves.doubts, rows);
  fast_lay_out_spread(self, memory);
  take(memory, halves.candidates, rows * (self->spread.products ? panels : 1));
  take(memory, halves.last_bmus, rows);
}

bool by_blocks(const cuda_fast *self) {
  return self->view.dims >= LEAST_COLUMNS_FOR_A_BLOCK;
}

template <bool GAPS> void copy(cuda_fast *self, bool nodes) {
  int64_t count = parts(nodes ? self->view.nodes : self->view.rows, PANEL) * PANEL;
  launch(self, by_blocks(self) ? copy_to_halves<THREADS, GAPS> : copy_to_halves<WARP, GAPS>,
         {blocks_for(count * (by_blocks(self) ? THREADS : WARP)), THREADS}, self->view,
         self->halves, nodes);
}

bool prepare(cuda_fast *self, som_error *error) {
  self->halves.steps = steps_for(self->view);
  return fast_prepare_screen(self, error);
}

void copy_rows(cuda_fast *self) {
  (self->view.skips_gaps ? copy<true> : copy<false>)(self, false);
}

template <bool GAPS> void search(cuda_fast *self, const som_step *step) {
  copy<GAPS>(self, true);
  auto decide_after = [&](int first_panel, int panels) {
    som_cuda_mark(&self->cuda, step, SOM_PHASE_DISTANCE);
    launch(self, by_blocks(self) ? decide<THREADS, GAPS> : decide<WARP, GAPS>,
           {(unsigned)self->cuda.multiprocessors * DECIDING_BLOCKS, THREADS}, self->view,
           self->halves, first_panel, panels);
    som_cuda_mark(&self->cuda, step, SOM_PHASE_BMU);
  };
  int panels = (int)parts(self->view.nodes, PANEL);
  if (self->spread.products) {
    fast_screen_spread(self);
    decide_after(0, panels);
  } else {
    for (int panel = 0; panel < panels; panel++) {
      fast_screen(self, panel);
      decide_after(panel, 1);
    }
  }
}

void accumulate(cuda_fast *self, const som_step *step) {
  std::swap(self->view.bmus, self->halves.last_bmus);
  self->cuda.bmus = self->view.bmus;
  (self->view.skips_gaps ? search<true> : search<false>)(self, step);
  fast_sum_changes(self, self->halves.last_bmus);
}

} // namespace

const fast_method fast_long_method = {lay_out, prepare, copy_rows, accumulate};
