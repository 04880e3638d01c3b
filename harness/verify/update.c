#include "harness/verify/update.h"

#include "impl/core/data.h"

#include <float.h>
#include <math.h>
#include <omp.h>

#define UPDATE_TOLERANCE 1e-4
#define LENGTH_TOLERANCE 1e-5
enum { LEAST_NODES = 32, WEIGHT_COST = 20, ROWS_TOGETHER = 1024 };

/* The nodes that some row chose. Only they weigh on the others, and a large map has few of them. */
typedef struct {
  int64_t count;
  oracle_place *places;
  double *sums; /* for each, the sum of its rows and then their number */
  double *gaps; /* laid out alike: how many of them lack each column. NULL for complete data */
  oracle_weights weights;
} chosen_nodes;

static void chosen_nodes_clear(chosen_nodes *self) {
  g_free(self->places);
  g_free(self->sums);
  g_free(self->gaps);
  oracle_weights_clear(&self->weights);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(chosen_nodes, chosen_nodes_clear)

static void add_row(const check *self, int64_t index, chosen_nodes *chosen, int64_t start) {
  double factor = oracle_row_factor(self->rules->config, self->rules->data, index);
  if (factor == 0)
    return;
  som_row row = som_data_row(self->rules->data, index);
  for (int64_t entry = 0; entry < row.count; entry++)
    if (chosen->gaps && isnan(row.values[entry]))
      chosen->gaps[start + som_row_column(row, entry)]++;
    else
      chosen->sums[start + som_row_column(row, entry)] += row.values[entry] * factor;
  chosen->sums[start + self->dims]++;
}

/* A thread takes the rows of its own nodes, so each sum is in the order of the rows. Every thread
 * passes over all the BMUs, so it lists its rows without a branch, and then fetches them together.
 */
static void add_own_rows(const check *self, const int64_t *slots, chosen_nodes *chosen) {
  const int32_t *bmus = self->probe->bmus;
  int threads = omp_get_num_threads(), own = omp_get_thread_num();
  for (int64_t first = 0; first < self->step.count; first += ROWS_TOGETHER) {
    int64_t rows[ROWS_TOGETHER], count = 0, end = MIN(first + ROWS_TOGETHER, self->step.count);
    for (int64_t row = first; row < end; row++) {
      rows[count] = row;
      count += bmus[row] % threads == own;
    }
    for (int64_t index = 0; index < count; index++)
      __builtin_prefetch(som_data_row(self->rules->data, rows[index]).values);
    for (int64_t index = 0; index < count; index++)
      add_row(self, rows[index], chosen, (slots[bmus[rows[index]]] - 1) * (self->dims + 1));
  }
}

static chosen_nodes sum_by_bmu(const check *self) {
  const int32_t *bmus = self->probe->bmus;
  chosen_nodes chosen = {.places = g_new(oracle_place, MIN(self->nodes, self->step.count)),
                         .weights = oracle_weights_new(self->rules->config, self->step.radius)};
  g_autofree int64_t *slots = g_new0(int64_t, self->nodes); /* from 1 */
  for (int64_t index = 0; index < self->step.count; index++)
    if (!slots[bmus[index]]) {
      chosen.places[chosen.count] = oracle_place_of(self->rules->config->grid, bmus[index]);
      slots[bmus[index]] = ++chosen.count;
    }
  int64_t length = chosen.count * (self->dims + 1);
  chosen.sums = g_new0(double, length);
  chosen.gaps = self->rules->config->ignore_missing ? g_new0(double, length) : NULL;
#pragma omp parallel if (self->step.count * self->dims > PARALLEL_WORK)
  add_own_rows(self, slots, &chosen);
  return chosen;
}

/* Returns the length that it had. */
static double scale_to_unit(double *weights, int64_t dims) {
  double squared = 0;
  for (int64_t column = 0; column < dims; column++)
    squared += weights[column] * weights[column];
  for (int64_t column = 0; squared > 0 && column < dims; column++)
    weights[column] /= sqrt(squared);
  return sqrt(squared);
}

/* Scaling a short vector to unit length magnifies its errors: rows at +1 and -1 may leave a mean of
 * 1e-9 or of -1e-9, and both are right. So each `expect` returns a weight for the node's misses,
 * which undoes that. It is 1 by other metrics than cosine, and 0 if any direction would be right.
 */
static double expect_batch(const check *self, const chosen_nodes *chosen, int64_t node,
                           double *expected) {
  const som_config *config = self->rules->config;
  int64_t dims = self->dims;
  const float *before = self->probe->before + node * dims,
              *after = self->probe->after + node * dims;
  oracle_place place = oracle_place_of(config->grid, node);
  g_autofree double *by_column = chosen->gaps ? g_new0(double, dims) : NULL;
  double of_all_rows = 0;
  for (int64_t slot = 0; slot < chosen->count; slot++) {
    const double *sum = chosen->sums + slot * (dims + 1);
    double weight = oracle_weight_between(&chosen->weights, chosen->places[slot], place);
    for (int64_t column = 0; weight > 0 && column < dims; column++)
      expected[column] += weight * sum[column];
    for (int64_t column = 0; by_column && weight > 0 && column < dims; column++)
      by_column[column] += weight * (sum[dims] - chosen->gaps[slot * (dims + 1) + column]);
    of_all_rows += weight * sum[dims];
  }
  /* Within a factor of two of the limit, keeping a weight and moving it are both right. */
  bool node_unchanged = memcmp(before, after, dims * sizeof *before) == 0, undecided = false;
  for (int64_t column = 0; column < dims; column++) {
    double denominator = by_column ? by_column[column] : of_all_rows;
    bool unchanged = by_column ? before[column] == after[column] : node_unchanged;
    bool keeps = denominator < SOM_LEAST_DENOMINATOR * (unchanged ? 2 : 0.5);
    undecided |= by_column && !keeps && denominator < SOM_LEAST_DENOMINATOR * 2;
    expected[column] = keeps ? before[column] : expected[column] / denominator;
  }
  if (config->metric != SOM_COSINE)
    return 1;
  /* Once a node is scaled, it no longer shows which of its single weights were kept. */
  return undecided ? 0 : fmin(scale_to_unit(expected, dims), 1);
}

static double expect_online(const check *self, int64_t node, double *expected) {
  const som_config *config = self->rules->config;
  g_autofree float *values = g_new0(float, self->dims);
  double magnified = 1;
  for (int64_t column = 0; column < self->dims; column++)
    expected[column] = self->probe->before[node * self->dims + column];
  for (int64_t position = 0; position < self->step.count; position++) {
    double apart = oracle_grid_distance(config->grid, self->probe->bmus[position], node);
    double pull = self->step.rate * oracle_weight(config, self->step.radius, apart);
    double factor = oracle_row_factor(config, self->rules->data, row_at(self, position));
    if (pull == 0 || factor == 0)
      continue;
    som_data_expand(self->rules->data, row_at(self, position), values);
    for (int64_t column = 0; column < self->dims; column++)
      if (!isnan(values[column]))
        expected[column] = (1 - pull) * expected[column] + pull * values[column] * factor;
    if (config->metric == SOM_COSINE)
      magnified = fmax(magnified * (1 - pull), 1) / scale_to_unit(expected, self->dims);
  }
  return fmin(1 / magnified, 1);
}

/* An online step blends the old weights in, so they count towards a column's magnitude. */
static float *column_magnitudes(const check *self) {
  float *largest = g_memdup2(self->rules->columns->magnitudes, self->dims * sizeof *largest);
  for (int64_t node = 0; self->rules->config->algorithm == SOM_ONLINE && node < self->nodes; node++)
    for (int64_t column = 0; column < self->dims; column++)
      largest[column] =
          MAX(largest[column], fabsf(self->probe->before[node * self->dims + column]));
  return largest;
}

/* Among subnormals, a rounding is off by up to half of float32's smallest step, however small the
 * column is. An update rounds a weight up to twice, and by cosine also when the row and the node
 * are scaled. An online step is one update for each of its rows. */
static double subnormal_rounding(const check *self) {
  const som_config *config = self->rules->config;
  double updates = config->algorithm == SOM_ONLINE ? (double)self->step.count : 1;
  return updates * (config->metric == SOM_COSINE ? 2 : 1) * FLT_TRUE_MIN;
}

typedef struct {
  double share, expected;
  int64_t node, column;
} deviation;

static deviation node_deviation(const check *self, const chosen_nodes *chosen,
                                const float *magnitudes, int64_t node) {
  g_autofree double *expected = g_new0(double, self->dims);
  double weight = NAN;
  switch (self->rules->config->algorithm) {
  case SOM_BATCH:
    weight = expect_batch(self, chosen, node, expected);
    break;
  case SOM_ONLINE:
    weight = expect_online(self, node, expected);
    break;
  }
  deviation worst = {0};
  double allowed = subnormal_rounding(self);
  for (int64_t column = 0; column < self->dims; column++) {
    double found = self->probe->after[node * self->dims + column];
    double miss = weight * fabs(found - expected[column]) - allowed;
    /* An error in the length that a node is divided by is a share of each weight. */
    double size =
        magnitudes[column] + (self->rules->config->metric == SOM_COSINE ? fabs(found) : 0);
    if (miss > 0 && miss / size > worst.share)
      worst = (deviation){miss / size, expected[column], node, column};
  }
  return worst;
}

static bool check_lengths(const check *self, GError **error) {
  for (int64_t node = 0; node < self->nodes; node++) {
    const float *weights = self->probe->after + node * self->dims;
    double squared = 0;
#pragma omp simd reduction(+ : squared)
    for (int64_t column = 0; column < self->dims; column++)
      squared += (double)weights[column] * weights[column];
    if (fabs(sqrt(squared) - 1) > LENGTH_TOLERANCE)
      return fail(error, "wrong update: node %" PRId64 " has the length %.7g, and cosine needs 1",
                  node, sqrt(squared));
  }
  return true;
}

bool check_update(const check *self, step_findings *findings, GError **error) {
  if (self->rules->config->metric == SOM_COSINE && !check_lengths(self, error))
    return false;
  g_auto(chosen_nodes) chosen =
      self->rules->config->algorithm == SOM_BATCH ? sum_by_bmu(self) : (chosen_nodes){0};
  g_autofree float *magnitudes = column_magnitudes(self);
  double cost = (double)MIN(self->step.count, self->nodes) * (double)(self->dims + WEIGHT_COST);
  g_autoptr(GArray) sample = oracle_sample(self->nodes, cost, CHECK_WORK, LEAST_NODES,
                                           self->rules->seed + self->probe->index);
  g_autofree deviation *deviations = g_new(deviation, sample->len);
#pragma omp parallel for if (cost * sample->len > PARALLEL_WORK)
  for (guint index = 0; index < sample->len; index++)
    deviations[index] =
        node_deviation(self, &chosen, magnitudes, g_array_index(sample, int64_t, index));

  deviation worst = {0};
  for (guint index = 0; index < sample->len; index++)
    worst = deviations[index].share > worst.share ? deviations[index] : worst;
  findings->update_error = fmax(findings->update_error, worst.share);
  return worst.share <= UPDATE_TOLERANCE ||
         fail(error, "wrong update: node %" PRId64 ", column %" PRId64 " is %.7g, not %.7g",
              worst.node, worst.column, self->probe->after[worst.node * self->dims + worst.column],
              worst.expected);
}
