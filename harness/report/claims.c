#include "harness/report/claims.h"

#include "harness/experiment/plan.h"
#include "harness/experiment/sweep.h"
#include "harness/report/format.h"

#define RATIO_TOLERANCE 0.25
#define QE_TOLERANCE 0.05
#define TE_TOLERANCE 0.05

typedef struct {
  const json_t *claim;
  column beside;     /* the claim's group and machine */
  int wanted, found; /* points */
} trial_of_claim;

static bool on_papers_side(figure found, double published, double per) {
  double value = found.estimate.value * per, factor = estimate_factor(found.estimate);
  return isnan(published) || published * per > 1 ? value / factor > 1 : value * factor < 1;
}

const char *ratio_verdict(figure found, double published, double per) {
  if (fabs(found.estimate.value - published) <= RATIO_TOLERANCE * published &&
      !(found.marks & MARK_PROJECTED))
    return "reproduced";
  return on_papers_side(found, published, per) ? "same direction" : "not reproduced";
}

static const char *metric_of(const json_t *claim, size_t side) {
  const json_t *metrics = member(claim, "of");
  return json_string_value(json_array_get(metrics, MIN(side, json_array_size(metrics) - 1)));
}

/* Measured if it was, and else projected. Ranks that shared a GPU do not stand for several. */
static figure side_at(const trial_of_claim *self, const json_t *label, const json_t *point,
                      size_t side) {
  column measured = column_beside(self->beside, COLUMN_MEASURED, json_string_value(label));
  if (!measured.series)
    return figure_absent("not in this profile");
  figure result = figure_at(measured, point, metric_of(self->claim, side));
  if (!result.absent && result.marks & MARK_SHARED_GPU)
    result = figure_absent("its ranks shared a GPU");
  if (!result.absent || result.failed || !flag_at(measured.series, "project"))
    return result;
  measured.kind = COLUMN_PROJECTED;
  return figure_at(measured, point, metric_of(self->claim, side));
}

static figure claim_at(const trial_of_claim *self, const json_t *point) {
  const json_t *sides = member(self->claim, "ratio");
  if (sides)
    return figure_ratio(side_at(self, json_array_get(sides, 0), point, 0),
                        side_at(self, json_array_get(sides, 1), point, 1));
  figure result = figure_absent("");
  each_item (label, member(self->claim, "series"))
    if (result.absent && !result.failed)
      result = side_at(self, label, point, 0);
  return result;
}

static int compare_figures(gconstpointer first, gconstpointer second) {
  double a = ((const figure *)first)->estimate.value, b = ((const figure *)second)->estimate.value;
  return (a > b) - (a < b);
}

/* One point's figure, so that it keeps its own interval; of two middle ones, the lower. */
static figure taken_over(trial_of_claim *self, json_t *selector) {
  g_autoptr(GArray) figures = g_array_new(FALSE, FALSE, sizeof(figure));
  figure missing = figure_absent("not in this profile");
  each_item (point, member(self->beside.group, "points")) {
    if (!point_matches(point, selector))
      continue;
    figure found = claim_at(self, point);
    self->wanted++;
    self->found += !found.absent;
    if (found.absent)
      missing = found;
    else
      g_array_append_val(figures, found);
  }
  if (figures->len == 0)
    return missing;
  g_array_sort(figures, compare_figures);
  guint last = figures->len - 1;
  return g_array_index(figures, figure,
                       text_is(self->claim, "take", "min")   ? 0
                       : text_is(self->claim, "take", "max") ? last
                                                             : last / 2);
}

/* What is left to do once the claim's own points have given `result`. */
static figure finished(trial_of_claim *self, figure result) {
  if (member(self->claim, "not_run"))
    return figure_absent(text_at(self->claim, "not_run"));
  if (member(self->claim, "over")) {
    figure other = taken_over(self, member(self->claim, "over"));
    other.data = NULL;
    result = figure_ratio(result, other);
  }
  result.estimate.value /= number_or(self->claim, "per", 1);
  return result;
}

figure claim_figure_at(const json_t *claim, column beside, const json_t *point) {
  trial_of_claim self = {claim, beside, 0, 0};
  return finished(&self, claim_at(&self, point));
}

static const char *verdict(const trial_of_claim *self, figure found) {
  double published = number_or(self->claim, "published", NAN);
  if (found.absent)
    return "not run";
  if (member(self->claim, "ratio"))
    return ratio_verdict(found, published, number_or(self->claim, "per", 1));
  if (!flag_at(found.data, "real") || flag_at(self->beside.group, "fitted"))
    return "no verdict";
  double tolerance =
      strcmp(metric_of(self->claim, 0), "qe") == 0 ? QE_TOLERANCE * published : TE_TOLERANCE;
  return fabs(found.estimate.value - published) <= tolerance ? "reproduced" : "not reproduced";
}

