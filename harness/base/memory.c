#include "harness/base/memory.h"

#include <math.h>
#include <sys/resource.h>

/* Less is not worth a look at /proc: a plan asks once for each cell. */
#define NEGLIGIBLE_BYTES 1e6

/* The number after `label` in a file, or `fallback`. */
static double figure_in(const char *folder, const char *name, const char *label, double fallback) {
  g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;
  const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
  if (!found)
    return fallback;
  char *end = NULL;
  double figure = g_ascii_strtod(found + strlen(label), &end);
  return end > found + strlen(label) ? figure : fallback;
}

/* A container's or a scheduler's limit may be on any group above this process's own. */
static double left_in_control_groups(void) {
  g_autofree char *groups = NULL;
  g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL);
  const char *own = groups ? strstr(groups, "0::/") : NULL;
  g_autofree char *folder =
      g_strchomp(g_strconcat("/sys/fs/cgroup", own ? own + strlen("0::") : "", NULL));
  double left = figure_in("/sys/fs/cgroup/memory", "memory.limit_in_bytes", "", INFINITY) -
                figure_in("/sys/fs/cgroup/memory", "memory.stat", "total_rss ", 0);
  for (; strlen(folder) >= strlen("/sys/fs/cgroup"); *strrchr(folder, '/') = '\0')
    left = fmin(left, figure_in(folder, "memory.max", "", INFINITY) -
                          figure_in(folder, "memory.stat", "anon ", 0));
  return left;
}

static double available(void) {
  double left = fmin(1024 * figure_in("/proc", "meminfo", "MemAvailable:", INFINITY),
                     left_in_control_groups());
  struct rlimit space;
  if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
    left =
        fmin(left, (double)space.rlim_cur - 1024 * figure_in("/proc/self", "status", "VmSize:", 0));
  const char *stated = g_getenv("SOMBENCH_MEMORY");
  double bytes = INFINITY;
  if (stated && !parse_number(stated, &bytes)) {
    notice_once("SOMBENCH_MEMORY is ignored: it takes a number of bytes, such as 8e9");
    bytes = INFINITY;
  }
  return fmax(fmin(left, bytes), 0);
}

bool memory_fits(double bytes, GError **error, const char *format, ...) {
  double left = bytes < NEGLIGIBLE_BYTES ? INFINITY : available();
  if (bytes <= left)
    return true;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *what = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return fail(error, "%s would take %.3g GB of memory, and this machine has %.3g GB available",
              what, bytes / 1e9, left / 1e9);
}
