# A GitHub Actions workflow that gates pull requests. Copy it to .github/workflows/performance.yml.
# The GPU job runs once the repository variable GPU_RUNNER is `true` and a self-hosted runner has
# the label `gpu`, with the CUDA toolkit installed.
name: performance

on:
  pull_request:

permissions:
  contents: read

env:
  BASE: ${{ github.event.pull_request.base.sha }}

jobs:
  cpu:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: ci/setup
      - run: make -j"$(nproc)" perf-gate GATE_FLAGS='--variant serial'
      - if: always()
        run: cat results/local/gate/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: gate-cpu
          path: results/local/gate

  gpu:
    # A fork's code must not run on your own machine.
    if: vars.GPU_RUNNER == 'true' && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, gpu]
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: ci/setup
      - run: make -j"$(nproc)" perf-gate GATE_FLAGS='--require cublas'
      - if: always()
        run: cat results/local/gate/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: gate-gpu
          path: results/local/gate
