#include "harness/report/compose.h"

#include "harness/experiment/sweep.h"
#include "harness/report/claims.h"
#include "harness/report/format.h"
#include "harness/report/machines.h"
#include "harness/report/plot.h"
#include "harness/report/targets.h"
#include "harness/report/view.h"

typedef struct {
  GArray *page;
  const results *all;
  char *figures;
  json_t *ids;
  const json_t *machines; /* that ran the current group */
} composer;

/* Names that differ only in punctuation must not share a file. */
static char *fresh_id(composer *self, const json_t *experiment, const json_t *group,
                      const char *kind) {
  bool same = text_is(group, "name", text_at(experiment, "name"));
  g_autofree char *words =
      g_strdup_printf("%.40s%s%.40s-%s", text_at(experiment, "name"), same ? "" : "-",
                      same ? "" : text_at(group, "name"), kind);
  g_autoptr(table) named = table_new(words, "");
  int64_t count = integer_at(self->ids, named->id) + 1;
  json_object_set_new(self->ids, named->id, json_integer(count));
  return g_strdup_printf("%s-%" PRId64, named->id, count);
}

static table *map_figure(const composer *self, const char *id, const json_t *group,
                         const json_t *view) {
  g_autoptr(table) caption = table_new(id, text_or(view, "title", "Nodes over the data"));
  g_autoptr(GArray) columns = view_columns(group, view, self->machines);
  g_autoptr(json_t) drawings = json_array();
  bool several = machines_need_names(self->machines);
  each_item (point, member(group, "points"))
    for (guint index = 0; point_matches(point, member(view, "at")) && index < columns->len;
         index++) {
      column of = g_array_index(columns, column, index);
      const json_t *line = of.kind == COLUMN_MEASURED ? column_line(of, point) : NULL;
      if (!text_is(line, "status", "ok") || !member(line, "drawing"))
        continue;
      json_t *drawing = json_copy(member(line, "drawing"));
      json_object_set_new(drawing, "title",
                          json_sprintf("%s%s%s: %s", several ? text_at(of.machine, "name") : "",
                                       several ? ", " : "", text_at(point, "name"),
                                       text_at(of.series, "label")));
      json_array_append_new(drawings, drawing);
      if (flag_at(line, "unverified"))
        table_add_note(caption, "%s is unverified.", text_at(of.series, "label"));
      g_autofree char *data = format_data(member(line, "data"));
      table_add_note(caption, "Measured on %s.", data);
    }
  return json_array_size(drawings) && plot_maps(caption->id, drawings, self->figures)
             ? g_steal_pointer(&caption)
             : NULL;
}

static table *drawn_figure(const composer *self, const char *id, const json_t *group,
                           const json_t *view) {
  if (text_is(view, "plot", "nodes"))
    return map_figure(self, id, group, view);
  g_autoptr(table) numbers = view_table(id, group, view, self->machines);
  if (!numbers || !plot_table(numbers, text_at(view, "plot"), self->figures))
    return NULL;
  return g_steal_pointer(&numbers);
}

static void add_views(composer *self, const json_t *experiment, const json_t *group,
                      block_kind kind) {
  g_autoptr(json_t) views =
      group_views(group, kind == BLOCK_TABLE ? "tables" : "figures", self->machines);
  each_item (view, views) {
    g_autofree char *id =
        fresh_id(self, experiment, group, kind == BLOCK_TABLE ? "table" : "figure");
    table *made = kind == BLOCK_TABLE ? view_table(id, group, view, self->machines)
                                      : drawn_figure(self, id, group, view);
    if (made)
      page_add_table(self->page, kind, made);
  }
}

static void note_line(json_t *notes, const json_t *line, const char *label, const char *point) {
  const json_t *facts = member(line, "facts");
  g_autofree char *note = NULL;
  if (!line)
    note = g_strdup("not run yet");
  else if (text_is(line, "status", "skipped"))
    note = g_strdup_printf("skipped: %s", text_at(line, "reason"));
  else if (!text_is(line, "status", "ok"))
    note = g_strdup_printf("%s at %s: %s", text_at(line, "status"), point, text_at(line, "reason"));
  else if (member(facts, "device"))
    note =
        g_strdup_printf("on %s%s%s", text_at(facts, "device"),
                        member(facts, "memory") ? ", with memory: " : "", text_at(facts, "memory"));
  if (note)
    add_text_once(notes, note, label);
}

