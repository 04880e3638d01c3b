/* Some of the data's rows, mapped from its files by the rank that trains on them. */
#ifndef SOM_MPI_MAPPED_H
#define SOM_MPI_MAPPED_H

#include "impl/som.h"

#include <stddef.h>

enum { SOM_MOST_DATA_FILES = 3 };

/* For each file, a hash of its size, the second of its last change, and samples of its bytes. It
 * tells another file of the same name apart without reading either in full. */
typedef struct {
  uint64_t hashes[SOM_MOST_DATA_FILES];
} som_files_print;

bool som_print_files(const som_files *files, som_files_print *print, som_error *error);
bool som_files_match(const som_files *files, const som_files_print *print, som_error *error);

typedef struct {
  int64_t first, rows, dims;
} som_row_range;

typedef struct {
  som_data data;
  struct {
    void *start;
    size_t bytes;
  } mappings[SOM_MOST_DATA_FILES];
  int mapping_count;
  int64_t *row_starts;
  float *expanded;
} som_mapped_rows;

/* Reads the rows' pages in if the memory holds them, and no others. Sparse rows are expanded unless
 * `keeps_sparse`. `self` starts zeroed, and som_mapped_rows_close also follows a failure. */
bool som_mapped_rows_open(som_mapped_rows *self, const som_files *files, som_row_range range,
                          bool keeps_sparse, som_error *error);
void som_mapped_rows_close(som_mapped_rows *self);

#endif
