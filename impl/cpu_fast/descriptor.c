#include "impl/fast/options.h"

static const som_option_spec options[] = {
    {"threads", SOM_OPTION_INTEGER,
     .help = "Threads of `cpu-fast`; by default, as many as OpenMP offers.", .least = 1,
     .most = 4096},
    {"kernel_set", SOM_OPTION_CHOICE, "auto",
     .help =
         "The vector instructions of `cpu-fast`; `auto` is the widest that the CPU has. "
         "`amx` adds the matrix unit to `avx512` wherever it can serve, and `auto` where it gains.",
     .choices = "auto|amx|avx512|avx2|portable"},
    {"axes", SOM_OPTION_INTEGER,
     .help = "Has `cpu-fast` search dense rows on this many principal axes first, in every epoch; "
             "0 for never. By default it goes by the shape and by trials.",
     .least = 0, .most = 512},
    {"window", SOM_OPTION_INTEGER,
     .help = "Has `cpu-fast` take dense rows this many at a time in batch. By default it takes "
             "all at once, unless the memory is short.",
     .least = 1, .most = INT32_MAX},
    SOM_FORM_OPTION,
    SOM_SEARCH_OPTION,
    {0}};

const som_descriptor som_cpu_fast_descriptor = {
    .name = "cpu-fast",
    .about = "vector kernels and exact pruning on every core",
    .worker = "cpu",
    .options = options,
    .algorithms = SOM_HAS(SOM_BATCH) | SOM_HAS(SOM_ONLINE),
    .metrics = SOM_HAS(SOM_EUCLIDEAN) | SOM_HAS(SOM_COSINE),
    .online_metrics = SOM_HAS(SOM_MANHATTAN),
    .ignores_missing = true,
    .takes_sparse = true,
    .takes_windows = true,
    .exports_sums = true,
    .exact_sums = true,
    .distances = SOM_BY_CENTRED_PRODUCTS,
    .any_magnitude = true,
    .adaptive = true,
    .tested_with = "kernel_set=portable search=pruned|kernel_set=avx2 search=pruned threads=3|"
                   "kernel_set=avx512 search=pruned threads=5|"
                   "kernel_set=portable axes=2|kernel_set=avx2 axes=19 threads=3|kernel_set=avx512 "
                   "axes=7 search=pruned threads=2|"
                   "kernel_set=amx threads=3|kernel_set=amx search=pruned threads=2|"
                   "window=97 search=pruned threads=3|window=61 axes=5 threads=2|",
    .tested_under = "mpi ranks=1|mpi ranks=3|mpi ranks=2 gpus_per_rank=2|mpi ranks=3 shards=mapped",
    .same_bytes_as = "search=full threads=1 window=2147483647",
};
