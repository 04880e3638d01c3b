/* Chooses a method from the data's form and shape, and takes the card's memory for it. */
#include "impl/core/data.h"
#include "impl/core/support.h"
#include "impl/cuda_fast/engine.h"
#include "impl/cuda_fast/streaming.h"

static const fast_method *choose_method(const cuda_fast *self, bool allows_groups) {
  if (self->data.row_starts)
    return &fast_sparse_method;
  if (allows_groups && fast_takes_groups(self))
    return &fast_group_method;
  return self->view.dims <= FAST_SHORT_COLUMNS ? &fast_short_method : &fast_long_method;
}

static void lay_out(cuda_fast *self, fast_chunk_size size, bool allows_groups,
                    fast_memory *memory) {
  const som_config *config = &self->cuda.problem.config;
  bool sparse = self->data.row_starts != NULL;
  int64_t dims = self->data.dims;
  fast_view *view = &self->view;
  *view = (fast_view){.grid = config->grid,
                      .rows = (int32_t)size.rows,
                      .dims = (int32_t)dims,
                      .nodes = (int32_t)self->cuda.nodes,
                      .cosine = config->metric == SOM_COSINE,
                      .adds_to_sums = self->streams,
                      .first_entry = sparse ? *self->data.row_starts : 0,
                      .entries = size.entries};
  fast_expect_gaps(view, config->ignore_missing && !sparse); /* for room, until the rows are seen */
  self->method = choose_method(self, allows_groups);
  fast_take(memory, &view->values, view->entries, sizeof(float));
  if (sparse) {
    fast_take(memory, &view->row_starts, size.rows + 1, sizeof(int64_t));
    fast_take(memory, &view->entry_columns, view->entries, sizeof(int32_t));
  }
  fast_take(memory, &view->codebook, view->nodes * dims, sizeof(float));
  if (self->streams)
    fast_take(memory, &self->stream.searched_codebook, view->nodes * dims, sizeof(float));
  fast_take(memory, &view->centre, dims, sizeof(float));
  fast_take(memory, &view->bmus, view->rows, sizeof(int32_t));
  fast_take(memory, &view->sums, fast_sums_length(self), sizeof(double));
  fast_take(memory, &view->rounders, dims, sizeof(double));
  fast_take(memory, &view->columns, view->width, sizeof(som_fast_column));
  fast_take(memory, &self->extent_keys, 2 * dims, sizeof(unsigned));
  fast_take(memory, &self->totals, 3 * dims, sizeof(double));
  fast_lay_out_empties(self, memory);
  fast_lay_out_smoothing(self, memory);
  self->method->lay_out(self, memory);
  self->cuda.codebook = view->codebook;
  self->cuda.bmus = view->bmus;
}

static bool take_memory(cuda_fast *self, fast_chunk_size size, bool allows_groups,
                        som_error *error) {
  fast_memory memory = {&self->cuda, error, .ok = true};
  lay_out(self, size, allows_groups, &memory);
  return memory.ok;
}

static int64_t count_memory(cuda_fast *self, fast_chunk_size size, bool allows_groups) {
  fast_memory memory = {.ok = true, .only_counts = true};
  lay_out(self, size, allows_groups, &memory);
  return memory.bytes;
}

/* With room for the totals too, which an engine that shares its map takes later. */
static bool all_rows_fit(cuda_fast *self, fast_chunk_size all, bool allows_groups) {
  int64_t bytes = count_memory(self, all, allows_groups);
  return som_cuda_has_room(&self->cuda, bytes + fast_sums_length(self) * (int64_t)sizeof(double));
}

static int64_t chunk_needs(void *engine, fast_chunk_size size) {
  return count_memory(engine, size, true);
}

static bool upload_in_chunks(cuda_fast *self, som_error *error) {
  self->streams = true;
  int64_t room = som_cuda_room(&self->cuda);
  fast_chunk_plan plan =
      fast_plan_chunks(&self->data, room, fast_must_stream(&self->cuda.problem), chunk_needs, self);
  if (plan.least_bytes > room)
    return som_cuda_lacks_room(&self->cuda, "this map, even with its rows streamed,",
                               plan.least_bytes, error);
  return take_memory(self, plan.size, true, error) && fast_open_stream(self, plan, error);
}

/* The groups need the most memory, so where they do not fit, another method still may. */
bool fast_upload_rows(cuda_fast *self, som_error *error) {
  if (fast_must_stream(&self->cuda.problem))
    return upload_in_chunks(self, error);
  self->streams = false;
  fast_chunk_size all = {self->data.rows, som_data_entries(&self->data)};
  bool allows_groups = all_rows_fit(self, all, true);
  if (!allows_groups && (self->grouping == FAST_GROUPS_ALWAYS || !all_rows_fit(self, all, false)))
    return upload_in_chunks(self, error);
  const fast_view *view = &self->view;
  return take_memory(self, all, allows_groups, error) &&
         som_cuda_copy_rows(&self->cuda, view->values, view->entry_columns, view->row_starts,
                            &self->data, error);
}
