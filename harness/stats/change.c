#include "harness/stats/change.h"

#include "harness/stats/estimate.h"

#include <glib.h>
#include <math.h>

/* The largest k for which fewer than k heads in `count` tosses has a chance of alpha / 2 at most.
 */
static size_t sign_test_rank(size_t count, double alpha) {
  double tail = 0, tosses = (double)count;
  size_t rank = 0;
  for (; rank < count; rank++) {
    double heads = (double)rank;
    tail +=
        exp(lgamma(tosses + 1) - lgamma(heads + 1) - lgamma(tosses - heads + 1) - tosses * M_LN2);
    if (tail > alpha / 2)
      break;
  }
  return rank;
}

change change_paired(const double *base, const double *head, size_t count, double alpha) {
  g_autofree double *logs = g_new0(double, count + 1);
  for (size_t index = 0; index < count; index++)
    logs[index] = log(head[index] / base[index]);
  sort_numbers(logs, count);
  size_t rank = sign_test_rank(count, alpha);
  return (change){exp(median(logs, count)), rank ? exp(logs[rank - 1]) : 0,
                  rank ? exp(logs[count - rank]) : INFINITY};
}

change change_apart(const double *base, size_t base_count, const double *head, size_t head_count,
                    double alpha) {
  estimate ratio = estimate_ratio(estimate_geometric_mean(head, head_count),
                                  estimate_geometric_mean(base, base_count));
  double factor = estimate_factor_at(ratio, alpha);
  return isnan(factor) ? (change){ratio.value, 0, INFINITY}
                       : (change){ratio.value, ratio.value / factor, ratio.value * factor};
}

change_verdict change_judge(change found, double threshold) {
  if (found.ratio > 1 + threshold && found.low > 1)
    return CHANGE_SLOWER;
  if (found.ratio < 1 / (1 + threshold) && found.high < 1)
    return CHANGE_FASTER;
  return found.high < 1 + threshold ? CHANGE_SAME : CHANGE_INCONCLUSIVE;
}
