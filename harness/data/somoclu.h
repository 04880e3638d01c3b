/* Somoclu's codebook (.wts), as a map's start. */
#ifndef HARNESS_DATA_SOMOCLU_H
#define HARNESS_DATA_SOMOCLU_H

#include "harness/data/matrix.h"

/* A node to a row; sets the width and height of `grid`. */
matrix *wts_read(const char *path, som_grid *grid, GError **error);

#endif
