#include "harness/cards/projected.h"

#include "harness/base/places.h"
#include "harness/experiment/planner.h"

static const quantity published_rate = {"float32_tflops", "TFLOP/s", .meaning = "", .digits = 3};
static const quantity published_bandwidth = {"bandwidth_gb_s", "GB/s", .meaning = "", .digits = 3};
static const quantity projected_gain = {"projected_gain", "gain", .meaning = "", .digits = 2};
static const quantity projected_seconds = {
    "projected_seconds", "job's seconds", .digits = 2,
    .meaning = "A projected job is its epochs alone, without the upload."};

static const quantity median_error = {
    "median_error", "median error, %", .factor = 100, .decimals = 1,
    .meaning =
        "An error is how far the projected time lies from the true one, as a share of that."};
static const quantity worst_error = {"worst_error", "worst, %", .meaning = "", .factor = 100};
static const quantity median_ratio = {"median_ratio", "median projected / true", .meaning = "",
                                      .digits = 3};

static const machine *first_with_card(const card_survey *survey) {
  each (host, survey->all->machines)
    if (survey->cards.count ? host->runs == survey->cards.items->runs : *host->gpu)
      return host;
  return NULL;
}

bool fit_first_card(const card_survey *survey, fitted_card *fitted, GError **error) {
  const machine *host = first_with_card(survey);
  if (!host)
    return fail(error, "no card was measured");
  const card_specification *card = specification_of(survey->options, host);
  if (!card)
    return fail(error, "the specifications of \"%s\" are not known; give them with --specs",
                host->gpu);
  g_auto(epoch_list) epochs = epochs_on(host, 0);
  if (epochs.count < LEAST_FITTED_EPOCHS)
    return fail(error, "the model needs %d cells of cublas on the whole of %s, and there are %zu",
                LEAST_FITTED_EPOCHS, host->name, epochs.count);
  *fitted = (fitted_card){survey, host, card, model_fit(epochs, card), 0};
  each (epoch, epochs)
    fitted->marks |= epoch->marks;
  return true;
}

/* The parameters of the cases that are projected; each may be NULL. */
typedef struct {
  json_t *limits[LIMIT_LAUNCHES], *job;
} projected_cases;

static json_t *planned_params(const plan *planned, const point_outline *point) {
  const planned_cell *cell =
      g_hash_table_lookup(planned->by_key, point->cells.items->texts.items[0]);
  return cell->params;
}

/* Of the group's first point whose name starts so. */
static json_t *shipped_case(const plan *shipped, const char *group_name, const char *start) {
  each (experiment, shipped->experiments) {
    const group_outline *group = list_find(experiment->groups, name, group_name);
    for (size_t index = 0; group && index < group->points.count; index++) {
      const point_outline *point = &group->points.items[index];
      if (point->cells.count && g_str_has_prefix(point->name, start))
        return planned_params(shipped, point);
    }
  }
  return NULL;
}

/* The model needs only a case's shape, so one that was not measured comes from the experiment. */
static projected_cases cases_of(const card_survey *survey, const plan *shipped) {
  projected_cases cases;
  for (card_limit limit = 0; limit < LIMIT_LAUNCHES; limit++) {
    const cell_record *cell =
        first_card_cell(survey, survey->limits, survey->nearest[limit], "cublas");
    cases.limits[limit] = cell ? cell->params : shipped_case(shipped, "limits", limit_names[limit]);
  }
  const cell_record *job = job_cell(survey);
  cases.job = job ? job->params : shipped_case(shipped, "job", "");
  return cases;
}

/* NaN without a case. */
static double epoch_on(const fitted_card *self, const card_specification *card, json_t *params) {
  return params ? model_seconds(&self->model, work_of(params), card) : NAN;
}

static figure projection(const fitted_card *self, double value) {
  figure made = figure_of(value, COLUMN_PROJECTED);
  made.marks |= self->marks;
  return made;
}

static void add_projection(table *shown, const fitted_card *self, const projected_cases *cases,
                           const card_specification *card) {
  const card_survey *survey = self->survey;
  table_add_text(shown, card->name);
  table_add_figure(shown, figure_of(card->flops_a_second / 1e12, COLUMN_PUBLISHED),
                   &published_rate);
  table_add_figure(shown, figure_of(card->bytes_a_second / 1e9, COLUMN_PUBLISHED),
                   &published_bandwidth);
  for (card_limit limit = 0; limit < LIMIT_LAUNCHES; limit++)
    table_add_figure(shown,
                     projection(self, epoch_on(self, self->card, cases->limits[limit]) /
                                          epoch_on(self, card, cases->limits[limit])),
                     &projected_gain);
  figure seconds =
      projection(self, epoch_on(self, card, cases->job) * number_or(cases->job, "epochs", NAN));
  table_add_figure(shown, seconds, &projected_seconds);
  if (survey->options->prices.count)
    table_add_figure(shown, job_cost(seconds, price_of(survey->options, card->name)),
                     &cost_of_jobs);
  if (survey->memory)
    table_add_figure(shown, most_rows(survey, self->machine, "cublas", card->memory_bytes),
                     &rows_that_fit);
}

