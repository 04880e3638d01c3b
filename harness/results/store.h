/* A result folder: run.json and the append-only cells.jsonl (docs/results-format.md). */
#ifndef HARNESS_RESULTS_STORE_H
#define HARNESS_RESULTS_STORE_H

#include "harness/results/run_file.h"

typedef struct {
  cell_record cell;
  char *text;
  size_t earlier; /* the last line before it with its key, counting from 1; or 0 */
} stored_line;

typedef struct {
  char *folder;
  char *
      scratch; /* for a run's workers' files: in the folder, which a cluster's first rank can see */
  run_record run;
  LIST_OF(stored_line) lines;
  size_t torn_lines;       /* that end too early, as a killed run can leave them */
  GString *unreadable;     /* the other lines that are no cell */
  GHashTable *last_by_key; /* counting from 1 */
  int log;                 /* open and locked while it is written to; otherwise -1 */
  bool reserving;          /* room on the disk for the lines to come */
} store;

store *store_read(const char *folder, GError **error);
/* Creates the folder if need be, keeps other runs out of it, and removes what a killed one left. */
store *store_open(const char *folder, GError **error);
void store_free(store *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(store, store_free)

/* The cells that these return last until the next store_append. */

/* The last line with the key, the machine and the data of `like`. A skip never hides a result. */
const cell_record *store_find(const store *self, const cell_record *like);
/* The line that reports show for the key and the machine of `like`: that of its latest data. */
const cell_record *store_current(const store *self, const cell_record *like);
/* All such lines, oldest first. Every other line is superseded. */
cell_list store_current_cells(const store *self);

/* The line is on disk when this returns, or else in `error`. False also when the disk has no room
 * for the lines after it. */
bool store_append(store *self, const cell_record *cell, GError **error);

/* Puts this host and these experiments in run.json, in place of any with the same names.
 * Returns how many measured cells that takes out of the reports. */
size_t store_describe(store *self, const host_record *host, outline_list experiments);
bool store_save_run(const store *self, GError **error);
/* Replaces the claims, tables and words of experiments that the folder has. It refuses, and changes
 * nothing, if that would hide a stored cell. */
bool store_restate(const char *folder, outline_list experiments, GError **error);

/* Rewrites cells.jsonl in one step, without the superseded and the torn lines. The others stay
 * byte for byte. The `unwanted` experiments go too, with the cells that no other one has. */
bool store_compact(const char *folder, text_list unwanted, size_t *kept, size_t *dropped,
                   GError **error);

#endif
