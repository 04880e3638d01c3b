#include "harness/report/results.h"

#include "harness/run/store.h"

static json_t *machine_for(results *self, const json_t *host) {
  const char *cpu = text_or(host, "cpu", "unknown CPU"), *gpu = text_at(host, "gpu");
  each_item (machine, self->machines)
    if (text_is(machine, "cpu", cpu) && text_is(machine, "gpu", gpu))
      return machine;
  bool taken = find_item(self->machines, "name", gpu);
  json_t *name = !*gpu   ? json_string(cpu)
                 : taken ? json_sprintf("%s with %s", gpu, cpu)
                         : json_string(gpu);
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
