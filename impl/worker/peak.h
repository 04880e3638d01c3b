/* The most memory that this process has had resident, mapped input files included. */
#ifndef SOM_WORKER_PEAK_H
#define SOM_WORKER_PEAK_H

#include <stdint.h>

/* Forgets earlier jobs. */
void som_peak_reset(void);
/* 0 where the system cannot tell this job's peak from an earlier one's. */
int64_t som_peak_bytes(void);

#endif
