/* cpu-fast's inner loops, compiled once for each instruction set. */
#ifndef SOM_CPU_FAST_KERNELS_H
#define SOM_CPU_FAST_KERNELS_H

#include "impl/core/data.h"
#include "impl/cpu_fast/online_kernels.h"
#include "impl/fast/columns.h"

/* Gaps fall at random, so this makes no branch. */
static inline float cpu_nan_to_zero(float value) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  bits &= -(uint32_t)!isnan(value);
  memcpy(&value, &bits, sizeof bits);
  return value;
}

/* Each chosen row of a block times the first `length` lines of a tile, plus `biases`. A row keeps
 * its limit just before its first value; a lane's bit is set unless its score exceeds that. */
typedef struct {
  const tile_line *lines, *biases;
  int64_t length;
  const float *rows;
  int64_t pitch;
  const uint8_t *chosen;
  int count;
  tile_line *scores;
  uint16_t *bits;
  /* For `screen_present`. Each row has its number of gaps and then their columns, followed by the
   * number of a line of zeros for as long as any other row's list goes on. */
  const int32_t *gaps;
  int64_t gap_pitch;
} screening;

/* Output i is the sum over k of factors[k - i x shift] x lines[k]. The factors are zero for a k
 * that is more than `band` from i x shift, counted round the ends if the lines wrap. */
typedef struct {
  const tile_line *lines;
  int64_t length;
  const float *factors;
  int64_t shift, count;
  tile_line *out;
  int64_t out_stride;
  int64_t band;
  bool wraps;
} blending;

/* Up to sixteen neighbouring columns of the sums. */
typedef struct {
  int64_t first, dims;
  int64_t to_counts; /* from each sum to its own count of rows; 0 if a node has one for them all */
  double origins[TILE], units[TILE], per_units[TILE];
} slab;

/* out = left x right, where `right` and `out` have rows of `width`, a multiple of TILE. */
typedef struct {
  const double *left;
  int64_t row_step, term_step, count, length;
  const double *right;
  int64_t width;
  double *out;
} wide_product;

typedef struct {
  const char *name;
  bool (*usable)(void);

  void (*screen)(const screening *work);
  /* Lowers `*limit` to the least score + size x (slope + curve x size) + floor, and returns the
   * bits of the scores that do not exceed it. */
  unsigned (*tighten)(const tile_line *scores, const tile_line *sizes, float slope, float curve,
                      float floor, float *limit);
  /* The sum of ((a - b) x scale)^2 in a fixed order. The terms go to `differences` if it is set. */
  float (*distance)(const float *a, const float *b, int64_t dims, float scale, float *differences);
  /* The first node with the least bias + row . weights. A column's weights are `tiles` lines. Up to
   * `readable` entries from the row's first are looked at, to fetch their weights early. */
  int32_t (*sparse_best)(som_row row, int64_t readable, float scale, const tile_line *weights,
                         const tile_line *biases, int64_t tiles);

  void (*add_row)(som_row row, const double *rounders, double sign, double *sums);
  void (*move_row)(const float *values, int64_t dims, const double *rounders, double *to,
                   double *from); /* which may be NULL */
  /* `count` nodes' sums into lines; and lines back into the weights of nodes `stride` apart. */
  void (*lower)(const slab *columns, const double *sums, int64_t count, tile_line *lines);
  void (*raise)(const slab *columns, const tile_line *lines, const float *denominators,
                int64_t count, float *weights, int64_t stride);
  void (*blend)(const blending *work);
  /* Adds weight x ratio^p x line to series[p], for each p under `terms`. */
  void (*expand)(const tile_line *line, double weight, double ratio, int terms, wide_line *series);
  /* Adds weight x the sum of series[p] x at^p / p! to `out`. */
  void (*evaluate)(const wide_line *series, int terms, double weight, double at, tile_line *out);

  /* The same for rows with gaps. A gap is a NaN in `a` and in `given`, and a 0 in a block's row. */
  void (*screen_present)(const screening *work);
  float (*distance_present)(const float *a, const float *b, int64_t dims, float scale,
                            float *differences);
  void (*add_present)(const float *values, const float *given, int64_t dims, const double *rounders,
                      double sign, double *sums, double *counts);
  void (*raise_present)(const slab *columns, const tile_line *lines, const tile_line *denominators,
                        int64_t count, float *weights, int64_t stride);
  /* Returns how many columns it wrote. It may overwrite the place after them. */
  int32_t (*list_gaps)(const float *given, int64_t dims, int32_t *columns);

  /* Writes (values - means) x scale, and returns its squared length. */
  double (*widen)(const float *values, const float *means, int64_t dims, double scale, double *out);
  void (*multiply_wide)(const wide_product *work);
  /* The bits of the scores that do not exceed the limit. */
  unsigned (*within)(const tile_line *scores, float limit);
  /* The least score + size x (slope + curve x size) + factor x rest, and its lane. */
  nearest_node (*least_upper)(const tile_line *scores, const tile_line *sizes, float slope,
                              float curve, const tile_line *rests, float factor);

  /* Takes the tiles from `first` to before `end` through a move, and then measures them. Either may
   * be NULL. */
  void (*sweep)(const online_map *map, int64_t first, int64_t end, const pulling *pull,
                seeking *seek);
  nearest_node (*nearest)(const seeking *seek); /* the lowest of those that tie */

  /* Those of core/unit.h. */
  bool (*unit_row)(const float *values, int64_t count, float *unit);
  void (*unit_node)(float *weights, int64_t dims);
} kernel_set;

#ifdef __x86_64__
extern const kernel_set som_avx512_kernels, som_avx2_kernels;
#endif
extern const kernel_set som_portable_kernels;

#endif
