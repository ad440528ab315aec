# Splits a large repository over four runners. Make the job "verdict" the required check.
name: imagegate matrix

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        index: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: imagegate/imagegate@v0
        id: imagegate
        with:
          shard: ${{ matrix.index }}/${{ strategy.job-total }}
          report-file: ${{ runner.temp }}/shard-${{ matrix.index }}.json
          # The verdict is the next job's.
          fail-on: never
      - uses: actions/upload-artifact@v6
        with:
          name: imagegate-shard-${{ matrix.index }}
          path: ${{ steps.imagegate.outputs.report-file }}
          retention-days: 1
          overwrite: true

  verdict:
    needs: shard
    # A skipped job counts as passed. This one always runs, and fails if a shard's report is missing.
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          pattern: imagegate-shard-*
          path: ${{ runner.temp }}/shards
      - uses: imagegate/imagegate@v0
        with:
          merge: ${{ runner.temp }}/shards
          # Without this, the shards' setting would apply.
          fail-on: error
