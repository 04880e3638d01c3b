/* What the CPU can do at best, measured. */
#ifndef HARNESS_RUN_CPU_CEILINGS_H
#define HARNESS_RUN_CPU_CEILINGS_H

#include "harness/results/run_file.h"

/* Sets the two rates for its `cores`. It takes about half a second, and needs x86-64 with AVX2 and
 * FMA. */
bool cpu_ceilings_measure(cpu_ceilings_record *ceilings, GError **error);

#endif
