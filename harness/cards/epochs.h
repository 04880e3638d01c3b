/* Epochs of the `cublas` variant. Its work is fixed by the problem's shape, so that they can be
 * set against a card's ceilings, and projected onto another card. */
#ifndef HARNESS_CARDS_EPOCHS_H
#define HARNESS_CARDS_EPOCHS_H

#include "harness/results/results.h"

typedef struct {
  double operations, bytes; /* as docs/devices.md counts them */
  double pairs;             /* rows x nodes */
} epoch_work;

/* From a batch cell's complete parameters. */
epoch_work work_of(json_t *params);

typedef struct {
  const cell_record *cell;
  epoch_work work;
  double seconds; /* between the card's own events */
  unsigned marks; /* that pass to whatever is made of this time */
} timed_epoch;
typedef LIST_OF(timed_epoch) epoch_list;
DEFINE_LIST_CLEANUP(epoch_list)

/* Whether it is a sound cell of `cublas`, with the usual options. It takes NULL. */
bool is_plain_cublas(const cell_record *cell);
/* Of all such cells on a machine, in any experiment, that had this partition; 0 is a whole card. */
epoch_list epochs_on(const machine *host, int64_t partition);

#endif
