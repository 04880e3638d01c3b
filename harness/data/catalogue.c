#include "harness/data/catalogue.h"

#include "harness/config/document.h"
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
    {"dims", OPTION_INTEGER, .help = "its size", .least = 1, .most = INT32_MAX, .required = true},
    {"columns", OPTION_TEXT, .list = true},
    {"files", OPTION_TEXT, .list = true},
    {"format", OPTION_CHOICE, .choices = "csv|triplets"},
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

static matrix *read_file(const json_t *entry, const json_t *file, const json_t *columns,
                         GError **error) {
  g_autofree char *path = locate(file);
  g_autoptr(GString) bytes = read_bytes(path, error);
  if (!bytes)
    return NULL;
  g_autofree char *sum =
      g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)bytes->str, bytes->len);
  if (member(entry, "sha256") && !text_is(entry, "sha256", sum))
    notice_once("%s differs from the published file (sha256 %s); it is used as it is", path, sum);
  return read_csv(path, bytes->str, bytes->len, columns, true, error);
}

static bool is_index(float value) {
  return value >= 0 && value < 0x1p24F && value == floorf(value);
}

/* Files of 0-based `row,column,value` lines, summed. */
static matrix *read_triplets(const json_t *entry, GError **error) {
  g_autoptr(GArray) triplets = g_array_new(FALSE, FALSE, sizeof(triplet));
  int64_t rows = 0, dims = 0;
  each_item (file, member(entry, "files")) {
    g_autoptr(matrix) lines = read_file(entry, file, NULL, error);
    if (!lines)
      return NULL;
    for (int64_t line = 0; line < lines->data.rows; line++) {
      const float *fields = lines->values + line * lines->data.dims;
      if (lines->data.dims != 3 || !is_index(fields[0]) || !is_index(fields[1])) {
        fail(error, "%s: row %" PRId64 " is not `row,column,value` with whole, 0-based positions",
             json_string_value(file), line + 1);
        return NULL;
      }
      triplet item = {(int64_t)fields[0], (int32_t)fields[1], fields[2]};
      g_array_append_val(triplets, item);
      rows = MAX(rows, item.row + 1);
      dims = MAX(dims, item.column + 1);
    }
  }
  return matrix_from_triplets(triplets, rows, dims);
}

matrix *catalogue_read_real(const json_t *entry, const json_t *columns, GError **error) {
  const char *text = embedded_text(entry);
  if (text)
    return read_csv(text_at(entry, "name"), text, strlen(text), columns, false, error);
  if (!text_is(entry, "format", "triplets"))
    return read_file(entry, json_array_get(member(entry, "files"), 0), columns, error);
  matrix *summed = read_triplets(entry, error);
  return summed && keep_columns(&summed, columns, NULL, error) ? summed : NULL;
}
