import { endName, routerEnd } from "../resources/connections/model.ts";
import type { Route } from "../resources/routes/model.ts";
import { quoted } from "../util/escape.ts";
import type { NonEmpty } from "../util/lists.ts";
import { type Impact, type ImpactKind, impactOf } from "./impact.ts";
import type { Certainty } from "./leg-status.ts";
import { endsOf } from "./links.ts";
import { type LegRoutes, RouteFlow } from "./route-flow.ts";
import { ifRead, type Leg, membersIn, type NetworkState, servicesIn } from "./state.ts";

/** The network at one moment. */
export interface Moment {
  network: NetworkState;
  services: Map<string, NonEmpty<Leg>>;
  flow: Record<Certainty, RouteFlow>;
}

export function momentOf(network: NetworkState): Moment {
  const [services, members] = [servicesIn(network), membersIn(network)];
  const flowAt = (certainty: Certainty) => new RouteFlow(network, certainty, services, members);
  return { network, services, flow: { sure: flowAt("sure"), possible: flowAt("possible") } };
}

/** The routes that are compared before and after a step. They include each that it can take away, and all that cover those. */
export type RoutesAtStake = Record<"before" | "after", Record<Certainty, LegRoutes>>;

/** One service before and after a step. A service that the step creates has no legs before. */
export interface ServiceChange {
  before: Moment & { legs: Leg[] };
  after: Moment & { legs: NonEmpty<Leg> };
  atStake: RoutesAtStake;
  /** For an interruption, how it ends. */
  until?: string;
}

export const nameOf = ({ connection }: Leg) => connection.name ?? connection.uuid;

export const namesOf = (legs: Leg[]) => legs.map((leg) => quoted(nameOf(leg))).join(" and ");

/** What is at the other end from the router, or from the A side. */
export function peerOf({ connection }: Leg): string {
  const near = routerEnd(connection) ?? connection.a;
  const far = endsOf(connection).find((end) => end !== near) ?? connection.z;
  return quoted(endName(far) ?? "the peer");
}

export const routerNameOf = ({ routers }: NetworkState, uuid: string) =>
  ifRead(routers.get(uuid)?.router)?.name ?? routers.get(uuid)?.name ?? uuid;

const MOST_PREFIXES = 5;

const BY_NUMBER = new Intl.Collator("en", { numeric: true });

export function prefixesOf(routes: Route[], most = MOST_PREFIXES): string {
  const texts = routes.map(({ text }) => text).sort(BY_NUMBER.compare);
  return texts.slice(0, most).join(", ") + (texts.length > most ? ` and ${texts.length - most} more` : "");
}

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const mbps = (value: number) => `${Math.round(value).toLocaleString("en")} Mbps`;

/** An impact on a service. Nothing is a certain outage while a leg of it may have gone unlisted. */
export function onService(change: ServiceChange, kind: ImpactKind, risk: Impact["risk"], text: string): Impact {
  const { legs, network } = change.after;
  const mayHaveMore = risk === "outage" && network.unreadGroups.has(legs[0].connection.redundancyGroup ?? "");
  const sentences = [
    text,
    change.until && `This lasts until ${change.until}.`,
    mayHaveMore && "It may have another leg.",
  ];
  return impactOf(kind, mayHaveMore ? "unknown" : risk, nameOf(legs[0]), sentences.filter(Boolean).join(" "));
}
