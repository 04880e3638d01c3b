/* One run: the job goes out, and what comes back is judged. */
#include "harness/run/training.h"

#include "harness/data/in_file.h"
#include "harness/verify/oracle.h"
#include "harness/verify/wrong_nodes.h"
#include "impl/core/npy.h"
#include "impl/core/support.h"

#include <glib/gstdio.h>

enum { PARALLEL_ROWS = 1 << 20 };

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(som_npy, som_npy_close)

void run_result_clear(run_result *result) {
  list_clear(&result->phases);
  list_clear(&result->probed);
  record_clear(&facts_type, &result->facts);
  g_clear_pointer(&result->codebook, matrix_free);
  *result = (run_result){0};
}

static int compare_positions(gconstpointer first, gconstpointer second) {
  int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
  return (a > b) - (a < b);
}

/* Positions among the steps that the run takes: the first, the last, seeded ones between, and the
 * one after the first of those, which shows that each step starts where the last one ended. */
static GArray *probed_positions(const training *self, run_request request) {
  if (request.probes >= request.steps || request.probes == 0)
    return oracle_sample(MIN(request.steps, request.probes), 1, INFINITY, 0, 0);
  /* They are drawn from a bounded number of evenly spaced candidates. */
  int64_t between = MIN(request.steps - 3, 1 << 16), last = request.steps - 1;
  GArray *positions = oracle_sample(between, 1, 0, request.probes - 3, self->seed);
  g_array_sort(positions, compare_positions);
  for (guint index = 0; index < positions->len; index++) {
    int64_t *position = &g_array_index(positions, int64_t, index);
    *position = som_schedule_sample(1 + *position, between + 2, last) + (index > 0);
  }
  g_array_insert_vals(positions, 1, &(int64_t){g_array_index(positions, int64_t, 0) + 1}, 1);
  g_array_prepend_vals(positions, &(int64_t){0}, 1);
  return g_array_append_val(positions, last);
}

static char *output_path(const training *self, const char *name, int64_t index) {
  return index < 0 ? g_strdup_printf("%s/%s.npy", self->folder, name)
                   : g_strdup_printf("%s/%s-%" PRId64 ".npy", self->folder, name, index);
}

/* Each file is removed as it is opened, so that a run can never pass on an earlier run's. */
static bool take_output(const training *self, const char *name, int64_t index, const char *type,
                        int64_t count, som_npy *array, GError **error) {
  g_autofree char *path = output_path(self, name, index);
  som_error cause;
  bool ok = som_npy_open_as(array, path, type, count, &cause);
  g_remove(path);
  return ok || fail(error, "the worker's output is unusable: %s", cause.message);
}

static bool has_short_bmus(const training *self, int64_t index) {
  g_autofree char *path = output_path(self, "bmus", index);
  g_auto(som_npy) file = {0};
  return flag_at(self->job, "short_bmus") && som_npy_open(&file, path, &(som_error){0}) &&
         strcmp(file.type, SOM_NPY_UINT16) == 0;
}

static bool take_bmus(const training *self, int64_t index, int64_t count, int32_t *bmus,
                      GError **error) {
  bool are_short = has_short_bmus(self, index);
  g_auto(som_npy) file = {0};
  if (!take_output(self, "bmus", index, are_short ? SOM_NPY_UINT16 : SOM_NPY_INT32, count, &file,
                   error))
    return false;
#pragma omp parallel for if (count > PARALLEL_ROWS)
  for (int64_t row = 0; row < count; row++)
    bmus[row] =
        are_short ? ((const uint16_t *)file.values)[row] : ((const int32_t *)file.values)[row];
  return true;
}

/* `previous` is the codebook after the step before, if that was probed. It gets this step's. */
static bool check_probe(const training *self, const step_rules *rules, int64_t index,
                        som_npy *previous, run_result *result, GError **error) {
  const som_data *first = &self->start.codebook->data;
  int64_t weights = first->rows * first->dims;
  g_auto(som_npy) before = {0}, after = {0};
  int64_t count = oracle_schedule(&self->config, rules->data->rows, index).count;
  g_autofree int32_t *bmus = g_new(int32_t, count);
  if (!take_output(self, "before", index, SOM_NPY_FLOAT32, weights, &before, error) ||
      !take_output(self, "after", index, SOM_NPY_FLOAT32, weights, &after, error) ||
      !take_bmus(self, index, count, bmus, error) ||
      !check_step(rules, &(step_probe){index, before.values, after.values, bmus}, &result->findings,
                  error))
    return false;
  size_t bytes = weights * sizeof(float);
  if (index == 0 && memcmp(before.values, first->values, bytes) != 0)
    return fail(error, "the run did not start from the codebook that it was given");
  if (previous->values && memcmp(before.values, previous->values, bytes) != 0)
    return fail(error, "step %" PRId64 " did not start from the codebook that the step before left",
                index);
  if (index == self->length - 1 && memcmp(after.values, result->codebook->values, bytes) != 0)
    return fail(error, "the final codebook is not the one that the last step left");
  if (self->counts_wrong_nodes && index == *list_last(result->probed) &&
      !count_wrong_nodes(rules->config, rules->data, before.values, bmus, &result->wrong_nodes,
                         error))
    return false;
  som_npy_close(previous);
  *previous = after;
  after = (som_npy){0};
  return true;
}

