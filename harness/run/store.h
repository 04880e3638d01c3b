/* A result folder: run.json and the append-only cells.jsonl (docs/results-format.md). */
#ifndef HARNESS_RUN_STORE_H
#define HARNESS_RUN_STORE_H

#include "harness/base/json.h"

#define RESULT_FORMAT 1

typedef struct {
  char *folder;
  json_t *run;
  json_t *cells;  /* by identity, oldest first: the last line of each */
  int log;        /* open and locked while a run writes; otherwise -1 */
  bool reserving; /* room on the disk for the lines to come */
} store;

/* Whether there is a line, and its cell failed or timed out. */
static inline bool line_is_broken(const json_t *line) {
  return line && !text_is(line, "status", "ok") && !text_is(line, "status", "skipped");
}

store *store_read(const char *folder, GError **error);
/* Creates the folder if need be, and keeps other runs out of it. */
store *store_open(const char *folder, GError **error);
void store_free(store *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(store, store_free)

const json_t *store_find(const store *self, const char *key, const char *checksum);
/* The line is on disk when this returns, or else in `error`. False also when the disk has no room
 * for the lines after it. */
bool store_append(store *self, json_t *cell, GError **error);

/* Where a run keeps its workers' files, emptied of what a killed run left. It is in the result
 * folder, which a cluster's first rank can see. */
char *store_scratch(const store *self);

/* Puts this host and these experiments in run.json, in place of any with the same names. */
void store_describe(store *self, json_t *host, const json_t *experiments);
bool store_save_run(const store *self, GError **error);

#endif
