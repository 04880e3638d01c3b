/* cpu-fast's state, and what its files ask of each other. A function marked "together" is called by
 * every thread of the team, and returns when all its work is done. */
#ifndef SOM_CPU_FAST_ENGINE_H
#define SOM_CPU_FAST_ENGINE_H

#include "impl/cpu_fast/amx_kernels.h"
#include "impl/cpu_fast/kernels.h"

#include <pthread.h>

enum { MOST_LEVELS = 8 };

typedef struct cpu_fast cpu_fast;
typedef struct cpu_buffer cpu_buffer;
typedef struct kept_tiles kept_tiles;
typedef struct amx_desk amx_desk;
typedef struct bearing bearing;
typedef struct online_report online_report;

/* A row whose BMU changed. `from` is negative if it had none. */
typedef struct {
  int32_t row, from, to;
} mover;

/* The codebook for dense rows. Nodes stand in slots along the grid's curve. Level 0 has a tile for
 * each sixteen of them, and each level above has a lane for the ball around each tile below. */
typedef struct {
  int levels;
  int64_t lines;               /* of a tile */
  int64_t counts[MOST_LEVELS]; /* of tiles */
  tile_line *tiles[MOST_LEVELS];
  int32_t *slot_nodes, *node_slots;
  float rounding, slack; /* of the deciding distance; and of that and a product together */
} node_tree;

/* A point is beyond a cut if its squared distance to `near` exceeds that to `far` by `side`. */
typedef struct {
  const float *near, *far;
  float side;
} cut;

/* The rows in order of the slot that they meet first, without its last `shift` bits. */
typedef struct {
  int32_t *order, *starts;
  int shift;
} sorted_rows;

/* Pruning by balls, and how well it has been working. */
typedef struct {
  sorted_rows sorted;
  cut *cuts; /* for the first epoch, or NULL: the one before each tile */
  float *sides;
  bearing *bearings; /* on a circle, or NULL: the nodes in order, and the tile of each row */
  int32_t *homes;
  int resting; /* epochs until it is tried again */
} ball_pruning;

/* Pruning by memory: how far each row was from each tile, and how far the tiles have moved since.
 */
typedef struct {
  float *gaps, *drifts, *last_codebook;
} drift_pruning;

/* Smoothing a thin map by strands (thin.h). */
typedef struct {
  int32_t *winners, *starts; /* strand by strand, the members that won rows */
  double *weights;           /* by the distance along a strand */
  tile_line *mixed;          /* these three have an entry for each thread and place */
  bool *is_mixed;
  int32_t *places;
} thin_smoothing;

/* Online training (online.h). It has begun once the map has its tiles. */
typedef struct {
  online_map map;
  int threads, room, queued;
  som_step *queue;
  online_report *reports;        /* of two steps, for each thread */
  float *copies;                 /* likewise, of rows that cannot be used as they are stored */
  int32_t bmus[SOM_MAX_STIMULI]; /* of the last step */
} online_training;

/* axes.h */
typedef struct {
  int64_t count, width; /* the width is the count, rounded up to whole lines */
  double *columns;      /* for each column, every axis's share of it */
  double *room;
  float error; /* of a shadow, as a share of its point's length */
} principal_axes;

/* shadows.c */
typedef struct {
  cpu_fast *engine;
  float *rows, *tried;
  bool forced, chosen, has_rows;
  int resting; /* epochs until they are tried again */
  int64_t survivors;
} shadow_search;

/* Of one search by AMX. */
typedef struct {
  int64_t reached, scanned; /* rows x tiles: whose ball reaches the row; and that were multiplied */
  int64_t compared;         /* rows x nodes */
  bool are_telling;         /* they are new, and not of the first codebook */
} amx_counts;

/* amx_search.h */
typedef struct {
  const amx_kernels *kernels; /* or NULL */
  bool forced, overflows;
  amx_map map;
  sorted_rows sorted;
  int bands;       /* of a block */
  amx_desk *desks; /* NULL unless this run uses AMX */
  amx_counts counts;
  int64_t resting, last_rest; /* epochs until it is tried again, and how many those were at first */
} amx_search;

/* Where the sums are small, each thread gathers its changes to them apart (sums.c). */
typedef struct {
  double *sums;  /* or NULL */
  bool *changed; /* for each thread and node */
} own_changes;

/* windows.c. Unless memory is short, one window has all the rows. */
typedef struct {
  som_data all;
  int32_t *bmus;           /* of all the rows */
  int64_t most_rows, rows; /* of a window: as planned, and in this run */
  int64_t first;           /* of the one in hand */
  som_data ahead;
  pthread_t reader;
  bool is_reading;
} row_windows;

struct cpu_fast {
  som_problem problem;
  som_facts *facts;
  const kernel_set *kernels;
  som_fast_search search;
  int most_threads, threads;
  int64_t nodes, dims;
  float *codebook;

