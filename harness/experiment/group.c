#include "harness/experiment/group.h"

#include "harness/experiment/cluster_check.h"
#include "harness/experiment/keys.h"
#include "harness/experiment/report_keys.h"
#include "harness/experiment/settings.h"
#include "harness/experiment/sweep.h"
#include "impl/core/support.h"

typedef struct {
  plan *plan;
  const document *source;
  const char *title;
  json_t *keys, *settings;
  group_outline *shown;
  GError **error;
} group;

static bool shows_map(view_list views) {
  each (view, views)
    if (any_of_map(view->show))
      return true;
  return false;
}

static const reference_outline *reference_for(const group *self, const sweep_point *point) {
  each (reference, self->shown->reference)
    if (position_matches(point->at, reference->at))
      return reference;
  return NULL;
}

static bool map_is_drawn(const group *self, const sweep_point *point) {
  each (view, self->shown->figures)
    if (view->plot == PLOT_NODES && position_matches(point->at, view->at))
      return true;
  return false;
}

static over_budget policy_for(const group *self, const sweep_point *point, const json_t *entry) {
  const char *policy = text_or(entry, "over_budget", text_at(self->keys, "over_budget"));
  if (strcmp(policy, "skip") == 0)
    return OVER_BUDGET_SKIP;
  bool needs_map = reference_for(self, point) || map_is_drawn(self, point) ||
                   shows_map(self->shown->tables) || shows_map(self->shown->figures);
  return needs_map || strcmp(policy, "measure") == 0 ? OVER_BUDGET_MEASURE
                                                     : OVER_BUDGET_EXTRAPOLATE;
}

/* Some cells cannot be scaled up, whichever group allows it: a cold one pays much only once. */
static void raise_policy(planned_cell *cell, over_budget policy) {
  cell->policy = MAX(cell->policy, policy);
  if (cell->policy == OVER_BUDGET_EXTRAPOLATE &&
      (cell->repeats == 0 || cell->cold ||
       som_adapts(variant_engine(cell->variant, cell->params),
                  settings_config(cell->params).algorithm)))
    cell->policy = OVER_BUDGET_MEASURE;
}

/* The plan's cell with these parameters, made if this is the first group to ask for it. */
static planned_cell *cell_for(const group *self, const series_outline *series, json_t *params,
                              const char *title) {
  const variant *chosen = variant_find(series->variant, NULL);
  const char *key = cell_key(chosen->name, params);
  planned_cell *cell = g_hash_table_lookup(self->plan->by_key, key);
  if (!cell) {
    cell = g_new(planned_cell, 1);
    *cell = (planned_cell){.key = key,
                           .title = title,
                           .variant = chosen,
                           .params = json_incref(params),
                           .batch = self->plan->batches};
    g_ptr_array_add(self->plan->cells, cell);
    g_hash_table_insert(self->plan->by_key, (gpointer)cell->key, cell);
  }
  const json_t *entry = series->source;
  add_once(&cell->labels, series->label);
  cell->repeats =
      MAX(cell->repeats, (int)integer_at(member(entry, "repeats") ? entry : self->keys, "repeats"));
  cell->budget = fmax(cell->budget,
                      number_or(member(entry, "budget") ? entry : self->keys, "budget", INFINITY));
  cell->energy_windows = MAX(cell->energy_windows, (int)integer_at(self->keys, "energy_windows"));
  cell->timeout = fmax(cell->timeout, number_or(self->keys, "timeout", 0));
  return cell;
}

static bool complete(const group *self, json_t *params, const variant *chosen,
                     dataset_shape *shape) {
  g_autoptr(GError) cause = NULL;
  const char *culprit = NULL;
  if (settings_complete(params, chosen, shape, &culprit, &cause))
    return true;
  json_t *where = member(params, culprit);
  if (!document_line(self->source, where))
    where = member(params, strcmp(culprit, "map") == 0 ? "grid" : "dataset");
  return document_fail(self->source, where, self->error, "%s", cause->message);
}

static bool place_command(const group *self, const json_t *entry, json_t *params) {
  g_autoptr(GError) cause = NULL;
  g_auto(GStrv) words = external_words(params, &cause);
  g_autofree char *beside = g_path_get_dirname(self->source->path);
  g_autofree char *folder = g_canonicalize_filename(text_or(params, "folder", beside), NULL);
  if (!words || !path_is_text(folder, "give the command another `folder`", &cause))
    return document_fail(self->source, entry, self->error, "%s", cause->message);
  set_text(params, "folder", folder);
  return g_file_test(folder, G_FILE_TEST_IS_DIR) ||
         document_fail(self->source, entry, self->error, "there is no folder %s", folder);
}

