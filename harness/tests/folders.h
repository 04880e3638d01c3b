/* Result folders with chosen numbers in them, so that what is derived can be checked exactly. */
#ifndef HARNESS_TESTS_FOLDERS_H
#define HARNESS_TESTS_FOLDERS_H

#include "harness/tests/support.h"

/* Plans the experiment, and gives each cell an ok line with samples of 1 s on the CPU "A" and no
 * GPU. `edit` then changes each line as it likes; the folder is written afresh. */
void make_folder_of(const char *folder, const char *experiment, void (*edit)(json_t *line));

/* Sets both kinds of samples to five values within 0.2% of `seconds`. */
void set_seconds(json_t *line, double seconds);

#endif
