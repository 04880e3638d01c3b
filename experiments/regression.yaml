# What `make perf-gate` runs. Each CPU cell takes a few milliseconds, so that a pair of runs meets the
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

  # An upload varies by about a millisecond, and a GPU worker takes half a second to start. So these
  # cells take tens of milliseconds, which costs little and leaves the upload a small share.
  - name: gpu-batch
    dataset: {name: blobs, rows: 20000, dims: 64}
    som: {map: 20x20}
    variants:
      - {name: cuda-naive, label: cuda-naive, som: {epochs: 150}}
      - {name: cublas, label: cublas, som: {epochs: 400}}
      - {name: cuda-fast, label: cuda-fast, som: {epochs: 1000}}

  - name: gpu-online
    dataset: {name: blobs, rows: 1000, dims: 16}
    som: {algorithm: online, map: 100x100, steps: 1000, stimuli: 4, cutoff: true}
    variants: dp-hyperq
