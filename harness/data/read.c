#include "harness/data/read.h"

#include "harness/base/memory.h"
#include "harness/data/records.h"

#include <errno.h>
#include <zlib.h>

GString *read_bytes(const char *path, GError **error) {
  gzFile file = gzopen(path, "rbe");
  if (!file) {
    fail(error, "%s: %s", path, g_strerror(errno));
    return NULL;
  }
  g_autoptr(GString) bytes = g_string_new("");
  char buffer[1 << 16];
  bool fits = true;
  for (int count; fits && (count = gzread(file, buffer, sizeof buffer)) > 0;) {
    /* A string doubles as it grows. */
    fits = bytes->len + count < bytes->allocated_len ||
           memory_fits(2 * (double)bytes->len, error, "%s: reading on", path);
    g_string_append_len(bytes, buffer, fits ? count : 0);
  }
  int status = Z_OK;
  const char *problem = gzerror(file, &status);
  if (fits && status != Z_OK)
    fail(error, "%s", problem);
  gzclose(file);
  return fits && status == Z_OK ? g_steal_pointer(&bytes) : NULL;
}

static bool has_extension(const char *path, const char *extension) {
  g_autofree char *pattern = g_strconcat("\\.(", extension, ")(\\.gz)?$", NULL);
  return g_regex_match_simple(pattern, path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static format_reader *choose_reader(const input *from) {
  static const struct {
    const char *name, *extensions;
    bool (*looks_like)(const input *from);
    format_reader *read;
  } formats[] = {{"lrn", "lrn", looks_like_lrn, read_lrn},
                 {"libsvm", "svm|libsvm", looks_like_libsvm, read_libsvm},
                 {"sompak", NULL, looks_like_sompak, read_sompak},
                 {"triplets", NULL, NULL, read_triplets}};
  bool open = !member(from->keys, "format") && !has_extension(from->path, "csv|tsv");
  for (size_t index = 0; index < G_N_ELEMENTS(formats); index++)
    if (text_is(from->keys, "format", formats[index].name) ||
        (open && formats[index].extensions &&
         has_extension(from->path, formats[index].extensions)) ||
        (open && formats[index].looks_like && formats[index].looks_like(from)))
      return formats[index].read;
  return read_delimited;
}

static matrix *read_with(format_reader *read, input *from, GError **error) {
  g_autoptr(matrix) data = read(from, error);
  bool ok = data && settle_missing(from, data, error);
  g_free(from->first_missing);
  return ok ? g_steal_pointer(&data) : NULL;
}

static matrix *parse_text(input *from, GError **error) {
  if (strlen(from->text) != from->length) {
    fail(error,
         "%s:%" PRId64 ": not UTF-8 text: it has a NUL byte. Save it as CSV, or give its "
         "`encoding`, such as UTF-16",
         from->path, records_at_most(from));
    return NULL;
  }
  size_t mark = g_str_has_prefix(from->text, "\xef\xbb\xbf") ? 3 : 0;
  from->text += mark;
  from->length -= mark;
  return read_with(choose_reader(from), from, error);
}

matrix *parse_data(const char *path, const GString *bytes, const json_t *keys, GError **error) {
  input from = {path, keys, bytes->str, bytes->len, NULL};
  if (text_is(keys, "format", "npy") || g_str_has_prefix(bytes->str, "\x93NUMPY"))
    return read_with(read_npy, &from, error);
  const char *encoding = text_or(keys, "encoding", NULL);
  if (!encoding)
    return parse_text(&from, error);
  if (!memory_fits(4 * (double)bytes->len, error, "%s: its text in UTF-8", path))
    return NULL;
  g_autofree char *converted =
      g_convert(bytes->str, (gssize)bytes->len, "UTF-8", encoding, NULL, &from.length, error);
  from.text = converted;
  if (converted)
    return parse_text(&from, error);
  g_prefix_error(error, "%s: cannot be read in the `encoding` %s: ", path, encoding);
  return NULL;
}

matrix *read_data(const char *path, const json_t *keys, GError **error) {
  /* An array is mapped, so that it is in memory only once. */
  if (g_str_has_suffix(path, ".npy") && strcmp(text_or(keys, "format", "npy"), "npy") == 0)
    return read_with(read_npy, &(input){.path = path, .keys = keys}, error);
  g_autoptr(GString) bytes = read_bytes(path, error);
  return bytes ? parse_data(path, bytes, keys, error) : NULL;
}
