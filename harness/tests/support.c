#include "harness/tests/support.h"

#include "harness/base/tool.h"
#include "harness/experiment/keys.h"
#include "harness/experiment/settings.h"
#include "harness/run/build.h"

#include <glib/gstdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

static GPtrArray *kept_texts;
static json_t *kept_values;
static char *scratch;

int enter_scratch(void **state) {
  (void)state;
  kept_texts = g_ptr_array_new_with_free_func(g_free);
  kept_values = json_array();
  scratch = g_dir_make_tmp("sombench-test-XXXXXX", NULL);
  /* The workers beside the tests are used as they are, so that no test starts a build. */
  g_setenv("SOMBENCH_WORKERS", in_build("."), TRUE);
  g_setenv("SOMBENCH_DATA", keep(g_build_filename(scratch, "data", NULL)), TRUE);
  g_setenv("SOMBENCH_SYSTEM_DATA", keep(g_build_filename(scratch, "system", NULL)), TRUE);
  g_unsetenv("SOMBENCH_CATALOGUE");
  return g_chdir(scratch);
}

int leave_scratch(void **state) {
  (void)state;
  int status = g_chdir("/");
  remove_folder(scratch);
  g_clear_pointer(&scratch, g_free);
  g_clear_pointer(&kept_texts, g_ptr_array_unref);
  g_clear_pointer(&kept_values, json_decref);
  return status;
}

const char *keep(char *text) {
  g_ptr_array_add(kept_texts, text);
  return text;
}

json_t *keep_json(json_t *value) {
  assert_int_equal(json_array_append_new(kept_values, value), 0);
  return value;
}

const char *in_build(const char *path) {
  const char *program = keep(g_file_read_link("/proc/self/exe", NULL));
  return keep(g_canonicalize_filename(keep(g_strconcat("../../", path, NULL)), program));
}

const char *in_checkout(const char *path) {
  return keep(g_build_filename(checkout_root(), path, NULL));
}

void write_file(const char *path, const char *text) {
  assert_true(make_folder(keep(g_path_get_dirname(path)), NULL));
  assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0777, NULL));
}

const char *read_file(const char *path) {
  char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, NULL))
    fail_test("cannot read %s", path);
  return keep(text);
}

static const char *marker(void) {
  return keep(g_strconcat("SOMBENCH_TEST=", scratch, NULL));
}

static GStrv command_line(const char *arguments) {
  g_auto(GStrv) words = NULL;
  assert_true(g_shell_parse_argv(keep(g_strconcat("env ", arguments, NULL)), NULL, &words, NULL));
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add(builder, "/usr/bin/env");
  char **word = words + 1;
  for (; *word && g_regex_match_simple("^([A-Z_]+=|--unset=)", *word, 0, 0); word++)
    g_strv_builder_add(builder, *word);
  g_strv_builder_add_many(builder, marker(), in_build("sombench"), NULL);
  g_strv_builder_addv(builder, (const char **)word);
  return g_strv_builder_end(builder);
}

finished sombench(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_auto(GStrv) line = command_line(keep(g_strdup_vprintf(format, arguments)));
  va_end(arguments);
  char *out = NULL, *err = NULL;
  int status = 0;
  assert_true(g_spawn_sync(NULL, line, NULL, 0, NULL, NULL, &out, &err, &status, NULL));
  finished result = {WIFEXITED(status) ? WEXITSTATUS(status) : -1, keep(out), keep(err)};
  /* A sanitizer exits with 1, which some tests expect for other reasons. */
  if (strstr(err, "Sanitizer:") || strstr(err, "runtime error:") || strstr(err, "GLib-"))
    fail_test("%s", err);
  return result;
}

finished sombench_with_file_limit(int64_t bytes, const char *arguments) {
  struct rlimit usual;
  assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max}), 0);
  finished result = sombench("%s", arguments);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
  return result;
}

