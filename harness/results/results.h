/* Result folders, merged. Cells are sorted by the host model that ran them, so shards fall
 * together, and no speedup can be taken across machines by accident. */
#ifndef HARNESS_RESULTS_RESULTS_H
#define HARNESS_RESULTS_RESULTS_H

#include "harness/results/store.h"

/* A model of host. Where folders hold different measurements of one cell on it, such as those of
 * two commits, it stands once for each, with an `edition` that tells them apart. */
typedef struct {
  const char *cpu, *gpu;
  const char *host_name;           /* its GPU's, or else its CPU's; or both, if that takes both */
  const char *edition;             /* the folders that it comes from; or empty */
  const char *name;                /* the two together */
  bool one_of_several;             /* so a table has to name it */
  const ceilings_record *ceilings; /* or NULL */
  const cpu_ceilings_record *cpu_ceilings; /* likewise */
  text_list *keys;                         /* of its cells, in order */
  GHashTable *runs;                        /* a cell_list by key */
} machine;
typedef LIST_OF(machine) machine_list;
DEFINE_LIST_CLEANUP(machine_list)

typedef struct {
  outline_list experiments;
  machine_list machines;
  text_list notes; /* on what the folders hold and a report cannot show */
  bool has_editions;
  GPtrArray *folders; /* the stores that hold the cells */
  GHashTable *pools;  /* every cell_list, by what its cells have in common */
} results;

results *results_read(char **folders, GError **error);
void results_free(results *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(results, results_free)

/* A cell's lines: several where folders hold runs of it with equal provenance, or none. */
cell_list machine_runs(const machine *self, const char *key);
/* The first of them, or NULL. */
const cell_record *machine_cell(const machine *self, const char *key);

/* The machines that have any of a group's cells, or all of them if none has. They borrow from
 * `machines`, and are named among themselves. */
machine_list machines_in(const group_outline *group, machine_list machines);
/* Whether a table of these machines has to say which is which. */
bool machines_need_names(machine_list machines);
/* Likewise for a table that has rows for each group of an experiment. */
bool groups_need_names(const outline *experiment, machine_list machines);

#endif
