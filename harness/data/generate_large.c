/* The dense generators that fill gigabytes. A fresh normal number costs a logarithm and a cosine,
 * so these pick their noise at random from a seeded pool of such numbers. */
#include "harness/data/generators.h"

enum { POOL_SIZE = 1 << 16, LATENT_COLUMNS = 5, EMBEDDING_CENTRES = 2000 };
enum { POOL_STREAM, SHAPE_STREAM };

/* Each number comes with its negative, so that the mean is exactly 0. */
static float *normal_pool(uint64_t seed) {
  float *pool = g_new(float, POOL_SIZE);
  som_random random = som_random_stream(seed, POOL_STREAM);
  for (int index = 0; index < POOL_SIZE; index += 2) {
    pool[index] = (float)som_random_normal(&random);
    pool[index + 1] = -pool[index];
  }
  return pool;
}

static float pick_normal(const float *pool, som_random *random) {
  return pool[som_random_next(random) % POOL_SIZE];
}

/* `weights` is A transposed: it has a row for each column of the data. */
static void curved_row(const matrix *weights, const float *pool, som_random random, float *values) {
  float latent[LATENT_COLUMNS];
  for (int axis = 0; axis < LATENT_COLUMNS; axis++)
    latent[axis] = pick_normal(pool, &random);
  for (int64_t column = 0; column < weights->data.rows; column++) {
    float product = 0;
    for (int axis = 0; axis < LATENT_COLUMNS; axis++)
      product += latent[axis] * weights->values[column * LATENT_COLUMNS + axis];
    values[column] = product / 2;
  }
  for (int64_t column = 0; column < weights->data.rows; column++)
    values[column] = sinf(values[column]) + 0.05F * pick_normal(pool, &random);
}

/* A row is sin(z·A / 2) plus noise. Its own z, and the A that all rows share, are standard normal.
 */
matrix *generate_curved(int64_t rows, int64_t dims, uint64_t seed, GError **error) {
  g_autoptr(matrix) result = matrix_new(rows, dims, error);
  g_autoptr(matrix) weights = result ? matrix_new(dims, LATENT_COLUMNS, error) : NULL;
  if (!weights)
    return NULL;
  g_autofree float *pool = normal_pool(seed);
  som_random shape = som_random_stream(seed, SHAPE_STREAM);
  for (int64_t index = 0; index < dims * LATENT_COLUMNS; index++)
    weights->values[index] = pick_normal(pool, &shape);
#pragma omp parallel for
  for (int64_t row = 0; row < rows; row++)
    curved_row(weights, pool, row_stream(seed, row), result->values + row * dims);
  return g_steal_pointer(&result);
}

/* The length is 0 only where the noise cancels the centre in every column. With one column, that is
 * one row in POOL_SIZE. */
static void scale_to_unit_length(float *values, int64_t dims, double squares) {
  double factor = squares > 0 ? 1 / sqrt(squares) : 0;
#pragma omp simd
  for (int64_t column = 0; column < dims; column++)
    values[column] = (float)(values[column] * factor);
  if (squares == 0)
    values[0] = 1;
}

/* A row is a standard normal centre plus as much noise, with column j (from 1) scaled by j^-0.35,
 * and then the whole to unit length. */
matrix *generate_embeddings(int64_t rows, int64_t dims, uint64_t seed, GError **error) {
  matrix *result = matrix_new(rows, dims, error);
  if (!result)
    return NULL;
  g_autofree float *pool = normal_pool(seed), *spreads = g_new(float, dims);
  for (int64_t column = 0; column < dims; column++)
    spreads[column] = (float)pow((double)column + 1, -0.35);
  /* There are more centres than shared streams, so they have a seed of their own. */
  uint64_t centres_seed = som_random_stream(seed, SHAPE_STREAM).state;
#pragma omp parallel for
  for (int64_t row = 0; row < rows; row++) {
    som_random noise = row_stream(seed, row);
    som_random centre =
        som_random_stream(centres_seed, som_random_below(&noise, EMBEDDING_CENTRES));
    float *values = result->values + row * dims;
    double squares = 0;
    for (int64_t column = 0; column < dims; column++) {
      values[column] = spreads[column] * (pick_normal(pool, &centre) + pick_normal(pool, &noise));
      squares += (double)values[column] * values[column];
    }
    scale_to_unit_length(values, dims, squares);
  }
  return result;
}
