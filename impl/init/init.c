#include "impl/init/init.h"

#include "impl/core/grid.h"
#include "impl/core/random.h"
#include "impl/core/support.h"
#include "impl/core/unit.h"
#include "impl/init/pca.h"
#include "impl/init/source.h"

#include <stdlib.h>

enum { STREAM_SAMPLE = 1, STREAM_RANDOM };

static bool draw_rows(const som_source *source, som_grid grid, uint64_t seed, float *codebook,
                      som_error *error) {
  int64_t nodes = som_grid_nodes(grid);
  int64_t *drawn = som_allocate(som_random_room(source->rows, nodes), sizeof *drawn, error);
  if (!drawn)
    return false;
  som_random random = som_random_stream(seed, STREAM_SAMPLE);
  for (int64_t node = 0; node < nodes; node++) {
    if (node % source->rows == 0)
      som_random_pick(&random, drawn, source->rows, som_min(source->rows, nodes - node));
    som_source_expand(source, drawn[node % source->rows], codebook + node * source->data->dims);
  }
  free(drawn);
  return true;
}

void som_data_bounds(const som_data *data, float *least, float *greatest) {
  som_data_expand(data, 0, least);
  som_data_expand(data, 0, greatest);
  for (int64_t index = 1; index < data->rows; index++) {
    som_row row = som_data_row(data, index);
    for (int64_t entry = 0; entry < row.count; entry++) {
      int64_t column = som_row_column(row, entry);
      float value = row.values[entry];
      least[column] = value < least[column] || isnan(least[column]) ? value : least[column];
      greatest[column] =
          value > greatest[column] || isnan(greatest[column]) ? value : greatest[column];
    }
  }
  /* A sparse column is taken to have a zero somewhere. */
  for (int64_t column = 0; data->row_starts && column < data->dims; column++) {
    least[column] = fminf(least[column], 0);
    greatest[column] = fmaxf(greatest[column], 0);
  }
}

static bool draw_uniformly(const som_data *data, som_grid grid, uint64_t seed, float *codebook,
                           som_error *error) {
  float *least = som_allocate(2 * data->dims, sizeof *least, error);
  if (!least)
    return false;
  float *greatest = least + data->dims;
  som_data_bounds(data, least, greatest);
  som_random random = som_random_stream(seed, STREAM_RANDOM);
  for (int64_t index = 0; index < som_grid_nodes(grid) * data->dims; index++) {
    double low = least[index % data->dims], high = greatest[index % data->dims];
    codebook[index] = (float)(low + (high - low) * som_random_uniform(&random));
  }
  free(least);
  return true;
}

static bool fill(som_source *source, som_init_method method, som_grid grid, uint64_t seed,
                 float *codebook, som_error *error) {
  som_data whole;
  switch (method) {
  case SOM_INIT_RANDOM:
    return som_source_whole(source, &whole, error) &&
           draw_uniformly(&whole, grid, seed, codebook, error);
  case SOM_INIT_PCA:
    return som_source_whole(source, &whole, error) &&
           som_init_pca(&whole, grid, seed, codebook, error);
  case SOM_INIT_SAMPLE:
    break;
  }
  return draw_rows(source, grid, seed, codebook, error);
}

bool som_init_codebook(const som_config *config, som_init_method method, const som_data *data,
                       uint64_t seed, float *codebook, som_error *error) {
  som_source source;
  bool ok = som_source_open(&source, config, data, error) &&
            fill(&source, method, config->grid, seed, codebook, error);
  if (ok && source.cosine)
    som_unit_nodes(codebook, som_grid_nodes(config->grid), data->dims);
  som_source_close(&source);
  return ok;
}
