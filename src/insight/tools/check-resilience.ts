import { isNotFound } from "../../fabric/client/errors.ts";
import { mayBeInService } from "../../fabric/status.ts";
import { endsOf, routerUuidOf, servicesOf } from "../../network/links.ts";
import { capacityOf, dependsOn, impactOn, type Leg, legOf, sharedBy } from "../../network/redundancy.ts";
import { type Connection, endName } from "../../resources/connections/model.ts";
import { isMetroCode } from "../../resources/metros/model.ts";
import { METROS } from "../../resources/metros/search.ts";
import { byUuid, type NonEmpty } from "../../util/lists.ts";
import { type Finding, named, tally } from "../findings.ts";
import { cursor, defineInsight, SCOPE, text } from "../insight-tool.ts";
import {
  focusIn,
  type Inventory,
  matchesIn,
  type ResourceLists,
  type Scope,
  scopeShown,
  takeInventory,
} from "../inventory.ts";
import type { Job } from "../job.ts";
import { readSessions } from "../telemetry.ts";

const legShown = ({ connection, cause }: Leg) => ({
  ...named(connection),
  bandwidth_mbps: connection.bandwidthMbps,
  cause,
});

/** The services in scope that have a leg in service. BGP is read only where there is a partner to rely on. */
function readServices(job: Job, { all, covers }: Inventory, isAffected: (legs: Leg[]) => boolean) {
  const ports = byUuid(all.ports);
  const services = [...servicesOf(all.connections)].filter(
    ([, legs]) =>
      legs.some(covers) && legs.some(mayBeInService) && isAffected(legs.map((leg) => legOf(leg, ports, []))),
  );
  return job.sweep(services, (legs) => {
    const hasPartner = legs.filter(mayBeInService).length > 1;
    const read = async (leg: Connection) =>
      legOf(leg, ports, hasPartner && mayBeInService(leg) && routerUuidOf(leg) ? await readSessions(job, leg) : []);
    return Promise.all(legs.map(read));
  });
}

function noBackupFinding({ connection }: Leg, partners: Leg[]): Finding {
  const [a, z] = endsOf(connection).map((end) => [endName(end), end.metro].filter(Boolean).join(" in "));
  return {
    severity: "warning",
    kind: partners.length ? "dead_partner" : "unprotected",
    about: connection,
    weight: connection.bandwidthMbps,
    evidence: {
      bandwidth_mbps: connection.bandwidthMbps,
      a,
      z,
      partners: partners.length ? partners.map(legShown) : undefined,
    },
    next: partners.some((partner) => !partner.connection.dead)
      ? "Its partner is not in service. fabric_check_health says whose move it is."
      : "Order a second leg from another port or router, in its redundancy group.",
  };
}

function pairFindings(legs: NonEmpty<Leg>): Finding[] {
  const [primary, ...partners] = legs;
  const finding = (severity: Finding["severity"], kind: string, evidence: Finding["evidence"], next: string) => ({
    severity,
    kind,
    about: primary.connection,
    weight: primary.connection.bandwidthMbps,
    evidence: { partners: partners.map(({ connection }) => named(connection)), ...evidence },
    next,
  });
  const findings: Finding[] = [];
  const failing = legs.filter(({ state }) => state === "down" || state === "impaired");
  if (failing.length) {
    const next = "It has no working backup now. fabric_check_health gives the details.";
    findings.push(finding("critical", "leg_down", { partners: undefined, legs: failing.map(legShown) }, next));
  }
  const shared = sharedBy(legs);
  const [narrowest] = shared;
  if (narrowest) {
    const isMetro = narrowest.kind === "metro";
    const mayShareSwitch = isMetro && legs.some((leg) => shared.some(({ id }) => leg.unnamedSwitchIn.includes(id)));
    const evidence = { shared, switches: mayShareSwitch ? "unknown: Fabric does not name them" : undefined };
    const next = `Every leg goes down with that ${narrowest.kind.replace("_", " ")}. Put one on another.`;
    findings.push(finding(isMetro ? "info" : "warning", `shared_${narrowest.kind}`, evidence, next));
  }
  if (capacityOf(partners) < capacityOf([primary])) {
    const evidence = { bandwidth_mbps: capacityOf([primary]), partners: partners.map(legShown) };
    const next = "fabric_check_capacity on it shows whether the backup could carry the traffic, and proposes a size.";
    findings.push(finding("warning", "smaller_secondary", evidence, next));
  }
  return findings;
}

function weaknessesOf(legs: Leg[]): Finding[] {
  const [first, ...others] = legs.filter(({ connection }) => mayBeInService(connection));
  if (!first) return [];
  if (others.length) return pairFindings([first, ...others]);
  const partners = legs.filter((leg) => leg !== first);
  return [noBackupFinding(first, partners)];
}

