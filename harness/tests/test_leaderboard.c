/* The leaderboard, the hardware's floor and the upload's rate, on folders of chosen numbers. */
#include "harness/tests/folders.h"

#include "harness/results/provenance.h"

#define PROBLEM "dataset: {name: uniform, rows: 100, dims: 10}\nsom: {map: 2x2, epochs: 10}\n"

static const char *report_of_out(void) {
  assert_exit(sombench("report out"), 0);
  return read_file("out/report.md");
}

static void add_to_run(const char *key, json_t *value) {
  json_t *run = keep_json(json_load_file("out/run.json", 0, NULL));
  json_object_set_new(run, key, value);
  assert_int_equal(json_dump_file(run, "out/run.json", 0), 0);
}

/* cpu-fast takes 2 s and faiss 8; serial takes 4 s, but 1 on 40 rows and 2 on 50. */
static void by_code(json_t *line) {
  int64_t rows = integer_at(member(line, "params"), "rows");
  set_seconds(line, text_is(line, "variant", "cpu-fast") ? 2
                    : text_is(line, "variant", "faiss")  ? 8
                    : rows == 40                         ? 1
                    : rows == 50                         ? 2.001
                                                         : 4);
}

#define TWO_GROUPS                                                                                 \
  PROBLEM "groups:\n"                                                                              \
          "- {name: a, sweep: {rows: [20, 30]}, variants: [faiss, serial, cpu-fast]}\n"            \
          "- {name: b, sweep: {rows: [40, 50]}, variants: [cpu-fast, serial, somoclu]}\n"

static void codes_are_ranked_at_each_point_of_its_groups(void **state) {
  (void)state;
  make_folder_of("out",
                 TWO_GROUPS "leaderboard: {title: T, group: [a, b], series: [faiss, serial, "
                            "cpu-fast]}\n",
                 by_code);
  const char *report = report_of_out();
  assert_contains(report, "| workload | code | ms an epoch | × the leader |\n|---|---|--:|--:|\n"
                          "| 20 | cpu-fast | 200 ±0.3% | 1.00 |\n"
                          "| 20 | serial | 400 ±0.3% | 2.00 ±0.3% |\n"
                          "| 20 | faiss | 800 ±0.3% | 4.00 ±0.3% |\n");
  assert_contains(report, "| 40 | serial | 100 ±0.3% | 1.00 |\n| 40 | cpu-fast | 200");
  assert_lacks(report, "| 40 | somoclu");
  const char *leaders = "T: cpu-fast leads on 2 of the 4 workloads with a rival; serial leads on "
                        "40; the lead is within its interval on 50 (stand-in data).";
  assert_contains(report, leaders);
  assert_contains(sombench("report out --summary").out, "cpu-fast leads on 2 of the 4");
  assert_contains(read_file("out/report.csv"), "\"20\",\"× the leader\",\"ratio\",4,");
  assert_contains(read_file("out/report.html"), "<tr class=\"leads\"><td>40</td><td>serial");
  assert_contains(sombench("excerpt out --list").out, "--group a --table leaderboard  # T");
  assert_contains(sombench("excerpt out --table leaderboard --group b").out, "× the leader");
}

static void points_of_one_name_stay_apart(void **state) {
  (void)state;
  make_folder_of("out",
                 PROBLEM
                 "groups:\n- {name: a, sweep: {rows: [20, 30]}, variants: [serial, cpu-fast]}\n"
                 "- {name: b, sweep: {rows: [20, 60]}, variants: [serial, cpu-fast]}\n"
                 "leaderboard: {group: [a, b]}\n",
                 by_code);
  const char *report = report_of_out();
  assert_contains(report, "| b: 20 | cpu-fast |");
  assert_contains(report, "| 30 | cpu-fast |");
  assert_contains(report, "cpu-fast leads on 4 of the 4");
}

static void with_wrong_nodes(json_t *line) {
  bool errs = text_is(line, "variant", "faiss") && integer_at(member(line, "params"), "rows") == 20;
  json_object_set_new(line, "wrong_nodes", json_pack("{s:i,s:i}", "rows", 20, "wrong", errs));
}

static void a_score_of_zero_leads_or_ties(void **state) {
  (void)state;
  make_folder_of("out",
                 PROBLEM "sweep: {rows: [20, 30]}\nvariants: [faiss, cpu-fast]\n"
                         "leaderboard: {show: wrong_nodes}\n",
                 with_wrong_nodes);
  assert_contains(report_of_out(), "cpu-fast leads on 1 of the 2 workloads with a rival; there is "
                                   "a tie on 30 (sampled rows, stand-in data).");
}

static void with_gaps(json_t *line) {
  if (text_is(line, "variant", "serial")) {
    set_seconds(line, 0.5);
    set_text(line, "suspect", "its clock is wrong");
  } else if (text_is(line, "variant", "somoclu")) {
    set_text(line, "status", "skipped");
    set_text(line, "reason", "it is not installed");
  } else if (text_is(line, "variant", "superkmeans")) {
    set_text(line, "status", "failed");
    set_text(line, "reason", "it crashed");
  } else if (text_is(line, "variant", "faiss")) {
    set_seconds(line, 3);
    json_object_set_new(line, "wrong_nodes", json_pack("{s:s}", "unavailable", "it does not say"));
    set_text(member(line, "facts"), "kernel", "some path");
  } else {
    json_object_set_new(line, "wrong_nodes", json_pack("{s:i}", "rows", 100));
    json_object_set_new(line, "common_qe", json_pack("{s:s}", "unavailable", "no budget"));
  }
}

