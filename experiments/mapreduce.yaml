format: 1
name: mapreduce
title: The batch SOM on MapReduce, with BMUs on the GPU
citation: >
  Wittek and Darányi, "A GPU-Accelerated Algorithm for Self-Organizing Maps in a Distributed
  Environment", ESANN 2012.
paper: >
  Published figures are from eight hosts, each with two Xeon X5570s and two Tesla M2050s.

assumptions:
  - The corpus is not public. The stand-in is blobs with its 200 columns.
  - The rows may be the corpus's 84283 documents or its 34965200 terms. Only the terms would need 16 GPUs. The published figures are compared as ratios only.
  - The paper sets 64 cores against 16 GPUs. Four ranks on the CPU against one rank with a GPU keeps that proportion.
  - Grid, neighbourhood and schedule follow the authors' released code, which has a rectangular grid, exp(-d^2/r^2), and a radius of 5 exp(-x^2/10) in epoch x of six.
  - The GPU finds only the BMUs, and each rank's CPU makes the sums, as section 5.3 has it. One column follows section 4, and makes the sums on the GPU too.
  - Table 1's whole run has room for one epoch and set-up, so that is what its group runs. As in the paper, the whole run includes making the CUDA context and the transfers, and the epoch does not. Starting the processes and reading the data are in neither.
  - If the rows are the terms, the paper's CPU took 172 ns for each row, node and column. Its released code indexes through Boost, and seems to be built without optimisation; that this is the cause is an inference. Our baseline is not slowed to match.
  - The fast variants are not the paper's method. cpu-fast has as many threads as the CPU column has ranks.
slips:
  - The Gaussian is printed without its squares.
  - Section 4 puts all local work on the GPU, and section 5.3 only the BMUs.

claims:
  - {text: A GPU that finds the BMUs finishes the run 4.71 times as fast as four cores, published: 4.71,
     source: Table 1, thesis: true, ratio: [4 cores, 1 GPU], of: cold_seconds,
     why: {machine: H100, table: table1,
           text: "The GPU takes only the search, so one core makes the sums that four shared. It also waits about 0.25 s for its context and its data."}}
  - {text: A GPU that finds the BMUs finishes an epoch 9.68 times as fast as four cores, published: 9.68,
     source: Table 1, thesis: true, ratio: [4 cores, 1 GPU], of: epoch_seconds,
     why: {machine: H100, table: table1,
           text: "The GPU takes only the search, so the ratio cannot pass (search + update) / (4 x update), which is 0.7 here. For 9.68, a CPU's search must take 38 times as long as its update; ours takes 1.7 times as long."}}
  - {text: A GPU that also makes the sums finishes the run 4.71 times as fast as four cores, published: 4.71,
     source: Table 1 and section 4, ratio: [4 cores, 1 GPU with the sums], of: cold_seconds,
     why: {machine: H100, table: table1, text: "The epoch takes under 1 ms, and the context and the data take about 0.25 s."}}
  - {text: A GPU that also makes the sums finishes an epoch 9.68 times as fast as four cores, published: 9.68,
     source: Table 1 and section 4, ratio: [4 cores, 1 GPU with the sums], of: epoch_seconds,
     why: {machine: H100, table: ladder, text: No work on the rows is left for the CPU.}}
  - {text: "Scaling is nearly linear, so four ranks are four times as fast as one", published: 4, source: section 5.3,
     group: ladder, ratio: [1 core, 4 cores], of: train_seconds}

dataset: corpus
som: {map: 10x10, epochs: 6, radius: [5, 0.410425], decay: bell}
repeats: 3
budget: 40
quick: {budget: 10}

groups:
  - name: table1
    title: "Table 1: cores against a GPU"
    som: {epochs: 1}
    cold: true
    variants:
      - &cores {name: mapreduce, label: 4 cores, engine: serial, ranks: 4}
      - &gpu {name: mapreduce, label: 1 GPU, engine: cublas, ranks: 1}
      - &sums {name: mapreduce, label: 1 GPU with the sums, engine: cublas, ranks: 1, sums: engine}
    repeats: 5
    quick: {dataset: {rows: 5000}, repeats: 2}
    published:
      - {label: 64 cores, cold_seconds: {all: 2042}, epoch_seconds: {all: 1882}}
      - {label: 16 GPUs, cold_seconds: {all: 433}, epoch_seconds: {all: 194}}
    tables:
      - {title: "Table 1: the whole run and one epoch", show: [cold_seconds, epoch_seconds, bmu, update], down: series}

  - name: rows
    title: Six epochs, by the number of rows
    sweep: {rows: [5000, 20000, 84283]}
    variants:
      - *cores
      - *gpu
      - *sums
      - {name: mapreduce, label: 4 ranks with GPUs, engine: cublas, ranks: 4}
      - {name: cpu-fast, label: cpu-fast, threads: 4}
      - cuda-fast
    quick:
      sweep: {rows: [5000, 84283]}
      repeats: 2
    tables:
      - {title: Seconds by number of rows}
      - {title: Where the time goes, show: [seconds, speedup, bmu, update, communication], down: series, at: {rows: 84283}}
    figures:
      - {title: Phases at 84283 rows, show: [bmu, update, communication], down: series, at: {rows: 84283}, plot: stack}

  - name: ladder
    title: From the paper's baseline to our fastest, one change a rung
    ladder: true
    quick: {dataset: {rows: 5000}, repeats: 2}
    variants:
      - {name: mapreduce, label: 4 cores, engine: serial, ranks: 4}
      - {name: mapreduce, label: 1 core, engine: serial, ranks: 1}
      - {name: mapreduce, label: "BMUs on the GPU: the paper's method", engine: cublas, ranks: 1}
      - {name: mapreduce, label: sums on the GPU too, engine: cublas, ranks: 1, sums: engine}
      - {name: cublas, label: no MapReduce}
      - {name: cuda-fast, label: cuda-fast's kernels, search: full}
      - {name: cuda-fast, label: pruning where it pays}
