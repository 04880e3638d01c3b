/* A job on many GPUs, projected from folders of chosen numbers. */
#include "harness/tests/folders.h"

#define SHARDS                                                                                     \
  "dataset: {name: uniform, dims: 9}\nsom: {map: 5x5, epochs: 10}\n"                               \
  "sweep: {rows: [1000, 250]}\nvariants: cuda-fast\n"
#define NETWORK "network: {latency: 0.01, bandwidth: 1e4}\n"
#define CLUSTER(ranks)                                                                             \
  "cluster: {rows: 8000, ranks: " ranks ", ranks_per_host: 4, storage_bandwidth: 7200,\n"          \
  "  upload_bandwidth: 48000, published: {label: '<b>|Theirs', seconds: 369.41, note: "            \
  "Elsewhere.}}\n"

/* A row is 36 bytes, and the sums are 25 x 10 x 8 = 2000.
 *
 *   rows   upload   preparation   epochs   bytes on the card
 *   1000   2        1             8        1e9
 *    250   0.6      0.5           2.2      3e8 */
static void on_a_card(json_t *line) {
  bool large = integer_at(member(line, "params"), "rows") == 1000;
  set_text(member(line, "provenance"), "gpu", "X1");
  set_seconds(line, large ? 9 : 2.7);
  json_object_update_new(line,
                         json_pack("{s:{s:s},s:{s:[f],s:[f]},s:{s:i}}", "facts", "device", "X1",
                                   "phases", "upload", large ? 2 : 0.6, "prepare", large ? 1 : 0.5,
                                   "peak_bytes", "device", large ? 1000000000 : 300000000));
}

static void give_free_bytes(json_int_t bytes) {
  json_t *run = keep_json(json_load_file("out/run.json", 0, NULL));
  json_object_set_new(run, "ceilings",
                      json_pack("[{s:s,s:f,s:f,s:I}]", "gpu", "X1", "bytes_a_second", 1e12,
                                "flops_a_second", 1e12, "free_bytes", bytes));
  assert_int_equal(json_dump_file(run, "out/run.json", 0), 0);
}

static const char *report_of_out(void) {
  assert_exit(sombench("report out"), 0);
  return read_file("out/report.md");
}

/*  ranks  rows  from       a host's bytes  reading  upload          reduction
 *    2    4000  1000 x 4   288000          40       8, not 6        10 x 2 (0.01 + 0.1) = 2.2
 *    4    2000  1000 x 2   288000          40       6, not 4        10 x 6 (0.01 + 0.05) = 3.6
 *   40     200  250 x 0.8   28800           4       0.6, not 0.48   10 x 78 (0.01 + 0.005) = 11.7
 */
static void each_part_is_as_derived_by_hand(void **state) {
  (void)state;
  make_folder_of("out", SHARDS NETWORK CLUSTER("[2, 4, 40]"), on_a_card);
  give_free_bytes(4000000000);
  const char *report = report_of_out();
  const char *numbers = shell("sed 's/,\"projected\"//g' out/tables/e-cluster-1.csv");
  assert_contains(numbers, "\"2 GPUs\",0.004,4,\"yes\",40,8,4,32,2.2,86.2\n"
                           "\"4 GPUs\",0.002,2,\"yes\",40,6,2,16,3.6,67.6\n"
                           "\"40 GPUs\",0.0002,0.24,\"yes\",4,0.6,0.4,1.76,11.7,18.46\n");
  assert_contains(
      report, "| 4 GPUs | 0.00200 p | 2.0 p | yes | 40 p | 6.0 p | 2.0 p | 16 p | 3.6 p | 68 p |");
  assert_contains(report,
                  "| &lt;b&gt;\\|Theirs (published) | – | – | – | – | – | – | – | – | 369.41 |");
  assert_contains(report, "X1 had 4 GB free. Elsewhere.");
  assert_contains(report, "in about 86 s on 2 x X1, and in 18 s on 40 (projected, stand-in data). "
                          "On 2 GPUs, 40 s of that is reading");
  assert_contains(sombench("report out --summary").out, "cuda-fast would train 0.008 million rows");
  assert_contains(report, "1000 rows, times 2, for 4 GPUs; 250 rows, times 0.8, for 40 GPUs.");
  assert_contains(report, "| memory, preparation and epochs | scaled |");
  assert_contains(report,
                  "Each rank then has 4 times the rows of a measured shard. As a test, scaling the "
                  "smallest shard by 4 gives 1.20 times the measured time of the largest.");
  assert_contains(numbers, "(published)\",,\"\",,\"\",,,\"\",");
  assert_contains(report, "| upload | partly assumed |");
  assert_contains(report, "the slower of the two for 4 GPUs, 40 GPUs.");
  /* 4 x 3e8 / 1e9, 2.4 / 2, 2 / 1, 8.8 / 8 and 13.2 / 11. */
  assert_contains(report, "| 250 rows, times 4 | 1.20 p | 1.20 p | 2.00 p | 1.10 p | 1.20 p |");
}

