#include "harness/data/dataset.h"

#include "harness/base/meter.h"
#include "harness/data/catalogue.h"
#include "harness/data/columns.h"
#include "harness/data/generate.h"
#include "harness/data/in_file.h"
#include "harness/data/read.h"
#include "harness/data/selection.h"

static bool is_scaled(const json_t *settings) {
  const json_t *saved = member(settings, "follow");
  return saved ? member(saved, "offsets") != NULL
               : strcmp(text_or(settings, "scale", "none"), "none") != 0;
}

/* Planning and every cell of a sweep ask for the same file, so each is read once. */
static GHashTable *sources;

static gboolean is_same(gpointer key, gpointer source, gpointer wanted) {
  (void)key;
  return source == wanted;
}

/* Real data, borrowed from `sources`. `entry` is NULL for the user's own file. */
static matrix *real_source(const json_t *settings, const json_t *entry, GError **error) {
  if (!sources)
    sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  static const char *const reading[] = {"dataset", "file",   "format",  "columns",
                                        "missing", "header", "decimal", "encoding",
                                        "exclude", "label",  "follow"};
  g_autoptr(json_t) keys = json_object();
  for (size_t index = 0; index < G_N_ELEMENTS(reading); index++)
    json_object_set(keys, reading[index], member(settings, reading[index]));
  json_object_set_new(keys, "precise", json_boolean(!entry && is_scaled(settings)));
  g_autofree char *digest = value_digest(keys), *folder = g_get_current_dir();
  g_autofree char *key = g_strconcat(digest, folder, NULL); /* a path may be relative */
  matrix *source = g_hash_table_lookup(sources, key);
  if (source)
    return source;
  meter_reading(entry ? text_at(entry, "name") : text_at(settings, "file"));
  source = entry ? catalogue_read_real(entry, keys, error)
                 : read_data(text_at(settings, "file"), keys, error);
  meter_stop();
  if (source)
    g_hash_table_insert(sources, g_steal_pointer(&key), source);
  return source;
}

static bool picks_columns(const json_t *settings) {
  return member(settings, "columns") || member(settings, "exclude");
}

static GArray *generated_columns(const json_t *settings, const json_t *entry, GError **error) {
  size_t named = json_array_size(member(entry, "columns"));
  g_autofree char **names = named ? g_new0(char *, named + 1) : NULL;
  for (size_t index = 0; index < named; index++)
    names[index] = (char *)text_in(json_array_get(member(entry, "columns"), index));
  g_autoptr(json_t) reading = json_object();
  g_autoptr(json_t) keys = json_pack("{s:O*,s:O*}", "columns", member(settings, "columns"),
                                     "exclude", member(settings, "exclude"));
  input from = {text_at(entry, "name"), keys, .reading = reading};
  return select_columns(&from, names, integer_at(entry, "dims"), NULL, error);
}

const char *dataset_key_for(const char *operand) {
  return !g_file_test(operand, G_FILE_TEST_IS_REGULAR) && catalogue_find(operand, NULL) ? "name"
                                                                                        : "file";
}

static bool find_entry(const json_t *settings, json_t **entry, GError **error) {
  *entry = member(settings, "file") ? NULL : catalogue_find(text_at(settings, "dataset"), error);
  if (*entry && (member(settings, "label") || member(settings, "keep")))
    return fail(error, "the dataset %s has no columns of text to keep or to label with",
                text_at(*entry, "name"));
  return member(settings, "file") || *entry;
}

/* An embedded copy gives way to the stand-in where more rows are asked for than it has. */
static bool uses_real(const json_t *settings, const json_t *entry) {
  bool outgrown = entry && member(entry, "generator") &&
                  integer_at(settings, "rows") > integer_at(entry, "rows");
  return !entry || (outgrown ? catalogue_has_files(entry) : catalogue_has_real(entry));
}

bool dataset_inspect(const json_t *settings, dataset_shape *shape, GError **error) {
  json_t *entry = NULL;
  if (!find_entry(settings, &entry, error))
    return false;
  if (uses_real(settings, entry)) {
    const matrix *source = real_source(settings, entry, error);
    if (!source)
      return false;
    const som_data *data = &source->data;
    *shape = (dataset_shape){data->rows, data->dims, data->rows, data->dims, .real = true};
    return true;
  }
  const char *generator = text_or(entry, "generator", NULL);
  if (!generator)
    return fail(error, "the dataset %s has no stand-in; `sombench datasets fetch` may get it",
                text_at(entry, "name"));
  g_autoptr(GArray) positions = generated_columns(settings, entry, error);
  if (!positions)
    return false;
  bool picked = picks_columns(settings);
  *shape = (dataset_shape){.rows = integer_at(entry, "rows"),
                           .dims = positions->len,
                           .most_rows = MOST_ROWS,
                           .most_dims = picked ? positions->len : generator_most_dims(generator),
                           .lacks_real_file = member(entry, "files") != NULL};
  return true;
}

bool dataset_foresee(const json_t *settings, cell_data *about) {
  json_t *entry = NULL;
  if (!find_entry(settings, &entry, NULL) || uses_real(settings, entry) ||
      generator_is_sparse(text_at(entry, "generator")))
    return false;
  *about = (cell_data){.name = intern(text_at(entry, "name")),
                       .checksum = "",
                       .rows = integer_at(settings, "rows"),
                       .dims = integer_at(settings, "dims")};
  return true;
}

