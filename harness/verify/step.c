#include "harness/verify/step.h"

#include "harness/verify/oracle.h"
#include "impl/core/data.h"

#include <math.h>
#include <omp.h>

#define UPDATE_TOLERANCE 1e-4
/* Operations that each half of a check may take before it samples. */
#define CHECK_WORK 2e8
enum { LEAST_ROWS = 256, LEAST_NODES = 32, WEIGHT_COST = 20 };

typedef struct {
  const step_rules *rules;
  const step_probe *probe;
  oracle_step step;
  int64_t nodes, dims;
} check;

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

static int64_t row_at(const check *self, int64_t position) {
  som_order order = self->rules->order;
  return self->rules->config->online ? order.rows[(self->step.position + position) % order.length]
                                     : position;
}

static double size_about_mean(const check *self, const float *values) {
  double size = 0;
  for (int64_t column = 0; column < self->dims; column++) {
    double difference = values[column] - self->rules->columns->means[column];
    size += difference * difference;
  }
  return size;
}

static double allowed_excess(const check *self, const oracle_space *space, int64_t row,
                             int64_t chosen, int64_t best) {
  double scale = oracle_distance(space, row, chosen);
  if (self->rules->centred) {
    g_autofree float *values = g_new0(float, self->dims);
    som_data_expand(space->data, row, values);
    scale = size_about_mean(self, values) +
            fmax(size_about_mean(self, space->codebook + chosen * self->dims),
                 size_about_mean(self, space->codebook + best * self->dims));
  } else if (self->rules->by_products) {
    som_row stored = som_data_row(space->data, row);
    scale = fmax(space->node_sizes[chosen], space->node_sizes[best]);
    for (int64_t entry = 0; entry < stored.count; entry++)
      scale += (double)stored.values[entry] * stored.values[entry];
  }
  return 0x1p-23 * (4 + sqrt((double)self->dims)) * scale;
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
#pragma omp parallel for if (sample->len >= LEAST_ROWS)
  for (guint index = 0; index < sample->len; index++)
    matches[index] = oracle_search(&space, row_at(self, g_array_index(sample, int64_t, index)));

  for (guint index = 0; index < sample->len; index++) {
    int64_t position = g_array_index(sample, int64_t, index), row = row_at(self, position);
    double excess = oracle_distance(&space, row, bmus[position]) - matches[index].distance;
    double allowed =
        excess == 0 ? 0 : allowed_excess(self, &space, row, bmus[position], matches[index].best);
    if (!(excess <= allowed))
      return fail(error,
                  "wrong BMU for row %" PRId64 ": node %d is %.3g further than node %" PRId64
                  ", and %.3g is allowed",
                  row, bmus[position], excess, matches[index].best, allowed);
    findings->rows++;
    findings->inexact_rows += excess > 0;
  }
  return true;
}

/* For each node, the sum of the rows that chose it, and then their number. A thread takes the rows
 * of its own nodes, so each sum is in the order of the rows. */
static double *sum_by_bmu(const check *self) {
  double *sums = g_new0(double, self->nodes *(self->dims + 1));
#pragma omp parallel if (self->step.count * self->dims > 1e6)
  for (int64_t index = 0, threads = omp_get_num_threads(), own = omp_get_thread_num();
       index < self->step.count; index++) {
    if (self->probe->bmus[index] % threads != own)
      continue;
    som_row row = som_data_row(self->rules->data, index);
    double *sum = sums + self->probe->bmus[index] * (self->dims + 1);
    for (int64_t entry = 0; entry < row.count; entry++)
      sum[som_row_column(row, entry)] += row.values[entry];
    sum[self->dims]++;
  }
  return sums;
}

static void expect_batch(const check *self, const double *sums, int64_t node, double *expected) {
  int64_t dims = self->dims;
  const float *before = self->probe->before + node * dims;
  double denominator = 0;
  memset(expected, 0, dims * sizeof *expected);
  for (int64_t bmu = 0; bmu < self->nodes; bmu++) {
    const double *sum = sums + bmu * (dims + 1);
    double weight =
        sum[dims] ? oracle_weight(self->rules->config, self->step.radius, bmu, node) : 0;
    for (int64_t column = 0; weight > 0 && column < dims; column++)
      expected[column] += weight * sum[column];
    denominator += weight * sum[dims];
  }
  /* Within a factor of two of the limit, keeping the weights and moving them are both right. */
  bool unchanged = memcmp(before, self->probe->after + node * dims, dims * sizeof *before) == 0;
  bool keeps = denominator < SOM_LEAST_DENOMINATOR * (unchanged ? 2 : 0.5);
  for (int64_t column = 0; column < dims; column++)
    expected[column] = keeps ? before[column] : expected[column] / denominator;
}

