#include "harness/run/verified.h"

#include "harness/experiment/keys.h"
#include "harness/train/choice.h"

#define LEAST_TIMEOUT 3600.0 /* a built-in variant may be far slower than the program */
#define ROUNDING_OVER_QE 1e-4
#define ROUNDING_OVER_SPREAD 0.1

GHashTable *verified_maps_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

double codebook_distance(const matrix *one, const matrix *other) {
  double squares = 0;
  for (int64_t index = 0; index < one->data.rows * one->data.dims; index++)
    squares += pow((double)one->values[index] - other->values[index], 2);
  return sqrt(squares);
}

/* From the map that has the mean node everywhere. */
static double codebook_spread(const matrix *codebook) {
  int64_t nodes = codebook->data.rows, dims = codebook->data.dims;
  g_autofree double *means = g_new0(double, dims);
  for (int64_t index = 0; index < nodes * dims; index++)
    means[index % dims] += codebook->values[index] / (double)nodes;
  double squares = 0;
  for (int64_t index = 0; index < nodes * dims; index++)
    squares += pow(codebook->values[index] - means[index % dims], 2);
  return sqrt(squares);
}

/* About how far a row is from its node, in a straight line. */
static double qe_as_length(som_metric metric, double qe, int64_t dims) {
  switch (metric) {
  case SOM_MANHATTAN:
    return qe / sqrt((double)dims);
  case SOM_COSINE:
    return sqrt(2 * qe);
  case SOM_EUCLIDEAN:
    break;
  }
  return qe;
}

/* Each node must be in its place, on the scale of the rows' distances. On a flat map every node is,
 * so the difference must also be small beside the map's spread: shuffling the nodes gives 1.4
 * spreads, and making them all equal gives 1. */
static bool differs_by_rounding(const matrix *own, const matrix *verified, double length) {
  int64_t dims = own->data.dims;
  for (int64_t node = 0; node < own->data.rows; node++) {
    double squares = 0;
    for (int64_t index = node * dims; index < (node + 1) * dims; index++)
      squares += pow((double)own->values[index] - verified->values[index], 2);
    if (sqrt(squares) > ROUNDING_OVER_QE * length)
      return false;
  }
  return codebook_distance(own, verified) <= ROUNDING_OVER_SPREAD * codebook_spread(verified);
}

/* All that decides the map, which a variant's options do not. */
static char *problem_key(const trial *self, run_request part, int64_t seed) {
  const json_t *params = self->cell->params;
  json_t *som = option_pick(som_keys, params);
  json_object_set_new(som, "seed", json_integer(seed));
  g_autoptr(json_t) problem =
      json_pack("[osssII]", som, text_at(params, "init_checksum"), text_at(params, "missing"),
                self->data->about.checksum, (json_int_t)part.rows, (json_int_t)part.steps);
  return value_digest(problem);
}

static void remember(const trial *self, run_request part, int64_t seed, verified_map map) {
  if (self->verified_maps)
    g_hash_table_insert(self->verified_maps, problem_key(self, part, seed),
                        g_memdup2(&map, sizeof map));
}

static const verified_map *recall(const trial *self, run_request part, int64_t seed) {
  g_autofree char *key = problem_key(self, part, seed);
  return self->verified_maps ? g_hash_table_lookup(self->verified_maps, key) : NULL;
}

void verified_map_offer(trial *self) {
  int64_t seed = (int64_t)self->training->seed;
  if (!self->line.extrapolated &&
      g_strv_contains(variants_by_speed(self->cell->params), self->cell->variant->name) &&
      !recall(self, self->sizes.timed, seed))
    remember(
        self, self->sizes.timed, seed,
        (verified_map){trial_checked_quality(self),
                       codebook_distance(self->training->start.codebook, self->checked_codebook)});
}

static outcome run_verified(const trial *self, const variant *chosen, run_request part,
                            int64_t seed, verified_map *found, bool *matches, GError **error) {
  g_autoptr(json_t) params = params_for(chosen, self->cell->params, NULL, NULL);
  json_object_set_new(params, "seed", json_integer(seed));
  process *worker = NULL;
  const worker_description *description = NULL;
  outcome ran = pool_acquire(self->workers, chosen, params, &worker, &description, error);
  if (ran != OUTCOME_OK)
    return ran;
  g_autoptr(training) run =
      training_new(self->workers, worker, chosen, params, self->data, self->scratch, error);
  part.probes = CHECKED_STEPS;
  part.timeout = fmax(part.timeout, LEAST_TIMEOUT);
  g_auto(run_result) result = {0};
  ran = run ? training_run(run, part, &result, error) : OUTCOME_FAILED;
  pool_release(self->workers, worker);
  if (ran != OUTCOME_OK)
    return ran;
  som_data rows = self->data->matrix->data;
  rows.rows = part.rows;
  *found = (verified_map){quality_measure(&run->config, &rows, result.codebook->values, NULL),
                          codebook_distance(run->start.codebook, result.codebook)};
  if (matches)
    *matches = differs_by_rounding(self->checked_codebook, result.codebook,
                                   qe_as_length(run->config.metric, found->quality.qe, rows.dims));
  return OUTCOME_OK;
}

static outcome run_fastest(const trial *self, run_request part, int64_t seed, verified_map *found,
                           bool *matches, GError **error) {
  outcome ran = OUTCOME_SKIPPED;
  for (const char *const *name = variants_by_speed(self->cell->params);
       *name && ran != OUTCOME_OK && ran != OUTCOME_STOPPED; name++) {
    g_clear_error(error);
    ran = run_verified(self, variant_find(*name, NULL), part, seed, found, matches, error);
  }
  if (ran == OUTCOME_OK)
    remember(self, part, seed, *found);
  else
    g_prefix_error(error, "there is no verified run to set its map against: ");
  return ran;
}

outcome verified_map_for(const trial *self, run_request part, int64_t seed, verified_map *found,
                         GError **error) {
  const verified_map *known = recall(self, part, seed);
  if (!known)
    return run_fastest(self, part, seed, found, NULL, error);
  *found = *known;
  return OUTCOME_OK;
}

outcome verified_map_matches(const trial *self, bool *matches, GError **error) {
  return run_fastest(self, self->sizes.timed, (int64_t)self->training->seed, &(verified_map){0},
                     matches, error);
}
