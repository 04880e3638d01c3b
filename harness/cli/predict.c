#include "harness/cli/commands.h"

#include "harness/base/csv_text.h"
#include "harness/base/meter.h"
#include "harness/base/temporary.h"
#include "harness/cli/flags.h"
#include "harness/data/feed.h"
#include "harness/experiment/keys.h"
#include "harness/results/params.h"
#include "harness/run/training.h"
#include "harness/train/draft.h"
#include "harness/train/lines.h"
#include "harness/train/map.h"
#include "harness/train/saved.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

enum { BATCH_ROWS = 1 << 17 };

static const option flags_of_predict[] = {
    {"out", OPTION_PATH,
     .help = "The CSV file to write, or - for standard output: row, node, x, y and distance."},
    {"keep", OPTION_TEXT, .help = "Columns to copy there, by name, 1-based position or range.",
     .list = true},
    {"variant", OPTION_TEXT,
     .help = "The batch variant that searches; by default the fastest way."},
    {"set", OPTION_TEXT, .help = "OPTION=VALUE for the variant. May be repeated.", .list = true},
    {"metric", OPTION_CHOICE, .help = "For a map that has no PREFIX.json.",
     .choices = SOM_METRIC_NAMES},
    {0}};

static const char *const own_columns[] = {"row", "node", "x", "y", "distance", NULL};

typedef struct {
  const matrix *rows;
  const placement *placed;
  int32_t width;
  guint kept;
} batch;

/* Words and numbers need no quotes. */
static void append_field(GString *out, const char *text, bool last) {
  const char *end = text;
  while (g_ascii_isalnum(*end) || *end == '_' || *end == '.')
    end++;
  double number = 0;
  if (*end && (strpbrk(text, ",\"\r\n") || !parse_number(text, &number)))
    append_csv_text(out, text, "");
  else
    g_string_append(out, text);
  g_string_append_c(out, last ? '\n' : ',');
}

/* A reader that takes columns by name would lose one of two that share a name. */
static void write_header(FILE *file, char **kept) {
  g_autoptr(GString) line = g_string_new("");
  g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (const char *const *own = own_columns; *own; own++) {
    append_field(line, *own, !own[1] && !(kept && *kept));
    g_hash_table_add(taken, g_strdup(*own));
  }
  for (; kept && *kept; kept++) {
    GString *name = g_string_new(*kept);
    while (g_hash_table_contains(taken, name->str))
      g_string_prepend(name, "input_");
    if (name->len > strlen(*kept))
      notice("the kept column \"%s\" is written as \"%s\", since its name is taken", *kept,
             name->str);
    append_field(line, name->str, !kept[1]);
    g_hash_table_add(taken, g_string_free(name, FALSE));
  }
  fputs(line->str, file);
}

static void append_row(GString *out, int64_t row, const void *context) {
  const batch *self = context;
  int32_t node = self->placed->nodes[row];
  if (node == NO_NODE)
    return;
  append_count(out, self->rows->input_rows[row], ',');
  append_count(out, node, ',');
  append_count(out, node % self->width, ',');
  append_count(out, node / self->width, ',');
  append_nine_digits(out, self->placed->distances[row], self->kept ? ',' : '\n');
  for (guint column = 0; column < self->kept; column++)
    append_field(out, matrix_text(self->rows, row, column), column + 1 == self->kept);
}

typedef struct {
  int64_t rows, empty;
  double distances;
  int write_error; /* an errno */
} totals;

static exit_code place_batches(feed *source, placer *finder, const placer_order *order, FILE *file,
                               totals *sum, GError **error) {
  char **kept = feed_kept_names(source);
  write_header(file, kept);
  for (const matrix *rows; !sum->write_error && (rows = feed_next(source, error));) {
    dataset data = {.matrix = (matrix *)rows, .about.checksum = "batch"};
    g_auto(placement) placed = {0};
    outcome ran = placer_place(finder, &data, false, &placed, error);
    if (ran != OUTCOME_OK)
      return ran == OUTCOME_SKIPPED ? EXIT_BAD_INPUT : EXIT_FAILED;
    g_autofree char *copy = training_data_folder(&data, order->scratch);
    remove_folder(copy);
    batch lines = {rows, &placed, settings_config(order->settings).grid.width,
                   kept ? g_strv_length(kept) : 0};
    write_lines(file, placed.rows, G_N_ELEMENTS(own_columns) + lines.kept, append_row, &lines);
    sum->write_error = ferror(file) || fflush(file) != 0 ? errno : 0;
    for (int64_t row = 0; row < placed.rows; row++)
      sum->distances += placed.nodes[row] == NO_NODE ? 0 : placed.distances[row];
    sum->rows += placed.rows - placed.empty;
    sum->empty += placed.empty;
    meter_share("row", rows->input_rows[placed.rows - 1] + 1, feed_progress(source));
  }
  return *error ? EXIT_BAD_INPUT : EXIT_FINE;
}

static bool is_standard_output(const char *path) {
  return strcmp(path, "-") == 0;
}

/* Once the file is whole, it is too late for Ctrl-C. */
static bool finish_file(draft *out, GError **error) {
  if (!draft_close(out, error))
    return false;
  handle_stop_signals(SIG_IGN, 0);
  return draft_put_in_place(out, error);
}

