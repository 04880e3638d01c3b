/* Whether the memory available holds all that a training adds to its data. Dense data that is not
 * yet `made` counts too, and needs only its shape. */
#ifndef HARNESS_RUN_ROOM_H
#define HARNESS_RUN_ROOM_H

#include "harness/experiment/plan.h"

bool training_fits(const variant *chosen, const json_t *params, const som_data *data, bool made,
                   GError **error);
bool cell_fits(const planned_cell *cell, som_data held, bool made, GError **reason);

#endif
