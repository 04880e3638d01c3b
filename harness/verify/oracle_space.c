/* The oracle's distances from rows to nodes, and its search for the nearest. */
#include "harness/verify/oracle.h"

#include "impl/core/data.h"

#include <omp.h>

enum { SHARES_A_THREAD = 2, LINE_VALUES = 16 };
/* A sparse row uses one weight of each cache line that it fetches, so many must share a node. */
enum { DENSE_VALUES_TOGETHER = 1 << 10, SPARSE_VALUES_TOGETHER = 1 << 14 };

double oracle_term(double difference, som_metric metric) {
  switch (metric) {
  case SOM_EUCLIDEAN:
  case SOM_COSINE:
    return difference * difference;
  case SOM_MANHATTAN:
    return fabs(difference);
  }
  return NAN;
}

double oracle_sum_as_distance(som_metric metric, double sum) {
  switch (metric) {
  case SOM_EUCLIDEAN:
    return sqrt(sum);
  case SOM_MANHATTAN:
    return sum;
  case SOM_COSINE:
    return sum / 2;
  }
  return NAN;
}

static double unit_factor(const float *values, int64_t count) {
  double squared = 0;
#pragma omp simd reduction(+ : squared)
  for (int64_t index = 0; index < count; index++) {
    float value = isnan(values[index]) ? 0 : values[index];
    squared += (double)value * value;
  }
  return squared > 0 ? 1 / sqrt(squared) : 0;
}

double oracle_row_factor(const som_config *config, const som_data *data, int64_t row) {
  som_row stored = som_data_row(data, row);
  if (config->metric == SOM_COSINE)
    return unit_factor(stored.values, stored.count);
  int64_t gaps = 0;
  while (gaps < stored.count && isnan(stored.values[gaps]))
    gaps++;
  return gaps < data->dims;
}

oracle_space oracle_space_new(const som_config *config, const som_data *data,
                              const float *codebook) {
  int64_t nodes = (int64_t)config->grid.width * config->grid.height;
  oracle_space space = {
      *config, data, codebook, nodes, g_new(double, nodes), g_new0(double, nodes)};
#pragma omp parallel for if (nodes * data->dims > PARALLEL_WORK)
  for (int64_t node = 0; node < nodes; node++) {
    const float *weights = codebook + node * data->dims;
    double factor = config->metric == SOM_COSINE ? unit_factor(weights, data->dims) : 1;
    space.node_factors[node] = factor;
    for (int64_t column = 0; column < data->dims; column++)
      space.node_sizes[node] += oracle_term(weights[column] * factor, config->metric);
  }
  return space;
}

void oracle_space_clear(oracle_space *space) {
  g_free(space->node_factors);
  g_free(space->node_sizes);
}

/* Of a row and a node that their factors have scaled. */
__attribute__((always_inline)) static inline double column_term(double value, double weight,
                                                                som_metric metric) {
  double difference = value - weight, at_gap = metric == SOM_COSINE ? weight : 0;
  return oracle_term(isnan(value) ? at_gap : difference, metric);
}

/* A sparse row adds the rest of the node's size. The covered part is summed in the same order as
 * the whole, so a node equal to the row is at exactly 0. */
__attribute__((always_inline)) static inline double sparse_distance(const oracle_space *space,
                                                                    som_row row, double factor,
                                                                    int64_t node,
                                                                    som_metric metric) {
  const float *weights = space->codebook + node * space->data->dims;
  double stored = 0, covered = 0;
  for (int64_t entry = 0; entry < row.count; entry++) {
    double weight = weights[row.columns[entry]] * space->node_factors[node];
    stored += column_term(row.values[entry] * factor, weight, metric);
    covered += oracle_term(weight, metric);
  }
  return stored + MAX(space->node_sizes[node] - covered, 0);
}

/* Inlined with constants, so that each use is a loop of its own that does no more than it must. */
__attribute__((always_inline)) static inline double dense_distance(const oracle_space *space,
                                                                   som_row row, double factor,
                                                                   int64_t node, som_metric metric,
                                                                   bool gaps) {
  const float *weights = space->codebook + node * row.count;
  double sum = 0, node_factor = metric == SOM_COSINE ? space->node_factors[node] : 1;
#pragma omp simd reduction(+ : sum)
  for (int64_t column = 0; column < row.count; column++) {
    double value = row.values[column] * factor, weight = weights[column] * node_factor;
    sum += gaps ? column_term(value, weight, metric) : oracle_term(value - weight, metric);
  }
  return sum;
}

