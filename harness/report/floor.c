#include "harness/report/floor.h"

#include "harness/results/params.h"
#include "impl/core/grid.h"

typedef struct {
  double flops, bytes; /* a second */
  double value_bytes;
} rates;

/* 60000 x 784 on 400 nodes is 3.8e10 operations, or 0.050 ms at 750 TFLOP/s. In float16 it is
 * 94 MB, or 0.029 ms at 3.2 TB/s. The floor is the longer. */
static hardware_floor floor_at(const cell_record *cell, rates best, const char *basis) {
  double values = (double)cell->data.rows * (double)cell->data.dims;
  double nodes = (double)som_grid_nodes(settings_config(cell->params).grid);
  return (hardware_floor){
      fmax(2 * values * nodes / best.flops, values * best.value_bytes / best.bytes), basis, NULL};
}

static hardware_floor no_floor(const char *reason) {
  return (hardware_floor){NAN, "", reason};
}

static hardware_floor card_floor(column of, const cell_record *cell) {
  const ceilings_record *measured = of.machine->ceilings;
  if (!measured)
    return no_floor("the card's ceilings were not measured");
  double flops = 0;
  size_t longest = 0;
  each (stated, of.group->float16_flops)
    if (strstr(measured->gpu, stated->card) && strlen(stated->card) >= longest)
      flops = stated->flops, longest = strlen(stated->card);
  if (!(flops > 0))
    return no_floor(interned("the experiment's `float16_flops` lacks %s", measured->gpu));
  return floor_at(cell, (rates){flops, measured->bytes_a_second, 2},
                  interned("The floor of %s is in float16: %.3g TFLOP/s, as the experiment states, "
                           "and %.3g TB/s, as measured.",
                           measured->gpu, flops / 1e12, measured->bytes_a_second / 1e12));
}

static hardware_floor cpu_floor(column of, const cell_record *cell) {
  const cpu_ceilings_record *measured = of.machine->cpu_ceilings;
  if (!measured || measured->cores != cell->provenance.cores)
    return no_floor("the CPU's ceilings were not measured on these cores");
  return floor_at(cell, (rates){measured->flops_a_second, measured->bytes_a_second, 4},
                  interned("The floor of %g cores of %s is in float32: %.0f GFLOP/s and %.0f GB/s, "
                           "as measured.",
                           measured->cores, measured->cpu, measured->flops_a_second / 1e9,
                           measured->bytes_a_second / 1e9));
}

hardware_floor floor_of(column of, const cell_record *cell) {
  if (cell->data.entries || settings_config(cell->params).algorithm != SOM_BATCH)
    return no_floor("only batch training on dense data has a floor");
  if (member(cell->params, "ranks") || cell->facts.partition)
    return no_floor("ranks and partitions have no floor");
  if (cell_ran_on_card(cell))
    return card_floor(of, cell);
  const som_descriptor *built_in = cell_descriptor(cell);
  return (built_in ? built_in->on_gpu : *cell->facts.device)
             ? no_floor("its device's ceilings were not measured")
             : cpu_floor(of, cell);
}
