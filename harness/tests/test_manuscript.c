/* Excerpts for a paper: the command, regions in LaTeX, and whether they compile. */
#include "harness/tests/folders.h"

#include "harness/report/latex_text.h"

#define EXPERIMENT                                                                                 \
  "dataset: iris\nsweep: {rows: [50, 100, 150]}\nvariants: [serial, cublas]\n"                     \
  "tables: [{show: seconds}, {title: 'Table 9: gains', show: speedup}]\nclaims:\n"                 \
  "- {text: first, source: S, published: 8, ratio: [serial, cublas]}\n"                            \
  "- {text: second, source: S, ratio: [cublas, serial]}\n"                                         \
  "- {text: third, source: S, not_run: no data}\n"
#define ARTICLE                                                                                    \
  "\\documentclass[twocolumn]{article}\n\\usepackage{array,booktabs,graphicx}\n"                   \
  "\\begin{document}\nText.\n"

static void eight_times(json_t *line) {
  bool serial = text_is(line, "variant", "serial");
  set_seconds(line, (double)integer_at(member(line, "params"), "rows") / (serial ? 10 : 80));
  json_object_set(line, "imprecise", json_boolean(!serial));
}

static const char *excerpt(const char *flags, const char *file) {
  assert_exit(sombench("excerpt out %s --out %s", flags, file), 0);
  return read_file(file);
}

static bool installed(const char *program) {
  return keep(g_find_program_in_path(program)) != NULL;
}

static void a_table_is_cut_to_rows_and_columns(void **state) {
  (void)state;
  make_folder_of("out", EXPERIMENT, eight_times);
  const char *wanted = "\"rows\",\"measured: serial\"\n\"50\",5\n\"150\",15\n";
  assert_string_equal(excerpt("--series serial --at rows=50,150", "t.csv"), wanted);
  assert_string_equal(excerpt("--columns serial --rows 50,150", "t.csv"), wanted);
  assert_string_equal(excerpt("--columns 'measured: serial' --rows 50 --rows 150", "t.csv"),
                      wanted);
  assert_contains(excerpt("--columns cublas", "t.md"), "i: imprecise");
  assert_lacks(excerpt("--columns serial", "t.md"), "imprecise");
  assert_lacks(excerpt("--no-legend", "t.md"), "medians");
  assert_contains(excerpt("--table claims --columns claim,verdict --matching first", "t.md"),
                  "| claim | verdict |\n|---|---|\n| first | reproduced |\n");
  const char *latex = excerpt("--series serial --label tab:mine --title 'A & B'", "sub/t.tex");
  assert_contains(latex, "\\begin{table}[tbp]");
  assert_contains(latex, "\\caption{A \\& B}\\label{tab:mine}");
  assert_contains(latex, "\n100 & 10.0 & \\,{\\scriptsize $\\pm$0.3\\%} \\\\\n");
}

static void on_another_cpu(json_t *line) {
  set_text(member(line, "provenance"), "cpu", "B");
}

static void rows_of_two_machines_keep_their_names(void **state) {
  (void)state;
  make_folder_of("out", EXPERIMENT, eight_times);
  make_folder_of("b", EXPERIMENT, on_another_cpu);
  assert_contains(excerpt("b --table claims --columns claim,verdict --matching first", "t.md"),
                  "| first | A | reproduced |\n| first | B | not reproduced |\n");
}

static void cells_that_are_left_out_get_a_notice(void **state) {
  (void)state;
  make_folder_of("out", EXPERIMENT, eight_times);
  make_folder_of("b", "dataset: iris\nsweep: {rows: [60]}\nvariants: serial\n", on_another_cpu);
  write_file("p.tex",
             "% sombench: results: [out, b]\n% end\n% sombench: results: [out, b]\n% end\n");
  static const char *const commands[] = {"excerpt out b", "excerpt out b --list",
                                         "report --refresh p.tex"};
  for (size_t index = 0; index < G_N_ELEMENTS(commands); index++) {
    const char *said = sombench("%s", commands[index]).err;
    assert_contains(said, "b ran another version of e. 1 of its cells");
    assert_lacks(strstr(said, "another version") + 1, "another version");
  }
}

static void a_stored_view_is_a_starting_point(void **state) {
  (void)state;
  make_folder_of("out", EXPERIMENT, eight_times);
  assert_contains(sombench("excerpt out --list").out,
                  "--experiment e --group e --view table-2  # Table 9: gains\n");
  assert_contains(sombench("excerpt out --list").out, "--experiment e --table claims  # Claims\n");
  const char *latex = excerpt("--view table-2 --at rows=100", "t.tex");
  assert_contains(latex, "\\caption{Gains}\\label{tab:e-e-table-2}");
  assert_contains(latex, "\\midrule\n100 & 8.00 & ");
  assert_lacks(latex, "150");
}

