#include "harness/report/targets.h"

#include "harness/report/claims.h"
#include "harness/report/coverage.h"
#include "harness/report/format.h"

typedef struct {
  table *result;
  const outline *experiment;
  const claim_outline *claim;
  column beside;
  bool names_machine, was_run;
} target;

static const quantity *quantity_of(const claim_outline *claim) {
  return claim->ratio.count || claim->over.count ? &plain_ratio : claim_quantity(claim, 0);
}

static const char *goal(const claim_outline *claim) {
  const quantity *what = quantity_of(claim);
  g_autoptr(GString) text = g_string_new("");
  if (!isnan(claim->at_least))
    append_item(text, ", ", interned("at least %g", quantity_shown(what, claim->at_least)));
  if (!isnan(claim->at_most))
    append_item(text, ", ", interned("at most %g", quantity_shown(what, claim->at_most)));
  if (what->unit)
    append_item(text, " ", what->unit);
  return intern(text->str);
}

/* A bound that is not given is NaN, which no value is beyond. */
static bool meets(const claim_outline *claim, double value) {
  return !isnan(value) && !(value < claim->at_least) && !(value > claim->at_most);
}

static const char *verdict(const target *self, figure found) {
  if (found.absent)
    return interned("%s: %s", found.failed ? "a cell failed" : "not run",
                    *found.absent ? found.absent : "no such figure");
  if (found.marks & MARK_SUSPECT)
    return "no verdict: suspect";
  if (found.marks & MARK_PROJECTED)
    return "no verdict: a projection";
  if (self->experiment->profile == PROFILE_QUICK)
    return "none in the quick profile";
  double value = found.estimate.value, factor = fmax(estimate_factor(found.estimate), 1);
  bool met = meets(self->claim, value);
  bool clear =
      meets(self->claim, value * factor) == met && meets(self->claim, value / factor) == met;
  return interned("%s%s%s", met ? "met" : "missed", clear ? "" : ", within its interval",
                  found.marks & MARK_CONDITIONS ? ", but conditions differ" : "");
}

static void add_row(const target *self, const char *where, figure found) {
  g_autofree char *data = format_data(found.absent ? NULL : found.data);
  table_add_text(self->result, self->claim->text);
  if (self->names_machine)
    table_add_text(self->result, self->was_run ? self->beside.machine->name : "");
  table_add_text(self->result, where);
  table_add_text(self->result, goal(self->claim));
  table_add_figure(self->result, found, quantity_of(self->claim));
  table_add_text(self->result, verdict(self, found));
  table_add_text(self->result, data);
}

/* Points that lack a figure for the same reason share a row. */
static void add_target(const target *self) {
  g_auto(grouped_texts) missing = {0};
  each (point, self->beside.group->points) {
    if (!position_matches(point->at, self->claim->at))
      continue;
    const char *name = g_str_equal(point->name, "all") ? self->beside.group->name : point->name;
    figure found = claim_figure_at(self->claim, self->beside, point);
    if (found.absent && !found.failed)
      add_once(texts_to_extend(&missing, found.absent), name);
    else
      add_row(self, name, found);
  }
  each (reason, missing)
    add_row(self, joined(reason->texts, ", "), figure_absent(reason->name));
}

table *targets_table(const outline *experiment, machine_list machines) {
  g_autoptr(table) result = table_new(interned("%.40s-targets", experiment->name), "Targets");
  bool several = groups_need_names(experiment, machines);
  static const char *const headings[] = {"target", "machine", "at",  "goal",
                                         "here",   "verdict", "data"};
  for (size_t index = 0; index < G_N_ELEMENTS(headings); index++)
    if (several || strcmp(headings[index], "machine") != 0)
      table_add_column(result, "", headings[index], strcmp(headings[index], "here") == 0);
  each (claim, experiment->claims)
    each (name, claim->group) {
      const group_outline *group = list_find(experiment->groups, name, *name);
      g_auto(machine_list) present = machines_in(group, machines);
      bool was_run = group_was_run(group, machines);
      each (host, present) {
        column beside = {COLUMN_MEASURED, group, NULL, host, NULL};
        if (!claim_is_target(claim) || !strstr(host->host_name, claim->machine))
          continue;
        add_target(&(target){result, experiment, claim, beside, several, was_run});
        if (!was_run)
          break;
      }
    }
  if (result->cells->len == 0)
    return NULL;
  table_explain(result);
  return g_steal_pointer(&result);
}

const char *targets_tally(const outline *experiment, machine_list machines) {
  static const char *const outcomes[] = {"met", "missed", "without a verdict"};
  g_autoptr(table) rows = targets_table(experiment, machines);
  size_t counts[G_N_ELEMENTS(outcomes)] = {0};
  for (guint row = 0; rows && row < table_rows(rows); row++) {
    const char *said = table_cell_at(rows, row, rows->columns->len - 2)->text;
    counts[g_str_has_prefix(said, "met") ? 0 : g_str_has_prefix(said, "missed") ? 1 : 2]++;
  }
  g_auto(text_list) parts = {0};
  for (size_t index = 0; index < G_N_ELEMENTS(outcomes); index++)
    if (counts[index])
      list_add(&parts, interned("%zu %s", counts[index], outcomes[index]));
  return joined(parts, "; ");
}