static char *basis(const trial_of_claim *self, const json_t *experiment, figure found) {
  if (found.absent)
    return g_strconcat(found.failed ? "a cell failed: " : "",
                       *found.absent ? found.absent : "no such figure", NULL);
  GString *text = g_string_new(figure_basis(found));
  g_autofree char *data = format_data(found.data);
  if (member(self->claim, "ratio")) {
    bool two = json_array_size(member(self->claim, "of")) > 1;
    g_string_append_printf(text, " %s%s%s", style_of(metric_of(self->claim, 0))->heading,
                           two ? " / " : "",
                           two ? style_of(metric_of(self->claim, 1))->heading : "");
  }
  append_item(text, "; ", data);
  const char *gpu = text_at(self->beside.machine, "gpu");
  if (found.device && !(*gpu && g_str_has_prefix(found.device, gpu)))
    append_item(text, "; ", found.device);
  if (flag_at(self->beside.group, "fitted"))
    append_item(text, "; ", "fitted protocol");
  /* A modest speedup is within 25% of none at all. */
  if (member(self->claim, "ratio") && strcmp(verdict(self, found), "reproduced") == 0 &&
      !on_papers_side(found, number_or(self->claim, "published", NAN),
                      number_or(self->claim, "per", 1)))
    append_item(text, "; ", "close, but not shown to differ from 1");
  if (self->found < self->wanted)
    g_string_append_printf(text, "; %d of %d points", self->found, self->wanted);
  if (text_is(experiment, "profile", "quick"))
    append_item(text, "; ", "quick profile");
  return g_string_free(text, FALSE);
}

static void add_claim(table *result, const json_t *experiment, const json_t *claim,
                      const json_t *group_name, const json_t *machine, bool name_machine) {
  const json_t *group = find_item(member(experiment, "groups"), "name", text_in(group_name));
  trial_of_claim self = {claim, {COLUMN_MEASURED, group, NULL, machine, NULL}, 0, 0};
  figure found = finished(&self, taken_over(&self, member(claim, "at")));
  g_autofree char *source =
      g_strjoin(", ", text_at(experiment, "name"), text_or(claim, "source", NULL), NULL);
  g_autofree char *published = value_text(member(claim, "published"));
  g_autofree char *grounds = basis(&self, experiment, found);
  table_add_text(result, source);
  g_autofree char *text =
      json_array_size(member(claim, "group")) > 1
          ? g_strdup_printf("%s (%s)", text_at(claim, "text"), text_at(group, "name"))
          : g_strdup(text_at(claim, "text"));
  table_add_text(result, text);
  if (name_machine)
    table_add_text(result, text_at(machine, "name"));
  table_add_text(result, *published ? published : "above 1");
  table_add_figure(result, found, member(claim, "series") ? metric_of(claim, 0) : "ratio");
  table_add_text(result, verdict(&self, found));
  table_add_text(result, grounds);
}

table *claims_table(const results *all) {
  g_autoptr(table) result = table_new("claims", "Claims");
  bool several = false;
  each_item (experiment, all->experiments)
    several = several || groups_need_names(experiment, all->machines);
  static const char *const headings[] = {"source", "claim",   "machine", "published",
                                         "here",   "verdict", "basis"};
  for (size_t index = 0; index < G_N_ELEMENTS(headings); index++)
    if (several || strcmp(headings[index], "machine") != 0)
      table_add_column(result, "", headings[index], index == 3 || index == 4);
  each_item (experiment, all->experiments)
    each_item (claim, member(experiment, "claims"))
      each_item (group, member(claim, "group")) {
        g_autoptr(json_t) present = machines_in(
            find_item(member(experiment, "groups"), "name", text_in(group)), all->machines);
        each_item (machine, present)
          if (!claim_is_target(claim))
            add_claim(result, experiment, claim, group, machine, several);
      }
  if (result->cells->len == 0)
    return NULL;
  table_add_note(
      result,
      "Reproduced: a ratio within 25%%, QE within 5%% or TE within 0.05 of the paper's, and "
      "never a projection. Same direction: the ratio's interval lies on the paper's side "
      "of 1. QE and TE on stand-in data or from a fitted protocol get no verdict.");
  table_explain(result);
  return g_steal_pointer(&result);
}
