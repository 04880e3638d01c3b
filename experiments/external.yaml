# Your own SOM beside ours. The example needs python3 with NumPy.
format: 1
name: external
title: An external variant

dataset: {name: digits, scale: symmetric}
som: {epochs: 10}
sweep: {map: [10x10, 20x20]}
repeats: 3
variants:
  - serial
  - cpu-fast
  - {name: external, label: example, command: python3 ../peers/example.py}
