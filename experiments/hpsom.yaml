format: 1
name: hpsom
title: "HPSOM: the batch SOM on cuBLAS and MPI"
citation: >
  Liu, Sun, Yao, Wang, Zheng and Liu, "A Scalable Heterogeneous Parallel SOM Based on MPI/CUDA", ACML
  2018.
paper: >
  Published figures are from four hosts, each with a Xeon E5-2650 v4 and two Tesla P100s, joined by 56
  Gbit/s InfiniBand.

assumptions:
  - The paper starts from a random codebook. Here it is a random sample of the rows.
  - The small datasets' scaling is not stated. Each column goes to [-1, 1], the closest to Table 2 of twelve scalings tried.
  - Tweets stays unscaled. Scaled to [-1, 1], it lies so far from the origin that float32 products lose most BMUs.
  - Tweets is stored sparse, and expanded before the clock starts, because the paper's method is dense. cuda-fast, which is not the paper's, is timed on both forms.
  - The radii and noise of Circles are not given. Ours are 1, 0.5 and sd 0.05, so it counts as a stand-in.
  - Tables 3 and 4 keep the grid and radius of Table 2.
  - The Gaussian is Eq. 3 with the radius as sigma, and has no cut-off.
  - The cublas column keeps its sums on the card. The zero-copy column maps them into host memory, as the paper does for its reduction. The kernels then write across the link, which the phases count as computation.
  - The 2, 4 and 8 GPU columns have one rank for each two GPUs, like the paper's hosts. Where the GPUs are missing, they are projected over the paper's InfiniBand.
  - A device is a partition of 16 multiprocessors, which on an H100 is about as fast as the paper's P100. All of them are in one rank, so their sums are added on the host and cross no network. On a host with several cards, the devices take the cards in turn.
  - Matlab and Somoclu on 8 GPUs are published figures only. The somoclu columns are version 1.7.6's dense and CUDA kernels, with every core, after `make peers`; its hex grid is not quite ours.
  - The fast variants are never extrapolated, so their longest columns have one timed run. cpu-fast trains on the sparse form only.
slips:
  - Table 4 gives Matlab 86298.9 s at 10240 columns, about a tenth of what its neighbours imply.
  - The text lists 24560 among the column counts; the table has 2560.
  - Digits is called the pen-based set, but its 1797 rows of 64 columns are the optical one.
  - Table 3's 333162.5 / 68.5 is 4864; the text has 4861.
  - Circles' TEs are no multiples of 1/150. They fit 1000 rows.
  - The factor h0 of Eq. 3 cancels in Eq. 2.

