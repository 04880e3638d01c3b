#include "harness/train/meter.h"

#include "impl/core/support.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define SECONDS_BETWEEN_LINES 5.0
#define ERASE_LINE "\r\033[K"

void meter_show(int64_t done, int64_t total, void *pointer) {
  meter *self = pointer;
  bool terminal = isatty(STDERR_FILENO);
  double now = som_clock();
  if (done < 1 || done > total ||
      (!terminal && self->shown > 0 && now < self->shown + SECONDS_BETWEEN_LINES))
    return;
  double left = ceil((now - self->start) / (double)done * (double)(total - done));
  fprintf(stderr, "%s%s %" PRId64 " of %" PRId64 "; about %.0f %s left%s",
          terminal ? ERASE_LINE : "", self->unit, done, total, left < 120 ? left : left / 60,
          left < 120 ? "s" : "min", terminal ? "" : "\n");
  self->shown = now;
  self->line_open = terminal;
}

void meter_close(meter *self) {
  if (self->line_open)
    fputs(ERASE_LINE, stderr);
  self->line_open = false;
}
