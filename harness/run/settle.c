#include "harness/run/settle.h"

#include "impl/core/support.h"

#include <string.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 500 };
#define LONGEST_WAIT 0.25

static bool is_busy(GPid process) {
  g_autofree char *folder = g_strdup_printf("/proc/%d/task", process);
  g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);
  for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
    g_autofree char *path = g_build_filename(folder, thread, "status", NULL), *status = NULL;
    if (g_ascii_strtoll(thread, NULL, 10) != gettid() &&
        g_file_get_contents(path, &status, NULL, NULL) && strstr(status, "\nState:\tR"))
      return true;
  }
  return false;
}

void settle(GPid process) {
  for (double end = som_clock() + LONGEST_WAIT; is_busy(process) && som_clock() < end;)
    g_usleep(POLL_MICROSECONDS);
}
