#include "harness/run/build.h"

#include "harness/base/tool.h"
#include "harness/experiment/keys.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* `folder` is relative to the checkout. Make prints nothing but the reason for leaving a worker
 * out. The lock keeps shards that start together from building over each other. */
static bool make(const char *root, const char *worker, const char *folder, const json_t *flags,
                 char **left_out, GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_autofree char *jobs = g_strdup_printf("-j%u", g_get_num_processors());
  g_autofree char *build = g_strconcat("BUILD=", folder, NULL);
  g_autofree char *target = g_strconcat("need-", worker, NULL);
  g_strv_builder_add_many(builder, "env", "-u", "MAKEFLAGS", "-u", "MAKELEVEL", "make", jobs, build,
                          target, NULL);
  each_member (key, value, (json_t *)flags) {
    g_autofree char *name = g_ascii_strup(key, -1);
    g_autofree char *assignment = g_strconcat(name, "=", json_string_value(value), NULL);
    g_strv_builder_add(builder, assignment);
  }
  g_auto(GStrv) arguments = g_strv_builder_end(builder);
  int lock = open(program_folder(), O_RDONLY | O_CLOEXEC);
  flock(lock, LOCK_EX);
  bool ok = tool_run((const char *const *)arguments, root, left_out, error);
  close(lock);
  return ok;
}

/* {path}, {skipped} or {failed}. */
static json_t *provide(const char *tree, const char *worker, const json_t *flags) {
  const char *given = tree ? NULL : g_getenv("SOMBENCH_WORKERS"),
             *root = tree ? tree : checkout_root();
  bool builds = !given && root && access(program_folder(), W_OK) == 0;
  if (!builds && json_object_size(flags))
    return json_pack("{s:s}", "skipped", "`build:` settings need a checkout to build in");
  /* Another tree gets a build folder of the same name, and so the same sanitizers. */
  g_autofree char *plain = tree
                               ? g_strconcat(tree, program_folder() + strlen(checkout_root()), NULL)
                               : g_strdup(given ? given : workers_folder());
  g_autofree char *digest = value_digest(flags);
  g_autofree char *folder =
      json_object_size(flags) ? g_strconcat(plain, "/flags-", digest, NULL) : g_strdup(plain);
  g_autofree char *path = g_strconcat(folder, "/worker-", worker, NULL), *left_out = NULL;
  g_autoptr(GError) error = NULL;
  if (builds && !g_file_test(path, G_FILE_TEST_EXISTS) && (tree || json_object_size(flags)))
    notice("building %s", path);
  if (builds && !make(root, worker, folder + strlen(root) + 1, flags, &left_out, &error))
    return json_pack("{s:s}", "failed", error->message);
  if (left_out && *left_out)
    return json_pack("{s:s}", "skipped", left_out);
  if (!g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
    return json_pack("{s:o}", "skipped", json_sprintf("the %s worker was not built", worker));
  return json_pack("{s:s}", "path", path);
}

outcome build_worker(const char *tree, const char *worker, const json_t *params, const char **path,
                     GError **error) {
  static json_t *provided;
  if (!provided)
    provided = json_object();
  g_autoptr(json_t) flags = option_pick(build_keys, params);
  g_autofree char *digest = value_digest(flags), *key = g_strconcat(worker, digest, tree, NULL);
  if (!member(provided, key))
    json_object_set_new(provided, key, provide(tree, worker, flags));
  const json_t *result = member(provided, key);
  *path = text_or(result, "path", NULL);
  if (*path)
    return OUTCOME_OK;
  fail(error, "%s", text_or(result, "failed", text_at(result, "skipped")));
  return member(result, "failed") ? OUTCOME_FAILED : OUTCOME_SKIPPED;
}
