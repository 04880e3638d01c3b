/* The data and the first codebooks that the conformance suite's cases name. */
#ifndef HARNESS_CHECK_CASE_FILES_H
#define HARNESS_CHECK_CASE_FILES_H

#include "harness/base/base.h"

/* Each kind is a file KIND.npy, and one with gaps, KIND-gaps.npy. NULL ends each list. */
extern const char *const hard_files[], *const extreme_files[];

bool write_case_files(const char *folder, GError **error);

#endif