static matrix *load_generated(const json_t *settings, const json_t *entry, GError **error) {
  bool picked = picks_columns(settings);
  matrix *whole = generate(text_at(entry, "generator"), integer_at(settings, "rows"),
                           integer_at(picked ? entry : settings, "dims"),
                           integer_at(settings, "data_seed"), error);
  if (!whole || !picked)
    return whole;
  g_autoptr(matrix) source = whole;
  g_autoptr(GArray) positions = generated_columns(settings, entry, error);
  if (!positions)
    return NULL;
  g_array_set_size(positions, integer_at(settings, "dims"));
  return matrix_columns(source, positions, error);
}

static bool fits_saved_map(const json_t *settings, int64_t dims, GError **error) {
  const json_t *saved = member(settings, "follow");
  return !saved || integer_at(saved, "dims") == dims ||
         fail(error, "%s gives %" PRId64 " columns, and the map has %" PRId64,
              text_or(settings, "dataset", text_at(settings, "file")), dims,
              integer_at(saved, "dims"));
}

matrix *dataset_unscaled(const json_t *keys, GError **error) {
  json_t *entry = NULL;
  dataset_shape shape = {0};
  if (!find_entry(keys, &entry, error))
    return NULL;
  if (uses_real(keys, entry))
    return catalogue_read_real(entry, keys, error);
  if (!dataset_inspect(keys, &shape, error) || !fits_saved_map(keys, shape.dims, error))
    return NULL;
  g_autoptr(json_t) settings = json_pack("{s:I,s:I,s:i}", "rows", (json_int_t)shape.rows, "dims",
                                         (json_int_t)shape.dims, "data_seed", 1);
  json_object_update(settings, (json_t *)keys);
  return load_generated(settings, entry, error);
}

static preparation prepare(const json_t *settings, const matrix *source) {
  preparation self;
  bool follows = preparation_followed(settings, &self);
  self.dims = integer_at(settings, "dims");
  if (!follows && is_scaled(settings))
    preparation_fit(&self, source, integer_at(settings, "rows"), text_at(settings, "scale"));
  if (!self.fills && text_is(settings, "missing", "mean"))
    self.fills =
        source->means ? g_memdup2(source->means, self.dims * sizeof(double)) : matrix_means(source);
  if (!self.names && source->names && flag_at(source->reading, "named")) {
    g_autoptr(GArray) first = pick_columns(NULL, NULL, self.dims, NULL);
    self.names = column_names(source->names, first);
  }
  json_decref(self.reading);
  self.reading = source->reading ? json_deep_copy(source->reading) : json_object();
  json_object_del(self.reading, "named");
  return self;
}

static dataset *load(const json_t *settings, bool summed, GError **error) {
  json_t *entry = NULL;
  int64_t rows = integer_at(settings, "rows"), dims = integer_at(settings, "dims");
  if (!find_entry(settings, &entry, error) || !fits_saved_map(settings, dims, error))
    return NULL;
  bool real = uses_real(settings, entry);
  g_autoptr(matrix) generated = real ? NULL : load_generated(settings, entry, error);
  matrix *source = real ? real_source(settings, entry, error) : generated;
  if (!source || !matrix_is_intact(source, error))
    return NULL;
  double gaps = number_or(settings, "gaps", 0);
  if (gaps > 0 && source->row_starts) {
    fail(error, "\"gaps\" needs dense data, and %s is sparse; leave the key out",
         text_or(settings, "dataset", text_at(settings, "file")));
    return NULL;
  }
  preparation prepared = prepare(settings, source);
  bool borrowed = real && gaps == 0 && !prepared.offsets && !source->row_starts &&
                  rows == source->data.rows && dims == source->data.dims;
  matrix *result = borrowed ? source
                   : generated && !prepared.offsets
                       ? g_steal_pointer(&generated)
                       : preparation_apply(&prepared, source, rows, gaps > 0, error);
  if (!result) {
    preparation_clear(&prepared);
    return NULL;
  }
  if (gaps > 0)
    generate_gaps(result, gaps, integer_at(settings, "data_seed"));

  g_autofree char *checksum = summed ? matrix_checksum(&result->data) : g_strdup("none");
  g_autofree char *name =
      entry ? g_strdup(text_at(entry, "name")) : g_path_get_basename(text_at(settings, "file"));
  dataset *self = g_new(dataset, 1);
  *self = (dataset){result,
                    {.name = intern(name),
                     .checksum = intern(checksum),
                     .real = real,
                     .rows = rows,
                     .dims = dims,
                     .entries = result->row_starts ? result->row_starts[rows] : 0},
                    real ? source->names : NULL,
                    real ? source->input_rows : NULL,
                    real && source->texts ? (char **)source->texts->pdata : NULL,
                    prepared,
                    borrowed,
                    real && !summed ? source : NULL};
  if (self->source)
    g_hash_table_foreach_remove(sources, is_same, source);
  if (self->source && !borrowed) {
    matrix_drop_values(source);
    g_clear_pointer(&source->precise, g_free);
    g_clear_pointer(&source->columns, g_free);
  }
  return self;
}

dataset *dataset_load(const json_t *settings, GError **error) {
  return load(settings, true, error);
}

dataset *dataset_load_unsummed(const json_t *settings, GError **error) {
  return load(settings, false, error);
}

void dataset_free(dataset *self) {
  if (!self->borrowed)
    matrix_free(self->matrix);
  g_clear_pointer(&self->source, matrix_free);
  preparation_clear(&self->prepared);
  g_free(self);
}
