/* A job on many ranks, from one device's times on fewer rows (docs/billion.md). */
#ifndef HARNESS_REPORT_CLUSTER_MODEL_H
#define HARNESS_REPORT_CLUSTER_MODEL_H

#include "harness/report/column.h"

/* The parts of a job's time, which follow each other. */
typedef enum {
  PART_READING,
  PART_UPLOAD,
  PART_PREPARATION,
  PART_EPOCHS,
  PART_REDUCTION,
  JOB_PARTS
} job_part;

/* One device's share of the rows. */
typedef struct {
  const cell_record *cell; /* that was measured */
  int64_t rows;
  double seconds[JOB_PARTS]; /* with no reading or reduction */
  double bytes;              /* on the card; NaN if they are not known */
  unsigned marks;
} shard_cost;
typedef LIST_OF(shard_cost) shard_costs;
DEFINE_LIST_CLEANUP(shard_costs)

/* The group's timed cells on that machine, from the fewest rows to the most. */
shard_costs measured_shards(const group_outline *group, const machine *host);
/* In proportion to the rows. */
shard_cost shard_scaled(const shard_cost *measured, int64_t rows);
double shard_seconds(const shard_cost *shard);

typedef enum { FIT_UNKNOWN, FIT_YES, FIT_NO } memory_fit;

typedef struct {
  int64_t ranks;
  shard_cost shard; /* of each rank, and with every part */
  memory_fit fit;
  bool host_limits_upload;
} cluster_job;

/* `measured` is not empty. */
cluster_job cluster_job_on(const group_outline *group, const machine *host, shard_costs measured,
                           int64_t ranks);
/* Of the sums that the ranks add up in each epoch. */
double reduced_bytes(const cell_record *cell);

#endif
