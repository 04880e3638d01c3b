/* Binary arrays: NumPy's .npy, and the idx files of MNIST. Axes after the first are flattened. */
#include "harness/base/memory.h"
#include "harness/data/columns.h"
#include "harness/data/doubts.h"
#include "harness/data/formats.h"
#include "harness/data/in_file.h"
#include "harness/data/selection.h"
#include "impl/core/npy.h"

enum { PIECE_BYTES = 1 << 18, VALUES_A_LOOK = 1 << 18, LOOKS_A_TURN = 256 };

typedef struct {
  input *from;
  som_npy array;
  size_t item_bytes, offset; /* the offset of the next row, in the window or in `file` */
  bool swapped;
  int64_t next_row;
  const char *row; /* the one last taken, in the window */
  size_t stride;   /* between its items */
  GArray *positions, *kept;
  mapping *file; /* if its rows are used where they lie */
} array_reader;

static void array_reader_free(void *pointer) {
  array_reader *self = pointer;
  g_clear_pointer(&self->positions, g_array_unref);
  g_clear_pointer(&self->kept, g_array_unref);
  g_clear_pointer(&self->file, mapping_unref);
  g_free(self);
}

/* A sign, five bits of exponent and ten of fraction. */
static double half_value(uint16_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                : exponent     ? (double)((int64_t)(1024 + fraction) << exponent) * 0x1p-25
                               : fraction * 0x1p-24;
  return bits >> 15 ? -size : size;
}

static void decode(const array_reader *self, const char *bytes, size_t stride, int64_t count,
                   double *values) {
#define DECODE_IF(kind, number_type, value)                                                        \
  if (self->array.type[1] == (kind) && self->item_bytes == sizeof(number_type))                    \
    for (int64_t index = 0; index < count; index++, bytes += stride) {                             \
      number_type item;                                                                            \
      memcpy(&item, bytes, sizeof item);                                                           \
      for (size_t at = 0; self->swapped && at < sizeof item; at++)                                 \
        ((char *)&item)[at] = bytes[sizeof item - 1 - at];                                         \
      values[index] = (double)(value);                                                             \
    }
  DECODE_IF('f', uint16_t, half_value(item))
  DECODE_IF('f', float, item)
  DECODE_IF('f', double, item)
  DECODE_IF('i', int8_t, item)
  DECODE_IF('i', int16_t, item)
  DECODE_IF('i', int32_t, item)
  DECODE_IF('i', int64_t, item)
  DECODE_IF('u', uint8_t, item)
  DECODE_IF('u', uint16_t, item)
  DECODE_IF('u', uint32_t, item)
  DECODE_IF('u', uint64_t, item)
  DECODE_IF('b', uint8_t, item != 0)
#undef DECODE_IF
}

/* Where a column is in a row as it is stored. Columns count with the last axis fastest, as in
 * NumPy's reshape, and Fortran order stores the first axis fastest. */
static int64_t stored_place(const som_npy *array, int64_t column) {
  if (!array->column_major || array->axes <= 2)
    return column;
  int64_t place = 0;
  for (int axis = array->axes - 1; axis > 0; column /= array->shape[axis--])
    place = place * array->shape[axis] + column % array->shape[axis];
  return place;
}

static bool need_bytes(array_reader *self, size_t bytes, GError **error) {
  input *from = self->from;
  if (from->length - self->offset >= bytes)
    return true;
  bool ok = input_bytes(from, self->offset, MAX(bytes, PIECE_BYTES), error);
  self->offset = 0;
  return ok && (from->length >= bytes ||
                fail(error, "%s: the file is shorter than its header says", from->path));
}

static bool take_row(array_reader *self, double *stored, GError **error) {
  const som_npy *array = &self->array;
  /* In Fortran order, a row reaches into the last column, and the next starts one item on. */
  size_t item = self->item_bytes, stride = array->column_major ? array->rows * item : item;
  size_t reach = (array->columns - 1) * stride + item;
  if (!need_bytes(self, reach, error))
    return false;
  self->row = self->from->text + self->offset;
  self->stride = stride;
  decode(self, self->row, stride, array->columns, stored);
  self->offset += ++self->next_row < array->rows && array->column_major ? item : reach;
  return true;
}

/* The fewest digits that give the number back. */
static char *number_text(double value, bool single) {
  char text[G_ASCII_DTOSTR_BUF_SIZE] = "";
  for (int digits = single ? 7 : 15; !isnan(value) && digits <= 17; digits++) {
    g_snprintf(text, sizeof text, "%.*g", digits, value);
    double read = g_ascii_strtod(text, NULL);
    if ((single ? (float)read : read) == value)
      break;
  }
  return g_strdup(text);
}

/* A double cannot tell all 64-bit identifiers apart. */
static char *item_text(const array_reader *self, const double *stored, int64_t place) {
  char kind = self->array.type[1];
  guint64 bits = 0;
  if (kind == 'f' || self->item_bytes < sizeof bits)
    return number_text(stored[place], kind == 'f' && self->item_bytes <= sizeof(float));
  memcpy(&bits, self->row + place * self->stride, sizeof bits);
  bits = self->swapped ? GUINT64_SWAP_LE_BE(bits) : bits;
  return kind == 'u' ? g_strdup_printf("%" G_GUINT64_FORMAT, bits)
                     : g_strdup_printf("%" G_GINT64_FORMAT, (gint64)bits);
}

