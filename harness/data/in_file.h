/* Dense matrices whose values lie in a mapped .npy file, which a worker can then share. */
#ifndef HARNESS_DATA_IN_FILE_H
#define HARNESS_DATA_IN_FILE_H

#include "harness/data/matrix.h"

/* `rows` lie in `file`. The matrix holds that open, and its `values` cannot be written. */
matrix *matrix_in_file(mapping *file, som_data rows);

static inline bool matrix_is_in_users_file(const matrix *self) {
  return self->file && !self->file->is_scratch;
}

/* True of values that lie in no file. */
bool matrix_is_intact(const matrix *self, GError **error);

/* The user's file, if a worker can take it for the matrix: it starts with these rows, and has at
 * most two axes. Otherwise NULL. */
const char *matrix_users_file(const matrix *self);

/* Writes the values to `path` as an array. Unless they are few or in the user's file, they then lie
 * there in place of where they were, and at no time twice in memory. On failure they stay. */
bool matrix_move_to_file(matrix *self, const char *path, GError **error);

/* Gives it values of its own, which can be changed. */
bool matrix_leave_file(matrix *self, GError **error);

/* Adds to the error of a copy that does not fit how to do without one. */
void advise_against_copy(GError **error);

#endif
