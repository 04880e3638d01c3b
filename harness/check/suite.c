#include "harness/check/suite.h"

#include "harness/base/temporary.h"
#include "harness/check/case_files.h"
#include "harness/check/cases.h"
#include "harness/experiment/peers.h"
#include "harness/report/writers.h"
#include "harness/run/audit.h"
#include "harness/run/host.h"

#include <stdio.h>

enum { MOST_FAULTS = 10 };

typedef struct {
  suite *findings;
  const char *scratch;
  host_record host;
} case_runner;

static outcome fails_unless(bool right) {
  return right ? OUTCOME_OK : OUTCOME_FAILED;
}

static outcome check_steps(trial *own, const char *words, GError **error) {
  outcome ran = trial_warm_up(own, error);
  if (ran != OUTCOME_OK)
    return ran;
  if (own->line.unverified)
    return fails_unless(fail(error, "it writes no files for the steps in `probe`, so nothing can "
                                    "be checked; docs/protocol.md names them"));
  return fails_unless(case_ties_are_right(words, own->checked_codebook, error));
}

/* Two steps of a longer schedule are its first and its last, and the one must follow the other. */
static outcome check_sampling(trial *own, GError **error) {
  run_request request = own->sizes.timed;
  request.steps = MIN(2, request.steps);
  request.probes = CHECKED_STEPS;
  g_auto(run_result) result = {0};
  outcome ran = training_run(own->training, request, &result, error);
  if (ran == OUTCOME_OK && result.unverified)
    ran = fails_unless(fail(error, "it writes no files for the steps in `probe`"));
  if (ran != OUTCOME_OK)
    g_prefix_error(error, "with `sample_steps`, ");
  return ran;
}

static outcome check_phases(trial *own, GError **error) {
  outcome ran = trial_profile(own, error);
  g_auto(GStrv) known = g_strsplit(SOM_PHASE_NAMES, "|", -1);
  for (char **name = known; *name; name++)
    if (cell_phase(&own->line, *name).count)
      return ran;
  return ran != OUTCOME_OK ? ran
                           : fails_unless(fail(error, "it offers `phases`, and replies with no "
                                                      "`phases` that has `bmu` or `update`"));
}

static outcome check_clock(trial *own, GError **error) {
  outcome ran = audit_trial(own, error);
  return ran != OUTCOME_OK
             ? ran
             : fails_unless(!*own->line.suspect || fail(error, "its clock: %s", own->line.suspect));
}

static outcome run_stages(trial *own, const char *words, bool audits, GError **error) {
  outcome ran = trial_start(own, error);
  if (ran != OUTCOME_OK)
    return ran;
  json_object_set(own->training->job, "key_of_a_later_version", json_true());
  ran = check_steps(own, words, error);
  if (ran == OUTCOME_OK)
    ran = trial_repeat(own, error);
  if (ran == OUTCOME_OK && own->training->can.samples_steps)
    ran = check_sampling(own, error);
  if (ran == OUTCOME_OK && own->training->can.takes_phases)
    ran = check_phases(own, error);
  return ran == OUTCOME_OK && audits ? check_clock(own, error) : ran;
}

/* The audit of the clock takes long, and is made only until a case has passed it. */
static outcome run_case(const case_runner *self, const char *words, GError **error) {
  suite *findings = self->findings;
  g_autoptr(json_t) params =
      case_params(&external_descriptor, findings->start, words, self->scratch, error);
  if (!params)
    return OUTCOME_SKIPPED; /* the user's som keys contradict it */
  g_autoptr(dataset) data = dataset_load(params, error);
  if (!data)
    return OUTCOME_FAILED;
  planned_cell cell = {.key = words,
                       .title = words,
                       .variant = &external_descriptor,
                       .params = params,
                       .repeats = 1,
                       .budget = INFINITY,
                       .timeout = findings->timeout,
                       .policy = OVER_BUDGET_MEASURE};
  outcome ran = OUTCOME_OK;
  trial *own = trial_new(
      (trial){.cell = &cell, .data = data, .workers = findings->workers, .scratch = self->scratch},
      &self->host, &ran, error);
  if (ran == OUTCOME_OK)
    ran = run_stages(own, words, findings->passed == 0, error);
  trial_free(own);
  pool_release_all(findings->workers);
  return ran;
}

