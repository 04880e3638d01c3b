#include "harness/train/placer.h"

#include "harness/base/meter.h"
#include "harness/data/in_file.h"
#include "harness/experiment/keys.h"
#include "harness/results/params.h"
#include "harness/run/room.h"
#include "harness/run/training.h"
#include "harness/train/choice.h"
#include "harness/verify/oracle.h"
#include "impl/core/grid.h"
#include "impl/core/unit.h"
#include "impl/quality/quality.h"

/* Work is counted in terms of a distance. A core screens SMALL_JOB in under a second, and the
 * oracle takes about a twentieth of that over CHECK_WORK. */
#define SMALL_JOB 2e10
#define CHECK_WORK 5e7
#define MOST_SPAN_RATIO 0x1p32
enum { WORK_A_NODE = 4, WORK_A_ROW = 1000, WORK_A_SPARSE_TERM = 4 };
enum { LEAST_CHECKED_ROWS = 32, MOST_CHECKED_ROWS = 1024 };
enum { LEAST_TE_ROWS = 1000, USUAL_TE_ROWS = 10000, MOST_TE_ROWS = 100000 };
enum { LEAST_SLICE = 1024, MOST_SLICE = 1 << 18, PARALLEL_VALUES = 1 << 20 };

struct placer {
  placer_order order;
  json_t *settings; /* of a batch training, whose first search is the one wanted */
  som_config config;
  som_matcher *matcher;
  const char *const *engines; /* those that have not yet refused */
  const char *named[2];
};

/* Whether the user asked for an engine, by its name or by its options. */
static bool needs_engine(const placer *self) {
  return self->order.required || self->order.assignments;
}

placer *placer_new(placer_order order, GError **error) {
  g_autoptr(placer) self = g_new0(placer, 1);
  self->order = order;
  self->settings = json_pack("{s:[ff],s:i}", "radius", 1.0, 1.0, "epochs", 1);
  static const char *const kept[] = {"map", "grid", "toroid", "metric", "missing", "dims"};
  for (size_t index = 0; index < G_N_ELEMENTS(kept); index++)
    json_object_set(self->settings, kept[index], member(order.settings, kept[index]));
  option_fill(som_keys, self->settings);
  self->config = settings_config(self->settings);
  self->named[0] = order.required ? order.required->name : NULL;
  self->engines = order.required ? self->named : variants_by_speed(self->settings);
  som_error cause;
  self->matcher = som_matcher_new(self->config.metric, order.codebook, &cause);
  return self->matcher || fail_from(error, &cause) ? g_steal_pointer(&self) : NULL;
}

void placer_free(placer *self) {
  json_decref(self->settings);
  som_matcher_free(self->matcher);
  g_free(self);
}

void placement_clear(placement *self) {
  g_free(self->nodes);
  g_free(self->distances);
  *self = (placement){0};
}

static double work_a_row(const placer *self, const som_data *data) {
  double terms = data->row_starts ? WORK_A_SPARSE_TERM * (double)data->row_starts[data->rows] /
                                        (double)data->rows
                                  : (double)data->dims;
  return (double)self->order.codebook->rows * (terms + WORK_A_NODE) + WORK_A_ROW;
}

/* A copy of the rows that `picked` lists. */
static matrix *gather(const som_data *data, const GArray *picked) {
  int64_t entries = 0;
  for (guint index = 0; index < picked->len; index++)
    entries += som_data_row(data, g_array_index(picked, int64_t, index)).count;
  matrix *copy = g_new0(matrix, 1);
  copy->values = g_new(float, entries + 1);
  copy->columns = data->row_starts ? g_new(int32_t, entries + 1) : NULL;
  copy->row_starts = data->row_starts ? g_new0(int64_t, picked->len + 1) : NULL;
  copy->data = (som_data){picked->len, data->dims, copy->values, copy->row_starts, copy->columns};
  entries = 0;
  for (guint index = 0; index < picked->len; index++) {
    som_row row = som_data_row(data, g_array_index(picked, int64_t, index));
    memcpy(copy->values + entries, row.values, row.count * sizeof *row.values);
    if (copy->row_starts) {
      memcpy(copy->columns + entries, row.columns, row.count * sizeof *row.columns);
      copy->row_starts[index + 1] = entries + row.count;
    }
    entries += row.count;
  }
  return copy;
}

