import { endsOf } from "../../network/links.ts";
import { type Connection, type End, endName } from "../../resources/connections/model.ts";
import { groupBy, type NonEmpty } from "../../util/lists.ts";
import { rounded, sum } from "../../util/numbers.ts";
import { type Edge, type Graph, type Mark, type Node, shortened } from "./mermaid.ts";

// Past these a picture is no longer read at a glance.
const MOST_LINKS_DRAWN = 24;
const MOST_NODES = 45;
const MOST_EDGES = 32;
const MOST_METRO_EDGES = 24;
const MOST_METROS_IN_FULL = 20;
const MOST_LINES = 5;
const LONGEST_PEER = 20;

export interface Fault {
  mark: Mark;
  text: string;
}

export interface Site {
  kind: End["kind"];
  uuid: string;
  name?: string;
  metro?: string;
}

export interface Picture {
  connections: Connection[];
  /** Ports and routers, with or without a connection. */
  sites: Site[];
  /** By the id of a connection, port, router or network. */
  faults: ReadonlyMap<string, Fault>;
}

export interface Drawing extends Graph {
  detail: "connections" | "bundles" | "metros";
  /** The connections that are in no edge and no metro's box. */
  connectionsLeftOut: number;
  sitesLeftOut: number;
}

const SHAPES: Partial<Record<End["kind"], Node["shape"]>> = {
  port: "box",
  router: "hexagon",
  device: "hexagon",
  network: "framed",
};

const speed = (mbps: number) => (mbps < 1000 ? `${mbps}M` : `${rounded(mbps / 1000)}G`);
const speedOf = (connections: Connection[]) => speed(sum(connections.map(({ bandwidthMbps = 0 }) => bandwidthMbps)));
const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** The worst of these faults, and a line that says so. */
function faultSummary({ faults }: Picture, parts: { uuid?: string }[]): { mark?: Mark; lines: string[] } {
  const found = parts.flatMap(({ uuid = "" }) => faults.get(uuid) ?? []);
  const [first] = found;
  if (!first) return { lines: [] };
  const marks = groupBy(found, ({ mark }) => mark);
  const summary = [
    marks.has("fault") && `${marks.get("fault")?.length} faulty`,
    marks.has("waiting") && `${marks.get("waiting")?.length} stuck`,
  ];
  return {
    mark: marks.has("fault") ? "fault" : "waiting",
    lines: [`⚠ ${parts.length === 1 ? first.text : summary.filter(Boolean).join(", ")}`],
  };
}

function edgeOf(picture: Picture, from: string, to: string, bundle: NonEmpty<Connection>, byName: boolean): Edge {
  const [{ name, uuid, bandwidthMbps }] = bundle;
  const { mark, lines } = faultSummary(picture, bundle);
  const title =
    byName && bundle.length === 1
      ? [name ?? uuid, bandwidthMbps && speed(bandwidthMbps)].filter(Boolean).join(" · ")
      : `${counted(bundle.length, "link")} · ${speedOf(bundle)}`;
  const isDotted = bundle.every((one) => one.redundancyPriority === "SECONDARY");
  return { from, to, lines: [title, ...lines], mark, isDotted };
}

// A provider is met in each metro apart, and a network belongs to none.
const metroOf = (end: Site | End) => (end.kind === "network" ? undefined : end.metro);
const keyOf = (end: Site | End) => `${end.uuid ?? end.kind} ${end.kind === "profile" ? end.metro : ""}`;

function nodeOf(picture: Picture, end: Site | End): Node {
  const { mark, lines } = faultSummary(picture, [end]);
  const shape = SHAPES[end.kind] ?? "round";
  return { key: keyOf(end), lines: [endName(end) ?? end.kind, ...lines], shape, group: metroOf(end), mark };
}

function byElement(picture: Picture, detail: "connections" | "bundles"): Drawing {
  const { connections, sites, faults } = picture;
  const ends = connections.flatMap(endsOf);
  const used = new Set(ends.map(keyOf));
  // A port or router with nothing on it is drawn if it is at fault, or if there is little else to draw.
  const unused = sites.filter((site) => !used.has(keyOf(site)));
  const drawn = unused.filter(({ uuid }) => faults.has(uuid) || used.size + unused.length <= MOST_LINKS_DRAWN / 2);
  const known = new Map(sites.map((site) => [keyOf(site), site]));
  const nodes = new Map([...ends, ...drawn].map((end) => [keyOf(end), nodeOf(picture, known.get(keyOf(end)) ?? end)]));
  const bundles = groupBy(connections, ({ uuid, a, z }) =>
    detail === "connections" ? uuid : `${keyOf(a)} ${keyOf(z)}`,
  );
  const edges = [...bundles.values()].map((bundle) =>
    edgeOf(picture, keyOf(bundle[0].a), keyOf(bundle[0].z), bundle, true),
  );
  const sitesLeftOut = unused.length - drawn.length;
  return { detail, layout: "across", nodes: [...nodes.values()], edges, connectionsLeftOut: 0, sitesLeftOut };
}