static void add_fault(suite *self, const char *words, const GError *cause) {
  list_add(&self->faults, (case_fault){words, interned("%s", cause->message)});
}

static void run_cases(const case_runner *self) {
  suite *findings = self->findings;
  each (words, findings->cases) {
    g_autoptr(GError) cause = NULL;
    outcome ran = run_case(self, *words, &cause);
    findings->not_run--;
    if (ran == OUTCOME_OK)
      findings->passed++;
    else if (ran == OUTCOME_SKIPPED)
      add_once(texts_to_extend(&findings->refusals, interned("%s", cause->message)), *words);
    else
      add_fault(findings, *words, cause);
    if (ran == OUTCOME_TIMEOUT || process_interrupted() || findings->faults.count == MOST_FAULTS)
      return;
  }
}

static bool describes_itself(suite *self) {
  const worker_description *description = NULL;
  g_autoptr(GError) cause = NULL;
  if (pool_acquire(self->workers, &external_descriptor, self->start, NULL, &description, &cause) !=
      OUTCOME_OK) {
    add_fault(self, "describe", cause);
    return false;
  }
  self->offered = description->can;
  return true;
}

bool suite_run(suite *self, GError **error) {
  g_autoptr(temporary_folder) scratch = temporary_folder_new(g_get_tmp_dir(), error);
  if (!scratch || !path_is_text(scratch->path, "set TMPDIR to another", error) ||
      !write_case_files(scratch->path, error))
    return false;
  self->not_run = self->cases.count;
  if (describes_itself(self))
    run_cases(&(case_runner){self, scratch->path, host_describe(0)});
  if (!pool_free(g_steal_pointer(&self->workers)))
    list_add(&self->faults, (case_fault){"end of input", "it must then exit, with status 0"});
  return !process_interrupted();
}

bool suite_is_passed(const suite *self) {
  return self->passed > 0 && self->faults.count == 0;
}

static const char *answer(const suite *self) {
  size_t refused = 0;
  each (reason, self->refusals)
    refused += reason->texts.count;
  return interned("%s: of %zu case%s, %zu right, %zu unsupported and %zu not run; %zu fault%s.",
                  suite_is_passed(self) ? "Passed"
                  : self->faults.count  ? "Failed"
                                        : "Failed, since it ran no case",
                  self->cases.count, self->cases.count == 1 ? "" : "s", self->passed, refused,
                  self->not_run, self->faults.count, self->faults.count == 1 ? "" : "s");
}

void suite_print(const suite *self) {
  g_autoptr(GArray) page = page_new();
  page_add_text(page, BLOCK_PARAGRAPH, 0, "%s", answer(self));
  each (fault, self->faults)
    page_add_text(page, BLOCK_ITEM, 0, "%s: %s", fault->words, fault->reason);
  if (self->faults.count && self->not_run < self->cases.count)
    page_add_text(page, BLOCK_PARAGRAPH, 0,
                  "A case's words follow `" CASE_BASE "`. --case 'WORDS' runs it alone.");
  each (reason, self->refusals)
    page_add_text(page, BLOCK_PARAGRAPH, 0, "Unsupported, %zu like `%s`: %s", reason->texts.count,
                  reason->texts.items[0], reason->name);
  if (self->passed && (self->offered.samples_steps || self->offered.takes_phases))
    page_add_text(page, BLOCK_PARAGRAPH, 0, "Also checked, since it offers them: %s%s%s.",
                  self->offered.samples_steps ? "`sample_steps`" : "",
                  self->offered.samples_steps && self->offered.takes_phases ? " and " : "",
                  self->offered.takes_phases ? "`phases`" : "");
  g_autoptr(GString) text = g_string_new("");
  write_terminal(text, page);
  fputs(text->str, stdout);
}

void suite_clear(suite *self) {
  if (self->workers)
    pool_free(self->workers);
  json_decref(self->start);
  list_clear(&self->cases);
  list_clear(&self->faults);
  grouped_texts_clear(&self->refusals);
}