const char *shell(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *script = keep(g_strdup_vprintf(format, arguments));
  va_end(arguments);
  char *output = NULL;
  g_autoptr(GError) error = NULL;
  if (!tool_run((const char *const[]){"sh", "-c", script, "sh", in_checkout(""),
                                      in_build("sombench"), NULL},
                NULL, &output, &error))
    fail_test("%s: %s", script, error->message);
  return keep(output);
}

GPid start_sombench(const char *arguments) {
  g_auto(GStrv) line = command_line(arguments);
  GPid pid = 0;
  assert_true(g_spawn_async(NULL, line, NULL,
                            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                                G_SPAWN_STDERR_TO_DEV_NULL,
                            NULL, NULL, &pid, NULL));
  return pid;
}

void await(bool (*condition)(void)) {
  for (int tries = 0; !condition(); tries++) {
    if (tries == 3000)
      fail_test("waited a minute in vain");
    g_usleep(20000);
  }
}

/* Whether one of the file's NUL-separated strings holds `part`. */
static bool process_file_has(const char *pid, const char *name, const char *part) {
  g_autofree char *path = g_build_filename("/proc", pid, name, NULL), *bytes = NULL;
  size_t length = 0;
  return g_file_get_contents(path, &bytes, &length, NULL) &&
         memmem(bytes, length, part, strlen(part));
}

static GArray *live_processes(const char *part) {
  GArray *pids = g_array_new(FALSE, FALSE, sizeof(GPid));
  g_autoptr(GDir) all = g_dir_open("/proc", 0, NULL);
  const char *own = marker();
  for (const char *name; (name = g_dir_read_name(all));) {
    GPid pid = (GPid)g_ascii_strtoll(name, NULL, 10);
    if (pid && process_file_has(name, "environ", own) && process_file_has(name, "cmdline", part))
      g_array_append_val(pids, pid);
  }
  return pids;
}

GArray *live_workers(void) {
  return live_processes("/worker-");
}

bool is_running(const char *part) {
  g_autoptr(GArray) pids = live_processes(part);
  return pids->len > 0;
}

bool no_live_workers(void) {
  return !is_running("/worker-");
}

json_t *cells_in(const char *folder) {
  g_autofree char *text = NULL;
  g_file_get_contents(keep(g_build_filename(folder, "cells.jsonl", NULL)), &text, NULL, NULL);
  g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
  json_t *cells = keep_json(json_array());
  for (char **line = lines; *line; line++)
    json_array_append_new(cells, json_loads(*line, 0, NULL));
  return cells;
}

json_t *last_cell_in(const char *folder) {
  json_t *cells = cells_in(folder);
  assert_true(json_array_size(cells) > 0);
  return json_array_get(cells, json_array_size(cells) - 1);
}

json_t *params_from(const variant *chosen, const char *settings) {
  json_t *params = keep_json(json_object());
  g_auto(GStrv) words = g_strsplit(settings, " ", -1);
  g_autoptr(GError) error = NULL;
  for (char **word = words; *word && !error; word++) {
    g_auto(GStrv) sides = g_strsplit(*word, "=", 2);
    const option *key =
        **word
            ? option_find(TABLES(dataset_keys, som_keys, variant_options(chosen)), sides[0], &error)
            : NULL;
    g_autoptr(json_t) value = key ? option_parse_flag(key, sides[1], &error) : NULL;
    if (value)
      settings_set(params, key->name, value);
  }
  dataset_shape shape;
  const char *culprit = NULL;
  if (error || !settings_complete(params, chosen, &shape, &culprit, &error))
    fail_test("%s: %s", settings, error->message);
  return params;
}

void write_one_core(void) {
  write_file("one-core",
             "#!/bin/sh\nexec taskset -c \"$(sed -n "
             "'s/^Cpus_allowed_list:[^0-9]*\\([0-9]*\\).*/\\1/p' /proc/self/status)\" \"$@\"\n");
}
