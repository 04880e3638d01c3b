/* Text as records of fields: a line each, unless a quoted field runs on. */
#ifndef HARNESS_DATA_RECORDS_H
#define HARNESS_DATA_RECORDS_H

#include "harness/data/formats.h"

/* As a separator: any run of spaces and tabs. */
#define BLANKS ' '

/* Where a record starts. Lines count from 1. */
typedef struct {
  size_t offset, line;
} text_place;
#define TEXT_START ((text_place){0, 1})

typedef struct {
  text_place place;
  guint count;
  char **fields; /* ends with NULL */
  bool comment;  /* starts with # or % */
} record;

typedef struct records records;

records *records_open(const input *from, char separator, text_place start);
void records_free(records *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(records, records_free)

/* The next record that has anything in it, valid until the next call. NULL at the end, or with
 * `error` set. */
const record *records_next(records *self, GError **error);
/* Likewise, passing over comments. */
const record *records_next_row(records *self, GError **error);

/* The record's first line as it stands in the file. */
char *record_line(const input *from, const record *row);
bool record_has_number(const record *row);

/* No fewer than the text's records. */
int64_t records_at_most(const input *from);

#endif
