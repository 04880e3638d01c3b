#include "harness/run/named.h"

typedef bool quantity_test(const quantity *what);

static bool any_passes(quantity_test *test, quantity_list quantities) {
  each (what, quantities)
    if (test(*what))
      return true;
  return false;
}

static bool selects(const group_outline *group, point_selector at, text_list labels,
                    const char *key) {
  each (point, group->points)
    each (series, point->cells)
      if (has_text(series->texts, key) && position_matches(point->at, at) &&
          (!labels.count || has_text(labels, series->name)))
        return true;
  return false;
}

static bool is_shown(quantity_test *test, const group_outline *group, view_list views,
                     const char *key) {
  each (view, views)
    if (any_passes(test, view->show) && selects(group, view->at, view->series, key))
      return true;
  return false;
}

static bool is_claimed(quantity_test *test, const outline *experiment, const group_outline *group,
                       const char *key) {
  each (claim, experiment->claims)
    if (any_passes(test, claim->of) &&
        (!claim->group.count || has_text(claim->group, group->name)) &&
        selects(group, (point_selector){0}, claim->ratio.count ? claim->ratio : claim->series, key))
      return true;
  return false;
}

static bool is_ranked(quantity_test *test, const outline *experiment, const group_outline *group,
                      const char *key) {
  each (board, experiment->leaderboard)
    if (any_passes(test, board->show) && has_text(board->group, group->name) &&
        selects(group, (point_selector){0}, board->series, key))
      return true;
  return false;
}

static bool is_named(quantity_test *test, outline_list experiments, const char *key) {
  each (experiment, experiments)
    each (group, experiment->groups)
      if (is_shown(test, group, group->tables, key) || is_shown(test, group, group->figures, key) ||
          is_claimed(test, experiment, group, key) || is_ranked(test, experiment, group, key))
        return true;
  return false;
}

static bool is_of_energy(const quantity *what) {
  return what->of_energy;
}

bool energy_is_named(outline_list experiments, const char *key) {
  return is_named(is_of_energy, experiments, key);
}

static bool is_of_search(const quantity *what) {
  return what->of_search;
}

bool wrong_nodes_are_named(outline_list experiments, const char *key) {
  return is_named(is_of_search, experiments, key);
}

static bool is_of_common_qe(const quantity *what) {
  return what->of_common_qe;
}

bool common_qe_is_named(outline_list experiments, const char *key) {
  return is_named(is_of_common_qe, experiments, key);
}

static bool is_of_floor(const quantity *what) {
  return what->derivation == OF_FLOOR;
}

bool floor_is_named(outline_list experiments, const char *key) {
  return is_named(is_of_floor, experiments, key);
}
