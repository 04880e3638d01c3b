/* What each step of a training run does. */
#ifndef SOM_CORE_SCHEDULE_H
#define SOM_CORE_SCHEDULE_H

#include "impl/som.h"

/* The order in which online training meets rows; it repeats when it runs out. */
typedef struct {
  const int64_t *rows;
  int64_t length;
} som_order;

/* Batch epochs, or online steps, in the whole run. */
int64_t som_schedule_length(const som_config *config, int64_t rows);

/* The step at `position` among `sampled` steps spread evenly over `length`, ends included. */
int64_t som_schedule_sample(int64_t position, int64_t sampled, int64_t length);

/* Fills all of `step` but its phases. */
void som_schedule_step(const som_config *config, int64_t rows, som_order order, int64_t index,
                       som_step *step);

#endif
