# Checks the whole default branch each night, asks the registries, and keeps one issue with what is open.
name: imagegate audit

on:
  schedule:
    - cron: '17 4 * * *'
  workflow_dispatch:

permissions: {}

# Two audits at once could open two issues.
concurrency:
  group: imagegate-audit-${{ github.ref }}

jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      issues: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # Saves a fresh cache for the gate to restore. Pull requests, from forks too, can read it: leave this step out
      # if a public repository renders private charts.
      - uses: actions/cache@v5
        with:
          path: ~/.cache/imagegate
          key: imagegate-${{ runner.os }}-${{ github.run_id }}
      # Log in to private registries here, with `docker login` or docker/login-action.
      - uses: imagegate/imagegate@v0
        with:
          verify: true
          audit-issue: true
          # The issue is the alarm. The job fails only when there is no verdict.
          fail-on: never
