#include "harness/report/script.h"

/* In single quotes gnuplot runs no backquote, expands no macro and reads no escape. It misreads a
 * doubled quote beside another quote, so each quote is joined on as a string of its own. */
void script_quote(GString *script, const char *text) {
  g_string_append_c(script, '\'');
  for (; *text; text++)
    if (*text == '\'')
      g_string_append(script, "'.\"'\".'");
    else
      g_string_append_c(script, g_ascii_iscntrl(*text) ? ' ' : *text);
  g_string_append_c(script, '\'');
}
