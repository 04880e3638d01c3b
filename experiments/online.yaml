format: 1
name: online
title: Online training on the GPU

assumptions:
  - A run is 100000 steps of one row, so 0.1 s is a microsecond a step.
  - Every workload is Gaussian, from a sample of the rows, with a radius that falls linearly from half the map's side to 1.

claims:
  - {text: 1 microsecond a step on 10x10 with 40 columns, group: gpu-online, series: cuda-fast, of: train_seconds,
     at: {label: cells}, at_most: 0.10, machine: H100}
  - {text: 2.5 microseconds a step on 100x100 with 3 columns, group: gpu-online, series: cuda-fast, of: train_seconds,
     at: {label: short rows}, at_most: 0.25, machine: H100}
  - {text: 3.5 microseconds a step on 300x300 with 32 columns, group: gpu-online, series: cuda-fast, of: train_seconds,
     at: {label: large map}, at_most: 0.35, machine: H100}

groups:
  - name: gpu-online
    title: Online training on the GPU
    dataset: {name: curved, rows: 100000}
    som: {algorithm: online, steps: 100000}
    sweep:
      tied:
        - {label: cells, dims: 40, map: 10x10}
        - {label: short rows, dims: 3, map: 100x100}
        - {label: large map, dims: 32, map: 300x300}
    variants:
      - {name: cuda-naive, budget: 0.5}
      - {name: cpu-fast, budget: 0.5}
      - {name: cuda-fast, over_budget: measure}
    baseline: cuda-naive
    repeats: 3
    budget: 3
    tables:
      - {title: Seconds for 100000 steps, show: train_seconds}
      - {title: Speedup over the plain kernels, show: train_speedup}
