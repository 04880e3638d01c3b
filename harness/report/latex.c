#include "harness/report/writers.h"

enum { MOST_COLUMNS = 10, LONGEST_UNWRAPPED = 14 };

static void append_text(GString *out, const char *before, const char *text, const char *after) {
  static const char *const spelled[][2] = {{"\\", "\\textbackslash{}"},
                                           {"~", "\\textasciitilde{}"},
                                           {"^", "\\textasciicircum{}"},
                                           {"<", "\\textless{}"},
                                           {">", "\\textgreater{}"},
                                           {"|", "\\textbar{}"},
                                           {"[", "{[}"},
                                           {"]", "{]}"},
                                           {"*", "{*}"},
                                           {"--", "-{}-"},
                                           {"±", "$\\pm$"},
                                           {"×", "$\\times$"},
                                           {"÷", "$\\div$"},
                                           {"–", "--"}};
  g_string_append(out, before);
  while (*text) {
    size_t match = 0;
    while (match < G_N_ELEMENTS(spelled) && !g_str_has_prefix(text, spelled[match][0]))
      match++;
    if (match < G_N_ELEMENTS(spelled)) {
      g_string_append(out, spelled[match][1]);
      text += strlen(spelled[match][0]);
    } else {
      g_string_append_printf(out, "%s%c", strchr("&%$#_{}", *text) ? "\\" : "", *text);
      text++;
    }
  }
  g_string_append(out, after);
}

static void append_bands(GString *out, const table *shown, guint first, guint end) {
  g_autoptr(GString) rules = g_string_new("");
  for (guint index = first, span; index < end; index += span) {
    span = table_band_span(shown, index, end);
    g_string_append_printf(out, " & \\multicolumn{%u}{c}", span);
    append_text(out, "{", table_column_at(shown, index)->band, "}");
    g_string_append_printf(rules, "\\cmidrule(lr){%u-%u}", index - first + 2,
                           index - first + span + 1);
  }
  g_string_append_printf(out, " \\\\\n%s\n", rules->str);
}

/* The first column, and those from `first` to `end`. */
static void append_body(GString *out, const table *shown, guint first, guint end,
                        const char *after_head) {
  g_string_append(out, "\\toprule\n");
  if (table_has_bands(shown))
    append_bands(out, shown, first, end);
  for (guint index = 0; index < end; index = index ? index + 1 : first)
    append_text(out, index ? " & " : "", table_column_at(shown, index)->heading, "");
  g_string_append_printf(out, " \\\\\n\\midrule%s\n", after_head);
  for (guint row = 0; row < table_rows(shown); row++) {
    for (guint index = 0; index < end; index = index ? index + 1 : first) {
      const table_cell *cell = table_cell_at(shown, row, index);
      append_text(out, index ? " & " : "", cell->text, "");
      if (*cell->marks)
        append_text(out, "\\textsuperscript{", cell->marks, "}");
      if (*cell->error)
        append_text(out, "\\,{\\scriptsize ", cell->error, "}");
    }
    g_string_append(out, " \\\\\n");
  }
  g_string_append(out, "\\bottomrule\n");
}

static size_t longest_text(const table *shown, guint index) {
  size_t longest = 0;
  for (guint row = 0; row < table_rows(shown); row++)
    longest = MAX(longest, strlen(table_cell_at(shown, row, index)->text));
  return longest;
}

/* Prose wraps, in columns that share half the line by their length, and may cross pages. */
static void append_prose_table(GString *out, const table *shown) {
  double total = 0;
  for (guint index = 0; index < shown->columns->len; index++)
    total += longest_text(shown, index) > LONGEST_UNWRAPPED
                 ? sqrt((double)longest_text(shown, index))
                 : 0;
  g_string_append(out, "{\\footnotesize\\setlength{\\tabcolsep}{3pt}\n\\begin{longtable}{");
  for (guint index = 0; index < shown->columns->len; index++) {
    size_t longest = longest_text(shown, index);
    if (longest > LONGEST_UNWRAPPED)
      g_string_append_printf(out, ">{\\raggedright\\arraybackslash}p{%.2f\\linewidth}",
                             0.62 * sqrt((double)longest) / total);
    else
      g_string_append_c(out, table_column_at(shown, index)->numeric ? 'r' : 'l');
  }
  append_text(out, "}\n\\caption{", shown->title, "}\\\\\n");
  append_body(out, shown, 1, shown->columns->len, "\\endfirsthead");
  g_autofree char *notes = table_notes(shown);
  append_text(out, "\\end{longtable}\n\\noindent ", notes, "\\par}\n");
}

