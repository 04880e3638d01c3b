#include "impl/mpi/options.h"

static const som_option_spec options[] = {
    SOM_RANKS_OPTION,
    {"gpus_per_rank", SOM_OPTION_INTEGER, "1", .help = "GPUs that one process drives.", .least = 1,
     .most = SOM_MOST_GPUS_A_RANK},
    SOM_SHARE_OPTION,
    {"collective", SOM_OPTION_CHOICE,
     .help = "Where `mpi` adds the engines' sums: on the `host`; on the `device` within a rank; or "
             "on the devices throughout, by `nccl` between ranks. By default `device` for "
             "`cuda-fast`, and otherwise `host`.",
     .choices = SOM_COLLECTIVE_NAMES},
    {"shards", SOM_OPTION_CHOICE,
     .help = "How the ranks of `mpi` get their rows: by a `scatter` from the first (the default), "
             "or `mapped` from the data's file, which each must see.",
     .choices = "scatter|mapped"},
    {0}};

const som_descriptor som_mpi_descriptor = {
    .name = "mpi",
    .about = "HPSOM across ranks and GPUs",
    .worker = "mpi",
    .options = options,
    .algorithms = SOM_HAS(SOM_BATCH),
    .metrics = SOM_HAS(SOM_EUCLIDEAN) | SOM_HAS(SOM_MANHATTAN) | SOM_HAS(SOM_COSINE),
    .takes_sparse = true,
    .engine_role = SOM_ENGINE_SUMS,
    .default_engines = "cpu-fast|serial",
    .keyed_engine_option = "zero_copy",
};
