#include "lib/call.h"

#include "impl/core/grid.h"
#include "impl/core/support.h"
#include "impl/core/unit.h"
#include "impl/init/order.h"
#include "impl/registry/choice.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool tell_progress(void *context, int64_t done, int64_t total) {
  const sombench_settings *settings = context;
  return settings->progress(settings->context, done, total) == 0;
}

static bool fill_first_codebook(const call *self, float *first, som_error *error) {
  if (!self->settings.first_codebook)
    return som_init_codebook(&self->config, self->init, &self->data, (uint64_t)self->settings.seed,
                             first, error);
  memcpy(first, self->settings.first_codebook,
         (size_t)(som_grid_nodes(self->config.grid) * self->data.dims) * sizeof *first);
  return true;
}

static bool train_with(const call *self, const char *variant, const som_run *run, float *codebook,
                       sombench_training *training, som_error *error) {
  const char *form = self->has_gaps && self->data.row_starts ? "dense" : NULL;
  som_trainer *trainer = call_open(self, variant, &self->data, form, error);
  som_seconds seconds;
  bool ok = trainer && som_train(trainer, run, codebook, &seconds, error);
  if (ok && training) {
    snprintf(training->variant, sizeof training->variant, "%s", variant);
    snprintf(training->device, sizeof training->device, "%s", som_opened_as(trainer)->facts.device);
    training->seconds = seconds.upload + seconds.prepare + seconds.steps + seconds.download;
  }
  som_close(trainer);
  return ok;
}

/* Passes to the next variant where one cannot run. A run that goes wrong is never covered up. */
static bool train_with_fastest(const call *self, const som_run *run, float *codebook,
                               sombench_training *training, som_error *error) {
  const char *const named[] = {self->settings.variant, NULL};
  const char *const *names =
      *named ? named : som_variants_by_speed(&self->config, self->data.rows, self->data.dims);
  for (; !train_with(self, *names, run, codebook, training, error); names++)
    if (error->kind != SOM_UNSUPPORTED || !names[1])
      return false;
  return true;
}

static bool check_outputs(const float *codebook, const sombench_training *training,
                          som_error *error) {
  if (training && training->size < SIZE_UP_TO(sombench_training, seconds))
    return som_fail(error, "set the sombench_training's size to sizeof(sombench_training)");
  return codebook || som_fail(error, "the codebook is NULL");
}

static bool check_not_empty(const call *self, som_error *error) {
  for (int64_t row = 0; row < self->data.rows; row++)
    if (!som_row_is_empty(&self->config, &self->data, row))
      return true;
  return som_fail(error, "every row is empty: all NaN, or by cosine all zeros");
}

/* Every variant subtracts in float32. */
static bool check_range(const call *self, som_error *error) {
  return self->config.metric == SOM_COSINE || isfinite(self->greatest - self->least) ||
         som_fail(error, "the values run from %g to %g, which is too wide for float32; scale them",
                  self->least, self->greatest);
}

sombench_status sombench_train(const sombench_settings *settings, const sombench_data *data,
                               float *codebook, sombench_training *training) {
  call self = {0};
  som_error error;
  if (!call_read_settings(&self, settings, &error) || !call_read_data(&self, data, &error) ||
      !check_not_empty(&self, &error) || !check_outputs(codebook, training, &error) ||
      (self.settings.first_codebook &&
       !call_check_codebook(&self, self.settings.first_codebook, &error)) ||
      !check_range(&self, &error))
    return call_invalid(&error);

  float *first =
      som_allocate(som_grid_nodes(self.config.grid) * self.data.dims, sizeof *first, &error);
  som_run run = {first,
                 .observer = {&self.settings, self.settings.progress ? tell_progress : NULL}};
  int64_t *order = NULL;
  bool ok = first && fill_first_codebook(&self, first, &error);
  if (ok && self.config.algorithm == SOM_ONLINE) {
    run.order.rows = order =
        som_init_order(&self.config, self.data.rows, self.shuffled, (uint64_t)self.settings.seed,
                       &run.order.length, &error);
    ok = order != NULL;
  }
  ok = ok && train_with_fastest(&self, &run, codebook, training, &error);
  free(first);
  free(order);
  return ok ? SOMBENCH_OK : call_failed(&error);
}
