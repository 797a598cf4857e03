import { mayBeInService } from "../fabric/status.ts";
import { compareStep } from "../network/assess.ts";
import { momentOf } from "../network/comparison.ts";
import { hasUnnamed, sharedBy } from "../network/elements.ts";
import { snapshotGap, unreadOfLeg } from "../network/evidence.ts";
import type { Impact } from "../network/impact.ts";
import type { Inventory } from "../network/inventory.ts";
import { statusOf, works } from "../network/leg-status.ts";
import { endsOf, routerUuidOf } from "../network/links.ts";
import { readSnapshots } from "../network/read-network.ts";
import type { Leg, NetworkState } from "../network/state.ts";
import { type Connection, endName, refOf } from "../resources/connections/model.ts";
import type { NonEmpty } from "../util/lists.ts";
import { sum } from "../util/numbers.ts";
import { type Finding, named, tally } from "./findings.ts";
import { scopeShown } from "./inventory.ts";
import type { Job } from "./job.ts";
import { maintenanceFindings } from "./maintenance-impact.ts";
import { legShown, servicesInScope } from "./services.ts";
import { upgradeFor } from "./upgrades.ts";

function noBackupFinding(network: NetworkState, { connection }: Leg, partners: Leg[]): Finding {
  const [a, z] = endsOf(connection).map((end) => [endName(end), end.metro].filter(Boolean).join(" in "));
  return {
    severity: "warning",
    kind: partners.length ? "dead_partner" : "unprotected",
    about: connection,
    evidence: {
      bandwidth_mbps: connection.bandwidthMbps,
      a,
      z,
      partners: partners.length ? partners.map((leg) => legShown(network, leg)) : undefined,
    },
    next: partners.some((partner) => !partner.connection.dead)
      ? "Its partner is not in service. fabric_check_health says whose move it is."
      : "Order a second leg from another port or router, in its redundancy group.",
  };
}

const capacityOf = (legs: Leg[]) => sum(legs.map(({ connection }) => connection.bandwidthMbps ?? 0));

/** The prefixes that would be lost with one leg, while every leg works. */
function lostWithOneLeg(network: NetworkState, legs: Leg[]): Impact[] {
  if (!legs.every((leg) => leg.advertised && works(network, leg, "sure"))) return [];
  const now = momentOf(network);
  return legs
    .flatMap(
      ({ connection }) => compareStep(now, { alters: [{ kind: "fail", connection: refOf(connection) }] }).services,
    )
    .flatMap(({ impacts }) => impacts)
    .filter(({ kind, risk }) => kind === "prefixes_lost" && risk === "outage");
}

function pairFindings(network: NetworkState, legs: NonEmpty<Leg>): Finding[] {
  const [primary, ...partners] = legs;
  const finding = (severity: Finding["severity"], kind: string, evidence: Finding["evidence"], next: string) => ({
    severity,
    kind,
    about: primary.connection,
    evidence: { partners: partners.map(({ connection }) => named(connection)), ...evidence },
    next,
  });
  const shown = (some: Leg[]) => some.map((leg) => legShown(network, leg));
  const findings: Finding[] = [];
  const failing = legs.filter((leg) => ["down", "impaired"].includes(statusOf(network, leg).state));
  if (failing.length) {
    const next = "It has no working backup now. fabric_check_health gives the details.";
    findings.push(finding("critical", "leg_down", { partners: undefined, legs: shown(failing) }, next));
  }
  const lost = failing.length ? [] : lostWithOneLeg(network, legs);
  if (lost.length) {
    const next = "One leg's failure would do this. fabric_explain_route on the other leg shows what stops a prefix.";
    findings.push(finding("warning", "partner_lacks_routes", { impact: lost }, next));
  }
  const connections = legs.map(({ connection }) => connection);
  const shared = sharedBy(connections, network.ports).filter(({ kind }) => kind !== "ibx");
  const [narrowest] = shared;
  if (narrowest) {
    const isMetro = narrowest.kind === "metro";
    const mayShareSwitch =
      isMetro && connections.some((each) => shared.some(({ id }) => hasUnnamed("switch", id, each, network.ports)));
    const evidence = { shared, switches: mayShareSwitch ? "unknown: Fabric does not name them" : undefined };
    const next = `Every leg goes down with that ${narrowest.kind.replace("_", " ")}. Put one on another.`;
    findings.push(finding(isMetro ? "info" : "warning", `shared_${narrowest.kind}`, evidence, next));
  }
  if (capacityOf(partners) < capacityOf([primary])) {
    const evidence = { bandwidth_mbps: capacityOf([primary]), partners: shown(partners) };
    const next = "fabric_check_capacity on it shows whether the backup could carry the traffic as it is.";
    findings.push(finding("warning", "smaller_secondary", evidence, next));
  }
  return findings;
}

function examined(network: NetworkState) {
  const legs = [...network.legs.values()];
  const [first, ...others] = legs.filter(({ connection }) => mayBeInService(connection));
  const findings = !first
    ? []
    : others.length
      ? pairFindings(network, [first, ...others])
      : [
          noBackupFinding(
            network,
            first,
            legs.filter((leg) => leg !== first),
          ),
        ];
  const isUnknown = legs.some(
    (leg) => statusOf(network, leg).state === "unknown" || unreadOfLeg(network, leg).length > 0,
  );
  const label = findings.length ? "weak" : isUnknown ? "unknown" : "diverse";
  return { findings, label, hasOldTables: legs.some((leg) => snapshotGap(network, leg)) };
}

/** Adds how the backup can come to have the size of the primary. */
async function withMatchingSize(job: Job, finding: Finding, legs: Connection[], { all }: Inventory): Promise<Finding> {
  const { next, propose } = await upgradeFor(job, legs.filter(mayBeInService), finding.about.bandwidthMbps ?? 0, all);
  return { ...finding, next: `${finding.next} For a backup of the primary's size: ${next}`, propose };
}

/** BGP and routes are read only where there is a partner to rely on. */
export async function findWeakServices(job: Job, inventory: Inventory) {
  const { reader, services } = servicesInScope(job, inventory);
  const isRoutedPair = (legs: Connection[]) => legs.filter(mayBeInService).length > 1 && legs.some(routerUuidOf);
  const sweeping = job.sweep(
    services.filter(([, legs]) => isRoutedPair(legs)),
    async (legs) => {
      await readSnapshots(reader, legs);
      return examined(reader.network(legs));
    },
  );
  const [routed, maintenance] = await Promise.all([sweeping, maintenanceFindings(job, inventory)]);
  const others = services.filter(([, legs]) => !isRoutedPair(legs));
  const all = [...routed, ...others.map(([, legs]) => examined(reader.network(legs)))];
  const outdated = all.filter(({ hasOldTables }) => hasOldTables).length;
  if (outdated)
    job.note(
      `The route tables of ${outdated} of the pairs are missing or too old to compare their legs by. refresh_routes renews them.`,
    );
  const legsOf = new Map(services.flatMap(([, legs]) => legs.map(({ uuid }) => [uuid, legs] as const)));
  const advised = all
    .flatMap((each) => each.findings)
    .map((finding) =>
      finding.kind === "smaller_secondary"
        ? withMatchingSize(job, finding, legsOf.get(finding.about.uuid) ?? [], inventory)
        : finding,
    );
  const findings = [...(await Promise.all(advised)), ...maintenance];
  const labels = services.map((_, index) => all[index]?.label ?? "not_read_yet");
  return job.report({ scope: scopeShown(inventory), counts: { services: tally(labels) } }, findings);
}