static bool check_probes(const training *self, const step_rules *rules, const GArray *positions,
                         run_result *result, GError **error) {
  g_auto(som_npy) previous = {0};
  for (size_t probe = 0; probe < result->probed.count; probe++) {
    if (probe > 0 && g_array_index(positions, int64_t, probe) !=
                         g_array_index(positions, int64_t, probe - 1) + 1)
      som_npy_close(&previous);
    if (!check_probe(self, rules, result->probed.items[probe], &previous, result, error))
      return false;
  }
  return true;
}

static bool asks_to_assign(const training *self, run_request request) {
  return self->counts_wrong_nodes && request.probes && self->can.assigns;
}

static bool judge_assignment(const training *self, const som_data *data, run_result *result,
                             GError **error) {
  g_autofree int32_t *bmus = g_new(int32_t, data->rows);
  return take_bmus(self, -1, data->rows, bmus, error) &&
         count_wrong_nodes(&self->config, data, result->codebook->values, bmus,
                           &result->wrong_nodes, error);
}

static bool left_no_probes(const training *self) {
  g_autoptr(GDir) folder = g_dir_open(self->folder, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));)
    if (g_regex_match_simple("^(before|bmus|after)-", name, 0, 0))
      return false;
  return true;
}

/* The Manhattan metric is no product, and centring would make sparse rows dense. The variants that
 * centre do so only in batch, and take differences online. */
static som_distances distances_of(const training *self, bool sparse) {
  bool centres = self->engine->distances == SOM_BY_CENTRED_PRODUCTS;
  if (self->config.metric == SOM_MANHATTAN || (centres && self->config.algorithm == SOM_ONLINE))
    return SOM_BY_DIFFERENCES;
  return sparse && centres ? SOM_BY_PRODUCTS : self->engine->distances;
}

static bool judge(const training *self, run_request request, const GArray *positions,
                  run_result *result, GError **error) {
  const som_data *first = &self->start.codebook->data;
  g_auto(som_npy) file = {0};
  if (!take_output(self, "codebook", -1, SOM_NPY_FLOAT32, first->rows * first->dims, &file, error))
    return false;
  result->codebook =
      matrix_corner(&(som_data){.rows = first->rows, .dims = first->dims, .values = file.values},
                    first->rows, first->dims, true, error);
  if (!result->codebook)
    return false;
  som_data data = self->data->matrix->data;
  data.rows = request.rows;
  g_auto(column_summary) columns =
      request.probes ? column_summary_new(&self->config, &data) : (column_summary){0};
  step_rules rules = {.config = &self->config,
                      .data = &data,
                      .columns = &columns,
                      .distances = distances_of(self, result->sparse),
                      .seed = self->seed};
  if (self->start.order)
    rules.order = (som_order){(const int64_t *)self->start.order->data, self->start.order->len};
  result->unverified = request.probes && variant_is_external(self->engine) && left_no_probes(self);
  if (result->unverified)
    list_clear(&result->probed);
  if (!check_probes(self, &rules, positions, result, error) ||
      !check_finite(result->codebook->values, first->rows, first->dims, error))
    return false;
  /* Probes come first, since the step check shows that training used their BMUs. */
  return !result->unverified || !asks_to_assign(self, request) ||
         judge_assignment(self, &data, result, error);
}

static bool read_times(const json_t *reply, run_result *result, GError **error) {
  const json_t *seconds = member(reply, "seconds");
  result->upload = number_or(seconds, "upload", 0);
  result->prepare = number_or(seconds, "prepare", 0);
  result->steps = number_or(seconds, "steps", 0);
  result->download = number_or(seconds, "download", 0);
  result->open = number_or(reply, "open_seconds", 0);
  double total = run_result_seconds(result);
  return (result->steps > 0 && fmin(fmin(result->upload, result->prepare), result->download) >= 0 &&
          total <= 1.01 * result->waited) ||
         fail(error, "the worker's times are impossible: %g s in all, in a job that took %g s",
              total, result->waited);
}

static void read_facts(const json_t *reply, run_result *result) {
  each_member (name, seconds, member(reply, "phases"))
    list_add(&result->phases, (named_seconds){intern(name), json_number_value(seconds)});
  record_read(&facts_type, member(reply, "facts"), &result->facts, NULL);
  record_read(&peak_memory_type, member(reply, "peak_bytes"), &result->peak_bytes, NULL);
}

