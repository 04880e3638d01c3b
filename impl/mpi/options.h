/* The options of every variant that runs on a team of ranks. */
#ifndef SOM_MPI_OPTIONS_H
#define SOM_MPI_OPTIONS_H

#include "impl/core/descriptor.h"

enum { SOM_MOST_GPUS_A_RANK = 16 };

typedef enum { SOM_COLLECTIVE_HOST, SOM_COLLECTIVE_DEVICE, SOM_COLLECTIVE_NCCL } som_collective;
#define SOM_COLLECTIVE_NAMES "host|device|nccl"

#define SOM_RANKS_OPTION                                                                           \
  { "ranks", SOM_OPTION_INTEGER, "2", .help = "MPI processes.", .least = 1, .most = 65536 }
#define SOM_SHARE_OPTION                                                                           \
  {                                                                                                \
    "share", SOM_OPTION_FLAG, "true",                                                              \
        .help = "Where GPUs are too few, share them; if false, skip the cell."                     \
  }

#endif