static void bad_flags_are_named_and_cost_no_file(void **state) {
  (void)state;
  make_folder_of("out", EXPERIMENT, eight_times);
  write_file("paper.tex", ARTICLE);
  write_file("README.md", "![logo](logo.png)\n");
  static const char *const cases[][2] = {
      {"", "name a result folder"},
      {"out --out paper.tex", "paper.tex holds something other than an excerpt"},
      {"out --out README.md", "README.md holds something other than an excerpt"},
      {"out --table card-roofline --figure r.svg", "the results have no numbers for this table"},
      {"out --table targets", "the results have no numbers for this table"},
      {"out --table card-roofline", "the roofline has no table"},
      {"out --out t.png", "--out takes a file that ends in"},
      {"out --at 50", "--at takes AXIS=VALUE"},
      {"out --at rows=7", "the sweep of e has no point with rows: 7"},
      {"out --columns serail", "the table has no column \"serail\"; did you mean \"serial\"?"},
      {"out --rows 50,7", "the table has no row \"7\""},
      {"out --view table-3", "the results have no view \"table-3\""},
      {"out --label 'a}b' --out t.tex", "\"label\" takes"},
      {"out --figure 'a%b.pdf' --out t.tex", "\"figure\" takes the plain name of a .pdf file"},
      {"out --table claims --group e", "\"group\" does nothing for the table \"claims\""},
      {"out --table targets --at rows=50", "\"at\" does nothing for the table \"targets\""},
      {"out --table ceilings --experiment e", "\"experiment\" does nothing"},
      {"out --table card-job --series cublas", "\"series\" does nothing"},
      {"out --matching first", "\"matching\" does nothing for the table \"view\""},
      {"out --table claims --out t.pdf", "the table \"claims\" cannot be drawn"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    finished result = sombench("excerpt %s", cases[index][0]);
    assert_exit(result, 2);
    if (!g_str_has_prefix(result.err, cases[index][1]))
      fail_test("%s said: %s", cases[index][0], result.err);
  }
  assert_string_equal(read_file("paper.tex"), ARTICLE);
  assert_false(g_file_test("t.tex", G_FILE_TEST_EXISTS));
}

static void a_figure_is_as_wide_as_a_column(void **state) {
  (void)state;
  if (!installed("gnuplot"))
    skip();
  make_folder_of("out", EXPERIMENT, eight_times);
  const char *svg = excerpt("--series cublas --width column", "f.svg");
  assert_contains(svg, "width=\"390\"");
  assert_lacks(svg, "serial");
  assert_contains(excerpt("--figure plots/f.pdf", "f.tex"),
                  "\\includegraphics{plots/f.pdf}}}\n\\caption{seconds}\\label{fig:e-e-seconds}");
  assert_true(g_str_has_prefix(read_file("plots/f.pdf"), "%PDF"));
  assert_contains(shell("tail -c 20 plots/f.pdf"), "%%EOF");
}

#define REGION "  % sombench: results: out, series: serial,\n  %   at: {rows: 50}\n"
#define QUOTED "\\begin{verbatim}\n% sombench: an example\n\\end{verbatim}\n"

static void regions_of_latex_are_refreshed(void **state) {
  (void)state;
  make_folder_of("out", EXPERIMENT, eight_times);
  write_file("p.tex", "G\366\337ner\n" QUOTED REGION "old\n  % end\nAfter.");
  assert_exit(sombench("report --check p.tex"), 1);
  assert_exit(sombench("report --refresh p.tex"), 0);
  const char *fresh = read_file("p.tex");
  assert_true(g_str_has_prefix(fresh, "G\366\337ner\n" QUOTED REGION "\\begin{table}"));
  assert_contains(fresh, "\n50 & 5.00 & ");
  assert_true(g_str_has_suffix(fresh, "\\end{table}\n  % end\nAfter."));
  assert_exit(sombench("report --check p.tex"), 0);

  write_file("p.tex", "% sombench: results: out\r\n% end\r\n");
  assert_exit(sombench("report --refresh p.tex"), 0);
  assert_true(g_str_has_suffix(read_file("p.tex"), "\\end{table}\r\n% end\r\n"));

  static const char *const cases[][2] = {
      {REGION "Prose.\n% end of the section\n", "p.tex:1: this region needs a line \"% end\""},
      {REGION "Prose.\n" REGION "% end\n", "p.tex:1: this region needs"},
      {REGION, "p.tex:1: this region needs"},
      {"\n% sombench: results: out,\n% series: serail\n% end\n", "p.tex:3: no variant"}};
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    write_file("p.tex", cases[index][0]);
    finished result = sombench("report --refresh p.tex");
    assert_exit(result, 2);
    assert_contains(result.err, cases[index][1]);
    assert_string_equal(read_file("p.tex"), cases[index][0]);
  }
}

