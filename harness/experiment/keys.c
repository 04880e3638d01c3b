#include "harness/experiment/keys.h"

#include "harness/data/read.h"
#include "harness/experiment/report_keys.h"
#include "harness/experiment/variants.h"
#include "harness/results/outline.h"

#define BILLION 1e9
#define OVER_BUDGET "extrapolate|measure|skip"

/* These have no fallback, so that they enter a cell's identity only where they are given. */
#define READING_KEYS                                                                               \
  {"format", OPTION_CHOICE, .help = "The file's format. All but triplets are recognised.",         \
   .choices = DATA_FORMATS},                                                                       \
      {"encoding", OPTION_TEXT,                                                                    \
       .help = "The file's encoding if not UTF-8, such as UTF-16 or CP1252."},                     \
      {"header", OPTION_CHOICE,                                                                    \
       .help = "Whether a line names the columns; by default, one of words.",                      \
       .choices = "true|false"},                                                                   \
      {"decimal", OPTION_CHOICE,                                                                   \
       .help = "The decimal mark. With it, marks of thousands are read too.",                      \
       .choices = "point|comma"},                                                                  \
      {"columns", OPTION_TEXT,                                                                     \
       .help =                                                                                     \
           "The columns to use, by name, 1-based position or range; by default the numeric ones.", \
       .list = true},                                                                              \
      {"exclude", OPTION_TEXT, .help = "Columns to leave out, named in the same ways.",            \
       .list = true},                                                                              \
  {                                                                                                \
    "missing", OPTION_CHOICE,                                                                      \
        .help = "What a missing value does; by default its row is dropped. With `ignore`, the "    \
                "row's other columns count.",                                                      \
        .choices = "drop|mean|ignore|error"                                                        \
  }

const option reading_keys[] = {READING_KEYS, {0}};

const option dataset_keys[] = {
    {"name", OPTION_TEXT, .help = "A dataset of the catalogue."},
    {"file", OPTION_PATH, .help = "Your own data, gzipped or not; `-` is standard input."},
    READING_KEYS,
    {"rows", OPTION_INTEGER, .help = "Use the first rows only.", BETWEEN(1, MOST_ROWS)},
    {"dims", OPTION_INTEGER, .help = "Use the first columns only.", BETWEEN(1, MOST_COLUMNS)},
    {"scale", OPTION_CHOICE, "none",
     "Each column to [0, 1], to [-1, 1], or to mean 0 and sd 1. Makes sparse data dense.",
     .choices = "none|minmax|symmetric|zscore"},
    {"gaps", OPTION_NUMBER, NULL,
     "Make this share of the values missing, at random, to measure `missing: ignore`.",
     BETWEEN(0, 0.99)},
    {"data_seed", OPTION_INTEGER, "1", "Seeds generated data.", BETWEEN(0, 1e15)},
    {0}};

const option som_keys[] = {
    {"map", OPTION_MAP, "10x10", .help = "Nodes across and down; a `.wts` init brings its own."},
    {"grid", OPTION_CHOICE, "rect", "On hex, odd rows shift right by half a node.",
     .choices = SOM_GRID_NAMES},
    {"toroid", OPTION_FLAG, "false", .help = "Wrap both axes. On hex, the height must be even."},
    {"kernel", OPTION_CHOICE, "gaussian", "The neighbourhood function.",
     .choices = SOM_KERNEL_NAMES},
    {"width", OPTION_NUMBER, "1", "The Gaussian's width, in radii.", BETWEEN(1e-3, 1e3)},
    {"cutoff", OPTION_FLAG, "false", .help = "Zero the Gaussian outside the radius."},
    {"metric", OPTION_CHOICE, "euclidean",
     "The distance between rows and nodes. `cosine` scales both to unit length.",
     .choices = SOM_METRIC_NAMES},
    {"algorithm", OPTION_CHOICE, "batch", "How weights are updated.",
     .choices = SOM_ALGORITHM_NAMES},
    {"epochs", OPTION_INTEGER, "10", "Passes over the data.", BETWEEN(1, BILLION)},
    {"steps", OPTION_INTEGER, NULL, "Online steps, in place of `epochs`.", BETWEEN(1, 1e12)},
    {"radius", OPTION_PAIR, NULL,
     "First and last radius. By default, half the shorter side (at least 1) and 1.",
     BETWEEN(1e-3, 1e6)},
    {"rate", OPTION_PAIR, "0.4:0.01", "First and last learning rate; online only.", BETWEEN(0, 1)},
    {"decay", OPTION_CHOICE, "linear",
     "How radius and rate fall. `bell` is exponential in the square of the time.",
     .choices = SOM_DECAY_NAMES},
    {"stimuli", OPTION_INTEGER, "1", "Rows to a step; online only.", BETWEEN(1, SOM_MAX_STIMULI)},
    {"order", OPTION_CHOICE, "shuffle", "The order of rows; online only.",
     .choices = "shuffle|sequential"},
    {"init", OPTION_PATH, "sample", "The first codebook. A file is a `.wts`.",
     .choices = "sample|random|pca"},
    {"seed", OPTION_INTEGER, "1", "Seeds the first codebook and the order.", BETWEEN(0, 1e15)},
    {0}};

