#include "harness/report/cluster.h"

#include "harness/report/cluster_model.h"
#include "harness/report/phrases.h"

static const char *const part_names[JOB_PARTS] = {"reading", "upload", "preparation", "epochs",
                                                  "reduction"};

static const quantity job_seconds = {
    "job_seconds", "seconds", .digits = 2,
    .meaning = "The total runs from the rows in a file to the codebook in host memory."};
static const quantity shard_rows = {"shard_rows", "million rows", .factor = 1e-6, .digits = 3,
                                    .meaning = ""};
static const quantity shard_bytes = {
    "shard_bytes", "GB", .factor = 1e-9, .digits = 2,
    .meaning = "A GPU's GB are all that the variant allocates on it, with the rows."};

/* The plan on one machine. */
typedef struct {
  const group_outline *group;
  const machine *host;
  shard_costs measured;
  LIST_OF(cluster_job) jobs;
  const cell_record *cell; /* the largest that was measured */
  bool on_card;
} cluster_plan;
typedef LIST_OF(cluster_plan) cluster_plans;

static void cluster_plans_clear(cluster_plans *all) {
  each (one, *all) {
    list_clear(&one->measured);
    list_clear(&one->jobs);
  }
  list_clear(all);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cluster_plans, cluster_plans_clear)

static cluster_plans plans_of(const group_outline *group, machine_list machines) {
  cluster_plans all = {0};
  if (!group->cluster.rows)
    return all;
  each (host, machines) {
    cluster_plan added = {group, host, .measured = measured_shards(group, host)};
    if (added.measured.count == 0)
      continue;
    each (ranks, group->cluster.ranks)
      list_add(&added.jobs, cluster_job_on(group, host, added.measured, *ranks));
    added.cell = list_last(added.measured)->cell;
    added.on_card = cell_ran_on_card(added.cell);
    list_add(&all, added);
  }
  return all;
}

/* It has no interval, since that of the cells would pass for the model's. */
static figure figure_from(const shard_cost *shard, double value) {
  if (isnan(value))
    return figure_absent("");
  return (figure){.estimate = estimate_given(value),
                  .spread = NAN,
                  .marks = shard->marks,
                  .kind = shard->marks & MARK_PROJECTED ? COLUMN_PROJECTED : COLUMN_MEASURED,
                  .cell = shard->cell,
                  .data = &shard->cell->data};
}

static const char *seconds_text(const cluster_job *job, double seconds) {
  return figure_phrase(figure_from(&job->shard, seconds), &job_seconds);
}

static const char *job_text(const cluster_plan *plan) {
  const json_t *params = plan->cell->params;
  return interned("%.10g million rows x %" PRId64 " columns on a %s map for %" PRId64 " epochs",
                  (double)plan->group->cluster.rows / 1e6, plan->cell->data.dims,
                  text_at(params, "map"), integer_at(params, "epochs"));
}

static const char *device_name(const cluster_plan *plan) {
  return plan->on_card || !*plan->host->gpu ? plan->host->name : plan->host->cpu;
}

static const char *ranks_text(const cluster_plan *plan, int64_t ranks) {
  return interned("%" PRId64 " %s%s", ranks, plan->on_card ? "GPU" : "rank", ranks == 1 ? "" : "s");
}

/* "0.8", "19.2" or "1875". */
static const char *factor_text(int64_t rows, int64_t measured_rows) {
  double factor = (double)rows / (double)measured_rows;
  return factor < 100 ? interned("%.3g", factor) : interned("%.0f", factor);
}

/* Fixed costs are scaled too, so shards that are too small can make the answer several times too
 * long. Whoever reads only the answer must learn that. */