static bool read_form(const training *self, const json_t *reply, run_result *result,
                      GError **error) {
  result->sparse = text_is(reply, "form", "sparse");
  return !result->sparse ||
         (self->data->matrix->data.row_starts &&
          !text_is(member(self->job, "options"), "form", "dense")) ||
         fail(error, "the worker trained on sparse data, where dense was asked for");
}

/* A built-in variant refuses for itself what its descriptor lacks. */
static bool is_offered(const training *self, GError **error) {
  if (!variant_is_external(self->engine))
    return true;
  if (self->config.metric == SOM_COSINE && !self->can.cosine)
    return fail(error, "%s has no cosine metric%s", self->engine->name,
                variant_is_peer(self->engine) ? "" : ": its `describe` lacks \"cosine\": true");
  return !self->config.ignore_missing || self->can.ignores_missing ||
         fail(error, "%s does not support `missing: ignore`%s", self->engine->name,
              variant_is_peer(self->engine) ? "" : ": its `describe` lacks \"missing\": true");
}

/* A file that has changed explains whatever went wrong, and spoils whatever went right. */
static outcome ask_worker(const training *self, const json_t *job, double timeout, json_t **reply,
                          GError **error) {
  outcome answered = process_ask(self->worker, job, timeout, reply, error);
  g_autoptr(GError) change = NULL;
  if (answered == OUTCOME_STOPPED || matrix_is_intact(self->data->matrix, &change))
    return answered;
  g_clear_error(error);
  g_propagate_error(error, g_steal_pointer(&change));
  return OUTCOME_FAILED;
}

outcome training_run(const training *self, run_request request, run_result *result,
                     GError **error) {
  run_result_clear(result);
  if (!is_offered(self, error))
    return OUTCOME_SKIPPED;
  g_autoptr(GArray) positions = probed_positions(self, request);
  g_autoptr(json_t) job = json_deep_copy(self->job), reply = NULL;
  json_t *probe = array_at(job, "probe");
  for (guint index = 0; index < positions->len; index++) {
    int64_t step =
        som_schedule_sample(g_array_index(positions, int64_t, index), request.steps, self->length);
    list_add(&result->probed, step);
    json_array_append_new(probe, json_integer(step));
  }
  json_object_set_new(member(job, "data"), "rows", json_integer(request.rows));
  json_object_set_new(job, "phases", json_boolean(request.phases));
  if (asks_to_assign(self, request))
    json_object_set_new(job, "assign", json_true());
  if (request.steps < self->length)
    json_object_set_new(job, "sample_steps", json_integer(request.steps));
  double start = som_clock();
  outcome answered = ask_worker(self, job, request.timeout, &reply, error);
  result->waited = som_clock() - start;
  if (answered != OUTCOME_OK)
    return answered;
  read_facts(reply, result);
  return read_times(reply, result, error) && read_form(self, reply, result, error) &&
                 judge(self, request, positions, result, error)
             ? OUTCOME_OK
             : OUTCOME_FAILED;
}

outcome training_run_rescheduled(const training *self, run_request request, run_result *result,
                                 GError **error) {
  training other = *self;
  g_autoptr(json_t) job = other.job = json_deep_copy(self->job);
  int64_t *count = other.config.steps ? &other.config.steps : &other.config.epochs;
  *count = som_divide_up(request.steps, self->length / *count);
  json_object_set_new(member(job, "som"), other.config.steps ? "steps" : "epochs",
                      json_integer(*count));
  other.length = oracle_length(&other.config, self->data->matrix->data.rows);
  request.steps = self->can.samples_steps ? request.steps : other.length;
  return training_run(&other, request, result, error);
}

outcome training_search(const training *self, double timeout, int32_t *bmus,
                        som_distances *distances, GError **error) {
  const som_data *data = &self->data->matrix->data;
  g_autoptr(json_t) job = json_deep_copy(self->job);
  set_text(job, "request", "predict");
  json_object_set_new(member(job, "data"), "rows", json_integer(data->rows));
  g_autoptr(json_t) reply = NULL;
  outcome answered = ask_worker(self, job, timeout, &reply, error);
  if (answered != OUTCOME_OK)
    return answered;
  if (!take_bmus(self, -1, data->rows, bmus, error))
    return OUTCOME_FAILED;
  *distances = distances_of(self, text_is(reply, "form", "sparse"));
  return OUTCOME_OK;
}

outcome training_predict(const training *self, double timeout, GError **error) {
  const som_data *data = &self->data->matrix->data;
  g_autofree int32_t *bmus = g_new(int32_t, data->rows);
  g_auto(column_summary) columns = column_summary_new(&self->config, data);
  step_rules rules = {
      .config = &self->config, .data = data, .columns = &columns, .seed = self->seed};
  outcome answered = training_search(self, timeout, bmus, &rules.distances, error);
  if (answered != OUTCOME_OK)
    return answered;
  return check_search(&rules, self->start.codebook->values, bmus, &(step_findings){0}, error)
             ? OUTCOME_OK
             : OUTCOME_FAILED;
}
