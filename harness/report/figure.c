#include "harness/report/figure.h"

#include "harness/results/provenance.h"

figure figure_absent(const char *reason) {
  return (figure){.absent = intern(reason), .spread = NAN};
}

const char *figure_basis(figure of) {
  /* A curve that is projected from a paper starts at the paper's own figure for one worker. */
  bool starts_projection =
      of.kind == COLUMN_PROJECTED && of.place.from_paper && !(of.marks & MARK_PROJECTED);
  return of.kind == COLUMN_PUBLISHED || starts_projection ? "published"
         : of.kind == COLUMN_REFERENCE                    ? "reference"
         : of.marks & MARK_PROJECTED                      ? "projected"
         : of.marks & MARK_EXTRAPOLATED                   ? "extrapolated"
                                                          : "measured";
}

void basis_count(basis_tally *tally, figure of) {
  tally->figures += !of.absent;
  tally->extrapolated += !of.absent && of.marks & MARK_EXTRAPOLATED;
}

const char *basis_name(basis_tally tally, column_kind kind) {
  static const char *const names[] = {"published", "reference", "measured", "projected"};
  if (kind != COLUMN_MEASURED || tally.extrapolated == 0)
    return names[kind];
  return tally.extrapolated == tally.figures ? "extrapolated" : "partly extrapolated";
}

void figure_compare_conditions(figure *of, const cell_record *one, const cell_record *other) {
  const char *differing = one && other ? differing_conditions(one, other) : "";
  if (*differing) {
    of->marks |= MARK_CONDITIONS;
    of->conditions = differing;
  }
}

figure figure_ratio(figure above, figure below) {
  if (above.absent || below.absent)
    return below.absent && !above.failed ? below : above;
  if (above.data && below.data && !g_str_equal(above.data->checksum, below.data->checksum))
    return figure_absent("the two cells trained on different data");
  if (!(below.estimate.value > 0))
    return figure_absent("");
  figure ratio = {.estimate = estimate_ratio(above.estimate, below.estimate),
                  .spread = NAN,
                  .marks = above.marks | below.marks,
                  .conditions = below.conditions ? below.conditions : above.conditions,
                  .kind = MAX(above.kind, below.kind),
                  .cell = below.cell,
                  .data = below.data ? below.data : above.data,
                  .device = below.device ? below.device : above.device};
  figure_compare_conditions(&ratio, above.cell, below.cell);
  return ratio;
}

figure figure_as_baseline(figure ratio) {
  ratio.estimate.log_error = NAN;
  ratio.marks &= MARK_EXTRAPOLATED;
  return ratio;
}

static bool profiling_slowed(const cell_record *cell) {
  g_auto(number_list) totals = {0};
  read_phases(&(reading_request){cell, SOM_PHASE_NAMES}, &totals);
  return median(totals.items, totals.count) > 1.25 * quantity_value(&quantity_train_seconds, cell);
}

unsigned figure_marks(const cell_record *cell, const quantity *what) {
  unsigned marks = (cell->imprecise ? MARK_IMPRECISE : 0) |
                   (cell->unverified ? MARK_UNVERIFIED : 0) | (*cell->suspect ? MARK_SUSPECT : 0) |
                   (cell->stale ? MARK_STALE : 0) |
                   (cell->facts.software_renderer ? MARK_SOFTWARE : 0);
  if (what->of_common_qe && what->pooling == POOL_MEAN)
    return marks;
  if (what->of_map)
    return marks | (cell->quality_rows ? MARK_SAMPLED : 0);
  if (what->of_search)
    return marks | (cell->wrong_nodes.rows < cell->data.rows ? MARK_SAMPLED : 0) |
           (cell->extrapolated ? MARK_EXTRAPOLATED : 0);
  each (clocks, cell->clocks)
    marks |= clocks->throttle.count ? MARK_THROTTLED : 0;
  return marks | (cell->extrapolated && !what->of_common_qe ? MARK_EXTRAPOLATED : 0) |
         (cell->facts.partition ? MARK_PARTITION : 0) |
         (cell->facts.shared_gpu ? MARK_SHARED_GPU : 0) |
         (cell->facts.oversubscribed ? MARK_OVERSUBSCRIBED : 0) |
         (what->profiled && profiling_slowed(cell) ? MARK_SLOWED : 0);
}
