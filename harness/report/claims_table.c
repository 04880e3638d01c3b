#include "harness/report/claims_table.h"

#include "harness/report/claims.h"

enum { SOURCE_COLUMN, CLAIM, MACHINE, PUBLISHED, HERE, VERDICT, BASIS, WHY, COLUMNS };

static const char *cause_text(const judgement *row) {
  if (!row->cause)
    return "";
  const group_outline *shown = list_find(row->experiment->groups, name, row->cause->table);
  return shown ? interned("%s (see \"%s\")", row->cause->text,
                          *shown->title ? shown->title : shown->name)
               : row->cause->text;
}

static void add_row(table *result, const judgement *row, const bool *left_out) {
  const claim_outline *claim = row->claim;
  const char *texts[COLUMNS] = {
      [SOURCE_COLUMN] = interned("%s%s%s%s", row->experiment->name, *claim->in_paper ? ", " : "",
                                 claim->in_paper, claim->thesis ? " (thesis)" : ""),
      [CLAIM] = row->text,
      [MACHINE] = row->unrun ? "" : row->machine,
      [PUBLISHED] = row->published,
      [VERDICT] = claim_verdict_name(row->verdict),
      [BASIS] = row->basis,
      [WHY] = cause_text(row)};
  for (int index = 0; index < COLUMNS; index++)
    if (index == HERE)
      table_add_figure(result, row->found, row->what);
    else if (!left_out[index])
      table_add_text(result, texts[index]);
}

table *claims_table(outline_list experiments, machine_list machines) {
  g_auto(judgement_list) rows = judge_claims(experiments, machines);
  if (rows.count == 0)
    return NULL;
  bool left_out[COLUMNS] = {[MACHINE] = true, [WHY] = true};
  each (experiment, experiments)
    left_out[MACHINE] &= !groups_need_names(experiment, machines);
  each (row, rows)
    left_out[WHY] &= !row->cause;
  table *result = table_new("claims", "Claims");
  static const char *const headings[] = {"source", "claim",   "machine", "published",
                                         "here",   "verdict", "basis",   "why"};
  for (int index = 0; index < COLUMNS; index++)
    if (!left_out[index])
      table_add_column(result, "", headings[index], index == PUBLISHED || index == HERE);
  for (int thesis = 1; thesis >= 0; thesis--)
    each (row, rows)
      if (row->claim->thesis == thesis && !row->repeated)
        add_row(result, row, left_out);
  table_add_legend(result,
                   "Reproduced: a ratio within 25% of the paper's, or closer where the "
                   "paper's is under 2; QE within 5%; TE within 0.02 or two sd. "
                   "Same direction: on the paper's side of 1, but a larger or smaller effect. "
                   "Holds: a claim with no figure is borne out. "
                   "Inconclusive: the interval is too wide to tell.");
  table_explain(result);
  return result;
}
