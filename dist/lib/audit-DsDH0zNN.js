import{A as e,M as d,O as n,T as o,an as i,c,l,m,p,r,s,t,u}from"./core-DrVTY1Xd.js";import{t as a}from"./api-BIACx57Z.js";import{r as f}from"./comment-BmRmEdFu.js";const h=/^<!-- seen: ([\w ]*) -->\r?$/m,g=({fingerprint:e})=>Number.parseInt(i(e).slice(0,9),16).toString(36);async function _(i,_,v,y){let b=i.marker(`audit`,_.ref),x=i.paginate.iterator(i.rest.issues.listForRepo,{...i.repo,state:`open`,per_page:100}),S=await i.findOwn(x,b),C=function(n,i,_,v,y){let b=d(n,`new`),{news:x,sections:S}=function(e,d,n){if(!d)return{news:``,sections:l(`Findings`,e,n)};let i=e.filter(e=>!d.has(g(e))),c=e.filter(e=>d.has(g(e))),p=d.size-new Set(c.map(g)).size;return{news:`Since the last audit: ${o(i.length,`new finding`)}, ${p} resolved.

`,sections:[...l(`New since the last audit`,i,n),u(`Still open`,`finding`,c,n,m)]}}(b,function(e){let d=h.exec(e??``)?.[1];return d===void 0?void 0:new Set(d.split(` `).filter(Boolean))}(v),y),C=b.length<=4e3?`<!-- seen: ${b.map(g).join(` `)} -->
`:`
With over 4000 findings, the next audit cannot tell which are new.

`;return`${p(`${_}
${C}${r(n,`imagegate audit: ${e(n)}`)}${x}`,[...S,t(n,y),c(n),s(n)],{bytes:a,rest:`See the ${f(i)}.`})}
<sub>Each audit rewrites this text. The last one's ${f(i)} has the whole report.</sub>
`}(v,_,b,S?.body,y),w=v.exceptions.length===0&&!n(v);if(S){let e=w?{state:`closed`,state_reason:`completed`}:{};await i.rest.issues.update({...i.repo,issue_number:S.number,body:C,...e})}else if(!w){let e=_.ref?.replace(/^refs\/(heads|tags)\//,``)??`the repository`;await i.rest.issues.create({...i.repo,title:`imagegate audit of ${e}`,body:C})}}export{_ as trackAudit};