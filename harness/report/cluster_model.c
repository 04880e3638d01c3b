#include "harness/report/cluster_model.h"

#include "harness/results/params.h"
#include "impl/core/grid.h"
#include "impl/core/support.h"

static double bytes_of_rows(const cell_record *cell, int64_t rows) {
  return (double)rows * (double)cell->data.dims * sizeof(float);
}

/* A phase that took no time has no figure. */
static double phase_seconds(column of, const point_outline *point, const quantity *what) {
  figure found = column_figure(of, point, what);
  return found.absent ? 0 : found.estimate.value;
}

static void add_shard(shard_costs *all, column of, const point_outline *point) {
  figure training = column_figure(of, point, &quantity_train_seconds);
  if (training.absent || training.cell->data.form != FORM_DENSE)
    return;
  figure memory = column_figure(of, point, &quantity_device_memory);
  shard_cost added = {training.cell, training.cell->data.rows,
                      .bytes = memory.absent ? NAN : memory.estimate.value,
                      .marks = training.marks};
  /* If it streamed its rows, neither its time nor its memory is in proportion to them. With its
   * buffers, it may still have allocated more than their bytes. */
  if (g_str_equal(added.cell->facts.memory, "streamed") ||
      added.bytes < bytes_of_rows(added.cell, added.rows))
    return;
  if (cell_ran_on_card(added.cell))
    added.seconds[PART_UPLOAD] = phase_seconds(of, point, &quantity_upload);
  added.seconds[PART_PREPARATION] = phase_seconds(of, point, &quantity_prepare);
  added.seconds[PART_EPOCHS] = training.estimate.value - added.seconds[PART_PREPARATION];
  list_add(all, added);
}

static int fewer_rows_first(const void *first, const void *second) {
  const shard_cost *one = first, *other = second;
  return (one->rows > other->rows) - (one->rows < other->rows);
}

shard_costs measured_shards(const group_outline *group, const machine *host) {
  shard_costs all = {0};
  each (point, group->points)
    add_shard(&all, (column){COLUMN_MEASURED, group, group->series.items, host, NULL}, point);
  if (all.count)
    qsort(all.items, all.count, sizeof *all.items, fewer_rows_first);
  return all;
}

shard_cost shard_scaled(const shard_cost *measured, int64_t rows) {
  shard_cost scaled = *measured;
  double factor = (double)rows / (double)measured->rows;
  scaled.rows = rows;
  scaled.bytes *= factor;
  scaled.marks |= MARK_PROJECTED;
  for (job_part part = 0; part < JOB_PARTS; part++)
    scaled.seconds[part] *= factor;
  return scaled;
}

double shard_seconds(const shard_cost *shard) {
  double total = 0;
  for (job_part part = 0; part < JOB_PARTS; part++)
    total += shard->seconds[part];
  return total;
}

double reduced_bytes(const cell_record *cell) {
  double nodes = (double)som_grid_nodes(settings_config(cell->params).grid);
  return nodes * (double)(cell->data.dims + 1) * sizeof(double);
}

/* Round a ring, each of R ranks passes on an Rth of the bytes 2 (R - 1) times: once round to add
 * the pieces up, and once to hand them out. For 417792 bytes on 8 ranks, at 10 us and 12.5 GB/s,
 * that is 14 (10 + 4.2) us = 0.2 ms. */
static double all_reduce_seconds(network_outline network, double ranks, double bytes) {
  return 2 * (ranks - 1) * (network.latency + bytes / ranks / network.bandwidth);
}

/* The one that is scaled by the least factor, up or down. */
static const shard_cost *nearest_shard(shard_costs measured, int64_t rows) {
  const shard_cost *nearest = measured.items;
  each (shard, measured)
    if (fabs(log((double)shard->rows / (double)rows)) <=
        fabs(log((double)nearest->rows / (double)rows)))
      nearest = shard;
  return nearest;
}

static memory_fit fit_on(const machine *host, double bytes) {
  if (isnan(bytes) || !host->ceilings || !host->ceilings->free_bytes)
    return FIT_UNKNOWN;
  return bytes <= (double)host->ceilings->free_bytes ? FIT_YES : FIT_NO;
}

cluster_job cluster_job_on(const group_outline *group, const machine *host, shard_costs measured,
                           int64_t ranks) {
  const cluster_outline *cluster = &group->cluster;
  int64_t rows = som_divide_up(cluster->rows, ranks);
  cluster_job job = {ranks, .shard = shard_scaled(nearest_shard(measured, rows), rows)};
  const cell_record *cell = job.shard.cell;
  double *seconds = job.shard.seconds;
  double fullest_host = bytes_of_rows(cell, rows) * (double)MIN(ranks, cluster->ranks_per_host);
  double all_uploads = cell_ran_on_card(cell) ? fullest_host / cluster->upload_bandwidth : 0;
  job.fit = fit_on(host, job.shard.bytes);
  job.host_limits_upload = all_uploads > seconds[PART_UPLOAD];
  seconds[PART_READING] = fullest_host / cluster->storage_bandwidth;
  seconds[PART_UPLOAD] = fmax(seconds[PART_UPLOAD], all_uploads);
  seconds[PART_REDUCTION] = number_or(cell->params, "epochs", NAN) *
                            all_reduce_seconds(group->network, (double)ranks, reduced_bytes(cell));
  return job;
}
