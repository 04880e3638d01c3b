#include "harness/run/runner.h"

#include "harness/base/memory.h"
#include "harness/data/in_file.h"
#include "harness/experiment/keys.h"
#include "harness/results/provenance.h"
#include "harness/run/audit.h"
#include "harness/run/common_qe.h"
#include "harness/run/energy.h"
#include "harness/run/line.h"
#include "harness/run/named.h"
#include "harness/run/progress.h"
#include "harness/run/room.h"
#include "harness/run/verified.h"
#include "impl/core/support.h"

/* Less is made in about the time that a worker takes to say whether it can run. */
#define LARGE_DATA_BYTES 1e8

typedef struct {
  run_order order;
  run_tally *tally;
  progress progress;
  GHashTable *datasets; /* by their settings, each kept until another is loaded */
  GHashTable *verified_maps;
  GPtrArray *open;     /* the current batch's trials that have not ended */
  GPtrArray *to_meter; /* those that lack only their energy, and are no longer `open` */
  guint next;          /* the first cell of the batches after it */
  GError *fatal;
} runner;

static bool same_provenance(const cell_record *one, const cell_record *other) {
  return records_equal(&provenance_type, &one->provenance, &other->provenance);
}

/* Reports show a cell on the data that it last had. So a line is written again when its data comes
 * back after other data. */
static void make_current(runner *self, const cell_record *stored) {
  if (store_current(self->order.results, stored) != stored)
    store_append(self->order.results, stored, &self->fatal);
}

/* A skip says nothing about the cell, so it never hides a result, nor repeats itself for one
 * machine and one build. */
static void store_line(runner *self, const cell_record *line) {
  const cell_record *stored = store_find(self->order.results, line);
  if (stored && line->status == CELL_SKIPPED &&
      (stored->status != CELL_SKIPPED ||
       (g_str_equal(stored->reason, line->reason) && same_provenance(stored, line))))
    make_current(self, stored);
  else
    store_append(self->order.results, line, &self->fatal);
}

static void end_trial(runner *self, trial *ended, outcome result, const GError *reason) {
  g_ptr_array_remove(self->open, ended);
  /* The user's file is no longer the one of the checksum, for this cell or for any after it. */
  if (!self->fatal && ended->data->matrix && matrix_is_in_users_file(ended->data->matrix))
    matrix_is_intact(ended->data->matrix, &self->fatal);
  /* Ctrl-C also reaches a compiler, whose failure then says nothing about the cell. */
  if ((result == OUTCOME_OK || !process_interrupted()) && !self->fatal) {
    const cell_record *line = &ended->line;
    line_close(&ended->line, result, reason);
    store_line(self, line);
    self->tally->ok += cell_is_ok(line);
    self->tally->suspect += *line->suspect != '\0';
    self->tally->failed += cell_is_broken(line);
    self->tally->skipped += line->status == CELL_SKIPPED;
    if (line->status == CELL_SKIPPED)
      list_add(&self->tally->not_measured, (skipped_cell){ended->cell, line->reason});
    self->progress.done++;
    progress_report(&self->progress, ended->cell, line);
  }
  trial_free(ended);
}

static gboolean give_up_if_unused(gpointer key, gpointer value, gpointer context) {
  (void)key;
  const runner *self = context;
  const dataset *data = value;
  bool shares_files = false;
  for (guint index = 0; index < self->open->len; index++) {
    const dataset *used = ((const trial *)self->open->pdata[index])->data;
    if (used == data)
      return false;
    shares_files |= g_str_equal(used->about.checksum, data->about.checksum);
  }
  g_autofree char *folder = training_data_folder(data, self->order.results->scratch);
  if (!shares_files)
    remove_folder(folder);
  return true;
}

static trial *new_trial(runner *self, const planned_cell *cell, const dataset *data,
                        outcome *result, GError **reason) {
  bool named = wrong_nodes_are_named(self->order.results->run.experiments, cell->key);
  return trial_new((trial){.cell = cell,
                           .data = data,
                           .workers = self->order.workers,
                           .scratch = self->order.results->scratch,
                           .neighbours = self->open,
                           .verified_maps = self->verified_maps,
                           .wants_wrong_nodes = named},
                   self->order.host, result, reason);
}

