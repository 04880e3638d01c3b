#include "harness/run/runner.h"

#include "harness/experiment/keys.h"
#include "harness/run/line.h"
#include "harness/run/progress.h"
#include "harness/run/trial.h"
#include "impl/core/support.h"

typedef struct {
  const GPtrArray *cells;
  pool *workers;
  store *results;
  const json_t *host;
  run_tally *tally;
  progress progress;
  char *scratch;
  GHashTable *datasets; /* by their settings, each kept until another is loaded */
  GPtrArray *open;      /* the current batch's trials that have not ended */
  guint next;           /* the first cell of the batches after it */
  GError *fatal;
} runner;

static const json_t *stored_line(const runner *self, const trial *subject) {
  return store_find(self->results, subject->cell->key, text_at(subject->data->about, "checksum"));
}

/* A skip says nothing about the cell, so it never hides a result, nor repeats itself for one
 * machine and one build. */
static bool is_news(const json_t *line, const json_t *stored) {
  return !stored || !text_is(line, "status", "skipped") ||
         (text_is(stored, "status", "skipped") &&
          (!text_is(stored, "reason", text_at(line, "reason")) ||
           !json_equal(member(stored, "provenance"), member(line, "provenance"))));
}

static void end_trial(runner *self, trial *subject, outcome result, const GError *reason) {
  g_ptr_array_remove(self->open, subject);
  /* Ctrl-C also reaches a compiler, whose failure then says nothing about the cell. */
  if ((result == OUTCOME_OK || !process_interrupted()) && !self->fatal) {
    line_close(subject->line, result, reason);
    if (is_news(subject->line, stored_line(self, subject)))
      store_append(self->results, subject->line, &self->fatal);
    bool skipped = text_is(subject->line, "status", "skipped");
    ++*(skipped                ? &self->tally->skipped
        : result == OUTCOME_OK ? &self->tally->ok
                               : &self->tally->failed);
    if (skipped)
      set_text(self->tally->skipped_variants, subject->cell->variant->name, reason->message);
    self->progress.done++;

    progress_report(&self->progress, subject->cell, subject->line);
  }
  trial_free(subject);
}

static gboolean is_unused(gpointer key, gpointer data, gpointer open) {
  (void)key;
  const GPtrArray *trials = open;
  for (guint index = 0; index < trials->len; index++)
    if (((const trial *)trials->pdata[index])->data == data)
      return false;
  return true;
}

static const dataset *batch_dataset(runner *self, const json_t *params) {
  g_autoptr(json_t) settings = option_pick(dataset_keys, params);
  json_object_set(settings, "dataset", member(params, "dataset"));
  g_autofree char *key = value_digest(settings);
  dataset *data = g_hash_table_lookup(self->datasets, key);
  if (data)
    return data;
  g_hash_table_foreach_remove(self->datasets, is_unused, self->open);
  data = dataset_load(settings, &self->fatal);
  if (data)
    g_hash_table_insert(self->datasets, g_steal_pointer(&key), data);
  return data;
}

static void note_tools(runner *self, const variant *chosen, const json_t *description) {
  json_t *facts = member(description, "facts");
  json_t *tools = json_pack("{s:s,s:O*,s:O*,s:O*,s:O*}", "variant", chosen->name, "compiler",
                            member(description, "compiler"), "flags", member(description, "flags"),
                            "device", member(facts, "device"), "library", member(facts, "library"));
  json_t *known = array_at(self->results->run, "tools");
  bool fresh = true;
  each_item (other, known)
    fresh = fresh && !json_equal(other, tools);
  if (fresh && json_array_append(known, tools) == 0)
    store_save_run(self->results, &self->fatal);
  json_decref(tools);
}

/* A variant that can be extrapolated from a few rows may never hold them all, and what an external
 * one holds is not known. */
static bool cell_fits(const planned_cell *cell, const dataset *data, GError **reason) {
  som_data held = data->matrix->data;
  if (cell->variant->scales_rows && cell->policy == OVER_BUDGET_EXTRAPOLATE &&
      isfinite(cell->budget) && text_is(cell->params, "algorithm", "batch"))
    held.rows = MIN(held.rows, LEAST_SCALED_ROWS);
  return variant_is_external(cell->variant) ||
         training_fits(cell->variant, cell->params, &held, reason);
}

