// The resilience check's answers about Equinix's maintenance.

import { mayBeInService } from "../fabric/status.ts";
import type { Inventory } from "../network/inventory.ts";
import { endIdsOf, servicesOf } from "../network/links.ts";
import type { Connection } from "../resources/connections/model.ts";
import { byUuid, groupBy, type NonEmpty } from "../util/lists.ts";
import { findingOf, IBX_NOTE } from "./failures.ts";
import { type Finding, namesOf, tally } from "./findings.ts";
import { scopeShown } from "./inventory.ts";
import type { Job } from "./job.ts";
import { datesOf, readMaintenance, timeOrUnknown, type Window, windowShown } from "./maintenance.ts";

import { drainFindings, partOf } from "./maintenance-drains.ts";
import { assessWindows, during, linksOf, primaryOf, type Verdict, worstOfEach } from "./maintenance-verdicts.ts";
import { Report } from "./report.ts";
import { largestFirst } from "./telemetry.ts";

const WINDOWS_LISTED_FIRST = 8;
/** Under 4,000 tokens. */
const MOST_PAGE_BYTES = 10_000;
/** A pair's traffic takes four reads, and a notice for a whole IBX may hit hundreds of pairs. */
const MOST_MEASURED_PAIRS = 20;

const ROOM_NOTE =
  "A service under room_not_checked only may be hit, and keeps a working leg. Its traffic was not read: if_down with the IBX says whether that leg has the room.";

const ADVICE = {
  overlap: "Its legs are hit at the same time. Ask Equinix to defer one of these.",
  down: "Ask Equinix to defer it, or first give the service another leg with all its routes.",
  possible: "Equinix names only an IBX, or no dates. Ask it which links are hit, and when.",
};

/** Periods in a row with the same causes and the same outcome are one finding. */
function findingOver(verdicts: NonEmpty<Verdict>): Finding[] {
  const [{ service, outcome, atWorst, causes, from }] = verdicts;
  if (outcome === "survives") return [];
  const finding = findingOf(service, outcome);
  const { impact, also_lost, ...evidence } = finding.evidence ?? {};
  const dates = { from: timeOrUnknown(from), until: timeOrUnknown(verdicts.at(-1)?.until) };
  const isOverlap = outcome === "down" && causes.length > 1 && also_lost;
  return [
    {
      ...finding,
      part: `${dates.from} ${causes.map(({ reference, assets }) => reference ?? assets[0])}`,
      evidence: {
        ...dates,
        references: causes.map(({ reference }) => reference ?? "unknown"),
        ...evidence,
        ...(atWorst ? { at_worst: atWorst, may_also_lose: also_lost } : { impact, also_lost }),
      },
      next: atWorst ? ADVICE.possible : outcome === "down" ? ADVICE[isOverlap ? "overlap" : "down"] : finding.next,
    },
  ];
}

/** The legs of the pairs that only may be hit, past the few whose partners are likeliest to matter: the uneven, then the largest. */
function legsNotToMeasure({ all, covers }: Inventory, windows: Window[]): Connection[] {
  const idsHitBy = (some: Window[]) => new Set(linksOf(some).map(({ uuid }) => uuid));
  const [perhaps, surely] = [idsHitBy(windows), idsHitBy(windows.filter(({ isCertain }) => isCertain))];
  const isAmong = (ids: Set<string>, legs: Connection[]) => legs.some(({ uuid }) => ids.has(uuid));
  const sizesOf = (legs: Connection[]) => new Set(legs.map(({ bandwidthMbps }) => bandwidthMbps)).size;
  return [...servicesOf(largestFirst(all.connections.filter(mayBeInService))).values()]
    .filter((legs) => legs.length > 1 && legs.some(covers) && isAmong(perhaps, legs) && !isAmong(surely, legs))
    .sort((a, b) => sizesOf(b) - sizesOf(a))
    .slice(MOST_MEASURED_PAIRS)
    .flat();
}

