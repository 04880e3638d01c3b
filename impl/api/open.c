/* From a variant's name to an engine that has what its descriptor promises to take. */
#include "impl/api/state.h"

#include "impl/core/data.h"
#include "impl/core/names.h"
#include "impl/core/support.h"
#include "impl/registry/descriptors.h"

#include <stdlib.h>

static bool complete_options(som_problem *problem, const som_descriptor *owner, som_error *error) {
  for (const som_option_spec *spec = owner->options; spec && spec->name; spec++) {
    const char *given = som_option_text(problem, spec->name, NULL);
    if (given && spec->choices && som_name_position(spec->choices, given) < 0)
      return som_fail(error, "the option \"%s\" takes %s, not \"%s\"", spec->name, spec->choices,
                      given);
    /* The launcher has already decided how many ranks there are. */
    if (!given && spec->fallback && strcmp(spec->name, "ranks") != 0 &&
        !som_option_set(problem, spec->name, spec->fallback, error))
      return false;
  }
  return true;
}

static bool has_promised_hooks(const som_entry *entry, som_error *error) {
  const som_descriptor *says = entry->descriptor;
  const som_variant *has = entry->hooks;
  const char *missing = NULL;
  if (says->algorithms & SOM_HAS(SOM_BATCH) && !(has->search && has->accumulate && has->apply))
    missing = "search, accumulate and apply";
  else if (says->algorithms & SOM_HAS(SOM_ONLINE) && !has->step)
    missing = "step";
  else if (says->exports_sums && !has->export_sums)
    missing = "export_sums";
  return !missing ||
         som_fail(error, "by its descriptor, %s needs the hooks %s", says->name, missing);
}

static bool find_code(som_trainer *self, const char *name, som_error *error) {
  som_problem *problem = &self->problem;
  self->opened.variant = som_registry_find(name, error);
  if (!self->opened.variant)
    return false;
  self->hooks = self->opened.variant->hooks;
  const som_descriptor *variant = self->opened.variant->descriptor;
  const char *asked = som_option_text(problem, "engine", NULL);
  const som_descriptor *engine = som_engine_of(variant, asked, problem->config.metric);
  if (!engine)
    return som_fail(error, "%s cannot be an engine of %s", asked, name);
  self->opened.engine = som_registry_find(engine->name, error);
  return self->opened.engine && has_promised_hooks(self->opened.variant, error) &&
         has_promised_hooks(self->opened.engine, error) &&
         som_supports(variant, engine, &problem->config, problem->dims, error) &&
         complete_options(problem, variant, error) && complete_options(problem, engine, error) &&
         (engine == variant || som_option_set(problem, "engine", engine->name, error));
}

static bool take_data(som_trainer *self, const som_data *data, som_error *error) {
  self->data = *data;
  self->opened.sparse =
      data->row_starts &&
      som_keeps_sparse(self->opened.variant->descriptor, self->opened.engine->descriptor,
                       som_option_text(&self->problem, "form", NULL));
  if (!data->row_starts || self->opened.sparse || self->problem.maps_shards)
    return true;
  self->expanded = som_allocate(data->rows * data->dims, sizeof(float), error);
  for (int64_t row = 0; self->expanded && row < data->rows; row++)
    som_data_expand(data, row, self->expanded + row * data->dims);
  self->data = (som_data){.rows = data->rows, .dims = data->dims, .values = self->expanded};
  return self->expanded != NULL;
}

static bool create_engine(som_trainer *self, som_error *error) {
  double start = som_clock();
  bool created = self->hooks->create(&self->engine, &self->problem, &self->opened.facts, error);
  self->opened.seconds = som_clock() - start;
  return created;
}

som_trainer *som_open(const char *variant, const som_problem *problem, const som_data *data,
                      som_error *error) {
  som_trainer *self = som_allocate(1, sizeof *self, error);
  if (!self)
    return NULL;
  self->problem = *problem;
  if (find_code(self, variant, error) && create_engine(self, error) && take_data(self, data, error))
    return self;
  som_close(self);
  return NULL;
}

bool som_locate(som_trainer *self, const som_files *files, som_error *error) {
  if (!self->problem.maps_shards)
    return true;
  return self->hooks->locate ? self->hooks->locate(self->engine, files, self->opened.sparse, error)
                             : som_unsupported(error, "%s has no shards to map",
                                               self->opened.variant->descriptor->name);
}

void som_close(som_trainer *self) {
  if (!self)
    return;
  if (self->engine)
    self->hooks->destroy(self->engine);
  free(self->expanded);
  free(self);
}

const som_opened *som_opened_as(const som_trainer *self) {
  return &self->opened;
}
