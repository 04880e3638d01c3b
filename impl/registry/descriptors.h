/* Every built-in variant's descriptor, whether or not this program holds its code, and what follows
 * from a descriptor. `engine` is the variant itself where it has no other. */
#ifndef SOM_REGISTRY_DESCRIPTORS_H
#define SOM_REGISTRY_DESCRIPTORS_H

#include "impl/core/descriptor.h"

extern const som_descriptor *const som_descriptors[]; /* ends with NULL */

const som_descriptor *som_descriptor_find(const char *name);

bool som_can_drive(const som_descriptor *variant, const som_descriptor *engine);
/* The engine with this name, or the default one for a NULL name; NULL if it cannot be one. */
const som_descriptor *som_engine_of(const som_descriptor *variant, const char *name,
                                    som_metric metric);

/* Unsupported unless both have the algorithm and the metric, and take so many columns. */
bool som_supports(const som_descriptor *variant, const som_descriptor *engine,
                  const som_config *config, int64_t dims, som_error *error);
/* Whether a step's work depends on the steps before it, so that only whole runs can be timed. */
bool som_adapts(const som_descriptor *engine, som_algorithm algorithm);
/* Whether sparse data stays sparse. `form` is the option of that name, or NULL. */
bool som_keeps_sparse(const som_descriptor *variant, const som_descriptor *engine,
                      const char *form);

#endif
