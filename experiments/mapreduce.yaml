format: 1
name: mapreduce
title: The batch SOM on MapReduce, with BMUs on the GPU
paper: >
  Wittek and Darányi, "A GPU-Accelerated Algorithm for Self-Organizing Maps in a Distributed
  Environment". Published figures are from eight hosts, each with two Xeon X5570s and two Tesla M2050s.

assumptions:
  - The corpus is not public. The stand-in is blobs with its 200 columns.
  - The rows may be the corpus's 84283 documents or its 34965200 terms. Only the terms would need 16 GPUs. The published figures are shown at 84283 rows, and are compared as ratios only.
  - The paper sets 64 cores against 16 GPUs. Four ranks on the CPU against one rank with a GPU keeps that proportion.
  - Grid, neighbourhood and schedule follow the authors' released code, which has a rectangular grid, exp(-d^2/r^2) and a radius from 5 to 1 in 6 epochs.
  - The GPU finds only the BMUs, and each rank's CPU makes the sums, as section 5.3 has it.
  - An epoch is the mean of the six, with the data already on the device.
  - The fast variants are not the paper's method. cpu-fast has as many threads as the CPU column has ranks.
slips:
  - The Gaussian is printed without its squares.
  - Section 4 puts all local work on the GPU, and section 5.3 only the BMUs.
  - One epoch takes 1882 s of a run of 2042 s.

claims:
  - {text: GPUs finish the run 4.71 times as fast as four cores each, published: 4.71, source: Table 1,
     ratio: [4 cores, 1 GPU]}
  - {text: GPUs finish an epoch 9.68 times as fast, published: 9.68, source: Table 1,
     ratio: [4 cores, 1 GPU], of: epoch_seconds}

dataset: corpus
som: {map: 10x10, epochs: 6, radius: [5, 1]}
sweep: {rows: [5000, 20000, 84283]}
variants:
  - {name: mapreduce, label: 4 cores, engine: serial, ranks: 4}
  - {name: mapreduce, label: 1 GPU, engine: cublas, ranks: 1}
  - {name: mapreduce, label: 4 ranks with GPUs, engine: cublas, ranks: 4}
  - {name: cpu-fast, label: cpu-fast, threads: 4}
  - cuda-fast
repeats: 3
budget: 10
quick:
  sweep: {rows: [5000, 84283]}
  repeats: 2

published:
  - {label: 64 cores, seconds: {84283: 2042}, epoch_seconds: {84283: 1882}}
  - {label: 16 GPUs, seconds: {84283: 433}, epoch_seconds: {84283: 194}, versus: 64 cores}
tables:
  - {title: "Table 1: the whole run and one epoch", show: [seconds, epoch_seconds, speedup], down: series, at: {rows: 84283}}
  - {title: Seconds by number of rows}
  - {title: Where the time goes, show: [bmu, update, communication], down: series, at: {rows: 84283}}
figures:
  - {title: Phases at 84283 rows, show: [bmu, update, communication], down: series, at: {rows: 84283}, plot: stack}
