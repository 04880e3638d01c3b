#include "harness/report/ceilings.h"

#include "harness/experiment/settings.h"
#include "impl/core/grid.h"

/* What the papers' methods cannot do without, in bytes or in operations. */
static double least_work(const json_t *params, bool bytes) {
  som_config config = settings_config(params);
  double rows = number_or(params, "rows", NAN), dims = number_or(params, "dims", NAN);
  double nodes = (double)som_grid_nodes(config.grid);
  if (config.online) {
    /* Each stimulus reads the codebook, and subtracts, squares and adds. */
    double stimuli =
        config.steps ? (double)(config.steps * config.stimuli) : (double)config.epochs * rows;
    return stimuli * nodes * dims * (bytes ? sizeof(float) : 3);
  }
  /* Two products, which each read the data; the rows x nodes matrix is written and read twice. */
  return (double)config.epochs * rows *
         (bytes ? sizeof(float) * (2 * dims + 4 * nodes) : 4 * nodes * dims);
}

figure ceiling_share(column of, const json_t *point, const char *metric, figure time) {
  const json_t *params = member(column_line(of, point), "params"),
               *ceilings = member(of.machine, "ceilings");
  if (time.absent || of.kind != COLUMN_MEASURED || !ceilings || !time.device ||
      member(params, "ranks") || !g_str_has_prefix(time.device, text_at(ceilings, "gpu")))
    return figure_absent("");
  bool bytes = strcmp(metric, "bandwidth_share") == 0;
  double ceiling = number_or(ceilings, bytes ? "bytes_a_second" : "flops_a_second", NAN);
  time.estimate.value = least_work(params, bytes) / time.estimate.value / ceiling;
  return time;
}
