#include "harness/report/chart.h"

#include "harness/report/format.h"

static look look_of(figure of) {
  if (of.kind == COLUMN_PROJECTED)
    return of.place.from_paper ? LOOK_PAPER_PROJECTED : LOOK_PROJECTED;
  return of.kind == COLUMN_MEASURED ? LOOK_MEASURED : LOOK_PUBLISHED;
}

/* Names also go into comments of the script, which a line break would end. */
static const char *on_one_line(const char *text) {
  g_autofree char *line = g_strdup(text);
  for (char *at = line; *at; at++)
    *at = g_ascii_iscntrl(*at) ? ' ' : *at;
  return intern(g_strstrip(line));
}

/* In a table that is not a view's, each row is a point and each column a series. */
static figure_place place_of(const table *numbers, guint row, guint index) {
  figure_place place = table_cell_at(numbers, row, index)->figure.place;
  const table_column *heading = table_column_at(numbers, index);
  if (!place.series)
    place = (figure_place){heading->heading,
                           heading->band,
                           "",
                           table_cell_at(numbers, row, 0)->text,
                           table_column_at(numbers, 0)->heading,
                           .colour = (int)index - 1};
  const char **texts[] = {&place.series, &place.basis, &place.machine, &place.point, &place.axes};
  for (size_t text = 0; text < G_N_ELEMENTS(texts); text++)
    *texts[text] = on_one_line(*texts[text]);
  return place;
}

chart chart_of(const table *numbers, double widest) {
  chart self = {numbers,
                .script = g_string_new("set encoding utf8\n"),
                .rows = g_string_new(""),
                .keys = g_string_new(""),
                .widest = widest,
                .high = 0.3};
  for (guint index = 1; index < numbers->columns->len; index++)
    for (guint row = 0; row < table_rows(numbers); row++) {
      const table_cell *cell = table_cell_at(numbers, row, index);
      double value =
          cell->figure.absent ? NAN : quantity_shown(cell->quantity, cell->figure.estimate.value);
      if (!isfinite(value))
        continue;
      double factor = fmin(fmax(estimate_factor(cell->figure.estimate), 1), 1e3);
      list_add(&self.data,
               (datum){cell, place_of(numbers, row, index), value, value / factor, value * factor,
                       look_of(cell->figure), intern(""), intern(""), intern(""), 0, false});
      self.several_quantities |= cell->quantity != self.data.items->cell->quantity;
    }
  g_auto(text_list) machines = chart_texts(&self, place.machine);
  self.several_machines = machines.count - has_text(machines, "") > 1;
  return self;
}

void chart_clear(chart *self) {
  list_clear(&self->data);
  g_string_free(self->script, TRUE);
  g_string_free(self->rows, TRUE);
  g_string_free(self->keys, TRUE);
}

text_list chart_texts_at(const chart *self, size_t offset) {
  text_list texts = {0};
  each (one, self->data)
    add_once(&texts, G_STRUCT_MEMBER(const char *, one, offset));
  return texts;
}

/* A label with a comma of its own keeps its point whole. */
static const char *part_of(const datum *of, const char *text, size_t axis) {
  g_auto(GStrv) names = g_strsplit(of->place.axes, ", ", -1),
                values = g_strsplit(of->place.point, ", ", -1), parts = g_strsplit(text, ", ", -1);
  if (!*names || g_strv_length(names) != g_strv_length(values))
    return axis ? NULL : text;
  return axis < g_strv_length(parts) ? intern(parts[axis]) : NULL;
}

const char *axis_name(const datum *of, size_t axis) {
  return part_of(of, of->place.axes, axis);
}

const char *axis_value_of(const datum *of, size_t axis) {
  return part_of(of, of->place.point, axis);
}

const char *axis_title(const datum *of, size_t axis) {
  const char *name = axis_name(of, axis), *value = axis_value_of(of, axis);
  return !*name || g_str_equal(name, "case") ? value : interned("%s %s", name, value);
}

void datum_add_to_panel(datum *self, const char *title) {
  self->panel = interned("%s%s%s", self->panel, *self->panel && *title ? ", " : "", title);
}

void chart_split_panels(chart *self) {
  each (one, self->data) {
    if (self->several_quantities)
      datum_add_to_panel(one, one->cell->quantity->heading);
    if (self->several_machines)
      datum_add_to_panel(one, *one->place.machine ? one->place.machine : "from the paper");
  }
}

