// What Equinix's maintenance does to each service. Windows that overlap are assessed together, since a pair that
// survives each of them may not survive both.

import { setImmediate as nextTurn } from "node:timers/promises";
import type { Alteration } from "../change/alteration.ts";
import type { Inventory } from "../network/inventory.ts";
import { endIdsOf } from "../network/links.ts";
import { serviceIdOf } from "../network/state.ts";
import { type Connection, refOf } from "../resources/connections/model.ts";
import { byUuid, groupBy, type NonEmpty } from "../util/lists.ts";
import { type Assessed, findingOf, IBX_NOTE, type Outcome, readStruck } from "./failures.ts";
import { type Finding, sample, tally } from "./findings.ts";
import { scopeShown } from "./inventory.ts";
import type { Job } from "./job.ts";
import { datesOf, namesOf, readMaintenance, timeOrUnknown, type Window, windowShown } from "./maintenance.ts";

const MOST_WINDOWS = 15;

/** Worst first. */
const OUTCOMES: Outcome[] = ["down", "degraded", "unknown", "survives"];

const ADVICE = {
  overlap: "Its legs are hit at the same time. Ask Equinix to defer one of these.",
  down: "Ask Equinix to defer it, or first give the service another leg with all its routes.",
  degraded: "What is left is too small or impaired. fabric_check_capacity proposes a size.",
  unknown: "Settle what is unknown before relying on the other leg.",
  possible: "Equinix names only an IBX, or no dates. Ask it which links are hit, and when.",
};

/** A stretch of time in which the same windows are open. */
interface Period {
  from?: number;
  until?: number;
  open: Window[];
  /** Those whose start or end is not known, and so may be open too. */
  perhaps: Window[];
}

/** When a window is known to be open. With no end given, that is its first moment, or now if it is under way. */
function knownSpanOf({ from, until, isUnderWay }: Window, now: number) {
  const start = isUnderWay ? Math.min(from ?? now, now) : from;
  if (start === undefined) return undefined;
  const end = Math.max(until ?? 0, (isUnderWay ? now : start) + 1);
  return { start, end, isOpenEnded: end !== until };
}

function periodsOf(windows: Window[], now: number): Period[] {
  const dated = windows.flatMap((window) => {
    const span = knownSpanOf(window, now);
    return span ? { window, ...span } : [];
  });
  const undated = windows.filter((window) => !knownSpanOf(window, now));
  const times = [...new Set(dated.flatMap(({ start, end }) => [start, end]))].sort((a, b) => a - b);
  const periods = times.slice(1).flatMap((until, index): Period[] => {
    const from = times[index] ?? until;
    const open = dated.filter(({ start, end }) => start <= from && end >= until);
    const lingering = dated.filter(({ end, isOpenEnded }) => isOpenEnded && end <= from);
    if (open.length === 0 || until <= now) return [];
    const isEndKnown = !open.some(({ end, isOpenEnded }) => isOpenEnded && end === until);
    const perhaps = [...lingering.map(({ window }) => window), ...undated];
    return [{ from, until: isEndKnown ? until : undefined, open: open.map(({ window }) => window), perhaps }];
  });
  const othersThan = (window: Window) => windows.filter((other) => other !== window);
  return [...periods, ...undated.map((window) => ({ open: [window], perhaps: othersThan(window) }))];
}

const failing = (links: Connection[]): Alteration[] =>
  [...byUuid(links).values()].map((link) => ({ kind: "fail", connection: refOf(link) }));

const linksOf = (windows: Window[]) => windows.flatMap(({ links }) => links);

/** What becomes of one service in one period. */
interface Verdict extends Pick<Period, "from" | "until"> {
  service: Assessed;
  outcome: Outcome;
  /** If the outcome is unknown because what is hit is, the worst that it can be. */
  atWorst?: Outcome;
  causes: Window[];
}

