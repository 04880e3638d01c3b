/* The kernels of kernels.h. The including file first defines, for its instruction set:
 *
 *   KERNEL        how its functions are declared
 *   vector, LANES an unaligned vector of floats, and their number
 *   ROWS          how many rows' sums with a tile fit in the registers
 *   SPARSE_TILES  how many tiles' sums with one row do
 *   splat, multiply_add, lesser (the second operand if either is NaN), not_above (a bit a lane),
 *   least and sum_of across the lanes;
 *   and for doubles wide_splat, wide_multiply_add, wide_root and load_widened (from floats) */
#include "impl/core/support.h"
#include "impl/core/unit.h"

#define UNROLLED _Pragma("GCC unroll 16")
#define INLINED KERNEL inline __attribute__((always_inline))

enum {
  PARTS = TILE / LANES,
  FEW_ROWS = (ROWS + 1) / 2,
  SUMMED_IN_FLOAT = 1024,
  ENTRIES_AHEAD = 12
};

typedef int32_t lane_bits __attribute__((vector_size(sizeof(vector)), may_alias));

INLINED vector load(const float *from, int part) {
  return ((const vector *)from)[part];
}

INLINED void store(float *to, int part, vector value) {
  ((vector *)to)[part] = value;
}

INLINED void multiply(const tile_line *lines, int64_t first, int64_t end, const float *const *rows,
                      int count, vector sums[][PARTS]) {
#pragma GCC unroll 2
  for (int64_t line = first; line < end; line++) {
    UNROLLED for (int row = 0; row < count; row++) {
      vector value = splat(rows[row][line]);
      UNROLLED for (int part = 0; part < PARTS; part++) sums[row][part] =
          multiply_add(value, load(lines[line].lanes, part), sums[row][part]);
    }
  }
}

/* A bias is a squared length, and a row that lacks a column takes that column's square out again.
 * The lines hold -2 x the weights. A gap's 0 adds no rounding to the product, so a score has no
 * more roundings than a complete row's, and the same bound on its error. */
INLINED void take_out_gaps(const screening *work, int first, int count, vector sums[][PARTS]) {
  const int32_t *gaps[ROWS];
  vector squares[ROWS][PARTS];
  int32_t most = 0;
  UNROLLED for (int row = 0; row < count; row++) {
    gaps[row] = work->gaps + work->chosen[som_min(first + row, work->count - 1)] * work->gap_pitch;
    most = gaps[row][0] > most ? gaps[row][0] : most;
    UNROLLED for (int part = 0; part < PARTS; part++) squares[row][part] = splat(0);
  }
  for (int64_t gap = 1; gap <= most; gap++) {
    UNROLLED for (int row = 0; row < count; row++) {
      UNROLLED for (int part = 0; part < PARTS; part++) {
        vector line = load(work->lines[gaps[row][gap]].lanes, part);
        squares[row][part] = multiply_add(line, line, squares[row][part]);
      }
    }
  }
  UNROLLED for (int row = 0; row < count; row++) {
    UNROLLED for (int part = 0; part < PARTS; part++) {
      vector rest =
          multiply_add(squares[row][part], splat(-0.25F), load(work->biases->lanes, part));
      /* An overflow must give NaN, which rules nothing out, and not the best of all scores. */
      sums[row][part] = multiply_add(rest, splat(0), rest);
    }
  }
}

/* Past the last row, that row is repeated; the outputs have room for it. */
INLINED void screen_rows(const screening *work, int first, int count, bool gaps) {
  const float *rows[ROWS];
  vector sums[ROWS][PARTS];
  if (gaps)
    take_out_gaps(work, first, count, sums);
  UNROLLED for (int row = 0; row < count; row++) {
    rows[row] = work->rows + work->chosen[som_min(first + row, work->count - 1)] * work->pitch;
    UNROLLED for (int part = 0; part < PARTS; part++) if (!gaps) sums[row][part] =
        load(work->biases->lanes, part);
  }
  multiply(work->lines, 0, work->length, rows, count, sums);
  UNROLLED for (int row = 0; row < count; row++) {
    unsigned bits = 0;
    UNROLLED for (int part = 0; part < PARTS; part++) {
      store(work->scores[first + row].lanes, part, sums[row][part]);
      bits |= not_above(sums[row][part], splat(rows[row][-1])) << part * LANES;
    }
    work->bits[first + row] = (uint16_t)bits;
  }
}

