#include "harness/cli/commands.h"

#include "harness/compare/comparison.h"
#include "harness/run/store.h"

const option threshold_flags[] = {
    {"threshold", OPTION_NUMBER, NULL,
     "The least change that counts, in percent: 5 for interleaved runs and 25 for others.",
     BETWEEN(0.01, 1000)},
    {0}};

static const option flags_of_compare[] = {
    {"out", OPTION_PATH, .help = "Write summary.md, junit.xml and benchmark.json here."}, {0}};

exit_code command_compare(char ***arguments, GError **error) {
  g_autoptr(json_t) flags =
      parse_flags(arguments, "BASE_DIR HEAD_DIR", TABLES(flags_of_compare, threshold_flags), error);
  if (!flags)
    return EXIT_BAD_INPUT;
  if (g_strv_length(*arguments) != 3) {
    fail(error, "usage: sombench compare BASE_DIR HEAD_DIR");
    return EXIT_BAD_INPUT;
  }
  g_autoptr(store) base = store_read((*arguments)[1], error);
  g_autoptr(store) head = base ? store_read((*arguments)[2], error) : NULL;
  if (!head || !same_hardware(base->run, head->run, true, error))
    return EXIT_BAD_INPUT;
  json_t *experiments = array_at(base->run, "experiments");
  json_array_extend(experiments, member(head->run, "experiments"));
  g_autoptr(comparison) found = compare_cells(base->cells, head->cells, experiments,
                                              number_or(flags, "threshold", NAN) / 100, error);
  if (!found || !comparison_publish(found, text_or(flags, "out", NULL), error))
    return EXIT_BAD_INPUT;
  return comparison_exit_code(found);
}
