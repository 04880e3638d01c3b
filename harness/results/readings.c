#include "harness/results/readings.h"

#include "harness/results/params.h"
#include "impl/core/grid.h"
#include "impl/core/names.h"
#include "impl/registry/descriptors.h"

static void add_known(number_list *values, double value) {
  if (!isnan(value))
    list_add(values, value);
}

void read_seconds(const reading_request *from, number_list *values) {
  each (seconds, from->cell->samples)
    list_add(values, *seconds);
}

void read_train_seconds(const reading_request *from, number_list *values) {
  each (seconds, from->cell->train_samples)
    list_add(values, *seconds);
}

void read_cold_seconds(const reading_request *from, number_list *values) {
  each (seconds, from->cell->cold_samples)
    list_add(values, *seconds);
}

void read_epoch_seconds(const reading_request *from, number_list *values) {
  double epochs = number_or(from->cell->params, "epochs", 0);
  each (seconds, from->cell->train_samples)
    add_known(values, epochs > 0 ? *seconds / epochs : NAN);
}

/* The sum of the phases, for each run. */
void read_phases(const reading_request *from, number_list *values) {
  for (size_t run = 0;; run++) {
    double sum = 0;
    each (phase, from->cell->phases)
      if (run < phase->seconds.count && som_name_position(from->phases, phase->name) >= 0)
        sum += phase->seconds.items[run];
    if (!(sum > 0))
      return;
    list_add(values, sum);
  }
}

void read_qe(const reading_request *from, number_list *values) {
  add_known(values, from->cell->qe);
}

void read_te(const reading_request *from, number_list *values) {
  add_known(values, from->cell->te);
}

void read_wrong_nodes(const reading_request *from, number_list *values) {
  wrong_node_count count = from->cell->wrong_nodes;
  if (count.rows > 0)
    list_add(values, (double)count.wrong / (double)count.rows);
}

const char *wrong_nodes_remark(const cell_record *cell) {
  if (cell->wrong_nodes.rows == 0)
    return cell_was_asked_for_nodes(cell) ? cell->wrong_nodes.unavailable
                                          : "its wrong nodes were not counted";
  if (cell->wrong_nodes.rows == cell->data.rows)
    return "Wrong nodes without the mark r are of every row.";
  return interned("Rows judged for wrong nodes: %" PRId64 " of %" PRId64 ", for %s on a %s map.",
                  cell->wrong_nodes.rows, cell->data.rows, cell->data.name,
                  text_at(cell->params, "map"));
}

void read_qe_seconds(const reading_request *from, number_list *values) {
  each (seconds, from->cell->common_qe.samples)
    list_add(values, *seconds);
}

void read_qe_epochs(const reading_request *from, number_list *values) {
  if (from->cell->common_qe.samples.count)
    list_add(values, (double)from->cell->common_qe.epochs);
}

static bool ran_on_all_rows(const cell_record *cell) {
  int64_t rows = cell->extrapolated_from.rows;
  return !rows || rows >= cell->data.rows;
}

/* A sparse value goes with its column. A run on fewer rows uploads only those, and a run on the
 * CPU uploads nothing. */
void read_upload_rate(const reading_request *from, number_list *values) {
  if (!cell_ran_on_card(from->cell))
    return;
  const cell_data *data = &from->cell->data;
  double words = data->form == FORM_SPARSE ? 2 * (double)data->entries
                                           : (double)data->rows * (double)data->dims;
  number_list uploads = cell_phase(from->cell, "upload");
  each (seconds, uploads)
    if (*seconds > 0 && ran_on_all_rows(from->cell))
      list_add(values, sizeof(float) * words / *seconds);
}

/* A run on fewer rows says nothing of the memory for all of them. */
static void add_memory(const cell_record *cell, int64_t bytes, number_list *values) {
  if (bytes > 0 && ran_on_all_rows(cell))
    list_add(values, (double)bytes);
}

void read_host_memory(const reading_request *from, number_list *values) {
  add_memory(from->cell, from->cell->peak_bytes.host, values);
}

void read_device_memory(const reading_request *from, number_list *values) {
  add_memory(from->cell, from->cell->peak_bytes.device, values);
}

void read_gpu_joules(const reading_request *from, number_list *values) {
  each (joules, from->cell->energy.gpu.joules)
    list_add(values, *joules);
}

