#include "harness/base/memory.h"

#include "impl/core/allowance.h"

#include <math.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Less is not worth a look at /proc: a plan asks once for each cell. */
#define NEGLIGIBLE_BYTES 1e6

static double available(void) {
  const char *stated = g_getenv("SOMBENCH_MEMORY");
  if (stated && !parse_number(stated, &(double){0}))
    notice_once("SOMBENCH_MEMORY is ignored: it takes a number of bytes, such as 8e9");
  return som_memory_left();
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

static double disk_bytes_left(const char *folder) {
  struct statvfs disk;
  return statvfs(folder, &disk) != 0 || disk.f_blocks == 0
             ? INFINITY
             : (double)(geteuid() ? disk.f_bavail : disk.f_bfree) * (double)disk.f_frsize;
}

bool disk_fits(double bytes, const char *folder, const char *what, GError **error) {
  double left = disk_bytes_left(folder);
  return bytes <= left || fail(error, "%s would take %.3g GB in %s, and its disk has %.3g GB free",
                               what, bytes / 1e9, folder, left / 1e9);
}