/* Refuses an infinity, and notes the first missing value. Rows and columns count from 0. */
static bool admit_value(input *from, double value, int64_t row, int64_t column, GError **error) {
  if (isinf((float)value))
    return fail(error, "%s: row %" PRId64 ", column %" PRId64 ": %g is not a finite float32",
                from->path, row + 1, column + 1, value);
  if (isnan(value) && !from->first_missing)
    from->first_missing =
        g_strdup_printf("%s: row %" PRId64 ", column %" PRId64, from->path, row + 1, column + 1);
  return true;
}

static bool store_row(const array_reader *self, const double *stored, matrix *data, int64_t row,
                      rounding *roundings, GError **error) {
  input *from = self->from;
  for (guint index = 0; index < self->positions->len; index++) {
    guint column = g_array_index(self->positions, guint, index);
    double value = stored[stored_place(&self->array, column)];
    if (!isfinite((float)value) && !admit_value(from, value, self->next_row - 1, column, error))
      return false;
    matrix_set(data, row * self->positions->len + index, value);
    if (roundings && !isnan(value))
      rounding_add(&roundings[index], value);
  }
  for (guint index = 0; index < self->kept->len; index++) {
    int64_t place = stored_place(&self->array, g_array_index(self->kept, guint, index));
    g_ptr_array_add(data->texts, item_text(self, stored, place));
  }
  return true;
}

/* Reading on to the end also checks a gzipped file's sum. */
static bool finish(array_reader *self, GError **error) {
  if (!self->file && !input_bytes(self->from, self->offset, 1, error))
    return false;
  if (self->file ? self->file->length > self->offset : self->from->length > 0)
    notice("%s: left out what follows the %" PRId64 " rows that its header announces",
           self->from->path, self->array.rows);
  return true;
}

static matrix *copy_rows(array_reader *self, int64_t rows, GError **error) {
  input *from = self->from;
  int64_t dims = self->positions->len;
  bool wide = self->item_bytes > (self->array.type[1] == 'f' ? 4U : 2U);
  g_autoptr(matrix) data = matrix_new(rows, dims, error);
  if (!data || (wide && flag_at(from->keys, "precise") && !matrix_add_precise(data, error))) {
    g_prefix_error(error, "%s: ", from->path);
    advise_against_copy(error);
    return NULL;
  }
  matrix_keep_texts(data, self->kept->len ? column_names(NULL, self->kept) : NULL);
  g_autofree double *stored = g_new0(double, self->array.columns);
  g_autofree rounding *roundings = wide && !data->precise ? g_new0(rounding, dims) : NULL;
  for (int64_t row = 0; row < rows; row++)
    if (!take_row(self, stored, error) || !store_row(self, stored, data, row, roundings, error))
      return NULL;
  for (guint index = 0; roundings && index < dims; index++)
    if (doubt_rounding(from, roundings[index], NULL, g_array_index(self->positions, guint, index)))
      break;
  return g_steal_pointer(&data);
}

/* Of the values from `first` up to `end`, the first that is infinite and the first that is missing,
 * or `end` for none. Threads take short stretches in turn, so a disk is read from front to back. */
static void find_odd_values(const float *values, int64_t first, int64_t end, int64_t found[2]) {
  int64_t infinite = end, missing = end;
#pragma omp parallel for schedule(dynamic)                                                         \
    reduction(min                                                                                  \
              : infinite, missing) if (end - first > VALUES_A_LOOK)
  for (int64_t start = first; start < end; start += VALUES_A_LOOK) {
    int64_t stop = MIN(start + VALUES_A_LOOK, end);
    int odd = 0;
#pragma omp simd reduction(| : odd)
    for (int64_t index = start; index < stop; index++)
      odd |= !(fabsf(values[index]) < INFINITY);
    for (int64_t index = start; odd && index < stop; index++) {
      infinite = isinf(values[index]) ? MIN(infinite, index) : infinite;
      missing = isnan(values[index]) ? MIN(missing, index) : missing;
    }
  }
  found[0] = infinite, found[1] = missing;
}

static matrix *map_rows(array_reader *self, int64_t rows, GError **error) {
  int64_t dims = self->array.columns, count = rows * dims;
  const float *values = (const float *)(self->file->bytes + self->offset);
  for (int64_t first = 0, end = 0, found[2]; first < count; first = end) {
    end = MIN(first + (int64_t)LOOKS_A_TURN * VALUES_A_LOOK, count);
    find_odd_values(values, first, end, found);
    for (const int64_t *at = found; at < found + 2; at++)
      if (*at < end &&
          !admit_value(self->from, values[*at], self->next_row + *at / dims, *at % dims, error))
        return NULL;
    self->offset += (end - first) * sizeof *values;
    input_pass(self->from, self->offset);
  }
  self->next_row += rows;
  return matrix_in_file(self->file, (som_data){.rows = rows, .dims = dims, .values = values});
}

