#include "harness/report/leaderboard.h"

#include "harness/experiment/variants.h"
#include "harness/report/derive.h"
#include "harness/report/findings.h"
#include "harness/report/phrases.h"

typedef struct {
  column column;
  const cell_record *cell;
  figure score; /* the first quantity shown */
} entry;

/* One point of one group, on one machine. */
typedef struct {
  const char *name;
  const point_outline *point;
  LIST_OF(entry) entries; /* best first */
} workload;
typedef LIST_OF(workload) workload_list;

static void workloads_clear(workload_list *all) {
  each (one, *all)
    list_clear(&one->entries);
  list_clear(all);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(workload_list, workloads_clear)

static bool is_ranked(const entry *one) {
  return !one->score.absent && !(one->score.marks & MARK_SUSPECT);
}

static bool beats(const entry *one, const entry *other, const quantity *what) {
  if (!is_ranked(one) || !is_ranked(other))
    return is_ranked(one);
  double own = one->score.estimate.value, others = other->score.estimate.value;
  return what->better == HIGHER_IS_BETTER ? own > others : own < others;
}

static void enter(workload *work, entry added, const quantity *what) {
  list_add(&work->entries, added);
  entry *place = list_last(work->entries);
  for (; place > work->entries.items && beats(&added, place - 1, what); place--)
    *place = place[-1];
  *place = added;
}

/* A point's name, after its group's if another group of the board has a point of that name. */
static const char *workload_name(const outline *experiment, const board_outline *board,
                                 const group_outline *own, const point_outline *point) {
  if (g_str_equal(point->name, "all"))
    return own->name;
  each (name, board->group) {
    const group_outline *group = list_find(experiment->groups, name, *name);
    if (group != own && list_find(group->points, name, point->name))
      return interned("%s: %s", own->name, point->name);
  }
  return point->name;
}

static void add_workload(workload_list *all, const board_outline *board, column of,
                         const point_outline *point, const char *name, bool names_machine) {
  workload added = {
      names_machine ? interned("%s on %s", name, of.machine->name) : name, point, {0}};
  bool measured = false;
  each (series, of.group->series) {
    of.series = series;
    const cell_record *cell = column_cell(of, point);
    if (board->series.count && !has_text(board->series, series->label))
      continue;
    enter(&added, (entry){of, cell, figure_at(of, point, board->show.items[0])},
          board->show.items[0]);
    measured |= cell && cell->status != CELL_SKIPPED;
  }
  if (measured)
    list_add(all, added);
  else
    list_clear(&added.entries);
}

static workload_list workloads_of(const outline *experiment, const board_outline *board,
                                  machine_list machines) {
  workload_list all = {0};
  each (host, machines)
    each (name, board->group) {
      const group_outline *group = list_find(experiment->groups, name, *name);
      each (point, group->points)
        add_workload(&all, board, (column){COLUMN_MEASURED, group, NULL, host, machines.items},
                     point, workload_name(experiment, board, group, point),
                     machines_need_names(machines));
    }
  return all;
}

/* How many times worse than the leader it is. */
static figure behind_leader(const workload *work, const entry *one, const quantity *what) {
  const entry *leader = work->entries.items;
  if (!is_ranked(leader) || one->score.absent)
    return figure_absent("");
  figure ratio = what->better == HIGHER_IS_BETTER ? figure_ratio(leader->score, one->score)
                                                  : figure_ratio(one->score, leader->score);
  if (one == leader)
    ratio.estimate.log_error = NAN;
  return ratio;
}

/* What a package says of the path or the settings that it ran with. */
static const char *ran_as(const entry *one) {
  return cell_is_ok(one->cell) && !cell_descriptor(one->cell)
             ? text_at(one->cell->facts.others, "kernel")
             : "";
}

typedef struct {
  table *result;
  const board_outline *board;
  bool says_how; /* it has a column for ran_as */
} composer;

/* The first figure decides the whole row's rank. */
static void note_figure(composer *self, const workload *work, const quantity *what,
                        const char *verb, const char *codes, const char *reason) {
  list_add(&self->result->gaps,
           (table_gap){interned("\"%s\" %s", what->heading, verb), codes, reason, work->name,
                       what == self->board->show.items[0] ? NULL : what->heading});
}

static void note_entry(composer *self, const workload *work, const entry *one, const char *verb,
                       const char *reason) {
  list_add(&self->result->gaps, (table_gap){interned("%s %s", one->column.series->label, verb),
                                            work->name, reason, work->name, NULL});
}

static bool applies(const quantity *what, const entry *one) {
  const variant *code = variant_find(one->cell->variant, NULL);
  return !what->of_common_qe || !code || !code->yardstick;
}

/* A figure that a measured cell should have, and lacks, must not pass for none or for nothing. */
static figure shown_figure(composer *self, const workload *work, const entry *one,
                           const quantity *what) {
  figure found = figure_at(one->column, work->point, what);
  if (!found.absent || !cell_is_ok(one->cell))
    return found;
  if (!applies(what, one)) {
    note_figure(self, work, what, "does not apply to", "the k-means codes", "they make no map");
    return figure_absent("");
  }
  found.cell = one->cell;
  note_figure(self, work, what, "is unavailable for", one->column.series->label,
              *found.absent ? found.absent : "it was not measured");
  return found;
}

static void add_row(composer *self, const workload *work, const entry *one) {
  const quantity_list show = self->board->show;
  table_add_text(self->result, work->name);
  if (one == work->entries.items && is_ranked(one))
    table_mark_leader(self->result);
  table_add_text(self->result, one->column.series->label);
  each (what, show) {
    table_add_figure(self->result, shown_figure(self, work, one, *what), *what);
    if (what == show.items)
      table_add_figure(self->result, behind_leader(work, one, *what), &plain_ratio);
  }
  if (self->says_how)
    table_add_text(self->result, ran_as(one));
}

/* A cell that was skipped or not run has only a note. */
static void add_entry(composer *self, const workload *work, const entry *one) {
  if (!one->cell || one->cell->status == CELL_SKIPPED) {
    note_entry(self, work, one, "is missing at", one->cell ? one->cell->reason : "not run yet");
    return;
  }
  add_row(self, work, one);
  if (!cell_is_ok(one->cell))
    note_entry(self, work, one, "failed at", one->cell->reason);
  else if (*one->cell->suspect)
    note_entry(self, work, one, "has no rank at", one->cell->suspect);
}

table *leaderboard_table(const outline *experiment, const board_outline *board,
                         machine_list machines) {
  g_auto(workload_list) all = workloads_of(experiment, board, machines);
  if (all.count == 0)
    return NULL;
  const char *id = interned("%.40s-leaderboard-%td", experiment->name,
                            board - experiment->leaderboard.items + 1);
  composer self = {.result = table_new(id, board->title), .board = board};
  self.result->ranked = true;
  each (work, all)
    each (one, work->entries)
      self.says_how |= *ran_as(one) != '\0';
  table_add_column(self.result, "", "workload", false);
  table_add_column(self.result, "", "code", false);
  each (what, board->show) {
    table_add_column(self.result, "", (*what)->heading, true);
    if (what == board->show.items)
      table_add_column(self.result, "", "× the leader", true);
  }
  if (self.says_how)
    table_add_column(self.result, "", "ran as", false);
  each (work, all)
    each (one, work->entries)
      add_entry(&self, work, one);
  table_explain(self.result);
  return self.result;
}

/* Why the first entry cannot be said to lead, or NULL. No ratio is taken to a score of zero. */
static const char *doubt_about_lead(const workload *work, const quantity *what) {
  const entry *leader = work->entries.items, *second = leader + 1;
  double best = leader->score.estimate.value, next = second->score.estimate.value;
  if (best == next)
    return "there is a tie";
  if (best == 0 || next == 0)
    return NULL;
  figure gap = behind_leader(work, second, what);
  if (gap.absent)
    return "the codes cannot be compared";
  if (isnan(gap.estimate.log_error))
    return "the lead has no interval";
  return gap.estimate.value > estimate_factor(gap.estimate) ? NULL
                                                            : "the lead is within its interval";
}

/* A lead is over every ranked code, and so has the marks of them all. */
static void add_caveats(figure *all, const workload *work) {
  each (one, work->entries) {
    if (!is_ranked(one))
      continue;
    all->marks |= one->score.marks;
    figure_compare_conditions(all, work->entries.items->score.cell, one->score.cell);
    if (one->score.data && !one->score.data->real)
      all->data = one->score.data;
  }
}

const char *leaderboard_sentence(const outline *experiment, const board_outline *board,
                                 machine_list machines) {
  g_auto(workload_list) all = workloads_of(experiment, board, machines);
  g_auto(grouped_texts) leads = {0}, doubts = {0};
  g_auto(text_list) parts = {0};
  size_t contested = 0;
  figure caveats = {0};
  each (work, all) {
    const entry *leader = work->entries.items;
    if (work->entries.count < 2 || !is_ranked(leader + 1))
      continue;
    contested++;
    add_caveats(&caveats, work);
    const char *doubt = doubt_about_lead(work, board->show.items[0]);
    add_once(doubt ? texts_to_extend(&doubts, doubt)
                   : texts_to_extend(&leads, leader->column.series->label),
             work->name);
  }
  const named_texts *most = leads.items;
  each (code, leads)
    most = code->texts.count > most->texts.count ? code : most;
  if (most && contested == 1)
    list_add(&parts, interned("%s leads on the one workload with a rival", most->name));
  else if (most)
    list_add(&parts, interned("%s leads on %zu of the %zu workloads with a rival", most->name,
                              most->texts.count, contested));
  each (code, leads)
    if (code != most)
      list_add(&parts, interned("%s leads on %s", code->name, joined(code->texts, ", ")));
  each (doubt, doubts)
    list_add(&parts, interned("%s on %s", doubt->name, joined(doubt->texts, ", ")));
  return parts.count
             ? interned("%s: %s%s.", board->title, joined(parts, "; "), caveat_phrase(caveats))
             : "";
}

const char *leaderboard_anchor(const outline *experiment) {
  return interned("%s-leaderboard", anchor_of(experiment, NULL));
}
