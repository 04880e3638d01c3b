#include "harness/report/refresh.h"

#include "harness/report/excerpt.h"

#define OPENING "<!-- sombench:"
#define CLOSING "<!-- end -->"

/* Lines `first` to `last` hold the opening comment. Blank lines stand for those before it, so that
 * an error names the page's own line. */
static document *read_request(const char *path, char **lines, guint first, guint last,
                              GError **error) {
  g_autoptr(GString) yaml = g_string_new("");
  for (guint index = 0; index <= last; index++)
    g_string_append_printf(yaml, "%s\n", index < first ? "" : lines[index]);
  g_string_replace(yaml, OPENING, "{", 1);
  g_string_replace(yaml, "-->", "}", 1);
  return document_parse(path, yaml->str, yaml->len, &excerpt_schema, error);
}

/* Appends the region that opens at `*index`, and leaves that at its last line. */
static bool refresh_region(GString *out, const char *path, char **lines, guint *index, bool draw,
                           GError **error) {
  guint first = *index, last = first;
  while (lines[last] && !strstr(lines[last], "-->"))
    last++;
  guint end = last + (lines[last] != NULL);
  while (lines[end] && !g_str_has_prefix(lines[end], "<!--"))
    end++;
  if (!lines[end] || !g_str_has_prefix(lines[end], CLOSING))
    return fail(error, "%s:%u: this region needs a line \"" CLOSING "\" before any other comment",
                path, first + 1);
  g_autoptr(document) request = read_request(path, lines, first, last, error);
  for (guint line = first; line <= last; line++)
    g_string_append_printf(out, "%s\n", lines[line]);
  if (!request || !write_excerpt(out, request, draw, error))
    return false;
  g_string_append(out, lines[end]);
  *index = end;
  return true;
}

bool refresh_page(const char *path, bool write, bool *stale, GError **error) {
  g_autofree char *text = NULL;
  gsize length = 0;
  if (!g_file_get_contents(path, &text, &length, error))
    return false;
  if (strlen(text) != length)
    return fail(error, "%s is not a text file", path);
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  g_autoptr(GString) out = g_string_new("");
  bool in_code = false;
  for (guint index = 0; lines[index]; index++) {
    in_code ^= g_str_has_prefix(lines[index], "```");
    if (in_code || !g_str_has_prefix(lines[index], OPENING))
      g_string_append(out, lines[index]);
    else if (!refresh_region(out, path, lines, &index, write, error))
      return false;
    if (lines[index + 1])
      g_string_append_c(out, '\n');
  }
  *stale = strcmp(out->str, text) != 0;
  return !write || !*stale || g_file_set_contents(path, out->str, (gssize)out->len, error);
}
