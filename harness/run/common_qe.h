/* How soon a SOM reaches a QE that is the same for every column of a point
 * (docs/method.md#time-to-a-common-qe). */
#ifndef HARNESS_RUN_COMMON_QE_H
#define HARNESS_RUN_COMMON_QE_H

#include "harness/run/trial.h"

/* Fills a timed cell's `common_qe`. Falling short of it is no error: the cell gets the reason. */
outcome common_qe_measure(trial *self, GError **error);

#endif
