#include "harness/results/results.h"

#include "harness/results/colours.h"
#include "harness/results/like_cells.h"
#include "harness/results/merge_outlines.h"
#include "harness/results/provenance.h"

cell_list machine_runs(const machine *self, const char *key) {
  const cell_list *runs = g_hash_table_lookup(self->runs, key);
  return runs ? *runs : (cell_list){0};
}

const cell_record *machine_cell(const machine *self, const char *key) {
  cell_list runs = machine_runs(self, key);
  return runs.count ? runs.items[0] : NULL;
}

static bool is_host(const machine *self, const char *cpu, const char *gpu) {
  return g_str_equal(self->cpu, *cpu ? cpu : "unknown CPU") && g_str_equal(self->gpu, gpu);
}

/* A second host with the same GPU is told apart by its CPU. */
static void name_among(machine *self, machine_list earlier) {
  const machine *first = list_find(earlier, gpu, self->gpu);
  self->host_name = !*self->gpu ? self->cpu
                    : first && !g_str_equal(first->cpu, self->cpu)
                        ? interned("%s with %s", self->gpu, self->cpu)
                        : self->gpu;
  self->name =
      *self->edition ? interned("%s, %s", self->host_name, self->edition) : self->host_name;
}

/* Cells with equal identities are runs of one measurement. */
static char *identity_of(const cell_record *cell) {
  g_autofree char *provenance = stored_text(&provenance_type, &cell->provenance, JSON_COMPACT);
  return g_strdup_printf("%s %s %d %d %d %s", cell->key, cell->data.checksum, cell->status,
                         cell->extrapolated, *cell->suspect != '\0', provenance);
}

static void free_pool(gpointer runs) {
  cell_list_clear(runs);
  g_free(runs);
}

/* A folder that is named twice, or was copied, must not count twice. */
static const cell_list *join_pool(results *self, const cell_record *cell) {
  g_autofree char *identity = identity_of(cell);
  cell_list *runs = g_hash_table_lookup(self->pools, identity);
  if (!runs) {
    runs = g_new0(cell_list, 1);
    g_hash_table_insert(self->pools, g_steal_pointer(&identity), runs);
  }
  each (run, *runs)
    if (records_equal(&cell_type, *run, cell))
      return runs;
  list_add(runs, cell);
  return runs;
}

/* Whether taking these cells would hide a result that the machine has. */
static bool conflicts(results *self, const machine *host, cell_list cells) {
  each (cell, cells) {
    const cell_record *known = machine_cell(host, (*cell)->key);
    if (known && known->status != CELL_SKIPPED && (*cell)->status != CELL_SKIPPED &&
        g_hash_table_lookup(host->runs, known->key) != join_pool(self, *cell))
      return true;
  }
  return false;
}

static const char *build_of(const cell_record *cell) {
  return interned("%s %s %s", cell->variant, text_at(cell->params, "engine"),
                  text_at(cell->params, "command"));
}

/* Keeps one ok cell for each variant and engine. */
static void add_specimen(cell_list *specimens, const cell_record *cell) {
  each (known, *specimens)
    if (build_of(*known) == build_of(cell))
      return;
  if (cell_is_ok(cell))
    list_add(specimens, cell);
}

/* Whether the cells come from the same code and conditions as the machine's, as its shards would.
 */
static bool are_alike(const machine *host, cell_list cells) {
  g_auto(cell_list) known = {0}, added = {0};
  each (key, *host->keys)
    add_specimen(&known, machine_cell(host, *key));
  each (cell, cells)
    add_specimen(&added, *cell);
  each (one, known)
    each (other, added)
      if (*differing_conditions(*one, *other) ||
          (build_of(*one) == build_of(*other) &&
           !g_str_equal((*one)->provenance.sources, (*other)->provenance.sources)))
        return false;
  return true;
}

/* With editions, a folder joins only its like, so that no figure stands under another's name. */
static machine *machine_for(results *self, const store *folder, const char *cpu, const char *gpu,
                            cell_list cells) {
  each (known, self->machines)
    if (is_host(known, cpu, gpu) && !conflicts(self, known, cells) &&
        (!self->has_editions || are_alike(known, cells))) {
      known->edition = interned("%s + %s", known->edition, folder->folder);
      return known;
    }
  list_add(&self->machines, (machine){.cpu = *cpu ? cpu : "unknown CPU",
                                      .gpu = gpu,
                                      .edition = interned("%s", folder->folder),
                                      .keys = g_new0(text_list, 1),
                                      .runs = g_hash_table_new(g_str_hash, g_str_equal)});
  return list_last(self->machines);
}

