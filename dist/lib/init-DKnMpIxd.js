import e from"node:fs";import m from"node:path";import{Br as n,Mn as r,R as p,T as f,Ur as o,fr as s,mn as c,pr as l,ui as u,zr as d}from"./core-DrVTY1Xd.js";import{a,i,t}from"./arguments-Cyj_LUx4.js";var h=`# A required check that also serves a merge queue. Make the job "gate" required in the branch's rules.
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
`;const g=m=>e.lstatSync(m,{throwIfNoEntry:!1})!==void 0;async function _(n,r){let p=m.relative(`.`,n);if(g(n))return i(`Kept ${p}, which exists.`);let f=await r();e.mkdirSync(m.dirname(n),{recursive:!0}),e.writeFileSync(n,f,{flag:`wx`}),i(`Wrote ${p}.`)}async function v({values:e,positionals:v}){if(v.length>0)throw new u(`"init" takes no paths.`);let{root:y}=await l(process.cwd()),b=r.map(e=>m.join(y,e)),x=e.config===void 0?b.find(g)??b[0]:m.resolve(e.config);await _(x,async()=>{let m=await t({values:e,positionals:v}),r=await p({...m,config:void 0,paths:[],imagesOnly:!0});return a(r),function(e){let m=o(e).map(c).flatMap(e=>e.valid&&e.registry||[]),r=[...n(m,e=>e)].toSorted(([e,m],[n,r])=>r.length-m.length||d(e,n)).map(([e,m])=>`  - ${e.startsWith(`[`)?`'${e}'`:e} # ${f(m.length,`image`)}
`);return`# Which images may be deployed. Delete the registries that should go through your mirror.
# A pull request fails only on what it adds, so the images that are there today do not block it.
`+(r.length>0?`allow:
${r.join(``)}`:`# allow:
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
`}(r.images.map(({image:e})=>e))});let S=b.includes(x)?void 0:s(y,x);return await _(m.join(y,`.github/workflows/imagegate.yml`),()=>h),S&&i(`Give the workflow's imagegate step the input "config: ${S}".`),0}export{v as initCommand};