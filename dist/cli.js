#!/usr/bin/env node
import{L as e,N as f,P as l,R as d,ci as c,fi as a,mi as u,ui as s}from"./lib/core-DrVTY1Xd.js";import{i,n,o,r,t}from"./lib/arguments-Cyj_LUx4.js";import{n as p,t as m}from"./lib/option-values-CtBgUWxJ.js";async function h({values:d},c){let a=m(`format`,d.format??`text`,f),u=await c(),s=a===`text`&&o();return r(await l(u,a,{color:s,sourceLine:e(process.cwd())})),+!u.passed}const g=e=>h(e,async()=>d(await t(e))),_=e=>h(e,async()=>{let f=e.values[`fail-on`],{mergeReports:l}=await import(`./lib/merge-BwJTFL41.js`);return l(e.positionals,f===void 0?void 0:p(f))}),v=`Checks which images a cluster will pull once every override is applied.

Usage: imagegate COMMAND [OPTIONS]

  check [PATH…]           Judge the working tree, or the targets that read PATH. "-" reads YAML from standard input
    --base REF              Judge only what changed since the merge base with REF
    --format FORMAT         text, json, sarif, markdown or github
    --allow PREFIX          Allow a registry, besides the policy's. Repeats
    --fail-on LEVEL         error, warning or never
    --policy-from SIDE      base, or head to let a change loosen its own policy
    --verify                Ask the allowed registries whether each image exists
    --shard I/N             Judge one part of the targets, for "merge"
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
`,y={check:{options:[`base`,`format`,`allow`,`fail-on`,`policy-from`,`verify`,`shard`],run:g},merge:{options:[`format`,`fail-on`],run:_},images:{options:[`base`,`format`,`allow`,`verify`],run:async e=>(await import(`./lib/images-BQPpaGJU.js`)).imagesCommand(e)},explain:{options:[`allow`,`verify`],run:async e=>(await import(`./lib/explain-DZdI5nBk.js`)).explainCommand(e)},fix:{options:[`allow`,`dry-run`],run:async e=>(await import(`./lib/fix-C75iXcqm.js`)).fixCommand(e)},init:{options:[],run:async e=>(await import(`./lib/init-DKnMpIxd.js`)).initCommand(e)},fetch:{options:[`base`],run:async e=>(await import(`./lib/fetch-Cd5zQAGp.js`)).fetchCommand(e)}};function b(e){i(`imagegate: ${a(e)}`),process.exit(2)}process.exitCode=2,process.on(`uncaughtException`,b),process.stdout.on(`error`,e=>e.code===`EPIPE`||b(e)),process.exitCode=await async function(e){let{values:f,positionals:[l,...d]}=n(e);if(f.help||f.version||l===`help`)return r(f.version?`${u}
`:v),0;let{options:a,run:i}=function(e){if(e===void 0)throw new s(`Name a command.

${v}`);if(Object.hasOwn(y,e))return y[e];let f=c(e,Object.keys(y));throw new s(`There is no command "${e}". ${f?`Did you mean "${f}"?`:`See "imagegate --help".`}`)}(l),o=Object.keys(f).find(e=>![`config`,`offline`,...a].includes(e));if(o)throw new s(`"${l}" does not take --${o}. See "imagegate --help".`);return i({values:f,positionals:d})}(process.argv.slice(2)).catch(b);export{};