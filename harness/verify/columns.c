#include "harness/verify/columns.h"

#include "impl/core/data.h"

#include <math.h>

/* The rows are cut into pieces by the data's size alone, so the means do not depend on the cores.
 */
enum { MOST_PIECES = 64, LEAST_PIECE_ROWS = 4096 };

static void add_row(som_row row, double *sums, float *magnitudes) {
  if (row.columns) {
    for (int64_t entry = 0; entry < row.count; entry++) {
      sums[row.columns[entry]] += row.values[entry];
      magnitudes[row.columns[entry]] =
          MAX(magnitudes[row.columns[entry]], fabsf(row.values[entry]));
    }
    return;
  }
#pragma omp simd
  for (int64_t column = 0; column < row.count; column++) {
    sums[column] += row.values[column];
    magnitudes[column] = MAX(magnitudes[column], fabsf(row.values[column]));
  }
}

column_summary column_summary_new(const som_data *data) {
  int64_t dims = data->dims, pieces = CLAMP(data->rows / LEAST_PIECE_ROWS, 1, MOST_PIECES);
  column_summary all = {g_new0(double, dims), g_new0(float, dims)};
#pragma omp parallel for ordered schedule(static, 1) if (pieces > 1)
  for (int64_t piece = 0; piece < pieces; piece++) {
    g_autofree double *sums = g_new0(double, dims);
    g_autofree float *magnitudes = g_new0(float, dims);
    for (int64_t row = data->rows * piece / pieces; row < data->rows * (piece + 1) / pieces; row++)
      add_row(som_data_row(data, row), sums, magnitudes);
#pragma omp ordered
    for (int64_t column = 0; column < dims; column++) {
      all.means[column] += sums[column] / (double)data->rows;
      all.magnitudes[column] = MAX(all.magnitudes[column], magnitudes[column]);
    }
  }
  return all;
}

void column_summary_clear(column_summary *summary) {
  g_free(summary->means);
  g_free(summary->magnitudes);
}
