import { forceCollide, forceSimulation, forceX, forceY } from "d3-force";
import { geoMercator, geoPath } from "d3-geo";
import type { ZoomTransform } from "d3-zoom";
import { feature } from "topojson-client";
import type { Topology } from "topojson-specification";
import atlas from "world-atlas/land-110m.json" with { type: "json" };
import { groupBy } from "../../util/lists.ts";
import { sum } from "../../util/numbers.ts";
import type { ViewLink, ViewMetro, ViewNode } from "../data.ts";
import { type Drawn, type EstateIndex, isHub, type Subset } from "./estate-index.ts";
import { number, shortened, widthOf } from "./format.ts";
import type { BoxSize } from "./use-size.ts";

const LAND = feature(atlas as unknown as Topology, "land");
// Antarctica has no metro, and this projection would make it the largest thing on the map.
const SOUTHERN_EDGE: [number, number] = [0, -58];
// So that an estate in one city is not drawn at the scale of a street.
const LARGEST_SCALE = 900;
export const HUB = { height: 28, gap: 10, band: 46 };

export interface MetroSpot {
  metro: ViewMetro;
  links: ViewLink[];
  /** Its connections, ports and routers. */
  members: Drawn[];
  radius: number;
}

export interface HubSpot {
  node: ViewNode;
  label: string;
  links: ViewLink[];
  width: number;
  x: number;
  y: number;
}

/** The connections between two metros, or between a metro and a hub. */
export interface WorldRoute {
  from: string;
  to: string;
  isToHub: boolean;
  links: ViewLink[];
}

function grouped(links: ViewLink[], keysOf: (link: ViewLink) => string[]): Map<string, ViewLink[]> {
  const pairs = links.flatMap((link) => [...new Set(keysOf(link))].map((key) => ({ key, link })));
  return new Map([...groupBy(pairs, ({ key }) => key)].map(([key, same]) => [key, same.map(({ link }) => link)]));
}

/** The hubs that fit in a row below the map and a row above it. Those with a fault come first, and then the most used. */
function hubsOf(estate: EstateIndex, links: ViewLink[], { width, height }: BoxSize) {
  const nodes = new Map(estate.nodes.filter(isHub).map((node) => [node.name, node]));
  const byName = grouped(links, (link) => estate.endsOf(link).flatMap((end) => (isHub(end) ? end.name : [])));
  const weightOf = (own: ViewLink[]) => own.length + (own.some(({ state }) => state === "fault") ? links.length : 0);
  const rows: HubSpot[][] = [[]];
  const widthOfRow = (row: HubSpot[]) => sum(row.map((hub) => hub.width + HUB.gap)) - HUB.gap;
  for (const [name, own] of [...byName].sort(([, a], [, b]) => weightOf(b) - weightOf(a))) {
    const label = width < 600 ? shortened(name.split(" ")[0] ?? "", 14) : shortened(name, 24);
    const node = nodes.get(name) as ViewNode;
    const hub = { node, label, links: own, width: widthOf(`${label} ${number(own.length)}`) + 46, x: 0, y: 0 };
    const row = rows.find((each) => widthOfRow([...each, hub]) < width - 24);
    if (row) row.push(hub);
    else if (rows.length < (height < 420 ? 1 : 2)) rows.push([hub]);
  }
  rows.forEach((row, index) => {
    const gap = Math.min(HUB.gap + (width - 24 - widthOfRow(row)) / (row.length + 1), 60);
    let left = (width - widthOfRow(row) - (gap - HUB.gap) * (row.length - 1)) / 2;
    for (const hub of row) {
      Object.assign(hub, { x: left + hub.width / 2, y: index ? HUB.band / 2 + 4 : height - HUB.band / 2 });
      left += hub.width + gap;
    }
  });
  const [ceiling, floor] = [rows[1] ? HUB.band : 0, byName.size ? height - HUB.band : height];
  return { hubs: rows.flat(), hubsLeftOut: byName.size - rows.flat().length, ceiling, floor };
}

