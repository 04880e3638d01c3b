/* Rows on a trained map. They are taken in batches, between which the caller can cancel. */
#include "lib/call.h"

#include "impl/core/grid.h"
#include "impl/core/support.h"
#include "impl/core/unit.h"
#include "impl/quality/quality.h"
#include "impl/registry/choice.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Work is counted in terms: stored values x nodes. An engine is worth starting only for many. */
#define FEWEST_TERMS_FOR_ENGINE 2e10
#define ENGINE_BATCH_TERMS 1e11
#define TERMS_A_THREAD 2e8
#define PROGRESS_SECONDS 0.25
enum { MOST_BATCH_ROWS = 1 << 20, FEWEST_ROWS_A_THREAD = 120 };

typedef struct {
  call call;
  const float *codebook;
  int64_t node_count;
  int threads;
  som_matcher *matcher;
  som_match *matches;          /* for a batch */
  const char *const *variants; /* that are left to try */
  som_error error;

  int32_t *nodes;
  double *distances;
  double distance_sum;
  int64_t apart, counted;
} placing;

typedef bool batch_work(placing *self, const som_data *batch, int64_t first);

static bool check_directions(placing *self) {
  som_data nodes = {self->node_count, self->call.data.dims, .values = self->codebook};
  for (int64_t node = 0; node < nodes.rows; node++)
    if (som_row_is_empty(&self->call.config, &nodes, node))
      return som_fail(&self->error,
                      "the codebook's node %d is all zeros, and has no direction for the cosine "
                      "metric",
                      (int)node);
  return true;
}

static bool read_arguments(placing *self, const sombench_settings *settings,
                           const sombench_data *data, bool has_outputs) {
  if (!call_read_settings(&self->call, settings, &self->error) ||
      !call_read_data(&self->call, data, &self->error) ||
      !call_check_codebook(&self->call, self->codebook, &self->error))
    return false;
  self->node_count = som_grid_nodes(self->call.config.grid);
  self->threads = self->call.settings.threads ? self->call.settings.threads : omp_get_max_threads();
  if (!has_outputs)
    som_fail(&self->error, "a pointer for the results is NULL");
  return has_outputs && check_directions(self);
}

static double terms_of(const placing *self) {
  const som_data *data = &self->call.data;
  int64_t values =
      data->row_starts ? data->row_starts[data->rows] + data->rows : data->rows * data->dims;
  return (double)values * (double)self->node_count;
}

/* An engine takes sparse rows that start at entry 0, so the batch's starts go into `starts`. */
static som_data batch_of(const som_data *data, int64_t first, int64_t rows, int64_t *starts) {
  som_data batch = som_data_slice(data, first, som_min(rows, data->rows - first));
  if (!data->row_starts)
    return batch;
  int64_t skipped = data->row_starts[first];
  for (int64_t row = 0; row <= batch.rows; row++)
    starts[row] = data->row_starts[first + row] - skipped;
  batch.row_starts = starts;
  batch.values += skipped;
  batch.columns += skipped;
  return batch;
}

static bool tell_progress(placing *self, int64_t done, double *told) {
  const sombench_settings *settings = &self->call.settings;
  if (!settings->progress || som_clock() < *told + PROGRESS_SECONDS)
    return true;
  *told = som_clock();
  if (settings->progress(settings->context, done, self->call.data.rows) == 0)
    return true;
  self->error = (som_error){SOM_CANCELLED, "the call was cancelled"};
  return false;
}

static sombench_status in_batches(placing *self, batch_work *work, double batch_terms) {
  const som_data *data = &self->call.data;
  double wanted = batch_terms / terms_of(self) * (double)data->rows, told = som_clock();
  int64_t rows = (int64_t)fmin(fmax(wanted, FEWEST_ROWS_A_THREAD * self->threads), MOST_BATCH_ROWS);
  som_data codebook = {self->node_count, data->dims, .values = self->codebook};
  self->matcher = som_matcher_new(self->call.config.metric, &codebook, &self->error);
  rows = som_min(rows, data->rows);
  self->matches = som_allocate(rows, sizeof *self->matches, &self->error);
  int64_t *starts = som_allocate(rows + 1, sizeof *starts, &self->error);
  bool ok = self->matcher && self->matches && starts;
  for (int64_t first = 0; ok && first < data->rows; first += rows) {
    som_data batch = batch_of(data, first, rows, starts);
    ok = tell_progress(self, first, &told) && work(self, &batch, first);
  }
  som_matcher_free(self->matcher);
  free(self->matches);
  free(starts);
  return ok ? SOMBENCH_OK : call_failed(&self->error);
}

static bool is_empty(const placing *self, const som_data *batch, int64_t row) {
  return som_row_is_empty(&self->call.config, batch, row);
}

