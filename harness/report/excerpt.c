#include "harness/report/excerpt.h"

#include "harness/base/temporary.h"
#include "harness/cards/cards.h"
#include "harness/cards/roofline.h"
#include "harness/experiment/names.h"
#include "harness/experiment/report_keys.h"
#include "harness/report/ceilings.h"
#include "harness/report/claims_table.h"
#include "harness/report/cluster.h"
#include "harness/report/cut.h"
#include "harness/report/format.h"
#include "harness/report/latex.h"
#include "harness/report/latex_text.h"
#include "harness/report/leaderboard.h"
#include "harness/report/map_figure.h"
#include "harness/report/targets.h"
#include "harness/report/usual_views.h"
#include "harness/report/view.h"
#include "harness/report/writers.h"

#include <sys/stat.h>

#define ROOFLINE "card-roofline"

static const option excerpt_keys[] = {
    {"results", OPTION_PATH, .help = "The result folders.", .list = true, .required = true},
    {"table", OPTION_CHOICE, "view", "What to show.",
     .choices = "view|claims|targets|leaderboard|ceilings|" CLUSTER_TABLE_NAMES "|" CARD_TABLE_NAMES
                "|" ROOFLINE},
    {"experiment", OPTION_TEXT, .help = "Its name."},
    {"group", OPTION_TEXT,
     .help = "A view's or a cluster's group, or one of a leaderboard's; by default the first."},
    {"view", OPTION_TEXT,
     .help = "Start from one of the group's own tables or figures, such as table-2 or figure-1."},
    {"matching", OPTION_TEXT, .help = "Only claims or targets whose text has this.", .list = true,
     .keeps_commas = true},
    {"rows", OPTION_TEXT, .help = "Only these rows, by their first cell.", .list = true,
     .keeps_commas = true},
    {"columns", OPTION_TEXT, .help = "Only these columns, by their heading or the one above it.",
     .list = true, .keeps_commas = true},
    {"figure", OPTION_TEXT, .help = "Draw the view into this .svg or .pdf file, and show that."},
    {"width", OPTION_CHOICE, NULL,
     "Of a two-column paper. By default, a column for LaTeX and PDF, and the page for SVG.",
     .choices = "column|page"},
    {"label", OPTION_TEXT, .help = "The label for LaTeX's \\ref."},
    {"legend", OPTION_FLAG, "true", .help = "Say under it what the quantities and marks mean."},
    {"otherwise", OPTION_TEXT,
     .help = "What a page says while the results lack the experiment, or its numbers."},
    {0}};

const option excerpt_schema = {"excerpt", OPTION_SECTION,
                               .members = TABLES(excerpt_keys, view_keys)};

/* The name under `key`, or by default the first. */
static const char *chosen_name(const document *request, const char *key, text_list names,
                               GError **error) {
  const json_t *given = member(request->root, key);
  each (name, names)
    if (!given || g_str_equal(*name, text_in(given)))
      return *name;
  g_autofree char *advice = suggest_among(text_in(given), names);
  document_fail(request, given, error, "the results have no %s \"%s\"%s", key, text_in(given),
                advice);
  return NULL;
}

static void keep_matching_claims(outline *experiment, const json_t *parts) {
  size_t kept = 0;
  each (claim, experiment->claims) {
    bool matches = !parts;
    each_item (part, parts)
      matches = matches || strstr(claim->text, text_in(part));
    if (matches)
      experiment->claims.items[kept++] = *claim;
    else
      record_clear(&claim_type, claim);
  }
  experiment->claims.count = kept;
}

/* As a report names their files, after the experiment and the group. */
static const char *view_name(bool is_figure, size_t index) {
  return interned("%s-%zu", is_figure ? "figure" : "table", index + 1);
}

/* "Table 3: seconds" has the number of someone else's paper. */
static const char *without_number(const char *title) {
  g_auto(GStrv) parts = g_regex_split_simple("\\A(?:Table|Figure) [\\dIVX]+[a-z]?: ", title, 0, 0);
  if (g_strv_length(parts) != 2)
    return title;
  return interned("%c%s", g_ascii_toupper(*parts[1]), parts[1] + (*parts[1] != 0));
}

