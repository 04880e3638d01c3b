#include "impl/core/descriptor.h"

const som_descriptor som_serial_descriptor = {
    .name = "serial",
    .about = "one thread, plain loops",
    .worker = "cpu",
    .algorithms = SOM_HAS(SOM_BATCH) | SOM_HAS(SOM_ONLINE),
    .metrics = SOM_HAS(SOM_EUCLIDEAN) | SOM_HAS(SOM_MANHATTAN) | SOM_HAS(SOM_COSINE),
    .ignores_missing = true,
    .exports_sums = true,
    .sums_layout = SOM_SUMS_NODE_BY_NODE,
    .any_magnitude = true,
    .scales_rows = true,
    .tested_under = "mpi ranks=1|mpi ranks=2|mpi ranks=3|mpi ranks=4|mpi ranks=8|"
                    "mpi ranks=2 gpus_per_rank=3|mpi ranks=3 gpus_per_rank=2 shards=mapped|"
                    "mapreduce ranks=1|mapreduce ranks=2|"
                    "mapreduce ranks=3|mapreduce ranks=4|mapreduce ranks=8|"
                    "mapreduce ranks=1 sums=engine|mapreduce ranks=3 sums=engine",
};
