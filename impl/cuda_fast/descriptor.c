#include "impl/cuda/options.h"
#include "impl/cuda_fast/grouping.h"
#include "impl/cuda_fast/online_plan.h"
#include "impl/cuda_fast/streaming.h"
#include "impl/fast/options.h"

static const som_option_spec options[] = {
    SOM_FORM_OPTION,
    SOM_SEARCH_OPTION,
    {"overlap", SOM_OPTION_FLAG, "true",
     .help = "On Hopper and later, start each kernel while the one before it ends."},
    {"groups", SOM_OPTION_CHOICE, "auto",
     .help = "On Hopper, forbid or force the search by groups of nodes; `auto` goes by the shape.",
     .choices = FAST_GROUPING_NAMES},
    {"online_kernel", SOM_OPTION_CHOICE,
     .help = "Forces one way of online training in `cuda-fast`, if the card has it; by default it "
             "goes by the shape.",
     .choices = ONLINE_KERNEL_NAMES},
    {"device_memory", SOM_OPTION_INTEGER,
     .help = "The most megabytes that `cuda-fast` allocates on a device; by default, what is free. "
             "Rows that do not fit are streamed.",
     .least = 1, .most = INT32_MAX},
    {"stream", SOM_OPTION_CHOICE,
     .help = "With `always`, `cuda-fast` streams the rows even where they fit the card.",
     .choices = FAST_STREAMING_NAMES},
    SOM_PARTITION_OPTION,
    {0}};

const som_descriptor som_cuda_fast_descriptor = {
    .name = "cuda-fast",
    .about = "tensor cores and exact pruning on one GPU",
    .worker = "cuda",
    .options = options,
    .algorithms = SOM_HAS(SOM_BATCH) | SOM_HAS(SOM_ONLINE),
    .metrics = SOM_HAS(SOM_EUCLIDEAN) | SOM_HAS(SOM_COSINE),
    .online_metrics = SOM_HAS(SOM_MANHATTAN),
    .ignores_missing = true,
    .on_gpu = true,
    .takes_sparse = true,
    .exports_sums = true,
    .exact_sums = true,
    .distances = SOM_BY_CENTRED_PRODUCTS,
    .any_magnitude = true,
    .adaptive = true,
    .tested_with = "|partition=2|"
                   "algorithm=batch groups=never|"
                   "algorithm=batch groups=never search=pruned overlap=false|"
                   "algorithm=batch groups=always|"
                   "algorithm=batch groups=always search=pruned overlap=false|"
                   "algorithm=batch groups=never stream=always|"
                   "algorithm=batch groups=always stream=always|"
                   "stream=always partition=2|"
                   "algorithm=online online_kernel=block|"
                   "algorithm=online online_kernel=cluster|"
                   "algorithm=online online_kernel=grid|"
                   "algorithm=online online_kernel=shared|"
                   "algorithm=online online_kernel=global|"
                   "algorithm=online online_kernel=general|"
                   "algorithm=online online_kernel=grid partition=2",
    .tested_under = "mpi ranks=1|mpi ranks=1 gpus_per_rank=3|mpi ranks=2|"
                    "mpi ranks=2 collective=host|mpi ranks=1 gpus_per_rank=3 stream=always|"
                    "mpi ranks=2 collective=nccl stream=always|"
                    "mpi ranks=2 collective=nccl|mpi ranks=4 collective=nccl shards=mapped|"
                    "mpi ranks=1 gpus_per_rank=8 partition=4 share=false|"
                    "mpi ranks=1 gpus_per_rank=2 partition=16 share=false|mapreduce ranks=1",
    .same_bytes_as = "search=full overlap=true groups=never online_kernel=auto stream=auto",
};
