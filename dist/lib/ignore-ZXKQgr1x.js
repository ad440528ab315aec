import{r}from"./rolldown-runtime-DtdDmItS.js";import{t}from"./ignore-By5jtjgg.js";import{Hr as n,Sr as e,vr as i,xr as a,yr as o}from"./core-DrVTY1Xd.js";var s=r(t(),1);function c({tree:r,root:t,ignore:c}){let l=(r,t)=>({dir:r,rules:(0,s.default)({ignorecase:!1}).add(t)}),u=c===void 0?[l(t,`.github/
.circleci/
.travis.yml
.gitlab-ci.yml
appveyor.yml
.drone.yml
cloudbuild.yaml
codeship-services.yml
codeship-steps.yml
.goreleaser.yml
.sops.yaml
.flux.yaml`)]:[],d=c===void 0?[]:[l(t,c)],f=new Map,p=t=>n(f,t,()=>r.isFile(t)?[l(o(t),r.text(t))]:[]);return r=>![...u,...function(r,t){return e(r).filter(r=>a(r,t)).toReversed().map(r=>i(r,`.sourceignore`))}(o(r),t).flatMap(p),...d].reduce((t,{dir:n,rules:e})=>{let{ignored:i,unignored:a}=e.test(n===`.`?r:r.slice(n.length+1));return i||t&&!a},!1)}export{c as t};