static void quoted_code_hides_no_later_region(void **state) {
  (void)state;
  make_folder_of("out", EXPERIMENT, eight_times);
  static const char *const before[] = {
      "\\begin{verbatim}a\\end{verbatim}\n", "\\begin{lstlisting}\na\\end{lstlisting}\n",
      "So: \\begin{verbatim}\n% sombench: an example\n\\end{verbatim}\n", "% \\begin{comment}\n",
      "\\verb|\\begin{verbatim}|\n"};
  for (size_t index = 0; index < G_N_ELEMENTS(before); index++) {
    write_file("p.tex", keep(g_strconcat(before[index], REGION "% end\n", NULL)));
    assert_exit(sombench("report --refresh p.tex"), 0);
    assert_contains(read_file("p.tex"), "\n50 & 5.00 & ");
  }
}

static void a_manuscript_keeps_its_links_and_permissions(void **state) {
  (void)state;
  make_folder_of("out", EXPERIMENT, eight_times);
  write_file("p.tex", REGION "% end\n");
  shell("chmod 600 p.tex && ln -s p.tex link.tex");
  assert_exit(sombench("report --refresh link.tex"), 0);
  assert_contains(read_file("p.tex"), "\\begin{table}");
  assert_string_equal(shell("stat -c %%a p.tex"), "600");
  assert_true(g_file_test("link.tex", G_FILE_TEST_IS_SYMLINK));
}

static void the_roofline_is_a_figure_too(void **state) {
  (void)state;
  if (!installed("gnuplot"))
    skip();
  shell("ln -s \"$1/results/h100\" out && ln -s \"$1/results/h200\" b");
  assert_contains(sombench("excerpt out b --list").out, "--table card-roofline");
  assert_contains(excerpt("b --table card-roofline", "r.svg"), "NVIDIA H200");
  assert_contains(excerpt("b --table card-roofline --figure r.pdf", "r.tex"),
                  "\\label{fig:card-roofline}");
  assert_true(g_str_has_prefix(read_file("r.pdf"), "%PDF"));
}

static void other_scripts_compile_with_the_engines_that_the_notice_names(void **state) {
  (void)state;
  if (!installed("kpsewhich") || !installed("fc-list") ||
      !*shell("kpsewhich fontspec.sty || true") || !*shell("fc-list 'DejaVu Serif'") ||
      !(installed("xelatex") || *shell("kpsewhich luaotfload.sty || true")))
    skip();
  make_folder_of("out", EXPERIMENT, eight_times);
  excerpt("--title 'Карта σ ≤ 3'", "t.tex");
  write_file("p.tex", "\\documentclass[twocolumn]{article}\\usepackage{array,booktabs,graphicx}\n"
                      "\\usepackage{fontspec}\\setmainfont{DejaVu Serif}\n"
                      "\\begin{document}Text.\\input{t}\\end{document}\n");
  shell("%s -halt-on-error -interaction=nonstopmode p.tex",
        installed("xelatex") ? "xelatex" : "lualatex");
  assert_contains(read_file("p.log"), "Output written on p.pdf");
  assert_lacks(read_file("p.log"), "Missing character");
}

static const char *in_latex(const char *text) {
  GString *out = g_string_new("");
  append_latex(out, "", text, "");
  return keep(g_string_free(out, FALSE));
}

#define LETTERS                                                                                                                                                                                 \
  "αβγδεζηθικλμνξοπρςστυφχψω ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ άϊ ϵϑϕϖϱµΩ∆ ≤≥⩽⩾≠≈∼≃≡∝≪≫±∓×÷·⋅∘•∗∞ "  \
  "√∑∏∫∂∇∈∉⊂⊆⊃⊇∪∩∅∀∃¬∧∨⊕⊗⊥⊤‖ ⟨⟩⌊⌋⌈⌉→←↔↑↓⇒⇐⇔↦ℓ−°′ ²⁻₂½ﬁ –—‘’“”„…§¶†‡£¡¿ " \
  "ßæÆœŒøØłŁı éèêñāăżüåőčạșçï ~^<>|[]*`&$#_{}"

