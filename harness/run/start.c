#include "harness/run/start.h"

#include "harness/base/list.h"
#include "harness/data/somoclu.h"
#include "harness/results/params.h"
#include "impl/core/grid.h"
#include "impl/core/names.h"
#include "impl/core/unit.h"
#include "impl/init/init.h"
#include "impl/init/order.h"

static matrix *first_codebook(const json_t *params, const som_data *data, GError **error) {
  som_config config = settings_config(params);
  if (member(params, "init_checksum")) {
    matrix *read = wts_read(text_at(params, "init"), &config.grid, error);
    if (read && config.metric == SOM_COSINE)
      som_unit_nodes(read->values, read->data.rows, read->data.dims);
    return read;
  }
  g_autoptr(matrix) codebook = matrix_new(som_grid_nodes(config.grid), data->dims, error);
  if (!codebook)
    return NULL;
  som_error cause;
  if (som_init_codebook(&config, som_name_position(SOM_INIT_NAMES, text_at(params, "init")), data,
                        integer_at(params, "seed"), codebook->values, &cause))
    return g_steal_pointer(&codebook);
  fail_from(error, &cause);
  return NULL;
}

static GArray *row_order(const json_t *params, int64_t rows, GError **error) {
  som_config config = settings_config(params);
  som_error cause;
  int64_t length = 0;
  g_autofree int64_t *order = som_init_order(&config, rows, text_is(params, "order", "shuffle"),
                                             integer_at(params, "seed"), &length, &cause);
  if (order)
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *order), order, length);
  fail_from(error, &cause);
  return NULL;
}

bool start_allows_rows(const json_t *params, const som_data *data, GError **error) {
  som_config config = settings_config(params);
  bool forbidden = config.metric == SOM_COSINE && text_is(params, "missing", "error");
  for (int64_t row = 0; forbidden && row < data->rows; row++)
    if (som_row_is_empty(&config, data, row))
      return fail(error,
                  "row %" PRId64 " of the data, counting from 0, is all zeros, which the cosine "
                  "metric treats as missing; take it out, or set `missing: drop`",
                  row);
  return true;
}

bool start_make(const json_t *params, const som_data *data, training_start *start, GError **error) {
  if (!start_allows_rows(params, data, error))
    return false;
  start->codebook = first_codebook(params, data, error);
  if (!start->codebook || settings_config(params).algorithm != SOM_ONLINE)
    return start->codebook;
  start->order = row_order(params, data->rows, error);
  return start->order;
}

void start_clear(training_start *start) {
  g_clear_pointer(&start->codebook, matrix_free);
  g_clear_pointer(&start->order, g_array_unref);
}

const char *start_checksum(const training_start *start) {
  g_autofree char *of_codebook = matrix_checksum(&start->codebook->data);
  g_autoptr(GChecksum) both = g_checksum_new(G_CHECKSUM_SHA256);
  g_checksum_update(both, (const guchar *)of_codebook, -1);
  if (start->order)
    g_checksum_update(both, (const guchar *)start->order->data,
                      (gssize)(start->order->len * sizeof(int64_t)));
  return interned("%.16s", g_checksum_get_string(both));
}
