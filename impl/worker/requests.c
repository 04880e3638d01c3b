#include "impl/worker/requests.h"

#include "impl/core/grid.h"
#include "impl/core/names.h"
#include "impl/core/support.h"
#include "impl/worker/peak.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void set_text(json_t *object, const char *key, const char *text) {
  if (*text)
    json_object_set_new(object, key, json_string(text));
}

static json_t *facts_json(const som_facts *facts) {
  json_t *object = json_object();
  set_text(object, "device", facts->device);
  set_text(object, "bus", facts->bus);
  set_text(object, "library", facts->library);
  set_text(object, "memory", facts->memory);
  if (facts->shared_gpu)
    json_object_set_new(object, "shared_gpu", json_true());
  if (facts->oversubscribed)
    json_object_set_new(object, "oversubscribed", json_true());
  if (facts->software_renderer)
    json_object_set_new(object, "software_renderer", json_true());
  if (facts->partition)
    json_object_set_new(object, "partition", json_integer(facts->partition));
  if (facts->reduce_bytes) {
    json_object_set_new(object, "reduce_bytes", json_integer(facts->reduce_bytes));
    json_object_set_new(object, "broadcast_bytes", json_integer(facts->broadcast_bytes));
  }
  return object;
}

/* A variant is available if it opens on a trivial problem of a kind that it has. */
bool som_answer_describe(const char *variant, json_t *job, json_t *reply, som_error *error) {
  const som_entry *entry = som_registry_find(variant, error);
  if (!entry)
    return false;
  som_problem problem = {.config = {.grid = {1, 1},
                                    .algorithm = entry->descriptor->algorithms & SOM_HAS(SOM_BATCH)
                                                     ? SOM_BATCH
                                                     : SOM_ONLINE,
                                    .metric = ffs((int)(entry->descriptor->metrics)) - 1,
                                    .epochs = 1,
                                    .stimuli = 1},
                         .rows = 1,
                         .dims = 1};
  som_data data = {.rows = 1, .dims = 1, .values = &(float){0}};
  som_trainer *trainer =
      som_job_options(job, &problem, error) ? som_open(variant, &problem, &data, error) : NULL;
  if (!trainer)
    return false;
  const som_opened *opened = som_opened_as(trainer);
  json_object_set_new(reply, "sources",
                      opened->engine == entry
                          ? json_string(entry->sources)
                          : json_sprintf("%s+%s", entry->sources, opened->engine->sources));
  set_text(reply, "compiler", opened->engine->compiler);
  set_text(reply, "flags", opened->engine->flags);
  json_object_set_new(reply, "facts", facts_json(&opened->facts));
  som_close(trainer);
  return true;
}

/* Where a run's files and progress go. */
typedef struct {
  const char *folder;
  const som_problem *problem;
  FILE *replies;
  bool short_bmus;
} outlet;

static bool open_outlet(outlet *self, const som_session *session, json_t *job, som_error *error) {
  *self = (outlet){json_string_value(json_object_get(job, "output")), &session->problem, NULL,
                   json_is_true(json_object_get(job, "short_bmus"))};
  return self->folder || som_fail(error, "malformed job: no \"output\" folder");
}

/* NAME.npy, or NAME-STEP.npy unless `step` is negative. */
static void name_file(const outlet *self, const char *name, int64_t step, char path[PATH_MAX]) {
  if (step < 0)
    snprintf(path, PATH_MAX, "%s/%s.npy", self->folder, name);
  else
    snprintf(path, PATH_MAX, "%s/%s-%" PRId64 ".npy", self->folder, name, step);
}

static bool write_codebook(const outlet *self, const char *name, int64_t step,
                           const float *codebook, som_error *error) {
  char path[PATH_MAX];
  name_file(self, name, step, path);
  return som_npy_write(path, SOM_NPY_FLOAT32, som_grid_nodes(self->problem->config.grid),
                       self->problem->dims, codebook, error);
}

static bool write_bmus(const outlet *self, int64_t step, int64_t rows, const int32_t *bmus,
                       som_error *error) {
  char path[PATH_MAX];
  name_file(self, "bmus", step, path);
  return self->short_bmus ? som_npy_write_short(path, rows, bmus, error)
                          : som_npy_write(path, SOM_NPY_INT32, rows, 0, bmus, error);
}

