#include "harness/cli/commands.h"

#include "harness/cli/flags.h"
#include "harness/report/excerpt.h"
#include "harness/report/latex.h"

#include <stdio.h>

/* Errors in a request start with its file and line, which flags do not have. */
#define NO_FILE "flags"

/* What a file starts with, by which it is later known for an excerpt. */
static const char *first_line(excerpt_format format) {
  return format == EXCERPT_LATEX      ? LATEX_NEEDS
         : format == EXCERPT_MARKDOWN ? "<!-- Written by sombench excerpt. -->\n\n"
                                      : "";
}

static const option own_flags[] = {
    {"list", OPTION_FLAG, .help = "Print the flags for each table and figure of the results."},
    {"out", OPTION_PATH,
     .help = "A .tex, .md or .csv file for the table, or a .pdf or .svg file for its figure. By "
             "default the table is printed."},
    {"at", OPTION_TEXT, .help = "Only these points, as AXIS=VALUE,VALUE. May be repeated.",
     .list = true, .keeps_commas = true},
    {"no_legend", OPTION_FLAG, .help = "Do not say what the quantities and marks mean."},
    {0}};

/* A request's keys, less a page's own and those that the operands and `own_flags` stand for. */
static GArray *shared_flags(void) {
  GArray *flags = g_array_new(TRUE, TRUE, sizeof(option));
  for (option_tables keys = excerpt_schema.members; *keys; keys++)
    for (const option *key = *keys; key->name; key++)
      if (!g_strv_contains((const char *const[]){"results", "at", "legend", "otherwise", NULL},
                           key->name))
        g_array_append_vals(flags, key, 1);
  return flags;
}

static bool read_points(json_t *flags, GError **error) {
  g_autoptr(json_t) axes = json_object();
  each_item (given, member(flags, "at")) {
    g_auto(GStrv) sides = g_strsplit(text_in(given), "=", 2);
    if (g_strv_length(sides) != 2 || !*sides[0] || !*sides[1])
      return fail(error, "--at takes AXIS=VALUE,VALUE, such as rows=400,800, not \"%s\"",
                  text_in(given));
    g_auto(GStrv) values = g_strsplit(sides[1], ",", -1);
    for (char **value = values; *value; value++)
      json_array_append_new(array_at(axes, sides[0]), json_string(g_strstrip(*value)));
  }
  if (member(flags, "at"))
    json_object_set(flags, "at", axes);
  return true;
}

/* A slip of the hand must not put a table in place of the manuscript. */
static bool may_replace(const char *path, excerpt_format format, GError **error) {
  g_autofree char *old = NULL;
  gsize length = 0;
  if (format == EXCERPT_CSV || !g_file_get_contents(path, &old, &length, NULL) || !length)
    return true;
  bool is_excerpt = g_str_has_prefix(old, first_line(format));
  return is_excerpt || fail(error,
                            "%s holds something other than an excerpt; name a new file, or mark a "
                            "region in it for `sombench report --refresh`",
                            path);
}

/* A figure's file becomes the request's `figure`. */
static bool choose_format(json_t *flags, excerpt_format *format, GError **error) {
  const char *out = text_or(flags, "out", NULL);
  *format = EXCERPT_TERMINAL;
  if (!out)
    return true;
  if (g_str_has_suffix(out, ".pdf") || g_str_has_suffix(out, ".svg")) {
    if (member(flags, "figure"))
      return fail(error, "--out and --figure both name a figure; give one");
    set_text(flags, "figure", out);
    return true;
  }
  static const char *const suffixes[] = {
      [EXCERPT_MARKDOWN] = ".md", [EXCERPT_LATEX] = ".tex", [EXCERPT_CSV] = ".csv"};
  for (*format = EXCERPT_MARKDOWN; *format <= EXCERPT_CSV; ++*format)
    if (g_str_has_suffix(out, suffixes[*format]))
      return may_replace(out, *format, error);
  return fail(error, "--out takes a file that ends in .tex, .md, .csv, .pdf or .svg, not \"%s\"",
              out);
}

static bool write_requested(json_t *flags, char **folders, GError **error) {
  for (; *folders; folders++) {
    if (!path_is_text(*folders, "rename it", error))
      return false;
    json_array_append_new(array_at(flags, "results"), json_string(*folders));
  }
  json_object_set(flags, "legend", json_boolean(!flag_at(flags, "no_legend")));
  excerpt_format format = EXCERPT_TERMINAL;
  if (!read_points(flags, error) || !choose_format(flags, &format, error))
    return false;
  g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
  g_autoptr(GString) text = g_string_new(first_line(format));
  g_autoptr(GError) cause = NULL;
  if (!write_excerpt(text, &(document){(char *)NO_FILE, flags, lines}, format, true, &cause)) {
    bool placed = g_str_has_prefix(cause->message, NO_FILE ":1: ");
    return fail(error, "%s", cause->message + (placed ? strlen(NO_FILE ":1: ") : 0));
  }
  const char *out = text_or(flags, "out", NULL);
  if (!out)
    fputs(text->str, stdout);
  return format == EXCERPT_TERMINAL || save_users_file(out, text->str, text->len, error);
}

static bool print_list(char **folders, GError **error) {
  g_autoptr(results) all = read_for_excerpts(folders, error);
  g_autoptr(GString) text = g_string_new("");
  if (all)
    list_excerpts(text, all);
  fputs(text->str, stdout);
  return all != NULL;
}

exit_code command_excerpt(char ***arguments, GError **error) {
  g_autoptr(GArray) shared = shared_flags();
  g_autoptr(json_t) flags =
      parse_flags(arguments, "DIR...", TABLES(own_flags, &g_array_index(shared, option, 0)), error);
  char **folders = *arguments + 1;
  bool ok =
      flags &&
      (*folders || fail(error, "name a result folder: sombench excerpt results/h100 --list")) &&
      (flag_at(flags, "list") ? print_list(folders, error)
                              : write_requested(flags, folders, error));
  return ok ? EXIT_FINE : EXIT_BAD_INPUT;
}
