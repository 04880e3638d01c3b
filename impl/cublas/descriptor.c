#include "impl/cuda/options.h"

static const som_option_spec options[] = {
    {"zero_copy", SOM_OPTION_FLAG, "false", .help = "Keep cuBLAS's sums in mapped host memory."},
    {"codebook", SOM_OPTION_CHOICE, .choices = "padded|packed",
     .help = "cuBLAS's nodes are `padded` to a multiple of 32 columns (by default), or `packed`."},
    SOM_CHUNK_ROWS_OPTION,
    SOM_PARTITION_OPTION,
    {0}};

const som_descriptor som_cublas_descriptor = {
    .name = "cublas",
    .about = "HPSOM's matrix products on one GPU",
    .worker = "cuda",
    .options = options,
    .algorithms = SOM_HAS(SOM_BATCH),
    .metrics = SOM_HAS(SOM_EUCLIDEAN),
    .on_gpu = true,
    .exports_sums = true,
    .sums_layout = SOM_SUMS_NUMERATORS_FIRST,
    .distances = SOM_BY_PRODUCTS,
    .tested_with = "|chunk_rows=24|zero_copy=true chunk_rows=3000|partition=2|codebook=packed",
    .tested_under =
        "mpi ranks=1 gpus_per_rank=4|mpi ranks=2 gpus_per_rank=2 zero_copy=true|"
        "mpi ranks=1 gpus_per_rank=8 partition=4 zero_copy=true share=false|"
        "mpi ranks=2 gpus_per_rank=2 partition=8|mapreduce ranks=2 sums=engine zero_copy=true|"
        "mpi ranks=1 gpus_per_rank=4 partition=8 collective=device|"
        "mpi ranks=2 gpus_per_rank=2 partition=8 collective=nccl|"
        "mapreduce ranks=2 chunk_rows=3000",
};
