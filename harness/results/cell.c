#include "harness/results/cell.h"

#include "impl/core/names.h"
#include "impl/registry/descriptors.h"

/* clang-format off */
static const record_type data_type = {FIELDS(cell_data,
    {FIELD(cell_data, name)},
    {FIELD(cell_data, real), .always = true},
    {FIELD(cell_data, rows)},
    {FIELD(cell_data, dims)},
    {FIELD(cell_data, checksum)},
    {CHOICE(cell_data, form, DATA_FORM_NAMES)},
    {FIELD(cell_data, entries)})};

const record_type provenance_type = {FIELDS(cell_provenance,
    {FIELD(cell_provenance, sources), .foreign = true},
    {FIELD(cell_provenance, compiler), .foreign = true},
    {FIELD(cell_provenance, flags), .foreign = true},
    {FIELD(cell_provenance, start)},
    {FIELD(cell_provenance, method)},
    {FIELD(cell_provenance, cpu)},
    {FIELD(cell_provenance, gpu)},
    {FIELD(cell_provenance, device), .foreign = true},
    {FIELD(cell_provenance, driver)},
    {FIELD(cell_provenance, libraries)},
    {FIELD(cell_provenance, wrapper)},
    {FIELD(cell_provenance, launcher)},
    {FIELD(cell_provenance, environment)},
    {FIELD(cell_provenance, cores)})};

const record_type facts_type = {.foreign = true, FIELDS(worker_facts,
    {FIELD(worker_facts, device)},
    {FIELD(worker_facts, bus)},
    {FIELD(worker_facts, library)},
    {FIELD(worker_facts, memory)},
    {FIELD(worker_facts, shared_gpu)},
    {FIELD(worker_facts, oversubscribed)},
    {FIELD(worker_facts, software_renderer)},
    {FIELD(worker_facts, partition)},
    {FIELD(worker_facts, reduce_bytes)},
    {FIELD(worker_facts, broadcast_bytes)},
    {FIELD_AS("", worker_facts, others)})};

const record_type peak_memory_type = {.foreign = true, FIELDS(peak_memory,
    {FIELD(peak_memory, host)},
    {FIELD(peak_memory, device)})};

static const record_type phase_type = {.bare = true, FIELDS(phase_samples,
    {FIELD(phase_samples, name)},
    {FIELD(phase_samples, seconds)})};

static const record_type clocks_type = {FIELDS(gpu_clocks,
    {FIELD(gpu_clocks, sm_mhz), .always = true},
    {FIELD(gpu_clocks, memory_mhz), .always = true},
    {FIELD(gpu_clocks, throttle)})};

static const record_type counted_type = {FIELDS(counted_energy,
    {FIELD(counted_energy, joules)},
    {FIELD(counted_energy, idle_watts)},
    {FIELD(counted_energy, unavailable)})};

static const record_type energy_type = {FIELDS(cell_energy,
    {RECORD(cell_energy, gpu, counted_type)},
    {RECORD(cell_energy, cpu, counted_type)},
    {FIELD(cell_energy, runs)},
    {FIELD(cell_energy, method)})};

static const record_type checks_type = {FIELDS(step_checks,
    {FIELD(step_checks, steps)},
    {FIELD(step_checks, rows)},
    {FIELD(step_checks, inexact_share)},
    {FIELD(step_checks, update_error)})};

static const record_type wrong_nodes_type = {FIELDS(wrong_node_count,
    {FIELD(wrong_node_count, rows)},
    {FIELD(wrong_node_count, wrong)},
    {FIELD(wrong_node_count, unavailable)})};

static const record_type time_to_qe_type = {FIELDS(time_to_qe,
    {FIELD(time_to_qe, qe)},
    {FIELD(time_to_qe, epochs)},
    {FIELD(time_to_qe, samples)},
    {FIELD(time_to_qe, unavailable)})};

static const record_type extrapolation_type = {FIELDS(extrapolation,
    {FIELD(extrapolation, rows)},
    {FIELD(extrapolation, steps)},
    {FIELD(extrapolation, of_steps)},
    {FIELD(extrapolation, budget)})};

static const record_type plane_point_type = {.bare = true, FIELDS(plane_point,
    {FIELD(plane_point, coordinates)})};

static const record_type drawing_type = {FIELDS(map_drawing,
    {RECORDS(map_drawing, rows, plane_point_type, STORED_IN_LIST)},
    {RECORDS(map_drawing, nodes, plane_point_type, STORED_IN_LIST)})};

