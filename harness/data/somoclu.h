/* Somoclu's files: the codebook (.wts), each row's node (.bm) and the U-matrix (.umx). */
#ifndef HARNESS_DATA_SOMOCLU_H
#define HARNESS_DATA_SOMOCLU_H

#include "harness/data/matrix.h"

/* A node to a row; sets the width and height of `grid`. */
matrix *wts_read(const char *path, som_grid *grid, GError **error);

/* Writes PREFIX.wts, PREFIX.bm and PREFIX.umx, each replaced in one step. */
bool somoclu_write(const char *prefix, som_grid grid, const som_data *codebook, const int32_t *bmus,
                   int64_t rows, GError **error);

#endif
