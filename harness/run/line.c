#include "harness/run/line.h"

#include "harness/verify/quality.h"

json_t *line_new(const planned_cell *cell, const dataset *data, const json_t *host,
                 const json_t *description) {
  json_t *provenance =
      json_pack("{s:O*,s:O*,s:O*,s:O*,s:O*,s:O*}", "sources", member(description, "sources"),
                "compiler", member(description, "compiler"), "flags", member(description, "flags"),
                "cpu", member(host, "cpu"), "gpu", member(host, "gpu"), "device",
                member(member(description, "facts"), "device"));
  json_t *about = json_copy(data->about);
  set_text(about, "form", "dense"); /* unless its checked run says otherwise */
  const som_data *values = &data->matrix->data;
  if (values->row_starts)
    json_object_set_new(about, "entries", json_integer(values->row_starts[values->rows]));
  g_autoptr(GDateTime) now = g_date_time_new_now_utc();
  g_autofree char *time = g_date_time_format(now, "%FT%TZ");
  return json_pack("{s:s,s:s,s:O,s:o,s:n,s:n,s:[],s:[],s:n,s:n,s:{},s:o,s:O*,s:O*,s:s}", "key",
                   cell->key, "variant", cell->variant->name, "params", cell->params, "data", about,
                   "status", "reason", "samples", "train_samples", "qe", "te", "phases",
                   "provenance", provenance, "commit", member(host, "commit"), "driver",
                   member(host, "driver"), "time", time);
}

void line_close(json_t *line, outcome result, const GError *reason) {
  static const char *const names[] = {[OUTCOME_OK] = "ok",
                                      [OUTCOME_SKIPPED] = "skipped",
                                      [OUTCOME_FAILED] = "failed",
                                      [OUTCOME_TIMEOUT] = "timeout",
                                      [OUTCOME_STOPPED] = "skipped"};
  set_text(line, "status", names[result]);
  set_text(line, "reason", reason ? reason->message : "");
  if (result == OUTCOME_OK)
    return;
  json_array_clear(member(line, "samples"));
  json_array_clear(member(line, "train_samples"));
  json_object_del(line, "phases");
}

bool line_still_holds(const json_t *stored, const json_t *fresh, const planned_cell *cell) {
  if (!text_is(stored, "status", "ok") ||
      !json_equal(member(stored, "provenance"), member(fresh, "provenance")) ||
      json_array_size(member(stored, "samples")) < (size_t)cell->repeats)
    return false;
  if (flag_at(stored, "extrapolated"))
    return cell->policy == OVER_BUDGET_EXTRAPOLATE &&
           cell->budget <= number_or(member(stored, "extrapolated_from"), "budget", 0);
  quality found = {.qe = number_or(stored, "qe", NAN), .te = number_or(stored, "te", NAN)};
  return quality_check(found, cell->reference, NULL) &&
         (!cell->keep_map || member(stored, "drawing"));
}