/* Takes from the group's view that the request names whatever the request does not give. */
static bool inherit_view(const document *request, const group_outline *group, machine_list machines,
                         view_outline *view, GError **error) {
  g_auto(view_list) views = group_tables(group, machines), figures = group_figures(group, machines);
  g_auto(text_list) names = {0};
  for (size_t index = 0; index < views.count; index++)
    list_add(&names, view_name(false, index));
  each (one, figures) {
    list_add(&names, view_name(true, one - figures.items));
    list_add(&views, *one);
  }
  const char *named = chosen_name(request, "view", names, error);
  const json_t *keys = request->root;
  each (stored, views)
    if (names.items[stored - views.items] == named) {
      view->title = member(keys, "title") || member(keys, "show") ? view->title
                                                                  : without_number(stored->title);
      view->show = member(keys, "show") ? view->show : stored->show;
      view->series = member(keys, "series") ? view->series : stored->series;
      view->at = member(keys, "at") ? view->at : stored->at;
      view->down = member(keys, "down") ? view->down : stored->down;
      view->plot = member(keys, "plot") ? view->plot : stored->plot;
    }
  return named != NULL;
}

/* What it takes to draw a view, besides its table. */
typedef struct {
  plot_kind kind;
  panel_list maps;
  const char *folder; /* to draw into */
} drawing;

/* It is drawn as its caption is made. */
static table *drawn_roofline(const results *all, const char *folder) {
  g_auto(card_options) options = {0};
  if (!card_options_read(NULL, all, &options, NULL))
    return NULL;
  g_auto(card_survey) survey = survey_cards(all, &options);
  return roofline_figure(&survey, folder);
}

static table *table_of_view(const char *id, const group_outline *group, const view_outline *view,
                            machine_list machines, drawing *drawn) {
  drawn->kind = view->plot;
  return view->plot == PLOT_NODES ? map_caption(id, group, view, machines, &drawn->maps)
                                  : view_table(id, group, view, machines);
}

static table *requested_view(const document *request, const outline *experiment,
                             const group_outline *group, machine_list machines, drawing *drawn,
                             GError **error) {
  g_autoptr(json_t) filled = json_copy(request->root);
  option_fill(view_keys, filled);
  view_outline asked;
  bool ok = record_read(&view_type, filled, &asked, error) &&
            check_view_names(request, group, &asked, error);
  view_outline view = asked;
  const char *name = text_or(request->root, "view", NULL);
  ok = ok && (!name || inherit_view(request, group, machines, &view, error));
  table *result = ok ? table_of_view(interned("%.40s-%.40s-%s", experiment->name, group->name,
                                              name ? name : view.show.items[0]->name),
                                     group, &view, machines, drawn)
                     : NULL;
  record_clear(&view_type, &asked);
  return result;
}

/* The first of the experiment's that has the group, if one is named, and has figures. */
static table *requested_board(const outline *experiment, const char *group, machine_list machines) {
  table *found = NULL;
  each (board, experiment->leaderboard)
    if (!found && (!group || has_text(board->group, group)))
      found = leaderboard_table(experiment, board, machines);
  return found;
}

/* NULL, with no error, if there is no figure to show. */
static table *requested_table(const document *request, results *all, drawing *drawn,
                              GError **error) {
  const json_t *keys = request->root;
  if (text_is(keys, "table", "ceilings"))
    return ceilings_table(all->machines);
  if (text_is(keys, "table", ROOFLINE))
    return drawn_roofline(all, drawn->folder);
  if (g_str_has_prefix(text_at(keys, "table"), "card-"))
    return cards_table(all, text_at(keys, "table"));
  g_auto(text_list) experiments = {0}, groups = {0};
  each (experiment, all->experiments) {
    list_add(&experiments, experiment->name);
    keep_matching_claims(experiment, member(keys, "matching"));
  }
  const char *named =
      chosen_name(request, "experiment", experiments, member(keys, "otherwise") ? NULL : error);
  if (!named)
    return NULL;
  outline *experiment = list_find(all->experiments, name, named);
  if (text_is(keys, "table", "targets"))
    return targets_table(experiment, all->machines);
  if (text_is(keys, "table", "claims"))
    return claims_table(member(keys, "experiment") ? (outline_list){experiment, 1}
                                                   : all->experiments,
                        all->machines);
  each (group, experiment->groups)
    list_add(&groups, group->name);
  named = chosen_name(request, "group", groups, error);
  if (!named)
    return NULL;
  if (text_is(keys, "table", "leaderboard"))
    return requested_board(experiment, text_or(keys, "group", NULL), all->machines);
  const group_outline *group = list_find(experiment->groups, name, named);
  g_auto(machine_list) machines = machines_in(group, all->machines);
  if (g_str_has_prefix(text_at(keys, "table"), "cluster"))
    return cluster_table(experiment, group, machines, text_at(keys, "table"));
  return requested_view(request, experiment, group, machines, drawn, error);
}

