#include "harness/data/in_file.h"

#include "impl/core/npy.h"

#include <glib/gstdio.h>

enum { LEAST_MOVED_BYTES = 1 << 20, PIECE_BYTES = 1 << 22 };

static void point_at(matrix *self, const void *values) {
  self->data.values = self->values = (float *)values;
}

static size_t bytes_of(const matrix *self) {
  return (size_t)(self->data.rows * self->data.dims) * sizeof(float);
}

matrix *matrix_in_file(mapping *file, som_data rows) {
  matrix *self = g_new(matrix, 1);
  *self = (matrix){.data = rows, .file = mapping_ref(file)};
  point_at(self, rows.values);
  return self;
}

bool matrix_is_intact(const matrix *self, GError **error) {
  return !self->file || mapping_is_intact(self->file, error);
}

const char *matrix_users_file(const matrix *self) {
  const mapping *file = self->file;
  som_npy array = {0};
  bool fits = matrix_is_in_users_file(self) && g_utf8_validate(file->path, -1, NULL) &&
              som_npy_describe(&array, file->bytes, file->length, file->path, &(som_error){0}) &&
              array.values == self->values && array.axes <= 2;
  return fits ? file->path : NULL;
}

/* Each piece leaves the memory once the file has it. Returns how many bytes the file has. */
static size_t write_pieces(const matrix *self, FILE *file, bool releases) {
  const char *values = (const char *)self->values;
  size_t done = 0;
  for (size_t piece; (piece = MIN(bytes_of(self) - done, PIECE_BYTES)); done += piece) {
    if (fwrite(values + done, 1, piece, file) != piece || fflush(file) != 0)
      break;
    /* From the last piece on, for the page that the two share. */
    if (releases)
      release_pages(values + done - MIN(done, PIECE_BYTES), values + done + piece);
  }
  return done;
}

bool matrix_move_to_file(matrix *self, const char *path, GError **error) {
  som_error cause;
  FILE *file = som_npy_create(path, SOM_NPY_FLOAT32, self->data.rows, self->data.dims, &cause);
  if (!file)
    return fail_from(error, &cause);
  g_autoptr(mapping) home = bytes_of(self) < LEAST_MOVED_BYTES || matrix_is_in_users_file(self)
                                ? NULL
                                : mapping_open_scratch(path, SOM_NPY_HEADER_BYTES + bytes_of(self));
  size_t written = write_pieces(self, file, home != NULL);
  bool saved = som_npy_finish(file, path, &cause);
  if (!saved && home && !self->file)
    memcpy(self->values, home->bytes + SOM_NPY_HEADER_BYTES, written);
  if (!matrix_is_intact(self, error) || !(saved || fail_from(error, &cause))) {
    g_remove(path);
    return false;
  }
  if (home) {
    mapping_settle(home);
    matrix_drop_values(self);
    point_at(self, home->bytes + SOM_NPY_HEADER_BYTES);
    self->file = g_steal_pointer(&home);
  }
  return true;
}

bool matrix_leave_file(matrix *self, GError **error) {
  if (!self->file)
    return true;
  g_autoptr(matrix) copy =
      matrix_corner(&self->data, self->data.rows, self->data.dims, true, error);
  if (!copy)
    advise_against_copy(error);
  if (!copy || !matrix_is_intact(self, error))
    return false;
  matrix_drop_values(self);
  point_at(self, g_steal_pointer(&copy->values));
  return true;
}

void advise_against_copy(GError **error) {
  if (!error || !*error)
    return;
  g_autoptr(GError) cause = g_steal_pointer(error);
  fail(error,
       "%s. Only a float32 .npy in C order that needs no change is used without a copy: save the "
       "data so, with its columns chosen and scaled and its missing values dropped or filled in",
       cause->message);
}
