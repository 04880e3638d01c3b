#include "harness/experiment/peers.h"

#include <stddef.h>

#define THREADS(meaning)                                                                           \
  { "threads", SOM_OPTION_INTEGER, .help = (meaning), .least = 1, .most = 4096 }
#define PEER_THREADS THREADS("By default, `OMP_NUM_THREADS` or every core.")
#define PEER                                                                                       \
  .algorithms = SOM_HAS(SOM_BATCH), .metrics = SOM_HAS(SOM_EUCLIDEAN), .distances = SOM_BY_PRODUCTS

#define PROCESSOR(usual, meaning)                                                                  \
  { "processor", SOM_OPTION_CHOICE, (usual), .help = (meaning), .choices = "cpu|gpu" }

static const som_option_spec xpysom_options[] = {
    PROCESSOR("cpu", "Where it trains."), PEER_THREADS, {0}};
static const som_option_spec fastersom_options[] = {
    PROCESSOR("cpu", "Where it trains."),
    {"fused", SOM_OPTION_FLAG,
     .help = "Whether it may use its fused kernels on a GPU. By default, whichever is faster."},
    {"batch_rows", SOM_OPTION_INTEGER, .least = 1, .most = INT32_MAX,
     .help = "Its `batch_size`. By default, on a GPU the faster of its own and all the rows."},
    PEER_THREADS,
    {0}};
static const som_option_spec somoclu_options[] = {
    {"processor", SOM_OPTION_CHOICE, .choices = "cpu|gpu",
     .help = "With `gpu`, its CUDA kernel finds the BMUs of dense rows. By default, `cpu`."},
    PEER_THREADS,
    SOM_FORM_OPTION,
    {0}};
static const som_option_spec lloyd_options[] = {PEER_THREADS, {0}};
static const som_option_spec superkmeans_options[] = {
    {"quantizer", SOM_OPTION_CHOICE, "f32", .choices = "f32|sq8|lvq4|rabitq",
     .help =
         "How it stores rows and centroids: as they are, or in 8 bits, 4 bits or 1 bit a value."},
    {"search", SOM_OPTION_CHOICE, "pruned", .choices = "pruned|full",
     .help = "With `full`, it compares every column of every centroid: its `use_blas_only`."},
    PEER_THREADS,
    {0}};
static const som_option_spec faiss_options[] = {
    {"search", SOM_OPTION_CHOICE, "full", .choices = "pruned|full",
     .help = "With `pruned`, its `SuperKmeans` class runs in place of `Kmeans`."},
    {"block_rows", SOM_OPTION_INTEGER, "4096", .least = 1, .most = 1 << 20,
     .help =
         "The rows in each matrix product of a full search: its `distance_compute_blas_query_bs`."},
    PEER_THREADS,
    {0}};

#define FLASH_OPTIONS                                                                              \
  PROCESSOR("gpu", "With `cpu` its plain PyTorch code runs, which is not meant to be fast."),      \
      {"precision", SOM_OPTION_CHOICE, "float16", .choices = "float16|bfloat16|float32",           \
       .help = "Of the rows and the centroids. A GPU multiplies float32 as TF32."},                \
  {                                                                                                \
    "tiles", SOM_OPTION_CHOICE, "table",                                                           \
        .choices = "table|tuned",                                                                  \
        .help = "Triton's tiles: from the package's table for the card, or by its autotuner, "     \
                "which compiles 54 kernels or more for each shape."                                \
  }
static const som_option_spec flashlib_options[] = {
    FLASH_OPTIONS,
    {"path", SOM_OPTION_CHOICE, "fastest", .choices = "fastest|triton|cute",
     .help = "Its search's kernel. `cute` needs nvidia-cutlass-dsl, and Hopper or later."},
    {0}};
static const som_option_spec flash_kmeans_options[] = {FLASH_OPTIONS, {0}};

const som_descriptor peer_descriptors[] = {
    {"fastersom", "a peer, in PyTorch", .options = fastersom_options, PEER},
    {"xpysom", "a peer, in NumPy or CuPy", .options = xpysom_options, PEER},
    {"somoclu", "a peer, in C++ with OpenMP", .options = somoclu_options, PEER,
     .takes_sparse = true},
    {"sklearn-lloyd", "a yardstick: scikit-learn's k-means step", .options = lloyd_options, PEER,
     .yardstick = true},
    {"superkmeans", "a yardstick: k-means that prunes, inexactly", .options = superkmeans_options,
     PEER, .yardstick = true},
    {"faiss", "a yardstick: FAISS's k-means", .options = faiss_options, PEER, .yardstick = true},
    {"flashlib", "a yardstick: FlashLib's k-means on a GPU", .options = flashlib_options, PEER,
     .yardstick = true},
    {"flash-kmeans", "a yardstick: Flash-KMeans on a GPU", .options = flash_kmeans_options, PEER,
     .yardstick = true},
    {0}};

static const som_option_spec external_options[] = {
    {"command", SOM_OPTION_TEXT,
     .help = "A program that speaks the worker protocol: one line, or a list of its words. No "
             "shell runs it."},
    {"folder", SOM_OPTION_PATH,
     .help = "Where it starts; by default, beside the experiment's file."},
    THREADS("Passed on in the job's `options`."),
    {0}};

static const option own_option[] = {{"options", OPTION_SCALAR, .list = true}, {0}};

const option external_keys[] = {
    {"prepare", OPTION_TEXT,
     .help = "Builds the program, in `folder`, before it first starts: a line for `sh`, or a list "
             "of words."},
    {"sources", OPTION_TEXT,
     .help = "Further files to hash, as a list of paths or patterns from `folder`. When one "
             "changes, the cells are measured again."},
    {"options", OPTION_DICTIONARY,
     .help = "The program's own settings, passed on in the job's `options`. A list of values "
             "gives a column for each.",
     .members = TABLES(own_option)},
    {0}};

/* It may do anything, and says for itself what it cannot. */
const som_descriptor external_descriptor = {
    "external",     "your own command",      .options = external_options, .algorithms = ~0U,
    .metrics = ~0U, .ignores_missing = true, .distances = SOM_BY_PRODUCTS};
