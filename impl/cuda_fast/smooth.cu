/* From the sums by BMU to the new codebook: a pass across the grid, then one down it that also
 * divides. Each pass is a matrix product, whose terms are added in the order of their sources. A
 * thread keeps a run of outputs of four columns in registers. A block's warps have the same columns
 * and different outputs, so each source is fetched and converted once for them all. On a hex grid
 * the first pass is made for the even rows and for the odd ones. */
#include "impl/cuda_fast/common.cuh"

namespace {

/* A warp makes RUN outputs, and fetches RUN sources at a time. A long run reads shared memory less
 * often. A short one makes more warps, each of which ends sooner. */
constexpr int SHORT_RUN = 4, LONG_RUN = 8, MOST_WARPS = 8, MOST_THREADS = MOST_WARPS * WARP;

/* A node's columns go in fours. The columns of a four lie `fours` apart, so that neighbouring lanes
 * have neighbouring columns. Between the passes a node has its fours of sums, and then as many of
 * counts if there are gaps, or else one. */
struct node_layout {
  int fours, length;

  __host__ __device__ explicit node_layout(const fast_view &view)
      : fours((view.dims + 3) / 4), length(fours + (view.has_gaps ? fours : 1)) {}
};

/* A block's share of a pass. Its outputs vary fastest with blockIdx.x. */
template <int RUN> struct share {
  int warps, warp, first_output; /* of the block */
  int64_t line;                  /* this lane's, of all that the pass smooths */

  __device__ explicit share(int outputs)
      : warps((int)blockDim.x / WARP), warp((int)threadIdx.x / WARP) {
    unsigned output_blocks = (unsigned)(outputs + warps * RUN - 1) / (warps * RUN);
    first_output = (int)(blockIdx.x % output_blocks) * warps * RUN;
    line = (int64_t)(blockIdx.x / output_blocks) * WARP + lane_index();
  }

  __device__ int output(int index) const {
    return first_output + warp * RUN + index;
  }
};

/* For a division that is quick where it can be. */
__device__ int64_t divide(int64_t count, int size, int &rest) {
  int64_t whole = count <= UINT32_MAX ? (unsigned)count / (unsigned)size : count / size;
  rest = (int)(count - whole * size);
  return whole;
}

/* Sources past the last are minus zero, the one number that leaves every sum as it is. */
__device__ float if_real(bool real, float value) {
  return real ? value : -0.0F;
}

__device__ float4 if_real(bool real, float4 values) {
  return real ? values : make_float4(-0.0F, -0.0F, -0.0F, -0.0F);
}

__device__ void add_term(float &sum, float factor, float value) {
  sum = fmaf(factor, value, sum);
}

__device__ void add_term(float4 &sums, float factor, float4 values) {
  sums = make_float4(fmaf(factor, values.x, sums.x), fmaf(factor, values.y, sums.y),
                     fmaf(factor, values.z, sums.z), fmaf(factor, values.w, sums.w));
}

__device__ float part_of(float value, int) {
  return value;
}

__device__ float part_of(float4 values, int index) {
  return index == 0 ? values.x : index == 1 ? values.y : index == 2 ? values.z : values.w;
}

/* Runs through the sources, as many at a time as the block has outputs. `stage(source, item)` puts
 * RUN sources into shared memory, WARP items apart. `add(item, factors)` adds one to the outputs.
 * Outputs lie STRIDE sources apart, and `factor` takes an output's place less a source's. */
template <int STRIDE, int RUN, typename Factor, typename Stage, typename Add>
__device__ void for_each_source(const share<RUN> &own, int sources, int outputs, Factor factor,
                                Stage stage, Add add) {
  constexpr int WINDOW = (STRIDE + 1) * RUN;
  __shared__ float4 table[MOST_WARPS * WINDOW / 4];
  int slab = own.warps * RUN, thread = (int)threadIdx.x;
  for (int first = 0; first < sources; first += slab) {
    if (first > 0)
      __syncthreads();
    if (first + own.warp * RUN < sources)
      stage(first + own.warp * RUN, own.warp * RUN * WARP + lane_index());
    if (thread < own.warps * WINDOW)
      reinterpret_cast<float *>(table)[thread] =
          factor(STRIDE * own.first_output - (first + slab - 1) + thread);
    __syncthreads();
    int runs = own.output(0) < outputs ? min(own.warps, (sources - first + RUN - 1) / RUN) : 0;
    for (int run = 0; run < runs; run++) {
      float4 window[WINDOW / 4];
#pragma unroll
      for (int index = 0; index < WINDOW / 4; index++)
        window[index] = table[(STRIDE * own.warp + own.warps - 1 - run) * (RUN / 4) + index];
#pragma unroll
      for (int source = 0; source < RUN; source++) {
        float factors[RUN];
#pragma unroll
        for (int output = 0; output < RUN; output++) {
          int index = STRIDE * output - source + RUN - 1;
          factors[output] = part_of(window[index / 4], index % 4);
        }
        add((run * RUN + source) * WARP + lane_index(), factors);
      }
    }
  }
}

/* Lowers RUN nodes' sums of one four, from node `first` of a grid row. */
template <int RUN, bool GAPS>
__device__ void lower_run(const fast_view &view, const double *row_sums, int four, int first,
                          float4 *staged) {
  constexpr int COUNTS = GAPS ? 4 : 1, TOGETHER = 4;
  int fours = node_layout(view).fours, columns[4];
  som_fast_column scales[4];
#pragma unroll
  for (int part = 0; part < 4; part++) {
    int column = min(four % fours + part * fours, view.dims - 1);
    columns[part] = four < fours ? column : GAPS ? view.dims + column : view.dims;
    scales[part] = view.columns[columns[part]];
  }
#pragma unroll
  for (int batch = 0; batch < RUN; batch += TOGETHER) {
    double sums[TOGETHER][4], counts[TOGETHER][COUNTS];
#pragma unroll
    for (int index = 0; index < TOGETHER; index++) {
      const double *node =
          row_sums + (int64_t)min(first + batch + index, view.grid.width - 1) * view.width;
#pragma unroll
      for (int part = 0; part < 4; part++)
        sums[index][part] = node[columns[part]];
#pragma unroll
      for (int part = 0; part < COUNTS; part++)
        counts[index][part] = node[GAPS ? count_column(view, columns[part]) : view.dims];
    }
    keep_loads_above();
#pragma unroll
    for (int index = 0; index < TOGETHER; index++) {
      auto lower = [&](int part) {
        return som_fast_lower(sums[index][part], counts[index][part % COUNTS], scales[part]);
      };
      staged[(batch + index) * WARP] = if_real(first + batch + index < view.grid.width,
                                               make_float4(lower(0), lower(1), lower(2), lower(3)));
    }
  }
}

/* A line is a four of one grid row. blockIdx.y is that row's parity, and z the target's. */
template <int RUN, bool GAPS>
__global__ void __launch_bounds__(MOST_THREADS, RUN == LONG_RUN || GAPS ? 2 : 3)
    smooth_across(fast_view view, const double *sums, float falloff, float4 *out) {
  follow_previous_kernel();
  som_grid grid = view.grid;
  const node_layout node(view);
  const share<RUN> own(grid.width);
  int four = 0, shift = (int)blockIdx.z - (int)blockIdx.y;
  int64_t row = divide(own.line, node.length, four) * gridDim.y + blockIdx.y;
  sums += min(row, (int64_t)grid.height - 1) * grid.width * view.width;
  auto *staged = dynamic_shared<float4>();
  float4 totals[RUN] = {};
  for_each_source<1>(
      own, grid.width, grid.width,
      [&](int offset) { return som_fast_across(grid, 2 * offset + shift, falloff); },
      [&](int first, int item) { lower_run<RUN, GAPS>(view, sums, four, first, staged + item); },
      [&](int item, const float(&factors)[RUN]) {
        float4 values = staged[item];
#pragma unroll
        for (int output = 0; output < RUN; output++)
          add_term(totals[output], factors[output], values);
      });
  out += ((int64_t)blockIdx.z * view.nodes + row * grid.width + own.output(0)) * node.length + four;
#pragma unroll
  for (int output = 0; output < RUN; output++)
    if (row < grid.height && own.output(output) < grid.width)
      out[(int64_t)output * node.length] = totals[output];
}

/* Stages RUN nodes' sums and counts, from node `first` of a grid column. Nodes lie `stride` fours
 * apart. */
template <int RUN, typename Count>
__device__ void fetch_run(const float4 *sums, const float4 *counts, int64_t stride, int first,
                          int height, float4 *staged, Count *staged_counts) {
  float4 loaded[RUN];
  Count loaded_counts[RUN];
#pragma unroll
  for (int index = 0; index < RUN; index++) {
    int64_t place = min(first + index, height - 1) * stride;
    loaded[index] = sums[place];
    loaded_counts[index] = *reinterpret_cast<const Count *>(counts + place);
  }
  keep_loads_above();
#pragma unroll
  for (int index = 0; index < RUN; index++) {
    staged[index * WARP] = if_real(first + index < height, loaded[index]);
    staged_counts[index * WARP] = if_real(first + index < height, loaded_counts[index]);
  }
}

/* Stores the first `outputs` of one column, whose weights lie `stride` apart. Each division has a
 * branch, so they all come first, and the rest of the work can overlap. */
template <int RUN, typename Count>
__device__ void store_run(const float4 (&totals)[RUN], const Count (&counts)[RUN], int part,
                          som_fast_column scales, int outputs, float *weights, int64_t stride) {
  float means[RUN];
#pragma unroll
  for (int output = 0; output < RUN; output++)
    means[output] = part_of(totals[output], part) /
                    fmaxf(part_of(counts[output], part), (float)SOM_LEAST_DENOMINATOR);
#pragma unroll
  for (int output = 0; output < RUN; output++)
    means[output] = som_fast_raise(means[output], scales);
  keep_loads_above();
#pragma unroll
  for (int output = 0; output < RUN; output++)
    if (output < outputs && part_of(counts[output], part) >= (float)SOM_LEAST_DENOMINATOR)
      weights[output * stride] = means[output];
}

/* A line is a four of one grid column. blockIdx.y is the parity of its target rows. A `Count` is
 * one float, or with gaps four. */
template <int RUN, typename Count, int PARITIES>
__global__ void __launch_bounds__(MOST_THREADS, RUN == LONG_RUN || sizeof(Count) > 4 ? 2 : 3)
    smooth_down(fast_view view, const float4 *in, float falloff) {
  follow_previous_kernel();
  som_grid grid = view.grid;
  const node_layout node(view);
  int four = 0, parity = (int)blockIdx.y, outputs = (grid.height + PARITIES - 1) / PARITIES;
  const share<RUN> own(outputs);
  int64_t x = divide(own.line, node.fours, four), stride = (int64_t)grid.width * node.length;
  in += ((int64_t)parity * view.nodes + min(x, (int64_t)grid.width - 1)) * node.length;
  int counted = node.fours + (std::is_same_v<Count, float4> ? four : 0);
  auto *staged = dynamic_shared<float4>();
  auto *staged_counts = reinterpret_cast<Count *>(staged + blockDim.x * RUN);
  som_fast_column scales[4];
#pragma unroll
  for (int part = 0; part < 4; part++)
    scales[part] = view.columns[min(four + part * node.fours, view.dims - 1)];
  float4 totals[RUN] = {};
  Count counts[RUN] = {};
  for_each_source<PARITIES>(
      own, grid.height, outputs,
      [&](int offset) { return som_fast_down(grid, offset + parity, falloff); },
      [&](int first, int item) {
        fetch_run<RUN>(in + four, in + counted, stride, first, grid.height, staged + item,
                       staged_counts + item);
      },
      [&](int item, const float(&factors)[RUN]) {
        float4 values = staged[item];
        Count count = staged_counts[item];
#pragma unroll
        for (int output = 0; output < RUN; output++) {
          add_term(totals[output], factors[output], values);
          add_term(counts[output], factors[output], count);
        }
      });
  int row = own.output(0) * PARITIES + parity;
  if (x >= grid.width || row >= grid.height)
    return;
  float *weights = view.codebook + (row * grid.width + x) * view.dims;
#pragma unroll
  for (int part = 0; part < 4; part++)
    if (int column = four + part * node.fours; column < view.dims)
      store_run(totals, counts, part, scales[part], (grid.height - row + PARITIES - 1) / PARITIES,
                weights + column, (int64_t)PARITIES * grid.width * view.dims);
}

/* `item_bytes` are staged for each source of a line. */
shape shape_of_pass(int run, int64_t lines, int64_t outputs, size_t item_bytes, int high,
                    int deep) {
  int64_t runs = parts(outputs, run), warps = parts(runs, parts(runs, MOST_WARPS));
  return {dim3(parts(lines, WARP) * parts(runs, warps), high, deep), (int)warps * WARP,
          (size_t)warps * run * WARP * item_bytes};
}

template <int RUN, bool GAPS> void across(cuda_fast *self, const double *sums, float falloff) {
  const fast_view &view = self->view;
  int parities = som_fast_parities(view.grid);
  int64_t lines = parts(view.grid.height, parities) * node_layout(view).length;
  launch(self, smooth_across<RUN, GAPS>,
         shape_of_pass(RUN, lines, view.grid.width, sizeof(float4), parities, parities), view, sums,
         falloff, reinterpret_cast<float4 *>(self->smoothed));
}

template <int RUN, typename Count> void down(cuda_fast *self, float falloff) {
  const fast_view &view = self->view;
  int parities = som_fast_parities(view.grid);
  int64_t lines = (int64_t)view.grid.width * node_layout(view).fours;
  launch(self, view.grid.hex ? smooth_down<RUN, Count, 2> : smooth_down<RUN, Count, 1>,
         shape_of_pass(RUN, lines, parts(view.grid.height, parities),
                       sizeof(float4) + sizeof(Count), parities, 1),
         view, reinterpret_cast<const float4 *>(self->smoothed), falloff);
}

/* If a block could not have all the outputs in short runs, and long ones still fill the card. */
bool takes_long_runs(const cuda_fast *self, int64_t outputs) {
  int64_t fours = (int64_t)self->view.nodes * node_layout(self->view).fours;
  return outputs > MOST_WARPS * SHORT_RUN &&
         fours >= (int64_t)self->cuda.multiprocessors * MOST_THREADS * LONG_RUN;
}

/* With gaps, the counts take the registers that a long run needs. */
void smooth_separably(cuda_fast *self, const double *sums, float falloff) {
  som_grid grid = self->view.grid;
  if (self->view.has_gaps) {
    across<SHORT_RUN, true>(self, sums, falloff);
    down<SHORT_RUN, float4>(self, falloff);
    return;
  }
  (takes_long_runs(self, grid.width) ? across<LONG_RUN, false>
                                     : across<SHORT_RUN, false>)(self, sums, falloff);
  (takes_long_runs(self, parts(grid.height, som_fast_parities(grid)))
       ? down<LONG_RUN, float>
       : down<SHORT_RUN, float>)(self, falloff);
}

/* The three steps for a neighbourhood with an edge. */
__global__ void start_disc(fast_view view, const double *sums, float falloff, float *out,
                           float *table) {
  follow_previous_kernel();
  int64_t index = thread_index(), width = view.width;
  if (index < view.nodes * width)
    out[index] = som_fast_lower(
        sums[index], sums[index / width * width + count_column(view, (int)(index % width))],
        view.columns[index % width]);
  if (index < 2 * view.grid.width)
    table[index] = som_fast_across(view.grid, (int32_t)index, falloff);
  if (index < view.grid.height)
    table[2 * view.grid.width + index] = som_fast_down(view.grid, (int32_t)index, falloff);
}

__global__ void spread_disc(som_fast_disc disc, float *out) {
  follow_previous_kernel();
  int64_t index = thread_index(), stride = disc.around.grid.width * disc.node_stride;
  disc.sums += index % disc.node_stride;
  if (index < stride)
    som_fast_smooth_disc(&disc, (int32_t)(index / disc.node_stride), out + index, stride, 1);
}

__global__ void finish_disc(fast_view view, const float *in) {
  follow_previous_kernel();
  int64_t node = thread_index() / view.dims, column = thread_index() % view.dims,
          width = view.width;
  if (node >= view.nodes)
    return;
  float sum = in[node * width + column], count = in[node * width + count_column(view, (int)column)];
  if (count >= (float)SOM_LEAST_DENOMINATOR)
    view.codebook[node * view.dims + column] = som_fast_raise(sum / count, view.columns[column]);
}

void smooth_disc(cuda_fast *self, const double *sums, som_neighbourhood around) {
  const fast_view &view = self->view;
  int64_t width = view.width, length = view.nodes * width;
  float *lowered = self->smoothed, *spread = lowered + length;
  launch(self, start_disc, {blocks_for(length), THREADS}, view, sums, (float)around.falloff,
         lowered, self->factors);
  launch(self, spread_disc, {(unsigned)parts(view.grid.width * width, WARP), WARP},
         som_fast_disc{around, self->factors, self->factors + 2 * view.grid.width, lowered, width},
         spread);
  launch(self, finish_disc, {blocks_for(length), THREADS}, view, spread);
}

} // namespace

void fast_lay_out_smoothing(cuda_fast *self, fast_memory *memory) {
  const fast_view &view = self->view;
  take(memory, self->smoothed,
       view.nodes * std::max(2 * (int64_t)view.width,
                             (int64_t)som_fast_parities(view.grid) * 4 * node_layout(view).length));
  take(memory, self->factors, 2 * (int64_t)view.grid.width + view.grid.height);
}

void fast_smooth(cuda_fast *self, const double *sums, som_neighbourhood around) {
  if (som_fast_is_separable(around))
    smooth_separably(self, sums, (float)around.falloff);
  else
    smooth_disc(self, sums, around);
}
