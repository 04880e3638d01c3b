/* The kernels of amx_kernels.h. The including file first defines:
 *
 *   KERNEL        how its functions are declared
 *   vector, words 16 floats, and 16 unsigned integers
 *   square_zero, square_load, square_store, square_multiply
 *                 AMX's instructions on its eight registers, which are given by number
 *   load_some (zeros from `count` on), add_square, lesser, not_above (a bit a lane), root, sum_of
 * and transpose
 *
 * The error of a score. Let x be a row, h its high half and d = |x - h|. Let a tile's centre have
 * length C, let its offsets be at most R long and lose at most E to bfloat16, and let L = C + R.
 *
 *   - x.r is taken with h for x and a rounded r, which is off by at most d R + (|x| + d) E.
 *   - x.c lacks what the low half loses, which is at most 2^-8 d C.
 *   - Intel specifies that an instruction adds up two runs of 16 exact products, then the two, and
 *     then the register, each to the nearest float32. So a term is rounded at most 17 + 2 x steps
 *     times, and no more often in a squared length. Twice that is allowed: a share g of the terms'
 *     magnitudes, which come to 2 |x| L + L^2.
 *   - Centring, and the few sums and comparisons here, are within 2^-20 (|x| + L)^2, and so within
 *     2^-19 (|x|^2 + L^2). UNDERFLOW is more than all flushing to zero can add to that.
 *
 *     e = 2 d (R + E + 2^-8 C) + 2 |x| (E + g L) + (g + 2^-19) L^2 + 2^-19 |x|^2
 *
 * The last term is the same for every node, so the limit takes it for both sides. With 784 columns,
 * |x| = 8, C = 6 and R = 1, rounding leaves d = 0.013 and E = 0.0017, and e is 0.055. Without the
 * centres it would be 0.33. */
#include "impl/core/support.h"
#include "impl/cpu_fast/amx_kernels.h"

#include <math.h>

#define UNROLLED _Pragma("GCC unroll 16")
#define INLINED KERNEL inline __attribute__((always_inline))
#define FEW_ROUNDINGS 0x1p-19F
#define UNDERFLOW 0x1p-64F
#define MOST_SQUARED 0x1p80F

INLINED vector load(const tile_line *line) {
  return *(const vector *)line;
}

INLINED void store(tile_line *line, vector value) {
  *(vector *)line = value;
}

INLINED float summing_error(const amx_map *map) {
  return (float)(17 + 2 * map->steps) * 0x1p-23F;
}

INLINED vector to_bfloat16(vector values) {
  return (vector)(((words)values + 0x8000U) & 0xffff0000U);
}

INLINED words pair_up(const vector halves[2]) {
  return (words)halves[0] >> 16 | (words)halves[1];
}

INLINED void centre_step(const amx_map *map, const float *point, int64_t step, vector halves[2]) {
  int64_t first = step * STEP_COLUMNS;
  UNROLLED for (int half = 0; half < 2; half++) {
    int64_t column = first + half * TILE;
    if (first + STEP_COLUMNS <= map->dims) {
      halves[half] = load_some(point + column, TILE) - load_some(map->means + column, TILE);
    } else {
      column = som_min(column, map->dims);
      int count = (int)som_min(map->dims - column, TILE);
      halves[half] = load_some(point + column, count) - load_some(map->means + column, count);
    }
    halves[half] *= map->scale;
  }
}

INLINED words *centre_of(const amx_map *map, int64_t tile, int64_t step) {
  return (words *)map->centres[tile / TILE * map->steps + step].words[tile % TILE];
}

/* Returns its squared length. */
INLINED float pack_centre(const amx_map *map, int64_t tile, const float *const nodes[TILE]) {
  vector squares = {0};
  for (int64_t step = 0; step < map->steps; step++) {
    vector sums[2] = {0}, halves[2];
    for (int node = 0; node < TILE; node++) {
      centre_step(map, nodes[node], step, halves);
      sums[0] += halves[0], sums[1] += halves[1];
    }
    UNROLLED for (int half = 0; half < 2; half++) {
      halves[half] = to_bfloat16(sums[half] * (-2.0F / TILE));
      squares = add_square(halves[half], squares);
    }
    *centre_of(map, tile, step) = pair_up(halves);
  }
  return sum_of(squares) / 4;
}

/* The squared lengths of a node, of its offset, and of what the offset loses. */
typedef struct {
  float node, offset, lost;
} node_squares;

INLINED node_squares pack_offset(const amx_map *map, int64_t tile, int lane, const float *node) {
  vector nodes = {0}, offsets = {0}, losses = {0};
  for (int64_t step = 0; step < map->steps; step++) {
    words pairs = *centre_of(map, tile, step);
    vector centres[2] = {(vector)(pairs << 16), (vector)(pairs & 0xffff0000U)}, halves[2];
    centre_step(map, node, step, halves);
    UNROLLED for (int half = 0; half < 2; half++) {
      vector offset = halves[half] * -2 - centres[half], lost = offset - to_bfloat16(offset);
      nodes = add_square(halves[half], nodes);
      offsets = add_square(offset, offsets);
      losses = add_square(lost, losses);
      halves[half] = to_bfloat16(offset);
    }
    *(words *)map->offsets[tile * map->steps + step].words[lane] = pair_up(halves);
  }
  return (node_squares){sum_of(nodes), sum_of(offsets) / 4, sum_of(losses) / 4};
}

