# The full profile needs a GPU, 26 GB of memory, and 25 GB of disk in the result folder. Without
# them its cell is skipped before the data is generated.
format: 1
name: large-data
title: Hundreds of millions of rows

assumptions:
  - The rows are generated, in 64 Gaussian clusters. 300 million take 21.6 GB, so 1.2 times the data is 25920 MB.
  - The map is Gaussian and batch, from a sample of the rows, with a radius that falls linearly from 16 to 1.
  - The harness and the worker share one file of the rows, whose pages the worker's host memory counts.
    The checked run before the timed ones takes up to 12 bytes a row more, in the two processes and its probes' files together.
  - A quarter of the streamed rows fit, so copying the rest takes 0.75 of the upload of them all, and 1.3 times that is 0.975.
    That upload includes allocating the card's memory.

claims:
  - {text: "cuda-fast, host to host", group: rows, series: cuda-fast, of: seconds, at_most: 8, machine: H100}
  - {text: cuda-fast's host memory, group: rows, series: cuda-fast, of: host_memory, at_most: 25.92e9}
  - {text: A streamed epoch over the upload of all the rows, group: streaming, ratio: [streamed, held], of: [epoch_seconds, upload], at_most: 0.975}
  - {text: The streamed column's device memory, group: streaming, series: streamed, of: device_memory, at_most: 1.44e9}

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

  - name: streaming
    title: 80 million rows, with room for a quarter of them
    dataset: {name: blobs, rows: 80000000, dims: 18}
    som: {map: 32x32, epochs: 5}
    variants:
      - {name: cuda-fast, label: held}
      - {name: cuda-fast, label: streamed, device_memory: 1440}
    quick:
      dataset: {rows: 1000000}
      variants: [{name: cuda-fast, label: held}, {name: cuda-fast, label: streamed, device_memory: 18}]
      notes: The quick profile has a million rows.
    tables:
      - {title: Held on the card and streamed, down: series, show: [upload, prepare, epoch_seconds, device_memory, qe]}