/* Where each column ran, and why any cell of it is missing. */
static void add_column_notes(const composer *self, const json_t *group, const json_t *machine) {
  g_autoptr(json_t) notes = json_object();
  each_item (series, member(group, "series"))
    each_item (point, member(group, "points"))
      each_item (key, member(member(point, "cells"), text_at(series, "label")))
        note_line(notes, member(member(machine, "cells"), json_string_value(key)),
                  text_at(series, "label"), text_at(point, "name"));
  bool several = machines_need_names(self->machines);
  each_member (note, labels, notes) {
    g_autofree char *listed = join_texts(labels, ", ");
    page_add_text(self->page, BLOCK_ITEM, 0, "%s%s%s: %s", several ? text_at(machine, "name") : "",
                  several ? ": " : "", listed, note);
  }
}

static void add_group(composer *self, const json_t *experiment, const json_t *group) {
  if (*text_at(group, "title"))
    page_add_text(self->page, BLOCK_HEADING, 3, "%s", text_at(group, "title"));
  each_item (note, member(group, "notes"))
    page_add_text(self->page, BLOCK_PARAGRAPH, 0, "%s", json_string_value(note));
  const json_t *network = member(group, "network");
  bool projects = false;
  each_item (series, member(group, "series"))
    projects = projects || flag_at(series, "project");
  if (projects)
    page_add_text(self->page, BLOCK_PARAGRAPH, 0,
                  "Projections assume %g us and %g GB/s between ranks, and %g GB/s within one.",
                  1e6 * number_or(network, "latency", 0), 1e-9 * number_or(network, "bandwidth", 0),
                  1e-9 * number_or(network, "host_bandwidth", number_or(network, "bandwidth", 0)));
  g_autoptr(json_t) present = machines_in(group, self->all->machines);
  self->machines = present;
  if (json_array_size(present) < json_array_size(self->all->machines))
    each_item (machine, present)
      page_add_text(self->page, BLOCK_ITEM, 0, "run on %s%s%s", text_at(machine, "gpu"),
                    *text_at(machine, "gpu") ? " with " : "", text_at(machine, "cpu"));
  each_item (machine, present)
    add_column_notes(self, group, machine);
  add_views(self, experiment, group, BLOCK_TABLE);
  add_views(self, experiment, group, BLOCK_FIGURE);
}

static void add_list(const composer *self, const char *heading, const json_t *items) {
  if (items)
    page_add_text(self->page, BLOCK_HEADING, 3, "%s", heading);
  each_item (item, items)
    page_add_text(self->page, BLOCK_ITEM, 0, "%s", json_string_value(item));
}

static void add_experiment(composer *self, const json_t *experiment) {
  page_add_text(self->page, BLOCK_HEADING, 2, "%s (%s profile)",
                text_or(experiment, "title", text_at(experiment, "name")),
                text_at(experiment, "profile"));
  if (member(experiment, "paper"))
    page_add_text(self->page, BLOCK_PARAGRAPH, 0, "%s", text_at(experiment, "paper"));
  each_item (group, member(experiment, "groups"))
    add_group(self, experiment, group);
  table *targets = targets_table(experiment, self->all->machines);
  if (targets) {
    page_add_text(self->page, BLOCK_HEADING, 3, "Against the targets");
    page_add_table(self->page, BLOCK_TABLE, targets);
  }
  add_list(self, "Assumptions", member(experiment, "assumptions"));
  add_list(self, "Slips in the paper", member(experiment, "slips"));
}

GArray *compose_page(const results *all, const char *folder) {
  g_autofree char *figures = g_build_filename(folder, "figures", NULL);
  g_autoptr(json_t) ids = json_object();
  composer self = {page_new(), all, figures, ids, NULL};
  g_autoptr(GString) names = g_string_new("");
  each_item (machine, all->machines) {
    const char *gpu = text_at(machine, "gpu");
    if (!*gpu || text_is(machine, "name", gpu)) /* A card is named once, whatever its hosts. */
      append_item(names, " and ", text_at(machine, "name"));
  }
  page_add_text(self.page, BLOCK_HEADING, 1, "sombench on %s", names->str);
  table *claims = claims_table(all);
  if (claims)
    page_add_table(self.page, BLOCK_TABLE, claims);
  each_item (experiment, all->experiments)
    add_experiment(&self, experiment);
  add_machines(self.page, all->machines);
  return self.page;
}
