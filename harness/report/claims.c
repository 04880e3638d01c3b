#include "harness/report/claims.h"

#include "harness/report/coverage.h"
#include "harness/report/derive.h"
#include "harness/report/format.h"

typedef struct {
  const claim_outline *claim;
  column beside;      /* the claim's group and machine */
  int wanted, found;  /* points */
  const char *series; /* of a trend: the column that gave its first figure, and must give all */
  figure other; /* of a claim that two columns are the same: the second's, where they differ most */
} claim_test;

typedef LIST_OF(figure) figure_list;
DEFINE_LIST_CLEANUP(figure_list)

/* Measured if it was, and else projected. Ranks that shared a GPU or a core do not stand for
 * several. */
static figure side_at(const claim_test *self, const char *label, const point_outline *point,
                      size_t side) {
  column measured = column_beside(self->beside, COLUMN_MEASURED, label);
  if (!measured.series)
    return figure_absent("not in this profile");
  figure result = figure_at(measured, point, claim_quantity(self->claim, side));
  if (!result.absent && result.marks & MARK_SHARED_GPU)
    result = figure_absent("its ranks shared a GPU");
  if (!result.absent && result.marks & MARK_OVERSUBSCRIBED && !claim_is_target(self->claim))
    result = figure_absent("it had more ranks or threads than cores");
  if (!result.absent || result.failed || !measured.series->project)
    return result;
  measured.kind = COLUMN_PROJECTED;
  return figure_at(measured, point, claim_quantity(self->claim, side));
}

static figure claim_at(claim_test *self, const point_outline *point) {
  text_list sides = self->claim->ratio;
  if (sides.count == 2)
    return figure_ratio(side_at(self, sides.items[0], point, 0),
                        side_at(self, sides.items[1], point, 1));
  if (self->series)
    return side_at(self, self->series, point, 0);
  figure result = figure_absent("");
  each (label, self->claim->series)
    if (result.absent && !result.failed) {
      result = side_at(self, *label, point, 0);
      self->series = self->claim->over.count && !result.absent ? *label : NULL;
    }
  return result;
}

/* "Above 1 everywhere" is refuted by any point that is surely below, and is in doubt while any is.
 * So the points of such a claim go by their own verdicts first; likewise for "somewhere". */
static int standing(const claim_outline *claim, const figure *of) {
  if (claim->take == TAKE_MEDIAN || claim->over.count || !isnan(claim->published))
    return 0;
  claim_verdict verdict = ratio_verdict(*of, NAN, 1);
  return (verdict == VERDICT_HOLDS) - (verdict == VERDICT_NOT_REPRODUCED);
}

static int compare_figures(gconstpointer first, gconstpointer second, gpointer test) {
  const claim_outline *claim = ((const claim_test *)test)->claim;
  int order = standing(claim, first) - standing(claim, second);
  double a = ((const figure *)first)->estimate.value, b = ((const figure *)second)->estimate.value;
  return order ? order : (a > b) - (a < b);
}

/* One point's figure, so that it keeps its own interval; of two middle ones, the lower. The others
 * decide which that is, so it carries their doubts. */
static figure taken_over(claim_test *self, point_selector selector) {
  g_auto(figure_list) figures = {0};
  figure missing = figure_absent("not in this profile");
  unsigned doubts = 0;
  const char *conditions = NULL;
  each (point, self->beside.group->points) {
    if (!position_matches(point->at, selector))
      continue;
    figure found = claim_at(self, point);
    self->wanted++;
    self->found += !found.absent;
    doubts |= found.marks & (MARK_SUSPECT | MARK_STALE | MARK_THROTTLED | MARK_CONDITIONS |
                             MARK_PROJECTED | MARK_SOFTWARE);
    conditions = found.conditions ? found.conditions : conditions;
    if (found.absent)
      missing = found;
    else
      list_add(&figures, found);
  }
  if (figures.count == 0)
    return missing;
  g_qsort_with_data(figures.items, (int)figures.count, sizeof(figure), compare_figures, self);
  size_t last = figures.count - 1;
  claim_take take = self->claim->take;
  figure taken = figures.items[take == TAKE_MIN ? 0 : take == TAKE_MAX ? last : last / 2];
  taken.marks |= doubts;
  taken.conditions = taken.conditions ? taken.conditions : conditions;
  return taken;
}