table *projections_table(const fitted_card *fitted) {
  const card_survey *survey = fitted->survey;
  g_autoptr(plan) shipped = plan_new();
  plan_add_file(shipped, experiment_path("cards"), false, NULL);
  projected_cases cases = cases_of(survey, shipped);
  g_autoptr(table) shown = table_new("card-projections", "Projected for cublas, and not measured");
  table_add_column(shown, "", "card", false);
  table_add_column(shown, "published", published_rate.heading, true);
  table_add_column(shown, "published", published_bandwidth.heading, true);
  for (card_limit limit = 0; limit < LIMIT_LAUNCHES; limit++)
    table_add_column(shown, "projected", interned("gain, %s", limit_names[limit]), true);
  table_add_column(shown, "projected", projected_seconds.heading, true);
  if (survey->options->prices.count)
    table_add_column(shown, "projected", cost_of_jobs.heading, true);
  if (survey->memory)
    table_add_column(shown, "projected", rows_that_fit.heading, true);
  table_add_note(shown, "Gains are over %s. No specification foretells launches.",
                 fitted->machine->name);
  if (cases.job)
    table_add_note(shown, "The job is %s.", job_text(cases.job));
  table_add_note(shown, "%s", prices_note(survey->options));
  g_auto(grouped_texts) by_source = {0};
  each (card, survey->options->specifications) {
    if (list_find(survey->all->machines, gpu, card->reported_as))
      continue;
    add_projection(shown, fitted, &cases, card);
    if (*card->source)
      add_once(texts_to_extend(&by_source, card->source), card->name);
  }
  table_explain(shown);
  each (source, by_source)
    table_add_note(shown, "For %s, see %s.", joined(source->texts, " and "), source->name);
  return table_rows(shown) ? g_steal_pointer(&shown) : NULL;
}

/* Projected times over true ones. */
typedef struct {
  number_list ratios;
  unsigned marks;
} trials;

static double median_of_errors(number_list ratios, double *worst) {
  g_auto(number_list) errors = {0};
  *worst = 0;
  each (ratio, ratios) {
    list_add(&errors, fabs(*ratio - 1));
    *worst = fmax(*worst, fabs(*ratio - 1));
  }
  return median(errors.items, errors.count);
}

static void add_error_row(table *shown, const char *name, const char *against, trials tried) {
  if (!tried.ratios.count)
    return;
  double worst = 0, typical = median_of_errors(tried.ratios, &worst);
  const double values[] = {typical, worst, median(tried.ratios.items, tried.ratios.count)};
  const quantity *const quantities[] = {&median_error, &worst_error, &median_ratio};
  table_add_text(shown, name);
  table_add_text(shown, against);
  table_add_text(shown, interned("%zu", tried.ratios.count));
  for (size_t index = 0; index < G_N_ELEMENTS(values); index++)
    table_add_figure(shown,
                     (figure){.estimate = estimate_given(values[index]),
                              .spread = NAN,
                              .kind = COLUMN_PROJECTED,
                              .marks = tried.marks | MARK_PROJECTED},
                     quantities[index]);
}

/* The least size above `after` that a cell's partition has, or 0. */
static int64_t next_partition(const machine *host, int64_t after) {
  int64_t least = 0;
  each (key, *host->keys) {
    const cell_record *cell = machine_cell(host, *key);
    if (is_plain_cublas(cell) && cell->facts.partition > after &&
        (!least || cell->facts.partition < least))
      least = cell->facts.partition;
  }
  return least;
}

/* The ratios that test the model. Those of the fitted card in another host do not. The two kinds
 * have errors of different sizes, which one median would hide. */
typedef struct {
  number_list cards, partitions;
} unseen_ratios;

