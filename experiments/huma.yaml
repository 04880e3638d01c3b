format: 1
name: huma
title: The online SOM on OpenCL shared virtual memory
citation: >
  Mustapha, Abd Khalid and Ismail, "Parallel Self-Organizing Map Using Heterogeneous Uniform Memory
  Access", International Journal of Engineering & Technology.
paper: >
  Measured there on a Core i7-6700HQ and its integrated HD Graphics 530, with fine-grained buffers. Its
  Figures 5 to 7 have no table behind them, so the figures here have no published series.

assumptions:
  - The three columns are not named. Ours are age, duration and campaign, scaled to [0, 1].
  - Radius and rate are not given, and are the defaults.
  - '"Speed up enhanced" is taken to be that of the doubled kernels, distance and BMU, from profiling events. Where two kernels overlap, the overlap counts once.'
  - The paper's GPU has fine-grained SVM. NVIDIA's offer only coarse-grained, and PoCL offers fine-grained on a CPU, so the claims on speed are tested on both.
  - e-FGPSOM keeps two copies of the map. Its update is taken to copy the whole of one to the other.
  - Every step costs about the same, whatever the rows, so a cell over its budget is extrapolated from steps spread over the 30 epochs.
slips:
  - Figure 2 drops the absolute value from the Manhattan distance.

claims:
  - {text: "e-FGPSOM is up to 1.23 times as fast as FGPSOM on a large map, on a GPU (the paper's shares the CPU's memory)", published: 1.23,
     source: abstract, thesis: true, group: gpu, ratio: &gain [FGPSOM, e-FGPSOM], at: {map: 100x100}, take: max,
     why: {machine: H100, table: ladder,
           text: "An H100 shares no memory with the CPU, so it lacks the paper's premise. Its two queues shorten neither the search nor the hand-over to the host. The whole gain is one update for two rows."}}
  - {text: e-FGPSOM is faster than FGPSOM for every map and number of rows, source: section 4, thesis: true,
     group: &both [cpu, gpu], ratio: *gain, take: min,
     why: {machine: H100, table: ladder,
           text: "An H100 shares no memory with the CPU. Its only gain is one update for two rows, about 5%, which at some points is within the noise."}}
  - {text: e-FGPSOM's QE is the same as FGPSOM's, source: implied in section 1,
     group: quality, same: [e-FGPSOM, FGPSOM], of: qe}
  - {text: e-FGPSOM's TE is the same as FGPSOM's, source: implied in section 1, group: quality, same: [e-FGPSOM, FGPSOM], of: te}
  - {text: "On a CPU with fine-grained memory, e-FGPSOM is up to 1.23 times as fast as FGPSOM on a large map",
     published: 1.23, source: abstract, group: cpu, ratio: *gain, at: {map: 100x100}, take: max}
  - {text: e-FGPSOM's search is at least 1.258 times as fast as FGPSOM's, published: 1.258, source: Figure 7,
     group: *both, ratio: *gain, of: search, take: min}
  - {text: e-FGPSOM's search is up to 1.855 times as fast as FGPSOM's, published: 1.855, source: Figure 7,
     group: *both, ratio: *gain, of: search, take: max}
  - {text: e-FGPSOM's speedup is lower at 100x100 than at 50x50, source: Figure 7, group: *both, ratio: *gain,
     at: {map: 50x50}, over: {map: 100x100}}
  - {text: The search's speedup falls once the map has more nodes than the GPU has threads, source: section 4,
     group: capacity, ratio: *gain, of: search, at: {map: 100x100}, over: {map: 1000x1000}}
  - {text: e-FGPSOM's update is slower than FGPSOM's, source: section 4, group: *both,
     ratio: [e-FGPSOM, FGPSOM], of: update,
     why: {machine: H100, table: ladder, text: "The copy to the second map adds little to a kernel this short, and there are half as many updates."}}
  - {text: FGPSOM's BMU kernel takes longer than its distance kernel, source: Figure 5, group: *both,
     ratio: [FGPSOM, FGPSOM], of: [bmu, distance]}
  - {text: FGPSOM's BMU kernel takes longer than its update kernel, source: Figure 5, group: *both,
     ratio: [FGPSOM, FGPSOM], of: [bmu, update]}

