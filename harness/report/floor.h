/* The least time that the hardware needs for a plain search (docs/devices.md#the-floor). */
#ifndef HARNESS_REPORT_FLOOR_H
#define HARNESS_REPORT_FLOOR_H

#include "harness/report/column.h"

typedef struct {
  double seconds;      /* an epoch */
  const char *basis;   /* a sentence on the rates that it comes from */
  const char *unknown; /* why there is no floor, or NULL */
} hardware_floor;

/* Of a measured column's ok cell. The texts are never freed. */
hardware_floor floor_of(column of, const cell_record *cell);

#endif