claims:
  - {text: One GPU is 1316 times as fast as the serial CPU on the whole data, published: 1316, source: Table 3,
     thesis: true, group: whole-job, ratio: [serial, cublas],
     why: {machine: H100, table: ladder,
           text: "The whole card is 8.3 times as fast as a part of it that is about the paper's size. Our serial loop is only 2.6 times as fast as the paper's."}}
  - {text: Two devices have a parallel efficiency near 0.8, published: 0.8, source: Figure 8, thesis: true,
     group: partitions-by-columns, ratio: [1 device, 2 devices], per: 2}
  - {text: Eight devices have a parallel efficiency near 0.5, published: 0.5, source: Figure 8, thesis: true,
     group: partitions-by-columns, ratio: [1 device, 8 devices], per: 8,
     why: {machine: H100, table: partitions-by-columns,
           text: "Half of the time on eight devices is the exchange of sums, which one host adds up. On few columns there is also little work to share: one device takes 2.7 s where the paper's took 90."}}
  - {text: HPSOM is 86.6 times as fast as Somoclu's CUDA kernel on one GPU, published: 86.6, source: Table 3,
     thesis: true, group: whole-job, ratio: [somoclu on the GPU, cublas],
     why: {machine: H100, table: somoclu-threads,
           text: "Somoclu makes its sums on the CPU, so its time follows its threads and not the card. It is 1.9 times as fast as in the paper, and HPSOM 14 times."}}
  - {text: "HPSOM's QE is the same as Somoclu's on Digits, Iris and Breast Cancer", source: Table 2,
     group: quality, same: [cublas, somoclu], of: qe}
  - {text: "HPSOM's TE is the same as Somoclu's on Digits, Iris and Breast Cancer", source: Table 2,
     group: quality, same: [cublas, somoclu], of: te}
  - {text: Padding the codebook to whole warps makes HPSOM faster, source: section 3.3.3,
     group: memory, ratio: [no padding, HPSOM], of: train_seconds, at: {dims: 11260}}
  - {text: Zero-copy memory makes HPSOM faster on two devices, source: section 3.3.3,
     group: memory, ratio: [no zero-copy, HPSOM], of: train_seconds, at: {dims: 11260}}
  - {text: Two devices are 1.6 times as fast as one on the whole data, published: 1.6, source: Table 3,
     group: partitions-by-rows, ratio: [1 device, 2 devices], at: {rows: 30320}}
  - {text: Four devices are 2.09 times as fast as one on the whole data, published: 2.09, source: Table 3,
     group: partitions-by-rows, ratio: [1 device, 4 devices], at: {rows: 30320},
     why: {machine: H100, table: partitions-by-rows,
           text: "The cause was not measured. The paper's four GPUs are on two hosts, and these sums cross no network."}}
  - {text: Eight devices are 3.7 times as fast as one on the whole data, published: 3.7, source: Table 3,
     group: partitions-by-rows, ratio: [1 device, 8 devices], at: {rows: 30320}}
  - {text: Eight devices are slower than one on 400 rows, source: section 4.2,
     group: partitions-by-rows, ratio: [8 devices, 1 device], at: {rows: 400}}
  - {text: Two whole GPUs are up to 2244 times as fast as the serial CPU, published: 2244, source: Table 3,
     group: table3, ratio: [serial, 2 GPUs], at: {rows: 25600}}
  - {text: Four whole GPUs are up to 3027 times as fast as the serial CPU, published: 3027, source: Table 3,
     group: table3, ratio: [serial, 4 GPUs], at: {rows: 25600}}
  - {text: Eight whole GPUs are up to 4861 times as fast as the serial CPU, published: 4861, source: Table 3,
     group: table3, ratio: [serial, 8 GPUs], at: {rows: 30320}}
  - {text: HPSOM's QE on Circles is 0.01811, published: 0.01811, of: qe, at: {label: Circles},
     source: Table 2, group: table2, series: [cublas, serial]}
  - {text: HPSOM's TE on Circles is 0.026, published: 0.026, of: te, at: {label: Circles},
     source: Table 2, group: table2, series: [cublas, serial]}
  - {text: HPSOM's QE on Digits is 2.2543, published: 2.2543, of: qe, at: {label: Digits},
     source: Table 2, group: table2, series: [cublas, serial],
     why: &narrower {machine: H100, table: table2-fit,
                     text: "The cause is unknown. A narrower last neighbourhood than the paper states moves QE and TE towards its figures."}}
  - {text: HPSOM's TE on Digits is 0.2916, published: 0.2916, of: te, at: {label: Digits},
     source: Table 2, group: table2, series: [cublas, serial], why: *narrower}
  - {text: HPSOM's QE on Tweets is 10.7157, published: 10.7157, of: qe, at: {label: Tweets},
     source: Table 2, group: table2, series: [cublas, serial]}
  - {text: HPSOM's TE on Tweets is 0.0555, published: 0.0555, of: te, at: {label: Tweets},
     source: Table 2, group: table2, series: [cublas, serial],
     why: {machine: H100, table: table2,
           text: "The cause is unknown. On this data, variants that differ only in rounding end between 0.128 and 0.161."}}
  - {text: HPSOM's QE on Iris is 0.0758, published: 0.0758, of: qe, at: {label: Iris},
     source: Table 2, group: table2, series: [cublas, serial], why: *narrower}
  - {text: HPSOM's TE on Iris is 0.1867, published: 0.1867, of: te, at: {label: Iris},
     source: Table 2, group: table2, series: [cublas, serial], why: *narrower}
  - {text: HPSOM's QE on Breast Cancer is 0.7768, published: 0.7768, of: qe, at: {label: Breast Cancer},
     source: Table 2, group: table2, series: [cublas, serial],
     why: {machine: H100, table: table2,
           text: "The cause is unknown. The paper's own three programs lie between 0.73 and 1.01."}}
  - {text: HPSOM's TE on Breast Cancer is 0.0615, published: 0.0615, of: te, at: {label: Breast Cancer},
     source: Table 2, group: table2, series: [cublas, serial]}

