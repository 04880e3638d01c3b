#include "harness/results/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Set aside past the end of cells.jsonl while a run writes: room for a batch's lines. */
enum { RESERVED_BYTES = 1 << 17 };

static size_t last_with_key(const store *self, const char *key) {
  return GPOINTER_TO_SIZE(g_hash_table_lookup(self->last_by_key, key));
}

static bool on_same_machine(const cell_record *one, const cell_record *other) {
  return g_str_equal(one->provenance.cpu, other->provenance.cpu) &&
         g_str_equal(one->provenance.gpu, other->provenance.gpu);
}

const cell_record *store_find(const store *self, const cell_record *like) {
  const cell_record *skip = NULL;
  for (size_t at = last_with_key(self, like->key); at; at = self->lines.items[at - 1].earlier) {
    const cell_record *cell = &self->lines.items[at - 1].cell;
    if (!on_same_machine(cell, like) || !g_str_equal(cell->data.checksum, like->data.checksum))
      continue;
    if (cell->status != CELL_SKIPPED)
      return cell;
    skip = skip ? skip : cell;
  }
  return skip;
}

const cell_record *store_current(const store *self, const cell_record *like) {
  for (size_t at = last_with_key(self, like->key); at; at = self->lines.items[at - 1].earlier)
    if (on_same_machine(&self->lines.items[at - 1].cell, like))
      return store_find(self, &self->lines.items[at - 1].cell);
  return NULL;
}

static bool is_current(const store *self, const stored_line *line) {
  return store_current(self, &line->cell) == &line->cell;
}

cell_list store_current_cells(const store *self) {
  cell_list current = {0};
  each (line, self->lines)
    if (is_current(self, line))
      list_add(&current, &line->cell);
  return current;
}

/* A line that is no cell is set aside and passed over; one that is must be sound. */
static bool take_line(store *self, const char *text, size_t length, GError **error) {
  json_error_t problem;
  g_autoptr(json_t) value = json_loadb(text, length, 0, &problem);
  if (!member(value, "key") || !member(value, "status")) {
    if (!value && (json_error_code(&problem) == json_error_premature_end_of_input ||
                   (size_t)problem.position >= length))
      self->torn_lines++;
    else
      g_string_append_c(g_string_append_len(self->unreadable, text, (gssize)length), '\n');
    return true;
  }
  stored_line line = {0};
  if (!cell_read(value, &line.cell, error)) {
    cell_clear(&line.cell);
    return false;
  }
  line.text = g_strndup(text, length);
  line.earlier = last_with_key(self, line.cell.key);
  list_add(&self->lines, line);
  g_hash_table_insert(self->last_by_key, (gpointer)line.cell.key,
                      GSIZE_TO_POINTER(self->lines.count));
  return true;
}

static char *path_of(const store *self, const char *name) {
  return g_build_filename(self->folder, name, NULL);
}

static bool read_cells(store *self, GError **error) {
  g_autofree char *path = path_of(self, "cells.jsonl"), *text = NULL;
  size_t length = 0, number = 1;
  if (!g_file_get_contents(path, &text, &length, error))
    return false;
  for (const char *line = text, *end; line < text + length; line = end + 1, number++) {
    end = memchr(line, '\n', text + length - line);
    end = end ? end : text + length;
    size_t cells_before = self->lines.count;
    g_autoptr(GError) cause = NULL;
    if (end > line && !take_line(self, line, end - line, &cause))
      return fail(error,
                  "%s:%zu: the line is damaged: %s. Restore the file, or run into a new --out",
                  path, number, cause->message);
    if (end > line && self->lines.count == cells_before)
      notice_once("%s:%zu: passed over a line that is no whole cell, as a killed run can leave",
                  path, number);
  }
  return true;
}

static bool read_run(store *self, bool may_be_new, GError **error) {
  g_autofree char *path = path_of(self, "run.json");
  if (g_file_test(path, G_FILE_TEST_EXISTS))
    return run_file_read(path, &self->run, error);
  return may_be_new || fail(error, "%s: not a result folder: it has no run.json", self->folder);
}

