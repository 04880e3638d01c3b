# The full profile needs a GPU, 26 GB of memory, and 25 GB of disk in the result folder. Without
# them its cell is skipped before the data is generated.
format: 1
name: large-data
title: Hundreds of millions of rows

assumptions:
  - The rows are generated, in 64 Gaussian clusters. They take 21.6 GB, so 1.2 times the data is 25920 MB.
  - The map is Gaussian and batch, from a sample of the rows, with a radius that falls linearly from 16 to 1.
  - The harness and the worker share one file of the rows, whose pages the worker's host memory counts.
    The checked run before the timed ones takes up to 12 bytes a row more, in the two processes and its probes' files together.

claims:
  - {text: "cuda-fast, host to host", group: rows, series: cuda-fast, of: seconds, at_most: 8, machine: H100}
  - {text: cuda-fast's host memory, group: rows, series: cuda-fast, of: host_memory, at_most: 25.92e9}

repeats: 3
budget: 120

groups:
  - name: rows
    title: 300 million rows of 18 columns
    dataset: {name: blobs, rows: 300000000, dims: 18}
    som: {map: 32x32, epochs: 30}
    variants: cuda-fast
    quick:
      dataset: {rows: 200000}
      notes: The quick profile has 200000 rows.
    tables:
      - {title: "The whole run, its parts and its memory", down: series, show: [seconds, upload, epoch_seconds, host_memory, device_memory]}