static text_list texts_at(const json_t *keys, const char *key) {
  text_list texts = {0};
  each_item (text, member(keys, key))
    add_once(&texts, text_in(text));
  return texts;
}

/* With the rows, columns, title and legend that are asked for. NULL, with no error, where
 * `otherwise` stands in for it. */
static table *trimmed_table(const document *request, results *all, drawing *drawn, GError **error) {
  const json_t *keys = request->root;
  g_autoptr(table) shown = requested_table(request, all, drawn, error);
  if (!shown) {
    if (!*error && !member(keys, "otherwise"))
      document_fail(request, keys, error,
                    "the results have no numbers for this table; `sombench excerpt DIR --list` "
                    "names those that they have");
    return NULL;
  }
  g_auto(text_list) rows = texts_at(keys, "rows"), columns = texts_at(keys, "columns");
  if (drawn->kind == PLOT_NODES && (rows.count || columns.count || !member(keys, "figure"))) {
    document_fail(request, keys, error,
                  "a plot of nodes has no table: give `figure`, and cut it by `series` and `at`");
    return NULL;
  }
  if (rows.count || columns.count) {
    g_autoptr(table) whole = g_steal_pointer(&shown);
    g_autoptr(GError) cause = NULL;
    shown = table_cut(whole, rows, columns, &cause);
    if (!shown) {
      document_fail(request, keys, error, "%s", cause->message);
      return NULL;
    }
  }
  if (*text_or(keys, "title", "")) {
    g_autoptr(table) titled = table_new("", text_at(keys, "title"));
    g_free(shown->title);
    shown->title = g_steal_pointer(&titled->title);
  }
  if (!flag_at(keys, "legend"))
    table_drop_legend(shown);
  return g_steal_pointer(&shown);
}

static plot_width requested_width(const json_t *keys) {
  bool is_svg = g_str_has_suffix(text_or(keys, "figure", ""), ".svg");
  return text_is(keys, "width", "page") || (is_svg && !member(keys, "width")) ? WIDTH_PAGE
                                                                              : WIDTH_COLUMN;
}

bool save_users_file(const char *path, const char *bytes, size_t length, GError **error) {
  g_autofree char *real = realpath(path, NULL), *folder = g_path_get_dirname(path);
  struct stat old;
  bool exists = real && stat(real, &old) == 0;
  if (!make_folder(folder, error) ||
      !g_file_set_contents(exists ? real : path, bytes, (gssize)length, error))
    return false;
  if (exists)
    chmod(real, old.st_mode);
  return true;
}

static bool draw_figure(const document *request, const table *numbers, const drawing *drawn,
                        GError **error) {
  const char *file = text_at(request->root, "figure");
  g_autofree char *beside = g_path_get_dirname(request->path);
  g_autofree char *path = g_build_filename(g_path_is_absolute(file) ? "" : beside, file, NULL);
  g_autofree char *bytes = NULL;
  g_autofree char *made = g_strconcat(drawn->folder, "/", numbers->id, strrchr(file, '.'), NULL);
  plot_width width = requested_width(request->root);
  bool ok =
      text_is(request->root, "table", ROOFLINE) ||
      (drawn->kind == PLOT_NODES ? plot_maps_within(numbers->id, drawn->maps, width, drawn->folder)
                                 : plot_table_within(numbers, drawn->kind, width, drawn->folder));
  gsize length = 0;
  return (ok || fail(error, "%s could not be drawn", path)) &&
         g_file_get_contents(made, &bytes, &length, error) &&
         save_users_file(path, bytes, length, error);
}

