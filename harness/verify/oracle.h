/* The arithmetic of docs/method.md in float64, written apart from impl/ so that a mistake shared
 * by every variant is still caught. */
#ifndef HARNESS_VERIFY_ORACLE_H
#define HARNESS_VERIFY_ORACLE_H

#include "harness/base/base.h"

#include <math.h>

#define PARALLEL_WORK 1e6

typedef struct {
  double column, row;
} oracle_place;

oracle_place oracle_place_of(som_grid grid, int64_t node);
double oracle_places_apart(som_grid grid, oracle_place a, oracle_place b);
double oracle_grid_distance(som_grid grid, int64_t a, int64_t b);
bool oracle_adjacent(som_grid grid, int64_t a, int64_t b);

/* What step `index` must do. Its rows are those at `position` onwards in the order. */
typedef struct {
  double radius, rate;
  int64_t position, count;
} oracle_step;

int64_t oracle_length(const som_config *config, int64_t rows);
oracle_step oracle_schedule(const som_config *config, int64_t rows, int64_t index);
/* Of a node at this distance from the BMU on the grid. */
double oracle_weight(const som_config *config, double radius, double distance);

/* The same for every offset between two places, since a map has far fewer offsets than pairs. */
typedef struct {
  double *by_offset;
  int64_t across;
  int parts; /* of a column: on hex, offsets go in halves */
} oracle_weights;

oracle_weights oracle_weights_new(const som_config *config, double radius);
void oracle_weights_clear(oracle_weights *weights);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(oracle_weights, oracle_weights_clear)

static inline double oracle_weight_between(const oracle_weights *weights, oracle_place a,
                                           oracle_place b) {
  return weights->by_offset[(int64_t)fabs(a.row - b.row) * weights->across +
                            (int64_t)(fabs(a.column - b.column) * weights->parts)];
}

/* What a row's values are multiplied by: 1, or by cosine what brings it to unit length. It is 0 for
 * an empty row, which has only gaps (NaN), or by cosine only gaps and zeros. */
double oracle_row_factor(const som_config *config, const som_data *data, int64_t row);

/* Distances from rows to a codebook, over the columns that a row has: squared if Euclidean, and
 * plain if Manhattan. By cosine it is the squared chord between the two directions, 2 (1 - cos),
 * which keeps its digits at small angles; a gap is then a 0 in its row. */
typedef struct {
  som_config config;
  const som_data *data;
  const float *codebook;
  int64_t nodes;
  double *node_factors; /* as a row's */
  double *node_sizes;   /* each node's distance from the origin */
} oracle_space;

oracle_space oracle_space_new(const som_config *config, const som_data *data,
                              const float *codebook);
void oracle_space_clear(oracle_space *space);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(oracle_space, oracle_space_clear)

/* What one column adds. */
double oracle_term(double difference, som_metric metric);
double oracle_distance(const oracle_space *space, int64_t row, int64_t node);
/* From that sum to the distance as people mean it. */
double oracle_sum_as_distance(som_metric metric, double sum);

typedef struct {
  int64_t best, second; /* ties go to the lowest node; `second` is -1 on a one-node map */
  double distance;
  bool empty; /* the row is at 0 from every node, and has no second */
} oracle_match;

bool oracle_row_is_empty(const oracle_space *space, int64_t row);
/* A match for each of the rows, found on all the cores. */
void oracle_search(const oracle_space *space, const int64_t *rows, int64_t count,
                   oracle_match *matches);

/* All of 0..count-1, or a seeded draw of as many as `work` allows at `cost` each, but no fewer than
 * `least`. An array of int64_t. */
GArray *oracle_sample(int64_t count, double cost, double work, int64_t least, uint64_t seed);
/* The operations that one row's search takes. */
double oracle_row_cost(const oracle_space *space);

#endif
