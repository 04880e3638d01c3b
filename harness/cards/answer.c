#include "harness/cards/answer.h"

#include "harness/report/format.h"
#include "harness/report/phrases.h"

/* Events on the card also count its waits for launches, some tens of microseconds an epoch. */
#define LONG_EPOCH 1e-3
/* A case further below its ceiling than this is mostly limited by something else. */
#define TELLING_SHARE 0.5

/* Gathers sentences, and what must be said of their figures. */
typedef struct {
  GString *text;
  unsigned marks;
} passage;

static const char *said(passage *self, figure value, const quantity *what) {
  self->marks |= value.marks;
  return figure_phrase(value, what);
}

static const char *said_ratio(passage *self, double ratio) {
  return said(self, figure_of(ratio, COLUMN_MEASURED), &device_gain);
}

static const char *finished(passage *self) {
  g_autofree char *doubts = format_mark_words(self->marks);
  if (*doubts)
    g_string_append_printf(self->text, " Some of these figures are marked: %s.", doubts);
  const char *text = intern(self->text->str);
  g_string_free(self->text, TRUE);
  return text;
}

/* "a, b and c". */
static const char *in_prose(text_list items) {
  const char *last = *list_last(items);
  items.count--;
  return items.count ? interned("%s and %s", joined(items, ", "), last) : last;
}

/* A limit's gain is that of an extreme case, which must not be taken for a usual one. */
static const char *case_phrase(passage *self, const card_survey *survey, const machine *card,
                               card_limit limit) {
  if (limit == LIMIT_LAUNCHES) {
    figure training = launch_gain_in_training(survey, card);
    return interned(
        "at launches in a replayed graph%s",
        training.absent ? "" : interned(" (%s in training)", said(self, training, &device_gain)));
  }
  const cell_record *cell =
      first_card_cell(survey, survey->limits, survey->nearest[limit], "cublas");
  figure share = limit_share(survey, survey->cards.items, limit);
  const char *doubt =
      !share.absent && share.estimate.value < TELLING_SHARE
          ? interned(", at only %.0f%% of the first card's ceiling", 100 * share.estimate.value)
          : "";
  return interned("where %s is the limit (on a %s map%s)", limit_names[limit],
                  text_at(cell->params, "map"), doubt);
}

/* Returns whether the two cards have any to compare. */
static bool say_gains(passage *self, const card_survey *survey, const machine *card) {
  g_auto(text_list) gains = {0};
  for (card_limit limit = 0; limit < LIMITS; limit++) {
    figure gain = limit_gain(survey, card, limit);
    const char *than = gains.count ? "" : interned(" as fast as %s", survey->cards.items->name);
    if (!gain.absent)
      list_add(&gains, interned("%s times%s %s", said(self, gain, &device_gain), than,
                                case_phrase(self, survey, card, limit)));
  }
  if (gains.count)
    g_string_append_printf(self->text, "%s is %s.", card->name, in_prose(gains));
  return gains.count;
}

static void say_job(passage *self, const card_survey *survey, const machine *card) {
  const machine *first = survey->cards.items;
  figure speed = figure_ratio(job_figure(survey, first, "cublas", &quantity_seconds),
                              job_figure(survey, card, "cublas", &quantity_seconds));
  figure energy = figure_ratio(job_figure(survey, card, "cublas", &quantity_gpu_joules),
                               job_figure(survey, first, "cublas", &quantity_gpu_joules));
  figure cost = figure_ratio(cost_on(survey, card, "cublas"), cost_on(survey, first, "cublas"));
  g_auto(text_list) parts = {0};
  if (!speed.absent)
    list_add(&parts, interned("is %s times as fast", said(self, speed, &plain_ratio)));
  if (!energy.absent)
    list_add(&parts, interned("takes %s times the energy", said(self, energy, &plain_ratio)));
  if (!cost.absent)
    list_add(&parts, interned("costs %s times as much", said(self, cost, &plain_ratio)));
  if (parts.count)
    g_string_append_printf(self->text, " A whole job with cublas, on card and host together, %s.",
                           in_prose(parts));
}

