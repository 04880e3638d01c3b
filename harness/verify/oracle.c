#include "harness/verify/oracle.h"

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
