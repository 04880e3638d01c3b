#include "harness/report/excerpt.h"

#include "harness/experiment/keys.h"
#include "harness/experiment/plan.h"
#include "harness/report/ceilings.h"
#include "harness/report/claims.h"
#include "harness/report/plot.h"
#include "harness/report/targets.h"
#include "harness/report/view.h"
#include "harness/report/writers.h"

static const option excerpt_keys[] = {
    {"results", OPTION_PATH, .help = "The result folders.", .list = true, .required = true},
    {"table", OPTION_CHOICE, "view", "What to show.", .choices = "view|claims|targets|ceilings"},
    {"experiment", OPTION_TEXT, .help = "Its name."},
    {"group", OPTION_TEXT, .help = "A view's group; by default the first."},
    {"matching", OPTION_TEXT, .help = "Only claims or targets whose text has this.", .list = true},
    {"figure", OPTION_TEXT, .help = "Draw the view into this .svg file."},
    {0}};

const option excerpt_schema = {"excerpt", OPTION_SECTION,
                               .members = TABLES(excerpt_keys, view_keys)};

static json_t *named_item(const document *request, const char *key, const json_t *items,
                          GError **error) {
  const json_t *name = member(request->root, key);
  json_t *found = name ? find_item(items, "name", text_in(name)) : json_array_get(items, 0);
  if (found)
    return found;
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  each_item (item, items)
    g_ptr_array_add(names, (gpointer)text_at(item, "name"));
  g_autofree char *advice = suggest(text_in(name), names);
  document_fail(request, name, error, "the results have no %s \"%s\"%s", key, text_in(name),
                advice);
  return NULL;
}

static void keep_matching_claims(json_t *experiment, const json_t *parts) {
  json_t *claims = member(experiment, "claims");
  for (size_t index = parts ? json_array_size(claims) : 0; index-- > 0;) {
    bool matches = false;
    each_item (part, parts)
      matches = matches || strstr(text_at(json_array_get(claims, index), "text"), text_in(part));
    if (!matches)
      json_array_remove(claims, index);
  }
}

/* NULL, with no error, if there is no figure to show. */
static table *requested_table(const document *request, results *all, GError **error) {
  json_t *keys = request->root;
  if (text_is(keys, "table", "ceilings"))
    return ceilings_table(all->machines);
  json_t *experiment = named_item(request, "experiment", all->experiments, error);
  if (!experiment)
    return NULL;
  each_item (each, all->experiments)
    keep_matching_claims(each, member(keys, "matching"));
  if (text_is(keys, "table", "targets"))
    return targets_table(experiment, all->machines);
  if (text_is(keys, "table", "claims")) {
    g_autoptr(json_t) alone = json_pack("[O]", experiment);
    return claims_table(member(keys, "experiment") ? &(results){alone, all->machines} : all);
  }
  const json_t *group = named_item(request, "group", member(experiment, "groups"), error);
  if (!group || !check_view_names(request, group, keys, error))
    return NULL;
  g_autoptr(json_t) machines = machines_in(group, all->machines);
  return view_table("excerpt", group, keys, machines);
}

static bool draw_figure(const document *request, const table *numbers, GError **error) {
  g_autofree char *scratch = g_dir_make_tmp("sombench-XXXXXX", error);
  if (!scratch)
    return false;
  g_autofree char *beside = g_path_get_dirname(request->path);
  g_autofree char *drawn = g_strdup_printf("%s/%s.svg", scratch, numbers->id), *text = NULL;
  g_autofree char *path = g_build_filename(beside, text_at(request->root, "figure"), NULL);
  g_autofree char *folder = g_path_get_dirname(path);
  bool ok = (plot_table(numbers, text_at(request->root, "plot"), scratch) ||
             fail(error, "%s could not be drawn", path)) &&
            g_file_get_contents(drawn, &text, NULL, error) && make_folder(folder, error) &&
            g_file_set_contents(path, text, -1, error);
  remove_folder(scratch);
  return ok;
}

bool write_excerpt(GString *out, const document *request, bool draw, GError **error) {
  json_t *keys = request->root;
  option_fill(excerpt_keys, keys);
  option_fill(view_keys, keys);
  const char *figure_file = text_or(keys, "figure", NULL);
  if (figure_file && (!g_regex_match_simple("\\A[-\\w./]+\\.svg\\z", figure_file, 0, 0) ||
                      !text_is(keys, "table", "view") || text_is(keys, "plot", "nodes")))
    return document_fail(
        request, member(keys, "figure"), error,
        "\"figure\" takes the plain name of an .svg file, for a view's lines, bars or stack");
  g_autoptr(GPtrArray) folders = g_ptr_array_new();
  each_item (folder, member(keys, "results"))
    g_ptr_array_add(folders, (gpointer)text_in(folder));
  g_ptr_array_add(folders, NULL);
  g_autoptr(GError) cause = NULL;
  g_autoptr(results) all = results_read((char **)folders->pdata, &cause);
  if (!all)
    return document_fail(request, keys, error, "%s", cause->message);
  g_autoptr(table) shown = requested_table(request, all, error);
  if (!shown)
    return !*error &&
           document_fail(request, keys, error, "the results have no figure for this table");
  if (!figure_file) {
    write_markdown_table(out, shown);
    return true;
  }
  write_markdown_figure(out, shown, figure_file);
  return !draw || draw_figure(request, shown, error);
}
