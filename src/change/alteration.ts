// How a change alters the network. It is plain JSON with no secret, because it is stored with its step. Ids are in lower
// case, and what an earlier step of a plan will make goes by its stand-in id.
import type { Family } from "../util/prefixes.ts";

/** With its redundancy group and its router, what lies around a connection can be read without waiting for it. */
export interface ConnectionRef {
  uuid: string;
  group?: string;
  router?: string;
}

export interface PolicyRef {
  kind: "filter" | "aggregation";
  uuid: string;
}

/** What a connection will end on. A service token's id is left out. */
export interface PlannedEnd {
  kind: "port" | "router" | "device" | "profile" | "network" | "interconnect" | "token";
  uuid?: string;
}

export interface PlannedAlertRule {
  enabled: boolean;
  metrics: string[];
  resources: string[];
  method: string | undefined;
  firesBelow: boolean;
  thresholds: { level: string; value: number }[];
  inPercent: boolean;
}

export type Alteration =
  | {
      kind: "add_connection";
      name: string;
      type: string;
      bandwidthMbps?: number;
      group?: string;
      priority?: string;
      a: PlannedEnd;
      z: PlannedEnd;
    }
  | { kind: "add_router"; name: string }
  | { kind: "rename"; connection: ConnectionRef; name: string }
  /** With `streams`, those that it is on, their alert rules can be read at once. */
  | { kind: "resize"; connection: ConnectionRef; fromMbps?: number; toMbps: number; streams?: string[] }
  | { kind: "move"; connection: ConnectionRef; a: PlannedEnd }
  /** It stops and comes back. With `family`, only that BGP session does. `until` ends a sentence: "until …". */
  | { kind: "interrupt"; connection: ConnectionRef; family?: Family; until: string }
  /** What it depends on has failed, or with `possibly`, something that it may depend on. */
  | { kind: "fail"; connection: ConnectionRef; possibly?: boolean }
  /** Sets one BGP session, and creates it if there is none. */
  | { kind: "session"; connection: ConnectionRef; family: Family; enabled: boolean; asn?: number; asOverride?: boolean }
  | { kind: "add_policy"; family: Family }
  | { kind: "attach"; connection: ConnectionRef; policy: PolicyRef; direction?: string }
  | { kind: "detach"; connection: ConnectionRef; policy: PolicyRef }
  /** Adds a rule to a policy that these connections share, or `replaces` the rule with that id. */
  | { kind: "rule"; connections: ConnectionRef[]; policy: PolicyRef; replaces?: string; prefix: string; exact: boolean }
  /** It can cut traffic that the network value does not hold. `why` is a whole sentence. */
  | { kind: "unchecked"; service: string; why: string }
  /** Limits that are not `lower` cannot cost a route, so nothing is read for them. */
  | { kind: "route_limits"; router: string; limits: Record<Family, number | undefined>; lower: boolean }
  /** Adds an alert rule, or `replaces` the one with that id. */
  | { kind: "alert_rule"; replaces?: string; rule: PlannedAlertRule };
