/* The SOM as fast as a CPU allows (docs/cpu-fast.md). This file holds the hooks and the team
 * of threads. */
#include "impl/core/support.h"
#include "impl/cpu_fast/online.h"

#include <float.h>
#include <inttypes.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

/* With less work than this in an epoch, another thread is used only if it was asked for. */
#define LEAST_TERMS_A_THREAD 1e6

static const kernel_set *choose_kernels(const char *name) {
  static const kernel_set *const widest_first[] = {
#ifdef __x86_64__
      &som_avx512_kernels, &som_avx2_kernels,
#endif
      &som_portable_kernels, NULL};
  const kernel_set *const *set = widest_first;
  while (*set &&
         !((strcmp(name, "auto") == 0 || strcmp(name, (*set)->name) == 0) && (*set)->usable()))
    set++;
  return *set;
}

/* AMX only adds a search to the avx512 kernels. Linux is asked for it here only if it was named. */
static bool choose_instructions(cpu_fast *self, som_error *error) {
  const char *wanted = som_option_choice(&self->problem, "kernel_set");
  amx_search *amx = &self->amx;
  amx->forced = strcmp(wanted, "amx") == 0;
  self->kernels = choose_kernels(amx->forced ? "avx512" : wanted);
  if (amx->forced || (strcmp(wanted, "auto") == 0 && self->kernels == choose_kernels("avx512")))
    amx->kernels = amx_of_this_cpu();
  if (!self->kernels || (amx->forced && !amx->kernels))
    return som_unsupported(error, "this CPU%s has no %s", amx->forced ? " or this build" : "",
                           wanted);
  return !amx->forced || amx->kernels->acquire() ||
         som_unsupported(error, "Linux does not let this process use amx");
}

static void describe(const cpu_fast *self) {
  char windows[48] = "";
  if (cpu_has_windows(self))
    snprintf(windows, sizeof windows, ", in windows of %" PRId64 " rows", self->windows.rows);
  snprintf(self->facts->device, sizeof self->facts->device, "%d CPU thread%s (%s)%s",
           self->most_threads, self->most_threads > 1 ? "s" : "",
           self->amx.desks     ? "amx"
           : self->amx.kernels ? "avx512, amx available"
                               : self->kernels->name,
           windows);
}

static bool create(void **engine, const som_problem *problem, som_facts *facts, som_error *error) {
  cpu_fast *self = *engine = som_allocate(1, sizeof *self, error);
  if (!self || !som_fast_open(problem, &self->search, error))
    return false;
  self->problem = *problem;
  self->nodes = som_grid_nodes(problem->config.grid);
  self->dims = problem->dims;
  self->cosine = problem->config.metric == SOM_COSINE;
  self->facts = facts;
  if (!choose_instructions(self, error))
    return false;
  int offered = omp_get_max_threads();
  if (problem->cores && !getenv("OMP_NUM_THREADS"))
    offered = (int)som_min(offered, problem->cores);
  self->most_threads = (int)som_max(som_option_integer(problem, "threads", offered), 1);
  facts->oversubscribed = self->most_threads > omp_get_num_procs();
  describe(self);
  windows_plan(self);
  size_t bytes = (size_t)som_divide_up(self->nodes * self->dims, TILE) * sizeof(tile_line);
  self->codebook = aligned_alloc(sizeof(tile_line), bytes);
  return self->codebook ||
         som_fail(error, "out of host memory: %zu MiB more were needed", bytes >> 20);
}

static void release(void *engine) {
  cpu_fast *self = engine;
  windows_stop_reading(self);
  cpu_give_back(self);
  self->shadows = (shadow_search){0};
  self->online = (online_training){0};
  self->amx.desks = NULL;
}

static void destroy(void *engine) {
  release(engine);
  free(((cpu_fast *)engine)->codebook);
  free(engine);
}

