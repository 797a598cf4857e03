import { zoomIdentity } from "d3-zoom";
import { useContext, useMemo } from "preact/hooks";
import { type EdgeLine, INSIDE_CARD, type MetroCard, NODE_HEIGHT, type NodeBox } from "./card-layout.ts";
import { ViewContext } from "./context.ts";
import { cardsOf, packed } from "./diagram-layout.ts";
import type { Subset } from "./estate-index.ts";
import { counted, number, shortened } from "./format.ts";
import { SIGNS, summaryOf, toneOfAll } from "./lens.ts";
import { Icon, Mark, Shape } from "./marks.tsx";
import type { BoxSize } from "./use-size.ts";
import { Zoomable } from "./zoomable.tsx";

const MARGIN = 14;
/** Below this the labels cannot be read, so the rest is panned to. */
const LEAST_SCALE = 0.78;

function Box({ node, label, elsewhere, width, x, y }: NodeBox) {
  const { lens, select, selected } = useContext(ViewContext);
  const tone = lens.toneOf(node);
  const words = [`${node.name}, ${node.kind}`, node.metro && `in ${node.metro}`, lens.statusOf(node)];
  return (
    <Shape
      label={words.filter(Boolean).join(", ")}
      classes={["node", node.kind, tone, selected.includes(node.id) && "selected"]}
      at={{ x, y }}
      onClick={() => select([node])}
    >
      <rect
        x={-width / 2}
        y={-NODE_HEIGHT / 2}
        width={width}
        height={NODE_HEIGHT}
        rx={node.kind === "provider" ? 14 : 6}
      />
      <Icon kind={node.kind} x={8 - width / 2} />
      <text class="name" x={27 - width / 2}>
        {label}
      </text>
      {elsewhere && (
        <text class="count last" x={width / 2 - 8}>
          {elsewhere}
        </text>
      )}
      <Mark x={width / 2 - 3} y={-NODE_HEIGHT / 2} tone={tone} />
    </Shape>
  );
}

function Line({ links, label, path, x, y }: EdgeLine) {
  const { estate, lens, select, selected } = useContext(ViewContext);
  const [link] = links;
  const tone = toneOfAll(links, lens);
  const sign = tone && SIGNS[tone];
  const ends = estate
    .endsOf(link)
    .map(({ name }) => name)
    .join(" to ");
  const words =
    links.length === 1
      ? `${link.name}, ${ends}, ${lens.statusOf(link)}`
      : `${counted(links.length, "connection")}, ${ends}, ${summaryOf(links, lens)}`;
  const isSelected = links.some(({ id }) => selected.includes(id));
  const width = label?.width ?? 0;
  const isNear = selected.includes(link.a) || selected.includes(link.z);
  return (
    <Shape
      label={words}
      classes={["edge", tone, isSelected && "selected", isNear && "near"]}
      onClick={() => select(links)}
    >
      <path class="reach" d={path} />
      <path class="line" d={path} stroke-width={Math.min(5, 1 + Math.sqrt(links.length) / 2)} />
      {label && (
        <g class="label" transform={`translate(${x} ${y})`}>
          <rect x={-width / 2} y={-9} width={width} height={18} rx={9} />
          <text class="name" x={(sign ? 18 : 9) - width / 2}>
            {label.name}
          </text>
          <text class="count last" x={width / 2 - (sign ? 4 : 9)}>
            {label.size}
          </text>
        </g>
      )}
      <Mark x={label ? x - width / 2 + 7 : x} y={y} tone={tone} />
    </Shape>
  );
}

function Card({ metro, connections, leftOut, nodes, edges, x, y, width, height }: MetroCard) {
  const { name = metro || "Not in one metro" } = useContext(ViewContext).estate.metroOf(metro) ?? {};
  return (
    <g class="card" transform={`translate(${x} ${y})`}>
      <rect width={width} height={height} rx={10} />
      <text class="title" x={12} y={17}>
        {shortened(name === metro || !metro ? name : `${metro} · ${name}`, 24)}
      </text>
      <text class="count last" x={width - 12} y={17}>
        {leftOut > 0 && `${number(connections)} of `}
        {connections ? counted(connections + leftOut, "link") : "no links"}
      </text>
      <g transform={INSIDE_CARD}>
        {edges
          .toSorted((a, b) => Number(Boolean(a.label)) - Number(Boolean(b.label)))
          .map((edge) => (
            <Line key={edge.links[0].id} {...edge} />
          ))}
        {nodes.map((box) => (
          <Box {...box} key={`${box.x} ${box.y}`} />
        ))}
      </g>
    </g>
  );
}

/** Ports, routers and providers with the connections between them, a card for each metro. */
export function Diagram({ subset, metro, size }: { subset: Subset; metro?: string; size: BoxSize }) {
  const { estate, lens } = useContext(ViewContext);
  const { cards, leftOut } = useMemo(() => cardsOf(estate, subset, lens, metro), [estate, subset, lens, metro]);
  const frame = { width: size.width - 2 * MARGIN, height: size.height - 2 * MARGIN };
  const sheet = useMemo(() => (cards.length ? packed(cards, frame, LEAST_SCALE) : undefined), [cards, size]);
  // Made once, so that panning moves the drawing and does not draw it again.
  const drawing = useMemo(() => sheet?.cards.map((card) => <Card key={card.metro} {...card} />), [sheet]);
  if (!sheet) return <p class="empty">Nothing to draw.</p>;

  const scale = Math.min(1.25, sheet.scale < LEAST_SCALE ? Math.min(0.9, frame.width / sheet.width) : sheet.scale);
  const inset = (room: number, needed: number) => MARGIN + Math.max(0, (room - needed * scale) / 2);
  const home = zoomIdentity.translate(inset(frame.width, sheet.width), inset(frame.height, sheet.height)).scale(scale);
  return (
    <>
      <Zoomable label="Diagram" home={home} scales={[Math.min(scale, sheet.scale) / 1.5, 4]}>
        {(transform) => <g transform={transform.toString()}>{drawing}</g>}
      </Zoomable>
      {leftOut > 0 && <p class="left-out">{number(leftOut)} not drawn</p>}
    </>
  );
}
