format: 1
name: scaling
title: Scaling across ranks

assumptions:
  - Ranks on one host talk through shared memory, taken here as 1 us and 5 GB/s.
  - The cpu-fast engine has one thread for each rank. Both fast engines train on the sparse form.

claims:
  - {text: One rank's time over cpu-fast alone, group: one-cpu-rank, ratio: [one rank, cpu-fast], at_most: 1.1}
  - {text: One rank's time over cuda-fast alone, group: one-gpu-rank, ratio: [one rank, cuda-fast], at_most: 1.1}
  - {text: "Efficiency of eight partitions, host to host", group: partitions, series: 8 devices, of: efficiency, at_least: 0.8,
     machine: H100}
  - {text: "Efficiency of eight partitions, in training", group: partitions, ratio: [1 device, 8 devices], of: train_seconds, per: 8,
     at_least: 0.8, machine: H100}

dataset: tweets
som: {map: 10x10, grid: hex, radius: [3, 1], epochs: 3}
network: {latency: 1e-6, bandwidth: 5e9}
repeats: 5
quick: {repeats: 2}

groups:
  - name: strong
    title: Strong scaling on CPU ranks
    notes: The projections here have measurements beside them, which shows the model's error.
    sweep:
      tied:
        - {label: 30320 x 80, dims: 80}
        - {label: 400 x 2560, rows: 400, dims: 2560}
    variants:
      - {name: mpi, label: mpi ranks=1, engine: serial, ranks: 1}
      - {name: mpi, label: mpi, engine: serial, ranks: [2, 4, 8], project: true}
      - {name: mpi, label: cpu-fast ranks=1, engine: cpu-fast, threads: 1, ranks: 1}
      - {name: mpi, label: cpu-fast, engine: cpu-fast, threads: 1, ranks: [2, 4, 8], versus: cpu-fast ranks=1}
    tables:
      - {title: "Speedup (Eq. 9) and efficiency (Eq. 10)", show: [seconds, speedup, efficiency], down: series}
      - {title: Computation and communication, show: [computation, communication], down: series}
      - {title: Error of the projection, show: projection_error, down: series}
    figures:
      - {title: Strong scaling efficiency, show: efficiency, plot: bars}

  - name: weak
    title: Weak scaling on CPU ranks
    notes: Each rank has 3790 rows of 80 columns. The cpu-fast engine trains for 100 epochs, and the serial one for 3.
    scaling: weak
    dataset: {rows: 3790, dims: 80}
    variants:
      - {name: mpi, label: mpi, engine: serial, ranks: [1, 2, 4, 8]}
      - {name: mpi, label: cpu-fast, engine: cpu-fast, threads: 1, ranks: [1, 2, 4, 8], som: {epochs: 100}}
    tables:
      - {title: Weak scaling, show: [seconds, efficiency, computation, communication], down: series}
    figures:
      - {title: Weak scaling efficiency, show: efficiency, down: series, plot: bars}
      - {title: Where the time goes, show: [computation, communication], down: series, plot: stack}

  - name: gpus
    title: Ranks and devices on the GPUs that there are
    notes: >
      With fewer GPUs than a column asks for, its devices share them. The map is still checked,
      but the time says nothing about several GPUs, and gives no efficiency.
    dataset: {dims: 2560}
    som: {epochs: 100}
    repeats: 3
    variants:
      - cublas
      - {name: mpi, label: mpi, engine: cublas, ranks: [1, 2, 4]}
      - {name: mpi, label: one process, engine: cublas, ranks: 1, gpus_per_rank: [2, 4]}
      - cuda-fast
      - {name: mpi, label: cuda-fast, engine: cuda-fast, ranks: [1, 2, 4]}
    tables:
      - {title: "30320 x 2560, 100 epochs", show: [seconds, efficiency, computation, communication, qe, te], down: series}

  - name: collectives
    title: cuda-fast's sums through MPI and through NCCL
    notes: Where ranks share a GPU, NCCL sends through sockets, and its time says nothing about several GPUs.
    dataset: {dims: 2560}
    som: {epochs: 30}
    repeats: 3
    variants:
      - cuda-fast
      - {name: mpi, label: mpi, engine: cuda-fast, collective: [host, device, nccl], ranks: [2, 4]}
    quick: {som: {epochs: 3}, variants: [cuda-fast, {name: mpi, label: mpi, engine: cuda-fast, collective: nccl, ranks: 2}]}
    tables: {title: 30320 x 2560, show: [seconds, efficiency, computation, communication, qe, te], down: series}

  - name: one-cpu-rank
    title: One rank beside cpu-fast alone
    som: &as-in-speed {grid: rect}
    sweep:
      tied:
        - &tiny {label: tiny, dataset: iris, epochs: 10000}
        - &wide {label: wide, dataset: tweets, epochs: 200}
        - {label: tall, dataset: blobs, rows: 100000, dims: 64, map: 50x50, radius: [25, 1], epochs: 50}
    variants: [cpu-fast, {name: mpi, label: one rank, engine: cpu-fast, ranks: 1}]
    quick: &tiny-alone {sweep: {tied: *tiny}}
    tables: &one-rank-tables {title: "Seconds, host to host", show: seconds}

  - name: one-gpu-rank
    title: One rank beside cuda-fast alone
    som: *as-in-speed
    sweep:
      tied:
        - *tiny
        - *wide
        - &embeddings {label: embeddings, dataset: embeddings, map: 100x100, radius: [50, 1], epochs: 10}
    variants: [cuda-fast, {name: mpi, label: one rank, engine: cuda-fast, ranks: 1}]
    quick: *tiny-alone
    tables: *one-rank-tables

  - name: partitions
    title: cuda-fast on partitions of one card
    notes: Each device is 16 multiprocessors. They share the link to the host, so more of them do not shorten the upload.
    som: *as-in-speed
    sweep: {tied: *embeddings}
    repeats: 3
    variants:
      - &one {name: mpi, label: 1 device, engine: cuda-fast, ranks: 1, gpus_per_rank: 1, partition: 16, share: false}
      - {<<: *one, label: 2 devices, gpus_per_rank: 2}
      - {<<: *one, label: 4 devices, gpus_per_rank: 4}
      - {<<: *one, label: 8 devices, gpus_per_rank: 8}
      - {<<: *one, label: 8 devices through the host, gpus_per_rank: 8, collective: host}
    quick: {sweep: {tied: {label: few embeddings, dataset: embeddings, rows: 8000, map: 20x20, radius: [10, 1], epochs: 5}}}
    tables:
      - {title: Time and efficiency, show: [seconds, efficiency, train_seconds, train_speedup], down: series}
      - {title: Where the time goes, show: [upload, prepare, computation, communication], down: series}
