/* A misspelt label or point would silently empty a column, so each is checked before a run. */
#include "harness/experiment/plan.h"

#include "harness/experiment/sweep.h"

typedef struct {
  const document *source;
  const json_t *group;
  GError **error;
} checker;

/* `name` must be the `key` of an item in one of the two arrays. */
static bool is_among(const checker *self, const json_t *where, const char *name, const char *what,
                     const char *key, const json_t *items, const json_t *more_items) {
  if (!name || find_item(items, key, name) || find_item(more_items, key, name))
    return true;
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  each_item (item, items)
    g_ptr_array_add(names, (gpointer)text_at(item, key));
  each_item (item, more_items)
    g_ptr_array_add(names, (gpointer)text_at(item, key));
  g_autofree char *advice = suggest(name, names);
  return document_fail(self->source, where, self->error, "no %s \"%s\" in %s%s", what, name,
                       text_at(self->group, "name"), advice);
}

static bool is_label(const checker *self, const json_t *label, const json_t *series,
                     const json_t *more_series) {
  return is_among(self, label, json_string_value(label), "variant or column", "label", series,
                  more_series);
}

static bool are_labels(const checker *self, const json_t *labels, const json_t *more_series) {
  each_item (label, labels)
    if (!is_label(self, label, member(self->group, "series"), more_series))
      return false;
  return true;
}

static bool selects_points(const checker *self, json_t *selector) {
  each_member (axis, values, selector)
    each_item (value, values) {
      g_autoptr(json_t) single = json_pack("{s:[O]}", axis, value);
      bool found = false;
      each_item (point, member(self->group, "points"))
        found = found || point_matches(point, single);
      if (!found)
        return document_fail(self->source, value, self->error,
                             "the sweep of %s has no point with %s: %s",
                             text_at(self->group, "name"), axis, json_string_value(value));
    }
  return true;
}

static bool check_published(const checker *self, json_t *series) {
  const json_t *published = member(self->group, "published");
  each_member (metric, figures, series)
    each_member (point, figure, figures)
      if (!is_among(self, figure, point, "point", "name", member(self->group, "points"), NULL))
        return false;
  if (find_item(member(self->group, "series"), "label", text_at(series, "label")) ||
      find_item(published, "label", text_at(series, "label")) != series)
    return document_fail(self->source, series, self->error, "two columns are labelled \"%s\"",
                         text_at(series, "label"));
  return is_label(self, member(series, "versus"), published, NULL) &&
         is_label(self, member(series, "single"), published, NULL);
}

bool check_view_names(const document *source, const json_t *group, const json_t *view,
                      GError **error) {
  checker self = {source, group, error};
  return are_labels(&self, member(view, "series"), member(group, "published")) &&
         selects_points(&self, member(view, "at"));
}

static bool check_views(const checker *self, const char *key) {
  each_item (view, member(self->group, key))
    if (!check_view_names(self->source, self->group, view, self->error))
      return false;
  return true;
}

static bool check_group(const checker *self) {
  each_item (series, member(self->group, "series"))
    if (!is_label(self, member(series, "versus"), member(self->group, "series"), NULL))
      return false;
  each_item (series, member(self->group, "published"))
    if (!check_published(self, series))
      return false;
  return check_views(self, "reference") && check_views(self, "tables") &&
         check_views(self, "figures");
}

static bool check_claim(const checker *self, const json_t *claim) {
  const json_t *of = member(claim, "of");
  bool quality = holds_text(of, "qe") || holds_text(of, "te");
  bool sound =
      quality ? member(claim, "series") && member(claim, "published") && json_array_size(of) == 1
              : json_array_size(member(claim, "ratio")) == 2 && json_array_size(of) <= 2;
  if (claim_is_target(claim) && !member(claim, "ratio"))
    sound = member(claim, "series") && json_array_size(of) == 1;
  if (!sound && !member(claim, "not_run"))
    return document_fail(self->source, claim, self->error,
                         "a claim needs a `ratio` of two columns; or `series`, `published` and "
                         "`of: qe` or `te`; or `series` and `at_least` or `at_most`; or `not_run`");
  return are_labels(self, member(claim, "ratio"), NULL) &&
         are_labels(self, member(claim, "series"), NULL) &&
         selects_points(self, member(claim, "at")) && selects_points(self, member(claim, "over"));
}

bool check_names(const document *source, const json_t *outline, GError **error) {
  const json_t *groups = member(outline, "groups");
  each_item (group, groups)
    if (!check_group(&(checker){source, group, error}))
      return false;
  each_item (claim, member(outline, "claims"))
    each_item (name, member(claim, "group"))
      if (!is_among(&(checker){source, outline, error}, name, json_string_value(name), "group",
                    "name", groups, NULL) ||
          !check_claim(
              &(checker){source, find_item(groups, "name", json_string_value(name)), error}, claim))
        return false;
  return true;
}
