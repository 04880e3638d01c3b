/* How data that does not fit the card is cut into chunks, and which of them stay there. */
#ifndef SOM_CUDA_FAST_CHUNKS_H
#define SOM_CUDA_FAST_CHUNKS_H

#include "impl/som.h"

typedef struct {
  int64_t rows, entries;
} fast_chunk_size;

enum { FAST_NOT_KEPT = -1 };

typedef struct {
  int64_t first_row, rows;
  int64_t kept_at;    /* its first byte among the kept ones, or FAST_NOT_KEPT */
  int32_t empty_rows; /* which the survey finds */
} fast_chunk;

/* Where a chunk's arrays lie when they are packed together, in bytes. The values come first. */
typedef struct {
  int64_t columns, row_starts, end;
} fast_packing;

fast_packing fast_pack(bool sparse, fast_chunk_size size);

/* The bytes of the card's memory that a search of chunks of this size takes. */
typedef int64_t fast_chunk_needs(void *context, fast_chunk_size size);

typedef struct {
  fast_chunk_size size; /* that no chunk exceeds */
  int64_t least_bytes;  /* if the room is less, the rest means nothing */
  int64_t kept_bytes;   /* the most that the kept chunks may take */
} fast_chunk_plan;

/* Shares out `room` bytes between the search, one chunk that is arriving, and the kept chunks. With
 * `forced`, even the smallest data has several chunks, of which most are not kept. */
fast_chunk_plan fast_plan_chunks(const som_data *data, int64_t room, bool forced,
                                 fast_chunk_needs *needs, void *context);

/* The caller frees them. `*kept_bytes` becomes what the kept ones take. NULL on an error. */
fast_chunk *fast_cut_chunks(const som_data *data, fast_chunk_size size, int64_t *kept_bytes,
                            int64_t *count, som_error *error);

#endif
