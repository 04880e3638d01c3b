#include "impl/registry/choice.h"

#include "impl/core/grid.h"
#include "impl/registry/descriptors.h"

#include <stddef.h>

/* With fewer weights, cpu-fast ends an online step about as soon as a GPU has started its kernels.
 */
enum { FEWEST_ONLINE_WEIGHTS_FOR_GPU = 1 << 20 };

static bool can_train(const char *name, const som_config *config, int64_t dims) {
  const som_descriptor *variant = som_descriptor_find(name);
  return som_supports(variant, variant, config, dims, &(som_error){0});
}

/* A GPU takes long to start, so a variant that would only refuse is not asked. */
const char *const *som_variants_by_speed(const som_config *config, int64_t dims) {
  static const char *const fast[] = {"cuda-fast", "cpu-fast", "serial", NULL};
  static const char *const plain[] = {"cuda-naive", "serial", NULL};
  static const char *const stepwise[] = {"cuda-naive", "cpu-fast", "serial", NULL};
  bool online = config->algorithm == SOM_ONLINE;
  const char *const *names = online ? stepwise : can_train("cpu-fast", config, dims) ? fast : plain;
  bool too_small = online && som_grid_nodes(config->grid) * dims < FEWEST_ONLINE_WEIGHTS_FOR_GPU;
  return too_small || !can_train(*names, config, dims) ? names + 1 : names;
}
