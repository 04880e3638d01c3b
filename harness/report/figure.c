#include "harness/report/figure.h"

#include "harness/report/ceilings.h"
#include "harness/report/projection.h"
#include "harness/run/store.h"
#include "harness/stats/samples.h"

figure figure_absent(const char *reason) {
  return (figure){.absent = g_intern_string(reason), .spread = NAN};
}

const char *figure_basis(figure of) {
  return of.kind == COLUMN_PUBLISHED    ? "published"
         : of.kind == COLUMN_REFERENCE  ? "reference"
         : of.marks & MARK_PROJECTED    ? "projected"
         : of.marks & MARK_EXTRAPOLATED ? "extrapolated"
                                        : "measured";
}

figure figure_ratio(figure above, figure below) {
  if (above.absent || below.absent)
    return below.absent && !above.failed ? below : above;
  if (above.data && below.data &&
      !json_equal(member(above.data, "checksum"), member(below.data, "checksum")))
    return figure_absent("the two cells trained on different data");
  if (!(below.estimate.value > 0))
    return figure_absent("");
  return (figure){.estimate = estimate_ratio(above.estimate, below.estimate),
                  .spread = NAN,
                  .marks = above.marks | below.marks,
                  .kind = MAX(above.kind, below.kind),
                  .data = below.data ? below.data : above.data,
                  .device = below.device ? below.device : above.device};
}

column column_beside(column beside, column_kind kind, const char *label) {
  const json_t *all = member(beside.group, kind == COLUMN_PUBLISHED ? "published" : "series");
  return (column){kind, beside.group, label ? find_item(all, "label", label) : NULL, beside.machine,
                  beside.first_machine};
}

static const json_t *keys_at(column of, const json_t *point) {
  return member(member(point, of.kind == COLUMN_PROJECTED ? "shards" : "cells"),
                text_at(of.series, "label"));
}

static const json_t *line_of(column of, const json_t *key) {
  return member(member(of.machine, "cells"), json_string_value(key));
}

const json_t *column_line(column of, const json_t *point) {
  return line_of(of, json_array_get(keys_at(of, point), 0));
}

unsigned figure_marks(const json_t *line, bool is_time) {
  unsigned marks = (flag_at(line, "imprecise") ? MARK_IMPRECISE : 0) |
                   (flag_at(line, "unverified") ? MARK_UNVERIFIED : 0);
  if (!is_time)
    return marks | (member(line, "quality_rows") ? MARK_SAMPLED : 0);
  each_item (clocks, member(line, "clocks"))
    marks |= member(clocks, "throttle") ? MARK_THROTTLED : 0;
  return marks | (flag_at(line, "extrapolated") ? MARK_EXTRAPOLATED : 0) |
         (flag_at(member(line, "facts"), "shared_gpu") ? MARK_SHARED_GPU : 0) |
         (flag_at(member(line, "facts"), "oversubscribed") ? MARK_OVERSUBSCRIBED : 0);
}

/* Adds the sums of these phases, run by run. */
static void add_phases(GArray *values, const json_t *line, const char *const *phases) {
  for (size_t run = 0;; run++) {
    double sum = 0;
    for (const char *const *phase = phases; *phase; phase++)
      sum += number_in(member(member(line, "phases"), *phase), run);
    if (!(sum > 0))
      return;
    g_array_append_val(values, sum);
  }
}

static bool profiling_slowed(const json_t *line) {
  g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(double));
  add_phases(totals, line,
             (const char *const[]){"distance", "bmu", "update", "communication", NULL});
  return median((double *)totals->data, totals->len) >
         1.25 * samples_median(member(line, "train_samples")).value;
}

static void add_times(GArray *values, const json_t *line, const char *metric) {
  double epochs = number_or(member(line, "params"), "epochs", 0);
  bool per_epoch = strcmp(metric, "epoch_seconds") == 0;
  if (strcmp(metric, "search") == 0) {
    add_phases(values, line, (const char *const[]){"distance", "bmu", NULL});
  } else if (strcmp(metric, "computation") == 0) {
    add_phases(values, line, (const char *const[]){"distance", "bmu", "update", NULL});
  } else if (!g_str_has_suffix(metric, "seconds")) {
    add_phases(values, line, (const char *const[]){metric, NULL});
  } else if (!per_epoch || epochs > 0) {
    each_item (sample, member(line, strcmp(metric, "seconds") == 0 ? "samples" : "train_samples")) {
      double seconds = json_number_value(sample) / (per_epoch ? epochs : 1);
      g_array_append_val(values, seconds);
    }
  }
}

static double single_value(const json_t *line, const char *metric) {
  if (!g_str_has_suffix(metric, "_memory"))
    return number_or(line, metric, NAN);
  /* A run on fewer rows says nothing of the memory for all of them. */
  int64_t rows = integer_at(member(line, "extrapolated_from"), "rows");
  return rows && rows < integer_at(member(line, "data"), "rows")
             ? NAN
             : number_or(member(line, "peak_bytes"), *metric == 'h' ? "host" : "device", NAN);
}

