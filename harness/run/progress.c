#include "harness/run/progress.h"

#include "harness/stats/samples.h"
#include "impl/core/support.h"

static char *time_left(const progress *self) {
  guint waiting = self->total - self->done;
  if (!waiting)
    return g_strdup("");
  int seconds = (int)ceil((som_clock() - self->start) / self->done * waiting);
  return seconds < 120 ? g_strdup_printf("; about %d s left", seconds)
                       : g_strdup_printf("; about %d min left", (seconds + 30) / 60);
}

static char *time_taken(const json_t *line) {
  double seconds = samples_median(member(line, "samples")).value;
  return isnan(seconds)
             ? g_strdup("not timed")
             : g_strdup_printf("%.4g s, %s", seconds,
                               flag_at(line, "extrapolated") ? "extrapolated" : "measured");
}

void progress_report(const progress *self, const planned_cell *cell, const json_t *line) {
  g_autofree char *left = time_left(self);
  if (text_is(line, "status", "skipped")) {
    notice_once("skipping %s cells: %s", cell->variant->name, text_at(line, "reason"));
  } else if (text_is(line, "status", "ok")) {
    g_autofree char *time = time_taken(line);
    notice("[%u/%u] %s: %s%s, on %s %s data%s", self->done, self->total, cell->title, time,
           flag_at(line, "unverified") ? ", unverified" : "", text_at(member(line, "data"), "form"),
           flag_at(member(line, "data"), "real") ? "real" : "stand-in", left);
  } else {
    notice("[%u/%u] %s: %s: %s%s", self->done, self->total, cell->title, text_at(line, "status"),
           text_at(line, "reason"), left);
  }
}
