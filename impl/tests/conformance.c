/* One suite for every variant. Each case goes through a real worker and the harness's step check.
 *
 *   conformance [PATTERN...]   runs the targets whose names match a glob; all by default
 *                              A pattern that starts with ! takes its matches out again.
 *
 * A target that cannot run here is skipped, or fails if SOMBENCH_REQUIRE is set. SOMBENCH_WRAPPER
 * puts a checker such as compute-sanitizer in front of each worker. SOMBENCH_SAMPLE shortens the
 * runs for a checker that is slow on every step. SOMBENCH_PART=3/8 runs every eighth case, from the
 * third on, so that a slow target can be shared among processes. A part lists its cases as it goes.
 */
#include "harness/check/case_files.h"
#include "harness/tests/support.h"

#include "harness/check/cases.h"
#include "harness/experiment/settings.h"
#include "harness/run/training.h"
#include "impl/core/names.h"
#include "impl/tests/targets.h"

enum { PROBED_STEPS = 8, SAMPLED_STEPS = 16, SECONDS_A_RUN = 600 };
/* Under racecheck, a part can take over 28 minutes when several share the card. */
enum { SECONDS_A_SAMPLED_RUN = 7200 };

static struct {
  int64_t number, count;
  const char *name; /* NULL unless one was asked for */
} part = {1, 1, NULL};

typedef struct target {
  const variant *variant, *engine;
  const char *options;
  pool *workers;
  int listed, passed, refused;
  /* Where the engine promises it: itself alone with other options, which must give the same bytes.
   */
  struct target *twin;
} target;

/* The limits that the descriptors state; any other refusal is a failure. */
static bool may_refuse(const target *self, const json_t *params) {
  som_config config = settings_config(params);
  return !som_supports(self->variant, self->engine, &config, integer_at(params, "dims"),
                       &(som_error){0});
}

/* A checker is slow and alters the timing, so the repeats that look for races run without one. */
static bool is_wrapped(void) {
  const char *wrapper = g_getenv("SOMBENCH_WRAPPER");
  return wrapper && *wrapper;
}

static bool same_bytes(const matrix *a, const matrix *b) {
  return memcmp(a->values, b->values, a->data.rows * a->data.dims * sizeof(float)) == 0;
}

/* A sample has fewer probes, to leave stretches of steps between them. A case that sets `steps` may
 * be about their number, so it is never sampled. */
static run_request probed_run(const training *prepared) {
  bool is_slow = g_getenv("SOMBENCH_SAMPLE"), samples = is_slow && !prepared->config.steps;
  return (run_request){.rows = prepared->data->matrix->data.rows,
                       .steps = samples ? MIN(prepared->length, SAMPLED_STEPS) : prepared->length,
                       .timeout = is_slow ? SECONDS_A_SAMPLED_RUN : SECONDS_A_RUN,
                       .probes = samples ? CHECKED_STEPS : PROBED_STEPS};
}

/* A probed run, then runs with nothing between their steps, as timed and as profiled. All must end
 * on the same bytes, which a race or a stale buffer would break. Last, a batch variant predicts. */
static matrix *run_and_repeat(const training *prepared, outcome *result, GError **error) {
  g_auto(run_result) checked = {0}, plain = {0};
  run_request request = probed_run(prepared);
  *result = training_run(prepared, request, &checked, error);
  request.probes = 0;
  for (int profiled = 0; *result == OUTCOME_OK && profiled < 2 && !is_wrapped(); profiled++) {
    request.phases = profiled;
    *result = training_run(prepared, request, &plain, error);
    if (*result == OUTCOME_OK && !same_bytes(plain.codebook, checked.codebook)) {
      fail(error, "a second run ended on another codebook");
      *result = OUTCOME_FAILED;
    }
  }
  if (*result == OUTCOME_OK && prepared->config.algorithm == SOM_BATCH)
    *result = training_predict(prepared, SECONDS_A_RUN, error);
  if (*result != OUTCOME_OK)
    return NULL;
  assert_true(checked.findings.rows > 0);
  const named_seconds *bmu = list_find(plain.phases, name, "bmu"),
                      *update = list_find(plain.phases, name, "update");
  assert_true(is_wrapped() || (bmu && bmu->seconds > 0 && update && update->seconds > 0));
  return g_steal_pointer(&checked.codebook);
}

/* The final codebook, or NULL if the variant rightly refuses the case. */
static matrix *run_case(target *self, const char *settings) {
  const char *all = keep(g_strdup_printf(CASE_BASE " %s %s", settings, self->options));
  json_t *params = params_from(self->variant, all);
  g_autoptr(GError) error = NULL;
  g_autoptr(dataset) data = dataset_load(params, &error);
  process *worker = NULL;
  const worker_description *description = NULL;
  pool_release_all(self->workers);
  outcome result =
      pool_acquire(self->workers, self->variant, params, &worker, &description, &error);
  g_autoptr(training) prepared = error ? NULL
                                       : training_new(self->workers, worker, self->variant, params,
                                                      data, keep(g_get_current_dir()), &error);
  matrix *codebook = prepared ? run_and_repeat(prepared, &result, &error) : NULL;
  if (!codebook && !(result == OUTCOME_SKIPPED && may_refuse(self, params)))
    fail_test("%s %s: %s", self->variant->name, all, error->message);
  ++*(codebook ? &self->passed : &self->refused);
  return codebook;
}

