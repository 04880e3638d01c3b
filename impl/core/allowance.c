#include "impl/core/allowance.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define GROUPS "/sys/fs/cgroup"

enum { LONGEST_TEXT = 8192 };

/* What follows the first `label` in a small file of the kernel's, or NULL. `text` is its room. */
static char *text_after(const char *folder, const char *name, const char *label, char *text) {
  char path[PATH_MAX + NAME_MAX];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "re");
  if (!file)
    return NULL;
  text[fread(text, 1, LONGEST_TEXT - 1, file)] = '\0';
  fclose(file);
  char *found = strstr(text, label);
  return found ? found + strlen(label) : NULL;
}

static double figure_in(const char *folder, const char *name, const char *label, double fallback) {
  char text[LONGEST_TEXT], *end = NULL;
  const char *start = text_after(folder, name, label, text);
  double figure = start ? strtod(start, &end) : 0;
  return start && end > start ? figure : fallback;
}

/* A limit may be on any group above this process's own. */
static double least_in_groups(double (*limit_of)(const char *folder)) {
  char text[LONGEST_TEXT], folder[PATH_MAX];
  const char *own = text_after("/proc/self", "cgroup", "0::/", text);
  snprintf(folder, sizeof folder, GROUPS "/%.*s", own ? (int)strcspn(own, "\n") : 0,
           own ? own : "");
  double least = INFINITY;
  for (; strlen(folder) >= strlen(GROUPS); *strrchr(folder, '/') = '\0')
    least = fmin(least, limit_of(folder));
  return least;
}

static double bytes_left(const char *folder) {
  return figure_in(folder, "memory.max", "", INFINITY) -
         figure_in(folder, "memory.stat", "anon ", 0);
}

/* The file has the microseconds that may be used, and those of the period. */
static double cores(const char *folder) {
  return figure_in(folder, "cpu.max", "", INFINITY) / figure_in(folder, "cpu.max", " ", 1);
}

/* `used` labels the line of the process's status that counts towards the limit. */
static double left_under(int resource, const char *used) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY
             ? (double)limit.rlim_cur - 1024 * figure_in("/proc/self", "status", used, 0)
             : INFINITY;
}

static double stated_bytes(void) {
  const char *stated = getenv("SOMBENCH_MEMORY");
  char *end = NULL;
  double bytes = stated ? strtod(stated, &end) : 0;
  return stated && end > stated && !*end ? bytes : INFINITY;
}

/* Both look at the first version of control groups too. */
double som_memory_left(void) {
  double in_groups = fmin(least_in_groups(bytes_left),
                          figure_in(GROUPS "/memory", "memory.limit_in_bytes", "", INFINITY) -
                              figure_in(GROUPS "/memory", "memory.stat", "total_rss ", 0));
  double in_process = fmin(left_under(RLIMIT_AS, "VmSize:"), left_under(RLIMIT_DATA, "VmData:"));
  double in_machine = 1024 * figure_in("/proc", "meminfo", "MemAvailable:", INFINITY);
  return fmax(fmin(fmin(in_groups, in_process), fmin(in_machine, stated_bytes())), 0);
}

double som_granted_cores(void) {
  double quota = figure_in(GROUPS "/cpu", "cpu.cfs_quota_us", "", -1);
  return fmin(least_in_groups(cores),
              quota > 0 ? quota / figure_in(GROUPS "/cpu", "cpu.cfs_period_us", "", 1) : INFINITY);
}
