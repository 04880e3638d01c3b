/* The sparse generators. Both draw a row over all of their columns, and then drop those that were
 * not asked for. */
#include "harness/base/memory.h"
#include "harness/data/generators.h"

enum { TOPICS = 3000, TOPIC_TERMS = 32, ROW_TERMS = 10, ROW_TERMS_OF_TOPIC = 8 };

/* Each column's cumulative share of the entries. The ranks are dealt to the columns at random. */
static double *column_shares(int32_t columns, double (*popularity)(int64_t rank), uint64_t seed) {
  g_autofree int64_t *ranks = g_new(int64_t, columns);
  som_random random = som_random_stream(seed, 0);
  som_random_draw(&random, ranks, columns, columns);
  double *shares = g_new(double, columns), total = 0;
  for (int32_t column = 0; column < columns; column++)
    shares[column] = total += popularity(ranks[column]);
  return shares;
}

static int32_t draw_column(const double *shares, int32_t columns, som_random *random) {
  double target = som_random_uniform(random) * shares[columns - 1];
  int32_t low = 0, high = columns - 1;
  while (low < high) {
    int32_t middle = (low + high) / 2;
    if (shares[middle] > target)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

/* It follows the quantiles of a public subset of the Tweets matrix. */
static double tweet_popularity(int64_t rank) {
  static const quantile popularity[] = {{0, 0.4},     {.25, 1.8}, {.5, 4},    {.75, 11.5},
                                        {.9, 29},     {.97, 70},  {.99, 190}, {.997, 520},
                                        {.999, 1500}, {1, 4600}};
  return at_quantile(popularity, ((double)rank + 0.5) / COUNT_COLUMNS);
}

/* Sparse counts with that subset's quantiles of row length and of value. */
matrix *generate_counts(int64_t rows, int64_t dims, uint64_t seed, GError **error) {
  static const quantile lengths[] = {{0, 2.5},   {.1, 4},     {.25, 5},  {.5, 8},
                                     {.75, 14},  {.9, 23},    {.97, 37}, {.99, 54},
                                     {.995, 66}, {.999, 119}, {1, 380}};
  static const quantile values[] = {{0, 1},     {.695, 2},   {.845, 3},   {.9, 3.95},    {.946, 6},
                                    {.976, 11}, {.99, 22.5}, {.999, 144}, {.9999, 1200}, {1, 6432}};
  /* About a dozen values a row, held twice while they are sorted. */
  if (!memory_fits(24.0 * (double)rows * sizeof(triplet), error, "%" PRId64 " sparse rows", rows))
    return NULL;
  g_autofree double *shares = column_shares(COUNT_COLUMNS, tweet_popularity, seed);
  g_autofree int64_t *last_row = g_new0(int64_t, COUNT_COLUMNS);
  g_autoptr(GArray) triplets = g_array_new(FALSE, FALSE, sizeof(triplet));
  for (int64_t row = 0; row < rows; row++) {
    som_random random = row_stream(seed, row);
    for (int64_t left = llround(draw(lengths, &random)); left > 0;) {
      triplet entry = {.row = (int32_t)row, .column = draw_column(shares, COUNT_COLUMNS, &random)};
      if (last_row[entry.column] == row + 1)
        continue;
      last_row[entry.column] = row + 1;
      left--;
      entry.value = (float)floor(draw(values, &random));
      if (entry.column < dims && !triplets_add(triplets, entry, error))
        return NULL;
    }
  }
  return matrix_from_triplets(triplets, rows, dims, false, error);
}

static double zipf_popularity(int64_t rank) {
  return 1 / (double)(rank + 1);
}

/* Puts a term among `count` rising ones, unless it is there. Returns their number then. */
static int add_term(int32_t *terms, int count, int32_t term) {
  int place = 0;
  while (place < count && terms[place] < term)
    place++;
  if (place < count && terms[place] == term)
    return count;
  memmove(terms + place + 1, terms + place, (count - place) * sizeof *terms);
  terms[place] = term;
  return count + 1;
}

/* TOPIC_TERMS distinct terms for each topic. */
static int32_t *draw_topics(const double *shares, uint64_t seed) {
  int32_t *topics = g_new0(int32_t, (size_t)TOPICS * TOPIC_TERMS);
  som_random random = som_random_stream(seed, 1);
  for (int64_t topic = 0; topic < TOPICS; topic++)
    for (int count = 0; count < TOPIC_TERMS;)
      count = add_term(topics + topic * TOPIC_TERMS, count,
                       draw_column(shares, ABSTRACT_COLUMNS, &random));
  return topics;
}

/* Ones at a document's terms. Most are its topic's, and the rest come from the whole vocabulary, so
 * that the rare terms which no topic has are used too. */
matrix *generate_abstracts(int64_t rows, int64_t dims, uint64_t seed, GError **error) {
  g_autoptr(matrix) whole = matrix_new_sparse(rows, ABSTRACT_COLUMNS, rows * ROW_TERMS, error);
  if (!whole)
    return NULL;
  g_autofree double *shares = column_shares(ABSTRACT_COLUMNS, zipf_popularity, seed);
  g_autofree int32_t *topics = draw_topics(shares, seed);
#pragma omp parallel for
  for (int64_t row = 0; row < rows; row++) {
    som_random random = row_stream(seed, row);
    const int32_t *topic = topics + som_random_below(&random, TOPICS) * TOPIC_TERMS;
    for (int count = 0; count < ROW_TERMS;)
      count = add_term(whole->columns + row * ROW_TERMS, count,
                       count < ROW_TERMS_OF_TOPIC ? topic[som_random_below(&random, TOPIC_TERMS)]
                                                  : draw_column(shares, ABSTRACT_COLUMNS, &random));
    for (int entry = 0; entry < ROW_TERMS; entry++)
      whole->values[row * ROW_TERMS + entry] = 1;
    whole->row_starts[row + 1] = (row + 1) * ROW_TERMS;
  }
  return dims == ABSTRACT_COLUMNS ? g_steal_pointer(&whole)
                                  : matrix_corner(&whole->data, rows, dims, false, error);
}