static const char *trust_text(const cluster_plan *plan, const cluster_job *job) {
  const shard_cost *smallest = plan->measured.items, *largest = list_last(plan->measured);
  const char *reach = interned("Each rank then has %s times the rows of a measured shard.",
                               factor_text(job->shard.rows, job->shard.cell->data.rows));
  if (smallest->rows == largest->rows)
    return interned("%s With one measured size, that scaling is untested.", reach);
  shard_cost scaled = shard_scaled(smallest, largest->rows);
  return interned("%s As a test, scaling the smallest shard by %s gives %.2f times the measured "
                  "time of the largest.",
                  reach, factor_text(largest->rows, smallest->rows),
                  shard_seconds(&scaled) / shard_seconds(largest));
}

static const char *answer_of(const cluster_plan *plan, run_profile profile) {
  const cluster_job *fewest = NULL, *most = NULL;
  each (job, plan->jobs)
    if (job->fit != FIT_NO) {
      fewest = fewest && fewest->ranks < job->ranks ? fewest : job;
      most = most && most->ranks > job->ranks ? most : job;
    }
  figure marked = figure_from(&(fewest ? fewest : plan->jobs.items)->shard, 1);
  marked.marks |= most ? most->shard.marks : 0;
  const char *start = interned("%s%s%s", plan->group->series.items->label,
                               profile == PROFILE_QUICK ? ", by its quick profile," : "",
                               fewest ? " would train" : " would not hold");
  if (!fewest)
    return interned("%s %s in the memory of any of these numbers of %s%s.", start, job_text(plan),
                    device_name(plan), caveat_phrase(marked));
  const char *further =
      most->ranks == fewest->ranks
          ? ""
          : interned(", and in %s s on %" PRId64, seconds_text(most, shard_seconds(&most->shard)),
                     most->ranks);
  return interned("%s %s in about %s s on %" PRId64 " x %s%s%s. On %s, %s s of that is reading the "
                  "rows, at an assumed %g GB/s for each host. %s",
                  start, job_text(plan), seconds_text(fewest, shard_seconds(&fewest->shard)),
                  fewest->ranks, device_name(plan), further, caveat_phrase(marked),
                  ranks_text(plan, fewest->ranks),
                  seconds_text(fewest, fewest->shard.seconds[PART_READING]),
                  plan->group->cluster.storage_bandwidth / 1e9, trust_text(plan, fewest));
}

const char *cluster_sentence(const outline *experiment, const group_outline *group,
                             machine_list machines) {
  g_auto(cluster_plans) plans = plans_of(group, machines);
  g_auto(text_list) answers = {0};
  each (plan, plans)
    list_add(&answers, answer_of(plan, experiment->profile));
  return joined(answers, " ");
}

static const char *row_name(cluster_plans plans, const cluster_plan *plan, const char *name) {
  return plans.count > 1 ? interned("%s, %s", name, plan->host->name) : name;
}

/* Without one, a table has no columns for a card's memory and upload. */
static bool any_on_card(cluster_plans plans) {
  each (plan, plans)
    if (plan->on_card)
      return true;
  return false;
}

static void add_job(table *result, const cluster_plan *plan, const cluster_job *job, bool cards) {
  static const char *const fits[] = {[FIT_UNKNOWN] = "unknown", [FIT_YES] = "yes", [FIT_NO] = "no"};
  const shard_cost *shard = &job->shard;
  bool timed = job->fit != FIT_NO;
  table_add_figure(result, figure_from(shard, (double)shard->rows), &shard_rows);
  if (cards) {
    table_add_figure(result, figure_from(shard, shard->bytes), &shard_bytes);
    table_add_text(result, plan->on_card ? fits[job->fit] : "–");
  }
  for (job_part part = 0; part < JOB_PARTS; part++)
    if (cards || part != PART_UPLOAD)
      table_add_figure(result, figure_from(shard, timed ? shard->seconds[part] : NAN),
                       &job_seconds);
  table_add_figure(result, figure_from(shard, timed ? shard_seconds(shard) : NAN), &job_seconds);
  if (job->fit != FIT_UNKNOWN)
    table_add_note(result, "%s had %.0f GB free.", plan->host->gpu,
                   (double)plan->host->ceilings->free_bytes / 1e9);
  if (!timed)
    table_add_note(result, "Where the rows do not fit, the model gives no time.");
}

