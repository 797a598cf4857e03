import { randomBytes } from "node:crypto";
import type { JsonRecord } from "../util/json.ts";
import type { Destination } from "./destination.ts";
import type { ExportFormat, ExportSource } from "./format.ts";
import { Writing } from "./writing.ts";

/** A source that also tells what its tool has said, if the format has run it. */
export interface WatchedSource extends ExportSource {
  head(): JsonRecord;
}

export const isPartial = (source: WatchedSource) => Boolean(source.head().partial || source.couldNotRead().length);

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
  const unread = source.couldNotRead();
  // A CSV has no place for what qualifies its rows.
  const { partial, could_not_read, dead_hidden, withheld, note, notes = [], scope } = source.head();
  const remarks = new Set([typeof partial === "string" && partial, note, notes, ...source.job.notes].flat());
  const remark = [...remarks].filter(Boolean);
  return {
    partial: isPartial(source) || undefined,
    could_not_read: unread.length ? unread : could_not_read,
    rows: chunks.rows,
    bytes: chunks.bytes,
    ...place,
    dead_hidden,
    scope,
    withheld,
    notes: remark.length ? remark : undefined,
  };
}
