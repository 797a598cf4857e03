import { mayBeInService } from "../fabric/status.ts";
import type { Inventory } from "../network/inventory.ts";
import { servicesOf } from "../network/links.ts";
import { loadOnOneLeg } from "../network/resizing.ts";
import { failoverOf, isCarried, type Load, loadOf, mayHideBursts, type Traffic, worseOf } from "../network/traffic.ts";
import type { Connection } from "../resources/connections/model.ts";
import type { LinkKind } from "../resources/metrics/model.ts";
import type { Port } from "../resources/ports/model.ts";
import { byUuid } from "../util/lists.ts";
import { rounded } from "../util/numbers.ts";
import { type Finding, named } from "./findings.ts";
import type { Job } from "./job.ts";
import { largestFirst, readFineUsage, readTraffic, type TrafficWindow, usageShown } from "./telemetry.ts";
import { upgradeFor } from "./upgrades.ts";

const NO_SAMPLES =
  "Fabric has no samples, which is not the same as no traffic. It may be on no stream with metrics on.";

export interface LinkReading<Link extends Connection | Port = Connection | Port> {
  kind: LinkKind;
  link: Link;
  traffic: Traffic | undefined;
  load: Load | "standby" | "not_in_service" | "unreadable";
}

interface Examined {
  readings: LinkReading[];
  findings: Finding[];
  failover?: "fits" | "overloaded" | "unknown";
}

async function measure<Link extends Connection | Port>(job: Job, kind: LinkKind, link: Link, window: TrafficWindow) {
  let traffic = await readTraffic(job, kind, link, window);
  if (traffic?.usage && link.bandwidthMbps && mayHideBursts(traffic.usage, link.bandwidthMbps)) {
    const reading = readFineUsage(job, kind, link, window);
    const fine = await job.attempt("5-minute samples, so bursts are unknown", reading, link);
    if (fine) traffic = { ...traffic, usage: worseOf(traffic.usage, fine) };
  }
  const load = traffic ? loadOf(traffic.usage, link.bandwidthMbps) : "unreadable";
  // An order that reads as unfinished can still carry traffic, so it is measured before it is set aside.
  const isAbsent = !mayBeInService(link) && (load === "unmeasured" || load === "idle");
  return { kind, link, traffic, load: isAbsent ? "not_in_service" : load } as LinkReading<Link>;
}

function findingsOf({ kind, link, traffic, load }: LinkReading): Finding[] {
  const figures = usageShown(link, traffic);
  const finding = (severity: Finding["severity"], name: string, next: string): Finding => ({
    severity,
    kind: name,
    about: link,
    // What is at stake on a busy link is its traffic. On a quiet one it is the bandwidth that is paid for.
    stakeMbps: severity === "info" ? link.bandwidthMbps : traffic?.usage?.p95Mbps,
    evidence: { resource: `${kind}s`, ...figures, busier: traffic?.usage?.direction },
    next,
  });
  const findings: Finding[] = [];
  if (load === "hot")
    findings.push(finding(traffic?.drops ? "critical" : "warning", "hot", "Add capacity to the port."));
  else if (traffic?.drops) {
    const policed = "Bursts exceed its bandwidth and are policed; this is not general loss. Shape them, or raise it.";
    findings.push(finding("warning", "dropping", kind === "port" ? "Look for bursts on its connections." : policed));
  }
  if (traffic?.errors) findings.push(finding("warning", "port_errors", "Check the optic and the cross connect."));
  if (load === "idle") findings.push(finding("info", "idle", "Check over 30d and with its owner before cutting it."));
  if (load === "unmeasured") findings.push(finding("info", "unmeasured", NO_SAMPLES));
  return findings;
}

