/* How much of a card's measured bandwidth and arithmetic a cell uses (docs/devices.md). */
#ifndef HARNESS_REPORT_CEILINGS_H
#define HARNESS_REPORT_CEILINGS_H

#include "harness/report/page.h"

/* `metric` is one of the shares, and `time` the cell's training seconds. Absent
 * unless the cell did all of its work on the machine's one GPU. */
figure ceiling_share(column of, const json_t *point, const char *metric, figure time);

/* A row for each machine that has ceilings; NULL if none has. */
table *ceilings_table(const json_t *machines);

#endif
