#include "harness/cli/commands.h"

#include "harness/compare/comparison.h"
#include "harness/compare/gate.h"
#include "harness/run/host.h"
#include "harness/run/store.h"

static const option flags_of_gate[] = {
    {"base", OPTION_TEXT, .help = "The git revision to compare the working tree with."},
    {"out", OPTION_PATH, "results/local/gate", .help = "Gets base/, head/ and the files for CI."},
    {"budget", OPTION_NUMBER, "120", "Seconds after which doubtful cells get no more pairs.",
     BETWEEN(0, 1e9)},
    {0}};

static store *open_side(const json_t *flags, const char *name, const plan *planned, json_t *host,
                        GError **error) {
  g_autofree char *folder = g_build_filename(text_at(flags, "out"), name, NULL);
  g_autoptr(store) results = store_open(folder, error);
  if (!results)
    return NULL;
  store_describe(results, host, planned->experiments);
  return store_save_run(results, error) ? g_steal_pointer(&results) : NULL;
}

static bool save_lines(store *results, json_t *lines, GError **error) {
  each_member (key, line, lines)
    if (!store_append(results, line, error))
      return false;
  return true;
}

/* A base that cannot run a cell has no verdict to give on it, which must not pass for a good one.
 */
static exit_code conclude(const gate *finished, const plan *planned, const json_t *flags,
                          GError **error) {
  g_autoptr(comparison) found = compare_cells(finished->base.lines, finished->head.lines,
                                              planned->experiments, finished->threshold, error);
  if (!found || !comparison_publish(found, text_at(flags, "out"), error))
    return EXIT_BAD_INPUT;
  exit_code code = comparison_exit_code(found);
  each_member (key, line, finished->head.lines) {
    const json_t *base = member(finished->base.lines, key);
    if (text_is(line, "status", "skipped") &&
        holds_text(member(flags, "require"), text_at(line, "variant"))) {
      notice_once("%s is required, and was skipped: %s", text_at(line, "variant"),
                  text_at(line, "reason"));
      code = EXIT_FAILED;
    } else if (code == EXIT_FINE && line_is_broken(base)) {
      notice_once("inconclusive: the base failed: %s", text_at(base, "reason"));
      code = EXIT_INCONCLUSIVE;
    }
  }
  return code;
}

static exit_code run_gate(gate *self, const plan *planned, const GPtrArray *cells,
                          const json_t *flags, GError **error) {
  g_autoptr(store) base = open_side(flags, "base", planned, self->base.host, error);
  g_autoptr(store) head = base ? open_side(flags, "head", planned, self->head.host, error) : NULL;
  if (!head)
    return EXIT_BAD_INPUT;
  g_autofree char *scratch = store_scratch(head);
  self->scratch = scratch;
  process_watch(INFINITY);
  bool ran = gate_run(self, cells, error);
  remove_folder(scratch);
  if (!ran)
    return process_interrupted() ? EXIT_INTERRUPTED : EXIT_BAD_INPUT;
  return save_lines(base, self->base.lines, error) && save_lines(head, self->head.lines, error)
             ? conclude(self, planned, flags, error)
             : EXIT_FAILED;
}

exit_code command_gate(char ***arguments, GError **error) {
  g_autoptr(json_t) flags =
      parse_flags(arguments, "EXPERIMENT.yaml --base GIT_REF",
                  TABLES(flags_of_gate, threshold_flags, selection_flags, worker_flags), error);
  if (!flags)
    return EXIT_BAD_INPUT;
  option_fill(flags_of_gate, flags);
  if (!member(flags, "base")) {
    fail(error, "usage: sombench gate EXPERIMENT.yaml --base GIT_REF");
    return EXIT_BAD_INPUT;
  }
  g_autoptr(plan) planned = plan_new();
  g_autoptr(GPtrArray) cells = select_cells(planned, *arguments + 1, flags, error);
  g_autofree char *commit = NULL,
                  *tree = cells ? export_revision(text_at(flags, "base"), &commit, error) : NULL;
  pool *head_workers = tree ? pool_from_flags(flags, error) : NULL;
  if (!head_workers)
    return EXIT_BAD_INPUT;
  pool *base_workers = pool_from_flags(flags, NULL);
  pool_use_tree(base_workers, tree);
  g_autoptr(json_t) head_host = host_describe((int)integer_at(flags, "device")),
                    base_host = json_copy(head_host);
  g_autoptr(json_t) head_lines = json_object(), base_lines = json_object();
  json_object_set_new(base_host, "commit", json_stringn(commit, 12));
  gate self = {{base_workers, base_host, base_lines},
               {head_workers, head_host, head_lines},
               number_or(flags, "threshold", NAN) / 100,
               number_or(flags, "budget", 0),
               NULL};
  exit_code code = run_gate(&self, planned, cells, flags, error);
  pool_free(base_workers);
  pool_free(head_workers);
  return code;
}
