/* The energy of a run, from the counters of its card and of the CPU (docs/devices.md#energy). */
#ifndef HARNESS_RUN_ENERGY_H
#define HARNESS_RUN_ENERGY_H

#include "harness/results/quantity.h"
#include "harness/run/process.h"

/* Makes one run, and gives its own seconds, without the handing over. */
typedef outcome metered_run(void *context, double *seconds, GError **error);

/* Fills a timed cell's `energy`: the idle power, then a figure from a window of runs for each of a
 * few `repeats`. What cannot be counted is no error: the cell gets the reason. With no counter at
 * all, no run is made. */
outcome energy_measure(cell_record *cell, int repeats, metered_run *run, void *context,
                       GError **error);

#endif