/* A wide table is cut between bands where it can be. */
static guint part_end(const table *shown, guint first) {
  guint count = shown->columns->len,
        end = first + table_band_span(shown, first, MIN(first + MOST_COLUMNS, count));
  while (end < count && end + table_band_span(shown, end, count) <= first + MOST_COLUMNS)
    end += table_band_span(shown, end, count);
  return end;
}

static void append_number_table(GString *out, const table *shown) {
  guint count = shown->columns->len;
  append_text(out, "\\begin{table}[htbp]\n\\centering\\small\n\\caption{", shown->title, "}\n");
  for (guint first = 1, end; first < count; first = end) {
    end = part_end(shown, first);
    g_string_append_printf(
        out,
        "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%%\n"
        "\\begin{tabular}{l*{%u}{r}}\n",
        end - first);
    append_body(out, shown, first, end, "");
    g_string_append(out, "\\end{tabular}}\\par\\medskip\n");
  }
  g_autofree char *notes = table_notes(shown);
  append_text(out, "\\parbox{\\linewidth}{\\footnotesize ", notes, "}\n\\end{table}\n");
}

void write_latex_table(GString *out, const table *shown) {
  g_string_append(out, "% Needs the packages array, booktabs, graphicx and longtable.\n");
  if (table_column_at(shown, shown->columns->len - 1)->numeric)
    append_number_table(out, shown);
  else
    append_prose_table(out, shown);
}

static void append_block(GString *out, const GArray *page, guint index) {
  static const char *const headings[] = {"", "\\section*{", "\\clearpage\\section*{",
                                         "\\subsection*{"};
  const block *item = page_block(page, index);
  if (item->kind == BLOCK_TABLE) {
    g_string_append_printf(out, "\\input{tables/%s}\n", item->table->id);
  } else if (item->kind == BLOCK_FIGURE) {
    g_autofree char *notes = table_notes(item->table);
    g_string_append_printf(
        out,
        "\\begin{figure}[htbp]\n\\centering\\includegraphics[width=.8\\linewidth,"
        "height=.35\\textheight,keepaspectratio]{figures/%s}\n",
        item->table->id);
    append_text(out, "\\caption{", item->table->title, "}\n");
    append_text(out, "\\parbox{\\linewidth}{\\footnotesize ", notes, "}\n\\end{figure}\n");
  } else if (item->kind == BLOCK_ITEM) {
    g_string_append(out, page_is_item(page, index - 1) ? "" : "\\begin{itemize}\n");
    append_text(out, "\\item ", item->text,
                page_is_item(page, index + 1) ? "\n" : "\n\\end{itemize}\n");
  } else {
    append_text(out, headings[item->level], item->text, item->level ? "}\n" : "\n\n");
  }
}

void write_latex(GString *out, const GArray *page) {
  g_string_append(
      out, "\\documentclass{article}\n\\usepackage[margin=2cm]{geometry}\n"
           "\\usepackage{array,booktabs,caption,graphicx,longtable}\n"
           "% Titles carry the papers' own numbers, and tables stay where the text has them.\n"
           "\\captionsetup{labelformat=empty,font=bf}\n"
           "\\renewenvironment{table}[1][]{\\par\\bigskip\\noindent\\minipage{\\linewidth}"
           "\\captionsetup{type=table}}{\\endminipage\\par}\n"
           "\\renewenvironment{figure}[1][]{\\par\\bigskip\\noindent\\minipage{\\linewidth}"
           "\\captionsetup{type=figure}}{\\endminipage\\par}\n"
           "\\begin{document}\n\\sloppy\n");
  for (guint index = 0; index < page->len; index++)
    append_block(out, page, index);
  g_string_append(out, "\\end{document}\n");
}
