#include "harness/report/view.h"

#include "harness/experiment/sweep.h"
#include "harness/report/format.h"
#include "harness/report/results.h"

/* A table's two directions each run over some of: points, columns and metrics. */
typedef struct {
  const json_t *point;
  const column *column;
  const char *metric;
} place;

typedef struct {
  const json_t *group, *view, *machines;
  GArray *down, *across;
} layout;

static void add_columns(GArray *columns, column pattern, const json_t *all, const json_t *view) {
  each_item (series, all) {
    pattern.series = series;
    bool wanted =
        !member(view, "series") || holds_text(member(view, "series"), text_at(series, "label"));
    if (wanted && (pattern.kind != COLUMN_PROJECTED || flag_at(series, "project")))
      g_array_append_val(columns, pattern);
  }
}

GArray *view_columns(const json_t *group, const json_t *view, const json_t *machines) {
  GArray *columns = g_array_new(FALSE, FALSE, sizeof(column));
  add_columns(columns, (column){.kind = COLUMN_PUBLISHED, .group = group},
              member(group, "published"), view);
  column reference = {COLUMN_REFERENCE, group, member(group, "reference"), NULL, NULL};
  g_array_append_val(columns, reference);
  each_item (machine, machines)
    for (column_kind kind = COLUMN_MEASURED; kind <= COLUMN_PROJECTED; kind++)
      add_columns(columns, (column){kind, group, NULL, machine, json_array_get(machines, 0)},
                  member(group, "series"), view);
  return columns;
}

static figure figure_where(place row, place heading) {
  return figure_at(*(row.column ? row.column : heading.column),
                   row.point ? row.point : heading.point, heading.metric);
}

static bool is_all_extrapolated(const layout *self, const column *of) {
  bool any = false;
  each_item (point, member(self->group, "points")) {
    const json_t *line = column_line(*of, point);
    if (!point_matches(point, member(self->view, "at")) || !text_is(line, "status", "ok"))
      continue;
    if (!flag_at(line, "extrapolated"))
      return false;
    any = true;
  }
  return any;
}

static char *column_kind_name(const layout *self, const column *of) {
  static const char *const names[] = {"published", "reference", "measured", "projected"};
  const char *name = of->kind == COLUMN_MEASURED && is_all_extrapolated(self, of) ? "extrapolated"
                                                                                  : names[of->kind];
  return of->machine && machines_need_names(self->machines)
             ? g_strdup_printf("%s on %s", name, text_at(of->machine, "name"))
             : g_strdup(name);
}

static char *place_name(const layout *self, place at) {
  if (at.point)
    return g_strdup(text_at(at.point, "name"));
  g_autofree char *kind = column_kind_name(self, at.column);
  if (at.column->kind == COLUMN_REFERENCE)
    return g_steal_pointer(&kind);
  return g_strdup_printf("%s (%s)", text_at(at.column->series, "label"), kind);
}

static void add_heading(table *result, const layout *self, place at) {
  bool one_metric = json_array_size(member(self->view, "show")) == 1;
  bool one_point = json_array_size(member(self->group, "points")) == 1;
  g_autofree char *name = place_name(self, at);
  if (!one_metric || (at.point && one_point)) {
    table_add_column(result, at.point && one_point ? "" : name, style_of(at.metric)->heading, true);
  } else if (at.point) {
    table_add_column(result, text_at(self->group, "heading"), name, true);
  } else {
    g_autofree char *kind = column_kind_name(self, at.column);
    table_add_column(result, kind, text_or(at.column->series, "label", "mean"), true);
  }
  if (at.column && at.column->kind == COLUMN_MEASURED && is_all_extrapolated(self, at.column))
    g_array_index(result->columns, table_column, result->columns->len - 1).stated_marks =
        MARK_EXTRAPOLATED;
}

static void lay_out(layout *self, const GArray *columns) {
  g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(place));
  g_autoptr(GArray) series = g_array_new(FALSE, FALSE, sizeof(place));
  each_item (point, member(self->group, "points"))
    if (point_matches(point, member(self->view, "at")))
      g_array_append_vals(points, &(place){.point = point}, 1);
  for (guint index = 0; index < columns->len; index++)
    g_array_append_vals(series, &(place){.column = &g_array_index(columns, column, index)}, 1);
  bool series_down = text_is(self->view, "down", "series");
  const GArray *down = series_down ? series : points, *across = series_down ? points : series;
  g_array_append_vals(self->down, down->data, down->len);
  for (guint index = 0; index < across->len; index++)
    each_item (metric, member(self->view, "show")) {
      place at = g_array_index(across, place, index);
      at.metric = json_string_value(metric);
      g_array_append_val(self->across, at);
    }
}

static void drop_empty(GArray *places, const GArray *others, bool are_rows) {
  for (guint index = places->len; index-- > 0;) {
    bool empty = true;
    for (guint other = 0; empty && other < others->len; other++) {
      place own = g_array_index(places, place, index),
            crossing = g_array_index(others, place, other);
      figure found = are_rows ? figure_where(own, crossing) : figure_where(crossing, own);
      empty = found.absent && !found.failed;
    }
    if (empty)
      g_array_remove_index(places, index);
  }
}