/* Leaves the cell's trial open, unless its stored line holds or it cannot start. */
static void open_trial(runner *self, const planned_cell *cell) {
  const dataset *data = batch_dataset(self, cell->params);
  if (!data)
    return;
  const json_t *description = NULL;
  g_autoptr(GError) reason = NULL;
  outcome result =
      pool_acquire(self->workers, cell->variant, cell->params, NULL, &description, &reason);
  trial *subject = g_new(trial, 1);
  *subject = (trial){.cell = cell,
                     .data = data,
                     .peers = self->open,
                     .line = line_new(cell, data, self->host, description)};
  if (result == OUTCOME_OK && line_still_holds(stored_line(self, subject), subject->line, cell)) {
    self->tally->ok++;
    self->tally->reused++;
    self->progress.total--;
    trial_free(subject);
    return;
  }
  if (result == OUTCOME_OK && !cell_fits(cell, data, &reason))
    result = OUTCOME_SKIPPED;
  process *worker = NULL;
  if (result == OUTCOME_OK)
    result =
        pool_acquire(self->workers, cell->variant, cell->params, &worker, &description, &reason);
  if (result == OUTCOME_OK) {
    if (member(cell->params, "ranks"))
      set_text(subject->line, "launcher", pool_launcher(self->workers));
    note_tools(self, cell->variant, description);
    subject->subject = training_new(self->workers, worker, cell->variant, cell->params, data,
                                    self->scratch, &reason);
    result = subject->subject ? OUTCOME_OK : OUTCOME_FAILED;
  }
  if (result == OUTCOME_OK)
    g_ptr_array_add(self->open, subject);
  else
    end_trial(self, subject, result, reason);
}

/* Round 0 is the warm-up. Each round starts with another trial, so that none always runs first. */
static void run_round(runner *self, int round) {
  g_autoptr(GPtrArray) trials = g_ptr_array_copy(self->open, NULL, NULL);
  for (guint turn = 0; turn < trials->len; turn++) {
    trial *subject = trials->pdata[(turn + round) % trials->len];
    g_autoptr(GError) reason = NULL;
    outcome result = self->fatal  ? OUTCOME_STOPPED
                     : round == 0 ? trial_warm_up(subject, &reason)
                                  : trial_repeat(subject, &reason);
    bool last = round == subject->cell->repeats;
    if (result == OUTCOME_OK && last && round > 0)
      result = trial_profile(subject, &reason);
    if (result != OUTCOME_OK || last)
      end_trial(self, subject, result, reason);
  }
}

static void run_batch(runner *self) {
  int batch = ((const planned_cell *)self->cells->pdata[self->next])->batch;
  while (self->next < self->cells->len && !self->fatal &&
         ((const planned_cell *)self->cells->pdata[self->next])->batch == batch)
    open_trial(self, self->cells->pdata[self->next++]);
  if (self->open->len)
    pool_trim(self->workers);
  for (int round = 0; self->open->len; round++)
    run_round(self, round);
  pool_release_all(self->workers);
  remove_folder(self->scratch);
}

static void free_dataset(gpointer data) {
  dataset_free(data);
}

bool run_cells(const GPtrArray *cells, pool *workers, store *results, const json_t *host,
               run_tally *tally, GError **error) {
  *tally = (run_tally){.skipped_variants = json_object()};
  g_autofree char *scratch = store_scratch(results);
  g_autoptr(GHashTable) datasets =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_dataset);
  g_autoptr(GPtrArray) open = g_ptr_array_new();
  runner self = {
      cells,   workers,  results, host, tally, {.total = cells->len, .start = som_clock()},
      scratch, datasets, open,    0,    NULL};
  while (self.next < cells->len && !self.fatal && !process_must_stop())
    run_batch(&self);
  for (guint index = self.next; index < cells->len; index++) {
    const planned_cell *cell = cells->pdata[index];
    set_text(tally->skipped_variants, cell->variant->name, "the run ended first");
  }
  if (self.fatal)
    g_propagate_error(error, self.fatal);
  return !self.fatal;
}
