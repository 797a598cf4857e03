// Route filters and route aggregations work alike: a policy has rules, and is attached to connections.
import type * as Reply from "../../fabric/generated/replies.ts";
import { asNumber, asText } from "../../fabric/reply.ts";
import { phaseOf } from "../../fabric/status.ts";
import { type Item, itemOf } from "../../query/item.ts";
import { type Family, longestMatch, type Prefix, parsePrefix } from "../../util/prefixes.ts";

export interface RoutePolicy extends Item {
  family: Family;
  /** Fabric's own count, which includes connections that the project list hides. */
  connectionCount?: number;
  /** Of a filter: whether a route that no rule matches passes. */
  permitsUnmatched: boolean;
}

export interface PolicyRule extends Item {
  /** The prefix as Fabric has it. */
  text: string;
  /** Absent if the text is no prefix. Such a rule matches nothing. */
  prefix?: Prefix;
  /** Of a filter's rule: whether it matches its own prefix alone, and none of the longer ones inside it. */
  exact: boolean;
  permits: boolean;
}

export interface RouteFilter extends RoutePolicy {
  rules: PolicyRule[];
}

export type FiltersByDirection = Record<"inbound" | "outbound", RouteFilter[]>;

/** A policy on one connection. Its `uuid` is the policy's. */
export interface PolicyAttachment extends Item {
  family: Family;
  /** INBOUND or OUTBOUND. An aggregation has none, and acts on what is advertised. */
  direction?: string;
}

/** A prefix that an aggregation advertises in place of the longer ones inside it. */
export interface Aggregate {
  aggregationUuid: string;
  text: string;
  prefix: Prefix;
}

const familyOf = (type: Reply.Scalar | undefined): Family => (/IPv6/i.test(asText(type) ?? "") ? 6 : 4);
const denies = (action: string | undefined) => action?.toUpperCase() === "DENY";

/** Left unsaid, a route that no rule matches is denied. */
export function policyOf(row: Reply.RouteFiltersData): RoutePolicy {
  return Object.assign(itemOf(row), {
    family: familyOf(row.type),
    connectionCount: asNumber(row.connectionsCount),
    permitsUnmatched: !denies(asText(row.notMatchedRuleAction) ?? "DENY"),
  });
}

/** Reads a rule, or the body of a request that makes one. Left unsaid, a rule permits, and matches `orlonger`. */
export function ruleOf(row: Reply.RouteFilterRulesData): PolicyRule {
  const text = asText(row.prefix) ?? "";
  return Object.assign(itemOf(row), {
    text,
    prefix: parsePrefix(text),
    exact: asText(row.prefixMatch)?.toLowerCase() === "exact",
    permits: !denies(asText(row.action)),
  });
}

export function policyAttachmentOf(row: Reply.ConnectionRouteFilterData): PolicyAttachment {
  return Object.assign(itemOf(row), { family: familyOf(row.type), direction: asText(row.direction) });
}

/** An attachment on its way in or out counts, as it may be in force already, or still. */
export const isInForce = ({ status }: PolicyAttachment) => !["deleted", "failed"].includes(phaseOf(status));

/** Whether a route of the filter's own address family passes, and the most specific rule that matches it, if any. */
export function decide(filter: RouteFilter, route: Prefix): { permitted: boolean; rule?: PolicyRule } {
  const rule = longestMatch(filter.rules, route, ({ prefix, exact }) =>
    exact && prefix?.length !== route.length ? undefined : prefix,
  );
  return { permitted: rule?.permits ?? filter.permitsUnmatched, rule };
}