static bool upload(void *engine, const som_data *data, som_error *error) {
  (void)error;
  cpu_fast *self = engine;
  windows_begin(self, data);
  self->surveyed = self->searched = self->exported = false;
  som_grid grid = self->problem.config.grid;
  int64_t entries = som_data_entries(data);
  double terms = (double)self->nodes *
                 (double)(entries + data->rows + self->dims * (grid.width + grid.height));
  self->threads = som_option_text(&self->problem, "threads", NULL)
                      ? self->most_threads
                      : (int)fmin(self->most_threads, ceil(terms / LEAST_TERMS_A_THREAD));
  return true;
}

static bool survey(void *engine, som_survey **found, som_error *error) {
  cpu_fast *self = engine;
  *found = &self->survey;
  self->surveyed = true;
  return cpu_survey(self, error);
}

/* Smoothing reads whole slabs, so a slab's room follows the last node. With gaps, the counts follow
 * that, laid out alike. */
static bool take_sums(cpu_fast *self, double **sums, som_error *error) {
  int64_t length = self->nodes * (self->dims + 1) + TILE;
  self->to_counts = self->has_gaps ? length : 0;
  return cpu_take(self, sums, self->to_counts + length, sizeof(double), error);
}

/* Only in such a column can a subnormal number be more than a rounding error. */
static bool has_tiny_column(const cpu_fast *self) {
  const float *extents = self->survey.extents;
  for (int64_t column = 0; column < self->dims; column++) {
    float magnitude = fmaxf(extents[column], extents[self->dims + column]);
    if (magnitude > 0 && magnitude < FLT_MIN / FLT_EPSILON)
      return true;
  }
  return false;
}

/* The first window is as long as any, so what is sized by it serves them all. */
static bool prepare_batch(cpu_fast *self, som_error *error) {
  int64_t rows = self->windows.all.rows;
  if (!cpu_take(self, &self->windows.bmus, rows, sizeof(int32_t), error))
    return false;
  windows_enter(self, 0);
  self->bmus = self->windows.bmus;
  bool ok = cpu_take(self, &self->movers, self->data.rows, sizeof(mover), error) &&
            take_sums(self, &self->sums, error) && cpu_prepare_moves(self, error) &&
            cpu_prepare_smoothing(self, error) &&
            (self->data.row_starts ? cpu_prepare_sparse : cpu_prepare_dense)(self, error);
  if (!ok)
    return false;
  describe(self); /* only now is it known whether AMX is used */
  self->flushes = !has_tiny_column(self);
  memset(self->bmus, 0xff, (size_t)rows * sizeof *self->bmus);
  return true;
}

static bool is_online(const cpu_fast *self) {
  return self->problem.config.algorithm == SOM_ONLINE;
}

static bool prepare(void *engine, som_error *error) {
  cpu_fast *self = engine;
  return (self->surveyed || cpu_survey(self, error)) &&
         cpu_take(self, &self->scales.rounders, self->dims, sizeof(double), error) &&
         cpu_take(self, &self->scales.columns, self->dims + 1, sizeof(som_fast_column), error) &&
         som_fast_choose_scales(&self->survey, self->dims, &self->scales, error) &&
         (is_online(self) ? online_prepare : prepare_batch)(self, error);
}

static void scale_nodes(cpu_fast *self) { /* together */
#pragma omp for schedule(static)
  for (int64_t node = 0; node < self->nodes; node++)
    self->kernels->unit_node(self->codebook + node * self->dims, self->dims);
}

static bool write_codebook(void *engine, const float *codebook, som_error *error) {
  (void)error;
  cpu_fast *self = engine;
  memcpy(self->codebook, codebook, (size_t)(self->nodes * self->dims) * sizeof *codebook);
  if (self->cosine) {
#pragma omp parallel num_threads(self->threads)
    scale_nodes(self);
  }
  return true;
}

static bool read_codebook(void *engine, float *codebook, som_error *error) {
  (void)error;
  cpu_fast *self = engine;
  if (self->online.map.tiles)
    online_read_codebook(self, codebook);
  else
    memcpy(codebook, self->codebook, (size_t)(self->nodes * self->dims) * sizeof *codebook);
  return true;
}

