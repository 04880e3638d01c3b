/* The one interface that every variant fills. impl/api owns the schedule and the clock, and the
 * harness owns the first codebook and the judgement of the last. */
#ifndef SOM_H
#define SOM_H

#include <stdbool.h>
#include <stdint.h>

#define SOM_MAX_STIMULI 32
#define SOM_MAX_OPTIONS 32
#define SOM_LEAST_DENOMINATOR 1e-20

/* Unsupported means "cannot run here or on this problem", which skips a cell and fails none. */
typedef struct {
  enum { SOM_FAILED, SOM_UNSUPPORTED, SOM_CANCELLED } kind;
  char message[512];
} som_error;

typedef struct {
  int32_t width, height;
  bool hex, toroid;
} som_grid;

typedef struct {
  double first, last;
} som_range;

/* Each has its names beside it, in the same order, as experiments and jobs spell them. */
typedef enum { SOM_BATCH, SOM_ONLINE } som_algorithm;
#define SOM_ALGORITHM_NAMES "batch|online"
typedef enum { SOM_EUCLIDEAN, SOM_MANHATTAN, SOM_COSINE } som_metric;
#define SOM_METRIC_NAMES "euclidean|manhattan|cosine"
typedef enum { SOM_GAUSSIAN, SOM_BUBBLE } som_kernel;
#define SOM_KERNEL_NAMES "gaussian|bubble"
typedef enum { SOM_LINEAR, SOM_EXPONENTIAL, SOM_BELL } som_decay;
#define SOM_DECAY_NAMES "linear|exponential|bell"
#define SOM_GRID_NAMES "rect|hex"

/* Exactly one of `epochs` and `steps` is positive. */
typedef struct {
  som_grid grid;
  som_algorithm algorithm;
  som_metric metric;
  som_kernel kernel;
  som_decay decay;
  bool cutoff;
  bool ignore_missing; /* a NaN in the data is a gap in its row; otherwise there is none */
  double width;
  som_range radius, rate;
  int64_t epochs, steps, stimuli;
} som_config;

/* Row-major, or compressed sparse rows when `row_starts` is set. A shard's need not start at 0. */
typedef struct {
  int64_t rows, dims;
  const float *values;
  const int64_t *row_starts;
  const int32_t *columns;
} som_data;

typedef struct {
  char name[32], value[96];
} som_option;

/* Holds no pointer, so ranks receive it whole and no setting can be left behind. */
typedef struct {
  som_config config;
  int64_t rows, dims;
  int device;
  int place; /* among the engines of its host, from 0: which share of a divided device is its own */
  int cores; /* its share of those that it may run on, where ranks share them; otherwise 0 */
  bool maps_shards; /* the variant reads its rows from the files that `locate` names */
  som_option options[SOM_MAX_OPTIONS];
} som_problem;

/* With q four times the squared grid distance, h is exp(-q * falloff) up to `reach`, then 0. */
typedef struct {
  som_grid grid;
  int64_t reach;
  double falloff;
} som_neighbourhood;

/* DISTANCE is used only where distances have a kernel of their own; otherwise they are in BMU. */
typedef enum {
  SOM_PHASE_DISTANCE,
  SOM_PHASE_BMU,
  SOM_PHASE_UPDATE,
  SOM_PHASE_COMMUNICATION,
  SOM_PHASE_COUNT
} som_phase;
#define SOM_PHASE_NAMES "distance|bmu|update|communication"

/* One batch epoch, or one online step over `rows`. `phases` is set only in untimed runs, where
 * the engine adds seconds to it and may wait for its device to do so. */
typedef struct {
  som_neighbourhood neighbourhood;
  double rate;
  int64_t count, rows[SOM_MAX_STIMULI];
  double *phases;
} som_step;

typedef enum { SOM_FLOAT32, SOM_FLOAT64 } som_number;

/* Partial sums in host memory. Their layout is the engine's own; they add element by element. */
typedef struct {
  som_number type;
  int64_t length;
  void *values;
} som_sums;

static inline int64_t som_sums_bytes(som_sums sums) {
  return sums.length * (int64_t)(sums.type == SOM_FLOAT32 ? sizeof(float) : sizeof(double));
}

/* The same on a CUDA device. `own` is complete once the work now in `stream` is, and the caller
 * only reads it, unless `total` is the same buffer. What fills `total` must end before the stream's
 * next work starts, and so must whatever reads `own`. */
typedef struct {
  som_sums own;
  void *total, *stream;
  int device;
} som_device_sums;

/* Adds sums over the ranks, and gives each the same bytes in `total`, which may be `own.values`. It
 * takes host memory, or else device memory and a stream in which to queue its work. */
