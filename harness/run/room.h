/* Whether the memory available holds all that a training adds to its data. */
#ifndef HARNESS_RUN_ROOM_H
#define HARNESS_RUN_ROOM_H

#include "harness/data/dataset.h"
#include "harness/experiment/plan.h"

/* `with_rows` counts dense rows themselves too. Of those it needs only the shape. */
bool training_fits(const variant *chosen, const json_t *params, const som_data *data,
                   bool with_rows, GError **error);
/* `data` has no matrix if it is dense and still to be made. */
bool cell_fits(const planned_cell *cell, const dataset *data, GError **reason);

#endif
