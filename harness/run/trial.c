#include "harness/run/trial.h"

#include "harness/run/card.h"
#include "harness/run/energy.h"
#include "harness/run/line.h"
#include "impl/core/data.h"

#include <omp.h>

enum { MOST_DRAWN_POINTS = 4096 };
#define QE_AGREEMENT 0.02
#define MOST_INEXACT_SHARE 0.01

trial *trial_new(trial given, const host_record *host, outcome *result, GError **error) {
  const worker_description *description = NULL;
  *result = pool_acquire(given.workers, given.cell->variant, given.cell->params, NULL, &description,
                         error);
  given.line = line_new(given.cell, given.data, host, description);
  given.least_clock_ratio = NAN;
  return g_memdup2(&given, sizeof given);
}

void trial_free(trial *self) {
  cell_clear(&self->line);
  g_clear_pointer(&self->training, training_free);
  g_clear_pointer(&self->checked_codebook, matrix_free);
  g_free(self);
}

outcome trial_start(trial *self, GError **error) {
  const planned_cell *cell = self->cell;
  process *worker = NULL;
  const worker_description *description = NULL;
  outcome result =
      pool_acquire(self->workers, cell->variant, cell->params, &worker, &description, error);
  if (result != OUTCOME_OK)
    return result;
  if (self->training) {
    self->training->worker = worker;
    return OUTCOME_OK;
  }
  self->training = training_new(self->workers, worker, cell->variant, cell->params, self->data,
                                self->scratch, error);
  if (!self->training)
    return OUTCOME_FAILED;
  self->training->counts_wrong_nodes =
      self->wants_wrong_nodes && self->training->config.algorithm == SOM_BATCH;
  self->line.provenance.start = start_checksum(&self->training->start);
  return OUTCOME_OK;
}

static som_data timed_rows(const trial *self) {
  som_data data = self->data->matrix->data;
  data.rows = self->sizes.timed.rows;
  return data;
}

quality trial_quality_of(const trial *self, const matrix *codebook) {
  som_data data = timed_rows(self);
  return quality_measure(&self->training->config, &data, codebook->values, NULL);
}

static bool same_bytes(const matrix *a, const matrix *b) {
  return memcmp(a->values, b->values, a->data.rows * a->data.dims * sizeof(float)) == 0;
}

static bool has_same_map(const trial *self, const trial *neighbour) {
  const som_config *own = &self->training->config, *other = &neighbour->training->config;
  return neighbour->data == self->data && neighbour->sizes.timed.rows == self->sizes.timed.rows &&
         own->metric == other->metric && own->grid.width == other->grid.width &&
         own->grid.height == other->grid.height && own->grid.hex == other->grid.hex &&
         own->grid.toroid == other->grid.toroid &&
         same_bytes(self->checked_codebook, neighbour->checked_codebook);
}

/* Variants often end on the very same bytes, and measuring a large map can take longer than
 * training it. */
quality trial_checked_quality(trial *self) {
  for (guint index = 0; self->neighbours && index < self->neighbours->len; index++) {
    const trial *neighbour = self->neighbours->pdata[index];
    if (self->checked_quality.rows == 0 && neighbour->checked_quality.rows &&
        has_same_map(self, neighbour))
      self->checked_quality = neighbour->checked_quality;
  }
  if (self->checked_quality.rows == 0)
    self->checked_quality = trial_quality_of(self, self->checked_codebook);
  return self->checked_quality;
}

static plane_points first_two_columns(const som_data *data) {
  plane_points points = {0};
  g_autofree float *row = g_new0(float, data->dims + 1);
  for (int64_t index = 0; index < MIN(data->rows, MOST_DRAWN_POINTS); index++) {
    som_data_expand(data, index, row);
    plane_point point = {0};
    list_add(&point.coordinates, row[0]);
    list_add(&point.coordinates, row[1]);
    list_add(&points, point);
  }
  return points;
}

