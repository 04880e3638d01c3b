#include "harness/data/generate.h"

#include "harness/data/generators.h"

enum { BLOB_CENTRES = 64 };

typedef struct {
  uint64_t seed;
  int64_t row, dims;
  som_random random;
} source;

static void circles(source *from, float *values) {
  double angle = 2 * M_PI * som_random_uniform(&from->random), radius = from->row % 2 ? 0.5 : 1;
  for (int64_t column = 0; column < from->dims; column++)
    values[column] = (float)(radius * (column ? sin(angle) : cos(angle)) +
                             0.05 * som_random_normal(&from->random));
}

static void blobs(source *from, float *values) {
  som_random centre = som_random_stream(from->seed, som_random_below(&from->random, BLOB_CENTRES));
  for (int64_t column = 0; column < from->dims; column++)
    values[column] = (float)(som_random_uniform(&centre) + 0.1 * som_random_normal(&from->random));
}

static void uniform(source *from, float *values) {
  for (int64_t column = 0; column < from->dims; column++)
    values[column] = (float)som_random_uniform(&from->random);
}

/* Bank Marketing's quantiles, column by column; the five economic indicators move together. */
static void bank(source *from, float *values) {
  static const quantile age[] = {{0, 17},   {.02, 24}, {.25, 32}, {.5, 38},
                                 {.75, 47}, {.99, 71}, {1, 98}};
  static const quantile duration[] = {{0, 10},    {.25, 102},  {.5, 180},
                                      {.75, 319}, {.99, 1271}, {1, 4918}};
  static const quantile campaign[] = {{0, 1}, {.25, 1}, {.5, 2}, {.75, 3}, {.99, 14}, {1, 56}};
  som_random *random = &from->random;
  double row[10];
  row[0] = round(draw(age, random));
  row[1] = round(draw(duration, random));
  row[2] = round(draw(campaign, random));
  double contacted = som_random_uniform(random), economy = sqrt(som_random_uniform(random));
  row[3] = contacted < 0.04 ? floor(contacted * 400) : 999;
  row[4] = contacted < 0.14 ? 1 + (contacted < 0.02) : 0;
  static const double low[] = {-3.4, 92.2, -50.8, 0.63, 4963.6},
                      high[] = {1.4, 94.8, -26.9, 5.05, 5228.1};
  for (int indicator = 0; indicator < 5; indicator++)
    row[5 + indicator] = low[indicator] + (high[indicator] - low[indicator]) *
                                              (0.8 * economy + 0.2 * som_random_uniform(random));
  for (int64_t column = 0; column < from->dims; column++)
    values[column] = (float)row[column];
}

/* Like principal components: uncorrelated, of falling spread, with outlying rows. */
static void heavy_tails(source *from, float *values) {
  double size = exp(0.5 * som_random_normal(&from->random));
  for (int64_t column = 0; column < from->dims; column++)
    values[column] = (float)(size * som_random_normal(&from->random) / sqrt(1.0 + (double)column));
}

/* Log-normal amounts that grow together with the size of the row's district. */
static void amounts(source *from, float *values) {
  double size = 5 + 1.5 * som_random_normal(&from->random);
  som_random levels = som_random_stream(from->seed, 0);
  for (int64_t column = 0; column < from->dims; column++)
    values[column] = (float)round(
        exp(size + som_random_normal(&levels) + 0.6 * som_random_normal(&from->random)));
}

/* A row is an hour: the sun's height in each region, dimmed by cloud, and zero at night. */
static void sunshine(source *from, float *values) {
  double day = 2 * M_PI * (double)(from->row % 24) / 24;
  double season = -0.3 * cos(2 * M_PI * (double)from->row / 8766);
  double cloud = som_random_uniform(&from->random);
  som_random regions = som_random_stream(from->seed, 0);
  for (int64_t column = 0; column < from->dims; column++) {
    double height = season - 0.7 * cos(day + 0.6 * (som_random_uniform(&regions) - 0.5));
    values[column] =
        (float)(fmax(height, 0) * (1 - 0.4 * cloud - 0.4 * som_random_uniform(&from->random)));
  }
}

/* It has one of the two functions. */
typedef struct {
  const char *name;
  int64_t most_dims;
  void (*fill_row)(source *from, float *values);
  matrix_generator *make;
  bool sparse;
} generator;

/* The catalogue admits only the names in GENERATORS. */
static const generator *find_generator(const char *name) {
  static const generator generators[] = {
      {"circles", 2, .fill_row = circles},
      {"blobs", INT32_MAX, .fill_row = blobs},
      {"uniform", INT32_MAX, .fill_row = uniform},
      {"bank", 10, .fill_row = bank},
      {"heavy-tails", INT32_MAX, .fill_row = heavy_tails},
      {"amounts", INT32_MAX, .fill_row = amounts},
      {"daylight", INT32_MAX, .fill_row = sunshine},
      {"curved", INT32_MAX, .make = generate_curved},
      {"embeddings", INT32_MAX, .make = generate_embeddings},
      {"counts", COUNT_COLUMNS, .make = generate_counts, .sparse = true},
      {"abstracts", ABSTRACT_COLUMNS, .make = generate_abstracts, .sparse = true}};
  for (size_t index = 0; index < G_N_ELEMENTS(generators); index++)
    if (strcmp(generators[index].name, name) == 0)
      return &generators[index];
  g_assert_not_reached();
}

int64_t generator_most_dims(const char *name) {
  return find_generator(name)->most_dims;
}

bool generator_is_sparse(const char *name) {
  return find_generator(name)->sparse;
}

matrix *generate(const char *name, int64_t rows, int64_t dims, uint64_t seed, GError **error) {
  const generator *chosen = find_generator(name);
  if (chosen->make)
    return chosen->make(rows, dims, seed, error);
  matrix *result = matrix_new(rows, dims, error);
  if (!result)
    return NULL;
#pragma omp parallel for
  for (int64_t row = 0; row < rows; row++) {
    source from = {seed, row, dims, row_stream(seed, row)};
    chosen->fill_row(&from, result->values + row * dims);
  }
  return result;
}

/* Its streams count down from the last, so they are none of a generator's. */
void generate_gaps(matrix *data, double share, uint64_t seed) {
#pragma omp parallel for
  for (int64_t row = 0; row < data->data.rows; row++) {
    som_random random = som_random_stream(seed, UINT64_MAX - (uint64_t)row);
    for (int64_t column = 0; column < data->data.dims; column++)
      if (som_random_uniform(&random) < share)
        data->values[row * data->data.dims + column] = NAN;
  }
}
