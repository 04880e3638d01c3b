/* NumPy's .npy, of any plain little-endian type. */
#include "harness/data/columns.h"
#include "harness/data/formats.h"
#include "impl/core/npy.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* The type is one that `convert` admits. */
static double value_at(const som_npy *array, int64_t index) {
#define VALUE_IF(kind, number_type)                                                                \
  if (array->type[1] == (kind) && array->type[2] == '0' + sizeof(number_type))                     \
  return (double)((const number_type *)array->values)[index]
  VALUE_IF('f', float);
  VALUE_IF('f', double);
  VALUE_IF('i', int64_t);
  VALUE_IF('i', int32_t);
  VALUE_IF('i', int16_t);
  VALUE_IF('i', int8_t);
  VALUE_IF('u', uint64_t);
  VALUE_IF('u', uint32_t);
  VALUE_IF('u', uint16_t);
#undef VALUE_IF
  return ((const uint8_t *)array->values)[index];
}

static bool fill(input *from, const som_npy *array, const GArray *positions, matrix *data,
                 GError **error) {
  for (int64_t row = 0; row < array->rows; row++)
    for (guint index = 0; index < positions->len; index++) {
      int64_t column = g_array_index(positions, guint, index);
      double value = value_at(array, array->column_major ? column * array->rows + row
                                                         : row * array->columns + column);
      if (isinf((float)value))
        return fail(error, "row %" PRId64 ", column %" PRId64 ": %g is not a finite float32",
                    row + 1, column + 1, value);
      if (isnan(value) && !from->first_missing)
        from->first_missing = g_strdup_printf("%s: row %" PRId64 ", column %" PRId64, from->path,
                                              row + 1, column + 1);
      data->values[row * positions->len + index] = (float)value;
    }
  return true;
}

static matrix *convert(input *from, const som_npy *array, GError **error) {
  if (array->type[0] == '>' || (array->type[1] == 'f' && array->type[2] < '4') ||
      (array->type[1] == 'b' && array->type[2] != '1')) {
    fail(error, "numbers of type %s are not read; save the array as float32", array->type);
    return NULL;
  }
  if (array->rows == 0 || array->columns == 0) {
    fail(error, "the array is empty");
    return NULL;
  }
  g_autoptr(GArray) positions =
      matrix_within_limits(array->rows, array->columns, error)
          ? pick_columns(member(from->keys, "columns"), NULL, array->columns, error)
          : NULL;
  g_autoptr(matrix) data = positions ? matrix_new(array->rows, positions->len, error) : NULL;
  if (!data || !fill(from, array, positions, data, error))
    return NULL;
  if (member(from->keys, "columns"))
    name_columns(data, NULL, positions);
  return g_steal_pointer(&data);
}

/* Arrays are opened by path, so bytes from gzip or a pipe are given one. */
static bool open_bytes(const input *from, som_npy *array, GError **error) {
  int file = memfd_create("array", MFD_CLOEXEC);
  g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
  size_t done = 0;
  for (ssize_t count = 1; count > 0 && done < from->length; done += MAX(count, 0))
    count = write(file, from->text + done, from->length - done);
  som_error cause;
  bool ok = (done == from->length || fail(error, "%s: %s", from->path, g_strerror(errno))) &&
            (som_npy_open(array, path, &cause) ||
             fail(error, "%s%s", from->path, cause.message + strlen(path)));
  close(file);
  return ok;
}

matrix *read_npy(input *from, GError **error) {
  som_npy array;
  som_error cause;
  if (from->text ? !open_bytes(from, &array, error)
                 : !som_npy_open(&array, from->path, &cause) && !fail_from(error, &cause))
    return NULL;
  matrix *data = convert(from, &array, error);
  som_npy_close(&array);
  if (!data)
    g_prefix_error(error, "%s: ", from->path);
  return data;
}
