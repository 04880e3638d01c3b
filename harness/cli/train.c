#include "harness/cli/commands.h"

#include "harness/base/meter.h"
#include "harness/base/temporary.h"
#include "harness/cli/flags.h"
#include "harness/data/in_file.h"
#include "harness/experiment/keys.h"
#include "harness/experiment/settings.h"
#include "harness/run/room.h"
#include "harness/run/start.h"
#include "harness/run/training.h"
#include "harness/train/choice.h"
#include "harness/train/map.h"
#include "harness/train/saved.h"
#include "impl/core/grid.h"
#include "impl/core/unit.h"

static const option flags_of_train[] = {
    {"out", OPTION_PATH, .help = "Writes this prefix with .json, .wts, .bm, .umx and pictures."},
    {"label", OPTION_TEXT,
     .help = "A column that is not trained on; each node's commonest is drawn."},
    {"exact", OPTION_FLAG, .help = "Take TE from every row, however large the data and the map."},
    {"json", OPTION_FLAG, .help = "Print the summary as one JSON object."},
    {"variant", OPTION_TEXT, .help = "The variant; by default the fastest that can run here."},
    {"set", OPTION_TEXT, .help = "OPTION=VALUE for the variant. May be repeated.", .list = true},
    {0}};

typedef struct {
  const json_t *flags, *settings;
  const dataset *data;
  pool *workers;
  const char *scratch;
} order;

/* A saved map as the start brings its scaling and columns, and its other keys as defaults. */
static bool follow_init(json_t *settings, GError **error) {
  const char *name = text_or(settings, "init", "sample");
  if (option_has_choice(option_lookup(TABLES(som_keys), "init"), name))
    return true;
  meter_reading(name);
  g_autoptr(saved_map) start = saved_map_open(name, error);
  if (!start) {
    g_prefix_error(error, "--init takes sample, random, pca or a saved map: ");
    return false;
  }
  set_text(settings, "init", start->weights_path);
  if (!start->described) {
    notice("%s has no description in %s.json, so columns go by position and any scaling is that of "
           "this data. Give the --scale, --grid and --toroid that it was trained with",
           start->weights_path, start->prefix);
    return true;
  }
  const char *scale = text_at(start->settings, "scale");
  if (member(settings, "scale") && !text_is(settings, "scale", scale))
    return fail(error,
                "%s was trained with --scale %s, and its weights are in those units; leave "
                "out --scale %s",
                start->weights_path, scale, text_at(settings, "scale"));
  json_object_update_missing(settings, start->settings);
  preparation_follow(settings, &start->prepared);
  json_object_set(member(settings, "follow"), "cut_to", member(settings, "dims"));
  return true;
}

/* DATA is a file, or else a name from the catalogue. */
static json_t *gather_settings(const json_t *flags, const char *source, GError **error) {
  g_autoptr(json_t) settings = json_object(), given = option_pick(dataset_keys, flags);
  json_object_update_new(given, option_pick(som_keys, flags));
  if (source && (member(given, "name") || member(given, "file"))) {
    fail(error, "the data is named twice; give DATA, --name or --file");
    return NULL;
  }
  if (source && json_object_set_new(given, dataset_key_for(source), json_string(source)) != 0) {
    fail(error, "the name of the data is not valid UTF-8");
    return NULL;
  }
  if (settings_contradiction(given, error))
    return NULL;
  settings_apply(settings, given);
  json_object_set(settings, "label", member(flags, "label"));
  if (!map_can_be_saved(text_at(flags, "out"), text_or(settings, "file", NULL),
                        member(flags, "label"), error) ||
      !follow_init(settings, error))
    return NULL;
  dataset_shape shape;
  const char *culprit = NULL;
  bool ok =
      settings_complete(settings, variant_find("serial", NULL), &shape, &culprit, error) &&
      map_has_room(text_at(flags, "out"), integer_at(settings, "rows"),
                   som_grid_nodes(settings_config(settings).grid) * integer_at(settings, "dims"),
                   error);
  return ok ? g_steal_pointer(&settings) : NULL;
}

