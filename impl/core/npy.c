#include "impl/core/npy.h"

#include "impl/core/allowance.h"
#include "impl/core/support.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PREAMBLE_BYTES = 10, LONGEST_HEADER = 4096, VALUES_A_PIECE = 1 << 15 };
/* Less is not worth a look at the memory that is left. */
enum { FEW_BYTES = 1 << 24 };

static int64_t item_size(const char *type) {
  return strtol(type + 2, NULL, 10);
}

/* What follows `'key':` in the header's Python literal, or an empty string. */
static const char *value_of(const char *header, const char *key) {
  const char *found = strstr(header, key);
  if (!found)
    return "";
  found += strlen(key);
  return found + strspn(found, "': ");
}

bool som_npy_add_axis(som_npy *array, int64_t size) {
  if (array->axes == SOM_NPY_MOST_AXES || size < 0 ||
      (array->axes && size && array->columns > INT64_MAX / size))
    return false;
  array->columns = array->axes ? array->columns * size : 1;
  array->shape[array->axes++] = size;
  array->rows = array->shape[0];
  return true;
}

static bool parse_shape(som_npy *array, const char *text) {
  if (*text++ != '(')
    return false;
  while (array->axes == 0 || *text != ')') {
    char *end = NULL;
    int64_t size = strtoll(text, &end, 10);
    if (end == text || !som_npy_add_axis(array, size))
      return false;
    text = end + strspn(end, "L, ");
  }
  return true;
}

static bool is_plain_type(const char *type) {
  return strlen(type) >= 4 && strchr("<>|", type[0]) && strchr("fiub", type[1]) &&
         strchr(type[1] == 'f'   ? "248"
                : type[1] == 'b' ? "1"
                                 : "1248",
                type[2]) &&
         type[3] == '\'';
}

bool som_npy_describe(som_npy *array, const void *file, size_t file_bytes, const char *path,
                      som_error *error) {
  const unsigned char *bytes = file;
  if (file_bytes < 16 || memcmp(bytes, SOM_NPY_MAGIC, strlen(SOM_NPY_MAGIC)) != 0)
    return som_fail(error, "%s: not a .npy file", path);
  size_t start = bytes[6] == 1 ? PREAMBLE_BYTES : PREAMBLE_BYTES + 2;
  size_t length = bytes[8] | (size_t)bytes[9] << 8;
  if (length >= LONGEST_HEADER || start + length > file_bytes || (start + length) % 8)
    return som_fail(error, "%s: the .npy header is damaged", path);
  char header[LONGEST_HEADER] = "";
  memcpy(header, bytes + start, length);

  const char *type = value_of(header, "descr");
  if (!is_plain_type(type))
    return som_fail(error, "%s: the array does not hold plain numbers; save it as float32", path);
  memcpy(array->type, type, 3);
  array->column_major = *value_of(header, "fortran_order") == 'T';
  if (!parse_shape(array, value_of(header, "shape")))
    return som_fail(error, "%s: the array must have 1 to %d dimensions", path, SOM_NPY_MOST_AXES);
  array->values = bytes + start + length;
  return true;
}

static bool parse(som_npy *array, const char *path, som_error *error) {
  if (!som_npy_describe(array, array->mapping, array->mapped_bytes, path, error))
    return false;
  if (array->axes > 2)
    return som_fail(error, "%s: the array must have one or two dimensions", path);
  size_t header_bytes = (size_t)((const char *)array->values - (const char *)array->mapping);
  double needed = (double)array->rows * (double)array->columns * (double)item_size(array->type);
  return needed <= (double)(array->mapped_bytes - header_bytes) ||
         som_fail(error, "%s: the file is shorter than its header says", path);
}

/* Leaves the file open, unless it returns a negative number. */
static int map_file(som_npy *array, const char *path, som_error *error) {
  *array = (som_npy){0};
  struct stat status;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    som_fail(error, "%s: %s", path, strerror(errno));
    return -1;
  }
  void *mapping = fstat(file, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                      : MAP_FAILED;
  if (mapping == MAP_FAILED)
    som_fail(error, "%s: empty, or not a file that can be mapped into memory", path);
  else
    *array = (som_npy){.mapping = mapping, .mapped_bytes = (size_t)status.st_size};
  if (array->mapping && parse(array, path, error))
    return file;
  som_npy_close(array);
  close(file);
  return -1;
}

