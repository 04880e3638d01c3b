#include "harness/data/feed.h"

#include "harness/data/dataset.h"
#include "harness/data/formats.h"
#include "harness/data/read.h"

struct feed {
  const preparation *saved;
  json_t *keys;
  input *from;   /* NULL for a dataset of the catalogue, and after the last batch */
  matrix *first; /* as it was read, until it is asked for */
  matrix *current;
  GStrv kept_names;
  int64_t rows;
};

void feed_free(feed *self) {
  g_clear_pointer(&self->from, input_free);
  g_clear_pointer(&self->first, matrix_free);
  g_clear_pointer(&self->current, matrix_free);
  g_strfreev(self->kept_names);
  json_decref(self->keys);
  g_free(self);
}

/* The rest is recognised anew, as the new rows may come in another format. */
static void inherit_keys(json_t *settings, const json_t *reading) {
  static const char *const keys[] = {"format", "encoding", "decimal"};
  for (size_t index = 0; member(settings, "file") && index < G_N_ELEMENTS(keys); index++) {
    const char *value = text_or(reading, keys[index], NULL);
    if (!value || member(settings, keys[index]) || (index == 0 && strcmp(value, "triplets") != 0))
      continue;
    set_text(settings, keys[index], value);
    notice("%s: read with `%s: %s`, as the map's data was", text_at(settings, "file"), keys[index],
           value);
  }
  if (!member(settings, "missing") && text_or(reading, "missing", NULL))
    set_text(settings, "missing", text_at(reading, "missing"));
}

feed *feed_open(const json_t *keys, const preparation *saved, int64_t batch_rows, GError **error) {
  g_autoptr(feed) self = g_new(feed, 1);
  *self = (feed){.saved = saved, .keys = json_deep_copy(keys)};
  preparation_follow(self->keys, saved);
  inherit_keys(self->keys, saved->reading);
  json_object_set_new(self->keys, "precise", json_boolean(saved->offsets));
  if (text_is(self->keys, "missing", "mean") && !saved->fills) {
    fail(error, "the map has no means to fill in, as it was not trained with `missing: mean`; set "
                "`missing` to drop or ignore");
    return NULL;
  }
  if (!member(keys, "file")) {
    self->first = dataset_unscaled(self->keys, error);
  } else if ((self->from = input_open(text_at(self->keys, "file"), self->keys, error))) {
    self->from->batch_rows = batch_rows;
    self->first = read_first(self->from, error);
  }
  if (!self->first)
    return NULL;
  self->kept_names = g_strdupv(self->first->kept_names);
  return g_steal_pointer(&self);
}

/* The next batch that is left with a row. */
static matrix *take(feed *self, GError **error) {
  if (!self->from)
    return g_steal_pointer(&self->first);
  const further_batches *further = &self->from->further;
  g_autoptr(GError) cause = NULL;
  for (;;) {
    g_autoptr(matrix) read = self->first       ? g_steal_pointer(&self->first)
                             : further->reader ? further->next(further->reader, &cause)
                                               : NULL;
    if (!read || !settle_missing(self->from, read, &cause))
      break;
    if (read->data.rows)
      return g_steal_pointer(&read);
  }
  if (cause)
    g_propagate_error(error, g_steal_pointer(&cause));
  else
    report_missing(self->from, self->rows, error);
  g_clear_pointer(&self->from, input_free);
  return NULL;
}

const matrix *feed_next(feed *self, GError **error) {
  g_clear_pointer(&self->current, matrix_free);
  g_autoptr(matrix) read = take(self, error);
  self->current = read ? preparation_apply(self->saved, read, read->data.rows, false, error) : NULL;
  if (!self->current)
    return NULL;
  matrix_number_rows(read, 0);
  self->current->input_rows = g_steal_pointer(&read->input_rows);
  self->current->kept_names = g_steal_pointer(&read->kept_names);
  self->current->texts = g_steal_pointer(&read->texts);
  self->rows += read->data.rows;
  return self->current;
}

char **feed_kept_names(const feed *self) {
  return self->kept_names;
}

double feed_progress(const feed *self) {
  return self->from ? input_progress(self->from) : 1;
}