/* Over all seeds of the point: times are pooled, and other figures averaged. */
static figure stored_figure(column of, const json_t *point, const char *metric) {
  bool is_quality = strcmp(metric, "qe") == 0 || strcmp(metric, "te") == 0;
  bool is_time = !is_quality && !g_str_has_suffix(metric, "_memory");
  g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
  figure result = {.spread = NAN, .kind = of.kind};
  each_item (key, keys_at(of, point)) {
    const json_t *line = line_of(of, key);
    if (!text_is(line, "status", "ok")) {
      figure missing = figure_absent(text_or(line, "reason", "not run yet"));
      missing.failed = line_is_broken(line);
      return missing;
    }
    double single = single_value(line, metric);
    if (!is_time && isnan(single))
      return figure_absent(is_quality ? "an extrapolated cell has no final map" : "");
    if (is_time)
      add_times(values, line, metric);
    else
      g_array_append_val(values, single);
    result.marks |= figure_marks(line, !is_quality);
    static const char *const profiled[] = {"distance",    "bmu",           "search", "update",
                                           "computation", "communication", NULL};
    if (g_strv_contains(profiled, metric) && profiling_slowed(line))
      result.marks |= MARK_SLOWED;
    result.data = member(line, "data");
    result.device = text_or(member(line, "facts"), "device", NULL);
  }
  if (values->len == 0)
    return figure_absent("");
  double *numbers = (double *)values->data;
  result.estimate =
      is_time ? estimate_median(numbers, values->len) : estimate_given(mean(numbers, values->len));
  result.spread = is_quality ? standard_deviation(numbers, values->len) : NAN;
  return result;
}

static figure given_figure(column of, const json_t *point, const char *metric) {
  const json_t *band = member(member(point, "reference"), metric);
  bool published = of.kind == COLUMN_PUBLISHED;
  const json_t *number = published ? member(member(of.series, metric), text_at(point, "name"))
                                   : json_array_get(band, 0);
  if (!number)
    return figure_absent("");
  return (figure){.estimate = estimate_given(json_number_value(number)),
                  .spread = published ? NAN : number_in(band, 1),
                  .kind = of.kind};
}

static figure direct_figure(column of, const json_t *point, const char *metric) {
  if (!of.series)
    return figure_absent("");
  if (of.kind < COLUMN_MEASURED)
    return given_figure(of, point, metric);
  figure stored = stored_figure(of, point, metric);
  return of.kind == COLUMN_PROJECTED ? project(of, point, metric, stored) : stored;
}

/* The time of the column that `key` names, over that of `of`. */
static figure ratio_to(column of, const char *key, const json_t *point, const char *metric,
                       bool same_data) {
  column other = column_beside(of, MIN(of.kind, COLUMN_MEASURED), text_or(of.series, key, NULL));
  figure above = direct_figure(other, point, metric), below = direct_figure(of, point, metric);
  if (!other.series)
    return figure_absent("");
  if (!same_data)
    above.data = NULL;
  figure ratio = figure_ratio(above, below);
  if (other.series == of.series && other.kind == of.kind) {
    ratio.estimate.log_error = NAN;
    ratio.marks = 0;
  }
  return ratio;
}

/* HPSOM's Eq. 10. With weak scaling the work grows with the workers, so it is T1 / Tn. */
static figure efficiency(column of, const json_t *point) {
  bool weak = text_is(of.group, "scaling", "weak");
  figure result = ratio_to(of, "single", point, "seconds", !weak);
  if (!result.absent && result.marks & MARK_SHARED_GPU)
    return figure_absent("ranks that share a GPU give no GPU efficiency");
  result.estimate.value /= weak ? 1 : number_or(of.series, "workers", 1);
  return result;
}

figure figure_at(column of, const json_t *point, const char *metric) {
  if (strcmp(metric, "efficiency") == 0)
    return efficiency(of, point);
  if (g_str_has_suffix(metric, "_share"))
    return ceiling_share(of, point, metric, direct_figure(of, point, "train_seconds"));
  if (strcmp(metric, "gain") == 0) {
    column first = of;
    first.machine = of.first_machine;
    return of.kind == COLUMN_MEASURED && of.machine != of.first_machine
               ? figure_ratio(direct_figure(first, point, "train_seconds"),
                              direct_figure(of, point, "train_seconds"))
               : figure_absent("");
  }
  if (strcmp(metric, "projection_error") == 0) {
    column measured = column_beside(of, COLUMN_MEASURED, text_at(of.series, "label"));
    return of.kind == COLUMN_PROJECTED ? figure_ratio(direct_figure(of, point, "seconds"),
                                                      direct_figure(measured, point, "seconds"))
                                       : figure_absent("");
  }
  if (!g_str_has_suffix(metric, "speedup"))
    return direct_figure(of, point, metric);
  if (text_is(of.series, "versus", text_at(of.series, "label")) && of.kind == COLUMN_MEASURED)
    return figure_absent("");
  const char *time = strcmp(metric, "speedup") == 0          ? "seconds"
                     : strcmp(metric, "search_speedup") == 0 ? "search"
                                                             : "train_seconds";
  return ratio_to(of, "versus", point, time, true);
}