/** Each window with its dates and what it hits, and a finding for each time that a service does not survive. */
export async function assessMaintenance(job: Job, inventory: Inventory) {
  const { windows, isComplete } = await readMaintenance(job, inventory);
  // An empty list would read as "no maintenance is due".
  if (!isComplete && windows.length === 0)
    return job.report({ partial: true, scope: scopeShown(inventory), maintenance: "unknown" }, []);
  const unmeasured = byUuid(legsNotToMeasure(inventory, windows));
  const { verdicts, notes, notReadYet } = await assessWindows(job, inventory, windows, [...unmeasured.values()]);
  const labelOf = ({ outcome, service }: Verdict) =>
    outcome === "survives" && service.change.after.legs.some(({ connection }) => unmeasured.has(connection.uuid))
      ? "room_not_checked"
      : outcome;
  for (const note of notes) job.note(note);
  if (windows.some(({ isCertain }) => !isCertain)) job.note(IBX_NOTE);

  const rows = windows.map((window) => {
    const services = groupBy(during(verdicts, window), labelOf);
    const named = [...services].map(([outcome, some]) => [outcome, namesOf(some.map(primaryOf))]);
    return { ...windowShown(window), services: named.length ? Object.fromEntries(named) : undefined };
  });
  const alike = groupBy(
    verdicts,
    ({ service, outcome, causes }) => `${service.id} ${outcome} ${causes.map((cause) => windows.indexOf(cause))}`,
  );
  const outcomes = worstOfEach(verdicts).map(labelOf);
  if (outcomes.includes("room_not_checked")) job.note(ROOM_NOTE);
  const counts = {
    windows: tally(windows.map(({ isUnderWay }) => (isUnderWay ? "under_way" : "ahead"))),
    services: tally([...outcomes, ...Array.from({ length: notReadYet }, () => "not_read_yet")]),
  };
  const findings = [...[...alike.values()].flatMap(findingOver), ...drainFindings(windows, verdicts)];
  return new Report({ partial: !isComplete, scope: scopeShown(inventory), counts }, findings, {
    mostBytes: MOST_PAGE_BYTES,
    list: { field: "maintenance", rows, listedFirst: WINDOWS_LISTED_FIRST },
  });
}

/** For a general review: a finding for each port or connection that Equinix names, at the worst of its windows. */
export async function maintenanceFindings(job: Job, inventory: Inventory): Promise<Finding[]> {
  const { windows } = await readMaintenance(job, inventory);
  const certain = windows.filter(({ isCertain }) => isCertain);
  if (certain.length < windows.length)
    job.note("Equinix has notices that name no port or link. Call again with maintenance: true for what they may hit.");
  // Only outages are told here, and traffic decides none of them.
  const { verdicts } = await assessWindows(job, inventory, certain, inventory.all.connections);
  const drains = drainFindings(certain, verdicts);
  const outages = verdicts.filter(({ outcome }) => outcome === "down");
  // Work on a Cloud Router is reported on the router's connections.
  const items = certain.flatMap((window) =>
    (window.named.length ? window.named : window.links.filter(inventory.covers)).map((item) => ({ item, window })),
  );
  return [...groupBy(items, ({ item }) => item.uuid).values()].map((own) => {
    const lostIn = ({ item, window }: (typeof own)[number]) =>
      during(outages, window).filter(({ service }) =>
        service.change.after.legs.some(({ connection }) =>
          [connection.uuid, ...endIdsOf(connection)].includes(item.uuid),
        ),
      );
    const worst = own.find((each) => lostIn(each).length) ?? own[0];
    const lost = lostIn(worst).map(primaryOf);
    const drain = drains.find(({ about, part }) => about.uuid === worst.item.uuid && part === partOf(worst.window));
    return {
      severity: lost.length ? "critical" : "warning",
      kind: worst.window.kind,
      about: worst.item,
      evidence: {
        [worst.window.kind]: worst.window.status,
        ...datesOf(worst.window),
        takes_down: lost.length ? namesOf(lost) : undefined,
        other_windows: own.length - 1 || undefined,
      },
      next: [drain?.next, "Call again with maintenance: true for what becomes of each service."]
        .filter(Boolean)
        .join(" "),
      propose: drain?.propose,
    };
  });
}
