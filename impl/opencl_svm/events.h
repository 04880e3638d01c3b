/* Kernel times from profiling events. */
#ifndef SOM_OPENCL_EVENTS_H
#define SOM_OPENCL_EVENTS_H

#include "impl/opencl_svm/device.h"

/* The seconds in which at least one of these finished commands ran, so that kernels which overlap
 * are not counted twice. `count` is at most twice SOM_MAX_STIMULI. */
double som_cl_busy_seconds(const cl_event *events, int64_t count);

#endif