static void mark_empty_rows(const placing *self, const som_data *batch, int64_t first) {
  for (int64_t row = 0; row < batch->rows; row++) {
    if (!is_empty(self, batch, row))
      continue;
    self->nodes[first + row] = -1;
    if (self->distances)
      self->distances[first + row] = NAN;
  }
}

static bool predict_by_matcher(placing *self, const som_data *batch, int64_t first) {
  if (!som_match_rows(self->matcher, batch, self->threads, self->matches, &self->error))
    return false;
  for (int64_t row = 0; row < batch->rows; row++) {
    self->nodes[first + row] = self->matches[row].best;
    if (self->distances)
      self->distances[first + row] = self->matches[row].distance;
  }
  mark_empty_rows(self, batch, first);
  return true;
}

static bool predict_with(placing *self, const char *variant, const som_data *batch, int64_t first) {
  som_trainer *trainer = call_open(&self->call, variant, batch, NULL, &self->error);
  bool ok = trainer && som_predict(trainer, self->codebook, self->nodes + first, &self->error);
  som_close(trainer);
  if (!ok || !self->distances)
    return ok;
#pragma omp parallel for num_threads(self->threads)
  for (int64_t row = 0; row < batch->rows; row++)
    self->distances[first + row] =
        som_node_distance(self->matcher, batch, row, self->nodes[first + row]);
  return true;
}

/* The matcher is faster than `serial`, which ends every list, and so takes its place. */
static bool predict_by_engine(placing *self, const som_data *batch, int64_t first) {
  for (; strcmp(*self->variants, "serial") != 0; self->variants++) {
    if (predict_with(self, *self->variants, batch, first)) {
      if (!som_sample_confirms(self->matcher, batch, self->nodes + first))
        break;
      mark_empty_rows(self, batch, first);
      return true;
    }
    if (self->error.kind != SOM_UNSUPPORTED)
      return false;
  }
  return predict_by_matcher(self, batch, first);
}

sombench_status sombench_predict(const sombench_settings *settings, const sombench_data *data,
                                 const float *codebook, int32_t *nodes, double *distances) {
  placing self = {.codebook = codebook, .nodes = nodes, .distances = distances};
  if (!read_arguments(&self, settings, data, nodes))
    return call_invalid(&self.error);
  if (terms_of(&self) < FEWEST_TERMS_FOR_ENGINE)
    return in_batches(&self, predict_by_matcher, TERMS_A_THREAD * self.threads);
  self.call.config.algorithm = SOM_BATCH;
  self.call.config.epochs = 1, self.call.config.steps = 0; /* an engine prepares for so many */
  self.call.config.ignore_missing = self.call.has_gaps;    /* which rules out some variants */
  const char *const named[] = {self.call.settings.variant, "serial"};
  self.variants =
      *named ? named
             : som_variants_by_speed(&self.call.config, self.call.data.rows, self.call.data.dims);
  return in_batches(&self, predict_by_engine, ENGINE_BATCH_TERMS);
}

static bool fill_distances(placing *self, const som_data *batch, int64_t first) {
  double *distances = self->distances + first * self->node_count;
#pragma omp parallel for num_threads(self->threads) if (terms_of(self) > 1e6)
  for (int64_t row = 0; row < batch->rows; row++) {
    bool empty = is_empty(self, batch, row);
    for (int32_t node = 0; node < self->node_count; node++)
      distances[row * self->node_count + node] =
          empty ? NAN : som_node_distance(self->matcher, batch, row, node);
  }
  return true;
}

sombench_status sombench_distances(const sombench_settings *settings, const sombench_data *data,
                                   const float *codebook, double *distances) {
  placing self = {.codebook = codebook, .distances = distances};
  return read_arguments(&self, settings, data, distances)
             ? in_batches(&self, fill_distances, TERMS_A_THREAD * self.threads)
             : call_invalid(&self.error);
}

/* Summed by one thread, so that the digits do not depend on the number of cores. */
static bool add_errors(placing *self, const som_data *batch, int64_t first) {
  (void)first;
  if (!som_match_rows(self->matcher, batch, self->threads, self->matches, &self->error))
    return false;
  for (int64_t row = 0; row < batch->rows; row++) {
    self->counted += !is_empty(self, batch, row);
    self->distance_sum += self->matches[row].distance;
    self->apart += som_match_is_apart(self->call.config.grid, self->matches[row]);
  }
  return true;
}

sombench_status sombench_quality(const sombench_settings *settings, const sombench_data *data,
                                 const float *codebook, double *qe, double *te) {
  placing self = {.codebook = codebook};
  if (!read_arguments(&self, settings, data, qe && te))
    return call_invalid(&self.error);
  sombench_status status = in_batches(&self, add_errors, TERMS_A_THREAD * self.threads);
  if (status == SOMBENCH_OK) {
    *qe = self.distance_sum / (double)self.counted;
    *te = (double)self.apart / (double)self.counted;
  }
  return status;
}
