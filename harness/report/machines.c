#include "harness/report/machines.h"

enum { MOST_WALL_TIMES = 20 };

static void add_parts(grouped_texts *facts, const char *name, const char *text) {
  g_auto(GStrv) parts = g_strsplit(text, "; ", -1);
  for (char **part = parts; *part; part++)
    add_once(texts_to_extend(facts, name), *part);
}

/* From the cells themselves: a resumed folder may hold several builds. */
static grouped_texts gather(const machine *host) {
  grouped_texts facts = {0};
  add_once(texts_to_extend(&facts, "CPU"), host->cpu);
  each (key, *host->keys) {
    cell_list runs = machine_runs(host, *key);
    each (run, runs) {
      const cell_provenance *from = &(*run)->provenance;
      if (!cell_is_ok(*run))
        continue;
      add_parts(&facts, "usable cores", isnan(from->cores) ? "" : interned("%g", from->cores));
      add_parts(&facts, "driver", from->driver);
      add_parts(&facts, "compilers", from->compiler);
      add_parts(&facts, "flags", from->flags);
      add_parts(&facts, "libraries", from->libraries);
      add_parts(&facts, "wrapper", from->wrapper);
      add_parts(&facts, "environment", from->environment);
      /* A pooled cell also has another edition's commit. */
      add_parts(&facts, "commits", *host->edition && runs.count > 1 ? "" : (*run)->commit);
    }
  }
  return facts;
}

static void add_lacking(text_list *differing, grouped_texts facts, grouped_texts others) {
  each (fact, facts)
    each (text, fact->texts)
      if (!has_text(texts_under(others, fact->name), *text))
        add_once(differing, fact->name);
}

static void add_differences(GArray *page, const machine *first, const machine *host,
                            grouped_texts facts) {
  g_auto(grouped_texts) first_facts = gather(first);
  g_auto(text_list) differing = {0};
  add_lacking(&differing, facts, first_facts);
  add_lacking(&differing, first_facts, facts);
  int shared = 0, changed = 0;
  each (key, *host->keys) {
    const cell_record *own = machine_cell(host, *key), *other = machine_cell(first, *key);
    if (!cell_is_ok(own) || !cell_is_ok(other))
      continue;
    shared++;
    changed += !g_str_equal(own->provenance.sources, other->provenance.sources);
  }
  const char *common =
      interned(" Of the %d cells that both ran, %d are from other sources.", shared, changed);
  page_add_text(page, BLOCK_PARAGRAPH, 0, "Leaving the GPU aside, it differs from %s in: %s.%s",
                first->name, differing.count ? joined(differing, ", ") : "nothing",
                shared ? common : "");
}

/* A folder that is used every day has hundreds, so the earlier ones are left to its run.json. */
static void add_wall_times(GArray *page, const store *folder, const machine *host) {
  g_auto(text_list) lines = {0};
  each (ran, folder->run.wall_times)
    if (g_str_equal(ran->cpu, host->cpu) && g_str_equal(ran->gpu, host->gpu))
      list_add(&lines, interned("wall time of %s (%s), ending %s: %.1f s, to measure %" PRId64
                                " and reuse %" PRId64 " of %" PRId64 " cells",
                                joined(ran->experiments, ", "),
                                ran->profile == PROFILE_QUICK ? "quick" : "full", ran->time,
                                ran->seconds, ran->measured, ran->reused, ran->cells));
  for (size_t index = lines.count - MIN(lines.count, MOST_WALL_TIMES); index < lines.count; index++)
    page_add_text(page, BLOCK_ITEM, 0, "%s", lines.items[index]);
}

/* Where a host stands once for each edition, a folder's runs go with its own cells. */
static bool has_cells_from(const machine *host, const store *folder) {
  each (line, folder->lines) {
    cell_list runs = machine_runs(host, line->cell.key);
    each (run, runs)
      if (*run == &line->cell)
        return true;
  }
  return false;
}

void add_machines(GArray *page, const results *all) {
  machine_list machines = all->machines;
  page_add_text(page, BLOCK_HEADING, 2, "Machines")->anchor = "machines";
  each (host, machines) {
    page_add_text(page, BLOCK_HEADING, 3, "%s", host->name);
    g_auto(grouped_texts) facts = gather(host);
    each (fact, facts)
      page_add_text(page, BLOCK_ITEM, 0, "%s: %s", fact->name, joined(fact->texts, "; "));
    if (host->ceilings)
      page_add_text(page, BLOCK_ITEM, 0,
                    "measured ceilings: %.3g TB/s read, %.3g TFLOP/s in float32 products",
                    host->ceilings->bytes_a_second / 1e12, host->ceilings->flops_a_second / 1e12);
    for (guint index = 0; index < all->folders->len; index++)
      if (has_cells_from(host, all->folders->pdata[index]))
        add_wall_times(page, all->folders->pdata[index], host);
    if (host != machines.items)
      add_differences(page, machines.items, host, facts);
  }
}
