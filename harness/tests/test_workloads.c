/* The datasets that speed is measured on. */
#include "harness/tests/support.h"

#include "harness/data/dataset.h"
#include "harness/data/read.h"
#include "impl/core/data.h"

static dataset *load(const char *settings) {
  dataset *loaded = dataset_load(params_from(*all_variants(), settings), NULL);
  assert_non_null(loaded);
  return loaded;
}

static double dot(const som_data *data, int64_t first, int64_t second) {
  double sum = 0;
  for (int64_t column = 0; column < data->dims; column++)
    sum += data->values[first * data->dims + column] * data->values[second * data->dims + column];
  return sum;
}

static double mean_square(const som_data *data, int64_t column) {
  double sum = 0;
  for (int64_t row = 0; row < data->rows; row++)
    sum += pow(data->values[row * data->dims + column], 2);
  return sum / (double)data->rows;
}

/* For a column a of A, the mean of sin²(z·a / 2) is (1 - exp(-|a|² / 2)) / 2. Over columns of five
 * normal numbers that is (1 - 2^-2.5) / 2. Only the noise passes 1. */
static void curved_is_a_noisy_surface(void **state) {
  (void)state;
  enum { ROWS = 1000, DIMS = 400, PROBES = 20 };
  g_autoptr(dataset) loaded = load("name=curved rows=1000 dims=400");
  const som_data *data = &loaded->matrix->data;
  double square = 0, largest = 0, to_nearest = 0;
  for (int64_t column = 0; column < DIMS; column++)
    square += mean_square(data, column) / DIMS;
  assert_near(square, (1 - pow(2, -2.5)) / 2 + 0.05 * 0.05, 0.015);
  for (int64_t index = 0; index < data->rows * data->dims; index++)
    largest = fmax(largest, fabsf(data->values[index]));
  assert_near(largest, 1 + 4 * 0.05, 0.04);
  for (int64_t probe = 0; probe < PROBES; probe++) {
    double least = INFINITY;
    for (int64_t row = PROBES; row < ROWS; row++)
      least =
          fmin(least, dot(data, probe, probe) + dot(data, row, row) - 2 * dot(data, probe, row));
    to_nearest += least / DIMS / PROBES;
  }
  /* Independent columns would leave a row's nearest neighbour almost as far off as any other. */
  assert_true(to_nearest < 0.15 * 2 * square);
}

static void embeddings_are_unit_vectors_of_falling_spread(void **state) {
  (void)state;
  g_autoptr(dataset) wide = load("name=embeddings rows=2000"),
                     narrow = load("name=embeddings rows=50 dims=9");
  const som_data *data = &wide->matrix->data, *part = &narrow->matrix->data;
  for (int64_t row = 0; row < data->rows; row++)
    assert_near(dot(data, row, row), 1, 1e-6);
  assert_near(log(mean_square(data, 699) / mean_square(data, 6)) / log(100), 2 * -0.35, 0.04);

  g_autoptr(matrix) corner = matrix_corner(data, part->rows, part->dims, true, NULL);
  for (int64_t index = 0; index < part->rows * part->dims; index++) {
    int64_t row = index / part->dims;
    assert_near(part->values[index], corner->values[index] / sqrt(dot(&corner->data, row, row)),
                1e-6);
  }
}

static void embeddings_of_one_column_are_signs(void **state) {
  (void)state;
  g_autoptr(dataset) loaded = load("name=embeddings dims=1");
  for (int64_t row = 0; row < loaded->about.rows; row++)
    assert_near(fabsf(loaded->matrix->values[row]), 1, 1e-6);
}

