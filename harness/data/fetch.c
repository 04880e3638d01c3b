#include "harness/data/catalogue.h"

#include "harness/base/tool.h"

#include <errno.h>
#include <glib/gstdio.h>

/* Leaves the data file in `staging` and returns its path. */
static char *download(const json_t *entry, const char *staging, GError **error) {
  g_autofree char *path = g_build_filename(staging, "download", NULL);
  const char *curl[] = {
      "curl", "--fail", "--location",          "--silent", "--show-error", "--output",
      path,   "--url",  text_at(entry, "url"), NULL};
  if (!tool_run(curl, NULL, NULL, error))
    return NULL;
  each_item (inner, member(entry, "unzip")) {
    const char *unzip[] = {"unzip", "-qq",   "-j", "-o", path, json_string_value(inner),
                           "-d",    staging, NULL};
    if (!tool_run(unzip, NULL, NULL, error))
      return NULL;
    g_autofree char *name = g_path_get_basename(json_string_value(inner));
    g_free(path);
    path = g_build_filename(staging, name, NULL);
  }
  return g_steal_pointer(&path);
}

static bool has_checksum(const json_t *entry, const char *path, GError **error) {
  g_autofree char *bytes = NULL;
  size_t length = 0;
  if (!g_file_get_contents(path, &bytes, &length, error))
    return false;
  g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)bytes, length);
  return text_is(entry, "sha256", sum) ||
         fail(error, "%s gave a file with sha256 %s, not %s; nothing was kept",
              text_at(entry, "url"), sum, text_at(entry, "sha256"));
}

bool catalogue_fetch(const json_t *entry, GError **error) {
  const char *name = text_at(entry, "name");
  const char *file = json_string_value(json_array_get(member(entry, "files"), 0));
  if (!file || catalogue_has_real(entry)) {
    notice("%s needs no download: it is %s", name, file ? "already here" : "built in");
    return true;
  }
  g_autofree char *folder = catalogue_folder();
  if (!member(entry, "url") || !member(entry, "sha256"))
    return fail(error,
                "%s has no open address with a known checksum; get it from %s and save it in %s "
                "under the names that `sombench datasets list` shows",
                name, text_or(entry, "page", text_at(entry, "url")), folder);

  g_autofree char *target = g_build_filename(folder, file, NULL);
  g_autofree char *parent = g_path_get_dirname(target);
  g_autofree char *staging = g_build_filename(parent, ".fetch-XXXXXX", NULL);
  if (!make_folder(parent, error))
    return false;
  if (!g_mkdtemp(staging))
    return fail(error, "%s: %s", parent, g_strerror(errno));
  notice("fetching %s", text_at(entry, "url"));
  g_autofree char *path = download(entry, staging, error);
  bool ok = path && has_checksum(entry, path, error) &&
            (g_rename(path, target) == 0 || fail(error, "%s: %s", target, g_strerror(errno)));
  remove_folder(staging);
  if (ok)
    notice("saved %s", target);
  return ok;
}
