#include "harness/run/no_card.h"

#include "harness/run/line.h"

/* A skip on other data would hide it, as it might one from a software renderer. */
static bool has_stored_result(run_order order, const planned_cell *cell, const dataset *data) {
  g_auto(cell_record) like = line_new(cell, data, order.host, NULL);
  const cell_record *stored = store_current(order.results, &like);
  return stored && stored->status != CELL_SKIPPED;
}

bool needs_no_data(run_order order, const planned_cell *cell, dataset *unmade) {
  dataset_shape shape;
  if (!cell->variant->on_gpu || *order.host->gpu || !dataset_inspect(cell->params, &shape, NULL) ||
      shape.real)
    return false;
  *unmade = (dataset){.about = {.name = intern(text_at(cell->params, "dataset")),
                                .checksum = "none",
                                .rows = integer_at(cell->params, "rows"),
                                .dims = integer_at(cell->params, "dims")}};
  const worker_description *description = NULL;
  return !has_stored_result(order, cell, unmade) &&
         pool_acquire(order.workers, cell->variant, cell->params, NULL, &description, NULL) ==
             OUTCOME_SKIPPED;
}
