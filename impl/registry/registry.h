/* The variants linked into this worker, and what they were built from. */
#ifndef SOM_REGISTRY_H
#define SOM_REGISTRY_H

#include "impl/som.h"

typedef struct {
  const som_variant *variant;
  const char *sources; /* a hash of its source files */
  const char *compiler, *flags;
} som_entry;

/* NULL, with `error` unsupported, if this worker was built without it. */
const som_entry *som_registry_find(const char *name, som_error *error);

/* Brackets the worker's life. `som_registry_enter` returns false in a process that only served
 * another one, such as any MPI rank but the first, and has now finished. */
bool som_registry_enter(void);
void som_registry_leave(void);

#endif