  /* The window in hand. By cosine, `data` is a copy at unit length with 0 for each gap. Otherwise
   * it is `given`. */
  som_data given, data;
  row_windows windows;
  float *unit_room;
  bool *empty_room;
  bool cosine;
  bool *empty_rows; /* by cosine, if there are any. Their BMU is 0 throughout, so they never move */
  bool has_gaps, skips_gaps; /* in `given`, for the sums; and in `data`, for the search */
  /* The kernel for a row of `data` and a point. */
  float (*row_distance)(const float *a, const float *b, int64_t dims, float scale,
                        float *differences);
  som_survey survey;
  bool surveyed, searched, exported;
  bool flushes; /* subnormal results are taken as 0 */
  som_fast_scales scales;
  float *means;
  int32_t *bmus; /* before a row has one, the complement of the tile to try first */
  mover *movers;
  int64_t mover_count;
  bool keeps_sums;            /* in this search */
  bool *claims;               /* for each node: a thread is changing its sums */
  double *sums, *shared_sums; /* for each node, dims sums and then the count */
  int64_t to_counts; /* with gaps, from a sum to the number of rows that have its column; or 0 */
  own_changes own;

  node_tree tree;
  ball_pruning balls;
  drift_pruning drift;
  principal_axes axes;
  shadow_search shadows;
  amx_search amx;
  cpu_fast *whole;      /* in the engine of the shadows, that of the rows; otherwise NULL */
  int64_t screened;     /* rows x tiles, in this epoch */
  double last_screened; /* tiles a row, in the last epoch that it searched after the first; or 0 */
  int block_rows;
  float *block_values;
  int32_t *block_gaps;
  kept_tiles *kept;

  tile_line *transposed, *biases;

  bool slab_a_thread, by_strands;
  tile_line *planes, *lines;
  float *factors, *denominators;
  tile_line *slab_denominators; /* with gaps: one for each weight of a slab */
  bool *row_has_winners;        /* for each grid row: whether any of its nodes is a BMU */
  thin_smoothing thin;

  online_training online;

  cpu_buffer *last_buffer;
};

/* Zeroed and aligned memory that lasts until the run ends. `pointer` is the address of a pointer.
 */
bool cpu_take(cpu_fast *self, void *pointer, int64_t count, size_t size, som_error *error);
void cpu_give_back(cpu_fast *self);

/* Has this thread take subnormal results as 0, or not. Returns the earlier setting. */
bool cpu_flush_subnormals(bool on);

void windows_plan(cpu_fast *self); /* by the memory that is left now */
void windows_begin(cpu_fast *self, const som_data *data);
/* Makes `given`, `data` and `bmus` those of the window that starts at this row. */
void windows_enter(cpu_fast *self, int64_t first);
void windows_stop_reading(cpu_fast *self);
static inline bool cpu_has_windows(const cpu_fast *self) {
  return self->windows.rows < self->windows.all.rows;
}

/* Looks for gaps in all the rows, and by cosine makes room to scale a window of them. */
bool cpu_prepare_rows(cpu_fast *self, som_error *error);
void cpu_scale_rows(cpu_fast *self); /* of the window in hand, if by cosine */
static inline bool cpu_row_is_empty(const cpu_fast *self, int64_t row) {
  return self->empty_rows && self->empty_rows[row];
}

/* The sum that decides between nodes. */
static inline float cpu_distance(const cpu_fast *self, int64_t row, int64_t node) {
  return self->row_distance(self->data.values + row * self->dims,
                            self->codebook + node * self->dims, self->dims, self->scales.scale,
                            NULL);
}

/* Prepares this engine's rows, and fills the survey and the means from them. */
bool cpu_survey(cpu_fast *self, som_error *error);

bool cpu_prepare_search(cpu_fast *self, som_error *error); /* of its own rows, without shadows */
void cpu_search_own_rows(cpu_fast *self);                  /* together */
int64_t shadows_count_axes(const cpu_fast *self);          /* 0 where the shape cannot gain */
bool shadows_prepare(cpu_fast *self, som_error *error);
void shadows_follow_rows(cpu_fast *self); /* to another window */
void shadows_search(cpu_fast *self);      /* together: the shadows or else the rows */
bool cpu_prepare_dense(cpu_fast *self, som_error *error);
bool cpu_plan_dense(cpu_fast *self, som_error *error); /* before each search */
void cpu_search_dense(cpu_fast *self);                 /* together */
bool cpu_prepare_sparse(cpu_fast *self, som_error *error);
void cpu_search_sparse(cpu_fast *self); /* together */

bool cpu_prepare_moves(cpu_fast *self, som_error *error);
/* Records the new BMUs of some rows. Threads may call it at once. */
void cpu_note_movers(cpu_fast *self, const mover *movers, int count);
/* Records a row's BMU and moves it in the sums at once, unless another thread is in the way. */
void cpu_try_to_move(cpu_fast *self, int32_t row, int32_t to);
void cpu_move_rows(cpu_fast *self); /* together */

bool cpu_prepare_smoothing(cpu_fast *self, som_error *error);
void cpu_smooth(cpu_fast *self, const double *sums, som_neighbourhood around); /* together */

#endif
