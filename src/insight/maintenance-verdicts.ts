// What Equinix's maintenance does to each service. Windows that overlap are assessed together, since a pair that
// survives each of them may not survive both.

import { setImmediate as nextTurn } from "node:timers/promises";
import type { Alteration } from "../change/alteration.ts";
import type { Inventory } from "../network/inventory.ts";
import { serviceIdOf } from "../network/state.ts";
import { type Connection, refOf } from "../resources/connections/model.ts";
import { byUuid, groupBy } from "../util/lists.ts";
import { type Assessed, type Outcome, readStruck } from "./failures.ts";
import type { Job } from "./job.ts";
import type { Window } from "./maintenance.ts";

/** Worst first. */
const OUTCOMES: Outcome[] = ["down", "degraded", "unknown", "survives"];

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

export const linksOf = (windows: Window[]) => windows.flatMap(({ links }) => links);

/** What becomes of one service in one period. */
export interface Verdict extends Pick<Period, "from" | "until"> {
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
export const worstOfEach = (verdicts: Verdict[]) =>
  [
    ...groupBy(
      verdicts.toSorted((a, b) => severityOf(a) - severityOf(b)),
      ({ service }) => service.id,
    ).values(),
  ].map(([worst]) => worst);

/** `unmeasured` has the legs whose traffic is not to be read. */
export async function assessWindows(job: Job, inventory: Inventory, windows: Window[], unmeasured: Connection[]) {
  const hit = new Set(linksOf(windows).map(({ uuid }) => uuid));
  const struck = await readStruck(job, inventory, (link) => (hit.has(link.uuid) ? failing([link]) : []), {
    sweep: "maintenance",
    hasEveryConnection: !inventory.scope.resource,
    unmeasured,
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

export const during = (verdicts: Verdict[], window: Window) =>
  worstOfEach(verdicts.filter(({ causes }) => causes.includes(window)));
export const primaryOf = ({ service }: Verdict) => service.change.after.legs[0].connection;
