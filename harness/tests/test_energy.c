/* Energy, on a mock card and a planted powercap tree. */
#include "harness/tests/support.h"

#include "harness/results/provenance.h"
#include "harness/run/energy.h"
#include "harness/run/rapl.h"

#include <dlfcn.h>

enum { RANGE = 10000000 }; /* 10 J */

static void set_counter(const char *zone, int64_t microjoules) {
  const char *path = keep(g_strdup_printf("powercap/%s/energy_uj", zone));
  assert_true(g_file_set_contents_full(path,
                                       keep(g_strdup_printf("%" PRId64 "\n", microjoules % RANGE)),
                                       -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL));
}

static void add_zone(const char *zone, const char *name) {
  write_file(keep(g_strdup_printf("powercap/%s/name", zone)), name);
  write_file(keep(g_strdup_printf("powercap/%s/max_energy_range_uj", zone)), "10000000\n");
  set_counter(zone, 0);
}

static void packages_are_added_up_across_wraps(void **state) {
  (void)state;
  static const char *const zones[][2] = {{"intel-rapl:0", "package-0\n"},
                                         {"intel-rapl:1", "package-1\n"},
                                         {"intel-rapl:0:0", "core\n"},
                                         {"intel-rapl:2", "psys\n"},
                                         {"intel-rapl-mmio:0", "package-0\n"}};
  for (size_t zone = 0; zone < G_N_ELEMENTS(zones); zone++)
    add_zone(zones[zone][0], zones[zone][1]);
  g_autoptr(rapl) packages = rapl_open(NULL);
  for (int64_t step = 1; step <= 5; step++) {
    for (size_t zone = 0; zone < G_N_ELEMENTS(zones); zone++)
      set_counter(zones[zone][0], 7000000 * step);
    assert_near(rapl_joules(packages), 2 * 7.0 * (double)step, 1e-9);
  }
  shell("rm powercap/intel-rapl:1/energy_uj");
  assert_true(isnan(rapl_joules(packages)));
  g_autoptr(GError) error = NULL;
  assert_null(rapl_open(&error));
  assert_contains(error->message, "cannot be read");
}

typedef struct {
  int64_t runs;
  double seconds; /* that each claims */
} load;

/* 400 J on the card beyond its idling, and 0.5 J on the CPU. */
static outcome run_load(void *context, double *seconds, GError **error) {
  (void)error;
  load *self = context;
  self->runs++;
  gint64 start = g_get_monotonic_time();
  g_usleep(230000);
  write_file("millijoules", keep(g_strdup_printf("%" PRId64, 400000 * self->runs)));
  if (g_file_test("powercap", G_FILE_TEST_EXISTS))
    set_counter("intel-rapl:0", 500000 * self->runs);
  *seconds = self->seconds ? self->seconds : 1e-6 * (double)(g_get_monotonic_time() - start);
  return OUTCOME_OK;
}

static cell_record measured_with(const char *name, const char *device, const char *bus,
                                 load *work) {
  cell_record cell;
  record_init(&cell_type, &cell);
  cell.variant = name;
  cell.facts.device = device;
  cell.facts.bus = bus;
  assert_int_equal(energy_measure(&cell, 1, run_load, work, NULL), OUTCOME_OK);
  assert_int_equal(cell.energy.runs, work->runs);
  return cell;
}

static cell_record measured_on(const char *bus, load *work) {
  return measured_with("cublas", "", bus, work);
}

#define SMALL_CARD "0000:01:00.0"
#define LARGE_CARD "0000:02:00.0"

static void a_run_has_the_joules_of_card_and_cpu(void **state) {
  (void)state;
  add_zone("intel-rapl:0", "package-0\n");
  g_auto(cell_record) cell = measured_on(LARGE_CARD, &(load){0});
  double card = quantity_value(&quantity_gpu_joules, &cell);
  assert_near(card, 400 + 50 * 0.23, 10);
  assert_near(quantity_value(&quantity_cpu_joules, &cell), 0.5, 1e-9);
  assert_near(quantity_value(&quantity_joules, &cell), card + 0.5, 1e-9);
  assert_near(quantity_value(&quantity_idle_watts, &cell), 50, 15);
  assert_contains(energy_remark(&cell), "card is counted, through NVML; the CPU is counted");
}

static void the_cpu_alone_is_not_the_energy_of_a_run_on_a_card(void **state) {
  (void)state;
  add_zone("intel-rapl:0", "package-0\n");
  g_auto(cell_record) cell = measured_on(SMALL_CARD, &(load){0});
  assert_near(quantity_value(&quantity_cpu_joules, &cell), 0.5, 1e-9);
  assert_true(isnan(quantity_value(&quantity_joules, &cell)));
  assert_contains(energy_remark(&cell), "the card is not counted (NVML gives no energy");
}

static void a_card_that_cannot_be_told_has_no_joules(void **state) {
  (void)state;
  g_auto(cell_record) twin = measured_with("opencl-svm", "Large or Small", "", &(load){0});
  assert_contains(twin.energy.gpu.unavailable, "several cards have its name");
  g_auto(cell_record) on_cpu = measured_with("cpu-fast", "2 CPU threads", "", &(load){0});
  assert_string_equal(on_cpu.energy.gpu.unavailable, "");
  add_zone("intel-rapl:0", "package-0\n");
  g_auto(cell_record) foreign = measured_with("opencl-svm", "Radeon", "", &(load){0});
  assert_near(quantity_value(&quantity_cpu_joules, &foreign), 0.5, 1e-9);
  assert_true(isnan(quantity_value(&quantity_joules, &foreign)));
}

