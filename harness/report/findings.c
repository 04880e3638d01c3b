#include "harness/report/findings.h"

#include "harness/report/claims.h"
#include "harness/report/phrases.h"
#include "harness/report/plot.h"
#include "harness/report/usual_views.h"
#include "harness/report/view.h"

typedef struct {
  GArray *page;
  const outline *experiment;
  machine_list machines;
  bool own;
  judgement_list judged;
  bool has_thesis; /* without one, every claim counts as a main one */
} paper;

/* Names may differ only in what an id cannot hold, so a hash of them keeps them apart. */
const char *anchor_of(const outline *experiment, const group_outline *group) {
  const char *names = group ? interned("%s/%s", experiment->name, group->name) : experiment->name;
  g_autofree char *id = g_strcanon(g_strndup(names, 60), G_CSET_a_2_z G_CSET_DIGITS, '-');
  return interned("%s-%04x", id, g_str_hash(names) & 0xffffU);
}

bool has_findings(const outline *experiment) {
  each (claim, experiment->claims)
    if (!claim_is_target(claim))
      return true;
  return false;
}

static const char *tally(judgement_list judged, const char *machine_name, bool theses_only) {
  static const claim_verdict order[] = {
      VERDICT_REPRODUCED,     VERDICT_HOLDS,        VERDICT_LARGER, VERDICT_SMALLER,
      VERDICT_NOT_REPRODUCED, VERDICT_INCONCLUSIVE, VERDICT_NONE,   VERDICT_NOT_RUN};
  G_STATIC_ASSERT(G_N_ELEMENTS(order) == VERDICT_COUNT);
  size_t counts[VERDICT_COUNT] = {0};
  each (one, judged)
    counts[one->verdict] +=
        (machine_name ? g_str_equal(one->machine, machine_name) : !one->repeated) &&
        (!theses_only || one->claim->thesis);
  g_auto(text_list) parts = {0};
  for (size_t index = 0; index < VERDICT_COUNT; index++) {
    claim_verdict verdict = order[index];
    bool plural = verdict == VERDICT_HOLDS && counts[verdict] > 1;
    if (counts[verdict])
      list_add(&parts,
               interned("%zu %s", counts[verdict], plural ? "hold" : claim_verdict_name(verdict)));
  }
  return joined(parts, "; ");
}

const char *verdict_tally(const outline *experiment, machine_list machines) {
  g_auto(judgement_list) judged = judge_claims((outline_list){(outline *)experiment, 1}, machines);
  return tally(judged, NULL, false);
}

static bool is_main(const paper *self, const judgement *one) {
  return one->claim->thesis || !self->has_thesis;
}

/* Its first main claim, whatever the verdict; NULL if the machine has none. */
static const judgement *leading(const paper *self, const char *machine_name) {
  each (one, self->judged)
    if (is_main(self, one) && (!machine_name || g_str_equal(one->machine, machine_name)))
      return one;
  return NULL;
}

/* `before` is the finding for the machine before, or NULL. */
static void add_finding(const paper *self, const judgement *lead, const judgement *before,
                        const char *where) {
  const char *verdict = claim_verdict_name(lead->verdict);
  bool adds = lead->obstacle && !g_str_has_prefix(lead->obstacle, verdict);
  bool again = before && g_str_equal(before->text, lead->text);
  const char *measured =
      interned("; %s the %s is %s%s", where, lead->what->heading,
               figure_phrase(lead->found, lead->what), caveat_phrase(lead->found));
  block *added =
      page_add_text(self->page, BLOCK_PARAGRAPH, 0, "%c%s%s: %s%s.", g_ascii_toupper(*verdict),
                    verdict + 1, adds ? interned(" (%s)", lead->obstacle) : "",
                    again ? "the same claim" : interned("\"%s\"", lead->text),
                    !lead->found.absent          ? measured
                    : g_str_equal(where, "here") ? ""
                                                 : interned(", %s", where));
  added->role = ROLE_FINDING;
  added->verdict = verdict;
}