INLINED void screen_all(const screening *given, bool gaps) {
  const screening work = *given;
  int first = 0;
  for (; work.count - first > FEW_ROWS; first += ROWS)
    screen_rows(&work, first, ROWS, gaps);
  if (first < work.count)
    screen_rows(&work, first, FEW_ROWS, gaps);
}

KERNEL void screen(const screening *work) {
  screen_all(work, false);
}

/* The lines from `low` to before `high`, which may lie past the ends. They are taken in rising
 * order, so the sums are those of all the lines. */
INLINED void multiply_band(const blending *work, int64_t low, int64_t high,
                           const float *const *rows, int count, vector sums[][PARTS]) {
  int64_t turn = work->wraps ? work->length : 0, done = 0;
  for (int64_t lap = -turn; lap <= turn; lap += work->length) {
    int64_t end = som_min(high + lap, work->length);
    multiply(work->lines, som_max(low + lap, done), end, rows, count, sums);
    done = som_max(done, end);
  }
}

INLINED void blend_rows(const blending *work, int64_t first, int count) {
  const float *rows[ROWS];
  vector sums[ROWS][PARTS];
  UNROLLED for (int row = 0; row < count; row++) {
    rows[row] = work->factors - som_min(first + row, work->count - 1) * work->shift;
    UNROLLED for (int part = 0; part < PARTS; part++) sums[row][part] = splat(0);
  }
  if (work->band >= work->length)
    multiply(work->lines, 0, work->length, rows, count, sums);
  else
    multiply_band(work, first * work->shift - work->band,
                  (first + count - 1) * work->shift + work->band + 1, rows, count, sums);
  UNROLLED for (int row = 0; row < count; row++) {
    UNROLLED for (int part = 0; part < PARTS; part++) if (first + row < work->count)
        store(work->out[(first + row) * work->out_stride].lanes, part, sums[row][part]);
  }
}

KERNEL void blend(const blending *given) {
  const blending work = *given;
  int64_t first = 0;
  for (; work.count - first > FEW_ROWS; first += ROWS)
    blend_rows(&work, first, ROWS);
  if (first < work.count)
    blend_rows(&work, first, FEW_ROWS);
}

/* As many doubles as fill a vector, and as many floats. */
enum { WIDE_LANES = LANES / 2, WIDE_PARTS = TILE / WIDE_LANES };
typedef double wide_vector __attribute__((vector_size(sizeof(vector)), may_alias));
typedef float half_vector __attribute__((vector_size(sizeof(vector) / 2), may_alias));

KERNEL void expand(const tile_line *line, double weight, double ratio, int terms,
                   wide_line *series) {
  wide_vector values[WIDE_PARTS];
  UNROLLED for (int part = 0; part < WIDE_PARTS; part++) values[part] =
      __builtin_convertvector(((const half_vector *)line->lanes)[part], wide_vector);
  for (int term = 0; term < terms; term++) {
    wide_vector *sums = (wide_vector *)series[term].lanes;
    UNROLLED for (int part = 0; part < WIDE_PARTS; part++) sums[part] += values[part] * weight;
    weight *= ratio;
  }
}

KERNEL void evaluate(const wide_line *series, int terms, double weight, double at, tile_line *out) {
  wide_vector sums[WIDE_PARTS] = {0};
  for (int term = 0; term < terms; term++) {
    const wide_vector *values = (const wide_vector *)series[term].lanes;
    UNROLLED for (int part = 0; part < WIDE_PARTS; part++) sums[part] += values[part] * weight;
    weight *= at / (term + 1);
  }
  half_vector *lanes = (half_vector *)out->lanes;
  UNROLLED for (int part = 0; part < WIDE_PARTS; part++) lanes[part] +=
      __builtin_convertvector(sums[part], half_vector);
}

INLINED unsigned lanes_within(const tile_line *scores, float limit) {
  unsigned bits = 0;
  UNROLLED for (int part = 0; part < PARTS; part++) bits |=
      not_above(load(scores->lanes, part), splat(limit)) << part * LANES;
  return bits;
}

KERNEL unsigned within(const tile_line *scores, float limit) {
  return lanes_within(scores, limit);
}

