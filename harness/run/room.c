#include "harness/run/room.h"

#include "harness/base/memory.h"
#include "harness/results/params.h"
#include "harness/run/budget.h"
#include "impl/core/grid.h"

/* The worker's, the probes', and the harness's own. */
enum { CODEBOOK_COPIES = 8 };
/* In batch, a row has a BMU in the engine, in a probe and in the harness. Online it has places in
 * the order, and sparse it has its start and what an engine keeps to prune it. */
enum { BYTES_A_DENSE_BATCH_ROW = 12, BYTES_A_ROW = 48 };

/* Beside the dense rows that the harness and the worker share, in their file. */
static int copies_of_dense_rows(const variant *chosen, const json_t *params, som_config config) {
  const variant *engine = variant_engine(chosen, params);
  bool cosine = config.metric == SOM_COSINE;
  bool scatters = chosen->engine_role != SOM_NO_ENGINE && integer_at(params, "ranks") > 1 &&
                  !text_is(params, "shards", "mapped");
  int in_worker =
      (scatters || engine->copies_rows) +
      (cosine && !engine->on_gpu && !(engine->takes_windows && config.algorithm == SOM_BATCH));
  /* The first codebook is made before that, from rows at unit length and without gaps. */
  bool in_start = (cosine || config.ignore_missing) &&
                  (text_is(params, "init", "random") || text_is(params, "init", "pca"));
  return MAX(in_worker, in_start);
}

bool training_fits(const variant *chosen, const json_t *params, const som_data *data,
                   bool with_rows, GError **error) {
  bool expanded = data->row_starts && !som_keeps_sparse(chosen, variant_engine(chosen, params),
                                                        text_or(params, "form", NULL));
  double rows = (double)data->rows, dims = (double)data->dims;
  double values =
      data->row_starts && !expanded ? 2 * (double)data->row_starts[data->rows] : rows * dims;
  som_config config = settings_config(params);
  double weights = (double)som_grid_nodes(config.grid) * dims;
  if (!data->row_starts)
    values *= copies_of_dense_rows(chosen, params, config) + with_rows;
  else if (config.metric == SOM_COSINE)
    values *= 2; /* the engine's copy at unit length */
  if (config.ignore_missing)
    weights *= 1.5; /* a count for each weight, in doubles, and room to smooth them */
  int bytes_a_row =
      !data->row_starts && config.algorithm == SOM_BATCH ? BYTES_A_DENSE_BATCH_ROW : BYTES_A_ROW;
  return memory_fits(sizeof(float) * (values + CODEBOOK_COPIES * weights) + bytes_a_row * rows,
                     error, "a %s map of %" PRId64 " x %" PRId64 " numbers%s",
                     text_at(params, "map"), data->rows, data->dims,
                     expanded ? ", which this variant makes dense," : "");
}

/* A variant that can be extrapolated from a few rows may never hold them all, and what an external
 * one holds is not known. */
bool cell_fits(const planned_cell *cell, const dataset *data, GError **reason) {
  const matrix *made = data->matrix;
  som_data held =
      made ? made->data : (som_data){.rows = data->about.rows, .dims = data->about.dims};
  if (!made && !matrix_fits(held.rows, held.dims, reason))
    return false;
  bool batch = text_is(cell->params, "algorithm", "batch");
  if (cell->variant->scales_rows && !cell->whole_epochs &&
      cell->policy == OVER_BUDGET_EXTRAPOLATE && isfinite(cell->budget) && batch)
    held.rows = MIN(held.rows, LEAST_SCALED_ROWS);
  /* A file's cached pages count as available. Without room for them, the clock would time the disk,
   * and only a cell that runs in windows says so. */
  bool with_rows = !made || (made->file && !(cell->variant->takes_windows && batch));
  return variant_is_external(cell->variant) ||
         training_fits(cell->variant, cell->params, &held, with_rows, reason);
}
