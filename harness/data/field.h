/* What one cell of a text file holds. */
#ifndef HARNESS_DATA_FIELD_H
#define HARNESS_DATA_FIELD_H

#include "harness/base/base.h"

/* FIELD_INFINITE includes what a float32 cannot hold. */
typedef enum { FIELD_NUMBER, FIELD_INFINITE, FIELD_MISSING, FIELD_WORD } field_kind;

/* How a number is written. A doubtful mark, as in 1,234, could also be one of thousands. */
typedef enum {
  NOTATION_PLAIN,
  NOTATION_POINT,
  NOTATION_DOUBTFUL_POINT,
  NOTATION_COMMA,
  NOTATION_DOUBTFUL_COMMA,
  NOTATION_THOUSANDS,
  NOTATION_COUNT
} notation;

typedef struct {
  field_kind kind;
  notation notation;
  float value; /* NaN unless it is a number */
} field;

/* `decimal` is the mark that the user named, or 0 to take either and say which. */
field field_read(const char *text, char decimal);

static inline bool field_is_numeric(const char *text) {
  return field_read(text, 0).kind <= FIELD_INFINITE;
}

/* A whole number from 0 to `most`, also as 3.0 or 3e0. */
bool field_read_count(const char *text, int64_t most, int64_t *count);

/* The start of a user's text in double quotes, safe to print on a terminal. */
char *field_quote(const char *text);

#endif
