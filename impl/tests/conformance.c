/* One suite for every variant. Each case goes through a real worker and the harness's step check.
 *
 *   conformance [PATTERN...]   runs the targets whose names match a glob; all by default
 *
 * A target that cannot run here is skipped, or fails if SOMBENCH_REQUIRE is set. SOMBENCH_WRAPPER
 * puts a checker such as compute-sanitizer in front of each worker. */
#include "harness/tests/support.h"

#include "harness/run/training.h"

/* A variant and its options. */
static const char *const targets[] = {
    "serial",
    "cuda-naive",
    "cuda-naive chunk_rows=24",
    "cublas",
    "cublas chunk_rows=24",
    "cublas zero_copy=true chunk_rows=3000",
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

/* Every case starts from this. Four columns at most keep it open to every variant. */
#define BASE "name=blobs rows=61 dims=3 map=7x4 epochs=3"

static const char *const common_cases[] = {
    "rows=1",
    "dims=1",
    "dims=4",
    "dims=33",
    "dims=300 rows=37",
    "map=1x1",
    "map=1x9",
    "map=9x1 grid=hex",
    "map=2x2 grid=hex toroid=true",
    "map=13x5 rows=7",
    "map=37x19 rows=30 grid=hex",
    "epochs=1",
    "file=duplicates.csv rows=40",
    "file=constant.csv rows=9",
    "name=tweets rows=48 dims=2500 map=5x3",
    "name=iris rows=50 dims=4 init=pca epochs=1",
    "dims=1029 rows=16 epochs=1",
    "init=random seed=5",
    "decay=exponential radius=4:0.5 epochs=4",
    "width=0.4",
    "map=30x2 rows=3 radius=1:0.4", /* far nodes' denominators pass under the limit */
    "kernel=bubble radius=2:1",     /* exactly on the edge of the radius */
    "kernel=bubble radius=1.4142135:0.2",
    "metric=manhattan",
    "metric=manhattan dims=33 grid=hex",
};

static const char *const batch_cases[] = {
    "rows=5003 dims=2", /* several blocks of rows, the last one short */
    "file=long.csv rows=60000 dims=1 map=2x2 epochs=1", /* too long for one float32 sum */
};

static const char *const online_cases[] = {
    "order=sequential",
    "stimuli=2",
    "stimuli=5 rows=3",
    "stimuli=3 steps=50 rows=11 metric=manhattan",
    "stimuli=32 steps=4 cutoff=true radius=2:1",
    "stimuli=4 steps=30 map=31x22 cutoff=true radius=6:1 grid=hex toroid=true",
    "stimuli=4 steps=30 map=31x22 cutoff=true radius=6:1 grid=hex",
    "steps=1 rate=1",
    "steps=9 map=130x131 radius=40:1",
};

enum { PROBED_STEPS = 8 };

typedef struct {
  const variant *variant;
  const char *options, *algorithm;
  pool *workers;
  int passed, refused;
} subject;

static void write_inputs(void) {
  g_autoptr(GString) duplicates = g_string_new(""), constant = g_string_new(""),
                     many = g_string_new("");
  for (int row = 0; row < 40; row++) {
    g_string_append_printf(duplicates, "%d,0.5,-%d\n", row % 3, row % 3 * 2);
    g_string_append(constant, "7.5,0,-2\n");
  }
  for (int row = 0; row < 60000; row++)
    g_string_append(many, "0.1\n");
  write_file("duplicates.csv", duplicates->str);
  write_file("constant.csv", constant->str);
  write_file("long.csv", many->str);
  /* Node 0 is far away, and all the others are the same. */
  g_autoptr(GString) tied = g_string_new("%9 9\n%3\n90 90 90\n");
  for (int node = 1; node < 81; node++)
    g_string_append(tied, "1 1 1\n");
  write_file("tied.wts", tied->str);
}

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
    const som_data *map = &checked.codebook->data;
    if (*result == OUTCOME_OK &&
        memcmp(plain.codebook->values, map->values, map->rows * map->dims * sizeof(float)) != 0) {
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

static void run_cases(subject *self, const char *const *cases, size_t count) {
  for (size_t index = 0; index < count; index++) {
    matrix *codebook = run_case(self, cases[index]);
    g_clear_pointer(&codebook, matrix_free);
  }
}

static void run_every_neighbourhood(subject *self) {
  static const char *const kernels[] = {"kernel=gaussian", "cutoff=true", "kernel=bubble"};
  for (int choice = 0; choice < 12; choice++) {
    const char *settings = keep(
        g_strdup_printf("map=7x6 radius=2.7:1 grid=%s toroid=%s %s", choice % 2 ? "hex" : "rect",
                        choice / 2 % 2 ? "true" : "false", kernels[choice / 4]));
    run_cases(self, &settings, 1);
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

static void conforms(void **state) {
  const char *target = *state, *name = keep(g_strndup(target, strcspn(target, " ")));
  subject self = {
      variant_find(name, NULL), target + strlen(name), NULL, pool_new(0, NULL, NULL), 0, 0};
  bool available = is_available(&self);
  write_inputs();
  for (int online = 0; available && online < 2; online++) {
    /* Online training has no chunks. */
    if (!(online ? self.variant->online && !strstr(target, "chunk_rows") : self.variant->batch))
      continue;
    self.algorithm = online ? "algorithm=online rows=13" : "algorithm=batch";
    run_cases(&self, common_cases, G_N_ELEMENTS(common_cases));
    run_cases(&self, online ? online_cases : batch_cases,
              online ? G_N_ELEMENTS(online_cases) : G_N_ELEMENTS(batch_cases));
    run_every_neighbourhood(&self);
    run_tie(&self);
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
