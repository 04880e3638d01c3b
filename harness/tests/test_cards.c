/* The comparison of GPUs, on folders whose times follow a known law. */
#include "harness/tests/support.h"

#include "harness/cards/answer.h"
#include "harness/cards/cards.h"
#include "harness/experiment/planner.h"
#include "harness/results/params.h"
#include "harness/results/provenance.h"
#include "harness/run/line.h"

typedef struct {
  const char *name;
  double teraflops, terabytes; /* as published */
  double host_slowness, watts; /* 0 W for a card without a counter */
  double partition_slowness;   /* beyond its share */
  bool throttles;
} planted_card;

static const planted_card h100 = {"NVIDIA H100 80GB HBM3", 66.9, 3.35, 1, 500, 1, false},
                          h200 = {"NVIDIA H200", 66.9, 4.8, 3, 400, 1.25, false};

static double true_epoch(const json_t *params, double teraflops, double terabytes) {
  som_grid grid = settings_config(params).grid;
  double rows = number_or(params, "rows", 0), dims = number_or(params, "dims", 0);
  double nodes = grid.width * grid.height;
  return fmax(4e-5 + 1e-12 * rows * nodes * (1.5 * 4 * dims + 400) / teraflops,
              1e-12 * rows * (8 * dims + 16 * nodes) / (0.8 * terabytes));
}

static void plant_figures(cell_record *line, const planted_card *card) {
  line->facts.device = card->name;
  line->facts.partition = integer_at(line->params, "partition");
  double share = line->facts.partition ? (double)line->facts.partition / 132 : 1;
  double seconds = number_or(line->params, "epochs", 0) *
                   true_epoch(line->params, share * card->teraflops, share * card->terabytes) *
                   (line->facts.partition ? card->partition_slowness : 1);
  for (int run = 0; run < 3; run++) {
    list_add(&line->samples, 2 * card->host_slowness);
    list_add(&line->train_samples, seconds * card->host_slowness);
    cell_add_phase(line, "bmu", seconds / 2);
    cell_add_phase(line, "update", seconds / 2);
    if (card->watts)
      list_add(&line->energy.gpu.joules, 2 * card->watts);
  }
  if (card->throttles) {
    list_add(&line->clocks, (gpu_clocks){0});
    add_once(&line->clocks.items->throttle, "power");
  }
  line->energy.gpu.idle_watts = card->watts ? card->watts / 5 : NAN;
  line->energy.gpu.unavailable = card->watts ? "" : "it has no counter";
  line->energy.cpu.unavailable = "no RAPL";
  line->energy.method = current_energy_method();
  line->peak_bytes.device = 2000000000 + 250 * line->data.rows;
}

/* The shipped experiment, without making its data. */
static void plant(const char *folder, const planted_card *card) {
  g_autoptr(plan) planned = plan_new();
  assert_true(plan_add_file(planned, in_checkout("experiments/cards.yaml"), false, NULL));
  g_autoptr(store) stored = store_open(folder, NULL);
  host_record host = {.cpu = folder, .system = "", .gpu = card->name, .driver = "", .commit = ""};
  store_describe(stored, &host, planned->experiments);
  list_add(&stored->run.ceilings, (ceilings_record){.gpu = card->name,
                                                    .bytes_a_second = 1e12 * card->terabytes,
                                                    .flops_a_second = 0.8e12 * card->teraflops,
                                                    .launch_seconds = 1e-6 * card->terabytes / 3.35,
                                                    .free_bytes = 52000000000});
  assert_true(store_save_run(stored, NULL));
  for (guint index = 0; index < planned->cells->len; index++) {
    const planned_cell *cell = planned->cells->pdata[index];
    dataset data = {.about = {.name = "uniform",
                              .checksum = "0",
                              .rows = integer_at(cell->params, "rows"),
                              .dims = integer_at(cell->params, "dims")}};
    g_auto(cell_record) line = line_new(cell, &data, &host, NULL);
    line.provenance.sources =
        intern(shell("sed -n 's/^%s //p' '%s'", line.variant, in_build("sources.txt")));
    plant_figures(&line, card);
    assert_true(store_append(stored, &line, NULL));
  }
}

/* The fields of the row that starts with `name`. */
static const char *row_of(const char *id, const char *name) {
  const char *text = read_file(keep(g_strdup_printf("out/tables/%s.md", id)));
  assert_contains(text, keep(g_strdup_printf("\n| %s |", name)));
  const char *row = strstr(text, keep(g_strdup_printf("\n| %s |", name))) + 1;
  g_autoptr(GRegex) interval = g_regex_new(" ±[0-9.]+%", 0, 0, NULL);
  return keep(g_regex_replace_literal(interval, row, (gssize)strcspn(row, "\n"), 0, "", 0, NULL));
}

