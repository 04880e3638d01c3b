#include "harness/experiment/report_keys.h"

#include "harness/data/matrix.h"
#include "harness/results/outline.h"

#define QUANTITY_NAMES (quantity_names + 1)

const option selector_keys[] = {{"at", OPTION_TEXT, .list = true}, {0}};

const option view_keys[] = {
    {"title", OPTION_TEXT, .help = "The caption."},
    {"show", OPTION_CHOICE, "seconds", "The quantities.", .choices = QUANTITY_NAMES, .list = true},
    {"series", OPTION_TEXT, .help = "The columns to show, by label; all by default.", .list = true},
    {"at", OPTION_DICTIONARY, .help = "The points to show, as axis: values; all by default.",
     .members = TABLES(selector_keys)},
    {"down", OPTION_CHOICE, "points",
     "What the rows of a table, or the x axis, run over. `workers` are devices, ranks or threads.",
     .choices = VIEW_DIRECTION_NAMES},
    {"plot", OPTION_CHOICE, "lines", "A figure's kind. `nodes` draws maps over two-column data.",
     .choices = PLOT_KIND_NAMES},
    {0}};

const option board_keys[] = {
    {"title", OPTION_TEXT, "Leaderboard", .help = "The caption."},
    {"group", OPTION_TEXT,
     .help = "The groups whose points are its workloads; by default the first.", .list = true},
    {"show", OPTION_CHOICE, "epoch_seconds", "The quantities. The first sets the order.",
     .choices = QUANTITY_NAMES, .list = true},
    {"series", OPTION_TEXT, .help = "The columns to rank, by label; all by default.", .list = true},
    {0}};

static const option published_figure[] = {{"figure", OPTION_NUMBER, BETWEEN(0, 1e38)}, {0}};

const option published_keys[] = {
    {"label", OPTION_TEXT, .help = "The column's heading.", .required = true},
#define MEASURED(name, ...)                                                                        \
  {#name, OPTION_DICTIONARY, .help = "Figures by the name of their point.",                        \
   .members = TABLES(published_figure)},
#define DERIVED(...)
#include "harness/results/quantities.def"
#undef MEASURED
#undef DERIVED
    {"versus", OPTION_TEXT, .help = "The published column that its speedup is over."},
    {"workers", OPTION_INTEGER, NULL, "Its GPUs or ranks, for efficiency.", BETWEEN(1, 1e6)},
    {"single", OPTION_TEXT, .help = "The published column with one of them."},
    {"project_as", OPTION_TEXT,
     .help = "A column with `project` and as many workers. Adds a projection for the paper's "
             "hardware: an equal share of `single`, and that column's messages."},
    {0}};

const option published_job_keys[] = {
    {"label", OPTION_TEXT, .help = "The code and its hardware.", .required = true},
    {"seconds", OPTION_NUMBER, NULL, "Its time for the whole job.", BETWEEN(0, 1e38),
     .required = true},
    {"note", OPTION_TEXT, .help = "Its source, and what the time includes."},
    {0}};

const option cluster_keys[] = {
    {"rows", OPTION_INTEGER, NULL, "Of the whole job.", BETWEEN(1, MOST_ROWS), .required = true},
    {"ranks", OPTION_INTEGER, NULL, "A row of the table for each. A rank has one device.",
     BETWEEN(1, 65536), .list = true, .required = true},
    {"ranks_per_host", OPTION_INTEGER, NULL, "They share the two rates below.", BETWEEN(1, 65536),
     .required = true},
    {"storage_bandwidth", OPTION_NUMBER, NULL, "Bytes a second at which a host reads its rows.",
     BETWEEN(1, 1e15), .required = true},
    {"upload_bandwidth", OPTION_NUMBER, NULL,
     "Bytes a second that a host can upload to all its GPUs together.", BETWEEN(1, 1e15),
     .required = true},
    {"published", OPTION_SECTION, .help = "Others' times for the job. No ratio is taken to them.",
     .list = true, .members = TABLES(published_job_keys)},
    {0}};

const option why_keys[] = {
    {"text", OPTION_TEXT, .help = "The cause of the gap, or that it is unknown.", .required = true},
    {"machine", OPTION_TEXT, .required = true,
     .help = "It is printed only where the GPU's name, or else the CPU's, has this in it."},
    {"table", OPTION_TEXT, .help = "The group whose tables show it."},
    {0}};

const option claim_keys[] = {
    {"text", OPTION_TEXT, .help = "What is claimed.", .required = true},
    {"source", OPTION_TEXT, .help = "Where in the paper."},
    {"thesis", OPTION_FLAG,
     .help = "It carries the paper's thesis, and stands before those that do not."},
    {"published", OPTION_NUMBER, NULL,
     "The paper's figure. Without one, the claim is that the ratio is above 1.", BETWEEN(0, 1e38)},
    {"group", OPTION_TEXT,
     .help = "The groups that test it, each for itself; by default the first.", .list = true},
    {"ratio", OPTION_TEXT, .help = "Two columns: the first's figure over the second's.",
     .list = true},
    {"same", OPTION_TEXT, .help = "Two columns that have the same QE or TE, at every point.",
     .list = true},
    {"series", OPTION_TEXT,
     .help = "For QE, TE, a trend or a target: the first of these columns that has a figure.",
     .list = true},
    {"of", OPTION_CHOICE, "seconds", "The quantity, or one for each side of the ratio.",
     .choices = QUANTITY_NAMES, .list = true},
    {"at", OPTION_DICTIONARY, .help = "The points, as axis: values; all by default.",
     .members = TABLES(selector_keys)},
    {"take", OPTION_CHOICE, "median", "Which of the points' figures counts.",
     .choices = CLAIM_TAKE_NAMES},
    {"over", OPTION_DICTIONARY,
     .help = "Divide by the same ratio at these points, to test a trend.",
     .members = TABLES(selector_keys)},
    {"per", OPTION_INTEGER, "1", "Divide by this many workers, to test an efficiency.",
     BETWEEN(1, 1e6)},
    {"at_least", OPTION_NUMBER, NULL,
     "Makes it a target of your own, judged at each point: the least figure that meets it.",
     BETWEEN(0, 1e38)},
    {"at_most", OPTION_NUMBER, NULL, "Likewise, the greatest; times are in seconds.",
     BETWEEN(0, 1e38)},
    {"machine", OPTION_TEXT,
     .help = "A target applies only where the GPU's name, or else the CPU's, has this in it."},
    {"why", OPTION_SECTION, .help = "Why it was not reproduced, for each machine.", .list = true,
     .members = TABLES(why_keys)},
    {"not_run", OPTION_TEXT, .help = "Why the claim cannot be tested."},
    {0}};