/** A period is judged by what is surely hit, and again by all that may be. A service survives only if it survives both. */
function verdictsIn({ from, until, open, perhaps }: Period, assess: (alters: Alteration[]) => Assessed[]): Verdict[] {
  const groups = new Set(linksOf(open).flatMap(({ redundancyGroup }) => redundancyGroup ?? []));
  const sure = failing(linksOf(open.filter(({ isCertain }) => isCertain)));
  const partners = linksOf(perhaps).filter(({ redundancyGroup = "" }) => groups.has(redundancyGroup));
  const possible = failing([...linksOf(open), ...partners]);
  const surely = new Map((sure.length ? assess(sure) : []).map((service) => [service.id, service]));
  const atWorst = possible.length > sure.length ? assess(possible) : [...surely.values()];
  const servicesHit = new Map(
    [...open, ...perhaps].map((window) => [
      window,
      new Set(window.links.map((connection) => serviceIdOf({ connection }))),
    ]),
  );

  return atWorst.map((worst) => {
    const certain = surely.get(worst.id);
    const hitting = (windows: Window[]) => windows.filter((window) => servicesHit.get(window)?.has(worst.id));
    const isSettled = worst.outcome === "survives" || worst.outcome === certain?.outcome || certain?.outcome === "down";
    // A service that only gets its routes over a link that is hit has no window of its own.
    const causes = [...(hitting(open).length ? hitting(open) : open), ...(isSettled ? [] : hitting(perhaps))];
    return isSettled
      ? { from, until, causes, service: certain ?? worst, outcome: certain?.outcome ?? worst.outcome }
      : { from, until, causes, service: worst, outcome: "unknown", atWorst: worst.outcome };
  });
}

const severityOf = ({ outcome }: Verdict) => OUTCOMES.indexOf(outcome);
const worstOfEach = (verdicts: Verdict[]) =>
  [
    ...groupBy(
      verdicts.toSorted((a, b) => severityOf(a) - severityOf(b)),
      ({ service }) => service.id,
    ).values(),
  ].map(([worst]) => worst);

async function assessWindows(job: Job, inventory: Inventory, windows: Window[]) {
  const hit = new Set(linksOf(windows).map(({ uuid }) => uuid));
  const struck = await readStruck(job, inventory, (link) => (hit.has(link.uuid) ? failing([link]) : []), {
    sweep: "maintenance",
    hasEveryConnection: !inventory.scope.resource,
  });
  const notes = new Set<string>();
  const assess = (alters: Alteration[]) => {
    const found = struck.assess(alters);
    for (const note of found.notes) notes.add(note);
    return found.assessed;
  };
  const verdicts: Verdict[] = [];
  for (const period of periodsOf(windows, job.now)) {
    await nextTurn();
    verdicts.push(...verdictsIn(period, assess));
  }
  return { verdicts, notes, notReadYet: struck.notReadYet };
}

const during = (verdicts: Verdict[], window: Window) =>
  worstOfEach(verdicts.filter(({ causes }) => causes.includes(window)));
const primaryOf = ({ service }: Verdict) => service.change.after.legs[0].connection;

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
      next: ADVICE[atWorst ? "possible" : isOverlap ? "overlap" : outcome],
    },
  ];
}

/** Each window with its dates and what it hits, and a finding for each time that a service does not survive. */
export async function assessMaintenance(job: Job, inventory: Inventory) {
  const { windows, isComplete } = await readMaintenance(job, inventory);
  // An empty list would read as "no maintenance is due".
  if (!isComplete && windows.length === 0)
    return job.report({ partial: true, scope: scopeShown(inventory), maintenance: "unknown" }, []);
  const { verdicts, notes, notReadYet } = await assessWindows(job, inventory, windows);
  for (const note of notes) job.note(note);
  if (windows.some(({ isCertain }) => !isCertain)) job.note(IBX_NOTE);

  const rows = windows.map((window) => {
    const services = groupBy(during(verdicts, window), ({ outcome }) => outcome);
    const named = [...services].map(([outcome, some]) => [outcome, namesOf(some.map(primaryOf))]);
    return { ...windowShown(window), services: named.length ? Object.fromEntries(named) : undefined };
  });
  const alike = groupBy(
    verdicts,
    ({ service, outcome, causes }) => `${service.id} ${outcome} ${causes.map((cause) => windows.indexOf(cause))}`,
  );
  const outcomes = worstOfEach(verdicts).map(({ outcome }) => outcome);
  const counts = {
    windows: tally(windows.map(({ isUnderWay }) => (isUnderWay ? "under_way" : "ahead"))),
    services: tally([...outcomes, ...Array.from({ length: notReadYet }, () => "not_read_yet")]),
  };
  const head = { scope: scopeShown(inventory), counts, maintenance: sample(rows, MOST_WINDOWS) };
  return job.report(head, [...alike.values()].flatMap(findingOver));
}

/** For a general review: a finding for each port or connection that Equinix names, at the worst of its windows. */
export async function maintenanceFindings(job: Job, inventory: Inventory): Promise<Finding[]> {
  const { windows } = await readMaintenance(job, inventory);
  const certain = windows.filter(({ isCertain }) => isCertain);
  if (certain.length < windows.length)
    job.note("Equinix has notices that name no port or link. Call again with maintenance: true for what they may hit.");
  const { verdicts } = await assessWindows(job, inventory, certain);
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
      next: "Call again with maintenance: true for what becomes of each service.",
    };
  });
}