static void greek_letters_and_signs_are_spelled_and_other_scripts_get_a_notice(void **state) {
  (void)state;
  assert_string_equal(in_latex("σ ≤ 10⁻³ ï \"a\"---"),
                      "$\\sigma$ $\\leq$ 10\\textsuperscript{$-$}\\textsuperscript{3} \\\"{\\i} "
                      "{}``a''-{}-{}-");
  assert_true(g_str_is_ascii(in_latex(LETTERS)));
  assert_string_equal(in_latex("2½\001"), "2~{1$/$2} ");
  make_folder_of("out", EXPERIMENT, eight_times);
  assert_string_equal(sombench("excerpt out --title 'σ ≤ 3' --out t.tex").err, "");
  assert_contains(sombench("excerpt out --title 'a карта' --out t.tex").err,
                  "\"карта\": compile with lualatex or xelatex");
  assert_contains(read_file("t.tex"), "\\caption{a карта}");
}

static void each_claim_has_its_own_line_in_the_csv(void **state) {
  (void)state;
  make_folder_of("out", EXPERIMENT, eight_times);
  assert_exit(sombench("PATH=/nowhere report out"), 0);
  const char *csv = read_file("out/report.csv");
  assert_contains(csv, ",data,claim,published,verdict,detail\n");
  assert_contains(csv, "\"claims\",\"e, S\",\"here\",\"ratio\",8,");
  assert_contains(csv, ",\"first\",\"8\",\"reproduced\",\"\"\n");
  assert_contains(csv, "\"claims\",\"e, S\",\"here\",\"ratio\",0.125,");
  assert_contains(shell("grep third out/report.csv"), "\"not run\"");
}

static void wide_and_long_tables_are_parted(void **state) {
  (void)state;
  make_folder_of("out",
                 "dataset: iris\nsweep: {rows: [40, 50, 60, 70, 80, 90, 100, 110, 120, 130, 140]}\n"
                 "variants: {name: mpi, ranks: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]}\n",
                 eight_times);
  assert_lacks(excerpt("", "t.tex"), "table*");
  assert_contains(read_file("t.tex"), "seconds (continued)");
  assert_string_equal(shell("grep -c '\\\\label' t.tex"), "1");
  assert_string_equal(shell("grep -o 'scriptsize' t.tex | wc -l"), "132");
  assert_contains(excerpt("--width page", "t.tex"), "\\begin{table*}");
}

static void the_stored_results_compile_in_two_columns(void **state) {
  (void)state;
  if (!installed("pdflatex") || !installed("gnuplot"))
    skip();
  shell("ln -s \"$1/results/h100\" out");
  write_file("p.tex",
             ARTICLE "% sombench: results: out, experiment: hpsom, group: table3, view: table-1,\n"
                     "%   title: '" LETTERS "'\n% end\n"
                     "% sombench: results: out, table: claims\n% end\n"
                     "% sombench: results: out, experiment: hpsom, group: table3, view: figure-1,\n"
                     "%   figure: f.pdf\n% end\n"
                     "% sombench: results: out, experiment: hpsom, group: table2, view: figure-1,\n"
                     "%   figure: g.pdf, width: page\n% end\n\\end{document}\n");
  finished result = sombench("report --refresh p.tex");
  assert_exit(result, 0);
  assert_contains(result.err, "too wide for one column");
  const char *log = shell("pdflatex -halt-on-error -interaction=nonstopmode p.tex");
  assert_contains(log, "Output written on p.pdf");
  assert_lacks(log, "Float too large");
  assert_lacks(log, "Overfull \\vbox");
  assert_lacks(log, "multiply");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      scratch_test(a_table_is_cut_to_rows_and_columns),
      scratch_test(rows_of_two_machines_keep_their_names),
      scratch_test(cells_that_are_left_out_get_a_notice),
      scratch_test(a_stored_view_is_a_starting_point),
      scratch_test(bad_flags_are_named_and_cost_no_file),
      scratch_test(a_figure_is_as_wide_as_a_column),
      scratch_test(regions_of_latex_are_refreshed),
      scratch_test(quoted_code_hides_no_later_region),
      scratch_test(a_manuscript_keeps_its_links_and_permissions),
      scratch_test(the_roofline_is_a_figure_too),
      scratch_test(other_scripts_compile_with_the_engines_that_the_notice_names),
      scratch_test(greek_letters_and_signs_are_spelled_and_other_scripts_get_a_notice),
      scratch_test(each_claim_has_its_own_line_in_the_csv),
      scratch_test(wide_and_long_tables_are_parted),
      scratch_test(the_stored_results_compile_in_two_columns)};
  return cmocka_run_group_tests_name("manuscript", tests, NULL, NULL) != 0;
}
