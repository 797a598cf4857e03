import type { Connection } from "../resources/connections/model.ts";
import type { Port } from "../resources/ports/model.ts";
import type { Refresh } from "../resources/probes/model.ts";
import type { RouteFilter } from "../resources/route-policies/model.ts";
import type { Router, RouterPackage } from "../resources/routers/model.ts";
import type { Route } from "../resources/routes/model.ts";
import type { BgpSession } from "../resources/routing-protocols/model.ts";
import type { AlertRule } from "../resources/streams/alert-rules.ts";
import { groupBy, type NonEmpty } from "../util/lists.ts";
import { routerUuidOf } from "./links.ts";
import type { Usage } from "./traffic.ts";

export interface Unread {
  /** What could not be read, such as `BGP sessions`. */
  unread: string;
}
export type Read<T> = T | Unread;

export const isUnread = (value: unknown): value is Unread =>
  typeof value === "object" && value !== null && "unread" in value;

export const ifRead = <T>(value: Read<T> | undefined): T | undefined => (isUnread(value) ? undefined : value);

/** One of Fabric's route tables. Each route's `text` is in its standard spelling, so that texts can be compared. */
export interface RouteSnapshot {
  routes: Route[];
  /** Absent if the table is empty and no refresh of it is on record. */
  takenAt?: number;
}

export interface LegSession extends Pick<BgpSession, "family" | "state" | "since" | "asn" | "asOverride"> {
  /** An alteration has started it, so nobody has seen it come up. */
  started?: "created" | "enabled";
}

export interface AttachedPolicy {
  uuid: string;
  direction?: string;
}

/** One connection of a service. */
export interface Leg {
  connection: Connection;
  /** An alteration has added it. */
  planned?: boolean;
  failed?: "surely" | "possibly";
  /** An earlier step has interrupted it, and nothing that Fabric shows will tell when it carries traffic again. */
  unconfirmed?: boolean;
  sessions?: Read<LegSession[]>;
  received?: Read<RouteSnapshot>;
  advertised?: Read<RouteSnapshot>;
  filters?: Read<AttachedPolicy[]>;
  aggregations?: Read<AttachedPolicy[]>;
  /** Where the snapshots and the configuration disagree, by prefix. Nothing is certain of these routes. */
  doubts?: { notInstalled: Set<string>; notAdvertised: Set<string>; unexplained: Route[] };
  /** It has no `usage` if Fabric has no samples. */
  traffic?: Read<{ usage?: Usage }>;
  /** The rules of the streams that it is on. */
  alertRules?: Read<AlertRule[]>;
}

export interface RouterState {
  /** As its connections give it. */
  name?: string;
  router?: Read<Router>;
  limits?: Read<RouterPackage["maxRoutes"]>;
  table?: Read<RouteSnapshot>;
  refreshes?: Read<Refresh[]>;
  /** Present if its connections could not all be listed. */
  members?: Unread;
}

/** Every map is by uuid. */
export interface NetworkState {
  /** Fabric's time when it was read. */
  now: number;
  /** A project list is in force, so a service may have legs that cannot be seen. */
  hasProjectList?: boolean;
  legs: Map<string, Leg>;
  /** The connections that a change names and that could not be read. */
  unreadLegs: Set<string>;
  /** The redundancy groups whose connections could not be listed. */
  unreadGroups: Set<string>;
  ports: Map<string, Read<Port>>;
  routers: Map<string, RouterState>;
  /** Filters and aggregations, which have the same parts. */
  policies: Map<string, Read<RouteFilter>>;
}

/** Only Fabric's redundancy group says which connections back each other up, and never a name. */
export const serviceIdOf = ({ connection }: Leg) => connection.redundancyGroup ?? connection.uuid;

/** The legs of each service, primary first. */
export function servicesIn({ legs }: NetworkState): Map<string, NonEmpty<Leg>> {
  const isSecondary = ({ connection }: Leg) => Number(connection.redundancyPriority === "SECONDARY");
  return groupBy(
    [...legs.values()].sort((a, b) => isSecondary(a) - isSecondary(b)),
    serviceIdOf,
  );
}

/** The legs on each router. Those on none are under "". */
export const membersIn = ({ legs }: NetworkState) =>
  groupBy(legs.values(), ({ connection }) => routerUuidOf(connection) ?? "");

export const routerOf = ({ routers }: NetworkState, { connection }: Leg) => routers.get(routerUuidOf(connection) ?? "");

export const attachedTo = ({ filters, aggregations }: Leg) => [
  ...(ifRead(filters) ?? []),
  ...(ifRead(aggregations) ?? []),
];
