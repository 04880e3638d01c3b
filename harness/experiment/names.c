#include "harness/experiment/names.h"

typedef struct {
  const document *source;
  const group_outline *group;
  GError **error;
} checker;

static bool is_among(const checker *self, const json_t *where, const char *name, const char *what,
                     text_list names, const char *owner) {
  if (has_text(names, name))
    return true;
  g_autofree char *advice = suggest_among(name, names);
  return document_fail(self->source, where, self->error, "no %s \"%s\" in %s%s", what, name, owner,
                       advice);
}

/* An empty label was not given. */
static bool is_label(const checker *self, const json_t *where, const char *label,
                     series_list series, series_list more_series) {
  g_auto(text_list) labels = {0};
  each (column, series)
    list_add(&labels, column->label);
  each (column, more_series)
    list_add(&labels, column->label);
  return !*label || is_among(self, where, label, "variant or column", labels, self->group->name);
}

/* `written` is the list as it stands in the file. */
static bool are_labels(const checker *self, const json_t *written, text_list labels,
                       series_list more_series) {
  each (label, labels)
    if (!is_label(self, json_array_get(written, label - labels.items), *label, self->group->series,
                  more_series))
      return false;
  return true;
}

static bool selects_points(const checker *self, const json_t *written, point_selector selector) {
  each (axis, selector)
    each (value, axis->texts) {
      bool found = false;
      each (point, self->group->points)
        found = found || g_strcmp0(position_on(point->at, axis->name), *value) == 0;
      if (!found)
        return document_fail(self->source,
                             json_array_get(member(written, axis->name), value - axis->texts.items),
                             self->error, "the sweep of %s has no point with %s: %s",
                             self->group->name, axis->name, *value);
    }
  return true;
}

static bool check_published(const checker *self, const series_outline *series) {
  const group_outline *group = self->group;
  g_auto(text_list) points = {0};
  each (point, group->points)
    list_add(&points, point->name);
  each (figures, series->figures)
    each (value, figures->values)
      if (!is_among(self, member(member(series->source, figures->name), value->point), value->point,
                    "point", points, group->name))
        return false;
  if (list_find(group->series, label, series->label) ||
      list_find(group->published, label, series->label) != series)
    return document_fail(self->source, series->source, self->error,
                         "two columns are labelled \"%s\"", series->label);
  const series_outline *model = list_find(group->series, label, series->project_as);
  if (*series->project_as &&
      !(model && model->project && model->workers == series->workers && *series->single))
    return document_fail(self->source, series->source, self->error,
                         "`project_as` needs `single`, and must name a column that has `project` "
                         "and as many GPUs or ranks as `workers`");
  series_list none = {0};
  return is_label(self, member(series->source, "versus"), series->versus, group->published, none) &&
         is_label(self, member(series->source, "single"), series->single, group->published, none);
}

bool check_view_names(const document *source, const group_outline *group, const view_outline *view,
                      GError **error) {
  checker self = {source, group, error};
  return are_labels(&self, member(view->source, "series"), view->series, group->published) &&
         selects_points(&self, member(view->source, "at"), view->at);
}

static bool check_views(const checker *self, view_list views) {
  each (view, views)
    if (!check_view_names(self->source, self->group, view, self->error))
      return false;
  return true;
}

static bool check_group(const checker *self) {
  const group_outline *group = self->group;
  each (series, group->series) {
    const json_t *own = member(series->source, "versus");
    if (!is_label(self, own ? own : member(group->source, "baseline"), series->versus,
                  group->series, (series_list){0}))
      return false;
  }
  each (series, group->published)
    if (!check_published(self, series))
      return false;
  each (reference, group->reference)
    if (!selects_points(self, member(reference->source, "at"), reference->at))
      return false;
  return check_views(self, group->tables) && check_views(self, group->figures);
}

static bool is_testable(const claim_outline *claim) {
  if (claim->same.count)
    return claim->same.count == 2 && !g_str_equal(claim->same.items[0], claim->same.items[1]) &&
           claim->of.count == 1 && any_of_map(claim->of) && !claim->ratio.count &&
           !claim->series.count && !claim->over.count && claim->per == 1 &&
           isnan(claim->published) && !claim_is_target(claim);
  if (claim_is_target(claim) && !claim->ratio.count)
    return claim->series.count && claim->of.count == 1;
  if (any_of_map(claim->of))
    return claim->series.count && !isnan(claim->published) && claim->of.count == 1;
  if (!claim->ratio.count)
    return claim->series.count && claim->over.count && claim->of.count == 1;
  return claim->ratio.count == 2 && claim->of.count <= 2;
}

static bool check_claim(const checker *self, const claim_outline *claim) {
  const json_t *written = claim->source;
  if (!is_testable(claim) && !*claim->not_run)
    return document_fail(
        self->source, written, self->error,
        "a claim needs a `ratio` of two columns; or `series` and `over`; or `series`, `published` "
        "and "
        "`of: qe` or `te`; or just two columns that are the `same` in one of those; "
        "or `series` and `at_least` or `at_most`; or `not_run`");
  return are_labels(self, member(written, "ratio"), claim->ratio, (series_list){0}) &&
         are_labels(self, member(written, "same"), claim->same, (series_list){0}) &&
         are_labels(self, member(written, "series"), claim->series, (series_list){0}) &&
         selects_points(self, member(written, "at"), claim->at) &&
         selects_points(self, member(written, "over"), claim->over);
}

/* A label need only be in one of its groups. */
static bool check_board(const checker *self, const outline *experiment, text_list groups,
                        const board_outline *board) {
  g_auto(text_list) labels = {0};
  each (name, board->group) {
    const json_t *where = json_array_get(member(board->source, "group"), name - board->group.items);
    if (!is_among(self, where, *name, "group", groups, experiment->name))
      return false;
    const group_outline *group = list_find(experiment->groups, name, *name);
    each (series, group->series)
      add_once(&labels, series->label);
  }
  each (label, board->series)
    if (!is_among(self,
                  json_array_get(member(board->source, "series"), label - board->series.items),
                  *label, "variant or column", labels, joined(board->group, " or ")))
      return false;
  return true;
}

bool check_names(const document *source, const outline *experiment, GError **error) {
  g_auto(text_list) groups = {0};
  each (group, experiment->groups) {
    list_add(&groups, group->name);
    if (!check_group(&(checker){source, group, error}))
      return false;
  }
  each (board, experiment->leaderboard)
    if (!check_board(&(checker){source, NULL, error}, experiment, groups, board))
      return false;
  each (claim, experiment->claims)
    each (cause, claim->why)
      if (*cause->table &&
          !is_among(&(checker){source, NULL, error}, member(cause->source, "table"), cause->table,
                    "group", groups, experiment->name))
        return false;
  each (claim, experiment->claims)
    each (name, claim->group) {
      checker self = {source, list_find(experiment->groups, name, *name), error};
      const json_t *where =
          json_array_get(member(claim->source, "group"), name - claim->group.items);
      if (!is_among(&self, where, *name, "group", groups, experiment->name) ||
          !check_claim(&self, claim))
        return false;
    }
  return true;
}
