#include "harness/experiment/planner.h"

#include "harness/config/loader.h"
#include "harness/experiment/group.h"
#include "harness/experiment/keys.h"
#include "harness/experiment/names.h"
#include "harness/experiment/report_keys.h"
#include "harness/experiment/settings.h"

static bool is_consistent(const document *source, const json_t *section, GError **error) {
  g_autoptr(GError) cause = NULL;
  const char *culprit = settings_contradiction(section, &cause);
  return !culprit || document_fail(source, member(section, culprit), error, "%s", cause->message);
}

/* Lays one level of the file over the levels before it. Settings and sweep axes merge one by
 * one; any other key replaces its earlier value whole. */
static bool merge_layer(const document *source, json_t *layer, json_t *keys, json_t *settings,
                        GError **error) {
  g_autoptr(json_t) own = option_pick(group_keys, layer);
  each_member (key, value, own) {
    bool flat = g_strv_contains((const char *const[]){"dataset", "som", "build", NULL}, key);
    bool sweep = strcmp(key, "sweep") == 0;
    if ((flat || sweep) && !is_consistent(source, value, error))
      return false;
    if (flat)
      settings_apply(settings, value);
    else if (sweep)
      json_object_update(member(keys, "sweep"), value);
    else
      json_object_set(keys, key, value);
  }
  each_item (tied, member(member(layer, "sweep"), "tied"))
    if (!is_consistent(source, tied, error))
      return false;
  return true;
}

/* `group` is NULL in a file that has no groups. */
static bool outline_group(plan *self, const document *source, json_t *group, outline *experiment,
                          GError **error) {
  bool quick = experiment->profile == PROFILE_QUICK;
  json_t *layers[] = {source->root, group, quick ? member(source->root, "quick") : NULL,
                      quick ? member(group, "quick") : NULL};
  g_autoptr(json_t) settings = json_object();
  g_autoptr(json_t) keys = json_pack("{s:{},s:[{s:s}]}", "sweep", "variants", "name", "serial");
  for (size_t index = 0; index < G_N_ELEMENTS(layers); index++)
    if (!merge_layer(source, layers[index], keys, settings, error))
      return false;
  option_fill(group_keys, keys);
  set_text(keys, "name", text_or(group, "name", experiment->name));
  set_text(keys, "title", text_or(group, "title", text_at(group, "name")));
  if (list_find(experiment->groups, name, text_at(keys, "name")))
    return document_fail(source, group, error, "two groups are named \"%s\"",
                         text_at(group, "name"));
  g_autofree char *title = g_strjoin(" ", experiment->name, text_or(group, "name", NULL), NULL);
  list_add(&experiment->groups, (group_outline){0});
  return plan_add_group(self, source, title, keys, settings, list_last(experiment->groups), error);
}

static char *experiment_name(const document *source) {
  g_autofree char *file = g_filename_display_basename(source->path);
  char *extension = strrchr(file, '.');
  if (extension && extension != file)
    *extension = '\0';
  return g_strdup(text_or(source->root, "name", file));
}

static void fill_with_group(json_t *entries, const option *keys, const char *usual_group) {
  each_item (entry, entries) {
    option_fill(keys, entry);
    if (!member(entry, "group"))
      json_array_append_new(array_at(entry, "group"), json_string(usual_group));
  }
}

/* The top of the file, with defaults, as the reader of outlines takes it. */
static json_t *heading_keys(const document *source) {
  json_t *keys = json_copy(source->root);
  g_autofree char *name = experiment_name(source);
  set_text(keys, "name", name);
  const char *first_group = text_or(json_array_get(member(keys, "groups"), 0), "name", name);
  fill_with_group(member(keys, "claims"), claim_keys, first_group);
  fill_with_group(member(keys, "leaderboard"), board_keys, first_group);
  json_object_del(keys, "groups");
  return keys;
}

/* Adds the cells and the outline of one profile. */
static bool add_profile(plan *self, const document *source, run_profile profile, GError **error) {
  g_autoptr(json_t) keys = heading_keys(source);
  if (list_find(self->experiments, name, text_at(keys, "name")))
    return document_fail(source, member(source->root, "name"), error,
                         "another experiment of this run is also named \"%s\"",
                         text_at(keys, "name"));
  list_add(&self->experiments, (outline){0});
  outline *experiment = list_last(self->experiments);
  if (!record_read(&outline_type, keys, experiment, error))
    return false;
  experiment->profile = profile;
  const json_t *groups = member(source->root, "groups");
  for (size_t index = 0; index < MAX(json_array_size(groups), 1); index++)
    if (!outline_group(self, source, json_array_get(groups, index), experiment, error))
      return false;
  return profile == PROFILE_QUICK || check_names(source, experiment, error);
}

bool plan_add_file(plan *self, const char *path, bool quick, GError **error) {
  return plan_add_version(self, path, path, quick, error);
}

bool plan_add_version(plan *self, const char *path, const char *version, bool quick,
                      GError **error) {
  g_autoptr(GString) text = loader_read(version, error);
  g_autoptr(document) source =
      text ? document_parse(path, text->str, text->len, &experiment_schema, error) : NULL;
  g_autoptr(plan) unused = plan_new();
  return source && add_profile(quick ? unused : self, source, PROFILE_FULL, error) &&
         add_profile(quick ? self : unused, source, PROFILE_QUICK, error);
}
