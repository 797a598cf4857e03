import type { Inventory } from "../network/inventory.ts";
import type { Connection } from "../resources/connections/model.ts";
import type { Port } from "../resources/ports/model.ts";
import { byUuid } from "../util/lists.ts";
import { type Finding, sample, timeText } from "./findings.ts";
import type { Job } from "./job.ts";

import { datesOf, type Window, windowShown } from "./maintenance.ts";

const MOST_WINDOWS = 5;
const OUTAGE_KINDS = ["port_down", "link_down", "bgp_down", "bgp_flapping"];
// Equinix can start a little before its window.
const EARLY_START_MS = 15 * 60_000;

function adviceDuring({ kind, until, isCertain, ibxs }: Window, now: number): string {
  const what = kind === "incident" ? "an incident" : "maintenance";
  const ends = until === undefined ? "with no end given" : `until ${timeText(until)}`;
  if (!isCertain) return `Equinix has ${what} in ${ibxs.join(", ")} ${ends}, which may be the cause. If it is not:`;
  if (until !== undefined && until <= now)
    return `Equinix's ${kind} was due to end at ${timeText(until)}. Ask Equinix when it will, and quote its reference.`;
  return `It is down for Equinix's ${kind}, ${ends}. Check it again when that is over.`;
}

/** The findings of a health check, in which an outage that Equinix's work accounts for says so. */
export function withCauses(findings: Finding[], windows: Window[], { all }: Inventory, now: number): Finding[] {
  const underWay = windows
    .filter(({ isUnderWay }) => isUnderWay)
    .sort((a, b) => Number(b.isCertain) - Number(a.isCertain));
  if (underWay.length === 0) return findings;
  const records = byUuid<Port | Connection>([...all.connections, ...(all.ports ?? [])]);
  const hitBy = new Map(
    underWay.map((window) => [window, new Set([...window.assets, ...window.links.map(({ uuid }) => uuid)])]),
  );
  return findings.map((finding) => {
    const item = records.get(finding.about.uuid);
    if (!item || !OUTAGE_KINDS.includes(finding.kind)) return finding;
    const since = Date.parse(String(finding.kind.startsWith("bgp") ? finding.evidence?.since : item.operationalSince));
    const cause = underWay.find((window) => {
      const isHit =
        hitBy.get(window)?.has(item.uuid) ||
        ("ibx" in item && window.ibxs.includes(item.ibx ?? "") && !window.isCertain);
      // What went down before the work began has another cause.
      return isHit && !(window.kind === "maintenance" && since < (window.from ?? 0) - EARLY_START_MS);
    });
    if (!cause) return finding;
    const advice = adviceDuring(cause, now);
    const evidence = { ...finding.evidence, [cause.isCertain ? cause.kind : `possible_${cause.kind}`]: datesOf(cause) };
    return cause.isCertain
      ? { ...finding, evidence, next: advice, propose: undefined }
      : { ...finding, evidence, next: `${advice} ${finding.next}` };
  });
}

/** The next few windows. What becomes of each service takes many more reads, so it is left to the resilience check. */
export function nextWindowsShown(job: Job, windows: Window[]) {
  if (windows.length === 0) return undefined;
  job.note("fabric_check_resilience with maintenance: true says which services survive each maintenance or incident.");
  return sample(windows.map(windowShown), MOST_WINDOWS);
}
