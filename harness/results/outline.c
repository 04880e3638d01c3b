#include "harness/results/outline.h"

static const void *find_quantity(const char *name) {
  return quantity_find(name);
}

#define QUANTITIES(owner, member)                                                                  \
  .key = #member, .offset = offsetof(owner, member), .type = VALUE_ROW, .shape = STORED_IN_LIST,   \
  .find_row = find_quantity, .required = true

/* clang-format off */
static const record_type named_texts_type = {.bare = true, FIELDS(named_texts,
    {FIELD(named_texts, name)},
    {FIELD(named_texts, texts)})};

static const record_type axis_value_type = {.bare = true, FIELDS(axis_value,
    {FIELD(axis_value, axis)},
    {FIELD(axis_value, value)})};

static const record_type band_type = {.bare = true, FIELDS(reference_band,
    {FIELD(reference_band, name)},
    {FIELD(reference_band, mean_and_sd)})};

const record_type reference_type = {FIELDS(reference_outline,
    {RECORDS(reference_outline, at, named_texts_type, STORED_BY_NAME)},
    {RECORDS_AS("", reference_outline, bands, band_type, STORED_BY_NAME)},
    {SOURCE(reference_outline, source)})};

static const record_type published_value_type = {.bare = true, FIELDS(published_value,
    {FIELD(published_value, point)},
    {FIELD(published_value, value)})};

static const record_type published_quantity_type = {.bare = true, FIELDS(published_quantity,
    {FIELD(published_quantity, name)},
    {RECORDS(published_quantity, values, published_value_type, STORED_BY_NAME)})};

const record_type series_type = {FIELDS(series_outline,
    {FIELD(series_outline, label), .required = true},
    {FIELD(series_outline, variant)},
    {FIELD(series_outline, options), .always = true},
    {FIELD(series_outline, ranks)},
    {FIELD(series_outline, workers)},
    {FIELD(series_outline, engine)},
    {FIELD(series_outline, versus)},
    {FIELD(series_outline, single)},
    {FIELD(series_outline, project)},
    {FIELD(series_outline, project_as)},
    {RECORDS_AS("", series_outline, figures, published_quantity_type, STORED_BY_NAME)},
    {SOURCE(series_outline, source)})};

const record_type point_type = {FIELDS(point_outline,
    {FIELD(point_outline, name), .required = true},
    {RECORDS(point_outline, at, axis_value_type, STORED_BY_NAME), .always = true},
    {RECORD(point_outline, reference, reference_type)},
    {RECORDS(point_outline, cells, named_texts_type, STORED_BY_NAME)},
    {RECORDS(point_outline, shards, named_texts_type, STORED_BY_NAME)})};

const record_type view_type = {FIELDS(view_outline,
    {FIELD(view_outline, title)},
    {QUANTITIES(view_outline, show)},
    {FIELD(view_outline, series)},
    {RECORDS(view_outline, at, named_texts_type, STORED_BY_NAME)},
    {CHOICE(view_outline, down, VIEW_DIRECTION_NAMES)},
    {CHOICE(view_outline, plot, PLOT_KIND_NAMES)},
    {SOURCE(view_outline, source)})};

static const record_type board_type = {FIELDS(board_outline,
    {FIELD(board_outline, title)},
    {FIELD(board_outline, group), .required = true},
    {FIELD(board_outline, series)},
    {QUANTITIES(board_outline, show)},
    {SOURCE(board_outline, source)})};

static const record_type card_rate_type = {.bare = true, FIELDS(card_rate,
    {FIELD(card_rate, card)},
    {FIELD(card_rate, flops)})};

static const record_type network_type = {FIELDS(network_outline,
    {FIELD(network_outline, latency)},
    {FIELD(network_outline, bandwidth)},
    {FIELD(network_outline, host_bandwidth)})};

