#include "harness/cli/commands.h"

#include "harness/cards/options.h"
#include "harness/cli/flags.h"
#include "harness/report/refresh.h"
#include "harness/report/report.h"
#include "harness/report/staleness.h"

static const option flags_of_report[] = {
    {"out", OPTION_PATH,
     .help =
         "Where to write. By default, the one result folder, or results/local/merged for several."},
    {"summary", OPTION_FLAG, .help = "Print one screen in place of every table."},
    {"refresh", OPTION_FLAG,
     .help = "The operands are Markdown or LaTeX files: rewrite their marked tables from results."},
    {"check", OPTION_FLAG,
     .help = "Like --refresh, but change nothing, and exit 1 if a page would."},
    {"stale", OPTION_FLAG,
     .help = "Write no report: list the stale cells and how to measure them, and exit 1 if there "
             "are any."},
    {0}};

static exit_code refresh_pages(char **paths, bool write, GError **error) {
  exit_code code = *paths || fail(error, "name a page: sombench report --refresh README.md")
                       ? EXIT_FINE
                       : EXIT_BAD_INPUT;
  for (; *paths; paths++) {
    bool stale = false;
    if (!refresh_page(*paths, write, &stale, error))
      return EXIT_BAD_INPUT;
    if (stale)
      notice(write ? "rewrote %s" : "%s differs from its results; --refresh rewrites it", *paths);
    code = stale && !write ? EXIT_FAILED : code;
  }
  return code;
}

exit_code command_report(char ***arguments, GError **error) {
  g_autoptr(json_t) flags =
      parse_flags(arguments, "DIR...", TABLES(flags_of_report, card_flags), error);
  if (!flags)
    return EXIT_BAD_INPUT;
  if (flag_at(flags, "refresh") || flag_at(flags, "check"))
    return refresh_pages(*arguments + 1, !flag_at(flags, "check"), error);
  char **folders = *arguments + 1;
  if (!*folders) {
    fail(error, "name a result folder: sombench report results/local");
    return EXIT_BAD_INPUT;
  }
  bool stale = false;
  if (flag_at(flags, "stale"))
    return !list_stale_cells(folders, flag_at(flags, "summary"), &stale, error) ? EXIT_BAD_INPUT
           : stale                                                              ? EXIT_FAILED
                                                                                : EXIT_FINE;
  const char *out = text_or(flags, "out", folders[1] ? "results/local/merged" : folders[0]);
  return report_folders(folders, out, flags, error) ? EXIT_FINE : EXIT_BAD_INPUT;
}
