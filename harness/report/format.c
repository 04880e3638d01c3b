#include "harness/report/format.h"

static const struct {
  mark bit;
  const char *letter, *word, *meaning;
} mark_styles[] = {
    {MARK_EXTRAPOLATED, "e", "extrapolated", "extrapolated from part of the run"},
    {MARK_PROJECTED, "p", "projected", "projected by a model, and not measured"},
    {MARK_SHARED_GPU, "s", "shared GPU", "ranks shared a GPU"},
    {MARK_OVERSUBSCRIBED, "o", "oversubscribed", "more ranks or threads than cores"},
    {MARK_IMPRECISE, "i", "imprecise",
     "imprecise: over 1% of the rows checked were near, but not at, their best node"},
    {MARK_SAMPLED, "r", "sampled rows", "on a fixed sample of rows"},
    {MARK_THROTTLED, "t", "throttled", "the GPU reported a throttle reason"},
    {MARK_SLOWED, "w", "slowed by profiling",
     "the phases add up to over 1.25 times the timed run, so taking them slowed it"},
    {MARK_UNVERIFIED, "u", "unverified",
     "unverified: the program gives no steps to check, so only its final map can be judged"},
    {MARK_SUSPECT, "?", "suspect",
     "suspect: the harness's own clock or a verified run contradicts it, so it gets no verdict"},
    {MARK_STALE, "x", "stale", "stale: the code or the method has changed since it was measured"},
    {MARK_CONDITIONS, "c", "conditions differ",
     "its cells were measured under different conditions"},
    {MARK_PARTITION, "g", "partition",
     "on partitions of a card, which share its memory, cache and link to the host"},
    {MARK_SOFTWARE, "z", "software renderer", "a GPU's method, run by the CPU"},
    {MARK_POOLED, "m", "pooled runs", "pooled from several runs, whose drift is in its interval"}};

static char *with_digits(double value, int digits) {
  double size = fabs(value);
  if (size > 0 && (size < 1e-5 || size >= 1e9))
    return g_strdup_printf("%.*e", digits - 1, value);
  int whole = size > 0 ? (int)floor(log10(size * (1 + 0.5 * pow(10, -digits)))) + 1 : digits;
  return g_strdup_printf("%.*f", MAX(digits - whole, 0), value);
}

static bool has_two_digits(figure of, const quantity *what) {
  return what->digits && of.marks & MARK_EXTRAPOLATED;
}

static double to_two_digits(double value) {
  char rounded[G_ASCII_DTOSTR_BUF_SIZE];
  return g_ascii_strtod(g_ascii_formatd(rounded, sizeof rounded, "%.1e", value), NULL);
}

char *format_value(figure of, const quantity *what) {
  if (of.absent)
    return g_strdup(of.failed ? "failed" : of.cell ? "unavailable" : "–");
  double value = quantity_shown(what, of.estimate.value);
  if (of.kind < COLUMN_MEASURED && what->derivation == NOT_DERIVED)
    return g_strdup_printf("%.10g", value);
  if (has_two_digits(of, what))
    return with_digits(to_two_digits(value), 2);
  return what->digits ? with_digits(value, what->digits)
                      : g_strdup_printf("%.*f", what->decimals, value);
}

char *format_error(figure of, const quantity *what) {
  if (of.absent)
    return g_strdup("");
  if (!isnan(of.spread))
    return g_strdup_printf("±%.2g", of.spread);
  double factor = estimate_factor(of.estimate), value = quantity_shown(what, of.estimate.value);
  /* About the rounded figure, it must still cover the true interval: 1.149 ±0.3% is 1.1 ±5%. */
  if (has_two_digits(of, what) && value > 0)
    factor *= exp(fabs(log(to_two_digits(value) / value)));
  double percent = 100 * (factor - 1);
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

char *format_data(const cell_data *data) {
  if (!data)
    return g_strdup("");
  return g_strdup_printf("%s (%s, %s)", data->name, data->real ? "real" : "stand-in",
                         data_form_name(data->form));
}

const char *as_argument(const char *name) {
  g_autofree char *quoted = g_shell_quote(name);
  return g_regex_match_simple("\\A[-\\w./]+\\z", name, 0, 0) ? name : intern(quoted);
}

void append_part(GString *list, const char *separator, const char *part) {
  if (*part)
    append_item(list, separator, part);
}
