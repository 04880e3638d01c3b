#include "harness/report/results.h"

#include "harness/run/store.h"

/* A second host with the same GPU is told apart by its CPU. */
static json_t *name_among(const json_t *machines, const char *cpu, const char *gpu) {
  return !*gpu                              ? json_string(cpu)
         : find_item(machines, "name", gpu) ? json_sprintf("%s with %s", gpu, cpu)
                                            : json_string(gpu);
}

static json_t *machine_for(results *self, const json_t *host) {
  const char *cpu = text_or(host, "cpu", "unknown CPU"), *gpu = text_at(host, "gpu");
  each_item (machine, self->machines)
    if (text_is(machine, "cpu", cpu) && text_is(machine, "gpu", gpu))
      return machine;
  json_t *name = name_among(self->machines, cpu, gpu);
  json_t *machine = json_pack("{s:o,s:s,s:s,s:{}}", "name", name, "cpu", cpu, "gpu", gpu, "cells");
  json_array_append_new(self->machines, machine);
  return machine;
}

static void add_folder(results *self, const store *folder) {
  each_item (experiment, member(folder->run, "experiments")) {
    json_t *earlier = find_item(self->experiments, "name", text_at(experiment, "name"));
    if (!earlier)
      json_array_append(self->experiments, experiment);
    else if (text_is(earlier, "profile", "quick") && text_is(experiment, "profile", "full"))
      json_object_update(earlier, experiment);
    else if (!json_equal(member(earlier, "groups"), member(experiment, "groups")))
      notice("%s ran another version of %s; only the cells that both versions have are shown",
             folder->folder, text_at(experiment, "name"));
  }
  if (json_object_size(folder->cells) == 0)
    machine_for(self, folder->run);
  each_member (identity, line, folder->cells) {
    json_t *cells = member(machine_for(self, member(line, "provenance")), "cells");
    if (!member(cells, text_at(line, "key")) || !text_is(line, "status", "skipped"))
      json_object_set(cells, text_at(line, "key"), line);
  }
  each_item (machine, self->machines) {
    json_t *ceilings = find_item(member(folder->run, "ceilings"), "gpu", text_at(machine, "gpu"));
    if (ceilings)
      json_object_set(machine, "ceilings", ceilings);
  }
}

results *results_read(char **folders, GError **error) {
  g_autoptr(results) self = g_new(results, 1);
  *self = (results){json_array(), json_array()};
  for (; *folders; folders++) {
    g_autoptr(store) folder = store_read(*folders, error);
    if (!folder)
      return NULL;
    add_folder(self, folder);
  }
  return g_steal_pointer(&self);
}

void results_free(results *self) {
  json_decref(self->experiments);
  json_decref(self->machines);
  g_free(self);
}

static bool has_cells_of(const json_t *machine, const json_t *group) {
  each_item (point, member(group, "points"))
    each_member (label, keys, member(point, "cells"))
      each_item (key, keys)
        if (member(member(machine, "cells"), text_in(key)))
          return true;
  return false;
}

/* A table of one host need not name it where the hosts left out have the same GPU. */
json_t *machines_in(const json_t *group, const json_t *machines) {
  json_t *present = json_array();
  each_item (machine, machines) {
    if (!has_cells_of(machine, group))
      continue;
    json_t *copy = json_copy(machine);
    json_object_set_new(copy, "name",
                        name_among(present, text_at(machine, "cpu"), text_at(machine, "gpu")));
    each_item (other, machines)
      if (other != machine && !text_is(copy, "name", text_at(other, "gpu")))
        json_object_set_new(copy, "one_of_several", json_true());
    json_array_append_new(present, copy);
  }
  if (json_array_size(present) == 0)
    json_array_extend(present, (json_t *)machines);
  return present;
}

bool machines_need_names(const json_t *machines) {
  return json_array_size(machines) > 1 || flag_at(json_array_get(machines, 0), "one_of_several");
}

bool groups_need_names(const json_t *experiment, const json_t *machines) {
  bool needed = false;
  each_item (group, member(experiment, "groups")) {
    g_autoptr(json_t) present = machines_in(group, machines);
    needed = needed || machines_need_names(present);
  }
  return needed;
}
