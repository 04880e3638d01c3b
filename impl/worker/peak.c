#include "impl/worker/peak.h"

#include <malloc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool was_reset;

void som_peak_reset(void) {
  malloc_trim(0);
  FILE *control = fopen("/proc/self/clear_refs", "we");
  was_reset = control && (fputs("5", control) >= 0) + (fclose(control) == 0) == 2;
}

int64_t som_peak_bytes(void) {
  static const char key[] = "VmHWM:";
  FILE *status = was_reset ? fopen("/proc/self/status", "re") : NULL;
  if (!status)
    return 0;
  int64_t kibibytes = 0;
  for (char line[256]; fgets(line, sizeof line, status);)
    if (strncmp(line, key, strlen(key)) == 0)
      kibibytes = strtoll(line + strlen(key), NULL, 10);
  fclose(status);
  return kibibytes * 1024;
}
