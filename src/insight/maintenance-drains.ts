// Where a drain would move traffic away before Equinix's maintenance cuts it off.

import { enabledSessionsOf } from "../network/drain.ts";
import { endsOf } from "../network/links.ts";
import type { Connection } from "../resources/connections/model.ts";
import { groupBy } from "../util/lists.ts";
import { sum } from "../util/numbers.ts";
import { type Finding, namesOf, timeText } from "./findings.ts";
import { datesOf, type Window } from "./maintenance.ts";
import { during, type Verdict } from "./maintenance-verdicts.ts";
import { drainTraffic } from "./suggestions.ts";

export const partOf = ({ reference, from }: Window) => `${reference} ${from}`;

/** What Equinix names that takes this link with it: its port or router, or else the link itself. */
function assetUnder(link: Connection, { assets, named }: Window): Finding["about"] {
  const end = endsOf(link).find(({ uuid = "" }) => assets.includes(uuid));
  if (!end?.uuid) return link;
  return named.find(({ uuid }) => uuid === end.uuid) ?? { uuid: end.uuid, name: end.name };
}

/** When other work first hits a partner of these links. A drain that is still in place then leaves no leg. */
function nextOnPartners(links: Connection[], window: Window, windows: Window[]): number | undefined {
  const groups = new Set(links.flatMap(({ redundancyGroup }) => redundancyGroup ?? []));
  const isPartner = (other: Connection) => groups.has(other.redundancyGroup ?? "") && !links.includes(other);
  return windows.find(({ from = 0, links: hit }) => from > (window.from ?? Infinity) && hit.some(isPartner))?.from;
}

/**
 * A finding for each asset with work ahead, and with BGP sessions whose service survives that work. A layer-2 link has
 * none to shut, and what only may be hit is not worth a drain.
 */
export function drainFindings(windows: Window[], verdicts: Verdict[]): Finding[] {
  const ahead = windows.filter(({ isCertain, isUnderWay }) => isCertain && !isUnderWay);
  return ahead.flatMap((window) => {
    const withBgp = during(verdicts, window)
      .filter(({ outcome }) => outcome === "survives")
      .flatMap(({ service }) => service.change.before.legs.filter((leg) => enabledSessionsOf(leg).length > 0));
    const movable = new Set(withBgp.map(({ connection }) => connection.uuid));
    const links = window.links.filter(({ uuid }) => movable.has(uuid));
    return [...groupBy(links, (link) => assetUnder(link, window).uuid).values()].map((own): Finding => {
      const about = assetUnder(own[0], window);
      const next = nextOnPartners(own, window, windows);
      const deadline = next === undefined ? "" : ` Do that before ${timeText(next)}, when work on a partner starts.`;
      return {
        severity: "info",
        kind: "drain_first",
        about,
        part: partOf(window),
        stakeMbps: sum(own.map(({ bandwidthMbps = 0 }) => bandwidthMbps)),
        evidence: { ...datesOf(window), moves: namesOf(own) },
        next: `Drain it shortly before the work, so that no traffic waits for BGP to time out. Undo the drain afterwards.${deadline}`,
        propose: drainTraffic(about),
      };
    });
  });
}