static void add_published(table *result, const published_job *other) {
  table_add_text(result, interned("%s (published)", other->label));
  while ((result->cells->len + 1) % result->columns->len)
    table_add_figure(result, figure_absent(""), &job_seconds);
  table_add_figure(
      result,
      (figure){.estimate = estimate_given(other->seconds), .spread = NAN, .kind = COLUMN_PUBLISHED},
      &job_seconds);
  table_add_note(result, "%s", other->note);
}

static table *jobs_table(const char *id, cluster_plans plans) {
  table *result = table_new(id, interned("Projected: %s", job_text(plans.items)));
  bool cards = any_on_card(plans);
  const char *each_one = cards ? "each GPU" : "each rank";
  table_add_column(result, "", "on", false);
  table_add_column(result, each_one, shard_rows.heading, true);
  if (cards) {
    table_add_column(result, each_one, shard_bytes.heading, true);
    table_add_column(result, each_one, "fits", true);
  }
  for (job_part part = 0; part < JOB_PARTS; part++)
    if (cards || part != PART_UPLOAD)
      table_add_column(result, "seconds", part_names[part], true);
  table_add_column(result, "seconds", "total", true);
  each (plan, plans)
    each (job, plan->jobs) {
      table_add_text(result, row_name(plans, plan, ranks_text(plan, job->ranks)));
      add_job(result, plan, job, cards);
    }
  each (other, plans.items->group->cluster.published)
    add_published(result, other);
  return result;
}

static void add_basis(table *result, const char *part, const char *basis, const char *how) {
  table_add_text(result, part);
  table_add_text(result, basis);
  table_add_text(result, how);
}

static const char *scaling_text(const cluster_plan *plan) {
  g_auto(text_list) steps = {0};
  each (job, plan->jobs) {
    int64_t measured = job->shard.cell->data.rows;
    list_add(&steps,
             interned("%" PRId64 " rows, times %s, for %s", measured,
                      factor_text(job->shard.rows, measured), ranks_text(plan, job->ranks)));
  }
  return interned("Measured on one %s: %s.", device_name(plan), joined(steps, "; "));
}

static void add_upload_basis(table *result, const char *name, const cluster_plan *plan) {
  g_auto(text_list) limited = {0};
  each (job, plan->jobs)
    if (job->host_limits_upload)
      list_add(&limited, ranks_text(plan, job->ranks));
  bool always = limited.count == plan->jobs.count;
  add_basis(result, name,
            always          ? "assumed"
            : limited.count ? "partly assumed"
                            : "scaled",
            interned("One card's upload was measured, and is scaled likewise. A host's cards are "
                     "assumed to share %g GB/s, which is the slower of the two %s.",
                     plan->group->cluster.upload_bandwidth / 1e9,
                     always          ? "in every row"
                     : limited.count ? interned("for %s", joined(limited, ", "))
                                     : "in no row"));
}

static table *parts_table(const char *id, cluster_plans plans) {
  const group_outline *group = plans.items->group;
  table *result = table_new(id, "What was measured, and what is assumed");
  table_add_column(result, "", "part", false);
  table_add_column(result, "", "is", false);
  table_add_column(result, "", "how", false);
  each (plan, plans) {
    const char *parts = plan->on_card ? "memory, preparation and epochs" : "preparation and epochs";
    add_basis(result, row_name(plans, plan, parts), "scaled", scaling_text(plan));
    if (plan->on_card)
      add_upload_basis(result, row_name(plans, plan, part_names[PART_UPLOAD]), plan);
  }
  add_basis(result, part_names[PART_READING], "assumed",
            interned("A host has up to %" PRId64 " ranks, and reads their shards once, in float32, "
                     "at %g GB/s. Storage keeps that up for all the hosts at once.",
                     group->cluster.ranks_per_host, group->cluster.storage_bandwidth / 1e9));
  add_basis(
      result, part_names[PART_REDUCTION], "assumed",
      interned("Each epoch adds up %.0f bytes of sums round a ring, each of whose links takes "
               "%g µs and carries %g GB/s.",
               reduced_bytes(plans.items->cell), group->network.latency * 1e6,
               group->network.bandwidth / 1e9));
  table_add_note(result, "Each rank has a device like the measured one to itself. The parts follow "
                         "each other, and no rank waits for a slower one. Starting "
                         "the processes and making the first codebook are left out.");
  return result;
}

