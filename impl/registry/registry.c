/* Compiled once for each worker, with SOM_WITH_* naming its toolchains. */
#include "impl/registry/registry.h"

#include "impl/core/support.h"
#include "provenance.h"

#include <string.h>

#ifdef SOM_WITH_MPI
#include "impl/mpi/commands.h"

extern const som_team_method som_mpi_method, som_mapreduce_method;
#endif

extern const som_variant som_serial, som_cuda_naive, som_cublas, som_dp_hyperq, som_opencl_svm,
    som_gl_shader, som_mpi, som_mapreduce, som_cpu_fast, som_cuda_fast;

#define C_TOOLS SOM_C_COMPILER, SOM_C_FLAGS
#define CUDA_TOOLS SOM_C_COMPILER "; " SOM_CUDA_COMPILER, SOM_C_FLAGS "; " SOM_CUDA_FLAGS

static const som_entry entries[] = {
#ifdef SOM_WITH_CPU
    {&som_serial, SOM_SOURCES_serial, C_TOOLS},
    {&som_cpu_fast, SOM_SOURCES_cpu_fast, C_TOOLS},
#endif
#ifdef SOM_WITH_CUDA
    {&som_cuda_naive, SOM_SOURCES_cuda_naive, CUDA_TOOLS},
    {&som_cublas, SOM_SOURCES_cublas, CUDA_TOOLS},
    {&som_cuda_fast, SOM_SOURCES_cuda_fast, CUDA_TOOLS},
#endif
#ifdef SOM_WITH_DP
    {&som_dp_hyperq, SOM_SOURCES_dp_hyperq, CUDA_TOOLS},
#endif
#ifdef SOM_WITH_OPENCL
    {&som_opencl_svm, SOM_SOURCES_opencl_svm, C_TOOLS},
#endif
#ifdef SOM_WITH_GL
    {&som_gl_shader, SOM_SOURCES_gl_shader, C_TOOLS},
#endif
#ifdef SOM_WITH_MPI
    {&som_mpi, SOM_SOURCES_mpi, C_TOOLS},
#endif
#ifdef SOM_WITH_MRMPI
    {&som_mapreduce, SOM_SOURCES_mapreduce, C_TOOLS},
#endif
    {0}};

const som_entry *som_registry_find(const char *name, som_error *error) {
  for (const som_entry *entry = entries; entry->variant; entry++)
    if (strcmp(entry->variant->name, name) == 0)
      return entry;
  som_unsupported(error, "%s was left out of this build; `make` says why", name);
  return NULL;
}

#ifdef SOM_WITH_MPI
bool som_registry_enter(void) {
  static const som_team_method *const methods[] = {&som_mpi_method,
#ifdef SOM_WITH_MRMPI
                                                   &som_mapreduce_method,
#endif
                                                   NULL};
  return som_ranks_enter(methods);
}

void som_registry_leave(void) {
  som_ranks_leave();
}
#else
bool som_registry_enter(void) {
  return true;
}

void som_registry_leave(void) {}
#endif
