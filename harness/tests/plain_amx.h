/* cpu-fast's AMX kernels, built to run on any CPU. */
#ifndef HARNESS_TESTS_PLAIN_AMX_H
#define HARNESS_TESTS_PLAIN_AMX_H

#include "impl/cpu_fast/amx_kernels.h"

extern const amx_kernels plain_amx;

#endif
