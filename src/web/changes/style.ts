const CARDS = `
.wide h1{margin:0}
.name{display:inline-block;text-decoration:inherit}
.byline{margin:.4rem 0 0;color:var(--soft);font-size:.875rem}
.byline .badge{margin-right:.25rem}
.card{margin:0 0 1rem;padding:.9rem 1rem;background:var(--card);border:1px solid var(--line);border-radius:.6rem}
.card>h2{margin:0 0 .5rem;font-size:.9375rem}
.card>details,.card>small{margin-top:.6rem}
.card>details>summary,details.card>summary{width:fit-content;color:var(--accent);font-size:.875rem}
.columns{display:grid;grid-template-columns:minmax(0,1fr) 21rem;gap:1rem;align-items:start}
.columns aside{order:1;position:sticky;top:1rem}
aside dl{margin:0}
aside dt,aside dd{align-self:baseline}
.price{font-size:1.0625rem}
.answer .actions{flex-wrap:nowrap;gap:.5rem;margin:1rem 0 .6rem}
.answer .primary{flex:1}
.verdict h2{font-size:1.0625rem}
.verdict>a{display:inline-block;margin:.25rem 1rem 0 0;color:var(--tone);font-weight:600}
.verdict.danger{border:1px solid var(--tone);border-left-width:6px}
blockquote{margin:.5rem 0;padding:.5rem .75rem;background:var(--card);border-radius:.4rem}
progress{display:block;width:100%;margin:.4rem 0;accent-color:var(--tone)}
.token{display:block;margin-top:.4rem;font-size:1rem;user-select:all}
#offline{position:fixed;inset:auto 1rem 0;z-index:2}
.sentences{list-style:disc;padding-left:1.1rem}
.sentences li{margin:.25rem 0}
.sentences li::marker{color:var(--edge)}
.rows>li{padding:.5rem 0;border-top:1px solid var(--line)}
.rows>li:last-child{padding-bottom:0}
.made{display:flex;flex-wrap:wrap;gap:.2rem 1rem;align-items:baseline}
.made div{flex:1 1 17rem}
q{display:inline-block;padding:.05rem .3rem;background:var(--plain-tint);border-radius:.3rem;quotes:none;user-select:all}
.exact{margin:.5rem 0;padding:.5rem .75rem;background:var(--page);border-radius:.4rem}
.exact li{padding-left:1.5rem;text-indent:-1.5rem;white-space:pre-wrap}
.empty{color:var(--soft);text-align:center}
`;

const TABLES = `
table{width:100%;border-collapse:collapse}
th{color:var(--soft);font-size:.8125rem;font-weight:600;text-align:left}
th,td{padding:.5rem .75rem .5rem 0;vertical-align:baseline}
tbody tr{border-top:1px solid var(--line)}
.number{width:1%;color:var(--soft);white-space:nowrap}
th.amount{font-size:.8125rem}
.amount{font-size:.875rem;font-variant-numeric:tabular-nums;text-align:right;overflow-wrap:normal}
td.amount:not(:empty){min-width:8rem}
.state{width:1%;padding-right:0;text-align:right;white-space:nowrap}
.state .badge{display:block;width:fit-content;margin:0 0 .15rem auto}
.what summary{list-style-position:outside;margin-left:1rem}
.what summary::marker{color:var(--edge)}
.what summary:hover{color:var(--accent)}
.what .sentences{font-size:.875rem}
.group summary{font-weight:600}
tbody:has(.group:not([open])) tr+tr{display:none}
tbody:has(.group) tr+tr .what{padding-left:1rem}
.changes .what>a{color:inherit;font-weight:600;text-decoration:none}
.changes .what>a:hover{color:var(--accent);text-decoration:underline}
.changes small a{margin-left:.4rem}
.card:has(>.changes){padding-block:.25rem}
#links td{font-size:.8125rem}
`;

// A new link is green only while it is proposed, under way or working.
const PICTURE = `
.pictures{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(18rem,100%),1fr));gap:.25rem 1.5rem}
figure{display:flex;flex-direction:column;margin:0}
figcaption{color:var(--soft);font-size:.75rem;font-weight:600;letter-spacing:.04em;text-transform:uppercase}
figure .empty{display:grid;flex:1;place-items:center;margin:.1rem 0;padding:.2rem;border:1px dashed var(--edge);
border-radius:.4rem;font-size:.8125rem}
figure svg{display:block;width:100%;max-width:28rem}
figure text{fill:var(--ink);font-size:11.5px;text-anchor:middle}
.end rect{fill:var(--plain-tint);stroke:var(--line)}
.end text{font-size:11px}
g.link path{stroke:var(--tone);stroke-width:3}
g.link.neutral path{stroke:var(--edge);stroke-width:2}
main:has(#outcome .verdict:is(.danger,.warning,.neutral)) g.link.success{--tone:var(--soft)}
g.down path{stroke-dasharray:6 6}
g.unknown path,g.impaired path{stroke-dasharray:2 3}
g.link .label{fill:var(--tone);font-size:11px}
g.link:not(.neutral) text{font-weight:600}
`;

const LIST = `
.list-head{display:flex;flex-wrap:wrap;gap:.75rem 1rem;align-items:center;justify-content:space-between}
search{flex:0 1 22rem}
search form{display:flex;gap:.5rem}
.filters{display:flex;flex-wrap:wrap;gap:.4rem;margin:1rem 0}
.filters a{padding:.3rem .75rem;border:1px solid var(--line);border-radius:1rem;background:var(--card);color:inherit;
font-size:.875rem;text-decoration:none}
.filters a:hover{border-color:var(--edge)}
.filters span{color:var(--soft)}
.filters a[aria-current]{border-color:var(--accent);background:var(--accent-tint);color:var(--accent);font-weight:600}
.pager{display:flex;gap:1.5rem;justify-content:center}
`;

// In one column the buttons stay at the foot of the screen, and a row's price and state go under its name.
const NARROW = `
@media(max-width:52rem){
.columns{display:block}
.columns aside{position:static}
aside dl{gap:.15rem .75rem;font-size:.875rem}
.wide .note,.wide .card{margin-block:.6rem;padding:.6rem .75rem}
.answer{position:fixed;inset:auto 0 0;z-index:1;padding:.6rem 1rem;background:var(--card);border-top:1px solid var(--line)}
.answer .actions{margin:0}
#links>h2{margin:0}
.answer+small{margin-top:.4rem}
html:has(.answer){padding-bottom:4rem;scroll-padding-bottom:4.5rem}
search{flex-grow:1}
}
@media(max-width:36rem){
:is(.steps,.changes) thead{position:absolute;width:1px;height:1px;overflow:hidden;clip-path:inset(50%)}
:is(.steps,.changes) tbody tr{display:flex;flex-wrap:wrap;gap:.15rem .6rem;align-items:baseline;padding:.5rem 0}
.steps tbody tr{padding-left:2.75rem}
:is(.steps,.changes) td{width:auto;min-width:0!important;padding:0}
:is(.amount,.state):empty{display:none}
.steps td.number{width:1.75rem;margin:0 -.6rem 0 -2.75rem}
.steps td.what{width:calc(100% + 1rem)}
.changes td.what{width:100%}
.changes tr:first-child{border:0}
td.amount{order:1}
.state :is(.badge,small){display:inline-block;margin:0 .25rem 0 0}
td.state{white-space:normal;text-align:left}
}
`;

export const CHANGES_STYLE = CARDS + TABLES + PICTURE + LIST + NARROW;