static void a_shard_that_does_not_fit_gets_no_time(void **state) {
  (void)state;
  make_folder_of("out", SHARDS NETWORK CLUSTER("[2, 4]"), on_a_card);
  assert_contains(report_of_out(), "| 4.0 p | unknown | 40 p |");
  give_free_bytes(3999999999);
  const char *report = report_of_out();
  assert_contains(report, "| 4.0 p | no | – | – | – | – | – | – |");
  assert_contains(report, "in about 68 s on 4 x X1 (projected");
  give_free_bytes(1000000000);
  assert_contains(report_of_out(), "cuda-fast would not hold 0.008 million rows");
}

static void with_a_stale_large_shard(json_t *line) {
  on_a_card(line);
  if (integer_at(member(line, "params"), "rows") == 1000)
    set_text(member(line, "provenance"), "method", "older");
}

static void a_figure_has_the_marks_of_its_own_cell(void **state) {
  (void)state;
  make_folder_of("out", SHARDS NETWORK CLUSTER("[4, 40]"), with_a_stale_large_shard);
  const char *report = report_of_out();
  assert_contains(report, "| 3.6 px | 68 px |\n");
  assert_contains(report, "| 12 p | 18 p |\n");
  assert_contains(report, "(projected, stale, stand-in data)");
  assert_contains(report, "| 1.10 pxc | 1.20 pxc |");
}

static void with_a_streamed_large_shard(json_t *line) {
  on_a_card(line);
  if (integer_at(member(line, "params"), "rows") == 1000)
    json_object_set_new(member(line, "peak_bytes"), "device", json_integer(35999));
}

static void with_a_large_shard_that_says_it_streamed(json_t *line) {
  on_a_card(line);
  if (integer_at(member(line, "params"), "rows") == 1000)
    set_text(member(line, "facts"), "memory", "streamed");
}

static void all_failed(json_t *line) {
  set_text(line, "status", "failed");
}

static void only_cells_that_held_their_rows_count(void **state) {
  (void)state;
  make_folder_of("out", SHARDS NETWORK CLUSTER("4"), with_a_streamed_large_shard);
  const char *report = report_of_out();
  assert_contains(report, "250 rows, times 8, for 4 GPUs.");
  assert_contains(report, "With one measured size, that scaling is untested.");
  assert_lacks(report, "projected / measured");
  make_folder_of("out", SHARDS NETWORK CLUSTER("4"), with_a_large_shard_that_says_it_streamed);
  assert_contains(report_of_out(), "250 rows, times 8, for 4 GPUs.");
  make_folder_of("out", SHARDS NETWORK CLUSTER("4"), all_failed);
  report = report_of_out();
  assert_contains(report, "There is no projection");
  assert_lacks(report, "369.41");
  assert_exit(sombench("excerpt out --table cluster"), 2);
}

