import { groupBy } from "../../util/lists.ts";
import { sum } from "../../util/numbers.ts";
import { worstFirst } from "../wording.ts";
import { type Bundle, cardOf, columnsOf, type MetroCard } from "./card-layout.ts";
import type { Drawn, EstateIndex, Subset } from "./estate-index.ts";
import type { Lens } from "./lens.ts";
import type { BoxSize } from "./use-size.ts";

/** Up to this many connections are each drawn by name. More are bundled by their ends. */
export const MOST_NAMED = 40;
const MOST_LABELS_IN_CARD = 26;
const MOST_FAULTS_NAMED = 12;
/** Past these a layout takes seconds, and nobody could follow its lines. */
const MOST_LINES = { inAll: 1000, inCard: 200 };
const CARD_GAP = 12;

/** One card for `metro`, or else one for each metro that a connection starts in. The worst comes first. */
export function cardsOf(estate: EstateIndex, subset: Subset, { toneOf }: Lens, metro?: string) {
  const byTone = <Item extends Drawn>(items: Item[]) =>
    worstFirst(items.map((item) => ({ item, state: toneOf(item) }))).map(({ item }) => item);
  const links = byTone(subset.links);
  const troubled = links.filter((link) => ["fault", "warning"].includes(toneOf(link) ?? ""));
  const named = new Set(links.length <= MOST_NAMED ? links : troubled.slice(0, MOST_FAULTS_NAMED));
  const all = [...groupBy(links, (link) => (named.has(link) ? link.id : `${link.a} ${link.z}`)).values()];
  const byMetro = groupBy(all, ([link]) => metro ?? estate.homeOf(link) ?? "");
  const mostLines = Math.min(MOST_LINES.inCard, Math.floor(MOST_LINES.inAll / byMetro.size));

  const ends = new Set(links.flatMap(({ a, z }) => [a, z]));
  const unconnected = byTone(subset.nodes.filter(({ id }) => !ends.has(id)));
  const alone = groupBy(unconnected.slice(0, MOST_NAMED), (node) => node.metro ?? "");

  const contents = [...new Set([...byMetro.keys(), ...alone.keys()])].map((code) => {
    const own = byMetro.get(code) ?? [];
    const bundles = own.slice(0, mostLines).map((bundled): Bundle => {
      const [a, z] = estate.endsOf(bundled[0]);
      const [near, far] = a.metro !== code && z.metro === code ? [z, a] : [a, z];
      return { links: bundled, near, far, hasLabel: named.has(bundled[0]) || own.length <= MOST_LABELS_IN_CARD };
    });
    const leftOut = own.slice(mostLines).flat().length;
    return { metro: code, bundles, leftOut, unconnected: alone.get(code) ?? [] };
  });
  const columns = columnsOf(contents);
  const leftOut = sum(contents.map((content) => content.leftOut)) + unconnected.slice(MOST_NAMED).length;
  return { cards: contents.map((content) => cardOf(content, columns)), leftOut };
}

/** Each card goes under the shortest column. */
function inColumns(cards: MetroCard[], count: number) {
  const heights = new Array<number>(count).fill(0);
  const step = (cards[0]?.width ?? 0) + CARD_GAP;
  const placed = cards.map((card) => {
    const y = Math.min(...heights);
    const column = heights.indexOf(y);
    heights[column] = y + card.height + CARD_GAP;
    return { ...card, x: column * step, y };
  });
  return { cards: placed, width: count * step - CARD_GAP, height: Math.max(...heights) - CARD_GAP };
}

/** The cards in as many columns as lets them be drawn largest. */
export function packed(cards: MetroCard[], frame: BoxSize, leastScale: number) {
  const choices = cards.slice(0, 6).map((_, index) => inColumns(cards, index + 1));
  const scaleOf = ({ width, height }: BoxSize) => Math.min(frame.width / width, frame.height / height);
  // If they cannot all fit, they go on below, and not off to the side.
  const narrowEnough = choices.filter(({ width }, index) => index === 0 || width * leastScale <= frame.width);
  const best = narrowEnough.reduce((most, choice) => (scaleOf(choice) > scaleOf(most) ? choice : most));
  return { ...best, scale: scaleOf(best) };
}
