/* What the generators share, and those that make a whole matrix in their own way. */
#ifndef HARNESS_DATA_GENERATORS_H
#define HARNESS_DATA_GENERATORS_H

#include "harness/data/matrix.h"
#include "impl/core/random.h"

/* Streams below ROW_STREAMS belong to what the rows share. */
enum { ROW_STREAMS = 1024, COUNT_COLUMNS = 11260, ABSTRACT_COLUMNS = 30766 };

static inline som_random row_stream(uint64_t seed, int64_t row) {
  return som_random_stream(seed, ROW_STREAMS + row);
}

/* A distribution by its quantiles, with geometric interpolation between them. */
typedef struct {
  double share, value;
} quantile;

static inline double at_quantile(const quantile *knots, double share) {
  while (knots[1].share < share)
    knots++;
  double within = (share - knots[0].share) / (knots[1].share - knots[0].share);
  return knots[0].value * pow(knots[1].value / knots[0].value, within);
}

static inline double draw(const quantile *knots, som_random *random) {
  return at_quantile(knots, som_random_uniform(random));
}

typedef matrix *matrix_generator(int64_t rows, int64_t dims, uint64_t seed, GError **error);

matrix_generator generate_curved, generate_embeddings; /* generate_large.c */
matrix_generator generate_counts, generate_abstracts;  /* generate_sparse.c */

#endif