void chart_name_series(chart *self, bool with_basis) {
  const unsigned doubts = MARK_SHARED_GPU | MARK_OVERSUBSCRIBED | MARK_PARTITION | MARK_SOFTWARE |
                          MARK_UNVERIFIED | MARK_SUSPECT | MARK_STALE | MARK_CONDITIONS |
                          MARK_THROTTLED | MARK_IMPRECISE | MARK_SLOWED;
  each (one, self->data) {
    unsigned some = 0, all = doubts;
    each (other, self->data)
      if (other->place.series == one->place.series && other->look == one->look &&
          other->place.machine == one->place.machine && other->place.workers != 1) {
        some |= other->cell->figure.marks & doubts;
        all &= other->cell->figure.marks;
      }
    g_autofree char *always = format_mark_words(all & some),
                    *sometimes = format_mark_words(some & ~all);
    g_autoptr(GString) name = g_string_new(with_basis ? one->place.basis : ""),
                       said = g_string_new(always);
    append_part(name, " on ", self->several_machines ? "" : one->place.machine);
    append_part(name, ": ", one->place.series);
    append_part(said, "; ", *sometimes ? interned("some %s", sometimes) : "");
    one->entry = said->len ? interned("%s (%s)", name->str, said->str) : intern(name->str);
  }
}

bool is_ratio(const quantity *what) {
  return what == &plain_ratio || what->derivation == OVER_BASELINE ||
         what->derivation == PER_WORKER || what->derivation == OVER_FIRST_MACHINE ||
         what->derivation == OVER_MEASURED;
}

void chart_range(const chart *self, const quantity *what, const char *panel, double *least,
                 double *most) {
  *least = is_ratio(what) ? 1 : INFINITY;
  *most = is_ratio(what) ? 1 : 0;
  each (one, self->data)
    if (one->cell->quantity == what && (!panel || one->panel == panel)) {
      *least = fmin(*least, one->low);
      *most = fmax(*most, one->high);
    }
}

/* A key is pale if all of its bars are. */
static look key_look(const chart *self, const datum *sample) {
  each (one, self->data)
    if (one->entry == sample->entry && !one->pale)
      return one->look;
  return LOOK_EXTRAPOLATED;
}

double chart_add_legend(chart *self, const char *panel, bool of_lines, double left, double top,
                        double width) {
  g_auto(text_list) entries = {0};
  double key = of_lines ? 3 : 1.5, longest = 0;
  each (one, self->data)
    if (*one->entry && (!panel || one->panel == panel)) {
      add_once(&entries, one->entry);
      longest = fmax(longest, key + text_width(one->entry) + 1);
    }
  if (entries.count == 0)
    return 0;
  size_t fitting = (size_t)fmax((width + 1) / longest, 1);
  size_t down = (entries.count + fitting - 1) / fitting;
  double y = top, bottom = top;
  each (entry, entries) {
    size_t index = (size_t)(entry - entries.items), across = index / down;
    double x = left + longest * (double)across;
    y = index % down ? y : top;
    const datum *sample = list_find(self->data, entry, *entry);
    g_string_append_printf(self->keys, "%.2f %.2f %d %d\n", x, y + LINE_HEIGHT / 2,
                           sample->place.colour + 1, key_look(self, sample));
    y += canvas_paragraph(self->script, x + key, y, width - key, ALIGN_LEFT, INK_TEXT, *entry);
    bottom = fmax(bottom, y);
  }
  return bottom - top;
}

void chart_set_scale(chart *self, size_t panel, scale values) {
  if (panel == 1) {
    g_auto(text_list) panels = chart_texts(self, panel);
    g_string_append_printf(self->script,
                           "array origin[%zu]; array stretch[%zu]; array logarithmic[%zu]\n",
                           panels.count, panels.count, panels.count);
  }
  double origin = scale_at(values, values.logarithmic ? 1 : 0);
  g_string_append_printf(
      self->script, "origin[%zu] = %.4f; stretch[%zu] = %.6e; logarithmic[%zu] = %d\n", panel,
      origin, panel,
      (values.to - values.from) /
          (values.logarithmic ? log10(values.high / values.low) : values.high - values.low),
      panel, values.logarithmic);
}

void chart_finish(chart *self, const char *note) {
  if (*note)
    self->high += 0.2 + canvas_paragraph(self->script, 0.3, self->high + 0.2, self->wide - 0.6,
                                         ALIGN_LEFT, INK_FAINT, note);
  g_string_append_printf(self->script,
                         "wide = %.2f\nhigh = %.2f\n$data << END\n%sEND\n$keys << END\n%sEND\n",
                         self->wide, self->high + 0.3, self->rows->str,
                         self->keys->len ? self->keys->str : "NaN NaN 1 0\n");
}
