"use strict";Object.defineProperty(exports,Symbol.toStringTag,{value:`Module`});const e=require("./rolldown-runtime-ZKgOvsKa.js");let t=require("node:fs"),n=require("node:path");const r=require("./core-BQnroRTB.js"),i=require("./start-OcgJVDgo.js"),a=require("../cli.js");t=e.r(t,1),n=e.r(n,1);const o=e=>t.default.lstatSync(e,{throwIfNoEntry:!1})!==void 0;async function s(e,r){let i=n.default.relative(`.`,e);if(o(e))return a.r(`Kept ${i}, which exists.`);let s=await r();t.default.mkdirSync(n.default.dirname(e),{recursive:!0}),t.default.writeFileSync(e,s,{flag:`wx`}),a.r(`Wrote ${i}.`)}exports.initCommand=async function({values:e,positionals:t}){if(t.length>0)throw new i.Ut(`"init" takes no paths.`);let c=i.K(process.cwd()),l=r.mt.map(e=>n.default.join(c,e)),u=e.config===void 0?l.find(o)??l[0]:n.default.resolve(e.config);await s(u,async()=>{let n=await a.t({values:e,positionals:t}),o=await r.d({...n,config:void 0,paths:[],imagesOnly:!0});return a.i(o),function(e){let t=i.zt(e).map(r.Dn).flatMap(e=>e.valid&&e.registry||[]),n=[...i.It(t,e=>e)].toSorted(([e,t],[n,r])=>r.length-t.length||i.Ft(e,n)).map(([e,t])=>`  - ${e.startsWith(`[`)?`'${e}'`:e} # ${i.o(t.length,`image`)}
`);return`# Which images may be deployed. Delete the registries that should go through your mirror.
# A pull request fails only on what it adds, so the images that are there today do not block it.
`+(n.length>0?`allow:
${n.join(``)}`:`# allow:
#   - mirror.example.com
`)+`
# Where upstream images are kept in your mirror. "imagegate fix" and "imagegate images --format mirror" use it.
# mirrors:
#   - { from: quay.io, to: mirror.example.com/quay }

# Rewrites that the cluster itself makes.
# overrides:
#   - { from: docker.io, to: mirror.example.com/hub }

# Charts that are installed with values of yours. What is named here is not also judged with its defaults.
# targets:
#   - { chart: charts/app, values: [envs/prod.yaml] }

# exclude: [examples/**]

# exceptions:
#   - { image: quay.io/acme/old, reason: mirror request pending, until: 2030-01-01 }
`}(o.images.map(({image:e})=>e))});let d=l.includes(u)?void 0:i.W(c,u);return await s(n.default.join(c,`.github/workflows/imagegate.yml`),()=>`# A required check that also serves a merge queue. Make the job "gate" required in the branch's rules.
# There is no \`paths\` filter: a required check that is filtered out stays pending.
name: imagegate gate

on:
  pull_request:
    # \`edited\` covers a change of the base branch.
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
          key: imagegate-\${{ runner.os }}-
          restore-keys: imagegate-\${{ runner.os }}-
      - uses: imagegate/imagegate@v0
        with:
          # The queue's event has no labels. Each pull request in it has passed this job by the base's policy, or
          # with the label imagegate-approved.
          policy-from: \${{ github.event_name == 'merge_group' && 'head' || 'base' }}
`),d&&a.r(`Give the workflow's imagegate step the input "config: ${d}".`),0};