static const record_type published_job_type = {FIELDS(published_job,
    {FIELD(published_job, label), .required = true},
    {FIELD(published_job, seconds), .required = true},
    {FIELD(published_job, note)})};

static const record_type cluster_type = {FIELDS(cluster_outline,
    {FIELD(cluster_outline, rows)},
    {FIELD(cluster_outline, ranks)},
    {FIELD(cluster_outline, ranks_per_host)},
    {FIELD(cluster_outline, storage_bandwidth)},
    {FIELD(cluster_outline, upload_bandwidth)},
    {RECORDS(cluster_outline, published, published_job_type, STORED_IN_LIST)})};

const record_type group_type = {FIELDS(group_outline,
    {FIELD(group_outline, name)},
    {FIELD(group_outline, title), .always = true},
    {FIELD(group_outline, heading), .always = true},
    {RECORDS(group_outline, series, series_type, STORED_IN_LIST)},
    {RECORDS(group_outline, points, point_type, STORED_IN_LIST)},
    {CHOICE(group_outline, scaling, SCALING_NAMES)},
    {RECORD(group_outline, network, network_type)},
    {RECORD(group_outline, cluster, cluster_type)},
    {RECORDS(group_outline, float16_flops, card_rate_type, STORED_BY_NAME)},
    {FIELD(group_outline, fitted)},
    {FIELD(group_outline, ladder)},
    {FIELD(group_outline, notes)},
    {RECORDS(group_outline, tables, view_type, STORED_IN_LIST)},
    {RECORDS(group_outline, figures, view_type, STORED_IN_LIST)},
    {RECORDS(group_outline, published, series_type, STORED_IN_LIST)},
    {RECORDS(group_outline, reference, reference_type, STORED_IN_LIST)},
    {SOURCE(group_outline, source)})};

static const record_type cause_type = {FIELDS(claim_cause,
    {FIELD(claim_cause, text), .required = true},
    {FIELD(claim_cause, machine), .required = true},
    {FIELD(claim_cause, table)},
    {SOURCE(claim_cause, source)})};

const record_type claim_type = {FIELDS(claim_outline,
    {FIELD(claim_outline, text), .required = true},
    {FIELD_AS("source", claim_outline, in_paper)},
    {FIELD(claim_outline, published)},
    {FIELD(claim_outline, group), .required = true},
    {FIELD(claim_outline, ratio)},
    {FIELD(claim_outline, series)},
    {FIELD(claim_outline, same)},
    {FIELD(claim_outline, thesis)},
    {RECORDS(claim_outline, why, cause_type, STORED_IN_LIST)},
    {QUANTITIES(claim_outline, of)},
    {RECORDS(claim_outline, at, named_texts_type, STORED_BY_NAME)},
    {CHOICE(claim_outline, take, CLAIM_TAKE_NAMES)},
    {RECORDS(claim_outline, over, named_texts_type, STORED_BY_NAME)},
    {FIELD(claim_outline, per), .required = true},
    {FIELD(claim_outline, at_least)},
    {FIELD(claim_outline, at_most)},
    {FIELD(claim_outline, machine)},
    {FIELD(claim_outline, not_run)},
    {SOURCE(claim_outline, source)})};

const record_type outline_type = {FIELDS(outline,
    {FIELD(outline, name), .required = true},
    {CHOICE(outline, profile, "full|quick")},
    {FIELD(outline, title)},
    {FIELD(outline, citation)},
    {FIELD(outline, paper)},
    {FIELD(outline, assumptions)},
    {FIELD(outline, slips)},
    {RECORDS(outline, claims, claim_type, STORED_IN_LIST)},
    {RECORDS(outline, leaderboard, board_type, STORED_IN_LIST)},
    {RECORDS(outline, groups, group_type, STORED_IN_LIST)})};
/* clang-format on */