/* Ends a cell that cannot run here before its large data is generated. Its line takes the data of
 * the cell's last one, so that a skip hides no result. */
static bool ends_before_its_data(runner *self, const planned_cell *cell) {
  dataset unmade = {0};
  if (!dataset_foresee(cell->params, &unmade.about))
    return false;
  double bytes = (double)unmade.about.rows * (double)unmade.about.dims * sizeof(float);
  if (bytes < LARGE_DATA_BYTES)
    return false;
  g_autoptr(GError) reason = NULL;
  outcome result = OUTCOME_OK;
  trial *opened = new_trial(self, cell, &unmade, &result, &reason);
  if (result == OUTCOME_OK && !(cell_fits(cell, &unmade, &reason) &&
                                disk_fits(bytes, self->order.results->folder, "the data", &reason)))
    result = OUTCOME_SKIPPED;
  if (result != OUTCOME_SKIPPED) {
    trial_free(opened);
    return false;
  }
  const cell_record *last = store_current(self->order.results, &opened->line);
  if (last)
    opened->line.data.checksum = last->data.checksum;
  end_trial(self, opened, result, reason);
  return true;
}

/* NULL if the cell has ended, or the whole run. */
static const dataset *batch_dataset(runner *self, const planned_cell *cell) {
  g_autoptr(json_t) settings = option_pick(dataset_keys, cell->params);
  json_object_set(settings, "dataset", member(cell->params, "dataset"));
  g_autofree char *key = value_digest(settings);
  dataset *data = g_hash_table_lookup(self->datasets, key);
  if (data)
    return data;
  g_hash_table_foreach_remove(self->datasets, give_up_if_unused, self);
  data = ends_before_its_data(self, cell) ? NULL : dataset_load(settings, &self->fatal);
  if (data)
    g_hash_table_insert(self->datasets, g_steal_pointer(&key), data);
  return data;
}

static void note_tools(runner *self, const planned_cell *cell) {
  const worker_description *used =
      pool_description(self->order.workers, cell->variant, cell->params);
  tools_record tools = {cell->variant->name, used->compiler, used->flags, used->facts.device,
                        used->facts.library};
  if (run_add_tools(&self->order.results->run, tools))
    store_save_run(self->order.results, &self->fatal);
}

static bool wants_energy(const runner *self, const planned_cell *cell) {
  return cell->repeats > 0 && energy_is_named(self->order.results->run.experiments, cell->key);
}

static bool wants_common_qe(const runner *self, const planned_cell *cell) {
  return cell->repeats > 0 && common_qe_is_named(self->order.results->run.experiments, cell->key);
}

/* Whether a stored line stands in for the trial. The start is made only if all else agrees. */
static bool reuse_stored_line(runner *self, const trial *fresh) {
  const cell_record *stored = store_find(self->order.results, &fresh->line);
  if (self->order.force || !line_suffices(stored, fresh->cell) || energy_is_stale(stored) ||
      (wants_energy(self, fresh->cell) && !cell_was_metered(stored)) ||
      (wants_common_qe(self, fresh->cell) && !cell_was_timed_to_qe(stored)) ||
      (fresh->wants_wrong_nodes && !cell_was_asked_for_nodes(stored)))
    return false;
  cell_record expected = fresh->line;
  expected.provenance.start = stored->provenance.start;
  g_auto(training_start) start = {0};
  if (!same_provenance(stored, &expected) ||
      !start_make(fresh->cell->params, &fresh->data->matrix->data, &start, NULL) ||
      !g_str_equal(start_checksum(&start), stored->provenance.start))
    return false;
  make_current(self, stored);
  self->tally->ok++;
  self->tally->reused++;
  self->progress.total--;
  return true;
}