static bool has_rows_to_train_on(const json_t *settings, const som_data *data, GError **error) {
  som_config config = settings_config(settings);
  for (int64_t row = 0; row < data->rows; row++)
    if (!som_row_is_empty(&config, data, row))
      return start_allows_rows(settings, data, error);
  return fail(error, "every row has only zeros or missing values; use other columns%s",
              config.metric == SOM_COSINE ? ", or another metric than cosine" : "");
}

static void print_summary(const order *self, const variant *chosen, const placement *placed,
                          const run_result *result) {
  int64_t counted = placed->rows - placed->empty;
  double seconds = run_result_seconds(result), qe = placed->distance_sum / (double)counted;
  double te = (double)placed->apart / (double)placed->te_rows;
  const som_data *data = &self->data->matrix->data;
  const char *map = text_at(self->settings, "map");
  bool real = self->data->about.real, sampled = placed->te_rows < counted;
  g_autoptr(json_t) summary =
      json_pack("{s:I,s:I,s:o,s:o,s:b,s:I,s:f,s:s,s:s,s:b,s:b}", "rows", (json_int_t)data->rows,
                "dims", (json_int_t)data->dims, "qe", number_json(qe), "te", number_json(te),
                "te_sampled", sampled, "te_rows", (json_int_t)placed->te_rows, "seconds", seconds,
                "variant", chosen->name, "map", map, "real", real, "verified", !result->unverified);
  g_autofree char *sample = g_strdup_printf(" from a sample of %" PRId64 " rows", placed->te_rows);
  if (flag_at(self->flags, "json"))
    json_dumpf(summary, stdout, 0);
  else
    printf("%" PRId64 " x %" PRId64 " (%s), map %s, %s: QE %.6g, TE %.4f%s, %.3g s measured %s",
           data->rows, data->dims, real ? "real" : "stand-in", map, chosen->name, qe, te,
           sampled ? sample : "", seconds,
           result->unverified ? "and unverified" : "with its checks");
  putchar('\n');
}

/* The worker's last BMUs are those of the codebook before its last step, so they are found anew. */
static bool save(const order *self, const variant *chosen, const run_result *result,
                 GError **error) {
  const som_data *codebook = &result->codebook->data;
  meter_stage("finding each row's node");
  g_autoptr(placer) finder = placer_new((placer_order){.settings = self->settings,
                                                       .codebook = codebook,
                                                       .workers = self->workers,
                                                       .scratch = self->scratch,
                                                       .no_gpu = !chosen->on_gpu,
                                                       .no_engine = flag_at(self->flags, "exact")},
                                        error);
  g_auto(placement) placed = {0};
  if (!finder || placer_place(finder, self->data, true, &placed, error) != OUTCOME_OK)
    return false;
  notice_empty_rows(placed.empty);
  meter_stage("measuring TE");
  if (!placer_sample_te(finder, &self->data->matrix->data, &placed, error) ||
      !matrix_is_intact(self->data->matrix, error))
    return false;
  meter_stage("making the U-matrix");
  g_autofree double *heights = placer_u_matrix(finder);
  trained_map map = {
      self->settings, settings_config(self->settings).grid, codebook, self->data, &placed, heights};
  if (!map_save(&map, text_at(self->flags, "out"), error))
    return false;
  print_summary(self, chosen, &placed, result);
  return true;
}

static void show_training(int64_t done, int64_t total, void *context) {
  const training *run = context;
  if (done == total)
    meter_stage("checking the training's steps");
  else
    meter_count(run->config.algorithm == SOM_ONLINE ? "step" : "epoch", done, total);
}