static bool record_quality(trial *self, GError **error) {
  quality found = trial_checked_quality(self);
  self->line.qe = found.qe;
  self->line.te = found.te;
  if (found.rows < self->data->matrix->data.rows)
    self->line.quality_rows = found.rows;
  if (self->cell->keep_map)
    self->line.drawing = (map_drawing){first_two_columns(&self->data->matrix->data),
                                       first_two_columns(&self->checked_codebook->data)};
  return reference_is_met(&self->cell->reference, &self->line, error);
}

static void record_checks(cell_record *line, const run_result *result) {
  line->unverified = result->unverified;
  if (result->unverified)
    return;
  const step_findings *findings = &result->findings;
  each (step, result->probed)
    list_add(&line->checks.steps, *step);
  line->checks.rows = findings->rows;
  line->checks.inexact_share = (double)findings->inexact_rows / (double)findings->rows;
  line->checks.update_error = findings->update_error;
  line->imprecise = line->checks.inexact_share > MOST_INEXACT_SHARE;
}

static void record_wrong_nodes(trial *self, const run_result *result) {
  if (result->wrong_nodes.rows)
    self->line.wrong_nodes = result->wrong_nodes;
  else if (self->training->counts_wrong_nodes)
    self->line.wrong_nodes.unavailable = "it does not say which node it gives each row";
  else if (self->wants_wrong_nodes)
    self->line.wrong_nodes.unavailable = "wrong nodes are counted only in batch training";
}

static void record_facts(cell_record *line, const run_result *result) {
  line->data.form = result->sparse ? FORM_SPARSE : FORM_DENSE;
  record_copy(&facts_type, &result->facts, &line->facts);
  line->facts.oversubscribed |=
      integer_at(line->params, "threads") * MAX(integer_at(line->params, "ranks"), 1) >
      omp_get_num_procs();
}

outcome trial_warm_up(trial *self, GError **error) {
  outcome ran = size_runs(self->cell, self->training, &self->sizes, error);
  if (ran != OUTCOME_OK)
    return ran;
  run_request request = self->sizes.timed;
  request.probes = CHECKED_STEPS;
  g_auto(run_result) result = {0};
  ran = training_run(self->training, request, &result, error);
  if (ran != OUTCOME_OK)
    return ran;
  self->checked_codebook = g_steal_pointer(&result.codebook);
  record_checks(&self->line, &result);
  record_facts(&self->line, &result);
  record_wrong_nodes(self, &result);

  if (request.steps == self->training->length && request.rows == self->data->matrix->data.rows)
    return record_quality(self, error) ? OUTCOME_OK : OUTCOME_FAILED;
  self->line.extrapolated = true;
  self->line.extrapolated_from =
      (extrapolation){request.rows, request.steps, self->training->length, self->cell->budget};
  return OUTCOME_OK;
}

/* Nine digits are more than any clock here has. */
static double rounded(double seconds) {
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  return g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.9g", seconds), NULL);
}

static double rough_qe(const trial *self, const matrix *codebook) {
  som_data data = timed_rows(self);
  return quality_on_fewer_rows(&self->training->config, &data, codebook->values).qe;
}

/* A timed run is not probed, so it must be shown to have done what the checked run did. */
static bool agrees_with_warm_up(trial *self, const matrix *codebook, GError **error) {
  if (same_bytes(codebook, self->checked_codebook))
    return true;
  /* Well inside the limit on fewer rows settles it. */
  if (self->rough_checked_qe == 0)
    self->rough_checked_qe = rough_qe(self, self->checked_codebook);
  if (fabs(rough_qe(self, codebook) - self->rough_checked_qe) <=
      QE_AGREEMENT / 4 * self->rough_checked_qe)
    return true;
  double expected = trial_checked_quality(self).qe, found = trial_quality_of(self, codebook).qe;
  return fabs(found - expected) <= QE_AGREEMENT * expected ||
         fail(error, "a timed run ended with QE %.4g, and the checked run with %.4g", found,
              expected);
}