static bool check_claim(const outline *self, const claim_outline *claim, GError **error) {
  each (name, claim->group)
    if (!list_find(self->groups, name, *name))
      return fail(error, "names the group \"%s\", which is missing", *name);
  if (claim->per < 1)
    return fail(error, "has a \"per\" below 1");
  return claim->ratio.count == 2 || claim->same.count == 2 || claim->series.count ||
         *claim->not_run || fail(error, "has neither a \"ratio\" of two columns nor \"series\"");
}

static bool cluster_is_whole(const group_outline *group) {
  const cluster_outline *cluster = &group->cluster;
  each (ranks, cluster->ranks)
    if (*ranks < 1)
      return false;
  return cluster->rows > 0 && cluster->ranks.count && cluster->ranks_per_host > 0 &&
         cluster->storage_bandwidth > 0 && cluster->upload_bandwidth > 0 &&
         group->network.latency >= 0 && group->network.bandwidth > 0 && group->series.count == 1;
}

bool outline_check(const outline *self, GError **error) {
  each (group, self->groups)
    if (group->cluster.rows && !cluster_is_whole(group))
      return fail(error, "the cluster of %s lacks a size, a rate or its one column", self->name);
  each (claim, self->claims)
    if (!check_claim(self, claim, error)) {
      g_prefix_error(error, "the claim \"%s\" of %s ", claim->text, self->name);
      return false;
    }
  each (board, self->leaderboard)
    each (name, board->group)
      if (!list_find(self->groups, name, *name))
        return fail(error, "the leaderboard of %s names the group \"%s\", which is missing",
                    self->name, *name);
  each (group, self->groups)
    each (point, group->points)
      each (band, point->reference.bands)
        if (band->mean_and_sd.count != 2)
          return fail(error, "a reference of %s is not a mean and an sd", self->name);
  return true;
}

void outlines_put(outline_list *list, const outline *added) {
  outline *place = list_find(*list, name, added->name);
  if (!place) {
    list_add(list, (outline){0});
    place = list_last(*list);
  }
  record_clear(&outline_type, place);
  record_copy(&outline_type, added, place);
}

void outlines_clear(outline_list *list) {
  each (experiment, *list)
    record_clear(&outline_type, experiment);
  list_clear(list);
}

const char *position_on(point_position at, const char *axis) {
  const axis_value *found = list_find(at, axis, axis);
  return found ? found->value : NULL;
}

bool position_matches(point_position at, point_selector selector) {
  each (wanted, selector) {
    const char *value = position_on(at, wanted->name);
    if (!value || !has_text(wanted->texts, value))
      return false;
  }
  return true;
}

bool any_of_map(quantity_list quantities) {
  each (what, quantities)
    if ((*what)->of_map)
      return true;
  return false;
}

static void add_keys(grouped_texts by_label, text_list *keys) {
  each (column, by_label)
    each (key, column->texts)
      list_add(keys, *key);
}

text_list outline_cell_keys(const outline *experiment) {
  text_list keys = {0};
  each (group, experiment->groups)
    each (point, group->points) {
      add_keys(point->cells, &keys);
      add_keys(point->shards, &keys);
    }
  return keys;
}

bool claim_is_ratio(const claim_outline *claim) {
  return claim->ratio.count == 2 || (claim->over.count && !any_of_map(claim->of));
}

const double *reference_for_quantity(const reference_outline *reference, const quantity *what) {
  const reference_band *band = reference ? list_find(reference->bands, name, what->name) : NULL;
  return band ? band->mean_and_sd.items : NULL;
}

bool reference_is_met(const reference_outline *reference, const cell_record *cell, GError **error) {
  for (const quantity *const *what = all_quantities; *what; what++) {
    const double *given = reference_for_quantity(reference, *what);
    if (!given)
      continue;
    double value = quantity_value(*what, cell), width = quantity_band(*what, given[0], given[1]);
    if (!(fabs(value - given[0]) <= width))
      return fail(error, "%s is %.4g, outside the reference %.4g ± %.2g", (*what)->heading, value,
                  given[0], width);
  }
  return true;
}
