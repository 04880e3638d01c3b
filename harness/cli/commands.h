/* The subcommands. Each gets its own arguments, its name first, and may change the array. An
 * error that it leaves in `error` is printed for it. */
#ifndef HARNESS_CLI_COMMANDS_H
#define HARNESS_CLI_COMMANDS_H

#include "harness/experiment/plan.h"
#include "harness/run/pool.h"

exit_code command_run(char ***arguments, GError **error);
exit_code command_report(char ***arguments, GError **error);
exit_code command_compare(char ***arguments, GError **error);
exit_code command_gate(char ***arguments, GError **error);
exit_code command_variants(char ***arguments, GError **error);
exit_code command_datasets(char ***arguments, GError **error);
exit_code command_train(char ***arguments, GError **error);

/* Takes the flags that `tables` describe out of `arguments`, leaving the name and the operands.
 * A key's underscores are dashes in its flag. A list's flag may be repeated. */
json_t *parse_flags(char ***arguments, const char *operands, option_tables tables, GError **error);

/* Flags that several commands take. */
extern const option worker_flags[], selection_flags[], threshold_flags[];

/* The pool that `worker_flags` ask for. */
pool *pool_from_flags(const json_t *flags, GError **error);

/* Plans the files into `planned`, and returns the cells that `flags` choose, which it still owns.
 */
GPtrArray *select_cells(plan *planned, char **paths, const json_t *flags, GError **error);

#endif