static void add_host(results *self, const store *folder, const char *cpu, const char *gpu,
                     cell_list all) {
  g_auto(cell_list) cells = {0};
  each (cell, all)
    if (g_str_equal((*cell)->provenance.cpu, cpu) && g_str_equal((*cell)->provenance.gpu, gpu))
      list_add(&cells, *cell);
  machine *host = machine_for(self, folder, cpu, gpu, cells);
  each (cell, cells) {
    bool known = machine_cell(host, (*cell)->key);
    if (!known)
      list_add(host->keys, (*cell)->key);
    if (!known || (*cell)->status != CELL_SKIPPED)
      g_hash_table_insert(host->runs, (gpointer)(*cell)->key, (gpointer)join_pool(self, *cell));
  }
}

/* `cells` are the folder's current ones. */
static void add_folder(results *self, const store *folder, cell_list cells) {
  if (cells.count == 0)
    add_host(self, folder, folder->run.host.cpu, folder->run.host.gpu, cells);
  g_auto(grouped_texts) gpus_by_cpu = {0};
  each (cell, cells) {
    const cell_provenance *host = &(*cell)->provenance;
    if (has_text(texts_under(gpus_by_cpu, host->cpu), host->gpu))
      continue;
    add_once(texts_to_extend(&gpus_by_cpu, host->cpu), host->gpu);
    add_host(self, folder, host->cpu, host->gpu, cells);
  }
  each (host, self->machines) {
    const ceilings_record *ceilings = list_find(folder->run.ceilings, gpu, host->gpu);
    host->ceilings = ceilings ? ceilings : host->ceilings;
    const cpu_ceilings_record *of_cpu = list_find(folder->run.cpu_ceilings, cpu, host->cpu);
    host->cpu_ceilings = of_cpu ? of_cpu : host->cpu_ceilings;
  }
}

static void clear_machines(machine_list *machines) {
  each (host, *machines) {
    list_clear(host->keys);
    g_free(host->keys);
    g_hash_table_unref(host->runs);
  }
  list_clear(machines);
}

static void sort_into_machines(results *self, const cell_list *cells_by_folder) {
  clear_machines(&self->machines);
  for (guint index = 0; index < self->folders->len; index++)
    add_folder(self, self->folders->pdata[index], cells_by_folder[index]);
  each (host, self->machines) {
    size_t editions = 0;
    each (other, self->machines)
      editions += is_host(other, host->cpu, host->gpu);
    self->has_editions = self->has_editions || editions > 1;
    host->edition = editions > 1 ? host->edition : "";
    name_among(host, (machine_list){self->machines.items, host - self->machines.items});
  }
}

static void free_store(gpointer folder) {
  store_free(folder);
}

results *results_read(char **folders, GError **error) {
  g_autoptr(results) self = g_new(results, 1);
  *self = (results){.folders = g_ptr_array_new_with_free_func(free_store),
                    .pools = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_pool)};
  for (; *folders; folders++) {
    store *folder = store_read(*folders, error);
    if (!folder)
      return NULL;
    g_ptr_array_add(self->folders, folder);
    each (line, folder->lines)
      line->cell.stale = cell_is_ok(&line->cell) && cell_is_stale(&line->cell);
  }
  g_autofree cell_list *cells = g_new0(cell_list, self->folders->len + 1);
  for (guint index = 0; index < self->folders->len; index++) {
    cells[index] = store_current_cells(self->folders->pdata[index]);
    find_like_cells(cells[index]);
  }
  merge_outlines(self->folders, &self->experiments, &self->notes);
  choose_colours(self->experiments);
  sort_into_machines(self, cells);
  if (self->has_editions)
    sort_into_machines(self, cells);
  for (guint index = 0; index < self->folders->len; index++)
    list_clear(&cells[index]);
  return g_steal_pointer(&self);
}

void results_free(results *self) {
  outlines_clear(&self->experiments);
  clear_machines(&self->machines);
  list_clear(&self->notes);
  g_hash_table_unref(self->pools);
  g_ptr_array_unref(self->folders);
  g_free(self);
}

static bool has_cells_of(const machine *host, const group_outline *group) {
  each (point, group->points)
    each (series, point->cells)
      each (key, series->texts)
        if (machine_cell(host, *key))
          return true;
  return false;
}

/* A table of one host need not name it where the hosts left out have the same GPU. */
machine_list machines_in(const group_outline *group, machine_list machines) {
  machine_list present = {0};
  each (host, machines) {
    if (!has_cells_of(host, group))
      continue;
    machine copy = *host;
    name_among(&copy, present);
    each (other, machines)
      copy.one_of_several |= other != host && !g_str_equal(copy.name, other->gpu);
    list_add(&present, copy);
  }
  if (present.count == 0)
    each (host, machines)
      list_add(&present, *host);
  return present;
}

bool machines_need_names(machine_list machines) {
  return machines.count > 1 || (machines.count && machines.items->one_of_several);
}

bool groups_need_names(const outline *experiment, machine_list machines) {
  bool needed = false;
  each (group, experiment->groups) {
    g_auto(machine_list) present = machines_in(group, machines);
    needed = needed || machines_need_names(present);
  }
  return needed;
}
