/* Times for ranks and GPUs that the machine lacks (docs/scaling.md). */
#ifndef HARNESS_REPORT_PROJECTION_H
#define HARNESS_REPORT_PROJECTION_H

#include "harness/report/figure.h"

/* `shard` is the metric as measured on one shard by one rank; messages are added to it. */
figure project(column of, const json_t *point, const char *metric, figure shard);

#endif
