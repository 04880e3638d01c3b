/* NumPy's .npy format: how arrays pass between the harness and its workers. */
#ifndef SOM_CORE_NPY_H
#define SOM_CORE_NPY_H

#include "impl/som.h"

#include <stddef.h>

#define SOM_NPY_FLOAT32 "<f4"
#define SOM_NPY_INT32 "<i4"
#define SOM_NPY_INT64 "<i8"

/* A mapped file. A vector has one column. */
typedef struct {
  char type[8];
  bool column_major;
  int64_t rows, columns;
  const void *values;
  void *mapping;
  size_t mapped_bytes;
} som_npy;

/* Any numeric array of one or two dimensions. */
bool som_npy_open(som_npy *array, const char *path, som_error *error);
/* A row-major array of `type` with at least `count` values. */
bool som_npy_open_as(som_npy *array, const char *path, const char *type, int64_t count,
                     som_error *error);
/* Safe on a zeroed or closed array. */
void som_npy_close(som_npy *array);

/* `columns` 0 writes a vector. */
bool som_npy_write(const char *path, const char *type, int64_t rows, int64_t columns,
                   const void *values, som_error *error);

#endif
