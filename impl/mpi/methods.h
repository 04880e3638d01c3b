/* The ways in which the `mpi` variant runs an epoch. */
#ifndef SOM_MPI_METHODS_H
#define SOM_MPI_METHODS_H

#include "impl/mpi/team.h"

/* One for each `collective`. The last two need an engine with an adder. */
extern const som_team_method som_host_method, som_device_method, som_nccl_method;

#endif
