#include "harness/data/selection.h"

#include "harness/data/columns.h"
#include "harness/data/field.h"

enum { MOST_LISTED = 12 };

static GArray *pick(const input *from, const json_t *columns, char **names, int64_t count,
                    GError **error) {
  GArray *positions = pick_columns(columns, names, count, error);
  if (!positions)
    g_prefix_error(error, "%s: ", from->path);
  return positions;
}

json_t *columns_to_keep(const json_t *keys) {
  return member(keys, "label") ? json_pack("[O]", member(keys, "label"))
                               : json_incref(member(keys, "keep"));
}

bool keeps_own_labels(const json_t *keys) {
  g_autoptr(json_t) columns = columns_to_keep(keys);
  return json_array_size(columns) == 1 &&
         strcmp(text_in(json_array_get(columns, 0)), OWN_LABELS) == 0;
}

GArray *kept_columns(const input *from, char **names, int64_t count, GError **error) {
  g_autoptr(json_t) columns = columns_to_keep(from->keys);
  g_autoptr(GArray) positions =
      columns ? pick(from, columns, names, count, error) : g_array_new(FALSE, FALSE, sizeof(guint));
  if (!positions || !member(from->keys, "label") || positions->len == 1)
    return g_steal_pointer(&positions);
  fail(error, "%s: `label` takes one column, not a range", from->path);
  return NULL;
}

bool *excluded_columns(const input *from, char **names, int64_t count, GError **error) {
  const json_t *exclude = member(from->keys, "exclude");
  g_autoptr(GArray) named = exclude ? pick(from, exclude, names, count, error) : NULL;
  if (exclude && !named)
    return NULL;
  bool *excluded = g_new0(bool, count + 1);
  for (guint index = 0; named && index < named->len; index++)
    excluded[g_array_index(named, guint, index)] = true;
  /* Some formats keep their labels apart from the columns. */
  g_autoptr(GArray) label =
      member(from->keys, "label") ? kept_columns(from, names, count, NULL) : NULL;
  if (label)
    excluded[g_array_index(label, guint, 0)] = true;
  return excluded;
}

/* Where the saved map's column stood in its own file, if this file is as wide. Otherwise -1. */
static int64_t old_position(const json_t *saved, int64_t count, size_t index) {
  const json_t *reading = member(saved, "reading"), *positions = member(reading, "positions");
  int64_t position =
      positions ? MAX(json_integer_value(json_array_get(positions, index)), 0) - 1 : (int64_t)index;
  return integer_at(reading, "width") == count && position < count ? position : -1;
}

static GArray *match_names(const input *from, const json_t *saved, char **names, int64_t count,
                           GError **error) {
  gpointer repeated = GUINT_TO_POINTER(G_MAXUINT);
  g_autoptr(GArray) all = pick_columns(NULL, names, count, NULL);
  g_auto(GStrv) titles = column_names(names, all);
  g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint position = 0; position < count; position++)
    g_hash_table_insert(places, titles[position],
                        g_hash_table_contains(places, titles[position])
                            ? repeated
                            : GUINT_TO_POINTER(position + 1));
  g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
  g_autoptr(GString) lacking = g_string_new("");
  guint absent = 0;
  each_item (name, member(saved, "names")) {
    gpointer place = g_hash_table_lookup(places, text_in(name));
    int64_t old = old_position(saved, count, name_index);
    g_autofree char *quoted = field_quote(text_in(name));
    if (place == repeated && (old < 0 || strcmp(titles[old], text_in(name)) != 0)) {
      fail(error, "%s: several columns are called %s; list the map's in order with `columns`",
           from->path, quoted);
      return NULL;
    }
    if (!place && ++absent <= MOST_LISTED)
      append_item(lacking, ", ", quoted);
    guint position = place == repeated ? (guint)old : GPOINTER_TO_UINT(place) - 1;
    g_array_append_val(positions, position);
  }
  if (!absent)
    return g_steal_pointer(&positions);
  fail(
      error,
      "%s lacks the map's column%s %s%s; if the names differ, list the map's columns in order with "
      "`columns`",
      from->path, absent > 1 ? "s" : "", lacking->str, absent > MOST_LISTED ? " and more" : "");
  return NULL;
}