/* One run, with its steps checked as a benchmark's warm-up is. */
static outcome run_on(const order *self, const variant *chosen, const json_t *params,
                      process *worker, run_result *result, GError **error) {
  const som_data *data = &self->data->matrix->data;
  if (!training_fits(chosen, params, data, false, error))
    return OUTCOME_SKIPPED;
  notice("training a %s map on %" PRId64 " x %" PRId64 "%s with %s", text_at(params, "map"),
         data->rows, data->dims, data->row_starts ? ", sparse," : "", chosen->name);
  meter_stage("making the first codebook and the worker's files");
  g_autoptr(training) run =
      training_new(self->workers, worker, chosen, params, self->data, self->scratch, error);
  if (!run)
    return OUTCOME_FAILED;
  json_object_set(run->job, "progress", json_true());
  meter_stage("training");
  process_listen(worker, show_training, run);
  outcome ran = training_run(
      run, (run_request){data->rows, run->length, INFINITY, false, CHECKED_STEPS}, result, error);
  process_listen(worker, NULL, NULL);
  pool_release(self->workers, worker);
  return ran;
}

/* Passes to the next variant where one lacks the options, cannot start, or refuses the problem. A
 * run that goes wrong is never covered up by another. */
static exit_code train(const order *self, const char *const *names, GError **error) {
  outcome ran = OUTCOME_SKIPPED;
  for (; *names && ran == OUTCOME_SKIPPED; names++) {
    const variant *chosen = variant_find(*names, NULL);
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) params =
        params_for(chosen, self->settings, member(self->flags, "set"), &cause);
    process *worker = NULL;
    const worker_description *description = NULL;
    g_auto(run_result) result = {0};
    meter_stage("starting %s", chosen->name);
    if (params)
      ran = pool_acquire(self->workers, chosen, params, &worker, &description, &cause);
    if (worker)
      ran = run_on(self, chosen, params, worker, &result, &cause);
    if (ran == OUTCOME_OK)
      return save(self, chosen, &result, error) ? EXIT_FINE : EXIT_FAILED;
    if (params)
      g_prefix_error(&cause, "%s: ", chosen->name);
    bool passes_on = names[1] && (ran == OUTCOME_SKIPPED || !worker);
    if (passes_on && (worker || ran != OUTCOME_SKIPPED || member(self->flags, "set")))
      notice("%s; trying %s", cause->message, names[1]);
    if (passes_on)
      ran = OUTCOME_SKIPPED;
    else
      g_propagate_error(error, g_steal_pointer(&cause));
  }
  return ran == OUTCOME_SKIPPED ? EXIT_BAD_INPUT : EXIT_FAILED;
}

exit_code command_train(char ***arguments, GError **error) {
  g_autoptr(json_t) flags =
      parse_flags(arguments, "DATA --out PREFIX",
                  TABLES(flags_of_train, dataset_keys, som_keys, worker_flags), error);
  if (!flags)
    return EXIT_BAD_INPUT;
  const char *source = (*arguments)[1];
  if (!member(flags, "out") ||
      (source ? (*arguments)[2] != NULL : !member(flags, "name") && !member(flags, "file"))) {
    fail(error, "usage: sombench train DATA --out PREFIX [--map 12x7 --toroid ...]");
    return EXIT_BAD_INPUT;
  }
  guard_exit_on_signals();
  const char *named[] = {text_or(flags, "variant", NULL), NULL};
  g_autoptr(json_t) settings =
      !*named || variant_find(*named, error) ? gather_settings(flags, source, error) : NULL;
  meter_stage("preparing the rows");
  g_autoptr(dataset) data = settings ? dataset_load_unsummed(settings, error) : NULL;
  pool *workers = data && has_rows_to_train_on(settings, &data->matrix->data, error)
                      ? pool_from_flags(flags, error)
                      : NULL;
  if (!workers)
    return EXIT_BAD_INPUT;
  g_autoptr(temporary_folder) scratch = temporary_folder_new(g_get_tmp_dir(), error);
  exit_code code = scratch && path_is_text(scratch->path, "set TMPDIR to another folder", error)
                       ? train(&(order){flags, settings, data, workers, scratch->path},
                               *named ? named : variants_by_speed(settings), error)
                       : EXIT_BAD_INPUT;
  pool_free(workers);
  g_clear_pointer(&data, dataset_free); /* it may hold a file of the folder open */
  return code;
}