static void say_ceilings(passage *self, const machine *first, const machine *card) {
  if (first->ceilings && card->ceilings)
    g_string_append_printf(
        self->text,
        "At its best, %s multiplies %s times as fast as %s, and reads its memory %s times as fast.",
        card->name,
        said_ratio(self, card->ceilings->flops_a_second / first->ceilings->flops_a_second),
        first->name,
        said_ratio(self, card->ceilings->bytes_a_second / first->ceilings->bytes_a_second));
}

static void say_long_epochs(passage *self, const machine *first, const machine *card) {
  g_auto(epoch_list) before = epochs_on(first, 0), after = epochs_on(card, 0);
  g_auto(number_list) gains = {0};
  double least = INFINITY, most = 0;
  each (one, before)
    each (other, after) {
      if (!g_str_equal(one->cell->key, other->cell->key) || one->seconds < LONG_EPOCH ||
          !g_str_equal(one->cell->data.checksum, other->cell->data.checksum))
        continue;
      list_add(&gains, one->seconds / other->seconds);
      least = fmin(least, *list_last(gains));
      most = fmax(most, *list_last(gains));
      self->marks |= one->marks | other->marks;
    }
  if (!gains.count)
    return;
  const char *gain = said_ratio(self, median(gains.items, gains.count));
  append_item(self->text, " ",
              interned("By the cards' own clocks, %s trains with cublas %s times as fast as %s",
                       card->name, gain, first->name));
  if (gains.count > 1)
    g_string_append_printf(self->text,
                           ": the median of %zu cases with epochs of a millisecond or more, which "
                           "range from %s to %s.",
                           gains.count, said_ratio(self, least), said_ratio(self, most));
  else
    g_string_append(self->text, ", in the one case with epochs of a millisecond or more.");
}

const char *card_answer(const card_survey *survey, const machine *card) {
  const machine *first = survey->cards.items;
  passage self = {g_string_new(""), 0};
  if (is_surveyed(survey, card) && say_gains(&self, survey, card)) {
    say_job(&self, survey, card);
  } else {
    say_ceilings(&self, first, card);
    say_long_epochs(&self, first, card);
  }
  if (!self.text->len)
    g_string_append_printf(self.text, "%s has no device time to set beside that of %s.", card->name,
                           first->name);
  return finished(&self);
}

const char *lone_card_answer(const card_survey *survey) {
  const machine *card = survey->cards.items;
  passage self = {g_string_new(""), 0};
  figure seconds = job_figure(survey, card, "cublas", &quantity_seconds);
  figure joules = job_figure(survey, card, "cublas", &quantity_gpu_joules);
  if (!seconds.absent)
    g_string_append_printf(
        self.text, "On %s, a job with cublas takes %s seconds%s. ", card->name,
        said(&self, seconds, &quantity_seconds),
        joules.absent ? "" : interned(" and %s joules", said(&self, joules, &quantity_gpu_joules)));
  g_string_append(self.text, "To compare cards, report this folder together with another card's.");
  return finished(&self);
}

const char *hosts_warning(const card_survey *survey) {
  each (card, survey->cards)
    if (!g_str_equal(card->cpu, survey->cards.items->cpu))
      return "The hosts have different CPUs. Uploads and short kernels wait for the host, and a "
             "speedup is over the host's own CPU. So whole runs, speedups and the experiments' "
             "gains compare machines, and not cards.";
  return "";
}

const char *unsurveyed_advice(const card_survey *survey) {
  g_auto(text_list) names = {0};
  each (card, survey->cards)
    if (!is_surveyed(survey, card))
      list_add(&names, card->name);
  return names.count ? interned("For the gain under each limit, and a job's energy, cost and "
                                "largest size, run `sombench run cards` on %s.",
                                in_prose(names))
                     : "";
}
