#include "harness/config/bounds.h"

#include <errno.h>
#include <yaml.h>

enum { MOST_BYTES = 1 << 20, MOST_DEPTH = 64, MOST_ANCHORS = 1000 };

GString *yaml_read_bounded(const char *path, GError **error) {
  g_autoptr(GString) text = g_string_sized_new(MOST_BYTES + 1);
  FILE *file = fopen(path, "re");
  if (file)
    g_string_set_size(text, fread(text->str, 1, MOST_BYTES + 1, file));
  bool ok = (file && !ferror(file)) || fail(error, "%s: %s", path, g_strerror(errno));
  if (file)
    fclose(file);
  ok = ok &&
       (text->len <= MOST_BYTES ||
        fail(error, "%s: larger than the %d bytes that a YAML file may have", path, MOST_BYTES));
  return ok ? g_steal_pointer(&text) : NULL;
}

static int depth_change(yaml_token_type_t type) {
  switch (type) {
  case YAML_BLOCK_SEQUENCE_START_TOKEN:
  case YAML_BLOCK_MAPPING_START_TOKEN:
  case YAML_FLOW_SEQUENCE_START_TOKEN:
  case YAML_FLOW_MAPPING_START_TOKEN:
    return 1;
  case YAML_BLOCK_END_TOKEN:
  case YAML_FLOW_SEQUENCE_END_TOKEN:
  case YAML_FLOW_MAPPING_END_TOKEN:
    return -1;
  default:
    return 0;
  }
}

bool yaml_within_bounds(const char *path, const char *text, size_t length, GError **error) {
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
  bool ok = true;
  int depth = 0, anchors = 0;
  for (yaml_token_t token;
       ok && yaml_parser_scan(&parser, &token) && token.type != YAML_NO_TOKEN;) {
    size_t line = token.start_mark.line + 1;
    depth = MAX(depth + depth_change(token.type), 0);
    anchors += token.type == YAML_ANCHOR_TOKEN || token.type == YAML_TAG_DIRECTIVE_TOKEN;
    if (depth > MOST_DEPTH)
      ok = fail(error, "%s:%zu: nested more than %d deep", path, line, MOST_DEPTH);
    else if (anchors > MOST_ANCHORS)
      ok = fail(error, "%s:%zu: more than %d anchors", path, line, MOST_ANCHORS);
    else if (token.type == YAML_SCALAR_TOKEN &&
             memchr(token.data.scalar.value, '\0', token.data.scalar.length))
      ok = fail(error, "%s:%zu: a value holds a NUL", path, line);
    yaml_token_delete(&token);
  }
  yaml_parser_delete(&parser);
  return ok;
}
