#include "harness/data/catalogue.h"

#include "harness/base/places.h"
#include "harness/config/document.h"
#include "harness/data/doubts.h"
#include "harness/data/embedded.h"
#include "harness/data/generate.h"
#include "harness/data/read.h"
#include "harness/data/selection.h"
#include "impl/core/embed.h"

SOM_EMBED(catalogue_yaml, "datasets/catalogue.yaml");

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
    {"divisor", OPTION_INTEGER, .help = "of the real values", .least = 1, .most = 1 << 24},
    {"page", .type = OPTION_TEXT},
    {"script", .type = OPTION_TEXT},
    {"url", OPTION_TEXT, .list = true},
    {"unzip", OPTION_TEXT, .list = true},
    {"sha256", OPTION_TEXT, .list = true},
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

const char *catalogue_system_folder(void) {
  const char *folder = g_getenv("SOMBENCH_SYSTEM_DATA");
  return folder && *folder ? folder : "/usr/share/datasets";
}

static char *locate_in(const char *folder, const json_t *file) {
  g_autofree char *plain = g_build_filename(folder, json_string_value(file), NULL);
  g_autofree char *packed = g_strconcat(plain, ".gz", NULL);
  if (g_file_test(plain, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&plain);
  return g_file_test(packed, G_FILE_TEST_EXISTS) ? g_steal_pointer(&packed) : NULL;
}

char *catalogue_locate(const json_t *file) {
  g_autofree char *folder = catalogue_folder();
  char *own = locate_in(folder, file);
  return own ? own : locate_in(catalogue_system_folder(), file);
}

char *catalogue_script_command(const json_t *entry) {
  const char *script = text_or(entry, "script", NULL);
  if (!script)
    return NULL;
  const char *shipped = shipped_path(script);
  g_autofree char *quoted = g_shell_quote(shipped ? shipped : script);
  return g_strconcat("python3 ", quoted, NULL);
}

bool catalogue_has_files(const json_t *entry) {
  each_item (file, member(entry, "files")) {
    g_autofree char *path = catalogue_locate(file);
    if (!path)
      return false;
  }
  return member(entry, "files") != NULL;
}

bool catalogue_has_real(const json_t *entry) {
  return catalogue_has_files(entry) ||
         (flag_at(entry, "embedded") && is_embedded(text_at(entry, "name")));
}

const char *catalogue_file_fact(const json_t *entry, const char *key, size_t position) {
  return json_string_value(json_array_get(member(entry, key), position));
}

static matrix *read_file(const json_t *entry, size_t position, const json_t *keys, GError **error) {
  g_autofree char *path = catalogue_locate(json_array_get(member(entry, "files"), position));
  g_autoptr(GString) bytes = read_bytes(path, error);
  if (!bytes)
    return NULL;
  g_autofree char *sum =
      g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)bytes->str, bytes->len);
  const char *published = catalogue_file_fact(entry, "sha256", position);
  if (published && strcmp(published, sum) != 0)
    notice_once("%s differs from the published file (sha256 %s); it is used as it is", path, sum);
  return parse_data(path, bytes, keys, error);
}

static matrix *sum_triplets(const json_t *entry, json_t *keys, GError **error) {
  g_autoptr(GArray) triplets = g_array_new(FALSE, FALSE, sizeof(triplet));
  int64_t rows = 0, dims = 0;
  size_t files = json_array_size(member(entry, "files"));
  json_object_set_new(keys, "part", json_boolean(files > 1));
  for (size_t position = 0; position < files; position++) {
    g_autoptr(matrix) part = read_file(entry, position, keys, error);
    if (!part)
      return NULL;
    for (int64_t row = 0; row < part->data.rows; row++) {
      int64_t place = part->input_rows ? part->input_rows[row] : row;
      for (int64_t at = part->row_starts[row]; at < part->row_starts[row + 1]; at++)
        if (!triplets_add(triplets, (triplet){(int32_t)place, part->columns[at], part->values[at]},
                          error))
          return NULL;
      rows = MAX(rows, place + 1);
    }
    dims = MAX(dims, part->data.dims);
  }
  if (files > 1)
    doubt_triplets(text_at(entry, "name"), triplets);
  return matrix_from_triplets(triplets, rows, dims, false, error);
}

static void divide(matrix *self, float divisor) {
  const som_data *data = &self->data;
  int64_t entries = data->row_starts ? data->row_starts[data->rows] : data->rows * data->dims;
#pragma omp parallel for simd
  for (int64_t entry = 0; entry < entries; entry++)
    self->values[entry] /= divisor;
  for (int64_t column = 0; self->means && column < data->dims; column++)
    self->means[column] /= divisor;
}

/* `columns` picks among the numeric columns, and gives dense data, as it does from a stand-in. */
matrix *catalogue_read_real(const json_t *entry, const json_t *keys, GError **error) {
  g_autoptr(json_t) all_columns = json_deep_copy(keys);
  static const char *const later[] = {"columns", "exclude", "label", "follow", "precise"};
  for (size_t index = 0; index < G_N_ELEMENTS(later); index++)
    json_object_del(all_columns, later[index]);
  if (member(entry, "format"))
    json_object_set(all_columns, "format", member(entry, "format"));
  matrix *whole = !catalogue_has_files(entry) ? read_embedded(text_at(entry, "name"), error)
                  : text_is(entry, "format", "triplets") ? sum_triplets(entry, all_columns, error)
                                                         : read_file(entry, 0, all_columns, error);
  if (!whole)
    return NULL;
  if (member(entry, "divisor"))
    divide(whole, (float)integer_at(entry, "divisor"));
  g_autoptr(json_t) reading = json_pack("{s:b,s:O*}", "named", flag_at(whole->reading, "named"),
                                        "missing", member(keys, "missing"));
  input from = {text_at(entry, "name"), keys, .reading = reading};
  matrix *picked = keep_selected(&from, whole, error);
  if (picked && picked->row_starts && member(keys, "columns")) {
    g_autoptr(matrix) sparse = picked;
    picked = matrix_corner(&sparse->data, sparse->data.rows, sparse->data.dims, true, error);
  }
  if (picked) {
    json_decref(picked->reading);
    picked->reading = g_steal_pointer(&reading);
  }
  return picked;
}
