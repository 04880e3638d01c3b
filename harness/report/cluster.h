/* What a report shows of a group's `cluster`. */
#ifndef HARNESS_REPORT_CLUSTER_H
#define HARNESS_REPORT_CLUSTER_H

#include "harness/report/page.h"
#include "harness/results/results.h"

/* The job on each number of ranks; where each of its parts comes from; and how well the smaller
 * sizes that were measured foretell the largest. */
#define CLUSTER_TABLE_NAMES "cluster|cluster-parts|cluster-errors"

/* NULL if the group has no `cluster`, or the machines lack the cells for that table. */
table *cluster_table(const outline *experiment, const group_outline *group, machine_list machines,
                     const char *name);

/* The answer on each machine that has one, or an empty string. Interned. */
const char *cluster_sentence(const outline *experiment, const group_outline *group,
                             machine_list machines);

/* The sentence and the tables. */
void add_cluster(GArray *page, const outline *experiment, const group_outline *group,
                 machine_list machines);

#endif
