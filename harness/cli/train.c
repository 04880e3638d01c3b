#include "harness/cli/commands.h"

#include "harness/data/catalogue.h"
#include "harness/data/somoclu.h"
#include "harness/experiment/keys.h"
#include "harness/experiment/settings.h"
#include "harness/run/training.h"
#include "harness/verify/quality.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static const option flags_of_train[] = {
    {"out", OPTION_PATH, .help = "Writes this prefix with .wts, .bm and .umx."},
    {"json", OPTION_FLAG, .help = "Print the summary as one JSON object."},
    {"variant", OPTION_TEXT, "serial", .help = "The variant to train with."},
    {"set", OPTION_TEXT, .help = "OPTION=VALUE for the variant. May be repeated.", .list = true},
    {0}};

typedef struct {
  const json_t *flags;
  const variant *variant;
  json_t *params;
  const dataset *data;
} order;

static bool set_options(json_t *params, const variant *chosen, const json_t *assignments,
                        GError **error) {
  each_item (assignment, assignments) {
    g_auto(GStrv) sides = g_strsplit(json_string_value(assignment), "=", 2);
    if (!sides[1])
      return fail(error, "--set takes OPTION=VALUE, not \"%s\"", sides[0]);
    const option *key = option_find(TABLES(chosen->options), sides[0], error);
    if (!key || json_object_set_new(params, key->name, option_parse(key, sides[1], error)) != 0) {
      g_prefix_error(error, "--set for %s: ", chosen->name);
      return false;
    }
  }
  return true;
}

/* DATA is a file, or else a name from the catalogue. */
static json_t *gather_params(const json_t *flags, const char *source, const variant *chosen,
                             GError **error) {
  g_autoptr(json_t) params = json_object(), given = option_pick(dataset_keys, flags);
  json_object_update_new(given, option_pick(som_keys, flags));
  if (source && (member(given, "name") || member(given, "file"))) {
    fail(error, "the data is named twice; give DATA, --name or --file");
    return NULL;
  }
  bool named =
      source && !g_file_test(source, G_FILE_TEST_IS_REGULAR) && catalogue_find(source, NULL);
  if (source && json_object_set_new(given, named ? "name" : "file", json_string(source)) != 0) {
    fail(error, "the name of the data is not valid UTF-8");
    return NULL;
  }
  if (settings_contradiction(given, error))
    return NULL;
  settings_apply(params, given);
  dataset_shape shape;
  const char *culprit = NULL;
  bool ok = set_options(params, chosen, member(flags, "set"), error) &&
            settings_complete(params, chosen, &shape, &culprit, error);
  return ok ? g_steal_pointer(&params) : NULL;
}

static bool can_write(const char *prefix, GError **error) {
  g_autofree char *folder = g_path_get_dirname(prefix);
  return access(folder, W_OK | X_OK) == 0 ||
         fail(error, "--out %s: cannot write in %s: %s", prefix, folder, g_strerror(errno));
}

static bool save(const order *self, const training *subject, const run_result *result,
                 GError **error) {
  const som_data *data = &self->data->matrix->data;
  g_autofree int32_t *bmus = g_new(int32_t, data->rows);
  quality found = quality_measure(&subject->config, data, result->codebook->values, bmus);
  const char *prefix = text_at(self->flags, "out");
  if (!somoclu_write(prefix, subject->config.grid, &result->codebook->data, bmus, data->rows,
                     error))
    return false;
  double seconds = run_result_seconds(result);
  bool real = flag_at(self->data->about, "real");
  g_autoptr(json_t) summary =
      json_pack("{s:I,s:I,s:f,s:f,s:f,s:s,s:s,s:b}", "rows", (json_int_t)data->rows, "dims",
                (json_int_t)data->dims, "qe", found.qe, "te", found.te, "seconds", seconds,
                "variant", self->variant->name, "map", text_at(self->params, "map"), "real", real);
  if (flag_at(self->flags, "json"))
    json_dumpf(summary, stdout, 0);
  else
    printf("%" PRId64 " x %" PRId64
           " (%s), map %s, %s: QE %.6g, TE %.4f, %.3g s measured with its checks",
           data->rows, data->dims, real ? "real" : "stand-in", text_at(self->params, "map"),
           self->variant->name, found.qe, found.te, seconds);
  putchar('\n');
  notice("wrote %s.wts, .bm and .umx", prefix);
  return true;
}

/* One run, with its steps checked as a benchmark's warm-up is. */
static exit_code train(const order *self, pool *workers, const char *scratch, GError **error) {
  process *worker = NULL;
  const json_t *description = NULL;
  outcome ran = pool_acquire(workers, self->variant, self->params, &worker, &description, error);
  g_autoptr(training) subject =
      ran == OUTCOME_OK
          ? training_new(workers, worker, self->variant, self->params, self->data, scratch, error)
          : NULL;
  g_auto(run_result) result = {0};
  if (subject) {
    run_request request = {self->data->matrix->data.rows, subject->length, INFINITY, false,
                           CHECKED_STEPS};
    ran = training_run(subject, request, &result, error);
  }
  if (subject && ran == OUTCOME_OK)
    return save(self, subject, &result, error) ? EXIT_FINE : EXIT_FAILED;
  g_prefix_error(error, "%s: ", self->variant->name);
  return ran == OUTCOME_STOPPED   ? EXIT_INTERRUPTED
         : ran == OUTCOME_SKIPPED ? EXIT_BAD_INPUT
                                  : EXIT_FAILED;
}

exit_code command_train(char ***arguments, GError **error) {
  g_autoptr(json_t) flags =
      parse_flags(arguments, "DATA --out PREFIX",
                  TABLES(flags_of_train, dataset_keys, som_keys, worker_flags), error);
  if (!flags)
    return EXIT_BAD_INPUT;
  option_fill(flags_of_train, flags);
  const char *source = (*arguments)[1];
  if (!member(flags, "out") ||
      (source ? (*arguments)[2] != NULL : !member(flags, "name") && !member(flags, "file"))) {
    fail(error, "usage: sombench train DATA --out PREFIX [--map 12x7 --toroid ...]");
    return EXIT_BAD_INPUT;
  }
  const variant *chosen = variant_find(text_at(flags, "variant"), error);
  g_autoptr(json_t) params = chosen && can_write(text_at(flags, "out"), error)
                                 ? gather_params(flags, source, chosen, error)
                                 : NULL;
  g_autoptr(dataset) data = params ? dataset_load(params, error) : NULL;
  pool *workers = data ? pool_from_flags(flags, error) : NULL;
  if (!workers)
    return EXIT_BAD_INPUT;
  process_watch(INFINITY);
  g_autofree char *scratch = g_dir_make_tmp("sombench-XXXXXX", error);
  exit_code code =
      scratch ? train(&(order){flags, chosen, params, data}, workers, scratch, error) : EXIT_FAILED;
  pool_free(workers);
  if (scratch)
    remove_folder(scratch);
  return code;
}
