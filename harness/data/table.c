#include "harness/data/table.h"

#include "harness/base/memory.h"
#include "harness/data/columns.h"
#include "harness/data/tally.h"

void table_layout_clear(table_layout *self) {
  g_strfreev(self->names);
  g_free(self->set_aside);
}

/* Empty fields past the last column are what a trailing separator leaves. */
static bool check_width(const input *from, const table_layout *layout, const record *row,
                        GError **error) {
  guint count = row->count;
  while (count > layout->width && (layout->labels_follow || !*row->fields[count - 1]))
    count--;
  return count == layout->width ||
         fail(error, "%s:%zu: column %u: this row has %u columns, and the table has %u", from->path,
              row->place.line, MIN(count, layout->width) + 1, count, layout->width);
}

/* Every column is read, as the last row may be the one that shows it to be numeric. */
static bool fill(const input *from, const table_layout *layout, matrix *whole, tally *tallies,
                 GError **error) {
  const char *mark = text_or(from->keys, "decimal", "");
  char decimal = *mark == 'p' ? '.' : *mark == 'c' ? ',' : '\0';
  g_autoptr(records) source = records_open(from, layout->separator, layout->start);
  g_autoptr(GError) cause = NULL;
  int64_t rows = 0, labelled = 0, commented = 0;
  for (const record *row; (row = records_next(source, &cause)); rows += !row->comment) {
    if (row->comment) {
      commented += row->count == layout->width && record_has_number(row);
      continue;
    }
    if (!check_width(from, layout, row, error))
      return false;
    labelled += layout->labels_follow && row->count > layout->width;
    for (guint column = 0; column < layout->width; column++) {
      const char *text = row->fields[column];
      bool missing = layout->missing_word && strcmp(text, layout->missing_word) == 0;
      field cell = field_read(missing ? "" : text, decimal);
      tally_add(&tallies[column], text, cell, row->place.line);
      whole->values[rows * layout->width + column] = cell.value;
    }
  }
  if (cause)
    return fail(error, "%s", cause->message);
  whole->data.rows = rows;
  if (commented)
    notice("%s: passed over rows that start with # or %%, as comments: %" PRId64, from->path,
           commented);
  if (labelled)
    notice("%s: left out the labels after column %u, on %" PRId64 " of %" PRId64 " rows",
           from->path, layout->width, labelled, rows);
  return rows ||
         fail(error, "%s:%zu: the file has no rows of numbers", from->path, layout->start.line);
}

matrix *read_table(input *from, const table_layout *layout, GError **error) {
  /* Each field of a row takes a byte at the least. */
  int64_t most = MIN(records_at_most(from), (int64_t)(from->length / layout->width + 1));
  g_autoptr(matrix) whole =
      memory_fits((double)layout->width * sizeof(tally), error, "%u columns", layout->width)
          ? matrix_new(most, layout->width, error)
          : NULL;
  if (!whole) {
    g_prefix_error(error, "%s: ", from->path);
    return NULL;
  }
  whole->names = g_strdupv(layout->names);
  g_autofree tally *tallies = g_new0(tally, layout->width);
  g_autoptr(GArray) positions = fill(from, layout, whole, tallies, error)
                                    ? choose_columns(from, layout, tallies, error)
                                    : NULL;
  for (guint column = 0; column < layout->width; column++)
    tally_clear(&tallies[column]);
  return positions ? keep_positions(g_steal_pointer(&whole), positions, error) : NULL;
}