static void a_page_fills_once_the_parts_are_measured(void **state) {
  (void)state;
  write_file("p.md", "<!-- sombench: results: out, experiment: e, table: cluster,\n"
                     "  otherwise: Not <yet>. -->\n<!-- end -->\n");
  make_folder_of("out", "name: other\n" SHARDS, on_a_card);
  assert_exit(sombench("report --refresh p.md"), 0);
  assert_contains(read_file("p.md"), "-->\nNot &lt;yet&gt;.\n<!-- end -->");
  make_folder_of("out", SHARDS NETWORK CLUSTER("4"), all_failed);
  assert_exit(sombench("report --check p.md"), 0);
  make_folder_of("out", SHARDS NETWORK CLUSTER("4"), on_a_card);
  assert_exit(sombench("report --refresh p.md"), 0);
  assert_contains(read_file("p.md"), "-->\ncuda-fast would train");
  assert_contains(read_file("p.md"), "of the largest.\n\n| on | each GPU: million rows |");
  assert_contains(sombench("excerpt out --list").out, "--group e --table cluster-errors");
  shell("sed -i 's/table: cluster/&, group: typo/' p.md");
  assert_exit(sombench("report --refresh p.md"), 2);
}

static void cells_on_the_cpu_give_ranks(void **state) {
  (void)state;
  write_file("e.yaml", "dataset: {name: uniform, dims: 9}\nsom: {map: 5x5}\nvariants: cpu-fast\n"
                       "sweep: {rows: [250, 1000]}\nrepeats: 2\n" NETWORK CLUSTER("4"));
  assert_exit(sombench("run e.yaml --out out --profile quick"), 0);
  const char *report = read_file("out/report.md");
  assert_contains(report, "cpu-fast, by its quick profile, would train");
  assert_contains(report, "| 4 ranks | 0.00200 p | 40 p |");
  assert_lacks(shell("cat out/tables/*cluster*.md"), "upload");
}

static void a_job_that_cannot_be_projected_is_refused(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {CLUSTER("4") "dataset: iris\n", "e.yaml:1: `cluster` needs a `network`"},
      {CLUSTER("0") "dataset: iris\n" NETWORK, "ranks"},
      {CLUSTER("[4, 8001]") "dataset: iris\n" NETWORK, "as many `rows` as `ranks`"},
      {CLUSTER("[]") "dataset: iris\n" NETWORK, "ranks"},
      {"cluster: {rows: 10}\ndataset: iris\n" NETWORK, "ranks"},
      {CLUSTER("4") "dataset: iris\nvariants: [serial, cpu-fast]\n" NETWORK, "one column"},
      {CLUSTER("4") "dataset: iris\nvariants: {name: mpi, ranks: 2}\n" NETWORK, "one device"},
      {CLUSTER("4") "dataset: iris\nsom: {algorithm: online}\n" NETWORK, "batch training"},
      {CLUSTER("4") "dataset: iris\nsweep: {map: [2x2, 3x3]}\n" NETWORK, "only in `rows`"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    write_file("e.yaml", cases[index][0]);
    finished refused = sombench("run e.yaml --dry-run");
    assert_exit(refused, 2);
    assert_contains(refused.err, cases[index][1]);
  }
  make_folder_of("out", SHARDS NETWORK CLUSTER("4"), on_a_card);
  shell("sed -i 's/\"ranks_per_host\": 4/\"ranks_per_host\": 0/' out/run.json");
  assert_contains(sombench("report out").err, "is damaged");
}

static void without_a_card_billion_says_why_it_has_no_figures(void **state) {
  (void)state;
  finished result = sombench("CUDA_VISIBLE_DEVICES= run billion --profile quick --out out");
  assert_exit(result, 1);
  assert_contains(result.err, "skipping cuda-fast cells: ");
  assert_contains(result.out, "There is no projection");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(each_part_is_as_derived_by_hand),
      scratch_test(a_shard_that_does_not_fit_gets_no_time),
      scratch_test(a_figure_has_the_marks_of_its_own_cell),
      scratch_test(only_cells_that_held_their_rows_count),
      scratch_test(a_page_fills_once_the_parts_are_measured),
      scratch_test(cells_on_the_cpu_give_ranks),
      scratch_test(a_job_that_cannot_be_projected_is_refused),
      scratch_test(without_a_card_billion_says_why_it_has_no_figures)};
  return cmocka_run_group_tests_name("cluster", tests, NULL, NULL) != 0;
}
