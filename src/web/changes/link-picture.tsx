// The links that a change concerns, drawn before and after it.
import { fitted } from "../../broker/approval/line-width.ts";
import { counted, mbps } from "../../network/comparison.ts";
import { type LinkChange, type LinkFacts, RISKS } from "../../network/impact.ts";
import { visible } from "../../util/escape.ts";
import { Foreign, type Tone } from "../layout.tsx";
import { Card } from "./parts.tsx";
import { RISK_WORDS } from "./words.ts";

const MOST_DRAWN = 4;
// In the drawing's own units, which are about a pixel on a phone.
const [WIDTH, ROW, BOX, GAP, LINE] = [340, 42, 84, 4, 12];
const BETWEEN = WIDTH - 2 * (BOX + GAP);
const [BOX_COLUMNS, LINK_COLUMNS] = [13, 28];
const LONGEST_STATE_BESIDE_SIZE = 22;

interface DrawnLink extends LinkFacts {
  label: string;
  tone: Tone;
}

/** Routes are named only in a direction in which the change moves them. */
function routeWords({ before, after }: LinkChange, { routes, state }: LinkFacts): string[] {
  if (!routes || state === "down") return [];
  const moves = (way: "received" | "sent") => before?.routes?.[way] !== after.routes?.[way];
  const ways = [moves("received") && [routes.received, "in"], moves("sent") && [routes.sent, "out"]] as const;
  return ways.flatMap((way) => (way ? `${counted(Number(way[0]), "route")} ${way[1]}` : []));
}

function labelOf(link: LinkChange, facts: LinkFacts): string {
  const states = { up: [], planned: ["new"], unknown: ["state unknown"], impaired: ["partly down"] };
  const state = facts.state === "down" ? [facts.cause ?? "down"] : states[facts.state];
  const pause = facts === link.after && link.interrupted ? ["interrupted"] : [];
  const routes = routeWords(link, facts);
  const isSameSize = link.before?.mbps === link.after.mbps;
  const isCrowded = routes.length > 1 || state.join().length > LONGEST_STATE_BESIDE_SIZE;
  const size = facts.mbps === undefined || (isSameSize && isCrowded) ? [] : [mbps(facts.mbps)];
  return [...size, ...state, ...pause, ...routes].join(", ");
}

const wordsFor = (link: LinkChange, facts: LinkFacts | undefined) =>
  facts ? `${facts.ends.join(" to ")}: ${labelOf(link, facts)}` : "does not exist";

const isChanged = (link: LinkChange) =>
  wordsFor(link, link.before) !== wordsFor(link, link.after) || link.before?.name !== link.after.name;

function drawnAfter(link: LinkChange): DrawnLink {
  const harmless = link.before ? "info" : "success";
  const tone = link.risk === "none" ? harmless : RISK_WORDS[link.risk].tone;
  return { ...link.after, label: labelOf(link, link.after), tone: isChanged(link) ? tone : "neutral" };
}

/** Text that is too long loses its middle, since its end is often what tells it from its partner. */
const cut = (text: string, columns: number) =>
  fitted(`"${visible(text).replaceAll('"', "”")}"`, columns + 2).slice(1, -1);

/** A name on at most three lines, broken after a space or a dash where it has one. */
function boxLines(name: string): string[] {
  const line = new RegExp(`.{1,${BOX_COLUMNS}}$|.{1,${BOX_COLUMNS - 1}}[ _.-]|.{1,${BOX_COLUMNS}}`, "gu");
  const [first = "", second, ...rest] = visible(name).match(line) ?? [];
  return [first, second, rest.join("")].flatMap((text) => (text ? cut(text, BOX_COLUMNS) : []));
}

/** Capitals are wide, so a line of them is squeezed into its room. */
function Text({ text, room, ...attributes }: { text: string; room: number; x: number; y: number; class?: string }) {
  const width = text.trim().length * 5.6 + (text.match(/[A-Zmw]/g)?.length ?? 0) * 2.8;
  return (
    <text {...attributes} {...(width > room && { textLength: room, lengthAdjust: "spacingAndGlyphs" })}>
      {text}
    </text>
  );
}