__attribute__((always_inline)) static inline double
row_distance(const oracle_space *space, som_row row, double factor, int64_t node) {
  if (row.columns && space->config.metric == SOM_EUCLIDEAN)
    return sparse_distance(space, row, 1, node, SOM_EUCLIDEAN);
  if (row.columns)
    return sparse_distance(space, row, factor, node, space->config.metric);
  if (space->config.ignore_missing)
    return dense_distance(space, row, factor, node, space->config.metric, true);
  switch (space->config.metric) {
  case SOM_MANHATTAN:
    return dense_distance(space, row, 1, node, SOM_MANHATTAN, false);
  case SOM_EUCLIDEAN:
    return dense_distance(space, row, 1, node, SOM_EUCLIDEAN, false);
  case SOM_COSINE:
    return dense_distance(space, row, factor, node, SOM_COSINE, false);
  }
  return NAN;
}

bool oracle_row_is_empty(const oracle_space *space, int64_t row) {
  return oracle_row_factor(&space->config, space->data, row) == 0;
}

double oracle_distance(const oracle_space *space, int64_t row, int64_t node) {
  double factor = oracle_row_factor(&space->config, space->data, row);
  return factor == 0 ? 0 : row_distance(space, som_data_row(space->data, row), factor, node);
}

typedef struct {
  som_row row;
  double factor, runner_up;
} searcher;

static void offer(searcher *self, int64_t node, double distance, oracle_match *match) {
  if (node == 0) {
    match->distance = distance;
  } else if (distance < match->distance) {
    self->runner_up = match->distance;
    *match = (oracle_match){node, match->best, distance, false};
  } else if (distance < self->runner_up) {
    self->runner_up = distance;
    match->second = node;
  }
}

/* The rows of a sample lie far apart. This moves sparse ones into one block, which it returns. */
static void *gather_entries(searcher *searchers, int64_t count) {
  int64_t entries = 0;
  for (int64_t index = 0; index < count; index++)
    entries += searchers[index].row.count;
  float *block = g_malloc_n(entries + 1, sizeof(float) + sizeof(int32_t)), *values = block;
  int32_t *columns = (int32_t *)(block + entries);
  for (int64_t index = 0; index < count; index++) {
    som_row *row = &searchers[index].row;
    row->values = memcpy(values, row->values, row->count * sizeof *values);
    row->columns = memcpy(columns, row->columns, row->count * sizeof *columns);
    values += row->count, columns += row->count;
  }
  return block;
}

static double entries_a_row(const som_data *data) {
  return fmax(data->row_starts ? (double)data->row_starts[data->rows] / (double)data->rows
                               : (double)data->dims,
              1);
}

/* Each node meets all the rows while it is in the cache. */
static void search_together(const oracle_space *space, const int64_t *rows, int64_t count,
                            oracle_match *matches) {
  g_autofree searcher *searchers = g_new(searcher, count);
  for (int64_t index = 0; index < count; index++) {
    double factor = oracle_row_factor(&space->config, space->data, rows[index]);
    searchers[index] = (searcher){som_data_row(space->data, rows[index]), factor, INFINITY};
    matches[index] = (oracle_match){.second = -1, .empty = factor == 0};
  }
  g_autofree void *entries = space->data->row_starts ? gather_entries(searchers, count) : NULL;
  /* If sparse rows will use most lines of a node, it is quicker to fetch them all in order. */
  int64_t dims = space->data->dims;
  bool fetches = entries && (double)count * entries_a_row(space->data) * LINE_VALUES > (double)dims;
  for (int64_t node = 0; node < space->nodes; node++) {
    for (int64_t column = 0; fetches && column < dims; column += LINE_VALUES)
      __builtin_prefetch(space->codebook + node * dims + column, 0, 2);
    for (int64_t index = 0; index < count; index++) {
      searcher *own = &searchers[index];
      if (own->factor != 0)
        offer(own, node, row_distance(space, own->row, own->factor, node), &matches[index]);
    }
  }
}

void oracle_search(const oracle_space *space, const int64_t *rows, int64_t count,
                   oracle_match *matches) {
  double values = space->data->row_starts ? SPARSE_VALUES_TOGETHER : DENSE_VALUES_TOGETHER;
  int64_t together = MIN((int64_t)(values / entries_a_row(space->data)),
                         count / ((int64_t)SHARES_A_THREAD * omp_get_max_threads())) +
                     1;
#pragma omp parallel for schedule(dynamic) if (count * oracle_row_cost(space) > PARALLEL_WORK)
  for (int64_t first = 0; first < count; first += together)
    search_together(space, rows + first, MIN(together, count - first), matches + first);
}

double oracle_row_cost(const oracle_space *space) {
  return (double)space->nodes * entries_a_row(space->data);
}