bool mark_saved_columns(const input *from, char **names, int64_t count, bool *usable) {
  const json_t *saved = member(from->keys, "follow");
  if (names && member(saved, "names"))
    return true;
  for (int64_t index = 0; index < integer_at(saved, "dims"); index++) {
    int64_t old = old_position(saved, count, index);
    if (old < 0)
      return false;
    usable[old] = true;
  }
  return saved != NULL;
}

/* NULL unless the file is laid out as the map's own was. */
static GArray *match_positions(const json_t *saved, int64_t count, const bool *usable,
                               const bool *excluded) {
  g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
  for (int64_t index = 0; index < integer_at(saved, "dims"); index++) {
    int64_t old = old_position(saved, count, index);
    if (old < 0 || excluded[old] || (usable && !usable[old]))
      return NULL;
    g_array_append_val(positions, (guint){old});
  }
  return g_steal_pointer(&positions);
}

static GArray *pick_allowed(const input *from, char **names, int64_t count, const bool *usable,
                            const bool *excluded, GError **error) {
  const json_t *columns = member(from->keys, "columns");
  GArray *positions = pick(from, columns, names, count, error);
  guint kept = 0;
  for (guint index = 0; positions && index < positions->len; index++) {
    guint position = g_array_index(positions, guint, index);
    if (!excluded[position] && (columns || !usable || usable[position]))
      g_array_index(positions, guint, kept++) = position;
  }
  return positions ? g_array_set_size(positions, kept) : NULL;
}

static void note_selection(input *from, const GArray *positions, int64_t count) {
  json_object_set_new(from->reading, "width", json_integer(count));
  bool leading = true;
  for (guint index = 0; leading && index < positions->len; index++)
    leading = g_array_index(positions, guint, index) == index;
  for (guint index = 0; !leading && index < positions->len; index++)
    json_array_append_new(array_at(from->reading, "positions"),
                          json_integer(g_array_index(positions, guint, index) + 1));
}

GArray *select_columns(input *from, char **names, int64_t count, const bool *usable,
                       GError **error) {
  const json_t *saved = member(from->keys, "follow");
  bool matched = saved && !member(from->keys, "columns");
  bool by_name = matched && names && member(saved, "names");
  g_autofree bool *excluded = excluded_columns(from, names, count, error);
  if (!excluded)
    return NULL;
  g_autoptr(GArray) positions = by_name   ? match_names(from, saved, names, count, error)
                                : matched ? match_positions(saved, count, usable, excluded)
                                          : NULL;
  if (!positions && !by_name)
    positions = pick_allowed(from, names, count, usable, excluded, error);
  if (!positions)
    return NULL;
  for (guint index = 0; by_name && index < positions->len; index++)
    if (excluded[g_array_index(positions, guint, index)]) {
      g_autofree char *title = column_title(names, g_array_index(positions, guint, index));
      fail(error, "%s: the map needs %s, so `exclude` or `label` cannot take it", from->path,
           title);
      return NULL;
    }
  if (member(saved, "cut_to")) /* by the `dims` key */
    g_array_set_size(positions, MIN(positions->len, integer_at(saved, "cut_to")));
  if (saved && positions->len != integer_at(saved, "dims")) {
    fail(error,
         "%s gives %u column%s of numbers, and the map has %" PRId64 "; pick them with `columns`",
         from->path, positions->len, positions->len == 1 ? "" : "s", integer_at(saved, "dims"));
    return NULL;
  }
  if (positions->len == 0) {
    fail(error, "%s: no column holds numbers%s", from->path,
         memchr(excluded, true, count) ? ", but for those that are left out" : "");
    return NULL;
  }
  if (matched && !by_name && (names || member(saved, "names")))
    notice("%s: columns are matched by position, as the %s has no names", from->path,
           names ? "map" : "file");
  note_selection(from, positions, count);
  return g_steal_pointer(&positions);
}

matrix *keep_selected(input *from, matrix *source, GError **error) {
  g_autoptr(GArray) positions = select_columns(from, source->names, source->data.dims, NULL, error);
  if (positions)
    return keep_positions(source, positions, error);
  matrix_free(source);
  return NULL;
}
