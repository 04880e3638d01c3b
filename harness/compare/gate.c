#include "harness/compare/gate.h"

#include "harness/compare/comparison.h"
#include "harness/run/line.h"
#include "harness/run/trial.h"
#include "impl/core/support.h"

/* Each look doubles the pairs. */
enum { FIRST_PAIRS = 20, PAIRS_A_PROCESS = 10, PROFILE_PAIRS = 40, SIDES = 2 };

typedef struct {
  planned_cell cell;
  dataset *data;
  trial *trials[SIDES]; /* head, then base */
  outcome results[SIDES];
  GError *reasons[SIDES];
  int pairs;
} contest;

static const gate_side *side_of(const gate *self, int side) {
  return side ? &self->base : &self->head;
}

static bool is_running(const contest *self) {
  return self->results[0] == OUTCOME_OK && self->results[1] == OUTCOME_OK;
}

static outcome open_side(const gate *self, contest *match, int side, const char *pairing) {
  const planned_cell *cell = &match->cell;
  pool *workers = side_of(self, side)->workers;
  process *worker = NULL;
  const json_t *description = NULL;
  outcome result = pool_acquire(workers, cell->variant, cell->params, &worker, &description,
                                &match->reasons[side]);
  trial *own = match->trials[side] = g_new(trial, 1);
  *own = (trial){.cell = cell,
                 .data = match->data,
                 .line = line_new(cell, match->data, side_of(self, side)->host, description)};
  set_text(own->line, "pairing", pairing);
  if (member(cell->params, "ranks"))
    set_text(own->line, "launcher", pool_launcher(workers));
  if (result != OUTCOME_OK)
    return result;
  own->subject = training_new(workers, worker, cell->variant, cell->params, match->data,
                              self->scratch, &match->reasons[side]);
  return own->subject ? trial_warm_up(own, &match->reasons[side]) : OUTCOME_FAILED;
}

static void stop_workers(const gate *self) {
  for (int side = 0; side < SIDES; side++) {
    pool_release_all(side_of(self, side)->workers);
    pool_trim(side_of(self, side)->workers);
  }
}

/* A process can be a few percent slower than its twin for all its life, by where its memory fell.
 * Fresh ones turn that bias into noise, which the statistics can see. */
static void restart_workers(const gate *self, contest *match) {
  stop_workers(self);
  for (int side = 0; side < SIDES && is_running(match); side++) {
    trial *own = match->trials[side];
    const json_t *description = NULL;
    g_auto(run_result) unused = {0};
    match->results[side] =
        pool_acquire(side_of(self, side)->workers, match->cell.variant, match->cell.params,
                     &own->subject->worker, &description, &match->reasons[side]);
    if (match->results[side] == OUTCOME_OK)
      match->results[side] =
          training_run(own->subject, own->sizes.timed, &unused, &match->reasons[side]);
  }
}

static void on_both(contest *match, outcome (*stage)(trial *, GError **)) {
  int first = g_random_boolean();
  for (int turn = 0; turn < SIDES && is_running(match); turn++) {
    int side = (first + turn) % SIDES;
    match->results[side] = stage(match->trials[side], &match->reasons[side]);
  }
}

static void take_pairs(const gate *self, contest *match, int wanted, double deadline) {
  for (; match->pairs < wanted && is_running(match) && som_clock() < deadline; match->pairs++) {
    if (match->pairs % PAIRS_A_PROCESS == 0)
      restart_workers(self, match);
    on_both(match, trial_repeat);
  }
}

/* In pairs too, so that the phase that slowed stands out of the same noise. */
static void take_phases(const gate *self, contest *match) {
  for (int side = 0; side < SIDES; side++)
    match->trials[side]->sizes.profile_runs = match->trials[side]->subject->can.takes_phases;
  match->trials[1]->sizes.profile.steps = match->trials[0]->sizes.profile.steps;
  for (int pair = 0; pair < PROFILE_PAIRS && is_running(match); pair++) {
    if (pair % PAIRS_A_PROCESS == 0)
      restart_workers(self, match);
    on_both(match, trial_profile);
  }
}

static change_verdict verdict_so_far(const gate *self, const contest *match, size_t family) {
  change found;
  return judge_times(match->trials[1]->line, match->trials[0]->line, family, self->threshold,
                     &found);
}

/* A side that has no partner is timed by itself, so that the cell shows as new or as missing. */
static void time_alone(const gate *self, contest *match, int side) {
  trial *own = match->trials[side];
  const json_t *description = NULL;
  outcome *result = &match->results[side];
  *result = pool_acquire(side_of(self, side)->workers, match->cell.variant, match->cell.params,
                         &own->subject->worker, &description, &match->reasons[side]);
  for (int run = 0; run < match->cell.repeats && *result == OUTCOME_OK; run++)
    *result = trial_repeat(own, &match->reasons[side]);
}

static void close_contest(const gate *self, contest *match) {
  for (int side = 0; side < SIDES; side++) {
    json_t *line = match->trials[side]->line;
    if (match->results[side] == OUTCOME_OK && json_array_size(member(line, "samples")) == 0)
      time_alone(self, match, side);
    line_close(line, match->results[side], match->reasons[side]);
    json_object_set(side_of(self, side)->lines, match->cell.key, line);
    g_clear_error(&match->reasons[side]);
    trial_free(match->trials[side]);
  }
  dataset_free(match->data);
}

static void run_looks(const gate *self, contest *contests, guint count, size_t family) {
  double deadline = som_clock() + self->budget;
  for (int look = 0; look < GATE_LOOKS; look++)
    for (contest *match = contests; match < contests + count; match++) {
      if (!is_running(match) ||
          (look > 0 &&
           (som_clock() >= deadline || verdict_so_far(self, match, family) != CHANGE_INCONCLUSIVE)))
        continue;
      take_pairs(self, match, FIRST_PAIRS << look, look ? deadline : INFINITY);
      notice("%s: %d pairs", match->cell.title, match->pairs);
    }
  for (contest *match = contests; match < contests + count; match++)
    if (is_running(match) && verdict_so_far(self, match, family) == CHANGE_SLOWER)
      take_phases(self, match);
}

bool gate_run(const gate *self, const GPtrArray *cells, GError **error) {
  g_autofree contest *contests = g_new0(contest, cells->len + 1);
  g_autofree char *pairing = g_uuid_string_random();
  guint opened = 0;
  size_t family = 0;
  for (; opened < cells->len && !process_interrupted(); opened++) {
    contest *match = &contests[opened];
    match->cell = *(const planned_cell *)cells->pdata[opened];
    match->cell.policy = OVER_BUDGET_MEASURE; /* two extrapolations would not be of the same work */
    match->data = dataset_load(match->cell.params, error);
    if (!match->data)
      break;
    for (int side = 0; side < SIDES; side++)
      match->results[side] = open_side(self, match, side, pairing);
    if (match->results[0] == OUTCOME_SKIPPED)
      notice_once("skipping %s cells: %s", match->cell.variant->name, match->reasons[0]->message);
    family += is_running(match);
    stop_workers(self);
  }
  if (opened == cells->len)
    run_looks(self, contests, opened, family);
  for (guint index = 0; index < opened; index++)
    close_contest(self, &contests[index]);
  return opened == cells->len && !process_interrupted();
}
