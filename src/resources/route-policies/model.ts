import { textAt } from "../../util/json.ts";
import { longestMatch, type Prefix, parsePrefix } from "../../util/prefixes.ts";

export interface FilterRule {
  uuid?: string;
  name?: string;
  /** The prefix as Fabric has it. */
  text: string;
  prefix: Prefix;
  /** Whether it matches its own prefix alone, and none of the longer ones inside it. */
  exact: boolean;
  permits: boolean;
}

export interface RouteFilter {
  rules: FilterRule[];
  permitsUnmatched: boolean;
}

const denies = (action: string | undefined) => action?.toUpperCase() === "DENY";

function ruleOf(row: unknown): FilterRule[] {
  const text = textAt(row, "prefix") ?? "";
  const prefix = parsePrefix(text);
  if (!prefix || textAt(row, "state") === "DEPROVISIONED") return [];
  const exact = textAt(row, "prefixMatch")?.toLowerCase() === "exact";
  return [
    {
      uuid: textAt(row, "uuid"),
      name: textAt(row, "name"),
      text,
      prefix,
      exact,
      permits: !denies(textAt(row, "action")),
    },
  ];
}

/** From Fabric's filter and its rule rows. Left unsaid, a rule permits, `orlonger`, and the rest is denied. */
export function routeFilterOf(filter: unknown, ruleRows: unknown[]): RouteFilter {
  return {
    rules: ruleRows.flatMap(ruleOf),
    permitsUnmatched: !denies(textAt(filter, "notMatchedRuleAction") ?? "DENY"),
  };
}

/** Whether a route of the filter's own address family passes, and the most specific rule that matches it, if any. */
export function decide(filter: RouteFilter, route: Prefix): { permitted: boolean; rule?: FilterRule } {
  const rule = longestMatch(filter.rules, route, ({ prefix, exact }) =>
    exact && prefix.length !== route.length ? undefined : prefix,
  );
  return { permitted: rule?.permits ?? filter.permitsUnmatched, rule };
}
