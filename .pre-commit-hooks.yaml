- id: imagegate
  name: imagegate
  description: Checks the container images that the commit brings
  entry: imagegate check --base HEAD --tracked
  language: node
  # Any file can be a chart's input, and a deleted one is in no list of files.
  always_run: true
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