/* Called for the rows in order, so that the sum's digits do not depend on the cores. */
static void note_distance(placement *placed, int64_t row, double distance) {
  placed->distance_sum += distance;
  if (placed->distances)
    placed->distances[row] = distance;
}

/* Counts these rows towards TE. With `all`, they are the placement's own, and it gets their nodes.
 */
static bool match(const placer *self, const som_data *data, bool all, bool metered,
                  placement *placed, GError **error) {
  int64_t most = (int64_t)CLAMP(SMALL_JOB / work_a_row(self, data), LEAST_SLICE, MOST_SLICE);
  g_autofree som_match *matches = g_new(som_match, MIN(most, data->rows));
  for (int64_t first = 0; first < data->rows; first += most) {
    som_data slice = som_data_slice(data, first, MIN(most, data->rows - first));
    som_error cause;
    if (!som_match_rows(self->matcher, &slice, 0, matches, &cause))
      return fail_from(error, &cause);
    for (int64_t row = 0; row < slice.rows; row++) {
      bool counts = !som_row_is_empty(&self->config, &slice, row);
      placed->te_rows += counts;
      placed->apart += counts && som_match_is_apart(self->config.grid, matches[row]);
      if (all) {
        placed->nodes[first + row] = matches[row].best;
        note_distance(placed, first + row, matches[row].distance);
      }
    }
    if (metered)
      meter_count("row", first + slice.rows, data->rows);
  }
  return true;
}

static bool check_sample(const placer *self, const som_data *data, const int32_t *nodes,
                         som_distances distances, GError **error) {
  for (int64_t row = 0; row < data->rows; row++)
    if (nodes[row] < 0 || nodes[row] >= self->order.codebook->rows)
      return fail(error, "a row was placed at %d, which is not a node", nodes[row]);
  double work = work_a_row(self, data);
  g_autoptr(GArray) picked = oracle_sample(
      data->rows, work, fmin(CHECK_WORK, MOST_CHECKED_ROWS * work), LEAST_CHECKED_ROWS, 1);
  g_autoptr(matrix) sample = gather(data, picked);
  g_autofree int32_t *claimed = g_new(int32_t, picked->len);
  for (guint index = 0; index < picked->len; index++)
    claimed[index] = nodes[g_array_index(picked, int64_t, index)];
  g_auto(column_summary) columns = column_summary_new(&self->config, data);
  step_rules rules = {
      .config = &self->config, .data = &sample->data, .columns = &columns, .distances = distances};
  bool ok = check_search(&rules, self->order.codebook->values, claimed, &(step_findings){0}, error);
  if (!ok)
    g_prefix_error(error, "in a sample of %u placed rows: ", picked->len);
  return ok;
}

static outcome ask_worker(const placer *self, const variant *engine, const json_t *params,
                          process *worker, const dataset *data, int32_t *nodes, GError **error) {
  const som_data *codebook = self->order.codebook, *rows = &data->matrix->data;
  if (!training_fits(engine, params, rows, false, error))
    return OUTCOME_SKIPPED;
  training_start start = {.codebook =
                              matrix_corner(codebook, codebook->rows, codebook->dims, true, error)};
  g_autoptr(training) search = start.codebook
                                   ? training_from(self->order.workers, worker, engine, params,
                                                   data, start, self->order.scratch, error)
                                   : NULL;
  som_distances distances = SOM_BY_DIFFERENCES;
  outcome ran =
      search ? training_search(search, INFINITY, nodes, &distances, error) : OUTCOME_FAILED;
  if (ran != OUTCOME_OK)
    return ran;
  if (!check_sample(self, rows, nodes, distances, error))
    return OUTCOME_FAILED;
  if (needs_engine(self) || som_sample_confirms(self->matcher, rows, nodes))
    return OUTCOME_OK;
  fail(error, "float32 cannot tell these rows' nodes apart");
  return OUTCOME_SKIPPED;
}

static void measure_distances(const placer *self, const som_data *data, placement *placed) {
  g_autofree double *distances = g_new(double, MIN(data->rows, MOST_SLICE));
  for (int64_t first = 0; first < data->rows; first += MOST_SLICE) {
    int64_t count = MIN(data->rows - first, MOST_SLICE);
#pragma omp parallel for
    for (int64_t row = first; row < first + count; row++)
      distances[row - first] = som_node_distance(self->matcher, data, row, placed->nodes[row]);
    for (int64_t row = first; row < first + count; row++)
      note_distance(placed, row, distances[row - first]);
  }
}

