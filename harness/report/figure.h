/* Every number of a report, with all that must be said about it. */
#ifndef HARNESS_REPORT_FIGURE_H
#define HARNESS_REPORT_FIGURE_H

#include "harness/results/quantity.h"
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
  MARK_SUSPECT = 1 << 9,
  MARK_STALE = 1 << 10,
  MARK_CONDITIONS = 1 << 11,
  MARK_POOLED = 1 << 12,
  MARK_PARTITION = 1 << 13,
  MARK_SOFTWARE = 1 << 14,
} mark;

typedef enum { COLUMN_PUBLISHED, COLUMN_REFERENCE, COLUMN_MEASURED, COLUMN_PROJECTED } column_kind;

/* Where a figure stands in a view, which is what a plot arranges it by. */
typedef struct {
  const char *series;       /* NULL outside a view */
  const char *basis;        /* as the heading of its series has it, such as "partly extrapolated" */
  const char *machine;      /* empty unless several have to be told apart */
  const char *point, *axes; /* such as "400, 10x10" and "rows, map" */
  int64_t workers;          /* where the rows run over them; or 0 */
  int colour;
  bool from_paper; /* published, or projected from what was */
} figure_place;

typedef struct {
  const char *absent; /* why there is no figure, or NULL if there is one; never freed */
  bool failed;        /* absent because its cell failed */
  estimate estimate;
  double spread; /* the standard deviation over seeds, or NaN */
  unsigned marks;
  const char *conditions; /* those that differ, with MARK_CONDITIONS */
  const char *note;       /* a sentence for the notes under its table, or NULL */
  column_kind kind;
  const cell_record *cell; /* that it comes from, or a ratio's denominator does; or NULL */
  const cell_data *data;   /* that it speaks of; or NULL */
  const char *device;      /* likewise */
  figure_place place;
} figure;

figure figure_absent(const char *reason);
figure figure_ratio(figure above, figure below);
/* A ratio of a figure to itself is exact, and keeps only the mark that names its basis. */
figure figure_as_baseline(figure ratio);

/* The marks that a cell gives a quantity. */
unsigned figure_marks(const cell_record *cell, const quantity *what);
/* Marks the figure if these two cells of it were measured under different conditions. */
void figure_compare_conditions(figure *of, const cell_record *one, const cell_record *other);

/* measured, extrapolated, projected, published or reference. */
const char *figure_basis(figure of);

/* The same for a heading over several figures; it may also be "partly extrapolated". */
typedef struct {
  int figures, extrapolated;
} basis_tally;
void basis_count(basis_tally *tally, figure of);
const char *basis_name(basis_tally tally, column_kind kind);

#endif
