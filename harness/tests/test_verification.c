/* Faults planted in a real worker must each fail their cell, for the right reason. */
#include "harness/tests/support.h"

#include "harness/data/dataset.h"
#include "harness/train/choice.h"
#include "harness/verify/step.h"

#include <float.h>

/* On gaps.csv if the test has written one, and otherwise on Iris. */
static finished run_with_fault(const char *fault, const char *som) {
  const char *data =
      g_file_test("gaps.csv", G_FILE_TEST_EXISTS) ? "{file: gaps.csv, missing: ignore}" : "iris";
  write_file("e.yaml",
             keep(g_strdup_printf("dataset: %s\nsom: {map: 6x5, grid: hex, %s}\nrepeats: 1\n", data,
                                  som)));
  return sombench("SOMBENCH_WORKERS=%s SOMBENCH_FAULT=%s run e.yaml --out %s",
                  in_build("tests/faulty"), fault, fault);
}

static void assert_caught(const char *fault, const char *som, const char *reason) {
  assert_exit(run_with_fault(fault, som), 1);
  json_t *cells = cells_in(fault), *cell = json_array_get(cells, json_array_size(cells) - 1);
  assert_string_equal(text_at(cell, "status"), "failed");
  assert_contains(text_at(cell, "reason"), reason);
  assert_int_equal(json_array_size(member(cell, "samples")), 0);
}

static void the_same_worker_passes_without_a_fault(void **state) {
  (void)state;
  assert_exit(run_with_fault("none", ""), 0);
  json_t *checks = member(json_array_get(cells_in("none"), 0), "checks");
  assert_int_equal(json_array_size(member(checks, "steps")), 4);
  assert_near(number_in(member(checks, "steps"), 3), 9, 0);
  assert_int_equal(integer_at(checks, "rows"), 600);
}

static void batch_faults_are_caught(void **state) {
  (void)state;
  assert_caught("nan", "", "NaN");
  assert_caught("wrong-bmu", "", "wrong BMU for row 75");
  assert_caught("hex-shift", "", "step 0: wrong update");
  assert_caught("skipped-update", "", "step 0: wrong update");
  assert_caught("stuck-radius", "epochs: 2", "step 1: wrong update");
  assert_caught("restarts", "epochs: 50", "did not start from the codebook that the step before");
  assert_caught("lazy-when-timed", "", "a timed run ended with QE");
}

static void online_faults_are_caught(void **state) {
  (void)state;
  assert_caught("wrong-bmu", "algorithm: online", "wrong BMU");
  assert_caught("hex-shift", "algorithm: online, stimuli: 2", "wrong update");
  assert_caught("wrong-rate", "algorithm: online, metric: manhattan", "wrong update");
  assert_caught("stuck-radius", "algorithm: online, steps: 20", "wrong update");
}

static void faults_of_cosine_are_caught(void **state) {
  (void)state;
  assert_exit(run_with_fault("none", "metric: cosine"), 0);
  assert_caught("wrong-bmu", "metric: cosine", "wrong BMU for row 75");
  assert_caught("euclidean", "metric: cosine", "step 0: wrong update");
  assert_caught("unscaled-nodes", "metric: cosine", "and cosine needs 1");
  assert_caught("unscaled-rows", "metric: cosine", "step 0: wrong update: node");
  assert_caught("hex-shift", "metric: cosine", "step 0: wrong update");
  assert_caught("unscaled-nodes", "metric: cosine, algorithm: online", "and cosine needs 1");
  assert_caught("unscaled-rows", "metric: cosine, algorithm: online", "step 0: wrong update");
  assert_caught("wrong-rate", "metric: cosine, algorithm: online, stimuli: 8", "wrong update");
}

static void faults_with_missing_values_are_caught(void **state) {
  (void)state;
  g_autoptr(GString) rows = g_string_new("a,b,c\n");
  for (int row = 0; row < 90; row++)
    g_string_append_printf(rows, "%d,%s,%d\n", 5 + row % 7,
                           row % 3 ? keep(g_strdup_printf("%d", 20 + row % 11)) : "", row % 13);
  write_file("gaps.csv", rows->str);
  assert_exit(run_with_fault("none", ""), 0);
  assert_caught("gaps-as-zeros", "", "step 0: wrong BMU");
  assert_caught("one-denominator", "", "column 1 is");
  assert_caught("one-denominator", "metric: cosine", "step 0: wrong update");
  assert_caught("gaps-as-zeros", "metric: cosine, algorithm: online, stimuli: 8", "wrong update");
}

