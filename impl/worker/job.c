#include "impl/worker/job.h"

#include "impl/core/data.h"
#include "impl/core/grid.h"
#include "impl/core/support.h"

#include <stdlib.h>

bool som_job_options(json_t *job, som_problem *problem, som_error *error) {
  problem->device = (int)json_integer_value(json_object_get(job, "device"));
  json_t *options = json_object_get(job, "options"), *value = NULL;
  if (json_object_size(options) > SOM_MAX_OPTIONS)
    return som_fail(error, "the job has more than %d options", SOM_MAX_OPTIONS);
  som_option *option = problem->options;
  const char *name = NULL;
  json_object_foreach (options, name, value) {
    snprintf(option->name, sizeof option->name, "%s", name);
    if (json_is_string(value))
      snprintf(option->value, sizeof option->value, "%s", json_string_value(value));
    else
      json_dumpb(value, option->value, sizeof option->value - 1, JSON_ENCODE_ANY);
    option++;
  }
  return true;
}

bool som_job_problem(json_t *job, som_problem *problem, som_error *error) {
  som_config *config = &problem->config;
  const char *grid = "", *kernel = "", *metric = "", *algorithm = "", *decay = "";
  int toroid = 0, cutoff = 0;
  json_int_t epochs = 0, steps = 0, stimuli = 1, rows = 0, dims = 0;
  json_error_t detail;
  if (json_unpack_ex(job, &detail, 0,
                     "{s:[ii], s:{s:s,s:b,s:s,s:F,s:b,s:s,s:s,s:s,s:[FF],s?[FF],s?I,s?I,s?I},"
                     " s:{s:I,s:I}}",
                     "map", &config->grid.width, &config->grid.height, "som", "grid", &grid,
                     "toroid", &toroid, "kernel", &kernel, "width", &config->width, "cutoff",
                     &cutoff, "metric", &metric, "algorithm", &algorithm, "decay", &decay, "radius",
                     &config->radius.first, &config->radius.last, "rate", &config->rate.first,
                     &config->rate.last, "epochs", &epochs, "steps", &steps, "stimuli", &stimuli,
                     "data", "rows", &rows, "dims", &dims))
    return som_fail(error, "malformed job: %s", detail.text);
  config->grid.hex = strcmp(grid, "hex") == 0;
  config->grid.toroid = toroid;
  config->bubble = strcmp(kernel, "bubble") == 0;
  config->cutoff = cutoff;
  config->manhattan = strcmp(metric, "manhattan") == 0;
  config->online = strcmp(algorithm, "online") == 0;
  config->exponential = strcmp(decay, "exponential") == 0;
  config->epochs = epochs;
  config->steps = steps;
  config->stimuli = stimuli;
  problem->rows = rows;
  problem->dims = dims;
  if (rows < 1 || dims < 1 || config->grid.width < 1 || config->grid.height < 1 || stimuli < 1 ||
      stimuli > SOM_MAX_STIMULI || (epochs > 0) == (steps > 0))
    return som_fail(error, "malformed job: a size is out of range");
  return true;
}

static bool open_file(som_npy *array, json_t *owner, const char *key, const char *type,
                      int64_t count, som_error *error) {
  const char *path = json_string_value(json_object_get(owner, key));
  if (!path)
    return som_fail(error, "malformed job: no \"%s\" file", key);
  return som_npy_open_as(array, path, type, count, error);
}

static bool open_data(som_inputs *inputs, json_t *files, som_error *error) {
  som_data *data = &inputs->data;
  int64_t entries = data->rows * data->dims;
  if (json_object_get(files, "row_starts")) {
    if (!open_file(&inputs->starts_file, files, "row_starts", SOM_NPY_INT64, data->rows + 1, error))
      return false;
    data->row_starts = inputs->starts_file.values;
    entries = data->row_starts[data->rows];
    if (!open_file(&inputs->columns_file, files, "columns", SOM_NPY_INT32, entries, error))
      return false;
    data->columns = inputs->columns_file.values;
  }
  bool ok = open_file(&inputs->values_file, files, "values", SOM_NPY_FLOAT32, entries, error);
  data->values = inputs->values_file.values;
  return ok;
}

static bool expand(som_inputs *inputs, som_error *error) {
  som_data sparse = inputs->data;
  inputs->expanded = som_allocate(sparse.rows * sparse.dims, sizeof(float), error);
  for (int64_t row = 0; inputs->expanded && row < sparse.rows; row++)
    som_data_expand(&sparse, row, inputs->expanded + row * sparse.dims);
  inputs->data = (som_data){.rows = sparse.rows, .dims = sparse.dims, .values = inputs->expanded};
  return inputs->expanded != NULL;
}

bool som_inputs_open(som_inputs *inputs, json_t *job, const som_problem *problem, bool keep_sparse,
                     som_error *error) {
  *inputs = (som_inputs){.data = {.rows = problem->rows, .dims = problem->dims}};
  bool ok = open_data(inputs, json_object_get(job, "data"), error) &&
            (!inputs->data.row_starts || keep_sparse || expand(inputs, error));
  ok = ok && open_file(&inputs->codebook_file, job, "codebook", SOM_NPY_FLOAT32,
                       som_grid_nodes(problem->config.grid) * problem->dims, error);
  if (ok && problem->config.online)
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
  free(inputs->expanded);
  *inputs = (som_inputs){0};
}