static bool read_bmus(void *engine, int32_t *bmus, int64_t count, som_error *error) {
  (void)error;
  cpu_fast *self = engine;
  online_finish(self);
  memcpy(bmus, is_online(self) ? self->online.bmus : self->windows.bmus,
         (size_t)count * sizeof *bmus);
  return true;
}

/* A difference is flushed before it is scaled. What that loses must stay far below block_floor. */
static bool search_may_flush(const cpu_fast *self) {
  return self->flushes && self->scales.scale <= 0x1p50F;
}

static void search_window(cpu_fast *self, const som_step *step, double *lap) {
  for (int64_t row = 0; !self->searched && self->empty_rows && row < self->data.rows; row++)
    self->bmus[row] = self->empty_rows[row] ? 0 : -1;
  self->mover_count = 0;
#pragma omp parallel num_threads(self->threads)
  {
    bool earlier = cpu_flush_subnormals(search_may_flush(self));
    (self->data.row_starts ? cpu_search_sparse : cpu_search_dense)(self);
#pragma omp master
    som_lap(step, SOM_PHASE_BMU, lap);
    if (self->keeps_sums)
      cpu_move_rows(self);
    cpu_flush_subnormals(earlier);
  }
  som_lap(step, self->keeps_sums ? SOM_PHASE_UPDATE : SOM_PHASE_BMU, lap);
}

static bool find_bmus(cpu_fast *self, const som_step *step, bool with_sums, som_error *error) {
  double lap = som_lap_start(step);
  windows_enter(self, 0);
  if (!self->data.row_starts && !cpu_plan_dense(self, error))
    return false;
  self->keeps_sums = with_sums;
  for (int64_t first = 0; first < self->windows.all.rows; first += self->windows.rows) {
    windows_enter(self, first);
    search_window(self, step, &lap);
  }
  self->searched = true;
  return true;
}

static bool search(void *engine, const som_step *step, som_error *error) {
  return find_bmus(engine, step, false, error);
}

static bool accumulate(void *engine, const som_step *step, som_error *error) {
  return find_bmus(engine, step, true, error);
}

/* The engine's own sums carry over to the next epoch, so the caller gets a copy. */
static bool export_sums(void *engine, som_sums *sums, som_error *error) {
  cpu_fast *self = engine;
  if (!self->exported && !take_sums(self, &self->shared_sums, error))
    return false;
  self->exported = true;
  *sums =
      (som_sums){SOM_FLOAT64, self->to_counts + self->nodes * (self->dims + 1), self->shared_sums};
  memcpy(self->shared_sums, self->sums, (size_t)sums->length * sizeof(double));
  return true;
}

static bool apply(void *engine, const som_step *step, som_error *error) {
  (void)error;
  cpu_fast *self = engine;
  double lap = som_lap_start(step);
#pragma omp parallel num_threads(self->threads)
  {
    bool earlier = cpu_flush_subnormals(self->flushes);
    cpu_smooth(self, self->exported ? self->shared_sums : self->sums, step->neighbourhood);
    if (self->cosine)
      scale_nodes(self);
    cpu_flush_subnormals(earlier);
  }
  som_lap(step, SOM_PHASE_UPDATE, &lap);
  return true;
}

static bool step_online(void *engine, const som_step *step, som_error *error) {
  (void)error;
  online_step(engine, step);
  return true;
}

static bool wait_for_steps(void *engine, som_error *error) {
  (void)error;
  online_finish(engine);
  return true;
}

const som_variant som_cpu_fast = {.create = create,
                                  .destroy = destroy,
                                  .upload = upload,
                                  .survey = survey,
                                  .prepare = prepare,
                                  .release = release,
                                  .write_codebook = write_codebook,
                                  .read_codebook = read_codebook,
                                  .read_bmus = read_bmus,
                                  .search = search,
                                  .accumulate = accumulate,
                                  .export_sums = export_sums,
                                  .apply = apply,
                                  .step = step_online,
                                  .wait = wait_for_steps};