static matrix *next_batch(void *pointer, GError **error) {
  array_reader *self = pointer;
  input *from = self->from;
  int64_t first = self->next_row, dims = self->positions->len;
  int64_t rows = MIN(self->array.rows - first, input_batch(from, dims));
  g_autoptr(matrix) data = rows ? (self->file ? map_rows : copy_rows)(self, rows, error) : NULL;
  if (!data)
    return NULL;
  if (from->batch_rows)
    matrix_number_rows(data, first);
  if (member(from->keys, "columns") || dims != self->array.columns)
    data->names = column_names(NULL, self->positions);
  return self->next_row < self->array.rows || finish(self, error) ? g_steal_pointer(&data) : NULL;
}

/* NULL unless the file holds the rows just as they are wanted. One that is too short is read the
 * other way, which says so. */
static mapping *map_if_unchanged(const array_reader *self) {
  const som_npy *array = &self->array;
  bool unchanged = strcmp(array->type, SOM_NPY_FLOAT32) == 0 && !self->swapped &&
                   !array->column_major && !self->kept->len &&
                   self->positions->len == array->columns;
  for (guint index = 0; unchanged && index < self->positions->len; index++)
    unchanged = g_array_index(self->positions, guint, index) == index;
  g_autoptr(mapping) file = unchanged ? input_map(self->from) : NULL;
  return file && file->length >= self->offset + array->rows * array->columns * sizeof(float)
             ? g_steal_pointer(&file)
             : NULL;
}

static matrix *read_array(input *from, const som_npy *array, size_t start, GError **error) {
  if (array->rows == 0 || array->columns == 0) {
    fail(error, "%s: the array is empty", from->path);
    return NULL;
  }
  double column_bytes = sizeof(guint) + sizeof(double) + sizeof(rounding);
  if (!matrix_within_limits(array->rows, array->columns, error) ||
      !memory_fits((double)array->columns * column_bytes, error, "%" PRId64 " columns",
                   array->columns)) {
    g_prefix_error(error, "%s: ", from->path);
    return NULL;
  }
  array_reader *self = g_new(array_reader, 1);
  *self = (array_reader){from, *array, array->type[2] - '0', start,
                         .swapped = array->type[0] == (G_BYTE_ORDER == G_BIG_ENDIAN ? '<' : '>')};
  from->further = (further_batches){self, next_batch, array_reader_free};
  if (!(self->kept = kept_columns(from, NULL, array->columns, error)) ||
      !(self->positions = select_columns(from, NULL, array->columns, NULL, error)))
    return NULL;
  g_autoptr(GString) item = g_string_new("");
  for (int axis = 1; axis < array->axes; axis++)
    g_string_append_printf(item, "%s%" PRId64, axis > 1 ? " x " : "", array->shape[axis]);
  if (array->axes > 2)
    notice("%s: each item of %s is flattened to a row of %" PRId64, from->path, item->str,
           array->columns);
  self->file = map_if_unchanged(self);
  return next_batch(self, error);
}

bool looks_like_npy(const input *from) {
  return g_str_has_prefix(from->text, SOM_NPY_MAGIC);
}

matrix *read_npy(input *from, GError **error) {
  som_npy array = {0};
  som_error cause;
  if (som_npy_describe(&array, from->text, from->length, from->path, &cause))
    return read_array(from, &array, (const char *)array.values - from->text, error);
  fail_from(error, &cause);
  return NULL;
}

/* An idx file starts with two zeros, its type and its number of axes. Their sizes follow, in four
 * bytes each. All is big-endian. */
static const char *idx_type(const input *from) {
  static const char *const types[] = {
      [8] = ">u1", [9] = ">i1", [11] = ">i2", [12] = ">i4", [13] = ">f4", [14] = ">f8"};
  const unsigned char *bytes = (const unsigned char *)from->text;
  bool ok = from->length >= 4 && !bytes[0] && !bytes[1] && bytes[2] < G_N_ELEMENTS(types) &&
            bytes[3] >= 1 && bytes[3] <= SOM_NPY_MOST_AXES && from->length >= 4 + 4U * bytes[3];
  return ok ? types[bytes[2]] : NULL;
}

bool looks_like_idx(const input *from) {
  return idx_type(from) != NULL;
}

matrix *read_idx(input *from, GError **error) {
  const char *type = idx_type(from);
  if (!type) {
    fail(error, "%s: not an idx file", from->path);
    return NULL;
  }
  som_npy array = {0};
  g_strlcpy(array.type, type, sizeof array.type);
  size_t start = 4;
  for (; array.axes < from->text[3]; start += sizeof(guint32)) {
    guint32 size = 0;
    memcpy(&size, from->text + start, sizeof size);
    if (!som_npy_add_axis(&array, GUINT32_FROM_BE(size))) {
      fail(error, "%s: the idx header is damaged", from->path);
      return NULL;
    }
  }
  return read_array(from, &array, start, error);
}
