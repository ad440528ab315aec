name: imagegate
description: Checks which container images a change will make a cluster pull, once every override is applied
branding:
  icon: shield
  color: blue

inputs:
  paths:
    description: Check only the targets that read these paths, one a line.
  config:
    description: The policy file. By default .imagegate.yml or .imagegate.yaml.
  allow:
    description: Registries, or registries and paths, that images may come from, one a line. Adds to the policy.
  fail-on:
    description: The least severity that fails the step, error (the default), warning or never.
  policy-from:
    description: With head, what the change loosens in the policy counts at once. By default base.
  base:
    description: A branch, tag or commit to compare with, or none to check everything. By default the event decides.
  verify:
    description: Ask the allowed registries whether each image exists.
    default: 'false'
  offline:
    description: Open no connection, not to GitHub either.
    default: 'false'
  comment:
    description: 'Keep one comment on the pull request, and suggest fixes. Needs `pull-requests: write`.'
    default: 'false'
  audit-issue:
    description: 'On schedule and workflow_dispatch, keep one issue with what is open. Needs `issues: write`.'
    default: 'false'
  shard:
    description: Check part I of N, written I/N. Give report-file too, for the step that merges the parts.
  merge:
    description: Join these shard reports instead of checking. Files or folders, one a line.
  report-file:
    description: Write the JSON report to this file.
  sarif-file:
    description: Write a SARIF report to this file.
  working-directory:
    description: A folder of the checkout, from the workspace. The other inputs' paths start there.
  token:
    description: Fetches the base commit, and writes the comment and the audit issue.
    default: ${{ github.token }}

outputs:
  passed:
    description: true or false. Also false when there is no verdict.
  errors:
    description: The number of new errors.
  warnings:
    description: The number of new warnings.
  base:
    description: The commit that was compared with. Empty after a full check.
  images:
    description: The effective images of the checked targets, as a JSON array.
  new-images:
    description: The images that the change brings, as a JSON array.
  report-file:
    description: The absolute path of the JSON report, if one was asked for.
  sarif-file:
    description: The absolute path of the SARIF report, if one was asked for.

runs:
  using: node24
  main: dist/index.js
