/* cpu-fast's search by AMX. It runs on the instructions in plain C, and again on the CPU's own if
 * it has them. */
#include "harness/tests/support.h"

#include "harness/base/list.h"
#include "harness/tests/plain_amx.h"
#include "impl/core/random.h"
#include "impl/core/schedule.h"
#include "impl/core/support.h"
#include "impl/cpu_fast/engine.h"
#include "impl/init/init.h"

extern const som_variant som_cpu_fast;

static const amx_kernels *unit; /* under test */

enum { MOST_STEPS = 5, MOST_COLUMNS = MOST_STEPS * STEP_COLUMNS };

/* One tile and one band, neither centred nor scaled, and their scores. */
typedef struct {
  int64_t dims;
  float nodes[TILE][MOST_COLUMNS], rows[BAND_ROWS][MOST_COLUMNS];
  amx_tile tile;
  amx_group band[GROUPS];
  amx_kept kept[2 * GROUPS];
} meeting;

static void meet(const amx_kernels *kernels, meeting *self) {
  static const float means[MOST_COLUMNS];
  static pair_square offsets[MOST_STEPS], centres[2 * MOST_STEPS], highs[GROUPS][MOST_STEPS],
      room[GROUPS * MOST_STEPS];
  static tile_line bases[GROUPS][2 * TILE];
  const amx_map map = {
      self->dims, som_divide_up(self->dims, STEP_COLUMNS), 1, means, 1, 0, offsets, centres,
      &self->tile};
  const float *nodes[TILE], *rows[BAND_ROWS + ROWS_FETCHED];
  for (int index = 0; index < BAND_ROWS + ROWS_FETCHED; index++) {
    amx_group *group = &self->band[index / TILE % GROUPS];
    nodes[index % TILE] = self->nodes[index % TILE], rows[index] = self->rows[index % BAND_ROWS];
    group->highs = highs[group - self->band], group->bases = bases[group - self->band];
    group->limit.lanes[index % TILE] = INFINITY;
  }
  assert_true(kernels->pack_tile(&map, 0, nodes, TILE));
  kernels->begin();
  kernels->pack_band(&map, rows, self->band, room);
  amx_product product = {.band = self->band, .count = 1};
  kernels->multiply(&map, &product);
  assert_int_equal(kernels->admit(&map, &product, self->kept), GROUPS);
  kernels->end();
}

/* The greatest error of a score, as a share of its bound. */
static double worst_share(meeting *self) {
  meet(unit, self);
  double worst = 0;
  for (int row = 0; row < BAND_ROWS; row++)
    for (int node = 0; node < TILE; node++) {
      const amx_kept *kept = &self->kept[row / TILE];
      double exact = 0, base = kept->group->bases->lanes[row % TILE];
      for (int64_t column = 0; column < self->dims; column++)
        exact +=
            self->nodes[node][column] * (self->nodes[node][column] - 2.0 * self->rows[row][column]);
      double bound =
          base - kept->shift.lanes[row % TILE] + 0x1p-19 * kept->group->squared.lanes[row % TILE];
      double share = fabs(base + kept->scores.lines[node].lanes[row % TILE] - exact) / bound;
      worst = share <= worst ? worst : isnan(share) ? INFINITY : share;
    }
  return worst;
}

static void scatter(meeting *self, int seed) {
  som_random random = som_random_stream(seed, 0);
  double radius = pow(10, -(seed % 7)), length = pow(10, seed % 5 - 2);
  self->dims = 1 + seed % MOST_COLUMNS;
  for (int64_t column = 0; column < self->dims; column++) {
    double scale = seed % 2 ? 1 : exp(3 * som_random_normal(&random));
    double centre = som_random_normal(&random);
    for (int node = 0; node < TILE; node++)
      self->nodes[node][column] = (float)(scale * (centre + radius * som_random_normal(&random)));
    for (int row = 0; row < BAND_ROWS; row++)
      self->rows[row][column] =
          (float)(scale * (centre * (row % 3 - 1) + length * som_random_normal(&random)));
  }
}

