/* Seeded generators. A value depends only on the seed, its row and its column, so a smaller
 * matrix is the corner of a larger one. The exception is `embeddings`, whose rows have unit length
 * at any width. */
#ifndef HARNESS_DATA_GENERATE_H
#define HARNESS_DATA_GENERATE_H

#include "harness/data/matrix.h"

#define GENERATORS                                                                                 \
  "circles|blobs|uniform|counts|bank|heavy-tails|amounts|daylight|curved|embeddings|abstracts"

/* The columns that a generator can fill. */
int64_t generator_most_dims(const char *name);
bool generator_is_sparse(const char *name);

matrix *generate(const char *name, int64_t rows, int64_t dims, uint64_t seed, GError **error);

/* Makes each value of dense data missing with the chance `share`. */
void generate_gaps(matrix *data, double share, uint64_t seed);

#endif
