#include "harness/report/derive.h"

#include "harness/report/floor.h"
#include "harness/report/projection.h"

/* With its cell, so that a table shows it as unavailable. */
static figure unavailable(const cell_record *cell, const char *reason) {
  figure lacking = figure_absent(reason);
  lacking.cell = cell;
  return lacking;
}

static const char *why_no_energy(const cell_record *cell, const quantity *what) {
  if (what != &quantity_cpu_joules && *cell->energy.gpu.unavailable)
    return interned("the card is not counted (%s)", cell->energy.gpu.unavailable);
  return what == &quantity_gpu_joules
             ? interned("%s ran on no card", cell->variant)
             : interned("the CPU is not counted (%s)", cell->energy.cpu.unavailable);
}

static figure own_figure(column of, const point_outline *point, const quantity *what) {
  if (of.kind == COLUMN_PROJECTED)
    return project(of, point, what);
  figure found = column_figure(of, point, what);
  const cell_record *cell = found.absent ? column_cell(of, point) : NULL;
  if (cell_is_ok(cell) && what->of_energy && cell_was_metered(cell))
    return unavailable(cell, why_no_energy(cell, what));
  if (cell_is_ok(cell) && what->of_common_qe && *cell->common_qe.unavailable)
    return unavailable(cell, cell->common_qe.unavailable);
  return found;
}

/* The figure of the column with this label, over that of `of`. */
static figure ratio_to(column of, const char *label, const point_outline *point,
                       const quantity *what, bool same_data) {
  column other = column_beside(of, column_origin(of), label);
  if (!other.series)
    return figure_absent("");
  figure above = own_figure(other, point, what);
  if (!same_data)
    above.data = NULL;
  figure ratio = figure_ratio(above, own_figure(of, point, what));
  return other.series == of.series && other.kind == of.kind ? figure_as_baseline(ratio) : ratio;
}

static figure over_baseline(column of, const point_outline *point, const quantity *what) {
  return g_str_equal(of.series->versus, of.series->label) && of.kind == COLUMN_MEASURED
             ? figure_absent("")
             : ratio_to(of, of.series->versus, point, what, true);
}

/* HPSOM's Eq. 10. With weak scaling the work grows with the workers, so it is T1 / Tn. */
static figure per_worker(column of, const point_outline *point, const quantity *what) {
  bool weak = of.group->scaling == SCALING_WEAK;
  figure result = ratio_to(of, of.series->single, point, what, !weak);
  if (!result.absent && result.marks & MARK_SHARED_GPU)
    return figure_absent("ranks that share a GPU give no GPU efficiency");
  result.estimate.value /= weak ? 1 : (double)MAX(of.series->workers, 1);
  return result;
}

/* Their gain would be taken for the card's, although uploads and launches follow the host. */
static bool differ_in_card_and_host(const machine *one, const machine *other) {
  return *one->gpu && *other->gpu && !g_str_equal(one->gpu, other->gpu) &&
         !g_str_equal(one->cpu, other->cpu);
}

/* Two editions of a host share the cells that they measured alike, and those have no gain. */
static figure over_first_machine(column of, const point_outline *point, const quantity *what) {
  column first = of;
  first.machine = of.first_machine;
  if (of.kind != COLUMN_MEASURED || !first.machine ||
      column_cell(first, point) == column_cell(of, point))
    return figure_absent("");
  figure gain = figure_ratio(own_figure(first, point, what), own_figure(of, point, what));
  if (!gain.absent && differ_in_card_and_host(first.machine, of.machine)) {
    gain.conditions = gain.marks & MARK_CONDITIONS ? interned("the host's CPU, %s", gain.conditions)
                                                   : "the host's CPU";
    gain.marks |= MARK_CONDITIONS;
  }
  return gain;
}

static figure over_measured(column of, const point_outline *point, const quantity *what) {
  column measured = column_beside(of, column_origin(of), of.series->label);
  return of.kind == COLUMN_PROJECTED
             ? figure_ratio(own_figure(of, point, what), own_figure(measured, point, what))
             : figure_absent("");
}

/* Absent unless the cell did all of its work on the machine's one GPU (docs/devices.md). */
static figure share_of_ceiling(column of, const point_outline *point, const quantity *what) {
  figure time = own_figure(of, point, what->from);
  if (time.absent || of.kind != COLUMN_MEASURED)
    return figure_absent("");
  const ceilings_record *ceilings = of.machine->ceilings;
  const cell_record *cell = column_cell(of, point);
  double work = quantity_value(what, cell);
  if (!ceilings || !time.device || member(cell->params, "ranks") ||
      !g_str_has_prefix(time.device, ceilings->gpu) || isnan(work))
    return figure_absent("");
  time.estimate.value =
      work / time.estimate.value /
      (what->derivation == OF_BANDWIDTH ? ceilings->bytes_a_second : ceilings->flops_a_second);
  return time;
}

static figure share_of_floor(column of, const point_outline *point, const quantity *what) {
  if (of.kind != COLUMN_MEASURED)
    return figure_absent("");
  figure time = own_figure(of, point, what);
  if (time.absent)
    return time;
  hardware_floor least = floor_of(of, time.cell);
  if (least.unknown)
    return unavailable(time.cell, least.unknown);
  time.estimate.value = least.seconds / time.estimate.value;
  time.note = least.basis;
  return time;
}

figure figure_at(column of, const point_outline *point, const quantity *what) {
  if (what->derivation != NOT_DERIVED && !of.series)
    return figure_absent("");
  switch (what->derivation) {
  case OVER_BASELINE:
    return over_baseline(of, point, what->from);
  case PER_WORKER:
    return per_worker(of, point, what->from);
  case OVER_FIRST_MACHINE:
    return over_first_machine(of, point, what->from);
  case OVER_MEASURED:
    return over_measured(of, point, what->from);
  case OF_BANDWIDTH:
  case OF_ARITHMETIC:
    return share_of_ceiling(of, point, what);
  case OF_FLOOR:
    return share_of_floor(of, point, what->from);
  case NOT_DERIVED:
    break;
  }
  return own_figure(of, point, what);
}
