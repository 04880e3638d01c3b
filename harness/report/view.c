#include "harness/report/view.h"

#include "harness/report/derive.h"
#include "harness/report/workers.h"

/* A table's two directions each run over some of: points, columns and quantities. */
typedef struct {
  const point_outline *point;
  const column *column;
  const quantity *quantity;
  const char *basis; /* of a column */
} place;
typedef LIST_OF(place) place_list;
DEFINE_LIST_CLEANUP(place_list)

typedef struct {
  const group_outline *group;
  const view_outline *view;
  machine_list machines;
} layout;

static figure figure_where(const place *row, const place *heading) {
  return figure_at(*(row->column ? row->column : heading->column),
                   row->point ? row->point : heading->point, heading->quantity);
}

/* By the values that are shown: a speedup is extrapolated if its baseline's time is. */
static void find_bases(place_list *places, place_list others, bool are_rows) {
  each (own, *places) {
    basis_tally tally = {0};
    each (alike, *places)
      if (alike->column == own->column)
        each (crossing, others)
          basis_count(&tally,
                      are_rows ? figure_where(alike, crossing) : figure_where(crossing, alike));
    own->basis = basis_name(tally, own->column->kind);
  }
}

static figure_place place_in_view(const layout *self, const place *series, const place *point) {
  figure_place where = column_place(*series->column, self->machines);
  where.basis = series->basis;
  where.point = point->point->name;
  where.axes = self->group->heading;
  return where;
}

static const char *band_of(const layout *self, const place *at) {
  const char *host = column_place(*at->column, self->machines).machine;
  return *host ? interned("%s on %s", at->basis, host) : at->basis;
}

static const char *place_name(const layout *self, const place *at) {
  if (at->point)
    return at->point->name;
  const char *band = band_of(self, at);
  return at->column->series ? interned("%s (%s)", at->column->series->label, band) : band;
}

static void add_heading(table *result, const layout *self, const place *at) {
  bool lone_point = at->point && self->group->points.count == 1;
  if (self->view->show.count > 1 || lone_point)
    table_add_column(result, lone_point ? "" : place_name(self, at), at->quantity->heading, true);
  else if (at->point)
    table_add_column(result, self->group->heading, at->point->name, true);
  else
    table_add_column(result, band_of(self, at),
                     at->column->series ? at->column->series->label : "mean", true);
}

static void lay_out(const layout *self, column_list columns, place_list *down, place_list *across) {
  g_auto(place_list) other = {0};
  bool series_down = self->view->down == DOWN_SERIES;
  place_list *points = series_down ? &other : down, *series = series_down ? down : &other;
  each (point, self->group->points)
    if (position_matches(point->at, self->view->at))
      list_add(points, (place){.point = point});
  each (of, columns)
    list_add(series, (place){.column = of});
  each (at, other)
    each (what, self->view->show)
      list_add(across, (place){at->point, at->column, *what, NULL});
}

static void drop_empty(place_list *places, place_list others, bool are_rows) {
  size_t kept = 0;
  each (own, *places)
    each (crossing, others) {
      figure found = are_rows ? figure_where(own, crossing) : figure_where(crossing, own);
      if (!found.absent || found.failed || found.cell) {
        places->items[kept++] = *own;
        break;
      }
    }
  places->count = kept;
}

static void explain_speedups(table *result, const layout *self, place_list places) {
  bool shows_speedup = false;
  each (what, self->view->show)
    shows_speedup = shows_speedup || (*what)->derivation == OVER_BASELINE;
  g_auto(grouped_texts) by_baseline = {0};
  each (at, places) {
    const series_outline *series = at->column->series;
    if (shows_speedup && series && *series->versus && !g_str_equal(series->label, series->versus))
      add_once(texts_to_extend(&by_baseline, series->versus), series->label);
  }
  bool climbs = self->group->ladder && by_baseline.count > 1;
  each (series, self->group->series)
    climbs = climbs &&
             (series == self->group->series.items || g_str_equal(series->versus, series[-1].label));
  if (climbs) {
    table_add_note(result, "Each speedup is over the rung before.");
    return;
  }
  each (baseline, by_baseline) {
    if (by_baseline.count == 1)
      table_add_note(result, "The baseline is %s.", baseline->name);
    else
      table_add_note(result, "Over %s: %s.", baseline->name, joined(baseline->texts, ", "));
  }
}

/* The note on the data names each form, but not who had it. */
static void explain_forms(table *result, const layout *self, place_list places) {
  g_auto(text_list) sparse = {0};
  bool any_dense = false;
  each (at, places)
    each (point, self->group->points) {
      const cell_record *cell = column_cell(*at->column, point);
      if (!position_matches(point->at, self->view->at) || !cell_is_ok(cell) || !cell->data.entries)
        continue;
      any_dense = any_dense || cell->data.form == FORM_DENSE;
      if (cell->data.form == FORM_SPARSE)
        add_once(&sparse, at->column->series->label);
    }
  if (any_dense && sparse.count)
    table_add_note(result, "Only these had the sparse form: %s.", joined(sparse, ", "));
}

/* With one quantity the headings name the columns, so only the title could give the unit. */
static void explain_unit(table *result, const quantity *what) {
  if (!what->unit || what->derivation == OVER_BASELINE || what->derivation == OVER_FIRST_MACHINE)
    return;
  for (guint index = 0; index < result->columns->len; index++)
    if (g_str_equal(table_column_at(result, index)->heading, what->heading))
      return;
  const char *named = interned("(?<![a-z])%s(?![a-z])",
                               g_str_equal(what->unit, "ms") ? "(ms|milliseconds)" : what->unit);
  if (!g_str_equal(result->title, what->heading) &&
      !g_regex_match_simple(named, result->title, G_REGEX_CASELESS, 0))
    table_add_note(result, "Figures are in %s.", what->unit);
}

table *view_table(const char *id, const group_outline *group, const view_outline *view,
                  machine_list machines) {
  if (view->down == DOWN_WORKERS)
    return workers_table(id, group, view, machines);
  g_auto(column_list) columns = view_columns(group, view, machines);
  g_auto(place_list) down = {0}, across = {0};
  layout self = {group, view, machines};
  lay_out(&self, columns, &down, &across);
  drop_empty(&down, across, true);
  drop_empty(&across, down, false);
  if (across.count == 0)
    return NULL;

  bool series_down = view->down == DOWN_SERIES;
  find_bases(series_down ? &down : &across, series_down ? across : down, series_down);
  table *result = table_new(id, *view->title ? view->title : across.items->quantity->heading);
  table_add_column(result, "", series_down ? "" : group->heading, false);
  each (heading, across)
    add_heading(result, &self, heading);
  each (row, down) {
    table_add_text(result, place_name(&self, row));
    each (heading, across) {
      figure found = figure_where(row, heading);
      found.place = place_in_view(&self, series_down ? row : heading, series_down ? heading : row);
      table_add_figure(result, found, heading->quantity);
    }
  }
  if (view->show.count == 1)
    explain_unit(result, view->show.items[0]);
  explain_speedups(result, &self, series_down ? down : across);
  table_explain(result);
  explain_forms(result, &self, series_down ? down : across);
  return result;
}
