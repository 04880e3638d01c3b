/* Every number of a report, with all that must be said about it. */
#ifndef HARNESS_REPORT_FIGURE_H
#define HARNESS_REPORT_FIGURE_H

#include "harness/base/json.h"
#include "harness/stats/estimate.h"

/* A ratio carries the marks of both its sides. */
typedef enum {
  MARK_EXTRAPOLATED = 1 << 0,
  MARK_PROJECTED = 1 << 1,
  MARK_SHARED_GPU = 1 << 2,
  MARK_OVERSUBSCRIBED = 1 << 3,
  MARK_IMPRECISE = 1 << 4,
  MARK_SAMPLED = 1 << 5,
  MARK_THROTTLED = 1 << 6,
  MARK_SLOWED = 1 << 7,
  MARK_UNVERIFIED = 1 << 8,
} mark;

typedef enum { COLUMN_PUBLISHED, COLUMN_REFERENCE, COLUMN_MEASURED, COLUMN_PROJECTED } column_kind;

typedef struct {
  const char *absent; /* why there is no figure, or NULL if there is one; never freed */
  bool failed;        /* absent because its cell failed */
  estimate estimate;
  double spread; /* the standard deviation over seeds, or NaN */
  unsigned marks;
  column_kind kind;
  const json_t *data; /* of its cell, or NULL */
  const char *device; /* likewise */
} figure;

typedef struct {
  column_kind kind;
  const json_t *group, *series, *machine;
  const json_t *first_machine; /* that the others are compared with; may be NULL */
} column;

/* The column with this label, in the group and on the machine of `beside`. */
column column_beside(column beside, column_kind kind, const char *label);
/* The stored line of a measured column's first cell at `point`, or NULL. */
const json_t *column_line(column of, const json_t *point);

figure figure_at(column of, const json_t *point, const char *metric);
/* The marks that a line gives its times, or its QE and TE. */
unsigned figure_marks(const json_t *line, bool is_time);
figure figure_absent(const char *reason);
figure figure_ratio(figure above, figure below);

/* measured, extrapolated, projected, published or reference. */
const char *figure_basis(figure of);

#endif
