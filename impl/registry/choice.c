#include "impl/registry/choice.h"

#include "impl/core/grid.h"
#include "impl/registry/descriptors.h"

#include <stddef.h>

/* Online work is counted in weights, and cpu-fast takes as long over a node as over 16 more. With
 * less for each row, its step is as short as cuda-fast's. With less in all, 16 cores end the run
 * about as soon as a GPU has started. */
enum { WEIGHTS_FOR_A_NODE = 16 };
#define LEAST_ROW_WORK_FOR_GPU 0x1p14
#define LEAST_RUN_WORK_FOR_GPU 0x1p33
/* With fewer, cpu-fast ends a step about as soon as cuda-naive has started its kernels. */
#define FEWEST_WEIGHTS_FOR_NAIVE 0x1p20

static const char *const fast[] = {"cuda-fast", "cpu-fast", "serial", NULL};

static bool can_train(const char *name, const som_config *config, int64_t dims) {
  const som_descriptor *variant = som_descriptor_find(name);
  return som_supports(variant, variant, config, dims, &(som_error){0});
}

/* cuda-naive is there for where cuda-fast cannot run, as before Turing. A small job reaches the GPU
 * only by an option that the CPU variants lack. */
static const char *const *online_by_speed(const som_config *config, int64_t rows, int64_t dims) {
  static const char *const large[] = {"cuda-fast", "cuda-naive", "cpu-fast", "serial", NULL};
  static const char *const small[] = {"cpu-fast", "serial", "cuda-fast", NULL};
  double nodes = (double)som_grid_nodes(config->grid);
  double work = nodes * (double)(dims + WEIGHTS_FOR_A_NODE);
  double rows_met = config->steps ? (double)config->steps * (double)config->stimuli
                                  : (double)config->epochs * (double)rows;
  if (work < LEAST_ROW_WORK_FOR_GPU || work * rows_met < LEAST_RUN_WORK_FOR_GPU)
    return small;
  return nodes * (double)dims >= FEWEST_WEIGHTS_FOR_NAIVE && can_train("cuda-naive", config, dims)
             ? large
             : fast;
}

/* A GPU takes long to start, so a variant that would only refuse is not asked. */
const char *const *som_variants_by_speed(const som_config *config, int64_t rows, int64_t dims) {
  static const char *const plain[] = {"cuda-naive", "serial", NULL};
  if (config->algorithm == SOM_ONLINE)
    return online_by_speed(config, rows, dims);
  const char *const *names = can_train("cpu-fast", config, dims) ? fast : plain;
  return can_train(*names, config, dims) ? names : names + 1;
}
