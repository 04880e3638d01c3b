#include "harness/data/input.h"

#include "harness/base/memory.h"
#include "harness/base/meter.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { PIECE_BYTES = 1 << 19, MOST_BATCH_VALUES = 1 << 24, MEGABYTE = 1000000 };

struct open_file {
  gzFile file;
  int64_t size;    /* 0 for a pipe */
  GString *buffer; /* the window, and what has been read beyond it */
  char covered;    /* the byte that the window's NUL stands on */
  bool ended, standard;
  int64_t passed; /* in a mapping */
};

input *input_of_bytes(const char *path, const GString *bytes, const json_t *keys) {
  input *self = g_new(input, 1);
  *self = (input){path, keys, bytes->str, bytes->len, .reading = json_object()};
  return self;
}

input *input_open(const char *path, const json_t *keys, GError **error) {
  bool standard = strcmp(path, "-") == 0;
  gzFile file = standard ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rbe");
  if (!file) {
    fail(error, "%s: %s", path, g_strerror(errno));
    return NULL;
  }
  gzbuffer(file, PIECE_BYTES / 4);
  struct stat status;
  bool sized = (standard ? fstat(STDIN_FILENO, &status) : stat(path, &status)) == 0 &&
               S_ISREG(status.st_mode);
  open_file *rest = g_new(open_file, 1);
  *rest = (open_file){file, sized ? status.st_size : 0, g_string_new(""), .standard = standard};
  input *self = input_of_bytes(standard ? "standard input" : path, rest->buffer, keys);
  self->rest = rest;
  return self;
}

void input_show(input *self, const char *text, size_t length) {
  if (self->rest) {
    gzclose(self->rest->file);
    g_string_free(self->rest->buffer, TRUE);
  }
  g_clear_pointer(&self->rest, g_free);
  self->text = text;
  self->length = length;
}

void input_free(input *self) {
  if (self->further.reader)
    self->further.free(self->further.reader);
  input_show(self, NULL, 0);
  json_decref(self->reading);
  g_free(self->converted);
  g_free(self->first_missing);
  g_free(self);
}

static int64_t bytes_taken(const open_file *rest) {
  return rest->passed ? rest->passed : gzoffset(rest->file);
}

double input_progress(const input *self) {
  const open_file *rest = self->rest;
  return !rest || rest->ended ? 1
         : rest->size         ? (double)bytes_taken(rest) / (double)rest->size
                              : NAN;
}

int64_t input_batch(const input *self, int64_t width) {
  return self->batch_rows ? CLAMP(MOST_BATCH_VALUES / width, 1, self->batch_rows) : INT64_MAX;
}

/* Whoever takes batches shows the progress of the whole job. */
static void show_progress(const input *self) {
  if (!self->batch_rows)
    meter_share("megabyte", bytes_taken(self->rest) / MEGABYTE, input_progress(self));
}

mapping *input_map(const input *self) {
  const open_file *rest = self->rest;
  g_autoptr(mapping) file = rest && rest->size && !rest->standard ? mapping_open(self->path) : NULL;
  return file && file->length >= self->length && memcmp(file->bytes, self->text, self->length) == 0
             ? g_steal_pointer(&file)
             : NULL;
}

void input_pass(input *self, size_t bytes) {
  self->rest->passed = (int64_t)bytes;
  show_progress(self);
}

static bool read_piece(const input *self, GError **error) {
  open_file *rest = self->rest;
  size_t length = rest->buffer->len;
  /* A string doubles as it grows. */
  if (length + PIECE_BYTES >= rest->buffer->allocated_len &&
      !memory_fits(2 * (double)length, error, "%s: reading on", self->path))
    return false;
  g_string_set_size(rest->buffer, length + PIECE_BYTES);
  int count = gzread(rest->file, rest->buffer->str + length, PIECE_BYTES), status = Z_OK;
  g_string_truncate(rest->buffer, length + MAX(count, 0));
  rest->ended = count < PIECE_BYTES;
  show_progress(self);
  const char *problem = gzerror(rest->file, &status), *cause = g_strrstr(problem, ": ");
  return status == Z_OK || fail(error, "%s: %s", self->path, cause ? cause + 2 : problem);
}

/* False if there is no file behind the window. */
static bool drop(input *self, size_t used) {
  open_file *rest = self->rest;
  if (!rest) {
    self->text += used;
    self->length -= used;
    return false;
  }
  rest->buffer->str[self->length] = rest->covered;
  g_string_erase(rest->buffer, 0, (gssize)used);
  return true;
}

static void show_window(input *self, size_t length) {
  char *text = self->rest->buffer->str;
  self->rest->covered = text[length];
  text[length] = '\0';
  self->text = text;
  self->length = length;
}

bool input_bytes(input *self, size_t used, size_t wanted, GError **error) {
  if (!drop(self, used))
    return true;
  bool ok = true;
  while (ok && !self->rest->ended && self->rest->buffer->len < wanted)
    ok = read_piece(self, error);
  show_window(self, self->rest->buffer->len);
  return ok;
}

/* A carriage return at the very end may yet be followed by its line feed. */
static size_t end_of_lines(const GString *buffer) {
  size_t end = buffer->len - (buffer->len && buffer->str[buffer->len - 1] == '\r');
  while (end && buffer->str[end - 1] != '\n' && buffer->str[end - 1] != '\r')
    end--;
  return end;
}

/* Bytes with a NUL are no text, and more of them would not help. */
static bool has_lines(const char *text, size_t length, size_t wanted) {
  for (const char *line = text, *end; wanted; line = end + 1) {
    end = line + strcspn(line, "\r\n");
    if (end >= text + length || !*end)
      return end < text + length;
    wanted -= !strchr("#%\r\n", *line);
  }
  return true;
}

bool input_lines(input *self, size_t used, size_t wanted, GError **error) {
  if (!drop(self, used))
    return true;
  open_file *rest = self->rest;
  const GString *buffer = rest->buffer;
  bool ok = true;
  while (ok && !rest->ended && !has_lines(buffer->str, end_of_lines(buffer), wanted))
    for (size_t goal = 2 * buffer->len; ok && !rest->ended && buffer->len <= goal;)
      ok = read_piece(self, error);
  show_window(self, rest->ended ? buffer->len : end_of_lines(buffer));
  return ok;
}
