#include "harness/cards/survey.h"

#include "harness/data/matrix.h"
#include "harness/report/derive.h"

const char *const limit_names[] = {"arithmetic", "bandwidth", "launches"};

const quantity rows_that_fit = {
    "most_rows", "most rows, millions", .factor = 1e-6, .digits = 2,
    .meaning = "The most rows that fit on the card are projected from what two sizes allocated; "
               "the host must hold them too."};

const quantity device_gain = {
    "device_gain", "gain", .digits = 3,
    .meaning = "A gain is the first card's time over this one's. Its interval leaves out the drift "
               "between runs made apart."};

const quantity cost_of_jobs = {"cost", "cost of 1000 jobs", .digits = 3,
                               .meaning = "Costs are the seconds at the prices that were given."};

figure figure_scaled(figure of, double factor) {
  of.estimate.value *= factor;
  return of.absent || (isfinite(of.estimate.value) && of.estimate.value > 0) ? of
                                                                             : figure_absent("");
}

figure figure_of(double value, column_kind kind) {
  return figure_scaled((figure){.estimate = estimate_given(1),
                                .spread = NAN,
                                .kind = kind,
                                .marks = kind == COLUMN_PROJECTED ? MARK_PROJECTED : 0},
                       value);
}

static column column_on(const machine *card, const group_outline *group, const char *label) {
  return column_beside((column){.group = group, .machine = card}, COLUMN_MEASURED, label);
}

static figure figure_on(const machine *card, const group_outline *group, const point_outline *point,
                        const char *label, const quantity *what) {
  return group && point ? figure_at(column_on(card, group, label), point, what) : figure_absent("");
}

const cell_record *first_card_cell(const card_survey *self, const group_outline *group,
                                   const point_outline *point, const char *label) {
  const cell_record *cell =
      group && point ? column_cell(column_on(self->cards.items, group, label), point) : NULL;
  return cell_is_ok(cell) ? cell : NULL;
}

const cell_record *job_cell(const card_survey *self) {
  return self->job ? first_card_cell(self, self->job, self->job->points.items, "cublas") : NULL;
}

const char *shape_text(const json_t *params) {
  return interned("%" PRId64 " rows x %" PRId64 " columns on a %s map", integer_at(params, "rows"),
                  integer_at(params, "dims"), text_at(params, "map"));
}

const char *job_text(const json_t *params) {
  return interned("%s, for %" PRId64 " epochs", shape_text(params), integer_at(params, "epochs"));
}

static figure epoch_seconds(const card_survey *self, const machine *card,
                            const point_outline *point) {
  figure time = figure_on(card, self->limits, point, "cublas", &quantity_computation);
  return time.absent ? time : figure_scaled(time, 1 / number_or(time.cell->params, "epochs", NAN));
}

static figure share_at(const card_survey *self, const machine *card, const point_outline *point,
                       card_limit limit) {
  figure time = epoch_seconds(self, card, point);
  if (time.absent || !card->ceilings || limit == LIMIT_LAUNCHES)
    return figure_absent("");
  epoch_work work = work_of(time.cell->params);
  double least = limit == LIMIT_ARITHMETIC ? work.operations / card->ceilings->flops_a_second
                                           : work.bytes / card->ceilings->bytes_a_second;
  return figure_scaled(time, least / pow(time.estimate.value, 2));
}

/* Which case is nearest depends on the kernels that a card's cuBLAS has for thin matrices. Without
 * a ceiling, it is the first that is listed for the limit. */
static const point_outline *nearest_case(const card_survey *self, card_limit limit) {
  const point_outline *nearest = NULL;
  double highest = 0;
  each (point, self->limits->points) {
    if (!g_str_has_prefix(point->name, limit_names[limit]) ||
        epoch_seconds(self, self->cards.items, point).absent)
      continue;
    figure share = share_at(self, self->cards.items, point, limit);
    if (!nearest || share.estimate.value > highest) {
      nearest = point;
      highest = share.estimate.value;
    }
  }
  return nearest;
}