/* Whether a column takes one of the parallel axes from the sweep. Ranks are its variant's, and
 * threads its engine's. */
static bool follows_axis(const series_outline *series, const char *axis, const json_t *params) {
  const variant *chosen = variant_find(series->variant, NULL);
  const variant *owner = g_str_equal(axis, "ranks") ? chosen : variant_engine(chosen, params);
  return !member(series->options, axis) && option_lookup(TABLES(variant_options(owner)), axis);
}

static json_t *cell_params(const group *self, const sweep_point *point,
                           const series_outline *series, dataset_shape *shape) {
  const json_t *entry = series->source;
  g_autoptr(json_t) params = json_copy(self->settings);
  settings_apply(params, point->settings);
  settings_apply(params, member(entry, "som"));
  settings_apply(params, member(entry, "build"));
  settings_apply(params, series->options);
  const variant *chosen = variant_find(series->variant, NULL);
  if (variant_is_external(chosen) && !variant_is_peer(chosen) &&
      !place_command(self, entry, params))
    return NULL;
  if (!complete(self, params, chosen, shape))
    return NULL;
  /* Without the key, such a column has the same cell all along the axis. */
  for (const option *axis = parallel_axes; axis->name; axis++)
    if (!member(series->options, axis->name) && !follows_axis(series, axis->name, params))
      json_object_del(params, axis->name);
  if (integer_at(params, "gpus_per_rank") > 1 && !variant_engine(chosen, params)->on_gpu) {
    document_fail(self->source, entry, self->error,
                  "\"gpus_per_rank\" needs an engine that runs on a GPU");
    return NULL;
  }
  if (self->shown->scaling == SCALING_WEAK) {
    int64_t rows = integer_at(params, "rows") * MAX(worker_count(params), 1);
    json_object_set_new(params, "rows", json_integer(rows));
    if (!complete(self, params, chosen, shape))
      return NULL;
  }
  return g_steal_pointer(&params);
}

/* A projection starts from one rank with one device, on the largest shard. */
static planned_cell *shard_for(const group *self, const series_outline *series,
                               const planned_cell *whole, const char *title) {
  g_autoptr(json_t) params = json_copy(whole->params);
  int64_t rows = som_divide_up(integer_at(params, "rows"), worker_count(params));
  json_object_set_new(params, "rows", json_integer(rows));
  json_object_set_new(params, "ranks", json_integer(1));
  json_object_set_new(params, "gpus_per_rank", json_integer(1));
  json_object_set(params, "share", json_true());
  /* Otherwise one rank would leave out the copies to the host, from which MPI sends the sums. */
  if (member(params, "collective") ? !text_is(params, "collective", "nccl")
                                   : variant_engine(whole->variant, params)->exact_sums)
    set_text(params, "collective", "host");
  planned_cell *shard = cell_for(self, series, params, interned("%s, one shard", title));
  raise_policy(shard, OVER_BUDGET_EXTRAPOLATE);
  return shard;
}

static void add_key(grouped_texts *by_label, const char *label, const planned_cell *cell) {
  text_list *keys = texts_to_extend(by_label, label);
  list_add(keys, cell->key);
}

static bool add_cell(const group *self, const sweep_point *point, series_outline *series,
                     point_outline *row) {
  dataset_shape shape;
  g_autoptr(json_t) params = cell_params(self, point, series, &shape);
  if (!params)
    return false;
  const char *seed = position_on(point->at, "seed");
  const char *title = interned("%s [%s%s%s] %s", self->title, point->name, seed ? ", seed " : "",
                               seed ? seed : "", series->label);
  planned_cell *cell = cell_for(self, series, params, title);
  cell->cold |= flag_at(self->keys, "cold") && !variant_is_external(cell->variant);
  raise_policy(cell, policy_for(self, point, series->source));
  cell->whole_epochs |= flag_at(series->source, "whole_epochs");
  cell->keep_map |= map_is_drawn(self, point);
  cell->lacks_real_file = shape.lacks_real_file;
  if (!cell->reference.source && reference_for(self, point))
    record_copy(&reference_type, reference_for(self, point), &cell->reference);
  add_key(&row->cells, series->label, cell);
  if (series->project)
    add_key(&row->shards, series->label, shard_for(self, series, cell, title));

  series->ranks = integer_at(params, "ranks");
  series->workers = worker_count(params);
  series->engine = intern(text_or(params, "engine", cell->variant->name));
  return self->plan->cells->len <= MOST_CELLS ||
         document_fail(self->source, series->source, self->error, "more than %d cells", MOST_CELLS);
}

/* The values of one of the sweep's axes, or the first that a tied case gives; or NULL. */
static const json_t *swept_values(const group *self, const char *axis) {
  const json_t *sweep = member(self->keys, "sweep");
  each_item (tied, member(sweep, "tied"))
    if (member(tied, axis))
      return member(tied, axis);
  return member(sweep, axis);
}

