#include "harness/verify/step.h"

#include "harness/verify/update.h"

#include <math.h>

enum { LEAST_ROWS = 256 };

bool check_finite(const float *codebook, int64_t nodes, int64_t dims, GError **error) {
  int finite = 1;
#pragma omp simd reduction(& : finite)
  for (int64_t index = 0; index < nodes * dims; index++)
    finite &= isfinite(codebook[index]) != 0;
  for (int64_t index = 0; !finite && index < nodes * dims; index++)
    if (!isfinite(codebook[index]))
      return fail(error, "the codebook is not finite: node %" PRId64 ", column %" PRId64 " is %s",
                  index / dims, index % dims, isnan(codebook[index]) ? "NaN" : "infinite");
  return true;
}

static bool check_bmus(const check *self, step_findings *findings, GError **error) {
  const int32_t *bmus = self->probe->bmus;
  for (int64_t position = 0; position < self->step.count; position++)
    if (bmus[position] < 0 || bmus[position] >= self->nodes)
      return fail(error, "the BMU of row %" PRId64 " is %d, which is not a node",
                  row_at(self, position), bmus[position]);

  g_auto(oracle_space) space =
      oracle_space_new(self->rules->config, self->rules->data, self->probe->before);
  g_autoptr(GArray) sample = oracle_sample(self->step.count, oracle_row_cost(&space), CHECK_WORK,
                                           LEAST_ROWS, self->rules->seed + self->probe->index);
  g_autofree oracle_match *matches = g_new(oracle_match, sample->len);
  g_autofree int64_t *rows = g_new(int64_t, sample->len);
  for (guint index = 0; index < sample->len; index++)
    rows[index] = row_at(self, g_array_index(sample, int64_t, index));
  oracle_search(&space, rows, sample->len, matches);

  double unseen = underflow_floor(&space, self->rules->columns);
  for (guint index = 0; index < sample->len; index++) {
    int64_t position = g_array_index(sample, int64_t, index), row = rows[index];
    double excess = oracle_distance(&space, row, bmus[position]) - matches[index].distance;
    double allowed = unseen;
    if (excess > unseen)
      allowed += rounding_bound(&space, self->rules->columns, self->rules->distances, row,
                                bmus[position], matches[index].best);
    if (!(excess <= allowed))
      return fail(error,
                  "wrong BMU for row %" PRId64 ": node %d is %.3g further than node %" PRId64
                  ", and %.3g is allowed",
                  row, bmus[position], excess, matches[index].best, allowed);
    findings->rows++;
    findings->inexact_rows += excess > unseen;
  }
  return true;
}

static check check_of(const step_rules *rules, const step_probe *probe) {
  return (check){rules, probe, oracle_schedule(rules->config, rules->data->rows, probe->index),
                 (int64_t)rules->config->grid.width * rules->config->grid.height,
                 rules->data->dims};
}

bool check_search(const step_rules *rules, const float *codebook, const int32_t *bmus,
                  step_findings *findings, GError **error) {
  step_probe probe = {.before = codebook, .bmus = bmus};
  check self = check_of(rules, &probe);
  return check_bmus(&self, findings, error);
}

bool check_step(const step_rules *rules, const step_probe *probe, step_findings *findings,
                GError **error) {
  check self = check_of(rules, probe);
  bool ok = check_finite(probe->before, self.nodes, self.dims, error) &&
            check_finite(probe->after, self.nodes, self.dims, error) &&
            check_bmus(&self, findings, error) && check_update(&self, findings, error);
  if (!ok)
    g_prefix_error(error, "step %" PRId64 ": ", probe->index);
  return ok;
}
