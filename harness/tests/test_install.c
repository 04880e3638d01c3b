#include "harness/tests/support.h"

#include "harness/base/places.h"
#include "harness/base/tool.h"

static const char *output_of(const char *const *arguments) {
  char *output = NULL;
  g_autoptr(GError) error = NULL;
  if (!tool_run(arguments, NULL, &output, &error))
    fail_test("%s", error->message);
  return keep(output);
}

/* `-o all` installs the build as it stands, so that no test starts a compiler. */
static void make(const char *target, const char *prefix) {
  output_of((const char *const[]){
      "env", "-u", "MAKEFLAGS", "make", "-C", checkout_root(), "-o", "all", "-o", "library", target,
      "WORKERS=cpu", keep(g_strconcat("BUILD=", in_build("."), NULL)),
      keep(g_strconcat("PREFIX=", prefix, NULL)),
      keep(g_strconcat("DESTDIR=", keep(g_get_current_dir()), "/it's staged", NULL)), NULL});
}

static void an_installation_can_move_and_finds_its_own_files(void **state) {
  (void)state;
  make("install", "/opt/som");
  assert_int_equal(rename("it's staged/opt/som", "moved"), 0);
  g_unsetenv("SOMBENCH_WORKERS");
  const char *program = "moved/bin/sombench";
  assert_string_equal(output_of((const char *const[]){program, "--version", NULL}),
                      "sombench " SOMBENCH_VERSION);
  assert_contains(output_of((const char *const[]){program, "run", "hpsom", "--dry-run", NULL}),
                  "hpsom");
  write_file("moved/share/sombench/experiments/added.yaml", "dataset: iris\nrepeats: 1\n");
  output_of((const char *const[]){program, "run", "added", NULL});
  assert_string_equal(text_at(json_array_get(cells_in("results/local"), 0), "status"), "ok");
  assert_contains(output_of((const char *const[]){program, "datasets", "list", NULL}),
                  "moved/share/sombench/datasets/patches.py");
  assert_contains(read_file("moved/share/man/man1/sombench.1"), ".TH SOMBENCH");
  assert_string_equal(read_file("moved/share/sombench/results/h100/run.json"),
                      read_file(in_checkout("results/h100/run.json")));
  assert_true(g_file_test("moved/share/sombench/results/h100/cells.jsonl", G_FILE_TEST_EXISTS));

  assert_int_equal(rename("moved", "it's staged/opt/som"), 0);
  make("uninstall", "/opt/som");
  assert_string_equal(
      output_of((const char *const[]){"find", "it's staged", "!", "-type", "d", NULL}), "");
}

static void the_man_page_has_every_command(void **state) {
  (void)state;
  const char *page = read_file(in_checkout("docs/sombench.1"));
  g_auto(GStrv) entries = g_strsplit(sombench("--help").out, "  sombench ", -1);
  assert_true(g_strv_length(entries) > 1);
  for (char **entry = entries + 1; *entry; entry++)
    assert_contains(page,
                    keep(g_strdup_printf(".TP\n.B %.*s\n", (int)strcspn(*entry, " "), *entry)));
}

int main(void) {
  const struct CMUnitTest tests[] = {scratch_test(an_installation_can_move_and_finds_its_own_files),
                                     scratch_test(the_man_page_has_every_command)};
  return cmocka_run_group_tests_name("install", tests, NULL, NULL) != 0;
}