static void a_column_of_subnormals_passes_and_hides_no_fault(void **state) {
  (void)state;
  static const char *const settings[] = {"", "metric: cosine", "algorithm: online, stimuli: 32",
                                         "metric: cosine, algorithm: online, stimuli: 8"};
  g_autoptr(GString) rows = g_string_new("a,b,c\n");
  for (int row = 0; row < 90; row++)
    g_string_append_printf(rows, "%d,%s,%d\n", 5 + row % 7,
                           row % 3 ? keep(g_strdup_printf("%de-44", 1 + row * 7 % 11)) : "",
                           row % 13);
  write_file("gaps.csv", rows->str);
  for (size_t index = 0; index < G_N_ELEMENTS(settings); index++)
    assert_exit(run_with_fault("none", settings[index]), 0);
  /* This fault touches only the column with the gaps. */
  assert_caught("one-denominator", "", "column 1 is");
}

/* The mean is 1.5 of float32's smallest steps. */
static void a_subnormal_weight_may_be_one_step_off(void **state) {
  (void)state;
  static const float rows[] = {FLT_TRUE_MIN, 2 * FLT_TRUE_MIN};
  static const int32_t bmus[] = {0, 0};
  som_config config = {.grid = {1, 1}, .width = 1, .radius = {1, 1}, .epochs = 1, .stimuli = 1};
  som_data data = {.rows = 2, .dims = 1, .values = rows};
  g_auto(column_summary) columns = column_summary_new(&config, &data);
  step_rules rules = {.config = &config, .data = &data, .columns = &columns};
  for (int steps = 0; steps < 4; steps++) {
    step_probe probe = {0, rows, (const float[]){(float)steps * FLT_TRUE_MIN}, bmus};
    step_findings findings = {0};
    assert_int_equal(check_step(&rules, &probe, &findings, NULL), steps == 1 || steps == 2);
  }
}

/* This worker agrees to any job, as one that has never heard of a setting would. */
static void a_worker_is_given_only_the_settings_that_it_offers(void **state) {
  (void)state;
  static const char *const settings[][2] = {
      {"cosine", "dataset: {file: d.csv}\nsom: {metric: cosine}"},
      {"missing", "dataset: {file: d.csv, missing: ignore}"}};
  write_file("d.csv", "1,2\n3,\n5,6\n");
  for (int choice = 0; choice < 4; choice++) {
    const char *needed = settings[choice / 2][0], *offered = settings[choice % 2][0];
    write_file("w.sh", keep(g_strdup_printf("while read -r job; do echo \"$job\" >job.json; "
                                            "echo '{\"status\": \"ok\", \"%s\": true}'; done\n",
                                            offered)));
    write_file("e.yaml",
               keep(g_strdup_printf("%s\nvariants: [{name: external, command: sh w.sh}]\n",
                                    settings[choice / 2][1])));
    sombench("run e.yaml --out out%d", choice);
    json_t *cell = last_cell_in(keep(g_strdup_printf("out%d", choice)));
    json_t *job = keep_json(json_load_file("job.json", 0, NULL));
    if (needed == offered) {
      assert_true(choice == 0 ? text_is(member(job, "som"), "metric", "cosine") &&
                                    !member(member(job, "som"), "missing")
                              : text_is(member(job, "som"), "missing", "ignore"));
      continue;
    }
    assert_string_equal(text_at(job, "request"), "describe");
    assert_string_equal(text_at(cell, "status"), "skipped");
    assert_contains(text_at(cell, "reason"), keep(g_strdup_printf("lacks \"%s\": true", needed)));
  }
}

