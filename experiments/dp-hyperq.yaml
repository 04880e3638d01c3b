format: 1
name: dp-hyperq
title: The online SOM with Dynamic Parallelism and Hyper-Q
paper: >
  Sibero, Sitompul and Nasution, "Enhancing Performance of Parallel Self-Organizing Map on Large
  Dataset with Dynamic Parallel and Hyper-Q". Measured there on a GeForce GT 720. Its Figure 3 has no
  table behind it, so the figure here has no published series.

assumptions:
  - An iteration is one step, in which all inputs find their BMUs in the same codebook.
  - Each dataset's first numeric columns are used, z-scored.
  - Both sides use the cut-off, so that they compute the same map. The radius is not given, and is the default.
  - The paper adds up kernel times, so times here start with the data on the device.
  - The paper runs its updates concurrently. So do we, but where neighbourhoods overlap they keep their order.
  - CUDA 12 removed waiting for child kernels on the device. The parent orders its three by tail launches.
slips:
  - Eq. 4 defines minY a second time, and means maxY.

claims:
  - {text: Dynamic Parallelism with Hyper-Q is up to twice as fast, published: 2, source: Figure 3,
     ratio: [cuda-naive, both], of: train_seconds, take: max}
  - {text: It is faster for every dataset and map, source: section 5,
     ratio: [cuda-naive, both], of: train_seconds, take: min}
  - {text: Its update is faster, source: section 5, ratio: [cuda-naive, both], of: update}

dataset: {scale: zscore}
som: {algorithm: online, steps: 100, rate: [0.4, 0.01], cutoff: true}
sweep:
  tied:
    - {label: creditcard, dataset: creditcard, rows: 250000, dims: 16}
    - {label: tax, dataset: tax, rows: 160000, dims: 32}
    - {label: solar, dataset: solar, rows: 200000, dims: 64}
  map: [100x100, 200x200, 300x300]
  stimuli: [3, 4, 5]
variants:
  - cuda-naive
  - {name: dp-hyperq, label: box only, dp: false, hyperq: false}
  - {name: dp-hyperq, label: DP, dp: true, hyperq: false}
  - {name: dp-hyperq, label: Hyper-Q, dp: false, hyperq: true}
  - &both {name: dp-hyperq, label: both, dp: true, hyperq: true}
repeats: 5
quick:
  sweep: {map: 100x100, stimuli: 3}
  variants: [cuda-naive, *both, serial]
  repeats: 2

notes: >
  cuda-naive is the paper's baseline. Every dp-hyperq column has the bounding-box update; "box only"
  has nothing else.
tables:
  - {title: Seconds for 100 steps, show: train_seconds}
  - {title: Speedup over the plain kernels, show: train_speedup}
  - {title: "Search and update on the smallest and largest map, with 5 inputs", show: [search, update],
     down: series, at: {label: solar, map: [100x100, 300x300], stimuli: 5}}
figures:
  - {title: "Figure 3: time with and without Dynamic Parallelism and Hyper-Q", show: train_seconds,
     series: [cuda-naive, both], plot: bars}
  - {title: "Figure 3: speedup, and what each part gives", show: train_speedup}
