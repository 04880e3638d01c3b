#include "harness/data/columns.h"

#include "harness/base/memory.h"
#include "harness/data/field.h"

enum { MOST_SUGGESTED = 60, BYTES_A_NAME = 48 };

char *column_title(char **names, guint position) {
  g_autofree char *name = names && *names[position] ? field_quote(names[position]) : NULL;
  return name ? g_strdup_printf("column %u (%s)", position + 1, name)
              : g_strdup_printf("column %u", position + 1);
}

static bool read_range(const char *text, int64_t count, guint64 *first, guint64 *last) {
  g_auto(GStrv) ends = g_strsplit(text, "-", 2);
  return ends[0] && g_ascii_string_to_unsigned(ends[0], 10, 1, count, first, NULL) &&
         g_ascii_string_to_unsigned(ends[ends[1] ? 1 : 0], 10, *first, count, last, NULL);
}

/* The 1-based position of the first column of that name, or else of the name in another case. */
static guint64 find_name(char **names, const char *name) {
  for (int exact = 1; names && exact >= 0; exact--)
    for (guint position = 0; names[position]; position++)
      if ((exact ? strcmp : g_ascii_strcasecmp)(names[position], name) == 0)
        return position + 1;
  return 0;
}

static void refuse_name(const char *name, char **names, int64_t count, GError **error) {
  g_autoptr(GPtrArray) known = g_ptr_array_new();
  bool unicode = true;
  for (int64_t index = 0; names && names[index] && index < MOST_SUGGESTED; index++) {
    g_ptr_array_add(known, names[index]);
    unicode = unicode && g_utf8_validate(names[index], -1, NULL);
  }
  g_autofree char *advice = names ? suggest(name, known) : g_strdup(", and no names");
  fail(error, "no column \"%s\": there are %" PRId64 " columns%s%s", name, count, advice,
       unicode ? "" : " (the names are not in UTF-8; give the file's `encoding`)");
}

/* `position` is the first that `text` picks, from 1. */
static void doubt_pick(char **names, const char *text, guint64 position, bool by_name) {
  g_autofree char *digits = g_strdup_printf("%" G_GUINT64_FORMAT, position);
  g_autofree char *quoted = field_quote(text);
  guint64 namesake = by_name ? 0 : find_name(names, digits);
  if (namesake && namesake != position)
    notice_once(
        "%s is taken as a position; the column called \"%s\" is at position %" G_GUINT64_FORMAT,
        quoted, digits, namesake);
  if (by_name && g_strv_contains((const char *const *)names + position, names[position - 1]))
    notice_once("%s is taken as column %s, the first of that name; give the others by position",
                quoted, digits);
}

GArray *pick_columns(const json_t *columns, char **names, int64_t count, GError **error) {
  g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint position = 0; !columns && position < count; position++)
    g_array_append_val(positions, position);
  each_item (column, columns) {
    const char *name = json_string_value(column);
    guint64 first = 0, last = 0, named = find_name(names, name);
    bool by_name = !read_range(name, count, &first, &last) || (named && strchr(name, '-'));
    if (by_name)
      first = last = named;
    if (!first) {
      refuse_name(name, names, count, error);
      return NULL;
    }
    doubt_pick(names, name, first, by_name);
    if (positions->len + last - first >= MOST_COLUMNS) {
      fail(error, "`columns` picks more than the %d columns that data may have", MOST_COLUMNS);
      return NULL;
    }
    for (guint position = first - 1; position < last; position++)
      g_array_append_val(positions, position);
  }
  return g_steal_pointer(&positions);
}

static matrix *sparse_columns(const matrix *whole, const GArray *positions, GError **error) {
  const som_data *source = &whole->data;
  /* For each old column, a chain of its new places, counted from 1: it may be picked twice. */
  g_autofree guint *first = g_new0(guint, source->dims), *next = g_new(guint, positions->len + 1);
  for (guint place = 1; place <= positions->len; place++) {
    next[place] = first[g_array_index(positions, guint, place - 1)];
    first[g_array_index(positions, guint, place - 1)] = place;
  }
  g_autoptr(GArray) triplets = g_array_new(FALSE, FALSE, sizeof(triplet));
  for (int64_t row = 0; row < source->rows; row++)
    for (int64_t entry = source->row_starts[row]; entry < source->row_starts[row + 1]; entry++)
      for (guint place = first[source->columns[entry]]; place; place = next[place])
        if (!triplets_add(triplets,
                          (triplet){(int32_t)row, (int32_t)place - 1, matrix_get(whole, entry)},
                          error))
          return NULL;
  return matrix_from_triplets(triplets, source->rows, positions->len, whole->precise != NULL,
                              error);
}

GStrv column_names(char **names, const GArray *positions) {
  GStrv picked = g_new0(char *, positions->len + 1);
  for (guint index = 0; index < positions->len; index++) {
    guint position = g_array_index(positions, guint, index);
    picked[index] = names && *names[position] ? g_utf8_make_valid(names[position], -1)
                                              : column_title(NULL, position);
  }
  return picked;
}

matrix *keep_positions(matrix *source, const GArray *positions, GError **error) {
  bool same = positions->len == source->data.dims;
  for (guint index = 0; same && index < positions->len; index++)
    same = g_array_index(positions, guint, index) == index;
  if (same)
    return source;
  matrix *picked =
      memory_fits((double)positions->len * BYTES_A_NAME, error, "%u columns", positions->len)
          ? (source->row_starts ? sparse_columns : matrix_columns)(source, positions, error)
          : NULL;
  if (picked) {
    picked->names = column_names(source->names, positions);
    picked->input_rows = g_steal_pointer(&source->input_rows);
    picked->kept_names = g_steal_pointer(&source->kept_names);
    picked->texts = g_steal_pointer(&source->texts);
    picked->means = source->means ? g_new(double, positions->len) : NULL;
    for (guint index = 0; picked->means && index < positions->len; index++)
      picked->means[index] = source->means[g_array_index(positions, guint, index)];
  }
  matrix_free(source);
  return picked;
}
