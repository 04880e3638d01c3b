#include "harness/cli/commands.h"

#include "harness/base/guard.h"
#include "harness/base/places.h"
#include "harness/cli/flags.h"
#include "harness/cli/selection.h"
#include "harness/report/report.h"
#include "harness/run/cpu_ceilings.h"
#include "harness/run/host.h"
#include "harness/run/named.h"
#include "harness/run/runner.h"
#include "impl/core/support.h"

#include <stdio.h>

static const option flags_of_run[] = {
    {"out", OPTION_PATH, "results/local",
     .help = "The result folder; a run resumes from what it holds."},
    {"summary", OPTION_FLAG, .help = "Print one screen in place of every table."},
    {"dry_run", OPTION_FLAG, .help = "List the cells, and run none."},
    {"report_only", OPTION_FLAG,
     .help =
         "Measure nothing: give the stored results the files' present claims, tables and notes."},
    {"force", OPTION_FLAG, .help = "Measure the cells again, even where a stored result holds."},
    {"shard", OPTION_TEXT, .help = "I/N: run the Ith of N shares of the points, counting from 1."},
    {"cell_budget", OPTION_LIMIT, NULL, "Seconds for each cell, in place of the experiment's.",
     BETWEEN(1e-3, 1e9)},
    {"max_time", OPTION_NUMBER, NULL, "Stop after this many seconds, and report what is done.",
     BETWEEN(1e-3, 1e9)},
    {0}};

static void list_cells(const GPtrArray *cells) {
  for (guint index = 0; index < cells->len; index++) {
    const planned_cell *cell = cells->pdata[index];
    const json_t *params = cell->params;
    const char *unit = member(params, "steps") ? "steps" : "epochs";
    printf("%s: %s %" PRId64 " x %" PRId64 ", map %s, %" PRId64 " %s\n", cell->title,
           text_or(params, "dataset", text_at(params, "file")), integer_at(params, "rows"),
           integer_at(params, "dims"), text_at(params, "map"), integer_at(params, unit), unit);
  }
  notice("%u cells; nothing was run", cells->len);
}

/* A shard that has no cells has done all that it should. */
static exit_code conclude(const run_tally *tally, guint total, const scope *chosen, bool forced,
                          double seconds) {
  guint left = total - tally->ok - tally->failed - tally->skipped;
  notice("%d cells ok (%d from an earlier run)%s, %d failed, %d skipped, in %.1f s%s", tally->ok,
         tally->reused, tally->suspect ? interned(", of which %d suspect", tally->suspect) : "",
         tally->failed, tally->skipped, seconds,
         left && !forced ? "; the same command runs the rest" : "");
  if (left && forced)
    notice("%u cells were not measured again, and keep any earlier result. --force always starts "
           "afresh, so name them with --group or --point; --dry-run lists the cells in order",
           left);
  bool fine = (tally->ok > 0 || total == 0) && tally->failed == 0;
  each (skipped, tally->not_measured) {
    const char *name = scope_requires(chosen, skipped->cell);
    if (name)
      notice_once("%s is required, and was skipped: %s", name, skipped->reason);
    fine = fine && !name;
  }
  return process_interrupted() ? EXIT_INTERRUPTED : fine ? EXIT_FINE : EXIT_FAILED;
}

static bool needs_cpu_floor(outline_list experiments, const GPtrArray *cells) {
  for (guint index = 0; index < cells->len; index++) {
    const planned_cell *cell = cells->pdata[index];
    if (!cell->variant->on_gpu && !text_is(cell->params, "processor", "gpu") &&
        floor_is_named(experiments, cell->key))
      return true;
  }
  return false;
}

/* Once for each CPU that the folder has seen, and again if it now has other cores. */
static void add_cpu_ceilings(run_record *run, const host_record *host) {
  cpu_ceilings_record found = {.cpu = host->cpu, .cores = host_usable_cores()};
  cpu_ceilings_record *known = list_find(run->cpu_ceilings, cpu, host->cpu);
  g_autoptr(GError) cause = NULL;
  if (known && known->cores == found.cores)
    return;
  if (!cpu_ceilings_measure(&found, &cause))
    notice("the CPU's ceilings were not measured, so it has no floor: %s", cause->message);
  else if (known)
    *known = found;
  else
    list_add(&run->cpu_ceilings, found);
}

