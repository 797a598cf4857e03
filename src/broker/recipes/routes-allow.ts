import * as z from "zod";
import { OPERATE, PROVISION } from "../../change/change-type.ts";
import * as field from "../../change/fields.ts";
import { listed, named, requireSettled } from "../../change/subject.ts";
import { readinessOf } from "../../fabric/status.ts";
import { projectOf } from "../../network/inventory.ts";
import { routerUuidOf } from "../../network/links.ts";
import type { Estate } from "../../query/estate.ts";
import { type Connection, connectionHeadline } from "../../resources/connections/model.ts";
import { PROJECTS } from "../../resources/projects/search.ts";
import { isPlain } from "../../resources/route-policies/model.ts";
import { attachmentsOn, FILTER, filtersOn } from "../../resources/route-policies/search.ts";
import { sessionsOf } from "../../resources/routing-protocols/search.ts";
import { quoted } from "../../util/escape.ts";
import { FAMILIES, type Family, parsePrefix } from "../../util/prefixes.ts";
import { type Allowance, allowancesOf, includes, inWords, merged } from "./allowances.ts";
import { type FilterGoal, planFilters } from "./filter-plan.ts";
import { eitherLeg, legsOf, nameOf } from "./legs.ts";
import { askAll } from "./questions.ts";
import { defineRecipe, type RecipeNotes } from "./recipe.ts";

const spec = z.strictObject({
  connection: eitherLeg,
  direction: field
    .choice(["INBOUND", "OUTBOUND"])
    .describe("INBOUND is what your router accepts from the peer, and OUTBOUND what it advertises"),
  prefixes: z
    .array(
      z.union([
        field.network,
        z.strictObject({ prefix: field.network, prefix_match: field.choice(["exact", "orlonger"]) }),
      ]),
    )
    .min(1)
    .max(500)
    .describe("IPv4, IPv6 or both. Each lets the longer prefixes inside it pass too, except a default route"),
  keep_existing: z.boolean().optional().describe("Also allow what passes today. Default: allow only these"),
  project_id: z.string().max(200).optional().describe("For a new filter. Default: the connection's"),
});
export type RoutesAllowSpec = z.input<typeof spec>;
type Spec = z.output<typeof spec>;

const isDefaultRoute = (text: string) => text.endsWith("/0");

function allowancesIn({ prefixes }: Spec): Allowance[] {
  return prefixes.flatMap((entry) => {
    const prefix = parsePrefix(typeof entry === "string" ? entry : entry.prefix);
    const exact = typeof entry === "string" ? isDefaultRoute(entry) : entry.prefix_match === "exact";
    return prefix ? { prefix, exact } : [];
  });
}

function matchingDecisions({ prefixes }: Spec): RecipeNotes["decisions"] {
  const bare = prefixes.filter((entry) => typeof entry === "string");
  const blocks = bare.filter((text) => !isDefaultRoute(text));
  const defaults = bare.filter(isDefaultRoute);
  return [
    blocks.length > 0 && {
      choice: `Longer prefixes inside ${blocks.length > 3 ? "each prefix" : listed(blocks)} pass too (orlonger)`,
      reason: 'A block is usually announced in parts. For the block alone, give {prefix, prefix_match: "exact"}.',
    },
    defaults.length > 0 && {
      choice: `${listed(defaults)} matches the default route alone (exact)`,
      reason: "With its longer prefixes it would let every route pass.",
    },
  ].filter((decision) => decision !== false);
}

/** What a leg's filters of one family should allow, or why they stay as they are. */
async function goalFor(
  estate: Estate,
  leg: Connection,
  family: Family,
  given: Spec,
): Promise<FilterGoal | string | undefined> {
  const [sessions, filters] = await Promise.all([sessionsOf(estate, leg.uuid), filtersOn(estate, leg.uuid, family)]);
  const { inbound, outbound } = filters;
  const [current, opposite] = given.direction === "INBOUND" ? [inbound, outbound] : [outbound, inbound];
  const asked = allowancesIn(given).filter(({ prefix }) => prefix.family === family);
  const hasSession = sessions.some((session) => session.family === family);
  if (asked.length === 0) {
    const state = current.length ? "keep their filter" : "stay unfiltered";
    return hasSession && !given.keep_existing
      ? `No IPv${family} prefix was given, so its IPv${family} routes ${state}.`
      : undefined;
  }
  // A filter can wait for a connection's first session, and is then in force before any route is.
  if (sessions.length && !hasSession)
    return `It has no IPv${family} BGP session, so the IPv${family} prefixes do not apply.`;
  if (!given.keep_existing) return { leg, family, current, opposite, allowances: merged(asked) };
  if (current.length === 0) return `It has no IPv${family} filter in this direction, so these pass already.`;
  const held = current.flatMap(allowancesOf);
  const added = asked.filter((each) => !held.some((other) => includes(other, each)));
  if (!current.every(isPlain))
    return `Its IPv${family} filter denies by rule or passes by default, which a new filter cannot copy.`;
  return added.length ? { leg, family, current, opposite, allowances: merged([...held, ...added]) } : undefined;
}

