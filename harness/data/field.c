#include "harness/data/field.h"

#include <math.h>

enum { LONGEST_NUMBER = 64, QUOTED_BYTES = 40 };
#define DIGITS "0123456789"

static bool is_missing(const char *text) {
  static const char *const words[] = {"",     "na",   "n/a",  "nan", "-nan", "null",
                                      "none", "#n/a", "<na>", "?",   "-",    "."};
  for (size_t index = 0; index < G_N_ELEMENTS(words); index++)
    if (g_ascii_strcasecmp(text, words[index]) == 0)
      return true;
  return false;
}

static bool read_plain(const char *text, double *number) {
  char *end = NULL;
  *number = g_ascii_strtod(text, &end);
  return end != text && !*end && !isnan(*number) && !strpbrk(text, "xX");
}

/* Copies `text` without its marks of thousands, which must stand every three digits. */
static bool ungroup(const char *text, char decimal, char *plain) {
  size_t sign = *text == '-' || *text == '+', lead = strspn(text + sign, DIGITS);
  memcpy(plain, text, sign + lead);
  const char *rest = text + sign + lead, mark = *rest;
  plain += sign + lead;
  if (lead < 1 || lead > 3 || text[sign] == '0' || !mark || mark == decimal ||
      !strchr(".,' ", mark))
    return false;
  for (; *rest == mark && strspn(rest + 1, DIGITS) == 3; rest += 4, plain += 3)
    memcpy(plain, rest + 1, 3);
  memcpy(plain, rest, strlen(rest) + 1);
  return !*rest || *rest == decimal;
}

static bool read_with_mark(const char *text, char decimal, bool grouped, double *number) {
  char plain[LONGEST_NUMBER];
  if (!grouped)
    g_strlcpy(plain, text, sizeof plain);
  else if (!ungroup(text, decimal, plain))
    return false;
  return !strchr(plain, decimal == '.' ? ',' : '.') &&
         read_plain(g_strdelimit(plain, ",", '.'), number);
}

/* Whether the text's one mark has one to three digits before it, and exactly three after. */
static bool is_doubtful(const char *text, const char *mark) {
  text += *text == '-' || *text == '+';
  return mark > text && mark - text <= 3 && *text != '0' && strspn(mark + 1, DIGITS) == 3 &&
         !mark[4];
}

static field number_field(const char *text, double number, bool grouped) {
  if (!isfinite((float)number))
    return (field){FIELD_INFINITE, NOTATION_PLAIN, NAN};
  const char *mark = strpbrk(text, ".,");
  notation written = grouped        ? NOTATION_THOUSANDS
                     : !mark        ? NOTATION_PLAIN
                     : *mark == '.' ? NOTATION_POINT + is_doubtful(text, mark)
                                    : NOTATION_COMMA + is_doubtful(text, mark);
  return (field){FIELD_NUMBER, written, (float)number};
}

field field_read(const char *text, char decimal) {
  double number = 0;
  if (decimal != ',' && read_plain(text, &number))
    return number_field(text, number, false);
  if (is_missing(text))
    return (field){FIELD_MISSING, NOTATION_PLAIN, NAN};
  field word = {FIELD_WORD, NOTATION_PLAIN, NAN};
  if (strlen(text) >= LONGEST_NUMBER || (g_ascii_isalpha(*text) && g_ascii_tolower(*text) != 'i'))
    return word;
  /* The minus sign and the no-break spaces of typeset numbers. */
  g_autoptr(GString) typed = g_string_new(text);
  g_string_replace(typed, "\u2212", "-", 0);
  g_string_replace(typed, "\u00a0", " ", 0);
  g_string_replace(typed, "\u202f", " ", 0);
  text = g_strstrip(typed->str);
  for (int grouped = 0; grouped < 2; grouped++)
    for (const char *mark = ".,"; *mark; mark++)
      if ((!decimal || decimal == *mark) && read_with_mark(text, *mark, grouped, &number))
        return number_field(text, number, grouped);
  return word;
}

bool field_read_count(const char *text, int64_t most, int64_t *count) {
  double number = 0;
  bool ok =
      read_plain(text, &number) && number >= 0 && number <= (double)most && number == floor(number);
  *count = ok ? (int64_t)number : 0;
  return ok;
}

char *field_quote(const char *text) {
  size_t length = strnlen(text, QUOTED_BYTES);
  g_autofree char *start = g_utf8_make_valid(text, (gssize)length);
  GString *quoted = g_string_new("\"");
  for (const char *letter = start; *letter; letter = g_utf8_next_char(letter)) {
    gunichar code = g_utf8_get_char(letter);
    g_string_append_unichar(quoted, g_unichar_iscntrl(code) ? ' ' : code);
  }
  return g_string_free(g_string_append(quoted, text[length] ? "...\"" : "\""), FALSE);
}