INLINED vector upper_end(const tile_line *scores, const tile_line *sizes, float slope, float curve,
                         int part) {
  vector size = load(sizes->lanes, part);
  return multiply_add(size, multiply_add(splat(curve), size, splat(slope)),
                      load(scores->lanes, part));
}

KERNEL unsigned tighten(const tile_line *scores, const tile_line *sizes, float slope, float curve,
                        float floor, float *limit) {
  vector uppers = splat(*limit);
  UNROLLED for (int part = 0; part < PARTS; part++) uppers =
      lesser(upper_end(scores, sizes, slope, curve, part) + floor, uppers);
  return lanes_within(scores, *limit = least(uppers));
}

KERNEL nearest_node least_upper(const tile_line *scores, const tile_line *sizes, float slope,
                                float curve, const tile_line *rests, float factor) {
  tile_line uppers;
  vector lowest = splat(INFINITY);
  UNROLLED for (int part = 0; part < PARTS; part++) {
    vector upper = multiply_add(load(rests->lanes, part), splat(factor),
                                upper_end(scores, sizes, slope, curve, part));
    store(uppers.lanes, part, lesser(upper, splat(INFINITY)));
    lowest = lesser(upper, lowest);
  }
  float found = least(lowest);
  return (nearest_node){found, __builtin_ctz(lanes_within(&uppers, found))};
}

INLINED vector nans_to_zeros(vector values) {
  return (vector)((lane_bits)values & (values >= splat(-INFINITY)));
}

INLINED vector add_squares(const float *a, const float *b, int64_t column, float scale,
                           float *differences, bool gaps, vector sums) {
  vector difference = (load(a + column, 0) - load(b + column, 0)) * scale;
  difference = gaps ? nans_to_zeros(difference) : difference;
  if (differences)
    store(differences + column, 0, difference);
  return multiply_add(difference, difference, sums);
}

/* Four sums run side by side, so that none waits for its last addition. */
INLINED float sum_squares(const float *a, const float *b, int64_t dims, float scale,
                          float *differences, bool gaps) {
  double total = 0;
  int64_t column = 0;
  while (column + LANES <= dims) {
    vector sums = splat(0);
    int64_t end = som_min(dims, column + SUMMED_IN_FLOAT);
    if (column + 4 * LANES <= end) {
      vector four[4] = {0};
      for (; column + 4 * LANES <= end; column += 4 * LANES) {
        UNROLLED for (int chain = 0; chain < 4; chain++) four[chain] =
            add_squares(a, b, column + chain * LANES, scale, differences, gaps, four[chain]);
      }
      sums = (four[0] + four[1]) + (four[2] + four[3]);
    }
    for (; column + LANES <= end; column += LANES)
      sums = add_squares(a, b, column, scale, differences, gaps, sums);
    total += sum_of(sums);
  }
  float rest = 0;
  for (; column < dims; column++) {
    float difference = (a[column] - b[column]) * scale;
    difference = gaps ? cpu_nan_to_zero(difference) : difference;
    if (differences)
      differences[column] = difference;
    rest += difference * difference;
  }
  return (float)(total + rest);
}

KERNEL float distance(const float *a, const float *b, int64_t dims, float scale,
                      float *differences) {
  return differences ? sum_squares(a, b, dims, scale, differences, false)
                     : sum_squares(a, b, dims, scale, NULL, false);
}

/* Improves on `*best` and `*node` with `count` tiles, from tile `first` on. */
INLINED void sparse_tiles(som_row row, int64_t readable, float scale, const tile_line *weights,
                          const tile_line *biases, int64_t tiles, int64_t first, int count,
                          float *best, int32_t *node) {
  vector sums[SPARSE_TILES * PARTS], lowest = splat(*best);
  UNROLLED for (int part = 0; part < count * PARTS; part++) sums[part] = splat(0);
  for (int64_t entry = 0; entry < row.count; entry++) {
    const float *column = weights[row.columns[entry] * tiles + first].lanes;
    const tile_line *later =
        weights + row.columns[som_min(entry + ENTRIES_AHEAD, readable - 1)] * tiles + first;
    UNROLLED for (int tile = 0; tile < count; tile++) __builtin_prefetch(later + tile);
    vector value = splat(row.values[entry] * scale);
    UNROLLED for (int part = 0; part < count * PARTS; part++) sums[part] =
        multiply_add(value, load(column, part), sums[part]);
  }
  UNROLLED for (int part = 0; part < count * PARTS; part++) {
    sums[part] += load(biases[first].lanes, part);
    lowest = lesser(sums[part], lowest);
  }
  float found = least(lowest);
  if (!(found < *best))
    return;
  *best = found;
  UNROLLED for (int part = count * PARTS - 1; part >= 0; part--) {
    unsigned bits = not_above(lesser(sums[part], splat(INFINITY)), splat(found));
    *node =
        bits ? (int32_t)(first * TILE) + part * LANES + __builtin_ctz(bits | 1U << LANES) : *node;
  }
}