static void add_measured(table *shown, const fitted_card *self, const machine *host,
                         const card_specification *whole, unseen_ratios *unseen) {
  int64_t size = 0;
  do {
    if (size && isnan(whole->multiprocessors)) {
      table_add_note(shown,
                     "The partitions of %s are left out: its specifications give no "
                     "`multiprocessors`.",
                     host->name);
      return;
    }
    card_specification card = size ? partition_of(whole, size) : *whole;
    bool fitted = host == self->machine && !size;
    g_auto(epoch_list) epochs = epochs_on(host, size);
    trials tried = {.marks = self->marks};
    each (epoch, epochs) {
      double ratio = model_seconds(&self->model, epoch->work, &card) / epoch->seconds;
      list_add(&tried.ratios, ratio);
      if (size || whole != self->card)
        list_add(size ? &unseen->partitions : &unseen->cards, ratio);
      tried.marks |= epoch->marks;
    }
    add_error_row(shown,
                  size ? interned("%s, %" PRId64 " multiprocessors", host->name, size) : host->name,
                  fitted ? "fitted" : "measured", tried);
    list_clear(&tried.ratios);
  } while ((size = next_partition(host, size)));
}

/* A paper may give one case in several tables. */
static void try_published(const fitted_card *self, const card_specification *card,
                          const plan *planned, const group_outline *group, text_list *seen,
                          trials *tried) {
  column paper = column_beside((column){.group = group}, COLUMN_PUBLISHED, card->series);
  each (point, group->points) {
    figure seconds = column_figure(paper, point, &quantity_seconds);
    if (seconds.absent || !(seconds.estimate.value > 0) || !point->cells.count)
      continue;
    json_t *params = planned_params(planned, point);
    epoch_work work = work_of(params);
    double epochs = number_or(params, "epochs", NAN);
    const char *shape = interned("%a %a %a", work.operations, work.bytes, epochs);
    if (has_text(*seen, shape) || !text_is(params, "algorithm", "batch"))
      continue;
    list_add(seen, shape);
    list_add(&tried->ratios,
             epochs * model_seconds(&self->model, work, card) / seconds.estimate.value);
  }
}

static void add_published(table *shown, const fitted_card *self, const card_specification *card) {
  g_autoptr(plan) planned = plan_new();
  g_autoptr(GError) error = NULL;
  g_auto(text_list) seen = {0};
  trials tried = {.marks = self->marks};
  if (plan_add_file(planned, experiment_path(card->experiment), false, &error))
    each (group, planned->experiments.items->groups)
      try_published(self, card, planned, group, &seen, &tried);
  add_error_row(shown, interned("%s, as %s", card->name, card->series), "published", tried);
  if (tried.ratios.count)
    table_add_note(shown,
                   "Published times are of whole runs of the paper's own code, so that error "
                   "is also the difference between two programs.");
  else
    table_add_note(shown, "No published seconds of \"%s\" were found in %s%s%s.", card->series,
                   card->experiment, error ? ": " : "", error ? error->message : "");
  list_clear(&tried.ratios);
}

static const char *error_sentence(const char *where, number_list ratios) {
  if (!ratios.count)
    return "";
  double worst = 0, typical = median_of_errors(ratios, &worst);
  return interned(" On %s, its median error is %.1f%% and its worst %.0f%%, over %zu cells.", where,
                  100 * typical, 100 * worst, ratios.count);
}

table *errors_table(const fitted_card *fitted, const char **verdict) {
  const card_options *options = fitted->survey->options;
  table *shown = table_new("card-errors", "The model's error");
  table_add_column(shown, "", "card", false);
  table_add_column(shown, "", "true times", false);
  table_add_column(shown, "", "cases", true);
  table_add_column(shown, "", median_error.heading, true);
  table_add_column(shown, "", worst_error.heading, true);
  table_add_column(shown, "", median_ratio.heading, true);
  unseen_ratios unseen = {0};
  each (host, fitted->survey->all->machines) {
    const card_specification *card = specification_of(options, host);
    if (card)
      add_measured(shown, fitted, host, card, &unseen);
    else if (*host->gpu)
      table_add_note(shown, "%s is left out; give its specifications with --specs.", host->gpu);
  }
  each (card, options->specifications)
    if (*card->experiment)
      add_published(shown, fitted, card);
  const double *weights = fitted->model.weights;
  table_add_note(
      shown,
      "With the published rates F and B, an epoch takes %.0f µs + (%.2f operations + %.0f rows x "
      "nodes) / F, and at least bytes / (%.2f B).",
      1e6 * weights[MODEL_FIXED], weights[MODEL_OPERATIONS], weights[MODEL_PAIRS],
      fitted->model.share);
  table_explain(shown);
  *verdict =
      interned("The model is fitted on the whole of %s alone.%s%s %s", fitted->machine->name,
               error_sentence("other whole cards", unseen.cards),
               error_sentence("partitions", unseen.partitions),
               unseen.cards.count || unseen.partitions.count
                   ? "Expect more on another architecture."
                   : "No other card or partition was measured, so it has not been tested here.");
  list_clear(&unseen.cards);
  list_clear(&unseen.partitions);
  return shown;
}