void read_cpu_joules(const reading_request *from, number_list *values) {
  each (joules, from->cell->energy.cpu.joules)
    list_add(values, *joules);
}

static double joules_in_window(const counted_energy *counter, size_t window) {
  return window < counter->joules.count ? counter->joules.items[window] : 0;
}

/* The CPU's part alone would pass for the energy of a run on a card. */
void read_joules(const reading_request *from, number_list *values) {
  const cell_energy *energy = &from->cell->energy;
  if (*energy->gpu.unavailable)
    return;
  for (size_t window = 0; window < MAX(energy->gpu.joules.count, energy->cpu.joules.count);
       window++)
    list_add(values,
             joules_in_window(&energy->gpu, window) + joules_in_window(&energy->cpu, window));
}

void read_idle_watts(const reading_request *from, number_list *values) {
  const cell_energy *energy = &from->cell->energy;
  double watts = fmax(energy->gpu.idle_watts, 0) + fmax(energy->cpu.idle_watts, 0);
  if (watts > 0 && !*energy->gpu.unavailable)
    list_add(values, watts);
}

static const char *counter_remark(const counted_energy *counter, const char *what,
                                  const char *through) {
  return counter->joules.count   ? interned("%s is counted, through %s", what, through)
         : *counter->unavailable ? interned("%s is not counted (%s)", what, counter->unavailable)
                                 : "";
}

const char *energy_remark(const cell_record *cell) {
  const cell_energy *energy = &cell->energy;
  const char *gpu = counter_remark(&energy->gpu, "the card", "NVML");
  return interned("Energy on %s: %s%s%s.",
                  *gpu && *cell->provenance.gpu ? cell->provenance.gpu : cell->provenance.cpu, gpu,
                  *gpu ? "; " : "", counter_remark(&energy->cpu, "the CPU", "RAPL"));
}

typedef struct {
  double bytes, operations;
} work;

/* What the papers' methods cannot do without. */
static work papers_work(const cell_record *cell) {
  const som_descriptor *ran = cell_descriptor(cell);
  if (!ran)
    return (work){NAN, NAN};
  som_config config = settings_config(cell->params);
  if (som_adapts(ran, config.algorithm))
    return (work){NAN, NAN};
  double rows = (double)cell->data.rows, dims = (double)cell->data.dims;
  double nodes = (double)som_grid_nodes(config.grid), passed = (double)config.epochs * rows;
  if (config.algorithm == SOM_ONLINE) {
    /* Each stimulus reads the codebook, and subtracts, squares and adds. */
    double stimuli = config.steps ? (double)config.steps * (double)config.stimuli : passed;
    return (work){stimuli * nodes * dims * sizeof(float), stimuli * nodes * dims * 3};
  }
  /* Two products, which each read the data; the rows x nodes matrix is written and read twice. */
  return (work){passed * sizeof(float) * (2 * dims + 4 * nodes), passed * 4 * nodes * dims};
}

/* One yardstick for every batch method: each epoch reads the data once, in the form that it was
 * given, and compares every row with every node. A method that prunes does less. */
static work plain_work(const cell_record *cell) {
  som_config config = settings_config(cell->params);
  if (config.algorithm == SOM_ONLINE)
    return (work){NAN, NAN};
  double dims = (double)cell->data.dims, nodes = (double)som_grid_nodes(config.grid);
  bool sparse = cell->data.form == FORM_SPARSE;
  double stored = sparse ? (double)cell->data.entries : (double)cell->data.rows * dims;
  double words = stored * (sparse ? 2 : 1) + nodes * dims, epochs = (double)config.epochs;
  return (work){epochs * sizeof(float) * words, epochs * 2 * stored * nodes};
}

void read_papers_bytes(const reading_request *from, number_list *values) {
  add_known(values, papers_work(from->cell).bytes);
}

void read_papers_operations(const reading_request *from, number_list *values) {
  add_known(values, papers_work(from->cell).operations);
}

void read_plain_bytes(const reading_request *from, number_list *values) {
  add_known(values, plain_work(from->cell).bytes);
}

void read_plain_operations(const reading_request *from, number_list *values) {
  add_known(values, plain_work(from->cell).operations);
}
