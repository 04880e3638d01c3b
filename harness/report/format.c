#include "harness/report/format.h"

#define WHOLE_RUN "from the data in host memory to the codebook back in host memory"
#define ON_DEVICE "start with the data already on the device"
#define PHASES                                                                                     \
  "Phases are seconds over the whole run; those of its steps are scaled up from short, separate "  \
  "runs."
#define SHARES                                                                                     \
  "Shares set the bytes or operations that the papers' method must at least get through against "  \
  "the "                                                                                           \
  "card's measured ceiling, over times that " ON_DEVICE "."

static const metric_style styles[] = {
    {"seconds", "seconds", "seconds", "Seconds run " WHOLE_RUN ".", 1, true},
    {"train_seconds", "training seconds", "seconds", "Training seconds " ON_DEVICE ".", 1, true},
    {"epoch_seconds", "ms an epoch", "ms",
     "Times for an epoch are means over runs that " ON_DEVICE ".", 1e3, true},
    {"speedup", "speedup", "speedup", "Speedups use times " WHOLE_RUN ".", 1, true},
    {"train_speedup", "training speedup", "speedup", "Speedups use times that " ON_DEVICE ".", 1,
     true},
    {"search_speedup", "search speedup", "speedup",
     "Search speedups use the distance and BMU phases alone.", 1, true},
    {"efficiency", "efficiency", "",
     "Efficiency is T1 / (n Tn), or T1 / Tn where the rows grow with n, of times " WHOLE_RUN ".", 1,
     false},
    {"projection_error", "projected / measured", "", "The ratio is of times " WHOLE_RUN ".", 1,
     false},
    {"gain", "gain", "gain",
     "A gain is the first machine's time over this one's; both " ON_DEVICE
     ". Its interval leaves out the drift between runs made apart.",
     1, false},
    {"bandwidth_share", "% of bandwidth", "%", SHARES, 100, false},
    {"arithmetic_share", "% of arithmetic", "%", SHARES, 100, false},
    {"read_share", "% of one read", "%",
     "The share of one read is the time that the card takes, at its measured bandwidth, to read "
     "the data and the codebook once, over the time of an epoch. It passes 100% where rows are "
     "skipped or stay in cache.",
     100, true},
    {"search_share", "% of a full search", "%",
     "The share of a full search is the time that the card takes, at its measured float32 rate, to "
     "multiply every stored value by every node, over the time of an epoch. It counts work whether "
     "or not it was done, so pruning and tensor cores take it past 100%.",
     100, true},
    {"host_memory", "host MB", "MB",
     "Host memory is the worker's peak resident set, with the data.", 1e-6, true},
    {"device_memory", "device MB", "MB",
     "Device memory is what the variant allocated, with the data.", 1e-6, true},
    {"qe", "QE", "", "QE is the mean distance from a row to its best node.", 1, false},
    {"te", "TE", "", "TE is the share of rows whose best two nodes are not adjacent.", 1, false},
    {"upload", "upload", "seconds", PHASES, 1, true},
    {"prepare", "prepare", "seconds", PHASES, 1, true},
    {"distance", "distance", "seconds", PHASES, 1, true},
    {"bmu", "BMU", "seconds", PHASES, 1, true},
    {"search", "search", "seconds", PHASES, 1, true},
    {"update", "update", "seconds", PHASES, 1, true},
    {"computation", "computation", "seconds", PHASES, 1, true},
    {"communication", "communication", "seconds", PHASES, 1, true},
    {"download", "download", "seconds", PHASES, 1, true},
    {NULL, "ratio", "", "", 1, false}};

