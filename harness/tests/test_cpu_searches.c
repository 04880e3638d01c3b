/* cpu-fast's searches and online steps under the oracle, on rows that no file can give it. */
#include "harness/tests/support.h"

#include "harness/base/list.h"
#include "harness/verify/step.h"
#include "impl/core/random.h"
#include "impl/core/support.h"
#include "impl/cpu_fast/axes.h"
#include "impl/init/init.h"
#include "impl/init/order.h"

extern const som_variant som_cpu_fast;

/* `options` has words such as threads=2. */
static cpu_fast *prepared_engine(const som_config *config, const som_data *data,
                                 const char *options, const float *codebook) {
  static som_facts facts;
  som_problem problem = {.config = *config, .rows = data->rows, .dims = data->dims};
  som_error error = {0};
  g_auto(GStrv) words =
      g_strsplit_set(interned("kernel_set=auto search=auto %s", options), " =", -1);
  for (char **word = words; *word; word += 2)
    assert_true(som_option_set(&problem, word[0], word[1], &error));
  void *engine = NULL;
  assert_true(som_cpu_fast.create(&engine, &problem, &facts, &error));
  ((cpu_fast *)engine)->amx.kernels = NULL; /* it would take the place of these searches */
  if (!(som_cpu_fast.upload(engine, data, &error) &&
        som_cpu_fast.write_codebook(engine, codebook, &error) &&
        som_cpu_fast.prepare(engine, &error)))
    fail_test("%s", error.message);
  return engine;
}

/* Trains `codebook` in place, and has the oracle check every step. */
static void train_checked(const som_config *config, const som_data *data, const char *options,
                          float *codebook) {
  cpu_fast *engine = prepared_engine(config, data, options, codebook);
  som_error error = {0};
  g_auto(column_summary) columns = column_summary_new(config, data);
  step_rules rules = {.config = config, .data = data, .columns = &columns};
  g_autofree int32_t *bmus = g_new(int32_t, data->rows);
  for (int64_t index = 0; index < config->epochs; index++) {
    g_autofree float *before =
        g_memdup2(codebook, som_grid_nodes(config->grid) * data->dims * sizeof *codebook);
    som_step step = {0};
    som_schedule_step(config, data->rows, (som_order){0}, index, &step);
    assert_true(som_cpu_fast.accumulate(engine, &step, &error) &&
                som_cpu_fast.apply(engine, &step, &error) &&
                som_cpu_fast.read_bmus(engine, bmus, data->rows, &error) &&
                som_cpu_fast.read_codebook(engine, codebook, &error));
    g_autoptr(GError) wrong = NULL;
    if (!check_step(&rules, &(step_probe){index, before, codebook, bmus}, &(step_findings){0},
                    &wrong))
      fail_test("%" PRId64 " columns, %s: %s", data->dims, options, wrong->message);
    g_auto(oracle_space) space = oracle_space_new(config, data, before);
    for (int64_t row = 0; row < data->rows; row++)
      assert_true(bmus[row] == 0 || !oracle_row_is_empty(&space, row));
  }
  som_cpu_fast.destroy(engine);
}

/* Clusters, in which a `share` of the values is missing. Some rows have only gaps or only zeros. */
static float *rows_with_gaps(som_random *random, int64_t rows, int64_t dims, double share) {
  float *values = g_new(float, rows *dims);
  for (int64_t index = 0; index < rows * dims; index++) {
    int64_t row = index / dims;
    bool gap = share > 0 && (row % 19 == 3 || som_random_uniform(random) < share);
    double value = (double)(row % 5 * (index % dims % 3)) + 0.3 * som_random_normal(random);
    values[index] = gap ? NAN : row % 23 == 5 ? 0 : (float)value;
  }
  return values;
}

