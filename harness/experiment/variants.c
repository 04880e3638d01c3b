#include "harness/experiment/variants.h"

#define NO_WORKER ""

#define CHUNK_ROWS                                                                                 \
  {                                                                                                \
    "chunk_rows", OPTION_INTEGER, NULL,                                                            \
        "About this many rows at a time in batch; by default, as many as fit.",                    \
        BETWEEN(1, INT32_MAX)                                                                      \
  }
#define ZERO_COPY                                                                                  \
  { "zero_copy", OPTION_FLAG, "false", .help = "Keep cuBLAS's sums in mapped host memory." }

static const option no_options[] = {{0}};
static const option naive_options[] = {CHUNK_ROWS, {0}};
static const option cublas_options[] = {ZERO_COPY, CHUNK_ROWS, {0}};

/* An engine's options have no default on `mpi`: one would enter the key of every mpi cell. */
#define THREADS                                                                                    \
  {                                                                                                \
    "threads", OPTION_INTEGER, NULL,                                                               \
        "Threads of `cpu-fast`; by default, as many as OpenMP offers.", BETWEEN(1, 4096)           \
  }
#define KERNEL_SET(fallback)                                                                       \
  {                                                                                                \
    "kernel_set", OPTION_CHOICE, fallback,                                                         \
        "The vector instructions of `cpu-fast`; `auto` is the widest that the CPU has.",           \
        .choices = "auto|avx512|avx2|portable"                                                     \
  }
#define FORM(fallback)                                                                             \
  {                                                                                                \
    "form", OPTION_CHOICE, fallback,                                                               \
        "With `dense`, sparse data is expanded before the clock starts, and stays so.",            \
        .choices = "auto|dense"                                                                    \
  }
#define SEARCH(fallback)                                                                           \
  {                                                                                                \
    "search", OPTION_CHOICE, fallback,                                                             \
        "Forbid or force the pruning of nodes; `auto` prunes where that is faster.",               \
        .choices = "auto|full|pruned"                                                              \
  }
#define OVERLAP(fallback)                                                                          \
  {                                                                                                \
    "overlap", OPTION_FLAG, fallback,                                                              \
        .help = "On Hopper and later, start each kernel while the one before it ends."             \
  }

static const option cpu_fast_options[] = {
    THREADS, KERNEL_SET("auto"), FORM("auto"), SEARCH("auto"), {0}};
static const option cuda_fast_options[] = {FORM("auto"), SEARCH("auto"), OVERLAP("true"), {0}};

#define RANKS                                                                                      \
  { "ranks", OPTION_INTEGER, "2", "MPI processes.", BETWEEN(1, 65536) }
#define SHARE                                                                                      \
  {                                                                                                \
    "share", OPTION_FLAG, "true",                                                                  \
        .help = "Where GPUs are too few, share them; if false, skip the cell."                     \
  }

static const option mpi_options[] = {
    {"engine", OPTION_CHOICE, "cpu-fast",
     "The batch variant on each rank. With `metric: manhattan`, the default is `serial`.",
     .choices = "serial|cuda-naive|cublas|cpu-fast|cuda-fast"},
    RANKS,
    {"gpus_per_rank", OPTION_INTEGER, "1", "GPUs that one process drives.", BETWEEN(1, 16)},
    SHARE,
    ZERO_COPY,
    CHUNK_ROWS,
    THREADS,
    KERNEL_SET(NULL),
    FORM(NULL),
    SEARCH(NULL),
    OVERLAP(NULL),
    {0}};
static const option mapreduce_options[] = {
    {"engine", OPTION_CHOICE, "serial", "What finds the BMUs.", .choices = "serial|cublas"},
    RANKS,
    SHARE,
    CHUNK_ROWS,
    {0}};

static const option dp_options[] = {
    {"dp", OPTION_FLAG, "true", .help = "Launch each search's kernels from a parent kernel."},
    {"hyperq", OPTION_FLAG, "true", .help = "Give each stimulus its own stream."},
    {0}};
static const option opencl_options[] = {
    {"memory", OPTION_CHOICE, "auto",
     "Fine- or coarse-grained SVM, or plain copies; `auto` is the finest offered.",
     .choices = "auto|fine|coarse|copy"},
    {"platform", OPTION_TEXT,
     .help = "Part of the platform's name or version, such as `pocl` or `nvidia`.", .longest = 90},
    {"device_type", OPTION_CHOICE, "any", "`any` prefers a GPU. `--device` chooses among GPUs.",
     .choices = "any|gpu|cpu"},
    {0}};
static const option gl_options[] = {
    {"reduce", OPTION_CHOICE, "16",
     "Find the BMU in 4-to-1 passes, in 16-to-1 passes with the distance fused in, or on the CPU.",
     .choices = "4|16|readback"},
    {0}};

