#ifndef SOM_MPI_AGREE_H
#define SOM_MPI_AGREE_H

#include "impl/som.h"

/* Collective. True on every rank if `ok` is; otherwise each gets the lowest failing rank's error.
 */
bool som_ranks_agree(bool ok, som_error *error);

/* For a failure that the others cannot be told of, as they are inside a collective call. It prints
 * the error, and ends every rank. */
_Noreturn void som_ranks_abort(const som_error *error);

/* As som_ranks_agree, after a call that the others may be stuck in when it fails on one rank. That
 * rank waits some seconds for them, and then aborts. */
bool som_ranks_agree_or_abort(bool ok, som_error *error);

#endif