const option build_keys[] = {
    {"cflags", OPTION_SWITCHES, .help = "For the C compiler, in place of `-O2`."},
    {"nvccflags", OPTION_SWITCHES, .help = "For nvcc, in place of `-O2`."},
    {0}};

static const option dataset_axis[] = {{"dataset", OPTION_TEXT, .help = "Names from the catalogue."},
                                      {0}};

const option parallel_axes[] = {
    {"ranks", OPTION_INTEGER, NULL,
     "For each column that has this option and does not set it. Other columns are measured once.",
     BETWEEN(1, 65536)},
    {"threads", OPTION_INTEGER, NULL, "Likewise.", BETWEEN(1, 4096)},
    {0}};

static const option tied_keys[] = {
    {"label", OPTION_TEXT, .help = "Names the case in tables, in place of its values."}, {0}};

static const option sweep_keys[] = {
    {"tied", OPTION_SECTION,
     .help = "Cases whose settings move together. Each takes the sweep's other keys.", .list = true,
     .members = TABLES(tied_keys, dataset_axis, parallel_axes, dataset_keys, som_keys)},
    {0}};

static const option series_keys[] = {
    {"name", OPTION_TEXT,
     .help = "The variant. Its options stand beside this key; a list of "
             "values gives a column for each.",
     .required = true},
    {"label", OPTION_TEXT, .help = "The column's heading, and its name in claims."},
    {"som", OPTION_SECTION, .help = "Settings for this column alone.", .members = TABLES(som_keys)},
    {"build", OPTION_SECTION, .help = "Flags for this column alone.",
     .members = TABLES(build_keys)},
    {"repeats", OPTION_INTEGER, NULL, "For this column alone.", BETWEEN(0, 10000)},
    {"budget", OPTION_LIMIT, NULL, "For this column alone.", BETWEEN(1e-3, BILLION)},
    {"over_budget", OPTION_CHOICE, .help = "For this column alone.", .choices = OVER_BUDGET},
    {"whole_epochs", OPTION_FLAG,
     .help = "Extrapolate the time only from epochs over all the rows."},
    {"versus", OPTION_TEXT, .help = "The column that its speedup is over, if not the baseline."},
    {"project", OPTION_FLAG,
     .help = "Add a column projected from one shard's time; needs `network`."},
    {0}};

static const option reference_keys[] = {
    {"at", OPTION_DICTIONARY, .help = "The points that it is for; all by default.",
     .members = TABLES(selector_keys)},
    {"qe", OPTION_PAIR, NULL, "Mean and sd over seeds.", BETWEEN(0, 1e38)},
    {"te", OPTION_PAIR, NULL, "Mean and sd over seeds.", BETWEEN(0, 1)},
    {0}};

static const option network_keys[] = {
    {"latency", OPTION_NUMBER, NULL, "Seconds for a message between ranks.", BETWEEN(0, 10),
     .required = true},
    {"bandwidth", OPTION_NUMBER, NULL, "Bytes a second between ranks.", BETWEEN(1, 1e15),
     .required = true},
    {"host_bandwidth", OPTION_NUMBER, NULL,
     "Bytes a second at which a rank adds up its GPUs' sums; by default, `bandwidth`.",
     BETWEEN(1, 1e15)},
    {0}};

