#include "harness/data/somoclu.h"

#include "harness/config/option.h"
#include "harness/data/read.h"
#include "impl/core/grid.h"

#define BLANKS " \t\r"

/* Reads exactly `count` numbers and the end of their line. */
static bool read_numbers(const char **cursor, float *numbers, int64_t count) {
  for (int64_t index = 0; index < count; index++) {
    const char *start = *cursor + strspn(*cursor, BLANKS);
    char *end = NULL;
    numbers[index] = (float)g_ascii_strtod(start, &end);
    if (*start == '\n' || end == start || !isfinite(numbers[index]) || !strchr(BLANKS "\n", *end))
      return false;
    *cursor = end;
  }
  *cursor += strspn(*cursor, BLANKS);
  return **cursor == '\0' || *(*cursor)++ == '\n';
}

static bool read_sizes(const char **cursor, float *sizes, int64_t count, float most) {
  if (**cursor != '%')
    return false;
  ++*cursor;
  bool ok = read_numbers(cursor, sizes, count);
  for (int64_t index = 0; ok && index < count; index++)
    ok = sizes[index] >= 1 && sizes[index] <= most && sizes[index] == floorf(sizes[index]);
  return ok;
}

matrix *wts_read(const char *path, som_grid *grid, GError **error) {
  g_autoptr(GString) bytes = read_bytes(path, error);
  if (!bytes)
    return NULL;
  const char *cursor = bytes->str;
  float sides[2], columns = 0;
  if (!read_sizes(&cursor, sides, 2, LONGEST_SIDE) || !read_sizes(&cursor, &columns, 1, 0x1p24F)) {
    fail(error, "%s:1: a .wts file starts with the lines %%HEIGHT WIDTH and %%COLUMNS", path);
    return NULL;
  }
  grid->height = (int32_t)sides[0];
  grid->width = (int32_t)sides[1];
  int64_t nodes = som_grid_nodes(*grid), dims = (int64_t)columns;
  g_autoptr(matrix) codebook = matrix_new(nodes, dims, error);
  for (int64_t node = 0; codebook && node < nodes; node++)
    if (!read_numbers(&cursor, codebook->values + node * dims, dims)) {
      fail(error,
           "%s:%" PRId64 ": expected %" PRId64 " finite numbers for node %" PRId64 " of %" PRId64,
           path, node + 3, dims, node + 1, nodes);
      return NULL;
    }
  if (codebook && cursor[strspn(cursor, BLANKS "\n")]) {
    fail(error, "%s:%" PRId64 ": more nodes than the first line announces", path, nodes + 3);
    return NULL;
  }
  return g_steal_pointer(&codebook);
}

/* The mean distance from a node's weights to those of the nodes adjacent to it. */
static double u_height(som_grid grid, const som_data *codebook, int32_t node) {
  int32_t seen[9] = {node}, count = 1;
  double total = 0;
  for (int offset = 0; offset < 9; offset++) {
    int32_t row = (node / grid.width + offset / 3 - 1 + grid.height) % grid.height;
    int32_t other =
        row * grid.width + (node % grid.width + offset % 3 - 1 + grid.width) % grid.width;
    bool fresh = som_grid_quarters(grid, node, other) <= (grid.hex ? 4 : 8);
    for (int32_t index = 0; index < count; index++)
      fresh = fresh && seen[index] != other;
    if (!fresh)
      continue;
    seen[count++] = other;
    double squares = 0;
    for (int64_t column = 0; column < codebook->dims; column++)
      squares += pow((double)codebook->values[node * codebook->dims + column] -
                         codebook->values[other * codebook->dims + column],
                     2);
    total += sqrt(squares);
  }
  return count > 1 ? total / (count - 1) : 0;
}

static bool write_part(const char *prefix, const char *suffix, som_grid grid, GString *body,
                       GError **error) {
  g_autofree char *path = g_strconcat(prefix, suffix, NULL);
  g_autofree char *header = g_strdup_printf("%%%d %d\n", grid.height, grid.width);
  g_string_prepend(body, header);
  return g_file_set_contents(path, body->str, (gssize)body->len, error);
}

bool somoclu_write(const char *prefix, som_grid grid, const som_data *codebook, const int32_t *bmus,
                   int64_t rows, GError **error) {
  g_autoptr(GString) weights = g_string_new(""), nodes = g_string_new(""),
                     heights = g_string_new("");
  /* Nine digits give any float back exactly. */
  g_string_printf(weights, "%%%" PRId64 "\n", codebook->dims);
  for (int64_t index = 0; index < codebook->rows * codebook->dims; index++)
    g_string_append_printf(weights, "%.9g%c", codebook->values[index],
                           (index + 1) % codebook->dims ? ' ' : '\n');
  g_string_printf(nodes, "%%%" PRId64 "\n", rows);
  for (int64_t row = 0; row < rows; row++)
    g_string_append_printf(nodes, "%" PRId64 " %d %d\n", row, bmus[row] / grid.width,
                           bmus[row] % grid.width);
  for (int32_t node = 0; node < codebook->rows; node++)
    g_string_append_printf(heights, "%.9g%c", u_height(grid, codebook, node),
                           (node + 1) % grid.width ? ' ' : '\n');
  return write_part(prefix, ".wts", grid, weights, error) &&
         write_part(prefix, ".bm", grid, nodes, error) &&
         write_part(prefix, ".umx", grid, heights, error);
}
