import { type Aggregate, decide, type PolicyRule, type RouteFilter } from "../resources/route-policies/model.ts";
import type { Route } from "../resources/routes/model.ts";
import { contains, longestMatch, type Prefix, samePrefix } from "../util/prefixes.ts";

export interface RouteMatch {
  /** The route that traffic to the whole target would follow. */
  route?: Route;
  /** Routes that cover only a part of it. */
  moreSpecifics: number;
}

export function matchIn(table: readonly Route[], target: Prefix): RouteMatch {
  return {
    route: longestMatch(table, target, ({ prefix }) => prefix),
    moreSpecifics: table.filter(({ prefix }) => prefix.length > target.length && contains(target, prefix)).length,
  };
}

export const hasPrefix = (table: readonly Route[], wanted: Prefix) =>
  table.some(({ prefix }) => samePrefix(prefix, wanted));

export interface Denial {
  filter: RouteFilter;
  /** The rule that denies it. Absent when no rule matches. */
  rule?: PolicyRule;
  /** An exact rule that would have matched with `orlonger`. */
  nearestRule?: PolicyRule;
}

/** Why the filters of one direction stop a prefix. One that permits it is enough. */
export function denialBy(filters: readonly RouteFilter[], prefix: Prefix): Denial | undefined {
  const [first] = filters;
  if (!first || filters.some((filter) => decide(filter, prefix).permitted)) return undefined;
  const denials = filters.map((filter) => ({
    filter,
    rule: decide(filter, prefix).rule,
    nearestRule: longestMatch(filter.rules, prefix, (rule) => (rule.exact && rule.permits ? rule.prefix : undefined)),
  }));
  return denials.find(({ rule, nearestRule }) => rule ?? nearestRule) ?? { filter: first };
}

/** The aggregate that goes out in a route's place. */
export function aggregateFor(aggregates: readonly Aggregate[], route: Prefix): Aggregate | undefined {
  return longestMatch(aggregates, route, ({ prefix }) => (prefix.length < route.length ? prefix : undefined));
}
