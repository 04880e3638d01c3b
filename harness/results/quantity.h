/* What can be said of a cell in numbers. The table is quantities.def; the parser, docs/keys.md, the
 * reports and the gate all follow it. */
#ifndef HARNESS_RESULTS_QUANTITY_H
#define HARNESS_RESULTS_QUANTITY_H

#include "harness/results/readings.h"

/* Over a point's seeds and runs. */
typedef enum {
  POOL_MEDIAN, /* of all samples, with an interval */
  POOL_MEAN
} quantity_pooling;

typedef enum { LOWER_IS_BETTER, HIGHER_IS_BETTER, NEITHER_IS_BETTER } quantity_direction;

typedef enum {
  NOT_DERIVED,
  OVER_BASELINE,      /* the baseline column's figure over this one's */
  PER_WORKER,         /* likewise for the column with one worker, divided by the workers */
  OVER_FIRST_MACHINE, /* likewise for this column on the first machine */
  OVER_MEASURED,      /* a projected column's figure over the measured one's */
  OF_BANDWIDTH,       /* the bytes that `read` gives, a second, over the card's ceiling */
  OF_ARITHMETIC,      /* likewise for operations */
  OF_FLOOR            /* the hardware's least time for a plain search, over this column's */
} quantity_derivation;

/* The messages whose time a projection adds to one shard's. */
typedef enum {
  NOT_PROJECTED,
  NO_MESSAGES,
  ONE_EPOCH,
  EVERY_EPOCH,
  SCATTER_AND_EPOCHS
} projected_messages;

/* A share of the figure that is expected, plus a fixed amount. */
typedef struct {
  double share, amount;
} tolerance;

typedef struct quantity quantity;
struct quantity {
  const char *name, *heading;
  const char *unit;    /* for an axis that several quantities share; may be NULL */
  const char *meaning; /* for the note under a table */
  double factor;       /* from the figure to the unit of the heading; 0 means 1 */
  int digits;          /* significant ones; or else */
  int decimals;
  bool logarithmic; /* in plots */

  cell_reading *read;
  const char *phases; /* for read_phases */
  /* For the note under a table: how the cell's figure was taken, or why there is none. */
  const char *(*remark)(const cell_record *cell);
  quantity_pooling pooling;
  quantity_derivation derivation;
  const quantity *from;
  projected_messages messages;

  bool times_run;    /* it is the time of a whole run, or of its epochs */
  bool profiled;     /* it comes from runs that taking the phases may have slowed */
  bool of_map;       /* it judges the final map, which a cell must then train to its end */
  bool of_energy;    /* it takes runs of its own, which are made only where it is named */
  bool of_search;    /* it judges the nodes that rows were given, likewise only where it is named */
  bool of_common_qe; /* it comes from shorter schedules, likewise only where it is named */

  quantity_direction better;
  tolerance band;              /* the least width of a reference; with one, the gate judges it */
  tolerance reproduced_within; /* of a paper's figure, or of another column's */
  double reproduced_sds;       /* or within so many sd over seeds, if that is more */
};

#define MEASURED(name, ...) extern const quantity quantity_##name;
#define DERIVED MEASURED
#include "harness/results/quantities.def"
#undef MEASURED
#undef DERIVED

/* Of two figures, as a claim takes it. No file can name it. */
extern const quantity plain_ratio;

extern const quantity *const all_quantities[]; /* ends with NULL */
/* Each name after a '|'. */
extern const char quantity_names[];
const quantity *quantity_find(const char *name);

typedef LIST_OF(const quantity *) quantity_list;

/* Appends what `cell` has of a measured quantity: none, one value, or a sample for each run. */
void quantity_read(const quantity *what, const cell_record *cell, number_list *values);
/* Those values, pooled; NaN if there are none. */
double quantity_value(const quantity *what, const cell_record *cell);

/* From a figure to the unit of its heading. */
double quantity_shown(const quantity *what, double value);
double tolerance_at(tolerance allowed, double expected);
/* How far a figure may lie from its mean over seeds, whose sd is `deviation`. */
double quantity_band(const quantity *what, double mean, double deviation);

#endif
