import type { ChangeType } from "../change/change-type.ts";
import type { Call } from "../fabric/catalogue.ts";
import { isNotFound } from "../fabric/client/errors.ts";
import type { Reader } from "../fabric/client/reader.ts";
import type { Estate } from "../query/estate.ts";
import { rowsOf } from "../util/json.ts";
import { collectionAt, readAt } from "./addresses.ts";
import { idInReply, readinessOfSummary, summaryOf, type WriteSummary } from "./write-summary.ts";

/** A write that has left. */
interface SentWrite {
  kind: ChangeType["kind"];
  resource: string | undefined;
  address: string;
  /** What a create made: one resource, or several. */
  createdId: string | undefined;
  createdIds: WriteSummary["uuids"];
}

/** The read that shows what a write made or changed. */
function readFor({ kind, address, createdId }: SentWrite): Call | undefined {
  if (kind === "create") return createdId ? readAt("GET", `${collectionAt(address)}/${createdId}`) : undefined;
  return kind === "detach" ? undefined : readAt("GET", address.replace(/\/actions$/, ""));
}

/** What a write made or changed, as Fabric shows it now. */
export async function readBack(estate: Estate, write: SentWrite): Promise<WriteSummary | undefined> {
  const { kind, resource, address, createdIds = [] } = write;
  const list =
    kind === "create" && createdIds.length > 0 && readAt("GET", collectionAt(address), { query: { limit: 100 } });
  const read = list || readFor(write);
  const reply = read && (await estate.read(read));
  if (!list) return reply === undefined ? undefined : summaryOf(resource, reply);
  const data = rowsOf(reply).filter((row) => createdIds.includes(idInReply(row)));
  return data.length === createdIds.length ? summaryOf(resource, { data }) : undefined;
}

/** The resources that must settle before the write that follows this one, as Fabric shows them now. */
export async function readSettling(
  reader: Pick<Reader, "read">,
  write: SentWrite,
  signal: AbortSignal,
): Promise<WriteSummary[]> {
  const { kind, resource, address, createdId, createdIds = [] } = write;
  const isBulk = kind === "create" && !createdId;
  const read = isBulk ? readAt("GET", collectionAt(address)) : readFor(write);
  if (!read) return [];
  const reply = await reader.read(read, signal).catch((error) => {
    // A new resource can take a moment to be readable.
    if (isNotFound(error)) return { state: "PENDING" };
    throw error;
  });
  if (!isBulk) return [summaryOf(resource, reply)];
  // In a list, any row that is changing holds up the next write, but only this write's own rows can fail it.
  return rowsOf(reply)
    .map((row) => summaryOf(resource, row))
    .filter((summary) => createdIds.includes(summary.uuid) || readinessOfSummary(summary) === "changing");
}