static void scores_are_within_their_bound(void **state) {
  (void)state;
  static meeting met;
  for (int seed = 0; seed < 3 * MOST_COLUMNS; seed++) {
    scatter(&met, seed);
    assert_true(worst_share(&met) <= 1);
  }
}

/* Every column loses as much as it can, and the same way: in the rows' high halves, in the offsets,
 * in both, and in the low halves. */
static void the_worst_roundings_come_near_the_bound(void **state) {
  (void)state;
  static const float worst = 1 + 0x1p-8F - 0x1p-23F;
  const struct {
    float row, centre, offset;
  } cases[] = {
      {worst, 0, 1}, {1, 0, worst}, {worst, 0, worst}, {1 + 0x1p-9F * worst - 0x1p-23F, 1, 0}};
  static meeting met = {.dims = STEP_COLUMNS};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    for (int64_t column = 0; column < met.dims; column++)
      for (int row = 0; row < BAND_ROWS; row++) {
        met.rows[row][column] = cases[index].row;
        met.nodes[row % TILE][column] =
            cases[index].centre + cases[index].offset * (row % 2 ? 1.0F : -1.0F);
      }
    double share = worst_share(&met);
    assert_true(share > 0.55 && share <= 1);
  }
}

/* The bound rests on the manual's order of summing, which the plain instructions follow. */
static void the_cpu_rounds_as_its_manual_says(void **state) {
  (void)state;
  static meeting own, plain;
  for (int seed = 0; seed < 3 * MOST_COLUMNS; seed++) {
    scatter(&own, seed);
    meet(unit, &own);
    tile_line bases = *own.band->bases;
    plain = own;
    meet(&plain_amx, &plain);
    assert_memory_equal(&bases, plain.band->bases, sizeof bases);
  }
}

/* `options` has words such as threads=2. With kernel_set=amx it uses `kernels` in every epoch. */
static cpu_fast *prepared_engine(const amx_kernels *kernels, const som_config *config,
                                 const som_data *data, const char *options, const float *codebook) {
  static som_facts facts;
  som_problem problem = {.config = *config, .rows = data->rows, .dims = data->dims};
  som_error error = {0};
  g_auto(GStrv) words =
      g_strsplit_set(interned("search=auto %s kernel_set=auto", options), " =", -1);
  for (char **word = words; *word; word += 2)
    assert_true(som_option_set(&problem, word[0], word[1], &error));
  void *created = NULL;
  assert_true(som_cpu_fast.create(&created, &problem, &facts, &error));
  cpu_fast *engine = created;
  engine->amx.kernels = kernels;
  engine->amx.forced = strstr(options, "kernel_set=amx") != NULL;
  if (!(som_cpu_fast.upload(engine, data, &error) &&
        som_cpu_fast.write_codebook(engine, codebook, &error) &&
        som_cpu_fast.prepare(engine, &error)))
    fail_test("%s", error.message);
  return engine;
}

static void train_an_epoch(cpu_fast *engine, int64_t index) {
  som_step step = {0};
  som_error error = {0};
  som_schedule_step(&engine->problem.config, engine->problem.rows, (som_order){0}, index, &step);
  assert_true(som_cpu_fast.accumulate(engine, &step, &error) &&
              som_cpu_fast.apply(engine, &step, &error));
}

/* Trains beside the full float32 search, and compares after each epoch. It rests in the epochs
 * whose bits are set. The caller destroys the engine. */
static cpu_fast *train_beside_float32(const amx_kernels *kernels, const som_config *config,
                                      const som_data *data, const char *options,
                                      const float *codebook, unsigned rests) {
  cpu_fast *engine = prepared_engine(kernels, config, data, options, codebook);
  cpu_fast *full = prepared_engine(NULL, config, data, "search=full threads=1", codebook);
  for (int64_t index = 0; index < config->epochs; index++) {
    engine->amx.resting += (int)(rests >> index & 1);
    train_an_epoch(engine, index);
    train_an_epoch(full, index);
    assert_memory_equal(engine->windows.bmus, full->bmus, data->rows * sizeof *full->bmus);
    assert_memory_equal(engine->codebook, full->codebook, full->nodes * full->dims * sizeof(float));
  }
  som_cpu_fast.destroy(full);
  return engine;
}

