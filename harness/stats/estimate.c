#include "harness/stats/estimate.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

static int compare(const void *first, const void *second) {
  double a = *(const double *)first, b = *(const double *)second;
  return (a > b) - (a < b);
}

void sort_numbers(double *numbers, size_t count) {
  qsort(numbers, count, sizeof *numbers, compare);
}

double median(const double *samples, size_t count) {
  if (count == 0)
    return NAN;
  g_autofree double *sorted = g_memdup2(samples, count * sizeof *samples);
  sort_numbers(sorted, count);
  return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

double mean(const double *samples, size_t count) {
  double sum = 0;
  for (size_t index = 0; index < count; index++)
    sum += samples[index];
  return count ? sum / (double)count : NAN;
}

double standard_deviation(const double *samples, size_t count) {
  double centre = mean(samples, count), squares = 0;
  for (size_t index = 0; index < count; index++)
    squares += (samples[index] - centre) * (samples[index] - centre);
  return count > 1 ? sqrt(squares / (double)(count - 1)) : NAN;
}

/* P(|T| < t) where angle = atan(t / sqrt(freedom)): a finite series for whole degrees. */
static double student_within(double angle, int freedom) {
  double term = freedom % 2 ? cos(angle) : 1, sum = 0;
  for (int power = freedom % 2; power <= freedom - 2; power += 2) {
    sum += term;
    term *= cos(angle) * cos(angle) * (power + 1) / (power + 2);
  }
  return freedom % 2 ? (angle + sin(angle) * sum) * M_2_PI : sin(angle) * sum;
}

double student_bound(int freedom, double alpha) {
  double low = 0, high = M_PI_2;
  for (int halving = 0; halving < 50; halving++) {
    double middle = (low + high) / 2;
    if (student_within(middle, freedom) < 1 - alpha)
      low = middle;
    else
      high = middle;
  }
  return sqrt(freedom) * tan(low);
}

estimate estimate_geometric_mean(const double *samples, size_t count) {
  g_autofree double *logs = g_new0(double, count + 1);
  for (size_t index = 0; index < count; index++)
    logs[index] = log(samples[index]);
  return (estimate){exp(mean(logs, count)), standard_deviation(logs, count) / sqrt((double)count),
                    (double)count - 1};
}

/* A median varies up to sqrt(pi/2) times as much as a mean. */
estimate estimate_median(const double *samples, size_t count) {
  estimate centre = estimate_geometric_mean(samples, count);
  return (estimate){median(samples, count), sqrt(M_PI_2) * centre.log_error, centre.freedom};
}

estimate estimate_given(double value) {
  return (estimate){value, NAN, 0};
}

/* Welch's degrees of freedom. */
estimate estimate_ratio(estimate above, estimate below) {
  double a = above.log_error * above.log_error, b = below.log_error * below.log_error;
  double freedom = (a + b) * (a + b) / (a * a / above.freedom + b * b / below.freedom);
  return (estimate){above.value / below.value, sqrt(a + b), freedom};
}

double estimate_factor_at(estimate of, double alpha) {
  int freedom = (int)fmin(fmax(of.freedom + 1e-9, 1), 1000);
  return exp(student_bound(freedom, alpha) * of.log_error);
}

double estimate_factor(estimate of) {
  return estimate_factor_at(of, 0.05);
}