/* The check here is that for direct differences, which is the tightest. */
static void gaps_and_empty_rows_pass_the_check_however_they_are_searched(void **state) {
  (void)state;
  enum { ROWS = 260 };
  static const int64_t widths[] = {1, 2, 7, 16, 37, 80};
  static const int32_t sides[] = {3, 9, 21};
  static const double shares[] = {0, 0.1, 0.7};
  for (int seed = 0; seed < 36; seed++) {
    som_random random = som_random_stream(seed, 0);
    int32_t side = sides[som_random_below(&random, 3)];
    double share = shares[seed / 12];
    som_config config = {.grid = {side, side + 1, .hex = seed % 5 < 2},
                         .metric = seed % 2 ? SOM_COSINE : SOM_EUCLIDEAN,
                         .ignore_missing = true,
                         .width = 1,
                         .radius = {side / 2.0, 0.3},
                         .epochs = 4,
                         .stimuli = 1};
    int64_t dims = widths[seed / 2 % 6], weights = som_grid_nodes(config.grid) * dims;
    g_autofree float *values = rows_with_gaps(&random, ROWS, dims, share);
    som_data data = {.rows = ROWS, .dims = dims, .values = values};
    g_autofree float *pruned = g_new(float, weights);
    assert_true(som_init_codebook(&config, seed % 3, &data, seed, pruned, &(som_error){0}));
    g_autofree float *full = g_memdup2(pruned, weights * sizeof *pruned);
    train_checked(&config, &data, "search=pruned threads=2", pruned);
    config.ignore_missing = share > 0; /* allowing gaps changes nothing where there are none */
    train_checked(&config, &data, "search=full threads=1", full);
    assert_memory_equal(pruned, full, weights * sizeof *full);
  }
}

/* No row has the second column, so the nodes keep their weights in it, whatever those are. */
static void a_weight_whose_square_overflows_hides_no_node(void **state) {
  (void)state;
  enum { ROWS = 200, SIDE = 9 };
  float values[ROWS][2], codebook[SIDE * SIDE][2];
  som_random random = som_random_stream(1, 0);
  for (int row = 0; row < ROWS; row++)
    values[row][0] = (float)som_random_uniform(&random), values[row][1] = NAN;
  for (int node = 0; node < SIDE * SIDE; node++) {
    codebook[node][0] = (float)som_random_uniform(&random);
    codebook[node][1] = node % 2 ? 1e15F * (float)(1 + node % 5) / 2 : 0;
  }
  som_config config = {.grid = {SIDE, SIDE},
                       .ignore_missing = true,
                       .width = 1,
                       .radius = {0.5, 0.2},
                       .epochs = 12,
                       .stimuli = 1};
  train_checked(&config, &(som_data){.rows = ROWS, .dims = 2, .values = *values},
                "search=pruned threads=1", *codebook);
}

static void subnormal_columns_pass_the_check(void **state) {
  (void)state;
  enum { ROWS = 200, SIDE = 6 };
  for (int tiny_columns = 1; tiny_columns <= 2; tiny_columns++) {
    float values[ROWS * 2], codebook[SIDE * SIDE * 2];
    som_random random = som_random_stream(1, 0);
    for (int index = 0; index < ROWS * 2; index++)
      values[index] = (float)(som_random_uniform(&random) * (index % 2 < tiny_columns ? 1e-39 : 1));
    memcpy(codebook, values, sizeof codebook);
    som_config config = {
        .grid = {SIDE, SIDE}, .width = 1, .radius = {3, 1}, .epochs = 3, .stimuli = 1};
    train_checked(&config, &(som_data){.rows = ROWS, .dims = 2, .values = values},
                  "search=auto threads=2", codebook);
  }
}