function metroNode(picture: Picture, metro: string, inside: Connection[], mostLines: number): Node {
  const sites = picture.sites.filter((site) => site.metro === metro);
  const equipment = [...groupBy(sites, ({ kind }) => kind)].map(([kind, { length }]) => counted(length, kind));
  const peers = [...groupBy(inside, ({ z }) => (z.kind === "profile" ? (endName(z) ?? "") : "within the metro"))].sort(
    ([, a], [, b]) => b.length - a.length,
  );
  const named = peers.length > mostLines ? peers.slice(0, mostLines - 1) : peers;
  const others = inside.length - sum(named.map(([, { length }]) => length));
  const { mark, lines } = faultSummary(picture, [...inside, ...sites]);
  const listed = [
    equipment.join(", "),
    ...named.map(([name, { length }]) => `${length} × ${shortened(name, LONGEST_PEER)}`),
    others ? `${others} × ${named.length ? "other" : "local"}` : "",
  ];
  return { key: metro, lines: [`— ${metro} —`, ...listed.filter(Boolean), ...lines], shape: "box", mark };
}

/** Mermaid gives each step along the edges a row, so they are turned to point away from the best connected nodes. */
function pointedAwayFromHubs(edges: Edge[]): Edge[] {
  const links = groupBy(
    edges.flatMap(({ from, to }) => [
      { from, to },
      { from: to, to: from },
    ]),
    ({ from }) => from,
  );
  const order = new Set<string>();
  for (const [hub] of [...links].sort(([, a], [, b]) => b.length - a.length)) {
    order.add(hub);
    for (const reached of order) for (const { to } of links.get(reached) ?? []) order.add(to);
  }
  const places = [...order];
  return edges.map((edge) =>
    places.indexOf(edge.from) < places.indexOf(edge.to) ? edge : { ...edge, from: edge.to, to: edge.from },
  );
}

/** One box a metro, which lists what stays inside it. Only what leaves a metro is an edge. */
function byMetro(picture: Picture): Drawing {
  const placeOf = (end: End) => metroOf(end) ?? keyOf(end);
  const routeOf = (connection: Connection) => [...new Set(endsOf(connection).map(placeOf))].sort().join();
  const routes = groupBy(picture.connections, routeOf);
  const faultsIn = (bundle: Connection[]) => bundle.filter(({ uuid }) => picture.faults.has(uuid)).length;
  const bundles = [...routes.values()]
    .filter(([{ a, z }]) => placeOf(a) !== placeOf(z))
    .sort((a, b) => faultsIn(b) - faultsIn(a) || b.length - a.length);
  const drawn = bundles.slice(0, MOST_METRO_EDGES);

  const ends = [...routes.values()]
    .filter((bundle) => !bundles.includes(bundle) || drawn.includes(bundle))
    .flatMap(([first]) => endsOf(first));
  const metros = new Set([...ends, ...picture.sites].flatMap((end) => metroOf(end) ?? []));
  const mostLines = metros.size > MOST_METROS_IN_FULL ? 1 : MOST_LINES;
  const outside = new Map(ends.filter((end) => !metroOf(end)).map((end) => [keyOf(end), nodeOf(picture, end)]));
  return {
    detail: "metros",
    layout: "down",
    nodes: [
      ...[...metros].map((metro) => metroNode(picture, metro, routes.get(metro) ?? [], mostLines)),
      ...outside.values(),
    ],
    edges: pointedAwayFromHubs(
      drawn.map((bundle) => edgeOf(picture, placeOf(bundle[0].a), placeOf(bundle[0].z), bundle, false)),
    ),
    connectionsLeftOut: sum(bundles.slice(MOST_METRO_EDGES).map(({ length }) => length)),
    sitesLeftOut: picture.sites.filter(({ metro }) => !metro).length,
  };
}

/** The most detailed drawing that stays readable. */
export function drawingOf(picture: Picture): Drawing {
  const drawing = byElement(picture, picture.connections.length <= MOST_LINKS_DRAWN ? "connections" : "bundles");
  return drawing.edges.length <= MOST_EDGES && drawing.nodes.length <= MOST_NODES ? drawing : byMetro(picture);
}
