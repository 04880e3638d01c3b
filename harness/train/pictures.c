/* The U-matrix, the hit map and the component planes. */
#include "harness/train/map.h"
#include "harness/train/panel.h"

enum { MOST_PLANES = 64 };

void draw_heights(FILE *file, const trained_map *map) {
  sheet page = sheet_open(file, map->grid, 1, "U-matrix");
  sheet_add_panel(&page, "Mean distance to the adjacent nodes", map->heights, false);
  sheet_close(&page);
}

void draw_hits(FILE *file, const trained_map *map) {
  g_autofree double *hits = g_new0(double, map->codebook->rows);
  for (int64_t row = 0; row < map->data->matrix->data.rows; row++)
    hits[map->bmus[row]]++;
  sheet page = sheet_open(file, map->grid, 1, "Hit map");
  sheet_add_panel(&page, "Rows at each node; grey has none", hits, true);
  sheet_close(&page);
}

static void take_plane(const som_data *codebook, int64_t column, double *plane) {
  for (int64_t node = 0; node < codebook->rows; node++)
    plane[node] = codebook->values[node * codebook->dims + column];
}

/* Marks the `count` columns whose weights vary most over the map. */
static bool *most_varied(const som_data *codebook, int count) {
  g_autofree double *plane = g_new(double, codebook->rows);
  g_autofree double *spreads = g_new0(double, codebook->dims);
  for (int64_t column = 0; column < codebook->dims; column++) {
    take_plane(codebook, column, plane);
    double mean = 0;
    for (int64_t node = 0; node < codebook->rows; node++)
      mean += plane[node] / (double)codebook->rows;
    for (int64_t node = 0; node < codebook->rows; node++)
      spreads[column] += (plane[node] - mean) * (plane[node] - mean);
  }
  bool *marked = g_new0(bool, codebook->dims);
  for (; count > 0; count--) {
    int64_t widest = 0;
    for (int64_t column = 1; column < codebook->dims; column++)
      widest = spreads[column] > spreads[widest] ? column : widest;
    marked[widest] = true;
    spreads[widest] = -1;
  }
  return marked;
}

void draw_planes(FILE *file, const trained_map *map) {
  const som_data *codebook = map->codebook;
  int count = (int)MIN(codebook->dims, MIN(MOST_PLANES, MOST_DRAWN_NODES / codebook->rows));
  g_autofree bool *drawn = most_varied(codebook, count);
  g_autofree double *plane = g_new(double, codebook->rows);
  g_autoptr(GString) title = g_string_new("Component planes");
  if (strcmp(map->scale, "none") != 0)
    g_string_append_printf(title, " (%s scale)", map->scale);
  if (count < codebook->dims)
    g_string_append_printf(title, ": the %d of %" PRId64 " that vary most", count, codebook->dims);
  sheet page = sheet_open(file, map->grid, count, title->str);
  for (int64_t column = 0; column < codebook->dims; column++) {
    if (!drawn[column])
      continue;
    char **names = map->data->names;
    g_autofree char *position = g_strdup_printf("column %" PRId64, column + 1);
    take_plane(codebook, column, plane);
    sheet_add_panel(&page, names && *names[column] ? names[column] : position, plane, false);
  }
  sheet_close(&page);
}