/* Rows near a sheet of `rank` dimensions, whose clusters lie `spread` apart. */
static float *rows_near_a_sheet(som_random *random, int64_t rows, int64_t dims, int64_t rank,
                                double noise, double spread) {
  g_autofree double *directions = g_new(double, rank *dims);
  for (int64_t index = 0; index < rank * dims; index++)
    directions[index] = som_random_normal(random);
  float *values = g_new0(float, rows *dims);
  for (int64_t row = 0; row < rows; row++) {
    float *own = values + row * dims;
    for (int64_t axis = 0; axis < rank; axis++) {
      double along = som_random_normal(random) + (axis ? 0 : spread * (double)(row % 3));
      for (int64_t column = 0; column < dims; column++)
        own[column] += (float)(along * directions[axis * dims + column]);
    }
    for (int64_t column = 0; column < dims; column++)
      own[column] += (float)(noise * som_random_normal(random));
  }
  return values;
}

/* Clusters far apart leave the near ties to the last bits of the shadows. */
static void shadows_change_no_byte(void **state) {
  (void)state;
  static const double noises[] = {0, 1e-4, 0.3, 5}, spreads[] = {0, 30, 3e3, 3e5};
  enum { ROWS = 240 };
  for (int seed = 0; seed < 32; seed++) {
    som_random random = som_random_stream(seed, 0);
    int32_t side = 2 + (int32_t)som_random_below(&random, 25);
    int64_t dims = 1 + (int64_t)som_random_below(&random, 130);
    som_config config = {.grid = {side, side},
                         .metric = seed % 5 ? SOM_EUCLIDEAN : SOM_COSINE,
                         .width = 1,
                         .radius = {side / 2.0, 0.3},
                         .epochs = 4,
                         .stimuli = 1};
    g_autofree float *values = rows_near_a_sheet(&random, ROWS, dims, 1 + seed % 7,
                                                 noises[seed % 4], spreads[seed / 4 % 4]);
    som_data data = {.rows = ROWS, .dims = dims, .values = values};
    size_t bytes = (size_t)(som_grid_nodes(config.grid) * dims) * sizeof(float);
    g_autofree float *cast = g_malloc(bytes);
    assert_true(som_init_codebook(&config, seed % 3, &data, seed, cast, &(som_error){0}));
    g_autofree float *full = g_memdup2(cast, bytes);
    train_checked(
        &config, &data,
        interned("axes=%d threads=2 search=%s", 1 + seed % 19, seed % 2 ? "auto" : "pruned"), cast);
    train_checked(&config, &data, "search=full threads=1", full);
    assert_memory_equal(cast, full, bytes);
  }
}

/* Two outliers make every column large enough for the update to flush subnormal numbers. */
static void subnormal_differences_decide_in_every_search(void **state) {
  (void)state;
  enum { ROWS = 200, DIMS = 5, SIDE = 9 };
  static const char *const searches[] = {"search=full", "search=pruned axes=0", "axes=3"};
  float values[ROWS][DIMS];
  som_random random = som_random_stream(1, 0);
  for (int row = 0; row < ROWS; row++)
    for (int column = 0; column < DIMS; column++)
      values[row][column] =
          (float)(row < 2 ? (row - 0.5) * 1e-28 : som_random_normal(&random) * 1e-38);
  som_config config = {.grid = {SIDE, SIDE}, .epochs = 1};
  som_data data = {.rows = ROWS, .dims = DIMS, .values = *values};
  for (size_t index = 0; index < G_N_ELEMENTS(searches); index++) {
    cpu_fast *engine = prepared_engine(&config, &data, searches[index], *values);
    assert_true(som_cpu_fast.search(engine, &(som_step){0}, &(som_error){0}));
    for (int row = 0; row < ROWS; row++)
      for (int node = 0; node < SIDE * SIDE; node++)
        assert_true(cpu_distance(engine, row, engine->bmus[row]) <=
                    cpu_distance(engine, row, node));
    som_cpu_fast.destroy(engine);
  }
}

/* A trial that fails rests the shadows, and the rows' own pruning then resumes where it left off.
 */
