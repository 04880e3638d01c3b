#include "harness/run/common_qe.h"

#include "harness/run/verified.h"

enum { MOST_SAMPLES = 3, FEWEST_EPOCHS = 2 };
#define OVER_BUDGET "its budget ran out before the common QE; raise --cell-budget"

typedef struct {
  trial *trial;
  run_request whole;
  double seconds_left; /* of the budget, which only an extrapolated cell is held to */
} search;

/* 2, 3, 4, 6, 8, 12, 16 and so on. A single epoch would stay at the first radius. */
static int64_t next_length(int64_t epochs) {
  return epochs % 3 == 0 ? epochs / 3 * 4 : epochs / 2 * 3;
}

static bool can_afford(const search *self, int64_t epochs) {
  return quantity_value(&quantity_epoch_seconds, &self->trial->line) * (double)epochs <=
         self->seconds_left;
}

static outcome run_schedule(search *self, int64_t epochs, run_result *result, GError **error) {
  run_request request = self->whole;
  request.steps = epochs;
  process_await_quiet(self->trial->training->worker);
  outcome ran = training_run_rescheduled(self->trial->training, request, result, error);
  if (ran != OUTCOME_OK)
    g_prefix_error(error, "on a schedule of %" PRId64 " epochs: ", epochs);
  self->seconds_left -= run_result_seconds(result);
  return ran;
}

static double qe_of(const trial *self, const matrix *codebook) {
  return quality_measure(&self->training->config, &self->data->matrix->data, codebook->values, NULL)
      .qe;
}

static double training_seconds(const run_result *result) {
  return result->prepare + result->steps + result->download;
}

/* `first` reached the QE. The others may end a little above it, as timed runs may. */
static outcome time_schedule(search *self, int64_t epochs, const run_result *first,
                             GError **error) {
  time_to_qe *found = &self->trial->line.common_qe;
  found->epochs = epochs;
  list_add(&found->samples, training_seconds(first));
  const som_data *map = &first->codebook->data;
  g_auto(run_result) result = {0};
  for (int run = 1; run < MIN(self->trial->cell->repeats, MOST_SAMPLES) && can_afford(self, epochs);
       run++) {
    outcome ran = run_schedule(self, epochs, &result, error);
    if (ran != OUTCOME_OK)
      return ran;
    if (memcmp(map->values, result.codebook->values, map->rows * map->dims * sizeof(float)) != 0 &&
        qe_of(self->trial, result.codebook) >
            found->qe + quantity_band(&quantity_qe, found->qe, 0)) {
      found->unavailable = "it reaches the common QE in some runs, and not in others";
      list_clear(&found->samples);
      found->epochs = 0;
      break;
    }
    list_add(&found->samples, training_seconds(&result));
  }
  return OUTCOME_OK;
}

static outcome find_shortest(search *self, GError **error) {
  time_to_qe *found = &self->trial->line.common_qe;
  g_auto(run_result) result = {0};
  for (int64_t tried = FEWEST_EPOCHS, epochs = 0; epochs < self->whole.steps;
       tried = next_length(tried)) {
    epochs = MIN(tried, self->whole.steps);
    if (!can_afford(self, epochs)) {
      found->unavailable = OVER_BUDGET;
      return OUTCOME_OK;
    }
    outcome ran = run_schedule(self, epochs, &result, error);
    if (ran != OUTCOME_OK)
      return ran;
    if (qe_of(self->trial, result.codebook) <= found->qe)
      return time_schedule(self, epochs, &result, error);
  }
  found->unavailable = "it does not reach the common QE";
  return OUTCOME_OK;
}

outcome common_qe_measure(trial *self, GError **error) {
  time_to_qe *found = &self->line.common_qe;
  if (self->cell->variant->yardstick || self->training->config.algorithm != SOM_BATCH) {
    found->unavailable = "only batch SOMs are timed to a common QE";
    return OUTCOME_OK;
  }
  search shortest = {self,
                     {.rows = self->data->matrix->data.rows,
                      .steps = self->training->length,
                      .timeout = self->sizes.timed.timeout},
                     INFINITY};
  if (self->line.extrapolated) {
    shortest.seconds_left = self->cell->budget;
    shortest.whole.timeout += 10 * self->cell->budget;
  }
  if (!can_afford(&shortest, MIN(FEWEST_EPOCHS, shortest.whole.steps))) {
    found->unavailable = OVER_BUDGET;
    return OUTCOME_OK;
  }
  verified_map verified = {0};
  g_autoptr(GError) cause = NULL;
  outcome ran =
      verified_map_for(self, shortest.whole, (int64_t)self->training->seed, &verified, &cause);
  if (ran == OUTCOME_STOPPED) {
    g_propagate_error(error, g_steal_pointer(&cause));
    return ran;
  }
  if (ran != OUTCOME_OK) {
    found->unavailable = interned("%s", cause->message);
    return OUTCOME_OK;
  }
  found->qe =
      verified.quality.qe + tolerance_at(quantity_qe.reproduced_within, verified.quality.qe);
  return find_shortest(&shortest, error);
}
