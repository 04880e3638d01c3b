/* One suite for every variant. Each case goes through a real worker and the harness's step check.
 *
 *   conformance [PATTERN...]   runs the targets whose names match a glob; all by default
 *
 * A target that cannot run here is skipped, or fails if SOMBENCH_REQUIRE is set. SOMBENCH_WRAPPER
 * puts a checker such as compute-sanitizer in front of each worker. */
#include "harness/tests/support.h"

#include "harness/run/training.h"
#include "impl/tests/cases.h"

/* A variant and its options. */
static const char *const targets[] = {
    "serial",
    "cuda-naive",
    "cuda-naive chunk_rows=24",
    "cublas",
    "cublas chunk_rows=24",
    "cublas zero_copy=true chunk_rows=3000",
    "cpu-fast kernel_set=portable search=pruned",
    "cpu-fast kernel_set=avx2 search=pruned threads=3",
    "cpu-fast kernel_set=avx512 search=pruned threads=5",
    "cpu-fast",
    "cuda-fast",
    "cuda-fast search=pruned overlap=false",
    "dp-hyperq dp=false hyperq=false",
    "dp-hyperq dp=false hyperq=true",
    "dp-hyperq dp=true hyperq=false",
    "dp-hyperq dp=true hyperq=true",
    "opencl-svm device_type=cpu memory=fine",
    "opencl-svm device_type=cpu memory=coarse",
    "opencl-svm device_type=cpu memory=copy",
    "opencl-svm device_type=gpu memory=auto",
    "opencl-svm device_type=gpu memory=copy",
    "gl-shader reduce=readback",
    "gl-shader reduce=4",
    "gl-shader reduce=16",
    "mpi engine=serial ranks=1",
    "mpi engine=serial ranks=2",
    "mpi engine=serial ranks=3",
    "mpi engine=serial ranks=4",
    "mpi engine=serial ranks=8",
    "mpi engine=serial ranks=2 gpus_per_rank=3",
    "mpi engine=cpu-fast ranks=3",
    "mpi engine=cpu-fast ranks=2 gpus_per_rank=2",
    "mpi engine=cuda-fast ranks=1 gpus_per_rank=3",
    "mpi engine=cuda-fast ranks=2",
    "mpi engine=cuda-naive ranks=3",
    "mpi engine=cublas ranks=1 gpus_per_rank=4",
    "mpi engine=cublas ranks=2 gpus_per_rank=2 zero_copy=true",
    "mapreduce engine=serial ranks=1",
    "mapreduce engine=serial ranks=2",
    "mapreduce engine=serial ranks=3",
    "mapreduce engine=serial ranks=4",
    "mapreduce engine=serial ranks=8",
    "mapreduce engine=cublas ranks=2 chunk_rows=3000",
};

enum { PROBED_STEPS = 8 };

typedef struct subject {
  const variant *variant;
  const char *options, *algorithm;
  pool *workers;
  int passed, refused;
  /* For a fast engine: itself alone on one thread and without pruning, which must give the same
   * bytes. */
  struct subject *plain;
} subject;

/* The limits that the documentation states; any other refusal is a failure. */
static bool may_refuse(const subject *self, const json_t *params) {
  return (text_is(params, "metric", "manhattan") &&
          variant_engine(self->variant, params)->by_products) ||
         (strcmp(self->variant->name, "gl-shader") == 0 && integer_at(params, "dims") > 4);
}

/* A checker waits after every launch, so under one the further runs could show no race. */
static bool is_wrapped(void) {
  const char *wrapper = g_getenv("SOMBENCH_WRAPPER");
  return wrapper && *wrapper;
}

static bool same_bytes(const matrix *a, const matrix *b) {
  return memcmp(a->values, b->values, a->data.rows * a->data.dims * sizeof(float)) == 0;
}

/* A probed run, then runs with nothing between their steps, as timed and as profiled. All must end
 * on the same bytes, which a race or a stale buffer would break. */
static matrix *run_thrice(const training *prepared, outcome *result, GError **error) {
  g_auto(run_result) checked = {0}, plain = {0};
  run_request request = {prepared->data->matrix->data.rows, prepared->length, 600, false,
                         PROBED_STEPS};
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
  if (*result != OUTCOME_OK)
    return NULL;
  assert_true(checked.findings.rows > 0);
  const json_t *phases = member(plain.reply, "phases");
  assert_true(is_wrapped() ||
              (number_or(phases, "bmu", 0) > 0 && number_or(phases, "update", 0) > 0));
  return g_steal_pointer(&checked.codebook);
}

/* The final codebook, or NULL if the variant rightly refuses the case. */
static matrix *run_case(subject *self, const char *settings) {
  const char *all =
      keep(g_strdup_printf(BASE " %s %s %s", self->algorithm, settings, self->options));
  json_t *params = params_from(self->variant, all);
  g_autoptr(GError) error = NULL;
  g_autoptr(dataset) data = dataset_load(params, &error);
  process *worker = NULL;
  const json_t *description = NULL;
  pool_release_all(self->workers);
  outcome result =
      pool_acquire(self->workers, self->variant, params, &worker, &description, &error);
  g_autoptr(training) prepared = error ? NULL
                                       : training_new(self->workers, worker, self->variant, params,
                                                      data, keep(g_get_current_dir()), &error);
  matrix *codebook = prepared ? run_thrice(prepared, &result, &error) : NULL;
  if (!codebook && !(result == OUTCOME_SKIPPED && may_refuse(self, params)))
    fail_test("%s %s: %s", self->variant->name, all, error->message);
  ++*(codebook ? &self->passed : &self->refused);
  return codebook;
}