static bool write_probe(void *context, const som_probe *probe, som_error *error) {
  return write_codebook(context, "before", probe->index, probe->before, error) &&
         write_bmus(context, probe->index, probe->rows, probe->bmus, error) &&
         write_codebook(context, "after", probe->index, probe->after, error);
}

static bool write_progress(void *context, int64_t done, int64_t total) {
  FILE *replies = ((const outlet *)context)->replies;
  fprintf(replies, "{\"progress\":{\"done\":%" PRId64 ",\"of\":%" PRId64 "}}\n", done, total);
  return fflush(replies) == 0;
}

static void report_seconds(const som_seconds *seconds, bool with_phases, json_t *reply) {
  json_object_set_new(reply, "seconds",
                      json_pack("{s:f,s:f,s:f,s:f}", "upload", seconds->upload, "prepare",
                                seconds->prepare, "steps", seconds->steps, "download",
                                seconds->download));
  if (!with_phases)
    return;
  json_t *named = json_object();
  for (int phase = 0; phase < SOM_PHASE_COUNT; phase++)
    if (seconds->phases[phase] > 0)
      json_object_set_new(named, som_name_at(SOM_PHASE_NAMES, phase).text,
                          json_real(seconds->phases[phase]));
  json_object_set_new(reply, "phases", named);
}

static void report_trainer(const som_trainer *trainer, json_t *reply) {
  const som_opened *opened = som_opened_as(trainer);
  json_t *peaks = json_object();
  int64_t host = som_peak_bytes();
  if (host)
    json_object_set_new(peaks, "host", json_integer(host));
  if (opened->facts.device_bytes)
    json_object_set_new(peaks, "device", json_integer(opened->facts.device_bytes));
  json_object_set_new(reply, "peak_bytes", peaks);
  json_object_set_new(reply, "open_seconds", json_real(opened->seconds));
  set_text(reply, "form", opened->sparse ? "sparse" : "dense");
  json_object_set_new(reply, "facts", facts_json(&opened->facts));
}

static int64_t *probed_steps(json_t *probes, som_error *error) {
  int64_t *steps = som_allocate((int64_t)json_array_size(probes), sizeof *steps, error);
  for (size_t index = 0; steps && index < json_array_size(probes); index++)
    steps[index] = json_integer_value(json_array_get(probes, index));
  return steps;
}

bool som_answer_train(som_session *session, json_t *job, json_t *reply, FILE *replies,
                      som_error *error) {
  outlet out;
  if (!open_outlet(&out, session, job, error))
    return false;
  out.replies = replies;
  json_t *probes = json_object_get(job, "probe");
  int64_t *steps = probed_steps(probes, error);
  som_run run = {
      .first_codebook = session->inputs.codebook,
      .order = session->inputs.order,
      .sampled_steps = json_integer_value(json_object_get(job, "sample_steps")),
      .take_phases = json_is_true(json_object_get(job, "phases")),
      .observer = {&out, json_is_true(json_object_get(job, "progress")) ? write_progress : NULL,
                   steps, (int64_t)json_array_size(probes), write_probe}};
  int64_t weights = som_grid_nodes(session->problem.config.grid) * session->problem.dims;
  float *codebook = som_allocate(weights, sizeof *codebook, error);
  /* NaNs: a weight that the variant never writes fails the checks, and the pages are touched. */
  if (codebook)
    memset(codebook, 0xff, (size_t)weights * sizeof *codebook);
  som_seconds seconds = {0};
  bool ok = steps && codebook && som_train(session->trainer, &run, codebook, &seconds, error) &&
            write_codebook(&out, "codebook", -1, codebook, error);
  if (ok && run.observer.progress) {
    int64_t length = som_schedule_length(&session->problem.config, session->problem.rows);
    write_progress(&out, length, length);
  }
  report_seconds(&seconds, run.take_phases, reply);
  report_trainer(session->trainer, reply);
  free(codebook);
  free(steps);
  return ok;
}

bool som_answer_predict(som_session *session, json_t *job, json_t *reply, som_error *error) {
  outlet out;
  int64_t rows = session->problem.rows;
  int32_t *bmus = som_allocate(rows, sizeof *bmus, error);
  bool ok = bmus && open_outlet(&out, session, job, error) &&
            som_predict(session->trainer, session->inputs.codebook, bmus, error) &&
            write_bmus(&out, -1, rows, bmus, error);
  report_trainer(session->trainer, reply);
  free(bmus);
  return ok;
}
