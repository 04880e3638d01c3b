/* NumPy's .npy format: how arrays pass between the harness and its workers. */
#ifndef SOM_CORE_NPY_H
#define SOM_CORE_NPY_H

#include "impl/som.h"

#include <stdio.h>

#define SOM_NPY_MAGIC "\x93NUMPY"
#define SOM_NPY_FLOAT32 "<f4"
#define SOM_NPY_UINT16 "<u2"
#define SOM_NPY_INT32 "<i4"
#define SOM_NPY_INT64 "<i8"

enum { SOM_NPY_MOST_AXES = 8, SOM_NPY_HEADER_BYTES = 128 /* of a file written here */ };

/* A mapped file. A vector has one column, and all axes after the first make up the columns. */
typedef struct {
  char type[8];
  bool column_major;
  int64_t rows, columns;
  int axes;
  int64_t shape[SOM_NPY_MOST_AXES];
  const void *values;
  void *mapping;
  size_t mapped_bytes;
} som_npy;

/* Reads the header at the start of `bytes`, and points `values` past it. `array` starts zeroed. */
bool som_npy_describe(som_npy *array, const void *bytes, size_t length, const char *path,
                      som_error *error);
/* False if that makes too many axes or columns. */
bool som_npy_add_axis(som_npy *array, int64_t size);

/* Any numeric array of one or two dimensions. A page is read when it is first used. */
bool som_npy_open(som_npy *array, const char *path, som_error *error);
/* A row-major array of `type` with at least `count` values. Those of a matrix, or all of a vector,
 * are read at once if the memory holds them, so that no page is read while a clock runs. */
bool som_npy_open_as(som_npy *array, const char *path, const char *type, int64_t count,
                     som_error *error);
/* The same, but a page is read when it is first used. */
bool som_npy_open_unread(som_npy *array, const char *path, const char *type, int64_t count,
                         som_error *error);
/* Safe on a zeroed or closed array. */
void som_npy_close(som_npy *array);

/* `columns` 0 writes a vector. */
bool som_npy_write(const char *path, const char *type, int64_t rows, int64_t columns,
                   const void *values, som_error *error);
/* A vector of uint16 if all the values fit that, and otherwise of int32. */
bool som_npy_write_short(const char *path, int64_t count, const int32_t *values, som_error *error);

/* For a caller who writes the values in pieces. The second closes the file, and fails if any write
 * to it did. */
FILE *som_npy_create(const char *path, const char *type, int64_t rows, int64_t columns,
                     som_error *error);
bool som_npy_finish(FILE *file, const char *path, som_error *error);

#endif