static void check_case(subject *self, const char *settings) {
  g_autoptr(matrix) codebook = run_case(self, settings);
  g_autoptr(matrix) expected = codebook && self->plain ? run_case(self->plain, settings) : NULL;
  if (expected && !same_bytes(codebook, expected))
    fail_test("%s: the codebook is not that of %s %s", settings, self->plain->variant->name,
              self->plain->options);
}

static void run_cases(subject *self, const char *const *cases) {
  for (; *cases; cases++)
    check_case(self, *cases);
}

static void run_hard_cases(subject *self) {
  write_hard_inputs();
  run_cases(self, shape_cases);
  for (const char *const *file = hard_files; *file; file++)
    for (const char *const *shape = hard_shapes; *shape; shape++)
      check_case(self, keep(g_strdup_printf("file=%s.npy rows=150 epochs=4 %s", *file, *shape)));
}

static void run_every_neighbourhood(subject *self) {
  static const char *const kernels[] = {"kernel=gaussian", "cutoff=true", "kernel=bubble"};
  for (int choice = 0; choice < 12; choice++) {
    const char *settings = keep(
        g_strdup_printf("map=7x6 radius=2.7:1 grid=%s toroid=%s %s", choice % 2 ? "hex" : "rect",
                        choice / 2 % 2 ? "true" : "false", kernels[choice / 4]));
    check_case(self, settings);
  }
}

/* The step check admits either of two equal nodes, so this looks at which one moved. */
static void run_tie(subject *self) {
  g_autoptr(matrix) codebook =
      run_case(self, "init=tied.wts map=9x9 rows=1 epochs=1 kernel=bubble radius=0.5");
  assert_non_null(codebook);
  for (int64_t node = 1; node < 81; node++)
    assert_int_equal(codebook->values[node * 3] != 1, node == 1);
}

static bool is_available(const subject *self) {
  const json_t *description = NULL;
  g_autoptr(GError) reason = NULL;
  json_t *params = params_from(self->variant, keep(g_strconcat(BASE " ", self->options, NULL)));
  outcome result = pool_acquire(self->workers, self->variant, params, NULL, &description, &reason);
  if (result != OUTCOME_OK && (result != OUTCOME_SKIPPED || g_getenv("SOMBENCH_REQUIRE")))
    fail_test("%s", reason->message);
  print_message("%s\n",
                reason ? reason->message : text_or(member(description, "facts"), "device", "CPU"));
  return result == OUTCOME_OK;
}

static subject plain_form(const subject *self) {
  const json_t *params =
      params_from(self->variant, keep(g_strconcat(BASE " ", self->options, NULL)));
  const variant *engine = variant_engine(self->variant, params);
  const char *options = strcmp(engine->worker, "cpu") != 0
                            ? "search=full"
                            : keep(g_strconcat("search=full threads=1 kernel_set=",
                                               text_or(params, "kernel_set", "auto"), NULL));
  return (subject){engine, options, "algorithm=batch", .workers = self->workers};
}

static void conforms(void **state) {
  const char *target = *state, *name = keep(g_strndup(target, strcspn(target, " ")));
  subject self = {variant_find(name, NULL), target + strlen(name),
                  .workers = pool_new(0, NULL, NULL)};
  subject plain = plain_form(&self);
  bool available = is_available(&self), fast = plain.variant->adaptive;
  self.plain = fast && !is_wrapped() ? &plain : NULL;
  write_inputs();
  for (int online = 0; available && online < 2; online++) {
    /* Online training has no chunks. */
    if (!(online ? self.variant->online && !strstr(target, "chunk_rows") : self.variant->batch))
      continue;
    self.algorithm = online ? "algorithm=online rows=13" : "algorithm=batch";
    run_cases(&self, common_cases);
    run_cases(&self, online ? online_cases : batch_cases);
    run_every_neighbourhood(&self);
    run_tie(&self);
    if (fast)
      run_hard_cases(&self);
  }
  assert_true(pool_free(self.workers));
  if (!available)
    skip();
  print_message("%d cases passed, %d refused as documented\n", self.passed, self.refused);
}

int main(int count, char **patterns) {
  struct CMUnitTest tests[G_N_ELEMENTS(targets)];
  size_t chosen = 0;
  for (size_t index = 0; index < G_N_ELEMENTS(targets); index++) {
    bool wanted = count == 1;
    for (int pattern = 1; pattern < count; pattern++)
      wanted = wanted || g_pattern_match_simple(patterns[pattern], targets[index]);
    if (wanted)
      tests[chosen++] = (struct CMUnitTest){targets[index], conforms, enter_scratch, leave_scratch,
                                            (void *)targets[index]};
  }
  return chosen == 0 || _cmocka_run_group_tests("conformance", tests, chosen, NULL, NULL) != 0;
}
