#include "impl/worker/job.h"

#include "impl/core/grid.h"
#include "impl/core/names.h"
#include "impl/core/support.h"

#include <inttypes.h>
#include <string.h>

bool som_job_options(json_t *job, som_problem *problem, som_error *error) {
  problem->device = (int)json_integer_value(json_object_get(job, "device"));
  json_t *options = json_object_get(job, "options"), *value = NULL;
  const char *name = NULL;
  json_object_foreach (options, name, value) {
    char text[sizeof problem->options->value] = "";
    json_dumpb(value, text, sizeof text - 1, JSON_ENCODE_ANY);
    if (!som_option_set(problem, name, json_is_string(value) ? json_string_value(value) : text,
                        error))
      return false;
  }
  problem->maps_shards = strcmp(som_option_choice(problem, "shards"), "mapped") == 0;
  return true;
}

/* A name from a later release must not pass for one of ours. */
static bool choose(const char *key, const char *names, const char *name, int *chosen,
                   som_error *error) {
  *chosen = som_name_position(names, name);
  return *chosen >= 0 ||
         som_unsupported(error, "this worker's %s is %s, not \"%s\"", key, names, name);
}

static bool read_choices(som_config *config, json_t *som, som_error *error) {
  static const char *const keys[][2] = {{"grid", SOM_GRID_NAMES},
                                        {"kernel", SOM_KERNEL_NAMES},
                                        {"metric", SOM_METRIC_NAMES},
                                        {"algorithm", SOM_ALGORITHM_NAMES},
                                        {"decay", SOM_DECAY_NAMES}};
  enum { GRID, KERNEL, METRIC, ALGORITHM, DECAY, KEYS };
  int chosen[KEYS];
  for (int key = 0; key < KEYS; key++) {
    const char *name = json_string_value(json_object_get(som, keys[key][0]));
    if (!name)
      return som_fail(error, "malformed job: no \"%s\"", keys[key][0]);
    if (!choose(keys[key][0], keys[key][1], name, &chosen[key], error))
      return false;
  }
  config->grid.hex = chosen[GRID];
  config->kernel = chosen[KERNEL];
  config->metric = chosen[METRIC];
  config->algorithm = chosen[ALGORITHM];
  config->decay = chosen[DECAY];
  const char *missing = json_string_value(json_object_get(som, "missing"));
  config->ignore_missing = missing != NULL;
  return !missing || choose("missing", "ignore", missing, &(int){0}, error);
}

bool som_job_problem(json_t *job, som_problem *problem, som_error *error) {
  som_config *config = &problem->config;
  int toroid = 0, cutoff = 0;
  json_int_t epochs = 0, steps = 0, stimuli = 1, rows = 0, dims = 0;
  json_error_t detail;
  if (json_unpack_ex(
          job, &detail, 0, "{s:[ii], s:{s:b,s:F,s:b,s:[FF],s?[FF],s?I,s?I,s?I}, s:{s:I,s:I}}",
          "map", &config->grid.width, &config->grid.height, "som", "toroid", &toroid, "width",
          &config->width, "cutoff", &cutoff, "radius", &config->radius.first, &config->radius.last,
          "rate", &config->rate.first, &config->rate.last, "epochs", &epochs, "steps", &steps,
          "stimuli", &stimuli, "data", "rows", &rows, "dims", &dims))
    return som_fail(error, "malformed job: %s", detail.text);
  config->grid.toroid = toroid;
  config->cutoff = cutoff;
  config->epochs = epochs;
  config->steps = steps;
  config->stimuli = stimuli;
  problem->rows = rows;
  problem->dims = dims;
  if (rows < 1 || dims < 1 || config->grid.width < 1 || config->grid.height < 1 || stimuli < 1 ||
      stimuli > SOM_MAX_STIMULI || (epochs > 0) == (steps > 0))
    return som_fail(error, "malformed job: a size is out of range");
  return read_choices(config, json_object_get(job, "som"), error);
}

static const char *path_of(json_t *owner, const char *key, som_error *error) {
  const char *path = json_string_value(json_object_get(owner, key));
  if (!path)
    som_fail(error, "malformed job: no \"%s\" file", key);
  return path;
}

static bool open_file(som_npy *array, json_t *job, const char *key, const char *type, int64_t count,
                      som_error *error) {
  const char *path = path_of(job, key, error);
  return path && som_npy_open_as(array, path, type, count, error);
}

/* The data's files in a job, and how to open them. */
typedef struct {
  json_t *paths;
  bool (*open)(som_npy *array, const char *path, const char *type, int64_t count, som_error *error);
} data_files;

static bool open_array(som_npy *array, struct som_file *file, data_files files, const char *key,
                       const char *type, int64_t count, som_error *error) {
  const char *path = path_of(files.paths, key, error);
  if (!path || !files.open(array, path, type, count, error))
    return false;
  snprintf(file->path, sizeof file->path, "%s", path);
  file->offset = (const char *)array->values - (const char *)array->mapping;
  return true;
}

static bool open_data(som_inputs *inputs, data_files files, som_error *error) {
  som_data *data = &inputs->data;
  int64_t entries = data->rows * data->dims;
  if (json_object_get(files.paths, "row_starts")) {
    if (!open_array(&inputs->starts_file, &inputs->files.row_starts, files, "row_starts",
                    SOM_NPY_INT64, data->rows + 1, error))
      return false;
    data->row_starts = inputs->starts_file.values;
    entries = data->row_starts[data->rows];
    if (!open_array(&inputs->columns_file, &inputs->files.columns, files, "columns", SOM_NPY_INT32,
                    entries, error))
      return false;
    data->columns = inputs->columns_file.values;
  }
  bool ok = open_array(&inputs->values_file, &inputs->files.values, files, "values",
                       SOM_NPY_FLOAT32, entries, error);
  data->values = inputs->values_file.values;
  return ok;
}

bool som_inputs_open(som_inputs *inputs, json_t *job, const som_problem *problem,
                     som_error *error) {
  *inputs = (som_inputs){.data = {.rows = problem->rows, .dims = problem->dims}};
  data_files files = {json_object_get(job, "data"),
                      problem->maps_shards ? som_npy_open_unread : som_npy_open_as};
  bool ok = open_data(inputs, files, error);
  ok = ok && open_file(&inputs->codebook_file, job, "codebook", SOM_NPY_FLOAT32,
                       som_grid_nodes(problem->config.grid) * problem->dims, error);
  if (ok && problem->config.algorithm == SOM_ONLINE)
    ok = open_file(&inputs->order_file, job, "order", SOM_NPY_INT64, 1, error);
  inputs->codebook = inputs->codebook_file.values;
  inputs->order = (som_order){inputs->order_file.values, inputs->order_file.rows};
  return ok;
}

void som_inputs_close(som_inputs *inputs) {
  som_npy_close(&inputs->values_file);
  som_npy_close(&inputs->starts_file);
  som_npy_close(&inputs->columns_file);
  som_npy_close(&inputs->order_file);
  som_npy_close(&inputs->codebook_file);
  *inputs = (som_inputs){0};
}
