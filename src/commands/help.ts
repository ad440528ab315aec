export const HELP = `Checks which images a cluster will pull once every override is applied.

Usage: imagegate COMMAND [OPTIONS]

  check [PATH…]           Judge the working tree, or the targets that read PATH. "-" reads YAML from standard input
    --base REF              Judge only what changed since the merge base with REF
    --format FORMAT         text, json, sarif, markdown or github
    --allow PREFIX          Allow a registry, besides the policy's. Repeats
    --fail-on LEVEL         error, warning or never
    --policy-from SIDE      base, or head to let a change loosen its own policy
    --verify                Ask the allowed registries whether each image exists
    --shard I/N             Judge one part of the targets, for "merge"
    --tracked               Leave out the files that git does not track
  images [PATH…]          List the images that will be pulled. Takes --base, --allow and --verify
    --format FORMAT         list, json, or mirror for SOURCE DESTINATION pairs
  explain IMAGE [PATH…]   Show the way from where an image is written to its verdict. Takes --allow and --verify
  fix [PATH…]             Write the fixes that rendering again proves. Takes --allow
    --dry-run               Print a diff and write nothing
  init                    Write a first policy and workflow
  fetch [PATH…]           Fill the cache with remote charts and bases, for --offline. Takes --base
  merge REPORT…           Join the JSON reports of all shards into one verdict. Takes --format and --fail-on

Every command takes:
  --config FILE           The policy, in place of .imagegate.yml
  --offline               Open no connection

Exit code: 0 passed, 1 a finding gates, 2 no verdict.
`;
