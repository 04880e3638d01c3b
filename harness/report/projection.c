#include "harness/report/projection.h"

/* Seconds that the metric gains from messages; NaN for a metric that is not projected. */
static double message_seconds(column of, const json_t *shard, const char *metric) {
  const json_t *network = member(of.group, "network"), *facts = member(shard, "facts");
  double latency = number_or(network, "latency", NAN),
         bandwidth = number_or(network, "bandwidth", NAN);
  double ranks = number_or(of.series, "ranks", 1),
         gpus = number_or(of.series, "workers", 1) / ranks;
  double sums = number_or(facts, "reduce_bytes", NAN),
         codebook = number_or(facts, "broadcast_bytes", NAN);
  double epochs = number_or(member(shard, "params"), "epochs", NAN);

  /* A binomial tree down for the codebook and up for the sums, after each rank has added its own
   * GPUs' sums. The first rank sends every other its rows in turn. */
  double an_epoch = ceil(log2(ranks)) * (2 * latency + (sums + codebook) / bandwidth) +
                    (gpus - 1) * sums / number_or(network, "host_bandwidth", bandwidth);
  const json_t *data = member(shard, "data");
  double rank_bytes =
      gpus * number_or(data, "rows", NAN) * number_or(data, "dims", NAN) * sizeof(float);
  double scatter = (ranks - 1) * (latency + rank_bytes / bandwidth);

  if (strcmp(metric, "seconds") == 0)
    return scatter + epochs * an_epoch;
  if (strcmp(metric, "train_seconds") == 0 || strcmp(metric, "communication") == 0)
    return epochs * an_epoch;
  if (strcmp(metric, "epoch_seconds") == 0)
    return an_epoch;
  return strcmp(metric, "computation") == 0 ? 0 : NAN;
}

figure project(column of, const json_t *point, const char *metric, figure shard) {
  if (shard.absent)
    return shard;
  double added = message_seconds(of, column_line(of, point), metric);
  if (isnan(added))
    return figure_absent("");
  figure result = shard;
  result.estimate.value += added;
  /* The interval is the shard's alone: the model's own error is not in it. */
  result.estimate.log_error *= shard.estimate.value / result.estimate.value;
  result.marks |= MARK_PROJECTED;
  /* It speaks of the whole data, which the line of the real cell describes even when skipped. */
  result.data = member(
      column_line(column_beside(of, COLUMN_MEASURED, text_at(of.series, "label")), point), "data");
  return result;
}
