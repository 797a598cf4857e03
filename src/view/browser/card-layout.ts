import { Graph, layout } from "@dagrejs/dagre";
import type { NonEmpty } from "../../util/lists.ts";
import { sum } from "../../util/numbers.ts";
import type { ViewLink, ViewNode } from "../data.ts";
import { counted, shortened, shortSpeed, widthOf } from "./format.ts";

export const NODE_HEIGHT = 28;
const CARD = { head: 34, padding: 12 };
export const INSIDE_CARD = `translate(${CARD.padding} ${CARD.head})`;
const LONGEST = { node: 21, link: 26 };
const CHIP_GAP = 8;

/** Connections that are drawn as one line, from the end that is in the card's metro. */
export interface Bundle {
  links: NonEmpty<ViewLink>;
  near: ViewNode;
  far: ViewNode;
  hasLabel: boolean;
}

export interface CardContent {
  metro: string;
  bundles: Bundle[];
  /** How many of its connections are in no bundle, for lack of room. */
  leftOut: number;
  unconnected: ViewNode[];
}

export interface NodeBox {
  node: ViewNode;
  label: string;
  /** Its metro, if that is not the card's. */
  elsewhere?: string;
  width: number;
  x: number;
  y: number;
}

function boxOf(node: ViewNode, metro: string): NodeBox {
  const label = shortened(node.name, LONGEST.node);
  const elsewhere = node.metro === metro ? undefined : node.metro && shortened(node.metro, 4);
  return { node, label, elsewhere, width: widthOf(`${label} ${elsewhere ?? ""}`) + 36, x: 0, y: 0 };
}

function labelOf({ links, hasLabel }: Bundle) {
  const size = links.every(({ mbps }) => mbps) ? shortSpeed(sum(links.map(({ mbps = 0 }) => mbps))) : "";
  const name = links.length === 1 ? shortened(links[0].name, LONGEST.link) : counted(links.length, "link");
  return hasLabel ? { name, size, width: widthOf(`${name} ${size}`) + 20 } : undefined;
}

/** The widths of the three columns, which all cards share so that they line up. */
export function columnsOf(cards: CardContent[]) {
  const widest = (widthIn: (bundle: Bundle, metro: string) => number) =>
    Math.max(90, ...cards.flatMap(({ bundles, metro }) => bundles.map((bundle) => widthIn(bundle, metro))));
  const near = widest((bundle, metro) => boxOf(bundle.near, metro).width);
  const label = widest((bundle) => labelOf(bundle)?.width ?? 0);
  const far = widest((bundle, metro) => boxOf(bundle.far, metro).width);
  // Lines that fan out need more room to be told apart.
  const bend = Math.min(cards.length > 1 ? 20 : 150, 8 + 3 * Math.max(...cards.map(({ bundles }) => bundles.length)));
  return { near, label, far, bend, width: near + label + far + 2 * bend };
}

const curve = (fromX: number, fromY: number, toX: number, toY: number) =>
  `C${(fromX + toX) / 2} ${fromY} ${(fromX + toX) / 2} ${toY} ${toX} ${toY}`;

export type MetroCard = ReturnType<typeof cardOf>;
export type EdgeLine = MetroCard["edges"][number];

/** Near ends on the left and far ends on the right, in the order and at the heights that cross the fewest lines. */
export function cardOf({ metro, bundles, leftOut, unconnected }: CardContent, columns: ReturnType<typeof columnsOf>) {
  const graph = new Graph({ multigraph: true }).setGraph({ rankdir: "LR", nodesep: 8, edgesep: 2 });
  const slots = new Map<string, { node: ViewNode; side: "near" | "far"; y: number }>();
  function slotOf(node: ViewNode, side: "near" | "far") {
    const key = `${side} ${node.id}`;
    const slot = slots.get(key) ?? { node, side, width: 1, height: NODE_HEIGHT, y: 0 };
    slots.set(key, slot);
    graph.setNode(key, slot);
    return { key, slot };
  }
  const lines = bundles.map((bundle, index) => {
    const [near, far] = [slotOf(bundle.near, "near"), slotOf(bundle.far, "far")];
    const room = { width: Number(bundle.hasLabel), height: bundle.hasLabel ? 22 : 0, labelpos: "c" as const, y: 0 };
    graph.setEdge(near.key, far.key, room, String(index));
    return { bundle, near: near.slot, far: far.slot, room };
  });
  if (lines.length) layout(graph);

  const [left, right] = [columns.near, columns.width - columns.far];
  const [labelLeft, labelRight] = [left + columns.bend, right - columns.bend];
  const edges = lines.map(({ bundle, near, far, room }) => {
    const label = labelOf(bundle);
    const y = label ? room.y : (near.y + far.y) / 2;
    const way = label
      ? `${curve(left, near.y, labelLeft, y)}H${labelRight}${curve(labelRight, y, right, far.y)}`
      : curve(left, near.y, right, far.y);
    return { links: bundle.links, label, x: (left + right) / 2, y, path: `M${left} ${near.y}${way}` };
  });
  const nodes = [...slots.values()].map(({ node, side, y }): NodeBox => {
    const width = columns[side];
    return { ...boxOf(node, metro), width, x: (side === "near" ? 0 : right) + width / 2, y };
  });

  // What has no connection goes in rows underneath.
  let [x, bottom] = [columns.width, lines.length ? (graph.graph().height ?? 0) : -CHIP_GAP];
  for (const box of unconnected.map((node) => boxOf(node, metro))) {
    if (x + box.width > columns.width) [x, bottom] = [0, bottom + CHIP_GAP + NODE_HEIGHT];
    nodes.push({ ...box, x: x + box.width / 2, y: bottom - NODE_HEIGHT / 2 });
    x += box.width + CHIP_GAP;
  }
  const connections = sum(bundles.map(({ links }) => links.length));
  const size = { width: columns.width + 2 * CARD.padding, height: bottom + CARD.head + CARD.padding };
  return { metro, connections, leftOut, nodes, edges, x: 0, y: 0, ...size };
}