static void what_is_unknown_says_so_and_a_suspect_cannot_lead(void **state) {
  (void)state;
  make_folder_of("out",
                 PROBLEM "variants: [serial, somoclu, faiss, cpu-fast, xpysom, superkmeans]\n"
                         "leaderboard: {show: [seconds, wrong_nodes, floor_share, qe_seconds]}\n",
                 with_gaps);
  shell("sed -i /xpysom/d out/cells.jsonl");
  const char *report = report_of_out();
  assert_contains(report,
                  "| e | cpu-fast | 1.00 ±0.3% | 1.00 | 0 | unavailable | unavailable |  |\n"
                  "| e | faiss | 3.00 ±0.3% | 3.00 ±0.3% | unavailable | unavailable | – | "
                  "some path |\n| e | serial | 0.500 ±0.3% ? |");
  assert_contains(report, "| e | superkmeans | failed | – | failed | failed | failed |  |");
  static const char *const notes[] = {
      "\"% wrong nodes\" is unavailable for faiss: it does not say.",
      "\"seconds to QE\" is unavailable for cpu-fast: no budget.",
      "\"seconds to QE\" is unavailable for serial: it was not measured.",
      "the CPU's ceilings were not measured",
      "serial has no rank at e: its clock is wrong.",
      "superkmeans failed at e: it crashed.",
      "somoclu is missing at e: it is not installed.",
      "xpysom is missing at e: not run yet.",
      "cpu-fast leads on the one workload"};
  for (size_t index = 0; index < G_N_ELEMENTS(notes); index++)
    assert_contains(report, notes[index]);
}

static void with_gaps_and_no_joules(json_t *line) {
  with_gaps(line);
  json_object_set_new(line, "energy",
                      json_pack("{s:{s:s},s:s}", "cpu", "unavailable", "no counter", "method",
                                current_energy_method()));
}

static void a_cut_has_the_notes_of_what_it_keeps(void **state) {
  (void)state;
  make_folder_of("out",
                 PROBLEM "sweep: {rows: [200, 300]}\nvariants: [somoclu, faiss, cpu-fast]\n"
                         "leaderboard: {show: [seconds, wrong_nodes, joules, qe_seconds]}\n",
                 with_gaps_and_no_joules);
  assert_exit(sombench("excerpt out --table leaderboard --out whole.md"), 0);
  assert_exit(sombench("excerpt out --table leaderboard --out cut.md --rows 200 --columns "
                       "'code,%% wrong nodes,joules'"),
              0);
  const char *whole = read_file("whole.md"), *cut = read_file("cut.md");
  assert_contains(whole, "somoclu is missing at 200, 300: ");
  assert_contains(whole, "\"seconds to QE\" does not apply to the k-means codes");
  assert_contains(
      cut, "\nWrong nodes with the mark r are of 100 rows or more. Data here: uniform "
           "(stand-in, dense). "
           "\"joules\" is unavailable for cpu-fast, faiss: the CPU is not counted (no counter). "
           "\"% wrong nodes\" is unavailable for faiss: it does not say. "
           "somoclu is missing at 200: it is not installed.");
  assert_lacks(cut, "seconds to QE");
  make_folder_of("unranked",
                 PROBLEM "variants: [faiss, cpu-fast]\nleaderboard: {show: [joules, seconds]}\n",
                 with_gaps_and_no_joules);
  assert_contains(sombench("excerpt unranked --table leaderboard --columns code,seconds").out,
                  "\"joules\"");
}

static void with_a_stale_third_and_no_rank(json_t *line) {
  by_code(line);
  if (integer_at(member(line, "params"), "rows") == 30)
    set_text(line, "suspect", "its clock is wrong");
  else if (text_is(line, "variant", "faiss"))
    set_text(member(line, "provenance"), "method", "older");
}

static void a_lead_has_the_marks_of_the_ranked_and_needs_a_rank(void **state) {
  (void)state;
  make_folder_of("out", TWO_GROUPS "leaderboard: {group: a}\n", with_a_stale_third_and_no_rank);
  assert_contains(report_of_out(), "with a rival (stale, conditions differ, stand-in data).");
  assert_contains(read_file("out/report.html"), "<tr class=\"leads\"><td>20</td><td>cpu-fast");
  assert_contains(read_file("out/report.html"), "<tr class=\"unranked\"><td>30</td>");
}

