#include "harness/report/compose.h"

#include "harness/cards/cards.h"
#include "harness/report/claims_table.h"
#include "harness/report/cluster.h"
#include "harness/report/coverage.h"
#include "harness/report/findings.h"
#include "harness/report/first_screen.h"
#include "harness/report/leaderboard.h"
#include "harness/report/machines.h"
#include "harness/report/map_figure.h"
#include "harness/report/plot.h"
#include "harness/report/targets.h"
#include "harness/report/usual_views.h"
#include "harness/report/view.h"

typedef struct {
  GArray *page;
  const results *all;
  char *figures;
  GHashTable *id_counts;
  /* What is being laid out, and the machines that ran it. */
  const outline *experiment;
  const group_outline *group;
  machine_list machines;
} composer;

/* Names that differ only in punctuation must not share a file. */
static const char *fresh_id(composer *self, const char *kind) {
  bool same = g_str_equal(self->group->name, self->experiment->name);
  g_autofree char *words = g_strdup_printf("%.40s%s%.40s-%s", self->experiment->name,
                                           same ? "" : "-", same ? "" : self->group->name, kind);
  g_autoptr(table) named = table_new(words, "");
  int count = GPOINTER_TO_INT(g_hash_table_lookup(self->id_counts, named->id)) + 1;
  g_hash_table_insert(self->id_counts, g_strdup(named->id), GINT_TO_POINTER(count));
  return interned("%s-%d", named->id, count);
}

static table *map_figure(const composer *self, const char *id, const view_outline *view) {
  g_auto(panel_list) panels = {0};
  g_autoptr(table) caption = map_caption(id, self->group, view, self->machines, &panels);
  return caption && plot_maps(caption->id, panels, self->figures) ? g_steal_pointer(&caption)
                                                                  : NULL;
}

static table *drawn_figure(const composer *self, const char *id, const view_outline *view) {
  if (view->plot == PLOT_NODES)
    return map_figure(self, id, view);
  g_autoptr(table) numbers = view_table(id, self->group, view, self->machines);
  return numbers && plot_table(numbers, view->plot, self->figures) ? g_steal_pointer(&numbers)
                                                                   : NULL;
}

static void add_views(composer *self) {
  g_auto(view_list) tables = group_tables(self->group, self->machines),
                    figures = group_figures(self->group, self->machines);
  each (view, tables) {
    table *made = view_table(fresh_id(self, "table"), self->group, view, self->machines);
    if (made)
      page_add_table(self->page, BLOCK_TABLE, made);
  }
  each (view, figures) {
    table *made = drawn_figure(self, fresh_id(self, "figure"), view);
    if (made)
      page_add_table(self->page, BLOCK_FIGURE, made);
  }
}

static void note_cell(grouped_texts *notes, const cell_record *cell, const char *label,
                      const char *point) {
  const char *note = NULL;
  if (!cell)
    note = "not run yet";
  else if (cell->status == CELL_SKIPPED)
    note = interned("skipped: %s", cell->reason);
  else if (cell->status != CELL_OK)
    note = interned("%s at %s: %s", cell_status_name(cell->status), point, cell->reason);
  else if (*cell->suspect)
    note = interned("suspect at %s: %s", point, cell->suspect);
  else if (*cell->facts.device)
    note = interned("on %s%s%s", cell->facts.device, *cell->facts.memory ? ", with memory: " : "",
                    cell->facts.memory);
  if (note)
    add_once(texts_to_extend(notes, note), label);
}

/* Where each column ran, and why any cell of it is missing or suspect. */
static void add_column_notes(const composer *self, const machine *host, bool several) {
  g_auto(grouped_texts) notes = {0};
  each (series, self->group->series)
    each (point, self->group->points) {
      text_list keys = texts_under(point->cells, series->label);
      each (key, keys)
        note_cell(&notes, machine_cell(host, *key), series->label, point->name);
    }
  each (note, notes)
    page_add_text(self->page, BLOCK_ITEM, 0, "%s%s%s: %s", several ? host->name : "",
                  several ? ": " : "", joined(note->texts, ", "), note->name);
}

