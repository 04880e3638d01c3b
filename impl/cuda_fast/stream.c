/* Batch training on data that does not fit the card. The method is laid out for one chunk, and
 * takes each in turn as if it were new data, but adds to the same exact sums. A chunk comes from
 * the kept ones, or from the host by way of the landing. That is free again as soon as the card has
 * copied it, so the next chunk arrives while this one is searched. */
#include "impl/core/data.h"
#include "impl/core/support.h"
#include "impl/cuda_fast/engine.h"

#include <stdlib.h>

enum { NO_CHUNK = -1, MOST_ARRAYS = 3 };

typedef struct {
  const void *on_host;
  void *in_view;
  int64_t offset, bytes; /* in the packed chunk */
} chunk_array;

static som_data rows_of(const cuda_fast *self, const fast_chunk *chunk) {
  return som_data_slice(&self->data, chunk->first_row, chunk->rows);
}

static int list_arrays(const cuda_fast *self, const fast_chunk *chunk, chunk_array *arrays) {
  som_data rows = rows_of(self, chunk);
  const fast_view *view = &self->view;
  int64_t first = rows.row_starts ? *rows.row_starts : 0, entries = som_data_entries(&rows);
  int64_t bytes = entries * (int64_t)sizeof(float);
  arrays[0] = (chunk_array){rows.values + first, view->values, 0, bytes};
  if (!rows.row_starts)
    return 1;
  fast_packing at = fast_pack(true, (fast_chunk_size){rows.rows, entries});
  arrays[1] = (chunk_array){rows.columns + first, (void *)view->entry_columns, at.columns, bytes};
  arrays[2] = (chunk_array){rows.row_starts, (void *)view->row_starts, at.row_starts,
                            (rows.rows + 1) * (int64_t)sizeof(int64_t)};
  return MOST_ARRAYS;
}

static cudaError_t send_arrays(cuda_fast *self, const fast_chunk *chunk, char *to,
                               cudaStream_t queue) {
  chunk_array arrays[MOST_ARRAYS];
  cudaError_t status = cudaSuccess;
  for (int index = list_arrays(self, chunk, arrays); status == cudaSuccess && index-- > 0;)
    status =
        som_staging_copy(&self->cuda.staging, self->cuda.problem.cores, queue,
                         to + arrays[index].offset, arrays[index].on_host, arrays[index].bytes);
  return status;
}

/* Does nothing for a chunk that is kept, or that is in the landing already. */
static bool send(cuda_fast *self, int64_t index, som_error *error) {
  fast_stream *stream = &self->stream;
  const fast_chunk *chunk = &stream->chunks[index];
  if (chunk->kept_at != FAST_NOT_KEPT || index == stream->in_landing)
    return true;
  stream->in_landing = index;
  return som_cuda_check(cudaStreamWaitEvent(stream->copies, stream->emptied, 0),
                        "waiting for the landing", error) &&
         som_cuda_check(send_arrays(self, chunk, stream->landing, stream->copies),
                        "streaming the rows", error) &&
         som_cuda_check(cudaEventRecord(stream->landed, stream->copies), "recording an event",
                        error);
}

static bool copy_to_view(cuda_fast *self, const fast_chunk *chunk, const char *from,
                         som_error *error) {
  chunk_array arrays[MOST_ARRAYS];
  bool ok = true;
  for (int index = list_arrays(self, chunk, arrays); ok && index-- > 0;)
    ok = fast_copy(self, arrays[index].in_view, from + arrays[index].offset, arrays[index].bytes,
                   error);
  return ok;
}

bool fast_enter_chunk(cuda_fast *self, int64_t index, som_error *error) {
  const fast_stream *stream = &self->stream;
  const fast_chunk *chunk = &stream->chunks[index];
  som_data rows = rows_of(self, chunk);
  fast_view *view = &self->view;
  view->rows = self->empties.given_rows = (int32_t)rows.rows;
  view->first_entry = rows.row_starts ? *rows.row_starts : 0;
  view->entries = som_data_entries(&rows);
  view->places = NULL;
  self->cuda.bmus = view->bmus;
  if (chunk->kept_at != FAST_NOT_KEPT)
    return copy_to_view(self, chunk, stream->kept + chunk->kept_at, error);
  return send(self, index, error) &&
         som_cuda_check(cudaStreamWaitEvent(self->cuda.stream, stream->landed, 0),
                        "waiting for the rows", error) &&
         copy_to_view(self, chunk, stream->landing, error) &&
         som_cuda_check(cudaEventRecord(stream->emptied, self->cuda.stream), "recording an event",
                        error);
}