/* These names go into the page as they stand. */
static bool check_written_names(const document *request, excerpt_format format, GError **error) {
  static const struct {
    const char *pattern, *in_words;
  } figure_names[] = {
      [EXCERPT_MARKDOWN] = {"\\A[-\\w./]+\\.svg\\z", "the plain name of an .svg file"},
      [EXCERPT_LATEX] = {"\\A[-\\w./]+\\.pdf\\z", "the plain name of a .pdf file"},
      [EXCERPT_CSV] = {"\\.(svg|pdf)\\z", "the name of an .svg or .pdf file"},
      [EXCERPT_TERMINAL] = {"\\.(svg|pdf)\\z", "the name of an .svg or .pdf file"}};
  const json_t *file = member(request->root, "figure"), *label = member(request->root, "label");
  if (file && !g_regex_match_simple(figure_names[format].pattern, text_in(file), 0, 0))
    return document_fail(request, file, error, "\"figure\" takes %s",
                         figure_names[format].in_words);
  bool is_roofline = text_is(request->root, "table", ROOFLINE);
  if (is_roofline && (!file || member(request->root, "rows") || member(request->root, "columns")))
    return document_fail(
        request, request->root, error,
        "the roofline has no table: give `figure`, and choose its cards by `results`");
  if (file && !is_roofline && !text_is(request->root, "table", "view"))
    return document_fail(request, file, error, "the table \"%s\" cannot be drawn as a figure",
                         text_at(request->root, "table"));
  return !label || g_regex_match_simple("\\A[-:.A-Za-z0-9_]+\\z", text_in(label), 0, 0) ||
         document_fail(request, label, error, "\"label\" takes letters, digits and - : . _");
}

/* A filter that did nothing would let a whole table pass for the part that was asked for. */
static bool check_filters(const document *request, GError **error) {
  static const char *const filters[][2] = {
      {"experiment",
       "view, claims, targets, leaderboard, cluster, cluster-parts or cluster-errors"},
      {"matching", "claims or targets"},
      {"group", "view, leaderboard, cluster, cluster-parts or cluster-errors"},
      {"view", "view"},
      {"show", "view"},
      {"series", "view"},
      {"at", "view"},
      {"down", "view"},
      {"plot", "view"}};
  const char *chosen = text_at(request->root, "table");
  for (size_t index = 0; index < G_N_ELEMENTS(filters); index++) {
    const char *key = filters[index][0], *tables = filters[index][1];
    if (member(request->root, key) && !strstr(tables, chosen))
      return document_fail(
          request, member(request->root, key), error,
          "\"%s\" does nothing for the table \"%s\"; leave it out, or choose the table %s", key,
          chosen, tables);
  }
  return true;
}

results *read_for_excerpts(char **folders, GError **error) {
  results *all = results_read(folders, error);
  if (all)
    each (note, all->notes)
      notice_once("%s", *note);
  return all;
}

static void write_sentence(GString *out, const char *text, excerpt_format format) {
  g_autoptr(GArray) page = page_new();
  const block *plain = page_add_text(page, BLOCK_PARAGRAPH, 0, "%s", text);
  if (format == EXCERPT_LATEX)
    append_latex(out, "", plain->text, "\n");
  else
    (format == EXCERPT_MARKDOWN ? write_markdown : write_terminal)(out, page);
}

static void write_in_format(GString *out, const json_t *keys, const table *shown,
                            excerpt_format format) {
  const char *file = text_or(keys, "figure", NULL);
  bool of_one = text_is(keys, "table", "claims") && member(keys, "experiment");
  g_autoptr(table) named =
      table_new(of_one ? interned("%s-claims", text_at(keys, "experiment")) : shown->id, "");
  const char *label = text_or(keys, "label", interned("%s:%s", file ? "fig" : "tab", named->id));
  if (shown->answer && (format == EXCERPT_MARKDOWN || format == EXCERPT_TERMINAL)) {
    write_sentence(out, shown->answer, format);
    g_string_append(out, format == EXCERPT_MARKDOWN ? "\n" : "");
  }
  if (format == EXCERPT_MARKDOWN && file)
    write_markdown_figure(out, shown, file);
  else if (format == EXCERPT_MARKDOWN)
    write_markdown_table(out, shown);
  else if (format == EXCERPT_LATEX && file)
    write_latex_figure(out, shown, file, label, requested_width(keys));
  else if (format == EXCERPT_LATEX)
    write_latex_float(out, shown, label, requested_width(keys));
  else if (shown->columns->len) /* A roofline or a plot of nodes has none. */
    (format == EXCERPT_CSV ? write_csv_table : write_terminal_table)(out, shown);
}

