#include "harness/run/description.h"

/* clang-format off */
static const record_type description_type = {.foreign = true, FIELDS(worker_description,
    {FIELD(worker_description, sources)},
    {FIELD(worker_description, compiler)},
    {FIELD(worker_description, flags)},
    {RECORD(worker_description, facts, facts_type)},
    {FIELD_AS("sample_steps", worker_description, can.samples_steps)},
    {FIELD_AS("phases", worker_description, can.takes_phases)},
    {FIELD_AS("even_steps", worker_description, can.even_steps)},
    {FIELD_AS("cosine", worker_description, can.cosine)},
    {FIELD_AS("missing", worker_description, can.ignores_missing)},
    {FIELD_AS("assign", worker_description, can.assigns)},
    {FIELD_AS("least_rows", worker_description, can.least_rows)})};
/* clang-format on */

worker_description *description_new(const json_t *reply) {
  worker_description *self = g_new0(worker_description, 1);
  record_read(&description_type, reply, self, NULL);
  self->can.least_rows = MAX(self->can.least_rows, 0);
  self->wrapper = self->launcher = "";
  return self;
}

void description_free(worker_description *self) {
  record_clear(&description_type, self);
  g_free(self);
}