static const group_outline *group_named(const outline *experiment, const char *name) {
  const group_outline *group = list_find(experiment->groups, name, name);
  return group && group->points.count && group->series.count ? group : NULL;
}

static bool has_measured(const machine *host, text_list keys) {
  each (key, keys)
    if (*host->gpu && cell_is_ok(machine_cell(host, *key)))
      return true;
  return false;
}

/* A card that several hosts had is taken from the one with the most cells. */
static bool stands_for_its_card(const machine *host, machine_list machines) {
  each (other, machines)
    if (g_str_equal(other->gpu, host->gpu) && other->keys->count > host->keys->count)
      return false;
  return *host->gpu;
}

card_survey survey_cards(const results *all, const card_options *options) {
  card_survey self = {all, options, .experiment = list_find(all->experiments, name, "cards")};
  g_auto(text_list) keys = self.experiment ? outline_cell_keys(self.experiment) : (text_list){0};
  each (host, all->machines)
    if (has_measured(host, keys))
      list_add(&self.cards, *host);
  self.surveyed = self.cards.count;
  each (host, all->machines)
    if (stands_for_its_card(host, all->machines) && !list_find(self.cards, gpu, host->gpu))
      list_add(&self.cards, *host);
  if (self.cards.count == 1 && !self.surveyed)
    list_clear(&self.cards);
  if (!self.experiment || !self.surveyed)
    return self;
  self.limits = group_named(self.experiment, "limits");
  self.job = group_named(self.experiment, "job");
  self.memory = group_named(self.experiment, "memory");
  for (card_limit limit = 0; self.limits && limit < LIMITS; limit++)
    self.nearest[limit] = nearest_case(&self, limit);
  return self;
}

void card_survey_clear(card_survey *self) {
  list_clear(&self->cards);
}

figure limit_seconds(const card_survey *self, const machine *card, card_limit limit) {
  return limit == LIMIT_LAUNCHES
             ? figure_of(card->ceilings ? card->ceilings->launch_seconds : NAN, COLUMN_MEASURED)
             : epoch_seconds(self, card, self->nearest[limit]);
}

figure limit_gain(const card_survey *self, const machine *card, card_limit limit) {
  const machine *first = self->cards.items;
  return card == first
             ? figure_absent("")
             : figure_ratio(limit_seconds(self, first, limit), limit_seconds(self, card, limit));
}

figure launch_gain_in_training(const card_survey *self, const machine *card) {
  const point_outline *point = self->nearest[LIMIT_LAUNCHES];
  return figure_ratio(epoch_seconds(self, self->cards.items, point),
                      epoch_seconds(self, card, point));
}

figure limit_share(const card_survey *self, const machine *card, card_limit limit) {
  return share_at(self, card, self->nearest[limit], limit);
}

figure job_figure(const card_survey *self, const machine *card, const char *label,
                  const quantity *what) {
  return figure_on(card, self->job, self->job ? self->job->points.items : NULL, label, what);
}

figure most_rows(const card_survey *self, const machine *card, const char *label, double bytes) {
  const group_outline *group = self->memory;
  if (!group)
    return figure_absent("");
  figure small = figure_on(card, group, group->points.items, label, &quantity_device_memory);
  figure large = figure_on(card, group, list_last(group->points), label, &quantity_device_memory);
  if (small.absent || large.absent || !(bytes > 0) || large.estimate.value <= small.estimate.value)
    return figure_absent("");
  double rows_a_byte = (double)(large.cell->data.rows - small.cell->data.rows) /
                       (large.estimate.value - small.estimate.value);
  double rows = (double)large.cell->data.rows + (bytes - large.estimate.value) * rows_a_byte;
  figure found = figure_of(fmin(rows, MOST_ROWS), COLUMN_PROJECTED);
  found.marks |= (small.marks | large.marks) & MARK_STALE;
  return found;
}

figure job_cost(figure seconds, double per_hour) {
  return figure_scaled(seconds, 1000 * per_hour / 3600);
}

figure cost_on(const card_survey *self, const machine *card, const char *label) {
  return job_cost(job_figure(self, card, label, &quantity_seconds),
                  price_of(self->options, card->name));
}