bool write_excerpt(GString *out, const document *request, excerpt_format format, bool draw,
                   GError **error) {
  json_t *keys = request->root;
  option_fill(excerpt_keys, keys);
  if (!check_written_names(request, format, error) || !check_filters(request, error))
    return false;
  g_autoptr(GPtrArray) folders = g_ptr_array_new();
  each_item (folder, member(keys, "results"))
    g_ptr_array_add(folders, (gpointer)text_in(folder));
  g_ptr_array_add(folders, NULL);
  g_autoptr(GError) cause = NULL;
  g_autoptr(results) all = read_for_excerpts((char **)folders->pdata, &cause);
  if (!all)
    return document_fail(request, keys, error, "%s", cause->message);
  g_autoptr(temporary_folder) scratch = NULL;
  if (member(keys, "figure") && !(scratch = temporary_folder_new(g_get_tmp_dir(), error)))
    return false;
  drawing drawn = {.folder = scratch ? scratch->path : NULL};
  g_autoptr(table) shown = trimmed_table(request, all, &drawn, error);
  if (!shown && !*error) {
    write_sentence(out, text_at(keys, "otherwise"), format);
    return true;
  }
  bool ok =
      shown && (!draw || !member(keys, "figure") || draw_figure(request, shown, &drawn, error));
  if (ok)
    write_in_format(out, keys, shown, format);
  list_clear(&drawn.maps);
  return ok;
}

static void list_views(GString *out, const outline *experiment, const group_outline *group,
                       machine_list machines, bool figures) {
  g_auto(view_list) views = (figures ? group_figures : group_tables)(group, machines);
  each (view, views) {
    drawing drawn = {0};
    g_autoptr(table) shown = table_of_view("", group, view, machines, &drawn);
    if (shown)
      g_string_append_printf(out, "--experiment %s --group %s --view %s  # %s\n",
                             as_argument(experiment->name), as_argument(group->name),
                             view_name(figures, view - views.items), shown->title);
    list_clear(&drawn.maps);
  }
}

/* Frees `shown`, which may be NULL. */
static void list_table(GString *out, const char *flags, const char *name, table *shown) {
  g_autoptr(table) owned = shown;
  if (owned)
    g_string_append_printf(out, "%s--table %s  # %s\n", flags, name, owned->title);
}

static void list_cluster(GString *out, const char *flags, const outline *experiment,
                         const group_outline *group, machine_list machines) {
  g_auto(GStrv) names = g_strsplit(CLUSTER_TABLE_NAMES, "|", -1);
  for (char **name = names; *name; name++)
    list_table(out, interned("%s--group %s ", flags, as_argument(group->name)), *name,
               cluster_table(experiment, group, machines, *name));
}

static void list_cards(GString *out, const results *all) {
  list_table(out, "", "ceilings", ceilings_table(all->machines));
  g_auto(GStrv) names = g_strsplit(CARD_TABLE_NAMES, "|", -1);
  for (char **name = names; *name; name++)
    list_table(out, "", *name, cards_table(all, *name));
  list_table(out, "", ROOFLINE, drawn_roofline(all, NULL));
}

void list_excerpts(GString *out, const results *all) {
  each (experiment, all->experiments) {
    const char *flags = interned("--experiment %s ", as_argument(experiment->name));
    list_table(out, flags, "claims", claims_table((outline_list){experiment, 1}, all->machines));
    list_table(out, flags, "targets", targets_table(experiment, all->machines));
    each (board, experiment->leaderboard)
      list_table(out, interned("%s--group %s ", flags, as_argument(board->group.items[0])),
                 "leaderboard", leaderboard_table(experiment, board, all->machines));
    each (group, experiment->groups) {
      g_auto(machine_list) machines = machines_in(group, all->machines);
      list_cluster(out, flags, experiment, group, machines);
      list_views(out, experiment, group, machines, false);
      list_views(out, experiment, group, machines, true);
    }
  }
  list_cards(out, all);
}
