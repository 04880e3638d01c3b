/* Whether a time changed: a ratio of head to base, with an interval of confidence 1 - alpha. */
#ifndef HARNESS_STATS_CHANGE_H
#define HARNESS_STATS_CHANGE_H

#include <stddef.h>

/* With too few samples for that confidence, the interval runs from 0 to infinity. */
typedef struct {
  double ratio, low, high;
} change;

/* Runs made in pairs: the median ratio, and the sign test's interval, which assumes nothing about
 * the noise. */
change change_paired(const double *base, const double *head, size_t count, double alpha);

/* Runs made apart: Welch's t on the logarithms. A rank test on a handful of samples could never
 * reach the confidence that many cells ask for. */
change change_apart(const double *base, size_t base_count, const double *head, size_t head_count,
                    double alpha);

typedef enum { CHANGE_SAME, CHANGE_FASTER, CHANGE_SLOWER, CHANGE_INCONCLUSIVE } change_verdict;

/* Slower or faster needs the ratio past the threshold (0.05 for 5%) and an interval that excludes
 * 1. Same needs the interval to exclude a slowdown of the threshold. */
change_verdict change_judge(change found, double threshold);

#endif
