#!/usr/bin/env node
"use strict";Object.defineProperty(exports,Symbol.toStringTag,{value:`Module`});const e=require("./lib/rolldown-runtime-ZKgOvsKa.js"),t=require("./lib/core-peZsmpZx.js");let n=require("node:fs"),r=require("node:util");const i=require("./lib/option-values-D-gKnES8.js");n=e.r(n,1);const a=`\r\x1B[K`,o=e=>void process.stdout.write(e),s=e=>void process.stderr.write(`${t.bn(e)}
`);function c(){let{NO_COLOR:e,FORCE_COLOR:t,TERM:n}=process.env;return t?t!==`0`:!e&&n!==`dumb`&&!!process.stdout.isTTY}const l={allow:{type:`string`,multiple:!0},base:{type:`string`},config:{type:`string`},"dry-run":{type:`boolean`},"fail-on":{type:`string`},format:{type:`string`},help:{type:`boolean`,short:`h`},offline:{type:`boolean`},"policy-from":{type:`string`},shard:{type:`string`},verify:{type:`boolean`},version:{type:`boolean`}};async function u({values:e,positionals:r}){let o=process.cwd(),s=r.includes(`-`);if(s&&r.length>1)throw new t.ti(`Give either paths or "-", not both.`);let c=e.config===void 0?function(e){let r=t.tr(e);return r===void 0||r===e?void 0:t.Cn.find(e=>n.default.existsSync(e))}(o):void 0,l=i.t(`policy-from`,e[`policy-from`]??`base`,[`base`,`head`])===`head`;return{cwd:o,paths:s?[]:c&&r.length===0?[`.`]:r,input:s?Buffer.concat(await process.stdin.toArray()):void 0,base:e.base===void 0?void 0:{ref:e.base},config:e.config??c,allow:e.allow,failOn:e[`fail-on`]===void 0?void 0:i.n(e[`fail-on`]),policyFrom:l?{side:`head`,approvedBy:`--policy-from head`}:void 0,offline:e.offline,verify:e.verify,shard:e.shard===void 0?void 0:i.r(e.shard),onProgress:function(){let e=performance.now()+1500,t=!1;return(n,r)=>{if(n===r&&t&&process.stderr.write(a),n===r||performance.now()<e)return;let i=`Rendered ${n} of ${r} targets`;t=!!process.stderr.isTTY,process.stderr.write(t?a+i:`${i}
`),e=performance.now()+(t?100:1e4)}}()}}async function d({values:e},n){let r=i.t(`format`,e.format??`text`,t.M),a=await n(),s=r===`text`&&c();return o(await t.N(a,r,{color:s,sourceLine:t.I(process.cwd())})),+!a.passed}const f=e=>d(e,async()=>t.L(await u(e))),p=e=>d(e,async()=>{let t=e.values[`fail-on`],{mergeReports:n}=await Promise.resolve().then(()=>require("./lib/merge-BG8-u_zM.js"));return n(e.positionals,t===void 0?void 0:i.n(t))}),m=`Checks which images a cluster will pull once every override is applied.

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
`,h={check:{options:[`base`,`format`,`allow`,`fail-on`,`policy-from`,`verify`,`shard`],run:f},merge:{options:[`format`,`fail-on`],run:p},images:{options:[`base`,`format`,`allow`,`verify`],run:async e=>(await Promise.resolve().then(()=>require("./lib/images-DSfmoV8p.js"))).imagesCommand(e)},explain:{options:[`allow`,`verify`],run:async e=>(await Promise.resolve().then(()=>require("./lib/explain-CZAv3PjK.js"))).explainCommand(e)},fix:{options:[`allow`,`dry-run`],run:async e=>(await Promise.resolve().then(()=>require("./lib/fix-Dr_KcYkw.js"))).fixCommand(e)},init:{options:[],run:async e=>(await Promise.resolve().then(()=>require("./lib/init-jgALyyzI.js"))).initCommand(e)},fetch:{options:[`base`],run:async e=>(await Promise.resolve().then(()=>require("./lib/fetch-02klwS9i.js"))).fetchCommand(e)}};function g(e){s(`imagegate: ${t.ri(e)}`),process.exit(2)}process.exitCode=2,process.on(`uncaughtException`,g),process.stdout.on(`error`,e=>e.code===`EPIPE`||g(e)),async function(e){let{values:n,positionals:[i,...a]}=function(e){try{return(0,r.parseArgs)({args:e,options:l,allowPositionals:!0})}catch(e){throw new t.ti(`${t.ii(e).split(/\. /)[0]}. See "imagegate --help".`)}}(e);if(n.help||n.version||i===`help`)return o(n.version?`${t.ai}
`:m),0;let{options:s,run:c}=function(e){if(e===void 0)throw new t.ti(`Name a command.

${m}`);if(Object.hasOwn(h,e))return h[e];let n=t.$r(e,Object.keys(h));throw new t.ti(`There is no command "${e}". ${n?`Did you mean "${n}"?`:`See "imagegate --help".`}`)}(i),u=Object.keys(n).find(e=>![`config`,`offline`,...s].includes(e));if(u)throw new t.ti(`"${i}" does not take --${u}. See "imagegate --help".`);return c({values:n,positionals:a})}(process.argv.slice(2)).then(e=>process.exitCode=e,g),exports.a=c,exports.i=function({findings:e}){let t=e.filter(({rule:e,status:t})=>e===`render-failed`&&t!==`waived`);for(let{file:e,line:n,message:r}of t)s(`${e}:${n}: ${r}`);return+!!t.some(({severity:e})=>e===`error`)},exports.n=o,exports.r=s,exports.t=u;