#include "impl/cuda_fast/chunks.h"

#include "impl/core/data.h"
#include "impl/core/support.h"

enum { ALIGNMENT = 256, LEAST_ROWS = 256, FORCED_CHUNKS = 5, FORCED_KEPT_CHUNKS = 2 };
/* A larger chunk's copy is no faster. */
enum { MOST_BYTES = 256 << 20 };
/* Larger chunks get at most one part in so many of the spare room. The rest keeps rows. */
enum { PARTS_OF_SPARE_ROOM = 4 };

fast_packing fast_pack(bool sparse, fast_chunk_size size) {
  int64_t values = som_round_up(size.entries * (int64_t)sizeof(float), ALIGNMENT);
  if (!sparse)
    return (fast_packing){values, values, values};
  int64_t row_starts = som_round_up((size.rows + 1) * (int64_t)sizeof(int64_t), ALIGNMENT);
  return (fast_packing){values, 2 * values, 2 * values + row_starts};
}

static int64_t packed_bytes(const som_data *data, fast_chunk_size size) {
  return fast_pack(data->row_starts != NULL, size).end;
}

/* Room for so many rows of the mean length, and for any one row. */
static fast_chunk_size size_for(const som_data *data, int64_t rows, int64_t longest) {
  return (fast_chunk_size){
      rows, som_max(rows * som_divide_up(som_data_entries(data), data->rows), longest)};
}

fast_chunk_plan fast_plan_chunks(const som_data *data, int64_t room, bool forced,
                                 fast_chunk_needs *needs, void *context) {
  int64_t longest = som_data_longest_row(data);
  int64_t all_bytes = packed_bytes(data, (fast_chunk_size){data->rows, som_data_entries(data)});
  int64_t most_rows = som_divide_up(
      data->rows, som_max(som_divide_up(all_bytes, MOST_BYTES), forced ? FORCED_CHUNKS : 1));
  fast_chunk_size least = size_for(data, som_min(LEAST_ROWS, most_rows), longest);
  fast_chunk_plan plan = {.least_bytes = needs(context, least) + packed_bytes(data, least)};
  int64_t allowed = plan.least_bytes + (room - plan.least_bytes) / PARTS_OF_SPARE_ROOM;
  /* More rows may take less memory, by another method, so this does not bisect. */
  for (int64_t rows = most_rows;; rows = som_max(rows - som_divide_up(rows, 8), least.rows)) {
    plan.size = size_for(data, rows, longest);
    plan.kept_bytes = room - needs(context, plan.size) - packed_bytes(data, plan.size);
    if (rows == least.rows || room - plan.kept_bytes <= allowed)
      break;
  }
  if (forced)
    plan.kept_bytes = som_min(plan.kept_bytes, FORCED_KEPT_CHUNKS * packed_bytes(data, plan.size));
  return plan;
}

/* The most rows from `first` on that the size holds. */
static int64_t rows_from(const som_data *data, int64_t first, fast_chunk_size size) {
  int64_t fitting = 1, most = som_min(size.rows, data->rows - first);
  while (fitting < most) {
    som_data tried = som_data_slice(data, first, (fitting + most + 1) / 2);
    if (som_data_entries(&tried) <= size.entries)
      fitting = tried.rows;
    else
      most = tried.rows - 1;
  }
  return fitting;
}

static int64_t bytes_from(const som_data *data, int64_t first, int64_t rows) {
  som_data slice = som_data_slice(data, first, rows);
  return packed_bytes(data, (fast_chunk_size){rows, som_data_entries(&slice)});
}

/* The kept chunks are spread evenly, so that the card searches them while the others arrive. */
fast_chunk *fast_cut_chunks(const som_data *data, fast_chunk_size size, int64_t *kept_bytes,
                            int64_t *count, som_error *error) {
  int64_t all_bytes = 0, room = *kept_bytes;
  *count = 0;
  for (int64_t first = 0, rows = 0; first < data->rows; first += rows, ++*count) {
    rows = rows_from(data, first, size);
    all_bytes += bytes_from(data, first, rows);
  }
  fast_chunk *chunks = som_allocate(*count, sizeof *chunks, error);
  *kept_bytes = 0;
  for (int64_t index = 0, first = 0, seen = 0; chunks && index < *count; index++) {
    int64_t rows = rows_from(data, first, size), bytes = bytes_from(data, first, rows);
    seen += bytes;
    double share = (double)room * ((double)seen / (double)all_bytes);
    bool kept = (double)(*kept_bytes + bytes) <= share;
    chunks[index] = (fast_chunk){first, rows, kept ? *kept_bytes : FAST_NOT_KEPT, 0};
    *kept_bytes += kept ? bytes : 0;
    first += rows;
  }
  return chunks;
}