function maintenanceIn({ scoped }: Inventory): Finding[] {
  return [...(scoped.ports ?? []), ...scoped.connections]
    .filter(({ maintenanceStatus = "" }) => ["SCHEDULED", "IN_PROGRESS"].includes(maintenanceStatus))
    .map((item) => ({
      severity: "warning",
      kind: "maintenance",
      about: item,
      evidence: { maintenance: item.maintenanceStatus },
      next: "Call again with it as if_down to see what depends on it.",
    }));
}

async function audit(job: Job, inventory: Inventory) {
  const services = await readServices(job, inventory, () => true);
  const weaknesses = services.map(weaknessesOf);
  const labels = services.map((legs, index) =>
    weaknesses[index]?.length ? "weak" : legs.some(({ state }) => state === "unknown") ? "unknown" : "diverse",
  );
  const findings = [...weaknesses.flat(), ...(job.isFirstPart ? maintenanceIn(inventory) : [])];
  return job.report({ scope: scopeShown(inventory), counts: { services: tally(labels) } }, findings);
}

interface FailedElement {
  kind: string;
  id: string;
  name?: string;
  /** For a switch, its metro. */
  metro?: string;
}

async function findFailedElement(job: Job, all: ResourceLists, text: string): Promise<FailedElement> {
  if (isMetroCode(text) || matchesIn(all, text).length === 0) {
    const places = [...(all.ports ?? []), ...all.connections.flatMap(endsOf)];
    const onSwitch = places.find(({ device }) => device?.toLowerCase() === text.toLowerCase());
    if (onSwitch?.device) return { kind: "switch", id: onSwitch.device, metro: onSwitch.metro };
    const metro = await job.estate.find(METROS, text).catch((error) => {
      if (!isNotFound(error)) throw error;
    });
    if (metro) return { kind: "metro", id: metro.code, name: metro.name };
  }
  const { kind, uuid, name } = focusIn(all, text);
  return { kind, id: uuid, name };
}

const OUTCOMES = {
  down: ["critical", "Give it a working leg that does not depend on this."],
  degraded: ["warning", "What is left is smaller or impaired. fabric_check_capacity shows whether it is enough."],
  unknown: ["warning", "Confirm the other leg's link, BGP or switch before relying on it."],
  survives: ["info", undefined],
} as const;

async function whatIf(job: Job, inventory: Inventory, text: string) {
  const failed = await findFailedElement(job, inventory.all, text);
  const impactOf = (legs: Leg[]) => impactOn(legs, failed.id, failed.metro);
  const services = await readServices(job, inventory, (legs) => impactOf(legs) !== undefined);
  const findings = services.flatMap((legs): Finding[] => {
    const impact = impactOf(legs);
    const about = (legs.find((leg) => dependsOn(leg, failed.id)) ?? legs[0])?.connection;
    if (!impact || !about) return [];
    const [severity, next] = OUTCOMES[impact.outcome];
    const alsoLost = impact.lost.filter(({ connection }) => connection !== about).map(legShown);
    const evidence = {
      bandwidth_mbps: about.bandwidthMbps,
      also_lost: alsoLost.length ? alsoLost : undefined,
      left: impact.left.map(legShown),
    };
    return [{ severity, kind: impact.outcome, about, weight: about.bandwidthMbps, evidence, next }];
  });
  const ports = byUuid(inventory.all.ports);
  const ordered = inventory.scoped.connections.filter(
    (each) => !each.dead && !mayBeInService(each) && dependsOn(legOf(each, ports, []), failed.id),
  );
  if (ordered.length && job.isFirstPart)
    job.note(`${ordered.length} more depend on it and are not in service yet. fabric_check_health lists them.`);
  return job.report({ scope: scopeShown(inventory), if_down: failed }, findings);
}

async function checkResilience(job: Job, { if_down, ...scope }: Scope & { if_down?: string }) {
  const lists = if_down ? (["ports", "routers", "networks"] as const) : (["ports"] as const);
  // A metro, or a failure that may lie outside the resource in scope, can touch any connection.
  const around = if_down && (scope.resource || isMetroCode(if_down)) ? null : if_down;
  const inventory = await takeInventory(job, scope, { lists, withNeighbours: true, around });
  return if_down ? whatIf(job, inventory, if_down) : audit(job, inventory);
}

export default defineInsight({
  name: "fabric_check_resilience",
  title: "Check resilience",
  description: "Single points of failure and weak pairs, or what one failure takes down.",
  input: { ...SCOPE, if_down: text.optional().describe("Port, router, connection, switch or metro"), cursor },
  run: checkResilience,
});
