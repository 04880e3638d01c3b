#include "harness/cli/commands.h"

#include "harness/report/writers.h"

static const option flags_of_report[] = {
    {"out", OPTION_PATH,
     .help =
         "Where to write. By default, the one result folder, or results/local/merged for several."},
    {0}};

exit_code command_report(char ***arguments, GError **error) {
  g_autoptr(json_t) flags = parse_flags(arguments, "DIR...", TABLES(flags_of_report), error);
  if (!flags)
    return EXIT_BAD_INPUT;
  char **folders = *arguments + 1;
  if (!*folders) {
    fail(error, "name a result folder: sombench report results/local");
    return EXIT_BAD_INPUT;
  }
  const char *out = text_or(flags, "out", folders[1] ? "results/local/merged" : folders[0]);
  return report_folders(folders, out, error) ? EXIT_FINE : EXIT_BAD_INPUT;
}
