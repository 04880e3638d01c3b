/* Where a training starts from: its first codebook, and the order of its rows. */
#ifndef HARNESS_RUN_START_H
#define HARNESS_RUN_START_H

#include "harness/data/matrix.h"

typedef struct {
  matrix *codebook;
  GArray *order; /* of int64_t; NULL for batch training */
} training_start;

/* By cosine a row of zeros is missing, which `missing: error` does not allow. */
bool start_allows_rows(const json_t *params, const som_data *data, GError **error);

bool start_make(const json_t *params, const som_data *data, training_start *start, GError **error);
void start_clear(training_start *start);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(training_start, start_clear)

/* 16 hex digits over both. Interned. */
const char *start_checksum(const training_start *start);

#endif