bool fast_open_stream(cuda_fast *self, fast_chunk_plan plan, som_error *error) {
  fast_stream *stream = &self->stream;
  som_cuda *cuda = &self->cuda;
  stream->in_landing = NO_CHUNK;
  stream->chunks = fast_cut_chunks(&self->data, plan.size, &plan.kept_bytes, &stream->count, error);
  int64_t landing_bytes = fast_pack(self->data.row_starts != NULL, plan.size).end;
  /* The landing is first free once it has been cleared. */
  bool ok =
      stream->chunks && som_cuda_create_stream(cuda, &stream->copies, error) &&
      som_cuda_create_event(&stream->landed, error) &&
      som_cuda_create_event(&stream->emptied, error) &&
      som_cuda_allocate(cuda, &stream->landing, landing_bytes + plan.kept_bytes, error) &&
      som_cuda_check(cudaEventRecord(stream->emptied, cuda->stream), "recording an event", error);
  if (!ok)
    return false;
  stream->kept = stream->landing + landing_bytes;
  som_staging_expect(&cuda->staging, som_data_entries(&self->data) * (int64_t)sizeof(float));
  for (const fast_chunk *chunk = stream->chunks; ok && chunk < stream->chunks + stream->count;
       chunk++)
    ok = chunk->kept_at == FAST_NOT_KEPT ||
         som_cuda_check(send_arrays(self, chunk, stream->kept + chunk->kept_at, cuda->stream),
                        "uploading the data", error);
  return ok;
}

void fast_close_stream(cuda_fast *self) {
  fast_stream *stream = &self->stream;
  if (stream->copies)
    cudaStreamDestroy(stream->copies);
  if (stream->landed)
    cudaEventDestroy(stream->landed);
  if (stream->emptied)
    cudaEventDestroy(stream->emptied);
  free(stream->chunks);
  *stream = (fast_stream){0};
}

static bool search_chunk(cuda_fast *self, int64_t index, const som_step *step, som_error *error) {
  if (!fast_enter_chunk(self, index, error))
    return false;
  som_cuda_mark(&self->cuda, step, SOM_PHASE_COMMUNICATION);
  fast_ready_rows_again(self, self->stream.chunks[index].empty_rows);
  if (self->view.rows > 0 && self->method->copy_rows)
    self->method->copy_rows(self);
  fast_search_view(self, step);
  return true;
}

bool fast_stream_search(cuda_fast *self, som_error *error) {
  return fast_copy(self, self->stream.searched_codebook, self->view.codebook,
                   self->cuda.nodes * self->view.dims * (int64_t)sizeof(float), error);
}

bool fast_stream_accumulate(cuda_fast *self, const som_step *step, som_error *error) {
  som_cuda_start(&self->cuda, step);
  bool ok = fast_stream_search(self, error) &&
            som_cuda_check(cudaMemsetAsync(self->view.sums, 0,
                                           (size_t)fast_sums_length(self) * sizeof(double),
                                           self->cuda.stream),
                           "clearing", error);
  for (int64_t index = 0; ok && index < self->stream.count; index++)
    ok = search_chunk(self, index, step, error);
  return ok && som_cuda_finish(&self->cuda, step, error);
}

bool fast_stream_read_bmus(cuda_fast *self, int32_t *bmus, som_error *error) {
  const fast_stream *stream = &self->stream;
  float *codebook = self->view.codebook;
  self->view.codebook = stream->searched_codebook;
  bool ok = true;
  for (int64_t index = 0; ok && index < stream->count; index++) {
    const fast_chunk *chunk = &stream->chunks[index];
    ok = search_chunk(self, index, &(som_step){0}, error) && fast_list_bmus(self, error) &&
         som_cuda_check(cudaGetLastError(), "launching a kernel", error) &&
         (index + 1 == stream->count || send(self, index + 1, error)) &&
         som_cuda_read_bmus(self, bmus + chunk->first_row, chunk->rows, error);
  }
  self->view.codebook = codebook;
  return ok;
}