/* With the columns' scales undone, two rows of a centre have a cosine of 1/2, and others of 0. */
static void one_pair_of_embeddings_in_2000_shares_a_centre(void **state) {
  (void)state;
  enum { ROWS = 700, DIMS = 384 };
  g_autoptr(dataset) loaded = load("name=embeddings rows=700 dims=384");
  const som_data *data = &loaded->matrix->data;
  double lengths[ROWS], cosines = 0, pairs = 0;
  for (int64_t row = 0; row < ROWS; row++) {
    for (int column = 0; column < DIMS; column++)
      loaded->matrix->values[row * DIMS + column] *= powf((float)column + 1, 0.35F);
    lengths[row] = sqrt(dot(data, row, row));
    for (int64_t other = 0; other < row; other++) {
      double cosine = dot(data, row, other) / (lengths[row] * lengths[other]);
      pairs += cosine > 0.3;
      cosines += cosine > 0.3 ? cosine : 0;
    }
  }
  assert_near(pairs, ROWS * (ROWS - 1) / 2.0 / 2000, 30);
  assert_near(cosines / pairs, 0.5, 0.02);
}

static int by_falling_count(const void *first, const void *second) {
  return *(const int *)second - *(const int *)first;
}

static void abstracts_are_ten_ones_in_zipf_columns(void **state) {
  (void)state;
  g_autoptr(dataset) loaded = load("name=abstracts rows=200000");
  const som_data *data = &loaded->matrix->data;
  assert_int_equal(data->dims, 30766);
  g_autofree int *uses = g_new0(int, data->dims);
  for (int64_t index = 0; index < data->rows; index++) {
    som_row row = som_data_row(data, index);
    assert_int_equal(row.count, 10);
    for (int entry = 0; entry < row.count; entry++) {
      assert_true(row.values[entry] == 1);
      assert_in_range(som_row_column(row, entry), entry ? som_row_column(row, entry - 1) + 1 : 0,
                      data->dims - 1);
      uses[som_row_column(row, entry)]++;
    }
  }
  qsort(uses, data->dims, sizeof *uses, by_falling_count);
  assert_near((double)uses[99] / uses[999], 10, 2);
  assert_true(uses[data->dims * 9 / 10] > 0);
}

static int shared_rare_terms(som_row first, som_row second, const int *uses) {
  int shared = 0;
  for (int64_t left = 0; left < first.count; left++)
    for (int64_t right = 0; uses[som_row_column(first, left)] < 10 && right < second.count; right++)
      shared += som_row_column(first, left) == som_row_column(second, right);
  return shared;
}

/* Of 1000 rows, 166 pairs have the same topic, and about a third of those share two rare terms. By
 * chance, hardly a pair would. */
static void abstracts_have_topics(void **state) {
  (void)state;
  g_autoptr(dataset) loaded = load("name=abstracts rows=1000");
  const som_data *data = &loaded->matrix->data;
  g_autofree int *uses = g_new0(int, data->dims);
  for (int64_t entry = 0; entry < loaded->about.entries; entry++)
    uses[data->columns[entry]]++;
  int pairs = 0;
  for (int64_t row = 0; row < data->rows; row++)
    for (int64_t other = 0; other < row; other++)
      pairs += shared_rare_terms(som_data_row(data, row), som_data_row(data, other), uses) >= 2;
  assert_in_range(pairs, 30, 100);
}

/* Stored cells record these, so a generator that changes needs a new name. */
static void sparse_generators_keep_their_checksums(void **state) {
  (void)state;
  g_autoptr(dataset) tweets = load("name=tweets rows=500"),
                     abstracts = load("name=abstracts rows=500");
  assert_string_equal(tweets->about.checksum, "6a6f98036d368683");
  assert_string_equal(abstracts->about.checksum, "864d694be6eecf86");
}

static void the_seed_matters_and_the_threads_do_not(void **state) {
  (void)state;
  static const char *const names[] = {"curved", "embeddings", "abstracts"};
  for (size_t index = 0; index < G_N_ELEMENTS(names); index++)
    shell("made() { OMP_NUM_THREADS=$2 \"$1\" datasets export %s $4 --rows 50 --data-seed $3; }\n"
          "made \"$2\" 1 1 a.npy && made \"$2\" 3 1 b.npy && made \"$2\" 1 2 c.npy &&\n"
          "cmp a.npy b.npy && ! cmp -s a.npy c.npy",
          names[index]);
}