static void gains_come_from_device_times_alone(void **state) {
  (void)state;
  plant("a", &h100);
  plant("b", &h200);
  assert_exit(sombench("report a b --out out --price h100=1.80 --price H200=3.6"), 0);
  /* The gain for bandwidth is 4.8 / 3.35. The H200's slow host shows only in the whole job. */
  assert_contains(
      read_file("out/report.md"),
      "NVIDIA H200 is 1.00 ±0.1% times as fast as NVIDIA H100 80GB HBM3 where arithmetic is "
      "the limit (on a 32x32 map), 1.43 ±0.1% times where bandwidth is the limit (on a 2x2 map) "
      "and 0.698 times at "
      "launches in a replayed graph (1.00 ±0.1% in training). A whole job with cublas, on card and "
      "host together, is 0.333 ±0.1% times as fast, takes 0.800 ±0.1% times the energy and "
      "costs 6.00 ±0.1% times as much.");
  assert_contains(row_of("card-gains", "NVIDIA H100 80GB HBM3"), "| – | 3.32 | 77 | – |");
  /* 2 s at 1.80 an hour; and 50 GB beyond the fixed 2, at 250 bytes a row. */
  assert_contains(row_of("card-job", "cublas on NVIDIA H100 80GB HBM3"),
                  "| 2.00 | 1000 | 100 | 1.00 | 200 p |");
  const char *page = read_file("out/report.md");
  assert_true(strstr(page, "## Choosing a GPU") < strstr(page, "Measured: "));
  assert_contains(page, "Prices for an hour: h100 at 1.8; H200 at 3.6.");
  assert_contains(page, "compare machines, and not cards");
  assert_contains(page, "What differs: the host's CPU");
  g_autofree char *gnuplot = g_find_program_in_path("gnuplot");
  if (gnuplot) {
    assert_contains(read_file("out/figures/card-roofline.svg"), "NVIDIA H200");
    assert_contains(read_file("out/figures/card-roofline.svg"), ">20<");
  }
}

static void the_model_is_fitted_on_the_first_whole_card_alone(void **state) {
  (void)state;
  plant("a", &h100);
  plant("b", &h200);
  write_file("own.yaml",
             "- {name: Half, float32_tflops: 33.45, bandwidth_gb_s: 1675, memory_gb: 27}");
  assert_exit(sombench("report a b --out out --specs own.yaml --price half=3.6"), 0);
  assert_contains(
      read_file("out/report.md"),
      "40 µs + (1.50 operations + 400 rows x nodes) / F, and at least bytes / (0.80 B)");
  assert_contains(row_of("card-errors", "NVIDIA H200"), "| measured | 14 | 0.0 p | 0 p | 1.00 p |");
  assert_contains(shell("grep 'card-errors.*HPSOM' out/report.csv"), ",\"projected\"");
  assert_contains(row_of("card-errors", "NVIDIA H100 80GB HBM3, 16 multiprocessors"),
                  "| 7 | 0.0 p |");
  assert_contains(row_of("card-errors", "NVIDIA H200, 64 multiprocessors"),
                  "| 7 | 20.0 p | 20 p | 0.800 p |");
  assert_contains(read_file("out/report.md"),
                  "On other whole cards, its median error is 0.0% and its worst 0%, over 14 cells. "
                  "On partitions, its median error is 10.0% and its worst 20%, over 42 cells.");
  /* Tables 3 and 4 have 8 and 10 cases, and share one. */
  assert_contains(row_of("card-errors", "P100 PCIe, as HPSOM 1 GPU"), "| published | 17 |");
  /* The job's epoch is 0.04 + 2 x (2.87 + 2.99) ms. */
  assert_contains(row_of("card-projections", "Half"),
                  "| 0.50 p | 0.50 p | 1.8 p | 1.76 p | 100 p |");
  assert_lacks(read_file("out/tables/card-projections.md"), "H200");
}

static void the_same_card_in_another_host_does_not_test_the_model(void **state) {
  (void)state;
  plant("a", &h100);
  plant("b", &h100);
  assert_exit(sombench("report a b --out out"), 0);
  /* Two hosts, three partitions and seven shapes. */
  assert_contains(read_file("out/report.md"), "over 42 cells. Expect more");
  assert_lacks(read_file("out/report.md"), "On other whole cards");
}

static void a_throttled_fit_marks_all_that_comes_of_it(void **state) {
  (void)state;
  planted_card hot = h100;
  hot.throttles = true;
  plant("a", &hot);
  plant("b", &h200);
  assert_exit(sombench("PATH=/nowhere report a b --out out"), 0);
  assert_contains(row_of("card-projections", "T4"), " pt |");
  assert_contains(row_of("card-errors", "NVIDIA H200"), "| 0.0 pt |");
  assert_contains(row_of("card-errors", "P100 PCIe, as HPSOM 1 GPU"), " pt |");
}