/** One box for each run of links that share an end. */
function Ends({ names, x }: { names: string[]; x: number }) {
  const boxes = names.map((name, first) => {
    if (names[first - 1] === name) return null;
    const next = names.findIndex((other, index) => index > first && other !== name);
    const [top, height] = [first * ROW + GAP / 2, ((next === -1 ? names.length : next) - first) * ROW - GAP];
    const lines = boxLines(name);
    return (
      <g class="end">
        <rect x={x} y={top} width={BOX} height={height} rx="6" />
        {lines.map((line, index) => (
          <Text
            text={line}
            room={BOX - 2 * GAP}
            x={x + BOX / 2}
            y={top + height / 2 + (index - lines.length / 2 + 0.8) * LINE}
          />
        ))}
      </g>
    );
  });
  return <>{boxes}</>;
}

function Drawing({ caption, links }: { caption: string; links: DrawnLink[] }) {
  const inWords = links.map(({ name, ends, label }) => `${name}, ${ends.join(" to ")}: ${label}`).join(". ");
  return (
    <figure>
      <figcaption>{caption}</figcaption>
      {links.length === 0 ? (
        <p class="empty">Not connected yet</p>
      ) : (
        <svg viewBox={`0 0 ${WIDTH} ${links.length * ROW}`} role="img" aria-label={visible(`${caption}: ${inWords}`)}>
          {links.map(({ name, label, state, tone }, row) => (
            <g class={`link ${state} ${tone}`} transform={`translate(0 ${(row + 0.5) * ROW})`}>
              <path d={`M${BOX} 0H${WIDTH - BOX}`} />
              <Text text={cut(name, LINK_COLUMNS)} room={BETWEEN} x={WIDTH / 2} y={-5} />
              <Text text={cut(label, LINK_COLUMNS + 6)} room={BETWEEN} x={WIDTH / 2} y={14} class="label" />
            </g>
          ))}
          <Ends names={links.map(({ ends }) => ends[0])} x={1} />
          <Ends names={links.map(({ ends }) => ends[1])} x={WIDTH - BOX - 1} />
        </svg>
      )}
    </figure>
  );
}

const UNCHANGED = "Before and after";

function LinkTable({ links }: { links: LinkChange[] }) {
  const differs = links.some(isChanged);
  return (
    <table>
      <thead>
        <tr>
          <th>Link</th>
          {differs && <th>Before</th>}
          <th>{differs ? "After" : UNCHANGED}</th>
        </tr>
      </thead>
      <tbody>
        {links.map((link) => (
          <tr>
            {[link.after.name, ...(differs ? [wordsFor(link, link.before)] : []), wordsFor(link, link.after)].map(
              (text) => (
                <td>
                  <Foreign text={text} />
                </td>
              ),
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** The links at the worst risk come first, and among those the ones that change. They keep their order in the drawing. */
function mostTelling(links: LinkChange[]): LinkChange[] {
  const rank = (link: LinkChange) => (isChanged(link) ? 0 : RISKS.length) + RISKS.indexOf(link.risk);
  const chosen = links.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_DRAWN);
  return links.filter((link) => chosen.includes(link));
}

export function LinkPicture({ links = [], isWaiting }: { links: LinkChange[] | undefined; isWaiting: boolean }) {
  if (links.length === 0) return null;
  const drawn = mostTelling(links);
  const before = drawn.flatMap((link): DrawnLink | [] =>
    link.before ? { ...link.before, label: labelOf(link, link.before), tone: "neutral" } : [],
  );
  const differs = drawn.some(isChanged);
  // The drawing is from the proposal. Under a change that failed or was never sent, "After" would say that it happened.
  const afterCaption = isWaiting ? "After" : "Intended";
  return (
    <Card heading={isWaiting ? "The links" : "The links, when this was proposed"} id="links">
      <div class="pictures">
        {differs && <Drawing caption="Before" links={before} />}
        <Drawing caption={differs ? afterCaption : UNCHANGED} links={drawn.map(drawnAfter)} />
      </div>
      <details>
        <summary>
          {links.length > drawn.length ? `${drawn.length} of ${links.length} are drawn. See them all` : "In words"}
        </summary>
        <LinkTable links={links} />
      </details>
    </Card>
  );
}