export function worldOf(estate: EstateIndex, { links, nodes }: Subset, size: BoxSize) {
  const { hubs, hubsLeftOut, ceiling, floor } = hubsOf(estate, links, size);
  const metrosOf = (link: ViewLink) => estate.endsOf(link).flatMap(({ metro }) => metro ?? []);
  const linksIn = grouped(links, metrosOf);
  const nodesIn = groupBy(nodes, ({ metro = "" }) => metro);
  const shown = estate.metros.filter(({ code }) => linksIn.has(code) || nodesIn.has(code));
  const most = Math.max(1, ...[...linksIn.values()].map(({ length }) => length));
  // With many metros or little room, each is smaller.
  const largest = Math.max(
    14,
    Math.min(27, size.width / 28, Math.sqrt((size.width * floor) / (shown.length || 1)) / 6),
  );
  const spots = shown.map((metro): MetroSpot => {
    const own = linksIn.get(metro.code) ?? [];
    const radius = Math.max(14, largest * (0.65 + 0.35 * Math.sqrt(own.length / most)));
    return { metro, links: own, members: [...own, ...(nodesIn.get(metro.code) ?? [])], radius };
  });

  const routes = grouped(links, (link) => {
    const [near, far = near] = metrosOf(link);
    const toHubs = estate.endsOf(link).flatMap((end) => (isHub(end) && near ? [[end.metro ?? near, end.name, 1]] : []));
    return [...(near === far ? [] : [[near, far].sort()]), ...toHubs].map((route) => JSON.stringify(route));
  });

  const coordinates = estate.metros.flatMap(({ at }) => (at ? [at] : []));
  const margin = Math.min(64, size.width / 10);
  const projection = geoMercator();
  if (coordinates.length) {
    const points = { type: "MultiPoint" as const, coordinates };
    projection.fitExtent(
      [
        [margin, ceiling + margin],
        [size.width - margin, floor - margin],
      ],
      points,
    );
    if (!(projection.scale() < LARGEST_SCALE))
      projection
        .scale(LARGEST_SCALE)
        .center(coordinates[0] as [number, number])
        .translate([size.width / 2, floor / 2]);
  }
  const south = projection(SOUTHERN_EDGE)?.[1] ?? size.height;
  projection.clipExtent([
    [-1e5, -1e5],
    [1e5, south],
  ]);
  return {
    land: coordinates.length ? (geoPath(projection)(LAND) ?? "") : "",
    spots: spots.map((spot) => ({ ...spot, point: spot.metro.at && (projection(spot.metro.at) ?? undefined) })),
    routes: [...routes].map(([key, own]): WorldRoute => {
      const [from, to, isToHub] = JSON.parse(key);
      return { from, to, isToHub: Boolean(isToHub), links: own };
    }),
    hubs,
    hubsLeftOut,
    /** Where a metro goes if Fabric gives no coordinates for it. */
    middle: [size.width / 2, floor / 2] as [number, number],
    hasNames: largest > 22,
  };
}

/** Each metro as near its true place as it can be without covering another. Zooming in lets them go home. */
export function placeMetros({ spots, middle, hasNames }: ReturnType<typeof worldOf>, transform: ZoomTransform) {
  const placed = spots.map((spot, index) => {
    const [homeX, homeY] = transform.apply(spot.point ?? middle);
    return { ...spot, homeX, homeY, x: homeX + index / 100, y: homeY };
  });
  type Placed = (typeof placed)[number];
  forceSimulation(placed)
    .force("x", forceX<Placed>(({ homeX }) => homeX).strength(0.25))
    // The world is wide and low, so there is more room above and below.
    .force("y", forceY<Placed>(({ homeY }) => homeY).strength(0.06))
    .force("apart", forceCollide<Placed>(({ radius }) => radius + (hasNames ? 17 : 7)).iterations(2))
    .stop()
    .tick(150);
  return placed;
}
