/* libFuzzer's entry to every parser. The program's name picks the target: see mk/fuzz.mk. It runs
 * in a scratch folder that ci/fuzz prepares. */
#include "harness/data/feed.h"
#include "harness/data/read.h"
#include "harness/data/somoclu.h"
#include "harness/experiment/planner.h"
#include "harness/report/compose.h"
#include "harness/report/writers.h"
#include "harness/train/saved.h"
#include "impl/core/data.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static const char *target;

static void save(const char *path, const GString *bytes) {
  if (!g_file_set_contents_full(path, bytes->str, (gssize)bytes->len, G_FILE_SET_CONTENTS_NONE,
                                0600, NULL))
    abort();
}

/* A result or an error, never both; and a result is what every variant relies on. */
static void check_matrix(const matrix *read, const GError *error) {
  g_assert(!read != !error);
  g_assert(!read || (read->data.rows > 0 && read->data.dims > 0));
  g_assert(!read || !read->names || g_strv_length(read->names) == read->data.dims);
  g_assert(!read || !read->texts ||
           read->texts->len == read->data.rows * g_strv_length(read->kept_names));
  for (int64_t index = 0; read && index < read->data.rows; index++) {
    som_row row = som_data_row(&read->data, index);
    for (int64_t entry = 0, last = -1; entry < row.count; last = som_row_column(row, entry++))
      g_assert(isfinite(row.values[entry]) && som_row_column(row, entry) > last &&
               som_row_column(row, entry) < read->data.dims);
  }
}

/* The length picks the other keys, so that an input is just a file. */
static void fuzz_data(const GString *bytes) {
  static const char *const choices[] = {
      "{}",
      "{\"missing\": \"mean\"}",
      "{\"decimal\": \"comma\"}",
      "{\"decimal\": \"point\", \"missing\": \"error\"}",
      "{\"header\": \"true\"}",
      "{\"header\": \"false\", \"encoding\": \"CP1252\"}",
      "{\"columns\": [\"2\", \"1-2\"]}",
      "{\"exclude\": [\"1\"], \"precise\": true}",
      "{\"label\": \"2\", \"missing\": \"mean\", \"precise\": true}",
      "{\"keep\": [\"label\"]}",
      "{\"keep\": [\"1\", \"2\"]}"};
  g_autoptr(json_t) keys = json_loads(choices[bytes->len % G_N_ELEMENTS(choices)], 0, NULL);
  if (strcmp(target, "any") != 0)
    set_text(keys, "format", target);
  g_autoptr(GError) error = NULL;
  g_autoptr(matrix) read = parse_data("input", bytes, keys, &error);
  check_matrix(read, error);
}

/* New rows for a saved map, from a file and in batches of two. */
static void fuzz_feed(const GString *bytes) {
  const preparation saved = {2, (char *[]){"a", "b", NULL}, (double[]){1, 2}, (double[]){0.5, 4},
                             .fills = (double[]){3, 5}};
  save("input.rows", bytes);
  g_autoptr(json_t) keys =
      json_pack("{s:s,s:s,s:o*}", "file", "input.rows", "missing", bytes->len % 2 ? "mean" : "drop",
                "keep", bytes->len % 3 ? NULL : json_pack("[s]", "1"));
  g_autoptr(GError) error = NULL;
  g_autoptr(feed) rows = feed_open(keys, &saved, 2, &error);
  int64_t last = -1;
  for (const matrix *batch; rows && (batch = feed_next(rows, &error));) {
    check_matrix(batch, error);
    g_assert(batch->data.dims == saved.dims);
    for (int64_t row = 0; row < batch->data.rows; last = batch->input_rows[row++])
      g_assert(batch->input_rows[row] > last);
  }
  g_assert(error || last >= 0);
}

static void fuzz_codebook(const GString *bytes) {
  save("input.wts", bytes);
  som_grid grid = {0};
  g_autoptr(GError) error = NULL;
  g_autoptr(matrix) read = wts_read("input.wts", &grid, &error);
  check_matrix(read, error);
  g_assert(!read || read->data.rows == (int64_t)grid.width * grid.height);
}

/* Beside the codebook of a real map, and on through the reader that follows it. */
static void fuzz_description(const GString *bytes) {
  save("map.json", bytes);
  g_autoptr(GError) error = NULL;
  g_autoptr(saved_map) map = saved_map_open("map", &error);
  g_assert(!map != !error);
  if (!map)
    return;
  g_autoptr(json_t) keys = json_pack("{s:s}", "file", "map.csv");
  json_object_update(keys, map->settings);
  g_autoptr(feed) rows = feed_open(keys, &map->prepared, 2, NULL);
  for (const matrix *batch; rows && (batch = feed_next(rows, NULL));)
    g_assert(batch->data.dims == map->prepared.dims);
}

static void fuzz_experiment(const GString *bytes) {
  save("input.yaml", bytes);
  g_autoptr(plan) planned = plan_new();
  g_autoptr(GError) error = NULL;
  bool ok = plan_add_file(planned, "input.yaml", false, &error);
  g_assert(ok == !error);
}

/* Beside the run.json of a real run, and on through the report that trusts the lines. */
static void fuzz_cells(const GString *bytes) {
  save("folder/cells.jsonl", bytes);
  g_autoptr(results) all = results_read((char *[]){"folder", NULL}, NULL);
  g_autoptr(GArray) page = all ? compose_page(all, &(card_options){0}, "report") : NULL;
  g_autoptr(GString) text = g_string_new("");
  if (page)
    write_markdown(text, page);
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
  (void)count;
  target = strrchr(**arguments, '-') + 1;
  g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  g_setenv("SOMBENCH_MEMORY", "2e7", TRUE);
  g_setenv("SOMBENCH_DATA", "none", TRUE);
  g_setenv("SOMBENCH_SYSTEM_DATA", "none", TRUE);
  g_setenv("PATH", "none", TRUE); /* no gnuplot */
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
  g_autoptr(GString) copy = g_string_new_len((const char *)bytes, (gssize)length);
  (strcmp(target, "wts") == 0           ? fuzz_codebook
   : strcmp(target, "feed") == 0        ? fuzz_feed
   : strcmp(target, "description") == 0 ? fuzz_description
   : strcmp(target, "yaml") == 0        ? fuzz_experiment
   : strcmp(target, "cells") == 0       ? fuzz_cells
                                        : fuzz_data)(copy);
  return 0;
}
