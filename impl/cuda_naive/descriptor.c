#include "impl/cuda/options.h"

static const som_option_spec options[] = {SOM_CHUNK_ROWS_OPTION, SOM_PARTITION_OPTION, {0}};

const som_descriptor som_cuda_naive_descriptor = {
    .name = "cuda-naive",
    .about = "plain CUDA kernels on one stream",
    .worker = "cuda",
    .options = options,
    .algorithms = SOM_HAS(SOM_BATCH) | SOM_HAS(SOM_ONLINE),
    .metrics = SOM_HAS(SOM_EUCLIDEAN) | SOM_HAS(SOM_MANHATTAN),
    .on_gpu = true,
    .exports_sums = true,
    .sums_layout = SOM_SUMS_NUMERATORS_FIRST,
    .tested_with = "|algorithm=batch chunk_rows=24|partition=8",
    .tested_under =
        "mpi ranks=3|mpi ranks=2 gpus_per_rank=2 collective=device|mpi ranks=4 collective=nccl|"
        "mapreduce ranks=1|mapreduce ranks=1 partition=8|mapreduce ranks=2 sums=engine",
};
