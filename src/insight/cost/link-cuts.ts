import { isInService, mayBeInService } from "../../fabric/status.ts";
import type { Inventory } from "../../network/inventory.ts";
import { servicesOf } from "../../network/links.ts";
import { smallestCommonSize } from "../../network/resizing.ts";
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
import { allowsResizing, profileBehind } from "../../resources/connections/bandwidth.ts";
import type { Connection } from "../../resources/connections/model.ts";
import { rounded, sum } from "../../util/numbers.ts";
import { DAY_MS } from "../../util/time.ts";
import type { Job } from "../job.ts";
import { resize, upgradeService } from "../suggestions.ts";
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

/** The smallest size that every leg can have, at which one alone would carry the whole service's peak and not be hot. */
async function smallerSizeOf(job: Job, legs: Leg[], window: TrafficWindow) {
  const largestMbps = Math.max(...legs.map(({ link }) => link.bandwidthMbps ?? 0));
  const isUnclear = legs.some(
    ({ link, load, traffic }) => load === "unmeasured" || traffic?.drops || link.change?.pending,
  );
  const meanPeak = sum(legs.map(peakOf));
  if (isUnclear || meanPeak / HOT_SHARE >= largestMbps) return undefined;
  const reading = Promise.all(legs.map(async ({ link }) => ({ profile: await profileBehind(job.estate, link) })));
  const limits = await job.attempt("bandwidth limits", reading, legs[0]?.link);
  if (!limits) return undefined;
  const sizeFor = (peak: number) => smallestCommonSize(limits, peak / HOT_SHARE);
  const peak = sizeFor(meanPeak) < largestMbps ? await peakWithBursts(job, legs, window) : undefined;
  return peak === undefined ? undefined : { mbps: sizeFor(peak), peak, limits };
}

type SmallerSize = NonNullable<Awaited<ReturnType<typeof smallerSizeOf>>>;

/** Each leg has its own saving, as legs can differ in price and currency. What is proposed resizes them together. */
function oversizedCut(
  job: Job,
  line: Line<Connection>,
  legs: Leg[],
  { mbps, peak, limits }: SmallerSize,
  becomes: Product,
): Cut {
  const link = line.item;
  const partners = legs.filter((leg) => leg.link.uuid !== link.uuid);
  const sizeOf = (leg: Leg) => leg.link.bandwidthMbps ?? 0;
  // The recipe gives every leg the same size, so it would raise one that is smaller still.
  const alsoLowered = partners.some((leg) => sizeOf(leg) < mbps) ? [] : partners.filter((leg) => sizeOf(leg) > mbps);
  const others = alsoLowered.map(nameOf).join(" and ");
  const canResize = limits.every(allowsResizing);
  const proposal = others ? upgradeService(link, mbps) : resize(link, mbps);
  return {
    line,
    reason: "oversized_link",
    becomes,
    evidence: {
      bandwidth_mbps: link.bandwidthMbps,
      [partners.length ? "peak_mbps_of_all_legs" : "peak_mbps"]: rounded(peak),
      measured_days: Math.min(...legs.map(daysOf)),
    },
    catches: [
      "Less room to grow.",
      others && `Resizing ${others} too is not in this amount.`,
      limits.some(({ profile }) => profile) && canResize && "The provider may need a change on its side.",
      termCatch(job, line),
    ],
    next: canResize
      ? `Lower ${others ? "every leg" : "it"} to ${mbps} Mbps.`
      : `Its provider allows no resizing. Order one of ${mbps} Mbps instead.`,
    propose: canResize ? proposal : undefined,
  };
}

/** Measures each link that is in service beside its partners, in scope or not, and finds the idle and the oversized. */
export async function examineLinks(job: Job, { all }: Inventory, lines: Line<Connection>[], window: TrafficWindow) {
  const productOf = connectionProducts(all);
  const due = new Map(lines.filter(({ item }) => isInService(item)).map((line) => [line.item.uuid, line]));
  async function examineService(links: Connection[]): Promise<ExaminedLink[]> {
    const legs = await Promise.all(links.map((link) => measure(job, link, window)));
    const hasTraffic = isCarried(legs.map(({ load }) => load));
    const smaller = hasTraffic ? await smallerSizeOf(job, legs, window) : undefined;
    return legs.flatMap((leg): ExaminedLink | [] => {
      const line = due.get(leg.link.uuid);
      if (!line) return [];
      const load = leg.load === "idle" && hasTraffic ? "standby" : leg.load;
      const partners = legs.filter((other) => other !== leg);
      if (load === "idle") return { line, load, cut: idleCut(job, line, leg, partners) };
      if (!smaller || smaller.mbps >= (leg.link.bandwidthMbps ?? 0)) return { line, load };
      const becomes = productOf({ ...leg.link, bandwidthMbps: smaller.mbps });
      return { line, load, cut: oversizedCut(job, line, legs, smaller, becomes) };
    });
  }
  const services = [...servicesOf(largestFirst(all.connections.filter(mayBeInService)))];
  const wanted = services.filter(([, links]) => links.some(({ uuid }) => due.has(uuid)));
  return (await job.sweep(wanted, examineService, "links")).flat();
}