static const option rate_of_card[] = {{"float16_flops", OPTION_NUMBER, BETWEEN(1, 1e20)}, {0}};

const option group_keys[] = {
    {"dataset", OPTION_SECTION, .help = "What to train on.", .members = TABLES(dataset_keys),
     .shorthand = true},
    {"som", OPTION_SECTION, .help = "How to train.", .members = TABLES(som_keys)},
    {"sweep", OPTION_AXES,
     .help = "Lists of values for `dataset`, `ranks`, `threads`, or any dataset or som key. Every "
             "combination is a point.",
     .members = TABLES(sweep_keys, dataset_axis, parallel_axes, dataset_keys, som_keys)},
    {"variants", OPTION_SECTION, .help = "The columns; `serial` if there are none.", .list = true,
     .members = TABLES(series_keys), .shorthand = true, .more_members = variant_options_by_name},
    {"baseline", OPTION_TEXT, .help = "The column that speedups are over; by default the first."},
    {"build", OPTION_SECTION, .help = "Compiler flags for the variants.",
     .members = TABLES(build_keys)},
    {"repeats", OPTION_INTEGER, "5",
     "Timed runs of each cell, after its checked warm-up. With 0 it gives QE and TE alone.",
     BETWEEN(0, 10000)},
    {"budget", OPTION_LIMIT, "60", "Seconds that all of a cell's runs may take.",
     BETWEEN(1e-3, BILLION)},
    {"over_budget", OPTION_CHOICE, "extrapolate",
     "What a slower cell does. Where a table or a reference needs QE or TE, `extrapolate` means "
     "`measure`.",
     .choices = OVER_BUDGET},
    {"timeout", OPTION_NUMBER, NULL,
     "Seconds after which a run is stopped. By default, 120 plus ten times its estimate.",
     BETWEEN(1e-3, BILLION)},
    {"energy_windows", OPTION_INTEGER, "3",
     "The most windows of runs in which a cell's energy is counted. One gives no interval.",
     BETWEEN(1, 3)},
    {"float16_flops", OPTION_DICTIONARY,
     .help = "For `floor_share`: each card's operations a second in float16 products, by a part of "
             "its name. The longest part that fits counts.",
     .members = TABLES(rate_of_card)},
    {"reference", OPTION_SECTION, .help = "QE and TE that cells must reach.", .list = true,
     .members = TABLES(reference_keys)},
    {"scaling", OPTION_CHOICE, "strong", "With `weak`, `rows` counts the rows of each rank or GPU.",
     .choices = SCALING_NAMES},
    {"network", OPTION_SECTION, .help = "The links that a projection assumes.",
     .members = TABLES(network_keys)},
    {"cluster", OPTION_SECTION,
     .help = "Project a job on many ranks from one column's cells on fewer rows; needs `network`.",
     .members = TABLES(cluster_keys)},
    {"fitted", OPTION_FLAG,
     .help = "The protocol was fitted to the paper's figures: give no verdict."},
    {"ladder", OPTION_FLAG,
     .help = "The columns are rungs, one change each: a speedup is over the rung before."},
    {"cold", OPTION_FLAG,
     .help = "Make each timed run of a built-in variant once more, in a new process, for "
             "`cold_seconds`. Such cells are never extrapolated."},
    {"notes", OPTION_TEXT, .help = "Paragraphs to print above the tables.", .list = true},
    {"tables", OPTION_SECTION,
     .help = "By default: times, speedups, efficiency, quality and phases.", .list = true,
     .members = TABLES(view_keys)},
    {"figures", OPTION_SECTION, .help = "Plots. If `tables` is left out too, one of the times.",
     .list = true, .members = TABLES(view_keys)},
    {"published", OPTION_SECTION, .help = "The paper's own columns.", .list = true,
     .members = TABLES(published_keys)},
    {0}};

static const option profile_keys[] = {{"quick", OPTION_SECTION,
                                       .help = "Group keys to change under `--profile quick`.",
                                       .members = TABLES(group_keys)},
                                      {0}};

static const option group_heading_keys[] = {
    {"name", OPTION_TEXT, .help = "Its name in claims.", .required = true},
    {"title", OPTION_TEXT, .help = "Its heading in reports."},
    {0}};

