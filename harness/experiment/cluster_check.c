#include "harness/experiment/cluster_check.h"

#include "harness/experiment/variants.h"
#include "harness/results/params.h"

static const json_t *params_at(const plan *planned, const point_outline *point) {
  const planned_cell *cell =
      g_hash_table_lookup(planned->by_key, point->cells.items->texts.items[0]);
  return cell->params;
}

static bool differ_only_in_rows(const json_t *one, const json_t *other) {
  g_autoptr(json_t) resized = json_copy((json_t *)one);
  json_object_set(resized, "rows", member(other, "rows"));
  return json_equal(resized, other);
}

/* What the group lacks, or NULL. */
static const char *obstacle(const plan *planned, const group_outline *group) {
  if (group->cluster.ranks.count == 0)
    return "at least one number of `ranks`";
  each (ranks, group->cluster.ranks)
    if (*ranks > group->cluster.rows)
      return "at least as many `rows` as `ranks`";
  if (isnan(group->network.latency))
    return "a `network`";
  const json_t *first = params_at(planned, group->points.items);
  if (group->series.count != 1 || worker_count(first) > 1)
    return "a group with one column, on one device";
  som_config config = settings_config(first);
  if (config.algorithm != SOM_BATCH || config.ignore_missing)
    return "batch training, without `missing: ignore`";
  each (point, group->points)
    if (!differ_only_in_rows(first, params_at(planned, point)))
      return "points that differ only in `rows`";
  return NULL;
}

bool check_cluster(const plan *planned, const document *source, const group_outline *group,
                   GError **error) {
  const char *needed = group->cluster.rows ? obstacle(planned, group) : NULL;
  return !needed || document_fail(source, member(group->source, "cluster"), error,
                                  "`cluster` needs %s", needed);
}