/* A new process makes its contexts, and loads each kernel when it first launches it. */
static outcome repeat_cold(trial *self, GError **error) {
  training apart = *self->training;
  apart.worker = pool_start_apart(self->workers, self->cell->variant, self->cell->params, error);
  if (!apart.worker)
    return OUTCOME_FAILED;
  g_auto(run_result) result = {0};
  outcome ran = training_run(&apart, self->sizes.timed, &result, error);
  bool ended = process_finish(apart.worker, ran == OUTCOME_OK ? error : NULL);
  if (ran != OUTCOME_OK)
    return ran;
  if (!ended || !agrees_with_warm_up(self, result.codebook, error))
    return OUTCOME_FAILED;
  list_add(&self->line.cold_samples, rounded(result.open + run_result_seconds(&result)));
  return OUTCOME_OK;
}

outcome trial_repeat(trial *self, GError **error) {
  g_auto(run_result) result = {0};
  process_await_quiet(self->training->worker);
  outcome ran = training_run(self->training, self->sizes.timed, &result, error);
  if (ran != OUTCOME_OK)
    return ran;
  cell_record *line = &self->line;
  gpu_clocks clocks;
  if (card_clocks(&result.facts, &clocks))
    list_add(&line->clocks, clocks);
  if (!agrees_with_warm_up(self, result.codebook, error))
    return OUTCOME_FAILED;

  self->least_clock_ratio = fmin(self->least_clock_ratio, result.waited / result.steps);
  /* Of the timed runs only, since a probe takes memory of its own. */
  line->peak_bytes.host = MAX(line->peak_bytes.host, result.peak_bytes.host);
  line->peak_bytes.device = MAX(line->peak_bytes.device, result.peak_bytes.device);
  double rows = row_factor(self->training, self->sizes.timed);
  double training_time = result.prepare * rows +
                         result.steps * step_factor(self->training, self->sizes.timed) +
                         result.download;
  list_add(&line->samples, rounded(result.upload + training_time));
  list_add(&line->train_samples, rounded(training_time));
  cell_add_phase(line, "upload", rounded(result.upload));
  cell_add_phase(line, "prepare", rounded(result.prepare * rows));
  cell_add_phase(line, "download", rounded(result.download));
  return self->cell->cold ? repeat_cold(self, error) : OUTCOME_OK;
}

outcome trial_profile(trial *self, GError **error) {
  /* An adaptive variant's phases take a whole run more, which must fit its budget. */
  double spent = quantity_value(&quantity_seconds, &self->line) * (self->cell->repeats + 2);
  if (som_adapts(self->training->engine, self->training->config.algorithm) &&
      spent > self->cell->budget)
    return OUTCOME_OK;
  g_auto(run_result) result = {0};
  for (int run = 0; run < self->sizes.profile_runs; run++) {
    process_await_quiet(self->training->worker);
    outcome ran = training_run(self->training, self->sizes.profile, &result, error);
    if (ran != OUTCOME_OK)
      return ran;
    each (phase, result.phases)
      cell_add_phase(&self->line, phase->name,
                     rounded(phase->seconds * step_factor(self->training, self->sizes.profile)));
  }
  return OUTCOME_OK;
}

typedef struct {
  const trial *trial;
  run_result *last;
} metered_runs;

static outcome run_metered(void *context, double *seconds, GError **error) {
  const metered_runs *self = context;
  outcome ran = training_run(self->trial->training, self->trial->sizes.timed, self->last, error);
  *seconds = run_result_seconds(self->last);
  return ran;
}

outcome trial_meter(trial *self, GError **error) {
  g_auto(run_result) last = {0};
  outcome ran = energy_measure(&self->line, MIN(self->cell->repeats, self->cell->energy_windows),
                               run_metered, &(metered_runs){self, &last}, error);
  /* Only now, because the CPU's counter would take in the check. */
  return ran == OUTCOME_OK && last.codebook && !agrees_with_warm_up(self, last.codebook, error)
             ? OUTCOME_FAILED
             : ran;
}
