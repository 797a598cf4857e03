const APPROVAL = `
.approval{max-width:60rem;margin:0 auto}
.approval>form{display:grid;grid-template-columns:minmax(0,2fr) minmax(0,3fr);gap:0 1rem;align-items:start}
.approval .card>h2{font-size:1.15rem}
.approval dl{margin:0;font-size:.875rem}
.approval legend{margin:0;font-size:.9375rem}
.approval fieldset+fieldset{margin-top:1rem}
.approval summary{width:fit-content;color:var(--accent);font-size:.875rem}
.approval .actions{margin-bottom:0}
.choices{margin:.5rem 0;border:1px solid var(--line);border-radius:.5rem;overflow:hidden}
.choices label{display:flex;gap:.6rem;align-items:baseline;padding:.55rem .75rem;cursor:pointer}
.choices label+label{border-top:1px solid var(--line)}
.choices label:has(:checked){background:var(--accent-tint)}
`;

const CLIENTS = `
.card.clients{margin-top:1rem}
ul.card.clients{padding-block:0}
.rows>li.client{display:grid;grid-template-columns:minmax(0,2fr) minmax(0,1fr) minmax(0,1fr) 6rem;gap:.35rem 1.5rem;
align-items:center;padding:.75rem 0}
.rows>.client:first-child{border:0}
.client>div+div{font-size:.875rem}
.client label{cursor:pointer}
.client input{margin:0 .5rem 0 0}
.client p{margin:.2rem 0 0;color:var(--warn);font-size:.8125rem}
.client button{padding-inline:.75rem;color:var(--bad)}
.note form>button{margin-left:.5rem}
`;

const NARROW = `
@media(max-width:52rem){
.approval>form{display:block}
.approval .card:first-of-type{margin-top:0}
.rows>li.client{grid-template-columns:minmax(0,1fr) 5.25rem}
.client>div{grid-column:1}
.client>div+div{grid-column:1/-1}
.client>div+div small{display:inline}
.client>div+div small::before{content:" · "}
.client button{grid-area:1/2;align-self:start}
.client:not(:has(button)) .who{grid-column:1/-1}
.note form>button{display:flex;margin:.5rem 0 0}
}
`;

export const CLIENTS_STYLE = APPROVAL + CLIENTS + NARROW;
