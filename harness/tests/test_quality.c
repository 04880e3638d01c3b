#include "harness/tests/support.h"

#include "harness/verify/oracle.h"
#include "impl/core/random.h"
#include "impl/quality/quality.h"

enum { ROWS = 150, DIMS = 11, WIDTH = 13, HEIGHT = 6, NODES = WIDTH * HEIGHT };

typedef struct {
  double offset, spread; /* of the nodes */
  double reach;          /* of the rows, in spreads */
  double levels;         /* few make ties */
  double jitter;         /* which parts tied nodes by less than float32 can tell */
  double missing;        /* the share of values */
} recipe;

static float drawn(som_random *random, recipe how, double reach, double jitter) {
  double level = floor(som_random_uniform(random) * how.levels) / how.levels;
  return (float)(how.offset + how.spread * (reach * level + jitter * som_random_uniform(random)));
}

/* Sums in another order may part two nodes that are tied to 15 digits. By cosine, scaling to unit
 * length rounds each value too. */
static void check_match(const oracle_space *space, int64_t row, som_match match) {
  if (oracle_row_is_empty(space, row)) {
    assert_true(match.best == 0 && match.second == -1 && match.distance == 0);
    return;
  }
  double best = oracle_distance(space, row, match.best);
  double second = oracle_distance(space, row, match.second);
  double noise = space->config.metric == SOM_COSINE ? 1e-15 * sqrt(second) : 0;
  double margin = 1e-13 * second + noise;
  assert_int_not_equal(match.best, match.second);
  assert_true(best <= second + margin);
  assert_near(match.distance, oracle_sum_as_distance(space->config.metric, best),
              1e-12 * match.distance + noise);
  for (int node = 0; node < NODES; node++)
    if (node != match.best)
      assert_true(oracle_distance(space, row, node) >= second - margin);
}

/* Rows are searched in blocks, here from the last, and each must get its own two nearest. */
static void check_oracle_search(const oracle_space *dense, const som_data *data) {
  const som_config *config = &dense->config;
  g_auto(oracle_space) space = oracle_space_new(config, data, dense->codebook);
  int64_t rows[ROWS];
  oracle_match matches[ROWS];
  for (int index = 0; index < ROWS; index++)
    rows[index] = ROWS - 1 - index;
  oracle_search(&space, rows, ROWS, matches);
  for (int index = 0; index < ROWS; index++) {
    oracle_match match = matches[index];
    assert_int_equal(match.empty, oracle_row_is_empty(&space, rows[index]));
    assert_near(match.distance, oracle_distance(dense, rows[index], match.best),
                1e-12 * (match.distance + space.node_sizes[match.best]));
    check_match(&space, rows[index],
                (som_match){.best = (int32_t)match.best,
                            .second = (int32_t)match.second,
                            .distance = oracle_sum_as_distance(config->metric, match.distance)});
  }
}

static void check_recipe(recipe how, som_metric metric, bool sparse) {
  static float values[ROWS * DIMS], stored[ROWS * DIMS], codebook[NODES * DIMS];
  static int32_t columns[ROWS * DIMS];
  int64_t starts[ROWS + 1] = {0}, entries = 0;
  som_random random = som_random_stream(5, 0);
  for (int index = 0; index < NODES * DIMS; index++)
    codebook[index] = drawn(&random, how, 1, how.jitter);
  for (int index = 0; index < ROWS * DIMS; index++) {
    values[index] =
        som_random_uniform(&random) < how.missing ? NAN : drawn(&random, how, how.reach, 0);
    if (values[index] != 0)
      columns[entries] = index % DIMS, stored[entries++] = values[index];
    starts[index / DIMS + 1] = entries;
  }
  som_data rows = sparse ? (som_data){ROWS, DIMS, stored, starts, columns}
                         : (som_data){ROWS, DIMS, .values = values};
  som_config config = {.grid = {WIDTH, HEIGHT}, .metric = metric, .ignore_missing = true};
  som_data dense = {ROWS, DIMS, .values = values};
  g_auto(oracle_space) space = oracle_space_new(&config, &dense, codebook);
  check_oracle_search(&space, &rows);
  som_error error;
  som_match matches[ROWS];
  som_matcher *matcher =
      som_matcher_new(metric, &(som_data){NODES, DIMS, .values = codebook}, &error);
  assert_true(matcher && som_match_rows(matcher, &rows, 0, matches, &error));
  for (int row = 0; row < ROWS; row++) {
    check_match(&space, row, matches[row]);
    assert_near(som_node_distance(matcher, &rows, row, matches[row].best), matches[row].distance,
                0);
  }
  som_matcher_free(matcher);
}

static void the_two_nearest_nodes_are_those_of_float64(void **state) {
  (void)state;
  const recipe recipes[] = {
      {0, 1, 1, 1e6, 0, 0},      {0, 1, 1, 2, 0, 0},       {0, 1, 1, 2, 1e-7, 0},
      {1e6, 1, 1, 16, 0, 0},     {0, 1e37, 1, 4, 1e-7, 0}, {0, 1e-40, 1, 4, 0, 0},
      {0, 1e-20, 1e45, 4, 0, 0}, {0, 1, 1e4, 2, 1e-7, 0},  {3, 1, 1, 1e6, 0, 0.3},
      {0, 1, 1, 2, 1e-2, 0.02},  {2, 0, 1, 2, 0, 0},       {0, 1, 1, 2, 1e-2, 0.85}};
  for (size_t index = 0; index < G_N_ELEMENTS(recipes); index++)
    for (int form = 0; form < 6; form++)
      check_recipe(recipes[index], (som_metric)(form / 2), form % 2);
}

static void ties_go_to_the_lowest_nodes(void **state) {
  (void)state;
  float codebook[NODES] = {[0] = 9, [2] = 9};
  som_data row = {1, 1, .values = &(float){1}};
  som_error error;
  som_match match;
  for (int nodes = 1; nodes <= NODES; nodes += NODES - 1) {
    som_matcher *matcher =
        som_matcher_new(SOM_EUCLIDEAN, &(som_data){nodes, 1, .values = codebook}, &error);
    assert_true(som_match_rows(matcher, &row, 1, &match, &error));
    assert_int_equal(match.best, nodes > 1 ? 1 : 0);
    assert_int_equal(match.second, nodes > 1 ? 3 : -1);
    som_matcher_free(matcher);
    g_auto(oracle_space) space = oracle_space_new(
        &(som_config){.grid = {nodes, 1}, .metric = SOM_EUCLIDEAN}, &row, codebook);
    oracle_match found;
    oracle_search(&space, &(int64_t){0}, 1, &found);
    assert_true(found.best == match.best && found.second == match.second);
  }
}

static void adjacent_means_what_it_does_to_the_oracle(void **state) {
  (void)state;
  for (int form = 0; form < 4; form++) {
    som_grid grid = {WIDTH, HEIGHT, form / 2, form % 2};
    for (int32_t best = 0; best < NODES; best++)
      for (int32_t second = 0; second < best; second++)
        assert_int_equal(som_match_is_apart(grid, (som_match){best, second, 0}),
                         !oracle_adjacent(grid, best, second));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_two_nearest_nodes_are_those_of_float64),
                                     cmocka_unit_test(ties_go_to_the_lowest_nodes),
                                     cmocka_unit_test(adjacent_means_what_it_does_to_the_oracle)};
  return cmocka_run_group_tests_name("quality", tests, NULL, NULL) != 0;
}