static const option top_keys[] = {
    {"format", OPTION_INTEGER, NULL, "The version of this file's format.",
     BETWEEN(1, EXPERIMENT_FORMAT)},
    {"name", OPTION_TEXT, .help = "The experiment's name in results; by default the file's."},
    {"title", OPTION_TEXT, .help = "Its heading in reports."},
    {"citation", OPTION_TEXT,
     .help = "The paper's authors, title and venue, for a report's first screen."},
    {"paper", OPTION_TEXT, .help = "The paper that it reproduces, and that paper's hardware."},
    {"assumptions", OPTION_TEXT, .help = "What the paper leaves open, and the choice made.",
     .list = true},
    {"slips", OPTION_TEXT, .help = "Mistakes in the paper.", .list = true},
    {"claims", OPTION_SECTION, .help = "What the paper asserts.", .list = true,
     .members = TABLES(claim_keys)},
    {"leaderboard", OPTION_SECTION,
     .help = "Tables that rank the columns at each point of some groups.", .list = true,
     .members = TABLES(board_keys)},
    {"groups", OPTION_SECTION,
     .help = "Several sweeps in one file. Each starts from the group keys at the top.",
     .list = true, .members = TABLES(group_heading_keys, group_keys, profile_keys)},
    {0}};

const option experiment_schema = {"experiment", OPTION_SECTION,
                                  .members = TABLES(top_keys, group_keys, profile_keys)};

static void print_keys(FILE *stream, const char *heading, option_tables tables) {
  fprintf(stream, "\n## %s\n\n| key | takes | default | meaning |\n|---|---|---|---|\n", heading);
  for (; *tables; tables++)
    for (const option *key = *tables; key->name; key++) {
      g_autofree char *takes = option_describe(key);
      fprintf(stream, "| `%s` | %s%s | %s | %s |\n", key->name, key->list ? "a list, each " : "",
              takes,
              key->required   ? "required"
              : key->fallback ? key->fallback
                              : "",
              key->help);
    }
}

static void print_quantities(FILE *stream) {
  static const char *const directions[] = {
      [LOWER_IS_BETTER] = "lower", [HIGHER_IS_BETTER] = "higher", [NEITHER_IS_BETTER] = ""};
  fputs("\n## Quantities\n\n| name | shown as | better | meaning |\n|---|---|---|---|\n", stream);
  for (const quantity *const *what = all_quantities; *what; what++)
    fprintf(stream, "| `%s` | %s | %s | %s |\n", (*what)->name, (*what)->heading,
            directions[(*what)->better], (*what)->meaning);
}

void print_key_reference(FILE *stream) {
  fputs("# Keys\n\nThe output of `sombench help keys`. [experiments.md](experiments.md) shows them "
        "in use.\n",
        stream);
  print_keys(stream, "Top of the file", TABLES(top_keys));
  print_keys(stream, "Group keys, at the top or in a group", TABLES(group_keys, profile_keys));
  print_keys(stream, "`groups`", TABLES(group_heading_keys));
  print_keys(stream, "`dataset`", TABLES(dataset_keys));
  print_keys(stream, "`som`", TABLES(som_keys));
  print_keys(stream, "`sweep`", TABLES(dataset_axis, parallel_axes, sweep_keys));
  print_keys(stream, "`tied`", TABLES(tied_keys));
  print_keys(stream, "`variants`", TABLES(series_keys));
  for (const variant *const *entry = all_variants(); *entry; entry++) {
    g_autofree char *heading = g_strdup_printf("Options of `%s`", (*entry)->name);
    if (variant_options(*entry)->name)
      print_keys(stream, heading, TABLES(variant_options(*entry)));
  }
  print_keys(stream, "`build`", TABLES(build_keys));
  print_keys(stream, "`reference`", TABLES(reference_keys));
  print_keys(stream, "`network`", TABLES(network_keys));
  print_keys(stream, "`cluster`", TABLES(cluster_keys));
  print_keys(stream, "`published`, in `cluster`", TABLES(published_job_keys));
  print_keys(stream, "`tables` and `figures`", TABLES(view_keys));
  print_keys(stream, "`leaderboard`", TABLES(board_keys));
  print_keys(stream, "`published`", TABLES(published_keys));
  print_keys(stream, "`claims`", TABLES(claim_keys));
  print_keys(stream, "`why`", TABLES(why_keys));
  print_quantities(stream);
}
