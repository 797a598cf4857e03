import { changeLogOf } from "../query/item.ts";
import { decide, type FilterRule, type RouteFilter } from "../resources/route-policies/model.ts";
import { listAt, textAt } from "../util/json.ts";
import { contains, longestMatch, type Prefix, parsePrefix, samePrefix } from "../util/prefixes.ts";

export interface Route {
  text: string;
  prefix: Prefix;
  nextHop?: string;
  asPath: string[];
  connectionUuid?: string;
  updatedAt?: string;
}

export function routeOf(row: unknown): Route | undefined {
  const text = textAt(row, "prefix") ?? "";
  const prefix = parsePrefix(text);
  const { updatedAt, createdAt } = changeLogOf(row);
  return (
    prefix && {
      text,
      prefix,
      nextHop: textAt(row, "nextHop"),
      asPath: listAt(row, "asPath").map(String),
      connectionUuid: textAt(row, "connection", "uuid"),
      updatedAt: updatedAt ?? createdAt,
    }
  );
}

export interface Match {
  /** The route that traffic to the whole target would follow. */
  route?: Route;
  /** Routes that cover only a part of it. */
  moreSpecifics: number;
}

export function matchIn(table: readonly Route[], target: Prefix): Match {
  return {
    route: longestMatch(table, target, ({ prefix }) => prefix),
    moreSpecifics: table.filter(({ prefix }) => prefix.length > target.length && contains(target, prefix)).length,
  };
}

export const holds = (table: readonly Route[], wanted: Prefix) =>
  table.some(({ prefix }) => samePrefix(prefix, wanted));

export interface AttachedFilter extends RouteFilter {
  uuid: string;
  name?: string;
}

export interface Denial {
  filter: AttachedFilter;
  /** The rule that denies it. Absent when no rule matches. */
  rule?: FilterRule;
  /** An exact rule that would have matched with `orlonger`. */
  nearestRule?: FilterRule;
}

/** Why the filters of one direction stop a prefix. One that permits it is enough. */
export function denialBy(filters: readonly AttachedFilter[], prefix: Prefix): Denial | undefined {
  const [first] = filters;
  if (!first || filters.some((filter) => decide(filter, prefix).permitted)) return undefined;
  const denials = filters.map((filter) => ({
    filter,
    rule: decide(filter, prefix).rule,
    nearestRule: longestMatch(filter.rules, prefix, (rule) => (rule.exact && rule.permits ? rule.prefix : undefined)),
  }));
  return denials.find(({ rule, nearestRule }) => rule ?? nearestRule) ?? { filter: first };
}

export interface Aggregate {
  aggregationUuid: string;
  text: string;
  prefix: Prefix;
}

/** The aggregate that goes out in a route's place. */
export function aggregateFor(aggregates: readonly Aggregate[], route: Prefix): Aggregate | undefined {
  return longestMatch(aggregates, route, ({ prefix }) => (prefix.length < route.length ? prefix : undefined));
}
