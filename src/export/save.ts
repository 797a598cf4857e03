import { randomBytes } from "node:crypto";
import { makesPartial } from "../insight/report.ts";
import type { JsonRecord } from "../util/json.ts";
import type { Destination } from "./destination.ts";
import type { ExportFormat, ExportSource } from "./format.ts";
import { Writing } from "./writing.ts";

/** A source that also tells what its tool has said, if the format has run it. */
export interface WatchedSource extends ExportSource {
  head(): JsonRecord;
}

const isPartial = (source: WatchedSource) =>
  Boolean(source.head().partial) || makesPartial(source.job.surroundings.record.unread);

/** What qualifies the rows that were written. A CSV has no place for it, so it is told beside the file. */
export function caveatsOf(source: WatchedSource): JsonRecord {
  const unread = source.couldNotRead();
  const { partial, could_not_read, totals_are_complete, dead_hidden, scope, withheld, note } = source.head();
  const own = [partial, note].filter((remark) => typeof remark === "string");
  const notes = [...own, ...[...source.job.notes].filter((each) => !own.some((remark) => remark.includes(each)))];
  return {
    partial: isPartial(source) || undefined,
    could_not_read: unread.length ? unread : could_not_read,
    totals_are_complete,
    dead_hidden,
    scope,
    withheld,
    notes: notes.length ? notes : undefined,
  };
}

/** Made only of words that this program declares, and never of a caller's or Fabric's text. */
function fileName(source: WatchedSource, { extension }: ExportFormat): string {
  const { tool, input, job, simulated } = source;
  const subject = tool === "fabric_search" ? String(input.resource) : tool.replace(/^fabric_/, "");
  const time = new Date(job.now).toISOString().replace(/[-:]|\.\d+/g, "");
  const words = [
    simulated && "practice",
    subject,
    time,
    randomBytes(4).toString("hex"),
    isPartial(source) && "PARTIAL",
  ];
  return `${words.filter(Boolean).join("-")}.${extension}`;
}

/** Writes the file, and gives what the caller is told in its place. */
export async function saveExport(
  source: WatchedSource,
  format: ExportFormat,
  destination: Destination,
  person: string | undefined,
): Promise<JsonRecord> {
  const chunks = new Writing(format, source);
  const { mediaType } = format;
  const place = await destination({ person, mediaType, chunks, name: () => fileName(source, format) });
  const { partial, could_not_read, ...remarks } = caveatsOf(source);
  return { partial, could_not_read, rows: chunks.rows, bytes: chunks.bytes, ...place, ...remarks };
}