static exit_code predict(feed *source, const placer_order *order, const char *path,
                         GError **error) {
  g_autoptr(placer) finder = placer_new(*order, error);
  g_auto(draft) out = {0};
  bool piped = is_standard_output(path);
  if (!finder || (!piped && !draft_open(&out, path, error)))
    return EXIT_FAILED;
  totals sum = {0};
  meter_stage("placing rows");
  if (piped && isatty(STDOUT_FILENO))
    meter_stop();
  exit_code code = place_batches(source, finder, order, piped ? stdout : out.file, &sum, error);
  if (code != EXIT_FINE)
    return code;
  if (sum.write_error == EPIPE) /* a reader may stop early */
    return EXIT_FINE;
  if (sum.write_error) {
    fail(error, "%s: %s", piped ? "standard output" : path, g_strerror(sum.write_error));
    return EXIT_FAILED;
  }
  notice_empty_rows(sum.empty);
  if (!sum.rows) {
    fail(error, "the data has no row that can be placed");
    return EXIT_BAD_INPUT;
  }
  if (!piped && !finish_file(&out, error))
    return EXIT_FAILED;
  meter_stop();
  fprintf(piped ? stderr : stdout, "%" PRId64 " row%s placed on a %s map: QE %.6g%s%s\n", sum.rows,
          sum.rows == 1 ? "" : "s", text_at(order->settings, "map"),
          sum.distances / (double)sum.rows, piped ? "" : "; wrote ", piped ? "" : path);
  return EXIT_FINE;
}

/* The map's own keys, and those by which its new rows are read. */
static json_t *gather_settings(const json_t *flags, const saved_map *map, const char *source,
                               GError **error) {
  g_autoptr(json_t) settings = option_pick(reading_keys, flags);
  json_object_set(settings, "keep", member(flags, "keep"));
  json_object_update_missing(settings, map->settings);
  json_object_update_missing(settings, (json_t *)flags);
  json_object_set_new(settings, "dims", json_integer(map->prepared.dims));
  bool is_file = strcmp(dataset_key_for(source), "file") == 0;
  if (json_object_set_new(settings, is_file ? "file" : "dataset", json_string(source)) != 0) {
    fail(error, "the name of the data is not valid UTF-8");
    return NULL;
  }
  if (member(flags, "metric") && !text_is(settings, "metric", text_at(flags, "metric"))) {
    fail(error, "%s says that the map's metric is %s; leave out --metric", map->description_path,
         text_at(settings, "metric"));
    return NULL;
  }
  if (!map->described)
    notice(
        "%s has no description in %s.json, so columns go by position and are not scaled, and the "
        "metric is %s",
        map->weights_path, map->prefix, text_or(settings, "metric", "euclidean"));
  return g_steal_pointer(&settings);
}

static bool can_write(const char *path, const saved_map *map, const json_t *settings,
                      GError **error) {
  if (is_standard_output(path))
    return true;
  bool ok = map_has_file(map->prefix, path) || same_file(path, map->weights_path)
                ? fail(error, "%s is a file of the map; choose another name", path)
                : draft_is_possible(path, text_or(settings, "file", NULL), error);
  if (!ok)
    g_prefix_error(error, "--out: ");
  return ok;
}

exit_code command_predict(char ***arguments, GError **error) {
  g_autoptr(json_t) flags =
      parse_flags(arguments, "PREFIX DATA --out ROWS.csv",
                  TABLES(flags_of_predict, reading_keys, worker_flags), error);
  if (!flags)
    return EXIT_BAD_INPUT;
  if (g_strv_length(*arguments) != 3 || !member(flags, "out")) {
    fail(error, "usage: sombench predict PREFIX DATA --out ROWS.csv [--keep COLUMNS]");
    return EXIT_BAD_INPUT;
  }
  const char *name = (*arguments)[1], *data = (*arguments)[2], *path = text_at(flags, "out");
  placer_order order = {.assignments = member(flags, "set"), .keeps_distances = true};
  if (member(flags, "variant") &&
      !(order.required = variant_find(text_at(flags, "variant"), error)))
    return EXIT_BAD_INPUT;
  if (order.required && variant_is_external(order.required)) {
    fail(error, "--variant %s cannot place rows; name a built-in one", order.required->name);
    return EXIT_BAD_INPUT;
  }
  guard_exit_on_signals();
  meter_reading(name);
  g_autoptr(saved_map) map = saved_map_open(name, error);
  g_autoptr(json_t) settings = map ? gather_settings(flags, map, data, error) : NULL;
  if (!settings || !can_write(path, map, settings, error))
    return EXIT_BAD_INPUT;
  meter_reading(data);
  g_autoptr(feed) source = feed_open(settings, &map->prepared, BATCH_ROWS, error);
  g_autoptr(temporary_folder) scratch =
      source ? temporary_folder_new(g_get_tmp_dir(), error) : NULL;
  if (!scratch || !path_is_text(scratch->path, "set TMPDIR to another folder", error) ||
      !(order.workers = pool_from_flags(flags, error)))
    return EXIT_BAD_INPUT;
  order.settings = settings;
  order.codebook = &map->codebook->data;
  order.scratch = scratch->path;
  exit_code code = predict(source, &order, path, error);
  pool_free(order.workers);
  return code;
}