static void explain_speedups(table *result, const layout *self, const GArray *places) {
  bool shows_speedup = false;
  each_item (metric, member(self->view, "show"))
    shows_speedup = shows_speedup || g_str_has_suffix(text_in(metric), "speedup");
  if (!shows_speedup)
    return;
  g_autoptr(json_t) by_baseline = json_object();
  for (guint index = 0; index < places->len; index++) {
    const column *of = g_array_index(places, place, index).column;
    const char *label = text_at(of->series, "label"),
               *versus = text_or(of->series, "versus", label);
    if (strcmp(label, versus) != 0)
      add_text_once(by_baseline, versus, label);
  }
  each_member (versus, labels, by_baseline) {
    g_autofree char *listed = join_texts(labels, ", ");
    if (json_object_size(by_baseline) == 1)
      table_add_note(result, "The baseline is %s.", versus);
    else
      table_add_note(result, "Over %s: %s.", versus, listed);
  }
}

/* The note on the data names each form, but not who had it. */
static void explain_forms(table *result, const layout *self, const GArray *places) {
  g_autoptr(json_t) by_form = json_object();
  for (guint index = 0; index < places->len; index++) {
    const column *of = g_array_index(places, place, index).column;
    each_item (point, member(self->group, "points")) {
      const json_t *line = column_line(*of, point), *data = member(line, "data");
      if (point_matches(point, member(self->view, "at")) && text_is(line, "status", "ok") &&
          member(data, "entries"))
        add_text_once(by_form, text_at(data, "form"), text_at(of->series, "label"));
    }
  }
  g_autofree char *listed = join_texts(member(by_form, "sparse"), ", ");
  if (json_object_size(by_form) > 1)
    table_add_note(result, "Only these had the sparse form: %s.", listed);
}

table *view_table(const char *id, const json_t *group, const json_t *view, const json_t *machines) {
  g_autoptr(GArray) columns = view_columns(group, view, machines);
  g_autoptr(GArray) down = g_array_new(FALSE, FALSE, sizeof(place));
  g_autoptr(GArray) across = g_array_new(FALSE, FALSE, sizeof(place));
  layout self = {group, view, machines, down, across};
  lay_out(&self, columns);
  drop_empty(down, across, true);
  drop_empty(across, down, false);
  if (across->len == 0)
    return NULL;

  bool series_down = text_is(view, "down", "series");
  const char *first_metric = g_array_index(across, place, 0).metric;
  table *result = table_new(id, text_or(view, "title", style_of(first_metric)->heading));
  table_add_column(result, "", series_down ? "" : text_at(group, "heading"), false);
  for (guint index = 0; index < across->len; index++)
    add_heading(result, &self, g_array_index(across, place, index));
  for (guint row = 0; row < down->len; row++) {
    g_autofree char *name = place_name(&self, g_array_index(down, place, row));
    table_add_text(result, name);
    for (guint index = 0; index < across->len; index++) {
      place heading = g_array_index(across, place, index);
      table_add_figure(result, figure_where(g_array_index(down, place, row), heading),
                       heading.metric);
    }
  }
  explain_speedups(result, &self, series_down ? down : across);
  table_explain(result);
  explain_forms(result, &self, series_down ? down : across);
  return result;
}

static json_t *own_views(const json_t *group, const char *key) {
  if (member(group, key) || member(group, "tables"))
    return member(group, key) ? json_copy(member(group, key)) : json_array();
  bool swept = json_array_size(member(group, "points")) > 1;
  const char *down = swept ? "points" : "series";
  if (strcmp(key, "figures") == 0)
    return json_pack("[{s:s,s:[s],s:s,s:s}]", "title", "Seconds", "show", "seconds", "down", down,
                     "plot", swept ? "lines" : "bars");
  json_t *views =
      json_pack("[{s:s,s:[s]},{s:s,s:[s]},{s:s,s:[s]},{s:s,s:[ss]},{s:s,s:[ssss]}]", "title",
                "Seconds", "show", "seconds", "title", "Speedup", "show", "speedup", "title",
                "Parallel efficiency", "show", "efficiency", "title", "Quality", "show", "qe", "te",
                "title", "Phases", "show", "upload", "search", "update", "communication");
  each_item (view, views)
    set_text(view, "down", down);
  return views;
}

static bool shows_times(const json_t *group) {
  each_item (view, member(group, "tables"))
    each_item (metric, member(view, "show"))
      if (g_str_has_suffix(text_in(metric), "seconds"))
        return true;
  return !member(group, "tables");
}

json_t *group_views(const json_t *group, const char *key, const json_t *machines) {
  json_t *views = own_views(group, key);
  if (json_array_size(machines) < 2 || !shows_times(group))
    return views;
  bool swept = json_array_size(member(group, "points")) > 1;
  json_t *gain = json_sprintf("Gain over %s", text_at(json_array_get(machines, 0), "name"));
  json_array_append_new(views,
                        json_pack("{s:o,s:[s],s:s,s:s}", "title", gain, "show", "gain", "down",
                                  swept ? "points" : "series", "plot", swept ? "lines" : "bars"));
  static const char *const shares[][2] = {{"Share of each card's bandwidth", "bandwidth_share"},
                                          {"Share of each card's arithmetic", "arithmetic_share"}};
  for (size_t index = 0; strcmp(key, "tables") == 0 && index < G_N_ELEMENTS(shares); index++)
    json_array_append_new(views, json_pack("{s:s,s:[s],s:s}", "title", shares[index][0], "show",
                                           shares[index][1], "down", swept ? "points" : "series"));
  return views;
}
