/* Launching, and the arithmetic that cuda-fast's kernels share.
 *
 * A dense row's BMU is the node with the least float32 sum of squared differences, taken in a fixed
 * order; ties go to the lowest node. Tensor cores and pruning only rule nodes out, by bounds that
 * allow for every rounding. So the BMU does not depend on which rows a block or a rank holds. */
#ifndef SOM_CUDA_FAST_COMMON_CUH
#define SOM_CUDA_FAST_COMMON_CUH

#include "impl/cuda/launch.cuh"
#include "impl/cuda_fast/engine.h"
#include "impl/cuda_fast/instructions.cuh"

#include <algorithm>
#include <type_traits>

/* Tensor cores align a step's products to the largest and truncate them. This bounds one step's
 * error, as a share of the sum of its terms' magnitudes, if they keep just float32's 24 bits. */
constexpr float TENSOR_STEP_ERROR = 0x1p-19F;
constexpr float LARGEST_HALF = 65504;
/* A node whose squared length overflows may still win: on the columns that a row has, or in a tie.
 * This size gives it bounds that rule out neither it nor any other. */
constexpr float LARGEST_LENGTH = 0x1p100F, BOUNDLESS = 0x1p60F;
/* A node counts in a bound by its length, or by its rounding error over this if that is more. */
constexpr float NODE_ROUNDING = 0x1p-12F;
constexpr int QUAD = 4, STEP_COLUMNS = 16, LEAST_COLUMNS_FOR_A_BLOCK = 8 * THREADS;

/* A row's gaps are zeros in the product x.m. A second product, of GAP_MARK at each gap and the
 * node's squares times SQUARE_SCALE, adds half of each missing m^2 to it. The score |m|^2 - 2 x.m
 * then has only the columns that the row has. The scale keeps the square of any float16 inside
 * float16, and so a square that underflows is off by at most SQUARE_UNDERFLOW. */
constexpr float GAP_MARK = 0x1p15F, SQUARE_SCALE = 0x1p-16F, SQUARE_UNDERFLOW = 0x1p-9F;

struct shape {
  dim3 blocks;
  int threads;
  size_t shared_bytes = 0;
};

template <typename... Parameters, typename... Arguments>
void launch(const cuda_fast *self, void (*kernel)(Parameters...), shape size,
            Arguments... arguments) {
  cudaLaunchAttribute early = {};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {
      size.blocks, dim3(size.threads),      size.shared_bytes, self->cuda.stream,
      &early,      self->overlaps ? 1U : 0U};
  cudaLaunchKernelEx(&config, kernel, arguments...);
}

__host__ __device__ constexpr int64_t parts(int64_t count, int64_t size) {
  return (count + size - 1) / size;
}

template <typename Item> void take(fast_memory *memory, Item *&pointer, int64_t count) {
  fast_take(memory, static_cast<void *>(&pointer), count, sizeof(Item));
}

__device__ inline int lane_index() {
  return (int)threadIdx.x % WARP;
}

/* Over the four lanes that share a row of a tensor-core product. */
template <typename Number> __device__ Number quad_least(Number value) {
  value = min(value, __shfl_xor_sync(ALL_LANES, value, 1));
  return min(value, __shfl_xor_sync(ALL_LANES, value, 2));
}

template <typename Number> __device__ Number quad_sum(Number value) {
  value += __shfl_xor_sync(ALL_LANES, value, 1);
  return value + __shfl_xor_sync(ALL_LANES, value, 2);
}

__device__ inline float warp_most(float value) {
  for (int lanes = 1; lanes < WARP; lanes *= 2)
    value = fmaxf(value, __shfl_xor_sync(ALL_LANES, value, lanes));
  return value;
}

/* Over a whole block of THREADS, in a fixed order. */
template <typename Number> __device__ Number block_sum(Number value) {
  __shared__ Number warp_totals[THREADS / WARP];
  value = warp_sum(value);
  __syncthreads();
  if (lane_index() == 0)
    warp_totals[threadIdx.x / WARP] = value;
  __syncthreads();
  return warp_sum(lane_index() < THREADS / WARP ? warp_totals[lane_index()] : 0);
}

template <int TEAM, typename Number> __device__ Number team_sum(Number value) {
  if constexpr (TEAM == QUAD)
    return quad_sum(value);
  else if constexpr (TEAM == WARP)
    return warp_sum(value);
  else
    return block_sum(value);
}

/* Calls `work` with whether rows of `dims` floats can be read four at a time, as a type. A test
 * inside a loop would make each of its loads wait for the one before. */
template <typename Work> __device__ void with_alignment(int dims, Work work) {
  if (dims % 4 == 0)
    work(std::true_type());
  else
    work(std::false_type());
}

/* Columns `column` to `column` + 3 of a row. Past its end they repeat earlier ones. */
__device__ inline float4 load_four(std::true_type, const float *row, int column, int dims) {
  return *reinterpret_cast<const float4 *>(row + min(column, dims - 4));
}

__device__ inline float4 load_four(std::false_type, const float *row, int column, int dims) {
  return make_float4(row[min(column, dims - 1)], row[min(column + 1, dims - 1)],
                     row[min(column + 2, dims - 1)], row[min(column + 3, dims - 1)]);
}