static void epochs_may_switch_between_shadows_and_rows(void **state) {
  (void)state;
  enum { ROWS = 240, DIMS = 24, EPOCHS = 8 };
  som_error error = {0};
  for (int seed = 0; seed < 8; seed++) {
    som_random random = som_random_stream(seed, 0);
    int32_t side = seed % 2 ? 9 : 20; /* pruned by drift, or by balls */
    som_config config = {
        .grid = {side, side}, .width = 1, .radius = {2, 0.3}, .epochs = EPOCHS, .stimuli = 1};
    g_autofree float *values = rows_near_a_sheet(&random, ROWS, DIMS, 3, 0.3, 30);
    som_data data = {.rows = ROWS, .dims = DIMS, .values = values};
    size_t bytes = (size_t)(som_grid_nodes(config.grid) * DIMS) * sizeof(float);
    g_autofree float *full = g_malloc(bytes);
    assert_true(som_init_codebook(&config, 0, &data, seed, full, &error));
    cpu_fast *engine = prepared_engine(&config, &data, "search=pruned axes=4 threads=2", full);
    for (int64_t index = 0; index < EPOCHS; index++) {
      som_step step = {0};
      som_schedule_step(&config, ROWS, (som_order){0}, index, &step);
      engine->shadows.resting = (int)som_random_below(&random, 2);
      assert_true(som_cpu_fast.accumulate(engine, &step, &error) &&
                  som_cpu_fast.apply(engine, &step, &error));
    }
    train_checked(&config, &data, "search=full threads=1", full);
    assert_memory_equal(engine->codebook, full, bytes);
    som_cpu_fast.destroy(engine);
  }
}

static void a_shadow_keeps_its_points_length_within_the_stated_error(void **state) {
  (void)state;
  enum { ROWS = 90, DIMS = 70, AXES = 9 };
  som_random random = som_random_stream(1, 0);
  g_autofree float *values = rows_near_a_sheet(&random, ROWS, DIMS, 3, 0, 1e3);
  som_config config = {.grid = {3, 3}, .epochs = 1};
  cpu_fast *engine = prepared_engine(
      &config, &(som_data){.rows = ROWS, .dims = DIMS, .values = values}, "axes=9", values);
  float shadows[ROWS][AXES + 1];
  axes_cast(engine, values, ROWS, *shadows);
  assert_true(engine->axes.error < 1e-5);
  for (int64_t row = 0; row < ROWS; row++) {
    double point = 0, shadow = 0;
    for (int64_t column = 0; column < DIMS; column++)
      point = hypot(point, ((double)values[row * DIMS + column] - engine->means[column]) *
                               engine->scales.scale);
    for (int axis = 0; axis <= AXES; axis++)
      shadow = hypot(shadow, shadows[row][axis]);
    assert_near(shadow / point, 1, engine->axes.error);
    assert_true(shadows[row][AXES] < 1e-3 * point); /* the axes span the sheet */
  }
  som_cpu_fast.destroy(engine);
}

static bool takes_shadows(int64_t rank, double noise) {
  enum { ROWS = 3000, DIMS = 100 };
  som_random random = som_random_stream(1, 0);
  g_autofree float *values = rows_near_a_sheet(&random, ROWS, DIMS, rank, noise, 0);
  som_config config = {.grid = {20, 20}, .epochs = 10};
  cpu_fast *engine = prepared_engine(
      &config, &(som_data){.rows = ROWS, .dims = DIMS, .values = values}, "threads=2", values);
  assert_non_null(engine->shadows.engine);
  assert_true(som_cpu_fast.search(engine, &(som_step){0}, &(som_error){0}));
  bool taken = engine->shadows.has_rows;
  som_cpu_fast.destroy(engine);
  return taken;
}

static void shadows_are_taken_only_where_they_rule_nodes_out(void **state) {
  (void)state;
  assert_true(takes_shadows(6, 0.1));
  assert_false(takes_shadows(1, 100));
}

