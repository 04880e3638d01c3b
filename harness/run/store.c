#include "harness/run/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define DIGITS JSON_REAL_PRECISION(15)
/* Set aside past the end of cells.jsonl while a run writes: room for a batch's lines. */
enum { RESERVED_BYTES = 1 << 17 };

static char *identity_of(const char *key, const char *checksum) {
  return g_strconcat(key, " ", checksum, NULL);
}

static void remember(store *self, json_t *cell) {
  g_autofree char *identity =
      identity_of(text_at(cell, "key"), text_at(member(cell, "data"), "checksum"));
  json_object_del(self->cells, identity);
  json_object_set(self->cells, identity, cell);
}

const json_t *store_find(const store *self, const char *key, const char *checksum) {
  g_autofree char *identity = identity_of(key, checksum);
  return member(self->cells, identity);
}

static bool read_run(store *self, GError **error) {
  g_autofree char *path = g_build_filename(self->folder, "run.json", NULL);
  if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
    self->run = json_pack("{s:i}", "format", RESULT_FORMAT);
    return self->log >= 0 ||
           fail(error, "%s: not a result folder: it has no run.json", self->folder);
  }
  json_error_t problem;
  self->run = json_load_file(path, 0, &problem);
  if (!self->run)
    return fail(error, "%s:%d: %s", path, problem.line, problem.text);
  int64_t format = integer_at(self->run, "format");
  if (format < 1)
    return fail(error, "%s: not written by sombench: it has no \"format\"", path);
  return format <= RESULT_FORMAT ||
         fail(error, "%s: format %" PRId64 " is from a newer sombench; this one reads up to %d",
              path, format, RESULT_FORMAT);
}

static bool read_cells(store *self, GError **error) {
  g_autofree char *path = g_build_filename(self->folder, "cells.jsonl", NULL), *text = NULL;
  size_t length = 0, number = 1;
  if (!g_file_get_contents(path, &text, &length, error))
    return false;
  for (const char *line = text, *end; line < text + length; line = end + 1, number++) {
    end = memchr(line, '\n', text + length - line);
    end = end ? end : text + length;
    g_autoptr(json_t) cell = json_loadb(line, end - line, 0, NULL);
    if (member(cell, "key") && member(cell, "status"))
      remember(self, cell);
    else if (end > line)
      notice_once("%s:%zu: passed over a line that is no whole cell, as a killed run can leave",
                  path, number);
  }
  return true;
}

static store *store_new(const char *folder) {
  store *self = g_new(store, 1);
  *self = (store){g_strdup(folder), NULL, json_object(), -1, false};
  return self;
}

store *store_read(const char *folder, GError **error) {
  g_autoptr(store) self = store_new(folder);
  return read_run(self, error) && read_cells(self, error) ? g_steal_pointer(&self) : NULL;
}

/* Only a full disk is an error: not every file system can set room aside. */
static bool reserve_room(const store *self, GError **error) {
  return fallocate(self->log, FALLOC_FL_KEEP_SIZE, lseek(self->log, 0, SEEK_END), RESERVED_BYTES) ==
             0 ||
         (errno != ENOSPC && errno != EDQUOT) ||
         fail(error,
              "%s: %s. Every finished cell is saved; make room, and the same command resumes",
              self->folder, g_strerror(errno));
}

static bool open_log(store *self, GError **error) {
  g_autofree char *path = g_build_filename(self->folder, "cells.jsonl", NULL);
  self->log = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (self->log < 0)
    return fail(error, "%s: %s", path, g_strerror(errno));
  /* Some cluster file systems have no locks; only a lock that is held stops the run. */
  return flock(self->log, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
         fail(error, "%s: another run is writing here; give this one its own --out", self->folder);
}

store *store_open(const char *folder, GError **error) {
  g_autoptr(store) self = store_new(folder);
  bool ok = make_folder(folder, error) && open_log(self, error) && read_run(self, error) &&
            read_cells(self, error);
  if (ok)
    g_free(store_scratch(self));
  self->reserving = ok;
  ok = ok && reserve_room(self, error);
  return ok ? g_steal_pointer(&self) : NULL;
}

void store_free(store *self) {
  /* Truncating to its own length gives the room back. */
  if (self->reserving && ftruncate(self->log, lseek(self->log, 0, SEEK_END)) != 0)
    notice("%s/cells.jsonl: %s", self->folder, g_strerror(errno));
  if (self->log >= 0)
    close(self->log);
  json_decref(self->run);
  json_decref(self->cells);
  g_free(self->folder);
  g_free(self);
}

static bool write_line(const store *self, const char *line) {
  /* A line torn by a kill or a full disk must not swallow this one. */
  char last = '\n';
  off_t size = lseek(self->log, 0, SEEK_END);
  bool torn = size > 0 && pread(self->log, &last, 1, size - 1) == 1 && last != '\n';
  return dprintf(self->log, "%s%s\n", torn ? "\n" : "", line) > 0 && fdatasync(self->log) == 0;
}

bool store_append(store *self, json_t *cell, GError **error) {
  char *line = json_dumps(cell, JSON_COMPACT | DIGITS);
  bool written = write_line(self, line), ok = written;
  if (!written) {
    /* The run ends here, so its workers' files can give up their room. */
    int cause = errno;
    g_free(store_scratch(self));
    written = write_line(self, line);
    fail(error, "%s/cells.jsonl: %s. %s%s", self->folder, g_strerror(cause),
         written ? "Every finished cell is saved; make room, and the same command resumes"
                 : "The earlier cells are saved. To keep the last, add this line to the file:\n",
         written ? "" : line);
  }
  free(line);
  if (written)
    remember(self, cell);
  return ok && reserve_room(self, error);
}

char *store_scratch(const store *self) {
  g_autofree char *folder = g_canonicalize_filename(self->folder, NULL);
  char *scratch = g_build_filename(folder, ".sombench-scratch", NULL);
  remove_folder(scratch);
  return scratch;
}

void store_describe(store *self, json_t *host, const json_t *experiments) {
  static const char *const optional[] = {"gpu", "driver", "commit"};
  for (size_t index = 0; index < G_N_ELEMENTS(optional); index++)
    json_object_del(self->run, optional[index]);
  set_text(self->run, "version", SOMBENCH_VERSION);
  json_object_update(self->run, host);
  array_at(self->run, "tools");
  json_t *stored = array_at(self->run, "experiments");
  each_item (experiment, experiments) {
    json_t *earlier = find_item(stored, "name", text_at(experiment, "name"));
    if (!earlier) {
      json_array_append(stored, experiment);
      continue;
    }
    json_object_clear(earlier);
    json_object_update(earlier, experiment);
  }
}

bool store_save_run(const store *self, GError **error) {
  g_autofree char *path = g_build_filename(self->folder, "run.json", NULL);
  char *text = json_dumps(self->run, JSON_INDENT(1) | DIGITS);
  g_autofree char *ended = g_strconcat(text, "\n", NULL);
  free(text);
  return g_file_set_contents(path, ended, -1, error);
}
