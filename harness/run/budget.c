#include "harness/run/budget.h"

#include "impl/core/grid.h"

/* With this many rows, the work of an epoch that does not grow with them is about 1% of it. */
enum { LEAST_ROWS = 128, LEAST_STEPS = 3, MOST_PROFILE_RUNS = 3, MOST_PILOT_GROWTH = 64 };
#define PILOT_OPERATIONS 3e7
#define PILOT_SECONDS 0.01
#define PROFILE_SECONDS 0.02
#define PILOT_TIMEOUT 600.0
/* An extrapolation gains little from a longer sample, so it uses this share of the budget. */
#define SAMPLE_SHARE 0.125

double row_factor(const training *subject, run_request request) {
  return (double)subject->data->matrix->data.rows / (double)request.rows;
}

double step_factor(const training *subject, run_request request) {
  return row_factor(subject, request) * (double)subject->length / (double)request.steps;
}

static int64_t clamped(double wanted, int64_t least, int64_t most) {
  return (int64_t)fmin(fmax(wanted, (double)least), (double)most);
}

static bool may_drop_rows(const planned_cell *cell, const training *subject) {
  return cell->variant->scales_rows && !subject->config.online;
}

/* The first run pays for loading and compiling, so there are always at least two. */
static outcome pilot(const planned_cell *cell, const training *subject, double *setup, double *step,
                     GError **error) {
  const som_data *data = &subject->data->matrix->data;
  run_request request = {data->rows, 1, cell->timeout ? cell->timeout : PILOT_TIMEOUT, false, 0};
  if (may_drop_rows(cell, subject))
    request.rows =
        clamped(PILOT_OPERATIONS / (double)(som_grid_nodes(subject->config.grid) * data->dims), 1,
                data->rows);
  g_auto(run_result) result = {0};
  for (bool warm = false;; warm = true) {
    outcome ran = training_run(subject, request, &result, error);
    if (ran != OUTCOME_OK)
      return ran;
    if (warm && (result.steps >= PILOT_SECONDS || request.steps == subject->length))
      break;
    double growth = fmin(2 * PILOT_SECONDS / result.steps, MOST_PILOT_GROWTH);
    request.steps = clamped(ceil(growth * (double)request.steps), 1, subject->length);
  }
  *setup = (result.upload + result.prepare) * row_factor(subject, request) + result.download;
  *step = result.steps * step_factor(subject, request) / (double)subject->length;
  return OUTCOME_OK;
}

/* As many steps as fit in `seconds`; and if the fewest do not, fewer rows where that is sound. */
static run_request shortened(const planned_cell *cell, const training *subject, double step,
                             double seconds, int64_t least_steps) {
  int64_t rows = subject->data->matrix->data.rows;
  run_request request = {.rows = rows,
                         .steps = clamped(seconds / step, least_steps, subject->length)};
  if (may_drop_rows(cell, subject))
    request.rows =
        clamped((double)rows * seconds / (step * (double)request.steps), LEAST_ROWS, rows);
  return request;
}

outcome size_runs(const planned_cell *cell, const training *subject, run_sizes *sizes,
                  GError **error) {
  double setup = 0, step = 0;
  outcome piloted = pilot(cell, subject, &setup, &step, error);
  if (piloted != OUTCOME_OK)
    return piloted;
  int runs = cell->repeats + 1;
  double whole = setup + step * (double)subject->length;
  bool fits = whole * runs <= cell->budget || cell->policy == OVER_BUDGET_MEASURE;
  if (!fits && cell->policy == OVER_BUDGET_SKIP) {
    fail(error, "over its time budget, and not to be extrapolated; raise --cell-budget");
    return OUTCOME_SKIPPED;
  }
  sizes->timed =
      fits ? (run_request){.rows = subject->data->matrix->data.rows, .steps = subject->length}
           : shortened(cell, subject, step, SAMPLE_SHARE * cell->budget / runs, LEAST_STEPS);
  double expected = setup + step * (double)subject->length / step_factor(subject, sizes->timed);
  sizes->timed.timeout = cell->timeout ? cell->timeout : 120 + 10 * expected;

  bool cheap = step / row_factor(subject, sizes->timed) < PROFILE_SECONDS;
  sizes->profile = sizes->timed;
  sizes->profile.phases = true;
  sizes->profile_runs = 1;
  if (subject->engine->adaptive)
    return OUTCOME_OK;
  sizes->profile.steps =
      clamped(PROFILE_SECONDS / step, cheap ? LEAST_STEPS : 1, sizes->timed.steps);
  sizes->profile_runs = cheap ? MIN(cell->repeats, MOST_PROFILE_RUNS) : 1;
  return OUTCOME_OK;
}
