#include "harness/cli/commands.h"

#include "harness/report/writers.h"
#include "harness/run/host.h"
#include "harness/run/runner.h"
#include "impl/core/support.h"

#include <stdio.h>

static const option flags_of_run[] = {
    {"out", OPTION_PATH, "results/local",
     .help = "The result folder; a run resumes from what it holds."},
    {"profile", OPTION_CHOICE, "full", "The experiments as written, or their short form.",
     .choices = "quick|full"},
    {"variant", OPTION_TEXT, .help = "Run this variant only. May be repeated.", .list = true},
    {"dry_run", OPTION_FLAG, .help = "List the cells, and run none."},
    {"shard", OPTION_TEXT, .help = "I/N: run the Ith of N shares of the points, counting from 1."},
    {"require", OPTION_TEXT,
     .help = "Exit 1 if a cell of this variant is skipped. May be repeated.", .list = true},
    {"require_real", OPTION_FLAG,
     .help = "Refuse to use a stand-in for a real file that is missing."},
    {"cell_budget", OPTION_LIMIT, NULL, "Seconds for each cell, in place of the experiment's.",
     BETWEEN(1e-3, 1e9)},
    {"max_time", OPTION_NUMBER, NULL, "Stop after this many seconds, and report what is done.",
     BETWEEN(1e-3, 1e9)},
    {0}};

static bool parse_shard(const json_t *flags, guint64 *shard, guint64 *shards, GError **error) {
  g_auto(GStrv) parts = g_strsplit(text_or(flags, "shard", "1/1"), "/", -1);
  return (g_strv_length(parts) == 2 &&
          g_ascii_string_to_unsigned(parts[1], 10, 1, INT32_MAX, shards, NULL) &&
          g_ascii_string_to_unsigned(parts[0], 10, 1, *shards, shard, NULL)) ||
         fail(error, "--shard takes I/N with I from 1 to N, not \"%s\"", text_at(flags, "shard"));
}

static bool plan_uses(const plan *planned, const char *name) {
  for (guint index = 0; index < planned->cells->len; index++)
    if (strcmp(((planned_cell *)planned->cells->pdata[index])->variant->name, name) == 0)
      return true;
  return false;
}

static bool check_variants(const plan *planned, const json_t *flags, const char *flag,
                           GError **error) {
  each_item (item, member(flags, flag)) {
    const char *name = json_string_value(item);
    if (!variant_find(name, error))
      return false;
    if (!plan_uses(planned, name))
      return fail(error, "--%s %s: no experiment of this run has that variant", flag, name);
    if (member(flags, "variant") && !holds_text(member(flags, "variant"), name))
      return fail(error, "--%s %s: --variant leaves it out", flag, name);
  }
  return true;
}

/* Shards take whole batches in turn, so that compared cells run on one machine. */
static GPtrArray *select_cells(const plan *planned, const json_t *flags, GError **error) {
  guint64 shard = 1, shards = 1, batches = 0;
  if (!parse_shard(flags, &shard, &shards, error) ||
      !check_variants(planned, flags, "variant", error) ||
      !check_variants(planned, flags, "require", error))
    return NULL;
  g_autoptr(GPtrArray) cells = g_ptr_array_new();
  int last_batch = -1;
  for (guint index = 0; index < planned->cells->len; index++) {
    planned_cell *cell = planned->cells->pdata[index];
    if (member(flags, "variant") && !holds_text(member(flags, "variant"), cell->variant->name))
      continue;
    batches += cell->batch != last_batch;
    last_batch = cell->batch;
    if (cell->lacks_real_file && flag_at(flags, "require_real")) {
      fail(error,
           "--require-real: the real %s data is missing; `sombench datasets list` says where it "
           "goes",
           text_at(cell->params, "dataset"));
      return NULL;
    }
    if (member(flags, "cell_budget"))
      cell->budget = number_or(flags, "cell_budget", INFINITY);
    if ((batches - 1) % shards == shard - 1)
      g_ptr_array_add(cells, cell);
  }
  return g_steal_pointer(&cells);
}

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
  static const char *const optional[] = {"gpu", "driver", "commit"};
  for (size_t index = 0; index < G_N_ELEMENTS(optional); index++)
    json_object_del(results->run, optional[index]);
  set_text(results->run, "version", SOMBENCH_VERSION);
  json_object_update(results->run, host);
  array_at(results->run, "tools");
  /* Once for each card that the folder has seen. */
  const char *gpu = text_or(host, "gpu", NULL);
  json_t *ceilings = gpu && !find_item(member(results->run, "ceilings"), "gpu", gpu)
                         ? host_ceilings(device)
                         : NULL;
  if (ceilings) {
    set_text(ceilings, "gpu", gpu);
    json_array_append_new(array_at(results->run, "ceilings"), ceilings);
  }
  store_add_experiments(results, planned->experiments);
  return store_save_run(results, error);
}

static exit_code measure(const plan *planned, const GPtrArray *cells, const json_t *flags,
                         GError **error) {
  process_watch(som_clock() + number_or(flags, "max_time", INFINITY));
  int device = (int)integer_at(flags, "device");
  g_autoptr(json_t) host = host_describe(device);
  pool *workers = pool_new(device, text_or(flags, "launcher", NULL), error);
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
  g_autoptr(json_t) flags =
      parse_flags(arguments, "EXPERIMENT.yaml...", TABLES(flags_of_run, worker_flags), error);
  if (!flags)
    return EXIT_BAD_INPUT;
  option_fill(flags_of_run, flags);
  if (!(*arguments)[1]) {
    fail(error, "name an experiment: sombench run experiments/hpsom.yaml --profile quick");
    return EXIT_BAD_INPUT;
  }
  g_autoptr(plan) planned = plan_new();
  for (char **path = *arguments + 1; *path; path++)
    if (!plan_add_file(planned, *path, text_is(flags, "profile", "quick"), error))
      return EXIT_BAD_INPUT;
  g_autoptr(GPtrArray) cells = select_cells(planned, flags, error);
  if (!cells)
    return EXIT_BAD_INPUT;
  if (!flag_at(flags, "dry_run"))
    return measure(planned, cells, flags, error);
  list_cells(cells);
  return EXIT_FINE;
}
