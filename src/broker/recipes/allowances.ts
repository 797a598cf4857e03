// What a route filter lets pass, apart from how its rules are named and ordered.
import { hasEnded } from "../../fabric/status.ts";
import { isPlain, type RouteFilter } from "../../resources/route-policies/model.ts";
import { groupBy } from "../../util/lists.ts";
import { contains, networkText, type Prefix, samePrefix } from "../../util/prefixes.ts";

export interface Allowance {
  prefix: Prefix;
  exact: boolean;
}

const MOST_IN_WORDS = 5;

export const allowancesOf = ({ rules }: RouteFilter): Allowance[] =>
  rules.flatMap(({ prefix, exact, status }) => (prefix && !hasEnded(status) ? { prefix, exact } : []));

/** Whether `outer` lets through all that `inner` does. */
export const includes = (outer: Allowance, inner: Allowance) =>
  outer.exact ? inner.exact && samePrefix(outer.prefix, inner.prefix) : contains(outer.prefix, inner.prefix);

/** One for each prefix, since Fabric refuses a second rule for it. The wider match wins. */
export function merged(allowances: Allowance[]): Allowance[] {
  return [...groupBy(allowances, ({ prefix }) => networkText(prefix)).values()].map((alike) => ({
    prefix: alike[0].prefix,
    exact: alike.every(({ exact }) => exact),
  }));
}

export const textOf = ({ prefix, exact }: Allowance) => `${networkText(prefix)}${exact ? "" : " or longer"}`;

export function inWords(allowances: Allowance[]): string {
  const rest = allowances.length - MOST_IN_WORDS;
  const some = allowances.slice(0, MOST_IN_WORDS).map(textOf).join(", ");
  return rest > 0 ? `${some} and ${rest} more` : some || "nothing";
}

/** The rules that would make a filter allow exactly these. It is absent if adding rules cannot do that. */
export function rulesLacking(filter: RouteFilter, wanted: Allowance[]): Allowance[] | undefined {
  // A rule that has failed cannot be removed, and stands in the way of another for its prefix.
  if (filter.rules.some(({ status }) => hasEnded(status))) return undefined;
  const held = new Set(allowancesOf(filter).map(textOf));
  const lacking = wanted.filter((each) => !held.has(textOf(each)));
  return isPlain(filter) && wanted.length - lacking.length === held.size ? lacking : undefined;
}
