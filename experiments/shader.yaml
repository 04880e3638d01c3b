format: 1
name: shader
title: The online SOM in fragment shaders
citation: >
  Luo, Liu, Yang and Wu, "Self-Organizing Maps Computing on Graphic Process Unit".
paper: >
  Published figures are from a Pentium 4 at 2.4 GHz with an ATI 9550 and an NVIDIA 5700. Its Figure 3 has
  no table behind it, so the figure here has no published series.

assumptions:
  - The data is not described. Ours is 80 rows of uniform noise in 4 columns, one texel's worth.
  - A run is one pass over the 80 rows, with the default radius and rate.
  - Table 1 gives no map size. It is shown at 128x128.
  - Cg is discontinued, so the shaders are GLSL, drawn into float textures through headless EGL.

claims:
  - {text: Fragment shaders train faster than the CPU at every map size, source: Figure 3, thesis: true,
     group: table2, ratio: [serial, 16-to-1], take: min}
  - {text: The shaders' gain over the CPU is greater at 512x512 than at 128x128, source: Figure 3, thesis: true,
     group: table2, ratio: [serial, 16-to-1], at: {map: 512x512}, over: {map: 128x128}}
  - {text: A search in fewer passes trains faster at every map size, source: Table 2, thesis: true,
     group: table2, ratio: &passes [4-to-1, 16-to-1], take: min}
  - {text: "Fewer passes are 1.83 times as fast at 128x128, as on the paper's NVIDIA card", published: 1.83,
     source: Table 2, group: table2, ratio: *passes, at: {map: 128x128}}
  - {text: "Fewer passes are 2.5 times as fast at 256x256, as on the paper's NVIDIA card", published: 2.5,
     source: Table 2, group: table2, ratio: *passes, at: {map: 256x256},
     why: &update-stays {machine: H100, table: table2,
                         text: "Fewer passes about halve the search. The update runs the same shader either way, and then takes about as long as the search."}}
  - {text: "Fewer passes are 3.21 times as fast at 512x512, as on the paper's NVIDIA card", published: 3.21,
     source: Table 2, group: table2, ratio: *passes, at: {map: 512x512},
     why: *update-stays}
  - {text: "Fewer passes are 1.73 times as fast at 128x128, as on the paper's ATI card", published: 1.73,
     source: Table 2, group: table2, ratio: *passes, at: {map: 128x128}}
  - {text: "Fewer passes are 1.64 times as fast at 256x256, as on the paper's ATI card", published: 1.64,
     source: Table 2, group: table2, ratio: *passes, at: {map: 256x256}}
  - {text: "Fewer passes are 1.04 times as fast at 512x512, as on the paper's ATI card", published: 1.04,
     source: Table 2, group: table2, ratio: *passes, at: {map: 512x512}}
  - {text: An earlier method in fixed-function OpenGL is 33 times as slow as the CPU, published: 33.3,
     source: Table 1, group: table1,
     not_run: "that method also computes through glDrawPixels; the read-back column is another method, and cannot refute it"}

dataset: {name: uniform, rows: 80, dims: 4}
som: {algorithm: online, epochs: 1}
repeats: 21
quick: {repeats: 3, budget: 2}

groups:
  - name: table1
    title: "Table 1: the search finished on the CPU"
    notes: >
      The published OpenGL figure is of an earlier, fixed-function method. The read-back column shares only
      its reading of the distances back to the CPU.
    som: {map: 128x128}
    variants: [serial, &readback {name: gl-shader, label: read-back, reduce: readback}]
    published:
      - {label: CPU, seconds: {all: 0.12}}
      - {label: OpenGL, seconds: {all: 4}, versus: CPU}
    tables:
      - {title: "Table 1: CPU against read-back", show: [seconds, speedup, distance, bmu, update, communication], down: series}

  - name: table2
    title: "Table 2: more passes against fewer"
    sweep: {map: [128x128, 256x256, 512x512]}
    variants:
      - serial
      - *readback
      - {name: gl-shader, label: 4-to-1, reduce: 4}
      - {name: gl-shader, label: 16-to-1, reduce: 16}
    published:
      - {label: ATI more passes, seconds: {128x128: 0.366, 256x256: 0.400, 512x512: 0.533}}
      - {label: ATI few passes, seconds: {128x128: 0.211, 256x256: 0.244, 512x512: 0.511}}
      - {label: NVIDIA more passes, seconds: {128x128: 0.190, 256x256: 0.640, 512x512: 2.889}}
      - {label: NVIDIA few passes, seconds: {128x128: 0.104, 256x256: 0.256, 512x512: 0.900}}
    tables:
      - {title: "Table 2: seconds for 80 inputs", down: series}
      - {title: Speedup over the CPU, show: speedup, down: series}
      - {title: Search and update, show: [search, update], down: series}
    figures:
      - {title: "Figure 3: CPU against GPU", series: [serial, read-back, 4-to-1, 16-to-1]}

  - name: ladder
    title: From the paper's CPU to our fastest, one change a rung
    ladder: true
    som: {map: 512x512}
    variants:
      - serial
      - {name: gl-shader, label: 4-to-1, reduce: 4}
      - {name: gl-shader, label: 16-to-1, reduce: 16}
      - {name: cuda-naive, label: CUDA kernels}
      - {name: cuda-fast, label: all steps in one kernel}
