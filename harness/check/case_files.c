#include "harness/check/case_files.h"

#include "harness/base/list.h"
#include "impl/core/npy.h"
#include "impl/core/random.h"

const char *const hard_files[] = {"offset", "scales", "outliers", "repeats", NULL};
const char *const extreme_files[] = {"huge", "tiny", NULL};

static bool write_tables(const char *folder, GError **error) {
  g_autoptr(GString) duplicates = g_string_new(""), constant = g_string_new(""),
                     many = g_string_new(""), sparse = g_string_new(""),
                     opposites = g_string_new("1,2,0\n-1,-2,0\n0,0,0\n3,0,4\n-6,0,-8\n0,0,0\n"
                                              "0,1,0\n0,-5,0\n2,2,1\n-2,-2,-1\n7,0,0\n-1,0,0\n");
  for (int row = 0; row < 40; row++) {
    g_string_append_printf(duplicates, "%d,0.5,-%d\n", row % 3, row % 3 * 2);
    g_string_append(constant, "7.5,0,-2\n");
  }
  for (int row = 0; row < 60000; row++)
    g_string_append(many, "0.1\n");
  for (int row = 0; row < 90; row++)
    if (row >= 5 && row % 3 != 0) /* the other rows are empty */
      g_string_append_printf(sparse, "%d,%d,%d\n%d,39,-%d\n", row, row % 7, 1 + row % 4, row,
                             row * row);
  return save_text(duplicates, folder, "duplicates", ".csv", error) &&
         save_text(constant, folder, "constant", ".csv", error) &&
         save_text(opposites, folder, "opposites", ".csv", error) &&
         save_text(many, folder, "long", ".csv", error) &&
         save_text(sparse, folder, "holes", ".csv", error);
}

/* Every third node has the sign that the rows of brim.npy lack. */
static bool write_opposite_nodes(const char *folder, int dims, GError **error) {
  g_autoptr(GString) text = g_string_new("");
  g_string_printf(text, "%%11 13\n%%%d\n", dims);
  for (int node = 0; node < 13 * 11; node++)
    for (int column = 0; column < dims; column++)
      g_string_append_printf(text, "%g%c",
                             (node % 3 ? 3e38 : -3e38) + 3e36 * sin(node * dims + column),
                             column + 1 < dims ? ' ' : '\n');
  return save_text(text, folder, interned("opposite-%d", dims), ".wts", error);
}

static bool write_codebooks(const char *folder, GError **error) {
  /* Node 0 is far away, and all the others are the same. */
  g_autoptr(GString) tied = g_string_new("%9 9\n%3\n90 90 90\n");
  for (int node = 1; node < 81; node++)
    g_string_append(tied, "1 1 1\n");
  /* Some nodes lie far outside the data's range, among others that are inside it. */
  g_autoptr(GString) far = g_string_new("%18 18\n%3\n");
  for (int node = 0; node < 18 * 18; node++)
    g_string_append_printf(far, "%s 0.%d 0.%d\n",
                           node % 50    ? "0.5"
                           : node % 100 ? "3e4"
                                        : "-1e12",
                           node % 18 * 5 + 10, node / 18 * 5 + 10);
  /* Likewise for long rows. The far weights are in columns 3 and 4, which few rows have, so such a
   * node can still win. */
  g_autoptr(GString) far_long = g_string_new("%11 13\n%140\n");
  for (int node = 0; node < 13 * 11; node++)
    for (int column = 0; column < 140; column++) {
      bool is_far = node % 3 == 0 && column == 3 + node % 2;
      double near = node % 5 * (column % 3) + sin(node * 140 + column) / 4;
      g_string_append_printf(far_long, "%g%c",
                             !is_far    ? near
                             : node % 9 ? 3e4
                                        : -1e15,
                             column < 139 ? ' ' : '\n');
    }
  return write_opposite_nodes(folder, 2, error) && write_opposite_nodes(folder, 20, error) &&
         write_opposite_nodes(folder, 140, error) &&
         save_text(tied, folder, "tied", ".wts", error) &&
         save_text(far_long, folder, "far-long", ".wts", error) &&
         save_text(far, folder, "far", ".wts", error);
}

static double hard_value(const char *kind, int row, int column, som_random *random) {
  double cluster = row % 5 * (column % 3), plain = cluster + som_random_normal(random);
  if (strcmp(kind, "offset") == 0)
    return 1e6 + plain;
  if (strcmp(kind, "scales") == 0)
    return plain * pow(10, 3 * (column % 5) - 6);
  if (strcmp(kind, "huge") == 0)
    return plain * 1e25; /* past float16, and past float32 when squared */
  if (strcmp(kind, "brim") == 0)
    return 3e38 + plain * 1e36;
  if (strcmp(kind, "tiny") == 0)
    return plain * 1e-25;
  if (strcmp(kind, "outliers") == 0) /* they cancel, so the mean stays among the other rows */
    return row < 2 ? (row ? 1e9 : -1e9) : plain;
  return strcmp(kind, "repeats") == 0 ? cluster : plain;
}

/* A quarter of the values, all of column 3, and all but two of column 4. No row is empty. */
static bool is_gap(int row, int column, som_random *random) {
  bool drawn = som_random_uniform(random) < 0.25 && column != row % 2;
  return column == 3 || (column == 4 ? row != 7 && row != 30 : drawn);
}

enum { ROWS = 150, DIMS = 140 };

static bool write_array(const char *path, const float *values, GError **error) {
  som_error cause;
  return som_npy_write(path, SOM_NPY_FLOAT32, ROWS, DIMS, values, &cause) ||
         fail_from(error, &cause);
}

/* Writes KIND.npy, and the same numbers with gaps as KIND-gaps.npy. */
static bool write_arrays(const char *folder, const char *const *kinds, GError **error) {
  som_random random = som_random_stream(1, 0), of_gaps = som_random_stream(1, 1);
  g_autofree float *values = g_new(float, (size_t)ROWS *DIMS);
  for (const char *const *kind = kinds; *kind; kind++) {
    for (int index = 0; index < ROWS * DIMS; index++)
      values[index] = (float)hard_value(*kind, index / DIMS, index % DIMS, &random);
    if (!write_array(interned("%s/%s.npy", folder, *kind), values, error))
      return false;
    for (int index = 0; index < ROWS * DIMS; index++)
      values[index] = is_gap(index / DIMS, index % DIMS, &of_gaps) ? NAN : values[index];
    if (!write_array(interned("%s/%s-gaps.npy", folder, *kind), values, error))
      return false;
  }
  return true;
}

bool write_case_files(const char *folder, GError **error) {
  return write_tables(folder, error) && write_codebooks(folder, error) &&
         write_arrays(folder, hard_files, error) && write_arrays(folder, extreme_files, error) &&
         write_arrays(folder, (const char *const[]){"plain", "brim", NULL}, error);
}
