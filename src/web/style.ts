import { CHANGES_STYLE } from "./changes/style.ts";
import { CLIENTS_STYLE } from "./clients/style.ts";
import { COLOURS } from "./colours.ts";

const FRAME = `
*{box-sizing:border-box}
body{margin:0;background:var(--page);color:var(--ink);overflow-wrap:anywhere;
font:.9375rem/1.5 -apple-system,BlinkMacSystemFont,"Segoe UI",Roboto,"Liberation Sans",Arial,sans-serif}
body>header{display:flex;flex-wrap:wrap;gap:0 1rem;align-items:center;justify-content:space-between;min-height:3rem;
padding:0 max(1rem,50% - 35rem);background:var(--card);border-bottom:1px solid var(--line)}
.brand{display:flex;gap:.5rem;align-items:center}
.brand svg{fill:var(--card);stroke:var(--accent);stroke-width:2}
body>header nav{display:flex;gap:1rem;align-items:center}
body>header nav :is(a,button.link){padding:.7rem 0;color:var(--soft);text-decoration:none}
body>header nav :is(a,button.link):hover{color:var(--ink);text-decoration:underline}
main{max-width:40rem;margin:2rem auto 0;padding:clamp(1rem,4vw,2rem);background:var(--card);
border:1px solid var(--line);border-radius:.75rem}
main.wide{max-width:72rem;margin-top:0;padding:1.5rem 1rem 0;background:none;border:0}
footer{padding:1.5rem 1rem;text-align:center}
@media(max-width:40rem){main{margin-top:0;border-radius:0;border-width:0 0 1px}main.wide{padding-top:.75rem}
body>header nav{gap:.75rem;font-size:.875rem}.brand svg{display:none}}
`;

const TEXT = `
h1{font-size:clamp(1.2rem,4.5vw,1.6rem);line-height:1.25;margin:0 0 1rem;letter-spacing:-.01em}
h2,legend{font-size:1.05rem;font-weight:700;margin:1.5rem 0 .5rem;padding:0}
footer,small,dt,.soft{color:var(--soft)}
footer,small{font-size:.8125rem}
small{display:block;font-weight:400}
a{color:var(--accent);text-underline-offset:.15em}
code,.exact{font:.8125rem/1.6 ui-monospace,SFMono-Regular,Menlo,Consolas,"Liberation Mono",monospace}
bdi{unicode-bidi:isolate}
dl{display:grid;grid-template-columns:max-content minmax(0,1fr);gap:.4rem 1rem;margin:1rem 0}
dd{margin:0}
ul{list-style:none;margin:0;padding:0}
summary{cursor:pointer}
.badge{display:inline-block;padding:.1rem .6rem;border-radius:1rem;background:var(--tint);color:var(--tone);
font-size:.8125rem;font-weight:600;white-space:nowrap}
.note{margin:1rem 0;padding:.7rem 1rem;background:var(--tint);border-left:4px solid var(--tone);border-radius:.5rem}
.note h2{margin:0;color:var(--tone)}
.note p{margin:.25rem 0 0}
`;

const FORMS = `
fieldset{border:0;margin:0;padding:0;min-width:0}
label{font-weight:600}
input{accent-color:var(--accent)}
.field{display:block;margin-top:1rem}
.field input,input[type=search]{display:block;width:100%;padding:.55rem .7rem;font:inherit;font-size:1rem;
font-weight:400;color:inherit;background:var(--card);border:1px solid var(--edge);border-radius:.5rem}
.field :is(input,small){margin-top:.25rem}
button,a.button{display:inline-flex;align-items:center;justify-content:center;text-decoration:none;font:inherit;
font-weight:600;min-height:2.75rem;padding:.4rem 1.1rem;border-radius:.5rem;cursor:pointer;
flex-shrink:0;border:1px solid var(--edge);background:var(--card);color:inherit}
button:hover,a.button:hover{background:var(--plain-tint)}
:is(button,a.button).primary{background:var(--tone);border-color:var(--tone);color:var(--on-accent)}
:is(button,a.button).primary:hover{filter:brightness(1.12)}
button.link{border:0;padding:0;background:none;font-weight:400;color:var(--accent);text-decoration:underline}
button.choice{display:block;width:100%;margin:.5rem 0;padding:.75rem;border-color:var(--line);text-align:left}
:focus-visible{outline:3px solid var(--accent);outline-offset:2px}
.actions{display:flex;flex-wrap:wrap;gap:.75rem;margin-top:1.5rem}
`;

export const STYLE = COLOURS + FRAME + TEXT + FORMS + CHANGES_STYLE + CLIENTS_STYLE;
