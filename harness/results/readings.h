/* How each quantity is read from a cell. */
#ifndef HARNESS_RESULTS_READINGS_H
#define HARNESS_RESULTS_READINGS_H

#include "harness/results/cell.h"

typedef struct {
  const cell_record *cell;
  const char *phases; /* separated by '|' */
} reading_request;

/* Appends the cell's values, if it has any. */
typedef void cell_reading(const reading_request *from, number_list *values);

#define MEASURED(name, heading, reading, ...) cell_reading reading;
#define DERIVED(...)
#include "harness/results/quantities.def"
#undef MEASURED
#undef DERIVED

/* Which counters a cell's energy comes from, and why not the others. Interned. */
const char *energy_remark(const cell_record *cell);

/* How many rows were judged for wrong nodes, or why none were. Interned. */
const char *wrong_nodes_remark(const cell_record *cell);

/* The work of a whole run (docs/devices.md). */
cell_reading read_papers_bytes, read_papers_operations, read_plain_bytes, read_plain_operations;

#endif