static double gap_between(const claim_outline *claim, figure one, figure other) {
  return quality_gap(claim_quantity(claim, 0), one.estimate.value, other.estimate.value,
                     fmax(one.spread, other.spread));
}

/* The first column's figure, at the point where it is furthest from the second's. */
static figure least_alike(claim_test *self) {
  const claim_outline *claim = self->claim;
  figure worst = figure_absent("not in this profile");
  unsigned marks = 0;
  each (point, self->beside.group->points) {
    if (!position_matches(point->at, claim->at))
      continue;
    figure one = side_at(self, claim->same.items[0], point, 0);
    figure other = side_at(self, claim->same.items[1], point, 0);
    self->wanted++;
    if (one.absent || other.absent || !g_str_equal(one.data->checksum, other.data->checksum)) {
      worst = worst.absent ? figure_ratio(one, other) : worst;
      continue;
    }
    self->found++;
    marks |= one.marks | other.marks;
    /* A stand-in gives no verdict, so real data outranks it. */
    if (worst.absent || one.data->real > worst.data->real ||
        (one.data->real == worst.data->real &&
         gap_between(claim, one, other) > gap_between(claim, worst, self->other))) {
      worst = one;
      self->other = other;
    }
  }
  worst.marks |= marks;
  return worst;
}

/* What is left to do once the claim's own points have given `result`. */
static figure finished(claim_test *self, figure result) {
  if (*self->claim->not_run)
    return figure_absent(self->claim->not_run);
  if (self->claim->over.count) {
    figure other = taken_over(self, self->claim->over);
    if (!result.absent && !other.absent && result.data && other.data &&
        result.data->real != other.data->real)
      return figure_absent("one side had real data, and the other a stand-in");
    other.data = NULL;
    result = figure_ratio(result, other);
  }
  result.estimate.value /= (double)self->claim->per;
  return result;
}

figure claim_figure_at(const claim_outline *claim, column beside, const point_outline *point) {
  claim_test self = {.claim = claim, .beside = beside};
  return finished(&self, claim_at(&self, point));
}

/* Why the figure can bear on no claim, or NULL. */
static const char *disqualification(const claim_test *self, const outline *experiment,
                                    figure found) {
  bool of_map = any_of_map(self->claim->of);
  return found.marks & MARK_SUSPECT                    ? "suspect"
         : found.marks & MARK_PROJECTED                ? "a projection"
         : self->beside.group->fitted                  ? "fitted protocol"
         : experiment->profile == PROFILE_QUICK        ? "quick profile"
         : found.marks & MARK_SOFTWARE                 ? "a software renderer"
         : of_map && !(found.data && found.data->real) ? "not the paper's data"
                                                       : NULL;
}

static claim_verdict verdict_on_points_found(const claim_test *self, const outline *experiment,
                                             figure found) {
  const claim_outline *claim = self->claim;
  if (found.absent)
    return VERDICT_NOT_RUN;
  if (disqualification(self, experiment, found))
    return VERDICT_NONE;
  if (claim->same.count == 2)
    return gap_between(claim, found, self->other) <= 1 ? VERDICT_HOLDS : VERDICT_NOT_REPRODUCED;
  if (claim_is_ratio(claim))
    return ratio_verdict(found, claim->published, (double)claim->per);
  return quality_gap(claim_quantity(claim, 0), found.estimate.value, claim->published,
                     found.spread) <= 1
             ? VERDICT_REPRODUCED
             : VERDICT_NOT_REPRODUCED;
}

/* Whether a missing point could change the verdict. The least of several ratios can only fall, so a
 * verdict on it stands if a ratio near 0 would get it too; and the greatest can only rise. */
static bool could_be_overturned(const claim_test *self, claim_verdict verdict) {
  const claim_outline *claim = self->claim;
  if (claim->same.count)
    return verdict == VERDICT_HOLDS;
  if (claim->take == TAKE_MEDIAN)
    return false;
  figure extreme = {.estimate = {claim->take == TAKE_MIN ? 1e-30 : 1e30, 0, 1}};
  return claim->over.count || !claim_is_ratio(claim) ||
         ratio_verdict(extreme, claim->published, (double)claim->per) != verdict;
}