static som_config square_map(int32_t side, int64_t epochs) {
  return (som_config){.grid = {side, side},
                      .width = 1,
                      .radius = {side / 2.0, 0.5},
                      .epochs = epochs,
                      .stimuli = 1};
}

/* Rows near a curved sheet, in three clusters that lie `spread` apart. */
static float *curved_rows(int seed, int64_t rows, int64_t dims, double noise, double spread) {
  som_random random = som_random_stream(seed, 0);
  float *values = g_new(float, rows *dims);
  for (int64_t row = 0; row < rows; row++) {
    double u = som_random_uniform(&random), v = som_random_uniform(&random);
    for (int64_t column = 0; column < dims; column++)
      values[row * dims + column] =
          (float)(sin(u * (double)(column % 3) + v * (double)(column % 4) + (double)column) +
                  spread * (double)((row + column) % 3) + noise * som_random_normal(&random));
  }
  return values;
}

/* Far clusters leave the near ties to the last bits. Rows repeat where nodes outnumber them. */
static void amx_changes_no_byte(void **state) {
  (void)state;
  static const double noises[] = {0, 1e-4, 0.3, 5}, spreads[] = {0, 30, 3e3, 3e5};
  static const float magnitudes[] = {1, 1e-25F, 1e25F, 1e-39F, 1};
  for (int seed = 0; seed < 48; seed++) {
    som_random random = som_random_stream(seed, 1);
    som_config config = square_map(1 + (int32_t)som_random_below(&random, 26), 4);
    config.metric = seed % 7 ? SOM_EUCLIDEAN : SOM_COSINE;
    config.kernel = seed % 11 ? SOM_GAUSSIAN : SOM_BUBBLE;
    int64_t dims = 3 + (int64_t)som_random_below(&random, 100);
    int64_t rows = 2 + (int64_t)som_random_below(&random, 600);
    g_autofree float *values =
        curved_rows(seed, rows, dims, noises[seed % 4], spreads[seed / 4 % 4]);
    for (int64_t index = 0; index < rows * dims; index++)
      values[index] *=
          config.metric == SOM_COSINE && index / dims % 9 == 1 ? 0 : magnitudes[seed % 5];
    som_data data = {.rows = rows, .dims = dims, .values = values};
    g_autofree float *first = g_new(float, som_grid_nodes(config.grid) * dims);
    assert_true(som_init_codebook(&config, seed % 3, &data, seed, first, &(som_error){0}));
    const char *options = interned("kernel_set=amx threads=%d window=%d search=%s", 1 + seed % 2,
                                   seed % 5 < 3 ? 1000 : 70, seed / 2 % 2 ? "auto" : "pruned");
    cpu_fast *engine =
        train_beside_float32(unit, &config, &data, options, first, seed < 32 ? 0 : seed % 15);
    assert_true(engine->amx.counts.scanned > 0);
    som_cpu_fast.destroy(engine);
  }
}

/* Every node is the same, so every tile is kept: far more than there is room for at once. */
static void ties_go_to_the_lowest_node(void **state) {
  (void)state;
  enum { ROWS = 70, DIMS = 4, SIDE = 70 };
  static const float codebook[SIDE * SIDE * DIMS];
  g_autofree float *values = curved_rows(1, ROWS, DIMS, 1, 0);
  som_config config = square_map(SIDE, 2);
  som_cpu_fast.destroy(
      train_beside_float32(unit, &config, &(som_data){.rows = ROWS, .dims = DIMS, .values = values},
                           "kernel_set=amx threads=2 search=pruned", codebook, 0));
}

static void a_node_whose_square_overflows_is_left_to_float32(void **state) {
  (void)state;
  enum { ROWS = 100, DIMS = 9, SIDE = 7 };
  g_autofree float *values = curved_rows(1, ROWS, DIMS, 1, 0);
  g_autofree float *codebook = curved_rows(2, SIDE * SIDE, DIMS, 1, 0);
  codebook[20 * DIMS] = 1e30F;
  for (int epochs = 1; epochs <= 2; epochs++) {
    som_config config = square_map(SIDE, epochs);
    cpu_fast *engine = train_beside_float32(
        unit, &config, &(som_data){.rows = ROWS, .dims = DIMS, .values = values},
        "kernel_set=amx threads=2", codebook, 0);
    assert_int_equal(engine->amx.counts.scanned > 0, epochs == 2);
    som_cpu_fast.destroy(engine);
  }
}

