#include "harness/compare/comparison.h"

#include "harness/run/store.h"
#include "harness/stats/samples.h"
#include "harness/verify/quality.h"

#define PAIRED_ALPHA 0.01
#define APART_ALPHA 0.05

double threshold_for(bool paired, double asked) {
  return !isnan(asked) ? asked : paired ? 0.05 : 0.25;
}

static bool are_paired(const json_t *base, const json_t *head) {
  return json_equal(member(base, "pairing"), member(head, "pairing")) &&
         json_array_size(member(base, "samples")) == json_array_size(member(head, "samples"));
}

change_verdict judge_times(const json_t *base, const json_t *head, size_t family, double threshold,
                           change *found) {
  const json_t *before = member(base, "samples"), *after = member(head, "samples");
  g_autofree double *base_times = samples_values(before), *head_times = samples_values(after);
  bool paired = are_paired(base, head);
  *found = paired ? change_paired(base_times, head_times, json_array_size(before),
                                  PAIRED_ALPHA / GATE_LOOKS / (double)family)
                  : change_apart(base_times, json_array_size(before), head_times,
                                 json_array_size(after), APART_ALPHA / (double)family);
  return change_judge(*found, threshold_for(paired, threshold));
}

/* {key: {name, reference}}. */
static json_t *index_cells(const json_t *experiments) {
  json_t *index = json_object();
  each_item (experiment, experiments)
    each_item (group, member(experiment, "groups"))
      each_item (point, member(group, "points")) {
        json_t *kinds[] = {member(point, "shards"), member(point, "cells")};
        for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++)
          each_member (label, keys, kinds[kind])
            each_item (key, keys) {
              g_autoptr(GString) name = g_string_new(text_at(experiment, "name"));
              if (!text_is(group, "name", name->str))
                append_item(name, " ", text_at(group, "name"));
              if (!text_is(point, "name", "all"))
                g_string_append_printf(name, " [%s]", text_at(point, "name"));
              g_string_append_printf(name, " %s%s", label, kind ? "" : ", one shard");
              if (json_array_size(keys) > 1)
                g_string_append_printf(name, " #%zu", key_index + 1);
              json_object_set_new(index, text_in(key),
                                  json_pack("{s:s,s:O*}", "name", name->str, "reference",
                                            member(point, "reference")));
            }
      }
  return index;
}

static double phase_growth(const json_t *before, const json_t *after, bool paired) {
  size_t count = json_array_size(after);
  if (!paired || json_array_size(before) != count)
    return samples_median(after).value - fmax(samples_median(before).value, 0);
  g_autofree double *differences = samples_values(after);
  each_item (sample, before)
    differences[sample_index] -= json_number_value(sample);
  return median(differences, count);
}

static char *slowest_phase(const json_t *base, const json_t *head) {
  const char *worst = NULL;
  double added = 0;
  each_member (phase, samples, member(head, "phases")) {
    double growth =
        phase_growth(member(member(base, "phases"), phase), samples, are_paired(base, head));
    if (growth > added) {
      added = growth;
      worst = phase;
    }
  }
  return worst ? g_strdup_printf("the %s phase grew most, by %.3g s", worst, added) : g_strdup("");
}

/* The base stands in for the mean of the quality band. */
static char *worse_quality(const json_t *base, const json_t *head, const json_t *reference) {
  static const char *const metrics[][2] = {{"qe", "QE"}, {"te", "TE"}};
  for (size_t index = 0; index < G_N_ELEMENTS(metrics); index++) {
    const char *metric = metrics[index][0];
    double before = number_or(base, metric, NAN), after = number_or(head, metric, NAN);
    if (after - before > quality_band(metric, before, number_in(member(reference, metric), 1)))
      return g_strdup_printf("%s rose from %.4g to %.4g", metrics[index][1], before, after);
  }
  return NULL;
}

bool is_timed(const json_t *line) {
  return json_array_size(member(line, "samples")) > 0;
}

static void judge_quality_alone(cell_finding *finding, const json_t *reference) {
  char *worse = worse_quality(finding->base, finding->head, reference);
  finding->fails = worse;
  finding->verdict = worse ? "worse quality" : "same";
  finding->detail = worse ? worse : g_strdup("not timed");
}

