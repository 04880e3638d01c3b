/* cpu-fast from inside: its buffers, and how much work its smoothing does on thin maps. */
#include "harness/tests/support.h"

#include "impl/core/random.h"
#include "impl/core/support.h"
#include "impl/cpu_fast/engine.h"

#include <malloc.h>

extern const som_variant som_cpu_fast;

static size_t bytes_in_use(void) {
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

/* The buffers are too large for malloc's caches, which count as in use. A sanitizer has a heap of
 * its own, and reports leaks itself. */
static void any_number_of_buffers_are_taken_and_given_back(void **state) {
  (void)state;
  enum { BUFFERS = 200, LENGTH = 1000 };
  cpu_fast engine = {0};
  int32_t *buffers[BUFFERS];
  size_t before = bytes_in_use();
  for (int index = 0; index < BUFFERS; index++) {
    assert_true(cpu_take(&engine, &buffers[index], LENGTH, sizeof(int32_t), &(som_error){0}));
    assert_int_equal((uintptr_t)buffers[index] % sizeof(tile_line), 0);
    for (int entry = 0; entry < LENGTH; entry++)
      buffers[index][entry] += index;
  }
  for (int index = 0; index < BUFFERS; index++)
    for (int entry = 0; entry < LENGTH; entry++)
      assert_int_equal(buffers[index][entry], index);
  cpu_give_back(&engine);
  assert_null(engine.last_buffer);
  assert_int_equal(bytes_in_use(), before);
}

/* An engine with one column, whose sums are planted: about `share` of its nodes have won rows. */
static cpu_fast *planted_engine(som_grid grid, double share, const char *threads) {
  static const float extremes[] = {0, 1};
  static som_facts facts;
  som_problem problem = {.config.grid = grid, .rows = 2, .dims = 1};
  som_error error = {0};
  som_sums sums = {0};
  void *engine = NULL;
  if (!(som_option_set(&problem, "kernel_set", "auto", &error) &&
        som_option_set(&problem, "search", "full", &error) &&
        som_option_set(&problem, "threads", threads, &error) &&
        som_cpu_fast.create(&engine, &problem, &facts, &error) &&
        som_cpu_fast.upload(engine, &(som_data){.rows = 2, .dims = 1, .values = extremes},
                            &error) &&
        som_cpu_fast.prepare(engine, &error) && som_cpu_fast.export_sums(engine, &sums, &error)))
    fail_test("%s", error.message);
  memset(((cpu_fast *)engine)->codebook, 0, som_grid_nodes(grid) * sizeof(float));
  som_random random = som_random_stream(1, 0);
  double *values = sums.values;
  for (int64_t node = 0; node < som_grid_nodes(grid); node++)
    if (som_random_uniform(&random) < share) {
      values[2 * node + 1] = (double)(1 + node % 3);
      values[2 * node] = values[2 * node + 1] * som_random_uniform(&random);
    }
  return engine;
}

typedef enum { GAUSSIAN, CUT_OFF, NARROW_CUT_OFF, BUBBLE, KERNEL_COUNT } kernel;

static som_neighbourhood neighbourhood(som_grid grid, kernel kind, double radius) {
  double spread = kind == NARROW_CUT_OFF ? radius / 20 : radius;
  return (som_neighbourhood){grid, kind == GAUSSIAN ? INT64_MAX : (int64_t)(4 * radius * radius),
                             kind == BUBBLE ? 0 : 1 / (4 * spread * spread)};
}

static void smooth(cpu_fast *engine, som_neighbourhood around) {
  assert_true(som_cpu_fast.apply(engine, &(som_step){.neighbourhood = around}, &(som_error){0}));
}

/* Eight choices: wide or tall, rect or hex, and flat or a toroid. */
static som_grid thin_grid(int choice, int32_t length, int32_t breadth) {
  som_grid grid = {choice & 1 ? length : breadth, choice & 1 ? breadth : length, choice & 2,
                   choice & 4};
  grid.height += grid.hex && grid.toroid && grid.height % 2;
  return grid;
}

/* The denominator shows a wrong weight even where one node's rows decide the mean. It is kept grid
 * column by grid column, or strand by strand, so only its total is compared. */
static void assert_follows_the_formula(const cpu_fast *engine, som_neighbourhood around) {
  const double *sums = engine->shared_sums;
  g_autofree double *expected = g_new0(double, 2 * engine->nodes);
  for (int32_t source = 0; source < engine->nodes; source++)
    for (int32_t node = 0; sums[2 * source + 1] > 0 && node < engine->nodes; node++) {
      int64_t quarters = som_grid_quarters(around.grid, source, node);
      double weight = quarters > around.reach ? 0 : exp(-around.falloff * (double)quarters);
      expected[2 * node] += weight * sums[2 * source];
      expected[2 * node + 1] += weight * sums[2 * source + 1];
    }
  double total = 0, expected_total = 0;
  for (int64_t node = 0; node < engine->nodes; node++) {
    if (expected[2 * node + 1] > 2 * SOM_LEAST_DENOMINATOR)
      assert_near(engine->codebook[node], expected[2 * node] / expected[2 * node + 1], 1e-5);
    total += engine->denominators[node];
    expected_total += expected[2 * node + 1];
  }
  assert_near(total / expected_total, 1, 1e-6);
}

static void thin_maps_follow_the_formula_at_any_number_of_threads(void **state) {
  (void)state;
  static const double radii[] = {3, 135, 700.5, 5000};
  for (int choice = 0; choice < 8; choice++) {
    som_grid grid = thin_grid(choice, 2100 + choice % 3, 3 + choice % 2);
    cpu_fast *alone = planted_engine(grid, 0.003, "1"), *team = planted_engine(grid, 0.003, "2");
    for (kernel kind = 0; kind < KERNEL_COUNT; kind++)
      for (size_t index = 0; index < G_N_ELEMENTS(radii); index++) {
        som_neighbourhood around = neighbourhood(grid, kind, radii[index]);
        smooth(alone, around);
        smooth(team, around);
        assert_follows_the_formula(alone, around);
        assert_memory_equal(alone->codebook, team->codebook, alone->nodes * sizeof(float));
      }
    som_cpu_fast.destroy(alone);
    som_cpu_fast.destroy(team);
  }
}

/* Kernels that only count the terms that they are asked for. */
static int64_t terms_asked;

static void count_blend(const blending *work) {
  terms_asked += work->count * som_min(work->length, 2 * work->band + 1);
}

static void count_expand(const tile_line *line, double weight, double ratio, int terms,
                         wide_line *series) {
  (void)line, (void)weight, (void)ratio, (void)series;
  terms_asked += terms;
}

static void count_evaluate(const wide_line *series, int terms, double weight, double at,
                           tile_line *out) {
  (void)series, (void)weight, (void)at, (void)out;
  terms_asked += terms;
}

static double terms_a_node(som_grid grid, double share, kernel kind, double radius) {
  cpu_fast *engine = planted_engine(grid, share, "1");
  kernel_set counting = *engine->kernels;
  counting.blend = count_blend;
  counting.expand = count_expand;
  counting.evaluate = count_evaluate;
  engine->kernels = &counting;
  terms_asked = 0;
  smooth(engine, neighbourhood(grid, kind, radius));
  som_cpu_fast.destroy(engine);
  assert_true(terms_asked > 0);
  return (double)terms_asked / (double)som_grid_nodes(grid);
}

/* Every node has won rows, and the map grows fourfold. So would a plain sum's terms. */
static void a_longer_map_takes_no_more_terms_a_node(void **state) {
  (void)state;
  for (int choice = 0; choice < 8; choice++) {
    som_grid shorter = thin_grid(choice, 10000, 2), longer = thin_grid(choice, 40000, 2);
    assert_near(terms_a_node(longer, 1, GAUSSIAN, 2) / terms_a_node(shorter, 1, GAUSSIAN, 2), 1,
                0.1);
    for (kernel kind = 0; kind < KERNEL_COUNT; kind++)
      assert_near(terms_a_node(longer, 1, kind, 8000) / terms_a_node(shorter, 1, kind, 2000), 1,
                  0.25);
  }
}

static void nodes_without_rows_add_no_terms(void **state) {
  (void)state;
  som_grid grid = {.width = 1, .height = 16384};
  assert_true(terms_a_node(grid, 0.01, GAUSSIAN, 500) < terms_a_node(grid, 1, GAUSSIAN, 500) / 10);
}

/* The count above trusts `blend` to keep to its band. One line is NaN, which even a factor of zero
 * passes on. A kernel takes under a tile of outputs at once, so it may read that much further. */
static void blending_keeps_to_its_band(void **state) {
  (void)state;
  enum { LENGTH = 200, BAND = 5 };
  static tile_line lines[LENGTH], out[LENGTH];
  static const float factors[2 * LENGTH];
  lines[0].lanes[0] = NAN;
  cpu_fast *engine = planted_engine((som_grid){.width = 1, .height = 1}, 1, "1");
  for (int wraps = 0; wraps < 2; wraps++) {
    engine->kernels->blend(
        &(blending){lines, LENGTH, factors + LENGTH, 1, LENGTH, out, 1, BAND, wraps});
    for (int32_t index = 0; index < LENGTH; index++) {
      int64_t apart = som_grid_offset(index, 0, LENGTH, wraps);
      if (apart <= BAND || apart > BAND + TILE)
        assert_int_equal(isnan(out[index].lanes[0]) != 0, apart <= BAND);
    }
  }
  som_cpu_fast.destroy(engine);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_number_of_buffers_are_taken_and_given_back),
      cmocka_unit_test(thin_maps_follow_the_formula_at_any_number_of_threads),
      cmocka_unit_test(a_longer_map_takes_no_more_terms_a_node),
      cmocka_unit_test(nodes_without_rows_add_no_terms),
      cmocka_unit_test(blending_keeps_to_its_band),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
