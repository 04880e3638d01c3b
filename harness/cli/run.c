#include "harness/cli/commands.h"

#include "harness/base/places.h"
#include "harness/report/writers.h"
#include "harness/run/host.h"
#include "harness/run/runner.h"
#include "impl/core/support.h"

#include <stdio.h>

static const option flags_of_run[] = {
    {"out", OPTION_PATH, "results/local",
     .help = "The result folder; a run resumes from what it holds."},
    {"dry_run", OPTION_FLAG, .help = "List the cells, and run none."},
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

static exit_code verdict(const run_tally *tally, guint total, const json_t *flags) {
  guint left = total - tally->ok - tally->failed - tally->skipped;
  notice("%d cells ok (%d from an earlier run), %d failed, %d skipped%s", tally->ok, tally->reused,
         tally->failed, tally->skipped, left ? "; the same command runs the rest" : "");
  bool fine = tally->ok > 0 && tally->failed == 0;
  each_item (name, member(flags, "require")) {
    const char *reason = text_or(tally->skipped_variants, json_string_value(name), NULL);
    if (reason)
      notice("%s is required, and was skipped: %s", json_string_value(name), reason);
    fine = fine && !reason;
  }
  return process_interrupted() ? EXIT_INTERRUPTED : fine ? EXIT_FINE : EXIT_FAILED;
}

static bool describe_run(store *results, const plan *planned, json_t *host, int device,
                         GError **error) {
  store_describe(results, host, planned->experiments);
  /* Once for each card that the folder has seen. */
  const char *gpu = text_or(host, "gpu", NULL);
  json_t *ceilings = gpu && !find_item(member(results->run, "ceilings"), "gpu", gpu)
                         ? host_ceilings(device)
                         : NULL;
  if (ceilings) {
    set_text(ceilings, "gpu", gpu);
    json_array_append_new(array_at(results->run, "ceilings"), ceilings);
  }
  return store_save_run(results, error);
}

static exit_code measure(const plan *planned, const GPtrArray *cells, const json_t *flags,
                         GError **error) {
  process_watch(som_clock() + number_or(flags, "max_time", INFINITY));
  int device = (int)integer_at(flags, "device");
  g_autoptr(json_t) host = host_describe(device);
  pool *workers = pool_from_flags(flags, error);
  if (!workers)
    return EXIT_BAD_INPUT;
  g_autoptr(store) results = store_open(text_at(flags, "out"), error);
  if (!results || !describe_run(results, planned, host, device, error)) {
    pool_free(workers);
    return EXIT_BAD_INPUT;
  }
  run_tally tally;
  bool ok = run_cells(cells, workers, results, host, &tally, error);
  pool_free(workers);
  exit_code code = verdict(&tally, cells->len, flags);
  json_decref(tally.skipped_variants);
  if (ok && code != EXIT_INTERRUPTED)
    ok = report_folders((char *[]){results->folder, NULL}, results->folder, error);
  return ok ? code : EXIT_FAILED;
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
  g_autoptr(GPtrArray) cells = select_cells(planned, *arguments + 1, flags, error);
  if (!cells)
    return EXIT_BAD_INPUT;
  if (!flag_at(flags, "dry_run"))
    return measure(planned, cells, flags, error);
  list_cells(cells);
  return EXIT_FINE;
}
