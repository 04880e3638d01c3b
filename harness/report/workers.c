#include "harness/report/workers.h"

#include "harness/report/derive.h"
#include "harness/report/format.h"

enum { MOST_POINTS = 4 };

typedef struct {
  const series_outline *series;
  const point_outline *point;
  int64_t workers;
} step;

/* One program on one problem, with more and more workers. Its first step has one. */
typedef struct {
  LIST_OF(step) steps;
  const char *name, *point, *axes;
  int colour;
  bool published, of_threads;
} family;
typedef LIST_OF(family) family_list;

static void family_list_clear(family_list *families) {
  each (one, *families)
    list_clear(&one->steps);
  list_clear(families);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(family_list, family_list_clear)

static const step *step_with(const family *self, int64_t workers) {
  each (one, self->steps)
    if (one->workers == workers)
      return one;
  return NULL;
}

/* "mpi ranks=4" is "mpi", "HPSOM 8 GPUs" is "HPSOM", and "2 devices" is empty. */
static const char *without_count(const char *label) {
  g_auto(GStrv) parts = g_regex_split_simple(
      " (?:ranks|threads|gpus_per_rank)=\\d+|(?:^| )\\d+ (?:GPU|core|rank|thread|device)s?\\b",
      label, 0, 0);
  g_autofree char *rest = g_strjoinv("", parts);
  return intern(g_strstrip(rest));
}

/* A label that is only a count would name a whole line after one of its points. */
static const char *family_name(family_list known, step single, step added, bool is_first) {
  const char *own = without_count(added.series->label), *base = without_count(single.series->label);
  if (*own && !g_str_equal(own, added.series->label))
    return own;
  if (!is_first)
    return added.series->label;
  if (*base)
    return base;
  const char *program = *single.series->variant ? single.series->variant : "the paper";
  each (other, known)
    if (g_str_equal(other->name, program) && other->steps.items->series != single.series)
      return interned("%s, from %s", program, single.series->label);
  return program;
}

/* Two columns with as many workers over one single worker are two programs. */
static void add_step(family_list *families, family pattern, step single, step added) {
  bool is_first = true;
  each (known, *families) {
    if (known->steps.items->series != single.series || known->steps.items->point != single.point)
      continue;
    is_first = false;
    if (known->of_threads == pattern.of_threads && !step_with(known, added.workers)) {
      list_add(&known->steps, added);
      return;
    }
  }
  pattern.name = family_name(*families, single, added, is_first);
  pattern.colour = (is_first ? single : added).series->colour;
  list_add(&pattern.steps, single);
  list_add(&pattern.steps, added);
  list_add(families, pattern);
}

static const series_outline *with_one_thread(series_list all, const series_outline *series) {
  if (!series->options)
    return NULL;
  g_autoptr(json_t) wanted = json_copy(series->options);
  json_object_set_new(wanted, "threads", json_integer(1));
  each (other, all)
    if (g_str_equal(other->variant, series->variant) && json_equal(other->options, wanted))
      return other;
  return NULL;
}

/* A program's column for one worker stands for all of its columns, unless some are named. */
static bool is_wanted(series_list all, const series_outline *series, const series_outline *single,
                      text_list wanted) {
  bool whole = has_text(wanted, single->label);
  each (other, all)
    if (other != single && has_text(wanted, other->label) &&
        (g_str_equal(other->single, single->label) || with_one_thread(all, other) == single))
      whole = false;
  return !wanted.count || whole || has_text(wanted, series->label);
}

static void add_from_series(family_list *families, const group_outline *group, bool published,
                            const point_outline *point, text_list wanted) {
  series_list all = published ? group->published : group->series;
  each (series, all) {
    int64_t threads = integer_at(series->options, "threads");
    bool of_threads = series->workers <= 1;
    const series_outline *single = !of_threads   ? list_find(all, label, series->single)
                                   : threads > 1 ? with_one_thread(all, series)
                                                 : NULL;
    if (single && is_wanted(all, series, single, wanted))
      add_step(families,
               (family){.point = point->name,
                        .axes = group->heading,
                        .published = published,
                        .of_threads = of_threads},
               (step){single, point, 1},
               (step){series, point, of_threads ? threads : series->workers});
  }
}

static bool differs_only_on(const point_outline *one, const point_outline *other,
                            const char *axis) {
  each (own, one->at)
    if (!g_str_equal(own->axis, axis) && g_strcmp0(position_on(other->at, own->axis), own->value))
      return false;
  return true;
}

/* A column that does not follow the axis has one cell at all of its points. */
static void add_from_sweep(family_list *families, const group_outline *group, const char *axis,
                           const point_outline *first, text_list wanted) {
  g_auto(text_list) axes = {0}, values = {0};
  g_auto(GStrv) named = g_strsplit(group->heading, ", ", -1);
  for (char **name = named; *name; name++) {
    const char *value = position_on(first->at, g_str_equal(*name, "case") ? "label" : *name);
    if (value && !g_str_equal(*name, axis)) {
      list_add(&axes, intern(*name));
      list_add(&values, value);
    }
  }
  family pattern = {.point = joined(values, ", "),
                    .axes = joined(axes, ", "),
                    .of_threads = g_str_equal(axis, "threads")};
  each (series, group->series)
    each (point, group->points) {
      text_list own = texts_under(point->cells, series->label),
                single = texts_under(first->cells, series->label);
      if ((!wanted.count || has_text(wanted, series->label)) &&
          differs_only_on(first, point, axis) && own.count && single.count &&
          !g_str_equal(own.items[0], single.items[0]) && position_on(point->at, axis))
        add_step(families, pattern, (step){series, first, 1},
                 (step){series, point, g_ascii_strtoll(position_on(point->at, axis), NULL, 10)});
    }
}

static family_list families_of(const group_outline *group, const view_outline *view) {
  family_list families = {0};
  each (point, group->points) {
    if (!position_matches(point->at, view->at))
      continue;
    add_from_series(&families, group, true, point, view->series);
    add_from_series(&families, group, false, point, view->series);
    if (g_strcmp0(position_on(point->at, "ranks"), "1") == 0)
      add_from_sweep(&families, group, "ranks", point, view->series);
    else if (g_strcmp0(position_on(point->at, "threads"), "1") == 0)
      add_from_sweep(&families, group, "threads", point, view->series);
  }
  return families;
}

size_t longest_scaling(const group_outline *group) {
  g_auto(family_list) families = families_of(group, &(view_outline){0});
  size_t longest = 0;
  each (one, families)
    longest = MAX(longest, one->steps.count);
  return longest;
}

/* A column of the table. */
typedef struct {
  const family *family;
  column of; /* that of its second step */
  const quantity *what;
} curve;
typedef LIST_OF(curve) curve_list;
DEFINE_LIST_CLEANUP(curve_list)

static bool is_over_one_worker(const quantity *what) {
  return what->derivation == OVER_BASELINE || what->derivation == PER_WORKER;
}

static figure step_figure(const curve *self, const step *at, const quantity *what) {
  column of = self->of;
  of.series = at->series;
  of.kind = at->workers == 1 ? column_origin(self->of) : of.kind;
  bool projects = at->series->project || *at->series->project_as;
  return of.kind == COLUMN_PROJECTED && !projects ? figure_absent("")
                                                  : figure_at(of, at->point, what);
}

static figure curve_figure(const curve *self, int64_t workers) {
  const step *at = step_with(self->family, workers);
  if (!at || !is_over_one_worker(self->what))
    return at ? step_figure(self, at, self->what) : figure_absent("");
  bool efficiency = self->what->derivation == PER_WORKER,
       weak = self->of.group->scaling == SCALING_WEAK;
  figure single = step_figure(self, self->family->steps.items, self->what->from);
  if (efficiency && weak)
    single.data = NULL;
  figure ratio = figure_ratio(single, step_figure(self, at, self->what->from));
  if (!ratio.absent && ratio.marks & MARK_SHARED_GPU)
    return figure_absent("ranks that share a GPU give no GPU efficiency");
  ratio.estimate.value /= efficiency && !weak ? (double)workers : 1;
  return workers == 1 ? figure_as_baseline(ratio) : ratio;
}

static basis_tally tally_of(const curve *self) {
  basis_tally tally = {0};
  each (at, self->family->steps)
    if (at->workers > 1 || !is_over_one_worker(self->what))
      basis_count(&tally, curve_figure(self, at->workers));
  return tally;
}

/* Those with a figure for several workers. */
static curve_list curves_of(family_list families, column_list columns, quantity_list show) {
  curve_list curves = {0};
  each (what, show)
    each (one, families)
      each (of, columns) {
        curve candidate = {one, *of, *what};
        if (of->series == one->steps.items[1].series &&
            tally_of(&candidate).figures > !is_over_one_worker(*what))
          list_add(&curves, candidate);
      }
  return curves;
}

static void keep_last_of_many_points(curve_list *curves) {
  g_auto(text_list) points = {0};
  each (one, *curves)
    add_once(&points, one->family->point);
  if (points.count <= MOST_POINTS)
    return;
  size_t kept = 0;
  each (one, *curves)
    if (g_str_equal(one->family->point, *list_last(points)))
      curves->items[kept++] = *one;
  curves->count = kept;
}

static bool runs_on_cards(const curve *self) {
  const cell_record *cell = step_figure(self, self->family->steps.items, &quantity_seconds).cell;
  return cell && (*cell->facts.bus ||
                  (*self->of.machine->gpu && strstr(cell->facts.device, self->of.machine->gpu)));
}

static const char *name_of_workers(curve_list curves) {
  g_auto(text_list) names = {0};
  each (one, curves)
    if (!one->family->published)
      add_once(&names, one->family->of_threads ? "threads"
                       : runs_on_cards(one)    ? "devices"
                                               : "ranks");
  return names.count ? joined(names, " or ") : "devices";
}

static figure_place curve_place(const curve *self, machine_list machines) {
  figure_place place = column_place(self->of, machines);
  place.series = self->family->name;
  place.colour = self->family->colour;
  place.basis = basis_name(tally_of(self), self->of.kind);
  place.point = self->family->point;
  place.axes = self->family->axes;
  return place;
}

static void add_headings(table *result, curve_list curves, machine_list machines) {
  g_auto(text_list) points = {0};
  each (one, curves)
    add_once(&points, one->family->point);
  table_add_column(result, "", name_of_workers(curves), false);
  each (one, curves) {
    figure_place place = curve_place(one, machines);
    g_autoptr(GString) band = g_string_new(points.count > 1 ? place.point : "");
    append_part(band, ", ",
                curves.items->what != list_last(curves)->what ? one->what->heading : "");
    append_part(band, ", ", place.basis);
    append_part(band, " on ", place.machine);
    table_add_column(result, band->str, place.series, true);
  }
  if (points.count == 1 && *curves.items->family->axes)
    table_add_note(result, "At %s: %s.", curves.items->family->axes, points.items[0]);
}

/* The least number of workers above `after`, or 0. */
static int64_t next_count(curve_list curves, int64_t after) {
  int64_t next = 0;
  each (one, curves)
    each (at, one->family->steps)
      if (at->workers > after && (!next || at->workers < next))
        next = at->workers;
  return next;
}

table *workers_table(const char *id, const group_outline *group, const view_outline *view,
                     machine_list machines) {
  g_auto(family_list) families = families_of(group, view);
  g_auto(column_list) columns = view_columns(group, &(view_outline){0}, machines);
  g_auto(curve_list) curves = curves_of(families, columns, view->show);
  if (curves.count == 0)
    return NULL;
  if (!view->at.count)
    keep_last_of_many_points(&curves);
  table *result = table_new(id, *view->title ? view->title : curves.items->what->heading);
  add_headings(result, curves, machines);
  for (int64_t workers = 1; workers; workers = next_count(curves, workers)) {
    table_add_text(result, interned("%" PRId64, workers));
    each (one, curves) {
      figure found = curve_figure(one, workers);
      found.place = curve_place(one, machines);
      found.place.workers = workers;
      found.kind = one->of.kind;
      table_add_figure(result, found, one->what);
    }
  }
  each (one, curves)
    if (one->what->derivation == OVER_BASELINE)
      table_add_note(result, "Each speedup is over the same program with one worker.");
  table_explain(result);
  return result;
}