/* An engine that lacks the options or cannot start is skipped, as it is in training. */
static outcome ask_engine(const placer *self, const variant *engine, const dataset *data,
                          placement *placed, GError **error) {
  g_autoptr(json_t) params = params_for(engine, self->settings, self->order.assignments, error);
  if (!params)
    return OUTCOME_SKIPPED;
  process *worker = NULL;
  const worker_description *description = NULL;
  outcome ran = OUTCOME_SKIPPED;
  if (pool_acquire(self->order.workers, engine, params, &worker, &description, error) ==
      OUTCOME_OK) {
    ran = ask_worker(self, engine, params, worker, data, placed->nodes, error);
    pool_release(self->order.workers, worker);
  }
  if (ran != OUTCOME_OK) {
    g_prefix_error(error, "%s: ", engine->name);
    return ran;
  }
  measure_distances(self, &data->matrix->data, placed);
  return OUTCOME_OK;
}

/* The last of the list is `serial`, which is slower than the search here, or the one named. */
static outcome ask_fastest_engine(placer *self, const dataset *data, placement *placed,
                                  GError **error) {
  for (; self->engines[1]; self->engines++) {
    const variant *engine = variant_find(*self->engines, NULL);
    outcome ran = engine->on_gpu && self->order.no_gpu
                      ? OUTCOME_SKIPPED
                      : ask_engine(self, engine, data, placed, error);
    if (ran != OUTCOME_SKIPPED)
      return ran;
    if (needs_engine(self))
      notice("%s; trying %s", (*error)->message, self->engines[1]);
    g_clear_error(error);
  }
  return needs_engine(self)
             ? ask_engine(self, variant_find(*self->engines, NULL), data, placed, error)
             : OUTCOME_SKIPPED;
}

/* Where TE would be taken from all the rows anyway, an engine saves nothing. */
static int64_t rows_for_te(const placer *self, const som_data *data) {
  double affordable = SMALL_JOB / work_a_row(self, data);
  if ((double)data->rows <= affordable)
    return data->rows;
  double wanted = fmax(affordable, CLAMP(10 * affordable, LEAST_TE_ROWS, USUAL_TE_ROWS));
  return MIN((int64_t)fmin(wanted, MOST_TE_ROWS), data->rows);
}

typedef struct {
  float least, most;
} extent;

static extent *extents_new(int64_t dims, bool with_zero) {
  extent *columns = g_new0(extent, dims);
  for (int64_t column = 0; !with_zero && column < dims; column++)
    columns[column] = (extent){INFINITY, -INFINITY};
  return columns;
}

/* In this order, a NaN loses. */
static void take_in(extent *column, float least, float most) {
  column->least = MIN(least, column->least);
  column->most = MAX(most, column->most);
}

/* Widens the extents to hold these rows, and returns the widest; or 1 if no column varies. */
static double widen(extent *columns, const som_data *data) {
#pragma omp parallel if (som_data_entries(data) > PARALLEL_VALUES)
  {
    g_autofree extent *own = extents_new(data->dims, false);
#pragma omp for nowait
    for (int64_t index = 0; index < data->rows; index++) {
      som_row row = som_data_row(data, index);
      for (int64_t entry = 0; entry < row.count; entry++)
        take_in(&own[som_row_column(row, entry)], row.values[entry], row.values[entry]);
    }
#pragma omp critical(extents)
    for (int64_t column = 0; column < data->dims; column++)
      take_in(&columns[column], own[column].least, own[column].most);
  }
  double widest = 0;
  for (int64_t column = 0; column < data->dims; column++)
    widest = fmax(widest, (double)columns[column].most - columns[column].least);
  return widest > 0 ? widest : 1;
}

/* The fast engines scale their float32 distances by the rows' range. A row of 1e37 would then make
 * the other rows' squares vanish, and rows that differ by 1e-20 would make them all overflow. */
static bool suits_float32(const placer *self, const som_data *rows) {
  g_autofree extent *both = extents_new(rows->dims, rows->row_starts);
  g_autofree extent *nodes = extents_new(rows->dims, false);
  double narrower = fmin(widen(both, rows), widen(nodes, self->order.codebook));
  return self->config.metric == SOM_COSINE ||
         widen(both, self->order.codebook) <= MOST_SPAN_RATIO * narrower;
}