const record_type cell_type = {FIELDS(cell_record,
    {FIELD(cell_record, key), .required = true},
    {FIELD(cell_record, variant), .required = true},
    {FIELD(cell_record, params)},
    {RECORD(cell_record, data, data_type)},
    {CHOICE(cell_record, status, CELL_STATUS_NAMES), .required = true},
    {FIELD(cell_record, reason), .always = true},
    {FIELD(cell_record, suspect)},
    {FIELD(cell_record, samples), .always = true},
    {FIELD(cell_record, train_samples), .always = true},
    {FIELD(cell_record, cold_samples)},
    {FIELD(cell_record, qe), .always = true},
    {FIELD(cell_record, te), .always = true},
    {FIELD(cell_record, quality_rows)},
    {RECORD(cell_record, wrong_nodes, wrong_nodes_type)},
    {RECORD(cell_record, common_qe, time_to_qe_type)},
    {RECORDS(cell_record, phases, phase_type, STORED_BY_NAME), .always = true},
    {RECORD(cell_record, peak_bytes, peak_memory_type)},
    {RECORD(cell_record, energy, energy_type)},
    {FIELD(cell_record, extrapolated), .always = true},
    {RECORD(cell_record, extrapolated_from, extrapolation_type)},
    {RECORD(cell_record, checks, checks_type)},
    {FIELD(cell_record, imprecise), .always = true},
    {FIELD(cell_record, unverified)},
    {RECORD(cell_record, provenance, provenance_type)},
    {RECORD(cell_record, facts, facts_type), .always = true},
    {RECORDS(cell_record, clocks, clocks_type, STORED_IN_LIST)},
    {RECORD(cell_record, drawing, drawing_type)},
    {FIELD(cell_record, pairing)},
    {FIELD(cell_record, commit)},
    {FIELD(cell_record, driver)},
    {FIELD(cell_record, launcher)},
    {FIELD(cell_record, time)})};
/* clang-format on */

static bool are_times(number_list samples, const char *key, GError **error) {
  each (seconds, samples)
    if (!(*seconds > 0))
      return fail(error, "%s: %g seconds is no time", key, *seconds);
  return true;
}

static bool are_energies(number_list samples, const char *counter, GError **error) {
  each (joules, samples)
    if (!(*joules > 0))
      return fail(error, "energy.%s.joules: %g is no energy", counter, *joules);
  return true;
}

static bool are_pairs(plane_points points, GError **error) {
  each (point, points)
    if (point->coordinates.count != 2)
      return fail(error, "drawing: each point should be two numbers");
  return true;
}

static bool is_share(wrong_node_count count, GError **error) {
  return (count.wrong >= 0 && count.wrong <= count.rows) ||
         fail(error, "wrong_nodes: %" PRId64 " of %" PRId64 " rows is no share", count.wrong,
              count.rows);
}

bool cell_read(const json_t *line, cell_record *cell, GError **error) {
  if (!record_read(&cell_type, line, cell, error))
    return false;
  /* A line from 0.1.0 has no method, has these outside its provenance, and only names its renderer.
   */
  if (!*cell->provenance.method) {
    cell->provenance.driver = cell->driver;
    cell->provenance.launcher = cell->launcher;
    cell->provenance.libraries = cell->facts.library;
    cell->facts.software_renderer |= g_str_has_prefix(cell->facts.device, "llvmpipe");
  }
  return are_times(cell->samples, "samples", error) &&
         are_times(cell->train_samples, "train_samples", error) &&
         are_times(cell->cold_samples, "cold_samples", error) &&
         are_times(cell->common_qe.samples, "common_qe.samples", error) &&
         are_energies(cell->energy.gpu.joules, "gpu", error) &&
         are_energies(cell->energy.cpu.joules, "cpu", error) &&
         is_share(cell->wrong_nodes, error) && are_pairs(cell->drawing.rows, error) &&
         are_pairs(cell->drawing.nodes, error);
}

void cell_clear(cell_record *cell) {
  record_clear(&cell_type, cell);
}

const som_descriptor *cell_descriptor(const cell_record *cell) {
  return som_descriptor_find(cell->variant);
}

const char *cell_status_name(cell_status status) {
  return intern(som_name_at(CELL_STATUS_NAMES, status).text);
}

const char *data_form_name(data_form form) {
  return intern(som_name_at(DATA_FORM_NAMES, form).text);
}

number_list cell_phase(const cell_record *cell, const char *name) {
  const phase_samples *phase = list_find(cell->phases, name, name);
  return phase ? phase->seconds : (number_list){0};
}

void cell_add_phase(cell_record *cell, const char *name, double seconds) {
  phase_samples *phase = list_find(cell->phases, name, name);
  if (!phase) {
    list_add(&cell->phases, (phase_samples){.name = intern(name)});
    phase = list_last(cell->phases);
  }
  list_add(&phase->seconds, seconds);
}

void cell_drop_times(cell_record *cell) {
  list_clear(&cell->samples);
  list_clear(&cell->train_samples);
  list_clear(&cell->cold_samples);
  each (phase, cell->phases)
    list_clear(&phase->seconds);
  list_clear(&cell->phases);
  record_clear(&energy_type, &cell->energy);
  record_clear(&time_to_qe_type, &cell->common_qe);
}
