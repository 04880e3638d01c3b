/* A cell's line in cells.jsonl, and whether a stored one can stand in for a new run. */
#ifndef HARNESS_RUN_LINE_H
#define HARNESS_RUN_LINE_H

#include "harness/data/dataset.h"
#include "harness/experiment/plan.h"
#include "harness/run/process.h"

/* `description` is the worker's, or NULL if there is no worker. */
json_t *line_new(const planned_cell *cell, const dataset *data, const json_t *host,
                 const json_t *description);
/* Sets the status. A cell that is not ok keeps no times. */
void line_close(json_t *line, outcome result, const GError *reason);

/* Whether `stored` has the provenance of `fresh`, and is all that `cell` asks for. */
bool line_still_holds(const json_t *stored, const json_t *fresh, const planned_cell *cell);

#endif