static outcome find_nodes(placer *self, const dataset *data, bool metered, placement *placed,
                          GError **error) {
  const som_data *rows = &data->matrix->data;
  bool required = needs_engine(self);
  bool wanted = required || (!self->order.no_engine && rows_for_te(self, rows) < rows->rows);
  bool suited = wanted && suits_float32(self, rows);
  if (required && suited)
    return ask_fastest_engine(self, data, placed, error);
  if (required)
    notice_once("rows whose range is far from the nodes' are placed in float64, not by %s",
                self->order.required ? self->order.required->name : "an engine");
  outcome ran = suited ? ask_fastest_engine(self, data, placed, error) : OUTCOME_SKIPPED;
  if (ran != OUTCOME_SKIPPED)
    return ran;
  return match(self, rows, true, metered, placed, error) &&
                 check_sample(self, rows, placed->nodes, SOM_BY_DIFFERENCES, error)
             ? OUTCOME_OK
             : OUTCOME_FAILED;
}

outcome placer_place(placer *self, const dataset *data, bool metered, placement *placed,
                     GError **error) {
  const som_data *rows = &data->matrix->data;
  *placed =
      (placement){.rows = rows->rows,
                  .nodes = g_new0(int32_t, rows->rows),
                  .distances = self->order.keeps_distances ? g_new(double, rows->rows) : NULL};
  outcome ran = find_nodes(self, data, metered, placed, error);
  int64_t empty = 0;
#pragma omp parallel for reduction(+ : empty) if (som_data_entries(rows) > PARALLEL_VALUES)
  for (int64_t row = 0; row < rows->rows; row++)
    if (som_row_is_empty(&self->config, rows, row)) {
      placed->nodes[row] = NO_NODE;
      empty++;
    }
  placed->empty = empty;
  return ran != OUTCOME_OK || matrix_is_intact(data->matrix, error) ? ran : OUTCOME_FAILED;
}

void notice_empty_rows(int64_t count) {
  if (count)
    notice("%" PRId64 " row%s only zeros or missing values, and so no node", count,
           count == 1 ? " has" : "s have");
}

static int compare_rows(gconstpointer first, gconstpointer second) {
  int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
  return (a > b) - (a < b);
}

bool placer_sample_te(const placer *self, const som_data *data, placement *placed, GError **error) {
  if (placed->te_rows)
    return true;
  /* Rows are drawn among those that have a node, and gathered in order. */
  g_autoptr(GArray) picked =
      oracle_sample(data->rows - placed->empty, 1, 0, rows_for_te(self, data), 0);
  g_array_sort(picked, compare_rows);
  for (int64_t row = 0, seen = 0, next = 0; next < picked->len; row++)
    if (placed->nodes[row] != NO_NODE && g_array_index(picked, int64_t, next) == seen++)
      g_array_index(picked, int64_t, next++) = row;
  g_autoptr(matrix) sample = gather(data, picked);
  return match(self, &sample->data, false, true, placed, error);
}

static double u_height(const placer *self, int32_t node) {
  som_grid grid = self->config.grid;
  int32_t seen[10] = {node}, count = 1;
  double total = 0;
  for (int offset = 0; offset < 9; offset++) {
    int32_t row = (node / grid.width + offset / 3 - 1 + grid.height) % grid.height;
    int32_t other =
        row * grid.width + (node % grid.width + offset % 3 - 1 + grid.width) % grid.width;
    bool fresh = som_grid_quarters(grid, node, other) <= (grid.hex ? 4 : 8);
    for (int32_t index = 0; index < count; index++)
      fresh = fresh && seen[index] != other;
    if (!fresh)
      continue;
    seen[count++] = other;
    total += som_node_distance(self->matcher, self->order.codebook, node, other);
  }
  return count > 1 ? total / (count - 1) : 0;
}

double *placer_u_matrix(const placer *self) {
  int64_t nodes = self->order.codebook->rows;
  double *heights = g_new(double, nodes);
#pragma omp parallel for
  for (int64_t node = 0; node < nodes; node++)
    heights[node] = u_height(self, (int32_t)node);
  return heights;
}
