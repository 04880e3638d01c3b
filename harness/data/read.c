#include "harness/data/read.h"

#include "impl/core/npy.h"

#include <errno.h>
#include <zlib.h>

GString *read_bytes(const char *path, GError **error) {
  gzFile file = gzopen(path, "rb");
  if (!file) {
    fail(error, "%s: %s", path, g_strerror(errno));
    return NULL;
  }
  g_autoptr(GString) bytes = g_string_new("");
  char buffer[1 << 16];
  for (int count; (count = gzread(file, buffer, sizeof buffer)) > 0;)
    g_string_append_len(bytes, buffer, count);
  int status = Z_OK;
  const char *problem = gzerror(file, &status);
  if (status != Z_OK)
    fail(error, "%s", problem);
  gzclose(file);
  return status == Z_OK ? g_steal_pointer(&bytes) : NULL;
}

GArray *pick_columns(const json_t *columns, const GPtrArray *names, int64_t count, GError **error) {
  g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint position = 0; !columns && position < count; position++)
    g_array_append_val(positions, position);
  each_item (column, columns) {
    const char *name = json_string_value(column);
    guint position = 0;
    guint64 number = 0;
    if (g_ascii_string_to_unsigned(name, 10, 1, count, &number, NULL))
      position = number - 1;
    else if (!names ||
             !g_ptr_array_find_with_equal_func((GPtrArray *)names, name, g_str_equal, &position)) {
      g_autofree char *advice = names ? suggest(name, names) : g_strdup(", and no names");
      fail(error, "no column \"%s\": there are %" PRId64 " columns%s", name, count, advice);
      return NULL;
    }
    g_array_append_val(positions, position);
  }
  return g_steal_pointer(&positions);
}

bool keep_columns(matrix **source, const json_t *columns, const GPtrArray *names, GError **error) {
  if (!columns)
    return true;
  g_autoptr(GArray) positions = pick_columns(columns, names, (*source)->data.dims, error);
  matrix *picked = positions ? matrix_columns(&(*source)->data, positions, error) : NULL;
  matrix_free(*source);
  *source = picked;
  return picked != NULL;
}

/* NaN for a type that is not read. */
static double npy_value(const som_npy *array, int64_t index) {
#define VALUE_IF(code, number_type)                                                                \
  if (strcmp(array->type + 1, code) == 0)                                                          \
  return (double)((const number_type *)array->values)[index]
  VALUE_IF("f4", float);
  VALUE_IF("f8", double);
  VALUE_IF("i8", int64_t);
  VALUE_IF("i4", int32_t);
  VALUE_IF("i2", int16_t);
  VALUE_IF("i1", int8_t);
  VALUE_IF("u8", uint64_t);
  VALUE_IF("u4", uint32_t);
  VALUE_IF("u2", uint16_t);
  VALUE_IF("u1", uint8_t);
  VALUE_IF("b1", uint8_t);
#undef VALUE_IF
  return NAN;
}

static matrix *convert_npy(const som_npy *array, const json_t *columns, GError **error) {
  if (array->type[0] == '>' || (array->type[1] == 'f' && array->type[2] < '4')) {
    fail(error, "numbers of type %s are not read; save the array as float32", array->type);
    return NULL;
  }
  if (array->rows == 0 || array->columns == 0) {
    fail(error, "the array is empty");
    return NULL;
  }
  g_autoptr(GArray) positions = pick_columns(columns, NULL, array->columns, error);
  g_autoptr(matrix) result = positions ? matrix_new(array->rows, positions->len, error) : NULL;
  for (int64_t row = 0; result && row < array->rows; row++)
    for (guint index = 0; index < positions->len; index++) {
      int64_t column = g_array_index(positions, guint, index);
      double value = npy_value(array, array->column_major ? column * array->rows + row
                                                          : row * array->columns + column);
      if (!isfinite((float)value)) {
        fail(error, "row %" PRId64 ", column %" PRId64 ": %g is not a finite float32", row + 1,
             column + 1, value);
        return NULL;
      }
      result->values[row * positions->len + index] = (float)value;
    }
  return g_steal_pointer(&result);
}

matrix *read_npy(const char *path, const json_t *columns, GError **error) {
  som_npy array;
  som_error cause;
  if (!som_npy_open(&array, path, &cause)) {
    fail_from(error, &cause);
    return NULL;
  }
  matrix *result = convert_npy(&array, columns, error);
  som_npy_close(&array);
  if (!result)
    g_prefix_error(error, "%s: ", path);
  return result;
}
