#include "harness/report/staleness.h"

#include "harness/base/places.h"
#include "harness/report/coverage.h"
#include "harness/report/format.h"

#include <stdio.h>

/* The keys of an experiment's stale cells on one machine. */
static grouped_texts stale_by_variant(const outline *experiment, const machine *host) {
  grouped_texts found = {0};
  g_auto(text_list) keys = outline_cell_keys(experiment);
  each (key, keys) {
    const cell_record *cell = machine_cell(host, *key);
    if (cell && cell->stale)
      add_once(texts_to_extend(&found, cell->variant), *key);
  }
  return found;
}

/* A folder does not say where the user's own file is. Groups are named only if some have no cell
 * on that machine. */
static const char *measuring_command(const char *folder, const outline *experiment, machine *host) {
  g_auto(text_list) groups = {0};
  each (group, experiment->groups)
    if (group_was_run(group, (machine_list){host, 1}))
      list_add(&groups, interned(" --group %s", as_argument(group->name)));
  bool shipped = shipped_path(interned("experiments/%s.yaml", experiment->name));
  return interned("sombench run %s%s%s --out %s", shipped ? as_argument(experiment->name) : "FILE",
                  experiment->profile == PROFILE_QUICK ? " --profile quick" : "",
                  groups.count < experiment->groups.count ? joined(groups, "") : "",
                  as_argument(folder));
}

static size_t list_experiment(const char *folder, const outline *experiment, machine *host,
                              bool summary) {
  g_auto(grouped_texts) by_variant = stale_by_variant(experiment, host);
  size_t count = 0;
  each (variant, by_variant) {
    count += variant->texts.count;
    if (!summary)
      printf("%s: %s: %s: %zu stale\n", folder, experiment->name, variant->name,
             variant->texts.count);
  }
  if (count && !summary)
    printf("  on %s%s%s, run: %s\n", host->gpu, *host->gpu ? " with " : "", host->cpu,
           measuring_command(folder, experiment, host));
  return count;
}

bool list_stale_cells(char **folders, bool summary, bool *any, GError **error) {
  *any = false;
  for (; *folders; folders++) {
    g_autoptr(results) all = results_read((char *[]){*folders, NULL}, error);
    if (!all)
      return false;
    g_auto(text_list) counts = {0};
    each (experiment, all->experiments) {
      size_t count = 0;
      each (host, all->machines)
        count += list_experiment(*folders, experiment, host, summary);
      if (count)
        list_add(&counts, interned("%s %zu", experiment->name, count));
    }
    *any |= counts.count > 0;
    if (summary && counts.count)
      printf("%s: stale cells: %s\n", *folders, joined(counts, ", "));
  }
  if (!*any)
    puts("no stored cell is stale");
  else if (!summary)
    puts("On another model of GPU or CPU, first run: sombench compact --drop EXPERIMENT DIR");
  return true;
}
