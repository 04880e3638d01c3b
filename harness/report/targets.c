#include "harness/report/targets.h"

#include "harness/experiment/plan.h"
#include "harness/experiment/sweep.h"
#include "harness/report/claims.h"
#include "harness/report/format.h"

typedef struct {
  table *result;
  const json_t *experiment, *claim;
  column beside;
  bool names_machine;
} target;

static const char *metric_of(const json_t *claim) {
  return member(claim, "ratio") || member(claim, "over")
             ? "ratio"
             : text_in(json_array_get(member(claim, "of"), 0));
}

static char *goal(const json_t *claim) {
  const metric_style *style = style_of(metric_of(claim));
  GString *text = g_string_new("");
  static const char *const bounds[][2] = {{"at_least", "at least"}, {"at_most", "at most"}};
  for (size_t index = 0; index < G_N_ELEMENTS(bounds); index++)
    if (member(claim, bounds[index][0]))
      g_string_append_printf(text, "%s%s %g", text->len ? ", " : "", bounds[index][1],
                             number_or(claim, bounds[index][0], 0) * style->factor);
  if (*style->unit)
    append_item(text, " ", style->unit);
  return g_string_free(text, FALSE);
}

static bool meets(const json_t *claim, double value) {
  return value >= number_or(claim, "at_least", 0) && value <= number_or(claim, "at_most", INFINITY);
}

static char *verdict(const target *self, figure found) {
  if (found.absent)
    return g_strconcat(found.failed ? "a cell failed: " : "not run: ",
                       *found.absent ? found.absent : "no such figure", NULL);
  if (text_is(self->experiment, "profile", "quick"))
    return g_strdup("none in the quick profile");
  double value = found.estimate.value, factor = fmax(estimate_factor(found.estimate), 1);
  bool met = meets(self->claim, value);
  bool clear =
      meets(self->claim, value * factor) == met && meets(self->claim, value / factor) == met;
  return g_strconcat(met ? "met" : "missed", clear ? "" : ", within its interval", NULL);
}

static void add_row(const target *self, const char *where, figure found) {
  g_autofree char *wanted = goal(self->claim), *said = verdict(self, found);
  g_autofree char *data = format_data(found.absent ? NULL : found.data);
  table_add_text(self->result, text_at(self->claim, "text"));
  if (self->names_machine)
    table_add_text(self->result, text_at(self->beside.machine, "name"));
  table_add_text(self->result, where);
  table_add_text(self->result, wanted);
  table_add_figure(self->result, found, metric_of(self->claim));
  table_add_text(self->result, said);
  table_add_text(self->result, data);
}

/* Points that lack a figure for the same reason share a row. */
static void add_target(const target *self) {
  g_autoptr(json_t) missing = json_object();
  each_item (point, member(self->beside.group, "points")) {
    if (!point_matches(point, member(self->claim, "at")))
      continue;
    const char *name = text_is(point, "name", "all") ? text_at(self->beside.group, "name")
                                                     : text_at(point, "name");
    figure found = claim_figure_at(self->claim, self->beside, point);
    if (found.absent && !found.failed)
      add_text_once(missing, found.absent, name);
    else
      add_row(self, name, found);
  }
  each_member (reason, names, missing) {
    g_autofree char *listed = join_texts(names, ", ");
    add_row(self, listed, figure_absent(reason));
  }
}

table *targets_table(const json_t *experiment, const json_t *machines) {
  g_autofree char *id = g_strdup_printf("%.40s-targets", text_at(experiment, "name"));
  g_autoptr(table) result = table_new(id, "Targets");
  bool several = groups_need_names(experiment, machines);
  static const char *const headings[] = {"target", "machine", "at",  "goal",
                                         "here",   "verdict", "data"};
  for (size_t index = 0; index < G_N_ELEMENTS(headings); index++)
    if (several || strcmp(headings[index], "machine") != 0)
      table_add_column(result, "", headings[index], strcmp(headings[index], "here") == 0);
  each_item (claim, member(experiment, "claims"))
    each_item (name, member(claim, "group")) {
      const json_t *group = find_item(member(experiment, "groups"), "name", text_in(name));
      g_autoptr(json_t) present = machines_in(group, machines);
      each_item (machine, present) {
        column beside = {COLUMN_MEASURED, group, NULL, machine, NULL};
        if (claim_is_target(claim) && strstr(text_at(machine, "name"), text_at(claim, "machine")))
          add_target(&(target){result, experiment, claim, beside, several});
      }
    }
  if (result->cells->len == 0)
    return NULL;
  table_explain(result);
  return g_steal_pointer(&result);
}
