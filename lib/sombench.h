/* libsombench: trains self-organizing maps on the CPU or an NVIDIA GPU, and places rows on them.
 *
 *   cc program.c $(pkg-config --cflags --libs sombench)
 *
 * All memory is the caller's, and none is kept after a call. The library never prints or exits, and
 * installs no signal handler. Any number of threads may call it at once.
 * On a CPU with AMX it may ask Linux for that unit. An alternate signal stack that the process
 * installs afterwards must then have sysconf(_SC_SIGSTKSZ) bytes.
 *
 * A codebook is map_width x map_height nodes, each of `columns` floats. Node n is at x =
 * n % map_width and y = n / map_width.
 *
 * Each struct starts with its own size. Later releases only add members at the end, so a program
 * keeps working without being compiled again. */
#ifndef SOMBENCH_H
#define SOMBENCH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  SOMBENCH_OK = 0,
  SOMBENCH_INVALID = 1,     /* a setting, the data or the codebook is wrong */
  SOMBENCH_UNSUPPORTED = 2, /* the named variant cannot run here, or on this problem */
  SOMBENCH_CANCELLED = 3,   /* by `progress` */
  SOMBENCH_FAILED = 4       /* out of memory, or a device's error */
} sombench_status;

/* What went wrong in this thread's last call that did not return SOMBENCH_OK. */
const char *sombench_error(void);

/* The release, such as "0.1.0". */
const char *sombench_version(void);

/* Dense: `values` is rows x columns, a row after a row, and the last two members are NULL.
 * Sparse (CSR): row r is the entries from row_starts[r] to before row_starts[r + 1], in rising
 * order of their columns. row_starts[0] is 0. */
typedef struct {
  size_t size; /* sizeof(sombench_data) */
  int64_t rows, columns;
  const float *values;
  const int64_t *row_starts;
  const int32_t *entry_columns;
} sombench_data;

/* Called on the caller's thread, up to four times a second, between epochs, online steps or
 * batches of rows. Anything but 0 cancels the call. */
typedef int sombench_progress(void *context, int64_t done, int64_t total);

/* Start from sombench_defaults. The names, choices and defaults (the first given) are those of
 * `sombench train`, but for `missing`. */
typedef struct {
  size_t size;

  /* The map. Every function reads these. */
  int32_t map_width, map_height; /* 10 x 10 */
  const char *grid;              /* "rect" or "hex" */
  const char *metric;            /* "euclidean", "manhattan" or "cosine" */
  const char *missing;           /* "error" refuses NaN; "ignore" uses the columns a row has */
  int32_t toroid;                /* 0, or 1 to wrap both axes */

  /* Training. */
  int32_t cutoff;              /* 0, or 1 to zero the Gaussian outside the radius */
  const char *algorithm;       /* "batch" or "online" */
  const char *kernel;          /* "gaussian" or "bubble" */
  const char *decay;           /* "linear", "exponential" or "bell" */
  double width;                /* 1: the Gaussian's, in radii */
  double radius[2];            /* first and last; 0, 0 means from half the shorter side to 1 */
  int64_t epochs;              /* 10 */
  int64_t seed;                /* 1 */
  const char *init;            /* "sample", "random" or "pca" */
  const float *first_codebook; /* NULL, or the codebook to start from in place of `init` */

  /* Online training alone. */
  double rate[2];    /* 0.4, 0.01 */
  int64_t steps;     /* 0, or so many steps in place of `epochs` */
  int64_t stimuli;   /* 1: rows to a step */
  const char *order; /* "shuffle" or "sequential" */

  /* How it runs. */
  const char *variant; /* NULL: the fastest of "cuda-fast", "cuda-naive", "cpu-fast", "serial" */
  int32_t threads;     /* 0: as many as OpenMP offers */
  int32_t device;      /* 0: the GPU's number */
  sombench_progress *progress; /* NULL */
  void *context;               /* for `progress` */
} sombench_settings;

/* sombench_defaults(&settings, sizeof settings) */
void sombench_defaults(sombench_settings *settings, size_t size);

/* How a map was trained. */
typedef struct {
  size_t size; /* sizeof(sombench_training), set by the caller */
  char variant[32], device[128];
  double seconds; /* from the data in host memory to the codebook back in host memory */
} sombench_training;

/* Fills `codebook`, which may be the first codebook too. A cancelled call leaves it as it was.
 * `training` may be NULL. */
sombench_status sombench_train(const sombench_settings *settings, const sombench_data *data,
                               float *codebook, sombench_training *training);

/* An empty row is all NaN, or by cosine all NaN and zeros. It moves no node in training. Below, it
 * has the node -1 and the distance NaN, and counts in neither error. */

/* Each row's best node, and its distance to that node. `distances` may be NULL. */
sombench_status sombench_predict(const sombench_settings *settings, const sombench_data *data,
                                 const float *codebook, int32_t *nodes, double *distances);

/* Each row's distance to every node: rows x nodes numbers. */
sombench_status sombench_distances(const sombench_settings *settings, const sombench_data *data,
                                   const float *codebook, double *distances);

/* The quantization error is the mean distance from a row to its best node. The topographic error is
 * the share of rows whose two best nodes are not adjacent. Both are NaN if every row is empty. */
sombench_status sombench_quality(const sombench_settings *settings, const sombench_data *data,
                                 const float *codebook, double *qe, double *te);

#ifdef __cplusplus
}
#endif

#endif
