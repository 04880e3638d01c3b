format: 1
name: large
dataset: uniform
som: {epochs: 2}
repeats: 1
budget: 0.1

groups:
  # The step check on more than 2^31 values, in short rows and in long ones. It needs 20 GB of memory,
  # 9 GB of disk and 16 GB on the GPU.
  - name: many-values
    sweep:
      tied:
        - {label: short, rows: 34000000, dims: 64, map: 16x18}
        - {label: long, rows: 11000000, dims: 200, map: 10x10}
    variants:
      - cpu-fast
      - cuda-fast
      - {name: cuda-fast, label: in 12 GB, device_memory: 12000} # too little for the groups
      - {name: cuda-fast, label: in 2 GB, device_memory: 2000}

  # Two columns by cosine, which have a search of their own, streamed in many chunks.
  - name: no-room
    dataset: {rows: 2000000, dims: 2}
    som: {map: 100x100, metric: cosine}
    variants: {name: cuda-fast, label: in 30 MB, device_memory: 30}