enum { MANY_ROWS = 3000, WIDE = 128, LARGE_SIDE = 24 };

/* A run that is large enough for `auto` to try AMX. */
static cpu_fast *large_run(const amx_kernels *kernels, double spread, int64_t epochs) {
  g_autofree float *values = curved_rows(1, MANY_ROWS, WIDE, 0.01, spread);
  som_config config = square_map(LARGE_SIDE, epochs);
  config.radius.first = 3;
  som_data data = {.rows = MANY_ROWS, .dims = WIDE, .values = values};
  g_autofree float *first = g_new(float, LARGE_SIDE *LARGE_SIDE *WIDE);
  assert_true(som_init_codebook(&config, SOM_INIT_PCA, &data, 1, first, &(som_error){0}));
  return train_beside_float32(kernels, &config, &data, "threads=2", first, 0);
}

static void an_ordered_map_is_pruned_and_leaves_few_nodes_in_doubt(void **state) {
  (void)state;
  cpu_fast *engine = large_run(unit, 0, 3);
  assert_in_range(engine->amx.counts.scanned, 1, MANY_ROWS * engine->tree.counts[0] / 3);
  assert_in_range(engine->amx.counts.compared, 1, 3 * MANY_ROWS);
  assert_int_equal(engine->amx.last_rest, 0);
  som_cpu_fast.destroy(engine);
}

/* Beside the length of these rows, the nodes of a cluster differ by less than the bound. */
static void amx_rests_where_it_leaves_many_nodes_in_doubt(void **state) {
  (void)state;
  cpu_fast *engine = large_run(unit, 3e3, 8);
  assert_true(engine->amx.last_rest > 0);
  som_cpu_fast.destroy(engine);
}

static int times_asked;

static bool refuse(void) {
  times_asked++;
  return false;
}

static void permission_is_asked_only_where_amx_gains_and_may_be_refused(void **state) {
  (void)state;
  amx_kernels refused = {.acquire = refuse};
  som_config config = square_map(3, 1);
  g_autofree float *values = curved_rows(1, 150, 4, 1, 0);
  times_asked = 0;
  som_cpu_fast.destroy(train_beside_float32(&refused, &config,
                                            &(som_data){.rows = 150, .dims = 4, .values = values},
                                            "threads=1", values, 0));
  assert_int_equal(times_asked, 0);
  cpu_fast *engine = large_run(&refused, 0, 1);
  assert_int_equal(times_asked, 1);
  assert_null(engine->amx.kernels);
  som_cpu_fast.destroy(engine);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(scores_are_within_their_bound),
      cmocka_unit_test(the_worst_roundings_come_near_the_bound),
      cmocka_unit_test(amx_changes_no_byte),
      cmocka_unit_test(ties_go_to_the_lowest_node),
      cmocka_unit_test(a_node_whose_square_overflows_is_left_to_float32),
      cmocka_unit_test(an_ordered_map_is_pruned_and_leaves_few_nodes_in_doubt),
      cmocka_unit_test(amx_rests_where_it_leaves_many_nodes_in_doubt),
      cmocka_unit_test(permission_is_asked_only_where_amx_gains_and_may_be_refused),
  };
  const struct CMUnitTest of_the_cpu[] = {cmocka_unit_test(the_cpu_rounds_as_its_manual_says)};
  unit = &plain_amx;
  int failed = cmocka_run_group_tests_name("plain C", tests, NULL, NULL);
  unit = amx_of_this_cpu();
  if (unit && unit->acquire())
    failed += cmocka_run_group_tests_name("AMX", tests, NULL, NULL) +
              cmocka_run_group_tests_name("AMX beside plain C", of_the_cpu, NULL, NULL);
  return failed;
}