/* A user's file gives no shape among the parameters. */
static void a_cell_has_the_work_of_its_own_data(void **state) {
  (void)state;
  plant("a", &h100);
  shell("sed -i -E 's/(\"params\":\\{[^}]*)\"dims\":[0-9]+,/\\1/' a/cells.jsonl");
  g_autoptr(results) all = results_read((char *[]){"a", NULL}, NULL);
  g_auto(epoch_list) epochs = epochs_on(all->machines.items, 0);
  assert_int_equal(epochs.count, 14);
  assert_null(member(epochs.items->cell->params, "dims"));
  assert_near(epochs.items->work.operations, 4.0 * 32768 * 1024 * 1024, 1);
}

static void what_is_missing_is_said(void **state) {
  (void)state;
  plant("a", &(planted_card){"Odd `card` <b>'s", 10, 1, 1, 0, 1, false});
  assert_exit(sombench("report a --out out"), 0);
  assert_contains(read_file("out/tables/card-job.md"), "| unavailable | unavailable |");
  const char *page = read_file("out/report.md");
  assert_contains(page, "a job with cublas takes 2.00 ±0.1% seconds. To compare cards");
  assert_contains(page, "the card is not counted (it has no counter)");
  assert_contains(page, "are not known; give them with --specs");
  assert_true(strstr(page, "Measured: ") < strstr(page, "## Choosing a GPU"));
  assert_lacks(read_file("out/report.html"), "<b>'s");
}

static void bad_prices_and_specifications_are_refused(void **state) {
  (void)state;
  plant("a", &h200);
  write_file("lacking.yaml", "- {name: X, float32_tflops: 5}");
  write_file("twice.yaml", "- &x {name: X, float32_tflops: 5, bandwidth_gb_s: 99}\n- *x");
  static const char *const cases[][2] = {{"--price H200", "give a card and a price"},
                                         {"--price H200=-1", "give a card and a price"},
                                         {"--price H200=2,50", "give a card and a price"},
                                         {"--price H20=1", "no card has \"H20\" in its name"},
                                         {"--specs lacking.yaml", "bandwidth_gb_s"},
                                         {"--specs twice.yaml", "an earlier card"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    finished result = sombench("report a --out out %s", cases[index][0]);
    assert_exit(result, 2);
    assert_contains(result.err, cases[index][1]);
  }
}

static void a_card_without_the_experiment_is_compared_by_what_it_has(void **state) {
  (void)state;
  plant("a", &h100);
  plant("b", &h200);
  shell("sed -i 's/\"key\": *\"/&other/' b/cells.jsonl");
  finished result = sombench("report b a --out out --summary");
  assert_exit(result, 0);
  const char *page = read_file("out/report.md");
  assert_contains(page, "NVIDIA H200 multiplies 1.00 times as fast as NVIDIA H100 80GB HBM3, and "
                        "reads its memory 1.43 times as fast.");
  assert_contains(page, "on NVIDIA H200.");
  assert_lacks(read_file("out/tables/card-job.md"), "H200");
}

/* The H200's host was the slower at launches, which made its online cells up to twice as slow. */
static void the_stored_h200_is_not_blamed_for_its_host(void **state) {
  (void)state;
  char *folders[] = {(char *)in_checkout("results/h100"), (char *)in_checkout("results/h200"),
                     NULL};
  g_autoptr(results) all = results_read(folders, NULL);
  card_options none = {0};
  g_auto(card_survey) survey = survey_cards(all, &none);
  const machine *card = list_find(survey.cards, gpu, "NVIDIA H200");
  assert_non_null(card);
  assert_true(
      g_regex_match_simple("(with cublas|H200 is) (0\\.9[6-9]|1\\.0)\\d+ (±\\S+ )?times as fast",
                           card_answer(&survey, card), 0, 0));
  assert_contains(card_answer(&survey, card), "where bandwidth is the limit (on a 1x1 map)");
}

static void the_stored_h100_foretells_the_stored_h200(void **state) {
  (void)state;
  char *folders[] = {(char *)in_checkout("results/h100"), (char *)in_checkout("results/h200"),
                     NULL};
  g_autoptr(results) all = results_read(folders, NULL);
  g_autoptr(table) errors = cards_table(all, "card-errors");
  for (guint row = 0; row < table_rows(errors); row++)
    if (g_str_equal(table_cell_at(errors, row, 0)->text, "NVIDIA H200")) {
      assert_true(table_cell_at(errors, row, 3)->figure.estimate.value < 0.15);
      return;
    }
  fail_test("the H200 has no row");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(gains_come_from_device_times_alone),
      scratch_test(the_model_is_fitted_on_the_first_whole_card_alone),
      scratch_test(the_same_card_in_another_host_does_not_test_the_model),
      scratch_test(a_throttled_fit_marks_all_that_comes_of_it),
      scratch_test(a_cell_has_the_work_of_its_own_data),
      scratch_test(what_is_missing_is_said),
      scratch_test(bad_prices_and_specifications_are_refused),
      scratch_test(a_card_without_the_experiment_is_compared_by_what_it_has),
      scratch_test(the_stored_h200_is_not_blamed_for_its_host),
      scratch_test(the_stored_h100_foretells_the_stored_h200)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
