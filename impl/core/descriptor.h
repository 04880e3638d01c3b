/* What a variant is and can do. Each has one, in descriptor.c of its folder. It needs no toolchain,
 * so the harness, the workers and the tests all link it, and the makefile reads it. */
#ifndef SOM_CORE_DESCRIPTOR_H
#define SOM_CORE_DESCRIPTOR_H

#include "impl/som.h"

typedef enum {
  SOM_OPTION_FLAG,
  SOM_OPTION_INTEGER,
  SOM_OPTION_CHOICE,
  SOM_OPTION_TEXT,
  SOM_OPTION_PATH
} som_option_type;

/* A table of these ends with an entry that has no name. */
typedef struct {
  const char *name;
  som_option_type type;
  const char *fallback; /* the default, or NULL */
  const char *help;
  int64_t least, most; /* of an integer; `most` also limits a text's length, unless it is 0 */
  const char *choices; /* separated by '|' */
} som_option_spec;

/* How distances are found, which decides how far a BMU may be from the true one. */
typedef enum {
  SOM_BY_DIFFERENCES,
  SOM_BY_PRODUCTS,
  SOM_BY_CENTRED_PRODUCTS /* on dense input, of rows and nodes less the data's mean */
} som_distances;

/* What a variant that runs on ranks asks of the `engine` on each. */
typedef enum { SOM_NO_ENGINE, SOM_ENGINE_SUMS, SOM_ENGINE_SEARCHES } som_engine_role;

/* How exported sums are laid out. `mpi` adds any kind; `mapreduce` collates those of each node. */
typedef enum {
  SOM_SUMS_OWN,             /* in a way that only the engine knows */
  SOM_SUMS_NODE_BY_NODE,    /* each node's numerators, then its denominator */
  SOM_SUMS_NUMERATORS_FIRST /* every node's numerators, then every node's denominator */
} som_sums_layout;

/* A set of algorithms or of metrics is the `|` of these. */
#define SOM_HAS(value) (1U << (value))

typedef struct {
  const char *name;               /* its folder's, with dashes for the underscores */
  const char *about;              /* a few words, for `sombench variants` */
  const char *worker;             /* the program that holds it: cpu, cuda, opencl, gl or mpi */
  const som_option_spec *options; /* or NULL */

  unsigned algorithms, metrics;
  unsigned online_metrics; /* further ones, which only its online training has */
  bool ignores_missing;    /* it can train on rows with gaps */
  int64_t most_dims;       /* 0 for no limit */
  bool yardstick;          /* it does a SOM's kind of work, but trains no SOM */
  bool on_gpu;
  bool takes_sparse;  /* otherwise sparse data is expanded before the clock starts */
  bool copies_rows;   /* its device may be the host, whose memory then holds the rows again */
  bool takes_windows; /* in batch it needs only a BMU for each dense row, where memory is short */
  bool exports_sums;  /* so it can be an engine of `mpi` */
  bool exact_sums;    /* any order of adding gives the same bytes, so `mpi` takes its fastest way */
  som_sums_layout sums_layout;

  som_distances distances;
  bool any_magnitude; /* it is right on values whose squares are beyond float32 */
  bool adaptive;      /* a batch epoch's work depends on the earlier ones: see som_adapts */
  bool scales_rows;   /* its time is proportional to the rows, so a few of them predict the rest */

  /* A variant with an engine takes its engines' options too, and can do only what both can. */
  som_engine_role engine_role;
  const char *default_engines; /* separated by '|': the first that has the metric */
  /* Engines' options get no default in a cell's parameters, so that a new engine changes no cell's
   * key. This one does, because released keys have it. */
  const char *keyed_engine_option;

  /* For the conformance suite. Sets of options are separated by '|'. */
  const char *tested_with;   /* by default, its defaults */
  const char *tested_under;  /* as an engine: each set starts with the variant that drives it */
  const char *same_bytes_as; /* options under which it must give the codebook of any others */
} som_descriptor;

/* For a variant that takes sparse data. */
#define SOM_FORM_OPTION                                                                            \
  {                                                                                                \
    "form", SOM_OPTION_CHOICE, "auto",                                                             \
        .help = "With `dense`, sparse data is expanded before the clock starts, and stays so.",    \
        .choices = "auto|dense"                                                                    \
  }

#endif
