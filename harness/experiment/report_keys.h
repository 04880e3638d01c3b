/* The keys of an experiment file that say what a report shows, and sets against the paper. */
#ifndef HARNESS_EXPERIMENT_REPORT_KEYS_H
#define HARNESS_EXPERIMENT_REPORT_KEYS_H

#include "harness/config/option.h"

extern const option view_keys[], board_keys[], published_keys[], claim_keys[], why_keys[],
    selector_keys[], cluster_keys[], published_job_keys[];

#endif
