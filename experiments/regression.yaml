# What `make perf-gate` runs. Each cell takes a few milliseconds, so that a pair of runs meets the
# same noise and many pairs are cheap.
format: 1
name: regression
title: Performance gate

groups:
  - name: batch
    dataset: {name: digits, rows: 200, scale: symmetric}
    som: {grid: hex, epochs: 2}
    variants: serial

  # One thread, since a busy machine delays several by far more than the gate's threshold.
  - name: fast
    sweep:
      tied:
        - {label: dense, dataset: blobs, rows: 2000, dims: 16, map: 30x30, epochs: 4}
        - {label: sparse, dataset: tweets, rows: 2000, dims: 1000, epochs: 4}
    variants: [{name: cpu-fast, label: cpu-fast, threads: 1}]

  - name: online
    dataset: {name: blobs, rows: 100, dims: 8}
    som: {algorithm: online, map: 40x40, epochs: 1}
    variants: serial

  - name: gpu-batch
    dataset: {name: blobs, rows: 20000, dims: 64}
    som: {map: 20x20, epochs: 20}
    variants: [cuda-naive, cublas, cuda-fast]

  - name: gpu-online
    dataset: {name: blobs, rows: 1000, dims: 16}
    som: {algorithm: online, map: 100x100, steps: 200, stimuli: 4, cutoff: true}
    variants: dp-hyperq
