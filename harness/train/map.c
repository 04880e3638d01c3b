#include "harness/train/map.h"

#include "impl/core/grid.h"

static double u_height(som_grid grid, const som_data *codebook, int32_t node) {
  int32_t seen[10] = {node}, count = 1;
  double total = 0;
  for (int offset = 0; offset < 9; offset++) {
    int32_t row = (node / grid.width + offset / 3 - 1 + grid.height) % grid.height;
    int32_t other =
        row * grid.width + (node % grid.width + offset % 3 - 1 + grid.width) % grid.width;
    bool fresh = som_grid_quarters(grid, node, other) <= (grid.hex ? 4 : 8);
    for (int32_t index = 0; index < count; index++)
      fresh = fresh && seen[index] != other;
    if (!fresh)
      continue;
    seen[count++] = other;
    double squares = 0;
    for (int64_t column = 0; column < codebook->dims; column++)
      squares += pow((double)codebook->values[node * codebook->dims + column] -
                         codebook->values[other * codebook->dims + column],
                     2);
    total += sqrt(squares);
  }
  return count > 1 ? total / (count - 1) : 0;
}

double *u_matrix(som_grid grid, const som_data *codebook) {
  double *heights = g_new(double, codebook->rows);
  for (int32_t node = 0; node < codebook->rows; node++)
    heights[node] = u_height(grid, codebook, node);
  return heights;
}

/* Nine digits give any float back exactly. */
void write_weights(FILE *file, const trained_map *map) {
  const som_data *codebook = map->codebook;
  fprintf(file, "%%%d %d\n%%%" PRId64 "\n", map->grid.height, map->grid.width, codebook->dims);
  for (int64_t index = 0; index < codebook->rows * codebook->dims; index++)
    fprintf(file, "%.9g%c", codebook->values[index], (index + 1) % codebook->dims ? ' ' : '\n');
}

void write_best_nodes(FILE *file, const trained_map *map) {
  int64_t rows = map->data->matrix->data.rows;
  fprintf(file, "%%%d %d\n%%%" PRId64 "\n", map->grid.height, map->grid.width, rows);
  for (int64_t row = 0; row < rows; row++)
    fprintf(file, "%" PRId64 " %d %d\n", map->data->input_rows ? map->data->input_rows[row] : row,
            map->bmus[row] / map->grid.width, map->bmus[row] % map->grid.width);
}

void write_heights(FILE *file, const trained_map *map) {
  fprintf(file, "%%%d %d\n", map->grid.height, map->grid.width);
  for (int64_t node = 0; node < map->codebook->rows; node++)
    fprintf(file, "%.9g%c", map->heights[node], (node + 1) % map->grid.width ? ' ' : '\n');
}