dataset: {name: bank, columns: [age, duration, campaign], scale: minmax}
som: {algorithm: online, metric: manhattan, epochs: 30}
sweep:
  rows: [10000, 20000, 30000, 40000]
  map: [50x50, 80x80, 100x100]
repeats: 5
budget: 3

groups:
  - name: cpu
    title: Fine-grained SVM on the CPU
    variants:
      - {name: opencl-svm, label: FGPSOM, device_type: cpu, memory: fine}
      - {name: opencl-svm, label: e-FGPSOM, device_type: cpu, memory: fine, maps: 2, som: {stimuli: 2}}
    tables: &tables
      - {title: Seconds for 30 epochs, show: [seconds, speedup, search_speedup]}
      - {title: Seconds in each kernel, show: &kernels [distance, bmu, update, communication], series: [FGPSOM, e-FGPSOM]}
    figures: &figures
      - {title: "Figure 5: FGPSOM's kernels, with launches and hand-overs as communication", show: *kernels, series: FGPSOM, plot: stack}
      - {title: "Figure 6: e-FGPSOM's kernels, with launches and hand-overs as communication", show: *kernels, series: e-FGPSOM, plot: stack}
      - {title: "Figure 7: e-FGPSOM's overall and enhanced speedup", show: [speedup, search_speedup], series: e-FGPSOM, plot: bars}

  - name: gpu
    title: The finest SVM that the GPU has, and plain copies
    variants:
      - {name: opencl-svm, label: FGPSOM, device_type: gpu}
      - {name: opencl-svm, label: e-FGPSOM, device_type: gpu, maps: 2, som: {stimuli: 2}}
      - {name: opencl-svm, label: FGPSOM by copies, device_type: gpu, memory: copy}
    tables: *tables
    figures: *figures

  - name: capacity
    title: Maps with more nodes than the GPU has threads
    sweep: {rows: 10000, map: [100x100, 300x300, 600x600, 1000x1000]}
    variants:
      - &plain {name: opencl-svm, label: FGPSOM, device_type: gpu}
      - &enhanced {name: opencl-svm, label: e-FGPSOM, device_type: gpu, maps: 2, som: {stimuli: 2}}
    tables: {title: Seconds for 30 epochs, show: [seconds, speedup, search_speedup]}

  - name: quality
    title: The two methods' maps
    sweep: {rows: 1000, map: 20x20, seed: [1, 2, 3]}
    som: {epochs: 10}
    variants:
      - {name: opencl-svm, label: FGPSOM}
      - {name: opencl-svm, label: e-FGPSOM, maps: 2, som: {stimuli: 2}}
    repeats: 0
    quick: {som: {epochs: 2}}
    tables: {title: QE and TE over three seeds, show: [qe, te], down: series}

  - name: ladder
    title: From FGPSOM to our fastest, one change a rung
    ladder: true
    sweep: {rows: 10000, map: 100x100}
    variants:
      - *plain
      - {name: opencl-svm, label: two maps, device_type: gpu, maps: 2}
      - {name: opencl-svm, label: "two rows a step: e-FGPSOM", device_type: gpu, maps: 2, som: {stimuli: 2}}
      - {name: opencl-svm, label: one map, device_type: gpu, som: {stimuli: 2}}
      - {name: opencl-svm, label: plain copies, device_type: gpu, memory: copy, som: {stimuli: 2}}
      - {name: cuda-naive, label: "CUDA, with no hand-over", som: {stimuli: 2}}
      - {name: cuda-fast, label: many steps to a kernel, som: {stimuli: 2}}
