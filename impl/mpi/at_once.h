/* A task for each of a rank's engines, in turn or on a thread each. */
#ifndef SOM_MPI_AT_ONCE_H
#define SOM_MPI_AT_ONCE_H

#include "impl/som.h"

typedef bool som_task(void *context, int engine, som_error *error);

/* Gives the error of the first engine that fails. A task must not call MPI. */
bool som_for_engines(int engines, bool at_once, som_task *task, void *context, som_error *error);

#endif
