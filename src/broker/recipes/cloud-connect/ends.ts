import { checkFailed } from "../../../change/fields.ts";
import { ifReadable } from "../../../fabric/client/errors.ts";
import { isInService } from "../../../fabric/status.ts";
import { distinct } from "../../../query/resource.ts";
import { packageAllows } from "../../../resources/connections/bandwidth.ts";
import { PORTS } from "../../../resources/ports/search.ts";
import { takesTags } from "../../../resources/ports/vlans.ts";
import { PROJECTS } from "../../../resources/projects/search.ts";
import type { RouterPackage } from "../../../resources/routers/model.ts";
import { allPackages, ROUTERS } from "../../../resources/routers/search.ts";
import { quoted } from "../../../util/escape.ts";
import { byUuid } from "../../../util/lists.ts";
import { endWords, type Origin, type OwnEnd, portAsEnd, roundTripsFrom, routerAsEnd } from "./origin.ts";
import { type Draft, legCountOf, routingFieldsIn } from "./spec.ts";

// Far enough for Ashburn and New York, or London and Amsterdam. A backup any further away would slow its users down.
const NEARBY_MS = 12;
const MOST_CANDIDATES = 10;

/** Why an end cannot take this many more legs, if it cannot. */
function obstacle(end: OwnEnd, legs: number, mbps: number, packages: RouterPackage[]): string | undefined {
  if (!isInService(end)) return `is ${end.status ?? "of no known status"}`;
  if (end.kind === "port") {
    if (!takesTags(end)) return "takes no VLAN tags";
    if (end.operationalStatus === "DOWN") return "is down";
    return legs * mbps > (end.availableMbps ?? Infinity) ? `has only ${end.availableMbps} Mbps free` : undefined;
  }
  const routerPackage = packages.find(({ code }) => code === end.packageCode);
  if (!packageAllows({ routerPackage }, mbps))
    return `takes at most ${routerPackage?.maxConnectionMbps} Mbps a connection with its ${end.packageCode} package`;
  const isFull = (end.connectionCount ?? 0) + legs > (routerPackage?.maxConnections ?? Infinity);
  return isFull ? `has as many connections as its ${end.packageCode} package allows` : undefined;
}

/** What two ends have in common, from the best to the worst choice. A pair that stays in its metro comes first. */
const SHARING = ["metro", "unknown_switch", "nothing", "switch", "end"] as const;

function sharingOf(one: OwnEnd, other: OwnEnd): (typeof SHARING)[number] {
  if (one.uuid === other.uuid) return "end";
  if (one.metro !== other.metro) return "nothing";
  if (one.kind !== "port" || other.kind !== "port") return "metro";
  if (one.device && other.device) return one.device === other.device ? "switch" : "metro";
  // Equinix puts a primary and a secondary port on different switches.
  return distinct(one.devicePriority, other.devicePriority).length === 2 ? "metro" : "unknown_switch";
}

const isWeak = (one: OwnEnd, other: OwnEnd) => ["switch", "end"].includes(sharingOf(one, other));

/** Azure's one peering has one customer ASN, and Equinix's ASN depends on the router's metro. */
const asnsClash = ({ provider }: Draft, one: OwnEnd, other: OwnEnd) =>
  provider.cloud?.peeringType !== undefined &&
  one.kind === "router" &&
  other.kind === "router" &&
  one.asn !== other.asn;

const samePayer = (one: OwnEnd, other: OwnEnd) =>
  one.projectId === other.projectId && one.accountNumber === other.accountNumber;

/** By name, so that the same account always gives the same choice. */
async function endsIn({ estate, spec }: Draft, metros: string[]): Promise<OwnEnd[]> {
  const filters = { where: { metro: metros } };
  const [routers, ports] = await Promise.all([
    estate.all(ROUTERS, filters),
    routingFieldsIn(spec).length ? [] : estate.all(PORTS, filters),
  ]);
  const byName = (a: OwnEnd, b: OwnEnd) => String(a.name).localeCompare(String(b.name));
  return [...routers.map(routerAsEnd).sort(byName), ...ports.map(portAsEnd).sort(byName)];
}

/** Asks who pays, if these ends leave that open. */
async function askWhoPays({ estate, questions }: Draft, ends: OwnEnd[], metro: string): Promise<boolean> {
  const projectIds = distinct(...ends.map(({ projectId }) => projectId));
  if (projectIds.length > 1) {
    const projects = byUuid(await ifReadable(estate.all(PROJECTS)));
    const candidates = projectIds.map((id) => projects.get(id)?.name ?? id);
    questions.push({ field: "project_id", question: "Which project is it for?", candidates });
    return true;
  }
  const accounts = distinct(...ends.map(({ accountNumber }) => accountNumber));
  if (accounts.length < 2) return false;
  questions.push({
    field: "from",
    question: `The ports and routers in ${metro} are on ${accounts.length} billing accounts. Which should the legs start from?`,
    candidates: accounts.flatMap((account) =>
      ends
        .filter(({ accountNumber }) => accountNumber === account)
        .slice(0, MOST_CANDIDATES)
        .map((end) => `${end.name ?? end.uuid} (${end.kind}, account ${account})`),
    ),
  });
  return true;
}

