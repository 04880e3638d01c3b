/* The files and the job that a training's worker is given. */
#include "harness/run/training.h"

#include "harness/data/in_file.h"
#include "harness/experiment/keys.h"
#include "harness/experiment/settings.h"
#include "harness/verify/oracle.h"
#include "impl/core/npy.h"

#include <glib/gstdio.h>

typedef struct {
  const char *name, *type;
  int64_t rows, columns;
  const void *values;
} array_file;

/* Writes the array unless it is there, and names it in `owner`. */
static bool provide(json_t *owner, const char *folder, array_file array, GError **error) {
  g_autofree char *path = g_strdup_printf("%s/%s.npy", folder, array.name);
  set_text(owner, array.name, path);
  som_error cause;
  if (g_file_test(path, G_FILE_TEST_EXISTS) ||
      som_npy_write(path, array.type, array.rows, array.columns, array.values, &cause))
    return true;
  g_remove(path);
  return fail_from(error, &cause);
}

/* Another program never gets the user's file, since nothing would stop it from writing there. */
static bool provide_dense(const training *self, json_t *files, const char *folder, GError **error) {
  matrix *rows = self->data->matrix;
  const char *in_place = variant_is_external(self->engine) ? NULL : matrix_users_file(rows);
  g_autofree char *path = g_build_filename(folder, "values.npy", NULL);
  set_text(files, "values", in_place ? in_place : path);
  return in_place || g_file_test(path, G_FILE_TEST_EXISTS) ||
         matrix_move_to_file(rows, path, error);
}

char *training_data_folder(const dataset *data, const char *scratch) {
  return g_build_filename(scratch, data->about.checksum, NULL);
}

static bool provide_data(const training *self, const char *scratch, GError **error) {
  const som_data *data = &self->data->matrix->data;
  g_autofree char *folder = training_data_folder(self->data, scratch);
  json_t *files = json_pack("{s:I}", "dims", (json_int_t)data->dims);
  json_object_set_new(self->job, "data", files);
  if (!make_folder(folder, error))
    return false;
  if (!data->row_starts)
    return provide_dense(self, files, folder, error);
  int64_t entries = data->row_starts[data->rows];
  return provide(files, folder, (array_file){"values", SOM_NPY_FLOAT32, entries, 0, data->values},
                 error) &&
         provide(files, folder, (array_file){"columns", SOM_NPY_INT32, entries, 0, data->columns},
                 error) &&
         provide(files, folder,
                 (array_file){"row_starts", SOM_NPY_INT64, data->rows + 1, 0, data->row_starts},
                 error);
}

training *training_new(const pool *workers, process *worker, const variant *chosen,
                       const json_t *params, const dataset *data, const char *scratch,
                       GError **error) {
  training_start start = {0};
  return start_make(params, &data->matrix->data, &start, error)
             ? training_from(workers, worker, chosen, params, data, start, scratch, error)
             : NULL;
}

training *training_from(const pool *workers, process *worker, const variant *chosen,
                        const json_t *params, const dataset *data, training_start start,
                        const char *scratch, GError **error) {
  /* A worker reuses what it loaded while a job's paths stay the same, so no path is used twice. */
  static int made;
  g_autoptr(training) self = g_new(training, 1);
  *self = (training){.data = data,
                     .config = settings_config(params),
                     .worker = worker,
                     .job = pool_request(workers, "train", chosen, params),
                     .folder = g_strdup_printf("%s/training-%d", scratch, ++made),
                     .start = start,
                     .engine = variant_engine(chosen, params),
                     .can = pool_description(workers, chosen, params)->can,
                     .seed = integer_at(params, "seed")};
  self->length = oracle_length(&self->config, data->matrix->data.rows);
  json_object_set_new(self->job, "map",
                      json_pack("[ii]", self->config.grid.width, self->config.grid.height));
  json_object_set_new(self->job, "som", option_pick(som_keys, params));
  if (self->config.ignore_missing)
    set_text(member(self->job, "som"), "missing", "ignore");
  set_text(self->job, "output", self->folder);
  if (!variant_is_external(chosen))
    json_object_set_new(self->job, "short_bmus", json_true());

  if (!provide_data(self, scratch, error))
    return NULL;
  g_autofree char *inputs = g_build_filename(self->folder, "inputs", NULL);
  const som_data *first = &self->start.codebook->data;
  bool ok =
      make_folder(inputs, error) &&
      provide(self->job, inputs,
              (array_file){"codebook", SOM_NPY_FLOAT32, first->rows, first->dims, first->values},
              error);
  if (ok && self->start.order) {
    ok = provide(
        self->job, inputs,
        (array_file){"order", SOM_NPY_INT64, self->start.order->len, 0, self->start.order->data},
        error);
  }
  return ok ? g_steal_pointer(&self) : NULL;
}

void training_free(training *self) {
  remove_folder(self->folder);
  json_decref(self->job);
  g_free(self->folder);
  start_clear(&self->start);
  g_free(self);
}
