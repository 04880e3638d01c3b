/* One line of cells.jsonl: a variant's result on one problem (docs/results-format.md). */
#ifndef HARNESS_RESULTS_CELL_H
#define HARNESS_RESULTS_CELL_H

#include "harness/results/schema.h"
#include "impl/core/descriptor.h"

typedef enum { CELL_OK, CELL_SKIPPED, CELL_FAILED, CELL_TIMEOUT } cell_status;
#define CELL_STATUS_NAMES "ok|skipped|failed|timeout"

typedef enum { FORM_DENSE, FORM_SPARSE } data_form;
#define DATA_FORM_NAMES "dense|sparse"

typedef struct {
  const char *name, *checksum;
  bool real;
  int64_t rows, dims;
  data_form form;  /* as it was trained on */
  int64_t entries; /* that sparse data stores; otherwise 0 */
} cell_data;

/* All that can change a measurement, beside the cell's parameters and data. */
typedef struct {
  const char *sources; /* a hash of the variant's code, then after a + that of its engine */
  const char *compiler, *flags; /* each for C, then after a semicolon for CUDA */
  const char *start;            /* a checksum of the first codebook and the order of the rows */
  const char *method;           /* a hash of the harness's code for sizing, timing and checking */
  const char *cpu, *gpu, *device, *driver, *libraries;
  const char *wrapper, *launcher, *environment;
  double cores; /* that the process may use; a quota can make it a fraction */
} cell_provenance;

/* What a worker says about how it runs. */
typedef struct {
  const char *device, *bus, *library, *memory;
  bool shared_gpu, oversubscribed, software_renderer;
  int64_t partition, reduce_bytes, broadcast_bytes;
  json_t *others;
} worker_facts;

typedef struct {
  const char *name;
  number_list seconds;
} phase_samples;

typedef struct {
  int64_t host, device;
} peak_memory;

typedef struct {
  int64_t sm_mhz, memory_mhz;
  text_list throttle;
} gpu_clocks;

/* What one kind of counter gave. With neither figures nor a reason, it was not asked. */
typedef struct {
  number_list joules; /* for one run, from each window of runs */
  double idle_watts;
  const char *unavailable; /* why there are no figures */
} counted_energy;

typedef struct {
  counted_energy gpu, cpu;
  int64_t runs; /* in all the windows */
  const char *method;
} cell_energy;

typedef struct {
  integer_list steps;
  int64_t rows;
  double inexact_share, update_error;
} step_checks;

/* With neither rows nor a reason, they were not asked for. */
typedef struct {
  int64_t rows, wrong;     /* that were judged; and of those, given a node further than the best */
  const char *unavailable; /* why none were judged */
} wrong_node_count;

/* The shortest schedule that reached a point's common QE. With neither samples nor a reason, it was
 * not asked for. */
typedef struct {
  double qe; /* that had to be reached */
  int64_t epochs;
  number_list samples;     /* training seconds */
  const char *unavailable; /* why there are none */
} time_to_qe;

/* The part of a run that was made. */
typedef struct {
  int64_t rows, steps, of_steps;
  double budget;
} extrapolation;

typedef struct {
  number_list coordinates;
} plane_point;
typedef LIST_OF(plane_point) plane_points;

/* The first two columns. */
typedef struct {
  plane_points rows, nodes;
} map_drawing;

typedef struct {
  const char *key, *variant;
  json_t *params;
  cell_data data;
  cell_status status;
  const char *reason;
  const char *suspect; /* why the figures of an ok cell cannot be trusted, or empty */

  number_list samples, train_samples, cold_samples;
  LIST_OF(phase_samples) phases;
  double qe, te;
  int64_t quality_rows;
  wrong_node_count wrong_nodes;
  time_to_qe common_qe;
  peak_memory peak_bytes;
  cell_energy energy;
  bool extrapolated, imprecise, unverified;
  extrapolation extrapolated_from;
  step_checks checks;
  map_drawing drawing;

  cell_provenance provenance;
  worker_facts facts;
  LIST_OF(gpu_clocks) clocks;
  const char *pairing, *commit, *driver, *launcher, *time;

  /* Not stored: a report finds these out. */
  bool stale;
  double like_spread; /* of an extrapolated cell, as like_cells.h has it; or 0 */
  int like_cells;
} cell_record;

typedef LIST_OF(const cell_record *) cell_list;
DEFINE_LIST_CLEANUP(cell_list)

extern const record_type cell_type, provenance_type, facts_type, peak_memory_type;

/* As record_read, with the checks that no table can state. */
bool cell_read(const json_t *line, cell_record *cell, GError **error);
void cell_clear(cell_record *cell);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cell_record, cell_clear)

/* These two take NULL, for a cell that has no line. Broken means failed or timed out. */
static inline bool cell_is_ok(const cell_record *cell) {
  return cell && cell->status == CELL_OK;
}

static inline bool cell_is_broken(const cell_record *cell) {
  return cell && cell->status != CELL_OK && cell->status != CELL_SKIPPED;
}

/* Whether its energy was asked for, even if none could be counted. */
static inline bool cell_was_metered(const cell_record *cell) {
  return cell->energy.cpu.joules.count || *cell->energy.cpu.unavailable;
}

/* Likewise for its wrong nodes. */
static inline bool cell_was_asked_for_nodes(const cell_record *cell) {
  return cell->wrong_nodes.rows || *cell->wrong_nodes.unavailable;
}

static inline bool cell_was_timed_to_qe(const cell_record *cell) {
  return cell->common_qe.samples.count || *cell->common_qe.unavailable;
}

/* Whether it ran on its machine's GPU, and not on the CPU or another device. */
static inline bool cell_ran_on_card(const cell_record *cell) {
  return *cell->provenance.gpu && g_str_has_prefix(cell->facts.device, cell->provenance.gpu);
}

/* That of its variant, or NULL if it is not a built-in one. */
const som_descriptor *cell_descriptor(const cell_record *cell);

const char *cell_status_name(cell_status status);
const char *data_form_name(data_form form);

/* Empty if the cell has no such phase. */
number_list cell_phase(const cell_record *cell, const char *name);
void cell_add_phase(cell_record *cell, const char *name, double seconds);
void cell_drop_times(cell_record *cell);

#endif