/* Leaves the cell's trial open, unless its stored line holds or it cannot start. */
static void open_trial(runner *self, const planned_cell *cell) {
  const dataset *data = batch_dataset(self, cell);
  if (!data)
    return;
  g_autoptr(GError) reason = NULL;
  outcome result = OUTCOME_OK;
  trial *opened = new_trial(self, cell, data, &result, &reason);
  if (result == OUTCOME_OK && reuse_stored_line(self, opened)) {
    trial_free(opened);
    return;
  }
  if (result == OUTCOME_OK)
    result = cell_fits(cell, data, &reason) ? trial_start(opened, &reason) : OUTCOME_SKIPPED;
  if (result == OUTCOME_OK) {
    note_tools(self, cell);
    g_ptr_array_add(self->open, opened);
  } else {
    end_trial(self, opened, result, reason);
  }
}

/* Round 0 is the warm-up. Each round starts with another trial, so that none always runs first. */
static void run_round(runner *self, int round) {
  g_autoptr(GPtrArray) trials = g_ptr_array_copy(self->open, NULL, NULL);
  for (guint turn = 0; turn < trials->len; turn++) {
    trial *next = trials->pdata[(turn + round) % trials->len];
    g_autoptr(GError) reason = NULL;
    outcome result = self->fatal  ? OUTCOME_STOPPED
                     : round == 0 ? trial_warm_up(next, &reason)
                                  : trial_repeat(next, &reason);
    if (result == OUTCOME_OK && round == 0)
      verified_map_offer(next);
    bool last = round == next->cell->repeats;
    if (result == OUTCOME_OK && last && round > 0)
      result = trial_profile(next, &reason);
    if (result == OUTCOME_OK && last)
      result = audit_trial(next, &reason);
    if (result == OUTCOME_OK && last && wants_common_qe(self, next->cell))
      result = common_qe_measure(next, &reason);
    if (result == OUTCOME_OK && last && wants_energy(self, next->cell)) {
      g_ptr_array_remove(self->open, next);
      g_ptr_array_add(self->to_meter, next);
    } else if (result != OUTCOME_OK || last) {
      end_trial(self, next, result, reason);
    }
  }
}

/* After every timed run of the batch, since seconds of full load heat the card. */
static void meter_trials(runner *self) {
  while (self->to_meter->len) {
    trial *next = g_ptr_array_remove_index(self->to_meter, 0);
    g_autoptr(GError) reason = NULL;
    outcome result = self->fatal ? OUTCOME_STOPPED : trial_meter(next, &reason);
    if (result == OUTCOME_OK && isnan(quantity_value(&quantity_joules, &next->line)))
      notice_once("joules are unavailable. %s", energy_remark(&next->line));
    end_trial(self, next, result, reason);
  }
}

static const planned_cell *next_cell(const runner *self) {
  return self->next < self->order.cells->len ? self->order.cells->pdata[self->next] : NULL;
}

static void run_batch(runner *self) {
  for (int batch = next_cell(self)->batch;
       next_cell(self) && next_cell(self)->batch == batch && !self->fatal; self->next++)
    open_trial(self, next_cell(self));
  if (self->open->len)
    pool_trim(self->order.workers);
  for (int round = 0; self->open->len; round++)
    run_round(self, round);
  meter_trials(self);
  pool_release_all(self->order.workers);
}

static void free_dataset(gpointer data) {
  dataset_free(data);
}

bool run_cells(run_order order, run_tally *tally, GError **error) {
  *tally = (run_tally){0};
  g_autoptr(GHashTable) datasets =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_dataset);
  g_autoptr(GHashTable) verified_maps = verified_maps_new();
  g_autoptr(GPtrArray) open = g_ptr_array_new(), to_meter = g_ptr_array_new();
  runner self = {.order = order,
                 .tally = tally,
                 .progress = {.total = order.cells->len, .start = som_clock()},
                 .datasets = datasets,
                 .verified_maps = verified_maps,
                 .open = open,
                 .to_meter = to_meter};
  while (next_cell(&self) && !self.fatal && !process_must_stop())
    run_batch(&self);
  g_hash_table_remove_all(datasets);
  remove_folder(order.results->scratch);
  for (; next_cell(&self); self.next++)
    list_add(&tally->not_measured, (skipped_cell){next_cell(&self), "the run ended first"});
  if (self.fatal)
    g_propagate_error(error, self.fatal);
  return !self.fatal;
}