static void judge_pair(comparison *self, cell_finding *finding, const json_t *reference) {
  static const char *const names[] = {"same", "faster", "slower", "inconclusive"};
  change_verdict verdict =
      judge_times(finding->base, finding->head, self->family, self->threshold, &finding->change);
  *(are_paired(finding->base, finding->head) ? &self->any_paired : &self->any_apart) = true;
  finding->detail = worse_quality(finding->base, finding->head, reference);
  finding->fails = finding->detail || verdict == CHANGE_SLOWER;
  finding->verdict = finding->detail ? "worse quality" : names[verdict];
  if (!finding->detail)
    finding->detail = verdict == CHANGE_SLOWER      ? slowest_phase(finding->base, finding->head)
                      : isinf(finding->change.high) ? g_strdup("too few samples")
                                                    : g_strdup("");
}

static const json_t *if_ok(const json_t *line) {
  return text_is(line, "status", "ok") ? line : NULL;
}

static void add_finding(comparison *self, const json_t *base, const json_t *head,
                        const json_t *index) {
  const json_t *either = head ? head : base, *known = member(index, text_at(either, "key"));
  cell_finding finding = {.base = if_ok(base), .head = if_ok(head)};
  bool broken = line_is_broken(head);
  if (!finding.base && !finding.head && !broken)
    return;
  finding.name = known ? g_strdup(text_at(known, "name"))
                       : g_strjoin(" ", text_at(either, "variant"), text_at(either, "key"), NULL);
  if (finding.base && finding.head && !is_timed(base) && !is_timed(head)) {
    judge_quality_alone(&finding, member(known, "reference"));
  } else if (finding.base && finding.head) {
    judge_pair(self, &finding, member(known, "reference"));
  } else {
    finding.verdict = broken ? "failed" : finding.head ? "new" : "missing";
    finding.fails = !finding.head;
    finding.detail =
        g_strdup(finding.head ? text_at(base, "reason")
                              : text_or(head, "reason", "not run, or run on other data"));
  }
  g_array_append_val(self->findings, finding);
}

bool same_hardware(const json_t *base, const json_t *head, bool both_ran, GError **error) {
  static const char *const parts[][2] = {
      {"cpu", "CPU"}, {"cores", "number of cores"}, {"gpu", "GPU"}, {"device", "device"}};
  g_autoptr(GString) differences = g_string_new("");
  for (size_t index = 0; index < G_N_ELEMENTS(parts); index++) {
    g_autofree char *before = value_text(member(base, parts[index][0]));
    g_autofree char *after = value_text(member(head, parts[index][0]));
    if ((both_ran || strcmp(parts[index][0], "device") != 0) && strcmp(before, after) != 0)
      g_string_append_printf(differences, "the %s is %s in the base and %s in the head; ",
                             parts[index][1], *before ? before : "none", *after ? after : "none");
  }
  return differences->len == 0 ||
         fail(error, "different hardware: %suse `sombench report BASE HEAD` to compare machines",
              differences->str);
}

static void clear_finding(gpointer pointer) {
  cell_finding *finding = pointer;
  g_free(finding->name);
  g_free(finding->detail);
}

comparison *compare_cells(json_t *base, json_t *head, const json_t *experiments, double threshold,
                          GError **error) {
  g_autoptr(comparison) self = g_new(comparison, 1);
  *self = (comparison){.findings = g_array_new(FALSE, FALSE, sizeof(cell_finding)),
                       .threshold = threshold};
  g_array_set_clear_func(self->findings, clear_finding);
  each_member (identity, line, head) {
    const json_t *earlier = member(base, identity);
    bool both_ran = if_ok(line) && if_ok(earlier);
    if (earlier &&
        !same_hardware(member(earlier, "provenance"), member(line, "provenance"), both_ran, error))
      return NULL;
    self->family += both_ran && (is_timed(line) || is_timed(earlier));
  }
  g_autoptr(json_t) index = index_cells(experiments);
  each_member (identity, line, head)
    add_finding(self, member(base, identity), line, index);
  each_member (identity, line, base)
    if (!member(head, identity))
      add_finding(self, line, NULL, index);
  return g_steal_pointer(&self);
}

void comparison_free(comparison *self) {
  g_array_unref(self->findings);
  g_free(self);
}

exit_code comparison_exit_code(const comparison *self) {
  exit_code code = self->findings->len ? EXIT_FINE : EXIT_FAILED;
  for (guint index = 0; index < self->findings->len; index++) {
    const cell_finding *finding = &g_array_index(self->findings, cell_finding, index);
    if (finding->fails)
      return EXIT_FAILED;
    if (strcmp(finding->verdict, "inconclusive") == 0)
      code = EXIT_INCONCLUSIVE;
  }
  return code;
}
