/* What a report rests on: the cells that were measured, and those that were not. */
#ifndef HARNESS_REPORT_COVERAGE_H
#define HARNESS_REPORT_COVERAGE_H

#include "harness/results/results.h"

/* Whether any machine has a cell of it. If none has, that is said once, and not for each. */
bool group_was_run(const group_outline *group, machine_list machines);

/* These sentences are interned, and empty where there is nothing to say. */

/* How many cells were measured and checked, and how many of them are in doubt. */
const char *measured_sentence(outline_list experiments, machine_list machines);
/* How many failed, and why. */
const char *failed_sentence(outline_list experiments, machine_list machines);
/* How many were skipped or not run, and the commonest reason. */
const char *unmeasured_sentence(outline_list experiments, machine_list machines);
/* Its cells and its largest speedup; "nothing was measured" if it has no ok cell. */
const char *experiment_sentence(const outline *experiment, machine_list machines);

#endif
