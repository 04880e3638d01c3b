#include "harness/cli/commands.h"

#include "harness/cli/flags.h"
#include "harness/report/report.h"
#include "harness/results/store.h"

static const option flags_of_compact[] = {
    {"drop", OPTION_TEXT, .list = true,
     .help = "Also remove these experiments for good, with the cells that no other one has."},
    {0}};

exit_code command_compact(char ***arguments, GError **error) {
  g_autoptr(json_t) flags = parse_flags(arguments, "DIR...", TABLES(flags_of_compact), error);
  if (!flags)
    return EXIT_BAD_INPUT;
  if (!(*arguments)[1]) {
    fail(error, "name a result folder: sombench compact results/local");
    return EXIT_BAD_INPUT;
  }
  g_auto(text_list) unwanted = {0};
  each_item (name, member(flags, "drop"))
    list_add(&unwanted, text_in(name));
  for (char **folder = *arguments + 1; *folder; folder++) {
    size_t kept = 0, dropped = 0;
    bool reported = unwanted.count && has_report(*folder);
    g_auto(text_list) old_parts = {0};
    if ((reported && !list_report_parts(*folder, &old_parts, error)) ||
        !store_compact(*folder, unwanted, &kept, &dropped, error))
      return EXIT_BAD_INPUT;
    notice("%s: kept %zu lines, and dropped %zu that were superseded or torn%s", *folder, kept,
           dropped, unwanted.count ? ", or of the dropped experiments" : "");
    if (reported && !report_afresh(*folder, old_parts, error))
      return EXIT_BAD_INPUT;
  }
  return EXIT_FINE;
}
