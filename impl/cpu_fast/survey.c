/* One pass over the rows for each column's extents and mean. */
#include "impl/core/support.h"
#include "impl/cpu_fast/engine.h"

#include <omp.h>
#include <stdlib.h>

static float greater(float a, float b) {
  return a > b ? a : b;
}

/* A sparse column's extents take in 0, and its mean is not used. */
static void survey_sparse(cpu_fast *self) {
  const som_data *data = &self->data;
  for (int64_t entry = data->row_starts[0]; entry < data->row_starts[data->rows]; entry++) {
    float value = data->values[entry];
    float *extent = self->survey.extents + (value < 0 ? self->dims : 0) + data->columns[entry];
    *extent = greater(*extent, fabsf(value));
  }
}

static void survey_present(const float *values, int64_t dims, float *extents, double *sums) {
#pragma omp simd
  for (int64_t column = 0; column < dims; column++) {
    extents[column] = greater(values[column], extents[column]);
    extents[dims + column] = greater(-values[column], extents[dims + column]);
    sums[column] += cpu_nan_to_zero(values[column]);
    sums[dims + column] += isnan(values[column]) != 0;
  }
}

/* `sums` is followed by each column's number of gaps. A NaN is never the greater. */
static void survey_rows(const cpu_fast *self, float *extents, double *sums) {
  int64_t dims = self->dims;
#pragma omp for schedule(static)
  for (int64_t row = 0; row < self->data.rows; row++) {
    const float *values = self->data.values + row * dims;
    if (self->skips_gaps) {
      survey_present(values, dims, extents, sums);
      continue;
    }
#pragma omp simd
    for (int64_t column = 0; column < dims; column++) {
      extents[column] = greater(values[column], extents[column]);
      extents[dims + column] = greater(-values[column], extents[dims + column]);
      sums[column] += values[column];
    }
  }
}

static bool survey_dense(cpu_fast *self, som_error *error) {
  int64_t dims = self->dims, pitch = dims + 2 * TILE; /* no cache line is shared */
  float *extents = som_allocate(self->threads * 2 * pitch, sizeof *extents, error);
  double *sums = som_allocate(self->threads * 2 * pitch, sizeof *sums, error);
  if (extents && sums) {
    for (int64_t index = 0; index < self->threads * 2 * pitch; index++)
      extents[index] = -INFINITY;
    for (int64_t first = 0; first < self->survey.rows; first += self->windows.rows) {
      windows_enter(self, first);
#pragma omp parallel num_threads(self->threads)
      survey_rows(self, extents + omp_get_thread_num() * 2 * pitch,
                  sums + omp_get_thread_num() * 2 * pitch);
    }
    for (int64_t thread = 1; thread < self->threads; thread++)
      for (int64_t index = 0; index < 2 * dims; index++) {
        extents[index] = greater(extents[index], extents[thread * 2 * pitch + index]);
        sums[index] += sums[thread * 2 * pitch + index];
      }
    /* A column with no value at all is left at 0. */
    for (int64_t column = 0; column < dims; column++) {
      double present = (double)self->survey.rows - sums[dims + column];
      if (present == 0 && self->skips_gaps)
        continue;
      self->survey.extents[column] = extents[column];
      self->survey.extents[dims + column] = extents[dims + column];
      self->means[column] = (float)(sums[column] / present);
    }
  }
  bool ok = extents && sums;
  free(extents);
  free(sums);
  return ok;
}

bool cpu_survey(cpu_fast *self, som_error *error) {
  self->survey.rows = self->windows.all.rows;
  if (!cpu_prepare_rows(self, error) ||
      !cpu_take(self, &self->survey.extents, 2 * self->dims, sizeof(float), error) ||
      !cpu_take(self, &self->means, self->dims, sizeof(float), error))
    return false;
  if (!self->data.row_starts)
    return survey_dense(self, error);
  survey_sparse(self);
  return true;
}
