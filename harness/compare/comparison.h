/* Two sets of cells, judged cell by cell (docs/ci.md). */
#ifndef HARNESS_COMPARE_COMPARISON_H
#define HARNESS_COMPARE_COMPARISON_H

#include "harness/base/json.h"
#include "harness/stats/change.h"

/* A gate looks at a cell at most this often, and every paired interval allows for that. */
enum { GATE_LOOKS = 5 };

typedef struct {
  char *name, *detail;
  const char *verdict; /* a change's; or worse quality, failed, missing or new */
  bool fails;
  const json_t *base, *head; /* ok lines, or NULL */
  change change;             /* where there are both */
} cell_finding;

typedef struct {
  GArray *findings;
  double threshold; /* as asked for, or NaN for the defaults */
  size_t family;    /* the cells that the confidence is shared among */
  bool any_paired, any_apart;
} comparison;

/* Both sides map identities to lines, which the comparison borrows. `experiments` are outlines,
 * for the cells' names and references. NULL, naming the difference, if the hardware differs. */
comparison *compare_cells(json_t *base, json_t *head, const json_t *experiments, double threshold,
                          GError **error);
void comparison_free(comparison *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(comparison, comparison_free)

/* Of two folders' run.json, or of two cells' provenance: a resumed folder can hold several
 * machines' cells. A cell that did not run names no device. */
bool same_hardware(const json_t *base, const json_t *head, bool both_ran, GError **error);

/* The time of two ok lines, as one of `family` cells. */
change_verdict judge_times(const json_t *base, const json_t *head, size_t family, double threshold,
                           change *found);
/* Whether the line, which may be NULL, has samples. A cell with `repeats: 0` has none. */
bool is_timed(const json_t *line);
double threshold_for(bool paired, double asked);

exit_code comparison_exit_code(const comparison *self);

/* Prints it; and writes summary.md, junit.xml and benchmark.json into `folder`, unless that is
 * NULL. */
bool comparison_publish(const comparison *self, const char *folder, GError **error);

#endif
