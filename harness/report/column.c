#include "harness/report/column.h"

#include "harness/results/colours.h"

static void add_columns(column_list *columns, column pattern, series_list all,
                        const view_outline *view) {
  each (series, all) {
    pattern.series = series;
    bool wanted = !view->series.count || has_text(view->series, series->label);
    if (wanted && (pattern.kind != COLUMN_PROJECTED || series->project || *series->project_as))
      list_add(columns, pattern);
  }
}

column_list view_columns(const group_outline *group, const view_outline *view,
                         machine_list machines) {
  column_list columns = {0};
  add_columns(&columns, (column){.kind = COLUMN_PUBLISHED, .group = group}, group->published, view);
  if (machines.count)
    add_columns(&columns, (column){COLUMN_PROJECTED, group, NULL, machines.items, machines.items},
                group->published, view);
  list_add(&columns, (column){.kind = COLUMN_REFERENCE, .group = group});
  each (host, machines)
    for (column_kind kind = COLUMN_MEASURED; kind <= COLUMN_PROJECTED; kind++)
      add_columns(&columns, (column){kind, group, NULL, host, machines.items}, group->series, view);
  return columns;
}

figure_place column_place(column of, machine_list machines) {
  bool from_paper = !of.series || column_origin(of) == COLUMN_PUBLISHED;
  return (figure_place){.series = of.series ? of.series->label : "mean",
                        .machine =
                            !from_paper && machines_need_names(machines) ? of.machine->name : "",
                        .colour = of.series ? of.series->colour : SERIES_COLOURS - 1,
                        .from_paper = from_paper};
}

column column_beside(column beside, column_kind kind, const char *label) {
  series_list all = kind == COLUMN_PUBLISHED ? beside.group->published : beside.group->series;
  return (column){kind, beside.group, list_find(all, label, label), beside.machine,
                  beside.first_machine};
}

column_kind column_origin(column of) {
  return *of.series->project_as ? COLUMN_PUBLISHED : MIN(of.kind, COLUMN_MEASURED);
}

static text_list keys_at(column of, const point_outline *point) {
  if (!of.series || of.kind < COLUMN_MEASURED)
    return (text_list){0};
  return texts_under(of.kind == COLUMN_PROJECTED ? point->shards : point->cells, of.series->label);
}

const cell_record *column_cell(column of, const point_outline *point) {
  text_list keys = keys_at(of, point);
  return keys.count ? machine_cell(of.machine, keys.items[0]) : NULL;
}

/* Runs made apart differ by more than their samples show. This is 1, with the standard error of the
 * mean of the runs' own figures: medians of 1.0 s and 1.2 s give ln(1.2) / 2 = 0.09, with one
 * degree of freedom. It is 0 for a single run. */
static estimate drift_between(cell_list runs, const quantity *what) {
  g_auto(number_list) figures = {0};
  each (run, runs)
    if (quantity_value(what, *run) > 0)
      list_add(&figures, quantity_value(what, *run));
  estimate centre = estimate_geometric_mean(figures.items, figures.count);
  return (estimate){1, figures.count > 1 ? centre.log_error : 0, centre.freedom};
}

static figure stored_figure(column of, const point_outline *point, const quantity *what) {
  g_auto(number_list) values = {0};
  figure result = {.spread = NAN, .kind = of.kind};
  estimate drift = {1, 0, 0};
  text_list keys = keys_at(of, point);
  each (key, keys) {
    const cell_record *cell = machine_cell(of.machine, *key);
    if (!cell_is_ok(cell)) {
      figure missing = figure_absent(cell ? cell->reason : "not run yet");
      missing.failed = cell_is_broken(cell);
      return missing;
    }
    cell_list runs = machine_runs(of.machine, *key);
    if (what->pooling == POOL_MEDIAN) {
      each (run, runs)
        quantity_read(what, *run, &values);
      estimate own = drift_between(runs, what);
      if ((what->times_run || what->profiled) && cell->like_spread > own.log_error)
        own = (estimate){1, cell->like_spread, cell->like_cells - 1};
      drift = own.log_error > drift.log_error ? own : drift;
      result.marks |= runs.count > 1 ? MARK_POOLED : 0;
    } else {
      /* One value for each seed, so that the spread is over seeds alone. */
      g_auto(number_list) own = {0};
      each (run, runs)
        quantity_read(what, *run, &own);
      if (own.count == 0)
        return figure_absent(what->of_map   ? "an extrapolated cell has no final map"
                             : what->remark ? what->remark(cell)
                                            : "");
      list_add(&values, mean(own.items, own.count));
    }
    each (run, runs)
      result.marks |= figure_marks(*run, what);
    figure_compare_conditions(&result, result.cell, cell);
    result.cell = cell;
  }
  if (values.count == 0)
    return figure_absent("");
  result.data = &result.cell->data;
  result.device = *result.cell->facts.device ? result.cell->facts.device : NULL;
  result.estimate = what->pooling == POOL_MEDIAN ? estimate_median(values.items, values.count)
                                                 : estimate_given(mean(values.items, values.count));
  if (drift.log_error > 0)
    result.estimate = estimate_ratio(result.estimate, drift);
  result.spread = what->of_map ? standard_deviation(values.items, values.count) : NAN;
  return result;
}

static figure given_figure(column_kind kind, double value, double spread) {
  return (figure){.estimate = estimate_given(value), .spread = spread, .kind = kind};
}

figure column_figure(column of, const point_outline *point, const quantity *what) {
  if (of.kind == COLUMN_REFERENCE) {
    const double *band = reference_for_quantity(&point->reference, what);
    return band ? given_figure(of.kind, band[0], band[1]) : figure_absent("");
  }
  if (!of.series)
    return figure_absent("");
  if (of.kind != COLUMN_PUBLISHED)
    return stored_figure(of, point, what);
  const published_quantity *figures = list_find(of.series->figures, name, what->name);
  const published_value *given = figures ? list_find(figures->values, point, point->name) : NULL;
  return given ? given_figure(of.kind, given->value, NAN) : figure_absent("");
}
