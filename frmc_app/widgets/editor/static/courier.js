/*! Built from ../frontend. */
var f=class extends Error{constructor(e,n){super(n);this.status=e}status},R=2e4;async function C(r,t,e){let n=await fetch(`/api/editor/${t}`,{method:e===void 0?"GET":"POST",headers:{Authorization:`Bearer ${r}`},body:e===void 0?null:JSON.stringify(e),signal:t==="track"?null:AbortSignal.timeout(R)});if(n.ok)return n;if(!n.headers.get("Content-Type")?.startsWith("text/plain"))throw new Error(n.statusText);let o="The server ran into a fault of its own; its log has the details.";throw new f(n.status,n.status===500?o:await n.text())}function w(r){return r instanceof f?r.message:"The server cannot be reached."}var v="frmc.";function d(r,t){try{return r()}catch{return t}}var F=r=>d(()=>JSON.parse(localStorage[v+r]),null),_=(r,t)=>d(()=>(localStorage.setItem(v+r,JSON.stringify(t)),!0),!1),g=class{constructor(t){this.start=t}start;parsed=new Map;refused=new Set;get fragile(){return this.refused.size>0}put(t,e){this.parsed.set(t,e),_(this.start+t,e)||this.refused.add(t)}remove(t){this.refused.delete(t),d(()=>localStorage.removeItem(v+this.start+t),void 0)}all(){let t=v+this.start,e=d(()=>Object.keys(localStorage),[]).filter(o=>o.startsWith(t)),n=new Set([...e.map(o=>o.slice(t.length)),...this.refused]);for(let o of this.parsed.keys())n.has(o)||this.parsed.delete(o);for(let o of n){let s=this.parsed.get(o)??F(this.start+o);s&&this.parsed.set(o,s)}return[...this.parsed.values()]}};var y="frmc.tab",N=()=>crypto.getRandomValues(new BigUint64Array(1))[0].toString(36),k=N(),h=d(()=>sessionStorage.getItem(y),null)??N(),L=()=>d(()=>sessionStorage.removeItem(y),void 0);L();addEventListener("pageshow",L);addEventListener("pagehide",()=>d(()=>sessionStorage.setItem(y,h),void 0));var V=1e3,q=50,z=[400,403,410,413],p=({client:r,number:t})=>`${r}.${t}`,S=class{listeners=new Set;trouble="";editors=0;letters=new g("outbox.");turnedDown=new g("setback.");foreign=new Set;holder="";made=0;lastMadeAt=0;sending=!1;start(t){let e=this.holder!=="";this.holder=t,!e&&(addEventListener("beforeunload",n=>this.fragile&&n.preventDefault()),addEventListener("storage",({key:n})=>/^frmc\.(outbox|setback)/.test(n??"")&&this.tell()),setInterval(()=>{this.flush()},V),this.flush())}get fragile(){return this.letters.fragile}post({ticket:t,trajectory:e,name:n,author:o},s){let i=this.lastMadeAt=Math.max(Date.now(),this.lastMadeAt+.001),a={...s,browser:h,client:k,number:++this.made},u={ticket:t,trajectory:e,name:n,author:o,madeAt:i,edit:a};return this.letters.put(p(a),u),this.flush(),u}withdraw(t){this.letters.remove(p(t))}waiting(){return this.letters.all().filter(({ticket:e})=>!this.foreign.has(e)).sort((e,n)=>e.madeAt-n.madeAt)}setbacks(){return this.turnedDown.all().filter(({holder:t})=>t===this.holder)}acknowledge(t){for(let e of t)this.turnedDown.remove(p(e));t.length&&this.tell()}async flush(){if(this.sending)return;this.sending=!0;let t=q;for(let e;(e=this.waiting()).length;){let{ticket:n}=e[0],o=e.findIndex(i=>i.ticket!==n),s=e.slice(0,Math.min(t,o<0?t:o));try{let i=s.map(({edit:u})=>u),a=await C(n,"edits",i);this.settle(s,a.status===204?[]:await a.json())}catch(i){let a=i instanceof f?i.status:0;if(a===409)this.foreign.add(n);else if(z.includes(a))s.length>1?t=1:this.settle(s,[{...s[0].edit,refusal:w(i)}]);else{this.trouble=w(i),this.tell();break}}}this.sending=!1}settle(t,e){for(let{trajectory:n,name:o=`Trajectory ${n}`,edit:s}of t){let{client:i,number:a,action:u}=s,m=e.find(x=>p(x)===p(s))?.refusal;m!==void 0&&this.turnedDown.put(p(s),{holder:this.holder,trajectory:n,name:o,client:i,number:a,action:u,refusal:m}),this.letters.remove(p(s))}this.trouble="",this.tell()}tell(){this.listeners.forEach(t=>t())}},c=new S;function M(r,t){let e=`The tile server ${r.split("/")[2]}`;if(t===200)return`${e} sent no picture. Check the tile address.`;if(t===404)return`${e} has no tile for this place or zoom level (HTTP 404).`;let n=t?`refused the base map (HTTP ${t})`:"gave no tile: it may be down, or closed to other sites";return`${e} ${n}. Try later, or pick another base map.`}function B(r,t,e){for(let[n,o]of Object.entries(t))typeof o=="function"?r.addEventListener(n.slice(2),o):o!==void 0&&o!==!1&&r.setAttribute(n,o===!0?"":`${o}`);return T(r,...e),r}function T(r,...t){r.replaceChildren(...t.filter(e=>e!==!1&&e!==void 0))}function l(r,t={},...e){return B(document.createElement(r),t,e)}var st=new Intl.DateTimeFormat("en-GB",{day:"numeric",month:"short",timeZone:"UTC"});var I=(r,t,e=`${t}s`)=>`${r.toLocaleString("en")} ${r===1?t:e}`;var P=()=>document.querySelector("[data-test-connection-state=CONNECTED]")!==null,D=r=>`/review?trajectory=${r}`;var G="Another reviewer had just decided on some of its points. Their labels were kept.";function j(r,t){let e=new Map;for(let n of r){let{trajectory:o,name:s,action:i,refusal:a}=n,m=`${a?i==="approve"?"Not approved":"Edit not applied":"Edit partly applied"}${o===t?"":`: ${s}`}. ${a||G}`,x=`${o} ${m}`;e.set(x,{text:m,setbacks:[...e.get(x)?.setbacks??[],n]})}return[...e.values()]}var E=`.banner {
  position: fixed;
  z-index: 2000000;
  bottom: 16px;
  left: 50%;
  display: grid;
  gap: 6px;
  width: max-content;
  max-width: min(100vw - 32px, 760px);
  max-height: 40vh;
  overflow: auto;
  translate: -50%;
  font:
    14px/1.35 "Source Sans",
    sans-serif;
}
.banner p {
  display: flex;
  align-items: center;
  gap: 14px;
  margin: 0;
  padding: 10px 14px;
  border: 1px solid #c98a00;
  border-radius: 8px;
  background: #fff4d6;
  color: #3d2c00;
  overflow-wrap: anywhere;
}
.banner span {
  flex: 1;
}
.banner :is(a, button) {
  padding: 0;
  border: none;
  background: none;
  color: inherit;
  font: inherit;
  font-weight: 600;
  text-decoration: underline;
  white-space: nowrap;
  cursor: pointer;
}
.tiles {
  margin: 0;
  color: var(--st-red-text-color);
  font-size: 13px;
}
`;var J=2e3,U=500,b,O="",K=l("div",{class:"banner",role:"alert"});function xt(r){let t=!b;b=r,c.start(r.data.holder),t&&(document.body.appendChild(l("div",{id:"frmc-courier","data-react-aria-top-layer":"true"})).attachShadow({mode:"open"}).append(l("style",{},E),K),c.listeners.add(A),setInterval(A,U)),A()}function A(){let r=c.editors>0,t=r?[]:c.waiting(),e=t.some(({madeAt:i,edit:a})=>a.browser===h||Math.abs(Date.now()-i)>J);e!==b.data.waiting&&P()&&b.setStateValue("waiting",b.data.waiting=e);let n=r?[]:j(c.setbacks()),o=e&&c.trouble!==""&&`Not saved yet: ${I(t.length,"edit")} made in this browser. ${c.trouble} Figures and exports lack them until they arrive.`,s=JSON.stringify([o,n]);s!==O&&(O=s,T(K,o&&l("p",{},o),...n.map(({text:i,setbacks:a})=>l("p",{},l("span",{},i),l("a",{href:D(a[0].trajectory)},"Open"),l("button",{onclick:()=>c.acknowledge(a)},"Close")))))}var $=new WeakMap;function vt({parentElement:r,data:t}){if($.get(r)===t)return;$.set(r,t);let e=o=>{$.get(r)===t&&r.replaceChildren(...o?[l("style",{},E),l("p",{class:"tiles"},o)]:[])},n;fetch(t).then(o=>(n=o.status,o.ok?o.blob():Promise.reject())).then(createImageBitmap).then(()=>e(),()=>e(M(t,n)))}export{k as client,xt as courier,c as outbox,h as tab,vt as tileCheck};
