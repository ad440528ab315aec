# A required check that also serves a merge queue. Make the job "gate" required in the branch's rules.
# There is no `paths` filter: a required check that is filtered out stays pending.
name: imagegate gate

on:
  pull_request:
    # `edited` covers a change of the base branch.
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # Only restores. The audit workflow saves the cache, on the default branch.
      - uses: actions/cache/restore@v5
        with:
          path: ~/.cache/imagegate
          key: imagegate-${{ runner.os }}-
          restore-keys: imagegate-${{ runner.os }}-
      - uses: imagegate/imagegate@v0
        with:
          # The queue's event has no labels. Each pull request in it has passed this job by the base's policy, or
          # with the label imagegate-approved.
          policy-from: ${{ github.event_name == 'merge_group' && 'head' || 'base' }}
