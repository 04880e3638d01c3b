format: 1
name: huma
title: The online SOM on OpenCL shared virtual memory
paper: >
  Mustapha, Abd Khalid and Ismail, "Parallel Self-Organizing Map Using Heterogeneous Uniform Memory
  Access". Measured there on a Core i7-6700HQ and its integrated HD Graphics 530, with fine-grained
  buffers. Its Figures 5 to 7 have no table behind them, so the figures here have no published series.

assumptions:
  - The three columns are not named. Ours are age, duration and campaign, scaled to [0, 1].
  - Radius and rate are not given, and are the defaults.
  - '"Speed up enhanced" is taken to be that of the doubled kernels, distance and BMU, from profiling events. Where two kernels overlap, the overlap counts once.'
  - The paper's GPU has fine-grained SVM. NVIDIA's offer only coarse-grained, and PoCL offers fine-grained on a CPU, so every claim is tested on both.
  - Every step costs about the same, so a cell over its budget is extrapolated from steps spread over the 30 epochs.
slips:
  - Figure 2 drops the absolute value from the Manhattan distance.

claims:
  - {text: e-FGPSOM is up to 1.23 times as fast overall, published: 1.23, source: abstract,
     group: &both [cpu, gpu], ratio: &gain [FGPSOM, e-FGPSOM], take: max}
  - {text: e-FGPSOM wins every cell, source: section 4, group: *both, ratio: *gain, take: min}
  - {text: The least enhanced speedup at 10000 rows, published: 1.675, source: Figure 7,
     group: *both, ratio: *gain, of: search, at: {rows: 10000}, take: min}
  - {text: The greatest enhanced speedup at 10000 rows, published: 1.855, source: Figure 7,
     group: *both, ratio: *gain, of: search, at: {rows: 10000}, take: max}
  - {text: The least enhanced speedup at 20000 rows, published: 1.310, source: Figure 7,
     group: *both, ratio: *gain, of: search, at: {rows: 20000}, take: min}
  - {text: The greatest enhanced speedup at 20000 rows, published: 1.761, source: Figure 7,
     group: *both, ratio: *gain, of: search, at: {rows: 20000}, take: max}
  - {text: The least enhanced speedup at 30000 rows, published: 1.273, source: Figure 7,
     group: *both, ratio: *gain, of: search, at: {rows: 30000}, take: min}
  - {text: The greatest enhanced speedup at 30000 rows, published: 1.418, source: Figure 7,
     group: *both, ratio: *gain, of: search, at: {rows: 30000}, take: max}
  - {text: The least enhanced speedup at 40000 rows, published: 1.258, source: Figure 7,
     group: *both, ratio: *gain, of: search, at: {rows: 40000}, take: min}
  - {text: The greatest enhanced speedup at 40000 rows, published: 1.442, source: Figure 7,
     group: *both, ratio: *gain, of: search, at: {rows: 40000}, take: max}
  - {text: The overall speedup falls as the map grows, source: Figure 7, group: *both, ratio: *gain,
     at: {map: 50x50}, over: {map: 100x100}}
  - {text: The enhanced speedup falls as the map grows, source: Figure 7, group: *both, ratio: *gain,
     of: search, at: {map: 50x50}, over: {map: 100x100}}
  - {text: e-FGPSOM's update is slower than FGPSOM's, source: section 4, group: *both,
     ratio: [e-FGPSOM, FGPSOM], of: update}
  - {text: The BMU kernel takes longer than the distance kernel, source: Figure 5, group: *both,
     ratio: [FGPSOM, FGPSOM], of: [bmu, distance]}
  - {text: The BMU kernel takes longer than the update kernel, source: Figure 5, group: *both,
     ratio: [FGPSOM, FGPSOM], of: [bmu, update]}

dataset: {name: bank, columns: [age, duration, campaign], scale: minmax}
som: {algorithm: online, metric: manhattan, epochs: 30}
sweep:
  rows: [10000, 20000, 30000, 40000]
  map: [50x50, 80x80, 100x100]
repeats: 5
budget: 3

tables:
  - {title: Seconds for 30 epochs, show: [seconds, speedup, search_speedup]}
  - {title: Seconds in each kernel, show: &kernels [distance, bmu, update, communication], series: [FGPSOM, e-FGPSOM]}
figures:
  - {title: "Figure 5: FGPSOM's kernels, with launches and hand-overs as communication", show: *kernels, series: FGPSOM, plot: stack}
  - {title: "Figure 6: e-FGPSOM's kernels, with launches and hand-overs as communication", show: *kernels, series: e-FGPSOM, plot: stack}
  - {title: "Figure 7: e-FGPSOM's overall and enhanced speedup", show: [speedup, search_speedup], series: e-FGPSOM, plot: bars}

groups:
  - name: cpu
    title: Fine-grained SVM on the CPU
    variants:
      - {name: opencl-svm, label: FGPSOM, device_type: cpu, memory: fine}
      - {name: opencl-svm, label: e-FGPSOM, device_type: cpu, memory: fine, som: {stimuli: 2}}

  - name: gpu
    title: The finest SVM that the GPU has, and plain copies
    variants:
      - {name: opencl-svm, label: FGPSOM, device_type: gpu}
      - {name: opencl-svm, label: e-FGPSOM, device_type: gpu, som: {stimuli: 2}}
      - {name: opencl-svm, label: FGPSOM by copies, device_type: gpu, memory: copy}
