/* Every code at every workload of some groups, best first. */
#ifndef HARNESS_REPORT_LEADERBOARD_H
#define HARNESS_REPORT_LEADERBOARD_H

#include "harness/report/page.h"
#include "harness/results/results.h"

/* One part of an experiment's `leaderboard`; NULL if none of its cells was measured. */
table *leaderboard_table(const outline *experiment, const board_outline *board,
                         machine_list machines);

/* Who leads on how many of that part's workloads, or an empty string. Interned. */
const char *leaderboard_sentence(const outline *experiment, const board_outline *board,
                                 machine_list machines);

/* The anchor of the experiment's leaderboard in a report. Interned. */
const char *leaderboard_anchor(const outline *experiment);

#endif