static const struct {
  mark bit;
  const char *letter, *word, *meaning;
} mark_styles[] = {
    {MARK_EXTRAPOLATED, "e", "extrapolated", "extrapolated from part of the run"},
    {MARK_PROJECTED, "p", "projected",
     "projected from one shard's time and a model of the network"},
    {MARK_SHARED_GPU, "s", "shared GPU", "ranks shared a GPU"},
    {MARK_OVERSUBSCRIBED, "o", "oversubscribed", "more ranks or threads than cores"},
    {MARK_IMPRECISE, "i", "imprecise",
     "imprecise: over 1% of the rows checked were near, but not at, their best node"},
    {MARK_SAMPLED, "r", "sampled rows", "on a fixed sample of rows"},
    {MARK_THROTTLED, "t", "throttled", "the GPU reported a throttle reason"},
    {MARK_SLOWED, "w", "slowed by profiling",
     "the phases add up to over 1.25 times the timed run, so taking them slowed it"},
    {MARK_UNVERIFIED, "u", "unverified",
     "unverified: the program gives no steps to check, so only its final map was judged"}};

const metric_style *style_of(const char *metric) {
  const metric_style *style = styles;
  while (style->name && strcmp(style->name, metric) != 0)
    style++;
  return style;
}

static char *with_digits(double value, int digits) {
  double size = fabs(value);
  if (size > 0 && (size < 1e-5 || size >= 1e9))
    return g_strdup_printf("%.*e", digits - 1, value);
  int whole = size > 0 ? (int)floor(log10(size * (1 + 0.5 * pow(10, -digits)))) + 1 : digits;
  return g_strdup_printf("%.*f", MAX(digits - whole, 0), value);
}

char *format_value(figure of, const char *metric) {
  if (of.absent)
    return g_strdup(of.failed ? "failed" : "–");
  double value = of.estimate.value * style_of(metric)->factor;
  bool derived = g_str_has_suffix(metric, "speedup") || strcmp(metric, "efficiency") == 0;
  if (of.kind < COLUMN_MEASURED && !derived)
    return g_strdup_printf("%.10g", value);
  if (strcmp(metric, "te") == 0)
    return g_strdup_printf("%.3f", value);
  if (strcmp(metric, "efficiency") == 0)
    return g_strdup_printf("%.2f", value);
  return with_digits(value, strcmp(metric, "qe") == 0 ? 4 : 3);
}

char *format_error(figure of) {
  if (of.absent)
    return g_strdup("");
  if (!isnan(of.spread))
    return g_strdup_printf("±%.2g", of.spread);
  double factor = estimate_factor(of.estimate), percent = 100 * (factor - 1);
  if (isnan(factor))
    return g_strdup("");
  if (percent > 30)
    return g_strdup_printf("×/÷%.*f", factor < 10, factor);
  return percent <= 0.9 ? g_strdup_printf("±%.1f%%", fmax(ceil(10 * percent), 1) / 10)
                        : g_strdup_printf("±%.0f%%", ceil(percent));
}

char *format_marks(unsigned marks) {
  GString *text = g_string_new("");
  for (size_t index = 0; index < G_N_ELEMENTS(mark_styles); index++)
    if (marks & mark_styles[index].bit)
      g_string_append(text, mark_styles[index].letter);
  return g_string_free(text, FALSE);
}

char *format_mark_words(unsigned marks) {
  GString *text = g_string_new("");
  for (size_t index = 0; index < G_N_ELEMENTS(mark_styles); index++)
    if (marks & mark_styles[index].bit)
      append_item(text, ", ", mark_styles[index].word);
  return g_string_free(text, FALSE);
}

char *format_legend(unsigned marks) {
  GString *text = g_string_new("");
  for (size_t index = 0; index < G_N_ELEMENTS(mark_styles); index++)
    if (marks & mark_styles[index].bit)
      g_string_append_printf(text, "%s%s: %s.", text->len ? " " : "", mark_styles[index].letter,
                             mark_styles[index].meaning);
  return g_string_free(text, FALSE);
}

char *format_data(const json_t *data) {
  if (!data)
    return g_strdup("");
  return g_strdup_printf("%s (%s, %s)", text_at(data, "name"),
                         flag_at(data, "real") ? "real" : "stand-in", text_at(data, "form"));
}
