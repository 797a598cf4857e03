export const STYLE = `
:root{color-scheme:light dark;--page:#f4f5f7;--card:#fff;--ink:#1b1f27;--soft:#565e6c;--line:#d5d9e0;--edge:#7d8594;
--accent:#1d4fc4;--on-accent:#fff;--warn:#fff4dc;--warn-edge:#a86400;--bad:#b3261e;--good:#17693a}
@media(prefers-color-scheme:dark){:root{--page:#14171c;--card:#1e222a;--ink:#e8eaee;--soft:#a7aebb;--line:#39404c;
--accent:#8fb0ff;--on-accent:#10141c;--warn:#3a2e14;--warn-edge:#e0a63c;--bad:#ff9d95;--good:#7fd6a0}}
*{box-sizing:border-box}
body{margin:0;background:var(--page);color:var(--ink);font:1rem/1.5 system-ui,sans-serif;overflow-wrap:anywhere}
header,main,footer{max-width:44rem;margin:0 auto;padding:1rem}
header{display:flex;flex-wrap:wrap;gap:.25rem 1.25rem;align-items:center;justify-content:space-between}
nav{display:flex;gap:1rem;align-items:center}
main{background:var(--card);border:1px solid var(--line);border-radius:.6rem;padding:clamp(1rem,4vw,2rem)}
footer,small,dt,.soft{color:var(--soft)}
footer,small{font-size:.875rem}
small{display:block;font-weight:400}
h1{font-size:1.5rem;line-height:1.25;margin:0 0 1rem}
h2,legend{font-size:1.05rem;font-weight:700;margin:1.5rem 0 .5rem;padding:0}
a{color:var(--accent)}
code,.exact{font:.875rem/1.6 ui-monospace,monospace}
bdi{unicode-bidi:isolate}
dl{display:grid;grid-template-columns:max-content 1fr;gap:.3rem 1rem;margin:1rem 0}
dd{margin:0}
fieldset{border:0;margin:0;padding:0;min-width:0}
label{font-weight:600}
.field{display:block;margin-top:1rem}
.field input{display:block;width:100%;margin-top:.25rem;padding:.6rem;font:inherit;font-weight:400;color:inherit;
background:none;border:1px solid var(--edge);border-radius:.4rem}
.field small{margin-top:.25rem}
.choice,.item{border:1px solid var(--line);border-radius:.5rem;padding:.75rem;margin:.5rem 0}
.choice,.pick{display:flex;gap:.6rem;align-items:baseline}
.choice:has(:checked),.item:has(:checked){border-color:var(--accent)}
input{accent-color:var(--accent)}
.item .top{display:flex;gap:1rem;justify-content:space-between;align-items:center}
.item dl{margin:.5rem 0 0;font-size:.875rem;gap:.1rem 1rem}
ul{list-style:none;margin:0;padding:0}
.lines li{white-space:pre-wrap;margin:.25rem 0}
.exact{background:var(--page);border-radius:.4rem;padding:.5rem .75rem}
.exact li{margin:0;padding-left:1.5rem;text-indent:-1.5rem}
button{font:inherit;font-weight:600;min-height:2.75rem;padding:.4rem 1.1rem;border-radius:.4rem;cursor:pointer;
flex-shrink:0;border:1px solid var(--edge);background:none;color:inherit}
button.primary{background:var(--accent);border-color:var(--accent);color:var(--on-accent)}
button.link{border:0;padding:0;font-weight:400;color:var(--accent);text-decoration:underline}
button.choice{display:block;width:100%;text-align:left}
:focus-visible{outline:3px solid var(--accent);outline-offset:2px}
.actions{display:flex;flex-wrap:wrap;gap:.75rem;margin-top:1.5rem}
.note{border-left:4px solid var(--accent);background:var(--page);padding:.6rem .9rem;margin:1rem 0}
.note.warning{border-color:var(--warn-edge);background:var(--warn)}
.note.danger{border:2px solid var(--bad);border-left-width:8px;font-weight:600}
.note.error{border-color:var(--bad)}
.note h2{margin-top:0}
.note p{margin:.5rem 0 0}
.top a{flex-shrink:0;font-weight:600}
.good{color:var(--good);font-weight:600}
@media(max-width:44rem){main{border-radius:0;border-width:1px 0}}
`;
