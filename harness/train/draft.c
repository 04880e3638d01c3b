#include "harness/train/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

bool same_file(const char *one, const char *other) {
  GStatBuf a, b;
  return g_stat(one, &a) == 0 && g_stat(other, &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

bool draft_open(draft *self, const char *path, GError **error) {
  g_autofree char *name = g_strconcat(path, ".XXXXXX", NULL), *folder = g_path_get_dirname(path);
  guard *remover = guard_new_path(name);
  int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) {
    fail(error, "cannot write in %s: %s", folder, g_strerror(errno));
    guard_dismiss(remover);
    return false;
  }
  GStatBuf old;
  if (g_stat(path, &old) == 0)
    fchmod(file, old.st_mode & 0777);
  *self = (draft){fdopen(file, "w"), g_strdup(path), g_steal_pointer(&name), remover};
  return true;
}

bool draft_is_possible(const char *path, const char *data, GError **error) {
  if (data && same_file(path, strcmp(data, "-") == 0 ? "/dev/stdin" : data))
    return fail(error, "%s is the data itself", path);
  GStatBuf old;
  if (g_stat(path, &old) == 0 && !(S_ISREG(old.st_mode) && access(path, W_OK) == 0))
    return fail(error, "%s is there, and is not a file that may be replaced", path);
  if (same_file(path, "/dev/stdout"))
    return fail(error, "standard output goes to %s too; send it elsewhere", path);
  g_auto(draft) trial = {0};
  return draft_open(&trial, path, error);
}

bool draft_close(draft *self, GError **error) {
  FILE *file = g_steal_pointer(&self->file);
  bool ok = fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0;
  int cause = errno;
  return (fclose(file) == 0 && ok) ||
         fail(error, "%s: %s", self->path, g_strerror(ok ? errno : cause));
}

bool draft_put_in_place(draft *self, GError **error) {
  if (g_rename(self->own_path, self->path) != 0)
    return fail(error, "%s: %s", self->path, g_strerror(errno));
  g_clear_pointer(&self->own_path, g_free);
  return true;
}

void draft_clear(draft *self) {
  if (self->file)
    fclose(self->file);
  if (self->own_path)
    g_remove(self->own_path);
  g_clear_pointer(&self->remover, guard_dismiss);
  g_free(self->path);
  g_free(self->own_path);
  *self = (draft){0};
}
