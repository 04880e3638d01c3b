/* Where the memory cannot hold the rows and all that a search keeps for each, a pass takes them a
 * window at a time. To the rest of the engine a window is the data: it is sorted, scaled and cast
 * on its own, and only its BMUs outlast it. No BMU depends on the other rows, and the sums are
 * exact, so the codebook is the same.
 *
 * The search jumps about within a window, which would be slow on a disk. So while the team works on
 * one window, another thread reads the next from front to back. */
#include "impl/core/allowance.h"
#include "impl/core/data.h"
#include "impl/core/support.h"
#include "impl/cpu_fast/engine.h"

/* Less is not worth a look at the memory that is left. */
#define FEW_BYTES 0x1p24
#define MOST_WINDOW_BYTES 0x1p30
/* The window in hand and the one being read leave half the memory to the map and to the caller. */
#define WINDOW_SHARE 0.25
enum { LEAST_WINDOW_ROWS = 256, LEAST_PAGE_BYTES = 4096 };
/* Every row has a BMU here, and one in whatever the caller reads them into. */
enum { LASTING_BYTES_A_ROW = 8 };

/* At most: the row; 64 bytes for its BMU, its move, its place in the order and eight distances;
 * three eighths of the row for more distances and its shadow; and by cosine a copy. */
static double bytes_a_row(const cpu_fast *self) {
  return 64 + (double)self->dims * sizeof(float) * (1 + 0.375 + self->cosine);
}

void windows_plan(cpu_fast *self) {
  double rows = (double)self->problem.rows, needed = rows * bytes_a_row(self);
  double left = needed > FEW_BYTES ? som_memory_left() : INFINITY;
  double bytes = fmin(WINDOW_SHARE * (left - LASTING_BYTES_A_ROW * rows), MOST_WINDOW_BYTES);
  int64_t fitting =
      needed <= left ? INT64_MAX : som_max((int64_t)(bytes / bytes_a_row(self)), LEAST_WINDOW_ROWS);
  self->windows.most_rows = som_option_integer(&self->problem, "window", fitting);
}

static som_data window_at(const row_windows *windows, int64_t first) {
  return som_data_slice(&windows->all, first, som_min(windows->rows, windows->all.rows - first));
}

void windows_begin(cpu_fast *self, const som_data *data) {
  bool allowed = !data->row_starts && self->problem.config.algorithm == SOM_BATCH;
  int64_t most = self->windows.most_rows;
  self->windows = (row_windows){
      .all = *data, .most_rows = most, .rows = allowed ? som_min(most, data->rows) : data->rows};
  self->given = self->data = window_at(&self->windows, 0);
}

static void *read_ahead(void *window) {
  const som_data *rows = window;
  const volatile char *bytes = (const char *)rows->values;
  for (int64_t at = 0; at < som_data_entries(rows) * (int64_t)sizeof(float); at += LEAST_PAGE_BYTES)
    (void)bytes[at];
  return NULL;
}

void windows_stop_reading(cpu_fast *self) {
  if (self->windows.is_reading)
    pthread_join(self->windows.reader, NULL);
  self->windows.is_reading = false;
}

void windows_enter(cpu_fast *self, int64_t first) {
  row_windows *windows = &self->windows;
  if (!cpu_has_windows(self) || (first == windows->first && windows->is_reading))
    return;
  self->given = self->data = window_at(windows, first);
  windows->first = first;
  windows_stop_reading(self);
  int64_t next = first + windows->rows;
  windows->ahead = window_at(windows, next < windows->all.rows ? next : 0);
  windows->is_reading = pthread_create(&windows->reader, NULL, read_ahead, &windows->ahead) == 0;
  self->bmus = windows->bmus ? windows->bmus + first : NULL;
  cpu_scale_rows(self);
  shadows_follow_rows(self);
}
