#include "harness/cards/epochs.h"

#include "harness/report/figure.h"
#include "harness/results/params.h"
#include "impl/core/grid.h"

static double for_an_epoch(cell_reading *read, const cell_record *cell) {
  return quantity_value(&(quantity){.read = read}, cell) / number_or(cell->params, "epochs", NAN);
}

static epoch_work work_in(const cell_record *cell) {
  return (epoch_work){
      for_an_epoch(read_papers_operations, cell), for_an_epoch(read_papers_bytes, cell),
      (double)cell->data.rows * (double)som_grid_nodes(settings_config(cell->params).grid)};
}

epoch_work work_of(json_t *params) {
  return work_in(&(cell_record){
      .variant = "cublas",
      .params = params,
      .data = {.rows = integer_at(params, "rows"), .dims = integer_at(params, "dims")}});
}

/* With `zero_copy` the link to the host takes part, and a run on fewer rows is another shape. */
bool is_plain_cublas(const cell_record *cell) {
  return cell_is_ok(cell) && g_str_equal(cell->variant, "cublas") && !*cell->suspect &&
         !flag_at(cell->params, "zero_copy") && !member(cell->params, "chunk_rows") &&
         !text_is(cell->params, "codebook", "packed") &&
         (!cell->extrapolated || cell->extrapolated_from.rows == cell->data.rows);
}

epoch_list epochs_on(const machine *host, int64_t partition) {
  epoch_list epochs = {0};
  each (key, *host->keys) {
    const cell_record *cell = machine_cell(host, *key);
    if (!is_plain_cublas(cell) || cell->facts.partition != partition)
      continue;
    timed_epoch epoch = {cell, work_in(cell),
                         quantity_value(&quantity_computation, cell) /
                             number_or(cell->params, "epochs", NAN),
                         figure_marks(cell, &quantity_computation) & (MARK_STALE | MARK_THROTTLED)};
    if (isnormal(epoch.seconds) && epoch.seconds > 0 && epoch.work.operations > 0)
      list_add(&epochs, epoch);
  }
  return epochs;
}