som: {map: 10x10, grid: hex, radius: [3, 1], epochs: 5000}
repeats: 3
budget: 2
network: {latency: 2e-6, bandwidth: 7e9, host_bandwidth: 10e9}

groups:
  - name: table2
    title: "Table 2: training quality"
    notes: >
      The paper does not say enough to fix this table. Its lower QE and higher TE on Digits and Iris are what
      a narrower last neighbourhood gives, as the fitted protocol below shows. No protocol tried gives all its figures.
    dataset: {scale: symmetric}
    som: {epochs: 10000}
    sweep:
      tied:
        - {label: Circles, dataset: circles, scale: none, map: 20x20}
        - {label: Digits, dataset: digits}
        - {label: Tweets, dataset: tweets, scale: none}
        - {label: Iris, dataset: iris}
        - {label: Breast Cancer, dataset: breast-cancer}
    variants:
      - serial
      - cuda-naive
      - {name: cublas, over_budget: measure}
      - {name: cuda-fast, over_budget: measure}
      - {name: cpu-fast, over_budget: measure}
    budget: 2
    over_budget: skip
    repeats: 0
    quick:
      som: {epochs: 500}
      budget: 60
      notes: The quick profile trains for 500 epochs, where the paper has 10000.
      variants: [serial, cublas, cuda-fast, cpu-fast]
    published:
      - label: Somoclu
        te: {Circles: 0.043, Digits: 0.3033, Tweets: 0.0852, Iris: 0.1800, Breast Cancer: 0.0914}
        qe: {Circles: 0.02106, Digits: 2.2670, Tweets: 9.1954, Iris: 0.0722, Breast Cancer: 1.0144}
      - label: Matlab
        te: {Circles: 0.084, Digits: 0.3122, Tweets: 0.0420, Iris: 0.1681, Breast Cancer: 0.0279}
        qe: {Circles: 0.02642, Digits: 2.8576, Tweets: 10.5549, Iris: 0.2267, Breast Cancer: 0.7282}
      - label: HPSOM
        te: {Circles: 0.026, Digits: 0.2916, Tweets: 0.0555, Iris: 0.1867, Breast Cancer: 0.0615}
        qe: {Circles: 0.01811, Digits: 2.2543, Tweets: 10.7157, Iris: 0.0758, Breast Cancer: 0.7768}
    tables: {title: "Table 2: TE and QE, with the protocol as written", show: [te, qe], down: series}
    figures: {title: "Figure 6: the Circles data and the nodes' weights", plot: nodes, at: {label: Circles}}

  - name: table2-check
    title: Table 2 against an independent implementation
    notes: >
      The reference is a separate float64 implementation of the same arithmetic, over 8 seeds of
      500 epochs. A cell outside its band fails. TE on Iris is over 100 seeds: it has a second mode
      near 0.08, which one seed in eight reaches, and which the first 8 (0.030 ± 0.006) all miss.
    dataset: {scale: symmetric}
    som: {epochs: 500}
    sweep: &small-sets
      tied:
        - {label: Digits, dataset: digits}
        - {label: Iris, dataset: iris}
        - {label: Breast Cancer, dataset: breast-cancer}
      seed: [1, 2, 3, 4, 5, 6, 7, 8]
    variants: [cuda-naive, cublas, cuda-fast, cpu-fast]
    repeats: 0
    quick: &one-seed-on-the-cpu
      sweep: {seed: [1]}
      variants: [serial, cublas, cuda-fast, cpu-fast]
    reference:
      - {at: {label: Digits}, qe: [2.599, 0.008], te: [0.036, 0.009]}
      - {at: {label: Iris}, qe: [0.134, 0.003], te: [0.036, 0.021]}
      - {at: {label: Breast Cancer}, qe: [0.676, 0.003], te: [0.049, 0.009]}
    tables: {title: "TE and QE after 500 epochs, with the protocol as written", show: [te, qe], down: series}

  - name: table2-fit
    title: Table 2 under a fitted protocol
    fitted: true
    notes: >
      A fit, not a reproduction: with the cut-off on and the radius ending at 0.9, QE comes close to
      the paper's on Digits and Iris. Its TE is reached only on Somoclu 1.7.3's hex grid, whose
      distances are wrong, and no setting tried reaches its Breast Cancer figures.
    dataset: {scale: symmetric}
    som: {epochs: 500, cutoff: true, radius: [3, 0.9]}
    sweep: *small-sets
    variants: [cuda-naive, cublas, cuda-fast, cpu-fast]
    repeats: 0
    quick: *one-seed-on-the-cpu
    reference:
      - {at: {label: Digits}, qe: [2.242, 0.008], te: [0.21, 0.02]}
      - {at: {label: Iris}, qe: [0.072, 0.005], te: [0.11, 0.03]}
      - {at: {label: Breast Cancer}, qe: [0.566, 0.005], te: [0.30, 0.02]}
    published:
      label: HPSOM
      te: {Digits: 0.2916, Iris: 0.1867, Breast Cancer: 0.0615}
      qe: {Digits: 2.2543, Iris: 0.0758, Breast Cancer: 0.7768}
    tables: {title: "TE and QE after 500 epochs, with the fitted protocol", show: [te, qe], down: series}

  - name: quality
    title: HPSOM's maps beside Somoclu's
    notes: The grid is rectangular, because on hex Somoclu has other distances, and so trains another kind of map.
    dataset: {scale: symmetric}
    som: {epochs: 500, grid: rect}
    sweep:
      tied:
        - {label: Digits, dataset: digits}
        - {label: Iris, dataset: iris}
        - {label: Breast Cancer, dataset: breast-cancer}
      seed: [1, 2, 3]
    variants: [cublas, somoclu]
    repeats: 0
    quick: {sweep: {seed: [1]}}
    tables: {title: "TE and QE after 500 epochs", show: [te, qe], down: series}

  - name: table3
    title: "Table 3: more rows"
    dataset: tweets
    sweep: {rows: [400, 800, 1600, 3200, 6400, 12800, 25600, 30320]}
    variants:
      - &serial {name: serial, repeats: 2}
      - cuda-naive
      - &cublas {name: cublas, repeats: 2}
      - &zero-copy {name: cublas, label: zero-copy, zero_copy: true}
      - &two {name: mpi, label: 2 GPUs, engine: cublas, zero_copy: true, ranks: 1, gpus_per_rank: 2, share: false, project: true, budget: 1}
      - &four {name: mpi, label: 4 GPUs, engine: cublas, zero_copy: true, ranks: 2, gpus_per_rank: 2, share: false, project: true, budget: 1}
      - &eight {name: mpi, label: 8 GPUs, engine: cublas, zero_copy: true, ranks: 4, gpus_per_rank: 2, share: false, project: true, budget: 1}
      - &somoclu {name: somoclu, label: somoclu, form: dense}
      - &gpu-sparse {name: cuda-fast, label: cuda-fast sparse}
      - &gpu-dense {name: cuda-fast, label: cuda-fast dense, form: dense, repeats: 1}
      - &cpu-sparse {name: cpu-fast, label: cpu-fast sparse, repeats: 1, budget: 10, over_budget: skip}
    quick:
      variants: [serial, cuda-naive, *cublas, *zero-copy, *two, *four, *eight, *gpu-sparse,
                 &cpu-if-short {name: cpu-fast, label: cpu-fast sparse, repeats: 1, over_budget: skip}]
    published:
      - label: Matlab CPU
        seconds: {400: 25389.9, 800: 62852.0, 1600: 90374.3, 3200: 146695.2, 6400: 232230.7,
                  12800: 423461.5, 25600: 812235.9, 30320: 939879.3}
      - label: Somoclu CPU
        seconds: {400: 4210.5, 800: 8545.7, 1600: 17474.9, 3200: 34413.9, 6400: 68071.7,
                  12800: 136594.6, 25600: 291177.0, 30320: 334786.2}
      - label: Somoclu 1 GPU
        versus: Somoclu CPU
        seconds: {400: 329.6, 800: 643.5, 1600: 1222.4, 3200: 2417.1, 6400: 4718.0,
                  12800: 9328.7, 25600: 18399.7, 30320: 21921.2}
      - label: Somoclu 8 GPUs
        versus: Somoclu CPU
        workers: 8
        single: Somoclu 1 GPU
        seconds: {400: 85.3, 800: 133.1, 1600: 215.1, 3200: 366.9, 6400: 662.4,
                  12800: 1239.0, 25600: 2383.7, 30320: 2803.9}
      - label: HPSOM CPU
        seconds: {400: 4145.8, 800: 8328.8, 1600: 17495.7, 3200: 34446.7, 6400: 67780.1,
                  12800: 137441.0, 25600: 292931.4, 30320: 333162.5}
      - label: HPSOM 1 GPU
        versus: HPSOM CPU
        seconds: {400: 6.1, 800: 9.4, 1600: 15.81, 3200: 30.3, 6400: 61.9,
                  12800: 121.1, 25600: 248.2, 30320: 253.2}
      - label: HPSOM 2 GPUs
        versus: HPSOM CPU
        workers: 2
        single: HPSOM 1 GPU
        seconds: {400: 12.8, 800: 14.0, 1600: 12.4, 3200: 24.2, 6400: 38.8,
                  12800: 71.9, 25600: 130.6, 30320: 158.6}
      - label: HPSOM 4 GPUs
        versus: HPSOM CPU
        workers: 4
        single: HPSOM 1 GPU
        seconds: {400: 36.2, 800: 37.2, 1600: 40.2, 3200: 43.2, 6400: 49.0,
                  12800: 64.6, 25600: 96.8, 30320: 121.4}
      - label: HPSOM 8 GPUs
        versus: HPSOM CPU
        workers: 8
        single: HPSOM 1 GPU
        seconds: {400: 35.0, 800: 34.8, 1600: 34.4, 3200: 38.8, 6400: 40.7,
                  12800: 46.4, 25600: 61.9, 30320: 68.5}
    tables:
      - {title: "Table 3: seconds for 5000 epochs on 11260 columns"}
      - {title: Speedup over the serial CPU (Eq. 9), show: speedup}
    figures:
      - {title: "Figure 7: speedup over the serial CPU", show: speedup,
         series: [Somoclu 1 GPU, Somoclu 8 GPUs, HPSOM 1 GPU, HPSOM 8 GPUs, cuda-naive, cublas, 2 GPUs, 4 GPUs, 8 GPUs]}
      - {title: The fast variants' speedup over the serial CPU, show: speedup,
         series: [HPSOM 1 GPU, cublas, cuda-fast sparse, cuda-fast dense, cpu-fast sparse]}

  - name: table4
    title: "Table 4: more columns"
    notes: >
      Somoclu's hex grid has other distances than ours. After the few epochs that are timed, its TE can
      be so much higher that the audit calls its cell suspect.
    dataset: tweets
    sweep: {dims: [40, 80, 160, 320, 640, 1280, 2560, 5120, 10240, 11260]}
    variants: [*serial, cuda-naive, *cublas, *two, *four, *eight, *somoclu, *gpu-sparse, *gpu-dense, *cpu-sparse]
    quick:
      variants: [serial, cuda-naive, *cublas, *two, *four, *eight, *gpu-sparse, *cpu-if-short]
    published:
      - label: Matlab CPU
        seconds: {40: 13306.4, 80: 25874.2, 160: 28628.1, 320: 49113.6, 640: 88588.4,
                  1280: 141953.1, 2560: 254466.9, 5120: 444207.0, 10240: 86298.9, 11260: 939879.3}
      - label: Somoclu CPU
        seconds: {40: 3234.9, 80: 3516.8, 160: 5995.2, 320: 10526.9, 640: 19627.4,
                  1280: 38317.8, 2560: 74297.4, 5120: 147791.0, 10240: 294240.3, 11260: 334786.2}
      - label: Somoclu 1 GPU
        versus: Somoclu CPU
        seconds: {40: 358.6, 80: 504.3, 160: 662.9, 320: 959.6, 640: 1713.7,
                  1280: 3068.4, 2560: 5521.8, 5120: 10176.5, 10240: 19991.8, 11260: 21921.2}
      - label: Somoclu 8 GPUs
        versus: Somoclu CPU
        workers: 8
        single: Somoclu 1 GPU
        seconds: {40: 60.1, 80: 68.9, 160: 87.6, 320: 133.6, 640: 214.9,
                  1280: 379.1, 2560: 699.8, 5120: 1314.7, 10240: 2555.3, 11260: 2803.86}
      - label: HPSOM CPU
        seconds: {40: 2204.1, 80: 3323.3, 160: 5564.3, 320: 10116.5, 640: 19296.5,
                  1280: 37577.2, 2560: 74692.4, 5120: 149181.1, 10240: 302948.7, 11260: 333162.5}
      - label: HPSOM 1 GPU
        versus: HPSOM CPU
        seconds: {40: 90.4, 80: 70.3, 160: 75.6, 320: 74.8, 640: 78.0,
                  1280: 87.3, 2560: 111.7, 5120: 154.5, 10240: 241.5, 11260: 253.2}
      - label: HPSOM 2 GPUs
        versus: HPSOM CPU
        workers: 2
        single: HPSOM 1 GPU
        project_as: 2 GPUs
        seconds: {40: 57.7, 80: 47.4, 160: 47.1, 320: 48.9, 640: 51.5,
                  1280: 59.4, 2560: 73.2, 5120: 97.8, 10240: 152.0, 11260: 158.6}
      - label: HPSOM 4 GPUs
        versus: HPSOM CPU
        workers: 4
        single: HPSOM 1 GPU
        project_as: 4 GPUs
        seconds: {40: 31.0, 80: 24.9, 160: 27.0, 320: 27.1, 640: 29.9,
                  1280: 35.8, 2560: 47.7, 5120: 67.8, 10240: 109.1, 11260: 121.4}
      - label: HPSOM 8 GPUs
        versus: HPSOM CPU
        workers: 8
        single: HPSOM 1 GPU
        project_as: 8 GPUs
        seconds: {40: 17.2, 80: 15.4, 160: 16.8, 320: 17.5, 640: 19.2,
                  1280: 22.4, 2560: 29.4, 5120: 41.9, 10240: 64.3, 11260: 68.5}
    tables:
      - {title: "Table 4: seconds for 5000 epochs on 30320 rows"}
      - {title: Speedup over the serial CPU (Eq. 9), show: speedup}
      - {title: GPU parallel efficiency (Eq. 10), show: efficiency}
      - {title: Computation and communication on 11260 columns, show: [computation, communication],
         down: series, at: {dims: 11260}, series: [cublas, 2 GPUs, 4 GPUs, 8 GPUs]}
    figures:
      - {title: "Figure 8: GPU parallel efficiency", show: efficiency,
         series: [HPSOM 2 GPUs, HPSOM 4 GPUs, HPSOM 8 GPUs, 2 GPUs, 4 GPUs, 8 GPUs]}

  - name: whole-job
    title: The largest job, measured whole
    dataset: tweets
    notes: The serial loop is extrapolated from a whole epoch over all the rows. cpu-fast is the best CPU code here.
    variants:
      - {name: serial, whole_epochs: true, over_budget: extrapolate}
      - *cublas
      - *gpu-sparse
      - *gpu-dense
      - {name: cpu-fast, label: cpu-fast sparse, repeats: 2}
      - {name: cublas, label: cublas over the best CPU code, repeats: 2, versus: cpu-fast sparse}
      - {name: somoclu, label: somoclu, form: dense, over_budget: extrapolate}
      - &somoclu-gpu {name: somoclu, label: somoclu on the GPU, processor: gpu, over_budget: extrapolate}
    over_budget: measure
    budget: 4
    quick:
      notes: The quick profile extrapolates the serial loop from a few rows.
      variants: [serial, *cublas, *gpu-sparse, *cpu-if-short, *somoclu-gpu]
      over_budget: extrapolate
      budget: 2
    published:
      - {label: HPSOM CPU, seconds: {all: 333162.5}}
      - {label: Somoclu 1 GPU, seconds: {all: 21921.2}, versus: HPSOM CPU}
      - {label: HPSOM 1 GPU, seconds: {all: 253.2}, versus: HPSOM CPU}
      - {label: HPSOM 8 GPUs, seconds: {all: 68.5}, versus: HPSOM CPU}
    tables:
      - {title: "30320 x 11260, 5000 epochs", down: series, show: [seconds, speedup, epoch_seconds, upload, bmu, update]}

  - name: somoclu-threads
    title: Somoclu's CUDA kernel, by its CPU threads
    notes: >
      Somoclu finds the BMUs on the GPU, and makes its sums on the CPU. The paper does not give its threads.
      Its Somoclu on the CPU is no faster than its serial loop, which suggests one.
    dataset: {name: tweets, rows: 1600}
    variants:
      - {name: somoclu, label: one thread, processor: gpu, threads: 1}
      - {name: somoclu, label: every core, processor: gpu}
      - *cublas
    published:
      - {label: Somoclu 1 GPU, seconds: {all: 1222.4}}
      - {label: HPSOM 1 GPU, seconds: {all: 15.81}, versus: Somoclu 1 GPU}
    tables: {title: "1600 x 11260, 5000 epochs", down: series, show: [seconds, speedup]}

  - name: partitions-by-rows
    title: Table 3 on partitions
    dataset: tweets
    sweep: {rows: [400, 3200, 12800, 30320]}
    variants: &devices
      - {name: mpi, label: 1 device, engine: cublas, zero_copy: true, ranks: 1, gpus_per_rank: 1, partition: 16, share: false}
      - {name: mpi, label: 2 devices, engine: cublas, zero_copy: true, ranks: 1, gpus_per_rank: 2, partition: 16, share: false}
      - {name: mpi, label: 4 devices, engine: cublas, zero_copy: true, ranks: 1, gpus_per_rank: 4, partition: 16, share: false}
      - {name: mpi, label: 8 devices, engine: cublas, zero_copy: true, ranks: 1, gpus_per_rank: 8, partition: 16, share: false}
    quick: {sweep: {rows: [400, 30320]}}
    published:
      - {label: HPSOM 1 GPU, seconds: {400: 6.1, 3200: 30.3, 12800: 121.1, 30320: 253.2}}
      - {label: HPSOM 2 GPUs, versus: HPSOM 1 GPU, workers: 2, single: HPSOM 1 GPU,
         seconds: {400: 12.8, 3200: 24.2, 12800: 71.9, 30320: 158.6}}
      - {label: HPSOM 4 GPUs, versus: HPSOM 1 GPU, workers: 4, single: HPSOM 1 GPU,
         seconds: {400: 36.2, 3200: 43.2, 12800: 64.6, 30320: 121.4}}
      - {label: HPSOM 8 GPUs, versus: HPSOM 1 GPU, workers: 8, single: HPSOM 1 GPU,
         seconds: {400: 35.0, 3200: 38.8, 12800: 46.4, 30320: 68.5}}
    tables:
      - {title: Seconds for 5000 epochs on 11260 columns}
      - {title: Speedup over one device, show: speedup}

  - name: partitions-by-columns
    title: Table 4 on partitions
    dataset: tweets
    sweep: {dims: [40, 320, 2560, 11260]}
    variants: *devices
    quick: {sweep: {dims: [40, 11260]}}
    published:
      - {label: HPSOM 1 GPU, seconds: {40: 90.4, 320: 74.8, 2560: 111.7, 11260: 253.2}}
      - {label: HPSOM 2 GPUs, workers: 2, single: HPSOM 1 GPU, seconds: {40: 57.7, 320: 48.9, 2560: 73.2, 11260: 158.6}}
      - {label: HPSOM 4 GPUs, workers: 4, single: HPSOM 1 GPU, seconds: {40: 31.0, 320: 27.1, 2560: 47.7, 11260: 121.4}}
      - {label: HPSOM 8 GPUs, workers: 8, single: HPSOM 1 GPU, seconds: {40: 17.2, 320: 17.5, 2560: 29.4, 11260: 68.5}}
    tables:
      - {title: Seconds for 5000 epochs on 30320 rows}
      - {title: Parallel efficiency (Eq. 10), show: efficiency}
      - {title: Computation and communication on 11260 columns, show: [computation, communication],
         down: series, at: {dims: 11260}}

  - name: memory
    title: The paper's two memory optimisations, on two devices
    dataset: tweets
    sweep: {dims: [40, 11260]}
    variants:
      - {name: mpi, label: HPSOM, engine: cublas, zero_copy: true, ranks: 1, gpus_per_rank: 2, partition: 16, share: false}
      - {name: mpi, label: no padding, engine: cublas, zero_copy: true, codebook: packed, ranks: 1, gpus_per_rank: 2, partition: 16, share: false}
      - {name: mpi, label: no zero-copy, engine: cublas, ranks: 1, gpus_per_rank: 2, partition: 16, share: false}
    tables: {title: Each one left out, show: [epoch_seconds, train_speedup], down: series}

  - name: ladder
    title: From HPSOM to our fastest, one change a rung
    ladder: true
    dataset: tweets
    som: {epochs: 100}
    variants:
      - {name: cublas, label: HPSOM on a device like the paper's, zero_copy: true, partition: 16}
      - {name: cublas, label: the whole card, zero_copy: true}
      - {name: cublas, label: sums kept on the card}
      - {name: cuda-fast, label: cuda-fast's kernels, form: dense, search: full}
      - {name: cuda-fast, label: pruning where it pays, form: dense}
      - {name: cuda-fast, label: sparse rows}
