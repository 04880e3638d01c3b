/* Which variant trains a map when none is named, for `sombench train` and the library. */
#ifndef SOM_REGISTRY_CHOICE_H
#define SOM_REGISTRY_CHOICE_H

#include "impl/som.h"

/* The names of the variants to try, the fastest first. It ends with NULL. */
const char *const *som_variants_by_speed(const som_config *config, int64_t rows, int64_t dims);

#endif
