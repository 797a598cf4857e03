import { LONGEST_STRING } from "../query/result.ts";
import { capped, visible } from "../util/escape.ts";

/** The most that one part holds. What matters least is left out first. */
export const LIMITS = {
  connections: 5000,
  unconnected: 1000,
  findings: 2000,
  projects: 200,
  /** For a host, whose view can ask for any other chart when it is opened. */
  chartsForHost: 50,
  chartsInFile: 2500,
  bytes: 4_000_000,
};

/** Gives a part with this share of each limit. */
export type PartCutter<Part> = (share: number) => { part: Part; gaps: string[] };

export function leftOut(what: string, all: unknown[], kept: unknown[]): string[] {
  const [shown, total] = [kept, all].map(({ length }) => length.toLocaleString("en"));
  return all.length > kept.length
    ? [`Only ${shown} of ${total} ${what} are here. Ask about one project or metro.`]
    : [];
}

/** As in a tool's result, text is capped and what is invisible in it is shown as escapes. */
export const viewJson = (value: unknown) =>
  JSON.stringify(value, (_key, part) => (typeof part === "string" ? visible(capped(part, LONGEST_STRING)) : part));

export function withinBounds<Part>(cut: PartCutter<Part>): ReturnType<PartCutter<Part>> {
  for (let share = 1; ; share *= 0.75) {
    const kept = cut(share);
    if (Buffer.byteLength(viewJson(kept)) <= LIMITS.bytes) return kept;
  }
}
