#include "impl/core/schedule.h"

#include "impl/core/support.h"

#include <math.h>

static double decayed(som_range range, bool exponential, int64_t stage, int64_t stages) {
  if (stage == 0)
    return range.first;
  if (stage == stages - 1)
    return range.last;
  double progress = (double)stage / (double)(stages - 1);
  return exponential ? range.first * pow(range.last / range.first, progress)
                     : range.first + (range.last - range.first) * progress;
}

int64_t som_schedule_length(const som_config *config, int64_t rows) {
  if (config->steps)
    return config->steps;
  return config->epochs * (config->online ? som_divide_up(rows, config->stimuli) : 1);
}

int64_t som_schedule_sample(int64_t position, int64_t sampled, int64_t length) {
  if (sampled == length || position == 0)
    return position;
  return (int64_t)((__int128)position * (length - 1) / (sampled - 1));
}

void som_schedule_step(const som_config *config, int64_t rows, som_order order, int64_t index,
                       som_step *step) {
  int64_t stage = index, stages = config->steps ? config->steps : config->epochs;
  int64_t position = index * config->stimuli;
  step->count = config->online ? config->stimuli : 0;
  if (config->online && !config->steps) {
    int64_t steps_an_epoch = som_divide_up(rows, config->stimuli);
    int64_t within = index % steps_an_epoch * config->stimuli;
    stage = index / steps_an_epoch;
    position = stage * rows + within;
    step->count = som_min(config->stimuli, rows - within);
  }
  for (int64_t stimulus = 0; stimulus < step->count; stimulus++)
    step->rows[stimulus] = order.rows[(position + stimulus) % order.length];

  double radius = decayed(config->radius, config->exponential, stage, stages);
  double within = radius + 1e-6, spread = config->width * radius;
  step->rate = decayed(config->rate, config->exponential, stage, stages);
  step->neighbourhood = (som_neighbourhood){
      .grid = config->grid,
      .reach = config->bubble || config->cutoff ? (int64_t)(4 * within * within) : INT64_MAX,
      .falloff = config->bubble ? 0 : 1 / (4 * spread * spread)};
}
