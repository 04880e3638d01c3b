#include "harness/run/energy.h"

#include "harness/results/provenance.h"
#include "harness/run/card.h"
#include "harness/run/rapl.h"
#include "impl/core/support.h"

/* In seconds. A window spans at least ten of a card's ticks. */
#define SETTLING 0.3
#define IDLING 0.5
#define WINDOW 1.0
#define SENSOR_LAG 0.1
/* Enough to place a tick within 2% of the idling. */
#define POLL 0.01
#define LONGEST_TICK 1.0
/* Below this, a window would mostly count the harness, as it hands jobs over. */
#define LEAST_BUSY_SHARE 0.25
enum { MOST_WINDOWS = 3 };

typedef struct {
  const worker_facts *facts;
  bool on_card;
  rapl *packages; /* or NULL */
  cell_energy *found;
} meter;

/* In seconds and joules; NaN for a counter that is not in use. */
typedef struct {
  double time, gpu, cpu;
} reading;

/* The first reason stands. */
static void give_up(counted_energy *counter, const char *reason) {
  list_clear(&counter->joules);
  counter->idle_watts = NAN;
  if (!*counter->unavailable)
    counter->unavailable = intern(reason);
}

static void forgo(const meter *self, const char *reason) {
  if (self->on_card)
    give_up(&self->found->gpu, reason);
  give_up(&self->found->cpu, reason);
}

static bool counts_card(const meter *self) {
  return self->on_card && !*self->found->gpu.unavailable;
}

static bool counts_any(const meter *self) {
  return counts_card(self) || !*self->found->cpu.unavailable;
}

static void pause_for(double seconds) {
  g_usleep((gulong)(seconds * G_USEC_PER_SEC));
}

static double read_card(const meter *self) {
  double joules = NAN;
  g_autoptr(GError) cause = NULL;
  if (counts_card(self) && !card_joules(self->facts, &joules, &cause))
    give_up(&self->found->gpu, cause->message);
  return joules;
}

/* Between its ticks, a card's counter is up to a tenth of a second behind the clock. */
static reading read_at_tick(const meter *self) {
  double before = read_card(self), now = before;
  for (double end = som_clock() + LONGEST_TICK; now == before && som_clock() < end;) {
    pause_for(POLL);
    now = read_card(self);
  }
  if (now == before)
    give_up(&self->found->gpu, "its counter does not move");
  return (reading){som_clock(), now, self->packages ? rapl_joules(self->packages) : NAN};
}

/* A window is longer than its runs, and the rest of it is taken off at the idle power. With 4 runs
 * of 0.3 s in 1.5 s that took 630 J, and 100 W at idle, a run takes (630 - 100 x 0.3) / 4 = 150 J.
 */
static void add_window(counted_energy *counter, double joules, double waiting, int runs) {
  double each_run = (joules - counter->idle_watts * waiting) / runs;
  if (each_run > 0 && !*counter->unavailable)
    list_add(&counter->joules, each_run);
  else
    give_up(counter, "its counter did not rise with the runs");
}

/* `last` is a reading that has just been taken, and gets the window's last. */
static outcome measure_window(const meter *self, metered_run *run, void *context, reading *last,
                              GError **error) {
  reading first = *last;
  double busy = 0;
  int runs = 0;
  do {
    double seconds = 0;
    outcome ran = run(context, &seconds, error);
    if (ran != OUTCOME_OK)
      return ran;
    busy += seconds;
    runs++;
  } while (som_clock() < first.time + WINDOW);
  self->found->runs += runs;
  if (busy < LEAST_BUSY_SHARE * (som_clock() - first.time))
    forgo(self, "a run is too short beside the handing over; give it more epochs");
  pause_for(counts_card(self) ? SENSOR_LAG : 0);
  *last = read_at_tick(self);
  double waiting = last->time - first.time - busy;
  if (self->on_card)
    add_window(&self->found->gpu, last->gpu - first.gpu, waiting, runs);
  add_window(&self->found->cpu, last->cpu - first.cpu, waiting, runs);
  return OUTCOME_OK;
}

static reading measure_idle(const meter *self) {
  pause_for(SETTLING);
  reading first = read_at_tick(self);
  pause_for(IDLING);
  reading last = read_at_tick(self);
  if (counts_card(self))
    self->found->gpu.idle_watts = (last.gpu - first.gpu) / (last.time - first.time);
  self->found->cpu.idle_watts = (last.cpu - first.cpu) / (last.time - first.time);
  return last;
}

/* Another maker's GPU has no counter here, and yet the CPU's is not the energy of its run. */
static bool ran_on_a_card(const cell_record *cell) {
  const som_descriptor *ran = cell_descriptor(cell);
  return card_is_used(&cell->facts) || (ran && ran->on_gpu && !cell->facts.software_renderer &&
                                        !text_is(cell->params, "device_type", "cpu"));
}

outcome energy_measure(cell_record *cell, int repeats, metered_run *run, void *context,
                       GError **error) {
  g_autoptr(GError) cause = NULL;
  g_autoptr(rapl) packages = rapl_open(&cause);
  meter self = {&cell->facts, ran_on_a_card(cell), packages, &cell->energy};
  cell->energy.method = current_energy_method();
  if (cell->extrapolated)
    forgo(&self, "the cell was extrapolated; set `over_budget: measure`");
  if (integer_at(cell->params, "ranks") > 1 || integer_at(cell->params, "gpus_per_rank") > 1)
    forgo(&self,
          "several ranks or devices may use cards and hosts whose counters are out of reach");
  if (!packages)
    give_up(&cell->energy.cpu, cause->message);
  read_card(&self);
  if (!counts_any(&self))
    return OUTCOME_OK;
  reading last = measure_idle(&self);
  outcome ran = OUTCOME_OK;
  int windows = MIN(repeats, MOST_WINDOWS);
  for (int window = 0; window < windows && ran == OUTCOME_OK && counts_any(&self); window++)
    ran = measure_window(&self, run, context, &last, error);
  return ran;
}