static void assert_exported(const char *name, float first, float second) {
  assert_contains(sombench("datasets export %s o.npy", name).err, "1 x 2, real");
  g_autoptr(matrix) read = read_data("o.npy", NULL, NULL);
  assert_memory_equal(read->values, ((float[]){first, second}), 2 * sizeof(float));
}

/* An idx file of one image, whose two pixels are given as printf's escapes. */
static void write_fashion(const char *folder, const char *pixels) {
  shell("mkdir -p %s/fashion-mnist && printf '\\0\\0\\10\\2\\0\\0\\0\\1\\0\\0\\0\\2%s' | gzip "
        ">%s/fashion-mnist/train-images-idx3-ubyte.gz",
        folder, pixels, folder);
}

static void fashion_is_the_users_copy_or_the_systems_or_a_stand_in(void **state) {
  (void)state;
  assert_contains(sombench("datasets export fashion o.npy --rows 3").err, "3 x 784, stand-in");
  write_fashion("system", "\\63\\377");
  assert_exported("fashion", 0.2F, 1);
  write_fashion("data", "\\146\\0");
  assert_exported("fashion", 0.4F, 0);
}

static void patches_names_the_script_that_makes_it(void **state) {
  (void)state;
  const char *script = in_checkout("datasets/patches.py");
  assert_contains(sombench("datasets export patches o.npy --rows 3").err, "3 x 192, stand-in");
  assert_contains(sombench("datasets list").out, "datasets/patches.py");
  finished refused = sombench("datasets fetch patches");
  assert_exit(refused, 1);
  assert_contains(refused.err, script);

  write_file("bytes.csv", "51,255\n");
  shell("mkdir data && \"$2\" datasets export bytes.csv data/patches.npy");
  assert_exported("patches", 0.2F, 1);
  assert_contains(sombench("datasets fetch patches").err, "already here");
}

static void a_divisor_applies_to_sparse_values_and_to_the_means_filled_in(void **state) {
  (void)state;
  write_file("own.yaml",
             "- {name: sparse, rows: 1, dims: 2, files: s.csv, format: triplets, divisor: 4}\n"
             "- {name: gappy, rows: 3, dims: 2, files: g.csv, divisor: 4}\n");
  write_file("data/s.csv", "0,0,1\n0,1,2\n");
  write_file("data/g.csv", "4,8\n8,\n12,16\n");
  g_setenv("SOMBENCH_CATALOGUE", "own.yaml", TRUE);
  assert_exported("sparse", 0.25F, 0.5F);
  assert_exit(sombench("train gappy --missing mean --map 2x1 --out m"), 0);
  json_t *saved = keep_json(json_load_file("m.json", 0, NULL));
  assert_near(json_number_value(json_array_get(member(saved, "means"), 1)), 3, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(curved_is_a_noisy_surface),
      scratch_test(embeddings_are_unit_vectors_of_falling_spread),
      scratch_test(embeddings_of_one_column_are_signs),
      scratch_test(one_pair_of_embeddings_in_2000_shares_a_centre),
      scratch_test(abstracts_are_ten_ones_in_zipf_columns),
      scratch_test(abstracts_have_topics),
      scratch_test(sparse_generators_keep_their_checksums),
      scratch_test(the_seed_matters_and_the_threads_do_not),
      scratch_test(fashion_is_the_users_copy_or_the_systems_or_a_stand_in),
      scratch_test(patches_names_the_script_that_makes_it),
      scratch_test(a_divisor_applies_to_sparse_values_and_to_the_means_filled_in)};
  return cmocka_run_group_tests_name("workloads", tests, NULL, NULL) != 0;
}
