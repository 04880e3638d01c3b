#include "harness/run/audit.h"

#include "harness/run/verified.h"
#include "harness/stats/estimate.h"

/* The clock.
 *
 * The harness sees only a whole job, which also reads and writes files. So where a job takes much
 * longer than the worker says, it compares two jobs that differ only in their number of steps. The
 * files cost both the same, and so the two clocks must grow alike.
 *
 * Say that a step takes 10 ms and the files 30 ms. From 2 steps to 16 the harness's clock goes from
 * 50 ms to 190 ms, and an honest worker's from 20 ms to 160 ms: both grow by 140 ms. One that
 * restarts its timer at each step says 10 ms both times, and grows by nothing. Only the time that a
 * worker gives for its steps counts, since epochs and extrapolations are worked out from that.
 *
 * The files' cost varies. So growth counts against a worker only when it is several times the most
 * that a short job left unexplained: here 4 x 30 ms. */
#define UNREMARKABLE_RATIO 1.25
#define LEAST_GROWTH 0.05 /* seconds; less could be the scheduler's doing */
#define AMPLE_GROWTH 0.2
#define GROWTH_OVER_FILES 4
#define LEAST_OWNED_SHARE (2.0 / 3)
enum { SHORT_JOBS = 3, LONGER_JOBS = 14, FINDINGS_NEEDED = 3, MOST_UNITS = 1 << 20 };

static outcome run_control(const trial *self, int64_t units, run_result *result, GError **error) {
  const training *run = self->training;
  int64_t steps_a_unit =
      run->can.samples_steps || run->config.steps ? 1 : run->length / run->config.epochs;
  run_request request = self->sizes.timed;
  request.steps = units * steps_a_unit;
  outcome ran = training_run_rescheduled(run, request, result, error);
  if (ran != OUTCOME_OK)
    g_prefix_error(error, "its times could not be confirmed on a schedule of another length: ");
  return ran;
}

static outcome audit_clock(const trial *self, GError **doubt) {
  g_auto(run_result) result = {0};
  double short_waited = INFINITY, short_said = 0, telling = LEAST_GROWTH;
  for (int job = 0; job < SHORT_JOBS; job++) {
    outcome ran = run_control(self, 2, &result, doubt);
    if (ran != OUTCOME_OK)
      return ran;
    short_said = result.waited < short_waited ? result.steps : short_said;
    short_waited = fmin(short_waited, result.waited);
    telling = fmax(telling, GROWTH_OVER_FILES * (result.waited - result.steps));
  }
  int findings = 0;
  int64_t units = 4;
  for (int job = 0; job < LONGER_JOBS; job++) {
    outcome ran = run_control(self, units, &result, doubt);
    if (ran != OUTCOME_OK)
      return ran;
    double seen = result.waited - short_waited, said = result.steps - short_said;
    if (seen >= LEAST_GROWTH && said >= LEAST_OWNED_SHARE * seen)
      return OUTCOME_OK;
    if (seen >= telling && ++findings == FINDINGS_NEEDED) {
      fail(doubt, "more steps added %.2g s by the harness's clock, and %.2g s by its own", seen,
           said);
      return OUTCOME_FAILED;
    }
    units = MIN(seen < telling ? 4 * units : seen < AMPLE_GROWTH ? 2 * units : units, MOST_UNITS);
  }
  if (short_waited - short_said < LEAST_GROWTH)
    return OUTCOME_OK;
  fail(doubt,
       "a job took %.2g s by the harness's clock and %.2g s by its own, and as more steps "
       "take it no longer, that cannot be explained",
       short_waited, short_said);
  return OUTCOME_FAILED;
}

/* The map.
 *
 * A built-in variant makes the same run, with its steps checked. Rounding and ties can lead an
 * honest program to another map, as another seed would. So a map that is not close to that run's is
 * judged as a reference would judge it, by the mean and sd of several seeds.
 *
 * One wide epoch leaves a large map so flat that neighbours differ by little more than float32's
 * rounding, which then decides its TE. So a map that is the verified one but for rounding passes
 * with any TE. */
enum { SEEDS = 5, MOST_SEEDS = 20 };
#define LEAST_MOVED_SHARE 0.1

/* `worse_only` lets a figure be as much better as it likes. */
static bool is_like(const quantity *what, double own, const double *verified, size_t count,
                    bool worse_only, GError **doubt) {
  double expected = mean(verified, count), excess = own - expected;
  double band = quantity_band(what, expected, count > 1 ? standard_deviation(verified, count) : 0);
  return (worse_only ? excess : fabs(excess)) <= band ||
         fail(doubt, "its %s is %.4g, and that of verified runs %.4g ± %.2g", what->heading, own,
              expected, band);
}

/* An untrained map can have a lower QE than a trained one, or on a small map the same. A yardstick
 * keeps no topology, and so moves its nodes less. */
static outcome audit_map(trial *self, GError **doubt) {
  quality own = trial_checked_quality(self);
  bool yardstick = self->cell->variant->yardstick;
  double moved = codebook_distance(self->training->start.codebook, self->checked_codebook);
  double qes[MOST_SEEDS], tes[MOST_SEEDS];
  for (size_t runs = 1; runs <= MOST_SEEDS; runs++) {
    g_clear_error(doubt);
    verified_map found = {0};
    outcome ran = verified_map_for(self, self->sizes.timed,
                                   (int64_t)(self->training->seed + runs - 1), &found, doubt);
    if (ran != OUTCOME_OK)
      return ran;
    if (runs == 1 && !yardstick && moved < LEAST_MOVED_SHARE * found.moved) {
      fail(doubt, "its map is %.2g from the first codebook, and that of verified runs %.2g", moved,
           found.moved);
      return OUTCOME_FAILED;
    }
    qes[runs - 1] = found.quality.qe;
    tes[runs - 1] = found.quality.te;
    if (runs != 1 && runs % SEEDS != 0)
      continue;
    bool like_qe = is_like(&quantity_qe, own.qe, qes, runs, yardstick, doubt);
    if (like_qe && (yardstick || is_like(&quantity_te, own.te, tes, runs, true, doubt)))
      return OUTCOME_OK;
    if (like_qe && runs == 1) {
      bool matches = false;
      g_clear_error(doubt);
      ran = verified_map_matches(self, &matches, doubt);
      if (ran != OUTCOME_OK || matches)
        return ran;
    }
    /* TE can have a rare second mode, so it alone needs more seeds to condemn a map. */
    if (!like_qe && runs > 1)
      break;
  }
  return OUTCOME_FAILED;
}

outcome audit_trial(trial *self, GError **error) {
  if (!variant_is_external(self->cell->variant))
    return OUTCOME_OK;
  g_autoptr(GError) doubt = NULL;
  outcome result = self->line.unverified ? audit_map(self, &doubt) : OUTCOME_OK;
  if (result == OUTCOME_OK && self->least_clock_ratio > UNREMARKABLE_RATIO)
    result = audit_clock(self, &doubt);
  if (result == OUTCOME_STOPPED) {
    fail(error, "the run ended before the cell was audited");
    return result;
  }
  if (result != OUTCOME_OK)
    self->line.suspect = interned("%s", doubt->message);
  return OUTCOME_OK;
}
