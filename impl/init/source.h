/* The rows that a first codebook is made from: those that are not empty, with each gap filled by
 * its column's mean, and by cosine at unit length. */
#ifndef SOM_INIT_SOURCE_H
#define SOM_INIT_SOURCE_H

#include "impl/som.h"

typedef struct {
  const som_data *data;
  bool cosine;
  int64_t rows;
  int64_t *kept; /* each one's place in the data; NULL if no row is empty */
  double *means; /* NULL if there are no gaps */
  /* Those of som_source_whole. */
  float *values;
  int64_t *row_starts;
  int32_t *columns;
} som_source;

/* Fails if every row is empty. `som_source_close` also follows a failure. */
bool som_source_open(som_source *self, const som_config *config, const som_data *data,
                     som_error *error);
void som_source_close(som_source *self);

/* Writes all the columns of one row. */
void som_source_expand(const som_source *self, int64_t index, float *dense);
/* All the rows, in the data's own form. They last until the source is closed. */
bool som_source_whole(som_source *self, som_data *whole, som_error *error);

#endif