/** Only the person can choose among several projects. */
async function chooseProject(estate: Estate, leg: Connection): Promise<string> {
  const projects = await estate.all(PROJECTS);
  const question = `Fabric names no project for ${quoted(nameOf(leg))}. In which project should its filter be?`;
  askAll(projects.length === 1 ? [] : [{ field: "project_id", question, candidates: projects.map(nameOf) }]);
  return projects[0]?.uuid ?? "";
}

/** A filter that is on its way on or off cannot be relied on: taking the other one off could leave the leg with none. */
async function requireSettledFilters(estate: Estate, leg: Connection, { direction }: Spec): Promise<void> {
  const words = `attachment of a route filter to the ${named("connection", leg)}`;
  for (const view of await attachmentsOn(estate, FILTER, leg.uuid))
    if (view.direction === direction) requireSettled({ view, words, checks: [] });
}

async function missingBgp(estate: Estate, leg: Connection): Promise<string[]> {
  const sessions = await sessionsOf(estate, leg.uuid);
  return sessions.length ? [] : [`${quoted(nameOf(leg))} has no BGP session, and a filter acts only once it has one.`];
}

export const ROUTES_ALLOW = defineRecipe({
  name: "routes_allow",
  summary: "Let only these prefixes be accepted from, or advertised to, a BGP peer, on every leg of a service.",
  askedAs:
    "allow only permit accept whitelist allowlist filter restrict limit block deny leak leaking advertise announce " +
    "prefix cidr subnet supernet rfc1918 bogon lock ingress egress",
  access: [OPERATE, PROVISION],
  spec,
  example: { connection: "dc-to-aws-pri", direction: "INBOUND", prefixes: ["10.0.0.0/8"] },
  notes: [
    "Every other prefix of the same address family is dropped, and the proposal's impact names those that pass today.",
    "A filter that other links share is never edited. A new one is attached before the old one is taken off.",
    "A filter cannot deny: to block a prefix, allow the others.",
    "A new filter needs the provision toolset, and attaching it needs operate.",
  ],
  async write(given, { estate }) {
    const all = await legsOf(estate, given.connection);
    if (!all.some(routerUuidOf)) {
      const message = `The ${named("connection", all[0])} is not on a Cloud Router, so Fabric does not see its routes.`;
      throw field.checkFailed(message, "Filter them on your own routers.");
    }
    const examine = async (leg: Connection) => {
      if (!routerUuidOf(leg))
        return [{ leg, goal: "It is not on a Cloud Router, so filter its routes on your own router." }];
      if (readinessOf(leg) !== "settled")
        return [{ leg, goal: "It is still changing, or has failed. Propose routes_allow again once it has settled." }];
      const goals = FAMILIES.map(async (family) => ({ leg, goal: await goalFor(estate, leg, family, given) }));
      return (await Promise.all([Promise.all(goals), requireSettledFilters(estate, leg, given)]))[0];
    };
    const examined = (await Promise.all(all.map(examine))).flat();
    const goals = examined.flatMap(({ goal }) => (typeof goal === "object" ? goal : []));
    const { direction, keep_existing: mayExtend = false } = given;
    const { steps, decisions } = await planFilters(estate, goals, {
      direction,
      mayExtend,
      service: all[0],
      projectId: await projectOf({ estate }, given.project_id),
      chooseProject: (leg) => chooseProject(estate, leg),
    });
    const filtered = [...new Set(goals.map(({ leg }) => leg))];
    const asked = merged(allowancesIn(given));
    const what =
      asked.length === 1 ? inWords(asked.map(({ prefix }) => ({ prefix, exact: true }))) : `${asked.length} prefixes`;
    const action = `${direction === "INBOUND" ? "Accept" : "Advertise"} ${mayExtend ? "also" : "only"} ${what} on`;
    return {
      steps,
      headline: connectionHeadline(action, all[0]),
      decisions: [...matchingDecisions(given), ...decisions],
      leftOut: examined.flatMap(({ leg, goal }) =>
        typeof goal === "string" ? { name: nameOf(leg), reason: goal } : [],
      ),
      remainingWork: (await Promise.all(filtered.map((leg) => missingBgp(estate, leg)))).flat(),
    };
  },
});
