// The steps from the filters that legs have to those that they should have.
import { readinessOf } from "../../fabric/status.ts";
import type { Estate } from "../../query/estate.ts";
import { changeRequest } from "../../resources/change-request.ts";
import type { Connection } from "../../resources/connections/model.ts";
import type { RouteFilter } from "../../resources/route-policies/model.ts";
import { FILTER, rulesOf } from "../../resources/route-policies/search.ts";
import { quoted } from "../../util/escape.ts";
import { sha256 } from "../../util/hash.ts";
import { byUuid, chunks, groupBy, type NonEmpty } from "../../util/lists.ts";
import { type Family, networkText } from "../../util/prefixes.ts";
import { referenceTo } from "../plan/references.ts";
import { type Allowance, allowancesOf, inWords, rulesLacking, textOf } from "./allowances.ts";
import { nameOf } from "./legs.ts";
import type { WrittenPlan } from "./recipe.ts";

/** What one leg should allow in one address family. */
export interface FilterGoal {
  leg: Connection;
  family: Family;
  allowances: Allowance[];
  /** The leg's filters in the direction that is asked for, and in the other. */
  current: RouteFilter[];
  opposite: RouteFilter[];
}

interface FilterOrder {
  direction: "INBOUND" | "OUTBOUND";
  /** Whether a filter that only these legs use may get more rules, in place of being replaced. */
  mayExtend: boolean;
  service: Connection;
  /** The project that the spec names for new filters. */
  projectId?: string;
  /** For a leg that names no project either. */
  chooseProject(leg: Connection): Promise<string>;
}

const MOST_RULES_A_REQUEST = 100;

const keyOf = ({ allowances }: FilterGoal) => allowances.map(textOf).sort().join();
const projectOfGoal = ({ leg }: FilterGoal, { projectId }: FilterOrder) => projectId ?? leg.projectId;
const holds = (filters: RouteFilter[], uuid: string) => filters.some((filter) => filter.uuid === uuid);

/** The same job always gives the same name, by which a later run finds a filter that an earlier one left unattached. */
function filterNameFor(goal: FilterGoal, { direction, service }: FilterOrder): string {
  const start = nameOf(service)
    .replace(/[^\w-]+/g, "-")
    .slice(0, 12)
    .replace(/-$/, "");
  const digest = sha256(`${service.uuid} ${keyOf(goal)}`).slice(0, 4);
  return `${start}-${direction === "INBOUND" ? "in" : "out"}-v${goal.family}-${digest}`;
}

/** A filter that exists and can serve these legs, with the rules that it lacks. */
async function reusableFilter(estate: Estate, goals: NonEmpty<FilterGoal>, order: FilterOrder) {
  const [{ allowances }] = goals;
  const sameName = await estate.all(FILTER.resource, { where: { name: filterNameFor(goals[0], order) } });
  const project = projectOfGoal(goals[0], order);
  const inProject = sameName.filter(({ projectId = project }) => projectId === (project ?? projectId));
  const spare = await Promise.all(
    inProject.map(async (one) => ({ ...one, rules: await rulesOf(estate, FILTER, one.uuid) })),
  );
  const attached = goals.flatMap(({ current }) => current);
  const usable = [...attached, ...spare].flatMap((filter) => {
    const lacking = rulesLacking(filter, allowances);
    // Attaching it here would take it off the other direction.
    if (!lacking || goals.some(({ opposite }) => holds(opposite, filter.uuid))) return [];
    if (readinessOf(filter) === "failed") return [];
    const users = goals.filter(({ current }) => holds(current, filter.uuid)).length;
    // Rules cannot be deleted, so adding them to a filter that is in force could not be undone.
    const canGrow = filter.connectionCount === users && (users === 0 || order.mayExtend);
    if (lacking.length && !canGrow) return [];
    const reason = lacking.length
      ? "No other link uses it, so it gets the rules that it lacks."
      : "It has exactly these rules.";
    return { filter, lacking, reason };
  });
  return usable.sort((a, b) => a.lacking.length - b.lacking.length)[0];
}

/** For legs that should allow the same. A filter is whole before it is attached, and attached before the old one goes. */
async function planOneFilter(estate: Estate, goals: NonEmpty<FilterGoal>, id: string, order: FilterOrder) {
  const [{ family, allowances, leg: firstLeg }] = goals;
  const reused = await reusableFilter(estate, goals, order);
  const name = reused ? nameOf(reused.filter) : filterNameFor(goals[0], order);
  const route_filter_uuid = reused?.filter.uuid ?? referenceTo(id, "uuid");
  const steps: WrittenPlan["steps"] = [];
  if (!reused) {
    const type = `BGP_IPv${family}_PREFIX_FILTER` as const;
    const project_id = projectOfGoal(goals[0], order) ?? (await order.chooseProject(firstLeg));
    steps.push({ id, ...changeRequest("route_filter_create", { type, name, project_id }) });
  }
  for (const [index, some] of chunks(reused?.lacking ?? allowances, MOST_RULES_A_REQUEST).entries()) {
    const rules = some.map(({ prefix, exact }) => ({
      prefix: networkText(prefix),
      prefix_match: exact ? ("exact" as const) : ("orlonger" as const),
    }));
    steps.push({
      id: `${id}-rules-${index + 1}`,
      ...changeRequest("route_filter_rules_create", { route_filter_uuid, rules }),
    });
  }
  const othersOn = ({ current }: FilterGoal) => current.filter(({ uuid }) => uuid !== route_filter_uuid);
  for (const [index, goal] of goals.entries()) {
    const connection_uuid = goal.leg.uuid;
    const attach = changeRequest("route_filter_attach", {
      connection_uuid,
      route_filter_uuid,
      direction: order.direction,
    });
    if (!holds(goal.current, route_filter_uuid)) steps.push({ id: `${id}-leg-${index + 1}`, ...attach });
    for (const [serial, { uuid }] of othersOn(goal).entries()) {
      const detach = changeRequest("route_filter_detach", { connection_uuid, route_filter_uuid: uuid });
      steps.push({ id: `${id}-leg-${index + 1}-old-${serial + 1}`, ...detach });
    }
  }

  const legs = goals.map(({ leg }) => quoted(nameOf(leg))).join(" and ");
  const replaced = [...byUuid(goals.flatMap(othersOn)).values()].map((filter) => {
    const sharers = (filter.connectionCount ?? 0) - goals.filter(({ current }) => holds(current, filter.uuid)).length;
    return {
      choice: `Take filter ${quoted(nameOf(filter))} off, once the new one is on`,
      reason: `Its rules are ${inWords(allowancesOf(filter))}. It is not edited${sharers > 0 ? ", since other links share it" : ", so that this can be undone"}.`,
    };
  });
  const chosen = {
    choice: `${reused ? "The" : "A new"} IPv${family} filter ${quoted(name)} on ${legs}, for ${inWords(allowances)}`,
    reason:
      reused?.reason ?? "None of their filters has exactly these rules. It is attached only once it has them all.",
  };
  return { steps, decisions: [chosen, ...replaced] };
}

export async function planFilters(estate: Estate, goals: FilterGoal[], order: FilterOrder) {
  const alike = [...groupBy(goals, (goal) => `${projectOfGoal(goal, order)} ${keyOf(goal)}`).values()];
  const plans = await Promise.all(
    alike.map((some, index) => planOneFilter(estate, some, `filter-${index + 1}`, order)),
  );
  return { steps: plans.flatMap(({ steps }) => steps), decisions: plans.flatMap(({ decisions }) => decisions) };
}
