/* From the rows as they were given to those that are searched. Data that turns out to have no gaps
 * takes the same path, and gives the same bytes, as if none had been allowed. */
#include "impl/core/support.h"
#include "impl/cpu_fast/engine.h"

enum { VALUES_TOGETHER = 4096 };

static bool any_gap(const cpu_fast *self) {
  const float *values = som_data_row(&self->windows.all, 0).values;
  int64_t entries = som_data_entries(&self->windows.all);
  int found = 0;
#pragma omp parallel for num_threads(self->threads) reduction(| : found)
  for (int64_t first = 0; first < entries; first += VALUES_TOGETHER) {
    int64_t end = found ? first : som_min(first + VALUES_TOGETHER, entries);
#pragma omp simd reduction(| : found)
    for (int64_t entry = first; entry < end; entry++)
      found |= isnan(values[entry]) != 0;
  }
  return found;
}

static bool take_unit_room(cpu_fast *self, som_error *error) {
  const som_data *given = &self->given;
  int64_t end = given->row_starts ? given->row_starts[given->rows] : given->rows * given->dims;
  return cpu_take(self, &self->unit_room, end, sizeof(float), error) &&
         cpu_take(self, &self->empty_room, given->rows, sizeof(bool), error);
}

void cpu_scale_rows(cpu_fast *self) {
  if (!self->cosine)
    return;
  const som_data *given = &self->given;
  float *unit = self->unit_room;
  bool *empty = self->empty_room, any_empty = false;
#pragma omp parallel for num_threads(self->threads) reduction(|| : any_empty)
  for (int64_t index = 0; index < given->rows; index++) {
    som_row row = som_data_row(given, index);
    empty[index] =
        !self->kernels->unit_row(row.values, row.count, unit + (row.values - given->values));
    any_empty = any_empty || empty[index];
  }
  self->data.values = unit;
  self->empty_rows = any_empty ? empty : NULL;
}

bool cpu_prepare_rows(cpu_fast *self, som_error *error) {
  self->empty_rows = NULL;
  self->has_gaps = self->problem.config.ignore_missing && any_gap(self);
  self->skips_gaps = self->has_gaps && !self->cosine;
  self->row_distance = self->skips_gaps ? self->kernels->distance_present : self->kernels->distance;
  if (self->has_gaps && self->given.row_starts)
    return som_unsupported(error, "cpu-fast takes missing values only in dense data; give it the "
                                  "option `form: dense`");
  if (self->cosine && !take_unit_room(self, error))
    return false;
  cpu_scale_rows(self);
  return true;
}
