const DARK = `--page:#101318;--card:#191d25;--ink:#e8eaee;--soft:#a3abb9;--line:#303744;
--accent:#8fb0ff;--on-accent:#10141c;--accent-tint:#19243d;--bad:#ff9d95;--bad-tint:#381b1b;--warn:#ecbb5e;
--warn-tint:#322812;--good:#7fd6a0;--good-tint:#142c1f;--plain-tint:#252b36`;

// A tone is a class that sets --tone and --tint. Notes, badges and drawings take their colours from those.
// An MCP host sets data-theme on the estate view, and that wins over the system's choice.
export const COLOURS = `
:root{color-scheme:light dark;--page:#f6f7f9;--card:#fff;--ink:#1a1f29;--soft:#586172;--line:#dce0e7;--edge:#7d8594;
--accent:#1d4fc4;--on-accent:#fff;--accent-tint:#ebf1fe;--bad:#b4231b;--bad-tint:#fdeeec;--warn:#855000;
--warn-tint:#fff5dd;--good:#17693a;--good-tint:#e8f6ed;--plain-tint:#eceef2}
@media(prefers-color-scheme:dark){:root:not([data-theme=light]){${DARK}}}
:root[data-theme=dark]{${DARK}}
:root,.info{--tone:var(--accent);--tint:var(--accent-tint)}
.danger,.error{--tone:var(--bad);--tint:var(--bad-tint)}
.warning{--tone:var(--warn);--tint:var(--warn-tint)}
.success{--tone:var(--good);--tint:var(--good-tint)}
.neutral{--tone:var(--soft);--tint:var(--plain-tint)}
`;
