#include "harness/base/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#define PREFIX "sombench-work-"
/* A file in the folder, which its program keeps locked. It gets this name only once it is. */
#define LOCK "in-use"

void remove_abandoned_folders(const char *parent) {
  g_autoptr(GDir) listing = g_dir_open(parent, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));) {
    if (!g_str_has_prefix(name, PREFIX))
      continue;
    g_autofree char *folder = g_build_filename(parent, name, NULL);
    g_autofree char *path = g_build_filename(folder, LOCK, NULL);
    GStatBuf status;
    bool own =
        g_lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
    int lock = own ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (lock < 0)
      continue;
    if (flock(lock, LOCK_EX | LOCK_NB) == 0)
      remove_folder(folder);
    close(lock);
  }
}

temporary_folder *temporary_folder_new(const char *parent, GError **error) {
  g_autofree char *folder = g_canonicalize_filename(parent, NULL);
  g_autofree char *path = g_build_filename(folder, PREFIX "XXXXXX", NULL);
  guard *remover = guard_new_path(path);
  if (g_mkdir(path, 0700) != 0) {
    fail(error, "%s: cannot make a temporary folder there: %s", parent, g_strerror(errno));
    guard_dismiss(remover);
    return NULL;
  }
  g_autofree char *fresh = g_build_filename(path, "fresh", NULL),
                  *locked = g_build_filename(path, LOCK, NULL);
  temporary_folder *self = g_new(temporary_folder, 1);
  self->remover = remover;
  self->lock = open(fresh, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (flock(self->lock, LOCK_EX) == 0)
    g_rename(fresh, locked);
  self->path = g_steal_pointer(&path);
  return self;
}

void temporary_folder_free(temporary_folder *self) {
  remove_folder(self->path);
  guard_dismiss(self->remover);
  close(self->lock);
  g_free(self->path);
  g_free(self);
}