/* The scaled difference of two such loads, with zeros past the end. */
template <typename Aligned>
__device__ float4 difference(Aligned, float4 a, float4 b, int column, int dims, float scale) {
  auto scaled = [&](int offset, float apart) {
    return column + (Aligned::value ? 0 : offset) < dims ? apart * scale : 0;
  };
  return make_float4(scaled(0, a.x - b.x), scaled(1, a.y - b.y), scaled(2, a.z - b.z),
                     scaled(3, a.w - b.w));
}

template <typename Aligned>
__device__ float4 load_difference(Aligned aligned, const float *a, const float *b, int column,
                                  int dims, float scale) {
  return difference(aligned, load_four(aligned, a, column, dims),
                    load_four(aligned, b, column, dims), column, dims, scale);
}

/* A gap is one NaN. By cosine it is minus zero, which a search takes for 0, and every true zero is
 * made positive. */
__device__ inline unsigned gap_bits(const fast_view &view) {
  return view.cosine ? 0x80000000U : 0x7fffffffU;
}

__device__ inline float zero_if_gap(float value) {
  return isnan(value) ? 0 : value;
}

template <bool GAPS> __device__ float4 without_gaps(float4 values) {
  return GAPS ? make_float4(zero_if_gap(values.x), zero_if_gap(values.y), zero_if_gap(values.z),
                            zero_if_gap(values.w))
              : values;
}

__device__ inline float4 gap_marks(float4 values) {
  return make_float4(isnan(values.x) ? GAP_MARK : 0, isnan(values.y) ? GAP_MARK : 0,
                     isnan(values.z) ? GAP_MARK : 0, isnan(values.w) ? GAP_MARK : 0);
}

__device__ inline float4 scaled_squares(float4 values) {
  return make_float4(values.x * SQUARE_SCALE * values.x, values.y * SQUARE_SCALE * values.y,
                     values.z * SQUARE_SCALE * values.z, values.w * SQUARE_SCALE * values.w);
}

__device__ inline void add_squares(float4 &sums, float4 values) {
  sums = make_float4(fmaf(values.x, values.x, sums.x), fmaf(values.y, values.y, sums.y),
                     fmaf(values.z, values.z, sums.z), fmaf(values.w, values.w, sums.w));
}

__device__ inline float total(float4 sums) {
  return (sums.x + sums.y) + (sums.z + sums.w);
}

/* Products are taken about the data's centre, where they lose the fewest digits. */
template <typename Aligned>
__device__ float4 load_centred(Aligned aligned, const fast_view &view, const float *row,
                               int column) {
  return load_difference(aligned, row, view.centre, column, view.dims, view.scale);
}

__device__ inline void chain_squares(float &sum, float4 values) {
  sum = fmaf(values.y, values.y, fmaf(values.x, values.x, sum));
  sum = fmaf(values.w, values.w, fmaf(values.z, values.z, sum));
}

/* The distance that decides, for short rows. Each four columns go to the next of four sums, so that
 * four lanes can also share the work. The sums take turns by rotating, which leaves their total as
 * it is. */
template <bool GAPS, typename Aligned>
__device__ float short_distance(Aligned aligned, const float *row, const float *node, int dims,
                                float scale) {
  float4 sums = make_float4(0, 0, 0, 0);
#pragma unroll 2
  for (int column = 0; column < dims; column += 4) {
    chain_squares(sums.x,
                  without_gaps<GAPS>(load_difference(aligned, row, node, column, dims, scale)));
    sums = make_float4(sums.y, sums.z, sums.w, sums.x);
  }
  return (sums.x + sums.z) + (sums.y + sums.w);
}

__device__ inline float within_half(float value) {
  return fminf(fmaxf(value, -LARGEST_HALF), LARGEST_HALF);
}

/* Two values as float16. What the rounding lost is left in them. */
__device__ inline unsigned peel_pair(float &first, float &second) {
  __half2 pair = __floats2half2_rn(within_half(first), within_half(second));
  first -= __low2float(pair);
  second -= __high2float(pair);
  __half2_raw bits = pair;
  return (unsigned)bits.y << 16 | bits.x;
}

__device__ inline uint2 peel(float4 &values) {
  return make_uint2(peel_pair(values.x, values.y), peel_pair(values.z, values.w));
}

/* For a column of the sums: the column of the data that it reads, the column that has its count,
 * and what a row adds to it. */
__device__ inline int source_column(const fast_view &view, int column) {
  return view.has_gaps && column >= view.dims ? column - view.dims : min(column, view.dims - 1);
}

__device__ inline int count_column(const fast_view &view, int column) {
  return view.has_gaps ? view.dims + source_column(view, column) : view.dims;
}

__device__ inline double summand(const fast_view &view, int column, float value, double rounder) {
  return __float_as_uint(value) == gap_bits(view) ? 0
         : column < view.dims                     ? som_fast_quantize(value, rounder)
                                                  : 1;
}

/* Moves a row's value from one node's sums to another's. `from` is negative for none. */
__device__ inline void move_value(double *sums, int64_t width, int from, int to, int column,
                                  double value) {
  atomicAdd(sums + to * width + column, value);
  if (from >= 0)
    atomicAdd(sums + from * width + column, -value);
}

#endif
