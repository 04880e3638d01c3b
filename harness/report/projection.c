#include "harness/report/projection.h"

/* Seconds that the quantity gains from messages; NaN for one that is not projected. */
static double message_seconds(column of, const cell_record *shard, const quantity *what) {
  network_outline network = of.group->network;
  double within_host = isnan(network.host_bandwidth) ? network.bandwidth : network.host_bandwidth;
  double ranks = (double)of.series->ranks, gpus = (double)of.series->workers / ranks;
  double sums = shard->facts.reduce_bytes ? (double)shard->facts.reduce_bytes : NAN;
  double codebook = (double)shard->facts.broadcast_bytes;
  double epochs = number_or(shard->params, "epochs", NAN);

  /* A binomial tree down for the codebook and up for the sums, after each rank has added its own
   * GPUs' sums. The first rank sends every other its rows in turn. */
  double an_epoch =
      ceil(log2(ranks)) * (2 * network.latency + (sums + codebook) / network.bandwidth) +
      (gpus - 1) * sums / within_host;
  double rank_bytes = gpus * (double)shard->data.rows * (double)shard->data.dims * sizeof(float);
  double scatter = text_is(shard->params, "shards", "mapped")
                       ? 0
                       : (ranks - 1) * (network.latency + rank_bytes / network.bandwidth);

  switch (what->messages) {
  case SCATTER_AND_EPOCHS:
    return scatter + epochs * an_epoch;
  case EVERY_EPOCH:
    return epochs * an_epoch;
  case ONE_EPOCH:
    return an_epoch;
  case NO_MESSAGES:
    return 0;
  case NOT_PROJECTED:
    break;
  }
  return NAN;
}

/* The paper's time on one device, split evenly, and the messages of the column that it is like. */
static figure project_published(column of, const point_outline *point, const quantity *what) {
  column model = column_beside(of, COLUMN_PROJECTED, of.series->project_as);
  const cell_record *shard = column_cell(model, point);
  figure result =
      column_figure(column_beside(of, COLUMN_PUBLISHED, of.series->single), point, what);
  double added = cell_is_ok(shard) ? message_seconds(model, shard, what) : NAN;
  if (result.absent || isnan(added))
    return figure_absent("");
  double shares = of.group->scaling == SCALING_WEAK ? 1 : (double)model.series->workers;
  result.estimate.value = result.estimate.value / shares + added;
  result.kind = COLUMN_PROJECTED;
  result.marks |= MARK_PROJECTED;
  return result;
}

figure project(column of, const point_outline *point, const quantity *what) {
  if (!of.series)
    return figure_absent("");
  if (*of.series->project_as)
    return project_published(of, point, what);
  figure shard = column_figure(of, point, what);
  if (shard.absent)
    return shard;
  double added = message_seconds(of, column_cell(of, point), what);
  if (isnan(added))
    return figure_absent("");
  figure result = shard;
  result.estimate.value += added;
  /* The interval is the shard's alone: the model's own error is not in it. */
  result.estimate.log_error *= shard.estimate.value / result.estimate.value;
  result.marks |= MARK_PROJECTED;
  /* It speaks of the whole data, which the line of the real cell describes even when skipped. */
  const cell_record *whole =
      column_cell(column_beside(of, COLUMN_MEASURED, of.series->label), point);
  result.data = whole ? &whole->data : NULL;
  return result;
}
