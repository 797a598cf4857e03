import { type ZoomTransform, zoomIdentity } from "d3-zoom";
import { useContext, useMemo } from "preact/hooks";
import { sum } from "../../util/numbers.ts";
import { ViewContext } from "./context.ts";
import type { Drawn, Subset } from "./estate-index.ts";
import { counted, number, shortened, speed } from "./format.ts";
import { summaryOf, toneOfAll, tonesIn } from "./lens.ts";
import { Icon, Mark, Shape } from "./marks.tsx";
import type { BoxSize } from "./use-size.ts";
import { HUB, type MetroSpot, placeMetros, type WorldRoute, worldOf } from "./world-layout.ts";
import { Zoomable } from "./zoomable.tsx";

type Point = { x: number; y: number };
const mbpsOf = (items: Drawn[]) => sum(items.map(({ mbps = 0 }) => mbps));

function WorstMark({ items, x, y }: Point & { items: Drawn[] }) {
  const [worst] = tonesIn(items, useContext(ViewContext).lens);
  return <Mark x={x} y={y} tone={worst?.state} count={worst?.count} />;
}

function Metro({ metro, links, members, radius, x, y, hasName }: MetroSpot & Point & { hasName: boolean }) {
  const { lens, go } = useContext(ViewContext);
  // One fault among hundreds must still be seen, so no part of the ring is thinner than a twentieth.
  const shares = tonesIn(members, lens).map(({ state, count }) => ({
    state,
    share: Math.max(count, members.length / 20),
  }));
  const total = sum(shares.map(({ share }) => share));
  const label = `${metro.name ?? metro.code}: ${counted(links.length, "connection")}. With its ports and routers, ${summaryOf(members, lens)}`;
  return (
    <Shape label={label} classes={["metro"]} at={{ x, y }} onClick={() => go({ metro: metro.code })}>
      <circle class="disc" r={radius + 2} />
      {shares.map(({ state, share }, index) => (
        <circle
          key={state}
          class={`ring ${state}`}
          r={radius - 1}
          pathLength={total}
          stroke-dasharray={`${share} ${total}`}
          stroke-dashoffset={-sum(shares.slice(0, index).map((earlier) => earlier.share))}
        />
      ))}
      <text class="code" y={radius > 19 ? -5 : 0}>
        {shortened(metro.code, 4)}
      </text>
      {radius > 19 && (
        <text class="count" y={9}>
          {number(links.length)}
        </text>
      )}
      {hasName && (
        <text class="place" y={radius + 12}>
          {shortened(metro.name ?? "", 16)}
        </text>
      )}
    </Shape>
  );
}

function Route({ route, from, to, width }: { route: WorldRoute; from: Point; to: Point; width: number }) {
  const { lens, select, selected } = useContext(ViewContext);
  const { links, isToHub } = route;
  const [middleX, middleY] = [(from.x + to.x) / 2, (from.y + to.y) / 2];
  const bend = 0.22 * Math.sign(to.x - from.x);
  const path = isToHub
    ? `M${from.x} ${from.y}C${from.x} ${middleY} ${to.x} ${middleY} ${to.x} ${to.y + (Math.sign(from.y - to.y) * HUB.height) / 2}`
    : `M${from.x} ${from.y}Q${middleX + (to.y - from.y) * bend} ${middleY - (to.x - from.x) * bend} ${to.x} ${to.y}`;
  const label = `${route.from} to ${route.to}: ${counted(links.length, "connection")}, ${speed(mbpsOf(links))}. ${summaryOf(links, lens)}`;
  const isSelected = links.length === selected.length && links.every(({ id }, index) => id === selected[index]);
  const classes = ["edge", toneOfAll(links, lens), isToHub && "spoke", isSelected && "selected"];
  return (
    <Shape label={label} classes={classes} onClick={() => select(links)}>
      <path class="reach" d={path} />
      <path class="line" d={path} stroke-width={width} />
    </Shape>
  );
}

/** Metros in their places, the connections between them, and the providers and networks that they reach. */
export function World({ subset, size }: { subset: Subset; size: BoxSize }) {
  const { estate, lens, go } = useContext(ViewContext);
  const world = useMemo(() => worldOf(estate, subset, size), [estate, subset, size]);
  const widest = Math.max(1, ...world.routes.map(({ links }) => mbpsOf(links)));

  function draw(transform: ZoomTransform) {
    const metros = placeMetros(world, transform);
    // The hubs stay where they are, so a line to one from a metro that is out of sight would only be clutter.
    const isInSight = ({ x, y }: Point) => x > 0 && x < size.width && y > 0 && y < size.height;
    const routes = world.routes.flatMap((route) => {
      const from = metros.find(({ metro }) => metro.code === route.from);
      const to = route.isToHub
        ? world.hubs.find(({ node }) => node.name === route.to)
        : metros.find(({ metro }) => metro.code === route.to);
      const width = 1 + (route.isToHub ? 1.5 : 4) * Math.sqrt(mbpsOf(route.links) / widest);
      return from && to && (!route.isToHub || isInSight(from))
        ? { route, from, to, width, isUp: toneOfAll(route.links, lens) === "up" }
        : [];
    });
    return (
      <>
        <path class="land" d={world.land} transform={transform.toString()} />
        {metros.map(
          ({ metro, point, x, y, homeX, homeY }) =>
            point && <path key={metro.code} class="tether" d={`M${x} ${y}L${homeX} ${homeY}m-2 0a2 2 0 1 0 0-.1`} />,
        )}
        {routes
          .sort((a, b) => Number(b.isUp) - Number(a.isUp))
          .map((each) => (
            <Route key={`${each.route.from} ${each.route.to}`} {...each} />
          ))}
        {metros.map((spot) => (
          <Metro key={spot.metro.code} {...spot} hasName={world.hasNames} />
        ))}
        {metros.map(({ metro, members, radius, x, y }) => (
          <WorstMark key={metro.code} items={members} x={x + radius * 0.7} y={y - radius} />
        ))}
        {world.hubs.map(({ node, label, links, width, x, y }) => (
          <Shape
            key={node.name}
            label={`${node.name}: ${counted(links.length, "connection")}. ${summaryOf(links, lens)}`}
            classes={["node", node.kind]}
            at={{ x, y }}
            onClick={() => go({ hub: node.name })}
          >
            <rect x={-width / 2} y={-HUB.height / 2} width={width} height={HUB.height} rx={HUB.height / 2} />
            <Icon kind={node.kind} x={11 - width / 2} />
            <text class="name" x={30 - width / 2}>
              {label}
            </text>
            <text class="count last" x={width / 2 - 11}>
              {number(links.length)}
            </text>
            <WorstMark items={links} x={width / 2 - 8} y={-HUB.height / 2} />
          </Shape>
        ))}
      </>
    );
  }
  return (
    <>
      <Zoomable label="World map" home={zoomIdentity} scales={[0.6, 16]}>
        {draw}
      </Zoomable>
      {world.hubsLeftOut > 0 && <p class="left-out">+ {counted(world.hubsLeftOut, "provider")}</p>}
    </>
  );
}
