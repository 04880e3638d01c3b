#include "harness/data/catalogue.h"

#include "harness/config/document.h"
#include "harness/data/columns.h"
#include "harness/data/generate.h"
#include "harness/data/read.h"
#include "impl/core/embed.h"

SOM_EMBED(catalogue_yaml, "datasets/catalogue.yaml");
SOM_EMBED(iris_csv, "datasets/iris.csv");
SOM_EMBED(digits_csv, "datasets/digits.csv");
SOM_EMBED(breast_cancer_csv, "datasets/breast-cancer.csv");

static const option entry_keys[] = {
    {"name", OPTION_TEXT, .help = "what experiments call it", .required = true},
    {"about", .type = OPTION_TEXT},
    {"credit", .type = OPTION_TEXT},
    {"embedded", .type = OPTION_FLAG},
    {"generator", OPTION_CHOICE, .choices = GENERATORS},
    {"rows", OPTION_INTEGER, .help = "its size", .least = 1, .most = INT32_MAX, .required = true},
    {"dims", OPTION_INTEGER, .help = "its size", .least = 1, .most = MOST_COLUMNS,
     .required = true},
    {"columns", OPTION_TEXT, .list = true},
    {"files", OPTION_TEXT, .list = true},
    {"format", OPTION_CHOICE, .choices = DATA_FORMATS},
    {"page", .type = OPTION_TEXT},
    {"url", .type = OPTION_TEXT},
    {"unzip", OPTION_TEXT, .list = true},
    {"sha256", .type = OPTION_TEXT},
    {0}};
static const option schema = {"dataset", OPTION_SECTION, .list = true,
                              .members = TABLES(entry_keys)};

json_t *catalogue_entries(GError **error) {
  static json_t *entries;
  if (entries)
    return entries;
  const char *path = g_getenv("SOMBENCH_CATALOGUE");
  g_autoptr(document) own = path ? document_read(path, &schema, error) : NULL;
  g_autoptr(document) shipped = path && !own
                                    ? NULL
                                    : document_parse("catalogue.yaml", catalogue_yaml,
                                                     strlen(catalogue_yaml), &schema, error);
  if (!shipped)
    return NULL;
  entries = own ? json_copy(own->root) : json_array();
  each_item (entry, shipped->root)
    if (!find_item(entries, "name", text_at(entry, "name")))
      json_array_append(entries, entry);
  return entries;
}

json_t *catalogue_find(const char *name, GError **error) {
  json_t *entries = catalogue_entries(error), *found = find_item(entries, "name", name);
  if (found || !entries)
    return found;
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  each_item (entry, entries)
    g_ptr_array_add(names, (gpointer)text_at(entry, "name"));
  g_autofree char *advice = suggest(name, names);
  fail(error, "unknown dataset \"%s\"%s", name, advice);
  return NULL;
}

char *catalogue_folder(void) {
  const char *folder = g_getenv("SOMBENCH_DATA");
  return folder && *folder ? g_strdup(folder)
                           : g_build_filename(g_get_user_data_dir(), "sombench", NULL);
}

/* The file, or its gzipped copy, or NULL. */
static char *locate(const json_t *file) {
  g_autofree char *folder = catalogue_folder();
  g_autofree char *plain = g_build_filename(folder, json_string_value(file), NULL);
  g_autofree char *packed = g_strconcat(plain, ".gz", NULL);
  if (g_file_test(plain, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&plain);
  return g_file_test(packed, G_FILE_TEST_EXISTS) ? g_steal_pointer(&packed) : NULL;
}

static const char *embedded_text(const json_t *entry) {
  if (!flag_at(entry, "embedded"))
    return NULL;
  return text_is(entry, "name", "iris")            ? iris_csv
         : text_is(entry, "name", "digits")        ? digits_csv
         : text_is(entry, "name", "breast-cancer") ? breast_cancer_csv
                                                   : NULL;
}

bool catalogue_has_real(const json_t *entry) {
  each_item (file, member(entry, "files")) {
    g_autofree char *path = locate(file);
    if (!path)
      return false;
  }
  return member(entry, "files") || embedded_text(entry);
}

static matrix *read_file(const json_t *entry, const json_t *file, const json_t *keys,
                         GError **error) {
  g_autofree char *path = locate(file);
  g_autoptr(GString) bytes = read_bytes(path, error);
  if (!bytes)
    return NULL;
  g_autofree char *sum =
      g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)bytes->str, bytes->len);
  if (member(entry, "sha256") && !text_is(entry, "sha256", sum))
    notice_once("%s differs from the published file (sha256 %s); it is used as it is", path, sum);
  return parse_data(path, bytes, keys, error);
}

static matrix *sum_triplets(const json_t *entry, const json_t *keys, GError **error) {
  g_autoptr(GArray) triplets = g_array_new(FALSE, FALSE, sizeof(triplet));
  int64_t rows = 0, dims = 0;
  each_item (file, member(entry, "files")) {
    g_autoptr(matrix) part = read_file(entry, file, keys, error);
    if (!part)
      return NULL;
    for (int64_t row = 0; row < part->data.rows; row++) {
      int64_t place = part->input_rows ? part->input_rows[row] : row;
      for (int64_t at = part->row_starts[row]; at < part->row_starts[row + 1]; at++)
        if (!triplets_add(triplets, (triplet){place, part->columns[at], part->values[at]}, error))
          return NULL;
      rows = MAX(rows, place + 1);
    }
    dims = MAX(dims, part->data.dims);
  }
  return matrix_from_triplets(triplets, rows, dims, error);
}

/* `columns` picks among the numeric columns, and gives dense data, as it does from a stand-in. */
matrix *catalogue_read_real(const json_t *entry, const json_t *keys, GError **error) {
  g_autoptr(json_t) all_columns = json_deep_copy(keys);
  json_object_del(all_columns, "columns");
  if (member(entry, "format"))
    json_object_set(all_columns, "format", member(entry, "format"));
  g_autoptr(GString) text = g_string_new(embedded_text(entry));
  matrix *whole =
      text->len ? parse_data(text_at(entry, "name"), text, NULL, error)
      : text_is(entry, "format", "triplets")
          ? sum_triplets(entry, all_columns, error)
          : read_file(entry, json_array_get(member(entry, "files"), 0), all_columns, error);
  g_autoptr(matrix) picked = whole ? keep_columns(whole, member(keys, "columns"), error) : NULL;
  if (picked && picked->row_starts && member(keys, "columns"))
    return matrix_corner(&picked->data, picked->data.rows, picked->data.dims, true, error);
  return g_steal_pointer(&picked);
}