/** The pair that shares least. Between sound pairs routers win, since their routing can be set up too. */
function bestPair(pairs: [OwnEnd, OwnEnd][], roundTrips: Map<string, number>) {
  const rankOf = ([one, other]: [OwnEnd, OwnEnd]) =>
    (isWeak(one, other) ? 1000 : 0) +
    (one.kind === "port" && !isWeak(one, other) ? 500 : 0) +
    SHARING.indexOf(sharingOf(one, other)) * 100 +
    (roundTrips.get(other.metro ?? "") ?? 0);
  return pairs.reduce<[OwnEnd, OwnEnd] | undefined>(
    (best, pair) => (!best || rankOf(pair) < rankOf(best) ? pair : best),
    undefined,
  );
}

function decisionOn([one, other]: OwnEnd[], namedCount: number) {
  if (!one) return [];
  const layer2 = one.kind === "port" && namedCount === 0 ? " No router there would do as well." : "";
  if (!other) return [{ choice: `From ${endWords(one)}`, reason: namedCount ? "As named." : `It has room.${layer2}` }];
  const why = namedCount === 2 ? "They are the ends named." : "This project has nothing better nearby with room.";
  const reasons = {
    metro: `They are different ${one.kind === "port" ? "switches" : "devices"} in ${one.metro}.${layer2}`,
    unknown_switch: "They are different ports, but Fabric does not name their switches, which may be the same.",
    nothing: `They are in different metros.${namedCount === 2 ? "" : ` ${one.metro} has no second ${one.kind} that can take it. Name one twice in from to use it for both legs.`}`,
    switch: `NOT DIVERSE: both legs go down with the one switch that these ports are on. ${why}`,
    end: `NOT DIVERSE: both legs go down with this ${one.kind}. ${why}`,
  };
  const choice = `From ${distinct(endWords(one), endWords(other)).join(" and ")}`;
  return [{ choice, reason: reasons[sharingOf(one, other)] }];
}

/**
 * The end of each leg, or `undefined` with a question asked. The first `built` of the origin's ends have their leg
 * already, so they need no room.
 */
export async function chooseEnds(draft: Draft, { metro, ends: named }: Origin, built: number, projectId?: string) {
  const { estate, spec } = draft;
  const [packages, roundTrips] = await Promise.all([allPackages(estate), roundTripsFrom(estate, metro)]);
  const obstacleAt = (end: OwnEnd, legs = 1) => obstacle(end, legs, spec.bandwidth_mbps, packages);
  const unbuilt = named.slice(built);
  for (const end of unbuilt) {
    const problem = obstacleAt(end, unbuilt.filter(({ uuid }) => uuid === end.uuid).length);
    if (problem) throw checkFailed(`The ${endWords(end)} ${problem}.`, "Name another in from, or a metro.");
  }
  const [first, second] = named;
  if (first && second && unbuilt.length && asnsClash(draft, first, second)) {
    throw checkFailed(
      `${draft.provider.name} takes one customer ASN for both legs, and the ${endWords(first)} and the ${endWords(second)} have different ones.`,
      "Name routers in one metro.",
    );
  }

  const nearby = [...roundTrips].filter(([, ms]) => ms <= NEARBY_MS).map(([code]) => code);
  const around = named.length < legCountOf(spec) ? await endsIn(draft, nearby) : [];
  const local = around.filter((end) => end.metro === metro && (!projectId || end.projectId === projectId));
  const firsts = first ? [first] : local.filter((end) => !obstacleAt(end));
  if (firsts.length === 0) {
    const reasons = local.slice(0, MOST_CANDIDATES).map((end) => ` The ${endWords(end)} ${obstacleAt(end)}.`);
    const within = spec.project_id ? ` of the project ${quoted(spec.project_id)}` : "";
    const kinds = routingFieldsIn(spec).length ? "router" : "port or router";
    throw checkFailed(
      `No ${kinds}${within} in ${metro} can take ${spec.bandwidth_mbps} Mbps.${reasons.join("")}`,
      "Name another metro, or order one with router_create or port_create first.",
    );
  }
  const needsPayer = first ? !projectId && unbuilt.length > 0 : true;
  if (needsPayer && (await askWhoPays(draft, first ? named : firsts, metro))) return undefined;

  const pairs = firsts.flatMap((one) =>
    around
      .filter((other) => other.kind === one.kind && samePayer(one, other) && !asnsClash(draft, one, other))
      .filter((other) => !obstacleAt(other, other.uuid === one.uuid ? 2 - built : 1))
      .map((other): [OwnEnd, OwnEnd] => [one, other]),
  );
  const ends = second ? named : legCountOf(spec) === 1 ? firsts.slice(0, 1) : bestPair(pairs, roundTrips);
  if (!ends) {
    throw checkFailed(
      `Nothing in or near ${metro} has room for a second leg of ${spec.bandwidth_mbps} Mbps.`,
      "Name both ends in from, or set redundant to false.",
    );
  }
  if (built < ends.length) draft.decisions.push(...decisionOn(ends, named.length));
  return ends;
}
