import { examineCapacity, type LinkReading } from "../insight/capacity.ts";
import { takeInventory } from "../insight/inventory.ts";
import type { Job } from "../insight/job.ts";
import { windowOf } from "../insight/telemetry.ts";
import type { Inventory, Scope } from "../network/inventory.ts";
import type { Trend } from "../network/trend.ts";
import { LIMITS, leftOut, type PartCutter } from "./bounds.ts";
import type { TrafficPart, ViewTraffic, ViewTrend } from "./data.ts";
import { findingsShown } from "./findings.ts";

const shortNumber = (value: number) => Number(value.toPrecision(3));

function trendShown({ rx, tx, ...times }: Trend): ViewTrend {
  const inMbps = (steps: Trend["rx"]) => steps.map((kbps) => (kbps === null ? null : shortNumber(kbps / 1000)));
  return { ...times, rx: inMbps(rx), tx: inMbps(tx) };
}

function readingShown({ link, load, traffic }: LinkReading, hasChart: boolean): ViewTraffic {
  const { usage, drops, errors } = traffic ?? {};
  const trend = !usage?.trend ? null : hasChart ? trendShown(usage.trend) : undefined;
  const [p95Mbps, peakMbps] = usage ? [usage.p95Mbps, usage.peakMbps].map((mbps) => Number(mbps.toFixed(3))) : [];
  return { id: link.uuid, load, p95Mbps, peakMbps, drops, errors, trend };
}

const shareUsed = ({ link, traffic }: LinkReading) => (traffic?.usage?.p95Mbps ?? 0) / (link.bandwidthMbps || 1);

async function trafficIn(
  job: Job,
  inventory: Inventory,
  since: string,
  charts: number,
): Promise<PartCutter<TrafficPart>> {
  // The window has the name that fabric_check_capacity gives it, so that each reuses what the other has read.
  const examined = await examineCapacity(job, inventory, { ...windowOf(job, since), name: since });
  const busiestFirst = examined.readings.toSorted((a, b) => shareUsed(b) - shareUsed(a));
  const findings = findingsShown(examined.findings);
  return (share) => {
    const kept = busiestFirst.slice(0, (LIMITS.connections + LIMITS.unconnected) * share);
    const keptFindings = findings.slice(0, LIMITS.findings * share);
    const readings = kept.map((reading, index) => readingShown(reading, index < charts * share));
    return {
      part: { since, readings, findings: keptFindings },
      gaps: [
        ...leftOut("traffic readings", busiestFirst, kept),
        ...leftOut("traffic findings", findings, keptFindings),
      ],
    };
  };
}

export async function readTrafficPart(job: Job, scope: Scope, since: string, charts: number) {
  const inventory = await takeInventory(job, scope, { lists: ["ports", "routers"], withNeighbours: true });
  return trafficIn(job, inventory, since, charts);
}

/** One connection or port, without the others on it or beside it. */
export async function readLinkPart(job: Job, uuid: string, since: string) {
  const around = await takeInventory(job, { resource: uuid }, { lists: [], withNeighbours: true });
  const covers = (member: { uuid: string }) => member.uuid === uuid;
  const scoped = { connections: around.scoped.connections.filter(covers), ports: around.scoped.ports?.filter(covers) };
  return trafficIn(job, { ...around, scoped, covers }, since, 1);
}
