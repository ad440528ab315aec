#!/usr/bin/env node
"use strict";Object.defineProperty(exports,Symbol.toStringTag,{value:`Module`});const e=require("./lib/core-D5p45ef4.js");let t=require("node:util");const n=require("./lib/option-values-DS1mwhvo.js"),r=`\r\x1B[K`,i=e=>void process.stdout.write(e),a=t=>void process.stderr.write(`${e.pi(t)}
`);function o(){let{NO_COLOR:e,FORCE_COLOR:t,TERM:n}=process.env;return t?t!==`0`:!e&&n!==`dumb`&&!!process.stdout.isTTY}const s={allow:{type:`string`,multiple:!0},base:{type:`string`},config:{type:`string`},"dry-run":{type:`boolean`},"fail-on":{type:`string`},format:{type:`string`},help:{type:`boolean`,short:`h`},offline:{type:`boolean`},"policy-from":{type:`string`},shard:{type:`string`},verify:{type:`boolean`},version:{type:`boolean`}};async function c({values:t,positionals:i}){let a=i.includes(`-`);if(a&&i.length>1)throw new e.vi(`Give either paths or "-", not both.`);let o=n.t(`policy-from`,t[`policy-from`]??`base`,[`base`,`head`])===`head`;return{cwd:process.cwd(),paths:a?[]:i,input:a?Buffer.concat(await process.stdin.toArray()):void 0,base:t.base===void 0?void 0:{ref:t.base},config:t.config,allow:t.allow,failOn:t[`fail-on`]===void 0?void 0:n.n(t[`fail-on`]),policyFrom:o?{side:`head`,approvedBy:`--policy-from head`}:void 0,offline:t.offline,verify:t.verify,shard:t.shard===void 0?void 0:n.r(t.shard),onProgress:function(){let e=performance.now()+1500,t=!1;return(n,i)=>{if(n===i&&t&&process.stderr.write(r),n===i||performance.now()<e)return;let a=`Rendered ${n} of ${i} targets`;t=!!process.stderr.isTTY,process.stderr.write(t?r+a:`${a}
`),e=performance.now()+(t?100:1e4)}}()}}async function l({values:t},r){let a=n.t(`format`,t.format??`text`,e.T),s=await r(),c=a===`text`&&o();return i(await e.E(s,a,{color:c,sourceLine:e.k(process.cwd())})),+!s.passed}const u=t=>l(t,async()=>e.A(await c(t))),d=e=>l(e,async()=>{let t=e.values[`fail-on`],{mergeReports:r}=await Promise.resolve().then(()=>require("./lib/merge-DJxXb-bb.js"));return r(e.positionals,t===void 0?void 0:n.n(t))}),f=`Checks which images a cluster will pull once every override is applied.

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
`,p={check:{options:[`base`,`format`,`allow`,`fail-on`,`policy-from`,`verify`,`shard`],run:u},merge:{options:[`format`,`fail-on`],run:d},images:{options:[`base`,`format`,`allow`,`verify`],run:async e=>(await Promise.resolve().then(()=>require("./lib/images-Detivxqj.js"))).imagesCommand(e)},explain:{options:[`allow`,`verify`],run:async e=>(await Promise.resolve().then(()=>require("./lib/explain-uZZq2_Vu.js"))).explainCommand(e)},fix:{options:[`allow`,`dry-run`],run:async e=>(await Promise.resolve().then(()=>require("./lib/fix-ukmcGCYT.js"))).fixCommand(e)},init:{options:[],run:async e=>(await Promise.resolve().then(()=>require("./lib/init-DicRzOVF.js"))).initCommand(e)},fetch:{options:[`base`],run:async e=>(await Promise.resolve().then(()=>require("./lib/fetch-xuBggKo8.js"))).fetchCommand(e)}};function m(t){a(`imagegate: ${e.bi(t)}`),process.exit(2)}e.w(),process.exitCode=2,process.on(`uncaughtException`,m),process.stdout.on(`error`,e=>e.code===`EPIPE`||m(e)),async function(n){let{values:r,positionals:[a,...o]}=function(n){try{return(0,t.parseArgs)({args:n,options:s,allowPositionals:!0})}catch(t){throw new e.vi(`${e.xi(t).split(/\. /)[0]}. See "imagegate --help".`)}}(n);if(r.help||r.version||a===`help`)return i(r.version?`${e.Si}
`:f),0;let{options:c,run:l}=function(t){if(t===void 0)throw new e.vi(`Name a command.

${f}`);if(Object.hasOwn(p,t))return p[t];let n=e.gi(t,Object.keys(p));throw new e.vi(`There is no command "${t}". ${n?`Did you mean "${n}"?`:`See "imagegate --help".`}`)}(a),u=Object.keys(r).find(e=>![`config`,`offline`,...c].includes(e));if(u)throw new e.vi(`"${a}" does not take --${u}. See "imagegate --help".`);return l({values:r,positionals:o})}(process.argv.slice(2)).then(e=>process.exitCode=e,m),exports.a=o,exports.i=function({findings:e}){let t=e.filter(({rule:e,status:t})=>e===`render-failed`&&t!==`waived`);for(let{file:e,line:n,message:r}of t)a(`${e}:${n}: ${r}`);return+!!t.some(({severity:e})=>e===`error`)},exports.n=i,exports.r=a,exports.t=c;