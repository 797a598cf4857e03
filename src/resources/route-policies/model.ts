// Route filters and route aggregations work alike: a policy has rules, and is attached to connections.
import type * as Reply from "../../fabric/generated/replies.ts";
import { asNumber, asText } from "../../fabric/reply.ts";
import { itemOf } from "../../query/item.ts";
import { type Family, longestMatch, type Prefix, parsePrefix } from "../../util/prefixes.ts";

export type RoutePolicy = ReturnType<typeof policyOf>;
export type PolicyRule = ReturnType<typeof ruleOf>;

export interface RouteFilter extends RoutePolicy {
  rules: PolicyRule[];
}

export type FiltersByDirection = Record<"inbound" | "outbound", RouteFilter[]>;

/** A prefix that an aggregation advertises in place of the longer ones inside it. */
export interface Aggregate {
  aggregationUuid: string;
  text: string;
  prefix: Prefix;
}

const familyOf = (type: Reply.Scalar | undefined): Family => (/IPv6/i.test(asText(type) ?? "") ? 6 : 4);
const denies = (action: string | undefined) => action?.toUpperCase() === "DENY";

export function policyOf(row: Reply.RouteFiltersData) {
  return Object.assign(itemOf(row), {
    family: familyOf(row.type),
    /** Fabric's own count, which includes connections that the project list hides. */
    connectionCount: asNumber(row.connectionsCount),
    /** Of a filter: whether a route that no rule matches passes. Left unsaid, it does not. */
    permitsUnmatched: !denies(asText(row.notMatchedRuleAction) ?? "DENY"),
  });
}

/** Reads a rule, or the body of a request that makes one. Left unsaid, a rule permits, and matches `orlonger`. */
export function ruleOf(row: Reply.RouteFilterRulesData) {
  const text = asText(row.prefix) ?? "";
  return Object.assign(itemOf(row), {
    text,
    /** Absent if the text is no prefix. Such a rule matches nothing. */
    prefix: parsePrefix(text),
    /** Of a filter's rule: whether it matches its own prefix alone, and none of the longer ones inside it. */
    exact: asText(row.prefixMatch)?.toLowerCase() === "exact",
    permits: !denies(asText(row.action)),
  });
}

/** A policy on one connection, under the policy's `uuid`. An aggregation has no direction, and acts on what is sent. */
export function policyAttachmentOf(row: Reply.ConnectionRouteFilterData) {
  return Object.assign(itemOf(row), { family: familyOf(row.type), direction: asText(row.direction) });
}

/** Whether a route of the filter's own address family passes, and the most specific rule that matches it, if any. */
export function decide(filter: RouteFilter, route: Prefix): { permitted: boolean; rule?: PolicyRule } {
  const rule = longestMatch(filter.rules, route, ({ prefix, exact }) =>
    exact && prefix?.length !== route.length ? undefined : prefix,
  );
  return { permitted: rule?.permits ?? filter.permitsUnmatched, rule };
}

/** Whether it drops all but what its rules allow, as every filter that the API can make does. */
export const isPlain = ({ permitsUnmatched, rules }: RouteFilter) =>
  !permitsUnmatched && rules.every(({ permits }) => permits);
