# `make peers` first. Without a GPU, add --group 'cpu*'.
format: 1
name: speed
title: The fast variants beside the fastest other packages

assumptions:
  - Every workload is Gaussian, and batch unless it says online, from a sample of the rows, with a radius that falls linearly from half the map's side (3 on 10x10) to 1.
  - Peers have rectangular grids, so hex is timed for the fast variants alone.
  - The CPU workloads have fewer rows than the GPU's, so that the peers fit.
  - On the CPU, every column has as many threads as the machine offers, unless it says otherwise.
  - The flashlib, flash-kmeans, sklearn-lloyd, superkmeans and faiss columns are k-means with a centroid for each node. They do a SOM's search and sums, without the neighbourhood.
  - SuperKMeans is its published wheel, which uses AVX2 at most. The cpu-fast avx2 column keeps to the same instructions.
  - FlashLib and Flash-KMeans are given the rows in float16. Converting them counts as training, as it does for cuda-fast.

leaderboard:
  - title: On the GPU
    group: [gpu-further, gpu]
    series: [cuda-fast, flashlib, flash-kmeans, fastersom, xpysom]
    show: &ranked [epoch_seconds, wrong_nodes, joules, floor_share, qe_seconds]
  - title: On the CPU
    group: [cpu-images, cpu]
    series: [cpu-fast, superkmeans, superkmeans sq8, faiss, faiss pruned, sklearn-lloyd, fastersom, somoclu]
    show: *ranked

