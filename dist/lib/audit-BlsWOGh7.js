"use strict";Object.defineProperty(exports,Symbol.toStringTag,{value:`Module`});const e=require("./core-D5p45ef4.js"),t=require("./api-DMbIpW68.js"),n=require("./comment-DbEUsTvO.js"),r=/^<!-- seen: ([\w ]*) -->\r?$/m,i=({fingerprint:t})=>Number.parseInt(e.kr(t).slice(0,9),16).toString(36);exports.trackAudit=async function(a,o,s,c){let l=a.marker(`audit`,o.ref),u=a.paginate.iterator(a.rest.issues.listForRepo,{...a.repo,state:`open`,per_page:100}),d=await a.findOwn(u,l),f=function(a,o,s,c,l){let u=e.lr(a,`new`),{news:d,sections:f}=function(t,n,r){if(!n)return{news:``,sections:e.l(`Findings`,t,r)};let a=t.filter(e=>!n.has(i(e))),o=t.filter(e=>n.has(i(e))),s=n.size-new Set(o.map(i)).size;return{news:`Since the last audit: ${e.tr(a.length,`new finding`)}, ${s} resolved.

`,sections:[...e.l(`New since the last audit`,a,r),e.u(`Still open`,`finding`,o,r,e.m)]}}(u,function(e){let t=r.exec(e??``)?.[1];return t===void 0?void 0:new Set(t.split(` `).filter(Boolean))}(c),l),p=u.length<=4e3?`<!-- seen: ${u.map(i).join(` `)} -->
`:`
With over 4000 findings, the next audit cannot tell which are new.

`;return`${e.p(`${s}
${p}${e.r(a,`imagegate audit: ${e.sr(a)}`)}${d}`,[...f,e.t(a,l),e.c(a),e.s(a)],{bytes:t.t,rest:`See the ${n.t(o)}.`})}
<sub>Each audit rewrites this text. The last one's ${n.t(o)} has the whole report.</sub>
`}(s,o,l,d?.body,c),p=s.exceptions.length===0&&!e.ir(s);if(d){let e=p?{state:`closed`,state_reason:`completed`}:{};await a.rest.issues.update({...a.repo,issue_number:d.number,body:f,...e})}else if(!p){let e=o.ref?.replace(/^refs\/(heads|tags)\//,``)??`the repository`;await a.rest.issues.create({...a.repo,title:`imagegate audit of ${e}`,body:f})}};