static void the_first_variant_that_train_tries_has_the_settings(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"metric=euclidean", "cuda-fast"},
      {"metric=cosine", "cuda-fast"},
      {"missing=ignore", "cuda-fast"},
      {"metric=manhattan", "cuda-naive"},
      {"metric=manhattan missing=ignore", "serial"},
      {"algorithm=online steps=100000", "cuda-fast"},
      {"algorithm=online epochs=1000", "cuda-fast"},
      {"algorithm=online steps=10000", "cpu-fast"},
      {"algorithm=online steps=10000 stimuli=8", "cuda-fast"},
      {"algorithm=online steps=100000000 map=20x20", "cpu-fast"},
      {"algorithm=online steps=100000 metric=cosine", "cuda-fast"},
      {"algorithm=online metric=manhattan", "cpu-fast"},
      {"algorithm=online", "cpu-fast"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    const char *words = keep(g_strconcat("name=iris map=99x99 ", cases[index][0], NULL));
    assert_string_equal(*variants_by_speed(params_from(variant_find("serial", NULL), words)),
                        cases[index][1]);
  }
}

static void an_older_card_trains_a_large_map_online_where_it_can(void **state) {
  (void)state;
  static const char *const cases[][2] = {{"map=600x600", "cuda-naive"},
                                         {"map=600x600 metric=cosine", "cpu-fast"},
                                         {"map=99x99", "cpu-fast"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    const char *words =
        keep(g_strconcat("name=iris algorithm=online steps=100000 ", cases[index][0], NULL));
    assert_string_equal(variants_by_speed(params_from(variant_find("serial", NULL), words))[1],
                        cases[index][1]);
  }
}

static void a_small_online_job_can_still_take_a_gpu_option(void **state) {
  (void)state;
  const json_t *params = params_from(variant_find("serial", NULL), "name=iris algorithm=online");
  assert_true(g_strv_contains(variants_by_speed(params), "cuda-fast"));
}

static void a_row_of_zeros_is_missing_by_cosine(void **state) {
  (void)state;
  write_file("d.csv", "1,2\n0,0\n5,1\n");
  assert_exit(sombench("train d.csv --metric cosine --map 2x2 --out map"), 0);
  finished refused = sombench("train d.csv --metric cosine --missing error --out other");
  assert_exit(refused, 2);
  assert_contains(refused.err, "row 1 of the data, counting from 0, is all zeros");
}

static void the_key_gaps_takes_a_seeded_share_of_the_values_out(void **state) {
  (void)state;
  static const char *const settings[] = {"", "gaps=0.1", "gaps=0.1 data_seed=2"};
  dataset *sets[3];
  for (int index = 0; index < 3; index++)
    sets[index] = dataset_load(params_from(variant_find("serial", NULL),
                                           keep(g_strconcat("name=digits rows=500 missing=ignore ",
                                                            settings[index], NULL))),
                               NULL);
  double count = 500 * 64, gaps = 0, in_both = 0;
  for (int entry = 0; entry < count; entry++) {
    float value = sets[1]->matrix->values[entry];
    assert_true(isnan(value) || value == sets[0]->matrix->values[entry]);
    gaps += isnan(value) != 0;
    in_both += isnan(value) && isnan(sets[2]->matrix->values[entry]);
  }
  assert_near(gaps / count, 0.1, 0.01);
  assert_near(in_both / count, 0.01, 0.005);
  for (int index = 0; index < 3; index++)
    dataset_free(sets[index]);
  assert_contains(sombench("train iris --gaps 0.1 --out map").err, "needs `missing: ignore`");
  assert_contains(sombench("train tweets --rows 9 --gaps 0.1 --missing ignore --out map").err,
                  "needs dense data");
}

static void faults_are_caught_in_extrapolated_cells(void **state) {
  (void)state;
  assert_caught("stuck-radius", "epochs: 100000000", "wrong update");
}

static void train_writes_no_map_that_failed(void **state) {
  (void)state;
  finished result =
      sombench("SOMBENCH_WORKERS=%s SOMBENCH_FAULT=skipped-update train iris --out map",
               in_build("tests/faulty"));
  assert_exit(result, 1);
  assert_contains(result.err, "wrong update");
  assert_false(g_file_test("map.wts", G_FILE_TEST_EXISTS));
}

static void a_missed_reference_fails_the_cell(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: iris\nrepeats: 1\nreference: {qe: [5, 0.1]}\n");
  assert_exit(sombench("run e.yaml --out out"), 1);
  assert_contains(text_at(json_array_get(cells_in("out"), 0), "reason"), "outside the reference");
}

/* One row at 1000, and nodes 0.1 and 0.2 from it; the further one is said to be the BMU. */
static void products_get_their_wider_bound_and_the_miss_is_counted(void **state) {
  (void)state;
  static const float row[] = {1000}, before[] = {1000.1F, 1000.2F}, after[] = {1000.1F, 1000};
  static const int32_t bmus[] = {1};
  som_config config = {.grid = {2, 1},
                       .kernel = SOM_BUBBLE,
                       .width = 1,
                       .radius = {0.5, 0.5},
                       .epochs = 1,
                       .stimuli = 1};
  som_data data = {.rows = 1, .dims = 1, .values = row};
  g_auto(column_summary) columns = column_summary_new(&config, &data);
  step_rules rules = {.config = &config, .data = &data, .columns = &columns};
  step_probe probe = {0, before, after, bmus};
  step_findings findings = {0};
  assert_false(check_step(&rules, &probe, &findings, NULL));
  rules.distances = SOM_BY_PRODUCTS;
  assert_true(check_step(&rules, &probe, &findings, NULL));
  assert_int_equal(findings.inexact_rows, 1);

  probe.after = (const float[]){1000.1F, 1000.09F};
  assert_true(check_step(&rules, &probe, &findings, NULL));
  probe.after = (const float[]){1000.1F, 1000.11F};
  assert_false(check_step(&rules, &probe, &findings, NULL));
}

/* The same miss, with a second row that puts the mean near the first or at the origin. */
static void the_centred_bound_is_taken_about_the_mean(void **state) {
  (void)state;
  static const float before[] = {1000.1F, 1000.2F};
  static const int32_t bmus[] = {1, 0};
  som_config config = {.grid = {2, 1},
                       .kernel = SOM_BUBBLE,
                       .width = 1,
                       .radius = {0.5, 0.5},
                       .epochs = 1,
                       .stimuli = 1};
  for (int far = 0; far < 2; far++) {
    const float rows[] = {1000, far ? -1000 : 999}, after[] = {rows[1], rows[0]};
    som_data data = {.rows = 2, .dims = 1, .values = rows};
    g_auto(column_summary) columns = column_summary_new(&config, &data);
    step_rules rules = {
        .config = &config, .data = &data, .columns = &columns, .distances = SOM_BY_PRODUCTS};
    step_probe probe = {0, before, after, bmus};
    step_findings findings = {0};
    assert_true(check_step(&rules, &probe, &findings, NULL));
    rules.distances = SOM_BY_CENTRED_PRODUCTS;
    assert_int_equal(check_step(&rules, &probe, &findings, NULL), far);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(the_same_worker_passes_without_a_fault),
      scratch_test(batch_faults_are_caught),
      scratch_test(online_faults_are_caught),
      scratch_test(faults_of_cosine_are_caught),
      scratch_test(faults_with_missing_values_are_caught),
      scratch_test(a_column_of_subnormals_passes_and_hides_no_fault),
      scratch_test(a_subnormal_weight_may_be_one_step_off),
      scratch_test(a_worker_is_given_only_the_settings_that_it_offers),
      scratch_test(the_first_variant_that_train_tries_has_the_settings),
      scratch_test(an_older_card_trains_a_large_map_online_where_it_can),
      scratch_test(a_small_online_job_can_still_take_a_gpu_option),
      scratch_test(a_row_of_zeros_is_missing_by_cosine),
      scratch_test(the_key_gaps_takes_a_seeded_share_of_the_values_out),
      scratch_test(faults_are_caught_in_extrapolated_cells),
      scratch_test(train_writes_no_map_that_failed),
      scratch_test(a_missed_reference_fails_the_cell),
      scratch_test(products_get_their_wider_bound_and_the_miss_is_counted),
      scratch_test(the_centred_bound_is_taken_about_the_mean)};
  return cmocka_run_group_tests_name("verification", tests, NULL, NULL) != 0;
}