claims:
  - {text: cuda-fast on sparse input, group: gpu-wide, series: cuda-fast, of: epoch_seconds, at_most: 0.10e-3, machine: H100}
  - {text: cuda-fast on dense input, group: gpu-wide, series: cuda-fast dense, of: epoch_seconds, at_most: 0.7e-3, machine: H100}
  - {text: cuda-fast, group: gpu, series: cuda-fast, of: epoch_seconds, at: {label: tall}, at_most: 3.0e-3, machine: H100}
  - {text: cuda-fast, group: gpu, series: cuda-fast, of: epoch_seconds, at: {label: bigmap}, at_most: 10e-3, machine: H100}
  - {text: cuda-fast, group: gpu, series: cuda-fast, of: epoch_seconds, at: {label: text}, at_most: 1.3e-3, machine: H100}
  - {text: cuda-fast, group: gpu, series: cuda-fast, of: epoch_seconds, at: {label: tiny}, at_most: 0.010e-3, machine: H100}
  - {text: cuda-fast's speedup over fastersom, group: [gpu-wide, gpu-subset], ratio: [fastersom, cuda-fast], of: train_seconds, at_least: 2}
  - {text: The same on dense input, group: gpu-wide, ratio: [fastersom, cuda-fast dense], of: train_seconds, at_least: 2}
  - {text: cuda-fast's speedup over fastersom, group: gpu, ratio: [fastersom, cuda-fast], of: train_seconds, at_least: 2,
     at: {label: [tall, bigmap, text, tiny, pixels, bank]}}
  - {text: cuda-fast's speedup over fastersom, group: gpu, ratio: [fastersom, cuda-fast], of: train_seconds, at_least: 1,
     at: {label: noise}}
  - {text: cuda-fast's time on hex over rect, group: [gpu-wide, gpu], ratio: [cuda-fast hex, cuda-fast], of: train_seconds, at_most: 1.2}
  - {text: cuda-fast's time at ten times the rows, group: gpu-rows, series: cuda-fast, of: train_seconds, at_most: 11,
     at: {rows: 10000000}, over: {rows: 1000000}}
  - {text: cuda-fast's memory at ten times the rows, group: gpu-rows, series: cuda-fast, of: device_memory, at_most: 11,
     at: {rows: 10000000}, over: {rows: 1000000}}
  - {text: cpu-fast's speedup over fastersom, group: cpu, ratio: [fastersom, cpu-fast], of: train_seconds, at_least: 2,
     at: &five {label: [tall, bigmap, text, pixels, bank]}}
  - {text: cpu-fast's speedup over Somoclu, group: cpu, ratio: [somoclu, cpu-fast], of: train_seconds, at_least: 20, at: *five}
  - {text: cpu-fast's speedup over Somoclu's sparse kernel, group: cpu-wide, ratio: [somoclu, cpu-fast], of: train_seconds, at_least: 20}
  - {text: cpu-fast's speedup over k-means, group: cpu, ratio: [sklearn-lloyd, cpu-fast], of: train_seconds, at_least: 1,
     at: {label: [tall, text, pixels, bank]}}
  - {text: cpu-fast's speedup over k-means, group: cpu-bigmap, ratio: [sklearn-lloyd, cpu-fast], of: train_seconds, at_least: 5}
  - {text: cpu-fast's speedup over k-means, group: cpu, ratio: [sklearn-lloyd, cpu-fast], of: train_seconds, at_least: 0.8,
     at: {label: noise}}
  - {text: cpu-fast's time at ten times the rows, group: cpu-rows, series: cpu-fast, of: train_seconds, at_most: 11,
     at: {rows: 500000}, over: {rows: 50000}}
  - {text: cpu-fast's memory at ten times the rows, group: cpu-rows, series: cpu-fast, of: host_memory, at_most: 11,
     at: {rows: 500000}, over: {rows: 50000}}
  - {text: cuda-fast, group: gpu-further, series: cuda-fast, of: epoch_seconds, at: {label: fashion}, at_most: 0.25e-3, machine: H100}
  - {text: cuda-fast, group: gpu-further, series: cuda-fast, of: epoch_seconds, at: {label: fashion-large}, at_most: 2.0e-3, machine: H100}
  - {text: cuda-fast, group: gpu-further, series: cuda-fast, of: epoch_seconds, at: {label: patches}, at_most: 1.5e-3, machine: H100}
  - {text: cuda-fast, group: gpu-further, series: cuda-fast, of: epoch_seconds, at: {label: embeddings}, at_most: 12e-3, machine: H100}
  - {text: cuda-fast, group: gpu-further, series: cuda-fast, of: epoch_seconds, at: {label: cells}, at_most: 1.0e-3, machine: H100}
  - {text: cuda-fast, group: gpu-further, series: cuda-fast, of: epoch_seconds, at: {label: fields}, at_most: 0.10e-3, machine: H100}
  - {text: cuda-fast, group: gpu-further, series: cuda-fast, of: epoch_seconds, at: {label: atlas}, at_most: 20e-3, machine: H100}
  - {text: cuda-fast, group: gpu-further, series: cuda-fast, of: epoch_seconds, at: {label: abstracts}, at_most: 15e-3, machine: H100}
  - {text: "cuda-fast, further", group: gpu, series: cuda-fast, of: epoch_seconds, at: {label: noise}, at_most: 0.30e-3, machine: H100}
  - {text: "cuda-fast, further", group: gpu, series: cuda-fast, of: epoch_seconds, at: {label: tall}, at_most: 0.8e-3, machine: H100}
  - {text: "cuda-fast, further", group: gpu, series: cuda-fast, of: epoch_seconds, at: {label: text}, at_most: 0.7e-3, machine: H100}
  - {text: cuda-fast's upload, group: gpu, series: cuda-fast, of: upload_rate, at: {label: [tall, text]}, at_least: 15e9, machine: H100}
  - {text: cuda-fast's upload, group: gpu-further, series: cuda-fast, of: upload_rate, at: {label: [patches, embeddings, cells]},
     at_least: 15e9, machine: H100}
  - {text: cuda-fast's speedup over FlashLib, group: gpu, ratio: [flashlib, cuda-fast], of: train_seconds, at_least: 1}
  - {text: cuda-fast's speedup over Flash-KMeans, group: gpu, ratio: [flash-kmeans, cuda-fast], of: train_seconds, at_least: 1}
  # Neither takes the 20000 columns of fields, or the 30766 of abstracts.
  - {text: cuda-fast's speedup over FlashLib, group: gpu-further, ratio: [flashlib, cuda-fast], of: train_seconds, at_least: 1,
     at: &narrow {label: [fashion, fashion-large, patches, embeddings, cells, atlas]}}
  - {text: cuda-fast's speedup over Flash-KMeans, group: gpu-further, ratio: [flash-kmeans, cuda-fast], of: train_seconds, at_least: 1,
     at: *narrow}
  - {text: cpu-fast's speedup over SuperKMeans, group: cpu-images, ratio: [superkmeans, cpu-fast], of: train_seconds, at_least: 2}
  - {text: cpu-fast's speedup over SuperKMeans in 8 bits, group: cpu-images, ratio: [superkmeans sq8, cpu-fast], of: train_seconds, at_least: 2}
  - {text: cpu-fast's speedup over FAISS, group: cpu-images, ratio: [faiss, cpu-fast], of: train_seconds, at_least: 2}
  - {text: cpu-fast's speedup over FAISS with pruning, group: cpu-images, ratio: [faiss pruned, cpu-fast], of: train_seconds, at_least: 2}
  - {text: cpu-fast's online speedup over serial on one core, group: cpu-online, ratio: [serial, cpu-fast 1 thread], of: train_seconds,
     at_least: 10, at: {label: cells}}

repeats: 3
budget: 3
energy_windows: 1
float16_flops: {H100: 750e12, H200: 750e12}
quick: {budget: 0.5}

groups:
  - name: gpu
    title: Dense workloads on the GPU
    sweep:
      tied:
        - &tiny {label: tiny, dataset: iris, map: 10x10, radius: [3, 1], epochs: 10000}
        - {label: bank, dataset: bank, scale: zscore, map: 100x100, epochs: 30}
        - {label: pixels, dataset: blobs, rows: 480000, dims: 34, map: 30x30, epochs: 10}
        - {label: noise, dataset: uniform, rows: 200000, dims: 64, map: 50x50, epochs: 20}
        - {label: tall, dataset: blobs, rows: 1000000, dims: 64, map: 50x50, epochs: 50}
        - {label: bigmap, dataset: blobs, rows: 250000, dims: 16, map: 300x300, epochs: 20}
        - {label: text, dataset: blobs, rows: 4000000, dims: 200, map: 10x10, radius: [3, 1], epochs: 50}
    variants:
      - cuda-fast
      - &gpu-hex {name: cuda-fast, label: cuda-fast hex, som: {grid: hex}}
      - &fastersom-gpu {name: fastersom, label: fastersom, processor: gpu}
      - &xpysom-gpu {name: xpysom, label: xpysom, processor: gpu}
      - cublas
      - flashlib
      - flash-kmeans
    baseline: fastersom
    quick:
      sweep:
        tied:
          - *tiny
          - &small-tall {label: tall, dataset: blobs, rows: 20000, dims: 64, map: 30x30, epochs: 10}
    tables:
      - {title: Milliseconds an epoch, show: epoch_seconds}
      - {title: Speedup over fastersom, show: train_speedup}
      - {title: "The training, beside the seconds of the upload and of the whole run", show: [epoch_seconds, upload, seconds], series: [cuda-fast, fastersom]}
      - {title: Against the card's ceilings, show: [read_share, search_share], series: [cuda-fast, fastersom, cublas]}
      - {title: Peak memory on the card, show: device_memory}
    figures:
      - {title: Milliseconds an epoch on the GPU, show: epoch_seconds, plot: bars,
         series: [cuda-fast, flashlib, flash-kmeans, fastersom, xpysom, cublas]}

  - name: gpu-wide
    title: Wide, sparse data on the GPU
    sweep: {tied: {label: wide, dataset: tweets}}
    som: &wide {map: 10x10, radius: [3, 1], epochs: 5000}
    variants:
      - cuda-fast
      - *gpu-hex
      - {name: cuda-fast, label: cuda-fast dense, form: dense}
      - *fastersom-gpu
      - *xpysom-gpu
      - cublas
    baseline: fastersom
    quick: &small-wide {dataset: {rows: 2000}, som: {epochs: 20}}
    tables: &wide-tables
      - {title: "The training, beside the seconds of the upload and of the whole run", down: series, show: [epoch_seconds, upload, seconds, train_speedup]}
      - {title: Against the card's ceilings, down: series, show: [read_share, search_share, device_memory]}

  - name: gpu-subset
    title: The same on the public subset of that data
    sweep: {tied: {label: wide subset, dataset: tweets-subset}}
    som: *wide
    variants: [cuda-fast, *fastersom-gpu, *xpysom-gpu, cublas]
    baseline: fastersom
    quick: *small-wide
    tables: *wide-tables

  - name: gpu-rows
    title: Ten times the rows on the GPU
    dataset: {name: blobs, dims: 64}
    som: {map: 50x50, epochs: 50}
    sweep: {rows: [1000000, 10000000]}
    variants: cuda-fast
    quick: {sweep: {rows: [5000, 50000]}}
    tables: {title: The tall workload by rows, show: [epoch_seconds, upload, device_memory, host_memory]}

  - name: gpu-further
    title: Images, embeddings and extreme shapes on the GPU
    sweep:
      tied:
        - &fashion {label: fashion, dataset: fashion, map: 20x20, epochs: 20}
        - {label: fashion-large, dataset: fashion, map: 100x100, epochs: 20}
        - &patches {label: patches, dataset: patches, map: 64x64, epochs: 20}
        - {label: embeddings, dataset: embeddings, map: 100x100, epochs: 10}
        - {label: cells, dataset: curved, rows: 10000000, dims: 40, map: 10x10, epochs: 10}
        - {label: fields, dataset: curved, rows: 1200, dims: 20000, map: 5x5, epochs: 200}
        - {label: atlas, dataset: curved, map: 500x500, epochs: 10}
        - {label: abstracts, dataset: abstracts, map: 64x64, epochs: 5}
    variants: [cuda-fast, flashlib, flash-kmeans, *fastersom-gpu]
    quick: {sweep: &small-fashion {tied: {label: small fashion, dataset: fashion, rows: 4000, map: 17x17, epochs: 5}}}
    tables:
      - {title: Milliseconds an epoch, show: epoch_seconds}
      - {title: The upload and the memory on the card, show: [upload, upload_rate, device_memory], series: cuda-fast}

  - name: cpu
    title: Dense workloads on the CPU
    sweep:
      tied:
        - {label: bank, dataset: bank, scale: zscore, map: 100x100, epochs: 30}
        - {label: pixels, dataset: blobs, rows: 120000, dims: 34, map: 30x30, epochs: 10}
        - {label: noise, dataset: uniform, rows: 50000, dims: 64, map: 50x50, epochs: 10}
        - {label: tall, dataset: blobs, rows: 100000, dims: 64, map: 50x50, epochs: 50}
        - {label: bigmap, dataset: blobs, rows: 20000, dims: 16, map: 300x300, epochs: 20}
        - {label: text, dataset: blobs, rows: 400000, dims: 200, map: 10x10, radius: [3, 1], epochs: 50}
    variants: [cpu-fast, fastersom, somoclu, sklearn-lloyd, superkmeans, faiss]
    baseline: fastersom
    quick:
      sweep:
        tied:
          - *small-tall
          - {label: text, dataset: blobs, rows: 20000, dims: 200, map: 10x10, radius: [3, 1], epochs: 10}
    tables:
      - {title: Milliseconds an epoch, show: epoch_seconds}
      - {title: Speedup over fastersom, show: train_speedup}
      - {title: Peak memory, show: host_memory, series: cpu-fast}
    figures:
      - {title: Milliseconds an epoch on the CPU, show: epoch_seconds, plot: bars}

  - name: cpu-images
    title: Images on the CPU, beside the k-means codes
    sweep:
      tied:
        - *fashion
        - {label: fashion 50x50, dataset: fashion, map: 50x50, epochs: 20}
        - *patches
    variants:
      - cpu-fast
      - {name: cpu-fast, label: cpu-fast avx2, kernel_set: avx2}
      - {name: superkmeans, label: superkmeans}
      - {name: superkmeans, label: superkmeans sq8, quantizer: sq8}
      - {name: faiss, label: faiss}
      - {name: faiss, label: faiss pruned, search: pruned}
      - fastersom
    baseline: superkmeans
    repeats: 4
    budget: 60
    quick: {sweep: *small-fashion, repeats: 2, budget: 0.5}
    tables:
      - {title: Milliseconds an epoch, show: epoch_seconds}
      - {title: Speedup over SuperKMeans, show: train_speedup}
      - {title: Rows given a wrong node, show: wrong_nodes}
    figures:
      - {title: Milliseconds an epoch on images, show: epoch_seconds, plot: bars}

  - name: cpu-online
    title: Online training on the CPU
    dataset: curved
    som: {algorithm: online, epochs: 2}
    sweep:
      tied:
        - {label: cells, rows: 200000, dims: 40, map: 10x10}
        - {label: short rows, rows: 10000, dims: 3, map: 100x100}
        - {label: large map, rows: 500, dims: 32, map: 300x300}
    variants: [serial, {name: cpu-fast, label: cpu-fast 1 thread, threads: 1}, cpu-fast]
    baseline: serial
    repeats: 7
    budget: 30
    quick: {sweep: {tied: {label: few cells, rows: 5000, dims: 40, map: 10x10}}, repeats: 3, budget: 0.5}
    tables:
      - {title: Training seconds, show: train_seconds}
      - {title: Speedup over serial, show: train_speedup}

  - name: cpu-bigmap
    title: The large map with as many rows as k-means needs
    sweep: {tied: {label: bigmap, dataset: blobs, rows: 100000, dims: 16, map: 300x300, epochs: 20}}
    variants: [cpu-fast, sklearn-lloyd]
    baseline: sklearn-lloyd
    quick: {sweep: {tied: {label: bigmap, dataset: blobs, rows: 12000, dims: 16, map: 100x100, epochs: 10}}}
    tables: {title: 100000 rows on 300x300, down: series, show: [epoch_seconds, train_speedup]}

  - name: cpu-wide
    title: Wide, sparse data on the CPU
    sweep: {tied: {label: wide, dataset: tweets}}
    som: {map: 10x10, radius: [3, 1], epochs: 200}
    variants: [cpu-fast, somoclu]
    baseline: somoclu
    quick: *small-wide
    tables: {title: Beside Somoclu's sparse kernel, down: series, show: [epoch_seconds, train_speedup, host_memory]}

  - name: cpu-whole-job
    title: HPSOM's largest job on the CPU
    dataset: tweets
    som: {map: 10x10, grid: hex, radius: [3, 1], epochs: 5000}
    variants: cpu-fast
    published:
      - {label: HPSOM 1 GPU, seconds: {all: 253.2}}
      - {label: HPSOM 8 GPUs, seconds: {all: 68.5}}
    quick:
      som: {epochs: 50}
      notes: The quick profile trains for 50 epochs, where the paper has 5000.
    tables: {title: "30320 x 11260 on hex; the paper's data is real and dense", down: series, show: [seconds, epoch_seconds]}

  - name: cpu-threads
    title: Threads
    dataset: {name: blobs, rows: 50000, dims: 64}
    som: &short-tall {map: 50x50, epochs: 10}
    variants: {name: cpu-fast, label: cpu-fast, threads: [1, 2, 4, 8, 16]}
    quick:
      dataset: {rows: 5000}
      variants: {name: cpu-fast, label: cpu-fast, threads: [1, 2]}
    tables: {title: The tall workload by threads, down: series, show: [epoch_seconds, train_speedup, qe]}

  - name: cpu-rows
    title: Ten times the rows on the CPU
    dataset: {name: blobs, dims: 64}
    som: *short-tall
    sweep: {rows: [50000, 500000]}
    variants: cpu-fast
    quick: {sweep: {rows: [2000, 20000]}}
    tables: {title: The tall workload by rows, show: [epoch_seconds, host_memory]}
