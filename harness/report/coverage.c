#include "harness/report/coverage.h"

#include "harness/report/derive.h"
#include "harness/report/phrases.h"

bool group_was_run(const group_outline *group, machine_list machines) {
  each (host, machines)
    each (point, group->points)
      each (series, point->cells)
        each (key, series->texts)
          if (machine_cell(host, *key))
            return true;
  return false;
}

typedef struct {
  size_t ok, checked, extrapolated, suspect, stale;
  text_list failures, absences; /* a reason for each such cell */
} cell_count;

static void cell_count_clear(cell_count *self) {
  list_clear(&self->failures);
  list_clear(&self->absences);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cell_count, cell_count_clear)

/* It counts once for each machine that ran it, and as absent only if none did. */
static void count_cell(cell_count *count, const char *key, machine_list machines) {
  const char *absence = "not run yet";
  bool ran = false;
  each (host, machines) {
    const cell_record *cell = machine_cell(host, key);
    ran |= cell && cell->status != CELL_SKIPPED;
    if (cell_is_ok(cell)) {
      count->ok++;
      count->checked += !cell->unverified;
      count->extrapolated += cell->extrapolated;
      count->suspect += *cell->suspect != '\0';
      count->stale += cell->stale;
    } else if (cell_is_broken(cell)) {
      list_add(&count->failures, cell->reason);
    } else if (cell) {
      absence = cell->reason;
    }
  }
  if (!ran)
    list_add(&count->absences, absence);
}

/* A cell that several groups share counts once. */
static cell_count count_cells(outline_list experiments, machine_list machines) {
  cell_count count = {0};
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  each (experiment, experiments) {
    g_auto(text_list) keys = outline_cell_keys(experiment);
    each (key, keys)
      if (g_hash_table_add(seen, (gpointer)*key))
        count_cell(&count, *key, machines);
  }
  return count;
}

static const char *cells(size_t count) {
  return interned("%zu cell%s", count, count == 1 ? "" : "s");
}

const char *measured_sentence(outline_list experiments, machine_list machines) {
  g_auto(cell_count) count = count_cells(experiments, machines);
  if (count.ok == 0)
    return "Nothing was measured.";
  g_autoptr(GString) doubts = g_string_new("");
  if (count.extrapolated)
    g_string_append_printf(doubts, " Extrapolated from part of a run: %zu.", count.extrapolated);
  if (count.suspect)
    g_string_append_printf(doubts, " Suspect, and so without a verdict: %zu.", count.suspect);
  if (count.stale)
    g_string_append_printf(doubts, " Stale, as the code has changed since: %zu.", count.stale);
  return interned(
      "Measured: %s, of which %s passed the step check in float64%s.%s", cells(count.ok),
      count.checked == count.ok ? "all" : interned("%zu", count.checked),
      count.checked == count.ok ? "" : "; the rest give no steps to check", doubts->str);
}

static const char *with_commonest_reason(const char *label, text_list reasons) {
  g_auto(grouped_texts) alike = {0};
  each (reason, reasons) {
    text_list *same = texts_to_extend(&alike, *reason);
    list_add(same, *reason);
  }
  const named_texts *most = alike.items;
  each (same, alike)
    most = same->texts.count > most->texts.count ? same : most;
  if (!most)
    return "";
  return interned("%s: %s (%s%s).", label, cells(reasons.count),
                  alike.count > 1 ? interned("%zu of them: ", most->texts.count) : "", most->name);
}

const char *failed_sentence(outline_list experiments, machine_list machines) {
  g_auto(cell_count) count = count_cells(experiments, machines);
  return with_commonest_reason("Failed", count.failures);
}

const char *unmeasured_sentence(outline_list experiments, machine_list machines) {
  g_auto(cell_count) count = count_cells(experiments, machines);
  return with_commonest_reason("Not measured", count.absences);
}

typedef struct {
  double value;
  const char *phrase;
} speedup;

static void keep_largest(speedup *largest, column of, bool names_machine) {
  each (point, of.group->points) {
    figure found = figure_at(of, point, &quantity_speedup);
    if (found.absent || found.marks & MARK_SUSPECT || !(found.estimate.value > largest->value))
      continue;
    *largest = (speedup){found.estimate.value,
                         interned("; the largest speedup is %s, of %s over %s%s%s%s",
                                  figure_phrase(found, &quantity_speedup), of.series->label,
                                  of.series->versus, names_machine ? " on " : "",
                                  names_machine ? of.machine->name : "", caveat_phrase(found))};
  }
}

/* Empty if no column is faster than its baseline. */
static const char *largest_speedup(const outline *experiment, machine_list machines) {
  speedup largest = {1, ""};
  each (group, experiment->groups) {
    g_auto(machine_list) present = machines_in(group, machines);
    each (host, present)
      each (series, group->series)
        keep_largest(&largest, (column){COLUMN_MEASURED, group, series, host, present.items},
                     machines_need_names(present));
  }
  return largest.phrase;
}

const char *experiment_sentence(const outline *experiment, machine_list machines) {
  g_auto(cell_count) count = count_cells((outline_list){(outline *)experiment, 1}, machines);
  return count.ok ? interned("%s%s.", cells(count.ok), largest_speedup(experiment, machines))
                  : "nothing was measured.";
}
