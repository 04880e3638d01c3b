/* One training run: the clock, the schedule and the probes. */
#include "impl/worker/session.h"

#include "impl/core/grid.h"
#include "impl/core/support.h"
#include "impl/worker/peak.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define PROGRESS_SECONDS 0.25

typedef struct {
  som_session *session;
  const char *output;
  json_t *probes;
  int64_t sampled;
  double *phases;
  float *codebook;
  FILE *progress; /* or NULL */
} run;

static bool wait_for(const som_session *session, som_error *error) {
  return !session->variant->wait || session->variant->wait(session->engine, error);
}

static bool advance(const som_session *session, const som_step *step, som_error *error) {
  const som_variant *variant = session->variant;
  if (session->problem.config.online)
    return variant->step(session->engine, step, error);
  return variant->accumulate(session->engine, step, error) &&
         variant->apply(session->engine, step, error);
}

static bool write_codebook(const run *self, const char *path, som_error *error) {
  const som_problem *problem = &self->session->problem;
  return som_npy_write(path, SOM_NPY_FLOAT32, som_grid_nodes(problem->config.grid), problem->dims,
                       self->codebook, error);
}

static bool probe_codebook(const run *self, const char *name, int64_t index, som_error *error) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s-%" PRId64 ".npy", self->output, name, index);
  return self->session->variant->read_codebook(self->session->engine, self->codebook, error) &&
         write_codebook(self, path, error);
}

static bool probe_bmus(const run *self, const som_step *step, int64_t index, som_error *error) {
  const som_session *session = self->session;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/bmus-%" PRId64 ".npy", self->output, index);
  int64_t count = session->problem.config.online ? step->count : session->problem.rows;
  int32_t *bmus = som_allocate(count, sizeof *bmus, error);
  bool ok = bmus && session->variant->read_bmus(session->engine, bmus, count, error) &&
            som_npy_write(path, SOM_NPY_INT32, count, 0, bmus, error);
  free(bmus);
  return ok;
}

static int64_t probe_at(const run *self, size_t position) {
  json_t *probe = json_array_get(self->probes, position);
  return probe ? json_integer_value(probe) : -1;
}

static void tell_progress(const run *self, int64_t done, double *told) {
  if (!self->progress || som_clock() < *told + PROGRESS_SECONDS)
    return;
  *told = som_clock();
  fprintf(self->progress, "{\"progress\":{\"done\":%" PRId64 ",\"of\":%" PRId64 "}}\n", done,
          self->sampled);
  fflush(self->progress);
}

static bool run_steps(const run *self, som_error *error) {
  const som_session *session = self->session;
  const som_problem *problem = &session->problem;
  int64_t length = som_schedule_length(&problem->config, problem->rows);
  som_step step = {.phases = self->phases};
  size_t probed = 0;
  int64_t next_probe = probe_at(self, probed);
  double told = som_clock();
  bool ok = true;
  for (int64_t position = 0; ok && position < self->sampled; position++) {
    tell_progress(self, position, &told);
    int64_t index = som_schedule_sample(position, self->sampled, length);
    som_schedule_step(&problem->config, problem->rows, session->inputs.order, index, &step);
    if (index != next_probe) {
      ok = advance(session, &step, error);
      continue;
    }
    ok = probe_codebook(self, "before", index, error) && advance(session, &step, error) &&
         probe_bmus(self, &step, index, error) && probe_codebook(self, "after", index, error);
    next_probe = probe_at(self, ++probed);
  }
  return ok;
}

static void report_phases(const double *phases, json_t *reply) {
  static const char *const names[SOM_PHASE_COUNT] = {"distance", "bmu", "update", "communication"};
  json_t *named = json_object();
  for (int phase = 0; phase < SOM_PHASE_COUNT; phase++)
    if (phases[phase] > 0)
      json_object_set_new(named, names[phase], json_real(phases[phase]));
  json_object_set_new(reply, "phases", named);
}

static void report_data(const som_session *session, json_t *reply) {
  json_t *peaks = json_object();
  int64_t host = som_peak_bytes();
  if (host)
    json_object_set_new(peaks, "host", json_integer(host));
  if (session->facts.device_bytes)
    json_object_set_new(peaks, "device", json_integer(session->facts.device_bytes));
  json_object_set_new(reply, "peak_bytes", peaks);
  json_object_set_new(reply, "form",
                      json_string(session->inputs.data.row_starts ? "sparse" : "dense"));
}

static bool run_timed(const run *self, json_t *reply, som_error *error) {
  const som_session *session = self->session;
  const som_variant *variant = session->variant;
  bool ok = wait_for(session, error);
  double start = som_clock();
  ok = ok && variant->upload(session->engine, &session->inputs.data, error) &&
       variant->write_codebook(session->engine, session->inputs.codebook, error) &&
       wait_for(session, error);
  double uploaded = som_clock();
  if (variant->prepare)
    ok = ok && variant->prepare(session->engine, error) && wait_for(session, error);
  double prepared = som_clock();
  ok = ok && run_steps(self, error) && wait_for(session, error);
  double trained = som_clock();
  ok = ok && variant->read_codebook(session->engine, self->codebook, error);
  double end = som_clock();
  if (variant->release)
    variant->release(session->engine);

  json_object_set_new(reply, "seconds",
                      json_pack("{s:f,s:f,s:f,s:f}", "upload", uploaded - start, "prepare",
                                prepared - uploaded, "steps", trained - prepared, "download",
                                end - trained));
  return ok;
}

bool som_session_train(som_session *session, json_t *job, json_t *reply, FILE *replies,
                       som_error *error) {
  const som_problem *problem = &session->problem;
  double phases[SOM_PHASE_COUNT] = {0};
  int64_t length = som_schedule_length(&problem->config, problem->rows);
  int64_t sampled = json_integer_value(json_object_get(job, "sample_steps"));
  run self = {.session = session,
              .output = json_string_value(json_object_get(job, "output")),
              .probes = json_object_get(job, "probe"),
              .sampled = sampled > 0 ? som_min(sampled, length) : length,
              .phases = json_is_true(json_object_get(job, "phases")) ? phases : NULL,
              .progress = json_is_true(json_object_get(job, "progress")) ? replies : NULL};
  if (!self.output)
    return som_fail(error, "malformed job: no \"output\" folder");
  int64_t weights = som_grid_nodes(problem->config.grid) * problem->dims;
  self.codebook = som_allocate(weights, sizeof(float), error);
  if (!self.codebook)
    return false;
  /* NaNs: a weight that the variant never writes fails the checks, and the pages are touched. */
  memset(self.codebook, 0xff, (size_t)weights * sizeof(float));

  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/codebook.npy", self.output);
  bool ok = run_timed(&self, reply, error) && write_codebook(&self, path, error);
  if (self.phases)
    report_phases(phases, reply);
  report_data(session, reply);
  free(self.codebook);
  return ok;
}