KERNEL bool pack_tile(const amx_map *given, int64_t tile, const float *const nodes[TILE],
                      int count) {
  const amx_map copy = *given, *map = &copy;
  amx_tile *own = &map->tiles[tile];
  float squared = pack_centre(map, tile, nodes), radius = 0, lost = 0;
  bool fits = true;
  for (int lane = 0; lane < TILE; lane++) {
    node_squares found = pack_offset(map, tile, lane, nodes[lane]);
    own->biases.lanes[lane] = lane < count ? found.node : INFINITY;
    radius = found.offset > radius ? found.offset : radius;
    lost = found.lost > lost ? found.lost : lost;
    fits &= found.node < MOST_SQUARED;
  }
  float share = summing_error(map), centre = sqrtf(squared) * (1 + share);
  radius = sqrtf(radius) * (1 + share), lost = sqrtf(lost) * (1 + share);
  float longest = centre + radius;
  own->by_residue = 2 * (radius + lost + 0x1p-8F * centre);
  own->by_length = 2 * (lost + share * longest);
  own->fixed = (share + FEW_ROUNDINGS) * longest * longest;
  own->radius = radius + FEW_ROUNDINGS * longest + sqrtf(UNDERFLOW);
  own->ball_bias = squared - own->radius * own->radius;
  return fits;
}

/* Leaves the row in line `lane` of each step's squares. `later` is fetched meanwhile. */
INLINED void pack_row(const amx_map *map, const float *row, const float *later, int lane,
                      amx_group *group, pair_square *lows) {
  vector squares[2] = {0}, residues[2] = {0};
  pair_square *highs = group->highs;
  for (int64_t step = 0; step < map->steps; step++) {
    vector halves[2], high[2], low[2];
    centre_step(map, row, step, halves);
    UNROLLED for (int half = 0; half < 2; half++) {
      __builtin_prefetch(later + step * STEP_COLUMNS + half * TILE, 0, 2);
      high[half] = to_bfloat16(halves[half]);
      vector residue = halves[half] - high[half];
      low[half] = to_bfloat16(residue);
      squares[half] = add_square(halves[half], squares[half]);
      residues[half] = add_square(residue, residues[half]);
    }
    *(words *)highs[step].words[lane] = pair_up(high);
    *(words *)lows[step].words[lane] = pair_up(low);
  }
  group->squared.lanes[lane] = sum_of(squares[0] + squares[1]);
  group->residue.lanes[lane] = sum_of(residues[0] + residues[1]);
}

/* Registers 0 to 3 gain the products of the points in 4 and 5 with the rows in 6 and 7. */
INLINED void multiply_step(const pair_square *points, const pair_square *more_points,
                           const pair_square *rows, const pair_square *more_rows) {
  square_load(4, points);
  square_load(6, rows);
  square_multiply(0, 4, 6);
  square_load(7, more_rows);
  square_multiply(1, 4, 7);
  square_load(5, more_points);
  square_multiply(2, 5, 6);
  square_multiply(3, 5, 7);
}

/* The same points again. */
INLINED void multiply_again(const pair_square *rows, const pair_square *more_rows) {
  square_load(6, rows);
  square_multiply(0, 4, 6);
  square_multiply(2, 5, 6);
  square_load(7, more_rows);
  square_multiply(1, 4, 7);
  square_multiply(3, 5, 7);
}

INLINED void zero_sums(void) {
  square_zero(0);
  square_zero(1);
  square_zero(2);
  square_zero(3);
}

INLINED void multiply_centres(const amx_map *map, amx_group *band, const pair_square *lows) {
  for (int64_t tile = 0; tile < map->tile_count; tile += 2 * TILE) {
    const pair_square *centres = map->centres + tile / TILE * map->steps;
    zero_sums();
    for (int64_t step = 0; step < map->steps; step++) {
      multiply_step(centres + step, centres + map->steps + step, band[0].highs + step,
                    band[1].highs + step);
      multiply_again(lows + step, lows + map->steps + step);
    }
    square_store(0, band[0].bases + tile);
    square_store(1, band[1].bases + tile);
    square_store(2, band[0].bases + tile + TILE);
    square_store(3, band[1].bases + tile + TILE);
  }
}

KERNEL void pack_band(const amx_map *given, const float *const rows[BAND_ROWS + ROWS_FETCHED],
                      amx_group *band, pair_square *room) {
  const amx_map copy = *given, *map = &copy;
  for (int index = 0; index < GROUPS; index++, rows += TILE) {
    amx_group *group = band + index;
    pair_square *lows = room + index * map->steps;
    for (int lane = 0; lane < TILE; lane++)
      pack_row(map, rows[lane], rows[lane + ROWS_FETCHED], lane, group, lows);
    for (int64_t step = 0; step < map->steps; step++) {
      transpose(group->highs + step);
      transpose(lows + step);
    }
    float widened = 1 + summing_error(map);
    store(&group->squared, load(&group->squared) * widened);
    store(&group->length, root(load(&group->squared)));
    store(&group->residue, root(load(&group->residue)) * widened);
    /* Infinite for a row, and 0 for an idle lane, which no ball may then reach. */
    store(&group->reach, -lesser(-load(&group->limit), (vector){0}));
  }
  multiply_centres(map, band, room);
}

