# One card measures the parts, and the report projects the job from them (docs/billion.md).
format: 1
name: billion
title: A billion rows on 8 to 64 GPUs

assumptions:
  - The rows are uniform noise, as in FloatSOM's benchmark. The time of cuda-fast depends on the data.
  - A shard that is trained alone takes as long as it would in the whole job, whose codebook follows all the rows.

dataset: {name: uniform, dims: 50}
som: {map: 32x32, epochs: 10}
# The last is the shard of 64 GPUs. The others are scaled up to it by 8, 4 and 2, as it is for 8, 16 and 32 GPUs.
sweep: {rows: [1953125, 3906250, 7812500, 15625000]}
variants: cuda-fast
repeats: 3
quick: {sweep: {rows: [100000, 400000]}}

# The rates are assumptions, and none was measured. Put in those of your own cluster.
network: {latency: 10e-6, bandwidth: 12.5e9}
cluster:
  rows: 1000000000
  ranks: [8, 16, 32, 64]
  ranks_per_host: 8
  storage_bandwidth: 5e9
  upload_bandwidth: 40e9
  published:
    - label: FloatSOM on 8 V100s
      seconds: 369.41
      note: >
        FloatSOM's 6.16 minutes (Xu et al., arXiv 2604.26555) were measured on two hosts, and include
        copying the rows from shared storage to each host's disk, from which it streams them. Its map is a graph, and not a grid.
        The hardware and the work differ, so no speedup follows from it.

tables: {title: The parts as they were measured on one device, show: [upload, prepare, train_seconds, device_memory]}
