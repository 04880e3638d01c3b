/* The variant that `train` uses, and its options. */
#ifndef HARNESS_TRAIN_CHOICE_H
#define HARNESS_TRAIN_CHOICE_H

#include "harness/experiment/variants.h"

/* The variants to try on these complete settings, fastest first, ending with NULL. The last can
 * always run. */
const char *const *variants_by_speed(const json_t *settings);

/* `settings` with the variant's options: `assignments` of OPTION=VALUE, and the defaults. */
json_t *params_for(const variant *chosen, const json_t *settings, const json_t *assignments,
                   GError **error);

#endif
