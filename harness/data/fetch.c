#include "harness/data/catalogue.h"

#include "harness/base/temporary.h"
#include "harness/base/tool.h"
#include "harness/data/read.h"

#include <errno.h>
#include <glib/gstdio.h>

static const char *stall_seconds(void) {
  const char *given = g_getenv("SOMBENCH_STALL_SECONDS");
  return given ? given : "30";
}

/* Leaves the data file in `staging` and returns its path. */
static char *download(const json_t *entry, const char *url, const char *staging, GError **error) {
  g_autofree char *path = g_build_filename(staging, "download", NULL);
  /* clang-format off */
  const char *curl[] = {"curl", "--fail", "--location", "--silent", "--show-error",
                        "--connect-timeout", stall_seconds(),
                        "--speed-limit", "100", "--speed-time", stall_seconds(),
                        "--output", path, "--url", url, NULL};
  /* clang-format on */
  if (!tool_run(curl, NULL, NULL, error)) {
    g_prefix_error(error, "%s could not be fetched, and nothing of it was kept: ", url);
    return NULL;
  }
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

/* A checksum is of the unpacked bytes, as the same data is gzipped differently by its makers and by
 * a distribution. */
static bool has_checksum(const char *path, const char *url, const char *published, GError **error) {
  g_autoptr(GString) bytes = read_bytes(path, error);
  if (!bytes) {
    g_prefix_error(error, "%s could not be read, and nothing of it was kept: ", url);
    return false;
  }
  g_autofree char *sum =
      g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)bytes->str, bytes->len);
  return strcmp(sum, published) == 0 ||
         fail(error, "%s gave a file with sha256 %s, not %s; nothing of it was kept", url, sum,
              published);
}

static bool fetch_file(const json_t *entry, size_t position, GError **error) {
  const char *url = catalogue_file_fact(entry, "url", position);
  g_autofree char *folder = catalogue_folder();
  const char *file = catalogue_file_fact(entry, "files", position);
  bool packed = g_str_has_suffix(url, ".gz") && !g_str_has_suffix(file, ".gz");
  g_autofree char *name = g_strconcat(file, packed ? ".gz" : "", NULL);
  g_autofree char *target = g_build_filename(folder, name, NULL);
  g_autofree char *parent = g_path_get_dirname(target);
  remove_abandoned_folders(parent);
  g_autoptr(temporary_folder) staging =
      make_folder(parent, error) ? temporary_folder_new(parent, error) : NULL;
  if (!staging)
    return false;
  notice("fetching %s", url);
  g_autofree char *path = download(entry, url, staging->path, error);
  bool ok = path &&
            has_checksum(path, url, catalogue_file_fact(entry, "sha256", position), error) &&
            (g_rename(path, target) == 0 || fail(error, "%s: %s", target, g_strerror(errno)));
  if (ok)
    notice("saved %s", target);
  return ok;
}

static bool refuse(const json_t *entry, size_t position, GError **error) {
  g_autofree char *folder = catalogue_folder();
  const char *url = catalogue_file_fact(entry, "url", position);
  g_autofree char *command = catalogue_script_command(entry);
  if (command)
    return fail(error, "%s is not downloaded but made; run `%s`, which writes it into %s",
                text_at(entry, "name"), command, folder);
  return fail(error,
              "%s has no open address with a known checksum; get it from %s and save it in %s "
              "under the names that `sombench datasets list` shows",
              text_at(entry, "name"), text_or(entry, "page", url ? url : "its makers"), folder);
}

bool catalogue_fetch(const json_t *entry, GError **error) {
  bool fetched = false;
  each_item (file, member(entry, "files")) {
    g_autofree char *present = catalogue_locate(file);
    if (present)
      continue;
    if (!catalogue_file_fact(entry, "url", file_index) ||
        !catalogue_file_fact(entry, "sha256", file_index))
      return refuse(entry, file_index, error);
    if (!fetch_file(entry, file_index, error))
      return false;
    fetched = true;
  }
  if (!fetched)
    notice("%s needs no download: it is %s", text_at(entry, "name"),
           member(entry, "files") ? "already here" : "built in");
  return true;
}
