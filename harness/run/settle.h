/* Thread pools spin for some milliseconds after their work. Left alone, the last variant's threads
 * or the checks' would take cores from the start of the next timed run. */
#ifndef HARNESS_RUN_SETTLE_H
#define HARNESS_RUN_SETTLE_H

#include <glib.h>

/* Waits, for a moment at most, until no thread of the process but the caller is running. */
void settle(GPid process);

#endif