static void a_stuck_counter_and_a_short_run_give_no_figure(void **state) {
  (void)state;
  g_setenv("MOCK_STUCK", "1", TRUE);
  g_auto(cell_record) stuck = measured_on(LARGE_CARD, &(load){0});
  g_unsetenv("MOCK_STUCK");
  assert_contains(stuck.energy.gpu.unavailable, "does not move");
  assert_int_equal(stuck.energy.runs, 0);
  g_auto(cell_record) brief = measured_on(LARGE_CARD, &(load){.seconds = 1e-3});
  assert_contains(brief.energy.gpu.unavailable, "too short");
  assert_true(isnan(quantity_value(&quantity_joules, &brief)));
  assert_true(isnan(quantity_value(&quantity_idle_watts, &brief)));
}

#define TWO_CELLS "dataset: digits\nsom: {epochs: 3}\nrepeats: 1\nsweep: {map: [8x8, 9x9]}\n"

static void energy_is_taken_only_where_it_is_named(void **state) {
  (void)state;
  write_file("fake/worker-cpu",
             keep(g_strdup_printf("#!/bin/sh\n'%s' | sed -u 's/\"facts\":{/&\"bus\":\"" LARGE_CARD
                                  "\",/;s/,}/}/'\n",
                                  in_build("worker-cpu"))));
  const char *run = keep(g_strdup_printf(
      "LD_LIBRARY_PATH=%s SOMBENCH_WORKERS=fake run e.yaml --out out", in_build("tests/cards")));
  write_file("e.yaml", TWO_CELLS);
  assert_exit(sombench("%s", run), 0);
  assert_null(member(last_cell_in("out"), "energy"));

  write_file("e.yaml", TWO_CELLS "tables: {show: [joules, idle_watts], at: {map: 9x9}}\n");
  assert_contains(sombench("%s", run).err, "(1 from an earlier run)");
  json_t *cell = last_cell_in("out"), *energy = member(cell, "energy");
  assert_int_equal(json_array_size(member(cell, "samples")), 1);
  assert_true(integer_at(energy, "runs") > 0);
  assert_true(number_in(member(member(energy, "gpu"), "joules"), 0) > 0);
  assert_contains(read_file("out/report.md"), "Energy on Large: the card is counted, through NVML; "
                                              "the CPU is not counted (this machine shows no RAPL");
  assert_contains(sombench("%s", run).err, "(2 from an earlier run)");

  write_file("e.yaml", "dataset: digits\nrepeats: 2\nenergy_windows: 1\ntables: {show: joules}\n");
  assert_exit(sombench("%s", run), 0);
  energy = member(last_cell_in("out"), "energy");
  assert_int_equal(json_array_size(member(member(energy, "gpu"), "joules")), 1);
}

static void energy_without_a_counter_is_shown_as_unavailable(void **state) {
  (void)state;
  write_file("e.yaml", TWO_CELLS "tables: {show: joules}\n");
  finished result = sombench("run e.yaml --out out");
  assert_exit(result, 0);
  assert_contains(result.err, "joules are unavailable");
  assert_contains(read_file("out/report.md"), "| 9x9 | unavailable |");
  assert_contains(read_file("out/report.md"), "this machine shows no RAPL counter");
}

static void another_way_of_counting_makes_only_metered_cells_stale(void **state) {
  (void)state;
  write_file("e.yaml", TWO_CELLS "tables: {show: joules, at: {map: 9x9}}\n");
  assert_exit(sombench("run e.yaml --out out"), 0);
  assert_exit(sombench("report --stale out"), 0);
  shell("sed -i 's/\"method\":\"%s/&older/' out/cells.jsonl", current_energy_method());
  assert_exit(sombench("report --stale out"), 1);
  assert_contains(sombench("run e.yaml --out out").err, "(1 from an earlier run)");
  assert_exit(sombench("report --stale out"), 0);
}

int main(void) {
  g_setenv("SOMBENCH_POWERCAP", "powercap", TRUE);
  g_setenv("MOCK_ENERGY", "millijoules", TRUE);
  /* Once it is loaded, its name finds it before any real driver's. */
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname(program);
  g_autofree char *mock = g_build_filename(folder, "cards", "libnvidia-ml.so.1", NULL);
  if (!dlopen(mock, RTLD_NOW))
    return 1;
  const struct CMUnitTest tests[] = {
      scratch_test(packages_are_added_up_across_wraps),
      scratch_test(a_run_has_the_joules_of_card_and_cpu),
      scratch_test(the_cpu_alone_is_not_the_energy_of_a_run_on_a_card),
      scratch_test(a_card_that_cannot_be_told_has_no_joules),
      scratch_test(another_way_of_counting_makes_only_metered_cells_stale),
      scratch_test(a_stuck_counter_and_a_short_run_give_no_figure),
      scratch_test(energy_is_taken_only_where_it_is_named),
      scratch_test(energy_without_a_counter_is_shown_as_unavailable)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