bool som_npy_open(som_npy *array, const char *path, som_error *error) {
  int file = map_file(array, path, error);
  if (file >= 0)
    close(file);
  return file >= 0;
}

/* Maps the file's start again in the same place, with its pages. Reading more than the memory holds
 * would only push the first pages out again. */
static bool read_at_once(const som_npy *array, int file, int64_t count) {
  size_t bytes = (size_t)((const char *)array->values - (const char *)array->mapping +
                          (array->axes == 1 ? array->rows : count) * item_size(array->type));
  return (bytes > FEW_BYTES && (double)bytes > som_memory_left()) ||
         mmap(array->mapping, bytes, PROT_READ, MAP_PRIVATE | MAP_FIXED | MAP_POPULATE, file, 0) !=
             MAP_FAILED;
}

static bool holds(const som_npy *array, const char *path, const char *type, int64_t count,
                  som_error *error) {
  return (strcmp(array->type, type) == 0 && !array->column_major &&
          array->rows * array->columns >= count) ||
         som_fail(error, "%s: expected %" PRId64 " values of type %s in C order", path, count,
                  type);
}

bool som_npy_open_unread(som_npy *array, const char *path, const char *type, int64_t count,
                         som_error *error) {
  bool ok = som_npy_open(array, path, error) && holds(array, path, type, count, error);
  if (!ok)
    som_npy_close(array);
  return ok;
}

bool som_npy_open_as(som_npy *array, const char *path, const char *type, int64_t count,
                     som_error *error) {
  int file = map_file(array, path, error);
  if (file < 0)
    return false;
  bool ok = holds(array, path, type, count, error) &&
            (read_at_once(array, file, count) || som_fail(error, "%s: %s", path, strerror(errno)));
  close(file);
  if (!ok)
    som_npy_close(array);
  return ok;
}

void som_npy_close(som_npy *array) {
  if (array->mapping)
    munmap(array->mapping, array->mapped_bytes);
  *array = (som_npy){0};
}

FILE *som_npy_create(const char *path, const char *type, int64_t rows, int64_t columns,
                     som_error *error) {
  char second[24] = "", text[SOM_NPY_HEADER_BYTES];
  if (columns)
    snprintf(second, sizeof second, " %" PRId64, columns);
  snprintf(text, sizeof text, "{'descr': '%s', 'fortran_order': False, 'shape': (%" PRId64 ",%s)}",
           type, rows, second);
  FILE *file = fopen(path, "wbe");
  int length = SOM_NPY_HEADER_BYTES - PREAMBLE_BYTES;
  if (file)
    fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, length, 0, length - 1, text);
  else
    som_fail(error, "%s: %s", path, strerror(errno));
  return file;
}

bool som_npy_finish(FILE *file, const char *path, som_error *error) {
  bool written = !ferror(file);
  return (fclose(file) == 0 && written) || som_fail(error, "%s: %s", path, strerror(errno));
}

bool som_npy_write(const char *path, const char *type, int64_t rows, int64_t columns,
                   const void *values, som_error *error) {
  FILE *file = som_npy_create(path, type, rows, columns, error);
  if (file && rows > 0)
    fwrite(values, (size_t)item_size(type), (size_t)(rows * som_max(columns, 1)), file);
  return file && som_npy_finish(file, path, error);
}

bool som_npy_write_short(const char *path, int64_t count, const int32_t *values, som_error *error) {
  uint32_t bits = 0;
  for (int64_t index = 0; index < count; index++)
    bits |= (uint32_t)values[index];
  if (bits > UINT16_MAX)
    return som_npy_write(path, SOM_NPY_INT32, count, 0, values, error);
  FILE *file = som_npy_create(path, SOM_NPY_UINT16, count, 0, error);
  uint16_t piece[VALUES_A_PIECE];
  for (int64_t first = 0; file && first < count && !ferror(file); first += VALUES_A_PIECE) {
    int64_t length = som_min(VALUES_A_PIECE, count - first);
    for (int64_t index = 0; index < length; index++)
      piece[index] = (uint16_t)values[first + index];
    fwrite(piece, sizeof *piece, (size_t)length, file);
  }
  return file && som_npy_finish(file, path, error);
}