static void expect_online(const check *self, int64_t node, double *expected) {
  for (int64_t column = 0; column < self->dims; column++)
    expected[column] = self->probe->before[node * self->dims + column];
  for (int64_t position = 0; position < self->step.count; position++) {
    double pull = self->step.rate * oracle_weight(self->rules->config, self->step.radius,
                                                  self->probe->bmus[position], node);
    som_row row = som_data_row(self->rules->data, row_at(self, position));
    for (int64_t column = 0; column < self->dims; column++)
      expected[column] *= 1 - pull;
    for (int64_t entry = 0; entry < row.count; entry++)
      expected[som_row_column(row, entry)] += pull * row.values[entry];
  }
}

/* An online step blends the old weights in, so they count towards a column's magnitude. */
static float *column_magnitudes(const check *self) {
  float *largest = g_memdup2(self->rules->columns->magnitudes, self->dims * sizeof *largest);
  for (int64_t node = 0; self->rules->config->online && node < self->nodes; node++)
    for (int64_t column = 0; column < self->dims; column++)
      largest[column] =
          MAX(largest[column], fabsf(self->probe->before[node * self->dims + column]));
  return largest;
}

typedef struct {
  double share, expected;
  int64_t node, column;
} deviation;

static deviation node_deviation(const check *self, const double *sums, const float *magnitudes,
                                int64_t node) {
  g_autofree double *expected = g_new0(double, self->dims);
  if (sums)
    expect_batch(self, sums, node, expected);
  else
    expect_online(self, node, expected);
  deviation worst = {0};
  for (int64_t column = 0; column < self->dims; column++) {
    double miss = fabs(self->probe->after[node * self->dims + column] - expected[column]);
    if (miss > 0 && miss / magnitudes[column] > worst.share)
      worst = (deviation){miss / magnitudes[column], expected[column], node, column};
  }
  return worst;
}

static bool check_update(const check *self, step_findings *findings, GError **error) {
  g_autofree double *sums = self->rules->config->online ? NULL : sum_by_bmu(self);
  g_autofree float *magnitudes = column_magnitudes(self);
  double cost = (double)MIN(self->step.count, self->nodes) * (double)(self->dims + WEIGHT_COST);
  g_autoptr(GArray) sample = oracle_sample(self->nodes, cost, CHECK_WORK, LEAST_NODES,
                                           self->rules->seed + self->probe->index);
  g_autofree deviation *deviations = g_new(deviation, sample->len);
#pragma omp parallel for if (cost * sample->len > 1e6)
  for (guint index = 0; index < sample->len; index++)
    deviations[index] =
        node_deviation(self, sums, magnitudes, g_array_index(sample, int64_t, index));

  deviation worst = {0};
  for (guint index = 0; index < sample->len; index++)
    worst = deviations[index].share > worst.share ? deviations[index] : worst;
  findings->update_error = fmax(findings->update_error, worst.share);
  return worst.share <= UPDATE_TOLERANCE ||
         fail(error, "wrong update: node %" PRId64 ", column %" PRId64 " is %.7g, not %.7g",
              worst.node, worst.column, self->probe->after[worst.node * self->dims + worst.column],
              worst.expected);
}

bool check_step(const step_rules *rules, const step_probe *probe, step_findings *findings,
                GError **error) {
  check self = {rules, probe, oracle_schedule(rules->config, rules->data->rows, probe->index),
                (int64_t)rules->config->grid.width * rules->config->grid.height, rules->data->dims};
  bool ok = check_finite(probe->before, self.nodes, self.dims, error) &&
            check_finite(probe->after, self.nodes, self.dims, error) &&
            check_bmus(&self, findings, error) && check_update(&self, findings, error);
  if (!ok)
    g_prefix_error(error, "step %" PRId64 ": ", probe->index);
  return ok;
}
