#ifndef HARNESS_EXPERIMENT_CLUSTER_CHECK_H
#define HARNESS_EXPERIMENT_CLUSTER_CHECK_H

#include "harness/config/document.h"
#include "harness/experiment/plan.h"

/* Whether a group's `cluster`, if it has one, can be projected from the cells that it planned. */
bool check_cluster(const plan *planned, const document *source, const group_outline *group,
                   GError **error);

#endif