static void check_case(target *self, const char *settings) {
  g_autoptr(matrix) codebook = run_case(self, settings);
  g_autoptr(GError) error = NULL;
  if (codebook && !case_ties_are_right(settings, codebook, &error))
    fail_test("%s: %s", settings, error->message);
  g_autoptr(matrix) expected = codebook && self->twin ? run_case(self->twin, settings) : NULL;
  if (expected && !same_bytes(codebook, expected))
    fail_test("%s: the codebook is not that of %s %s", settings, self->twin->variant->name,
              self->twin->options);
}

static bool is_available(const target *self, const json_t *params) {
  const worker_description *description = NULL;
  g_autoptr(GError) reason = NULL;
  outcome result = pool_acquire(self->workers, self->variant, params, NULL, &description, &reason);
  if (result != OUTCOME_OK && (result != OUTCOME_SKIPPED || g_getenv("SOMBENCH_REQUIRE")))
    fail_test("%s", reason->message);
  print_message("%s\n", reason                       ? reason->message
                        : *description->facts.device ? description->facts.device
                                                     : "CPU");
  return result == OUTCOME_OK;
}

/* Only an engine's own sums can be the same bytes as its twin's. */
static target twin_of(const target *self, const json_t *params) {
  if (!self->engine->same_bytes_as || self->variant->engine_role == SOM_ENGINE_SEARCHES ||
      is_wrapped())
    return (target){0};
  g_autoptr(GString) options = g_string_new("");
  g_autoptr(json_t) own = option_pick(variant_options(self->engine), params);
  each_member (name, value, own)
    if (strstr(self->options, name))
      g_string_append_printf(options, "%s=%s ", name, keep(value_text(value)));
  return (target){self->engine, self->engine,
                  keep(g_strconcat(options->str, self->engine->same_bytes_as, NULL)),
                  .workers = self->workers};
}

static void run_algorithm(target *self, som_algorithm algorithm) {
  const char *named =
      keep(g_strconcat("algorithm=", som_name_at(SOM_ALGORITHM_NAMES, algorithm).text, NULL));
  if (!(self->variant->algorithms & SOM_HAS(algorithm)) ||
      (strstr(self->options, "algorithm=") && !strstr(self->options, named)))
    return;
  g_auto(text_list) cases = {0};
  add_cases(&cases, algorithm,
            (further_cases){.shapes = self->engine->adaptive,
                            .gpu_shapes = self->engine->adaptive && self->engine->on_gpu,
                            .forms = self->engine->adaptive,
                            .extremes = self->engine->any_magnitude});
  each (words, cases) {
    if (self->listed++ % part.count != part.number - 1)
      continue;
    if (part.name)
      print_message("case %d: %s\n", self->listed, *words);
    check_case(self, *words);
  }
}

static void conforms(void **state) {
  const char *words = *state, *name = keep(g_strndup(words, strcspn(words, " ")));
  target self = {variant_find(name, NULL), .options = words + strlen(name),
                 .workers = pool_new(0, NULL, NULL)};
  const json_t *params =
      params_from(self.variant, keep(g_strconcat(CASE_BASE " ", self.options, NULL)));
  self.engine = variant_engine(self.variant, params);
  target twin = twin_of(&self, params);
  self.twin = twin.variant ? &twin : NULL;
  bool available = is_available(&self, params);
  assert_true(write_case_files(".", NULL));
  if (available) {
    run_algorithm(&self, SOM_BATCH);
    run_algorithm(&self, SOM_ONLINE);
  }
  assert_true(pool_free(self.workers));
  if (part.name && self.listed && self.passed == 0)
    fail_test("part %s has no case that %s accepts; the whole has %d", part.name, name,
              self.listed);
  if (!self.variant->algorithms || (available && self.passed == 0))
    fail_test("%s passed no case; its descriptor must name an algorithm and a metric", name);
  if (!available)
    skip();
  print_message("%d cases passed, %d refused as its descriptor says\n", self.passed, self.refused);
  if (part.name)
    print_message("That is only part %s of its %d cases.\n", part.name, self.listed);
}

static bool choose_part(const char *text) {
  g_auto(GStrv) words = g_strsplit(text, "/", -1);
  part.name = text;
  return g_strv_length(words) == 2 &&
         g_ascii_string_to_signed(words[1], 10, 1, INT_MAX, &part.count, NULL) &&
         g_ascii_string_to_signed(words[0], 10, 1, part.count, &part.number, NULL);
}

/* conformance [--list] [PATTERN | !PATTERN]... */
int main(int count, char **patterns) {
  const char *asked = g_getenv("SOMBENCH_PART");
  if (asked && *asked && !choose_part(asked)) {
    print_error("SOMBENCH_PART must name a part of a whole, such as 3/8, not %s\n", asked);
    return 2;
  }
  bool lists = count > 1 && strcmp(patterns[1], "--list") == 0;
  count -= lists, patterns += lists;
  g_autoptr(GPtrArray) targets = conformance_targets();
  g_autofree struct CMUnitTest *tests = g_new(struct CMUnitTest, targets->len);
  size_t chosen = 0;
  for (guint index = 0; index < targets->len; index++) {
    char *words = targets->pdata[index];
    bool wanted = count == 1;
    for (int pattern = 1; pattern < count; pattern++)
      wanted = *patterns[pattern] == '!'
                   ? wanted && !g_pattern_match_simple(patterns[pattern] + 1, words)
                   : wanted || g_pattern_match_simple(patterns[pattern], words);
    if (wanted && lists)
      puts(words);
    if (wanted)
      tests[chosen++] = (struct CMUnitTest){words, conforms, enter_scratch, leave_scratch, words};
  }
  if (chosen == 0)
    print_error("no target matches\n");
  return chosen == 0 ||
         (!lists && _cmocka_run_group_tests("conformance", tests, chosen, NULL, NULL) != 0);
}
