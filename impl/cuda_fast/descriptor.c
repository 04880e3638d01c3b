#include "impl/cuda/options.h"
#include "impl/fast/options.h"

static const som_option_spec options[] = {
    SOM_FORM_OPTION,
    SOM_SEARCH_OPTION,
    {"overlap", SOM_OPTION_FLAG, "true",
     .help = "On Hopper and later, start each kernel while the one before it ends."},
    {"groups", SOM_OPTION_CHOICE, "auto",
     .help = "On Hopper, forbid or force the search by groups of nodes; `auto` goes by the shape.",
     .choices = "auto|never|always"},
    SOM_PARTITION_OPTION,
    {0}};

const som_descriptor som_cuda_fast_descriptor = {
    .name = "cuda-fast",
    .about = "tensor cores and exact pruning on one GPU",
    .worker = "cuda",
    .options = options,
    .algorithms = SOM_HAS(SOM_BATCH),
    .metrics = SOM_HAS(SOM_EUCLIDEAN) | SOM_HAS(SOM_COSINE),
    .ignores_missing = true,
    .on_gpu = true,
    .takes_sparse = true,
    .exports_sums = true,
    .distances = SOM_BY_CENTRED_PRODUCTS,
    .any_magnitude = true,
    .adaptive = true,
    .tested_with = "|groups=never|groups=never search=pruned overlap=false|partition=2|"
                   "groups=always|groups=always search=pruned overlap=false",
    .tested_under = "mpi ranks=1 gpus_per_rank=3|mpi ranks=2|"
                    "mpi ranks=1 gpus_per_rank=2 partition=16 share=false|mapreduce ranks=1",
    .same_bytes_as = "search=full overlap=true groups=never",
};
