import { numberAt, type Row } from "../json.ts";
import { connections, routerOf } from "../resources/connections.ts";
import { protocolOf } from "../resources/routing-protocols.ts";
import { DAY } from "../state/clock.ts";
import { cycle } from "../state/random.ts";
import type { Base } from "./base.ts";
import { type Builder, metroOf } from "./builder.ts";

/** A primary and its secondary are in different metros, so that they share nothing. */
const SITES = [
  ["DC", "NY"],
  ["SV", "SE"],
  ["LD", "AM"],
  ["FR", "PA"],
  ["DA", "CH"],
  ["SG", "TY"],
];
const BANDWIDTHS = [50, 200, 200, 500, 500, 1000, 1000, 2000];
const WORKLOADS = ["web", "erp", "data", "voice", "backup", "pay", "ci"];
/** Three in ten are on routers. Its length shares no factor with the number of sites. */
const PATTERNS = [
  "aws",
  "routed",
  "azure",
  "backbone",
  "google",
  "routed",
  "aws",
  "oracle",
  "routed",
  "azure",
  "backbone",
  "routed",
  "aws",
] as const;
const PER_PORT = 30;
const PER_ROUTER = 10;

/** Adds `wanted` healthy connections, in redundant pairs, with the ports and routers that they need. */
export function seedFiller(builder: Builder, { profiles, projects }: Base, wanted: number): void {
  const { random, store } = builder.org;
  const inUse = new Map<string, { asset: Row; serial: number }>();
  const assetIn = (kind: "port" | "router", site: number, leg: number): Row => {
    const metro = cycle(cycle(SITES, site), leg);
    const current = inUse.get(kind + metro);
    if (current && numberAt(current.asset, "/connectionsCount") < (kind === "port" ? PER_PORT : PER_ROUTER))
      return current.asset;
    const serial = (current?.serial ?? 10) + 1;
    const asset = builder[kind](
      `${metro.toLowerCase()}-${kind}-${serial}`,
      metro,
      cycle(Object.values(projects), site),
    );
    inUse.set(kind + metro, { asset, serial });
    return asset;
  };

  for (let pair = 0, left = wanted; left > 0; pair++) {
    builder.rewind(Math.round((100 + 200 * random.next()) * DAY));
    const pattern = cycle(PATTERNS, pair);
    const target = pattern === "routed" ? random.choose(["aws", "azure", "google"] as const) : pattern;
    const bandwidth = random.choose(BANDWIDTHS);
    const addLeg = (leg: number, suffix: string, primary?: Row, beside?: Row): Row => {
      // A third leg shares the second's router and AS, so that it advertises what the other two do.
      const asn = beside && numberAt(protocolOf(builder.org, beside, "BGP"), "/customerAsn");
      const from =
        (beside && routerOf(builder.org, beside)) ?? assetIn(pattern === "routed" ? "router" : "port", pair, leg);
      const to =
        target === "backbone"
          ? assetIn("port", pair + 1, leg)
          : profiles[target === "google" && leg > 0 ? "googleZone2" : target];
      const name = [
        metroOf(from),
        target === "backbone" ? metroOf(to) : target,
        cycle(WORKLOADS, pair),
        pair + 1,
        suffix,
      ]
        .join("-")
        .toLowerCase();
      const connection = builder.connect({ name, bandwidth, from, to, primary });
      left--;
      return pattern === "routed" ? builder.route(connection, { asn, bfd: true }) : connection;
    };

    const primary = addLeg(0, "a");
    if (left === 0) break;
    const secondary = addLeg(1, "b", primary);
    // An odd one out would be a single point of failure, so it joins the last pair.
    if (left !== 1) continue;
    const third = addLeg(1, "c", undefined, secondary);
    connections.occupy?.(builder.actor, third, {}, -1);
    store.connections.update(third, { redundancy: secondary.redundancy });
    connections.occupy?.(builder.actor, third, {}, 1);
  }
}
