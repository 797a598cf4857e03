import type { InsightServices } from "../insight/insight-tool.ts";
import type { Job } from "../insight/job.ts";
import { type JobAnswer, unreadShown } from "../insight/report.ts";
import type { Scope } from "../network/inventory.ts";
import { asSentence } from "../util/escape.ts";
import { type PartCutter, withinBounds } from "./bounds.ts";
import { readCost } from "./cost-part.ts";
import type { ViewParts, ViewReply } from "./data.ts";
import { readMap } from "./map-part.ts";
import { readLinkPart, readTrafficPart } from "./traffic-part.ts";

/** The arguments of the tool that the view is for. */
export interface ViewQuestion extends Scope {
  since?: string;
}

/** Reads one part through the tools' own checks, so that it reuses their readings and agrees with their answers. */
export async function readPart(
  job: Job,
  name: keyof ViewParts,
  { since = "7d", project_id, metro, resource }: ViewQuestion,
  { services, charts }: { services: InsightServices; charts: number },
) {
  const scope = { project_id, metro, resource };
  const readers: { [Name in keyof ViewParts]: () => Promise<PartCutter<ViewParts[Name]>> } = {
    map: () => readMap(job, scope),
    traffic: () => readTrafficPart(job, scope, since, charts),
    cost: () => readCost(job, scope, services),
    link: () => readLinkPart(job, resource ?? "", since),
  };
  return withinBounds<unknown>(await readers[name]());
}

/** A job's answer, whose head is what `readPart` gave, as the page takes it. */
export function replyOf({ head, unread, notes, asOf, progress }: JobAnswer, simulated: boolean): ViewReply<unknown> {
  const { part, gaps = [] } = head as Partial<Awaited<ReturnType<typeof readPart>>>;
  const failures = (areMinor: boolean) =>
    unreadShown(unread.filter(({ leavesWhole = false }) => leavesWhole === areMinor)).map(
      ({ what, message, of }) => `Could not read ${what}${of ? ` of ${of.join(", ")}` : ""}. ${asSentence(message)}`,
    );
  // While a job reads, its notes tell a model how to go on. The page shows the progress instead.
  return {
    part,
    asOf,
    simulated,
    gaps: [...failures(false), ...gaps],
    notes: progress ? [] : [...failures(true), ...notes],
    progress,
  };
}