static void add_tally(const paper *self, const char *machine_name, const char *where) {
  const char *all = tally(self->judged, machine_name, false);
  const char *theses = tally(self->judged, machine_name, true);
  bool apart = *theses && !g_str_equal(all, theses);
  block *added = page_add_text(self->page, BLOCK_PARAGRAPH, 0, "%sAll claims%s: %s.",
                               apart ? interned("Main claims%s: %s. ", where, theses) : "",
                               apart ? "" : where, all);
  added->role = ROLE_TALLY;
  added->link = self->own ? CLAIMS_ANCHOR : NULL;
}

/* A reason that is not the finding's own says which claim it is for. */
static void add_reasons(const paper *self, const judgement *lead) {
  g_auto(text_list) given = {0};
  each (one, self->judged) {
    if (!is_main(self, one) || !one->cause || !g_str_equal(one->machine, lead->machine) ||
        has_text(given, one->cause->text))
      continue;
    list_add(&given, one->cause->text);
    const char *which = interned(" \"%s\" is %s", one->text, claim_verdict_name(one->verdict));
    block *added = page_add_text(self->page, BLOCK_ITEM, 0, "Why%s: %s", one == lead ? "" : which,
                                 one->cause->text);
    const group_outline *shown = list_find(self->experiment->groups, name, one->cause->table);
    added->role = one == lead ? ROLE_REASON : ROLE_OTHER_REASON;
    added->link =
        shown && self->own ? anchor_of(self->experiment, *shown->title ? shown : NULL) : NULL;
  }
}

/* The group's first figure of numbers. Returns whether it drew one. */
static bool add_figure_of(const paper *self, const group_outline *group, const char *figures) {
  g_auto(machine_list) present = machines_in(group, self->machines);
  g_auto(view_list) views = group_figures(group, present);
  const char *id =
      interned("%s-%s", self->own ? "finding" : "stored", anchor_of(self->experiment, NULL));
  each (view, views) {
    g_autoptr(table) numbers =
        view->plot == PLOT_NODES ? NULL : view_table(id, group, view, present);
    if (!numbers || !plot_table(numbers, view->plot, figures))
      continue;
    /* Its numbers are in the detail, or are not this report's own: report.csv must not get them. */
    g_array_set_size(numbers->cells, 0);
    if (!self->own)
      table_add_note(numbers, "From the stored results of %s.", present.items->name);
    page_add_table(self->page, BLOCK_FIGURE, g_steal_pointer(&numbers));
    return true;
  }
  return false;
}

/* A ladder shows where a gap comes from. Without one, the figure is of the finding's own group. */
static void add_figure(const paper *self, const char *figures) {
  each (group, self->experiment->groups)
    if (group->ladder && add_figure_of(self, group, figures))
      return;
  const judgement *lead = leading(self, NULL);
  if (lead)
    add_figure_of(self, lead->group, figures);
}

void add_findings(GArray *page, const outline *experiment, machine_list machines, bool own,
                  const char *figures) {
  g_auto(judgement_list) judged = judge_claims((outline_list){(outline *)experiment, 1}, machines);
  paper self = {page, experiment, machines, own, judged, false};
  g_auto(text_list) names = {0};
  each (one, judged) {
    self.has_thesis |= one->claim->thesis;
    add_once(&names, one->machine);
  }
  block *heading = page_add_text(page, BLOCK_HEADING, 3, "%s",
                                 *experiment->title ? experiment->title : experiment->name);
  heading->role = ROLE_PAPER;
  heading->link = own ? anchor_of(experiment, NULL) : NULL;
  const char *citation = *experiment->citation ? experiment->citation : experiment->paper;
  if (*citation)
    page_add_text(page, BLOCK_PARAGRAPH, 0, "%s", citation)->role = ROLE_CITATION;
  bool named = groups_need_names(experiment, machines);
  const judgement *before = NULL;
  each (name, names) {
    const judgement *lead = leading(&self, *name);
    if (lead)
      add_finding(&self, lead, before, named ? interned("on %s", *name) : own ? "here" : "there");
    add_tally(&self, *name, named && !lead ? interned(" on %s", *name) : "");
    if (lead)
      add_reasons(&self, lead);
    before = lead;
  }
  add_figure(&self, figures);
}