static void add_group(composer *self, const group_outline *group) {
  if (*group->title)
    page_add_text(self->page, BLOCK_HEADING, 3, "%s", group->title)->anchor =
        anchor_of(self->experiment, group);
  each (note, group->notes)
    page_add_text(self->page, BLOCK_PARAGRAPH, 0, "%s", *note);
  network_outline network = group->network;
  bool projects = false;
  each (series, group->series)
    projects = projects || series->project;
  if (projects)
    page_add_text(self->page, BLOCK_PARAGRAPH, 0,
                  "Projections assume %g us and %g GB/s between ranks, and %g GB/s within one.",
                  1e6 * network.latency, 1e-9 * network.bandwidth,
                  1e-9 *
                      (isnan(network.host_bandwidth) ? network.bandwidth : network.host_bandwidth));
  g_auto(machine_list) present = machines_in(group, self->all->machines);
  self->group = group;
  self->machines = present;
  add_cluster(self->page, self->experiment, group, present);
  if (present.count < self->all->machines.count)
    each (host, present)
      page_add_text(self->page, BLOCK_ITEM, 0, "run on %s%s%s", host->gpu,
                    *host->gpu ? " with " : "", host->cpu);
  if (group_was_run(group, present))
    each (host, present)
      add_column_notes(self, host, machines_need_names(present));
  else if (present.count)
    add_column_notes(self, present.items, false);
  add_views(self);
}

static void add_list(const composer *self, const char *heading, text_list items) {
  if (items.count)
    page_add_text(self->page, BLOCK_HEADING, 3, "%s", heading);
  each (item, items)
    page_add_text(self->page, BLOCK_ITEM, 0, "%s", *item);
}

static void add_leaderboard(const composer *self, const outline *experiment) {
  bool has_heading = false;
  each (board, experiment->leaderboard) {
    table *ranks = leaderboard_table(experiment, board, self->all->machines);
    if (!ranks)
      continue;
    if (!has_heading)
      page_add_text(self->page, BLOCK_HEADING, 3, "Leaderboard")->anchor =
          leaderboard_anchor(experiment);
    has_heading = true;
    const char *leaders = leaderboard_sentence(experiment, board, self->all->machines);
    if (*leaders)
      page_add_text(self->page, BLOCK_PARAGRAPH, 0, "%s", leaders);
    page_add_table(self->page, BLOCK_TABLE, ranks);
  }
}

static void add_experiment(composer *self, const outline *experiment) {
  self->experiment = experiment;
  page_add_text(self->page, BLOCK_HEADING, 2, "%s (%s profile)",
                *experiment->title ? experiment->title : experiment->name,
                experiment->profile == PROFILE_QUICK ? "quick" : "full")
      ->anchor = anchor_of(experiment, NULL);
  if (*experiment->citation || *experiment->paper)
    page_add_text(self->page, BLOCK_PARAGRAPH, 0, "%s %s", experiment->citation, experiment->paper);
  add_leaderboard(self, experiment);
  each (group, experiment->groups)
    add_group(self, group);
  table *targets = targets_table(experiment, self->all->machines);
  if (targets) {
    page_add_text(self->page, BLOCK_HEADING, 3, "Against the targets");
    page_add_table(self->page, BLOCK_TABLE, targets);
  }
  add_list(self, "Assumptions", experiment->assumptions);
  add_list(self, "Slips in the paper", experiment->slips);
}

GArray *compose_page(const results *all, const card_options *cards, const char *folder) {
  g_autofree char *figures = g_build_filename(folder, "figures", NULL);
  g_autoptr(GHashTable) id_counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  composer self = {.page = page_new(), .all = all, .figures = figures, .id_counts = id_counts};
  g_auto(text_list) names = {0};
  each (host, all->machines) /* A card is named once, whatever its hosts. */
    add_once(&names, *host->gpu ? host->gpu : host->cpu);
  page_add_text(self.page, BLOCK_HEADING, 1, "sombench on %s", joined(names, " and "));
  g_auto(card_survey) survey = survey_cards(all, cards);
  if (survey.cards.count > 1) {
    add_card_comparison(self.page, &survey, figures);
    page_add_text(self.page, BLOCK_HEADING, 2, "The experiments");
  }
  each (note, all->notes) {
    notice("%s", *note);
    page_add_text(self.page, BLOCK_ITEM, 0, "%s", *note);
  }
  add_first_screen(self.page, all, figures);
  if (survey.cards.count == 1)
    add_card_comparison(self.page, &survey, figures);
  page_add_text(self.page, BLOCK_CONTENTS, 0, "%s", "");
  table *claims = claims_table(all->experiments, all->machines);
  if (claims) {
    page_add_text(self.page, BLOCK_HEADING, 2, "Every claim")->anchor = CLAIMS_ANCHOR;
    page_add_table(self.page, BLOCK_TABLE, claims);
  }
  each (experiment, all->experiments)
    add_experiment(&self, experiment);
  add_card_projections(self.page, &survey);
  add_machines(self.page, all);
  return self.page;
}
