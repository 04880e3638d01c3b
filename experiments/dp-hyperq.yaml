format: 1
name: dp-hyperq
title: The online SOM with Dynamic Parallelism and Hyper-Q
citation: >
  Sibero, Sitompul and Nasution, "Enhancing Performance of Parallel Self-Organizing Map on Large Dataset
  with Dynamic Parallel and Hyper-Q", Data Science: Journal of Computing and Applied Informatics 2(2),
  2018.
paper: >
  Measured there on a GeForce GT 720. Its Figure 3 has no table behind it, so the figure here has no
  published series.

assumptions:
  - An iteration is one step, in which all inputs find their BMUs in the same codebook.
  - Each dataset's first numeric columns are used, z-scored.
  - Both sides use the cut-off, so that they compute the same map. The radius is not given, and is the default.
  - The paper adds up kernel times, so times here start with the data on the device. They include the gaps between launches.
  - The paper's kernels cover one block's worth of weights, and are launched again for each piece of the map. Its baseline is taken to launch the same pieces from the host, and to update the whole map.
  - The paper runs its updates concurrently. So do we, but where neighbourhoods overlap they keep their order.
  - CUDA 12 removed waiting for child kernels on the device. The parent orders whole grids by tail launches, and pieces by its own stream.
  - The claims on phases are tested on the smallest map, whose steps are short enough to be profiled several times.
slips:
  - Eq. 4 defines minY a second time, and means maxY.

claims:
  - {text: "Dynamic Parallelism, Hyper-Q and the bounding box together train up to twice as fast as the plain kernels", published: 2,
     source: Figure 3, thesis: true, ratio: &gain [baseline, both], of: train_seconds, take: max,
     why: {machine: H100, table: ladder,
           text: "Nearly all the time is launches. With Dynamic Parallelism each input's stream makes its own, at the same time as the others, so the gain grows with the inputs. The paper's card had one multiprocessor to share among them."}}
  - {text: "Dynamic Parallelism, Hyper-Q and the bounding box together are faster for every dataset and map", source: section 5,
     thesis: true, ratio: *gain, of: train_seconds, take: min}
  - {text: The search gains from Dynamic Parallelism with Hyper-Q, source: section 5, ratio: *gain, of: search,
     at: &short-steps {map: 100x100}}
  - {text: The update gains from the bounding box with Hyper-Q, source: section 5, ratio: *gain, of: update, at: *short-steps}
  - {text: The update is shorter than the search, source: section 5, ratio: [both, both], of: [search, update],
     at: *short-steps, take: min}
  - {text: "Time grows linearly with the map, so nine times the nodes take nine times as long", published: 9,
     source: section 5, series: both, of: train_seconds, at: {map: 300x300}, over: {map: 100x100}}
  - {text: Five inputs take longer than three on the largest map, source: section 5,
     series: both, of: train_seconds, at: {map: 300x300, stimuli: 5}, over: {map: 300x300, stimuli: 3}}

dataset: {scale: zscore}
som: {algorithm: online, steps: 100, rate: [0.4, 0.01], cutoff: true}
sweep:
  tied:
    - {label: creditcard, dataset: creditcard, rows: 250000, dims: 16}
    - {label: tax, dataset: tax, rows: 160000, dims: 32}
    - {label: solar, dataset: solar, rows: 200000, dims: 64}
  map: [100x100, 200x200, 300x300]
  stimuli: [3, 4, 5]
repeats: 3
budget: 2

groups:
  - name: paper
    title: The paper's many small launches
    variants:
      - &baseline {name: dp-hyperq, label: baseline, launches: pieces, update: map, dp: false, hyperq: false}
      - &both {name: dp-hyperq, label: both, launches: pieces, dp: true, hyperq: true}
    quick:
      sweep: &one-size {map: 100x100, stimuli: 3}
      variants: [*baseline, *both, serial]
      repeats: 2
    tables:
      - {title: "Seconds for 100 steps, and the speedup", show: [train_seconds, train_speedup]}
      - {title: "Search and update on the smallest and largest map, with 5 inputs", show: [search, update],
         down: series, at: {label: solar, map: [100x100, 300x300], stimuli: 5}}
    figures:
      - {title: "Figure 3: time with and without Dynamic Parallelism and Hyper-Q", show: train_seconds, plot: bars}

  - name: small-device
    title: On two multiprocessors
    notes: >
      The paper's card has one multiprocessor. Kernels that a kernel launches leave a partition, so only
      Hyper-Q can be tried on one.
    sweep: &one-job
      tied: {label: tax, dataset: tax, rows: 160000, dims: 32}
      map: 200x200
      stimuli: 4
    variants:
      - {name: dp-hyperq, label: baseline, launches: pieces, update: map, dp: false, hyperq: false, partition: 2}
      - {name: dp-hyperq, label: box only, launches: pieces, dp: false, hyperq: false, partition: 2}
      - {name: dp-hyperq, label: Hyper-Q, launches: pieces, dp: false, hyperq: true, partition: 2}
    tables: {show: [train_seconds, train_speedup, search, update], down: series}

  - name: ladder
    title: From the paper's baseline to our fastest, one change a rung
    ladder: true
    sweep: *one-job
    variants:
      - *baseline
      - {name: dp-hyperq, label: the bounding box, launches: pieces, dp: false, hyperq: false}
      - {name: dp-hyperq, label: Dynamic Parallelism, launches: pieces, dp: true, hyperq: false}
      - {name: dp-hyperq, label: "Hyper-Q: the paper's method", launches: pieces, dp: true, hyperq: true}
      - {name: dp-hyperq, label: whole grids, dp: true, hyperq: true}
      - {name: dp-hyperq, label: launched from the host, dp: false, hyperq: true}
      - {name: cuda-fast, label: all steps in one kernel}

  - name: grids
    title: With three whole grids in place of the pieces
    notes: This is not the paper's method. Every dp-hyperq column has the bounding-box update; "box only" has nothing else.
    variants:
      - cuda-naive
      - {name: dp-hyperq, label: box only, dp: false, hyperq: false}
      - {name: dp-hyperq, label: DP, dp: true, hyperq: false}
      - {name: dp-hyperq, label: Hyper-Q, dp: false, hyperq: true}
      - {name: dp-hyperq, label: both, dp: true, hyperq: true}
    repeats: 5
    budget: 60
    quick: {sweep: *one-size, repeats: 2}
    tables:
      - {title: Seconds for 100 steps, show: train_seconds}
      - {title: Speedup over the plain kernels, show: train_speedup}
    figures: {title: What each part gives, show: train_speedup}