static void sums_gathered_in_copies_are_those_gathered_in_place(void **state) {
  (void)state;
  enum { ROWS = 400, DIMS = 21, SIDE = 5, EPOCHS = 5 };
  som_random random = som_random_stream(1, 0);
  som_error error = {0};
  g_autofree float *values = rows_near_a_sheet(&random, ROWS, DIMS, 3, 0.3, 30);
  som_config config = {
      .grid = {SIDE, SIDE}, .width = 1, .radius = {2, 0.3}, .epochs = EPOCHS, .stimuli = 1};
  som_data data = {.rows = ROWS, .dims = DIMS, .values = values};
  cpu_fast *engines[] = {prepared_engine(&config, &data, "threads=3", values),
                         prepared_engine(&config, &data, "threads=2", values),
                         prepared_engine(&config, &data, "threads=2 axes=4", values)};
  for (int64_t epoch = 0; epoch < EPOCHS; epoch++)
    for (size_t index = 0; index < G_N_ELEMENTS(engines); index++) {
      som_step step = {0};
      som_schedule_step(&config, ROWS, (som_order){0}, epoch, &step);
      assert_true(som_cpu_fast.accumulate(engines[index], &step, &error) &&
                  som_cpu_fast.apply(engines[index], &step, &error));
      assert_int_equal(engines[index]->own.sums != NULL, index > 0);
      assert_memory_equal(engines[index]->sums, engines[0]->sums,
                          sizeof(double[SIDE * SIDE][DIMS + 1]));
    }
  for (size_t index = 0; index < G_N_ELEMENTS(engines); index++)
    som_cpu_fast.destroy(engines[index]);
}

/* With `checks`, each step is carried out alone, and judged. */
static void train_online(const som_config *config, const som_data *data, const char *options,
                         bool checks, float *codebook) {
  cpu_fast *engine = prepared_engine(config, data, options, codebook);
  som_error error = {0};
  int64_t length = 0;
  g_autofree int64_t *rows = som_init_order(config, data->rows, true, 1, &length, &error);
  g_auto(column_summary) columns = column_summary_new(config, data);
  step_rules rules = {.config = config, .data = data, .columns = &columns, .order = {rows, length}};
  for (int64_t index = 0; index < config->steps; index++) {
    som_step step = {0};
    som_schedule_step(config, data->rows, (som_order){rows, length}, index, &step);
    assert_true(som_cpu_fast.step(engine, &step, &error));
    if (!checks)
      continue;
    int32_t bmus[SOM_MAX_STIMULI];
    g_autofree float *before = g_memdup2(codebook, engine->nodes * data->dims * sizeof *codebook);
    assert_true(som_cpu_fast.read_bmus(engine, bmus, step.count, &error) &&
                som_cpu_fast.read_codebook(engine, codebook, &error));
    g_autoptr(GError) wrong = NULL;
    if (!check_step(&rules, &(step_probe){index, before, codebook, bmus}, &(step_findings){0},
                    &wrong))
      fail_test("%" PRId64 " columns, %s: %s", data->dims, options, wrong->message);
  }
  assert_true(som_cpu_fast.read_codebook(engine, codebook, &error));
  som_cpu_fast.destroy(engine);
}