static bool describe_run(store *results, const plan *planned, const GPtrArray *cells,
                         const host_record *host, int device, GError **error) {
  size_t left_out = store_describe(results, host, planned->experiments);
  if (left_out)
    notice(
        "%s: reports will leave out %zu of its measured cells, which have another profile, other "
        "settings or other data than this run plans. They stay in cells.jsonl, and come back "
        "with a run that plans them",
        results->folder, left_out);
  if (needs_cpu_floor(planned->experiments, cells))
    add_cpu_ceilings(&results->run, host);
  /* Once for each card that the folder has seen, and again if an older version left some out. */
  ceilings_record ceilings, *known = list_find(results->run.ceilings, gpu, host->gpu);
  if (*host->gpu && !(known && known->free_bytes) && host_ceilings(device, &ceilings)) {
    ceilings.gpu = host->gpu;
    if (known)
      *known = ceilings;
    else
      list_add(&results->run.ceilings, ceilings);
  }
  return store_save_run(results, error);
}

/* A run that measures nothing leaves the folder as it was. */
static bool store_wall_time(store *results, const plan *planned, const run_tally *tally,
                            double seconds, GError **error) {
  int measured = tally->ok - tally->reused + tally->failed;
  if (measured == 0)
    return true;
  g_autoptr(GDateTime) now = g_date_time_new_now_utc();
  g_autofree char *time = g_date_time_format(now, "%FT%TZ");
  wall_time ran = {.time = intern(time),
                   .profile = planned->experiments.items->profile,
                   .cpu = results->run.host.cpu,
                   .gpu = results->run.host.gpu,
                   .seconds = round(1000 * seconds) / 1000,
                   .measured = measured,
                   .reused = tally->reused,
                   .cells = planned->cells->len};
  each (experiment, planned->experiments)
    list_add(&ran.experiments, experiment->name);
  list_add(&results->run.wall_times, ran);
  return store_save_run(results, error);
}

static exit_code measure(const plan *planned, const GPtrArray *cells, const scope *chosen,
                         const json_t *flags, GError **error) {
  double start = som_clock();
  process_watch(start + number_or(flags, "max_time", INFINITY));
  int device = (int)integer_at(flags, "device");
  host_record host = host_describe(device);
  pool *workers = pool_from_flags(flags, error);
  if (!workers)
    return EXIT_BAD_INPUT;
  g_autoptr(store) results = store_open(text_at(flags, "out"), error);
  if (!results || !describe_run(results, planned, cells, &host, device, error)) {
    pool_free(workers);
    return EXIT_BAD_INPUT;
  }
  run_tally tally;
  bool ok = run_cells((run_order){cells, workers, results, &host, flag_at(flags, "force")}, &tally,
                      error);
  pool_free(workers);
  double seconds = som_clock() - start;
  ok = ok && store_wall_time(results, planned, &tally, seconds, error);
  guard_exit_on_signals(); /* every line is stored, so nothing is left to finish */
  exit_code code = conclude(&tally, cells->len, chosen, flag_at(flags, "force"), seconds);
  list_clear(&tally.not_measured);
  if (ok && code != EXIT_INTERRUPTED)
    ok = report_folders((char *[]){results->folder, NULL}, results->folder, flags, error);
  return ok ? code : EXIT_FAILED;
}

static exit_code restate(const plan *planned, const json_t *flags, GError **error) {
  const char *folder = text_at(flags, "out");
  if (!store_restate(folder, planned->experiments, error))
    return EXIT_BAD_INPUT;
  return report_folders((char *[]){(char *)folder, NULL}, folder, flags, error) ? EXIT_FINE
                                                                                : EXIT_FAILED;
}

exit_code command_run(char ***arguments, GError **error) {
  g_autoptr(json_t) flags = parse_flags(arguments, "EXPERIMENT.yaml...",
                                        TABLES(flags_of_run, selection_flags, worker_flags), error);
  if (!flags)
    return EXIT_BAD_INPUT;
  if (!member(flags, "out") && !flag_at(flags, "dry_run"))
    set_text(flags, "out", default_results_folder());
  option_fill(flags_of_run, flags);
  g_autoptr(plan) planned = plan_new();
  g_auto(scope) chosen = {0};
  g_autoptr(GPtrArray) cells = select_cells(planned, *arguments + 1, flags, &chosen, error);
  if (!cells)
    return EXIT_BAD_INPUT;
  if (!flag_at(flags, "dry_run"))
    return flag_at(flags, "report_only") ? restate(planned, flags, error)
                                         : measure(planned, cells, &chosen, flags, error);
  list_cells(cells);
  return EXIT_FINE;
}
