#include "impl/cuda_fast/online_rows.h"

#include "impl/core/data.h"
#include "impl/core/support.h"
#include "impl/cuda_fast/chunks.h"
#include "impl/cuda_fast/streaming.h"

#include <stdlib.h>

static bool take_memory(som_cuda *cuda, online_view *view, bool sparse, int64_t rows,
                        int64_t entries, som_error *error) {
  fast_packing at = fast_pack(sparse, (fast_chunk_size){rows, som_max(entries, 1)});
  char *memory = NULL;
  if (!som_cuda_allocate(cuda, &memory, at.end, error))
    return false;
  view->values = (const float *)memory;
  view->entry_columns = sparse ? (const int32_t *)(memory + at.columns) : NULL;
  view->row_starts = sparse ? (const int64_t *)(memory + at.row_starts) : NULL;
  return true;
}

static bool copy_rows(som_cuda *cuda, const online_view *view, const som_data *rows,
                      som_error *error) {
  return som_cuda_copy_rows(cuda, view->values, view->entry_columns, view->row_starts, rows, error);
}

static bool start_streaming(online_rows *self, som_cuda *cuda, online_view *view,
                            int64_t most_queued, som_error *error) {
  bool sparse = self->data.row_starts != NULL;
  int64_t entries = most_queued * som_data_longest_row(&self->data);
  self->streams = true;
  self->values = som_allocate(entries, sizeof *self->values, error);
  if (sparse) {
    self->columns = som_allocate(entries, sizeof *self->columns, error);
    self->row_starts = som_allocate(most_queued + 1, sizeof *self->row_starts, error);
  }
  return self->values && (!sparse || (self->columns && self->row_starts)) &&
         take_memory(cuda, view, sparse, most_queued, entries, error);
}

bool online_upload_rows(online_rows *self, som_cuda *cuda, online_view *view, const som_data *data,
                        int64_t most_queued, som_error *error) {
  *self = (online_rows){.data = *data};
  bool sparse = data->row_starts != NULL;
  int64_t entries = som_data_entries(data);
  if (fast_must_stream(&cuda->problem) ||
      !som_cuda_has_room(cuda, fast_pack(sparse, (fast_chunk_size){data->rows, entries}).end))
    return start_streaming(self, cuda, view, most_queued, error);
  if (!take_memory(cuda, view, sparse, data->rows, entries, error))
    return false;
  view->first_entry = data->row_starts ? *data->row_starts : 0;
  view->entries = entries;
  return copy_rows(cuda, view, data, error);
}

void online_release_rows(online_rows *self) {
  free(self->values);
  free(self->columns);
  free(self->row_starts);
  *self = (online_rows){0};
}

/* Without its sign, a float's bits order as its magnitude does, and a gap's are above infinity's.
 */
static online_survey survey_on_host(const som_data *data) {
  enum { MAGNITUDE = 0x7fffffff, INFINITE = 0x7f800000 };
  const float *values = som_data_row(data, 0).values;
  int32_t largest = 0, has_gaps = 0;
  for (int64_t entry = 0, entries = som_data_entries(data); entry < entries; entry++) {
    int32_t bits = 0;
    memcpy(&bits, values + entry, sizeof bits);
    bits &= MAGNITUDE;
    has_gaps |= bits > INFINITE;
    largest = bits > largest && bits <= INFINITE ? bits : largest;
  }
  return (online_survey){(unsigned)largest, (unsigned)has_gaps};
}

bool online_survey_all_rows(const online_rows *self, som_cuda *cuda, const online_view *view,
                            online_survey *found, som_error *error) {
  if (self->streams) {
    *found = survey_on_host(&self->data);
    return true;
  }
  online_survey_rows(view, cuda->multiprocessors, cuda->stream);
  return som_cuda_check(som_cuda_copy(cuda, found, view->survey, sizeof *found), "copying",
                        error) &&
         som_cuda_wait(cuda, error);
}

int64_t online_queue_row(online_rows *self, int64_t row) {
  if (!self->streams)
    return row;
  som_row from = som_data_row(&self->data, row);
  int64_t start = from.columns ? self->row_starts[self->count] : self->count * from.count;
  memcpy(self->values + start, from.values, (size_t)from.count * sizeof *from.values);
  if (from.columns) {
    memcpy(self->columns + start, from.columns, (size_t)from.count * sizeof *from.columns);
    self->row_starts[self->count + 1] = start + from.count;
  }
  return self->count++;
}

/* A copy from memory that is not pinned has read all of it when it returns. */
bool online_send_rows(online_rows *self, som_cuda *cuda, const online_view *view,
                      som_error *error) {
  som_data queued = {self->count, self->data.dims, self->values, self->row_starts, self->columns};
  self->count = 0;
  return !self->streams || copy_rows(cuda, view, &queued, error);
}
