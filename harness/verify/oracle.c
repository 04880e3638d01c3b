#include "harness/verify/oracle.h"

#include "impl/core/data.h"
#include "impl/core/random.h"

enum { STREAM_SAMPLE = 7, PARALLEL_WEIGHTS = 1 << 15 };

static double wrapped(double offset, double period, bool toroid) {
  return toroid ? fmin(fabs(offset), period - fabs(offset)) : offset;
}

oracle_place oracle_place_of(som_grid grid, int64_t node) {
  int64_t row = node / grid.width;
  return (oracle_place){(double)(node % grid.width) + (grid.hex && row % 2 ? 0.5 : 0), (double)row};
}

double oracle_places_apart(som_grid grid, oracle_place a, oracle_place b) {
  double across = wrapped(a.column - b.column, grid.width, grid.toroid);
  double down = wrapped(a.row - b.row, grid.height, grid.toroid);
  return sqrt(across * across + down * down * (grid.hex ? 0.75 : 1));
}

double oracle_grid_distance(som_grid grid, int64_t a, int64_t b) {
  return oracle_places_apart(grid, oracle_place_of(grid, a), oracle_place_of(grid, b));
}

bool oracle_adjacent(som_grid grid, int64_t a, int64_t b) {
  return a != b && oracle_grid_distance(grid, a, b) < 1.5;
}

static int64_t steps_an_epoch(const som_config *config, int64_t rows) {
  return config->algorithm == SOM_ONLINE ? (rows + config->stimuli - 1) / config->stimuli : 1;
}

int64_t oracle_length(const som_config *config, int64_t rows) {
  return config->steps ? config->steps : config->epochs * steps_an_epoch(config, rows);
}

static double between(som_range range, double share, som_decay decay) {
  switch (decay) {
  case SOM_LINEAR:
    return range.first * (1 - share) + range.last * share;
  case SOM_EXPONENTIAL:
    return pow(range.first, 1 - share) * pow(range.last, share);
  case SOM_BELL:
    return pow(range.first, 1 - share * share) * pow(range.last, share * share);
  }
  return NAN;
}

oracle_step oracle_schedule(const som_config *config, int64_t rows, int64_t index) {
  oracle_step step = {.position = index * config->stimuli, .count = config->stimuli};
  int64_t stage = index, last = config->steps - 1;
  if (!config->steps) {
    stage = index / steps_an_epoch(config, rows);
    last = config->epochs - 1;
    step.position = stage * rows + index % steps_an_epoch(config, rows) * config->stimuli;
    step.count = config->algorithm == SOM_ONLINE
                     ? MIN(config->stimuli, (stage + 1) * rows - step.position)
                     : rows;
  }
  double share = last ? (double)stage / (double)last : 0;
  step.radius = between(config->radius, share, config->decay);
  step.rate = between(config->rate, share, config->decay);
  return step;
}

double oracle_weight(const som_config *config, double radius, double distance) {
  bool within = distance <= radius + 1e-6;
  double spreads = distance / (config->width * radius);
  switch (config->kernel) {
  case SOM_GAUSSIAN:
    /* Past 28 spreads it is below the least double, and exp takes long to say so. */
    return (within || !config->cutoff) && spreads < 28 ? exp(-spreads * spreads) : 0;
  case SOM_BUBBLE:
    return within;
  }
  return NAN;
}

oracle_weights oracle_weights_new(const som_config *config, double radius) {
  som_grid grid = config->grid;
  int parts = grid.hex ? 2 : 1;
  int64_t across = (int64_t)parts * grid.width;
  oracle_weights weights = {g_new(double, across *grid.height), across, parts};
#pragma omp parallel for if (across * grid.height > PARALLEL_WEIGHTS)
  for (int64_t index = 0; index < across * grid.height; index++) {
    int64_t rows = index / across;
    oracle_place offset = {(double)(index % across) / parts, (double)rows};
    weights.by_offset[index] =
        oracle_weight(config, radius, oracle_places_apart(grid, offset, (oracle_place){0, 0}));
  }
  return weights;
}

void oracle_weights_clear(oracle_weights *weights) {
  g_free(weights->by_offset);
}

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
static double sparse_distance(const oracle_space *space, som_row row, double factor, int64_t node) {
  const float *weights = space->codebook + node * space->data->dims;
  double stored = 0, covered = 0;
  for (int64_t entry = 0; entry < row.count; entry++) {
    double weight = weights[row.columns[entry]] * space->node_factors[node];
    stored += column_term(row.values[entry] * factor, weight, space->config.metric);
    covered += oracle_term(weight, space->config.metric);
  }
  return stored + fmax(space->node_sizes[node] - covered, 0);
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
  if (row.columns)
    return sparse_distance(space, row, factor, node);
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

oracle_match oracle_search(const oracle_space *space, int64_t row) {
  som_row stored = som_data_row(space->data, row);
  double factor = oracle_row_factor(&space->config, space->data, row);
  if (factor == 0)
    return (oracle_match){.second = -1, .empty = true};
  oracle_match match = {0, -1, row_distance(space, stored, factor, 0), false};
  double runner_up = INFINITY;
  for (int64_t node = 1; node < space->nodes; node++) {
    double distance = row_distance(space, stored, factor, node);
    if (distance < match.distance) {
      runner_up = match.distance;
      match = (oracle_match){node, match.best, distance, false};
    } else if (distance < runner_up) {
      runner_up = distance;
      match.second = node;
    }
  }
  return match;
}

GArray *oracle_sample(int64_t count, double cost, double work, int64_t least, uint64_t seed) {
  int64_t drawn = (int64_t)fmin((double)count, fmax(work / cost, (double)least));
  GArray *sample = g_array_new(FALSE, FALSE, sizeof(int64_t));
  g_array_set_size(sample, som_random_room(count, drawn));
  som_random random = som_random_stream(seed, STREAM_SAMPLE);
  if (drawn < count)
    som_random_pick(&random, (int64_t *)sample->data, count, drawn);
  else
    som_random_draw(&random, (int64_t *)sample->data, count, 0);
  return g_array_set_size(sample, drawn);
}

double oracle_row_cost(const oracle_space *space) {
  const som_data *data = space->data;
  double entries = data->row_starts ? (double)data->row_starts[data->rows] / (double)data->rows
                                    : (double)data->dims;
  return (double)space->nodes * fmax(entries, 1);
}