INLINED vector error_of(const amx_tile *tile, const amx_group *group) {
  return load(&group->residue) * tile->by_residue +
         (load(&group->length) * tile->by_length + tile->fixed);
}

/* The test is that of the tree's balls. */
KERNEL unsigned reached(const amx_map *map, const amx_group *band, int64_t first, int count,
                        int64_t *pairs) {
  unsigned tiles = 0;
  int found = 0;
  for (int index = 0; index < count; index++) {
    const amx_tile *tile = &map->tiles[first + index];
    unsigned rows = 0;
    UNROLLED for (const amx_group *group = band; group < band + GROUPS; group++) {
      vector score = load(&group->bases[first + index]) + tile->ball_bias - error_of(tile, group);
      rows = rows << TILE |
             not_above(score - load(&group->reach) * (2 * tile->radius), load(&group->limit));
    }
    tiles |= (unsigned)(rows != 0) << index;
    found += __builtin_popcount(rows);
  }
  *pairs += found;
  return tiles;
}

/* A node's deciding distance is within a quarter of `rounding` of its true one. So is that of any
 * node that is to beat it. */
INLINED void lower_limits(const amx_map *map, amx_group *group, vector upper) {
  vector squared = load(&group->squared);
  vector margin = (upper + squared) * map->rounding + (squared * (2 * FEW_ROUNDINGS) + UNDERFLOW);
  vector limit = lesser(upper + margin, load(&group->limit));
  store(&group->limit, limit);
  store(&group->reach, root(-lesser(-(limit + squared), (vector){0})));
}

/* Fills `kept`, and returns true, if the tile may hold the BMU of a row of the group. */
INLINED bool admit_tile(const amx_map *map, amx_group *group, int32_t index,
                        const score_square *sums, amx_kept *kept) {
  const amx_tile *tile = &map->tiles[index];
  vector scores[TILE], least[4];
  UNROLLED for (int node = 0; node < TILE; node++) {
    scores[node] = load(&sums->lines[node]) + tile->biases.lanes[node];
    least[node % 4] = node < 4 ? scores[node] : lesser(scores[node], least[node % 4]);
  }
  vector lowest = lesser(lesser(least[0], least[1]), lesser(least[2], least[3]));
  vector base = load(&group->bases[index]), error = error_of(tile, group);
  if (!not_above(lowest, load(&group->limit) - (base - error)))
    return false;
  lower_limits(map, group, lowest + (base + error));
  UNROLLED for (int node = 0; node < TILE; node++) store(&kept->scores.lines[node], scores[node]);
  store(&kept->least, lowest);
  store(&kept->shift, base - error);
  kept->group = group, kept->tile = index;
  return true;
}

KERNEL void multiply(const amx_map *map, amx_product *product) {
  int64_t steps = map->steps;
  const pair_square *first = map->offsets + product->tiles[0] * steps;
  const pair_square *second = map->offsets + product->tiles[product->count - 1] * steps;
  const pair_square *rows = product->band[0].highs, *more_rows = product->band[1].highs;
  zero_sums();
  for (int64_t step = 0; step < steps; step++)
    multiply_step(first + step, second + step, rows + step, more_rows + step);
  square_store(0, &product->sums[0][0]);
  square_store(1, &product->sums[0][1]);
  square_store(2, &product->sums[1][0]);
  square_store(3, &product->sums[1][1]);
}

KERNEL int admit(const amx_map *map, const amx_product *product, amx_kept *kept) {
  int added = 0;
  for (int index = 0; index < product->count; index++)
    for (int group = 0; group < GROUPS; group++)
      added += admit_tile(map, product->band + group, product->tiles[index],
                          &product->sums[index][group], kept + added);
  return added;
}

KERNEL int list_rivals(const amx_kept *kept, uint8_t rivals[TILE * TILE]) {
  vector limit = load(&kept->group->limit) - load(&kept->shift);
  int count = 0;
  if (!not_above(load(&kept->least), limit))
    return 0;
  for (int first = 0; first < TILE; first += 4) {
    uint64_t bits = 0;
    UNROLLED for (int node = 0; node < 4; node++) bits |=
        (uint64_t)not_above(load(&kept->scores.lines[first + node]), limit) << node * TILE;
    for (; bits; bits &= bits - 1)
      rivals[count++] = (uint8_t)(first * TILE + __builtin_ctzll(bits));
  }
  return count;
}

#define AMX_KERNELS                                                                                \
  .pack_tile = pack_tile, .pack_band = pack_band, .reached = reached, .multiply = multiply,        \
  .admit = admit, .list_rivals = list_rivals
