/* First codebooks. The harness makes them, so every variant starts from the same bytes; no
 * worker links this. */
#ifndef SOM_INIT_H
#define SOM_INIT_H

#include "impl/som.h"

/* Rows of the data; a row repeats only when nodes outnumber rows. */
bool som_init_sample(const som_data *data, som_grid grid, uint64_t seed, float *codebook,
                     som_error *error);
/* Uniform between each column's least and greatest value. */
bool som_init_random(const som_data *data, som_grid grid, uint64_t seed, float *codebook,
                     som_error *error);
/* A sheet over the first two principal axes, one standard deviation either side of the mean. */
bool som_init_pca(const som_data *data, som_grid grid, uint64_t seed, float *codebook,
                  som_error *error);

/* Each column's least and greatest value, unstored zeros included. */
void som_data_bounds(const som_data *data, float *least, float *greatest);

#endif
