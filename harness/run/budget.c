#include "harness/run/budget.h"

#include "impl/core/grid.h"

enum { LEAST_STEPS = 3, MOST_PROFILE_RUNS = 3, MOST_PILOT_GROWTH = 64 };
#define PILOT_OPERATIONS 3e7
#define PILOT_SECONDS 0.01
#define PROFILE_SECONDS 0.02
#define PILOT_TIMEOUT 600.0
/* An extrapolation gains little from a longer sample, so it uses this share of the budget. */
#define SAMPLE_SHARE 0.125

double row_factor(const training *run, run_request request) {
  return (double)run->data->matrix->data.rows / (double)request.rows;
}

double step_factor(const training *run, run_request request) {
  return row_factor(run, request) * (double)run->length / (double)request.steps;
}

static int64_t clamped(double wanted, int64_t least, int64_t most) {
  return (int64_t)fmin(fmax(wanted, (double)least), (double)most);
}

/* What the pilot runs found. */
typedef struct {
  double setup, step;
  int64_t least_rows; /* that a shortened run may have */
} forecast;

static int64_t least_rows(const training *run, int64_t at_least) {
  int64_t rows = run->data->matrix->data.rows;
  return run->can.least_rows && run->config.algorithm == SOM_BATCH
             ? MIN(MAX(run->can.least_rows, at_least), rows)
             : rows;
}

/* The first run pays for loading and compiling, so there are always at least two. */
static outcome pilot(const planned_cell *cell, const training *run, forecast *found,
                     GError **error) {
  const som_data *data = &run->data->matrix->data;
  double cheap_rows = PILOT_OPERATIONS / (double)(som_grid_nodes(run->config.grid) * data->dims);
  run_request request = {clamped(cheap_rows, least_rows(run, 1), data->rows), 1,
                         cell->timeout ? cell->timeout : PILOT_TIMEOUT, false, 0};
  g_auto(run_result) result = {0};
  for (bool warm = false;; warm = true) {
    outcome ran = training_run(run, request, &result, error);
    if (ran != OUTCOME_OK)
      return ran;
    /* A sparse row costs so little that the work on the codebook would outweigh a few of them. */
    if (result.sparse && request.rows < data->rows) {
      request.rows = data->rows;
      continue;
    }
    bool whole = request.rows == data->rows && request.steps == run->length;
    if (warm && (result.steps >= PILOT_SECONDS || whole))
      break;
    /* Rows first, so that a step's fixed cost is not scaled up with them. */
    double growth = fmin(2 * PILOT_SECONDS / result.steps, MOST_PILOT_GROWTH);
    if (request.rows < data->rows)
      request.rows = clamped(growth * (double)request.rows, request.rows, data->rows);
    else
      request.steps = clamped(ceil(growth * (double)request.steps), 1, run->length);
  }
  found->least_rows = result.sparse ? data->rows : least_rows(run, LEAST_SCALED_ROWS);
  found->setup = (result.upload + result.prepare) * row_factor(run, request) + result.download;
  found->step = result.steps * step_factor(run, request) / (double)run->length;
  return OUTCOME_OK;
}

/* As many steps as fit in `seconds`; and if the fewest do not, fewer rows where that is sound. */
static run_request shortened(const training *run, forecast expected, double seconds,
                             bool whole_epochs) {
  int64_t rows = run->data->matrix->data.rows;
  if (whole_epochs && run->config.algorithm == SOM_BATCH)
    return (run_request){.rows = rows, .steps = clamped(seconds / expected.step, 1, run->length)};
  int64_t steps =
      clamped(seconds / expected.step, run->can.even_steps ? 1 : LEAST_STEPS, run->length);
  double fitting = (double)rows * seconds / (expected.step * (double)steps);
  return (run_request){.rows = clamped(fitting, expected.least_rows, rows), .steps = steps};
}

static void size_profile(const planned_cell *cell, const training *run, double step,
                         run_request longest, run_sizes *sizes) {
  sizes->profile = longest;
  sizes->profile.timeout = sizes->timed.timeout;
  sizes->profile.phases = true;
  sizes->profile_runs = run->can.takes_phases;
  if (!run->can.takes_phases || !run->can.samples_steps ||
      som_adapts(run->engine, run->config.algorithm))
    return;
  /* An online update may shrink with the radius, so the first step does not stand for the rest. */
  bool several =
      run->config.algorithm == SOM_ONLINE || step / row_factor(run, longest) < PROFILE_SECONDS;
  sizes->profile.steps = clamped(PROFILE_SECONDS / step, several ? LEAST_STEPS : 1, longest.steps);
  sizes->profile_runs = several ? MIN(cell->repeats, MOST_PROFILE_RUNS) : 1;
}

outcome size_runs(const planned_cell *cell, const training *run, run_sizes *sizes, GError **error) {
  sizes->timed = (run_request){.rows = run->data->matrix->data.rows,
                               .steps = run->length,
                               .timeout = cell->timeout ? cell->timeout : PILOT_TIMEOUT};
  if (!run->can.samples_steps) {
    size_profile(cell, run, 0, sizes->timed, sizes);
    return OUTCOME_OK;
  }
  forecast found = {0};
  outcome piloted = pilot(cell, run, &found, error);
  if (piloted != OUTCOME_OK)
    return piloted;
  int runs = cell->repeats + 1;
  double training_time = found.step * (double)run->length;
  bool fits =
      (found.setup + training_time) * runs <= cell->budget || cell->policy == OVER_BUDGET_MEASURE;
  if (!fits && cell->policy == OVER_BUDGET_SKIP) {
    fail(error, "over its time budget, and not to be extrapolated; raise --cell-budget");
    return OUTCOME_SKIPPED;
  }
  double seconds = SAMPLE_SHARE * cell->budget / runs;
  if (!fits)
    sizes->timed = shortened(run, found, seconds, cell->whole_epochs);
  double expected = found.setup + training_time / step_factor(run, sizes->timed);
  sizes->timed.timeout = cell->timeout ? cell->timeout : 120 + 10 * expected;
  /* Phases need no whole epoch. */
  size_profile(cell, run, found.step, fits ? sizes->timed : shortened(run, found, seconds, false),
               sizes);
  return OUTCOME_OK;
}
