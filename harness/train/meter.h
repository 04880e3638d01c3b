/* A training's progress on standard error: one line that changes on a terminal, and elsewhere a new
 * line every few seconds. */
#ifndef HARNESS_TRAIN_METER_H
#define HARNESS_TRAIN_METER_H

#include "harness/base/base.h"

typedef struct {
  const char *unit; /* epoch or step */
  double start, shown;
  bool line_open;
} meter;

/* A listener for process_listen. */
void meter_show(int64_t done, int64_t total, void *pointer);
void meter_close(meter *self);

#endif
