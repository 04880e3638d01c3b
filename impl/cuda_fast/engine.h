/* cuda-fast's state, and what its files ask of each other. */
#ifndef SOM_CUDA_FAST_ENGINE_H
#define SOM_CUDA_FAST_ENGINE_H

#ifdef __cplusplus
#include <cuda_runtime.h>
#include <math.h>
#include <stdint.h>
extern "C" {
#endif

#include "impl/cuda/device.h"
#include "impl/cuda_fast/chunks.h"
#include "impl/cuda_fast/grouping.h"
#include "impl/fast/columns.h"
#include "impl/fast/smoothing.h"

enum { FAST_OLDEST_ARCHITECTURE = 75 }; /* as in build.mk */
enum { FAST_SHORT_COLUMNS = 128, FAST_MOST_QUEUED = 512 };

/* What every kernel is given. All pointers are to the card. */
typedef struct {
  som_grid grid;
  int32_t rows, dims, nodes;
  int32_t width; /* of a node's sums: dims of them, then one count, or with gaps one for each */
  bool cosine, has_gaps;
  bool skips_gaps;   /* in the search. By cosine, a gap is a zero there */
  bool adds_to_sums; /* which then hold those of earlier chunks */
  float scale;
  float *values;
  const int32_t *places;     /* of fast_empties, or NULL if no row is empty */
  const int64_t *row_starts; /* NULL for dense data; otherwise they start at `first_entry` */
  const int32_t *entry_columns;
  int64_t first_entry, entries;
  float *codebook, *centre;
  int32_t *bmus;
  double *sums;
  double *rounders;
  som_fast_column *columns;
} fast_view;

static inline void fast_expect_gaps(fast_view *view, bool has_gaps) {
  view->has_gaps = has_gaps;
  view->skips_gaps = has_gaps && !view->cosine;
  view->width = view->dims + (has_gaps ? view->dims : 1);
}

typedef struct {
  int32_t empty_rows, has_gaps, holes;
} fast_tally;

/* The pointers are NULL unless the settings allow empty rows. */
typedef struct {
  int32_t given_rows;
  int32_t *places; /* where each given row now is, or -1 if it is empty */
  int32_t *list;   /* the places to be filled; later, each given row's BMU */
  fast_tally *tally;
} fast_empties;

/* Nodes stand in slots along a curve over the grid, and rows are sorted by their BMU's slot. */
typedef struct {
  int32_t *slot_nodes;
  int4 *found;  /* by position: the row, its BMU's slot, and its rank among that slot's rows */
  int2 *placed; /* the row and its BMU's slot, in order of slot */
  int32_t *counts, *starts, *cursor;
} fast_sorting;

/* Dense rows of at most FAST_SHORT_COLUMNS. There is a tile to each 32 slots. */
typedef struct {
  int32_t steps, tiles;
  fast_sorting sorting;
  uint4 *fragments; /* of the tiles, and then of their balls, a tile to each 32 balls */
  uint4 *squares;   /* the same for the weights' squares, if gaps are skipped */
  float *biases, *sizes, *radii;
  float2 *points; /* for rows of one or two columns: each slot's weights, then each ball's centre */
} fast_tiles;

typedef struct {
  int32_t *slot_nodes, *node_slots;
} fast_slots;

/* Many dense rows on Hopper (groups.cuh). A row's position is its place in the float16 copy. */
typedef struct {
  int32_t steps, panel_nodes, panels;
  int32_t depth, stages; /* of the ring: the steps in a stage, and the stages */
  int32_t splits;        /* blocks that share a block of rows' panels */
  int32_t blocks;        /* that the screen runs in */
  int32_t list_length;   /* of each of its warps' lists of doubts */
  int32_t searches;
  bool prunes;
  fast_sorting sorting;
  int32_t *node_slots; /* of this search, as `sorting.slot_nodes` is */
  fast_slots by_curve;
  int32_t *likeness;   /* room to place the nodes of the first search otherwise, or NULL */
  int32_t *last_bmus;  /* or NULL, and then the sums are made from sorted rows */
  int32_t *order;      /* the row at each position, if the method prunes */
  uint4 *rows, *nodes; /* the panels of nodes, and then those of the anchors */
  float2 *row_sizes;   /* the squared length and the rounding error */
  void *panel_facts;
  unsigned *wanted; /* for each block of rows, a bit for each panel */
  unsigned *limits;
  int32_t *leaders;              /* the slot of a BMU that was never in doubt */
  unsigned long long *best_keys; /* complemented, so that 0 stands for none */
  struct fast_doubt *doubts;
  int32_t *doubt_counts;
  struct fast_survival *survival;
} fast_groups;

/* Longer dense rows, and the nodes, in float16. Each has its squared length and rounding error. If
 * gaps are skipped, as many steps again hold a row's marks and a node's squares. */
typedef struct {
  int32_t steps;
  uint4 *rows, *nodes;
  float2 *row_sizes, *node_sizes;
  float2 *bounds; /* the least that a row's leader can score, and the most that its BMU can */
  int32_t *doubt_counts, *doubts; /* for each panel of nodes, how many rows; and the rows */
  uint4 *candidates;              /* of each row in doubt */
  int32_t *last_bmus;
} fast_halves;

/* How few long rows are spread over the card. One launch takes `batch_rows` rows and all the nodes,
 * in at most `splits` stretches of columns. */
typedef struct {
  int32_t batch_rows, splits;
  float *products; /* by stretch, row and node. NULL if the rows are not few */
} fast_spread;

/* For sparse rows: the codebook with a column's weights together. Unless the search prunes, a
 * node's slot is its number, and the members from `tiles` on are not used. */
typedef struct {
  int32_t pitch;
  float *weights, *biases;
  int32_t tiles, tile_pitch;
  int32_t *slot_nodes, *node_tiles;
  float
      *extremes; /* for each column, a line of the tiles' greatest weights and one of their least */
  float *least_biases;
  int32_t *lowest_nodes;
} fast_transposed;

/* The Gaussian falloffs of epochs that one launch will run. */
typedef struct {
  int32_t count;
  float falloffs[FAST_MOST_QUEUED];
} fast_queue;

/* The rows, where they do not fit the card. Chunks are packed in `landing` and in `kept`. */
typedef struct {
  fast_chunk *chunks;
  int64_t count, in_landing; /* the chunk that was sent last */
  char *landing, *kept;
  cudaStream_t copies;
  cudaEvent_t landed, emptied; /* the landing's last chunk has arrived, and has been read */
  float *searched_codebook;    /* of the last search, as no room is kept for its BMUs */
} fast_stream;

/* A series of allocations, which stops at the first that fails. */
typedef struct {
  som_cuda *cuda;
  som_error *error;
  bool ok;
  bool only_counts; /* the bytes, and gives pointers to nothing */
  int64_t bytes;
} fast_memory;

typedef struct cuda_fast cuda_fast;

/* One way to find the BMUs and to bring the sums up to date with them. */
typedef struct {
  void (*lay_out)(cuda_fast *self, fast_memory *memory);
  bool (*prepare)(cuda_fast *self, som_error *error);
  void (*copy_rows)(cuda_fast *self); /* optional: follows `prepare`, and each new chunk */
  void (*accumulate)(cuda_fast *self, const som_step *step);
} fast_method;

struct cuda_fast {
  som_cuda cuda;
  som_fast_search search;
  fast_grouping grouping;
  bool overlaps; /* a kernel may start while the one before it ends */
  int shared_bytes;

  som_data data;
  bool streams; /* the view is then of one chunk */
  fast_stream stream;
  const fast_method *method;
  fast_view view;
  fast_empties empties;
  fast_tiles tiles;
  fast_groups groups;
  fast_halves halves;
  fast_spread spread;
  fast_transposed transposed;
  unsigned *extent_keys;
  double *totals, *shared_sums;
  float *smoothed, *factors;
  bool searched; /* the method's state describes an earlier epoch */

  bool resident, deferred; /* whole epochs fit one block; and this one's first half is waiting */
  fast_queue queue;

  som_survey survey;
  bool surveyed, exported;
  double *host_sums;
};

/* Searches the view's rows and adds them to the sums. Closes both phases, even with no row. */
static inline void fast_search_view(cuda_fast *self, const som_step *step) {
  if (self->view.rows > 0)
    self->method->accumulate(self, step);
  else
    som_cuda_mark(&self->cuda, step, SOM_PHASE_BMU);
  som_cuda_mark(&self->cuda, step, SOM_PHASE_UPDATE);
}

static inline int64_t fast_sums_length(const cuda_fast *self) {
  return self->cuda.nodes * self->view.width;
}

/* Lays the engine out for `data`, and copies as much of that as fits. */
bool fast_upload_rows(cuda_fast *self, som_error *error);

/* fast_close_stream also follows a failure, and takes an engine that does not stream. */
bool fast_open_stream(cuda_fast *self, fast_chunk_plan plan, som_error *error);
void fast_close_stream(cuda_fast *self);
/* Makes the view that of a chunk, with its rows as they were given. */
bool fast_enter_chunk(cuda_fast *self, int64_t index, som_error *error);
/* The hooks of an engine that streams. Its search only notes the codebook, and reading the BMUs
 * finds them, which spoils the sums. */
bool fast_stream_search(cuda_fast *self, som_error *error);
bool fast_stream_accumulate(cuda_fast *self, const som_step *step, som_error *error);
bool fast_stream_read_bmus(cuda_fast *self, int32_t *bmus, som_error *error);

extern const fast_method fast_short_method, fast_long_method, fast_sparse_method;
extern const fast_method fast_group_method;
/* Whether the card can run that method on these dense rows, and the options or their shape ask. */
bool fast_takes_groups(const cuda_fast *self);

/* `pointer` is the address of a pointer. */
void fast_take(fast_memory *memory, void *pointer, int64_t count, int64_t size);
bool fast_copy(cuda_fast *self, void *to, const void *from, int64_t bytes, som_error *error);

/* One of its kernels, for som_cuda_can_run. */
const void *fast_probe_kernel(void);
/* Whether this build's kernels can wait for each other on the card. */
bool fast_can_overlap(void);
void fast_lay_out_empties(cuda_fast *self, fast_memory *memory);
/* Scales the view's rows for cosine, finds out whether they have gaps, and takes out the empty
 * ones. The second does the same without a wait, for rows that were tallied before. */
bool fast_ready_rows(cuda_fast *self, fast_tally *found, som_error *error);
void fast_ready_rows_again(cuda_fast *self, int32_t empty_rows);
/* Makes `cuda.bmus` those of the rows as they were given. */
bool fast_list_bmus(cuda_fast *self, som_error *error);
/* Does nothing unless the metric is cosine. */
void fast_scale_nodes(cuda_fast *self);
/* Fills the survey from this engine's rows, and leaves their centre on the card. A column with no
 * value has extents of minus infinity. */
bool fast_survey(cuda_fast *self, som_error *error);

/* Whether long rows are too few to fill the card, so that the long method spreads their nodes and
 * columns over it too. Never if `search` is forced. It needs the view's rows, dims and nodes. */
bool fast_has_few_rows(const cuda_fast *self);

/* Bring the sums up to date: from nothing, or by the rows whose BMU is not their last. */
void fast_sum_sorted(cuda_fast *self, const fast_sorting *sorting);
void fast_sum_changes(cuda_fast *self, const int32_t *last_bmus);
/* All but `slot_nodes`. */
void fast_lay_out_sorting(const fast_view *view, fast_sorting *sorting, fast_memory *memory);

void fast_lay_out_smoothing(cuda_fast *self, fast_memory *memory);
void fast_smooth(cuda_fast *self, const double *sums, som_neighbourhood around);

bool fast_fits_one_block(const fast_view *view);
void fast_run_queue(cuda_fast *self);

#ifdef __cplusplus
}
#endif

#endif