static bool has_swept_ranks(const group *self, const series_outline *series) {
  return swept_values(self, "ranks") && follows_axis(series, "ranks", NULL);
}

static bool is_followed(const group *self, const char *axis) {
  each (series, self->shown->series) {
    g_autoptr(json_t) params = json_pack("{s:s}", "engine", series->engine);
    if (follows_axis(series, axis, params))
      return true;
  }
  return false;
}

static bool axes_are_followed(const group *self) {
  for (const option *axis = parallel_axes; axis->name; axis++)
    if (swept_values(self, axis->name) && !is_followed(self, axis->name))
      return document_fail(self->source, swept_values(self, axis->name), self->error,
                           "no column of %s follows the sweep's \"%s\"; list a variant that has "
                           "that option, and leave it unset there",
                           self->shown->name, axis->name);
  return true;
}

static void add_row(const group *self, const sweep_point *point) {
  point_outline row = {.name = point->name};
  each (value, point->at)
    list_add(&row.at, *value);
  if (reference_for(self, point))
    record_copy(&reference_type, reference_for(self, point), &row.reference);
  list_add(&self->shown->points, row);
}

static bool add_points(const group *self) {
  g_auto(sweep_point_list) points = {0};
  if (!sweep_points(self->source, member(self->keys, "sweep"), &points, self->error))
    return false;
  g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
  each (point, points) {
    if (!g_hash_table_contains(rows, point->name)) {
      g_hash_table_insert(rows, (gpointer)point->name, GSIZE_TO_POINTER(self->shown->points.count));
      add_row(self, point);
    }
    size_t row = GPOINTER_TO_SIZE(g_hash_table_lookup(rows, point->name));
    each (series, self->shown->series)
      if (!add_cell(self, point, series, &self->shown->points.items[row]))
        return false;
    self->plan->batches++;
  }
  return true;
}

/* Efficiency is measured against the same variant with one worker, or else its engine alone,
 * on a device of the same size. */
static const char *single_worker_label(const group *self, const series_outline *series) {
  const char *engine_alone = "";
  each (other, self->shown->series) {
    if (has_swept_ranks(self, other) || !g_str_equal(other->engine, series->engine) ||
        integer_at(other->options, "partition") != integer_at(series->options, "partition"))
      continue;
    if (other->workers == 1 && g_str_equal(other->variant, series->variant))
      return other->label;
    if (other->workers == 0 && !*engine_alone)
      engine_alone = other->label;
  }
  return engine_alone;
}

/* A baseline may be given by its label or by its variant. */
static const char *baseline_label(const group *self) {
  series_list all = self->shown->series;
  const char *named = text_or(self->keys, "baseline", all.items->label);
  const series_outline *by_variant = list_find(all, variant, named);
  return list_find(all, label, named) || !by_variant ? named : by_variant->label;
}

static void link_series(const group *self) {
  each (series, self->shown->series) {
    bool is_rung = self->shown->ladder && series != self->shown->series.items;
    series->versus = intern(
        text_or(series->source, "versus", is_rung ? series[-1].label : baseline_label(self)));
    /* An efficiency needs a column to have one number of workers. */
    if (has_swept_ranks(self, series))
      series->ranks = series->workers = 0;
    if (series->workers)
      series->single = single_worker_label(self, series);
  }
}

static bool can_project(const group *self) {
  each (series, self->shown->series)
    if (series->project && has_swept_ranks(self, series))
      return document_fail(self->source, series->source, self->error,
                           "`project` needs `ranks` beside it, and not from the sweep");
  each (series, self->shown->series)
    if (series->project && (variant_find(series->variant, NULL)->engine_role != SOM_ENGINE_SUMS ||
                            isnan(self->shown->network.latency)))
      return document_fail(self->source, series->source, self->error,
                           "`project` needs the mpi variant and a `network`");
  return true;
}

bool plan_add_group(plan *self, const document *source, const char *title, json_t *keys,
                    json_t *settings, group_outline *shown, GError **error) {
  each_item (view, member(keys, "tables"))
    option_fill(view_keys, view);
  each_item (view, member(keys, "figures"))
    option_fill(view_keys, view);
  if (!record_read(&group_type, keys, shown, error))
    return false;
  shown->heading = sweep_heading(member(keys, "sweep"));
  group context = {self, source, title, keys, settings, shown, error};
  if (!sweep_series(source, member(keys, "variants"), &shown->series, error) ||
      !can_project(&context) || !add_points(&context) || !axes_are_followed(&context))
    return false;
  link_series(&context);
  return check_cluster(self, source, shown, error);
}