static claim_verdict verdict_on(const claim_test *self, const outline *experiment, figure found) {
  claim_verdict verdict = verdict_on_points_found(self, experiment, found);
  bool judged = verdict != VERDICT_NOT_RUN && verdict != VERDICT_NONE;
  return judged && self->found < self->wanted && could_be_overturned(self, verdict)
             ? VERDICT_INCONCLUSIVE
             : verdict;
}

static char *basis(const claim_test *self, const outline *experiment, figure found) {
  if (found.absent)
    return g_strconcat(found.failed ? "a cell failed: " : "",
                       *found.absent ? found.absent : "no such figure", NULL);
  const claim_outline *claim = self->claim;
  GString *text = g_string_new(figure_basis(found));
  g_autofree char *data = format_data(found.data);
  if (claim_is_ratio(claim)) {
    bool two = claim->of.count > 1;
    g_string_append_printf(text, " %s%s%s", claim_quantity(claim, 0)->heading, two ? " / " : "",
                           two ? claim_quantity(claim, 1)->heading : "");
  }
  append_item(text, "; ", data);
  const char *gpu = self->beside.machine->gpu;
  if (found.device && !(*gpu && g_str_has_prefix(found.device, gpu)))
    append_item(text, "; ", found.device);
  if (found.marks & MARK_PARTITION)
    append_item(text, "; ", "on partitions");
  if (found.marks & MARK_CONDITIONS)
    append_item(text, "; ", "conditions differ");
  if (self->found < self->wanted)
    g_string_append_printf(text, "; %d of %d points", self->found, self->wanted);
  if (disqualification(self, experiment, found))
    append_item(text, "; ", disqualification(self, experiment, found));
  return g_string_free(text, FALSE);
}

static const char *published_text(const claim_test *self, figure found) {
  const claim_outline *claim = self->claim;
  if (claim->same.count != 2)
    return isnan(claim->published) ? interned("above %.3g", 1 / (double)claim->per)
                                   : interned("%.15g", claim->published);
  g_autofree char *value =
      format_value(found.absent ? found : self->other, claim_quantity(claim, 0));
  return found.absent ? interned("as %s", claim->same.items[1])
                      : interned("as %s: %s", claim->same.items[1], value);
}

/* A cause was found on one machine, and explains only a gap. */
static const claim_cause *cause_of(const claim_test *self, claim_verdict verdict) {
  if (verdict == VERDICT_NOT_RUN || verdict == VERDICT_NONE || verdict == VERDICT_REPRODUCED ||
      verdict == VERDICT_HOLDS)
    return NULL;
  each (cause, self->claim->why)
    if (strstr(self->beside.machine->host_name, cause->machine))
      return cause;
  return NULL;
}

static judgement judge_claim(const outline *experiment, const claim_outline *claim, column beside) {
  claim_test self = {.claim = claim, .beside = beside};
  bool same = claim->same.count == 2;
  figure found = finished(&self, same ? least_alike(&self) : taken_over(&self, claim->at));
  claim_verdict verdict = verdict_on(&self, experiment, found);
  g_autofree char *grounds = basis(&self, experiment, found);
  return (judgement){
      .experiment = experiment,
      .claim = claim,
      .group = beside.group,
      .text = claim->group.count > 1 ? interned("%s (%s)", claim->text, beside.group->name)
                                     : claim->text,
      .machine = beside.machine->name,
      .published = published_text(&self, found),
      .basis = intern(grounds),
      .obstacle = found.absent ? intern(grounds) : disqualification(&self, experiment, found),
      .verdict = verdict,
      .found = found,
      .what = (claim->series.count && !claim->over.count) || same ? claim_quantity(claim, 0)
                                                                  : &plain_ratio,
      .cause = cause_of(&self, verdict)};
}

judgement_list judge_claims(outline_list experiments, machine_list machines) {
  judgement_list judged = {0};
  each (experiment, experiments)
    each (claim, experiment->claims)
      each (name, claim->group) {
        const group_outline *group = list_find(experiment->groups, name, *name);
        g_auto(machine_list) present = machines_in(group, machines);
        each (host, present) {
          if (claim_is_target(claim))
            continue;
          judgement made =
              judge_claim(experiment, claim, (column){COLUMN_MEASURED, group, NULL, host, NULL});
          made.unrun = !group_was_run(group, present);
          made.repeated = made.unrun && host != present.items;
          list_add(&judged, made);
        }
      }
  return judged;
}
