#ifndef HARNESS_REPORT_MACHINES_H
#define HARNESS_REPORT_MACHINES_H

#include "harness/report/page.h"
#include "harness/results/results.h"

/* The report's last section: what each machine is and what built its cells, and what differs. */
void add_machines(GArray *page, const results *all);

#endif