KERNEL int32_t sparse_best(som_row row, int64_t readable, float scale, const tile_line *weights,
                           const tile_line *biases, int64_t tiles) {
  float best = INFINITY;
  int32_t node = 0;
  for (int64_t first = 0; first < tiles; first += SPARSE_TILES) {
    UNROLLED for (int count = 1; count <= SPARSE_TILES;
                  count++) if (count == som_min(SPARSE_TILES, tiles - first))
        sparse_tiles(row, readable, scale, weights, biases, tiles, first, count, &best, &node);
  }
  return node;
}

INLINED som_fast_column slab_column(const slab *columns, int lane) {
  return (som_fast_column){columns->origins[lane], columns->units[lane], columns->per_units[lane]};
}

#include "impl/cpu_fast/gap_bodies.h"
#include "impl/cpu_fast/online_bodies.h"
#include "impl/cpu_fast/wide_bodies.h"

/* The last slab reads on into the next node's sums, or the room after them, and scales those by 0.
 */
KERNEL void lower(const slab *columns, const double *sums, int64_t count, tile_line *lines) {
  if (columns->to_counts) {
    lower_present(columns, sums, count, lines);
    return;
  }
  for (int64_t node = 0; node < count; node++, sums += columns->dims + 1) {
    const double *own = sums + columns->first, rows = sums[columns->dims];
    __builtin_prefetch(own + 2 * TILE);
    __builtin_prefetch(own + 2 * TILE + TILE / 2);
#pragma omp simd
    for (int lane = 0; lane < TILE; lane++)
      lines[node].lanes[lane] = som_fast_lower(own[lane], rows, slab_column(columns, lane));
  }
}

KERNEL void raise_lines(const slab *columns, const tile_line *lines, const float *denominators,
                        int64_t count, float *weights, int64_t stride) {
  int64_t lanes = som_min(TILE, columns->dims - columns->first);
  weights += columns->first;
  for (int64_t node = 0; node < count; node++, weights += stride) {
    float denominator = denominators[node], raised[TILE];
    if (denominator < (float)SOM_LEAST_DENOMINATOR)
      continue;
    __builtin_prefetch(weights + 2 * TILE, 1);
#pragma omp simd
    for (int lane = 0; lane < TILE; lane++)
      raised[lane] =
          som_fast_raise(lines[node].lanes[lane] / denominator, slab_column(columns, lane));
    if (lanes == TILE)
      memcpy(weights, raised, sizeof raised);
    else
      memcpy(weights, raised, (size_t)lanes * sizeof *raised);
  }
}

KERNEL __attribute__((flatten)) bool unit_row(const float *values, int64_t count, float *unit) {
  return som_unit_row(values, count, unit);
}

KERNEL __attribute__((flatten)) void unit_node(float *weights, int64_t dims) {
  som_unit_node(weights, dims);
}

#define KERNELS                                                                                    \
  .usable = usable, .screen = screen, .tighten = tighten, .distance = distance,                    \
  .sparse_best = sparse_best, .add_row = add_row, .move_row = move_row, .lower = lower,            \
  .raise = raise_lines, .blend = blend, .expand = expand, .evaluate = evaluate,                    \
  .screen_present = screen_present, .distance_present = distance_present,                          \
  .add_present = add_present, .raise_present = raise_present, .list_gaps = list_gaps,              \
  .unit_row = unit_row, .unit_node = unit_node, .widen = widen, .multiply_wide = multiply_wide,    \
  .within = within, .least_upper = least_upper, .sweep = sweep, .nearest = nearest