/* A probed step runs alone, so only this shows that steps which share a pass are right too. */
static void queued_online_steps_give_the_bytes_of_checked_ones(void **state) {
  (void)state;
  static const char *const sets[] = {"auto", "portable"};
  enum { ROWS = 70 };
  for (int seed = 0; seed < 24; seed++) {
    som_random random = som_random_stream(seed, 0);
    int32_t side = 1 + (int32_t)som_random_below(&random, 14);
    int64_t dims = 1 + (int64_t)som_random_below(&random, 70);
    som_config config = {.grid = {side, 2 * side, .hex = seed % 5 < 2, .toroid = seed % 7 < 2},
                         .algorithm = SOM_ONLINE,
                         .metric = seed % 3,
                         .cutoff = seed % 4 == 1,
                         .ignore_missing = seed / 3 % 2,
                         .width = 1,
                         .radius = {side, 0.3},
                         .rate = {0.9, 0.01},
                         .steps = seed < 3 ? 300 : 25,
                         .stimuli = seed / 6 % 2 ? 3 : 1};
    g_autofree float *values = rows_with_gaps(&random, ROWS, dims, 0.2 * config.ignore_missing);
    som_data data = {.rows = ROWS, .dims = dims, .values = values};
    size_t bytes = (size_t)(som_grid_nodes(config.grid) * dims) * sizeof(float);
    g_autofree float *queued = g_malloc(bytes);
    assert_true(som_init_codebook(&config, 0, &data, seed, queued, &(som_error){0}));
    g_autofree float *alone = g_memdup2(queued, bytes);
    const char *set = sets[seed / 12];
    train_online(&config, &data, interned("threads=2 kernel_set=%s", set), false, queued);
    train_online(&config, &data, interned("threads=1 kernel_set=%s", set), true, alone);
    assert_memory_equal(queued, alone, bytes);
  }
}

static void online_weights_may_decay_to_a_column_of_zeros(void **state) {
  (void)state;
  const float values[] = {1, 0, 2, 0};
  float codebook[] = {1, 1e-30F, 2, 1e-30F};
  som_config config = {.grid = {2, 1},
                       .algorithm = SOM_ONLINE,
                       .width = 1,
                       .radius = {9, 9},
                       .rate = {0.5, 0.5},
                       .steps = 40,
                       .stimuli = 1};
  train_online(&config, &(som_data){.rows = 2, .dims = 2, .values = values}, "threads=1", true,
               codebook);
  assert_int_equal(fpclassify(codebook[1]), FP_SUBNORMAL);
}

/* A move by a factor of 0 would still lose the sign of a zero, and flush a subnormal number. */
static void online_threads_agree_on_the_nodes_that_no_row_moves(void **state) {
  (void)state;
  enum { NODES = 8 * TILE };
  const float values[] = {0, 1, 1, NODES, 1, 1};
  float first[NODES][3], alone[NODES][3], shared[NODES][3];
  for (int node = 0; node < NODES; node++)
    first[node][0] = (float)node, first[node][1] = -0.0F, first[node][2] = 1e-40F;
  som_config config = {.grid = {NODES, 1},
                       .algorithm = SOM_ONLINE,
                       .kernel = SOM_BUBBLE,
                       .radius = {1, 1},
                       .rate = {0.5, 0.5},
                       .steps = 4,
                       .stimuli = 1};
  som_data data = {.rows = 2, .dims = 3, .values = values};
  memcpy(alone, first, sizeof first);
  memcpy(shared, first, sizeof first);
  train_online(&config, &data, "threads=1", false, *alone);
  train_online(&config, &data, "threads=8", false, *shared);
  assert_memory_equal(alone, shared, sizeof alone);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(gaps_and_empty_rows_pass_the_check_however_they_are_searched),
      cmocka_unit_test(a_weight_whose_square_overflows_hides_no_node),
      cmocka_unit_test(subnormal_columns_pass_the_check),
      cmocka_unit_test(shadows_change_no_byte),
      cmocka_unit_test(subnormal_differences_decide_in_every_search),
      cmocka_unit_test(epochs_may_switch_between_shadows_and_rows),
      cmocka_unit_test(a_shadow_keeps_its_points_length_within_the_stated_error),
      cmocka_unit_test(shadows_are_taken_only_where_they_rule_nodes_out),
      cmocka_unit_test(sums_gathered_in_copies_are_those_gathered_in_place),
      cmocka_unit_test(queued_online_steps_give_the_bytes_of_checked_ones),
      cmocka_unit_test(online_weights_may_decay_to_a_column_of_zeros),
      cmocka_unit_test(online_threads_agree_on_the_nodes_that_no_row_moves),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
