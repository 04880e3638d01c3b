/* The search of dense rows by AMX (amx_kernels.h). It finds the BMUs of block.h. */
#ifndef SOM_CPU_FAST_AMX_SEARCH_H
#define SOM_CPU_FAST_AMX_SEARCH_H

#include "impl/cpu_fast/engine.h"

/* Beyond this the error bound has terms of second order that count. */
enum { AMX_MOST_COLUMNS = 1 << 18 };

/* The tree comes first. */
bool amx_prepare(cpu_fast *self, som_error *error);
/* Together. Returns false, having searched nothing, if a node is too far off for the products. */
bool amx_search_rows(cpu_fast *self);

#endif
