/* What a table's columns were found to hold, and which of them that leaves to train on. */
#ifndef HARNESS_DATA_TALLY_H
#define HARNESS_DATA_TALLY_H

#include "harness/data/field.h"
#include "harness/data/table.h"

/* Each line is that of the first such field, or 0. */
typedef struct {
  int64_t numbers, words;
  size_t missing_line, stray_line, notation_lines[NOTATION_COUNT];
  char *stray;             /* the first word or infinity, quoted */
  char *comma, *thousands; /* likewise, the first numbers with such marks */
} tally;

void tally_add(tally *self, const char *text, field cell, size_t line);
void tally_clear(tally *self);

/* The positions (guint) of the columns to use, if all that they hold can be read. */
GArray *choose_columns(input *from, const table_layout *layout, const tally *tallies,
                       GError **error);

#endif
