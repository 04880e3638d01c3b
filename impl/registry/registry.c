/* Compiled once for each worker, with SOM_WITH_* naming its toolchains. */
#include "impl/registry/registry.h"

#include "impl/core/support.h"
#include "provenance.h"

#include <string.h>

extern const som_variant som_serial, som_cuda_naive, som_cublas;

#define C_TOOLS SOM_C_COMPILER, SOM_C_FLAGS
#define CUDA_TOOLS SOM_C_COMPILER "; " SOM_CUDA_COMPILER, SOM_C_FLAGS "; " SOM_CUDA_FLAGS

static const som_entry entries[] = {
#ifdef SOM_WITH_CPU
    {&som_serial, SOM_SOURCES_serial, C_TOOLS},
#endif
#ifdef SOM_WITH_CUDA
    {&som_cuda_naive, SOM_SOURCES_cuda_naive, CUDA_TOOLS},
    {&som_cublas, SOM_SOURCES_cublas, CUDA_TOOLS},
#endif
    {0}};

const som_entry *som_registry_find(const char *name, som_error *error) {
  for (const som_entry *entry = entries; entry->variant; entry++)
    if (strcmp(entry->variant->name, name) == 0)
      return entry;
  som_unsupported(error, "%s was left out of this build; `make` says why", name);
  return NULL;
}

bool som_registry_enter(void) {
  return true;
}

void som_registry_leave(void) {}