typedef struct {
  bool (*reduce)(void *context, som_sums own, void *total, void *stream, som_error *error);
  void *context;
  bool on_host;
} som_reducer;

/* Adds the sums that one process's engines lend. `parts` has an entry for each device. */
typedef struct {
  /* Untimed. `ranks` has no `reduce` if there are no others. It leaves the first device selected.
   * `destroy` also follows a failed create that set *adder. */
  bool (*create)(void **adder, const int *devices, int count, som_reducer ranks, som_error *error);
  void (*destroy)(void *adder);
  /* Once a run, before `add`: takes the memory that sums of this length need. */
  bool (*prepare)(void *adder, const som_device_sums *parts, som_error *error);
  /* Gives every `total` the same bytes. It waits only for a reducer on the host. */
  bool (*add)(void *adder, const som_device_sums *parts, som_error *error);
} som_adder;

/* The files that the data is mapped from. The arrays that dense data lacks have an empty path. */
typedef struct {
  struct som_file {
    char path[4096];
    int64_t offset; /* of the array's first item */
  } values, row_starts, columns;
} som_files;

/* What engines that each hold a shard must agree on: how many rows there are in all, and each
 * column's greatest value followed by each column's greatest negated value. */
typedef struct {
  int64_t rows;
  float *extents;
} som_survey;

/* What an engine says about how it runs. It may update them for as long as it lives. */
typedef struct {
  char device[128], bus[32], library[160], memory[16];
  bool shared_gpu, oversubscribed;
  bool software_renderer; /* a GPU's method, run by the CPU */
  int partition;          /* its multiprocessors, if it has only part of the card */
  int64_t reduce_bytes, broadcast_bytes, device_bytes;
} som_facts;

typedef struct som_variant som_variant;
/* Finds another variant of this program by name. */
typedef const som_variant *som_lookup(const char *name, som_error *error);

/* A run is: wait, upload, write_codebook, prepare, the steps or searches, a read, release. Hooks
 * may queue work and return; those that read wait for it. A hook marked optional may be NULL. What
 * a variant can do is in its descriptor (core/descriptor.h), and it is asked for nothing else. */
struct som_variant {
  /* Optional: they bracket the program's life. `enter` returns false in a process that only served
   * another one, such as any MPI rank but the first, and has now finished. */
  bool (*enter)(som_lookup *find);
  void (*leave)(void);
  int (*device_count)(void); /* optional: GPUs in sight */

  /* Untimed: contexts and compilation. `destroy` also follows a failed create that set *engine. */
  bool (*create)(void **engine, const som_problem *problem, som_facts *facts, som_error *error);
  void (*destroy)(void *engine);

  /* Optional and untimed, and only with `maps_shards`: the rows' files. `upload` then ignores its
   * `data`. Sparse rows are to be expanded unless `keeps_sparse`. */
  bool (*locate)(void *engine, const som_files *files, bool keeps_sparse, som_error *error);

  /* `data` outlives the run. `release` also follows a failed upload. */
  bool (*upload)(void *engine, const som_data *data, som_error *error);
  /* Optional. If it was asked for, `prepare` uses the survey as the caller left it. */
  bool (*survey)(void *engine, som_survey **survey, som_error *error);
  bool (*prepare)(void *engine, som_error *error); /* optional */
  bool (*wait)(void *engine, som_error *error);    /* optional */
  void (*release)(void *engine);                   /* optional */

  bool (*write_codebook)(void *engine, const float *codebook, som_error *error);
  bool (*read_codebook)(void *engine, float *codebook, som_error *error);
  /* Optional: these whole pages will hold the codebook in every epoch, until `destroy`. */
  bool (*pin)(void *engine, void *memory, int64_t bytes, som_error *error);
  /* Of the last step: one for each row of the data (batch) or of the step (online). */
  bool (*read_bmus)(void *engine, int32_t *bmus, int64_t count, som_error *error);

  /* Batch. `search` finds the BMUs alone; a run that searches does not accumulate. `export_sums` is
   * optional, and after it `apply` uses the sums as the caller left them. So is `lend_sums`, which
   * does not wait, and after which `apply` uses `total`. It comes with an `adder`, and is first
   * called after `prepare`, for the buffers alone. */
  bool (*search)(void *engine, const som_step *step, som_error *error);
  bool (*accumulate)(void *engine, const som_step *step, som_error *error);
  bool (*export_sums)(void *engine, som_sums *sums, som_error *error);
  bool (*lend_sums)(void *engine, som_device_sums *sums, som_error *error);
  const som_adder *adder;
  bool (*apply)(void *engine, const som_step *step, som_error *error);

  /* Online. */
  bool (*step)(void *engine, const som_step *step, som_error *error);
};

#endif