static void wrong_names_are_refused(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"leaderboard: {group: c}", "no group \"c\""},
      {"leaderboard: {group: a, series: somoclu}", "no variant or column \"somoclu\" in a"},
      {"float16_flops: {H100: fast}", "float16_flops"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    write_file("e.yaml", keep(g_strconcat(TWO_GROUPS, cases[index][0], "\n", NULL)));
    finished result = sombench("run e.yaml --dry-run");
    assert_exit(result, 2);
    assert_contains(result.err, cases[index][1]);
  }
  make_folder_of("out", TWO_GROUPS "leaderboard: {group: b}\n", by_code);
  shell("sed -i 's/\"name\": \"b\"/\"name\": \"c\"/' out/run.json");
  assert_contains(sombench("report out").err, "names the group \"b\", which is missing");
}

static void on_a_card(json_t *line) {
  set_text(member(line, "provenance"), "gpu", "Maker G1");
  json_object_set_new(member(line, "provenance"), "cores", json_integer(2));
  if (!text_is(line, "variant", "cpu-fast"))
    set_text(member(line, "facts"), "device",
             text_is(line, "variant", "cublas") ? "?" : "Maker G1");
  json_object_set_new(member(line, "phases"), "upload", json_pack("[f]", 2e-7));
}

static const char *floors_with(const char *keys, int cores) {
  make_folder_of("out",
                 keep(g_strconcat(PROBLEM "sweep: {map: [2x2, 10x10]}\n"
                                          "variants: [cuda-fast, cpu-fast, cublas]\n"
                                          "tables: {show: floor_share}\n",
                                  keys, NULL)),
                 on_a_card);
  add_to_run("ceilings", json_pack("[{s:s,s:f,s:f}]", "gpu", "Maker G1", "bytes_a_second", 1e5,
                                   "flops_a_second", 1.0));
  add_to_run("cpu_ceilings", json_pack("[{s:s,s:i,s:f,s:f}]", "cpu", "A", "cores", cores,
                                       "bytes_a_second", 1e5, "flops_a_second", 1e6));
  return report_of_out();
}

/* An epoch takes 0.1 s. Its 1000 values are read in 0.02 s as float16, and in 0.04 s as float32.
 * On 4 nodes they take 8000 operations, and on 100 nodes 200000. */
static void the_floor_is_the_longer_of_a_product_and_a_read(void **state) {
  (void)state;
  const char *report = floors_with("float16_flops: {G0: 1, G1: 4e6, G: 1}\n", 2);
  assert_contains(report, "| 2x2 | 20.0 ±0.3% | 40.0 ±0.3% | unavailable |");
  assert_contains(report, "| 10x10 | 50.0 ±0.3% | 200 ±0.3% | unavailable |");
  assert_contains(report, "as the experiment states");
  report = floors_with("float16_flops: {G0: 1}\n", 3);
  assert_contains(report, "| 2x2 | unavailable | unavailable | unavailable |");
  assert_contains(report, "lacks Maker G1");
  assert_contains(report, "not measured on these cores");
  shell("sed -i 's/\"form\":\"dense\"/&,\"entries\":9/' out/cells.jsonl");
  assert_contains(report_of_out(), "only batch training on dense data has a floor");
}

static void a_target_can_name_the_uploads_rate(void **state) {
  (void)state;
  make_folder_of("out",
                 PROBLEM "variants: [cuda-fast, cpu-fast]\ntables: {show: upload_rate}\n"
                         "claims: [{text: t, series: cuda-fast, of: upload_rate, at_least: 15e9},\n"
                         "  {text: u, series: cuda-fast, of: upload_rate, at_least: 25e9}]\n",
                 on_a_card);
  const char *report = report_of_out();
  assert_lacks(report, "measured: cpu-fast");
  assert_contains(report, "| at least 15 GB/s | 20.0 | met |");
  assert_contains(report, "| at least 25 GB/s | 20.0 | missed |");
}

/* serial makes one product after another, so it cannot come near a true floor. */
static void a_run_measures_the_cpu_only_where_the_floor_is_named(void **state) {
  (void)state;
  write_file("e.yaml", PROBLEM "repeats: 1\n");
  assert_exit(sombench("run e.yaml --out out"), 0);
  assert_lacks(read_file("out/run.json"), "cpu_ceilings");
  write_file("e.yaml", PROBLEM "repeats: 1\nclaims: {text: t, series: serial, of: floor_share, "
                               "at_least: 1e-7, at_most: 0.5}\n");
  finished result = sombench("run e.yaml --out out");
  assert_exit(result, 0);
  if (strstr(result.err, "so it has no floor"))
    skip();
  assert_contains(read_file("out/report.md"), "| met |");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(codes_are_ranked_at_each_point_of_its_groups),
      scratch_test(points_of_one_name_stay_apart),
      scratch_test(a_score_of_zero_leads_or_ties),
      scratch_test(what_is_unknown_says_so_and_a_suspect_cannot_lead),
      scratch_test(a_cut_has_the_notes_of_what_it_keeps),
      scratch_test(a_lead_has_the_marks_of_the_ranked_and_needs_a_rank),
      scratch_test(wrong_names_are_refused),
      scratch_test(the_floor_is_the_longer_of_a_product_and_a_read),
      scratch_test(a_target_can_name_the_uploads_rate),
      scratch_test(a_run_measures_the_cpu_only_where_the_floor_is_named)};
  return cmocka_run_group_tests_name("leaderboard", tests, NULL, NULL) != 0;
}
