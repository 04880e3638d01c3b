/* Medians and their ratios, with 95% intervals. Times vary by factors, so errors are kept on the
 * log scale, where those of a ratio simply add. */
#ifndef HARNESS_STATS_ESTIMATE_H
#define HARNESS_STATS_ESTIMATE_H

#include <stddef.h>

typedef struct {
  double value;
  double log_error; /* the standard error of log(value); NaN when there is no way to know */
  double freedom;   /* its degrees of freedom */
} estimate;

void sort_numbers(double *numbers, size_t count);
double median(const double *samples, size_t count);
double mean(const double *samples, size_t count);
/* The sample standard deviation; NaN for fewer than two. */
double standard_deviation(const double *samples, size_t count);

/* The t that Student's distribution exceeds, on either side, with a chance of `alpha`. */
double student_bound(int freedom, double alpha);

estimate estimate_geometric_mean(const double *samples, size_t count);
estimate estimate_median(const double *samples, size_t count);
/* A figure that comes with no samples. */
estimate estimate_given(double value);
estimate estimate_ratio(estimate above, estimate below);

/* The 95% interval is value / factor to value * factor. NaN when there is none. */
double estimate_factor(estimate of);
/* Likewise, at a confidence of 1 - alpha. */
double estimate_factor_at(estimate of, double alpha);

#endif
