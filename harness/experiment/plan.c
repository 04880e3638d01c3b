#include "harness/experiment/plan.h"

#include "harness/experiment/keys.h"
#include "harness/experiment/settings.h"

static void free_cell(gpointer pointer) {
  planned_cell *cell = pointer;
  g_free(cell->key);
  g_free(cell->title);
  json_decref(cell->params);
  json_decref(cell->reference);
  g_free(cell);
}

plan *plan_new(void) {
  plan *self = g_new(plan, 1);
  *self = (plan){json_array(), g_ptr_array_new_with_free_func(free_cell),
                 g_hash_table_new(g_str_hash, g_str_equal), 0};
  return self;
}

void plan_free(plan *self) {
  json_decref(self->experiments);
  g_hash_table_unref(self->by_key);
  g_ptr_array_unref(self->cells);
  g_free(self);
}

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
static json_t *outline_group(plan *self, const document *source, const char *experiment,
                             json_t *group, bool quick, GError **error) {
  json_t *layers[] = {source->root, group, quick ? member(source->root, "quick") : NULL,
                      quick ? member(group, "quick") : NULL};
  g_autoptr(json_t) settings = json_object();
  g_autoptr(json_t) keys = json_pack("{s:{},s:[{s:s}]}", "sweep", "variants", "name", "serial");
  for (size_t index = 0; index < G_N_ELEMENTS(layers); index++)
    if (!merge_layer(source, layers[index], keys, settings, error))
      return NULL;
  option_fill(group_keys, keys);
  g_autofree char *title = g_strjoin(" ", experiment, text_or(group, "name", NULL), NULL);
  json_t *outline = plan_add_group(self, source, title, keys, settings, error);
  if (outline) {
    set_text(outline, "name", text_or(group, "name", experiment));
    set_text(outline, "title", text_or(group, "title", text_at(group, "name")));
  }
  return outline;
}

static char *experiment_name(const document *source) {
  g_autofree char *file = g_filename_display_basename(source->path);
  char *extension = strrchr(file, '.');
  if (extension && extension != file)
    *extension = '\0';
  return g_strdup(text_or(source->root, "name", file));
}

static json_t *outline_experiment(plan *self, const document *source, bool quick, GError **error) {
  g_autofree char *name = experiment_name(source);
  g_autoptr(json_t) outline =
      json_pack("{s:s,s:s}", "name", name, "profile", quick ? "quick" : "full");
  static const char *const copied[] = {"title", "paper", "assumptions", "slips", "claims"};
  for (size_t index = 0; index < G_N_ELEMENTS(copied); index++)
    if (member(source->root, copied[index]))
      json_object_set(outline, copied[index], member(source->root, copied[index]));

  json_t *groups = member(source->root, "groups"), *outlines = array_at(outline, "groups");
  for (size_t index = 0; index < MAX(json_array_size(groups), 1); index++) {
    json_t *group = json_array_get(groups, index);
    if (group && find_item(outlines, "name", text_at(group, "name"))) {
      document_fail(source, group, error, "two groups are named \"%s\"", text_at(group, "name"));
      return NULL;
    }
    if (json_array_append_new(outlines, outline_group(self, source, name, group, quick, error)))
      return NULL;
  }
  each_item (claim, member(outline, "claims")) {
    option_fill(claim_keys, claim);
    if (!member(claim, "group"))
      json_array_append(array_at(claim, "group"), member(json_array_get(outlines, 0), "name"));
  }
  return g_steal_pointer(&outline);
}

bool plan_add_file(plan *self, const char *path, bool quick, GError **error) {
  g_autoptr(document) source = document_read(path, &experiment_schema, error);
  if (!source)
    return false;
  g_autoptr(plan) unused = plan_new();
  g_autoptr(json_t) full = outline_experiment(quick ? unused : self, source, false, error);
  if (!full || !check_names(source, full, error))
    return false;
  g_autoptr(json_t) shortened = outline_experiment(quick ? self : unused, source, true, error);
  if (!shortened)
    return false;
  if (find_item(self->experiments, "name", text_at(full, "name")))
    return document_fail(source, member(source->root, "name"), error,
                         "another experiment of this run is also named \"%s\"",
                         text_at(full, "name"));
  json_array_append(self->experiments, quick ? shortened : full);
  return true;
}