async function examinePort(job: Job, port: Port, window: TrafficWindow): Promise<Examined> {
  const reading = await measure(job, "port", port, window);
  const findings = findingsOf(reading);
  if ((port.availableMbps ?? 0) < 0) {
    findings.push({
      severity: "warning",
      kind: "oversubscribed",
      about: port,
      stakeMbps: reading.traffic?.usage?.p95Mbps,
      evidence: {
        ...usageShown(port, reading.traffic),
        allocated_mbps: port.usedMbps,
        available_mbps: port.availableMbps,
      },
      next: "More is allocated than it can carry at once. Move a connection, or add capacity.",
    });
  }
  return { readings: [reading], findings };
}

function upgradeForTraffic(job: Job, legs: LinkReading<Connection>[], { all }: Inventory) {
  const { neededMbps } = loadOnOneLeg(legs.flatMap(({ traffic }) => traffic?.usage ?? []));
  return upgradeFor(
    job,
    legs.map(({ link }) => link),
    neededMbps,
    all,
  );
}

async function examineFailover(job: Job, readings: LinkReading<Connection>[], inventory: Inventory) {
  const legs = readings.filter(({ link }) => mayBeInService(link));
  const measured = legs.flatMap(({ link, traffic }) =>
    traffic?.usage && link.bandwidthMbps ? [{ link, usage: traffic.usage, capacityMbps: link.bandwidthMbps }] : [],
  );
  const [first] = measured;
  if (legs.length < 2) return { findings: [] };
  if (!first || measured.length < legs.length) return { findings: [], failover: "unknown" as const };
  const { loadMbps, roomMbps } = failoverOf(measured);
  if (loadMbps <= roomMbps) return { findings: [], failover: "fits" as const };

  const smallest = measured.reduce((least, leg) => (leg.capacityMbps <= least.capacityMbps ? leg : least));
  const { next, propose } = await upgradeForTraffic(job, legs, inventory);
  const finding: Finding = {
    severity: "warning",
    kind: "pair_overloaded",
    about: first.link,
    stakeMbps: loadMbps,
    evidence: {
      combined_p95_mbps: rounded(loadMbps),
      mbps_after_a_failure: roomMbps,
      smallest_leg: named(smallest.link),
    },
    next: `One leg cannot carry it all. ${next}`,
    propose,
  };
  return { findings: [finding], failover: "overloaded" as const };
}

async function examineService(
  job: Job,
  legs: Connection[],
  window: TrafficWindow,
  inventory: Inventory,
): Promise<Examined> {
  const all = await Promise.all(legs.map((leg) => measure(job, "connection", leg, window)));
  const hasTraffic = isCarried(all.map(({ load }) => load));
  const readings = all
    .filter(({ link }) => inventory.covers(link))
    .map((reading) => (reading.load === "idle" && hasTraffic ? { ...reading, load: "standby" as const } : reading));
  const advised = readings.flatMap((reading) =>
    findingsOf(reading).map(async (finding) => {
      if (finding.kind !== "hot") return finding;
      const legs = all.filter((leg) => leg === reading || mayBeInService(leg.link));
      return { ...finding, ...(await upgradeForTraffic(job, legs, inventory)) };
    }),
  );
  const [own, { findings, failover }] = await Promise.all([Promise.all(advised), examineFailover(job, all, inventory)]);
  return { readings, findings: [...own, ...findings], failover };
}

/** The traffic of every connection and port in scope, and what is wrong with it. */
export async function examineCapacity(job: Job, inventory: Inventory, window: TrafficWindow) {
  const { all, scoped, covers } = inventory;
  const services = servicesOf(largestFirst(all.connections.filter(({ dead }) => !dead)));
  const ports = largestFirst(scoped.ports ?? []);
  // Both sweeps share the job's requests, so neither waits for the other to end.
  const swept = await Promise.all([
    job.sweep(
      [...services].filter(([, legs]) => legs.some(covers)),
      (legs) => examineService(job, legs, window, inventory),
    ),
    job.sweep(byUuid(ports), (port) => examinePort(job, port, window), "ports"),
  ]);
  const examined = swept.flat();
  return {
    readings: examined.flatMap((unit) => unit.readings),
    findings: examined.flatMap((unit) => unit.findings),
    failovers: examined.flatMap(({ failover }) => failover ?? []),
  };
}
