# Annotates a pull request's new findings, keeps one comment on it, and suggests fixes.
name: imagegate

on:
  pull_request:
    # The label imagegate-approved changes the verdict, so the check runs again when labels change.
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions: {}

# An older run must not write the comment after a newer one.
concurrency:
  group: imagegate-${{ github.ref }}
  cancel-in-progress: true

jobs:
  images:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: imagegate/imagegate@v0
        with:
          comment: true
