/* An experiment as run.json stores it: all that a report needs to lay out its cells. The keys are
 * those of the experiment's file (docs/keys.md), which goes through the same reader. */
#ifndef HARNESS_RESULTS_OUTLINE_H
#define HARNESS_RESULTS_OUTLINE_H

#include "harness/results/quantity.h"

/* The values wanted on each axis. With no axis it selects every point. */
typedef grouped_texts point_selector;

typedef struct {
  const char *axis, *value;
} axis_value;
typedef LIST_OF(axis_value) point_position;

typedef struct {
  const char *name; /* of a quantity */
  number_list mean_and_sd;
} reference_band;

/* Figures that cells must reach. */
typedef struct {
  point_selector at;
  LIST_OF(reference_band) bands;
  json_t *source;
} reference_outline;

typedef struct {
  const char *point;
  double value;
} published_value;

typedef struct {
  const char *name; /* of a quantity */
  LIST_OF(published_value) values;
} published_quantity;

/* A column: measured, or published. */
typedef struct {
  const char *label, *variant, *engine;
  const char *versus, *single; /* the labels that its speedup and its efficiency are over */
  json_t *options;
  int64_t ranks, workers;
  bool project;
  const char *project_as; /* of a published column: the projected one whose messages it takes */
  LIST_OF(published_quantity) figures;
  int colour; /* in figures; it is not stored, and results_read chooses it */
  json_t *source;
} series_outline;
typedef LIST_OF(series_outline) series_list;

typedef struct {
  const char *name;
  point_position at;
  reference_outline reference;
  grouped_texts cells, shards; /* keys by label, one for each seed */
} point_outline;

typedef enum { DOWN_POINTS, DOWN_SERIES, DOWN_WORKERS } view_direction;
#define VIEW_DIRECTION_NAMES "points|series|workers"
typedef enum { PLOT_LINES, PLOT_BARS, PLOT_STACK, PLOT_NODES } plot_kind;
#define PLOT_KIND_NAMES "lines|bars|stack|nodes"

/* A table or a figure. */
typedef struct {
  const char *title;
  quantity_list show;
  text_list series;
  point_selector at;
  view_direction down;
  plot_kind plot;
  json_t *source;
} view_outline;
typedef LIST_OF(view_outline) view_list;

/* One table of a leaderboard. */
typedef struct {
  const char *title;
  text_list group, series;
  quantity_list show; /* never empty */
  json_t *source;
} board_outline;

typedef struct {
  const char *card; /* a part of its name */
  double flops;
} card_rate;

typedef struct {
  double latency, bandwidth, host_bandwidth;
} network_outline;

/* Someone else's time for a cluster's job. */
typedef struct {
  const char *label, *note;
  double seconds;
} published_job;

/* A job that is projected from a group's cells. */
typedef struct {
  int64_t rows; /* 0 if the group has no such job */
  integer_list ranks;
  int64_t ranks_per_host;
  double storage_bandwidth, upload_bandwidth;
  LIST_OF(published_job) published;
} cluster_outline;

typedef enum { SCALING_STRONG, SCALING_WEAK } scaling_kind;
#define SCALING_NAMES "strong|weak"

typedef struct {
  const char *name, *title, *heading;
  series_list series, published;
  LIST_OF(point_outline) points;
  LIST_OF(reference_outline) reference;
  scaling_kind scaling;
  network_outline network;
  cluster_outline cluster;
  LIST_OF(card_rate) float16_flops;
  bool fitted, ladder;
  text_list notes;
  view_list tables, figures;
  json_t *source;
} group_outline;

typedef enum { TAKE_MEDIAN, TAKE_MIN, TAKE_MAX } claim_take;
#define CLAIM_TAKE_NAMES "median|min|max"

/* The cause of a claim's gap, as it was found on one machine. */
typedef struct {
  const char *text, *machine;
  const char *table; /* the group whose tables show it */
  json_t *source;
} claim_cause;

typedef struct {
  bool thesis;
  LIST_OF(claim_cause) why;
  const char *text, *in_paper, *machine, *not_run;
  text_list group, ratio, series, same;
  quantity_list of; /* never empty */
  point_selector at, over;
  claim_take take;
  int64_t per;
  double published, at_least, at_most;
  json_t *source;
} claim_outline;

typedef enum { PROFILE_FULL, PROFILE_QUICK } run_profile;

typedef struct {
  const char *name, *title, *citation, *paper;
  run_profile profile;
  text_list assumptions, slips;
  LIST_OF(claim_outline) claims;
  LIST_OF(board_outline) leaderboard;
  LIST_OF(group_outline) groups;
} outline;
typedef LIST_OF(outline) outline_list;

extern const record_type outline_type, group_type, series_type, point_type, view_type, claim_type,
    reference_type;

/* What the reader's tables cannot state, and a report relies on. */
bool outline_check(const outline *self, GError **error);
/* Puts a copy of `added` in the list, in place of any outline with its name. */
void outlines_put(outline_list *list, const outline *added);
void outlines_clear(outline_list *list);

/* The value on an axis, or NULL. */
const char *position_on(point_position at, const char *axis);
bool position_matches(point_position at, point_selector selector);

static inline bool claim_is_target(const claim_outline *claim) {
  return !isnan(claim->at_least) || !isnan(claim->at_most);
}

/* Of two columns, or of one column at two sets of points. */
bool claim_is_ratio(const claim_outline *claim);

/* The quantity on one side of a claim's ratio. */
static inline const quantity *claim_quantity(const claim_outline *claim, size_t side) {
  return claim->of.items[MIN(side, claim->of.count - 1)];
}

/* Whether one of them judges the final map. */
bool any_of_map(quantity_list quantities);

/* The mean and sd that a reference gives for a quantity, or NULL. `reference` may be NULL. */
const double *reference_for_quantity(const reference_outline *reference, const quantity *what);
/* Whether the cell lies within each of its bands. */
bool reference_is_met(const reference_outline *reference, const cell_record *cell, GError **error);

/* Of all its cells and shards; one that two groups share comes twice. */
text_list outline_cell_keys(const outline *experiment);

#endif