static store *store_new(const char *folder) {
  store *self = g_new(store, 1);
  g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
  *self = (store){.folder = g_strdup(folder),
                  .scratch = g_build_filename(absolute, ".sombench-scratch", NULL),
                  .last_by_key = g_hash_table_new(g_str_hash, g_str_equal),
                  .unreadable = g_string_new(""),
                  .log = -1};
  record_init(&run_type, &self->run);
  return self;
}

store *store_read(const char *folder, GError **error) {
  g_autoptr(store) self = store_new(folder);
  return read_run(self, false, error) && read_cells(self, error) ? g_steal_pointer(&self) : NULL;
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
  g_autofree char *path = path_of(self, "cells.jsonl");
  self->log = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (self->log < 0)
    return fail(error, "%s: %s", path, g_strerror(errno));
  /* Some cluster file systems have no locks; only a lock that is held stops the run. A file with no
   * link was replaced by a compaction just now. */
  struct stat opened;
  return ((flock(self->log, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
          (fstat(self->log, &opened) != 0 || opened.st_nlink > 0)) ||
         fail(error, "%s: another run is writing here; wait for it, or use another folder",
              self->folder);
}

store *store_open(const char *folder, GError **error) {
  g_autoptr(store) self = store_new(folder);
  if (!path_is_text(self->scratch, "choose another --out", error) || !make_folder(folder, error) ||
      !open_log(self, error) || !read_run(self, true, error) || !read_cells(self, error))
    return NULL;
  remove_folder(self->scratch);
  self->reserving = true;
  return reserve_room(self, error) ? g_steal_pointer(&self) : NULL;
}

void store_free(store *self) {
  /* Truncating to its own length gives the room back. */
  if (self->reserving && ftruncate(self->log, lseek(self->log, 0, SEEK_END)) != 0)
    notice("%s/cells.jsonl: %s", self->folder, g_strerror(errno));
  if (self->log >= 0)
    close(self->log);
  record_clear(&run_type, &self->run);
  each (line, self->lines) {
    cell_clear(&line->cell);
    g_free(line->text);
  }
  list_clear(&self->lines);
  g_hash_table_unref(self->last_by_key);
  g_string_free(self->unreadable, TRUE);
  g_free(self->scratch);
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

bool store_append(store *self, const cell_record *cell, GError **error) {
  g_autofree char *line = stored_text(&cell_type, cell, JSON_COMPACT);
  if (!take_line(self, line, strlen(line), error)) {
    g_prefix_error(error, "a result of %s cannot be stored: ", cell->variant);
    return false;
  }
  if (write_line(self, line))
    return reserve_room(self, error);
  /* The run ends here, so its workers' files can give up their room. */
  int cause = errno;
  remove_folder(self->scratch);
  bool written = write_line(self, line);
  return fail(error, "%s/cells.jsonl: %s. %s%s", self->folder, g_strerror(cause),
              written
                  ? "Every finished cell is saved; make room, and the same command resumes"
                  : "The earlier cells are saved. To keep the last, add this line to the file:\n",
              written ? "" : line);
}

static void mark_keys(const outline *experiment, bool orphaned, GHashTable *orphans) {
  g_auto(text_list) keys = outline_cell_keys(experiment);
  each (key, keys)
    g_hash_table_insert(orphans, (gpointer)*key, GINT_TO_POINTER(orphaned));
}

size_t store_describe(store *self, const host_record *host, outline_list experiments) {
  self->run.format = RESULT_FORMAT;
  self->run.version = SOMBENCH_VERSION;
  self->run.host = *host;
  g_autoptr(GHashTable) orphans = g_hash_table_new(g_str_hash, g_str_equal);
  each (experiment, self->run.experiments)
    mark_keys(experiment, true, orphans);
  each (experiment, experiments)
    outlines_put(&self->run.experiments, experiment);
  each (experiment, self->run.experiments)
    mark_keys(experiment, false, orphans);
  size_t left_out = 0;
  each (line, self->lines)
    left_out += cell_is_ok(&line->cell) && g_hash_table_lookup(orphans, line->cell.key) &&
                is_current(self, line);
  return left_out;
}

bool store_save_run(const store *self, GError **error) {
  g_autofree char *path = path_of(self, "run.json");
  return run_file_write(path, &self->run, error);
}

static const outline *find_experiment(const store *self, const char *name, GError **error) {
  const outline *found = list_find(self->run.experiments, name, name);
  if (!found)
    fail(error, "%s has no experiment \"%s\"; nothing in it was changed", self->folder, name);
  return found;
}

static bool has_all_cells_of(const outline *whole, const outline *part) {
  g_autoptr(GHashTable) lacking = g_hash_table_new(g_str_hash, g_str_equal);
  g_auto(text_list) needed = outline_cell_keys(part), offered = outline_cell_keys(whole);
  each (key, needed)
    g_hash_table_add(lacking, (gpointer)*key);
  each (key, offered)
    g_hash_table_remove(lacking, *key);
  return g_hash_table_size(lacking) == 0;
}

bool store_restate(const char *folder, outline_list experiments, GError **error) {
  g_autoptr(store) self = store_new(folder);
  if (!read_run(self, false, error) || !open_log(self, error))
    return false;
  each (experiment, experiments) {
    const outline *stored = find_experiment(self, experiment->name, error);
    if (!stored)
      return false;
    if (stored->profile != experiment->profile || !has_all_cells_of(experiment, stored))
      return fail(
          error,
          "%s has \"%s\" with another profile, other data or cells that the file no longer has; "
          "nothing in it was changed. Run the experiment to replace them",
          folder, experiment->name);
    outlines_put(&self->run.experiments, experiment);
  }
  return store_save_run(self, error);
}

/* Takes them out of the run, and marks in `orphans` the keys that only they had. */
static bool drop_experiments(store *self, text_list unwanted, GHashTable *orphans, GError **error) {
  outline_list *all = &self->run.experiments;
  each (name, unwanted)
    if (!find_experiment(self, *name, error))
      return false;
  outline_list wanted = {0};
  each (experiment, *all)
    if (has_text(unwanted, experiment->name))
      mark_keys(experiment, true, orphans);
    else
      outlines_put(&wanted, experiment);
  each (experiment, wanted)
    mark_keys(experiment, false, orphans);
  outlines_clear(all);
  *all = wanted;
  run_drop_orphaned_times(&self->run);
  return true;
}

bool store_compact(const char *folder, text_list unwanted, size_t *kept, size_t *dropped,
                   GError **error) {
  g_autoptr(store) self = store_new(folder);
  g_autoptr(GHashTable) orphans = g_hash_table_new(g_str_hash, g_str_equal);
  if (!read_run(self, false, error) || !open_log(self, error) || !read_cells(self, error) ||
      !drop_experiments(self, unwanted, orphans, error))
    return false;
  g_autoptr(GString) text = g_string_new("");
  *kept = 0;
  each (line, self->lines)
    if (is_current(self, line) && !g_hash_table_lookup(orphans, line->cell.key)) {
      g_string_append_printf(text, "%s\n", line->text);
      ++*kept;
    }
  g_string_append_len(text, self->unreadable->str, (gssize)self->unreadable->len);
  *dropped = self->lines.count + self->torn_lines - *kept;
  g_autofree char *path = path_of(self, "cells.jsonl");
  struct stat old = {.st_mode = 0666};
  fstat(self->log, &old);
  /* The cells go first: if it is stopped between the two, the same command finishes the job. */
  return (*dropped == 0 ||
          g_file_set_contents_full(path, text->str, (gssize)text->len,
                                   G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                   (int)(old.st_mode & 0777), error)) &&
         (!unwanted.count || store_save_run(self, error));
}
