import { isInService, mayBeInService } from "../../fabric/status.ts";
import type { Inventory } from "../../network/inventory.ts";
import { servicesOf } from "../../network/links.ts";
import {
  HOT_SHARE,
  hasBothDirections,
  isAveraged,
  isCarried,
  type Load,
  loadOf,
  type Traffic,
} from "../../network/traffic.ts";
import type { Product } from "../../pricing/product.ts";
import { allowsResizing, profileBehind, smallestOffered } from "../../resources/connections/bandwidth.ts";
import type { Connection } from "../../resources/connections/model.ts";
import { rounded, sum } from "../../util/numbers.ts";
import { DAY_MS } from "../../util/time.ts";
import type { Job } from "../job.ts";
import { resize } from "../suggestions.ts";
import { largestFirst, readFineUsage, readTraffic, type TrafficWindow } from "../telemetry.ts";
import type { Cut } from "./cut.ts";
import { connectionProducts, type Line } from "./lines.ts";
import { termCatch } from "./terms.ts";
import { REMOVE } from "./unused.ts";

/** A link whose samples cover less than a working week and its weekend counts as unmeasured. */
const LEAST_MEASURED_MS = 7 * DAY_MS;

interface Leg {
  link: Connection;
  traffic?: Traffic;
  load: Load;
}

export interface ExaminedLink {
  line: Line<Connection>;
  load: Load | "standby";
  cut?: Cut;
}

const nameOf = ({ link }: Leg) => link.name ?? link.uuid;
const peakOf = ({ traffic }: Leg) => traffic?.usage?.peakMbps ?? 0;
const daysOf = ({ traffic }: Leg) => Math.round((traffic?.usage?.measuredMs ?? 0) / DAY_MS);

async function measure(job: Job, link: Connection, window: TrafficWindow): Promise<Leg> {
  const traffic = await readTraffic(job, "connection", link, window);
  const usage = traffic?.usage;
  const isKnown = usage && hasBothDirections(usage) && usage.measuredMs >= LEAST_MEASURED_MS;
  return { link, traffic, load: isKnown ? loadOf(usage, link.bandwidthMbps) : "unmeasured" };
}

function idleCut(job: Job, line: Line<Connection>, leg: Leg, partners: Leg[]): Cut {
  return {
    line,
    reason: "idle_link",
    evidence: { bandwidth_mbps: leg.link.bandwidthMbps, peak_mbps: rounded(peakOf(leg)), measured_days: daysOf(leg) },
    catches: [
      leg.link.operationalStatus === "DOWN" && "It is down, which may be why it is quiet.",
      partners.length
        ? `It is paired with ${partners.map(nameOf).join(" and ")}, and may be its standby.`
        : "It may be a standby that Fabric does not know of.",
      termCatch(job, line),
    ],
    next: REMOVE,
  };
}

/** The legs' peaks added up, with the bursts that hourly means hide. `undefined` if those cannot be read. */
async function peakWithBursts(job: Job, legs: Leg[], window: TrafficWindow): Promise<number | undefined> {
  const peaks = await Promise.all(
    legs.map(async (leg) => {
      if (leg.traffic?.usage && !isAveraged(leg.traffic.usage)) return peakOf(leg);
      const reading = readFineUsage(job, "connection", leg.link, window);
      const fine = await job.attempt("5-minute samples, so bursts are unknown", reading, leg.link);
      return fine && Math.max(fine.peakMbps, peakOf(leg));
    }),
  );
  return peaks.every((peak) => peak !== undefined) ? sum(peaks) : undefined;
}

/** The smallest size at which this leg alone would carry its whole service's peak, and not be hot. */
async function oversizedCut(
  job: Job,
  line: Line<Connection>,
  legs: Leg[],
  window: TrafficWindow,
  productOf: (connection: Connection) => Product,
): Promise<Cut | undefined> {
  const link = line.item;
  const { bandwidthMbps = 0 } = link;
  const isUnclear = legs.some(({ load, traffic }) => load === "unmeasured" || traffic?.drops);
  const meanPeak = sum(legs.map(peakOf));
  if (isUnclear || link.change?.pending || meanPeak / HOT_SHARE >= bandwidthMbps) return undefined;
  const reading = profileBehind(job.estate, link).then((profile) => ({ profile }));
  const limits = await job.attempt("bandwidth limits", reading, link);
  if (!limits) return undefined;
  const smallerFor = (peak: number) => {
    const size = smallestOffered(limits, peak / HOT_SHARE);
    return size && size < bandwidthMbps ? size : undefined;
  };
  const peak = smallerFor(meanPeak) ? await peakWithBursts(job, legs, window) : undefined;
  const size = peak === undefined ? undefined : smallerFor(peak);
  if (peak === undefined || !size) return undefined;

  const canResize = allowsResizing(limits);
  return {
    line,
    reason: "oversized_link",
    becomes: productOf({ ...link, bandwidthMbps: size }),
    evidence: {
      bandwidth_mbps: bandwidthMbps,
      [legs.length > 1 ? "peak_mbps_of_all_legs" : "peak_mbps"]: rounded(peak),
      measured_days: Math.min(...legs.map(daysOf)),
    },
    catches: [
      "Less room to grow.",
      legs.length > 1 && "Keep its partner the same size.",
      limits.profile && canResize && "The provider may need a change on its side.",
      termCatch(job, line),
    ],
    next: canResize
      ? `Lower it to ${size} Mbps.`
      : `Its provider allows no resizing. Order one of ${size} Mbps instead.`,
    propose: canResize ? resize(link, size) : undefined,
  };
}

/** Measures each link that is in service beside its partners, in scope or not, and finds the idle and the oversized. */
export async function examineLinks(job: Job, { all }: Inventory, lines: Line<Connection>[], window: TrafficWindow) {
  const productOf = connectionProducts(all);
  const due = new Map(lines.filter(({ item }) => isInService(item)).map((line) => [line.item.uuid, line]));
  async function examineService(links: Connection[]): Promise<ExaminedLink[]> {
    const legs = await Promise.all(links.map((link) => measure(job, link, window)));
    const hasTraffic = isCarried(legs.map(({ load }) => load));
    const examining = legs.flatMap((leg) => {
      const line = due.get(leg.link.uuid);
      if (!line) return [];
      const load = leg.load === "idle" && hasTraffic ? ("standby" as const) : leg.load;
      const partners = legs.filter((other) => other !== leg);
      const cut =
        load === "idle" ? idleCut(job, line, leg, partners) : oversizedCut(job, line, legs, window, productOf);
      return Promise.resolve(cut).then((found) => ({ line, load, cut: found }));
    });
    return Promise.all(examining);
  }
  const services = [...servicesOf(largestFirst(all.connections.filter(mayBeInService)))];
  const wanted = services.filter(([, links]) => links.some(({ uuid }) => due.has(uuid)));
  return (await job.sweep(wanted, examineService, "links")).flat();
}