#define PEER_THREADS                                                                               \
  {                                                                                                \
    "threads", OPTION_INTEGER, NULL, "By default, `OMP_NUM_THREADS` or every core.",               \
        BETWEEN(1, 4096)                                                                           \
  }
#define PROCESSOR                                                                                  \
  { "processor", OPTION_CHOICE, "cpu", "Where it trains.", .choices = "cpu|gpu" }

static const option array_peer_options[] = {PROCESSOR, PEER_THREADS, {0}};
static const option somoclu_options[] = {PEER_THREADS, FORM("auto"), {0}};
static const option lloyd_options[] = {PEER_THREADS, {0}};
static const option external_options[] = {
    {"command", OPTION_TEXT,
     .help = "A program that speaks the worker protocol: one line, or a list of its words. No "
             "shell runs it."},
    {"folder", OPTION_PATH, .help = "Where it starts; by default, beside the experiment's file."},
    {"threads", OPTION_INTEGER, NULL, "Passed on in the job's `options`.", BETWEEN(1, 4096)},
    {0}};

const variant variants[] = {
    {"serial", "cpu", "one thread, plain loops", no_options, .batch = true, .online = true,
     .scales_rows = true},
    {"cuda-naive", "cuda", "plain CUDA kernels on one stream", naive_options, .batch = true,
     .online = true},
    {"cublas", "cuda", "HPSOM's matrix products on one GPU", cublas_options, .batch = true,
     .by_products = true},
    {"dp-hyperq", "cuda", "Dynamic Parallelism and Hyper-Q", dp_options, .online = true},
    {"opencl-svm", "opencl", "FGPSOM and e-FGPSOM in OpenCL", opencl_options, .online = true},
    {"gl-shader", "gl", "fragment shaders, up to 4 columns", gl_options, .online = true},
    {"mpi", "mpi", "HPSOM across ranks and GPUs", mpi_options, .batch = true},
    {"mapreduce", "mpi", "the batch SOM on MR-MPI", mapreduce_options, .batch = true},
    {"cpu-fast", "cpu", "vector kernels and exact pruning on every core", cpu_fast_options,
     .batch = true, .by_products = true, .centred = true, .adaptive = true},
    {"cuda-fast", "cuda", "tensor cores and exact pruning on one GPU", cuda_fast_options,
     .batch = true, .by_products = true, .centred = true, .adaptive = true},
    {"fastersom", NO_WORKER, "a peer, in PyTorch", array_peer_options, .batch = true,
     .by_products = true},
    {"xpysom", NO_WORKER, "a peer, in NumPy or CuPy", array_peer_options, .batch = true,
     .by_products = true},
    {"somoclu", NO_WORKER, "a peer, in C++ with OpenMP", somoclu_options, .batch = true,
     .by_products = true},
    {"sklearn-lloyd", NO_WORKER, "a yardstick: scikit-learn's k-means step", lloyd_options,
     .batch = true, .by_products = true},
    {"external", NO_WORKER, "your own command", external_options, .batch = true, .online = true,
     .by_products = true},
    {0}};

const variant *variant_find(const char *name, GError **error) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (const variant *entry = variants; entry->name; entry++) {
    if (strcmp(entry->name, name) == 0)
      return entry;
    g_ptr_array_add(names, (gpointer)entry->name);
  }
  g_autofree char *advice = suggest(name, names);
  fail(error, "unknown variant \"%s\"%s", name, advice);
  return NULL;
}

const option *variant_options(const char *name, GError **error) {
  const variant *found = variant_find(name, error);
  return found ? found->options : NULL;
}

const variant *variant_engine(const variant *self, const json_t *params) {
  return variant_find(text_or(params, "engine", self->name), NULL);
}

bool variant_is_external(const variant *self) {
  return strcmp(self->worker, NO_WORKER) == 0;
}

bool variant_is_peer(const variant *self) {
  return variant_is_external(self) && self->options != external_options;
}

GStrv external_words(const json_t *params, GError **error) {
  GStrv words = NULL;
  if (!member(params, "command"))
    fail(error, "the variant \"external\" needs a \"command\"");
  else if (!g_shell_parse_argv(text_at(params, "command"), NULL, &words, error))
    g_prefix_error(error, "\"command\" cannot be split into words: ");
  return words;
}

void variant_choose_engine(const variant *self, json_t *params) {
  if (option_lookup(TABLES(self->options), "engine") && !member(params, "engine") &&
      text_is(params, "metric", "manhattan"))
    set_text(params, "engine", "serial");
}

int64_t worker_count(const json_t *params) {
  return integer_at(params, "ranks") * MAX(integer_at(params, "gpus_per_rank"), 1);
}
