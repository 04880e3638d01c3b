/* The batch SOM across ranks and GPUs. This file chooses how the engines' sums come together. */
#include "impl/core/names.h"
#include "impl/core/support.h"
#include "impl/mpi/commands.h"
#include "impl/mpi/methods.h"
#include "impl/registry/descriptors.h"

static bool run_alone(som_team *team, const som_step *step, som_error *error) {
  return team->engine->accumulate(team->engines[0], step, error) &&
         team->engine->apply(team->engines[0], step, error);
}

/* The papers' engines keep the papers' way, even alone, since its cost is part of their results. */
static const som_team_method *default_method(const som_team *team, const som_descriptor *engine) {
  static const som_team_method alone = {
      .engines_keep_codebook = true, .alone = true, .epoch = run_alone};
  if (!engine->exact_sums)
    return &som_host_method;
  if (team->ranks == 1 && team->gpus == 1)
    return &alone;
  return team->engine->adder ? &som_device_method : &som_host_method;
}

static const som_team_method *choose(const som_team *team, som_error *error) {
  static const som_team_method *const methods[] = {[SOM_COLLECTIVE_HOST] = &som_host_method,
                                                   [SOM_COLLECTIVE_DEVICE] = &som_device_method,
                                                   [SOM_COLLECTIVE_NCCL] = &som_nccl_method};
  const som_descriptor *engine = som_descriptor_find(som_option_choice(&team->problem, "engine"));
  const char *asked = som_option_text(&team->problem, "collective", NULL);
  if (!asked)
    return default_method(team, engine);
  som_collective collective = som_name_position(SOM_COLLECTIVE_NAMES, asked);
  bool zero_copy = som_option_flag(&team->problem, "zero_copy");
  if (collective == SOM_COLLECTIVE_HOST || (team->engine->adder && !zero_copy))
    return methods[collective];
  som_unsupported(error,
                  "`collective: %s` adds sums on a CUDA device, and %s keeps its sums on the host; "
                  "use `collective: host`",
                  asked, team->engine->adder ? "`zero_copy`" : engine->name);
  return NULL;
}

static bool create(void **engine, const som_problem *problem, som_facts *facts, som_error *error) {
  return som_ranks_create("mpi", choose, engine, problem, facts, error);
}

const som_variant som_mpi = {.create = create, SOM_RANKS_HOOKS};
