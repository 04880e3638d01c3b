#include "impl/registry/descriptors.h"

#include "impl/core/names.h"
#include "impl/core/support.h"

#include <inttypes.h>
#include <string.h>

#define SOM_VARIANT(folder) extern const som_descriptor som_##folder##_descriptor;
#include "impl/variants.def"
#undef SOM_VARIANT

const som_descriptor *const som_descriptors[] = {
#define SOM_VARIANT(folder) &som_##folder##_descriptor,
#include "impl/variants.def"
    NULL};

const som_descriptor *som_descriptor_find(const char *name) {
  const som_descriptor *const *entry = som_descriptors;
  while (*entry && strcmp((*entry)->name, name) != 0)
    entry++;
  return *entry;
}

bool som_can_drive(const som_descriptor *variant, const som_descriptor *engine) {
  bool usable = engine->engine_role == SOM_NO_ENGINE && engine->algorithms & SOM_HAS(SOM_BATCH);
  switch (variant->engine_role) {
  case SOM_ENGINE_SUMS:
    return usable && engine->exports_sums;
  case SOM_ENGINE_SEARCHES:
    return usable;
  case SOM_NO_ENGINE:
    break;
  }
  return false;
}

static const som_descriptor *default_engine(const som_descriptor *variant, som_metric metric) {
  const som_descriptor *engine = NULL, *next = NULL;
  for (int position = 0;
       (next = som_descriptor_find(som_name_at(variant->default_engines, position).text));
       position++) {
    engine = next;
    if (engine->metrics & SOM_HAS(metric))
      break;
  }
  return engine;
}

const som_descriptor *som_engine_of(const som_descriptor *variant, const char *name,
                                    som_metric metric) {
  if (variant->engine_role == SOM_NO_ENGINE)
    return variant;
  const som_descriptor *engine = name ? som_descriptor_find(name) : default_engine(variant, metric);
  return engine && som_can_drive(variant, engine) ? engine : NULL;
}

static bool supports(const som_descriptor *variant, const som_config *config, int64_t dims,
                     som_error *error) {
  if (!(variant->algorithms & SOM_HAS(config->algorithm)))
    return som_unsupported(error, "%s has no %s training", variant->name,
                           som_name_at(SOM_ALGORITHM_NAMES, config->algorithm).text);
  bool only_online = variant->online_metrics & SOM_HAS(config->metric);
  if (only_online ? config->algorithm != SOM_ONLINE : !(variant->metrics & SOM_HAS(config->metric)))
    return som_unsupported(error, "%s has no %s metric%s", variant->name,
                           som_name_at(SOM_METRIC_NAMES, config->metric).text,
                           only_online ? " in batch training" : "");
  if (config->ignore_missing && !variant->ignores_missing)
    return som_unsupported(error, "%s does not support `missing: ignore`", variant->name);
  return !variant->most_dims || dims <= variant->most_dims ||
         som_unsupported(error, "%s takes at most %" PRId64 " columns", variant->name,
                         variant->most_dims);
}

bool som_supports(const som_descriptor *variant, const som_descriptor *engine,
                  const som_config *config, int64_t dims, som_error *error) {
  return supports(variant, config, dims, error) && supports(engine, config, dims, error);
}

bool som_adapts(const som_descriptor *engine, som_algorithm algorithm) {
  return engine->adaptive && algorithm == SOM_BATCH;
}

bool som_keeps_sparse(const som_descriptor *variant, const som_descriptor *engine,
                      const char *form) {
  return variant->takes_sparse && engine->takes_sparse && !(form && strcmp(form, "dense") == 0);
}
