/* The cards in some results, and their cells of experiments/cards.yaml by what those stand for. */
#ifndef HARNESS_CARDS_SURVEY_H
#define HARNESS_CARDS_SURVEY_H

#include "harness/cards/epochs.h"
#include "harness/cards/options.h"
#include "harness/report/column.h"
#include "harness/report/page.h"

typedef enum { LIMIT_ARITHMETIC, LIMIT_BANDWIDTH, LIMIT_LAUNCHES, LIMITS } card_limit;
extern const char *const limit_names[LIMITS];

typedef struct {
  const results *all;
  const card_options *options;
  const outline *experiment; /* or NULL */
  /* The first `surveyed` are the machines that measured some of it. Then comes a machine for each
   * further model of card, unless that would be the only one. All are compared with the first. */
  machine_list cards;
  size_t surveyed;
  const group_outline *limits, *job, *memory; /* each may be NULL */
  /* The cases that come nearest to the first card's limits; each may be NULL. */
  const point_outline *nearest[LIMITS];
} card_survey;

card_survey survey_cards(const results *all, const card_options *options);
void card_survey_clear(card_survey *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(card_survey, card_survey_clear)

/* For one of `cards`. */
static inline bool is_surveyed(const card_survey *self, const machine *card) {
  return card < self->cards.items + self->surveyed;
}

/* Each is absent where a card lacks its cell. */

/* Seconds on the card's own clock: for an epoch of the limit's case, or for one launch. */
figure limit_seconds(const card_survey *self, const machine *card, card_limit limit);
/* The first card's seconds over this one's. */
figure limit_gain(const card_survey *self, const machine *card, card_limit limit);
/* The same for an epoch of the case that launches limit. The host makes those, and so counts. */
figure launch_gain_in_training(const card_survey *self, const machine *card);
/* The share of its measured ceiling that the card reaches in that case. */
figure limit_share(const card_survey *self, const machine *card, card_limit limit);
figure job_figure(const card_survey *self, const machine *card, const char *label,
                  const quantity *what);
/* The most rows that fit in `bytes`, on the line through the card's smallest and largest case. */
figure most_rows(const card_survey *self, const machine *card, const char *label, double bytes);
/* Of a thousand runs of `seconds` each. */
figure job_cost(figure seconds, double per_hour);
figure cost_on(const card_survey *self, const machine *card, const char *label);
extern const quantity device_gain, rows_that_fit, cost_of_jobs;

/* The first card's cell of a group's point, or NULL. */
const cell_record *first_card_cell(const card_survey *self, const group_outline *group,
                                   const point_outline *point, const char *label);
const cell_record *job_cell(const card_survey *self);
/* "200000 rows x 64 columns on a 50x50 map"; and the same with its epochs. Interned. */
const char *shape_text(const json_t *params);
const char *job_text(const json_t *params);

figure figure_scaled(figure of, double factor);
/* Absent unless `value` is positive and finite. */
figure figure_of(double value, column_kind kind);

#endif