static void add_errors(table *result, const shard_cost *from, const shard_cost *largest,
                       size_t first) {
  shard_cost scaled = shard_scaled(from, largest->rows);
  const double pairs[][2] = {{scaled.bytes, largest->bytes},
                             {scaled.seconds[PART_UPLOAD], largest->seconds[PART_UPLOAD]},
                             {scaled.seconds[PART_PREPARATION], largest->seconds[PART_PREPARATION]},
                             {scaled.seconds[PART_EPOCHS], largest->seconds[PART_EPOCHS]},
                             {shard_seconds(&scaled), shard_seconds(largest)}};
  scaled.marks |= largest->marks;
  for (size_t index = first; index < G_N_ELEMENTS(pairs); index++) {
    figure ratio = figure_from(&scaled, pairs[index][0] / pairs[index][1]);
    figure_compare_conditions(&ratio, from->cell, largest->cell);
    table_add_figure(result, pairs[index][1] > 0 ? ratio : figure_absent(""), &plain_ratio);
  }
}

static table *errors_table(const char *id, cluster_plans plans) {
  const char *const headings[] = {"memory", part_names[PART_UPLOAD], part_names[PART_PREPARATION],
                                  part_names[PART_EPOCHS], "total time"};
  size_t first = any_on_card(plans) ? 0 : 2; /* the first two are a card's */
  g_autoptr(table) result = table_new(id, "The largest size, projected from the smaller ones");
  table_add_column(result, "", "from", false);
  for (size_t index = first; index < G_N_ELEMENTS(headings); index++)
    table_add_column(result, "projected / measured", headings[index], true);
  each (plan, plans) {
    const shard_cost *largest = list_last(plan->measured);
    for (const shard_cost *from = plan->measured.items; from != largest; from++) {
      table_add_text(result, row_name(plans, plan,
                                      interned("%" PRId64 " rows, times %s", from->rows,
                                               factor_text(largest->rows, from->rows))));
      add_errors(result, from, largest, first);
    }
  }
  table_add_note(result, "A ratio of 1 is exact. This tests the scaling by rows on one device, and "
                         "nothing that is assumed.");
  return table_rows(result) ? g_steal_pointer(&result) : NULL;
}

table *cluster_table(const outline *experiment, const group_outline *group, machine_list machines,
                     const char *name) {
  g_auto(cluster_plans) plans = plans_of(group, machines);
  if (plans.count == 0)
    return NULL;
  const char *id =
      interned("%.40s-%s-%td", experiment->name, name, group - experiment->groups.items + 1);
  table *result = g_str_equal(name, "cluster")         ? jobs_table(id, plans)
                  : g_str_equal(name, "cluster-parts") ? parts_table(id, plans)
                                                       : errors_table(id, plans);
  if (g_str_equal(name, "cluster"))
    result->answer = cluster_sentence(experiment, group, machines);
  if (result)
    table_explain(result);
  return result;
}

void add_cluster(GArray *page, const outline *experiment, const group_outline *group,
                 machine_list machines) {
  if (!group->cluster.rows)
    return;
  const char *answer = cluster_sentence(experiment, group, machines);
  page_add_text(page, BLOCK_PARAGRAPH, 0, "%s",
                *answer ? answer
                        : "There is no projection, since no cell was timed with all its rows, "
                          "dense, on the device.");
  g_auto(GStrv) names = g_strsplit(CLUSTER_TABLE_NAMES, "|", -1);
  for (char **name = names; *name; name++) {
    table *made = cluster_table(experiment, group, machines, *name);
    if (made)
      page_add_table(page, BLOCK_TABLE, made);
  }
}
