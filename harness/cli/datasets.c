#include "harness/cli/commands.h"

#include "harness/base/temporary.h"
#include "harness/cli/flags.h"
#include "harness/data/catalogue.h"
#include "harness/data/in_file.h"
#include "harness/experiment/keys.h"
#include "harness/experiment/settings.h"
#include "harness/report/writers.h"
#include "impl/core/npy.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPERANDS "[list | fetch NAME | export NAME FILE.npy]"

static void add_entry(table *shown, const json_t *entry) {
  g_autofree char *size = g_strdup_printf("%" PRId64 " x %" PRId64, integer_at(entry, "rows"),
                                          integer_at(entry, "dims"));
  g_autoptr(GString) files = g_string_new(""), about = g_string_new(text_at(entry, "about"));
  each_item (file, member(entry, "files"))
    append_item(files, " ", json_string_value(file));
  if (member(entry, "credit"))
    append_item(about, ". Credit: ", text_at(entry, "credit"));
  g_autofree char *command = catalogue_script_command(entry);
  if (command)
    append_item(about, ". From: ", command);
  else if (member(entry, "url") || member(entry, "page"))
    append_item(about, ". From: ",
                member(entry, "url") && member(entry, "sha256")
                    ? "sombench datasets fetch"
                    : text_or(entry, "page", "its makers"));
  table_add_text(shown, text_at(entry, "name"));
  table_add_text(shown, size);
  table_add_text(shown, catalogue_has_real(entry)    ? "real"
                        : member(entry, "generator") ? "stand-in"
                                                     : "missing");
  table_add_text(shown, files->str);
  table_add_text(shown, about->str);
}

static bool list(GError **error) {
  json_t *entries = catalogue_entries(error);
  if (!entries)
    return false;
  g_autoptr(table) shown = table_new("datasets", "");
  static const char *const headings[] = {"name", "size", "here", "real files", "about"};
  for (size_t index = 0; index < G_N_ELEMENTS(headings); index++)
    table_add_column(shown, "", headings[index], false);
  each_item (entry, entries)
    add_entry(shown, entry);
  g_autofree char *folder = catalogue_folder();
  table_add_note(shown,
                 "Real files, gzipped or not, are looked for in %s (SOMBENCH_DATA), then in %s.",
                 folder, catalogue_system_folder());
  g_autoptr(GString) text = g_string_new("");
  write_terminal_table(text, shown);
  fputs(text->str, stdout);
  return true;
}

static bool holds_array(const char *path) {
  char start[sizeof SOM_NPY_MAGIC] = "";
  FILE *file = fopen(path, "rbe");
  bool read = file && fread(start, sizeof start - 1, 1, file) == 1;
  if (file)
    fclose(file);
  return read && strcmp(start, SOM_NPY_MAGIC) == 0;
}

/* An export replaces nothing but another array. `source` is NULL for a dataset of the catalogue. */
static bool may_replace(const char *path, const char *source, GError **error) {
  struct stat old, data;
  if (stat(path, &old) != 0 || !S_ISREG(old.st_mode) || old.st_size == 0)
    return true;
  if (source &&
      (strcmp(source, "-") == 0 ? fstat(STDIN_FILENO, &data) : stat(source, &data)) == 0 &&
      data.st_dev == old.st_dev && data.st_ino == old.st_ino)
    return fail(error, "%s is the data itself; export to another file", path);
  if (access(path, W_OK) != 0)
    return fail(error, "%s: %s", path, g_strerror(errno));
  return holds_array(path) ||
         fail(error, "%s exists and is no .npy file; export to another, or delete it first", path);
}

static bool write_array(const char *path, const matrix *dense, GError **error) {
  som_error cause;
  bool written = som_npy_write(path, SOM_NPY_FLOAT32, dense->data.rows, dense->data.dims,
                               dense->values, &cause);
  return matrix_is_intact(dense, error) &&
         (written ||
          fail(error, "%s", cause.message + MIN(strlen(path) + 2, strlen(cause.message))));
}

/* A file is written beside its place, and moved there once it is whole. An empty one has nothing
 * to lose, and may be open in the caller, as standard output is. */
static bool save_array(const char *path, const matrix *dense, GError **error) {
  struct stat old;
  bool exists = stat(path, &old) == 0;
  g_autofree char *place = exists ? realpath(path, NULL) : NULL;
  if (exists && (!place || !S_ISREG(old.st_mode) || old.st_size == 0))
    return write_array(path, dense, error);
  g_autofree char *folder = g_path_get_dirname(place ? place : path);
  if (access(folder, W_OK) != 0)
    return fail(error, "its folder: %s", g_strerror(errno));
  remove_abandoned_folders(folder);
  g_autoptr(temporary_folder) scratch = temporary_folder_new(folder, error);
  g_autofree char *draft = scratch ? g_build_filename(scratch->path, "draft.npy", NULL) : NULL;
  if (!draft || !write_array(draft, dense, error))
    return false;
  if (exists)
    chmod(draft, old.st_mode);
  return rename(draft, place ? place : path) == 0 || fail(error, "%s", g_strerror(errno));
}

static bool export(json_t *settings, const char *name, const char *path, GError **error) {
  g_autoptr(json_t) value = json_string(name);
  if (!value)
    return fail(error, "the name of the data is not valid UTF-8");
  /* What is no file is taken for a name, so that a misspelt one gets its suggestion. */
  bool file =
      g_file_test(name, G_FILE_TEST_EXISTS) || strpbrk(name, "./") || strcmp(name, "-") == 0;
  settings_set(settings, file ? dataset_key_for(name) : "name", value);
  dataset_shape shape;
  const char *culprit = NULL;
  if (!may_replace(path, text_or(settings, "file", NULL), error) ||
      !settings_complete_dataset(settings, &shape, &culprit, error))
    return false;
  g_autoptr(dataset) loaded = dataset_load_unsummed(settings, error);
  if (!loaded)
    return false;
  const som_data *data = &loaded->matrix->data;
  g_autoptr(matrix) dense =
      data->row_starts ? matrix_corner(data, data->rows, data->dims, true, error) : NULL;
  if (data->row_starts && !dense)
    return false;
  if (!save_array(path, dense ? dense : loaded->matrix, error)) {
    g_prefix_error(error, "%s: ", path);
    return false;
  }
  notice("wrote %s: %" PRId64 " x %" PRId64 ", %s", path, data->rows, data->dims,
         shape.real ? "real" : "stand-in");
  return true;
}

exit_code command_datasets(char ***arguments, GError **error) {
  g_autoptr(json_t) flags = parse_flags(arguments, OPERANDS, TABLES(dataset_keys), error);
  if (!flags)
    return EXIT_BAD_INPUT;
  char **words = *arguments + 1;
  guint count = g_strv_length(words);
  if (count == 0 || (count == 1 && strcmp(words[0], "list") == 0))
    return list(error) ? EXIT_FINE : EXIT_BAD_INPUT;
  if (count == 3 && strcmp(words[0], "export") == 0)
    return export(flags, words[1], words[2], error) ? EXIT_FINE : EXIT_BAD_INPUT;
  if (count != 2 || strcmp(words[0], "fetch") != 0) {
    fail(error, "usage: sombench datasets " OPERANDS);
    return EXIT_BAD_INPUT;
  }
  const json_t *entry = catalogue_find(words[1], error);
  return !entry ? EXIT_BAD_INPUT : catalogue_fetch(entry, error) ? EXIT_FINE : EXIT_FAILED;
}
